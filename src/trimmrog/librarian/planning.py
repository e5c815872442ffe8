"""Starting the outline from the graph, and telling what is left of it."""

from __future__ import annotations

from collections.abc import Collection, Mapping
from pathlib import Path
from typing import NamedTuple

from trimmrog.graph.queries.ways import title
from trimmrog.knowledge.check.findings import Finding
from trimmrog.knowledge.components import naming
from trimmrog.knowledge.markdown import outline
from trimmrog.knowledge.markdown.outline import OUTLINE, Item
from trimmrog.knowledge.markdown.pages import MAX_PAGE_BYTES
from trimmrog.knowledge.wiki.about import read_metadata
from trimmrog.knowledge.wiki.flow_page import flow_name
from trimmrog.knowledge.wiki.flows import find_flows
from trimmrog.knowledge.wiki.profiles import Profiles
from trimmrog.system.files import read_or_empty
from trimmrog.text import counted, printable

MAX_FLOWS = 4
MAX_PARTS = 6
MAX_NAMED = 5
MIN_PART_SHARE = 0.05

_PREFACE = """\
# Outline

The pages that the librarian writes, the most useful first. Edit this freely. A state is `proposed`,
`planned`, `written`, `failed` or `dropped`, and a `planned` page that does not exist gets written.
"""


class Progress(NamedTuple):
    items: list[Item]
    """Without those that are dropped or faulty."""
    waiting: list[Item]
    written: int
    problems: list[Finding]

    @property
    def needs_plan(self) -> bool:
        return any(item.state == "proposed" for item in self.items)

    @property
    def is_open(self) -> bool:
        return self.needs_plan or bool(self.waiting)

    def __str__(self) -> str:
        failed = sum(item.state == "failed" for item in self.items)
        done = f"{self.written} of {counted(len(self.items), 'page')} written"
        return (
            "proposed, and not yet planned"
            if self.needs_plan
            else done + f", {failed} failed" * bool(failed)
        )


def progress(data: bytes | None, present: Collection[str], generated: Collection[str]) -> Progress:
    """`present` and `generated` are files of the knowledge folder."""
    items, problems = [], []
    for item in outline.read(data):
        problem = item.problem
        if item.file in generated and item.state != "dropped":
            problem = f"The page {item.page} is generated. Give another, or {item.page}--intro."
        if problem:
            cause, _, fix = problem.rpartition(". ")
            problems.append(Finding(OUTLINE, item.line, "unreadable", f"{cause}.", fix))
        elif item.state != "dropped":
            items.append(item)
    waiting = [item for item in items if item.state == "planned" and item.file not in present]
    return Progress(items, waiting, sum(item.file in present for item in items), problems)


def progress_in(folder: Path, generated: Collection[str]) -> Progress | None:
    """None if there is no outline."""
    if (folder / OUTLINE).is_symlink() or not (folder / OUTLINE).is_file():
        return None
    present = {f"wiki/{path.name}" for path in folder.glob("wiki/*.md")}
    return progress(read_or_empty(folder / OUTLINE, MAX_PAGE_BYTES), present, generated)


def settled(
    files: Mapping[str, bytes | None], asked: Collection[str], *, is_planned: bool
) -> bytes | None:
    """The outline among `files`, once a run has ended that was `asked` for these pages."""
    if (data := files.get(OUTLINE)) is None:
        return None
    states = {}
    for item in outline.read(data):
        if item.problem or item.state in ("dropped", "written"):
            continue
        if files.get(item.file):
            states[item.page] = "written"
        elif item.page in asked:
            states[item.page] = "failed"
        elif item.state == "proposed" and is_planned:
            states[item.page] = "planned"
    return outline.with_states(data, states)


def proposal(profiles: Profiles) -> bytes:
    """What the graph suggests: the main flows, the models and the larger components."""
    found: list[tuple[str, str, list[str]]] = []
    for flow in find_flows(profiles, read_metadata(profiles.source))[:MAX_FLOWS]:
        start, name = flow.start, flow_name(flow)
        code = f"{start.path}:{start.symbol.name}" if start.symbol else start.path
        question = f"What happens for {name}, and how can it fail?"
        found.append((f"Flow of {name}", question, [title(start.entry) if start.entry else code]))
    if files := [*dict.fromkeys(model.at.path for model in profiles.graph.models())]:
        found.append(("Stored data", "What is stored, and under which rules?", files[:MAX_NAMED]))
    least = MIN_PART_SHARE * profiles.survey.size(profiles.homes)
    large = [p for p in profiles.components if profiles.survey.size(p.all_files()) >= least]
    for part in large[:MAX_PARTS]:
        main = [f"{use.path}:{use.symbol.name}" for use in profiles.main_symbols(part)[:MAX_NAMED]]
        found.append((f"Inside {part.name}", f"What is {part.name} for, and why is it so?", main))
    sections = (
        outline.section(
            printable(name), naming.slug(name), printable(asks), [*map(printable, code)], "proposed"
        )
        for name, asks, code in {naming.slug(each[0]): each for each in found}.values()
    )
    return "\n".join((_PREFACE, *sections)).encode()
