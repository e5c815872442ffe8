"""What the service container hands out, and the settings that code reads."""

from __future__ import annotations

from collections.abc import Iterator

from trimmrog.graph.facts import Kind
from trimmrog.graph.frameworks.claims import Claim, Offer, Want
from trimmrog.graph.frameworks.php import code
from trimmrog.graph.frameworks.reading.own import Own
from trimmrog.graph.frameworks.reading.terms import Term
from trimmrog.graph.frameworks.rules import Rules
from trimmrog.graph.frameworks.settings import setting
from trimmrog.graph.frameworks.use import Use

CONTAINER = "laravel container"
_CONFIG = "(config|(Illuminate.Support.Facades.)?Config|Illuminate.(Contracts.)?Config.Repository)"
_FILLED = ("__construct", "__invoke", "handle", "boot")
"""The methods whose parameters the container fills, beside those of a controller."""

rules = Rules()
rules.kind(
    CONTAINER, r"app|(Illuminate.Support.Facades.)?App|Illuminate.*(Provider|TestCase).\$app"
)
rules.kind(CONTAINER, "Illuminate.(Contracts.)?(Container.Container|Foundation.Application)")


def _key(token: Term) -> str:
    name = token.id if type(token) is Own else token.literal or token.name
    return f"laravel service {name}"


@rules.call(f"{CONTAINER}.(bind|bindIf|singleton|singletonIf|scoped|scopedIf|instance)")
def _bind(use: Use) -> Iterator[Claim]:
    return _offered(use, use.call.arg(0, "$abstract"), use.call.arg(1, "$concrete", "$instance"))


@rules.subclass("Illuminate.*ServiceProvider")
def _provider(use: Use) -> Iterator[Claim]:
    for name in ("$bindings", "$singletons"):
        for token, given in code.entries_of(use.subject.own(name)):
            yield from _offered(use, token, given)


def _offered(use: Use, token: Term, given: Term) -> Iterator[Claim]:
    """A class that stands for itself is named by its users anyway."""
    made = given.called() if type(given) is Own and given.is_function else given
    cls = code.class_of(use, made)
    if cls and cls.place != token.place and not use.is_test:
        yield Offer(_key(token), cls.place)


@rules.call(f"({CONTAINER}.)?(app|resolve|make|makeWith)")
def _make(use: Use) -> Iterator[Claim]:
    if token := use.call.arg(0, "$abstract"):
        yield Want(_key(token), use.at)


@rules.file(r".*\.php")
def _hints(use: Use) -> list[Claim]:
    file, is_controller = use.where.scope.file, use.path.endswith("Controller.php")
    scopes = [file.scope(key) for key, facts in file.facts.items() if facts.kind is Kind.FUNCTION]
    filled = [Own(each, use.where) for each in scopes if is_controller or each.name in _FILLED]
    return use.each([each for each in filled if each.is_symbol], _wanted)


def _wanted(method: Own) -> Iterator[Claim]:
    for param in method.params:
        if param.type.is_code or param.type.name:
            yield Want(_key(param.type), method.header)


@rules.call("Illuminate.Support.Env.get")
@rules.call("env")
def _env(use: Use) -> Iterator[Claim]:
    yield from setting(use.at, use.call.arg(0, "$key"), use.call.arg(1, "$default"))


@rules.call(f"{_CONFIG}.(get|string|integer|float|boolean|array)")
@rules.call("config")
def _config(use: Use) -> Iterator[Claim]:
    yield from setting(use.at, use.call.arg(0, "$key"), use.call.arg(1, "$default"), "config")
