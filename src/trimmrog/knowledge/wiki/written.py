"""The front page's list of the pages that people and the agent keep.

It rests on no code, so it can be renewed by itself when the agent's pages land.
"""

from __future__ import annotations

import re
from collections.abc import Mapping

from trimmrog.knowledge.markdown import links
from trimmrog.knowledge.markdown import writing as md
from trimmrog.knowledge.markdown.pages import MAX_PAGE_BYTES, title_of
from trimmrog.knowledge.wiki.blocks import INDEX, capped

MAX_PAGES = 200

_HEADING = "Written pages"
_SECTION = re.compile(rf"\n## {_HEADING}\n\n(?:- .*\n)+")
_NEXT = re.compile(r"\n## Components\n|\Z")


def with_written(index: str, files: Mapping[str, bytes]) -> str:
    """`files` are those of the knowledge folder that are not as trimmrog generated them."""
    items = []
    for name in sorted(files):
        page = name[len("wiki/") : -len(".md")]
        is_page = name.startswith("wiki/") and name.lower().endswith(".md") and page != INDEX
        if is_page and all(map(links.slug, page.split("/"))):
            title = title_of(files[name][:MAX_PAGE_BYTES].decode(errors="replace")) or page
            items.append(f"[{md.escape(title)}]({links.href(INDEX, page)})")
    section = md.section(_HEADING, capped(items, MAX_PAGES, "page"))
    added = f"\n{section}\n" if items else ""
    return _NEXT.sub(lambda found: added + found[0], _SECTION.sub("", index), count=1)
