"""The main call flows: small trees of the calls that lead on to the most code."""

from __future__ import annotations

import heapq
import math
import posixpath
import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from trimmrog.graph.application import Place
from trimmrog.graph.languages import module_path
from trimmrog.graph.model import (
    CALL,
    CALLABLE_KINDS,
    INHERITS,
    REFERENCE,
    Edge,
    Symbol,
    display_name,
)
from trimmrog.graph.queries.calls import Calls
from trimmrog.knowledge.components import naming
from trimmrog.knowledge.wiki.about import About, Command
from trimmrog.knowledge.wiki.entry_flows import busiest_flows, entry_flows
from trimmrog.knowledge.wiki.profiles import Profiles
from trimmrog.knowledge.wiki.public_api import public_api
from trimmrog.knowledge.wiki.steps import Flow, Step

MAX_FLOWS = 4
MAX_PROGRAM_FLOWS = 3
MAX_STEPS = 20
MAX_DEPTH = 7
MAX_BRANCHES = 6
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
        self._bases: dict[tuple[Node, Node], tuple[str, int]] = {}
        self._lines: dict[tuple[Node, Node], int] = {}
        self._queries = Calls(profiles.graph)
        self._call_counts = cache(self._count_calls)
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
        """What it calls or passes on to be called, in the order of the source."""
        if node.path not in self._files:
            calls = sorted(
                (edge.line, _UNNAMED.sub("", edge.source), Node(target, edge.target), edge.sealed)
                for target, edges in self._atlas.graph.outgoing(node.path).items()
                if target in self._atlas.homes
                for edge in edges
                if not edge.likely and self._is_step(target, edge)
            )
            found: dict[str, dict[Node, None]] = defaultdict(dict)
            for line, source, callee, is_sealed in calls:
                caller = Node(node.path, source)
                run = callee if is_sealed else self._run_for(caller, callee)
                found[source][run] = None
                self._lines.setdefault((caller, run), line)
            self._files[node.path] = {source: list(found[source]) for source in found}
        return self._files[node.path].get(node.key, [])

    def _is_step(self, path: str, edge: Edge) -> bool:
        if edge.kind is not REFERENCE:
            return edge.kind is CALL
        symbol = self.symbol(Node(path, edge.target))
        return symbol is not None and symbol.kind in CALLABLE_KINDS

    def _run_for(self, caller: Node, callee: Node) -> Node:
        """Of a method that does nothing itself, the implementation that calls the most."""
        heirs = [Node(*h) for h in self._queries.implementations_of(callee)]
        heirs = [h for h in heirs if h.path in self._atlas.homes and self.symbol(h)]
        owner = callee.path, callee.key.rpartition(".")[0]
        # With one override among several subtypes, the method's own body is the rule.
        is_default = len(heirs) == 1 and len(self._queries.heirs(owner, INHERITS)) > 1
        if not heirs or is_default or self._written(callee):
            return callee
        best = max(heirs, key=self._written)
        self._bases[caller, best] = display_name(callee.key), len(heirs) - 1
        return best

    def _written(self, node: Node) -> int:
        return self._call_counts(node.path)[node.key]

    def _count_calls(self, path: str) -> Counter[str]:
        outgoing = self._atlas.graph.outgoing(path).values()
        pairs = {(e.source, e.target) for edges in outgoing for e in edges if e.kind.runs}
        return Counter(source for source, _ in pairs)

    def base(self, caller: Step, node: Node) -> str:
        """The name under which a step calls a function."""
        key = Node(caller.path, caller.symbol.key if caller.symbol else ""), node
        return self._bases.get(key, (display_name(node.key), 0))[0]

    def step(self, caller: Node, node: Node) -> Step:
        interface, others = self._bases.get((caller, node), ("", 0))
        line = self._lines[caller, node]
        return Step(
            node.path, self.symbol(node), called_at=line, interface=interface, others=others
        )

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
    flows = _chosen(profiles, about, calls)
    for step in (step for flow in flows for step in flow.start.walk()):
        if step.symbol and (step.calls or step.touches):
            shown = {(c.path, c.symbol.key) for c in step.calls if c.symbol}
            rest = [n for n in calls.of(Node(step.path, step.symbol.key)) if n not in shown]
            named = {step.symbol.name, *(call.interface for call in step.calls)}
            named |= {touch.model for touch in step.touches}
            named |= {guard.name for guard in step.entry.guards} if step.entry else set()
            rest = [n for n in rest if calls.weight(n) and calls.base(step, n) not in named]
            rest.sort(key=lambda node: -calls.weight(node))
            step.unfollowed = [Place(*node) for node in rest]
    return flows


def _chosen(profiles: Profiles, about: About, calls: _Calls) -> list[Flow]:
    served = entry_flows(profiles) if profiles.graph.models() else []
    if not served:
        served = busiest_flows(profiles, lambda start: len(_reached(calls, start)))
        for flow in served:
            _grow(calls, flow.start, set())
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
    shown |= {Node(s.path, s.symbol.key) for flow in served for s in flow.start.walk() if s.symbol}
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
    owners = public_api(profiles)[:MAX_API_SYMBOLS] or profiles.leading(profiles.homes)
    for owner in owners[:MAX_API_SYMBOLS]:
        tested = profiles.test_users(owner.path, owner.symbol.key)
        for name, use in profiles.named(owner.path).items():
            is_method = use.symbol.kind == "method" and use.symbol.public
            if use is owner or (is_method and name.rpartition(".")[0] == owner.symbol.name):
                fame = math.sqrt(1 + len(owner.code) + tested) * math.log2(4 + use.score)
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
    """A tree from this function, and the steps not shown before."""
    start = Step(root.path, calls.symbol(root))
    return start, _grow(calls, start, shown) - shown - {root}


def _nodes(start: Step) -> dict[Node, Step]:
    """Its steps, but for functions that have no name."""
    return {Node(s.path, s.symbol.key if s.symbol else ""): s for s in start.walk() if not s.line}


def _reached(calls: _Calls, start: Step) -> set[Node]:
    nodes = _nodes(start)
    further = (calls.reach(node) for node in nodes)
    return {node for node in nodes if nodes[node] is not start}.union(*further)


def _grow(calls: _Calls, start: Step, shown: set[Node]) -> set[Node]:
    """Add to a tree, the weightiest call first. Returns all its steps."""
    steps = _nodes(start)
    waiting: list[tuple[float, int, Node, Node]] = []

    def offer(caller: Node, depth: int) -> None:
        for callee in calls.of(caller):
            if weight := calls.weight(callee):
                heapq.heappush(waiting, (-weight * DEPTH_SHARE**depth, depth, callee, caller))

    for node, step in steps.items():
        offer(node, 1 if step is start else 2)
    while waiting and len(steps) <= MAX_STEPS:
        _, depth, node, caller = heapq.heappop(waiting)
        if node not in steps and len(steps[caller].calls) < MAX_BRANCHES:
            steps[node] = calls.step(caller, node)
            steps[caller].calls.append(steps[node])
            if depth < MAX_DEPTH and node not in shown:
                offer(node, depth + 1)
    for caller, step in steps.items():
        order = {node: at for at, node in enumerate(calls.of(caller))}
        step.calls.sort(key=lambda c: order.get(Node(c.path, c.symbol.key if c.symbol else ""), -1))
    return set(steps)
