"""A table that a string of SQL names is used there."""

from __future__ import annotations

from collections.abc import Iterator

from trimmrog.graph.facts.queries import TABLE
from trimmrog.graph.frameworks.claims import Claim, Want, model_key
from trimmrog.graph.frameworks.rules import Rules
from trimmrog.graph.frameworks.use import Use
from trimmrog.graph.model import REFERENCE

rules = Rules()


@rules.notes(TABLE)
def _named(use: Use) -> Iterator[Claim]:
    for at, note in use.notes(TABLE):
        yield Want(model_key(note.words[0]), at, REFERENCE)
