"""Reading where lessons' code is now, as `following` worked it out. Hooks import this.

A tie is a file, a folder, a glob or `path::Name`. It stays in a lesson as it was written, and the
table says where that code is in this working tree, so a branch switch changes only the table.
"""

from __future__ import annotations

import json

from trimmrog.lessons.read.lesson import OPTIONAL_SECTIONS, strings
from trimmrog.repo import daemon_client
from trimmrog.shards.brief_store import is_ours, read_file

TYPE_CHECKING = False
if TYPE_CHECKING:
    from trimmrog.lessons.read.lesson import Lesson

TABLE = "ties.json"
FORMAT = 1
GIVEN, AROUND, NAMED, CALLED, PASSING = range(5)
"""How a lesson bears on a file, closest first: it was tied to it; or to a folder or glob around it;
its text names it; the file calls its code; its text names it, but it was tied to other code."""


def own_ties(lesson: Lesson) -> list[str]:
    return [*lesson.files, *lesson.symbols]


def given_ties(lesson: Lesson) -> list[str]:
    """Those that its saver chose. Where the row does not say, those that its text does not name."""
    own = own_ties(lesson)
    if not own or "givenTies" in lesson.row:
        return [tie for tie in strings(lesson.row, "givenTies") if tie in own]
    text = " ".join((lesson.title, lesson.text, *map(lesson.section, OPTIONAL_SECTIONS)))
    names = {tie: name for tie in lesson.files if "." in (name := tie.rpartition("/")[2])}
    names |= {tie: tie.replace("::", ".").rpartition(".")[2] for tie in lesson.symbols}
    return [tie for tie in own if tie not in names or is_glob(tie) or names[tie] not in text]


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
        named = self.named.get(lesson.id, [])
        return own_ties(lesson) + [tie for tie in named if tie not in lesson.untied]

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

    def inside(self, lesson: Lesson, path: str) -> tuple[int, list[str]]:
        """How it is tied to this very file, and to which places. A symbol stands for its file."""
        places = {tie: self.places.get(tie) or tie for tie in self.ties(lesson)}
        ties = [tie for tie, place in places.items() if file_of(place) == path]
        given = given_ties(lesson) if ties else []
        chosen = [tie for tie in ties if tie in given]
        found = [places[tie] for tie in chosen or ties]
        closeness = GIVEN if chosen else PASSING if given else NAMED
        return closeness, [place for place in found if "::" in place] or found

    def called_by(self, lesson: Lesson, path: str) -> str:
        """The lesson's code that a file calls. A tied symbol stands for the file that holds it."""
        ties = self.ties(lesson)
        narrowed = {file_of(tie) for tie in ties if "::" in tie}
        called = (t for t in ties if path in self.callers.get(self.places.get(t, ""), ()))
        for tie in called:
            given = {*map(file_of, given_ties(lesson))}
            if tie not in narrowed and (not given or file_of(tie) in given):
                return self.places[tie]
        return ""
