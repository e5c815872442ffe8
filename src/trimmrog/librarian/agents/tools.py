"""The tools of the agent `api`. Their docstrings are what the model is told of them."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator
from fnmatch import fnmatch
from operator import methodcaller
from pathlib import Path

from trimmrog.errors import TrimmrogError
from trimmrog.librarian.agents import paths
from trimmrog.librarian.task import Task

MAX_FILE_BYTES = 5_000_000
ANSWER_CHARACTERS = 50_000
LINE_CHARACTERS = 2000
MAX_MATCHES = 100


class Tools:
    """A failure is a `TrimmrogError` or an `OSError`, to be shown to the model."""

    def __init__(self, task: Task) -> None:
        self._task = task
        self.refused: list[str] = []
        self.has_read = False

    def ask(self, questions: str) -> str:
        """Ask about the code, one question on each line: show NAME, callers NAME, trace NAME,
        find WORDS, why WORDS, entries, check."""
        return self._task.ask(questions)

    def read(self, path: str, offset: int = 1, limit: int = 2000) -> str:
        """Read `limit` numbered lines of a file in the working folder or the snapshot, from line
        `offset`. A relative path starts at the working folder, or else at the snapshot."""
        lines = _text(self._readable(path)).removesuffix("\n").split("\n")
        first = max(offset, 1)
        numbered = [f"{number}\t{line}" for number, line in enumerate(lines, 1)][first - 1 :]
        return _answer(numbered, "Read on with a higher offset.", limit)

    def list(self, path: str = ".") -> str:
        """List a folder in the working folder or the snapshot. Folders end in a slash."""
        entries = sorted(self._readable(path, reads=False).iterdir())
        return _answer((e.name + "/" * e.is_dir() for e in entries), "Use search.")

    def search(self, text: str, path: str = "", glob: str = "*") -> str:
        """Find the lines that hold `text` (not a pattern; case is ignored) in a file or below a
        folder; with no path, in the snapshot and the wiki. `glob` picks files by name, as
        in `*.py`."""
        if path in ("", "."):
            starts = [self._readable(str(self._task.code_copy)), self._readable(".") / "wiki"]
        else:
            starts = [self._readable(path)]
        found: Iterator[str] = (m for at in starts for m in _matches(at, text.casefold(), glob))
        roots = (f"{os.path.realpath(top)}/" for top in (self._task.draft, self._task.code_copy))
        for root in roots:
            found = map(methodcaller("removeprefix", root), found)
        return _answer(found, "Narrow the search.", MAX_MATCHES)

    def write(self, path: str, content: str) -> str:
        """Create or replace a file in the working folder."""
        target = self._writable(path)
        target.parent.mkdir(parents=True, exist_ok=True)
        target.write_bytes(content.encode(errors="replace"))
        return f"Wrote {path}."

    def edit(self, path: str, old: str, new: str) -> str:
        """Replace `old`, which must occur exactly once, in a file in the working folder."""
        text = _text(self._writable(path))
        if (count := text.count(old)) != 1:
            raise TrimmrogError(f"The old text occurs {count} times in {path}; it must occur once.")
        return self.write(path, text.replace(old, new))

    def delete(self, path: str) -> str:
        """Delete a file in the working folder."""
        self._writable(path).unlink()
        return f"Deleted {path}."

    def _readable(self, path: str, reads: bool = True) -> Path:
        draft, code = self._task.draft, self._task.code_copy
        target = paths.real(path, draft)
        if not target.exists() and paths.real(path, code).exists():
            target = paths.real(path, code)
        if not paths.is_within(target, [draft, code]):
            raise TrimmrogError(f"Only {draft} and {code} can be read.")
        target.stat()
        self.has_read |= reads and paths.is_within(target, [code])
        return target

    def _writable(self, path: str) -> Path:
        target = paths.real(path, self._task.draft)
        if not paths.is_within(target, [self._task.draft]):
            self.refused.append(f"write to {target}")
            raise TrimmrogError(f"Refused: only files in {self._task.draft} may be changed.")
        return target


def _text(path: Path) -> str:
    if path.stat().st_size > MAX_FILE_BYTES:
        raise TrimmrogError(f"{path} is over {MAX_FILE_BYTES} bytes, too large to read.")
    return path.read_text(encoding="utf-8-sig", errors="replace")


def _matches(start: Path, wanted: str, glob: str) -> Iterator[str]:
    below = (Path(parent, name) for parent, _, names in os.walk(start) for name in names)
    for file in [start] if start.is_file() else sorted(below):
        if file.is_symlink() or not fnmatch(file.name, glob):
            continue
        if file.stat().st_size > MAX_FILE_BYTES or "\0" in (text := _text(file)):
            continue
        for number, line in enumerate(text.split("\n"), 1):
            if wanted in line.casefold():
                yield f"{file}:{number}: {line}"


def _answer(lines: Iterable[str], advice: str, limit: int = ANSWER_CHARACTERS) -> str:
    shown: list[str] = []
    room = ANSWER_CHARACTERS
    rest = iter(lines)
    for line in rest:
        if room <= 0 or len(shown) >= limit:
            shown.append(f"[{1 + sum(1 for _ in rest)} more lines. {advice}]")
            break
        shown.append(line if len(line) <= LINE_CHARACTERS else f"{line[:LINE_CHARACTERS]}[cut]")
        room -= len(shown[-1])
    return "\n".join(shown) or "Nothing."
