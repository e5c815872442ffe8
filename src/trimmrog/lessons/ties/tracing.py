"""Finding a lesson's file or symbol in the working tree, from a sketch as it was last seen."""

from __future__ import annotations

import os
import re
from collections.abc import Sequence
from contextlib import suppress
from functools import cache, cached_property
from pathlib import Path

from msgspec import Struct

from trimmrog.graph.index.graph import Graph
from trimmrog.graph.model import Symbol
from trimmrog.lessons.ties.tie_table import file_of
from trimmrog.repo import git, moves
from trimmrog.repo.moves import MOVED_LIKENESS, RENAMED_LIKENESS, Sketch, sketch, successor
from trimmrog.repo.sources import WorkTree
from trimmrog.shards.brief_store import read_file
from trimmrog.system.files import stamp

MAX_CANDIDATES = 300
MAX_COMMITS = 20


class Sighting(Struct, frozen=True):
    """Some code as it was last seen. With no sketch, git's history knew nothing of it either."""

    place: str
    version: str = ""
    commit: str = ""
    sketch: Sketch = ()
    neighbours: tuple[str, ...] = ()
    """The names that stood beside a symbol, none of which is its new name."""
    namesakes: tuple[str, ...] = ()
    """Where others of its name stood, none of which is its new place."""


def _short(place: str) -> str:
    return place.partition("::")[2].rpartition(".")[2]


class Tracer:
    """Answers for one state of the working tree."""

    def __init__(self, root: Path, graph: Graph) -> None:
        self._root = root
        self._graph = graph
        self._tree = WorkTree(root)
        self._text = cache(self._read)
        self._added = cache(self._added_since)

    @cached_property
    def _head(self) -> str:
        return git.commit_id(self._root) or ""

    def exists(self, place: str) -> bool:
        if "::" in place and file_of(place) in self._graph.files:
            return self._symbol(place) is not None
        return self._is_there(file_of(place))

    def _is_there(self, path: str) -> bool:
        """A file in an unreadable folder, or outside a sparse checkout, is not gone."""
        return os.path.lexists(self._root / path) or self._tree.entry(path) is not None

    def sight(self, place: str, earlier: Sighting | None) -> Sighting:
        path, graph = file_of(place), self._graph
        version = graph.files[path].content if path in graph.files else stamp(self._root / path)
        if earlier and (earlier.place, earlier.version) == (place, version):
            return earlier
        if not (symbol := self._symbol(place)):
            return Sighting(place, version, self._head, sketch(self._text(path)))
        return Sighting(
            place,
            version,
            self._head,
            self._body(path, symbol),
            tuple({other.short_name for other in graph.symbols(path).values()}),
            tuple(f"{p}::{s.name}" for p, s in graph.named(symbol.short_name))[:MAX_CANDIDATES],
        )

    def recover(self, place: str) -> Sighting:
        """Look in git's history for code that this working tree never saw."""
        path, name = file_of(place), _short(place)
        if not self._head or not moves.is_inside(path):
            return Sighting(place)
        pickaxe = [f"-S{name}"] if name else []
        args = ("log", f"-{MAX_COMMITS}", "--no-textconv", "--format=%H", *pickaxe)
        commits = []
        with suppress(git.NotDownloaded):
            commits = git.text(self._root, *args, "--", f":(literal){path}").split()
        for commit in (self._head, *(f"{commit}^" for commit in commits)):
            blob = git.run(self._root, "cat-file", "blob", f"{commit}:{path}", accept=(0, 128))
            text = blob.decode(errors="replace")
            if body := (_definition(text, name) if name else text):
                words = tuple(set(moves.WORD.findall(text))) if name else ()
                return Sighting(place, "", commit, sketch(body, name), words)
        return Sighting(place)

    def trace(self, seen: Sighting) -> str:
        """Where the code is now, or "" if it is gone."""
        if not seen.sketch:
            return ""
        path, _, name = seen.place.partition("::")
        if not name:
            added = {p: sketch(self._text(p)) for p in self._candidates(seen)}
            return self._renamed(seen) or successor(seen.sketch, added, MOVED_LIKENESS) or ""
        graph = self._graph
        if self._is_there(path):
            homes = [path]
        else:
            homes = [renamed] if (renamed := self._renamed(seen)) else self._candidates(seen)
            if self.exists(place := f"{renamed}::{name}") and renamed:
                return place
        namesakes = self._new_namesakes(seen)
        newcomers = [
            (home, symbol)
            for home in homes
            for symbol in graph.symbols(home).values()
            if symbol.short_name not in seen.neighbours
        ]
        for found, needed in ((namesakes, MOVED_LIKENESS), (newcomers, RENAMED_LIKENESS)):
            sketches = {f"{p}::{s.name}": self._body(p, s) for p, s in found[:MAX_CANDIDATES]}
            if best := successor(seen.sketch, sketches, needed):
                return best
        return ""

    def is_back(self, seen: Sighting | None) -> bool:
        """Has another symbol of its name appeared? Asking this runs no git."""
        return bool(seen and "::" in seen.place and self._new_namesakes(seen))

    def _new_namesakes(self, seen: Sighting) -> list[tuple[str, Symbol]]:
        found = self._graph.named(_short(seen.place))
        return [(p, symbol) for p, symbol in found if f"{p}::{symbol.name}" not in seen.namesakes]

    def once_there(self, paths: Sequence[str]) -> list[str]:
        """Those of these paths that a commit has removed or renamed."""
        return moves.deleted(self._root, self._head, paths[:MAX_CANDIDATES]) if self._head else []

    def _renamed(self, seen: Sighting) -> str:
        path = file_of(seen.place)
        return self._head and moves.renamed_to(self._root, self._head, path, self.exists)

    def _candidates(self, seen: Sighting) -> list[str]:
        """The files of its kind that are new since, those of its name first."""
        old = Path(file_of(seen.place))
        added = [
            p
            for p in self._added(seen.commit)
            if (p in self._graph.files) or p.endswith(old.suffix)
        ]
        return sorted(added, key=lambda path: Path(path).name != old.name)[:MAX_CANDIDATES]

    def _added_since(self, commit: str) -> list[str]:
        now = git.records(self._root, "ls-files", "-z", "-co", "--exclude-standard")
        then: list[str] = []
        with suppress(git.GitError):  # There was no commit yet, or it has been pruned.
            then = git.records(self._root, "ls-tree", "-r", "-z", "--name-only", commit)
        return sorted(path for path in {*now} - {*then} if not path.startswith(".pi/reflect/"))

    def _symbol(self, place: str) -> Symbol | None:
        path, _, name = place.partition("::")
        symbols = self._graph.symbols(path).values() if name else ()
        return next((symbol for symbol in reversed([*symbols]) if symbol.name == name), None)

    def _body(self, path: str, symbol: Symbol) -> Sketch:
        lines = self._text(path).split("\n")[symbol.line - 1 : symbol.end]
        return sketch("\n".join(lines), symbol.short_name)

    def _read(self, path: str) -> str:
        with suppress(OSError, ValueError):
            if moves.is_inside(path):
                return read_file(os.fspath(self._root / path)).decode(errors="replace")
        return ""


def _definition(text: str, name: str) -> str:
    """A definition by its indentation, since old versions of a file are in no graph."""
    keyword = r"\b(?:def|class|func|function|type|interface|const|let)\b(?:\s*\(.*?\))?[\s*]+"
    method = r"(?:(?:public|private|protected|static|async|get|set) )*"
    for header in (f".*?{keyword}{re.escape(name)}\\b", f"{method}{re.escape(name)}[(<].*\\{{"):
        block = rf"^([ \t]*+){header}.*(?:\n(?:\1[ \t)].*|\r?$))*"
        if found := re.search(block, text[: moves.MAX_SKETCHED_CHARS], re.M):
            return found[0]
    return ""
