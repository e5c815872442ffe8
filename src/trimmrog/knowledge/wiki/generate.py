"""The generated pages. Apart from fixed labels, every word is the repository's own."""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

from trimmrog.knowledge.components import naming
from trimmrog.knowledge.components.grouping import common_folder
from trimmrog.knowledge.folder.manifest import Component
from trimmrog.knowledge.markdown import writing as md
from trimmrog.knowledge.wiki import own_docs
from trimmrog.knowledge.wiki.about import About
from trimmrog.knowledge.wiki.blocks import (
    INDEX,
    MAX_SUMMARY_CHARS,
    MAX_SYMBOLS,
    capped,
    in_use,
    parts_table,
    picture,
    quoted,
    size_of,
    symbols_table,
)
from trimmrog.knowledge.wiki.contents import bases_list, files_list, tests_list
from trimmrog.knowledge.wiki.data_model import DATA_MODEL, data_model_page
from trimmrog.knowledge.wiki.entries import ENTRIES, entries_page
from trimmrog.knowledge.wiki.flow_page import FLOWS, flows_page
from trimmrog.knowledge.wiki.flows import find_flows
from trimmrog.knowledge.wiki.front import front_page
from trimmrog.knowledge.wiki.hot_spots import HOT_SPOTS, hot_spots_page
from trimmrog.knowledge.wiki.outside import OUTSIDE, outside_page
from trimmrog.knowledge.wiki.profiles import Profiles
from trimmrog.knowledge.wiki.running import RUNNING, running_page
from trimmrog.knowledge.wiki.settings import SETTINGS, settings_page
from trimmrog.knowledge.wiki.steps import Flow
from trimmrog.knowledge.wiki.suite import suite_section
from trimmrog.text import clipped

MAX_METHODS = 6
MAX_NEIGHBOURS = 10
MAX_SYMBOLS_PER_NEIGHBOUR = 2
MAX_DOCS = 8
MAX_LESSONS = 20
MAX_LESSON_CHARS = 400


class Note(NamedTuple):
    """A lesson, as plain text."""

    title: str
    text: str
    importance: str
    is_gone: bool
    """Some of the code that it is about no longer exists."""


def write_pages(
    profiles: Profiles,
    title: str,
    about: About,
    drawn: Collection[str],
    often_changed: Sequence[str] = (),
    lessons: Mapping[str, Sequence[Note]] | None = None,
    flows: Sequence[Flow] | None = None,
) -> dict[str, str]:
    """Return each page's text by its name. `drawn` names the diagrams that have a picture."""
    docs, doc_count = own_docs.find_docs(profiles)
    flows = find_flows(profiles, about) if flows is None else flows
    pages = {
        RUNNING: running_page(profiles.files, suite_section(profiles)),
        ENTRIES: entries_page(profiles),
        FLOWS: flows_page(profiles, flows, drawn),
        DATA_MODEL: data_model_page(profiles, drawn),
        SETTINGS: settings_page(profiles, own_docs.about(profiles, docs, "config|settings|env")),
        HOT_SPOTS: hot_spots_page(profiles, often_changed),
        OUTSIDE: outside_page(profiles),
        own_docs.OWN_DOCS: own_docs.docs_page(profiles, docs, doc_count),
    }
    for page, lineage in profiles.lineage.items():
        notes = (lessons or {}).get(page, ())
        pages[page] = _component(profiles, lineage[-1], title, page in drawn, notes, docs)
    pages = {page: text for page, text in pages.items() if text}
    guides = own_docs.about(
        profiles, docs, "architecture|design|contribut|develop|hacking|how.+works"
    )
    return {INDEX: front_page(profiles, title, about, flows, drawn, pages, guides), **pages}


def _component(
    profiles: Profiles,
    part: Component,
    project: str,
    has_picture: bool,
    notes: Sequence[Note],
    docs: Sequence[own_docs.Doc],
) -> str:
    files = part.all_files()
    above = [md.link(c.name, c.page, part.page) for c in profiles.lineage[part.page][:-1]]
    trail = " / ".join((md.link(project, INDEX, part.page), *above))
    folder = f"{part.folder}/" if part.folder else common_folder(files)
    where = f" in {md.code(folder)}" if folder else ""
    how = "" if part.folder or len(files) == 1 else ", grouped by their names and mutual use"
    if part.name == naming.OTHER and not part.folder:
        how = ", which belong to no group"
    purpose, offered = profiles.purpose(part), profiles.offers(files)
    reading = [own_docs.cited(profiles, doc) for doc in docs if part.page in doc.pages]
    leading = profiles.leading(files)
    members = [use for use in profiles.ranked(files) if use.is_member and use.symbol.public]
    methods = [use for use in in_use(members) if use.symbol.kind == "method"]
    return md.page(
        profiles.title(part.page),
        quoted(purpose) if purpose else "",
        f"Part of {trail}. {size_of(profiles, files)}{where}{how}."
        + (f" It has {offered}." if offered else ""),
        picture(part.page, part.name) if has_picture else "",
        md.section("Parts", parts_table(profiles, part.parts, part.page)),
        md.section("Docs", capped(reading, MAX_DOCS, "document")),
        md.section("Lessons", capped([*map(_lesson, notes)], MAX_LESSONS, "lesson")),
        md.section("Most-used symbols", symbols_table(in_use(leading)[:MAX_SYMBOLS])),
        md.section("Most-used methods", symbols_table(methods[:MAX_METHODS])),
        md.section("Types, and what extends them", bases_list(profiles, files)),
        md.section("Uses", _neighbours(profiles, part, outgoing=True)),
        md.section("Used by", _neighbours(profiles, part, outgoing=False)),
        md.section("Files", files_list(profiles, part.files)),
        md.section("Tests", tests_list(profiles, part)),
    )


def _lesson(note: Note) -> str:
    title = md.escape(clipped(note.title, MAX_SUMMARY_CHARS)) or "Untitled"
    marks = note.importance + (", its code is gone" if note.is_gone else "")
    return f"{title} ({marks}): {md.escape(clipped(note.text, MAX_LESSON_CHARS))}"


def _neighbours(profiles: Profiles, part: Component, *, outgoing: bool) -> str:
    weights = profiles.uses(part) if outgoing else profiles.used_by(part)
    items: list[str] = []
    for page in sorted(weights, key=lambda page: (-weights[page], page)):
        item = profiles.link(page, part.page)
        if len(items) < MAX_NEIGHBOURS:
            other = profiles.lineage[page][-1]
            user, used = (part, other) if outgoing else (other, part)
            if uses := profiles.used_from(user, used):
                item += f", for {', '.join(use.cited for use in uses[:MAX_SYMBOLS_PER_NEIGHBOUR])}"
        items.append(item)
    return capped(items, MAX_NEIGHBOURS, "component")
