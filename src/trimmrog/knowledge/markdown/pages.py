"""Reading a wiki page: its frontmatter, citations, links and headings.

Lines count from 1 in the whole file. Offsets are into `Page.text`, which keeps the file's BOM and
line ends, so that a page can be edited in place and encoded back to the same bytes.
"""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Container, Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import NamedTuple

import yaml
from markdown_it import MarkdownIt
from markdown_it.token import Token

from trimmrog.graph.languages import SUFFIXES, suffix_of
from trimmrog.knowledge.markdown.links import slug

STALE_MARK = " (⚠ stale)"
"""Stands directly after a citation whose code has changed."""
MAX_PAGE_BYTES = 1024 * 1024

MARK = re.compile(r"\s*\(⚠\ufe0f?\s+stale\)")
_LINE_END = re.compile(r"\r\n?|\n")
_FRONTMATTER = re.compile(
    r"\ufeff?\s*---[ \t]*(?:\r\n?+|\n)(.*?)(?<=[\r\n])---[ \t]*(?:\r\n?|\n|\Z)", re.S
)
_NUMBERS = r":(?P<first>\d{1,9})(?:[-\u2013](?P<last>\d{1,9}))?"
_PLACE = re.compile(rf"(?P<path>[^:\r\n]+){_NUMBERS}(?::\d+)?")
_INLINE = re.compile(
    rf"""(?<!`)(?P<ticks>`+)(?!`)(?P<code>.+?)(?<!`)(?P=ticks)(?!`)
    | <!--.*?--> | </?[A-Za-z][^<>]*> | \]\([^()\s]*
    | (?<![\w+.-])[A-Za-z][\w+.-]*\\?://\S+
    | (?<![\w./@:\\-])(?P<path>(?:[\w./@+-]|\\_)++){_NUMBERS}(?![^\W_]|\.\d)
    | \\.""",
    re.S | re.X,
)
_BEFORE_CITATION = re.compile(r"[*_]*[\s>]*(?:\([\s>]*)?(?:(?:in|at)[\s>]+)?\[?")
# What tells `setup.cfg:3` from `example.com:80` when the repository has no such file.
_OTHER_SUFFIXES = (
    ".cfg .css .html .ini .json .md .mod .proto .rst .sh .sql .toml .txt .xml .yaml .yml"
)
_FILE_SUFFIXES = frozenset({*SUFFIXES, *_OTHER_SUFFIXES.split()})


@dataclass(frozen=True, slots=True)
class Citation:
    path: str
    first: int
    last: int
    """Equal to `first` unless it is a range."""
    symbol: str
    line: int
    start: int
    end: int
    """`text[start:end]` is `path:line` as written, without backticks."""
    after: int
    """The offset behind its closing backticks, where a stale mark goes."""
    mark_end: int
    """`text[after:mark_end]` is its stale mark, if it has one."""
    in_code: bool = False
    passage: tuple[int, int] = (0, 0)
    """The offsets of the paragraph, list item, table row or heading that holds it."""

    @property
    def stale(self) -> bool:
        return self.mark_end > self.after

    @property
    def place(self) -> str:
        return place(self.path, self.first, self.last)


class Link(NamedTuple):
    target: str
    line: int
    image: bool = False


class Heading(NamedTuple):
    level: int
    text: str
    anchor: str
    line: int


class Span(NamedTuple):
    """A code span that is no citation."""

    text: str
    line: int


@dataclass(frozen=True)
class Page:
    name: str
    """Its path under `wiki/`, without `.md`."""
    text: str
    title: str
    """Empty if the frontmatter gives none."""
    problems: tuple[tuple[int, str], ...]
    """What is wrong with the frontmatter, by line."""
    body_start: int
    citations: tuple[Citation, ...]
    links: tuple[Link, ...]
    headings: tuple[Heading, ...]
    spans: tuple[Span, ...]
    tokens: Sequence[Token]

    @property
    def body(self) -> str:
        return self.text[self.body_start :]

    @property
    def anchors(self) -> set[str]:
        return {"_top", *(heading.anchor for heading in self.headings)}


def decode(data: bytes) -> str:
    return data.decode(errors="surrogateescape")


def encode(text: str) -> bytes:
    return text.encode(errors="surrogateescape")


def place(path: str, first: int, last: int) -> str:
    return f"{path}:{first}" if first == last else f"{path}:{first}-{last}"


def parse_place(text: str) -> tuple[str, int, int] | None:
    """Split `path:line` or `path:line-line`."""
    found = _PLACE.fullmatch(text)
    return _place_of(found) if found else None


def line_starts(text: str) -> list[int]:
    return [0, *(found.end() for found in _LINE_END.finditer(text))]


def page_files(folder: Path) -> dict[str, Path]:
    """The pages of a knowledge folder by name. Symlinks and hidden files are not pages."""
    wiki = folder / "wiki"
    found = {} if wiki.is_symlink() else {p.relative_to(wiki): p for p in wiki.rglob("*.[mM][dD]")}
    return {
        name.as_posix()[: -len(".md")]: path
        for name, path in sorted(found.items())
        if path.is_file() and not path.is_symlink()
        if not any(part.startswith(".") for part in name.parts)
    }


@cache
def parser() -> MarkdownIt:
    """The dialect that pages are read in. HTML in a page is text."""
    return MarkdownIt("commonmark", {"html": False}).enable(["table", "strikethrough"])


def read_page(name: str, data: bytes, files: Container[str] = ()) -> Page:
    """Read a page. With the repository's `files`, names such as `Makefile:3` are citations too."""
    text = decode(data)
    starts = line_starts(text)
    title, problems, body_start = _frontmatter(text, starts)
    above = bisect_right(starts, body_start) - 1
    starts.append(len(text))
    found: list[Citation | Span] = []
    links: list[Link] = []
    headings: list[Heading] = []
    scanned = None
    tokens = parser().parse(text[body_start:])
    for index, token in enumerate(tokens):
        if token.type != "inline" or not token.map:
            continue
        first, end = (above + line for line in token.map)
        if token.map != scanned:  # The cells of a table row share their line.
            scanned = token.map
            found += _scan(text, starts, max(starts[first], body_start), starts[end], files)
        links += _links(token.children or (), first + 1)
        if (opening := tokens[index - 1]).type == "heading_open":
            words = _words(token.children or ())
            anchor = _unique(slug(words), {heading.anchor for heading in headings})
            headings.append(Heading(int(opening.tag[1]), words, anchor, first + 1))
    citations = tuple(item for item in found if isinstance(item, Citation))
    spans = tuple(item for item in found if isinstance(item, Span))
    return Page(
        name,
        text,
        title,
        problems,
        body_start,
        citations,
        tuple(links),
        tuple(headings),
        spans,
        tokens,
    )


def title_of(text: str) -> str:
    """Empty if the frontmatter gives none."""
    return _frontmatter(text, line_starts(text))[0]


def looks_like_file(path: str) -> bool:
    if " " in path or "@" in path.split("/")[-1]:
        return False
    # A first folder with a dot inside it may be a host.
    is_nested = re.fullmatch(r"\.?[\w-]+/.*\.[A-Za-z]\w*", path) is not None
    return is_nested or suffix_of(path) in _FILE_SUFFIXES


def is_bare_path(path: str) -> bool:
    """Say whether a path can be cited in prose with no backticks."""
    return re.fullmatch(r"(?:[^\W_]|(?<=[^\W_])_|[./+-])+", path) is not None


def _frontmatter(text: str, starts: Sequence[int]) -> tuple[str, tuple[tuple[int, str], ...], int]:
    found = _FRONTMATTER.match(text)
    if not found:
        why = "it has no frontmatter between two `---` lines"
        why = "it is not saved as UTF-8" if "\0" in text else why
        return "", ((1, why),), int(text.startswith("\ufeff"))
    line = bisect_right(starts, found.start(1))
    try:
        fields = yaml.safe_load(found[1])
    except (yaml.YAMLError, ValueError, RecursionError) as error:
        mark = getattr(error, "problem_mark", None)
        why = f"its frontmatter is not valid YAML: {getattr(error, 'problem', 'unreadable value')}"
        return "", ((line + (mark.line if mark else 0), why),), found.end()
    title = fields.get("title") if isinstance(fields, dict) else None
    if isinstance(title, str) and title.strip():
        return title, (), found.end()
    why = "its frontmatter has no title" if title in (None, "") else "its title is not text"
    return "", ((line, why),), found.end()


def _place_of(found: re.Match[str]) -> tuple[str, int, int]:
    return (
        found["path"].removeprefix("./"),
        int(found["first"]),
        int(found["last"] or found["first"]),
    )


def _scan(
    text: str, starts: Sequence[int], begin: int, end: int, files: Container[str]
) -> Iterator[Citation | Span]:
    """markdown-it gives no offsets within a block, so its text is scanned here."""
    before: re.Match[str] | None = None
    for found in _INLINE.finditer(text, begin, end):
        line = bisect_right(starts, found.start())
        code = found["code"] or ""
        cited: re.Match[str] | None = found if found["path"] else None
        if code:
            start = found.start("code") + len(code) - len(code.lstrip())
            cited = _PLACE.fullmatch(text, start, start + len(code.strip()))
        if cited:
            path, first, last = _place_of(cited)
            start, stop = cited.start(), cited.end("last" if cited["last"] else "first")
            if not code:
                path = path.replace("\\_", "_")
                if path.startswith("_") and text.startswith("_", stop):  # Emphasis.
                    path, start = path[1:], start + 1
            if path in files or looks_like_file(path):
                is_named = before and _BEFORE_CITATION.fullmatch(text, before.end(), found.start())
                symbol = before["code"].strip() if before and is_named else ""
                after = found.end()
                mark = MARK.match(text, after, end)
                offsets = start, stop, after, mark.end() if mark else after
                yield Citation(path, first, last, symbol, line, *offsets, bool(code), (begin, end))
                before = None
                continue
        if code:
            before = found
            yield Span(code.strip(), line)


def _links(children: Sequence[Token], line: int) -> Iterator[Link]:
    for child in children:
        if child.type in ("softbreak", "hardbreak"):
            line += 1
        elif child.type == "link_open":
            yield Link(str(child.attrs["href"]), line)
        elif child.type == "image":
            yield Link(str(child.attrs["src"]), line, image=True)


def _words(children: Sequence[Token]) -> str:
    return "".join(c.content for c in children if c.type in ("text", "code_inline"))


def _unique(name: str, taken: Container[str]) -> str:
    anchor, number = name, 0
    while anchor in taken:
        number += 1
        anchor = f"{name}-{number}"
    return anchor
