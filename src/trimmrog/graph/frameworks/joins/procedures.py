"""From what serves the RPCs of `.proto` files to routes."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence

from trimmrog.graph.frameworks.claims import SERVED, Procedure, Route
from trimmrog.graph.languages import family_of


def routes(procedures: Sequence[Procedure]) -> Iterator[Route]:
    """A class that only inherits from a server's base gives way to one that is registered."""
    served = [each for each in procedures if not each.method]
    registered = {_rivalry(each) for each in served if each.is_registered}
    handlers = defaultdict(list)
    for each in served:
        if each.is_registered or _rivalry(each) not in registered:
            handlers[each.name].append(each.handler)
            yield Route("rpc", SERVED, "", each.name, each.at, each.handler, names=(each.name,))
    for each in (each for each in procedures if each.method):
        for handler in [each.handler] if each.handler else handlers[each.name] or [None]:
            yield Route("http", SERVED, each.method, each.path, each.at, handler)


def _rivalry(procedure: Procedure) -> tuple[str, str]:
    return procedure.name, family_of(procedure.handler.path) if procedure.handler else ""
