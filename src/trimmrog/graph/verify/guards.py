"""Lines whose author expects them to fail."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence

_WAIVED = re.compile(r"@ts-(?:expect-error|ignore)|type: ignore|@phpstan-ignore|\bexpectError\(")
_GUARD = re.compile(
    r"\b(?:except|rescue|catch|suppress|raises|assertRaises\w*|assert_raises|raise_error)\b.*"
    r"\b(?:Import|ModuleNotFound|Attribute|Type|Name|Argument|NoMethod|Load|Validation)Error\b"
    r"|\b(?:hasattr|function_exists|method_exists|class_exists)\(|\b(?:respond_to|defined)\?"
    r"|\btypeof .*[!=]=="
)


def is_expected(lines: Sequence[str], number: int) -> bool:
    """Is the line waived for a type checker, or in a block that tests for or catches its fault?"""
    if not 0 < number <= len(lines):
        return False
    line, above = lines[number - 1], lines[: number - 1][::-1]
    is_comment = bool(above) and above[0].lstrip().startswith(("//", "#", "/*", "{/*"))
    if _WAIVED.search(line + above[0] if is_comment else line):
        return True
    around = line, _outer(line, above), _outer(line, lines[number:])
    return any(map(_GUARD.search, around[: 3 if around[1].lstrip()[:3] in ("try", "beg") else 2]))


def _outer(line: str, others: Iterable[str]) -> str:
    """The first of some lines that is indented less than one."""
    return next((o for o in others if o.strip() and _indent(o) < _indent(line)), "")


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip())
