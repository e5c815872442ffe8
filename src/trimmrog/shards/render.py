"""The text of a file's three shards."""

from __future__ import annotations

import re
import shlex
from collections import defaultdict
from collections.abc import Callable, Collection, Mapping, Sequence

from trimmrog.graph.application import WAY_KINDS
from trimmrog.graph.index.dispatch import first_callers, folded
from trimmrog.graph.index.graph import Graph
from trimmrog.graph.model import Edge, display_name, firmness
from trimmrog.graph.queries import ways
from trimmrog.graph.queries.impact import Impact, Impacts
from trimmrog.shards.layouts import KINDS, MARK, Kind
from trimmrog.text import counted, listed, printable

FORMAT = 1
"""Raise this when the text changes, and every shard is written again."""
MAX_ENTRIES = 800
LISTED_WAYS = 4

_HEAD = f"# {MARK} (format {FORMAT}). Do not edit."
_PLAIN_BYTES = bytes(range(ord(" "), ord("~") + 1))
_PARTIAL = "note: part of this file did not parse, so this shard may be incomplete"
_UNREAD = "note: some files that may use this one were not read; see trimmrog doctor"
_AFTER_EDGES = re.compile(r"\n\[(?:entries|unresolved-calle[er]s)\]\n")
_END_OF_EDGE = re.compile(r"([0-9]+)\)(?: \[[^][()\n]*\])*$", re.MULTILINE)

_Entry = tuple[str, str, int, str, str, str]
"""This file's symbol, the other end's file and line, the verb, the other symbol, and marks."""


def texts(
    graph: Graph,
    path: str,
    kinds: Collection[Kind] = KINDS,
    limit: int | None = MAX_ENTRIES,
    impact: Impact | None = None,
) -> dict[Kind, str]:
    """A file's shards. `impact` saves working that out again."""
    impact = impact or graph.derived(Impacts).of(path)
    namesakes = graph.unresolved_namesakes(path)
    makers: dict[Kind, Callable[[], str]] = {
        "calls": lambda: _calls_text(graph, path, namesakes, limit),
        "deps": lambda: _deps_text(graph, path, limit),
        "impact": lambda: _impact_text(graph, path, impact, namesakes, limit),
    }
    return {kind: make() for kind, make in makers.items() if kind in kinds}


def _calls_text(graph: Graph, path: str, namesakes: Mapping[str, int], limit: int | None) -> str:
    """Who calls the file's symbols, what they call, what they inherit, and what is not known."""
    callers, more = first_callers(graph, path, _caller, limit)
    callees: set[_Entry] = set()
    inheritance: set[_Entry] = set()
    for target, edges in graph.outgoing(path).items():
        symbols = graph.symbols(target)
        # One line stands for all calls between two symbols, and the firmest of them decides.
        firmest: dict[tuple[str, str, bool], tuple[Edge, int]] = {}
        for edge, others in folded(edges):
            ends = edge.source, edge.target, edge.kind.is_use
            if ends not in firmest or firmness(edge) < firmness(firmest[ends][0]):
                firmest[ends] = edge, others
        for (own, other, is_call), (edge, others) in firmest.items():
            line = symbols[other].line if other in symbols else 1
            verb, into = edge.kind.forward, callees if is_call else inheritance
            marks = _marks(edge, None, others)
            into.add((display_name(own), target, line, verb, display_name(other), marks))
    for source, edges in graph.incoming(path).items():
        for edge in edges:
            if not edge.kind.is_use:
                own, other = display_name(edge.target), display_name(edge.source)
                inheritance.add((own, source, edge.line, edge.kind.backward, other, _marks(edge)))

    lines = _opening(graph, path)
    shown = [
        f"{name} {verb} {other} ({file}:{line}){marks}"
        for name, (file, line, verb, other, marks) in callers
    ]
    lines += _section("callers", shown, path, limit, more)
    lines += _linked("callees", callees, path, limit)
    if inheritance:
        lines += _linked("inheritance", inheritance, path, limit)
    if named := [entry for entry in graph.entries(path) if entry.file]:
        entries = {(display_name(e.key), e.file, e.line, "←", ways.title(e), "") for e in named}
        lines += _linked("entries", entries, path, limit)
    if namesakes:
        lines += _section("unresolved-callers", _namesakes(namesakes), path, limit)
    if unresolved := _unresolved(graph, path):
        lines += _section("unresolved-callees", unresolved, path, limit)
    return _joined(lines)


def renumbered(text: str, moves: Mapping[str, Mapping[int, int]]) -> str | None:
    """A `.calls` shard after some files' lines have moved, or None if it must be made anew."""
    end = found.start() if (found := _AFTER_EDGES.search(text)) else len(text)
    edges = text[:end]
    for path, lines in moves.items():
        opening = f" ({path}:"
        first, *rest = edges.split(opening)
        parts = [first]
        for part in rest:
            found = _END_OF_EDGE.match(part)
            # Line 1 also stands for a file's top level, which stays where it is.
            if not found or found[1] == "1" or (line := lines.get(int(found[1]))) is None:
                return None
            parts.append(f"{line}{part[found.end(1) :]}")
        edges = opening.join(parts)
    return edges + text[end:] if all(map(str.isprintable, moves)) else None


def _deps_text(graph: Graph, path: str, limit: int | None) -> str:
    """What the file imports (files, then outside packages), and which files import it."""
    imports = graph.imports(path)
    files = {file for found in imports for file in found.files} - {path}
    packages = {found.package for found in imports if found.package and not found.files}
    missing = {found.module for found in imports if not found.package and not found.files}
    entries = sorted(files)
    entries += [f"{package} (external)" for package in sorted(packages)]
    entries += [f"{module} (not found)" for module in sorted(missing)]
    lines = _opening(graph, path)
    lines += _section("imports", entries, path, limit)
    lines += _section("imported-by", graph.importers(path), path, limit)
    return _joined(lines)


def _impact_text(
    graph: Graph, path: str, impact: Impact, namesakes: Mapping[str, int], limit: int | None
) -> str:
    """How far a change to the file reaches, and which tests are nearest."""
    lines = _opening(graph, path, impact.risk)
    lines.append(
        f"risk: {impact.risk}  direct: {len(impact.direct)}  transitive: {impact.transitive}"
    )
    if namesakes:
        total = counted(sum(namesakes.values()), "unresolved call")
        lines.append(f"note: the reach may be wider: {total} by a name that is defined here")
    lines += served_note(graph, path)
    folders = [
        f"{folder.rstrip('/') or '.'}/ ({counted(number, 'file')}, indirectly)"
        for folder, number in impact.folders
    ]
    lines += _section("affects", [*impact.direct, *folders], path, limit)
    lines += _section("tests", impact.tests, path, limit)
    if namesakes:
        lines += _section("unresolved-callers", _namesakes(namesakes), path, limit)
    return _joined(lines)


def _caller(
    source: str, edge: Edge, others: int, via: tuple[str, str] | None
) -> tuple[str, int, str, str, str]:
    kind = edge.kind
    marks = _marks(edge, via, others) if via or others or edge.likely else kind.mark
    return source, edge.line, kind.backward, display_name(edge.source), marks


def _marks(edge: Edge, via: tuple[str, str] | None = None, others: int = 0) -> str:
    marks = edge.kind.mark
    if via:
        marks += f" [via {display_name(via[1])}]"
    if edge.likely:
        marks += " [likely]"
    return f"{marks} [+{others}]" if others else marks


def _linked(title: str, entries: Collection[_Entry], path: str, limit: int | None) -> list[str]:
    shown = [
        f"{name} {verb} {other} ({file}:{line}){marks}"
        for name, file, line, verb, other, marks in sorted(entries)[:limit]
    ]
    return _section(title, shown, path, limit, len(entries) - len(shown))


def _namesakes(counts: Mapping[str, int]) -> list[str]:
    return [
        f"{name} ← ? ({counted(number, 'unresolved call')} of this name)"
        for name, number in counts.items()
    ]


def _unresolved(graph: Graph, path: str) -> list[str]:
    sites: dict[tuple[str, str], list[int]] = defaultdict(list)
    for call in graph.unresolved(path):
        sites[display_name(call.source), call.name].append(call.line)
    entries = []
    for (source, name), lines in sorted(sites.items()):
        more = f", and {len(lines) - 1} more" if len(lines) > 1 else ""
        entries.append(f"{source} → ? {name or '<expression>'} (line {min(lines)}{more})")
    return entries


def served_note(graph: Graph, path: str) -> list[str]:
    """An entry has users that no repository shows."""
    found = [ways.title(entry) for entry in graph.entries(path) if entry.kind in WAY_KINDS]
    return [f"note: called from outside, as {listed(found, LISTED_WAYS)}"] if found else []


def unread_note(graph: Graph, path: str, risk: str = "") -> list[str]:
    """Many projects have a few files of a kind that is not read. Those only qualify a low risk."""
    gap = graph.gaps().get(graph.files[path].family)
    return [_UNREAD] if gap or (gap is not None and risk == "low") else []


def _opening(graph: Graph, path: str, risk: str = "") -> list[str]:
    lines = [_HEAD, _PARTIAL] if graph.outline(path).partial else [_HEAD]
    return lines + unread_note(graph, path, risk)


def _section(
    title: str, entries: Sequence[str], path: str, limit: int | None, more: int = 0
) -> list[str]:
    """`more` counts entries that were left out already."""
    shown = entries[:limit]
    more += len(entries) - len(shown)
    rest = [f"… {more} more left out: trimmrog show --all {as_argument(path)}"] if more else []
    return [f"[{title}]", *shown, *rest]


def as_argument(path: str) -> str:
    """A path as it must be typed after a command."""
    return shlex.quote(f"./{path}" if path.startswith("-") else path)


def _joined(lines: list[str]) -> str:
    # Dropping plain bytes is much quicker than asking each character whether it is printable.
    others = "".join(lines).encode(errors="surrogatepass").translate(None, _PLAIN_BYTES)
    is_clean = others.decode(errors="surrogatepass").isprintable()
    return "\n".join(lines if is_clean else map(printable, lines)) + "\n"
