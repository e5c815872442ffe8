"""Which symbol a use counts for, where that is not the function or type around it."""

from __future__ import annotations

from collections.abc import Iterable

from trimmrog.graph.facts import Flag, Kind
from trimmrog.graph.model import Symbol
from trimmrog.graph.resolve.values import Scope


def holder_of(scope: Scope) -> Scope:
    """The nearest symbol around a scope, or the file's top level."""
    while scope.parent is not None and not scope.facts.flags & Flag.SYMBOL:
        scope = scope.parent
    return scope


class Credits:
    """Data and titled tests have no scope, so they are known by their lines."""

    def __init__(self, symbols: Iterable[Symbol]) -> None:
        self.symbols = {symbol.key: symbol for symbol in symbols}
        self._innermost: dict[int, Symbol | None] = {}
        self._has_tests = False
        spans = [symbol for symbol in self.symbols.values() if not symbol.is_code]
        for symbol in sorted(spans, key=lambda each: each.start - each.end):
            self._has_tests |= symbol.kind == "test"
            for line in range(symbol.start, symbol.end + 1):
                other = self._innermost.get(line, symbol)
                tied = other is None or (other is not symbol and _span(other) == _span(symbol))
                self._innermost[line] = None if tied else symbol

    def may_differ(self, holder: Scope) -> bool:
        return self._has_tests or (holder.kind is not Kind.FUNCTION and bool(self._innermost))

    def at(self, line: int, holder: Scope) -> str:
        inner = self._innermost.get(line)
        if inner is None or (holder.kind is Kind.FUNCTION and inner.is_data):
            return holder.key
        outer = self.symbols.get(holder.key)
        if outer is None or (outer.start <= inner.start and inner.end <= outer.end):
            return holder.key if outer and _span(outer) == _span(inner) else inner.key
        return holder.key


def _span(symbol: Symbol) -> tuple[int, int]:
    return symbol.start, symbol.end
