"""`reflect.log`: a TSV with a row for each cycle.

A line that is no row of ours (a torn one, or one by the original tool) is kept and not parsed.
"""

from __future__ import annotations

import itertools
import os
import re
from collections.abc import Iterable
from dataclasses import dataclass, fields
from datetime import UTC, datetime
from pathlib import Path

from trimmrog.system.files import read_regular, write_if_changed
from trimmrog.text import clipped, printable

FILE_NAME = "reflect.log"
MAX_ROWS = 2000
"""Past this, the older half is dropped."""
MAX_CELL_CHARACTERS = 500
KILLED = "killed"

_NOT_FAILURES = ("done", "idle", "skipped")
_EMPTY = "-"
_UNKNOWN = "unknown"
_FLAG = "flags="
_TORN = b"\t[torn]" * 2
"""Ends a torn line. It leaves a word where a number belongs, or too many cells."""
_SPECIAL_TO_SPREADSHEETS = ("=", "+", "-", "@", '"', "'")
_NUMBER = r"\d{1,15}(?:\.\d+)?"
_ROW = re.compile(
    rf"\d{{4}}-\d\d-\d\dT[\d:]{{8}}Z(?:\t[^\t]*){{3}}\t(?:{_NUMBER}|{_UNKNOWN})\t\d{{1,18}}"
    rf"\t{_NUMBER}(?:\t(?!\[torn]$)[^\t]*){{4}}"
)


@dataclass(frozen=True)
class Row:
    time: float
    """In seconds since the epoch."""
    trigger: str
    range: str
    agent: str
    cost: float | None
    """In dollars; None if the price is not known."""
    tokens: int
    seconds: float
    stop: str
    flags: tuple[str, ...] = ()
    commit: str = ""
    """The knowledge commit, if there was one."""
    detail: str = ""
    """Why a cycle failed or was skipped, and the fix."""

    @property
    def failed(self) -> bool:
        return self.stop not in _NOT_FAILURES


HEADER = "\t".join(field.name for field in fields(Row))


def append(folder: Path, row: Row) -> None:
    """Add a row. Hold the folder's lock."""
    path = folder / FILE_NAME
    old = read_regular(path) or b""
    new = b""
    if old and not old.endswith(b"\n"):
        new += b"\n" if _is_whole(old) else _TORN + b"\n"
    if HEADER.encode() not in old:
        new += f"{HEADER}\n".encode()
    new += f"{_line(row)}\n".encode()
    lines = (old + new).split(b"\n")
    ours = [number for number, line in enumerate(lines) if _ROW.fullmatch(_text(line))]
    if len(ours) > MAX_ROWS:
        dropped = set(ours[: -(MAX_ROWS // 2)])
        write_if_changed(path, b"\n".join(x for n, x in enumerate(lines) if n not in dropped))
        return
    # Appending in place lets `tail -f` follow.
    with path.open("ab") as file:
        file.write(new)
        file.flush()
        os.fsync(file.fileno())


def recent(folder: Path, n: int) -> list[Row]:
    """Return the last `n` rows, oldest first. Needs no lock."""
    data = read_regular(folder / FILE_NAME) or b""
    lines = data.split(b"\n")
    if not _is_whole(data):
        lines.pop()
    rows = (row for line in reversed(lines) if (row := _parse(_text(line))))
    return list(itertools.islice(rows, n))[::-1]


def as_text(rows: Iterable[Row]) -> str:
    """Give rows as the file holds them, under the header."""
    return "".join(f"{line}\n" for line in (HEADER, *map(_line, rows)))


def _is_whole(data: bytes) -> bool:
    """Some editors strip the last line break. A row that ends in an empty cell lacks no more."""
    return data.endswith((b"\n", f"\t{_EMPTY}".encode()))


def _text(line: bytes) -> str:
    return line.decode("utf-8-sig", "replace").removesuffix("\r")


def _line(row: Row) -> str:
    cells = (
        datetime.fromtimestamp(row.time, UTC).strftime("%Y-%m-%dT%H:%M:%SZ"),
        *map(_cell, (row.trigger, row.range, row.agent)),
        _UNKNOWN if row.cost is None else f"{max(0.0, row.cost):.4f}",
        str(max(0, row.tokens)),
        f"{max(0.0, row.seconds):.1f}",  # The clock may have been set back meanwhile.
        _cell(row.stop),
        " ".join(_FLAG + _cell(flag) for flag in row.flags if flag) or _EMPTY,
        *map(_cell, (row.commit, row.detail)),
    )
    return "\t".join(cells)


def _cell(text: str) -> str:
    # A model's words must not answer a search for `flags=boundary`.
    text = clipped(printable(text.strip()).replace(_FLAG, "flags ="), MAX_CELL_CHARACTERS)
    return f"'{text}" if text.startswith(_SPECIAL_TO_SPREADSHEETS) else text or _EMPTY


def _parse(line: str) -> Row | None:
    if not _ROW.fullmatch(line):
        return None
    cells = ("" if cell == _EMPTY else cell.removeprefix("'") for cell in line.split("\t"))
    time, trigger, span, agent, cost, tokens, seconds, stop, flags, commit, detail = cells
    try:
        when = datetime.fromisoformat(time).timestamp()
    except ValueError:
        return None
    dollars = None if cost == _UNKNOWN else float(cost)
    names = tuple(flag.strip() for flag in flags.split(_FLAG)[1:])
    return Row(
        when,
        trigger,
        span,
        agent,
        dollars,
        int(tokens),
        float(seconds),
        stop,
        names,
        commit,
        detail,
    )
