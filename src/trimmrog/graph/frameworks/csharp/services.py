""".NET's container: from each parameter that takes a service to what is registered for it."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from trimmrog.graph.application import Place
from trimmrog.graph.facts import Flag, Index, Site, last_name
from trimmrog.graph.frameworks.claims import SERVED, Claim, Offer, Route, Want
from trimmrog.graph.frameworks.members import class_of, methods
from trimmrog.graph.frameworks.reading.own import Own, Slot
from trimmrog.graph.frameworks.reading.terms import Term
from trimmrog.graph.frameworks.rules import Rules
from trimmrog.graph.frameworks.use import Use

SERVICES = "dotnet services"
_LIFETIMES = ("Scoped", "Transient", "Singleton")
_ADDING = "|".join([f"{how}{life}" for how in ("Add", "TryAdd") for life in _LIFETIMES])
_HOSTS = r"Microsoft.(AspNetCore|Extensions.Hosting)(.\w+|`1)*"
_STARTS = ("ExecuteAsync", "StartAsync")

rules = Rules()
_COLLECTION = rules.package(
    "Microsoft.Extensions.DependencyInjection", "IServiceCollection ServiceCollection"
)
rules.kind(
    SERVICES,
    rf"{_COLLECTION}|{_HOSTS}.(Services|Configure(Test)?Services.<[01]>)|{SERVICES}.\w+",
)


def _provider(call: Term, named: list[Term]) -> Own | None:
    """The class that is named last, or that a factory or an instance is of."""
    given = call.arg(-1)
    made = given.called() if type(given) is Own and given.is_function else given
    made = (
        made.types[0] if made.word in ("GetRequiredService", "GetService") and made.types else made
    )
    if type(made) is Own and made.is_class and len(named) < 2:
        return made
    return class_of(named[-1]) if named else None


@rules.call(f"{SERVICES}.({_ADDING}|AddDbContext|AddHttpClient)")
def _registered(use: Use) -> Iterator[Claim]:
    call = use.call
    named = [*call.types] or [each for each in call.args if class_of(each)]
    service, provider = class_of(named[0]) if named else None, _provider(call, named)
    if service and provider and "interface" not in provider.modifiers:
        key = " ".join(["service", service.id, *[each.word for each in named[0].types]])
        yield Offer(key, provider.place)
        yield from (Want(key, at) for at in _takers(service, named[0].types))


def _takers(service: Own, arguments: Sequence[Term]) -> Iterator[Place]:
    places = service.at.ask.places
    for home, site in places.using(service.scope.file.path, service.scope.key):
        if last_name(site.use).partition("`")[0] == service.word:
            function = Own(home, service.at)
            if any(_takes(function, each, site, arguments) for each in function.params):
                yield places.at_line(home, site.line, site.holder)


def _takes(function: Own, parameter: Slot, site: Site, arguments: Sequence[Term]) -> bool:
    """A constructor's parameters are filled, and those of a handler."""
    written = parameter.bindings[0].type
    if (written.owner if type(written) is Index else written) != site.use:
        return False
    if arguments and [each.word for each in parameter.type.types] != [a.word for a in arguments]:
        return False
    taker = None if function.is_symbol else function.at.ask.places.taker(function.scope)
    return bool(
        function.scope.facts.flags & Flag.CONSTRUCTOR
        or parameter.decorator("(*.)?FromServicesAttribute")
        or (taker and last_name(taker.call.callee).startswith("Map"))
    )


@rules.call(f"{SERVICES}.AddHostedService")
def _hosted(use: Use) -> Iterator[Claim]:
    if cls := _provider(use.call, [*use.call.types]):
        found = {row[0].word: row[0].place for row in methods(cls)}
        start = next((found[word] for word in _STARTS if word in found), cls.place)
        yield Route("job", SERVED, "", cls.word, use.at, start, note="hosted service")
