"""The records that the rest of trimmrog reads from the graph."""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping
from enum import StrEnum
from functools import lru_cache
from typing import Literal, NamedTuple, Self, get_args

from msgspec import Struct

DataKind = Literal["field", "property", "constant", "variable", "enum-member"]
SymbolKind = Literal[
    "function", "method", "constructor", "class", "interface", "type", "test", DataKind
]
DATA_KINDS = get_args(DataKind)
CALLABLE_KINDS = ("function", "method", "constructor")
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

Progress = Callable[[str, int, int], None]
"""Is told the stage, and how many of how many files it has done."""

DATA_MARK = "<0>"
"""Ends the key of a symbol that is no scope, so that a field and a method can share a name."""
CLASS_MARK = "#0"
"""Follows the name of a class's own method in its key, where its instances' may bear the same."""
TITLE_MARK = '"'
"""Stands around the title of a test, which is all of its key."""
_OVERLOAD_MARK = re.compile(r"#[1-9]\d*")
_KEY_MARKS = re.compile(r"#\d+|<\d+>\.?")


class EdgeKind(StrEnum):
    """Every kind of edge, with how it is shown and what follows it. A new kind is a new row."""

    # fmt: off
    #           name         is_use  runs   depends  forward      backward         mark
    CALL =      "call",      True,   True,  True,    "→",         "←",             ""
    VALUE =     "value",     True,   True,  True,    "→",         "←",             " [value]"
    IMPLICIT =  "implicit",  True,   True,  True,    "→",         "←",             " [implicit]"
    FRAMEWORK = "framework", True,   True,  True,    "→",         "←",             " [framework]"
    REFERENCE = "reference", True,   False, True,    "→",         "←",             " [reference]"
    LINK =      "link",      True,   False, False,   "→",         "←",             " [link]"
    INHERITS =  "inherits",  False,  False, True,    "inherits",  "inherited-by",  ""
    OVERRIDES = "overrides", False,  False, False,   "overrides", "overridden-by", ""
    # fmt: on

    is_use: bool
    """It is listed among callers and callees. The others are listed as inheritance."""
    runs: bool
    """Its target runs, or an override in its place."""
    depends: bool
    """Impact follows it. A type may fit an interface that it knows nothing of, and through the
    links of a menu every page would depend on every other."""
    forward: str
    backward: str
    mark: str

    def __new__(cls, name: str, *row: object) -> Self:
        kind = str.__new__(cls, name)
        kind._value_ = name
        vars(kind).update(zip(cls.__annotations__, row, strict=True))
        return kind


CALL, REFERENCE, LINK = EdgeKind.CALL, EdgeKind.REFERENCE, EdgeKind.LINK
VALUE, IMPLICIT, FRAMEWORK = EdgeKind.VALUE, EdgeKind.IMPLICIT, EdgeKind.FRAMEWORK
INHERITS, OVERRIDES = EdgeKind.INHERITS, EdgeKind.OVERRIDES


class Record(Struct, array_like=True, frozen=True, gc=False):
    """An immutable value that is stored compactly."""


class Symbol(Record, frozen=True):
    """A function, method, type, piece of data or test that a file defines."""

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
        return self.name if self.kind == "test" else self.name.rpartition(".")[2]

    @property
    def is_data(self) -> bool:
        return self.key.endswith(DATA_MARK)

    @property
    def is_code(self) -> bool:
        """It is a function or a type with a body, which other code can name."""
        return self.kind != "test" and not self.key.endswith(DATA_MARK)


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


class Edge(Record, frozen=True):
    """One edge between symbols. The files at both ends come with it from `Graph`."""

    kind: EdgeKind
    source: str
    """The key of the symbol that holds the call; "" is the file's top level."""
    line: int
    """The line of the callee's name in the source file."""
    target: str
    """The key of the symbol in the target file."""
    likely: bool = False
    """A narrowed guess, rather than followed through scopes and types."""
    sealed: bool = False
    """No override can run in the target's place, as with `super`."""

    @property
    def dispatches(self) -> bool:
        return self.kind.runs and not self.sealed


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


class Update(NamedTuple):
    """What one update did, by source file."""

    changed: list[str]
    removed: list[str]
    resolved: list[str]
    moves: Mapping[str, Mapping[int, int]] = {}
    """For edited files, what each line that other files' shards give has become. Empty, unless
    that is all there is to do for the shards that are `Stale.shifted`."""


def firmness(edge: Edge) -> tuple[bool, bool, bool]:
    """Sorts edges between the same ends so that the one that says most comes first."""
    return not edge.kind.runs, edge.kind is not CALL, edge.likely


def identity(key: str) -> str:
    """What the keys of one symbol's overloads have in common."""
    return _OVERLOAD_MARK.sub("", key)


def definition_key(family: str, name: str) -> str:
    """The key under which files publish the symbols that bear a short name."""
    return f"{family}={name}"


def data_key(family: str, name: str) -> str:
    """Likewise for what is read and not called: fields, properties, constants and variables."""
    return f"~{family}={name}"


def is_data_key(key: str) -> bool:
    return key.startswith("~")


@lru_cache(maxsize=1 << 16)
def display_name(key: str) -> str:
    """Turn a symbol's key into its qualified name."""
    if key.startswith(TITLE_MARK):
        return key[: key.rindex(TITLE_MARK) + 1]
    if "#" in key or "<" in key:
        key = _KEY_MARKS.sub("", key)
    return key.rstrip(".") or "<module>"
