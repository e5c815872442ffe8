"""The index of the project's own documents, each tied to the components that it is about."""

from __future__ import annotations

import posixpath
import re
from collections import Counter, defaultdict
from itertools import islice
from typing import NamedTuple

from trimmrog.knowledge.markdown import writing as md
from trimmrog.knowledge.wiki.about import heading, opening, shorten
from trimmrog.knowledge.wiki.blocks import MAX_SUMMARY_CHARS, capped
from trimmrog.knowledge.wiki.places import capped_table
from trimmrog.knowledge.wiki.profiles import Profiles
from trimmrog.knowledge.wiki.project_files import ProjectFiles
from trimmrog.text import counted, listed

OWN_DOCS = "project-docs"
MAX_DOCS = 300
MAX_PER_FOLDER = 40
MAX_TIES = 3

_DOCUMENT = r"[^/]+\.(?:md|mdx|markdown|rst|adoc)|readme(?:\.txt)?|docs?/.+\.txt"
_NO_GUIDE = re.compile(r"(?i)(?:^|/)(?:\.(?!github/[^/]+$)|licen[cs]e|requirements|\w*_template)")
_CHANGELOG = r"(?:change-?log|changes|history|news|release[-_]?notes)(?:\.(?:md|rst|txt|adoc))?"
_NOTES = re.compile(
    r"(?i)(?:docs?/(?:\w+/)?)?(?:release[-_]?notes|changelogs?(?:\.d)?|\.changeset|newsfragments)/"
    r"|docs?/(?:releases|changes)/"
)
_MANUAL = r"[^/]+\.[1-8](?:\.in)?"
_PATH = re.compile(r"[\w.@-]+(?:/[\w.@-]+)+")


class Doc(NamedTuple):
    path: str
    title: str
    line: int
    pages: tuple[str, ...]
    """The components whose folder holds it, or whose files it names."""


def find_docs(profiles: Profiles) -> tuple[list[Doc], int]:
    """The outermost documents, and how many there are in all."""
    paths = [p for p in profiles.files.named(_DOCUMENT, None) if not _NO_GUIDE.search(p)]
    paths = [path for path in paths if not _NOTES.match(path)]
    places = {line[-1].folder: page for page, line in profiles.lineage.items() if line[-1].folder}
    places |= {path: line[-1].page for path, line in profiles.homes.items()}
    docs = []
    for path in paths[:MAX_DOCS]:
        text, folder = profiles.files.text(path), posixpath.dirname(path)
        if not text.strip():
            continue
        named = Counter(
            page
            for word in sorted({word.rstrip(".") for word in _PATH.findall(text)})
            if (page := places.get(posixpath.normpath(f"{folder}/{word}")) or places.get(word))
        )
        while folder and folder not in places:
            folder = posixpath.dirname(folder)
        pages = ([places[folder]] if folder else []) + [page for page, _ in named.most_common()]
        docs.append(Doc(path, *heading(text), tuple(dict.fromkeys(pages))))
    return docs, len(paths)


def cited(profiles: Profiles, doc: Doc) -> str:
    return f"{md.escape(doc.title)} {profiles.files.cite(doc.path, doc.line)}".lstrip()


def about(profiles: Profiles, docs: list[Doc], subject: str) -> str:
    """The documents whose file is named for a subject, which is a pattern."""
    named = [doc for doc in docs if re.search(f"(?i)(?:^|/)(?:{subject})[^/]*$", doc.path)]
    return listed([cited(profiles, doc) for doc in named], MAX_TIES)


def docs_page(profiles: Profiles, docs: list[Doc], total: int) -> str:
    """A lone README is on the front page already."""
    history, manuals = _history(profiles.files), _manuals(profiles.files)
    if len(docs) < 2 and not history and not manuals:
        return ""
    by_top = defaultdict(list)
    for doc in docs:
        by_top["/".join(doc.path.split("/")[:-1][:2])].append(doc)
    # A folder with one document, mostly its README, needs no heading.
    for top in [top for top, held in by_top.items() if top and len(held) == 1]:
        by_top[""] += by_top.pop(top)
    sections = []
    for top, held in sorted(by_top.items()):
        rows = [_row(profiles, doc) for doc in held]
        table = capped_table(("Document", "Begins", "About"), rows, MAX_PER_FOLDER, "")
        sections.append(md.section(md.code(f"{top}/") if top else "General", table))
    lead = (
        "A document is about the component whose folder holds it, and those whose files it names."
    )
    if total > MAX_DOCS:
        lead += f" Of {counted(total, 'document')}, the {MAX_DOCS} nearest the root were read."
    return md.page("The project's own docs", lead, *sections, history, manuals)


def _history(files: ProjectFiles) -> str:
    logs = [path for path in files.named(_CHANGELOG) if "/" not in path]
    folders = Counter(found[0] for path in files.own if (found := _NOTES.match(path)))
    items = [files.cite(path, 1) for path in logs if files.text(path).strip()]
    items += [f"{md.code(name)}, {counted(n, 'file')}" for name, n in sorted(folders.items())]
    return md.section("Changelog and release notes", md.bullets(items))


def _manuals(files: ProjectFiles) -> str:
    items = [
        files.cite(path, line)
        for path in files.named(_MANUAL)
        for line, _ in islice(files.matches(path, r"^\.(?:TH|Dt) "), 1)
    ]
    return md.section("Man pages", capped(items, MAX_PER_FOLDER, "page"))


def _row(profiles: Profiles, doc: Doc) -> tuple[str, str, str]:
    is_log = re.fullmatch(_CHANGELOG, posixpath.basename(doc.path), re.I)
    quote = None if is_log else opening(profiles.files, doc.path)
    begins = md.escape(shorten(quote.text, MAX_SUMMARY_CHARS)) if quote else ""
    links = [profiles.link(page, OWN_DOCS) for page in doc.pages]
    return cited(profiles, doc), begins, listed(links, MAX_TIES)
