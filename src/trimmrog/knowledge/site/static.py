"""The site that needs no server: plain files that work from `file://` and fetch nothing."""

from __future__ import annotations

from collections.abc import Iterable
from html import escape
from importlib import resources
from pathlib import Path
from string import Template
from urllib.parse import quote

from trimmrog.knowledge.markdown.links import route
from trimmrog.knowledge.site.book import INDEX, Entry
from trimmrog.knowledge.site.files import FOLDER, LIST_PAGE
from trimmrog.knowledge.site.output import Earlier, Files
from trimmrog.knowledge.site.render import (
    Rendered,
    Rendering,
    Style,
    address,
    commit_line,
    encode,
    render,
    up,
)
from trimmrog.knowledge.site.search import search_script
from trimmrog.knowledge.site.snapshot import Snapshot
from trimmrog.knowledge.site.source import source_pages

FRONT_PAGE = "index.html"
NO_JEKYLL = ".nojekyll"
"""Without it, GitHub Pages drops every folder whose name begins with `_`."""

_STYLE = Style(FRONT_PAGE, 'data-excerpt="{id}" aria-expanded="false"')


def asset(name: str) -> bytes:
    return resources.files(__package__).joinpath("assets", name).read_bytes()


def static_site(at: Snapshot, folder: Path) -> Files:
    """Return the files of the site in `folder`."""
    earlier = Earlier(folder)
    rendering = render(at, _STYLE, earlier)
    files = {NO_JEKYLL: b"", **shared_files(at, rendering, earlier)}
    frame = _frame()
    for name, rendered in rendering.pages.items():
        path = f"{route(name)}/{FRONT_PAGE}".lstrip("/")
        files[path] = encode(_page(frame, at, name, rendered))
    return files | rendering.files


def shared_files(at: Snapshot, rendering: Rendering, earlier: Earlier) -> Files:
    """The styles, the scripts and the source pages, which a Starlight site can serve too."""
    names = ("site.css", "site.js", "search.js", "diagrams.js", *["source.js"] * bool(at.names))
    files = {f"assets/{name}": asset(name) for name in names}
    files["assets/diagrams.css"] = asset("diagrams.css") + rendering.diagram_style.encode()
    files["assets/searched.js"] = search_script(at, rendering.pages, _STYLE)
    return {**files, **(source_pages(at, _frame(), _STYLE, earlier) if at.names else {})}


def _frame() -> Template:
    return Template(asset("page.html").decode())


def _page(frame: Template, at: Snapshot, name: str, rendered: Rendered) -> str:
    book = at.book
    listing = f'<ul><li><a href="{up(name)}{FOLDER}/{LIST_PAGE}">Files</a></li></ul>'
    body, contents = [], []
    for section in rendered.sections:
        if heading := section.heading:
            tag = f"h{max(2, heading.level)}"
            own = (
                f'<a class="anchor" href="#{quote(heading.anchor)}" aria-label="Link to here"></a>'
            )
            start = f'<{tag} id="{escape(heading.anchor)}">'
            body.append(f"\n{start}{section.heading_html}{own}</{tag}>\n")
            if tag == "h2":
                link = f'<a href="#{quote(heading.anchor)}">{escape(heading.text)}</a>'
                contents.append(f"<li>{link}</li>")
        body += section.html
    title = book.title(name)
    return frame.substitute(
        up=up(name),
        project=escape(book.title()),
        title=escape(title),
        tab=escape(title if name == INDEX else f"{title} · {book.title()}"),
        commit_line=commit_line(book),
        navigation="".join(
            f"<h2>{escape(heading)}</h2>" * bool(heading)
            + _tree(entries, name)
            + listing * bool(at.names and not heading)
            for heading, entries in book.navigation.items()
        ),
        body="".join(body),
        scripts="",
        contents=f"<h2>On this page</h2><ul>{''.join(contents)}</ul>" if contents else "",
        excerpts="\n".join(
            f'<template id="{key}">{figure}</template>' for key, figure in rendered.excerpts.items()
        ),
    )


def _tree(entries: Iterable[Entry], here: str) -> str:
    items = []
    for entry in entries:
        current = ' aria-current="page"' * (entry.page == here)
        item = f'<a href="{address(here, entry.page, _STYLE)}"{current}>{escape(entry.label)}</a>'
        if entry.parts:
            state = " open" * (here in entry.walk())
            item = f"<details{state}><summary>{item}</summary>{_tree(entry.parts, here)}</details>"
        items.append(f"<li>{item}</li>")
    return f"<ul>{''.join(items)}</ul>"
