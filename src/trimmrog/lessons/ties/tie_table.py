"""Reading where lessons' code is now, as `following` worked it out. Hooks import this.

A tie is a file, a folder, a glob or `path::Name`. It stays in a lesson as it was written, and the
table says where that code is in this working tree, so a branch switch changes only the table.
"""

from __future__ import annotations

import json

from trimmrog.repo import daemon_client
from trimmrog.shards.brief_store import is_ours, read_file

TYPE_CHECKING = False
if TYPE_CHECKING:
    from trimmrog.lessons.read.lesson import Lesson

TABLE = "ties.json"
FORMAT = 1


def own_ties(lesson: Lesson) -> list[str]:
    return [*lesson.files, *lesson.symbols]


def file_of(tie: str) -> str:
    return tie.partition("::")[0]


def is_glob(tie: str) -> bool:
    """Brackets do not make one, since routers put them into the names of files."""
    return "::" not in tie and ("*" in tie or "?" in tie)


def covers(tie: str, path: str) -> bool:
    """Is a tie about this file? As in git's pathspecs, `*` also matches a slash."""
    if f"{path}/".startswith(f"{file_of(tie).rstrip('/')}/"):
        return True
    # Most globs fail on their plain parts, which saves compiling them.
    if not is_glob(tie) or not all(p.strip("/") in path for p in tie.replace("?", "*").split("*")):
        return False
    from fnmatch import fnmatchcase

    glob = tie.replace("[", "[[]").rstrip("/")
    forms = {glob, glob.replace("**/", "")}
    return any(fnmatchcase(path, form + below) for form in forms for below in ("", "/*"))


def surrounds(lesson: Lesson, path: str) -> bool:
    """Is it tied to a folder or a glob that takes in this file?"""
    return any(covers(tie, path) for tie in lesson.files if tie != path)


class TieTable:
    """One that is missing, damaged or came with a clone is empty."""

    def __init__(self, root: str) -> None:
        self.places: dict[str, str] = {}
        """Where each tie's code is now; "" if it is gone."""
        self.callers: dict[str, list[str]] = {}
        """For each of those places, the other files that call it."""
        self.named: dict[str, list[str]] = {}
        """By id, what else the text names: a lesson may have been saved with no map at hand."""
        try:
            stored = json.loads(read_file(daemon_client.state_path(root, TABLE)))
            if is_ours(root) and stored["format"] == FORMAT:
                parts = stored["places"], stored["callers"], stored["named"]
                self.places, self.callers, self.named = parts
        except (OSError, ValueError, KeyError, TypeError):
            pass

    def dump(self) -> bytes:
        return json.dumps({"format": FORMAT, **vars(self)}, sort_keys=True).encode()

    def ties(self, lesson: Lesson) -> list[str]:
        return own_ties(lesson) + self.named.get(lesson.id, [])

    def knows(self, lesson: Lesson) -> bool:
        if ties := own_ties(lesson):
            return all(tie in self.places for tie in ties)
        return lesson.id in self.named

    def current(self, lesson: Lesson) -> list[str]:
        """Where the lesson's code is now."""
        return [place for tie in self.ties(lesson) if (place := self.places.get(tie, tie))]

    def gone(self, lesson: Lesson) -> list[str]:
        return [tie for tie in self.ties(lesson) if self.places.get(tie) == ""]

    def is_at(self, lesson: Lesson, code: str) -> bool:
        """Is it tied to this file or symbol? A tied symbol stands for the file that holds it."""
        places = self.current(lesson)
        inside = [place for place in places if file_of(place) == file_of(code)]
        symbols = [place for place in inside if "::" in place]
        if not symbols or "::" not in code:
            return bool(inside)
        return any(f"{code}.".startswith(f"{s}.") or s.startswith(f"{code}.") for s in symbols)

    def called_by(self, lesson: Lesson, path: str) -> str:
        """The lesson's code that a file calls. A tied symbol stands for the file that holds it."""
        ties = self.ties(lesson)
        narrowed = {file_of(tie) for tie in ties if "::" in tie}
        places = (self.places.get(tie, "") for tie in ties if tie not in narrowed)
        return next((place for place in places if path in self.callers.get(place, ())), "")
