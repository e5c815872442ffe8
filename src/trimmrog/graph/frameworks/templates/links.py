"""The links and forms of a template in any dialect."""

from __future__ import annotations

from collections.abc import Iterator

from trimmrog.graph.frameworks.claims import BY_NAME, GAP, Claim, Request
from trimmrog.graph.frameworks.routers import METHODS
from trimmrog.graph.frameworks.rules import Rules
from trimmrog.graph.frameworks.use import Use
from trimmrog.graph.languages.templates.page import HOLE, METHOD, PATH, ROUTE

rules = Rules()


@rules.notes(PATH, ROUTE)
def _links(use: Use) -> Iterator[Claim]:
    for at, note in use.notes(PATH, ROUTE):
        method, text = note.words
        url = BY_NAME + text if note.kind == ROUTE else text.replace(HOLE, GAP)
        if not url.startswith(f"/{GAP}"):  # It could be any.
            yield Request("http", known(method), url, at, is_whole=True, is_link=True)


def known(method: str) -> str:
    return method.upper() if method.upper() in METHODS else ""


def methods_by_line(use: Use) -> dict[int, str]:
    """For the lines whose code gives the URL of a link or a form."""
    found: dict[int, str] = {}
    for at, note in use.notes(METHOD):
        method = known(note.words[0])
        found[at.line] = method if found.get(at.line, method) == method else ""
    return found
