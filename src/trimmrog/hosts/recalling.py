"""Bringing lessons back for a prompt, read or edit, each once in a conversation. Needs no map."""

from __future__ import annotations

import os
import re
from contextlib import suppress
from functools import cache

from trimmrog.hosts import excerpts, naming, prompts, telling
from trimmrog.hosts.conversations import Conversation
from trimmrog.hosts.event import Event, size
from trimmrog.hosts.places import Tree, Trees, content_of
from trimmrog.lessons.read.store import Store, find_root

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Sequence

    from trimmrog.lessons.read.lesson import Lesson
    from trimmrog.lessons.ties.tie_table import TieTable

MAX_NAMED_CODE = 5
"""For one prompt. A pasted traceback names much more than it is about."""
MANY_BYTES = 20_000
MAX_EDITS = 10
"""Of one event. A command may rewrite thousands of files."""


def for_prompt(event: Event, trees: Trees) -> str:
    root = _root(event)
    if event.channel != "context" or not event.prompt or not _has_lessons(root):
        return ""
    from trimmrog.lessons.recall import shortlist
    from trimmrog.lessons.recall.quoting import MAX_LESSONS
    from trimmrog.lessons.ties.tie_table import TieTable

    table, code, text = TieTable(root), _named_code(root, event.prompt, trees), event.prompt
    for word in sorted(code, key=len, reverse=True):
        if "/" in word:  # It brings what is tied to it, and its parts are no topics.
            text = text.replace(word, " ")
    places = [*code.values()][:MAX_NAMED_CODE]
    # Cut before the repeats are dropped, or asking again would dredge up ever weaker matches.
    best = shortlist.for_prompt(Store(root), table, text, places)[:MAX_LESSONS]
    return _tell(event, trees, [(lesson, table, "") for lesson in best])


def for_files(event: Event, trees: Trees) -> str:
    """Edits count too, since a new file is never read first."""
    touched = dict.fromkeys((*event.reads, *filter(os.path.isfile, event.edits[:MAX_EDITS])))
    if event.channel != "context" or not touched:
        return ""
    root = _root(event)
    by_root: dict[str, list[str]] = {}
    for path in touched:
        # Lessons of a stray folder that the agent looks into are none of the user's.
        owner = tree.root if (tree := trees.mapped(path)) else root
        by_root.setdefault(owner, []).append(path)
    found = [
        entry
        for owner, paths in by_root.items()
        if _has_lessons(owner)
        for entry in _tied(event, owner, paths, trees)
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


def has_many(tree: Tree) -> bool:
    """Is a mapped tree's store so large that searching it takes longer than starting a child?"""
    with suppress(OSError):
        return tree.is_mapped and os.path.getsize(Store(tree.root).index_path) >= MANY_BYTES
    return False


def _root(event: Event) -> str:
    """The project of the agent's working folder, which the agent may have deleted."""
    folder = event.cwd
    while not os.path.isdir(folder):
        folder = os.path.dirname(folder) or os.sep
    return find_root(folder)


def _has_lessons(root: str) -> bool:
    return os.path.isfile(Store(root).index_path)


def _named_code(root: str, prompt: str, trees: Trees) -> dict[str, str]:
    """The words that name a file, a folder or a `path::Name` beyond doubt, each with that."""
    from trimmrog.lessons.ties.mentions import relative

    found, tree = {}, trees.mapped(root)
    for word in prompts.code_words(prompt):
        file, _, member = word.partition(":")
        if (path := relative(root, file)) and os.path.lexists(os.path.join(root, path)):
            found[word] = (tree and member and naming.only_place(tree, f"{path}:{member}")) or path
        elif tree and (place := naming.only_place(tree, word)):
            found[word] = place
    return found


def _tied(
    event: Event, root: str, paths: list[str], trees: Trees
) -> list[tuple[Lesson, TieTable, str]]:
    """The best lessons about each of these files, or about what one that was read calls."""
    from trimmrog.lessons.recall.quoting import MAX_LESSONS
    from trimmrog.lessons.recall.search import precedence
    from trimmrog.lessons.recall.shortlist import about, distinct
    from trimmrog.lessons.ties.tie_table import AROUND, CALLED, NAMED, TieTable, surrounds

    table, tree = TieTable(root), trees.mapped(root)
    names = [path.removeprefix(os.path.join(root, "")) for path in paths]
    lessons = sorted(about(Store(root), table, names), key=precedence, reverse=True)
    unknown = {lesson.id for lesson in lessons if not table.knows(lesson)}
    if tree and unknown and event.reads:  # They came with a pull, or from another program.
        tree.notify(paths[:1])
    best = []
    for path, name in zip(paths, names, strict=True):
        ways: dict[Lesson, tuple[int, str]] = {}
        is_shown, shows_call = _shown(event, tree, path), _shown_calls(event, path)
        for lesson in lessons:
            closeness, places = table.inside(lesson, name)
            found = [(closeness, "")] if any(map(is_shown, places)) else []
            if surrounds(lesson, name):
                found.append((AROUND, ""))
            if (called := table.called_by(lesson, name)) and shows_call(called):
                found.append((CALLED, called))
            if lesson.id in unknown and not table.ties(lesson) and _names(lesson, name):
                found.append((NAMED, ""))
            if found:
                ways[lesson] = min(found)
        closest = distinct(sorted(ways, key=lambda lesson: ways[lesson][0]))[:MAX_LESSONS]
        best += [(lesson, table, ways[lesson][1]) for lesson in closest]
    return best


def _shown(event: Event, tree: Tree | None, path: str) -> Callable[[str], bool]:
    """Says of the file or one of its symbols whether the agent saw it. An edit shows no symbol."""
    unread = cache(lambda: _unread(tree, path, event.lines.get(path, [])))

    def is_shown(place: str) -> bool:
        symbol = place.partition("::")[2]
        return not symbol or (path in event.reads and symbol not in unread())

    return is_shown


def _shown_calls(event: Event, path: str) -> Callable[[str], bool]:
    """Likewise of code that the file calls. Some of its lines count only if they name that."""
    spans = event.lines.get(path, [])
    is_part = cache(lambda: excerpts.is_part(path, spans))
    words = cache(lambda: re.findall(r"[\w$]+", excerpts.text_of(path, spans)))

    def is_shown(called: str) -> bool:
        name = called.partition("::")[2].rpartition(".")[2]
        return name in words() if is_part() else path in event.reads

    return is_shown


def _unread(tree: Tree | None, path: str, spans: list[range]) -> set[str]:
    """The symbols outside the lines that were read. None, if the map cannot say."""
    import sqlite3

    if tree and excerpts.is_part(path, spans):
        with suppress(OSError, sqlite3.Error):
            glance, name = tree.store.glance(), tree.relative(path)
            if glance.content(name) == content_of(path):
                return telling.notes_on(glance).unread(name, spans)
    return set()


def _names(lesson: Lesson, path: str) -> bool:
    """Where no map has read a lesson's text, a path in it still counts."""
    if path not in (text := f"{lesson.title}\n{lesson.text}"):
        return False
    from trimmrog.lessons.ties.mentions import paths_in

    return path in paths_in(text) and path not in lesson.untied


def _tell(event: Event, trees: Trees, found: Sequence[tuple[Lesson, TieTable, str]]) -> str:
    if not found:
        return ""
    from zlib import crc32

    from trimmrog.lessons.recall.quoting import MAX_FRAME_CHARS, MAX_LESSONS, frame, note

    notes: list[str] = []
    with _conversation(event, trees) as memory:
        for lesson, table, called in found:
            keys = {lesson.id, str(crc32(lesson.words.encode(errors="replace")))}
            if not keys.isdisjoint(memory.recalled) or len(notes) == MAX_LESSONS:
                continue
            line = note(lesson, table.gone(lesson), called)
            text = frame([*notes, line])
            if len(text) <= MAX_FRAME_CHARS and size(text) <= event.space.left:
                notes.append(line)
                memory.recalled += sorted(keys)
    return event.space.take_or_cut(frame(notes))


def _conversation(event: Event, trees: Trees) -> Conversation:
    tree = trees.mapped(event.cwd)
    return Conversation(tree.root if tree else None, event.conversation)
