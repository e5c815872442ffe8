"""The structure of one commit, in a form that outlives the commit itself."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable

from msgspec import DecodeError, Struct, msgpack

from trimmrog.graph.index.graph import Graph
from trimmrog.graph.model import DATA_MARK, Record, Symbol
from trimmrog.knowledge.changes.application import Part, parts_of
from trimmrog.knowledge.components.survey import Survey
from trimmrog.knowledge.folder.manifest import Component

VERSION = 2


class Public(Record, frozen=True):
    """A public symbol with all its overloads."""

    name: str
    kind: str
    line: int
    start: int
    end: int
    signatures: tuple[str, ...]


class Shape(Record, frozen=True):
    """One file. Of one that is no part of the product, only the blob is kept."""

    blob: str
    """Empty if the file was not read."""
    symbols: tuple[Public, ...] = ()
    uses: tuple[str, ...] = ()
    packages: tuple[str, ...] = ()
    partial: bool = False


class Structure(Struct, frozen=True):
    commit: str
    files: dict[str, Shape]
    components: tuple[Component, ...] = ()
    version: int = VERSION
    application: tuple[Part, ...] | None = None
    """None if it was stored by a release that knew of none."""


def describe(commit: str, graph: Graph, survey: Survey) -> Structure:
    """Everything but the components, which also depend on an earlier grouping."""
    files = {path: Shape(file.content) for path, file in graph.files.items()}
    for path, reason in graph.unread().items():
        if reason != "unsupported":
            files[path] = Shape("", partial=True)
    for path in survey.files("code"):
        outline = graph.outline(path)
        files[path] = Shape(
            files[path].blob,
            by_name(symbol for symbol in outline.symbols if symbol.public),
            tuple(sorted(survey.ties[path])),
            tuple(sorted({found.package for found in graph.imports(path)} - {""})),
            outline.partial,
        )
    return Structure(commit, files, application=parts_of(graph))


def by_name(symbols: Iterable[Symbol]) -> tuple[Public, ...]:
    named: dict[str, list[Symbol]] = defaultdict(list)
    for symbol in symbols:
        if "<" not in symbol.key.removesuffix(DATA_MARK):
            named[symbol.name].append(symbol)
    return tuple(_public(name, overloads) for name, overloads in named.items())


def _public(name: str, overloads: list[Symbol]) -> Public:
    first, last = overloads[0], overloads[-1]
    signatures = tuple(dict.fromkeys(symbol.signature for symbol in overloads))
    return Public(name, first.kind, first.line, last.start, last.end, signatures)


def dump(structure: Structure) -> bytes:
    return msgpack.encode(structure)


def load(data: bytes) -> Structure | None:
    """Return None for what is damaged, or of another version."""
    try:
        structure = msgpack.decode(data, type=Structure)
    except (DecodeError, UnicodeDecodeError):
        return None
    return structure if structure.version == VERSION else None
