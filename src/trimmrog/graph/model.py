"""The records that the rest of trimmrog reads from the graph."""

from __future__ import annotations

import re
from functools import lru_cache
from typing import Literal

from msgspec import Struct

SymbolKind = Literal["function", "method", "constructor", "class", "interface", "type"]
LinkKind = Literal["call", "reference", "inherits", "overrides"]
SkipReason = Literal[
    "excluded",
    "vendored",
    "minified",
    "symlink",
    "oversized",
    "unsupported",
    "unreadable",
    "sparse",
    "unparsed",
    "misnamed",
]

_KEY_MARKS = re.compile(r"#\d+|<\d+>\.?")


class Record(Struct, array_like=True, frozen=True, gc=False):
    """An immutable value that is stored compactly."""


class Symbol(Record, frozen=True):
    """A function, method or type that a file defines."""

    key: str
    """Unique in its file, and unchanged when lines move: `Session.get`, `Session.get#2`."""
    kind: SymbolKind
    line: int
    """The line of its name."""
    start: int
    """Its first line, decorators included."""
    end: int
    signature: str
    """Its header as written, on one line."""
    doc: str
    """The first paragraph of its doc comment, on one line."""
    public: bool

    @property
    def name(self) -> str:
        """The qualified name that people read: `Session.get`."""
        return display_name(self.key)

    @property
    def short_name(self) -> str:
        return self.name.rpartition(".")[2]


class Outline(Record, frozen=True):
    """What one file says of itself."""

    symbols: tuple[Symbol, ...] = ()
    doc: str = ""
    """The first paragraph of the module's or package's doc comment."""
    doc_line: int = 0
    entry_points: tuple[str, ...] = ()
    """Keys of the symbols where a program starts; "" is the file's top level."""
    lines: int = 0
    generated: bool = False
    partial: bool = False
    """Part of the file did not parse, or was nested too deeply to read."""


class Link(Record, frozen=True):
    """One edge between symbols. The files at both ends come with it from `Graph`."""

    kind: LinkKind
    source: str
    """The key of the symbol that holds the call; "" is the file's top level."""
    line: int
    """The line of the callee's name in the source file."""
    target: str
    """The key of the symbol in the target file."""
    likely: bool = False
    """A narrowed guess, rather than followed through scopes and types."""


class Import(Record, frozen=True):
    """One imported module. With neither `files` nor `package`, it was not found."""

    module: str
    """As written in the source."""
    line: int
    files: tuple[str, ...] = ()
    """The repository's files that it stands for: several for a Go package."""
    package: str = ""
    """The outside package that it belongs to."""


class Unresolved(Record, frozen=True):
    """A call whose target is not known, and is not known to be outside the repository."""

    name: str
    source: str
    line: int
    indirect: bool = False
    """It calls a variable, so its name says nothing about the target."""


class Breakage(Record, frozen=True):
    """A symbol that an edit removed or gave another signature, while other files call it."""

    path: str
    key: str
    """Empty for the file itself, whose sites are imports."""
    before: str
    after: str | None
    """The new signature, or None if the symbol is gone."""
    content: str
    """The blob id of the file after the edit, or "" if it was deleted."""
    sites: tuple[tuple[str, int, str], ...]
    """Each call's file, line and caller."""


@lru_cache(maxsize=1 << 16)
def display_name(key: str) -> str:
    """Turn a symbol's key into its qualified name."""
    if "#" in key or "<" in key:
        key = _KEY_MARKS.sub("", key)
    return key.rstrip(".") or "<module>"
