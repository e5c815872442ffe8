"""Which symbols a diff changes. Comments, docstrings and formatting change none."""

from __future__ import annotations

import re
from codecs import BOM_UTF8
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import pairwise
from typing import Literal, NamedTuple

from trimmrog.graph import languages
from trimmrog.graph.facts import TOP, Binds, Facts, Imported
from trimmrog.graph.facts.language import Malformed
from trimmrog.graph.index.graph import Graph
from trimmrog.graph.index.states import stored_facts
from trimmrog.graph.model import CALLABLE_KINDS, Outline, Symbol, display_name, identity
from trimmrog.graph.queries.calls import Call, Calls, Node
from trimmrog.graph.queries.lookup import symbol_at, target_of
from trimmrog.graph.tokens import Tokens, tokens_of
from trimmrog.repo.diff import FileChange, changed_lines
from trimmrog.repo.sources import Source

_COMMENTS = ("line_comment", "block_comment", "multiline_comment", "html_comment")
_PLAIN_COMMENT = re.compile(r"(?m)^[ \t]*(?://|-- ).*|\{#.*?#\}|<%#[^%]*%>|\{\{--.*?--\}\}")
"""Those of the schemas and templates, which have no grammar."""
_SEPARATORS = frozenset({",", "\n"})
_IMPORTS = frozenset({"import", "from", "use", "using", "require", "require_relative", "#include"})


class FormerCaller(NamedTuple):
    """A symbol that called a removed one."""

    path: str
    key: str
    line: int | None
    """Where the call stands now, if it still does."""


class _Lines(NamedTuple):
    """What became of a file's lines."""

    kept: dict[int, int]
    """From numbers in the commit to numbers now."""
    added: dict[int, bytes]


class SymbolEdit(NamedTuple):
    """A changed symbol; the key "" is code outside any."""

    key: str
    status: Literal["added", "modified", "removed"]
    line: int
    """For a removed symbol, its line in the commit."""
    former_callers: tuple[FormerCaller, ...] = ()
    """What called a removed symbol in the commit, and is still there."""
    has_new_signature: bool = False
    lines: tuple[int, ...] = ()
    """Those of its own code that are new, or that follow removed ones."""


class Version(NamedTuple):
    """One side of a changed file."""

    data: bytes = b""
    outline: Outline = Outline()
    imported: Mapping[str, object] = {}
    """What its top level binds by importing. Under "", the modules that it imports unnamed."""


class FileEdit(NamedTuple):
    """A changed source file."""

    change: FileChange
    symbols: list[SymbolEdit]
    former_dependents: list[str]
    """Files that imported it where it no longer is, and so have lost their edge."""
    before: Version
    after: Version

    @property
    def is_telling(self) -> bool:
        """More has changed than its comments and formatting."""
        return bool(self.symbols) or self.change.status != "modified"


class _Code:
    """One version's tokens, by the innermost symbol that holds each. Top imports are left out."""

    def __init__(self, read_as: str, version: Version) -> None:
        traits = languages.traits_of(read_as)
        if traits.is_template or not traits.is_code:
            text = _PLAIN_COMMENT.sub(
                lambda c: "\n" * c[0].count("\n"), version.data.decode(errors="replace")
            )
            lines = enumerate(text.split("\n"), 1)
            words = [(word, number) for number, line in lines for word in line.split()]
            tokens = Tokens([word for word, _ in words], [number for _, number in words])
        else:
            tokens = tokens_of(read_as, version.data, _COMMENTS)
        self.holders = holders(version.outline.symbols, set(tokens.lines))
        self.texts: dict[str, list[str]] = defaultdict(list)
        imports = _imports(tokens) if version.outline.symbols else ()
        self.whole: list[str] = []
        for at, (text, line) in enumerate(zip(tokens.texts, tokens.lines, strict=True)):
            if at not in imports:
                self.whole.append(text)
                self.texts[self.holders[line]].append(text)


def _imports(tokens: Tokens) -> set[int]:
    found = (s for s in tokens.statements if tokens.texts[s.start] in _IMPORTS and not s.scope)
    return {at for each in found for at in range(each.start, each.end)}


class Differ:
    """Compares the files of a source with those of a commit.

    `old_graph` is only called when a symbol or file is gone, since indexing the commit takes time.
    """

    def __init__(
        self, graph: Graph, tree: Source, commit: Source | None, old_graph: Callable[[], Graph]
    ) -> None:
        self._graph = graph
        self._tree = tree
        self._commit = commit
        self._old_graph = old_graph
        self._lines: dict[str, _Lines] = {}

    def edit(self, change: FileChange) -> FileEdit | None:
        """Describe a change, or return None if the file is mapped on neither side."""
        path, _, old_path = change
        mapped = path in self._graph.files
        moved = old_path is not None and change.status != "modified"
        if not mapped and not (moved and old_path in self._old_graph().files):
            return None
        old_data = self._commit.read(old_path) if self._commit and old_path else b""
        data = self._tree.read(path) if mapped else b""
        read_as = path + languages.implied_suffix(path, lambda: data or old_data)
        old_id = self._commit.content_id(old_path, old_data) if self._commit and old_path else ""
        new_id = self._tree.content_id(path, data) if mapped else ""
        before = _version(read_as, old_data, self._stored(path, read_as, old_id))
        after = _version(read_as, data, self._stored(path, read_as, new_id))
        edits = _present(read_as, before, after) if mapped else []
        present = {identity(symbol.key) for symbol in after.outline.symbols}
        old = {identity(symbol.key): symbol for symbol in reversed(before.outline.symbols)}
        if old_path:
            edits += self._removals(old_path, [old[name] for name in old.keys() - present])
        former = self._old_graph().dependents().get(old_path, ()) if old_path and moved else ()
        edits.sort(key=lambda edit: (edit.line, edit.key))
        users = sorted({*former} & self._graph.files.keys() - {path})
        return FileEdit(change, edits, users, before, after)

    def _stored(self, path: str, read_as: str, content: str) -> Facts | None:
        return stored_facts(self._graph, (path, content)) if path == read_as else None

    def _removals(self, path: str, symbols: Sequence[Symbol]) -> list[SymbolEdit]:
        edits = []
        calls = Calls(self._old_graph()) if any(s.kind != "test" for s in symbols) else None
        for symbol in symbols:
            target = target_of(self._old_graph(), path, symbol.key) if calls else None
            found = calls.callers(target) if calls and target and target.overloads else []
            callers = {
                FormerCaller(*now, self._call_line(call, now[1]))
                for call in found
                for now in self._survivors(call.source_path, call.edge.source)
            }
            ordered = sorted(callers, key=lambda c: (c.path, c.line or 0, c.key))
            edits.append(SymbolEdit(symbol.key, "removed", symbol.line, tuple(ordered)))
        return edits

    def _call_line(self, call: Call, key: str) -> int | None:
        """Follow a call's line. If that was edited, take a new one of the caller with its name."""
        path = call.source_path
        if path not in self._lines:
            assert self._commit
            self._lines[path] = _follow(self._commit.read(path), self._tree.read(path))
        kept, added = self._lines[path]
        if call.edge.line in kept:
            return kept[call.edge.line]
        name = display_name(call.edge.target).rpartition(".")[2]
        word = re.compile(rb"(?<!\w)%b(?!\w)" % re.escape(name.encode()))
        naming = {line for line, text in added.items() if word.search(text)}
        held = holders(self._graph.outline(path).symbols, naming)
        return min((line for line in held if held[line] == identity(key)), default=None)

    def _survivors(self, path: str, old_key: str) -> list[Node]:
        """What a symbol of the commit is now. Its key may have been numbered anew."""
        if path not in self._graph.files:
            return []
        if not old_key:
            return [(path, old_key)]
        return [(path, s.key) for s in target_of(self._graph, path, old_key).overloads[:1]]


def _follow(before: bytes, after: bytes) -> _Lines:
    removed, added = changed_lines(before, after)
    old, new = (
        {
            n: text
            for n, text in enumerate(data.removeprefix(BOM_UTF8).split(b"\n"), 1)
            if text.strip()
        }
        for data in (before, after)
    )
    kept = zip(sorted(old.keys() - removed), sorted(new.keys() - added), strict=True)
    return _Lines(dict(kept), {line: new[line] for line in added})


def _version(read_as: str, data: bytes, stored: Facts | None) -> Version:
    data, name = languages.normalized(read_as, data), languages.language_name(read_as)
    if not data or not name or b"\0" in data:
        return Version(data)
    try:
        facts = stored or languages.extract(read_as, data)
    except Malformed:
        return Version(data)
    top = facts.scopes[TOP]
    bound = {n: each[-1].value for n, each in top.names.items() if each[-1].kind is Binds.IMPORT}
    named = {value.module for value in bound.values() if type(value) is Imported}
    unnamed = {each.module for each in facts.uses.imports if not each.names} - named
    return Version(data, facts.outline, {**bound, "": (top.stars, unnamed)})


def _present(read_as: str, before: Version, after: Version) -> list[SymbolEdit]:
    """The symbols that are new, or whose own tokens differ, or whose names mean something else."""
    old, new = _Code(read_as, before), _Code(read_as, after)
    was: dict[str, list[Symbol]] = defaultdict(list)
    now: dict[str, list[Symbol]] = defaultdict(list)
    for side, version in ((was, before), (now, after)):
        for symbol in version.outline.symbols:
            side[identity(symbol.key)].append(symbol)
    touched: dict[str, list[int]] = defaultdict(list)
    for line in sorted(_touched_lines(before.data, after.data) & new.holders.keys()):
        touched[new.holders[line]].append(line)
    is_edited = old.whole != new.whole  # Symbols that share a line share its tokens.
    imports = before.imported, after.imported
    rebound = {
        name for side in imports for name in side if imports[0].get(name) != imports[1].get(name)
    }

    def differs(name: str, is_holder: bool) -> bool:
        """What only parts a type's members comes and goes with those."""
        sides = [
            [t for t in c.texts[name] if not is_holder or t not in _SEPARATORS] for c in (old, new)
        ]
        return (is_edited and sides[0] != sides[1]) or not rebound.isdisjoint(sides[1])

    edits = []
    for name, symbols in now.items():
        first = symbols[0]
        if name not in was:
            edits.append(SymbolEdit(first.key, "added", first.line))
        elif differs(name, first.kind not in CALLABLE_KINDS):
            is_new = first.kind in CALLABLE_KINDS and _headers(was[name]) != _headers(symbols)
            edits.append(
                SymbolEdit(first.key, "modified", first.line, (), is_new, (*touched[name],))
            )
    if differs("", True) or (before.data and "" in rebound):
        status: Literal["added", "modified"] = "modified" if before.data else "added"
        edits.append(SymbolEdit("", status, min(touched[""], default=1), lines=(*touched[""],)))
    return edits


def _headers(symbols: Iterable[Symbol]) -> set[str]:
    """A formatter adds spaces and a last comma, and changes quotes."""
    return {s.signature.replace(" ", "").replace(",)", ")").replace("'", '"') for s in symbols}


def _touched_lines(before: bytes, after: bytes) -> set[int]:
    kept, added = _follow(before, after)
    gaps = {kept[b] for a, b in pairwise(kept) if b - a > kept[b] - kept[a]}
    return {*added, *gaps}


def holders(symbols: Iterable[Symbol], lines: set[int]) -> dict[int, str]:
    """For each line, the `identity` of the innermost symbol that holds it, or ""."""
    around: dict[int, list[Symbol]] = {line: [] for line in lines}
    for symbol in symbols:
        for line in lines.intersection(range(symbol.start, symbol.end + 1)):
            around[line].append(symbol)
    found = {line: symbol_at(each, line) for line, each in around.items()}
    return {line: identity(holder.key) if holder else "" for line, holder in found.items()}
