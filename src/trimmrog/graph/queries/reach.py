"""What a change to a file, to a symbol or in a diff can reach, and which tests to run."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Container, Iterable, Sequence
from typing import TYPE_CHECKING, Literal, NamedTuple, get_args

from trimmrog.graph.application import Entry, Place
from trimmrog.graph.index.graph import Graph
from trimmrog.graph.languages import traits_of
from trimmrog.graph.model import FRAMEWORK, INHERITS, display_name
from trimmrog.graph.queries.calls import Call, Calls, Node, requests_of, within
from trimmrog.graph.queries.impact import Impacts, risk_of
from trimmrog.graph.queries.lookup import Target
from trimmrog.graph.queries.ways import served

if TYPE_CHECKING:
    from trimmrog.graph.queries.edits import FileEdit

Reason = Literal["changed", "calls", "nearest", "reaches"]


class Reach(NamedTuple):
    """As `Impact`, with every test that can be affected and what is not known."""

    risk: str
    direct: list[str]
    transitive: int
    folders: list[tuple[str, int]]
    tests: dict[str, Reason]
    """Best first."""
    namesakes: dict[str, int]
    """Names of the changed symbols that unresolved calls bear, with the number of calls."""
    entries: list[Entry]
    """Those whose handler or guard it is, or leads to it."""


def file_reach(graph: Graph, path: str) -> Reach:
    impacts = Impacts(graph)
    impact = impacts.of(path)
    tests = _tests(impacts, [path], [], impact.tests, impacts.reaching([path]))
    entries = _entries(graph, [(path, key) for key in graph.symbols(path)], {path})
    return Reach(*impact[:4], tests, graph.unresolved_namesakes(path), entries)


def symbol_reach(graph: Graph, target: Target) -> Reach:
    """Follows calls and inheritance from symbol to symbol, so a mere import does not count."""
    impacts, calls, path = Impacts(graph), Calls(graph), target.path
    members = [s for s in graph.outline(path).symbols if within(s.key, target)]
    members = [] if target.lines else members
    own = [(path, symbol.key) for symbol in members]
    nearest = [*calls.implementations(target)]
    nearest += _sources([*requests_of(target), *[call for n in own for call in calls.reaching(n)]])
    callers = _leading_to(calls, [*own, *nearest])
    direct = {source for source, _ in nearest} - {path}
    reached = {source for source, _ in callers} - {path}
    near = _nearest_tests(impacts, path, callers)
    tests = _tests(impacts, [path], callers, near, impacts.reaching([path]))
    names = {symbol.short_name for symbol in members}
    namesakes = {k: n for k, n in graph.unresolved_namesakes(path).items() if k in names}
    if unresolved := calls.namesakes(target):
        namesakes[target.symbol.short_name] = len(unresolved)
    entries = [target.entry] if target.entry and target.lines else _entries(graph, own)
    return _summed(impacts, direct, reached, tests, namesakes, entries)


def diff_reach(graph: Graph, edits: Sequence[FileEdit]) -> Reach:
    """Counts by file, which misses no implicit use. The symbols put the tests in order."""
    impacts, calls = Impacts(graph), Calls(graph)
    changed = [edit.change.path for edit in edits if edit.change.path in graph.files]
    former = {path for edit in edits for path in edit.former_dependents}
    direct = former.union(*(graph.dependents().get(path, ()) for path in changed)) - {*changed}
    reached = impacts.reaching([*changed, *former])
    nodes: list[Node] = []
    namesakes: dict[str, int] = {}
    for edit in edits:
        path = edit.change.path
        unresolved = graph.unresolved_namesakes(path)
        for key, status, _, former_callers in edit.symbols:
            callers = [(caller.path, caller.key) for caller in former_callers]
            nodes += callers if status == "removed" else [(path, key)]
            name = display_name(key).rpartition(".")[2]
            if name in unresolved:
                namesakes[name] = unresolved[name]
    nearest: list[str] = []
    for path in changed:
        own = [node for node in nodes if node[0] == path and traits_of(path).test_modules]
        nearest += _nearest_tests(impacts, path, _leading_to(calls, own))
    for path in sorted(former - {*changed}):
        if not any(path in graph.dependents().get(other, ()) for other in changed):
            nearest += [path, *impacts.of(path).tests]
    tests = _tests(impacts, changed, _leading_to(calls, nodes), nearest, reached)
    return _summed(
        impacts, direct, {*reached} - {*changed}, tests, namesakes, _entries(graph, nodes)
    )


def _sources(found: Iterable[Call]) -> list[Node]:
    return [(call.source_path, call.edge.source) for call in found if call.edge.kind.depends]


def _leading_to(calls: Calls, start: Iterable[Node]) -> list[Node]:
    """These symbols and all that lead to them, the nearest first."""
    queue = list(dict.fromkeys(start))
    seen = set(queue)
    followed: set[int] = set()
    for node in queue:
        sources = _sources(calls.reaching(node, followed))
        for source in (*sources, *calls.heirs(node, INHERITS)):
            if source not in seen:
                seen.add(source)
                queue.append(source)
    return queue


def _entries(graph: Graph, changed: Sequence[Node], files: Container[str] = ()) -> list[Entry]:
    """The entries that can run these symbols, without another request, or lie in these files."""
    every, calls = served(graph), Calls(graph)
    requests = {
        (each.at.path, each.at.line) for entry in every for each in entry.callers if each.kind.runs
    }
    queue, lines = list(changed) if every else [], defaultdict(set)
    seen = set(queue)
    for node in queue:
        for source, _, edge, _ in calls.reaching(node):
            is_request = edge.kind is FRAMEWORK and (source, edge.line) in requests
            if edge.kind.depends and not is_request:
                lines[source].add(edge.line)
                if (source, edge.source) not in seen and (
                    edge.source or source in graph.templates()
                ):
                    seen.add((source, edge.source))
                    queue.append((source, edge.source))

    def is_reached(at: Place) -> bool:
        if at.line:
            return not lines[at.path].isdisjoint(range(at.line, at.end + 1))
        return (at.path, at.key) in seen

    return [
        entry
        for entry in every
        if entry.file in files
        or any(
            map(
                is_reached,
                filter(None, [entry.handler, *entry.runs, *[g.place for g in entry.guards]]),
            )
        )
    ]


def _calling_tests(impacts: Impacts, callers: Iterable[Node]) -> list[str]:
    """The test files among these, and the files where one lies in an inline test module."""
    return [
        path
        for path, key in callers
        if impacts.is_runnable_test(path)
        or traits_of(path).test_modules.intersection(display_name(key).split(".")[:-1])
    ]


def _nearest_tests(impacts: Impacts, path: str, callers: Iterable[Node]) -> list[str]:
    """Where most tests are inline, a test file is near all code, so it yields to any that calls."""
    yields = traits_of(path).test_modules and _calling_tests(impacts, callers)
    return [] if yields else impacts.of(path).tests


def _tests(
    impacts: Impacts,
    changed: Iterable[str],
    callers: Iterable[Node],
    nearest: Iterable[str],
    reaching: Iterable[str],
) -> dict[str, Reason]:
    """Give each test the reason of the first group that holds it, in the order of `Reason`."""
    found: dict[str, Reason] = {}
    groups = [filter(impacts.is_runnable_test, paths) for paths in (changed, nearest, reaching)]
    ranked = (groups[0], _calling_tests(impacts, callers), *groups[1:])
    for reason, paths in zip(get_args(Reason), ranked, strict=True):
        for path in paths:
            found.setdefault(path, reason)
    return found


def _summed(
    impacts: Impacts,
    direct: set[str],
    reached: set[str],
    tests: dict[str, Reason],
    namesakes: dict[str, int],
    entries: list[Entry],
) -> Reach:
    folders = impacts.by_folder(reached - direct)
    unresolved = dict(sorted(namesakes.items()))
    counts = risk_of(len(reached)), sorted(direct), len(reached), folders
    return Reach(*counts, tests, unresolved, entries)
