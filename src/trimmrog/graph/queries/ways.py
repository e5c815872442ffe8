"""The ways into a repository, and which of them a person means."""

from __future__ import annotations

import re
from collections.abc import Iterable
from typing import TYPE_CHECKING

from msgspec.structs import replace

from trimmrog.graph.application import WAY_KINDS, Entry, Place

if TYPE_CHECKING:  # Hooks match routes too, and have no time to load it.
    from trimmrog.graph.index.graph import Graph

_ROUTE = re.compile(r"(?:([A-Za-z]+) +)?((?:/|\{\?\})[^ ]*)")
_PARAMETER = re.compile(r"\{(?!\?)[^{}]*\}|<[^<>]*>|(?<=/):\w+|\[[^/]*\]")


def served(graph: Graph) -> list[Entry]:
    """What frameworks serve, by kind and path."""
    return sorted((e for _, e in graph.all_entries() if e.kind in WAY_KINDS), key=_order)


def ways_in(graph: Graph) -> list[Entry]:
    """Those, and the programs: what a manifest names, and each `main` outside the tests."""
    named = {
        Place(path, each.key): Entry("main", each.key, each.name, each.file, each.line)
        for path, each in graph.all_entries()
        if each.kind == "manifest"
    }
    for path in (path for path, file in graph.files.items() if not file.test):
        for key in graph.outline(path).entry_points:
            line = symbol.line if (symbol := graph.symbols(path).get(key)) else 1
            named.setdefault(Place(path, key), Entry("main", key, path, path, line))
    programs = [replace(entry, handler=at) for at, entry in named.items()]
    return sorted([*served(graph), *programs], key=_order)


def _order(entry: Entry) -> tuple[int, str, str, str, int]:
    path = entry.name.partition(" ")[2] if entry.kind == "http" else entry.name
    return WAY_KINDS.index(entry.kind), path, entry.name, entry.file, entry.line


def title(entry: Entry) -> str:
    """How it is shown, and can be asked for: `GET /orders`, `job send_mail`."""
    return f"{entry.kind} {entry.name}" if entry.kind in WAY_KINDS[1:] else entry.name


def may_be_entry(text: str) -> bool:
    return bool(_ROUTE.fullmatch(text)) or (" " in text and text.partition(" ")[0] in WAY_KINDS)


def entries_named(graph: Graph, text: str) -> list[Entry]:
    route = _ROUTE.fullmatch(text)
    if route is None or route[1] in WAY_KINDS:
        return [entry for entry in ways_in(graph) if title(entry) == " ".join(text.split())]
    return routes_named(served(graph), text)


def entries_called(graph: Graph, name: str) -> list[Entry]:
    """By a name without its kind, as `orders.list`, or that by which code asks for a route."""
    return [entry for entry in served(graph) if name and name in (entry.name, entry.alias)]


def routes_named(entries: Iterable[Entry], text: str) -> list[Entry]:
    """A route needs no method, its parameters may bear any name, and a real URL's path will do."""
    if (route := _ROUTE.fullmatch(text)) is None:
        return []
    method, path = (route[1] or "").upper(), _plain(re.split(r"(?<!\{)\?", route[2])[0])
    routes = [
        (entry, entry.name.partition(" ")[2])
        for entry in entries
        if entry.kind == "http" and (not method or entry.name.partition(" ")[0] in (method, "ANY"))
    ]
    found = [entry for entry, own in routes if own == route[2]]
    found = found or [entry for entry, own in routes if _plain(own) == path]
    return found or [entry for entry, own in routes if _serves(_plain(own), path)]


def routes_ending(entries: Iterable[Entry], text: str) -> list[Entry]:
    """Those that it names but for a prefix, as `/users/me` names `/api/v1/users/me`."""
    tails: dict[Entry, list[Entry]] = {}
    for entry in entries:
        method, _, own = entry.name.partition(" ")
        parts = own.rstrip("/").split("/")[-text.rstrip("/").count("/") :]
        if "{" not in parts[0]:  # A parameter would fit any word.
            tails.setdefault(Entry(entry.kind, "", f"{method} /{'/'.join(parts)}"), []).append(
                entry
            )
    return [entry for tail in routes_named(tails, text) for entry in tails[tail]]


def _plain(path: str) -> str:
    return _PARAMETER.sub("{}", path).rstrip("/").lower()


def _serves(route: str, path: str) -> bool:
    if "{}" not in route or route.count("/") != path.count("/"):  # Patterns are slow to make.
        return False
    return bool(re.fullmatch("[^/]+".join(map(re.escape, route.split("{}"))), path))
