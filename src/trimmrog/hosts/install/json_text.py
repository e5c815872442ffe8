"""Editing valid JSON as text, so that every byte outside the edit stays. It may have comments."""

from __future__ import annotations

import json
import re
from dataclasses import dataclass
from typing import Any

Route = tuple[str | int, ...]
"""The keys and indexes that lead from the top to a value."""

_DECODER = json.JSONDecoder()
_GAP = re.compile(r"[\ufeff \t\r\n,:]*")
_STRING_OR_COMMENT = re.compile(r'"(?:[^"\\]|\\.)*"|(//[^\r\n]*|/\*[\s\S]*?\*/)')
_INDENT = re.compile(r"[ \t]*")


@dataclass(frozen=True)
class _Member:
    key: str | int
    start: int
    """Where its key begins, or in an array its value."""
    value: int
    end: int


def uncommented(text: str) -> str:
    """The text with spaces for its comments, so that every position stays."""
    return _STRING_OR_COMMENT.sub(lambda m: re.sub(r"[^\n]", " ", m[0]) if m[1] else m[0], text)


def comments(text: str) -> list[str]:
    return list(filter(None, _STRING_OR_COMMENT.findall(text)))


def value_at(text: str, route: Route) -> Any:
    return json.loads(uncommented(source(text, route)))


def source(text: str, route: Route) -> str:
    member = _find(text, route)
    return text[member.value : member.end]


def replace(text: str, route: Route, new_source: str) -> str:
    member = _find(text, route)
    return text[: member.value] + new_source + text[member.end :]


def append(text: str, route: Route, value: object, key: str | None = None) -> str:
    """Add a last member to an array or (with `key`) an object, laid out like its neighbours."""
    parent = _find(text, route)
    members = _members(text, parent)
    newline = _newline(text)
    first_indent = re.search(r"\n([ \t]+)\S", uncommented(text))
    step = first_indent[1] if first_indent else "  "
    label = "" if key is None else f"{json.dumps(key)}: "

    def laid_out(margin: str) -> str:
        lines = json.dumps(value, indent=step).split("\n")
        return newline + margin + label + (newline + margin).join(lines)

    if not members:
        margin = _margin(text, parent.value)
        remarks = text[parent.value + 1 : parent.end - 1].rstrip()
        inside = remarks + laid_out(margin + step) + newline + margin
        return text[: parent.value + 1] + inside + text[parent.end - 1 :]
    last = members[-1]
    if "\n" in text[parent.value : members[0].start]:
        added = laid_out(_margin(text, last.start))
    else:
        added = f" {label}{json.dumps(value)}"
    return f"{text[: last.end]},{added}{text[last.end :]}"


def remove(text: str, route: Route) -> str:
    """Take a member out, with the comma and space that `append` put before it. Comments stay."""
    parent, member = _find(text, route[:-1]), _find(text, route)
    members = _members(text, parent)
    if place := members.index(member):
        start, end = members[place - 1].end, member.end
    elif len(members) > 1:
        start, end = member.start, members[1].start
    else:
        start, end = parent.value + 1, parent.end - 1
    kept = "".join(f" {comment}{_newline(text)}" for comment in comments(text[start:end]))
    return text[:start] + kept + text[end:]


def _newline(text: str) -> str:
    return "\r\n" if "\r\n" in text else "\n"


def _find(text: str, route: Route) -> _Member:
    text = uncommented(text)
    start = _skip(text, 0)
    member = _Member("", start, start, _DECODER.raw_decode(text, start)[1])
    for key in route:
        # Of two equal keys the last counts, as for every reader of these files.
        member = {each.key: each for each in _members(text, member)}[key]
    return member


def _members(text: str, parent: _Member) -> list[_Member]:
    text = uncommented(text)
    members: list[_Member] = []
    start = _skip(text, parent.value + 1)
    while start < parent.end - 1:
        key, value = len(members), start
        if text[parent.value] == "{":
            key, after = _DECODER.raw_decode(text, start)
            value = _skip(text, after)
        end = _DECODER.raw_decode(text, value)[1]
        members.append(_Member(key, start, value, end))
        start = _skip(text, end)
    return members


def _skip(text: str, position: int) -> int:
    gap = _GAP.match(text, position)
    return gap.end() if gap else position


def _margin(text: str, position: int) -> str:
    indent = _INDENT.match(text, text.rfind("\n", 0, position) + 1)
    return indent[0] if indent else ""
