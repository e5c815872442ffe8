"""What leads a newcomer through the code: the reading order, and the page of call flows."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from trimmrog.knowledge.components import naming
from trimmrog.knowledge.folder.manifest import Component
from trimmrog.knowledge.markdown import writing as md
from trimmrog.knowledge.wiki.about import summary
from trimmrog.knowledge.wiki.flows import Flow, Step
from trimmrog.knowledge.wiki.hot_spots import HOT_SPOTS
from trimmrog.knowledge.wiki.profiles import Profiles, Use
from trimmrog.text import listed

FLOWS = "flows"
MAX_COMPONENTS_TO_READ = 5
MAX_SYMBOLS_TO_READ = 2
MAX_STEP_SUMMARY_CHARS = 100


def reading_order(profiles: Profiles, flows: Sequence[Flow], origin: str) -> str:
    """The components whose symbols matter most, then how they work together."""
    if not profiles.homes:
        return ""
    parts = [part for part in profiles.components if part.name != naming.OTHER]
    firsts = {part.page: _first_reads(profiles, part) for part in parts}

    def importance(part: Component) -> float:
        # Use alone would send a newcomer to the small helpers first.
        size = profiles.survey.size(part.all_files())
        return sum(use.score for use in firsts[part.page]) ** 2 * size

    items = []
    for part in sorted(parts, key=importance, reverse=True)[:MAX_COMPONENTS_TO_READ]:
        cited = " and ".join(use.cited for use in firsts[part.page])
        items.append(profiles.link(part.page, origin) + (f", starting at {cited}" if cited else ""))
    if flows:
        starts = listed([_name(flow) for flow in flows], len(flows))
        items.append(f"{md.link('Call flows', FLOWS, origin)}, from {starts}")
    items.append(f"{md.link('Hot spots', HOT_SPOTS, origin)}, before you change anything")
    return "\n".join(f"{number}. {item}" for number, item in enumerate(items, 1))


def _first_reads(profiles: Profiles, part: Component) -> list[Use]:
    return profiles.main_symbols(part)[:MAX_SYMBOLS_TO_READ]


def flows_page(profiles: Profiles, flows: Sequence[Flow]) -> str:
    if not flows:
        return ""
    return md.page(
        "Call flows",
        "Each item is called by the one that it is indented under, and cites its definition."
        " Only the calls that lead on to the most code are shown, in the order of the source."
        " Calls that are decided at run time are missing.",
        *(
            md.section(_name(flow), _lead(flow), "\n".join(_lines(profiles, flow.start, "", 0)))
            for flow in flows
        ),
    )


def _name(flow: Flow) -> str:
    if flow.command:
        return md.code(flow.command.name)
    symbol = flow.start.symbol
    return md.code(symbol.name if symbol and not flow.is_program else flow.start.path)


def _lead(flow: Flow) -> str:
    if command := flow.command:
        return f"The command {md.cite(command.path, command.line, command.name)} starts here."
    return "A program starts here." if flow.is_program else ""


def _lines(profiles: Profiles, step: Step, above: str, depth: int) -> Iterator[str]:
    """`above` is the page of the caller's component: a link marks where the flow leaves it."""
    symbol = step.symbol
    text = md.cite(step.path, symbol.line, symbol.name) if symbol else md.code(step.path)
    page = profiles.homes[step.path][-1].page
    if page != above:
        text += f" in {profiles.link(page, FLOWS)}"
    if symbol and symbol.doc:
        text += f": {md.escape(summary(symbol.doc, MAX_STEP_SUMMARY_CHARS))}"
    yield f"{'  ' * depth}- {text}"
    for call in step.calls:
        yield from _lines(profiles, call, page, depth + 1)
