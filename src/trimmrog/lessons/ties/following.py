"""Keeping the table of ties true to the working tree. It never writes to the lessons themselves."""

from __future__ import annotations

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from zlib import crc32

import msgspec

from trimmrog.errors import TrimmrogError
from trimmrog.graph.index.graph import Graph
from trimmrog.graph.model import display_name
from trimmrog.lessons.read.lesson import Lesson
from trimmrog.lessons.read.store import Store
from trimmrog.lessons.ties.mentions import named, paths_in
from trimmrog.lessons.ties.tie_table import TABLE, TieTable, file_of, is_glob, own_ties
from trimmrog.lessons.ties.tracing import Sighting, Tracer
from trimmrog.repo import STATE_FOLDER, daemon_client
from trimmrog.system import locks
from trimmrog.system.files import read_regular, replace

TRAILS = "tie-trails.json"
MAX_PLACES_REMEMBERED = 8


class Trails(msgspec.Struct):
    """What only following needs, and hooks have no time to read."""

    seen: dict[str, Sighting] = {}
    places: dict[str, list[str]] = {}
    """Where each tie's code has been, the latest first. Another branch may still have it there."""
    texts: dict[str, int] = {}
    """By id, the checksum of the text in which names were looked for."""


def follow(root: Path, graph: Graph, *, thorough: bool = True) -> None:
    """Place every lesson's code. Unless `thorough`, what was gone already is not searched for."""
    store = Store(root)
    if not os.path.lexists(store.index_path):
        return
    try:
        with _editing(root) as (table, trails):
            lessons, tracer = store.load(), Tracer(root, graph)
            _read_texts(root, graph, tracer, lessons, table, trails, thorough)
            ties = {tie for lesson in lessons for tie in table.ties(lesson)}
            table.places = {tie: _place(tie, tracer, table, trails, thorough) for tie in ties}
            table.callers = {p: _callers(graph, p) for p in set(table.places.values()) if p}
            trails.seen = {tie: seen for tie, seen in trails.seen.items() if tie in ties}
            trails.places = {tie: been for tie, been in trails.places.items() if tie in ties}
    except (TrimmrogError, OSError) as error:  # Trouble with lessons must not stop the map.
        daemon_client.log(str(root), f"cannot follow the lessons' code: {error}")


def add(root: Path, graph: Graph, ties: Sequence[str]) -> None:
    """Place a new lesson's code at once, so that the very next read finds it."""
    tracer = Tracer(root, graph)
    with _editing(root) as (table, trails):
        for tie in filter(tracer.exists, ties):
            table.places[tie] = _place(tie, tracer, table, trails, False)
            table.callers[tie] = _callers(graph, tie)


@contextmanager
def _editing(root: Path) -> Iterator[tuple[TieTable, Trails]]:
    state = root / STATE_FOLDER
    with locks.locked(state / "ties.lock"):
        table, trails = TieTable(str(root)), Trails()
        with suppress(msgspec.DecodeError):
            trails = msgspec.json.decode(read_regular(state / TRAILS) or b"", type=Trails)
        yield table, trails
        for name, data in ((TRAILS, msgspec.json.encode(trails)), (TABLE, table.dump())):
            if read_regular(state / name) != data:
                replace(os.fspath(state / name), data)


def _read_texts(
    root: Path,
    graph: Graph,
    tracer: Tracer,
    lessons: Sequence[Lesson],
    table: TieTable,
    trails: Trails,
    thorough: bool,
) -> None:
    """Tie lessons by what they name. A name once found is kept, even when its code is gone."""
    found, checksums, lost = {}, {}, {}
    for lesson in lessons:
        if not lesson.id.isprintable():
            continue
        text = "\n".join((lesson.title, lesson.text, lesson.section("context")))
        checksums[lesson.id] = crc32(text.encode(errors="replace"))
        is_read = trails.texts.get(lesson.id) == checksums[lesson.id] and lesson.id in table.named
        if is_read and (table.ties(lesson) or not thorough):
            found[lesson.id] = table.named[lesson.id]
            continue
        own = own_ties(lesson)
        found[lesson.id] = [t for t in named(str(root), graph, text, lesson.files) if t not in own]
        if not (is_read or own):
            lost[lesson.id] = [path for path in paths_in(text) if not tracer.exists(path)]
    former = tracer.once_there(sorted({path for paths in lost.values() for path in paths}))
    for id, paths in lost.items():
        found[id] += [path for path in paths if path in former]
    table.named, trails.texts = found, checksums


def _place(tie: str, tracer: Tracer, table: TieTable, trails: Trails, thorough: bool) -> str:
    if not tie.isprintable():
        return ""
    if is_glob(tie):
        return tie
    been = trails.places.get(tie, [])
    place = next(filter(tracer.exists, (tie, *been)), "")
    # A symbol that was cut may be pasted by a later save of a file that the map already knows.
    if not place and (
        thorough or table.places.get(tie) != "" or tracer.is_back(trails.seen.get(tie))
    ):
        trails.seen[tie] = trails.seen.get(tie) or tracer.recover(tie)
        place = tracer.trace(trails.seen[tie])
    if place:
        trails.seen[tie] = tracer.sight(place, trails.seen.get(tie))
        if place != tie:
            trails.places[tie] = [*dict.fromkeys((place, *been))][:MAX_PLACES_REMEMBERED]
    return place


def _callers(graph: Graph, place: str) -> list[str]:
    """Of a type, those who call its members count too."""
    path, name = file_of(place), place.partition("::")[2]
    if path not in graph.files:
        return []
    found = {
        caller.path
        for key, callers in graph.callers(path).items()
        if not name or f"{display_name(key)}.".startswith(f"{name}.")
        for caller in callers
    }
    return sorted(found - {path})
