"""How a framework's module says what it reacts to.

Each takes a pattern (`reading/patterns.py`). That of a call, a read or a decorator must end in a
word or a choice of words, since files are picked by those.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable
from enum import Enum, auto
from functools import partial
from typing import NamedTuple, TypeVar

from trimmrog.graph.facts import Expr
from trimmrog.graph.facts.language import Module
from trimmrog.graph.frameworks.claims import Claim
from trimmrog.graph.frameworks.reading.patterns import words_of
from trimmrog.graph.frameworks.reading.terms import Meaning
from trimmrog.graph.frameworks.use import Use
from trimmrog.graph.resolve.evaluator import Evaluator
from trimmrog.graph.resolve.values import Scope

Reaction = Callable[[Use], Iterable[Claim]]
StandIn = Callable[[Evaluator, Scope], Module | None]
Supplier = Callable[[Evaluator, Scope, str], tuple[Expr, Scope] | None]
M = TypeVar("M", bound=Meaning)


class On(Enum):
    CALL = auto()
    READ = auto()
    DECORATOR = auto()
    CLASS = auto()
    FILE = auto()
    NOTES = auto()


class Rule(NamedTuple):
    on: On
    pattern: str
    words: frozenset[str]
    """A file that has none of these names is not looked at. With none, every file is."""
    react: Reaction


class Rules:
    """Those of one framework. Most methods are decorators."""

    def __init__(self, marks: str = "", followed: str = "") -> None:
        self.followed = followed.split()
        """Common methods whose receiver is still worth following to the callers."""
        self.marks = marks.split()
        """Words, one of which a file must have. By default, the last ones of its patterns."""
        self.rules: list[Rule] = []
        self.kinds: list[tuple[str, str]] = []
        self.packages: list[tuple[str, str]] = []
        self.meanings: list[tuple[str, bool, Meaning]] = []
        self.stand_ins: dict[str, StandIn] = {}
        self.suppliers: list[Supplier] = []
        self.shapes: list[tuple[str, str, str]] = []

    def call(self, pattern: str) -> Callable[[Reaction], Reaction]:
        """React to each call of a library's function, method or class."""
        return self._adding(On.CALL, pattern, words_of(pattern))

    def read(self, pattern: str) -> Callable[[Reaction], Reaction]:
        """React to each read of a library's member or key: `process.env.*`."""
        return self._adding(On.READ, pattern, words_of(pattern))

    def decorator(self, pattern: str) -> Callable[[Reaction], Reaction]:
        """React to each function, class, field or parameter that has it, called or not."""
        return self._adding(On.DECORATOR, pattern, words_of(pattern))

    def subclass(self, pattern: str) -> Callable[[Reaction], Reaction]:
        """React to each class that has a library's class among its bases, at any remove."""
        return self._adding(On.CLASS, pattern, frozenset())

    def file(self, pattern: str = ".*", words: str = "") -> Callable[[Reaction], Reaction]:
        """React to each file whose path ends in a plain regular expression, and binds a word."""
        return self._adding(On.FILE, rf"(?:^|/)(?:{pattern})$", frozenset(words.split()))

    def notes(self, *kinds: str) -> Callable[[Reaction], Reaction]:
        """React once to each file that has a `Note` of such a kind."""
        return self._adding(On.NOTES, "", frozenset(kinds))

    def kind(self, name: str, pattern: str) -> None:
        """Give one name to the types, results and callback parameters (`f.<0>`) that fit."""
        self.kinds.append((pattern, name))

    def package(self, package: str, names: str) -> str:
        """Tell what an import of all of a package brings in. Gives a pattern for those names.

        A package that goes by several names is a choice of words: `(javax|jakarta).inject`.
        """
        self.packages += [(name, package) for name in names.split()]
        return f"{package}.({'|'.join(names.split())})"

    def means(self, pattern: str, *, called: bool = True) -> Callable[[M], M]:
        """Tell what a library's call, or else its member, stands for wherever it is met."""

        def add(meaning: M) -> M:
            self.meanings.append((pattern, called, meaning))
            return meaning

        return add

    # Hints for the resolver, which count only if the framework's line says `hints`

    def stands_for(self, name: str) -> Callable[[StandIn], None]:
        """Tell which of the project's modules a library hands out under a qualified name."""
        return partial(self.stand_ins.__setitem__, name)

    def supplies(self, supplier: Supplier) -> None:
        """Tell what a library passes to a function's parameter, and where to read that."""
        self.suppliers.append(supplier)

    def queries(self, pattern: str, **shapes: str) -> None:
        """Tell which methods give `one` instance of a model, `rows` of them, or one in a `pair`.

        Any other shape is a generic class of the prelude that holds them.
        """
        self.shapes += [(w, pattern, shape) for shape, ws in shapes.items() for w in ws.split()]

    def _adding(
        self, on: On, pattern: str, words: frozenset[str]
    ) -> Callable[[Reaction], Reaction]:
        def add(react: Reaction) -> Reaction:
            self.rules.append(Rule(on, pattern, words, react))
            return react

        return add
