"""The knowledge as an Astro Starlight project.

Astro would run HTML and directives in a page, and obey its frontmatter. So no page is copied: each
is written anew from the escaped HTML of the static site, with only its headings left to Astro.
"""

from __future__ import annotations

import json
import re
from collections.abc import Iterable
from html import escape
from pathlib import Path

from trimmrog.errors import TrimmrogError
from trimmrog.knowledge.markdown.links import route
from trimmrog.knowledge.site.book import INDEX, Entry
from trimmrog.knowledge.site.files import FOLDER, LIST_PAGE
from trimmrog.knowledge.site.output import Earlier, Files
from trimmrog.knowledge.site.render import Rendered, Style, commit_line, encode, render, up
from trimmrog.knowledge.site.snapshot import Snapshot
from trimmrog.knowledge.site.static import NO_JEKYLL, asset, shared_files

_STYLE = Style("", 'popovertarget="{id}"')
# The newest pair that runs on Node 20.
_PACKAGE = {
    "private": True,
    "type": "module",
    "scripts": {"dev": "astro dev", "build": "astro build", "preview": "astro preview"},
    "dependencies": {"@astrojs/starlight": "0.37.7", "astro": "5.18.2"},
}
_CONFIG = """\
import starlight from "@astrojs/starlight";
import { defineConfig } from "astro/config";

export default defineConfig({
  base: %s,
  markdown: { smartypants: false },
  integrations: [starlight(%s)],
});
"""
_COLLECTIONS = """\
import { docsLoader } from "@astrojs/starlight/loaders";
import { docsSchema } from "@astrojs/starlight/schema";
import { defineCollection } from "astro:content";

export const collections = {
  docs: defineCollection({ loader: docsLoader(), schema: docsSchema() }),
};
"""
_ICON = (
    '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 16 16">'
    '<rect x="1" y="3" width="14" height="10" rx="3" fill="#3b6fb6"/></svg>\n'
)


def starlight_project(at: Snapshot, folder: Path, base: str) -> Files:
    """Return the files of the project in `folder`. `base` begins and ends with a slash."""
    book = at.book
    for name in book.pages:
        if route(name) in ("404", "500"):
            raise TrimmrogError(
                f"Astro keeps the address of wiki/{name}.md for an error page, so links to it"
                " would be dead. Rename that page, or publish without --starlight."
            )
    rendering = render(at, _STYLE, Earlier(folder, "public/"))
    sidebar: list[object] = []
    for heading, entries in book.navigation.items():
        sidebar += [{"label": heading, "items": _items(entries)}] if heading else _items(entries)
    options = {
        "title": book.title(),
        "customCss": ["./src/trimmrog.css"],
        "disable404Route": True,  # Its <title> would hold the site's, unescaped.
        "head": [{"tag": "script", "attrs": {"src": f"{base}assets/diagrams.js", "defer": True}}],
        "sidebar": sidebar,
    }
    texts = {
        ".gitignore": "node_modules/\ndist/\n.astro/\n",
        "package.json": json.dumps(_PACKAGE, indent=2) + "\n",
        "astro.config.mjs": _CONFIG
        % (json.dumps(base), json.dumps(options, indent=2).replace("\n", "\n  ")),
        "public/favicon.svg": _ICON,
        "src/content.config.ts": _COLLECTIONS,
        "src/trimmrog.css": (asset("starlight.css") + asset("diagrams.css")).decode()
        + rendering.diagram_style,
    }
    for name, rendered in rendering.pages.items():
        # As a folder's index, since Starlight skips a file whose name begins with `_`.
        path = f"{route(name)}/index.md".lstrip("/")
        texts[f"src/content/docs/{path}"] = _page(at, name, rendered)
    public: dict[str, bytes | None] = {
        NO_JEKYLL: b"",
        "assets/diagrams.js": asset("diagrams.js"),
        **rendering.files,
    }
    if at.names:
        public |= shared_files(at, rendering, Earlier(folder, "public/"))
    files = {f"public/{path}": data for path, data in public.items()}
    return files | {path: encode(text) for path, text in texts.items()}


def _items(entries: Iterable[Entry]) -> list[object]:
    items: list[object] = []
    for entry in entries:
        link = {"label": entry.label, "link": f"/{route(entry.page)}/".replace("//", "/")}
        group = {"label": entry.label, "collapsed": True, "items": [link, *_items(entry.parts)]}
        items.append(group if entry.parts else link)
    return items


def _page(at: Snapshot, name: str, rendered: Rendered) -> str:
    book = at.book
    # Not in the sidebar, whose links Starlight strips of `.html`.
    listing = f' <a href="{up(name)}{FOLDER}/{LIST_PAGE}">All files</a>' * bool(at.names)
    title = book.title(name)
    # Starlight puts a title into <title> unescaped, unless the page brings that tag itself.
    tab = escape(title if name == INDEX else f"{title} | {book.title()}")
    head = json.dumps([{"tag": "title", "content": tab}])
    blocks = [
        f"---\ntitle: {json.dumps(title)}\nhead: {head}\n---",
        _raw(f'<p class="edition" data-pagefind-ignore>{commit_line(book)}{listing}</p>'),
    ]
    for section in rendered.sections:
        if heading := section.heading:
            words = re.sub(r"[^\w ]|_", lambda found: f"&#{ord(found[0])};", heading.text)
            blocks.append(f"{'#' * max(2, heading.level)} {words}")
        blocks.append(_raw("".join(section.html)))
    blocks += (
        _raw(f'<div id="{key}" class="not-content" popover data-pagefind-ignore>{figure}</div>')
        for key, figure in rendered.excerpts.items()
    )
    return "\n\n".join(blocks) + "\n"


def _raw(html: str) -> str:
    """Markdown passes a line that opens with a comment through whole."""
    return "<!-- -->" + re.sub(r"\r\n?|\n", "&#10;", html)
