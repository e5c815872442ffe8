"""What leads a newcomer through the code: the reading order."""

from __future__ import annotations

from collections.abc import Sequence

from trimmrog.knowledge.components import naming
from trimmrog.knowledge.folder.manifest import Component
from trimmrog.knowledge.markdown import writing as md
from trimmrog.knowledge.wiki.flow_page import FLOWS, flow_name
from trimmrog.knowledge.wiki.hot_spots import HOT_SPOTS
from trimmrog.knowledge.wiki.profiles import Profiles, Use
from trimmrog.knowledge.wiki.steps import Flow
from trimmrog.text import listed

MAX_COMPONENTS_TO_READ = 5
MIN_SHARE_TO_READ = 0.05
MAX_SYMBOLS_TO_READ = 2


def reading_order(
    profiles: Profiles, flows: Sequence[Flow], origin: str, first: Sequence[str], *, is_served: bool
) -> str:
    """The `first` steps, the components that matter most, then how they work together."""
    if not profiles.homes:
        return ""
    parts = [part for part in profiles.components if part.name != naming.OTHER]
    firsts = {part.page: _first_reads(profiles, part) for part in parts}

    def importance(part: Component) -> float:
        # Use alone would send a newcomer to the small helpers first.
        size = profiles.survey.size(part.all_files())
        return sum(use.score for use in firsts[part.page]) ** 2 * size

    items = list(first)
    if is_served:
        # What an application uses most are its helpers. What it does is where much is put together.
        least = MIN_SHARE_TO_READ * profiles.survey.size(profiles.homes)
        large = [part for part in parts if profiles.survey.size(part.all_files()) >= least]
        for part in large[:MAX_COMPONENTS_TO_READ]:
            items.append(profiles.link(part.page, origin) + _hub(profiles, part))
    else:
        for part in sorted(parts, key=importance, reverse=True)[:MAX_COMPONENTS_TO_READ]:
            cited = " and ".join(use.cited for use in firsts[part.page])
            items.append(profiles.link(part.page, origin) + f", starting at {cited}" * bool(cited))
    if flows:
        starts = listed([md.code(flow_name(flow)) for flow in flows], len(flows))
        items.append(f"{md.link('Call flows', FLOWS, origin)}, from {starts}")
    items.append(f"{md.link('Hot spots', HOT_SPOTS, origin)}, before you change anything")
    return "\n".join(f"{number}. {item}" for number, item in enumerate(items, 1))


def _hub(profiles: Profiles, part: Component) -> str:
    ties = profiles.survey.ties
    path = min(part.all_files(), key=lambda path: (-len(ties[path]), path))
    return f", starting at {md.code(path)}, which uses the most other files" if ties[path] else ""


def _first_reads(profiles: Profiles, part: Component) -> list[Use]:
    return profiles.main_symbols(part)[:MAX_SYMBOLS_TO_READ]
