"""Writing Markdown in which the repository's text stays text."""

from __future__ import annotations

import json
import re
import unicodedata
from collections.abc import Iterable, Sequence

_MARKUP = re.compile(
    r"""[\\`*\[\]<>|~$]
    | (?<![^\W_])_ | _(?![^\W_])  # Inside a word, an underscore is plain.
    | &(?=\S) | :(?=[\w:/])       # Entities; Starlight's directives, and bare addresses.
    | ^[-+=\#]""",
    re.X,
)
_LIST_NUMBER = re.compile(r"^(\d+)([.)])(?= |$)")


def printable(text: str) -> str:
    """Replace controls, direction marks and the bytes of a name that is not UTF-8."""
    hidden = ("Cc", "Cf", "Cs", "Zl", "Zp")
    if text.isprintable():
        return text
    return "".join("\ufffd" if unicodedata.category(char) in hidden else char for char in text)


def escape(text: str) -> str:
    """Return text, on one line, that shows as it is anywhere in a page."""
    escaped = _MARKUP.sub(r"\\\g<0>", printable(" ".join(text.split())))
    return _LIST_NUMBER.sub(r"\1\\\2", escaped)


def code(text: str) -> str:
    text = printable(text)
    if "`" not in text:
        return f"`{text}`"
    fence = "`" * (max(map(len, re.findall("`+", text)), default=0) + 1)
    return f"{fence} {text} {fence}"


def cite(path: str, line: int, symbol: str = "") -> str:
    place = code(f"{path}:{line}")
    return f"{code(symbol)} {place}" if symbol else place


def link(text: str, page: str, origin: str) -> str:
    """Link to a page from the page `origin`. Each is served as a folder, the index as the root."""
    up = "./" if origin == "index" else "../"
    return f"[{escape(text)}]({up}{'' if page == 'index' else f'{page}/'})"


def table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    """Lay out cells that are Markdown already, leaving out empty columns."""
    columns = [column for column in zip(header, *rows, strict=True) if any(column[1:])]
    # In a table, a bar ends the cell even inside backticks.
    cells = [[re.sub(r"(?<!\\)\|", r"\\|", c) for c in row] for row in zip(*columns, strict=True)]
    lines = [cells[0], ["---"] * len(columns), *cells[1:]] if cells else []
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def bullets(items: Iterable[str]) -> str:
    return "\n".join(f"- {item}" for item in items)


def section(title: str, *blocks: str) -> str:
    """Return a heading with its blocks, or nothing if they are all empty."""
    return "\n\n".join((f"## {title}", *filter(None, blocks))) if any(blocks) else ""


def page(title: str, *blocks: str) -> str:
    front = f"---\ntitle: {json.dumps(printable(title), ensure_ascii=False)}\n---"
    return "\n\n".join((front, *filter(None, blocks))) + "\n"
