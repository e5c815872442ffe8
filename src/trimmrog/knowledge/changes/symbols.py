"""Telling which public symbols came, went, moved, were renamed or got another signature."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Mapping
from functools import cache
from typing import NamedTuple

from trimmrog.graph.languages import implied_suffix, traits_of
from trimmrog.graph.model import DATA_KINDS
from trimmrog.knowledge.changes.records import Action, SignatureChange, SymbolChange
from trimmrog.knowledge.changes.structure import Public, Shape
from trimmrog.repo import moves
from trimmrog.repo.moves import FULL_NAME_LIKENESS, RENAMED_LIKENESS

# With more candidate pairs than this in one group, they are reported as removed and added.
MAX_PAIRS = 10_000

# The end of a cut signature, which may lie inside a token.
_CUT_CHARS = 8

_STRING = r""" "(?:\\.|[^"\\])*" | '(?:\\.|[^'\\])*' """
_TOKEN = re.compile(rf"{_STRING} | [\w$]+ | => | \S", re.X)
_COMMENTS = {
    "#": re.compile(rf"{_STRING} | (?P<comment> \#.* | \\\s)", re.X),
    "//": re.compile(rf"{_STRING} | (?P<comment> //.* | /\*[\s\S]*?\*/)", re.X),
}
# What formatters add or take away. Tokens stand between NUL characters.
_FORMATTING = (
    (re.compile(r";\0"), ",\0"),
    (re.compile(r"\0,(?=\0(?:[)\]}>]|$))"), ""),
    (re.compile(r"(?<=[:=(<,])\0[|&](?=\0)"), ""),
    (re.compile(r"\(\0([\w$]+)\0\)(?=\0=>)"), r"\1"),
    (re.compile(r"^(\0class\0\w+)\0\(\0\)"), r"\1"),
)

Read = Callable[[str], bytes]
"""Gives a blob by its id, or nothing if git no longer has it."""


class Placed(NamedTuple):
    path: str
    blob: str
    symbol: Public

    @property
    def owner(self) -> str:
        return self.symbol.name.rpartition(".")[0]

    @property
    def short_name(self) -> str:
        return self.symbol.name.rpartition(".")[2]


class SymbolDiff:
    """Compares the files whose blob changed. Bodies are read only to tell a move or a rename."""

    def __init__(self, old: Mapping[str, Shape], new: Mapping[str, Shape], read: Read) -> None:
        self._read = read
        self._lines = cache(lambda blob: read(blob).decode(errors="replace").split("\n"))
        self._sketch = cache(self._sketch_body)
        self._gone, self._come = (
            {(p, s.name): Placed(p, shape.blob, s) for p, shape in side for s in shape.symbols}
            for side in (old.items(), new.items())
        )
        kept = [key for key in self._come if key in self._gone]
        self._pairs = [(self._gone.pop(key), self._come.pop(key)) for key in kept]
        self.moved_files = moves.by_key(
            {path: shape.blob for path, shape in old.items() if path not in new},
            {path: shape.blob for path, shape in new.items() if path not in old},
        )
        """For each file that is gone, the new one that continues it."""
        self._follow()
        self._match(lambda p: (p.symbol.name, p.symbol.kind), FULL_NAME_LIKENESS, top_only=True)
        self._follow()
        self._match(lambda p: (p.symbol.name, p.symbol.kind), FULL_NAME_LIKENESS)
        targets: dict[str, Counter[str]] = defaultdict(Counter)
        for before, after in self._pairs:
            if before.path not in new and after.path not in old:
                targets[before.path][after.path] += 1
        for path, counts in targets.items():
            self.moved_files.setdefault(path, counts.most_common(1)[0][0])
        for top_only in (True, False):
            self._match(self._neighbourhood, RENAMED_LIKENESS, top_only=top_only)
            self._follow()

    def _neighbourhood(self, placed: Placed) -> Hashable:
        return self.moved_files.get(placed.path, placed.path), placed.owner, placed.symbol.kind

    def _pair(self, before: Placed, after: Placed) -> None:
        del self._gone[before.path, before.symbol.name], self._come[after.path, after.symbol.name]
        self._pairs.append((before, after))

    def _follow(self) -> None:
        """Let symbols follow their file, and members their type."""
        went = {(a.path, a.symbol.name): (b.path, b.symbol.name) for a, b in self._pairs}
        for before in list(self._gone.values()):
            same = self.moved_files.get(before.path, before.path), before.owner
            path, owner = went.get((before.path, before.owner), same)
            name = f"{owner}.{before.short_name}".removeprefix(".")
            if after := self._come.get((path, name)):
                self._pair(before, after)
                went[before.path, before.symbol.name] = path, name

    def _match(
        self, group: Callable[[Placed], Hashable], needed: float, *, top_only: bool = False
    ) -> None:
        groups: dict[Hashable, tuple[list[Placed], list[Placed]]] = defaultdict(lambda: ([], []))
        for side, symbols in enumerate((self._gone, self._come)):
            for placed in symbols.values():
                if not (top_only and placed.owner):
                    groups[group(placed)][side].append(placed)
        for gone, come in groups.values():
            if len(gone) * len(come) <= MAX_PAIRS:
                for before, after in moves.pairs(gone, come, self._likeness, needed):
                    self._pair(before, after)

    def _likeness(self, before: Placed, after: Placed) -> float:
        is_renamed_data = before.symbol.kind in DATA_KINDS and before.short_name != after.short_name
        if is_renamed_data and self._line_above(before) != self._line_above(after):
            return 0.0  # Any two fields that start at 0 are alike, so it must keep its place too.
        one, other = self._sketch(before), self._sketch(after)
        if one and other:
            return moves.likeness(one, other)
        return float(before.short_name == after.short_name and self._is_alike(before, after))

    def _line_above(self, placed: Placed) -> list[str]:
        return self._lines(placed.blob)[: placed.symbol.start - 1][-1:]

    def _sketch_body(self, placed: Placed) -> moves.Sketch:
        text = "\n".join(self._lines(placed.blob)[placed.symbol.start - 1 : placed.symbol.end])
        return moves.sketch(text, placed.short_name)

    def _is_alike(self, before: Placed, after: Placed) -> bool:
        """Say whether two symbols have the same signatures, but for names and formatting."""
        if before.symbol.signatures == after.symbol.signatures:
            return True
        renames = {before.short_name: after.short_name, before.owner: after.owner}
        old, new = (
            sorted({_bare(self._uncommented(side, s), renames) for s in side.symbol.signatures})
            for side in (before, after)
        )
        from trimmrog.graph.facts.builder import MAX_SIGNATURE_CHARS  # Loads the parser.

        longest = max(map(len, before.symbol.signatures + after.symbol.signatures))
        if longest < MAX_SIGNATURE_CHARS or len(old) != len(new):
            return old == new
        # The graph cut it short, at a place that formatting shifts.
        pairs = zip(old, new, strict=True)
        return all(a[: (n := min(len(a), len(b)) - _CUT_CHARS)] == b[:n] for a, b in pairs)

    def _uncommented(self, placed: Placed, signature: str) -> str:
        """A signature is kept on one line, so only the source shows where a comment in it ends."""
        suffix = implied_suffix(placed.path, lambda: self._read(placed.blob))
        comment = _COMMENTS[traits_of(placed.path + suffix).comment]
        if not any(found["comment"] for found in comment.finditer(signature)):
            return signature
        spaced = r"\s+".join(map(re.escape, signature.split()))
        written = re.search(spaced, "\n".join(self._lines(placed.blob)))
        text = written[0] if written else signature
        return comment.sub(lambda found: "" if found["comment"] else found[0], text)

    def symbols(self) -> tuple[SymbolChange, ...]:
        found: list[SymbolChange] = []
        sides: dict[Action, dict[tuple[str, str], Placed]]
        sides = {"removed": self._gone, "added": self._come}
        for action, side in sides.items():
            found += [_change(action, p) for p in side.values() if (p.path, p.owner) not in side]
        went = {(a.path, a.symbol.name): (b.path, b.symbol.name) for a, b in self._pairs}
        for before, after in self._pairs:
            old_path = before.path if before.path != after.path else ""
            old_name = before.symbol.name if before.symbol.name != after.symbol.name else ""
            with_owner = went.get((before.path, before.owner)) == (after.path, after.owner)
            if before.short_name != after.short_name:
                found.append(_change("renamed", after, old_name, old_path))
            elif (old_path or old_name) and not with_owner:
                found.append(_change("moved", after, old_name, old_path))
        # What breaks a caller comes first, so that a cut list keeps it.
        order = ("removed", "renamed", "added", "moved")
        return tuple(sorted(found, key=lambda c: (order.index(c.action), c.path, c.line, c.name)))

    def signatures(self) -> tuple[SignatureChange, ...]:
        found = [
            SignatureChange(
                b.symbol.name, b.path, b.symbol.line, a.symbol.signatures, b.symbol.signatures
            )
            for a, b in self._pairs
            if not self._is_alike(a, b)
        ]
        return tuple(sorted(found, key=lambda change: (change.path, change.line)))


def _change(action: Action, placed: Placed, old_name: str = "", old_path: str = "") -> SymbolChange:
    path, _, symbol = placed
    return SymbolChange(action, symbol.name, symbol.kind, path, symbol.line, old_name, old_path)


def _bare(signature: str, renames: Mapping[str, str]) -> str:
    """A signature without its formatting."""
    tokens = (renames.get(token, token) for token in _TOKEN.findall(signature))
    text = "\0" + "".join(f"{token}\0" for token in tokens).replace("'", '"')
    for pattern, replacement in _FORMATTING:
        text = pattern.sub(replacement, text)
    return text
