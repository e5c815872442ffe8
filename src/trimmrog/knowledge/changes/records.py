"""A structural change, and its forms: one line, text and JSON."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import product
from typing import Any, Literal, get_args

import msgspec
from msgspec import Struct

from trimmrog.text import clipped, counted, listed, printable

Action = Literal["added", "removed", "moved", "renamed"]
PartAction = Literal["added", "removed", "changed"]
PartKind = Literal["entry", "guards", "model", "column", "setting"]

VERSION = 1
MAX_SUMMARY_CHARS = 72
MAX_NAMES_IN_CLAUSE = 2
MAX_ROWS_IN_SECTION = 30
MAX_ROW_CHARS = 200

_PART_VERBS = {"added": "add", "removed": "remove", "changed": "change"}
_PART_WORDS = {"entry": "", "guards": "the guards of "}
_VERBS: dict[Action, str] = {
    "added": "add",
    "removed": "remove",
    "renamed": "rename",
    "moved": "move",
}


class ComponentChange(Struct, frozen=True):
    action: Action
    name: str
    """With the components above it: `db / models`."""
    folder: str = ""
    old_name: str = ""
    old_folder: str = ""


class SymbolChange(Struct, frozen=True):
    """A public symbol. A type speaks for the members that shared its fate."""

    action: Action
    name: str
    kind: str
    path: str
    line: int
    """For a removed symbol, the path and line are those of the older commit."""
    old_name: str = ""
    old_path: str = ""


class SignatureChange(Struct, frozen=True):
    name: str
    path: str
    line: int
    before: tuple[str, ...]
    """One for each overload."""
    after: tuple[str, ...]


class DependencyChange(Struct, frozen=True):
    action: Literal["added", "removed"]
    source: str
    """The component that uses; empty where the project uses an outside package."""
    target: str
    path: str
    """A file that has the dependency, or had it."""


class ApplicationChange(Struct, frozen=True):
    action: PartAction
    kind: PartKind
    name: str
    path: str
    line: int
    before: str
    """An entry's guards, a model's table, a column's type or a setting's default."""
    after: str


class Changes(Struct, frozen=True):
    old: str
    new: str
    components: tuple[ComponentChange, ...] = ()
    symbols: tuple[SymbolChange, ...] = ()
    signatures: tuple[SignatureChange, ...] = ()
    dependencies: tuple[DependencyChange, ...] = ()
    packages: tuple[DependencyChange, ...] = ()
    unparsed: tuple[str, ...] = ()
    """Changed files that were not read whole, so that what they hold may seem to come or go."""
    application: tuple[ApplicationChange, ...] = ()

    def __bool__(self) -> bool:
        kinds = (self.components, self.symbols, self.signatures, self.dependencies, self.packages)
        return any((*kinds, self.application))


def summary(changes: Changes) -> str:
    """Say the weightiest changes in one line, and how many more there are."""
    clauses = [(printable(clause), count) for clause, count in _clauses(changes)]
    if not clauses:
        return "no structural change"
    for shown in range(len(clauses), 0, -1):
        rest = sum(count for _, count in clauses[shown:])
        said = "; ".join(clause for clause, _ in clauses[:shown])
        more = f"; {counted(rest, 'more change')}" if rest else ""
        if len(said + more) <= MAX_SUMMARY_CHARS:
            break
    return clipped(said, MAX_SUMMARY_CHARS - len(more)) + more


def as_json(changes: Changes) -> dict[str, Any]:
    return {"version": VERSION, "summary": summary(changes), **msgspec.to_builtins(changes)}


def as_text(changes: Changes, limit: int = MAX_ROWS_IN_SECTION) -> str:
    """List up to `limit` changes of each kind."""
    sections = {
        "Components": [[_component_row(change)] for change in changes.components],
        "Entries, models and settings": [[_application_row(c)] for c in changes.application],
        "Public symbols": [[_symbol_row(change)] for change in changes.symbols],
        "Signatures": [_signature_rows(change) for change in changes.signatures],
        "Dependencies between components": [
            [f"{c.action:8}{c.source} → {c.target} ({c.path})"] for c in changes.dependencies
        ],
        "Outside packages": [[f"{c.action:8}{c.target} ({c.path})"] for c in changes.packages],
        "Parsed only in part or not at all, so symbols may seem to come or go": [
            [path] for path in changes.unparsed
        ],
    }
    lines = [f"{changes.old[:7]}..{changes.new[:7]}: {summary(changes)}"]
    for title, entries in sections.items():
        if entries:
            lines += ["", f"{title} ({len(entries):,})"]
            rows = (row for entry in entries[:limit] for row in entry)
            lines += [f"  {clipped(printable(row), MAX_ROW_CHARS)}" for row in rows]
            if len(entries) > limit:
                lines.append(f"  … and {len(entries) - limit:,} more, which --json lists")
    return "\n".join(lines)


def _clauses(changes: Changes) -> Iterator[tuple[str, int]]:
    def clause(pattern: str, names: Sequence[str]) -> Iterator[tuple[str, int]]:
        if names:
            unique = list(dict.fromkeys(names))
            yield pattern.format(listed(unique, MAX_NAMES_IN_CLAUSE)), len(names)

    def named(change: ComponentChange | SymbolChange) -> str:
        return f"{change.old_name} to {change.name}" if change.action == "renamed" else change.name

    for action, verb in _VERBS.items():
        names = [named(c) for c in changes.components if c.action == action]
        yield from clause(f"{verb} component{'s' * (len(names) > 1)} {{}}", names)
    for kind, (way, verb) in product(get_args(PartKind), _PART_VERBS.items()):
        names = [c.name for c in changes.application if (c.kind, c.action) == (kind, way)]
        yield from clause(f"{verb} {_PART_WORDS.get(kind, f'{kind} ')}{{}}", names)
    for action, verb in _VERBS.items():
        yield from clause(f"{verb} {{}}", [named(c) for c in changes.symbols if c.action == action])
    yield from clause("change the signature of {}", [c.name for c in changes.signatures])
    for way, verb in (("added", "link"), ("removed", "unlink")):
        ends = [f"{c.source} → {c.target}" for c in changes.dependencies if c.action == way]
        yield from clause(f"{verb} {{}}", ends)
    for way, verb in (("added", "use"), ("removed", "drop")):
        yield from clause(f"{verb} {{}}", [c.target for c in changes.packages if c.action == way])


def _component_row(change: ComponentChange) -> str:
    old, new = (
        f"{name} ({folder}/)" if folder else name
        for name, folder in ((change.old_name, change.old_folder), (change.name, change.folder))
    )
    return f"{change.action:8}{f'{old} → ' if old else ''}{new}"


def _application_row(change: ApplicationChange) -> str:
    values = change.before or change.after
    if change.action == "changed":
        values = f"{change.before or 'none'} → {change.after or 'none'}"
    said = f"{change.kind} {change.name}{': ' * bool(values)}{values}"
    return f"{change.action:8}{said} ({change.path}:{change.line})"


def _symbol_row(change: SymbolChange) -> str:
    name = f"{change.old_name} → {change.name}" if change.old_name else change.name
    origin = f"{change.old_path} → " if change.old_path else ""
    return f"{change.action:8}{change.kind} {name} ({origin}{change.path}:{change.line})"


def _signature_rows(change: SignatureChange) -> list[str]:
    rows = [f"{change.name} ({change.path}:{change.line})"]
    sides = (("-", change.before, change.after), ("+", change.after, change.before))
    for mark, these, those in sides:
        if differing := [text for text in these if text not in those]:
            more = f" (and {counted(len(differing) - 1, 'overload')})" * (len(differing) > 1)
            rows.append(f"  {mark} {differing[0]}{more}")
    return rows
