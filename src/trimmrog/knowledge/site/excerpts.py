"""Code as highlighted HTML: what a citation points at, and fenced blocks."""

from __future__ import annotations

import posixpath
import sys
from collections.abc import Mapping
from functools import cache
from html import escape

from pygments.lexer import Lexer
from pygments.lexers import get_lexer_by_name, get_lexer_for_filename
from pygments.lexers.special import TextLexer
from pygments.token import Comment, Keyword, Name, Number, String, _TokenType
from pygments.util import ClassNotFound

from trimmrog.graph import languages
from trimmrog.repo.sources import Commit
from trimmrog.text import counted

LINES_BEFORE = 2
LINES_AFTER = 11
MAX_CITED_LINES = 80
MAX_LINE_CHARS = 240
MAX_SOURCE_BYTES = 5 * 1024 * 1024

_CLASSES = (
    (Comment, "comment"),
    (String, "string"),
    (Keyword, "keyword"),
    (Number, "number"),
    (Name.Function, "name"),
    (Name.Class, "name"),
    (Name.Decorator, "name"),
)

Row = list[tuple[str, str]]
"""A line, as pieces of text, each after the class that colours it."""


class Excerpts:
    """Cuts cited code out of one commit."""

    def __init__(self, source: Commit, earlier: Mapping[str, str]) -> None:
        self._source, self._earlier = source, earlier
        self.made: dict[str, str] = {}
        """The HTML of each excerpt by its blob and lines, for the next build's `earlier`."""
        self._lines = cache(self._read)
        self._excerpt = cache(self._cut)

    def _read(self, path: str) -> list[str]:
        text = languages.text_of(path, self._source.read(path))
        return text.removesuffix("\n").split("\n")

    def figure(self, path: str, first: int, last: int, page: str = "") -> str:
        """`page` is the address of the whole file, if it has one."""
        caption, code = self._excerpt(path, first, last)
        caption = f"{escape(path)} at {self._source.commit[:7]}{caption}"
        if page and code:
            caption += f' · <a href="{page}#L{first}">Whole file</a>'
        return f'<figure class="excerpt"><figcaption>{caption}</figcaption>{code}</figure>'

    def _cut(self, path: str, first: int, last: int) -> tuple[str, str]:
        entry = self._source.entry(path)
        if entry is None or entry.symlink:
            return ": the commit has no such file", ""
        if not self._source.has_bytes(path):
            return ": this partial clone has not downloaded the file", ""
        if entry.size > MAX_SOURCE_BYTES:
            return ": the file is too large to show", ""
        end = min(max(last, first + LINES_AFTER), first + MAX_CITED_LINES - 1)
        key = ascii((entry.content, _ending(path), first, last))
        code = self._earlier.get(key)
        if code is None:
            lines = self._lines(path)
            if not 1 <= first <= last <= len(lines):
                return f": no such line among its {counted(len(lines), 'line')}", ""
            code = _coloured(path, lines[:end], first, last)
        self.made[key] = code
        cut = f", without the last {counted(last - end, 'line')} cited" if last > end else ""
        return cut, f'<pre tabindex="0">{code}</pre>'


def _coloured(path: str, lines: list[str], first: int, last: int) -> str:
    start = max(1, first - LINES_BEFORE)
    shown = [shortened(line) for line in lines[start - 1 :]]
    # The lines above may begin inside a string, and must not colour the cited ones.
    rows = rows_of(shown[: first - start], path) + rows_of(shown[first - start :], path)
    return "".join(
        f'<span class="row{" cited" * (first <= n <= last)}" data-line="{n}">{row}\n</span>'
        for n, row in enumerate(map(html_of, rows), start)
    )


def gone(place: str) -> str:
    """Other code may stand on those lines now, so none is shown."""
    caption = f"The code that {escape(place)} cited is gone."
    return f'<figure class="excerpt"><figcaption>{caption}</figcaption></figure>'


def block(code: str, language: str) -> str:
    rows = "\n".join(
        map(html_of, _rows(code.removesuffix("\n").split("\n"), _named_lexer(language)))
    )
    return f'<pre class="block" tabindex="0"><code>{rows}</code></pre>'


def shortened(line: str) -> str:
    line = line.replace("\r", "")
    return line if len(line) <= MAX_LINE_CHARS else line[:MAX_LINE_CHARS] + "…"


def rows_of(lines: list[str], path: str) -> list[Row]:
    """Colour the lines of a file. With no path they stay plain."""
    return _rows(lines, _file_lexer(_ending(path)))


def _ending(path: str) -> str:
    return posixpath.splitext(path)[1] or posixpath.basename(path)


def html_of(row: Row, start: int = 0, end: int = sys.maxsize) -> str:
    html, at = "", 0
    for name, text in row:
        if at < end and (piece := escape(text[max(start - at, 0) : end - at], quote=False)):
            html += f'<span class="{name}">{piece}</span>' if name else piece
        at += len(text)
    return html


def _rows(lines: list[str], lexer: Lexer) -> list[Row]:
    rows: list[Row] = [[]]
    for _, kind, text in lexer.get_tokens_unprocessed("\n".join(lines) + "\n"):
        name = _class(kind)
        for number, piece in enumerate(text.split("\n")):
            if number:
                rows.append([])
            if (row := rows[-1]) and row[-1][0] == name:
                row[-1] = name, row[-1][1] + piece
            elif piece:
                row.append((name, piece))
    # Some lexers drop or reorder text, and the code matters more than its colours.
    is_whole = ["".join(text for _, text in row) for row in rows[: len(lines)]] == lines
    return rows[: len(lines)] if is_whole else [[("", line)] for line in lines]


@cache
def _class(kind: _TokenType) -> str:
    return next((name for family, name in _CLASSES if kind[: len(family)] == family), "")


@cache
def _file_lexer(ending: str) -> Lexer:
    try:
        return get_lexer_for_filename(f"file{ending}" if ending.startswith(".") else ending)
    except ClassNotFound:
        return TextLexer()


@cache
def _named_lexer(language: str) -> Lexer:
    try:
        return get_lexer_by_name(language)
    except ClassNotFound:
        return TextLexer()
