"""Doc comments: finding them, and reading their prose and their JSDoc tags."""

from __future__ import annotations

import re
from collections.abc import Iterator

from trimmrog.graph.facts.builder import first_paragraph

MAX_COMMENT_LINES = 60
"""Lines of `//` comments that are searched for the start of a doc comment."""
_MARKS = re.compile(r"^[ \t]*(?:/\*+!?|//+|\*(?!/))[ \t]?|\*+/\s*\Z", re.MULTILINE)
_FIRST_TAG = re.compile(r"^\s*@\w", re.MULTILINE)
_LINK = re.compile(r"\{@link(?:code|plain)?\s+([^}]*)\}")
_FOR_TOOLS = re.compile(
    r"^\s*(?:eslint|prettier-|tslint|biome-|istanbul |[cv]8 ignore|global |<reference"
    r"|#(?:end)?region|@ts-|TODO\b|FIXME\b).*\n?",
    re.MULTILINE,
)
_LEGAL = re.compile(r"copyright|@license|\blicensed\b|SPDX-", re.IGNORECASE)
_FILE_TAG = re.compile(r"@(?:file(?:overview)?|overview|packageDocumentation)\b|@module\b.*")
_LEADING = re.compile(
    rb"""\s*(?:\#!.*|["']use\ \w+["'];?|(/\*(?s:.*?)\*/|//.*(?:\n[ \t]*//.*)*))""", re.VERBOSE
)
_NOT_A_DEFINITION = re.compile(rb"""[ \t]*\n[ \t]*\n|\s*(?:import\b|["']use |export \*|\Z)""")
_TYPED_TAG = re.compile(r"@(param|arg|argument|returns?|type|typedef|this|prop(?:erty)?)[ \t]+\{")
_TYPE_NAME = re.compile(r"""(?<![\w$."'/-])[A-Z][\w$]*""")
_TAG_NAME = re.compile(r"\s*\[?((?:[\w$.]|\[\])*)")
_JSDOC_MARKS = re.compile(r"^(?:\.\.\.|[?!])|[=?!]$|\.(?=<)|(?<=[<|(,])\s*[?!]")


def _before_spaces(data: bytes, end: int) -> int:
    while end and data[end - 1] in b" \t":
        end -= 1
    return end


def before(data: bytes, start: int) -> str:
    """The comment that ends on the line of a position, or on the line above it."""
    end = _before_spaces(data, start)
    below = data[end - 1 : end] == b"\n"
    end = _before_spaces(data, end - below)
    if data.endswith(b"*/", 0, end):
        begin = max(data.rfind(b"/*", 0, end - 2), 0)
        while begin and data[begin - 1] not in b" \t\n":  # A glob in the comment's own text.
            begin = max(data.rfind(b"/*", 0, begin), 0)
        return data[begin:end].decode(errors="replace")
    begin = end + 1
    for _ in range(MAX_COMMENT_LINES if below else 0):
        line = data.rfind(b"\n", 0, begin - 1) + 1
        if not begin or not data[line : begin - 1].lstrip().startswith(b"//"):
            break
        begin = line
    return data[begin:end].decode(errors="replace")


def summary(comment: str) -> str:
    if not comment:
        return ""
    prose = _FIRST_TAG.split(_FOR_TOOLS.sub("", _MARKS.sub("", comment)), maxsplit=1)[0]
    return first_paragraph(_LINK.sub(r"\1", prose))


def file_doc(data: bytes) -> tuple[str, int]:
    """The opening comment that speaks of the whole file, and its line."""
    position = 0
    while found := _LEADING.match(data, position):
        position = found.end()
        comment = (found[1] or b"").decode(errors="replace")
        tagged = _FILE_TAG.search(comment)
        if tagged or (_NOT_A_DEFINITION.match(data, position) and not _LEGAL.search(comment)):
            doc = summary(_FILE_TAG.sub("", comment))
            if doc and not _LEGAL.search(doc) and doc != "Module dependencies.":
                return doc, data.count(b"\n", 0, found.start(1)) + 1
    return "", 0


def _typed_tags(comment: str) -> Iterator[tuple[str, str, str]]:
    """Each tag that has a type: the tag, the type's text, and the name after it."""
    text = _MARKS.sub("", comment) if "{" in comment else ""
    end = 0
    while tag := _TYPED_TAG.search(text, end):
        depth, end = 1, tag.end()
        while depth and end < len(text):
            depth += (text[end] == "{") - (text[end] == "}")
            end += 1
        name = _TAG_NAME.match(text, end)
        yield tag[1], text[tag.end() : end - 1], name[1] if name else ""


def types_in(comment: str) -> dict[str, str]:
    """A comment's types: by parameter, by its position ("@0"), and as "@returns" or "@type"."""
    found: dict[str, str] = {}
    params = []
    for tag, text, name in _typed_tags(comment):
        if tag in ("param", "arg", "argument"):
            params.append((name, text))
        else:
            found["@returns" if tag == "return" else f"@{tag}"] = text
    for at, (name, text) in enumerate(_nested(params)):
        found[name] = found[f"@{at}"] = text
    return found


def typedefs(comment: str) -> list[tuple[str, str]]:
    """The name and type of each `@typedef`, with its `@property` tags."""
    named, owner = [], ""
    for tag, text, name in _typed_tags(comment):
        if tag == "typedef":
            named.append((owner := name, text))
        elif tag.startswith("prop"):
            named.append((f"{owner}.{name}", text))
    return _nested(named)


def _nested(named: list[tuple[str, str]], prefix: str = "") -> list[tuple[str, str]]:
    """Give `options` the object type that is spelled out by `options.mailer` and its like."""
    found = []
    for path, text in named:
        if path.startswith(prefix) and (name := path[len(prefix) :]) and "." not in name:
            inside = [each for each in named if each[0].startswith(f"{path}.")]
            members = [f"{k}: {as_typescript(v)}" for k, v in _nested(inside, f"{path}.")]
            found.append((name, f"{{{', '.join(members)}}}" if members else text))
    return found


def as_typescript(text: str) -> str:
    """A type as TypeScript would write it. What it cannot say at all is `any`."""
    text = _JSDOC_MARKS.sub("", text.strip())
    return "any" if not text or "function(" in text.replace(" ", "") else text.replace("*", "any")


def type_names(comment: str) -> Iterator[tuple[int, str]]:
    """The names in a comment's types that may be the project's, each with its line from 0."""
    for below, line in enumerate(comment.split("\n")):
        for _, text, _ in _typed_tags(line):
            yield from ((below, name) for name in _TYPE_NAME.findall(text))
