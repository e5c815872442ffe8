"""Flows from an application's main entries down to its data."""

from __future__ import annotations

import math
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from itertools import islice, takewhile

from trimmrog.graph.application import Entry, Place, Service
from trimmrog.graph.index.graph import Graph
from trimmrog.graph.model import DATA_MARK, FRAMEWORK, display_name
from trimmrog.graph.queries import trace
from trimmrog.graph.queries.calls import Calls
from trimmrog.knowledge.wiki.access import ACCESSES, Accesses, Touch
from trimmrog.knowledge.wiki.entries import area_of, client_users, product_entries, users_of
from trimmrog.knowledge.wiki.profiles import Profiles
from trimmrog.knowledge.wiki.steps import Flow, Step

MAX_FLOWS = 8
MAX_TRIED_ENTRIES = 48
MAX_TRIED_IN_AREA = 8
MAX_VISITED_STEPS = 300
MAX_STEPS = 9
MAX_FILES = 5
"""Each is a lane of the picture."""
MAX_TOUCHES = 2
WRITING_WEIGHT = 4
"""What writing the most-used model adds to an entry, since that is what an application is for."""
MAX_WEIGHED_ENTRIES = 120
MIN_REACH = 2
SIGNING_IN_WEIGHT = 2.0
"""Signing in takes little code, and every user goes through it."""
ADMIN_WEIGHT = 0.5

_CHANGING = ("POST", "PUT", "PATCH", "ANY")
_SIGNS_IN = re.compile(r"(?i)\b(?:log|sign)[-_]?in$")
_FOR_ADMINS = re.compile(r"(?i)/admin\b")


def entry_flows(profiles: Profiles) -> list[Flow]:
    """Those of the entries most requested and tested. Each further one of an area counts less."""
    finder = _Finder(profiles)
    fame = _fame(profiles)
    tried: Counter[tuple[str, str]] = Counter()
    users = profiles.survey.users
    used = Counter(
        {
            m.name: 1 + len(users.get(m.at.path, {}).get(m.at.key, ()))
            for m in profiles.graph.models()
        }
    )
    scored = []
    for entry in sorted(fame, key=lambda entry: -fame[entry]):
        area = entry.kind, area_of(entry)
        if tried[area] == MAX_TRIED_IN_AREA:
            continue
        tried[area] += 1
        flow = finder.flow(entry)
        # What a guard does tells nothing of this entry.
        guards = {(g.place.path, g.place.key) for g in entry.guards if g.place}
        own = [c for c in flow.start.calls if not (c.symbol and (c.path, c.symbol.key) in guards)]
        steps = [flow.start, *(step for call in own for step in call.walk())]
        touches = [touch for step in steps for touch in step.touches]
        if touches or any(step.services for step in steps):
            written = max((used[t.model] for t in touches if t.access == "writes"), default=0)
            weight = 1 + bool(written) + WRITING_WEIGHT * written / max(used.values(), default=1)
            scored.append((fame[entry] * weight * min(len(steps), 4), area, flow))
        if tried.total() == MAX_TRIED_ENTRIES:
            break
    return _best(scored)


def busiest_flows(profiles: Profiles, reach: Callable[[Step], int]) -> list[Flow]:
    """Where no model shows what matters: the starts of the entries that lead to the most code."""
    finder, fame = _Finder(profiles), _fame(profiles)
    scored = []
    for entry in sorted(fame, key=lambda entry: -fame[entry])[:MAX_WEIGHED_ENTRIES]:
        flow = finder.flow(entry)
        weight = SIGNING_IN_WEIGHT if _SIGNS_IN.search(entry.name) else 1
        weight *= ADMIN_WEIGHT if _FOR_ADMINS.search(entry.name) else 1
        size = reach(flow.start) + sum(len(step.services) for step in flow.start.walk())
        if size >= MIN_REACH or any(step.services for step in flow.start.walk()):
            scored.append(
                (fame[entry] * weight * math.sqrt(size), (entry.kind, area_of(entry)), flow)
            )
    return _best(scored)


def _best(scored: Sequence[tuple[float, tuple[str, str], Flow]]) -> list[Flow]:
    seen: Counter[tuple[str, str]] = Counter()
    ranked = []
    for score, area, flow in sorted(scored, key=lambda each: -each[0]):
        seen[area] += 1
        ranked.append((-score / seen[area], flow))
    return [flow for _, flow in sorted(ranked, key=lambda each: each[0])[:MAX_FLOWS]]


def _fame(profiles: Profiles) -> dict[Entry, float]:
    """For each handler, the entry that its clients use most, and how much all of them are used."""
    users = {e: users_of(profiles.graph, e) for e in product_entries(profiles) if e.handler}
    handlers = {entry.handler for entry in users}
    by_handler = defaultdict(list)
    for entry in users:
        by_handler[_unwrapped(profiles.graph, entry.handler, handlers)].append(entry)
    fame = {}
    for same in by_handler.values():
        best = max(same, key=lambda entry: [len(places) for places in users[entry]])
        count = len({at for entry in same for places in users[entry] for at in places})
        is_changing = any(
            e.kind in ("command", "job") or e.name.startswith(_CHANGING) for e in same
        )
        fame[best] = math.sqrt(1 + count) * (1 + is_changing)
    return fame


def _unwrapped(graph: Graph, at: Place | None, handlers: set[Place | None]) -> Place | None:
    """An adapter for a second protocol hands on to the handler of its own name."""
    for path, edges in graph.outgoing(at.path).items() if at else ():
        for edge in edges:
            is_namesake = edge.target.rpartition(".")[2] == edge.source.rpartition(".")[2]
            if (
                at
                and edge.source == at.key
                and is_namesake
                and Place(path, edge.target) in handlers
            ):
                return Place(path, edge.target)
    return at


def _services(step: trace.Step) -> list[Service]:
    """With no host, it is mostly a helper that requests whatever it is given."""
    return [each for each in step.services if each.host][:1]


def _only_declares(step: trace.Step) -> bool:
    """It is a variable that names a model, and a flow shows only what runs."""
    return step.reach is not None and step.place.key.endswith(DATA_MARK)


class _Finder:
    def __init__(self, profiles: Profiles) -> None:
        self._profiles = profiles
        self._graph = profiles.graph
        self._tracer = trace.Tracer(profiles.graph)
        self._calls = Calls(profiles.graph)
        self._accesses = Accesses(profiles)

    def flow(self, entry: Entry) -> Flow:
        root = self._tracer.of_entry(entry)
        exact = takewhile(lambda s: not s.is_likely, self._tracer.down([root]))
        running = (s for s in exact if not any(map(_only_declares, s.way())))
        steps = list(islice(running, MAX_VISITED_STEPS))
        touches = {step: self._touches(step) for step in steps}
        if any(touch.access != "uses" for each in touches.values() for touch in each):
            touches = {s: [t for t in touches[s] if t.access != "uses"] for s in steps}
        made: dict[trace.Step, Step] = {}
        kept = self._chosen(steps, touches)
        if root.place.line and not self._graph.models():  # A handler with no name to go on from.
            kept.update([s for s in steps if s.parent is root and self._can_show(s)][:MAX_FILES])
        for step in (step for step in steps if step in kept):
            made[step] = self._step(step, touches[step])
            if step.parent:
                made[step.parent].calls.append(made[step])
        return Flow(made[root], False, clients=self._clients(entry))

    def _chosen(
        self, steps: Sequence[trace.Step], touches: dict[trace.Step, list[Touch]]
    ) -> set[trace.Step]:
        """The shortest way to each thing done with a model, the writes first, and to services."""
        goals = [
            (len(step.way()) + 2 * ACCESSES.index(touch.access), n, (touch.access, touch.model))
            for n, step in enumerate(steps)
            for touch in touches[step]
        ]
        goals += [
            (len(step.way()) + 1, n, ("uses", each.host))
            for n, step in enumerate(steps)
            for each in _services(step)
        ]
        kept, done = {steps[0]}, set[tuple[str, str]]()
        for _, n, goal in sorted(goals):
            more = kept.union(steps[n].way())
            calls = [(step.parent, step.edge) for step in more if step.is_implementation]
            # The handler's own calls are worth showing even if they do what another does.
            if (
                (goal not in done or steps[n].parent is steps[0])
                and len(more) <= MAX_STEPS
                and len({step.place.path for step in more}) <= MAX_FILES
                and len(calls) == len(set(calls))
                and all(map(self._can_show, more))
            ):
                kept = more
                done.add(goal)
        return kept

    def _can_show(self, step: trace.Step) -> bool:
        """It is the start, or its caller names it or is the class that the framework runs."""
        if step.parent is None:
            return True
        at = step.place
        is_named = not at.line and at.key in self._graph.symbols(at.path) and "<" not in at.key
        is_product = self._profiles.survey.roles.get(at.path) in ("code", "generated")
        is_run = step.parent.entry is not None and at in step.parent.entry.runs
        return (
            is_named and is_product and not step.entry and bool(step.edge or step.reach or is_run)
        )

    def _touches(self, step: trace.Step) -> list[Touch]:
        found = [self._accesses.touch(step.place, model) for model in step.models]
        touches = sorted(filter(None, found), key=lambda touch: ACCESSES.index(touch.access))
        return touches[:MAX_TOUCHES]

    def _step(self, step: trace.Step, touches: list[Touch]) -> Step:
        at, edge = step.place, step.edge
        symbol = None if at.line else self._graph.symbols(at.path).get(at.key)
        made = Step(at.path, symbol, line=at.line, touches=touches)
        made.services = _services(step)
        if edge is None:
            made.entry = (step.parent or step).entry
        elif edge.kind is not FRAMEWORK:
            made.called_at = edge.line
        if edge and step.parent and step.is_implementation:
            made.interface = display_name(edge.target)
            outgoing = self._graph.outgoing(step.parent.place.path)
            home = next(path for path, edges in outgoing.items() if edge in edges)
            heirs = self._calls.implementations_of((home, edge.target))
            made.others = sum(not self._graph.files[path].test for path, _ in heirs) - 1
        return made

    def _clients(self, entry: Entry) -> tuple[Place, ...]:
        """One request of the product's own, and, if a generated client makes it, who calls that."""
        roles = self._profiles.survey.roles
        requests = {each.at for each in entry.callers if each.kind is FRAMEWORK}
        found = [at for at in users_of(self._graph, entry)[0] if at in requests]
        for at in found:
            if roles[at.path] in ("code", "templates"):
                return (at,)
        for at in found:
            for caller in client_users(self._profiles, at):
                return caller, at
        return ()
