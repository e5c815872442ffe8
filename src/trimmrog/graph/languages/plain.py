"""Files that hold no code, and are read with patterns in place of a grammar."""

from __future__ import annotations

from bisect import bisect_left
from collections import Counter
from functools import cached_property
from itertools import accumulate

from trimmrog.graph.facts import TOP, Binding, Binds, Facts, Flag, Inline, Kind, Note, Scope, Uses
from trimmrog.graph.facts.builder import MAX_SIGNATURE_CHARS, first_paragraph
from trimmrog.graph.facts.language import Language, Project
from trimmrog.graph.model import CALLABLE_KINDS, DATA_KINDS, DATA_MARK, Outline, Symbol, SymbolKind


class Sketch:
    """Collects the facts of such a file. Positions are offsets in its text."""

    def __init__(self, text: str) -> None:
        self.text = text
        self._scopes = {TOP: Scope(Kind.MODULE, None)}
        self._symbols: list[Symbol] = []
        self._notes: list[Note] = []
        self._counts: Counter[str] = Counter()

    @cached_property
    def _lines(self) -> list[str]:
        return self.text.split("\n")

    @cached_property
    def _ends(self) -> list[int]:
        return [end - 1 for end in accumulate(len(line) + 1 for line in self._lines)]

    def line(self, at: int) -> int:
        return bisect_left(self._ends, at) + 1

    def symbol(
        self, kind: SymbolKind, name: str, span: tuple[int, int], header: str, parent: str = TOP
    ) -> str:
        """Add a definition whose name is on its first line, and return its key."""
        mark = DATA_MARK if kind in DATA_KINDS else ""
        key = f"{parent}.{name}" if parent else name
        self._counts[key + mark] += 1
        key += f"#{nth}{mark}" if (nth := self._counts[key + mark]) > 1 else mark
        if mark:
            binding = Binding(Binds.VARIABLE, symbol=key)
        else:
            is_function = kind in CALLABLE_KINDS
            binding = Binding(Binds.FUNCTION if is_function else Binds.CLASS, Inline(key))
            self._scopes[key] = Scope(
                Kind.FUNCTION if is_function else Kind.CLASS, parent, Flag.SYMBOL
            )
        self._scopes[parent].names.setdefault(name, []).append(binding)
        first, last = self.line(span[0]), self.line(max(span[0], span[1] - 1))
        signature = " ".join(header.split())[:MAX_SIGNATURE_CHARS]
        self._symbols.append(
            Symbol(key, kind, first, first, last, signature, self._doc(first), True)
        )
        return key

    def _doc(self, line: int) -> str:
        above = list[str]()
        while line > 1 and (text := self._lines[line - 2].strip()).startswith(("//", "--")):
            above.append(text.lstrip("/-"))
            line -= 1
        return first_paragraph("\n".join(reversed(above)))

    def note(self, at: int, kind: str, *words: str, holder: str = TOP) -> None:
        self._notes.append(Note(self.line(at), kind, words, holder))

    def finish(self, *, partial: bool = False) -> Facts:
        lines = self.text.count("\n") + (self.text[-1:] not in ("", "\n"))
        symbols = tuple(sorted(self._symbols, key=lambda each: each.line))
        outline = Outline(symbols, lines=lines, partial=partial)
        return Facts(self._scopes, Uses({}, [], self._notes), outline)


class Plain(Language):
    """It has no syntax tree and no prelude, and only frameworks tie it to other files."""

    prelude = ""

    def read(self, sketch: Sketch) -> Facts:
        raise NotImplementedError

    def extract(self, data: bytes, suffix: str) -> Facts:
        return self.read(Sketch(data.decode(errors="replace")))

    def find_module(self, project: Project, importer: str, module: str) -> None:
        return None
