"""The site that needs no server: plain files that work from `file://` and fetch nothing."""

from __future__ import annotations

import json
from collections.abc import Iterable
from html import escape
from importlib import resources
from string import Template
from urllib.parse import quote

from trimmrog.knowledge.markdown.links import route
from trimmrog.knowledge.site.book import INDEX, Book, Entry
from trimmrog.knowledge.site.render import (
    Rendered,
    Style,
    address,
    commit_line,
    encode,
    render,
    up,
)

FRONT_PAGE = "index.html"

_STYLE = Style(FRONT_PAGE, 'data-excerpt="{id}" aria-expanded="false"')


def asset(name: str) -> bytes:
    return resources.files(__package__).joinpath("assets", name).read_bytes()


def static_site(book: Book) -> dict[str, bytes]:
    """Return the site's files by their paths."""
    rendering = render(book, _STYLE)
    frame = Template(asset("page.html").decode())
    files = {f"assets/{name}": asset(name) for name in ("site.css", "site.js")}
    files["assets/diagrams.css"] = rendering.diagram_style.encode()
    searched = []
    for name, rendered in rendering.pages.items():
        path = f"{route(name)}/{FRONT_PAGE}".lstrip("/")
        files[path] = encode(_page(frame, book, name, rendered))
        for section in rendered.sections:
            heading = section.heading
            place = quote(path) + (f"#{quote(heading.anchor)}" if heading else "")
            words = " ".join("".join(section.words).split())
            searched.append([place, book.title(name), heading.text if heading else "", words])
    # A script, since a page on file:// may not read a JSON file.
    files["assets/sections.js"] = f"window.trimmrogSections = {json.dumps(searched)};\n".encode()
    return files | rendering.files


def _page(frame: Template, book: Book, name: str, rendered: Rendered) -> str:
    body, contents = [], []
    for section in rendered.sections:
        if heading := section.heading:
            tag = f"h{max(2, heading.level)}"
            body.append(f'\n<{tag} id="{escape(heading.anchor)}">{section.heading_html}</{tag}>\n')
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
            f"<h2>{escape(heading)}</h2>" * bool(heading) + _tree(entries, name)
            for heading, entries in book.navigation.items()
        ),
        body="".join(body),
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
