"""What a project says of itself, in its README and its package metadata."""

from __future__ import annotations

import html
import re
from collections.abc import Iterator
from typing import NamedTuple

from trimmrog.knowledge.wiki.project_files import ProjectFiles, blank
from trimmrog.repo.sources import Source

MAX_QUOTE_CHARS = 600
MIN_PARAGRAPH_WORDS = 4

_MANIFESTS = (
    ("pyproject.toml", "project", "scripts"),
    ("pyproject.toml", "tool.poetry", "scripts"),
    ("package.json", "", "bin"),
    ("Cargo.toml", "package", ""),
    ("Cargo.toml", "workspace.package", ""),
    ("composer.json", "", ""),
)
_ADVERT = re.compile(
    r"(?i)\bsponsor(?:s|ed|ship)?\b|\bdonat(?:e|ions?)\b|special thanks|we(?:'re| are) hiring"
    r"|\bstar (?:us|this)\b|\bjoin (?:our|us)\b|opencollective|patreon"
    r"|^\W*(?:please (?:refer|see)|check out|follow us|read (?:the|our)|looking for)\b"
)
_INTRODUCTION = re.compile(
    r"(?i)\b(?:intro\w*|about|overview|what|why|description|summary|synopsis)\b"
)
_FEATURES = re.compile(r"(?i)\bfeatures\b")
_PICTOGRAM = re.compile("[\u2600-\u27bf\ufe0f\u200d\U0001f000-\U0001faff]")
_HIDDEN = re.compile(
    r"<!--.*?(?:-->|\Z)|^(```|~~~).*?(?:^\1|\Z)|\A---\n.*?^---$|<(h\d|style|script)\b.*?(?:</\2>|\Z)",
    re.S | re.M | re.I,
)
_HEADING = re.compile(r"^#{1,6} (?P<a>.*)$|^(?:(?P<b>.+)\n)?([-=~*^#])\3{2,}[ \t]*$", re.M)
_NOT_PROSE = re.compile(
    r"\s*(?:\.\. |import .* from |\{[%{/]|!!! |[|:]|[-*+] |\d+\. |\[[^\]]+\]:|> *(?:\[!|\*\*))"
)
_IMAGE = re.compile(r"!\[[^\[\]]*\](?:\([^()]*\)|\[[^\[\]]*\])")
_LINK = re.compile(r"\[([^\[\]]*)\](?:\([^()]*\)|\[[^\[\]]*\])")
_TAG = re.compile(
    r"</?(?:a|b|br|center|code|details|div|em|font|hr|i|img|kbd|li|p|picture|small|source|span|strong"
    r"|su[bp]|summary|table|t[dhr]|tbody|u|ul|video)\b[^<>]*>|^[ \t]*</?[A-Z]\w*\b[^<>]*>",
    re.I | re.M,
)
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


def readme(files: ProjectFiles, folder: str) -> Quote | None:
    """How a folder's README opens. `folder` ends in a slash, or is empty for the root."""
    paths = files.named(r"readme(?:\.(?:md|rst|markdown|txt))?", None)
    own = sorted(
        (p for p in paths if "/" not in p.removeprefix(folder) and p.startswith(folder)),
        key=_bare_last,
    )
    return next(filter(None, (opening(files, files.followed(path)) for path in own)), None)


def _bare_last(path: str) -> tuple[bool, str]:
    return path.lower().endswith("readme"), path.lower()


def heading(text: str) -> tuple[str, int]:
    """A document's title, and its line."""
    front = re.match(r"(---\n(?:(?!---).*\n)*?)title:[ \t]*(.+)", text)
    if front:
        return plain(front[2].strip("\"' ")), front[1].count("\n") + 1
    text = _HIDDEN.sub(blank, text)
    for found in _HEADING.finditer(text):
        if words := _words(found["a"] or found["b"] or ""):
            if any(map(_is_prose, text[: found.start()].split("\n\n"))):
                break  # It heads only a later section.
            return words, text.count("\n", 0, found.start()) + 1
    return "", 1


def opening(files: ProjectFiles, path: str) -> Quote | None:
    """The first prose under the title or an introduction, or else a list of features.

    Prose under another heading tells how to do something, not what the thing is.
    """
    text = _HIDDEN.sub(blank, files.text(path))
    titles = [
        (found.start(), found["a"] or found["b"])
        for found in _HEADING.finditer(text)
        if found["a"] or found["b"]
    ]
    lines = [(text.count("\n", 0, at) + 1, title) for at, title in titles]
    text = _HEADING.sub(blank, text)
    features, line, at = None, 1, 0
    for block in re.finditer(r"(?:^.*\S.*\n?)+", text, re.M):
        line, at = line + text.count("\n", at, block.start()), block.start()
        above = [title for start, title in lines if start < line]
        under = above[-1] if above else ""
        if _ADVERT.search(block[0]) or _ADVERT.search(_words(under)):
            continue
        if _is_prose(block[0]) and (len(above) < 2 or _INTRODUCTION.search(under)):
            return Quote(_words(block[0]), path, line)
        if not features and _FEATURES.search(under):
            items = [_words(item).rstrip(".") for item in re.findall(r"(?m)^[-*+] +(.+)", block[0])]
            features = Quote(plain(". ".join(items) + "."), path, line) if items else None
    return features


def _words(text: str) -> str:
    shown = _TAG.sub("", _IMAGE.sub("", re.sub(r"^> ?(?:#+ )?", "", text, flags=re.M)))
    return plain(_PICTOGRAM.sub("", html.unescape(shown)))


def _is_prose(block: str) -> bool:
    if _NOT_PROSE.match(block) or (block.startswith("    ") and "<" not in block):
        return False
    # Rows of badges and of links to translations have few words of their own.
    unlinked = re.sub(r"<a\b.{0,500}?</a>", "", _LINK.sub("", _IMAGE.sub("", block)), flags=re.S)
    letters = re.findall(r"[\u3040-\u9fff]|[^\W\d_]{2,}", _TAG.sub("", unlinked))
    return len(letters) >= MIN_PARAGRAPH_WORDS and not re.search(r'\]\(|\w="', _words(block))


def read_metadata(source: Source, folder: str = "") -> About:
    """Read the first package file that describes something."""
    files = ProjectFiles(source)
    module = _GO_MODULE.search(files.text(f"{folder}go.mod"))
    found = [_about(files, folder + name, table, key) for name, table, key in _MANIFESTS]
    names = [*([module[1]] if module else []), *(about.name for about in found)]
    telling = (about for about in found if about.description or about.commands)
    about = next(telling, None) or next(
        _described(files, source, folder), About(next(filter(None, names), ""))
    )
    return about._replace(problems=tuple(files.problems.values()))


def _described(files: ProjectFiles, source: Source, folder: str) -> Iterator[About]:
    """The manifests that are XML or code. Of several in one folder, none speaks for it."""
    endings = ("pom.xml", ".csproj", ".gemspec")
    paths = [p for p in source.paths() if p.endswith(endings) and p.startswith(folder)]
    paths = [path for path in paths if "/" not in path.removeprefix(folder)]
    for path in paths if len(paths) == 1 else ():
        name, text, line = path.removeprefix(folder).rpartition(".")[0], "", 1
        if path.endswith(".gemspec"):
            row = r"""^[ \t]*\w+\.(?:summary|description)[ \t]*=[ \t]*(["'])(.+)\1"""
            line, text = next(((n, found[2]) for n, found in files.matches(path, row)), (1, ""))
        else:
            root = files.xml(path)
            name = root.findtext("{*}artifactId", name).strip()
            text = root.findtext("{*}description") or root.findtext("*/{*}Description") or ""
            line = next((n for n, _ in files.matches(path, "<[dD]escription>")), 1)
        # What a build would fill in is not known.
        if plain(text) and not re.search(r"[$#][{(]", name + text):
            yield About(name, Quote(plain(text), path, line))


def _about(files: ProjectFiles, path: str, table: str, commands_key: str) -> About:
    fields = {key: text for key, text in files.table(path, table).items() if isinstance(text, str)}
    name, description = fields.get("name", ""), plain(fields.get("description", ""))
    if path.endswith("composer.json"):
        name = name.rpartition("/")[2]
    inner = f"{table}.{commands_key}"
    programs = files.table(path, inner) or {name: fields.get(commands_key)}
    commands = tuple(
        Command(program, target, path, files.line(path, inner, program))
        for program, target in programs.items()
        if commands_key and program and isinstance(target, str)
    )
    line = files.line(path, table, "description")
    return About(name, Quote(description, path, line) if description else None, commands)
