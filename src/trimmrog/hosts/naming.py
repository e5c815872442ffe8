"""Telling a conversation where the code that it names or searches for is, and who uses it."""

from __future__ import annotations

import os
import re

from trimmrog.hosts import prompts, telling
from trimmrog.hosts.event import GAP
from trimmrog.text import printable

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from trimmrog.graph.glance import Glance, Places
    from trimmrog.hosts.notes import Note, Notes
    from trimmrog.hosts.places import Tree
    from trimmrog.hosts.visit import Visit

MAX_NAMES = 3
"""For one prompt or search."""
MAX_NAMESAKES = 20
"""A name that more symbols or files bear says nothing about any of them."""
_LINE = r"\d{1,9}"
_NUMBER = r"#\d+"
"""In a key, it tells namesakes apart."""


def for_prompt(visit: Visit) -> str:
    if visit.event.channel != "context" or not (words := prompts.code_words(visit.event.prompt)):
        return ""
    finder = _Finder(visit.home)
    found = (notes for word in words if (notes := finder.named(word, visit.event.prompt)))
    return _tell(visit, visit.home, "trimmrog on what the prompt names", found)


def for_searches(visit: Visit) -> str:
    if visit.event.channel != "context":
        return ""
    by_tree: dict[Tree, list[tuple[str, list[str]]]] = {}
    for name, paths in visit.event.searches:
        if tree := visit.trees.mapped(paths[0]):
            by_tree.setdefault(tree, []).append((name, paths))
    texts = []
    for tree, searches in by_tree.items():
        finder = _Finder(tree)
        found = (notes for search in searches if (notes := finder.searched(*search)))
        texts.append(_tell(visit, tree, "trimmrog on what was searched for", found))
    return GAP.join(filter(None, texts))


def only_place(tree: Tree, word: str) -> str:
    """The one file or `path::Name` that a word can mean; "" also if the index cannot be read."""
    import sqlite3

    try:
        found = _Finder(tree).meant(word)
    except (OSError, sqlite3.Error):
        return ""
    return found.pop() if len(found) == 1 else ""


def _tell(visit: Visit, tree: Tree, heading: str, found: Iterator[list[Note]]) -> str:
    notes = [note for _, some in zip(range(MAX_NAMES), found, strict=False) for note in some]
    if not notes:
        return ""
    with visit.conversation as memory:
        return telling.tell(visit, memory, tree, heading, notes)


class _Finder:
    """Loads what makes notes only once a word is known to name something."""

    def __init__(self, tree: Tree) -> None:
        self._tree = tree
        self._glance: Glance = tree.store.glance()
        self._loaded: Notes | None = None

    @property
    def _notes(self) -> Notes:
        self._loaded = self._loaded or telling.notes_on(self._glance)
        return self._loaded

    def named(self, word: str, prompt: str) -> list[Note]:
        file, _, member = self._tree.relative(word).removeprefix("./").partition(":")
        paths = self._glance.files_ending(file)
        if paths and (places := [p for p in self.places(member.lstrip(":")) if p[0] in paths]):
            return self._symbol(word, places)
        if len(paths) == 1 and (line := re.match(_LINE, member)):
            at = range(int(line[0]), int(line[0]) + 1)
            if around := next(self._notes.of_lines(paths[0], [at]), None):
                return [around]
        if paths:
            note = self._notes.of_file(file, paths) if len(paths) <= MAX_NAMESAKES else None
            return [note] if note else []
        if "/" not in word:
            places = self.places(word)
            if len(places) != 1 and not self._glance.has_code(places):
                return []  # A field that many types have is no subject.
            is_type = len(places) <= MAX_NAMESAKES and prompts.calls_it_a_type(prompt, word)
            return self._symbol(word, places, self._notes.types_among(places) if is_type else None)
        folder = os.path.dirname(word.rstrip("/"))
        is_on_disk = folder != "/" and os.path.isdir(folder)
        is_route = word.rpartition(" ")[2].startswith("/") and not is_on_disk
        return self._notes.of_route(word) if is_route and self._glance.has_entries() else []

    def meant(self, word: str) -> set[str]:
        """A line of a file means the symbol around it."""
        file, _, member = word.partition(":")
        paths = self._glance.files_ending(file)
        if not paths:
            return {f"{path}::{re.sub(_NUMBER, '', key)}" for path, key in self.places(word)}
        line = re.match(_LINE, member) if len(paths) == 1 else None
        name = self._notes.name_at(paths[0], int(line[0])) if line else ""
        return {f"{paths[0]}::{name}"} if name else {*paths}

    def searched(self, name: str, paths: list[str]) -> list[Note]:
        """A search among logs or docs is not about code, and a plain word is seldom a field."""
        if not (places := self.places(name)):
            return []
        starts = tuple(self._tree.relative(os.path.join(path, "")) for path in paths)
        is_about_code = any(map(self._glance.has_source_in, starts))
        if not is_about_code or not (prompts.is_code(name) or self._glance.has_code(places)):
            return []
        return self._symbol(name, places, [p for p in places if f"{p[0]}/".startswith(starts)])

    def _symbol(self, name: str, places: Places, near: Places | None = None) -> list[Note]:
        near = near or places
        note = self._notes.of_name(name, places, near) if 0 < len(near) <= MAX_NAMESAKES else None
        return [note] if note else []

    def places(self, name: str) -> Places:
        """What comes before the last name must be its class, its module or its folder."""
        *owners, last = re.split(r"\.|::|#|->", printable(name))
        places = self._glance.defining(last) if last else []
        if not owners or owners[-1] in ("self", "this", ""):
            return places
        for owner, spelled in ((owners[-1], str), (owners[-1].lower(), str.lower)):
            if members := [p for p in places if owner in spelled(p[1]).split(".")[-2:-1]]:
                return members
        return [
            (path, key)
            for path, key in places
            if "." not in key and owners[-1] in os.path.splitext(path)[0].split("/")[-2:]
        ]
