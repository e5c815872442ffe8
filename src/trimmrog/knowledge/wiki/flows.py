"""The main call flows: small trees of the calls that lead on to the most code."""

from __future__ import annotations

import heapq
import math
import posixpath
import re
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from trimmrog.graph.languages import module_path
from trimmrog.graph.model import CALL, Symbol, display_name
from trimmrog.knowledge.components import naming
from trimmrog.knowledge.wiki.about import About, Command
from trimmrog.knowledge.wiki.entry_flows import entry_flows
from trimmrog.knowledge.wiki.profiles import Profiles
from trimmrog.knowledge.wiki.steps import Flow, Step

MAX_FLOWS = 4
MAX_PROGRAM_FLOWS = 3
MAX_STEPS = 14
MAX_DEPTH = 6
MAX_BRANCHES = 4
# Each level down keeps this share of a call's weight, so that one side path cannot fill a flow.
DEPTH_SHARE = 0.7
# A flow from the public API with fewer calls than this shows nothing that its start does not.
MIN_API_STEPS = 3
# How many calls deep to look when judging how much code a call leads to.
HORIZON_CALLS = 3
# How many of the most-used symbols are tried, with their methods, as the start of a flow.
MAX_API_SYMBOLS = 30
# A function that more files call is a utility: it is on every path, and explains none.
UTILITY_USERS = 12

_UNNAMED = re.compile(r"(?:\.?<\d+>)+$")


class Node(NamedTuple):
    """A symbol, with its anonymous functions. Each overload is one of its own."""

    path: str
    key: str


class _Calls:
    """The exact calls within the product, read a file at a time as they are needed."""

    def __init__(self, profiles: Profiles) -> None:
        self._atlas = profiles
        self._files: dict[str, dict[str, list[Node]]] = {}
        self._reach: dict[tuple[Node, int], frozenset[Node]] = {}

    def symbol(self, node: Node) -> Symbol | None:
        symbol = self._atlas.graph.symbols(node.path).get(node.key)
        return symbol if symbol and symbol.is_code and "<" not in symbol.key else None

    def overload(self, path: str, name: str) -> Node:
        """Of the symbols that bear a name, the one that leads to the most code."""
        symbols = self._atlas.graph.symbols(path).values()
        nodes = (Node(path, s.key) for s in symbols if s.name == name and "<" not in s.key)
        return max(nodes, key=lambda node: len(self.reach(node)))

    def of(self, node: Node) -> list[Node]:
        """What it calls, in the order of the source."""
        if node.path not in self._files:
            calls = sorted(
                (edge.line, _UNNAMED.sub("", edge.source), Node(target, edge.target))
                for target, edges in self._atlas.graph.outgoing(node.path).items()
                if target in self._atlas.homes
                for edge in edges
                if edge.kind is CALL and not edge.likely
            )
            found: dict[str, dict[Node, None]] = defaultdict(dict)
            for _, source, callee in calls:
                found[source][callee] = None
            self._files[node.path] = {source: list(found[source]) for source in found}
        return self._files[node.path].get(node.key, [])

    def reach(self, node: Node, depth: int = HORIZON_CALLS) -> frozenset[Node]:
        if (node, depth) not in self._reach:
            further = (self.reach(callee, depth - 1) for callee in self.of(node) if depth > 1)
            self._reach[node, depth] = frozenset(self.of(node)).union(*further)
        return self._reach[node, depth]

    def weight(self, node: Node) -> float:
        """How much showing this call tells; 0 if it has no definition to cite."""
        use = self._atlas.named(node.path).get(display_name(node.key))
        if use is None or self.symbol(node) is None:
            return 0
        return (1 + len(self.reach(node))) / (1 + len(use.code) / UTILITY_USERS) ** 2


def find_flows(profiles: Profiles, about: About) -> list[Flow]:
    """The flows from the main entries, the programs, and else from the public API."""
    calls = _Calls(profiles)
    served = entry_flows(profiles)
    programs = list(_programs(profiles, about, calls))
    if served:  # Beside its entries, an application has one start worth showing, among many tools.
        programs.sort(key=lambda each: (each[0].path.count("/"), -len(calls.reach(each[0]))))
        programs = [each for each in programs[:1] if len(calls.reach(each[0])) > MIN_API_STEPS]
    flows: list[Flow] = []
    shown: set[Node] = set()
    for node, command in programs:
        if len(flows) < MAX_PROGRAM_FLOWS and node not in shown:
            start, steps = _trace(calls, node, shown)
            if steps:
                flows.append(Flow(start, True, command))
                shown |= {node, *steps}
    if len(served) > 1:
        return served + flows
    for node in _api(profiles, calls):
        if len(flows) == MAX_FLOWS:
            break
        if node not in shown:
            start, steps = _trace(calls, node, shown)
            if len(steps) >= MIN_API_STEPS:
                flows.append(Flow(start, False))
                shown |= {node, *steps}
    return served + flows


def _programs(
    profiles: Profiles, about: About, calls: _Calls
) -> Iterator[tuple[Node, Command | None]]:
    for command in about.commands:
        module, _, name = command.target.partition(":")
        ending = f"/{module.strip().replace('.', '/')}"
        name = name.partition("[")[0].strip()
        for path in profiles.homes:
            bare = module_path(f"/{path}")
            if name and bare.endswith(ending) and name in profiles.named(path):
                yield calls.overload(path, name), command
            elif path == posixpath.normpath(command.target):
                yield Node(path, ""), command
    for path in sorted(profiles.homes, key=lambda path: (path.count("/"), path)):
        for key in profiles.graph.outline(path).entry_points:
            # A module that others use and that can also be run mostly runs a demo of itself.
            is_program = naming.stem(path) == "main" or not profiles.survey.dependents[path]
            if key or (is_program and not about.commands):
                yield Node(path, key), None


def _api(profiles: Profiles, calls: _Calls) -> Iterator[Node]:
    """The most-used functions and types' methods, by how much new code each sets in motion."""
    scores = {}
    for owner in profiles.leading(profiles.homes)[:MAX_API_SYMBOLS]:
        for name, use in profiles.named(owner.path).items():
            is_method = use.symbol.kind == "method" and use.symbol.public
            if use is owner or (is_method and name.rpartition(".")[0] == owner.symbol.name):
                fame = math.sqrt(1 + len(owner.code)) * math.log2(4 + use.score)
                # Rounding keeps the last bits of a platform's logarithm from breaking a draw.
                scores[calls.overload(owner.path, name)] = round(fame, 6)
    covered: set[Node] = set()
    while scores := {node: score for node, score in scores.items() if node not in covered}:
        news = {node: calls.reach(node, HORIZON_CALLS + 1) - covered for node in scores}
        worthy = [node for node in scores if len(news[node]) >= MIN_API_STEPS]
        if not worthy:
            return
        best = max(worthy, key=lambda node: scores[node] * len(news[node]))
        covered |= {best, *news[best]}
        yield best


def _trace(calls: _Calls, root: Node, shown: set[Node]) -> tuple[Step, set[Node]]:
    """Grow a tree, the weightiest call first. Returns it, and the steps not shown before."""
    steps = {root: Step(root.path, calls.symbol(root))}
    chosen: dict[Node, set[Node]] = defaultdict(set)
    waiting: list[tuple[float, int, Node, Node]] = []

    def offer(caller: Node, depth: int) -> None:
        for callee in calls.of(caller):
            if weight := calls.weight(callee):
                heapq.heappush(waiting, (-weight * DEPTH_SHARE**depth, depth, callee, caller))

    offer(root, 1)
    while waiting and len(steps) <= MAX_STEPS:
        _, depth, node, caller = heapq.heappop(waiting)
        if node not in steps and len(chosen[caller]) < MAX_BRANCHES:
            steps[node] = Step(node.path, calls.symbol(node))
            chosen[caller].add(node)
            if depth < MAX_DEPTH and node not in shown:
                offer(node, depth + 1)
    for caller, callees in chosen.items():
        steps[caller].calls += (steps[node] for node in calls.of(caller) if node in callees)
    return steps[root], steps.keys() - shown - {root}
