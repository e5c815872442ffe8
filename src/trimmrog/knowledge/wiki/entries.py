"""The page of entries: routes, commands, jobs and RPCs by area, or a library's public API."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from trimmrog.graph.application import Entry, Place
from trimmrog.graph.index.graph import Graph
from trimmrog.graph.model import CALL
from trimmrog.graph.queries.ways import served
from trimmrog.knowledge.markdown import writing as md
from trimmrog.knowledge.wiki.about import summary
from trimmrog.knowledge.wiki.conditions import condition_above
from trimmrog.knowledge.wiki.data_model import Schema
from trimmrog.knowledge.wiki.options import options_section
from trimmrog.knowledge.wiki.places import capped_table, cited, guards_of, holder
from trimmrog.knowledge.wiki.profiles import Profiles, Use
from trimmrog.knowledge.wiki.public_api import public_api, public_modules
from trimmrog.text import counted, listed

ENTRIES = "entry-points"
MAX_AREAS = 40
MAX_ROWS = 80
MAX_PAGE_ROWS = 800
MAX_LISTED = 2
MAX_GUARDS = 12
MAX_SUMMARY_CHARS = 120
MIN_AREA_ENTRIES = 3

_KINDS = {
    "http": "Routes",
    "rpc": "RPCs",
    "command": "Commands",
    "job": "Jobs",
    "listener": "Listeners",
}
_LEAD = re.compile(r"(?:/(?:api|v\d+\w*|\{\?\})(?=/))*/[^/{]+")


def product_entries(profiles: Profiles) -> list[Entry]:
    """Not those that only tests, examples or tooling serve."""
    roles = profiles.survey.roles
    return [
        entry
        for entry in served(profiles.graph)
        if roles.get(entry.handler.path if entry.handler else entry.file)
        not in ("tests", "examples", "tooling")
        and roles.get(entry.file) not in ("tests", "examples")
    ]


def area_of(entry: Entry) -> str:
    """A route's path up to its first telling part, or an RPC's service."""
    if entry.kind == "http":
        found = _LEAD.match(entry.name.partition(" ")[2])
        return found[0] if found else ""
    return re.sub(r"[./]?[^./]*$", "", entry.name) if entry.kind == "rpc" else ""


def users_of(graph: Graph, entry: Entry) -> tuple[list[Place], list[Place]]:
    """The code that is known to request it, and the tests that request it or call its handler."""
    places = sorted(each.at for each in entry.callers if not each.likely)
    tests = [at for at in places if graph.files[at.path].test]
    if (handler := entry.handler) and not handler.line and handler.key:
        tests += [
            Place(each.path, each.edge.source, each.edge.line)
            for each in graph.direct_callers(handler.path).get(handler.key, ())
            if graph.files[each.path].test and each.edge.kind is CALL and not each.edge.likely
        ]
    return [at for at in places if not graph.files[at.path].test], tests


def client_users(profiles: Profiles, request: Place) -> list[Place]:
    """Where the product calls the function of a generated client that makes a request."""
    roles = profiles.survey.roles
    if roles[request.path] != "generated" or not request.key:
        return []
    return [
        Place(each.path, each.edge.source, each.edge.line)
        for each in profiles.graph.direct_callers(request.path).get(request.key, ())
        if roles[each.path] == "code" and each.edge.kind is CALL and not each.edge.likely
    ]


def entries_page(profiles: Profiles) -> str:
    entries = product_entries(profiles)
    is_server = any(entry.kind in ("http", "rpc") for entry in entries)
    api = [] if is_server or Schema(profiles).models else public_api(profiles)
    options = options_section(profiles)
    if not entries and not api and not options:
        return ""
    counts = Counter[str](entry.kind for entry in entries)
    totals = ", ".join(
        f"{label}: {counts[kind]:,}" for kind, label in _KINDS.items() if counts[kind]
    )
    lead = (
        f"{totals}. An empty cell means that nothing was seen: a handler may check its caller"
        " itself, and a request whose address is put together at run time is missing."
    )
    if any(entry.guards for entry in entries):
        lead += (
            " Guards are all that runs before a handler, whether or not it checks anything. One"
            " is listed even if a condition or a setting can turn it off."
        )
    return md.page(
        "Public API" if api else "Entries",
        *_api_sections(profiles, api),
        lead if entries and not api else "",
        *_sections(profiles, entries),
        options,
    )


def _sections(profiles: Profiles, entries: Sequence[Entry]) -> Iterator[str]:
    sizes = Counter((entry.kind, area_of(entry)) for entry in entries)
    own = {area for area, size in sizes.most_common(MAX_AREAS) if size >= MIN_AREA_ENTRIES}
    areas: dict[tuple[str, str], list[Entry]] = defaultdict(list)
    for entry in entries:
        areas[entry.kind, area_of(entry) if (entry.kind, area_of(entry)) in own else ""].append(
            entry
        )
    limit = MAX_PAGE_ROWS
    while sum(min(limit, len(same)) for same in areas.values()) > MAX_PAGE_ROWS:
        limit -= 1
    header = ("Entry", "Handler", "Guards", "Requested or linked by", "Tests")
    for kind, area in sorted(areas, key=lambda a: ([*_KINDS].index(a[0]), not a[1], a[1])):
        heading = _KINDS[kind]
        if area:
            heading += f" of {md.code(area)}"
        elif any(kind == other and name for other, name in areas):
            heading += ": the others"
        same = areas[kind, area]
        first, *others = (guards_of(profiles.graph, entry) for entry in same)
        shared = [guard for guard in first if others and all(guard in each for each in others)]
        rows = [_row(profiles, entry, shared) for entry in same]
        yield md.section(
            heading,
            f"Before each of these: {', '.join(shared)}." if shared else "",
            capped_table(header, rows, limit, "`trimmrog entries --all` lists them."),
        )


def _condition(profiles: Profiles, entry: Entry) -> str:
    if entry.kind != "http":
        return ""
    lines = profiles.source.read(entry.file).decode(errors="replace").split("\n")
    line = condition_above(lines, entry.line)
    return f" (under a condition, at {md.cite(entry.file, line)})" if line else ""


def _row(profiles: Profiles, entry: Entry, shared: Sequence[str]) -> tuple[str, ...]:
    graph = profiles.graph
    requests, tests = users_of(graph, entry)
    callers = [user for at in requests for user in client_users(profiles, at) or [at]]
    name = md.code(entry.name) + (f" ({md.escape(entry.note)})" if entry.note else "")
    name += _condition(profiles, entry)
    declared = md.cite(entry.file, entry.line)
    handler = cited(graph, entry.handler) if entry.handler else ""
    if not entry.handler or entry.handler.path != entry.file:
        handler = ", ".join(filter(None, (handler, f"declared at {declared}")))
    firsts = {at.path: at for at in reversed(tests)}
    most = Counter(at.path for at in tests).most_common()
    return (
        name,
        handler,
        listed([guard for guard in guards_of(graph, entry) if guard not in shared], MAX_GUARDS),
        listed([*dict.fromkeys(holder(graph, at) for at in callers)], MAX_LISTED),
        listed([md.cite(path, firsts[path].line) for path, _ in most], MAX_LISTED),
    )


def _api_sections(profiles: Profiles, api: Sequence[Use]) -> Iterator[str]:
    parts: dict[str, list[Use]] = defaultdict(list)
    for use in api:
        parts[profiles.homes[use.path][0].page].append(use)
    if api:
        yield f"{len(api):,} public names, those that the tests use most first."
        if modules := [md.code(path) for path in public_modules(profiles)]:
            yield f"Public modules that list names of their own: {listed(modules, MAX_AREAS)}."
    for page, uses in parts.items():
        rows = [
            (
                use.cited,
                md.escape(summary(use.symbol.doc, MAX_SUMMARY_CHARS)),
                counted(len(use.tests), "file") if use.tests else "",
            )
            for use in uses
        ]
        limit = min(MAX_ROWS, max(1, MAX_PAGE_ROWS // len(parts)))
        yield md.section(
            md.escape(profiles.title(page)),
            f"In {profiles.link(page, ENTRIES)}.",
            capped_table(("Symbol", "Its doc comment", "Tested in"), rows, limit, ""),
        )
