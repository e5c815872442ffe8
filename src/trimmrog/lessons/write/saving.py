"""From what a caller gives to a row: checked, redacted, and merged with its like."""

from __future__ import annotations

import os
import re
import unicodedata
from datetime import UTC, datetime
from itertools import zip_longest
from typing import TYPE_CHECKING, NamedTuple

from trimmrog.errors import TrimmrogError
from trimmrog.lessons.read import ledger
from trimmrog.lessons.read import lesson as model
from trimmrog.lessons.read.lesson import IMPORTANCES, OPTIONAL_SECTIONS, Lesson, strings
from trimmrog.lessons.read.page import one_line
from trimmrog.lessons.read.store import SUMMARY_CHARACTERS, Store
from trimmrog.lessons.ties.tie_table import given_ties, own_ties
from trimmrog.lessons.write.targets import portable
from trimmrog.lessons.write.writer import now, writing
from trimmrog.system.redact import redact

if TYPE_CHECKING:
    from collections.abc import Sequence

    from trimmrog.lessons.read.page import Row

MAX_TITLE_CHARACTERS = 500
MAX_SECTION_CHARACTERS = 50_000
MAX_FILE_CHARACTERS = 500_000
MAX_LIST_ITEMS = 200
MAX_ITEM_CHARACTERS = 1000
MAX_REPLACED_VERSIONS = 5
_LISTS = ("tags", "files", "symbols")
_TARGET_FIELDS = ("targetType", "targetPath", "action", "executable", "fileContent")
_READ_FIELDS = {"content", "learning", "text", "target", "mode", "confidence", *_TARGET_FIELDS}
_STORE_FIELDS = {"review", "fileHash", "fileEdited", "materializedAt", "captureKeys", "replaced"}


class Saved(NamedTuple):
    lesson: Lesson
    merged: bool
    """No row was added."""
    known: bool = False
    """Its key had been seen, so nothing was written. The lesson may have been rejected."""
    replaced: bool = False
    """Earlier text gave way, and is now the first of the row's `replaced`."""


def save(store: Store, fields: Row, unreviewed: bool = False, key: str = "") -> Saved:
    """Check, redact and store a lesson, given under the tools' or the index's field names."""
    row = checked_row(store.root, fields)
    if unreviewed:
        row["review"] = "pending"
    if key:
        row["captureKeys"] = [key := ledger.digest(key)]
    new = Lesson(row, store.pages)
    with writing(store) as writer:
        lessons = writer.lessons()
        if key:
            holder = next((x for x in lessons if key in strings(x.row, "captureKeys")), None)
            if holder or ledger.rejected(key) in writer.entries:
                return Saved(holder or new, merged=True, known=True)
        title = _comparable(new.title)
        for old in reversed(lessons):
            if old.type != new.type or _comparable(old.title) != title:
                continue
            # A capture's title is made from an error, and one error can have several fixes.
            if not unreviewed or _comparable(old.text) == _comparable(new.text):
                own = new.target is not None or (old.target is None and not unreviewed)
                changes = _merged(old, new)
                lesson = writer.change(old, changes, own=own)
                return Saved(lesson, merged=True, replaced="replaced" in changes)
        while row["id"] in writer.index.rows:
            row["id"] = _new_id()
        return Saved(writer.change(new, {}, own=True), merged=False)


def reword(
    store: Store,
    id: str,
    title: str | None,
    content: str | None,
    when: str | None = None,
    tied: Sequence[str] = (),
    untied: Sequence[str] = (),
) -> Lesson:
    """Give a lesson other words or ties. One that awaits review goes on waiting."""
    store.get(id)  # A wrong id must not create a store.
    with writing(store) as writer:
        old = writer.get(id)
        given = {"title": old.title if title is None else title}
        given["content"] = old.text if content is None else content
        row = checked_row(store.root, {"type": "knowledge", "when": when, **given})
        changes = {name: row[name] for name in ("title", "summary", "body", "lastSeenAt")}
        changes |= _retied(old, tied, untied) | ({} if when is None else {"when": row.get("when")})
        if row["body"] != old.text:
            versions = [{"replacedAt": row["lastSeenAt"], "body": old.text}, *old.replaced]
            # A capture's first text may hold the very secret that is being edited out.
            changes |= {} if old.unreviewed else {"replaced": versions[:MAX_REPLACED_VERSIONS]}
        return writer.change(old, changes)


def _retied(
    old: Lesson, tied: Sequence[str], untied: Sequence[str] = (), named: Sequence[str] = ()
) -> Row:
    def changed(ties: list[str]) -> list[str]:
        return [*dict.fromkeys([*(tie for tie in ties if tie not in untied), *tied])]

    ties = changed([*own_ties(old), *(tie for tie in named if tie not in old.untied)])
    fields = {
        "files": [tie for tie in ties if "::" not in tie],
        "symbols": [tie for tie in ties if "::" in tie],
        "untied": [tie for tie in dict.fromkeys([*old.untied, *untied]) if tie not in tied],
    }
    given = changed(given_ties(old)) if ties else None
    return {name: items or None for name, items in fields.items()} | {"givenTies": given}


def _comparable(text: str) -> str:
    return one_line(unicodedata.normalize("NFKC", text).casefold()).rstrip(".!")


def _merged(old: Lesson, new: Lesson) -> Row:
    changes: Row = {"occurrenceCount": old.occurrences + 1, "lastSeenAt": new.created_at}
    for name in ("tags", "captureKeys"):
        if added := strings(new.row, name):
            changes[name] = list(dict.fromkeys(strings(old.row, name) + added))
    changes |= _retied(old, given_ties(new), named=own_ties(new))
    if new.unreviewed and not old.unreviewed:
        return changes  # Words that nobody has read never replace accepted ones.
    taken = ("summary", "body", *OPTIONAL_SECTIONS, "when", "mode", "confidence", "target")
    changes |= {name: new.row[name] for name in taken if name in new.row}
    if lost := _lost(old, new):
        versions = [{"replacedAt": new.created_at, **lost}, *old.replaced]
        changes["replaced"] = versions[:MAX_REPLACED_VERSIONS]
    changes["importance"] = max(old.importance, new.importance, key=IMPORTANCES.index)
    changes["review"] = new.row.get("review")
    if new.target and new.target != old.target:
        changes |= {"materialized": False, "materializedAt": None}
    return changes


def _lost(old: Lesson, new: Lesson) -> Row:
    """The texts of `old` that `new` says otherwise."""
    pairs = {name: (old.section(name), new.section(name)) for name in OPTIONAL_SECTIONS}
    pairs = {"body": (old.text, new.text), **pairs}
    pairs["when"] = old.when, new.when
    if old.target and new.target:
        pairs["fileContent"] = model.string(old.target, "fileContent"), new.target["fileContent"]
    return {name: was for name, (was, text) in pairs.items() if was and text and was != text}


def _new_id() -> str:
    return f"ref_{datetime.now(UTC):%Y%m%d%H%M%S}_{os.urandom(3).hex()}"


def checked_row(root: str, given: Row) -> Row:
    """The row that these fields would make. Raises TrimmrogError if they make none."""
    fields = {name: value for name, value in given.items() if value is not None}
    title = one_line(redact(_text(fields, "title", MAX_TITLE_CHARACTERS, needed=True)))
    name = next((name for name in ("body", "learning", "text") if name in fields), "content")
    body = _prose(fields, name, needed=True)
    row: Row = {
        "id": _new_id(),
        "type": _choice(fields, "type", model.TYPES),
        "title": title,
        "summary": body[:SUMMARY_CHARACTERS],
        "body": body,
        **{name: text for name in OPTIONAL_SECTIONS if (text := _prose(fields, name))},
        **({"when": when} if (when := one_line(_prose(fields, "when"))) else {}),
        "importance": _choice(fields, "importance", IMPORTANCES, "medium"),
        "tags": list(dict.fromkeys(one_line(redact(t)).lower() for t in _items(fields, "tags"))),
        "file": "",
        "createdAt": (time := now()),
        "source": _text(fields, "source", MAX_ITEM_CHARACTERS) or "manual",
        "occurrenceCount": 1,
        "lastSeenAt": time,
        "materialized": False,
        **{name: items for name in ("files", "symbols") if (items := _items(fields, name))},
    }
    for name, options in (("mode", model.MODES), ("confidence", model.CONFIDENCES)):
        if name in fields:
            row[name] = _choice(fields, name, options)
    nested = fields.get("target")
    if target := _target(root, nested if isinstance(nested, dict) else fields):
        row["target"] = target
    used = {*row, "when", *OPTIONAL_SECTIONS, *_LISTS, *_READ_FIELDS, *_STORE_FIELDS}
    return row | {name: value for name, value in fields.items() if name not in used}


def _target(root: str, fields: Row) -> Row | None:
    if not any(fields.get(name) for name in ("targetType", "targetPath", "fileContent")):
        return None
    kind = _choice(fields, "targetType", model.TARGET_TYPES)
    if kind == "none":
        return None
    path = portable(root, _text(fields, "targetPath", MAX_ITEM_CHARACTERS, needed=True))
    content = _text(fields, "fileContent", MAX_FILE_CHARACTERS, needed=True)
    if (redacted := redact(content)) != content:
        # A redacted script would be a broken one.
        pairs = enumerate(zip_longest(content.split("\n"), redacted.split("\n")), 1)
        line = next(number for number, (before, after) in pairs if before != after)
        raise TrimmrogError(
            f"Line {line} of fileContent looks like a secret, so nothing was saved. "
            "Have the file read it from the environment."
        )
    if not isinstance(executable := fields.get("executable", False), bool):
        raise TrimmrogError("executable must be true or false.")
    return {
        "targetType": kind,
        "targetPath": path,
        "action": _choice(fields, "action", model.ACTIONS, "create"),
        **({"executable": True} if executable else {}),
        "fileContent": content,
    }


def _text(fields: Row, name: str, limit: int, needed: bool = False) -> str:
    value = fields.get(name, "")
    if not isinstance(value, str):
        raise TrimmrogError(f"{name} must be text.")
    if needed and not value.strip():
        raise TrimmrogError(f"{name} is missing or blank. Give it some text.")
    if len(value) > limit:
        raise TrimmrogError(f"{name} has {len(value):,} characters. Cut it to {limit:,}.")
    return value.encode(errors="replace").decode()


def _prose(fields: Row, name: str, needed: bool = False) -> str:
    return redact(_text(fields, name, MAX_SECTION_CHARACTERS, needed)).replace("\r\n", "\n").strip()


def _choice(fields: Row, name: str, options: tuple[str, ...], default: str = "") -> str:
    value = _text(fields, name, MAX_ITEM_CHARACTERS).strip().lower() or default
    if value not in options:
        found = f"is {value!r}" if value else "is missing"
        raise TrimmrogError(f"{name} {found}. Use one of: {', '.join(options)}.")
    return value


def _items(fields: Row, name: str) -> list[str]:
    value = fields.get(name, [])
    items = re.split(r",(?![^{}]{0,200}\})", value) if isinstance(value, str) else value
    if not isinstance(items, list | tuple) or len(items) > MAX_LIST_ITEMS:
        raise TrimmrogError(f"{name} must be a list of at most {MAX_LIST_ITEMS} texts.")
    texts = (_text({name: item}, name, MAX_ITEM_CHARACTERS).strip() for item in items)
    return list(dict.fromkeys(filter(None, texts)))
