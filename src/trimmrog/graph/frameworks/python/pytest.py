"""pytest's fixtures: a test's parameter gets what the fixture of its name gives."""

from __future__ import annotations

from collections.abc import Iterator

from trimmrog.graph.application import Place
from trimmrog.graph.facts import (
    TOP,
    Call,
    Expr,
    Implicit,
    Inline,
    Kind,
    Made,
    Text,
    elements_of,
    last_name,
)
from trimmrog.graph.facts.language import Outside, folders_above, joined
from trimmrog.graph.frameworks.claims import Claim, Link
from trimmrog.graph.frameworks.rules import Rules
from trimmrog.graph.frameworks.use import Use
from trimmrog.graph.resolve.bindings import declared
from trimmrog.graph.resolve.classes import lineage
from trimmrog.graph.resolve.evaluator import Evaluator
from trimmrog.graph.resolve.modules import starred
from trimmrog.graph.resolve.reads import RESULTS, name_key, name_keys
from trimmrog.graph.resolve.values import Func, Role, Scope

_FIXTURES = ("pytest.fixture", "pytest.yield_fixture", "pytest_asyncio.fixture")
_HOLDERS = (Kind.MODULE, Kind.CLASS)
_NONE: dict[str, Scope] = {}

rules = Rules()


@rules.supplies
def _value(r: Evaluator, function: Scope, name: str) -> tuple[Expr, Scope] | None:
    fixture = _passed(r, function, name)
    if fixture is None or fixture.parent is None:
        return None
    r.reads.append(name_key(fixture.header, RESULTS))
    yields = any(type(each) is Made and each.name == "Generator" for each in fixture.facts.results)
    result = Call(Inline(fixture.key))
    return Implicit("iterate", result) if yields else result, fixture.parent


@rules.file(r"(?:test_[^/]*|[^/]*_test|tests|conftest)\.py")
def _uses(use: Use) -> Iterator[Claim]:
    ask, file = use.where.ask, use.where.scope.file
    symbols = ask.places.lines(use.path).credits.symbols
    for function in (file.scope(key) for key in file.facts if key in symbols):
        found = [_passed(ask.r, function, param.name) for param in function.facts.params]
        found += [_find(ask.r, function, name) for name in _marked(function, "usefixtures")]
        at = Place(use.path, function.key, symbols[function.key].line)
        yield from (Link(at, Place(each.file.path, each.key)) for each in found if each)


def _passed(r: Evaluator, function: Scope, name: str) -> Scope | None:
    is_test = function.key.startswith("test") or ".test" in function.key
    if not (is_test and function.name.startswith("test")) and not _name_of(r, function):
        return None
    is_plain = any(param.name == name and not param.optional for param in function.facts.params)
    holders = (function, function.parent or function)
    is_given = any(name in _marked(each, "parametrize", 1) for each in holders)
    return _find(r, function, name) if is_plain and not is_given else None


def _marked(holder: Scope, mark: str, first: int | None = None) -> list[str]:
    """The names in the first arguments of a mark: `"a, b"`, or a list of them."""
    calls = [d for d in holder.facts.decorators if type(d) is Call and last_name(d.callee) == mark]
    texts = [text for call in calls for arg in call.args[:first] for text in _texts(arg)]
    return [name.strip() for text in texts for name in text.split(",")]


def _texts(expr: Expr | None) -> list[str]:
    inner = elements_of(expr) if type(expr) is Made else getattr(expr, "items", [expr])
    return [each.text for each in inner if type(each) is Text]


def _find(r: Evaluator, user: Scope, name: str) -> Scope | None:
    """The nearest wins. A fixture that asks for its own name gets the next one."""
    for holder in _holders(r, user):
        plain = declared(r, holder, name, Role.VALUE) or starred(r, holder, name, Role.VALUE)
        found = plain.scopes[0] if type(plain) is Func else None
        if found is None or _name_of(r, found) != name:
            found = r.recall(holder.memo, "fixtures", _NONE, _renamed, r, holder).get(name)
        if found and found is not user:
            return found
    return None


def _holders(r: Evaluator, user: Scope) -> Iterator[Scope]:
    scope = user.parent
    while scope and scope.kind in _HOLDERS:
        yield from (cls.scope for cls in lineage(r, scope).classes) if scope.parent else [scope]
        scope = scope.parent
    for folder in folders_above(user.file.path):
        path = joined(folder, "conftest.py")
        if r.workspace.exists(path) and (top := r.workspace.scope(path, TOP)):
            yield top


def _renamed(r: Evaluator, holder: Scope) -> dict[str, Scope]:
    r.reads.extend([holder.name_set, *name_keys(holder.header, holder.facts.names)])
    values = [b.value for bound in holder.facts.names.values() for b in bound]
    own = [r.workspace.beside(holder, value.scope) for value in values if type(value) is Inline]
    return {name: each for each in own if (name := _name_of(r, each))}


def _name_of(r: Evaluator, function: Scope) -> str:
    """What a fixture is asked for by. Any other function has no such name."""
    for decorator in function.facts.decorators:
        call = decorator if type(decorator) is Call else Call(decorator)
        if function.parent and last_name(call.callee).endswith("fixture"):
            maker = r.plain.evaluate(call.callee, function.parent)
            if type(maker) is not Outside or maker.name in _FIXTURES:
                named = dict(zip(reversed(call.keywords), reversed(call.args), strict=False))
                return "".join(_texts(named.get("name"))) or function.name
    return ""
