"""A page's Markdown as HTML. Every tag is written here, and all else is escaped."""

from __future__ import annotations

import json
import posixpath
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from html import escape
from typing import NamedTuple
from urllib.parse import quote

from markdown_it.token import Token

from trimmrog.knowledge.folder.generated_files import digest
from trimmrog.knowledge.markdown import links, pages
from trimmrog.knowledge.markdown.pages import Citation, Heading, Page
from trimmrog.knowledge.site import excerpts, files, stale
from trimmrog.knowledge.site.arrows import Arrows
from trimmrog.knowledge.site.book import Book
from trimmrog.knowledge.site.drawings import Drawings
from trimmrog.knowledge.site.output import Earlier, maker
from trimmrog.knowledge.site.snapshot import Snapshot

_PICTURES = (".png", ".jpg", ".jpeg", ".gif", ".webp", ".avif")
_WEB = re.compile(r"(?i)https?://|mailto:")
_STALE = 'class="stale" title="The cited code changed after this was written"'


class Style(NamedTuple):
    """What differs between the kinds of site."""

    page_file: str
    """What follows a page's folder in a link."""
    citation: str
    """The attributes that tie a citation's button to the excerpt `{id}`."""


@dataclass
class Section:
    """A heading, or the top of a page, and what follows up to the next one."""

    heading: Heading | None = None
    heading_html: str = ""
    html: list[str] = field(default_factory=list)
    words: list[str] = field(default_factory=list)


class Rendered(NamedTuple):
    sections: list[Section]
    excerpts: dict[str, str]
    """The cited code, by the id that its buttons name."""


class Rendering(NamedTuple):
    pages: dict[str, Rendered]
    files: dict[str, bytes]
    """What the pages link to, by address from the site's root."""
    diagram_style: str


def render(at: Snapshot, style: Style, earlier: Earlier) -> Rendering:
    attached: dict[str, bytes] = {}
    kept = f"assets/excerpts-{maker()[:12]}.json"
    code = excerpts.Excerpts(at.source, json.loads(earlier.read(kept) or "{}"))
    drawings, arrows = Drawings(), Arrows(at)
    rendered = {
        name: _Writer(at, page, style, code, drawings, arrows, attached).write()
        for name, page in at.book.pages.items()
    }
    if at.names:  # A site with its source is rebuilt often, and colouring is most of that.
        attached[kept] = json.dumps(code.made).encode()
    return Rendering(rendered, attached, drawings.style())


def address(origin: str, page: str, style: Style, anchor: str = "") -> str:
    return quote(links.href(origin, page)) + style.page_file + (f"#{quote(anchor)}" * bool(anchor))


def up(origin: str) -> str:
    """The way from a page to the site's root."""
    return links.href(origin, "index")


def commit_line(book: Book) -> str:
    _, description, behind = book.shown
    return escape(description) + (f' <span class="behind">{escape(behind)}</span>' * bool(behind))


def encode(text: str) -> bytes:
    """Bytes of a page that were not UTF-8 become the replacement character."""
    return re.sub("[\ud800-\udfff]", "\ufffd", text).encode()


def script(name: str, value: object) -> bytes:
    """Data as a script, since a page on file:// may not read a JSON file."""
    return f"window.{name} = {json.dumps(value, separators=(',', ':'))};\n".encode()


@dataclass
class _Writer:
    at: Snapshot
    page: Page
    style: Style
    code: excerpts.Excerpts
    drawings: Drawings
    arrows: Arrows
    files: dict[str, bytes]

    def __post_init__(self) -> None:
        self.book = self.at.book
        self.columns: list[str] = []
        self.column = 0
        self.marked = [citation for citation in self.page.citations if citation.stale]
        self.last_place = ""
        self.sections = [Section()]
        self.excerpts: dict[str, str] = {}
        written = [
            (self.page.text[c.start : c.end].replace("\\_", "_"), c) for c in self.page.citations
        ]
        self.cited = dict(written)
        bare = dict.fromkeys(text for text, citation in written if not citation.in_code)
        places = "|".join(map(re.escape, bare)) or "(?!)"
        self.special = re.compile(rf"(?<![\w./])({places})(?![-\u2013]?\d)|{pages.MARK.pattern}")

    def write(self) -> Rendered:
        if self.marked:
            self.sections[0].html.append(
                f'<p class="notice">Code that this page cites has changed since it was written.'
                f" Citations marked stale: {len(self.marked)}."
                " Click a mark to see what changed.</p>"
            )
        headings = iter(self.page.headings)
        tokens = iter(self.page.tokens)
        for token in tokens:
            if token.type == "heading_open":
                section = Section(next(headings))
                self.sections.append(section)
                section.heading_html = "".join(self._inline(next(tokens).children or ()))
                section.words.clear()
                next(tokens)
            else:
                self.sections[-1].html.append(self._block(token))
        return Rendered(self.sections, self.excerpts)

    def _block(self, token: Token) -> str:
        if token.type == "inline":
            self.sections[-1].words.append(" ")
            if self.sections[-1].html[-1:] and re.match("<th[ >]", self.sections[-1].html[-1]):
                self.columns.append("".join(child.content for child in token.children or ()))
            return "".join(self._inline(token.children or ()))
        if token.type in ("fence", "code_block"):
            self.sections[-1].words.append(f" {token.content}")
            return excerpts.block(token.content, token.info.strip().partition(" ")[0])
        if token.hidden:
            return ""
        if token.tag == "tr":
            self.column = 0
        if token.tag == "table":
            self.columns = []
            return '<div class="table"><table>' if token.nesting > 0 else "</table></div>"
        if token.nesting < 0:
            return f"</{token.tag}>"
        if "start" in token.attrs:
            return f'<ol start="{int(token.attrs["start"])}">'
        attributes = ""
        if side := str(token.attrs.get("style", "")).removeprefix("text-align:"):
            attributes = f' class="{escape(side)}"'
        if token.tag == "td":
            # On a phone the cells stand under each other, each with its column's name.
            attributes += f' data-column="{escape(self.columns[self.column])}"'
            self.column += 1
        return f"<{token.tag}{attributes}>"

    def _inline(self, tokens: Sequence[Token]) -> Iterator[str]:
        closing = ""
        for token in tokens:
            is_break = token.type.endswith("break")
            self.sections[-1].words.append(" " if is_break else token.content)
            if token.type == "link_open":
                target = str(token.attrs["href"])
                if href := self._link(target):
                    closing = "</a>"
                    yield f'<a href="{escape(href)}" rel="noreferrer">'
                else:
                    closing = "</span>"
                    yield f'<span class="dead" title="Not on this site: {escape(target)}">'
            elif token.type == "link_close":
                yield closing
                closing = ""
            elif token.type == "image":
                yield self._image(str(token.attrs["src"]), token.content, closing == "</a>")
            elif token.type == "code_inline":
                cited = closing != "</a>" and self.cited.get(token.content.strip())
                yield (
                    self._citation(cited) if cited else self._code(token.content, closing == "</a>")
                )
            elif is_break:
                yield "<br>" if token.type == "hardbreak" else " "
            elif token.nesting:
                yield f"<{token.tag}>" if token.nesting > 0 else f"</{token.tag}>"
            else:
                yield from self._text(token.content, closing == "</a>")

    def _text(self, text: str, is_linked: bool) -> Iterator[str]:
        # Splitting leaves a place, or None for a stale mark, at each odd position.
        for number, piece in enumerate(self.special.split(text)):
            if piece is None:
                yield self._mark()
            elif number % 2 and not is_linked:
                yield self._citation(self.cited[piece])
            else:
                yield escape(piece)

    def _code(self, text: str, is_linked: bool) -> str:
        html, page = f"<code>{escape(text)}</code>", self._file_page(text)
        return f'<a href="{page}">{html}</a>' if page and not is_linked else html

    def _file_page(self, path: str) -> str:
        name = self.at.names.get(path)
        return f"{up(self.page.name)}{files.FOLDER}/{name}" if name else ""

    def _mark(self) -> str:
        """It belongs to the citation before it. One place may be marked in several passages."""
        cited = next((c for c in self.marked if c.place == self.last_place), None)
        if cited is None:
            return f" <span {_STALE}>⚠ stale</span>"
        self.marked.remove(cited)
        name = f"change:{len(self.marked)}"
        is_gone = (self.page.name, cited.place) in self.book.gone
        self.excerpts[name] = stale.figure(self.at, self.page.name, cited, is_gone)
        return f" <button {_STALE} {self.style.citation.format(id=name)}>⚠ stale</button>"

    def _citation(self, cited: Citation) -> str:
        self.last_place = cited.place
        # No heading's anchor has a colon.
        name = f"code:{digest(encode(cited.place))[:12]}"
        if (self.page.name, cited.place) in self.book.gone:
            self.excerpts[name] = excerpts.gone(cited.place)
        else:
            self.excerpts[name] = self.code.figure(
                cited.path, cited.first, cited.last, self._file_page(cited.path)
            )
        shown = escape(cited.place).replace("/", "/<wbr>")
        return f'<button class="cite" {self.style.citation.format(id=name)}>{shown}</button>'

    def _link(self, written: str) -> str | None:
        target = links.resolve(self.page.name, written, self.book.pages)
        if target.kind == "outside":
            return written if _WEB.match(written) else None
        if target.kind == "page":
            is_there = target.anchor in self.book.pages[target.name].anchors
            return address(self.page.name, target.name, self.style, target.anchor * is_there)
        return self._attach(target.name) if target.kind == "file" else None

    def _box_link(self, written: str) -> str | None:
        inside = written.removeprefix("../wiki/")
        target = links.resolve("index", inside, self.book.pages)
        if inside != written and target.kind == "page":
            return address(self.page.name, target.name, self.style)
        return None

    def _attach(self, name: str) -> str | None:
        """Copy a file into the site, in a form that a browser will not run."""
        data = self.book.file(name)
        stem, suffix = posixpath.splitext(posixpath.basename(name).lower())
        if data and suffix == ".svg":
            data = encode(self.drawings.copy(data, lambda _: None) or "")
        elif data and suffix not in _PICTURES and (suffix, data[:1]) != (".excalidraw", b"{"):
            suffix = ".txt"
        if not data:
            return None
        path = f"assets/{links.slug(stem)[:40]}-{digest(data)[:8]}{suffix}"
        self.files[path] = data
        return up(self.page.name) + quote(path)

    def _image(self, written: str, words: str, is_linked: bool) -> str:
        target = links.resolve(self.page.name, written, self.book.pages)
        stem, suffix = posixpath.splitext(target.name)
        if target.kind == "file":
            is_diagram = suffix.lower() == ".svg" or stem.startswith("canvas/")
            data = self.book.file(f"{stem}.svg") if is_diagram and not is_linked else None
            if data and (svg := self.drawings.copy(data, self._box_link)):
                label = f'role="group" aria-label="{escape(words)}"'
                if arrows := self.arrows.of(stem):
                    label += f' data-arrows="{escape(arrows)}"'
                return f'<span class="diagram not-content" {label}>{svg}</span>'
            if suffix.lower() in (*_PICTURES, ".svg") and (source := self._attach(target.name)):
                return f'<img src="{escape(source)}" alt="{escape(words)}">'
        shown = f"[picture: {escape(words or written)}]"
        if _WEB.match(written) and not is_linked:
            return f'<a href="{escape(written)}" rel="noreferrer">{shown}</a>'
        return f'<span class="dead">{shown}</span>'
