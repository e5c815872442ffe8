"""The tables of SQL schemas and migrations."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import partial
from typing import cast

from trimmrog.graph.application import Field, Place, Relation
from trimmrog.graph.facts.language import folder_of
from trimmrog.graph.frameworks.claims import Action, Change, Claim
from trimmrog.graph.frameworks.rules import Rules
from trimmrog.graph.frameworks.use import Use
from trimmrog.graph.languages.schemas.sql import KEY, STEP

_UNDOES = re.compile(
    r"(?:^|[/._-])(?:down|undo|rollback|revert)\.sql$|/(?:down|revert|rollbacks?|verify)/"
    r"|(?:^|/)u\d[\d._]*__[^/]*$"
)
_WHOLE = re.compile(r"(?:^|/)(?!v?\d)[^/]*(?:schema|structure|latest|current)[^/\d]*$")
_VERSIONED = re.compile(r"(?:^|/)v?\d[^/]*/")
_BOOKKEEPING = re.compile(
    r"schema_migrations?|ar_internal_metadata|_\w+_migrations|goose_db_version"
    r"|flyway_schema_history|sqlite_sequence|__EFMigrationsHistory|alembic_version"
)
"""The tables in which migration tools keep their own state."""

rules = Rules()


@rules.notes(STEP, KEY)
def _steps(use: Use) -> Iterator[Claim]:
    path = use.path.lower()
    if _UNDOES.search(path) or _is_prismas(use):
        return
    is_snapshot = bool(_WHOLE.search(path) and not _VERSIONED.search(path))
    change = partial(Change, is_snapshot=is_snapshot)
    for at, note in use.notes(STEP, KEY):
        if note.kind == KEY:
            table, column, other = note.words
            yield change("add", table, at, relations=(Relation(other, column),))
            continue
        action, table, column, more = note.words
        if action == "add":
            place = Place(at.path, at.key) if at.key else at
            yield change("add", table, at, (Field(column, more, place),))
        elif not _BOOKKEEPING.fullmatch(table):
            fields = (Field(column),) if column else ()
            yield change(cast(Action, action), table, at, fields, new_name=more)


def _is_prismas(use: Use) -> bool:
    """Its schema says all, and its migrations also make the tables that it hides."""
    home = folder_of(folder_of(folder_of(use.path)))
    beside = use.project.files_in(home) if use.path.endswith("/migration.sql") else ()
    return any(path.lower().endswith(".prisma") for path in beside)
