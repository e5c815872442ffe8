"""The name of a Thymeleaf template, and those whose fragments it takes."""

from __future__ import annotations

from collections.abc import Iterator

from trimmrog.graph.application import Place
from trimmrog.graph.frameworks.claims import Claim, Offer, Want
from trimmrog.graph.frameworks.rules import Rules
from trimmrog.graph.frameworks.templates.names import names_under, template_key
from trimmrog.graph.frameworks.use import Use
from trimmrog.graph.languages.sniffing import TEMPLATE_FOLDERS
from trimmrog.graph.languages.templates.page import TEMPLATE

rules = Rules()


def view_key(name: str) -> str:
    """The same for `owners/list`, `/owners/list.html` and `owners/list :: rows`."""
    return template_key("thymeleaf", name.partition("::")[0].strip(" /").removesuffix(".html"))


@rules.file()
def _template(use: Use) -> Iterator[Claim]:
    own = [view_key(name) for name in names_under(use.path, TEMPLATE_FOLDERS)]
    yield from (Offer(key, Place(use.path)) for key in own)
    for at, note in use.notes(TEMPLATE):
        if (key := view_key(note.words[0])) not in own:
            yield Want(key, at)
