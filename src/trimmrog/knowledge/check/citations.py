"""Whether a citation is true of one version of the code, whatever it was pinned to."""

from __future__ import annotations

import re

from trimmrog.graph.model import INHERITS
from trimmrog.knowledge.check.findings import Finding, Kind
from trimmrog.knowledge.check.tokens import Code
from trimmrog.knowledge.check.versions import Versions
from trimmrog.knowledge.markdown.pages import Citation, looks_like_file
from trimmrog.text import counted

MAX_SUGGESTIONS = 3

_NAME = r"#?(?:[^\W\d]|\$)[\w$]*"
_SYMBOL = re.compile(rf"(?:new |[@*&.])?((?:{_NAME}(?:\.|::))*{_NAME})(?:[(<\[].*[)>\]])?")


def fault(page: str, cited: Citation, versions: Versions, commit: str = "") -> Finding | None:
    def finding(kind: Kind, message: str, fix: str) -> Finding:
        return Finding(page, cited.line, kind, message, fix, f"{cited.symbol} {cited.place}")

    code = versions.code(cited.path, commit)
    if code is None:
        tail = "/" + cited.path.rpartition("/")[2].lower()
        alike = sorted(path for path in versions.files if f"/{path.lower()}".endswith(tail))
        hint = f", such as {' or '.join(alike[:MAX_SUGGESTIONS])}" if alike else ""
        fix = f"Cite a committed file by its path from the repository's root{hint}."
        return finding("citation", f"{cited.place} names no file.", fix)
    if not 1 <= cited.first <= cited.last <= len(code.lines):
        size = counted(len(code.lines), "line")
        why = "runs backwards" if cited.first > cited.last else f"is outside the file's {size}"
        return finding("citation", f"{cited.place} {why}.", "Cite lines that exist.")
    names = names_in(cited.symbol, versions)
    if names and not _is_there(names, cited, code, versions):
        homes = sorted(versions.graph.named(names[-1]), key=lambda home: home[0] != cited.path)
        places = [f"{s.name} is at {path}:{s.line}" for path, s in homes[:MAX_SUGGESTIONS]]
        fix = f"Correct the name or the line{': ' if places else ''}{', '.join(places)}."
        message = f"`{cited.symbol}` is neither defined nor used at {cited.place}."
        return finding("symbol", message, fix)
    return None


def names_in(symbol: str, versions: Versions) -> list[str]:
    """The parts of a qualified name; none for a flag, a file or an expression."""
    found = _SYMBOL.fullmatch(symbol)
    if not found or symbol in versions.files:
        return []
    return [] if looks_like_file(symbol) else re.split(r"\.|::", found[1])


def _is_there(names: list[str], cited: Citation, code: Code, versions: Versions) -> bool:
    *qualifiers, name = names
    if code is versions.code(cited.path):
        for symbol in versions.graph.symbols(cited.path).values():
            if symbol.short_name == name and cited.first <= symbol.line <= cited.last:
                owners = symbol.name.split(".")[:-1]
                if not (qualifiers and owners) or _may_own(qualifiers[-1], owners, versions):
                    return True
                if cited.first == cited.last:
                    return False
    tokens = code.tokens
    start, end = tokens.on(cited.first, cited.last)
    # Every line of a definition is a place where it is defined, its doc comment included.
    for held in tokens.statements:
        is_inside = tokens.lines[held.start] <= cited.first <= tokens.lines[held.end - 1]
        if is_inside and held.is_definition and held.scope.rpartition(".")[2] == name:
            return True
    if start == end:
        text = " ".join(code.lines[cited.first - 1 : cited.last])
    else:
        around = tokens.around(start)
        if around and not any(around.start < s.start < around.end for s in tokens.statements):
            start, end = min(start, around.start), max(end, around.end)  # One wrapped statement.
        text = " ".join(tokens.texts[start:end])
    is_module = name in re.split(r"[/.]", cited.path)[:-1] and cited.first == 1
    return is_module or bool(re.search(rf"(?<!\w){re.escape(name)}(?!\w)", text))


def _may_own(qualifier: str, owners: list[str], versions: Versions) -> bool:
    """A member is also named through a variable, or a type that inherits it."""
    if qualifier in owners or not qualifier[0].isupper():
        return True
    return any(
        edge.kind is INHERITS and edge.source == symbol.key
        for path, symbol in versions.graph.named(qualifier)
        for edges in versions.graph.outgoing(path).values()
        for edge in edges
    )
