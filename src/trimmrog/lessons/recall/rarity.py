"""How much a word says, by how rare it is. Hooks import this.

A rarity is the negative decimal logarithm of a word's share of all words: 3 is one in a thousand.
"""

from __future__ import annotations

import os
from functools import cache
from math import log10

from trimmrog.lessons.recall.words import is_unspaced, terms_of

TABLE = os.path.join(os.path.dirname(__file__), "english.txt")
"""Written by scripts/word-rarity. ENGLISH-NOTICE.txt has its source."""
EVERYWHERE = 2.5
"""A word this common may be in any text of a lesson's length, and says nothing."""
UNKNOWN, FOREIGN, PIECE, NUMBER, JARGON = 6.5, 4.9, 4.5, 4.0, 4.0
"""For what the table cannot judge. Chance alone makes pieces of unspaced text meet."""
TOPIC_LESSONS = 4
"""So many lessons may share a word because it is their topic, and not because it is common."""
PRIOR_LESSONS = 200
"""A store of this size says as much about a word as English does."""

_JARGON = """
admin api arg argument array assert async attribute auth await backend boolean browser bump button
callback changelog checkbox chore ci clarify cleanup cli commit compile compiler component config
configuration console constructor css dashboard database db debug default dep dependency deprecated
dev dialog dict diff dir directory docs docstring dropdown endpoint enum env eslint favicon fetch
filename footer formatter frontend git github gitignore handler hardcode header helper hover html
http https icon import incorrect indent init inline install integer invalid javascript json layout
lint linter localhost logic login loop markdown merge metadata modal nav navbar npm null obsolete
outdated override param parameter parse placeholder plugin popup pr pre prefix prettier prod python
query readable readme rebase redundant regex reload rename render revert rewrite runtime screenshot
script setup sidebar simplify snippet spinner string stub suffix sync syntax todo toggle toml
tooltip tuple tweak txt typescript typo ui undefined unnecessary unused upgrade url username util
variable verbose whitespace workaround workflow wrapper yaml yml
"""
"""Rare in English, but everyday words to programmers of any project."""


def weight(term: str, holders: int = 0, lessons: int = 0) -> float:
    """How surprising it is to meet a term in a lesson, if `holders` of all `lessons` have it.

    A store can show a word to be common. It never makes one rarer, or the same match would count
    for more with each lesson about something else.
    """
    alone = max(0.0, _rarity(term) - EVERYWHERE)
    share = (max(0, holders - TOPIC_LESSONS) + PRIOR_LESSONS * 10**-alone) / (
        lessons + PRIOR_LESSONS
    )
    return max(0.0, min(alone, -log10(share)))


@cache
def _rarity(term: str) -> float:
    if not term.isascii():
        return PIECE if is_unspaced(term) else FOREIGN
    if term.isdigit():
        return NUMBER
    table, jargon = _tables()
    rarity = _look_up(table, term.encode())
    return min(rarity, JARGON) if term in jargon else rarity


def _look_up(table: bytes, stem: bytes) -> float:
    """By halving the sorted lines, since a hook has no time to split them all."""
    low, high = 0, len(table)
    while low < high:
        start = table.rfind(b"\n", 0, (low + high) // 2) + 1
        end = table.index(b"\n", start)
        word, tenths = table[start:end].split()
        if word == stem:
            return int(tenths) / 10
        low, high = (end + 1, high) if word < stem else (low, start)
    return UNKNOWN


@cache
def _tables() -> tuple[bytes, frozenset[str]]:
    with open(TABLE, "rb") as file:
        return file.read(), frozenset(terms_of(_JARGON))
