"""Which lines of a file a tool or a command shows."""

from __future__ import annotations

import re

from trimmrog.shards.brief_store import read_file

DEFAULT_LINES = 10
"""What `head` and `tail` print unless told."""

_SED_PRINT = r"([1-9]\d{0,8})(?: *, *(\$|\+?\d{1,9}))? *p"
_AWK_BOUNDS = r"NR *(>=?|==) *(\d{1,9})(?: *(?:&&|,) *NR *(<=?|==) *(\d{1,9}))?"


def all_lines(path: str) -> range:
    """The numbers of a file's lines. One that cannot be read has none."""
    try:
        data = read_file(path)
    except OSError:
        return range(0)
    return range(1, data.count(b"\n") + 1 + (not data.endswith(b"\n")))


def is_part(path: str, spans: list[range]) -> bool:
    """Do these lines leave some of the file out?"""
    return bool(spans) and all_lines(path) not in spans


def text_of(path: str, spans: list[range]) -> str:
    """Raises OSError if the file cannot be read."""
    lines = read_file(path).decode(errors="replace").split("\n")
    return "\n".join(line for span in spans for line in lines[span.start - 1 : span.stop - 1])


def of_tool(path: str, arguments: dict[str, object]) -> list[range]:
    """The lines that a read tool was asked for."""
    span = arguments.get("view_range")
    ends = span if isinstance(span, list) and len(span) == 2 else None
    first, last = ends or (arguments.get("start_line"), arguments.get("end_line"))
    start = _number(first) or _number(arguments.get("offset")) or 1
    limit = _number(arguments.get("limit"))
    return [all_lines(path)[start - 1 : _number(last) or (limit and start - 1 + limit)]]


def _number(value: object) -> int | None:
    """Models also write numbers as text."""
    return int(str(value)) or None if re.fullmatch(r"[0-9]{1,9}", str(value)) else None


def of_command(program: str, arguments: list[str], given: list[range]) -> list[range]:
    """The lines that a program lets through: all that it is given, unless it is known to pick."""
    if len(given) != 1:
        return given
    if program in ("head", "tail"):
        parts = _end(program, " ".join(arguments))
    elif program == "sed" and {"-n", "-ne", "-nE", "--quiet"}.intersection(arguments):
        parts = _printed(arguments)
    else:
        parts = _records(arguments) if program == "awk" else []
    return [given[0][part] for part in parts] or given


def _end(program: str, arguments: str) -> list[slice]:
    if re.search(r"(?:^| )(?:-c|--bytes)", arguments):
        return []
    option = re.search(r"(?:^| )(?:-n ?|--lines[= ]|-)([+-]?)(\d{1,9})(?: |$)", arguments)
    sign, count = (option[1], int(option[2])) if option else ("", DEFAULT_LINES)
    if program == "head":
        return [slice(-count or None) if sign == "-" else slice(count)]
    if sign == "+":
        return [slice(max(count - 1, 0), None)]
    return [slice(-count, None) if count else slice(0)]


def _printed(arguments: list[str]) -> list[slice]:
    parts = []
    for command in re.split(r"[;\n]", ";".join(arguments)):
        if found := re.fullmatch(_SED_PRINT, command.strip()):
            first, last = int(found[1]), found[2] or found[1]
            stop = None if last == "$" else max(int(last) + first * last.startswith("+"), first)
            parts.append(slice(first - 1, stop))
    return parts


def _records(arguments: list[str]) -> list[slice]:
    parts = []
    for above, first, below, last in re.findall(_AWK_BOUNDS, " ".join(arguments)):
        stop = int(last) - (below == "<") if last else int(first) if above == "==" else None
        parts.append(slice(max(int(first) - (above != ">"), 0), stop))
    return parts
