"""The lines of index.jsonl. One that was not changed is written back as it was read."""

from __future__ import annotations

import json

from trimmrog.lessons.read.page import CONFLICT_MARKS

TYPE_CHECKING = False
if TYPE_CHECKING:
    from trimmrog.lessons.read.page import Row


class Index:
    def __init__(self, data: bytes, pages: str = "") -> None:
        self._pages = pages
        self.rows: dict[str, Row] = {}
        self.damaged: list[str] = []
        """For each line that gives no lesson, its number and the cause."""
        self._lines: list[tuple[str, bytes]] = []
        self._changed: set[str] = set()
        for number, line in enumerate(data.splitlines(), 1):
            if line := line.removeprefix(b"\xef\xbb\xbf").strip():
                self._add(number, line)

    def _add(self, number: int, line: bytes) -> None:
        name = fault = ""
        try:
            row = json.loads(line.decode())
        except UnicodeError:
            fault = "is not UTF-8"
        except (ValueError, RecursionError):
            is_mark = line.decode().startswith((*CONFLICT_MARKS, "======="))
            fault = "marks a merge conflict" if is_mark else "is not valid JSON in UTF-8"
        else:
            if not (isinstance(row, dict) and row.get("id") and isinstance(row["id"], str)):
                fault = 'is not an object with an "id"'
            elif self.rows.setdefault(name := row["id"], row) is not row:
                from trimmrog.lessons.read.twins import joined

                if one := joined(self.rows[name], row, self._pages):
                    self.put(one)
                    return
                fault = f"repeats the id {name} with other content, as after a merge conflict"
        if fault:
            self.damaged.append(f"line {number} {fault}")
        self._lines.append((name, line))

    def put(self, row: Row) -> None:
        if row["id"] not in self.rows:
            self._lines.append((row["id"], b""))
        self.rows[row["id"]] = row
        self._changed.add(row["id"])

    def remove(self, name: str) -> None:
        del self.rows[name]
        self._lines = [entry for entry in self._lines if entry[0] != name]

    def dump(self) -> bytes:
        left = set(self._changed)
        lines = []
        for name, line in self._lines:
            if name in left:
                left.remove(name)
                text = json.dumps(self.rows[name], ensure_ascii=False, separators=(",", ":"))
                line = text.encode(errors="backslashreplace")  # JSON's way with a lone surrogate.
            lines.append(line + b"\n")
        return b"".join(lines)
