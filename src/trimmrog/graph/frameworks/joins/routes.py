"""From routes, mounts and middleware to entries with their whole paths and all their guards."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from trimmrog.graph.application import Guard, Place
from trimmrog.graph.frameworks.claims import GAP, Claim, Layer, Layers, Middleware, Mount, Route
from trimmrog.graph.frameworks.joins import paths

_ONLY = "\0"
"""Between a prefix and `Middleware.only`."""
_SEPARATORS = {"http": "/", "rpc": "."}
MAX_MOUNTS = 16
"""Places at which one route is served."""


class Served(NamedTuple):
    """A route at one of the places where its router is mounted."""

    route: Route
    path: str
    guards: tuple[Guard, ...]
    names: tuple[str, ...]


class _Base(NamedTuple):
    prefix: str = ""
    guards: tuple[tuple[str, Guard], ...] = ()
    """Each after the prefix under which it holds."""
    namespace: str = ""
    replaces: bool = False


def served(claims: Sequence[Claim]) -> list[Served]:
    tree = _Tree(claims)
    found: dict[tuple[str, str, str, Place], Served] = {}
    for route in (claim for claim in claims if type(claim) is Route):
        is_http, separator = route.kind == "http", _SEPARATORS.get(route.kind, " ")
        bases = tree.bases(route.on, route.trail or (route.at,), separator, ())
        for base in islice(bases, MAX_MOUNTS):
            path = tree.under(base.prefix, route.path, separator)
            if is_http and not path.startswith(("/", GAP)):
                path = f"/{path}"
            guards = [guard for prefix, guard in base.guards if _holds(prefix, route.method, path)]
            names = tuple([base.namespace + name for name in route.names])
            each = Served(route, path, tuple(dict.fromkeys([*guards, *route.guards])), names)
            key = route.kind, route.method, path, route.handler or route.at
            first = found.setdefault(key, each)
            first = (
                each._replace(names=first.names) if route.note and not first.route.note else first
            )
            found[key] = first._replace(names=tuple(dict.fromkeys(first.names + names)))
    # A base path that may be set, or not, makes no second entry.
    return [
        each
        for (kind, method, path, handler), each in found.items()
        if not (path.startswith(GAP) and (kind, method, path.lstrip(GAP), handler) in found)
    ]


def _holds(where: str, method: str, path: str) -> bool:
    prefix, _, only = where.partition(_ONLY)
    rest = path.strip("/")[len(prefix.strip("/")) :].strip("/")
    return _lies_under(path, prefix) and bool(not only or re.fullmatch(only, f"{method} /{rest}"))


def _lies_under(path: str, prefix: str) -> bool:
    return f"{path.strip('/')}/".startswith(f"{prefix.strip('/')}/".lstrip("/"))


class _Tree:
    def __init__(self, claims: Sequence[Claim]) -> None:
        self._mounts: dict[str, list[Mount]] = defaultdict(list)
        self._middleware: dict[str, list[Middleware]] = defaultdict(list)
        for claim in claims:
            if type(claim) is Mount and claim.child:
                self._mounts[claim.child].append(claim)
            elif type(claim) is Middleware and claim.layer:
                self._middleware[claim.layer].append(claim)

    @staticmethod
    def under(prefix: str, path: str, separator: str) -> str:
        return paths.under(prefix, paths.plain(path) if separator == "/" else path, separator)

    def bases(
        self, layers: Layers, trail: Sequence[Place], separator: str, inside: tuple[str, ...]
    ) -> Iterator[_Base]:
        """What stands before a route on these layers, for each place where they are served."""
        for prefix, guards, namespace, replaces in self._above(layers, separator, inside):
            first = Layer(layers[0].id, guards=layers[0].guards) if replaces else layers[0]
            for at, layer in enumerate((first, *layers[1:])):
                prefix = self.under(prefix, layer.prefix, separator)
                guards += tuple([("", guard) for guard in layer.guards])
                branches = [next_.at for next_ in layers[at + 1 :] if next_.at]
                for each in self._middleware.get(layer.id, ()):
                    if not each.in_order or _comes_before(each.at, [*branches, *trail]):
                        start = self.under(prefix, each.prefix.rstrip("*"), separator)
                        guards += ((start + (_ONLY + each.only if each.only else ""), each.guard),)
                namespace += layer.namespace
            yield _Base(prefix, guards, namespace)

    def _above(self, layers: Layers, separator: str, inside: tuple[str, ...]) -> Iterator[_Base]:
        first = layers[0]
        inside += (first.id,)
        mounts = [m for m in self._mounts.get(first.id, ()) if m.on[0].id not in inside]
        if not mounts:
            yield _Base("" if first.is_app else GAP)
        for mount in mounts:
            for base in self.bases(mount.on, mount.trail or (mount.at,), separator, inside):
                yield _Base(
                    self.under(base.prefix, mount.prefix, separator),
                    base.guards + tuple([("", guard) for guard in mount.guards]),
                    base.namespace + mount.namespace,
                    mount.replaces,
                )


def _comes_before(middleware: Place, steps: Sequence[Place]) -> bool:
    """Order is known only within one function."""
    same = (step for step in steps if (step.path, step.key) == (middleware.path, middleware.key))
    return middleware.line <= next(same, middleware).line
