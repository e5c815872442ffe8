"""Showing flows: each as a sequence diagram, and as a list that cites every step."""

from __future__ import annotations

import hashlib
import posixpath
from collections import Counter
from collections.abc import Collection, Iterator, Sequence

from trimmrog.graph.application import Service
from trimmrog.graph.model import display_name
from trimmrog.graph.queries.ways import title
from trimmrog.knowledge.canvas.diagram import DATABASE, Box, Diagram, Message
from trimmrog.knowledge.markdown import writing as md
from trimmrog.knowledge.wiki.about import summary
from trimmrog.knowledge.wiki.access import Touch
from trimmrog.knowledge.wiki.places import cited, guards_of, holder
from trimmrog.knowledge.wiki.profiles import Profiles
from trimmrog.knowledge.wiki.steps import Flow, Step
from trimmrog.text import counted, listed

FLOWS = "flows"
MAX_STEP_SUMMARY_CHARS = 100
MAX_FILES = 8
MAX_UNFOLLOWED = 6
MIN_DRAWN_MESSAGES = 4
"""A picture of fewer steps shows nothing that their list does not."""

_CALLER = "Caller"


def flow_name(flow: Flow) -> str:
    if flow.start.entry:
        return title(flow.start.entry)
    if flow.command:
        return flow.command.name
    symbol = flow.start.symbol
    return symbol.name if symbol and not flow.is_program else flow.start.path


def _diagram_name(flow: Flow) -> str:
    """It stays the same when other flows come and go."""
    symbol = flow.start.symbol
    identity = ascii((flow_name(flow), flow.start.path, symbol.key if symbol else ""))
    return f"{FLOWS}-{hashlib.sha256(identity.encode()).hexdigest()[:6]}"


def flow_diagrams(profiles: Profiles, flows: Sequence[Flow]) -> dict[str, Diagram]:
    diagrams = {_diagram_name(flow): _diagram(profiles, flow) for flow in flows}
    return {name: d for name, d in diagrams.items() if len(d.arrows) >= MIN_DRAWN_MESSAGES}


def _diagram(profiles: Profiles, flow: Flow) -> Diagram:
    outside = {_CALLER: Box(_CALLER, outside=True)}
    messages = []
    if entry := flow.start.entry:
        sender = flow.clients[-1].path if flow.clients else _CALLER
        if flow.clients[1:]:
            called = display_name(flow.clients[1].key)
            messages.append(Message(flow.clients[0].path, sender, calls=called))
        messages.append(Message(sender, flow.start.path, entry=title(entry)))
    files = [*dict.fromkeys(step.path for step in flow.start.walk())]
    total = len([*_messages(flow.start, {}, files)])
    steps = [*_messages(flow.start, outside, files[:MAX_FILES])]
    messages += steps
    lanes = list(dict.fromkeys(end for each in messages for end in (each.source, each.target)))
    ends = [lane for lane in lanes if lane in outside and lane != _CALLER]
    lanes = [lane for lane in lanes if lane not in ends] + ends
    boxes = tuple(outside.get(lane) or _lane(profiles, lane) for lane in lanes)
    return Diagram(md.printable(flow_name(flow)), boxes, (*messages,), omitted=total - len(steps))


def _lane(profiles: Profiles, path: str) -> Box:
    folder, name = posixpath.split(md.printable(path))
    page = profiles.homes[path][-1].page if path in profiles.homes else ""
    return Box(path, name, "/".join(folder.split("/")[-2:]), (path,), page=page)


def _in_order(step: Step) -> list[Step | Touch | Service]:
    """What a step does, in the order of its source. What the framework runs first comes first."""
    lines: list[tuple[int, Step | Touch | Service]] = [(c.called_at, c) for c in step.calls]
    lines += [(touch.line, touch) for touch in step.touches]
    lines += [(service.at.line, service) for service in step.services]
    return [each for _, each in sorted(lines, key=lambda pair: pair[0])]


def _messages(step: Step, outside: dict[str, Box], files: Sequence[str]) -> Iterator[Message]:
    """As far as they stay within `files`. Adds the lanes that are no files to `outside`."""
    for each in _in_order(step):
        if isinstance(each, Touch):
            outside[DATABASE] = Box(DATABASE, "Stored models", outside=True)
            yield Message(step.path, DATABASE, f"{each.access} {each.model}", model=each.model)
        elif isinstance(each, Service):
            outside[each.host] = Box(each.host, outside=True)
            yield Message(step.path, each.host, each.name, runtime=f"{each.at.path}:{each.at.line}")
        elif each.path in files:
            name = each.symbol.name if each.symbol else ""
            if each.entry:
                yield Message(_CALLER, each.path, name, entry=title(each.entry))
            else:
                yield Message(step.path, each.path, calls=name)
            yield from _messages(each, outside, files)


def flows_page(profiles: Profiles, flows: Sequence[Flow], drawn: Collection[str]) -> str:
    if not flows:
        return ""
    names = Counter(map(flow_name, flows))
    return md.page(
        "Call flows",
        "Each item is called, or passed on to be called, by the one that it is indented under, and"
        " cites its definition. This is a selection, in the order of the source: the ways to stored"
        " data, or the calls that lead on to the most code. Conditions are not shown: steps may be"
        " alternatives, run later or not at all. Calls decided at run time may be missing.",
        *(
            md.section(
                md.code(flow_name(flow))
                + f" in {md.code(flow.start.path)}" * (names[flow_name(flow)] > 1),
                _lead(profiles, flow),
                f"![The steps of this flow](../canvas/{name}.png)" if name in drawn else "",
                "\n".join(_lines(profiles, flow.start, "", 0)),
            )
            for flow, name in zip(flows, map(_diagram_name, flows), strict=True)
        ),
    )


def _lead(profiles: Profiles, flow: Flow) -> str:
    if entry := flow.start.entry:
        sentences = [f"Declared at {md.cite(entry.file, entry.line)}."]
        if flow.clients:
            way = ", through ".join(holder(profiles.graph, at) for at in flow.clients)
            sentences.append(f"Requested by {way}.")
        if guards := guards_of(profiles.graph, entry):
            sentences.append(f"Before it: {', '.join(guards)}.")
        return " ".join(sentences)
    if command := flow.command:
        return f"The command {md.cite(command.path, command.line, command.name)} starts here."
    return "A program starts here." if flow.is_program else ""


def _lines(profiles: Profiles, step: Step, above: str, depth: int) -> Iterator[str]:
    """`above` is the page of the caller's component: a link marks where the flow leaves it."""
    symbol, indent = step.symbol, "  " * depth
    if symbol:
        text = md.cite(step.path, symbol.line, symbol.name)
    else:
        text = md.cite(step.path, step.line) if step.line else md.code(step.path)
    page = profiles.homes[step.path][-1].page if step.path in profiles.homes else above
    if page != above:
        text += f" in {profiles.link(page, FLOWS)}"
    if step.interface:
        text += f", through {md.escape(step.interface)}"
        text += f" (one of {counted(step.others + 1, 'implementation')})" * bool(step.others)
    if symbol and symbol.doc:
        text += f": {md.escape(summary(symbol.doc, MAX_STEP_SUMMARY_CHARS))}"
    yield f"{indent}- {text}"
    for each in _in_order(step):
        if isinstance(each, Step):
            yield from _lines(profiles, each, page, depth + 1)
        elif isinstance(each, Touch):
            at = md.cite(step.path, each.line)
            yield f"{indent}  - {each.access} the model {md.escape(each.model)}, at {at}"
        else:
            request = md.escape(f"{each.name} of {each.host}")
            yield f"{indent}  - requests {request}, at {md.cite(each.at.path, each.at.line)}"
    if others := [cited(profiles.graph, place) for place in step.unfollowed]:
        yield f"{indent}  - and, not followed here: {listed(others, MAX_UNFOLLOWED)}"
