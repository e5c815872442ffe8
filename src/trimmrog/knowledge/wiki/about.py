"""What a project says of itself, in its README and its package metadata."""

from __future__ import annotations

import html
import io
import json
import re
import tomllib
from collections.abc import Iterator
from typing import Any, NamedTuple

from trimmrog.repo.sources import Source

MAX_FILE_BYTES = 500_000
MAX_QUOTE_CHARS = 600
MIN_PARAGRAPH_WORDS = 4

_READMES = ("readme.md", "readme.rst", "readme.markdown", "readme.txt", "readme")
_HIDDEN = re.compile(
    r"<!--.*?(?:-->|\Z)|^(```|~~~).*?(?:^\1|\Z)|\A---\n.*?^---$|<(h\d|style|script)\b.*?(?:</\2>|\Z)",
    re.S | re.M | re.I,
)
_HEADING = re.compile(r"^#{1,6} .*$|^(?:.+\n)?([-=~*^#])\1{2,}[ \t]*$", re.M)
_NOT_PROSE = re.compile(r"\s*(?:\.\. |[|:]|[-*+] |\d+\. |\[[^\]]+\]:|> *(?:\[!|\*\*))")
_IMAGE = re.compile(r"!\[[^\[\]]*\](?:\([^()]*\)|\[[^\[\]]*\])")
_LINK = re.compile(r"\[([^\[\]]*)\](?:\([^()]*\)|\[[^\[\]]*\])")
_TAG = re.compile(r"</?(?:a|b|br|div|em|i|img|p|picture|source|span|strong|code)\b[^<>]*>", re.I)
# The last step of the module's path, before any major version.
_GO_MODULE = re.compile(
    r'^[ \t]*module[ \t]+"?(?:[^\s"/]+/)*?([^\s"/]+?)(?:[/.]v\d+)?"?[ \t]*(?://|$)', re.M
)
_INLINE = (
    (_LINK, r"\1"),
    (re.compile(r"\{@link(?:code)? ([^{}|]+)(?:\|[^{}]*)?\}"), r"\1"),
    (re.compile(r"`([^`<]+) <[^`>]+>`_+"), r"\1"),
    (re.compile(r"(?::[\w:]{1,20}:)?``?~?([^`]+)``?_?"), r"\1"),
    (re.compile(r"(?<!\w)(\*\*?|_)(?=[^\W_])([^*_]+)(?<=\S)\1(?!\w)"), r"\2"),
)


class Quote(NamedTuple):
    """The repository's own words, as plain text, and where they stand."""

    text: str
    path: str
    line: int
    symbol: str = ""


class Command(NamedTuple):
    """A program that installing the package provides."""

    name: str
    target: str
    path: str
    line: int


class About(NamedTuple):
    name: str = ""
    description: Quote | None = None
    commands: tuple[Command, ...] = ()
    problems: tuple[str, ...] = ()


def plain(text: str) -> str:
    """Take the inline markup of Markdown, reStructuredText and JSDoc off a paragraph."""
    text = " ".join(text[: MAX_QUOTE_CHARS * 10].split())
    for pattern, replacement in _INLINE:
        text = pattern.sub(replacement, text)
    return shorten(text, MAX_QUOTE_CHARS)


def shorten(text: str, limit: int) -> str:
    """Cut text after its last sentence that fits, or else after a word."""
    if len(text) <= limit:
        return text
    ends = [match.end() for match in re.finditer(r"(?<!\.\w)[.!?](?= [A-Z])", text[: limit + 2])]
    return text[: ends[-1]] if ends else f"{text[:limit].rsplit(' ', 1)[0]}…"


def summary(text: str, limit: int) -> str:
    """The start of a doc comment, as plain text."""
    return shorten(plain(text), limit)


class Readmes:
    """The opening paragraphs of a source's READMEs."""

    def __init__(self, source: Source) -> None:
        self._source = source
        self._paths = {p.lower(): p for p in source.paths() if "readme" in p.lower()}

    def opening(self, folder: str) -> Quote | None:
        """`folder` ends in a slash, or is empty for the root."""
        for name in _READMES:
            path = self._paths.get(f"{folder.lower()}{name}")
            for line, text in _paragraphs(_text(self._source, path)) if path else ():
                return Quote(text, path or "", line)
        return None


def _paragraphs(text: str) -> Iterator[tuple[int, str]]:
    for pattern in (_HIDDEN, _HEADING):
        text = pattern.sub(lambda match: "\n" * match[0].count("\n"), text)
    for block in re.finditer(r"(?:^.*\S.*\n?)+", text, re.M):
        if _NOT_PROSE.match(block[0]) or (block[0].startswith("    ") and "<" not in block[0]):
            continue
        shown = _IMAGE.sub("", re.sub(r"^> ?", "", block[0], flags=re.M))
        # Rows of badges and of links to translations have few words of their own.
        unlinked = _TAG.sub("", re.sub(r"<a\b.{0,500}?</a>", "", _LINK.sub("", shown), flags=re.S))
        letters = re.findall(r"[\u3040-\u9fff]|[^\W\d_]{2,}", unlinked)
        if len(letters) >= MIN_PARAGRAPH_WORDS:
            line = text.count("\n", 0, block.start()) + 1
            yield line, plain(html.unescape(_TAG.sub("", shown)))


def read_metadata(source: Source, folder: str = "") -> About:
    """Read the first package file that describes something."""
    problems = []
    module = _GO_MODULE.search(_text(source, f"{folder}go.mod"))
    names = [module[1]] if module else []
    for name, parse, tables, commands_key in (
        ("pyproject.toml", tomllib.loads, ("project", "tool.poetry"), "scripts"),
        ("package.json", json.loads, ("",), "bin"),
    ):
        text = _text(source, folder + name)
        try:
            document = parse(text)
        except (ValueError, RecursionError) as error:
            if text.strip():
                problems.append(f"{folder}{name} does not parse, so the wiki lacks it: {error}")
            continue
        for table in tables:
            about = _about(_table(document, table), commands_key, folder + name, text)
            if about.description or about.commands:
                return about._replace(problems=tuple(problems))
            names.append(about.name)
    return About(next(filter(None, names), ""), problems=tuple(problems))


def _table(document: Any, dotted: str) -> dict[str, Any]:
    for key in filter(None, dotted.split(".")):
        document = document.get(key) if isinstance(document, dict) else None
    return document if isinstance(document, dict) else {}


def _about(table: dict[str, Any], commands_key: str, path: str, text: str) -> About:
    def line(key: str, after: int = 0) -> int:
        pattern = re.compile(rf"""(?<![\w.-])["']?{re.escape(key)}["']?[ \t]*[=:\]]""")
        start = sum(len(row) + 1 for row in text.split("\n")[: max(after - 1, 0)])
        match = pattern.search(text, start)
        return text.count("\n", 0, match.start()) + 1 if match else max(after, 1)

    fields = {key: value for key, value in table.items() if isinstance(value, str)}
    name, description = fields.get("name", ""), plain(fields.get("description", ""))
    programs = _table(table, commands_key) or {name: fields.get(commands_key)}
    heading = re.search(rf"\b{commands_key}\b", text)
    start = text.count("\n", 0, heading.start()) + 1 if heading else 0
    commands = tuple(
        Command(program, target, path, line(program, start))
        for program, target in programs.items()
        if program and isinstance(target, str)
    )
    quote = Quote(description, path, line("description")) if description else None
    return About(name, quote, commands)


def _text(source: Source, path: str) -> str:
    entry = source.entry(path)
    if entry is None or entry.symlink or entry.size > MAX_FILE_BYTES:
        return ""
    return io.TextIOWrapper(io.BytesIO(source.read(path)), "utf-8-sig", "replace").read()
