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

MAX_NAMED_CODE = 5
"""For one prompt. A pasted traceback names much more than it is about."""


def for_prompt(event: Event, trees: Trees) -> str:
    root = _root(event)
    if event.channel != "context" or not event.prompt or not _has_lessons(root):
        return ""
    from trimmrog.lessons.recall import shortlist
    from trimmrog.lessons.recall.quoting import MAX_LESSONS
    from trimmrog.lessons.ties.tie_table import TieTable

    table, code = TieTable(root), _named_code(root, event.prompt, trees)
    # Cut before the repeats are dropped, or asking again would dredge up ever weaker matches.
    best = shortlist.for_prompt(Store(root), table, event.prompt, code)[:MAX_LESSONS]
    return _tell(event, trees, [(lesson, table, "") for lesson in best])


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


def _named_code(root: str, prompt: str, trees: Trees) -> list[str]:
    """The files, folders and `path::Name` symbols that a prompt names beyond doubt."""
    from trimmrog.hosts import naming, prompts
    from trimmrog.lessons.ties.mentions import relative

    found, tree = [], trees.mapped(root)
    for word in prompts.code_words(prompt):
        file = word.partition(":")[0]
        if (path := relative(root, file)) and os.path.lexists(os.path.join(root, path)):
            found.append(path)
        elif tree and (place := naming.only_place(tree, word)):
            found.append(place)
    return found[:MAX_NAMED_CODE]


def _tied(root: str, paths: list[str], trees: Trees) -> list[tuple[Lesson, TieTable, str]]:
    """The best lessons about each of these files, or about what it calls."""
    from trimmrog.lessons.recall.quoting import MAX_LESSONS
    from trimmrog.lessons.recall.search import IMPORTANCE
    from trimmrog.lessons.recall.shortlist import about
    from trimmrog.lessons.ties.tie_table import TieTable, file_of, surrounds

    table, tree = TieTable(root), trees.mapped(root)
    names = [path.removeprefix(os.path.join(root, "")) for path in paths]
    lessons = about(Store(root), table, names)
    lessons.sort(key=lambda lesson: lesson.created_at, reverse=True)
    unknown = {lesson.id for lesson in lessons if not table.knows(lesson)}
    if tree and unknown:  # They came with a pull, or from another program.
        tree.notify(paths[:1])
    best = []
    for name in names:
        found, wide = [], set()
        for lesson in lessons:
            ties = table.ties(lesson)
            if any(file_of(table.places.get(tie) or tie) == name for tie in ties):
                found.append((lesson, table, ""))
            elif ties and (called := table.called_by(lesson, name)):
                found.append((lesson, table, called))
            elif surrounds(lesson, name):
                found.append((lesson, table, ""))
                wide.add(lesson.id)
            elif not ties and lesson.id in unknown and _names(lesson, name):
                found.append((lesson, table, ""))
        found.sort(key=lambda f: -IMPORTANCE[f[0].importance])
        found.sort(key=lambda f: (f[0].unreviewed, bool(f[2]) or f[0].id in wide))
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
