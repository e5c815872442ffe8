"""The handlers of Razor Pages, at the path of their file unless `@page` gives another."""

from __future__ import annotations

import re
from collections.abc import Iterator

from trimmrog.graph.frameworks.claims import SERVED, Claim, Route
from trimmrog.graph.frameworks.csharp.aspnet.guards import guards_in
from trimmrog.graph.frameworks.joins.paths import under
from trimmrog.graph.frameworks.members import methods
from trimmrog.graph.frameworks.routers import VERBS
from trimmrog.graph.frameworks.rules import Rules
from trimmrog.graph.frameworks.use import Use
from trimmrog.graph.languages.templates.razor import SERVED_AT

_PAGE = re.compile(r"(?:^|/)(?:Areas/(\w+)/)?Pages/(.*)\.cshtml\.cs$")
_HANDLER = re.compile(rf"On({VERBS.title()})(\w*?)(?:Async)?")

rules = Rules()


def page_name(path: str) -> str:
    """By which markup asks for the page that its file puts at a path."""
    return f"Pages{path.rstrip('/').replace('/', '.') or '.Index'}"


def _for_handler(path: str, name: str) -> str:
    return re.sub(r"/\{handler\??\}", name and f"/{name}", path) or "/"


@rules.subclass(rules.package("Microsoft.AspNetCore.Mvc.RazorPages", "PageModel"))
def _page(use: Use) -> Iterator[Claim]:
    """A named handler is asked for in the query, unless the template has a place for it."""
    cls, page = use.subject, _PAGE.search(use.path)
    if not page or "abstract" in cls.modifiers:
        return
    path = re.sub("/Index$", "", "/".join(filter(None, ["/", *page.groups()]))[1:]) or "/"
    names, markup = (page_name(path),), use.path.removesuffix(".cs")
    for _, given in use.notes(SERVED_AT, of=markup) if use.project.exists(markup) else ():
        template = given.words[0].removeprefix("~")
        path = template if template.startswith("/") else under(path, template)
    guards = guards_in([each for holder in cls.lineage[::-1] for each in holder.decorators])
    public = [method for method, *_ in methods(cls) if "public" in method.modifiers]
    handlers = [(found, each) for each in public if (found := _HANDLER.fullmatch(each.word))]
    for found, method in handlers:
        verb, note = found[1].upper(), found[2] and f"handler={found[2]}"
        own = _for_handler(path, found[2])
        yield Route(
            "http", SERVED, verb, own, method.header, method.place, guards, names, note=note
        )
    is_its_own = cls.word.startswith(page[2].rpartition("/")[2])
    if is_its_own and not any(found[1] == "Get" and not found[2] for found, _ in handlers):
        yield Route(
            "http", SERVED, "GET", _for_handler(path, ""), cls.header, cls.place, guards, names
        )
