"""Ruby's libraries are driven by calls with no receiver, whose meaning comes from their place."""

from __future__ import annotations

import re
from collections.abc import Iterator

from trimmrog.graph.application import Place
from trimmrog.graph.facts import (
    BLOCK,
    Call,
    Either,
    Expr,
    FirstOf,
    Inline,
    Member,
    Name,
    This,
    last_name,
)
from trimmrog.graph.frameworks.reading.own import Own
from trimmrog.graph.frameworks.reading.terms import ABSENT, Term, Thing, Written
from trimmrog.graph.frameworks.use import Use
from trimmrog.graph.languages.ruby import constants
from trimmrog.graph.model import display_name


class Statement(Thing):
    """A call as it is written. What it calls is not looked up until `is_librarys` is asked."""

    def __init__(self, word: str, written: Written, at: Place) -> None:
        super().__init__(word, word, written.at.ask)
        self.made = self._written = written
        self.at = at

    @property
    def is_bare(self) -> bool:
        """It has no receiver but `self`."""
        return is_bare(self._written.call)

    @property
    def is_librarys(self) -> bool:
        """The project defines no such method."""
        call, at = self._written
        return type(at.ask.uncalled(call, at)) is Thing

    @property
    def owner(self) -> Term:
        """The receiver that is written before it."""
        callee = _first(self._written.call.callee)
        return self._written.at.value(callee.owner) if type(callee) is Member else ABSENT

    @property
    def block(self) -> Own | None:
        found = self.arg(None, BLOCK)
        return found if type(found) is Own else None

    @property
    def words(self) -> list[str]:
        """The symbols and strings that it is given, before any options."""
        return [word for arg in self.args for word in words_in(arg)]

    def use(self) -> Use:
        at = self._written.at
        return Use(self, self.at, at, Own(at.scope, at))


def _first(expr: Expr | None) -> Expr | None:
    while isinstance(expr, Either | FirstOf) and expr.options:
        expr = expr.options[0]
    return expr


def is_bare(call: Call) -> bool:
    callee = _first(call.callee)
    is_own = type(callee) is Member and isinstance(_first(callee.owner), This | Inline)
    return is_own or type(callee) is Name


def words_in(term: Term) -> list[str]:
    return [] if term.is_record else [word for each in term.items if (word := each.literal)]


def statements(holder: Own | None, words: str = ".*") -> Iterator[Statement]:
    """The calls directly in a block, method, class or file, of methods that fit a pattern."""
    if holder is None:
        return
    places, fits = holder.at.ask.places, re.compile(words).fullmatch
    for site in places.sites(holder.scope):
        call = site.use
        if type(call) is Call and not site.how and fits(word := last_name(_first(call.callee))):
            written = Written(call, holder.at._replace(line=site.line))
            yield Statement(word, written, places.at_line(holder.scope, site.line, site.holder))


def everywhere(use: Use, words: str) -> Iterator[Statement]:
    """Those in any part of a file."""
    for key in use.where.ask.places.lines(use.path).sites:
        yield from statements(Own(use.where.scope.file.scope(key), use.where), words)


def macros(cls: Own, words: str) -> list[Statement]:
    """What a class's body declares, after what its ancestors' and mixins' bodies do."""
    return [each for holder in reversed(cls.lineage) for each in _declared(holder, words)]


def _declared(holder: Own | None, words: str) -> Iterator[Statement]:
    for each in statements(holder, f"included|prepended|with_options|{words}"):
        if each.word in ("included", "prepended", "with_options"):
            yield from _declared(each.block, words)
        elif each.is_bare:
            yield each


def declared(cls: Own, word: str) -> Term:
    """What the last such macro is given: `self.table_name = "orders"`."""
    return next((each.arg(0) for each in reversed(macros(cls, word))), ABSENT)


def full_name(cls: Own) -> str:
    return display_name(cls.scope.key).replace(".", "::")


def class_named(use: Use, name: str, inside: str = "") -> Own | None:
    """The class `A::B`, looked for in a module and in those around that."""
    around = inside.split("::") if inside and not name.startswith("::") else []
    nesting = [".".join(around[: end + 1]) for end in range(len(around))]
    path = name.removeprefix("::").split("::")
    found = use.where.value(constants.use(nesting, path)) if all(path) else ABSENT
    return found if type(found) is Own and found.is_class else None


def method_in(cls: Own | None, name: str) -> Own | None:
    slot = cls.slot(name) if cls else None
    return next(iter(slot.functions), None) if slot else None
