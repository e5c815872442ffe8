"""`trimmrog trace`."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

import click

from trimmrog.cli.asking import (
    LISTED_ENTRIES,
    Json,
    Question,
    answer,
    asking,
    handled,
    located,
    print_lines,
    question_options,
    section,
    symbol_json,
    unread_json,
    unread_notes,
)
from trimmrog.cli.call_lists import call_site, confidence
from trimmrog.cli.entry_lists import model_json, model_line, way_json
from trimmrog.graph.application import Place
from trimmrog.graph.index.graph import Graph
from trimmrog.graph.model import EdgeKind
from trimmrog.graph.queries.calls import within
from trimmrog.graph.queries.trace import Step, Tracer
from trimmrog.graph.queries.ways import title
from trimmrog.text import counted

LEVELS_WITHOUT_DATA = 2
"""Of a trace that reaches no model or service, so many levels are shown."""
LISTED_CALLERS = 10


@click.command("trace")
@click.argument("start", metavar="FROM")
@click.option("--to", "goal", metavar="TO", help="Give the shortest way there.")
@question_options
def command(start: str, goal: str | None, show_all: bool, as_json: bool, repo: Path) -> None:
    """Follow what runs, down to the models and outside services that it reaches.

    FROM and TO are each an entry such as "POST /orders", a symbol, a model or a file.
    """
    with asking(repo, as_json) as question:
        graph, tracer = question.graph, Tracer(question.graph)
        starts = _starts(question, tracer, start)
        steps = list(tracer.down(starts)) if goal is None else []
        if goal is not None:
            steps = tracer.way(starts, _goal(question, goal))
        entry = starts[0].entry if starts else None
        report = {"entry": entry and way_json(graph, entry), **_report(graph, steps)}
        report["unread"] = unread_json(graph, {step.place.path for step in (*starts, *steps)})
    if as_json:
        answer(report)
    elif goal is None:
        print_lines(_down_lines(report, show_all) + unread_notes(report["unread"]))
    else:
        lines = list(_tree(report["steps"], range(len(steps)), with_uses=False))
        none = f"no way found from {start} to {goal}; calls that are unresolved are not followed"
        print_lines((lines or [none]) + unread_notes(report["unread"]))


def _starts(question: Question, tracer: Tracer, text: str) -> list[Step]:
    found = question.lookup.file_or_symbol(text)
    if not isinstance(found, str) and found.entry:
        return [tracer.of_entry(found.entry)]
    path = found if isinstance(found, str) else found.path
    symbols = [s for s in question.graph.outline(path).symbols if not s.is_data]
    if isinstance(found, str):
        return [Step(Place(path, key)) for key in (*[s.key for s in symbols], "")]
    keys = [s.key for s in found.overloads] + [s.key for s in symbols if within(s.key, found)]
    return [Step(Place(path, key)) for key in dict.fromkeys(keys)]


def _goal(question: Question, text: str) -> Callable[[str, str], bool]:
    """A trace leads to data, so a model goes before the symbols that bear its name."""
    models = [model for model in question.graph.models() if text in (model.name, model.table)]
    if stored := {(model.at.path, model.at.key) for model in models}:
        return lambda path, key: bool({(path, key), (path, key.rpartition(".")[0])} & stored)
    found = question.lookup.file_or_symbol(text)
    if isinstance(found, str):
        return lambda path, _: path == found
    return lambda path, key: path == found.path and within(key, found)


def _report(graph: Graph, steps: Sequence[Step]) -> Json:
    numbers = {step: number for number, step in enumerate(steps)}
    models = dict.fromkeys(model for step in steps for model in step.models)
    return {
        "steps": [_step_json(graph, step, numbers) for step in steps],
        "models": [model_json(graph, model) for model in models],
        "services": [
            {"host": each.host or None, "name": each.name, **_at(each.at)}
            for step in steps
            for each in step.services
        ],
        "settings": [
            {"kind": each.kind, "name": each.name, "default": each.default, **_at(each.at)}
            for step in steps
            for each in step.settings
        ],
        "unresolved": sum(step.unresolved for step in steps),
    }


def _at(place: Place) -> Json:
    return {"file": place.path, "line": place.line}


def _step_json(graph: Graph, step: Step, numbers: dict[Step, int]) -> Json:
    place, edge = step.place, step.edge
    unnamed = {"name": "<function>", "kind": "function", **_at(place)}
    return (unnamed if place.line else symbol_json(graph, place.path, place.key)) | {
        "parent": numbers[step.parent] if step.parent else None,
        "edge": edge and {"kind": edge.kind, "line": edge.line, "confidence": confidence(edge)},
        "likely": step.is_likely,
        "implementation": step.is_implementation,
        "entry": step.entry and title(step.entry),
        "models": [model.name for model in step.models],
        "services": [f"{each.host} {each.name}".strip() for each in step.services],
    }


def _down_lines(report: Json, show_all: bool) -> list[str]:
    steps, entry = report["steps"], report["entry"]
    kept = range(len(steps)) if show_all else _worth_showing(steps)
    lines = list(_tree(steps, kept, with_uses=True))[: None if show_all else LISTED_ENTRIES]
    if (more := len(steps) - len(lines)) > 0:
        lines.append(f"… {counted(more, 'more symbol')} reached, left out: add --all")
    if entry and entry["guards"]:
        guards = [located(g["symbol"]) if g["symbol"] else g["name"] for g in entry["guards"]]
        lines += section("guards", guards, show_all)
    lines += section("models", [*map(model_line, report["models"])] or ["none found"], show_all)
    asked = [located(s | {"name": f"{s['host'] or '?'}: {s['name']}"}) for s in report["services"]]
    for name, rows in (("services", asked), ("settings", [*map(located, report["settings"])])):
        lines += section(name, rows, show_all) if rows else []
    if entry:
        lines += _caller_lines(entry["callers"], show_all)
    if report["unresolved"]:
        calls = counted(report["unresolved"], "unresolved call")
        lines.append(f"note: the reach may be wider: {calls} on the way")
    return lines


def _caller_lines(callers: list[Json], show_all: bool) -> list[str]:
    rows = [
        f"← {call_site(each)}" + " [likely]" * (each["confidence"] == "likely")
        for each in sorted(callers, key=lambda each: each["test"])
    ]
    return section("callers", rows or ["none found in this repository"], show_all, LISTED_CALLERS)


def _worth_showing(steps: Sequence[Json]) -> Sequence[int]:
    """The ways to all that uses a model, a service or an entry; or else the first few levels."""
    kept = set()
    for number, step in reversed(list(enumerate(steps))):
        if number in kept or step["models"] or step["services"] or step["entry"]:
            kept |= {number, step["parent"]}
    depths: dict[int | None, int] = {None: -1}
    for number, step in enumerate(steps):
        depths[number] = depths[step["parent"]] + 1
    has_data = any(step["models"] or step["services"] for step in steps)
    levels = -1 if has_data else LEVELS_WITHOUT_DATA
    return [n for n in range(len(steps)) if n in kept or depths[n] <= levels]


def _tree(steps: Sequence[Json], kept: Sequence[int], *, with_uses: bool) -> Iterator[str]:
    children = defaultdict(list)
    for number in reversed(kept):
        children[steps[number]["parent"]].append(number)
    waiting = [(0, number) for number in children[None]]
    while waiting:
        depth, number = waiting.pop()
        yield "  " * depth + "→ " * bool(depth) + _step_line(steps[number], with_uses)
        waiting += [(depth + 1, child) for child in children[number]]


def _step_line(step: Json, with_uses: bool) -> str:
    line = handled(step["entry"], step) if step["entry"] else located(step)
    if edge := step["edge"]:
        line += "" if step["entry"] else EdgeKind(edge["kind"]).mark
        line += " [implementation]" * step["implementation"]
    line += " [likely]" * step["likely"]
    uses = [*step["models"], *dict.fromkeys(step["services"])] if with_uses else []
    return f"{line} uses {', '.join(uses)}" if uses else line
