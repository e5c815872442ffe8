"""Values as rules see them. Every term answers every question, if only with nothing.

The resolver knows a value's type. A term also knows its text, its elements, and the call that made
it. Parts are worked out when they are asked for.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager
from typing import NamedTuple, Protocol, Self

from trimmrog.graph.application import UNNAMED, Guard, Place
from trimmrog.graph.facts import (
    Binding,
    Call,
    Expr,
    Implicit,
    Inline,
    Items,
    Member,
    Name,
    Site,
    TypeOf,
    last_name,
)
from trimmrog.graph.frameworks.claims import GAP
from trimmrog.graph.frameworks.reading.choices import Choices
from trimmrog.graph.frameworks.reading.patterns import fits
from trimmrog.graph.frameworks.reading.places import Places
from trimmrog.graph.resolve.evaluator import Evaluator
from trimmrog.graph.resolve.values import Scope, Value

NAMES_A_PATH = re.compile(r"url|uri|path|route|endpoint|resource", re.IGNORECASE)
_HAS_PATH = re.compile(r"/\w|\w/")


class Ask(Protocol):
    """How a term has its parts worked out. `asking.py` implements it, and says more of each."""

    r: Evaluator
    places: Places
    choices: Choices
    follows: bool
    trail: list[Place]
    busy: set[object]
    kind_of: Callable[[str], str]

    def following(self, may: bool) -> AbstractContextManager[None]: ...
    def deeper(self) -> AbstractContextManager[bool]: ...
    def callers(self, function: Scope) -> list[tuple[Scope, Site]]: ...
    def value(self, expr: Expr | None, at: At) -> Term: ...
    def type(self, expr: Expr | None, at: At) -> Term: ...
    def instance(self, type_: Term) -> Term: ...
    def uncalled(self, expr: Expr | None, at: At) -> Term: ...
    def member(self, kind: str, owner: Term, name: str) -> Term: ...
    def meant(self, thing: Term, called: bool) -> Term: ...
    def declared(self, owner: Value, name: str, viewer: Scope) -> Value | None: ...
    def found(self, value: Value | None, at: At) -> Term: ...
    def bound(self, name: str, bindings: Sequence[Binding], at: At) -> Term: ...
    def home(self, binding: Binding, at: At) -> At: ...
    def symbol(self, expr: Expr | None, at: At) -> Place | None: ...


class Frame(NamedTuple):
    """A call that is being followed into its function."""

    function: Scope
    call: Written
    receiver: Term | None
    outer: Frame | None


class At(NamedTuple):
    """Where an expression is read, and how it was reached."""

    ask: Ask
    scope: Scope
    frame: Frame | None = None
    line: int = 0
    via: Place | None = None
    """The caller that it came from, if a parameter was followed back to get here."""

    def value(self, expr: Expr | None) -> Term:
        return self.ask.value(expr, self)

    def type(self, expr: Expr | None) -> Term:
        return self.ask.type(expr, self)

    def inside(self, scope: Scope) -> At:
        return self if scope is self.scope else At(self.ask, scope, self.frame, 0, self.via)


class Written(NamedTuple):
    """A call as it stands in the code."""

    call: Call
    at: At

    def argument(self, position: int | None, keywords: Sequence[str]) -> Term:
        call = self.call
        unnamed = len(call.args) - len(call.keywords)
        for keyword in keywords:
            if keyword in call.keywords:
                return self.at.value(call.args[unnamed + call.keywords.index(keyword)])
        if position is not None and -unnamed <= position < unnamed:
            return self.at.value(call.args[position % unnamed])
        return ABSENT


class Term:
    """As it is, a value of which nothing is known."""

    name = ""
    """The qualified name of what comes from a library. A result goes by that of the function."""
    word = ""
    """The last part of that; or what the project calls its own function or class."""
    id = ""
    """The same for all uses of one object."""
    made: Written | None = None
    """The call whose result it is."""
    put: Term | None = None
    """For a member that triggers a rule, what its line puts there, or the literal of that type."""
    calls: tuple[Written, ...] = ()
    """All the calls that returned it, outermost first."""
    source: tuple[Expr, At] | None = None
    """The expression that was asked about."""
    is_fresh = False
    """It was just constructed, and takes its `id` from the first variable that holds it."""
    types: Sequence[Term] = ()
    """Its type arguments, or the options of a union type."""

    @property
    def kind(self) -> str:
        """Its `name`, unless `Rules.kind` gives it another."""
        return self.name

    @property
    def receiver(self) -> Term:
        """What it is a member of. For a callback's parameter, the call that takes the callback."""
        return ABSENT

    def fits(self, pattern: str) -> bool:
        return fits(self.name, pattern) or fits(self.kind, pattern)

    def chain(self) -> list[Term]:
        """The steps of `Router().group("/a").use(b)`, from the first, through all `origin`s."""
        steps, step = list[Term](), self
        while step and len(steps) < MAX_CHAIN:
            steps.append(step := step.origin())
            step = step.receiver
        return steps[::-1]

    def origin(self) -> Term:
        """For a parameter or field that is known by its type, what is put there, if known."""
        return self

    # Text

    @property
    def text(self) -> str:
        """With `GAP` for what is not known. A truth value is `true` or `false`."""
        return self.spelled(as_url=False)[0]

    @property
    def literal(self) -> str:
        """Its text if all of that is known, else nothing."""
        return "" if GAP in (text := self.text) else text

    def spelled(self, *, as_url: bool) -> tuple[str, Place | None]:
        """Its text, and the caller that gave it. In a URL, a path's parameters stay gaps."""
        return GAP, None

    # Parts

    @property
    def items(self) -> list[Term]:
        """A list's elements, with inner lists unpacked. Anything else is its own only element."""
        return [self]

    @property
    def pairs(self) -> dict[str, Term]:
        """The entries of a map or an object, or the keyword arguments of a call."""
        return {k: self.arg(None, k) for k in self.made.call.keywords} if self.made else {}

    def get(self, name: str) -> Term:
        """A member, or the value under a key."""
        return Term()

    def arg(self, position: int | None, *keywords: str) -> Term:
        """An argument of the call that made it, by keyword or else by position."""
        return self.made.argument(position, keywords) if self.made else ABSENT

    @property
    def args(self) -> list[Term]:
        """The arguments that have no keyword."""
        call = self.made.call if self.made else Call(None)
        return [self.arg(at) for at in range(len(call.args) - len(call.keywords))]

    def option(self, *names: str) -> Term:
        """A keyword argument, or a key of a last argument that is a map or an object."""
        if found := self.arg(None, *names):
            return found
        last = self.arg(-1)
        return next(filter(None, map(last.get, names)), ABSENT) if last.is_record else ABSENT

    @property
    def is_record(self) -> bool:
        """It is a map or an object literal."""
        return False

    # In the code

    @property
    def place(self) -> Place | None:
        """The project's function or class that it is, or else the call that made it."""
        if self.made is None:
            return None
        call, at = self.made
        return at.ask.places.of_expression(call, at.scope, at.line)

    @property
    def written(self) -> str:
        """The name that it was asked for by: `auth.required`, or `limit` of `limit(5)`."""
        expr, words = self._named(), []
        while type(expr) is Member:
            words.append(expr.name)
            expr = expr.owner
        words += [expr.id.partition("'")[0]] if type(expr) is Name else []
        return ".".join(reversed(words)) or self.word

    @property
    def named(self) -> Place | None:
        """The project's symbol that bears that name."""
        return self.source[1].ask.symbol(self._named(), self.source[1]) if self.source else None

    def _named(self) -> Expr | None:
        expr = self.source[0] if self.source else None
        expr = expr.value if type(expr) is TypeOf else expr
        while type(expr) is Call:
            expr = expr.callee
        return expr

    @property
    def guard(self) -> Guard:
        expr = self._named()
        is_unnamed = type(expr) is Inline and expr.scope.endswith(">")
        name = ("" if is_unnamed else self.literal or self.written) or UNNAMED
        return Guard(name, self.named or (self.place if self.is_code else None))

    @property
    def is_code(self) -> bool:
        """It is a function or a class of the project."""
        return False

    def with_id(self, id: str) -> Self:
        self.id, self.is_fresh = id, False
        return self


class Absent(Term):
    """No value: an argument that was not given, a missing key, or null. It alone is false."""

    def __bool__(self) -> bool:
        return False

    def spelled(self, *, as_url: bool) -> tuple[str, Place | None]:
        return "", None

    @property
    def items(self) -> list[Term]:
        return []

    def get(self, name: str) -> Term:
        return self


ABSENT: Term = Absent()
MAX_CHAIN = 200


class Words(Term):
    """A string, number or truth value whose text is at hand."""

    def __init__(self, text: str, via: Place | None = None) -> None:
        self._text, self._via = text, via

    def spelled(self, *, as_url: bool) -> tuple[str, Place | None]:
        return self._text, self._via

    def get(self, name: str) -> Term:
        return method_of("string", self, name)


Part = Callable[[], Term]
Meaning = Callable[[Term], Term | None]
"""What a library's call or member stands for, or None for itself."""


class Sum(Term):
    """Strings or lists that are put together. Each part comes with the name that it goes by."""

    def __init__(self, parts: Sequence[tuple[str, Part]], ask: Ask) -> None:
        self._parts, self._ask = parts, ask

    @classmethod
    def of(cls, parts: Sequence[Expr | None], at: At) -> Sum:
        return cls([part_of(part, at) for part in parts], at.ask)

    def spelled(self, *, as_url: bool) -> tuple[str, Place | None]:
        whole, via = "", None
        for name, part in self._parts:
            is_segment = whole.endswith("/") and _HAS_PATH.search(whole)
            is_value = "?" in whole or (is_segment and not NAMES_A_PATH.search(name))
            with self._ask.following(not (as_url and is_value)), self._ask.deeper() as may:
                term = part() if may else ABSENT
                text, giver = term.spelled(as_url=as_url) if term else (GAP, None)
            if "?" not in whole and (_HAS_PATH.search(text) or (giver and text.strip(GAP))):
                via = giver
            whole += text
        return re.sub(f"{GAP}+", GAP, whole), via

    @property
    def items(self) -> list[Term]:
        with self._ask.deeper() as may:
            parts = [part() for _, part in self._parts if may]
            if any(type(part) is Words for part in parts):
                return [self]
            found = [item for part in parts for item in part.items]
        return found if any(isinstance(p, Listing | Sum) for p in parts) else [self]

    def get(self, name: str) -> Term:
        return method_of("string", self, name)


def part_of(expr: Expr | None, at: At) -> tuple[str, Part]:
    return last_name(expr), lambda: at.value(expr)


class Listing(Term):
    """A list, a tuple, or with `Items` for its elements, a map."""

    def __init__(self, elements: Sequence[Expr | None], at: At, *, is_map: bool = False) -> None:
        self.elements, self.at, self._is_map = elements, at, is_map
        self.loops: Sequence[str] = ()
        """For a map, the operations that give each of its keys or values."""

    @property
    def is_record(self) -> bool:
        return self._is_map

    @property
    def is_plain(self) -> bool:
        """It is a list with elements, none of which is spread."""
        is_spread = any(type(e) is Implicit and e.operation == "iterate" for e in self.elements)
        return bool(self.elements) and not self._is_map and not is_spread

    @property
    def items(self) -> list[Term]:
        with self.at.ask.deeper() as may:
            return [item for each in self.rows if may for item in each.items]

    @property
    def rows(self) -> list[Term]:
        """Its elements as they are written, but for those that are spread."""
        return list(self._rows())

    def _rows(self) -> Iterator[Term]:
        for each in self.elements:
            if type(each) is Implicit and each.operation == "iterate":
                spread = self.at.value(each.of)
                yield from spread.rows if type(spread) is Listing else spread.items
            else:
                yield self.at.value(each)

    def _entries(self) -> Iterator[tuple[str, Expr | None]]:
        for each in self.elements:
            if type(each) is Items and len(each.items) == 2:
                yield self.at.value(each.items[0]).text, each.items[1]

    @property
    def pairs(self) -> dict[str, Term]:
        return {key: self.at.value(value) for key, value in self._entries()}

    def get(self, name: str) -> Term:
        if not self._is_map:
            return method_of("list", self, name)
        return next((self.at.value(v) for key, v in self._entries() if key == name), ABSENT)


class Thing(Term):
    """What comes from a library: a module, a function, a type, or a result or member of one."""

    def __init__(self, name: str, word: str, ask: Ask, receiver: Term = ABSENT) -> None:
        self.name, self.word, self.id = name, word, name
        self._ask, self._receiver = ask, receiver
        self.given: Part | None = None
        """Follows a parameter or field to what is put there."""

    @property
    def kind(self) -> str:
        return self._ask.kind_of(self.name)

    @property
    def receiver(self) -> Term:
        return self._receiver

    def origin(self) -> Term:
        with self._ask.deeper() as may:
            found = self.given() if self.given and may else self
            return found.origin() if found is not self and found.id else self

    def get(self, name: str) -> Term:
        is_value = self.made or self.given or self.receiver  # Else it is a module.
        return self._ask.member(self.kind if is_value else self.name, self, name)


def method_of(kind: str, owner: Term, name: str) -> Term:
    """A built-in method, such as `string.format`, to which a rule may give a meaning."""
    return owner.source[1].ask.member(kind, owner, name) if owner.source else Term()
