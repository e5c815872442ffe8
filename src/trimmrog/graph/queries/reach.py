"""What a change to files, to a symbol or in a diff can reach, and which tests to run."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, NamedTuple

from trimmrog.graph.application import Entry, Place
from trimmrog.graph.index.graph import Graph
from trimmrog.graph.model import display_name
from trimmrog.graph.queries import testing
from trimmrog.graph.queries.calls import Calls, within
from trimmrog.graph.queries.impact import Impacts, risk_of
from trimmrog.graph.queries.lookup import Target, symbol_at, target_of
from trimmrog.graph.queries.risk import Signs, rated
from trimmrog.graph.queries.spread import MAX_FOLLOWED, Spread, declared
from trimmrog.graph.queries.testing import Test
from trimmrog.graph.queries.ways import served, title
from trimmrog.repo.history import Together
from trimmrog.text import counted

if TYPE_CHECKING:
    from trimmrog.graph.queries.edits import FileEdit, SymbolEdit
    from trimmrog.graph.verify import Finding, Report

History = Mapping[str, Sequence[Together]]
_NO_HISTORY: History = {}

MIN_TIMES_TOGETHER = 3
MIN_SHARE_TOGETHER = 0.5


class Reach(NamedTuple):
    """As `Impact`, with every test that can be affected and what is not known."""

    risk: str
    why: str
    direct: list[str]
    """The heaviest users first."""
    transitive: int
    folders: list[tuple[str, int]]
    tests: list[Test]
    """Best first."""
    namesakes: dict[str, int]
    """Names of the changed symbols that unresolved calls bear, with the number of calls."""
    entries: list[Entry]
    """Those whose handler or guard it is, or leads to it."""
    untested: list[Place]
    """The product's changed symbols that no test has a chain to."""
    companions: dict[str, Together]
    """Other files that usually change with these."""


def files_reach(graph: Graph, paths: Sequence[str], history: History = _NO_HISTORY) -> Reach:
    """Counts by file, as the shards do."""
    impacts = Impacts(graph)
    own = [Place(path, key) for path in paths for key in ("", *graph.symbols(path))]
    own += [
        at
        for e in served(graph)
        if e.file in paths
        for at in (declared(e), e.handler)
        if at and at.line
    ]
    found = _reach(graph, impacts, Spread(graph, own), paths, history)
    direct = {user for path in paths for user in graph.dependents().get(path, ())} - {*paths}
    reached = {*impacts.reaching(paths)} - {*paths}
    namesakes = {k: n for path in paths for k, n in graph.unresolved_namesakes(path).items()}
    return found._replace(
        risk=risk_of(len(reached)),
        why=f"counted by file: {counted(len(reached), 'other file')} can reach it",
        direct=sorted(direct),
        transitive=len(reached),
        folders=impacts.by_folder(reached - direct),
        namesakes=namesakes,
    )


def symbol_reach(graph: Graph, target: Target, history: History = _NO_HISTORY) -> Reach:
    calls, path = Calls(graph), target.path
    members = [s for s in graph.outline(path).symbols if within(s.key, target)]
    own = [Place(path, symbol.key) for symbol in members]
    if target.entry and target.lines:
        members, own = [], [declared(target.entry)]
    heirs = [Place(*heir) for heir in calls.implementations(target)]
    spread = Spread(graph, own, heirs)
    names = {symbol.short_name for symbol in members}
    namesakes = {k: n for k, n in graph.unresolved_namesakes(path).items() if k in names}
    if unresolved := calls.namesakes(target):
        namesakes[target.symbol.short_name] = len(unresolved)
    found = _reach(graph, Impacts(graph), spread, [path], history, whole=own[:1])
    return found._replace(namesakes=dict(sorted(namesakes.items())))


def diff_reach(
    graph: Graph,
    edits: Sequence[FileEdit],
    others: Sequence[str],
    history: History,
    check: Report,
) -> Reach:
    """It starts at the symbols that changed.

    `others` are the changed files that are not mapped, and `check` tells what is left broken.
    """
    pairs = [(edit.change.path, symbol) for edit in edits for symbol in edit.symbols]
    changed = [at for path, symbol in pairs for at in _places(graph, path, symbol)]
    former = [Place(c.path, c.key) for _, symbol in pairs for c in symbol.former_callers]
    former += [Place(user) for edit in edits for user in edit.former_dependents]
    for path, symbol in pairs:
        if not symbol.key and symbol.status == "modified":  # It runs for whoever imports the file.
            former += [Place(user) for user in graph.importers(path)]
    hurt = [each for each in (*check.broken, *check.notes) if each.kind != "unread"]
    for each in hurt:
        holder = symbol_at(graph.outline(each.file).symbols, each.line)
        former.append(Place(each.file, holder.key if holder else ""))
    spread = Spread(graph, changed, [at for at in former if at.path in graph.files])
    paths = [e.change.path for e in edits if e.is_telling]
    touched = {edit.change.path for edit in edits}
    reshaped = [
        display_name(symbol.key)
        for path, symbol in pairs
        if symbol.has_new_signature
        and any(at.key and at.path not in touched for at in spread.users[Place(path, symbol.key)])
    ]
    lost = [*dict.fromkeys(map(title, check.lost))]
    paths += others
    found = _reach(graph, Impacts(graph), spread, paths, history, None, hurt, reshaped, lost)
    namesakes = {
        name: number
        for path, symbol in pairs
        if path in graph.files and symbol.status != "added"
        for name, number in graph.unresolved_namesakes(path).items()
        if name == display_name(symbol.key).rpartition(".")[2]
    }
    if not (found.direct or hurt or lost) and (why := _harmless(graph, edits)):
        found = found._replace(risk="low", why=why)
    companions = {path: how for path, how in found.companions.items() if path not in touched}
    return found._replace(namesakes=dict(sorted(namesakes.items())), companions=companions)


def _harmless(graph: Graph, edits: Sequence[FileEdit]) -> str:
    """Why the product's code is as it was, if it is. A file's path is a part of that."""
    telling = [edit for edit in edits if edit.is_telling]
    product = [edit for edit in telling if not graph.is_test(edit.change.path)]
    fates: set[str] = {symbol.status for edit in product for symbol in edit.symbols}
    fates |= {edit.change.status for edit in product} - {"modified"}
    if product:
        return "code was only added" if fates == {"added"} else ""
    if telling:
        return "only tests changed"
    return "only comments or formatting changed" if edits else "no mapped file changed"


def _places(graph: Graph, path: str, edit: SymbolEdit) -> Iterator[Place]:
    """A changed line may also declare an entry, or lie in a handler that has no name."""
    if edit.status == "removed":
        return
    overloads = target_of(graph, path, edit.key).overloads
    yield from [Place(path, symbol.key) for symbol in overloads] or [Place(path)]
    for entry in served(graph) if edit.lines else ():
        at = entry.handler
        if entry.file == path and entry.line in edit.lines:
            yield declared(entry)
        if at and at.path == path and any(at.line <= line <= at.end for line in edit.lines):
            yield at


def _reach(
    graph: Graph,
    impacts: Impacts,
    spread: Spread,
    paths: Sequence[str],
    history: History,
    whole: Sequence[Place] | None = None,
    hurt: Sequence[Finding] = (),
    reshaped: Sequence[str] = (),
    lost: Sequence[str] = (),
) -> Reach:
    """`whole` are the symbols that a test should reach, if not all that changed."""
    files, own = graph.files, {at.path for at in spread.changed}
    weights: dict[str, float] = {}
    for at in (*spread.first, *[user for each in spread.changed for user in spread.users[each]]):
        if at.path not in own:
            weights[at.path] = weights.get(at.path, 0.0) + spread.reached[at].weight
    direct = sorted(weights, key=lambda path: (files[path].test, -weights[path], path))
    reached = {at.path for at in spread.reached} - own
    chains = testing.chains_of(graph, impacts, spread)
    tested = spread.leading_to(at for chain in chains.values() for at in chain)
    untested = [
        at
        for at in (() if spread.is_cut else spread.changed if whole is None else whole)
        if at not in tested
        and not files[at.path].test
        and not at.line
        and not graph.outline(at.path).generated
        if (symbol := graph.symbols(at.path).get(at.key)) and symbol.is_code
    ]
    entries = spread.entries
    counts = [sum(not files[path].test for path in each) for each in (direct, reached)]
    in_use = [display_name(at.key) for at in untested if spread.users[at] or entries]
    sure, doubted = (
        [*dict.fromkeys(f.symbol for f in hurt if bool(f.doubt) is d)] for d in (False, True)
    )
    signs = Signs(counts[0], counts[1], len(entries), in_use, sure, doubted, reshaped, lost)
    risk, why = rated(signs)
    why += f"; only the nearest {MAX_FOLLOWED:,} symbols were followed" * spread.is_cut
    tests = testing.ranked(
        graph, impacts, spread, chains, paths, history, {each.file for each in hurt}
    )
    folders = impacts.by_folder(reached.difference(direct))
    companions = {
        path: each[0]
        for path, every in sorted(history.items(), key=lambda pair: -pair[1][0].weight)
        if path not in paths and not (path in files and files[path].test)
        if (
            each := [
                t for t in every if t.times >= max(MIN_TIMES_TOGETHER, MIN_SHARE_TOGETHER * t.of)
            ]
        )
    }
    return Reach(risk, why, direct, len(reached), folders, tests, {}, entries, untested, companions)
