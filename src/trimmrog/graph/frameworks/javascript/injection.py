"""Injection by type and by token, which NestJS took over from Angular."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from trimmrog.graph.application import Place
from trimmrog.graph.facts import (
    Expected,
    How,
    Member,
    Narrowed,
)
from trimmrog.graph.frameworks.claims import (
    Claim,
    Offer,
    Want,
)
from trimmrog.graph.frameworks.javascript import code, nest_app
from trimmrog.graph.frameworks.reading.own import Own, Slot
from trimmrog.graph.frameworks.reading.terms import (
    ABSENT,
    Term,
    Thing,
)
from trimmrog.graph.frameworks.rules import Rules
from trimmrog.graph.frameworks.use import Use

_EITHER = rf"(@angular/core|{nest_app.COMMON})"
_WAYS = ("useClass", "useExisting", "useFactory", "useValue")
_DECLARED, _LISTED = 0, 1
"""Ranks: what a list of providers says wins over a class's own decorator."""

rules = Rules()


def _key(token: Term) -> str:
    """The same for a token wherever it is named, or nothing."""
    if token.fits(f"{_EITHER}.forwardRef"):
        token = code.result(token.arg(0))
    if code.is_text(token):
        return token.literal and f"provider '{token.literal}'"
    return f"provider {token.id}" if type(token) is Own or token.made else ""


@rules.means("@angular/core.inject")
def instance(call: Term) -> Term | None:
    token = call.arg(0)
    is_type = token.is_code or (type(token) is Thing and not token.made)
    return call.made.at.ask.instance(token) if call.made and is_type else None


@rules.call("@angular/core.inject")
def _inject(use: Use) -> Iterator[Claim]:
    if key := _key(use.call.arg(0)):
        yield Want(key, use.at)


@rules.decorator(
    f"{_EITHER}.(Injectable|Controller|Component|Directive|Pipe|Module|NgModule|Catch)"
)
@rules.decorator("@nestjs/(graphql|websockets).(Resolver|WebSocketGateway)")
def _managed(use: Use) -> Iterator[Claim]:
    cls, options = use.subject, use.call.arg(0)
    if use.call.word == "Injectable":
        yield Offer(_key(cls), _provided(options) or cls.place, _DECLARED)
    listed = options.get("providers").items if options.is_record else []
    yield from (
        Offer(_key(each), each.place, _LISTED)
        for each in listed
        if type(each) is Own and each.is_class
    )
    constructor = cls.own("constructor")
    if type(constructor) is Own and constructor.outer and constructor.outer.id == cls.id:
        yield from use.each(constructor.params, partial(_parameter, constructor))


def _parameter(constructor: Own, parameter: Slot) -> Iterator[Claim]:
    """One that another decorator fills, such as `InjectRepository`, is not asked for by type."""
    plain = f"{_EITHER}.(Inject|Optional|Self|SkipSelf|Host)"
    if not all(each.fits(plain) for each in parameter.decorators):
        return
    decorator, binding = parameter.decorator(f"{_EITHER}.Inject"), parameter.bindings[0]
    named = decorator.made.call if decorator.made else binding.type
    at = constructor.at.ask.places.of_expression(named, constructor.scope, 0)
    if key := _key(decorator.arg(0) or parameter.type):
        yield Want(key, at or constructor.header)


@rules.decorator(f"{_EITHER}.Inject")
def _field(use: Use) -> Iterator[Claim]:
    if use.slot and use.subject.is_class and (key := _key(use.call.arg(0) or use.slot.type)):
        yield Want(key, use.at)


def _provided(provider: Term) -> Place | None:
    """The symbol that a provider names."""
    given = next(filter(None, map(provider.get, _WAYS)), ABSENT) if provider.is_record else ABSENT
    if given.fits(f"{_EITHER}.forwardRef"):
        given = code.result(given.arg(0))
    return given.place if type(given) is Own and given.is_code and given.is_symbol else given.named


@rules.call("@angular/core.InjectionToken")
def _token(use: Use) -> Iterator[Claim]:
    """One with a factory provides for itself."""
    if use.call.arg(1).get("factory"):
        for slot in use.file.slots:
            if use.call.made and any(b.value == use.call.made.call for b in slot.bindings):
                yield Offer(_key(slot.value), slot.place, _DECLARED)


@rules.file()
def _providers(use: Use) -> list[Claim]:
    """They may be written anywhere, and be put in a module's list later."""

    def offered(provider: Own) -> Iterator[Claim]:
        if not any(map(provider.slot, _WAYS)):
            return
        at = _written(provider) or use.at
        if key := _key(provider.own("provide")):
            yield Offer(key, _provided(provider) or Place(at.path, at.key), _LISTED)
        needed = (provider.own("inject") or provider.own("deps")).items if at.line else []
        yield from (Want(key, at) for key in map(_key, needed) if key)

    return use.each(code.objects(use.file, "provide"), offered)


def _written(provider: Own) -> Place | None:
    """The line of its `provide`."""
    home = provider.outer or provider
    for site in home.at.ask.places.sites(home.scope):
        owner = site.use.owner if type(site.use) is Member and site.how == How.KEY else None
        while type(owner) is Narrowed:
            owner = owner.value
        if owner == Expected(provider.scope.key):
            return code.place_of(home.at, site)
    return None
