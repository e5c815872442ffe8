"""Bringing lessons back for a prompt or a read, each once in a conversation. Needs no map."""

from __future__ import annotations

import os

from trimmrog.hosts.conversations import Conversation
from trimmrog.hosts.event import Event, size
from trimmrog.hosts.places import Trees
from trimmrog.lessons.read.store import Store, find_root

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from trimmrog.lessons.read.lesson import Lesson
    from trimmrog.lessons.ties.tie_table import TieTable


def for_prompt(event: Event, trees: Trees) -> str:
    root = _root(event)
    if event.channel != "context" or not event.prompt or not _has_lessons(root):
        return ""
    from trimmrog.lessons.recall.quoting import MAX_LESSONS
    from trimmrog.lessons.recall.search import related
    from trimmrog.lessons.recall.shortlist import candidates
    from trimmrog.lessons.recall.words import Terms
    from trimmrog.lessons.ties.tie_table import TieTable

    if not (terms := Terms(event.prompt)):
        return ""
    # Cut before the repeats are dropped, or asking again would dredge up ever weaker matches.
    best = related(candidates(Store(root), terms), terms)[:MAX_LESSONS]
    table = TieTable(root) if best else None
    return _tell(event, trees, [(lesson, table, "") for lesson in best if table])


def for_reads(event: Event, trees: Trees) -> str:
    if event.channel != "context" or not event.reads:
        return ""
    root = _root(event)
    by_root: dict[str, list[str]] = {}
    for path in event.reads:
        # Lessons of a stray folder that the agent looks into are none of the user's.
        owner = tree.root if (tree := trees.mapped(path)) else root
        by_root.setdefault(owner, []).append(path)
    found = [
        entry
        for owner, paths in by_root.items()
        if _has_lessons(owner)
        for entry in _tied(owner, paths, trees)
    ]
    return _tell(event, trees, found)


def forget(event: Event, trees: Trees) -> str:
    """The context no longer holds the lessons, so they may be given again."""
    if trees.mapped(event.cwd) or _has_lessons(_root(event)):
        with _conversation(event, trees) as memory:
            memory.recalled.clear()
    return ""


def capture(event: Event, _: Trees) -> str:
    if event.kind != "cleared" or event.name == "session_tree":
        from trimmrog.hosts import capturing

        capturing.capture(event, _root(event))
    return ""


def _root(event: Event) -> str:
    """The project of the agent's working folder, which the agent may have deleted."""
    folder = event.cwd
    while not os.path.isdir(folder):
        folder = os.path.dirname(folder) or os.sep
    return find_root(folder)


def _has_lessons(root: str) -> bool:
    return os.path.isfile(Store(root).index_path)


def _tied(root: str, paths: list[str], trees: Trees) -> list[tuple[Lesson, TieTable, str]]:
    """The best lessons about each of these files, or about what it calls."""
    from trimmrog.lessons.recall.quoting import MAX_LESSONS
    from trimmrog.lessons.recall.search import IMPORTANCE
    from trimmrog.lessons.recall.shortlist import about
    from trimmrog.lessons.ties.tie_table import TieTable, file_of

    table, tree = TieTable(root), trees.mapped(root)
    names = [path.removeprefix(os.path.join(root, "")) for path in paths]
    lessons = about(Store(root), table, names)
    lessons.sort(key=lambda lesson: lesson.created_at, reverse=True)
    unknown = {lesson.id for lesson in lessons if not table.knows(lesson)}
    if tree and unknown:  # They came with a pull, or from another program.
        tree.notify(paths[:1])
    best = []
    for name in names:
        found = []
        for lesson in lessons:
            ties = table.ties(lesson)
            if any(file_of(table.places.get(tie) or tie) == name for tie in ties):
                found.append((lesson, table, ""))
            elif ties and (called := table.called_by(lesson, name)):
                found.append((lesson, table, called))
            elif not ties and lesson.id in unknown and _names(lesson, name):
                found.append((lesson, table, ""))
        found.sort(key=lambda f: (f[0].unreviewed, bool(f[2]), -IMPORTANCE.get(f[0].importance, 0)))
        best += found[:MAX_LESSONS]
    return sorted(best, key=lambda entry: entry[0].unreviewed)


def _names(lesson: Lesson, path: str) -> bool:
    """Where no map has read a lesson's text, a path in it still counts."""
    if path not in (text := f"{lesson.title}\n{lesson.text}"):
        return False
    from trimmrog.lessons.ties.mentions import paths_in

    return path in paths_in(text)


def _tell(event: Event, trees: Trees, found: Sequence[tuple[Lesson, TieTable, str]]) -> str:
    if not found:
        return ""
    from trimmrog.lessons.recall.quoting import MAX_FRAME_CHARS, MAX_LESSONS, frame, note

    notes: list[str] = []
    with _conversation(event, trees) as memory:
        for lesson, table, called in found:
            if lesson.unreviewed or lesson.id in memory.recalled or len(notes) == MAX_LESSONS:
                continue
            line = note(lesson, table.gone(lesson), called)
            text = frame([*notes, line])
            if len(text) <= MAX_FRAME_CHARS and size(text) <= event.space.left:
                notes.append(line)
                memory.recalled.append(lesson.id)
    return event.space.take_or_cut(frame(notes))


def _conversation(event: Event, trees: Trees) -> Conversation:
    tree = trees.mapped(event.cwd)
    return Conversation(tree.root if tree else None, event.conversation)
