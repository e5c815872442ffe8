"""Where the pages that people and the agent keep show in the generated ones.

The front page's list rests on no code, so it can be renewed by itself when the agent's pages land.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping, Sequence

from msgspec.structs import replace

from trimmrog.knowledge.folder.manifest import Component
from trimmrog.knowledge.markdown import links, outline, pages
from trimmrog.knowledge.markdown import writing as md
from trimmrog.knowledge.markdown.pages import MAX_PAGE_BYTES, title_of
from trimmrog.knowledge.wiki.blocks import INDEX, capped
from trimmrog.text import clipped

INTRO = "--intro"
"""Ends the name of a page that introduces a generated one. No component's page has it."""
MAX_PAGES = 200
MAX_NAME_CHARS = 60

_HEADING = "Written pages"
_SECTION = re.compile(rf"\n## {_HEADING}\n\n(?:- .*\n)+")
_NEXT = re.compile(r"\n## |\Z")


def in_order(names: Iterable[str], planned: bytes | None) -> list[str]:
    """Pages as the outline has them, and then the others."""
    rank = {item.page: -item.line for item in outline.read(planned)}
    return sorted(names, key=lambda name: (name not in rank, -rank.get(name, 0), name))


def with_written(index: str, files: Mapping[str, bytes]) -> str:
    """`files` are those of the knowledge folder that are not as trimmrog generated them."""
    names = {
        name[len("wiki/") : -len(".md")]: name
        for name in files
        if name.startswith("wiki/") and name.lower().endswith(".md")
    }
    items = [
        f"[{md.escape(_title(files[names[page]]) or page)}]({links.href(INDEX, page)})"
        for page in in_order(names, files.get(outline.OUTLINE))
        if page != INDEX and not page.endswith(INTRO) and all(map(links.slug, page.split("/")))
    ]
    section = md.section(_HEADING, capped(items, MAX_PAGES, "page"))
    added = f"\n{section}\n" if items else ""
    return _NEXT.sub(lambda found: added + found[0], _SECTION.sub("", index), count=1)


def renamed(parts: Sequence[Component], files: Mapping[str, bytes]) -> tuple[Component, ...]:
    """An introduction's title is its component's name, unless a sibling bears that."""
    taken, named = {part.name for part in parts}, []
    for part in parts:
        title = _title(files.get(f"wiki/{part.page}{INTRO}.md", b""))
        name = md.printable(clipped(" ".join(title.split()), MAX_NAME_CHARS))
        if name and name not in taken:
            taken.add(name)
            part = replace(part, name=name, namesakes=())
        named.append(replace(part, parts=renamed(part.parts, files)))
    return tuple(named)


def introduced(page: str, text: str, files: Mapping[str, bytes]) -> str:
    """Put a page's introduction under its title. One that is stale is only linked."""
    name = page + INTRO
    if (data := files.get(f"wiki/{name}.md")) is None:
        return text
    intro = pages.read_page(name, data.decode("utf-8-sig", "replace").encode())
    body = "\n".join(intro.body.splitlines()).strip()
    if page == INDEX:  # It is served one folder higher than the others.
        body = re.sub(r"\]\(\.\./(?!canvas/)", "](./", body)
    if any(citation.stale for citation in intro.citations):
        body = f"The code has changed under this page's {md.link('introduction', name, page)}."
    head, mark, rest = text.partition("\n---\n")
    return f"{head}{mark}\n{body}\n{rest}" if body else text


def _title(data: bytes) -> str:
    return title_of(data[:MAX_PAGE_BYTES].decode(errors="replace"))
