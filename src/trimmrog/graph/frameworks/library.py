"""The rules of the frameworks that are in use, put together for one family of languages."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Callable, Iterable
from functools import cache
from importlib import import_module

from msgspec.msgpack import encode

from trimmrog.graph import frameworks
from trimmrog.graph.frameworks.reading.patterns import fits
from trimmrog.graph.frameworks.reading.terms import Meaning
from trimmrog.graph.frameworks.rules import On, Rule, Rules


class Library:
    def __init__(self, names: list[str]) -> None:
        loaded: list[Rules] = [import_module(f"{__package__}.{n}").rules for n in sorted(names)]
        self._kinds = [pair for each in loaded for pair in each.kinds]
        self._meanings = [row for each in loaded for row in each.meanings]
        self.packages: dict[str, list[str]] = defaultdict(list)
        for name, package in (pair for each in loaded for pair in each.packages):
            self.packages[name].append(package)
        self.stand_ins = {name: find for each in loaded for name, find in each.stand_ins.items()}
        self.followed = {word for each in loaded for word in each.followed}
        self.suppliers = [supplier for each in loaded for supplier in each.suppliers]
        self.queries: dict[str, list[tuple[str, str]]] = defaultdict(list)
        for word, pattern, shape in (row for each in loaded for row in each.shapes):
            self.queries[word].append((pattern, shape))
        self.rules: dict[On, list[Rule]] = {on: [] for on in On}
        self.words: dict[On, set[str]] = defaultdict(set)
        for rule in (rule for each in loaded for rule in each.rules):
            self.rules[rule.on].append(rule)
            self.words[rule.on] |= rule.words
        words = [w for e in loaded for w in e.marks or [w for rule in e.rules for w in rule.words]]
        # What is imported whole, as `node-fetch` is, may go by any name.
        words += [top for name in names for top in frameworks.FRAMEWORKS[name].imports.split()]
        self._marks = sorted(set(map(encode, words)), key=len)  # Short words are the commonest.
        self.kind_of = cache(self._kind_of)
        self.meanings = cache(self._meanings_of)
        self.triggered = cache(self._triggered)

    def may_react(self, path: str, encoded: Callable[[], Iterable[bytes]]) -> bool:
        """Told from a file's facts as they are stored, since most files are not worth decoding."""
        files = [rule.pattern for rule in self.rules[On.FILE] if not rule.words]
        if self.rules[On.CLASS] or any(re.search(pattern, path) for pattern in files):
            return True
        return bool(self._marks) and any(m in blob for blob in encoded() for m in self._marks)

    def _kind_of(self, name: str) -> str:
        return next((kind for pattern, kind in self._kinds if fits(name, pattern)), name)

    def _meanings_of(self, name: str, called: bool) -> list[Meaning]:
        return [how for pattern, of, how in self._meanings if of == called and fits(name, pattern)]

    def _triggered(self, on: On, name: str) -> list[Rule]:
        return [rule for rule in self.rules[on] if fits(name, rule.pattern)]


@cache
def library_for(family: str, in_use: frozenset[str]) -> Library:
    rows = frameworks.FRAMEWORKS
    return Library([name for name in in_use if family in rows[name].families.split()])
