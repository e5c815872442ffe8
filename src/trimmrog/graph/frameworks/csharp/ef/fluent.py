"""What fluent configuration says of an entity, wherever it is written."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator

from trimmrog.graph.facts import Call, last_name
from trimmrog.graph.frameworks.reading.own import Own
from trimmrog.graph.frameworks.reading.terms import ABSENT, At, Term
from trimmrog.graph.frameworks.use import Use
from trimmrog.graph.resolve.values import Scope

EF = "Microsoft.EntityFrameworkCore"
SET, BUILDER = "DbSet`1", "EntityTypeBuilder`1"
OWNING = ("OwnsOne", "ComplexProperty", "OwnsMany")
RELATING = ("HasOne", "HasMany")
_TELLING = ("ToTable", "ToView", "Ignore", "Property", *OWNING, *RELATING)


class Fluent:
    """Serves one reading, and reads each file once."""

    def __init__(self, use: Use) -> None:
        self._use, self._ask = use, use.where.ask
        self._files: dict[str, dict[str, list[Term]]] = {}

    def is_declared(self, cls: Own) -> bool:
        """It has a set or a configuration of its own."""
        return any(self._homes(cls))

    def calls(self, cls: Own) -> list[Term]:
        """Those on the entity's own builder."""
        for home in self._homes(cls):
            if home.file.path not in self._files:
                self._files[home.file.path] = self._read(home)
        return [call for found in self._files.values() for call in found.get(cls.id, ())]

    def _homes(self, cls: Own) -> Iterator[Scope]:
        for home, site in self._ask.places.using(cls.scope.file.path, cls.scope.key):
            named = site.use.callee if type(site.use) is Call else site.use
            is_call = type(site.use) is Call and site.use.types and last_name(named) == "Entity"
            if is_call or last_name(named) in (SET, BUILDER):
                yield home

    def _read(self, home: Scope) -> dict[str, list[Term]]:
        found = defaultdict(list)
        written = [
            (site.use, At(self._ask, home.file.scope(key), None, site.line))
            for key, sites in self._ask.places.lines(home.file.path).sites.items()
            for site in sites
            if type(site.use) is Call and last_name(site.use.callee) in _TELLING
        ]
        for call in self._use.each(written, lambda pair: [self._ask.uncalled(*pair)]):
            found[_entity(call.receiver).id].append(call)
        return found


def _entity(builder: Term) -> Term:
    """Methods such as `ToTable` give the entity's builder again, but `Property` gives another."""
    while builder and builder.word not in ("Property", *OWNING, *RELATING):
        if builder.types and builder.fits(f"{EF}.(Metadata.Builders.{BUILDER}|*.Entity)"):
            return builder.types[0]
        builder = builder.receiver
    return ABSENT


def selected(call: Term) -> str:
    """The property that `o => o.Total` or a string names."""
    given = call.arg(0)
    results = given.scope.facts.results if type(given) is Own else ()
    return last_name(results[0]) if results else given.literal
