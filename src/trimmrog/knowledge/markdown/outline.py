"""The outline: the pages that the agent is to write, the most useful first. People edit it too."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

from trimmrog.knowledge.markdown import links

OUTLINE = "agents/pi-reflect/OUTLINE.md"
STATES = ("proposed", "planned", "written", "failed", "dropped")
MAX_ITEMS = 100

_GAP = r"[^\S\r\n]"
_HEADING = re.compile(rf"(?<![^\r\n\ufeff])##{_GAP}+([^\r\n]*)")
_FIELD = re.compile(
    rf"(?i)(?<![^\r\n]){_GAP}*[-*+]{_GAP}+[*_]*(page|question|code|state)[*_]*{_GAP}*:[*_]*"
    r"([^\r\n]*)"
)
_PAGE = re.compile(r"[a-z0-9][a-z0-9-]{0,99}")


class Item(NamedTuple):
    title: str
    page: str
    question: str
    code: tuple[str, ...]
    """Entries, symbols, files and folders."""
    state: str
    line: int
    problem: str = ""
    """Why it cannot be worked on, and the fix."""

    @property
    def file(self) -> str:
        return f"wiki/{self.page}.md"


def read(data: bytes | None) -> list[Item]:
    return [item for item, _, _ in _items((data or b"").decode(errors="surrogateescape"))]


def section(title: str, page: str, question: str, code: list[str], state: str) -> str:
    named = ", ".join(f"`{each}`" for each in code)
    return (
        f"## {title}\n- page: {page}\n- question: {question}\n- code: {named}\n- state: {state}\n"
    )


def with_states(data: bytes, states: dict[str, str]) -> bytes:
    """Set the states of these pages, and leave all else as it was written."""
    text = data.decode(errors="surrogateescape")
    end = next((each for each in ("\r\n", "\r") if each in text), "\n")
    for item, start, stop in reversed(list(_items(text))):
        if (state := states.get(item.page, item.state)) != item.state:
            new = (
                f" {state}" if text[:start].endswith((":", "*", "_")) else f"{end}- state: {state}"
            )
            text = text[:start] + new + text[stop:]
    return text.encode(errors="surrogateescape")


def _items(text: str) -> Iterator[tuple[Item, int, int]]:
    """Each with where its state stands, or else where that would go."""
    headings = list(_HEADING.finditer(text))
    seen: set[str] = set()
    for number, heading in enumerate(headings[: MAX_ITEMS + 1]):
        stop = headings[number + 1].start() if number + 1 < len(headings) else len(text)
        found = {f[1].lower(): f for f in _FIELD.finditer(text, heading.end(), stop)}
        if not found:  # A heading of a person's own remarks.
            continue
        values = {name: field[2].strip() for name, field in found.items()}
        page = values.get("page", "").strip("`").lower() or links.slug(heading[1].strip())
        page = page.removeprefix("wiki/").removesuffix(".md")
        state = values.get("state", "").strip("`").lower() or "planned"
        listed = values.get("code", "")
        code = re.findall("`([^`]+)`", listed) or listed.split(",")
        problem = ""
        if state not in STATES:
            problem = f"Its state is {state!r}. Give one of {', '.join(STATES)}."
        elif not _PAGE.fullmatch(page):
            problem = f"Its page is {page!r}. Give a name of letters a to z, digits and hyphens."
        elif page in seen and state != "dropped":
            problem = f"An earlier item has the page {page} too. Give it another."
        elif number == MAX_ITEMS:
            problem = f"Only {MAX_ITEMS} items are read. Delete some."
        seen |= {page} if state != "dropped" else set()
        line = len(re.findall(r"\r\n?|\n", text[: heading.start()])) + 1
        named = tuple(filter(None, map(str.strip, code)))
        item = Item(
            heading[1].strip(), page, values.get("question", ""), named, state, line, problem
        )
        last = max(field.end() for field in found.values())
        yield item, *(found["state"].span(2) if "state" in found else (last, last))
