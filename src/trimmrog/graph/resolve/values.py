"""What an expression can evaluate to, and how such values are joined and specialised."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from enum import IntEnum
from typing import Final

from msgspec import Struct
from msgspec.structs import replace

from trimmrog.graph import facts
from trimmrog.graph.facts import Kind, Mark
from trimmrog.graph.facts.language import PRELUDE, Language, Module, Outside
from trimmrog.graph.model import display_name
from trimmrog.graph.resolve.reads import NAME_SET, Table, header_key, name_key

MAX_OPTIONS = 100
"""Members of a union that are followed."""
MAX_TYPE_DEPTH = 6
"""Levels of type arguments that substitution and inference go through."""
_OBJECT = Kind.OBJECT  # Reading a member from its enum is slow before Python 3.12.


class Role(IntEnum):
    """The role of a name, for languages where one name can mean several things."""

    VALUE = 0
    TYPE = 1
    CALLEE = 2
    SYMBOL = 3
    """As `VALUE`, but a field, constant, variable or property is a `Named`, not what it holds."""
    PLACE = 4
    """A variable, parameter or import is a `Named` whose key is the name that its scope binds."""


class File:
    """A file whose scopes are being evaluated."""

    __slots__ = ("builtin", "facts", "family", "language", "memo", "path", "scopes")

    def __init__(
        self, path: str, language: Language, family: str, scopes: Mapping[str, facts.Scope]
    ) -> None:
        self.path = path
        self.language = language
        self.family = family
        self.facts = scopes
        self.builtin = path == PRELUDE
        self.scopes: dict[str, Scope] = {}
        self.memo: Table = {}

    def scope(self, key: str) -> Scope:
        scope = self.scopes.get(key)
        if scope is None:
            scope = self.scopes[key] = Scope(self, key)
        return scope


class Scope:
    """A scope's facts, with what has been worked out about it."""

    __slots__ = ("facts", "file", "header", "key", "kind", "memo", "name_set", "parent")

    def __init__(self, file: File, key: str) -> None:
        self.file = file
        self.key = key
        self.facts = file.facts[key]
        self.kind = self.facts.kind
        self.parent = None if self.facts.parent is None else file.scope(self.facts.parent)
        self.header = header_key(file.path, key)
        self.name_set = name_key(self.header, NAME_SET)
        self.memo: Table = {}

    @property
    def name(self) -> str:
        return display_name(self.key).rpartition(".")[2]

    def __repr__(self) -> str:
        return f"{self.file.path}::{self.key}"


class TypeParam(Struct, frozen=True):
    """A value whose type is a type parameter of `scope`, or with `SELF`, its receiver's."""

    scope: Scope
    name: str
    marks: int = 0


class Instance(Struct, frozen=True):
    """An instance of a class, an object, or a namespace."""

    scope: Scope
    env: Env = ()
    marks: int = 0
    """See `Mark`."""
    origin: Origin | None = None
    """Where it was made. Only `flows.py` tells instances apart."""
    given_to: tuple[Scope, Origin] | None = None
    """The class and origin of the object whose method it was passed to."""


class Class(Struct, frozen=True):
    """A type, as a value. `of` is what its instances are."""

    of: Value


class Func(Struct, frozen=True):
    """A function, with its overloads."""

    scopes: tuple[Scope, ...]
    env: Env = ()
    held: bool = False
    """It came out of a variable, in a language where calling that is no call edge."""
    guessed: bool = False
    """It was added to an outside type, or passed to a method, which is only taken to be meant."""
    given_to: tuple[Scope, Origin] | None = None


class Tuple(Struct, frozen=True):
    items: tuple[Value, ...]
    labels: tuple[str, ...] = ()


class Union(Struct, frozen=True):
    options: tuple[Value, ...]


class Bases(Struct, frozen=True):
    """What `super` stands for inside a class."""

    scope: Scope


class Named(Struct, frozen=True):
    """A data symbol or an accessor, by the scope that binds it and its `Binding.symbol`."""

    scope: Scope
    key: str


class Unknown(Struct, frozen=True):
    pass


Value = (
    TypeParam | Instance | Class | Func | Tuple | Union | Bases | Named | Module | Outside | Unknown
)
Env = tuple[tuple[TypeParam | None, Value], ...]
"""The types that type parameters stand for. The key None is the receiver's."""
Origin = tuple[Scope, str]
"""The variable or field that a new instance was assigned to."""

SELF: Final = "<self>"
ROWS: Final = 4
"""The `Outside.step` of a query whose elements are known to be what it was `given`."""
UNKNOWN: Final[Value] = Unknown()
OUTSIDE: Final = Outside()
NOTHING: Final = Union(())


def options(value: Value) -> tuple[Value, ...]:
    return value.options if type(value) is Union else (value,)


def union(values: Iterable[Value]) -> Value:
    """Any of the values. What is known of some outweighs that others are unknown."""
    found: list[Value] = []
    otherwise: Value = NOTHING
    for value in values:
        for option in value.options if type(value) is Union else (value,):
            if option is UNKNOWN:
                otherwise = UNKNOWN
            elif type(option) is Outside and not option.given and found:
                # One stands for all, unless overloads can tell them apart.
                if not any(type(o) is Outside and o.type_name == option.type_name for o in found):
                    found.append(option)
            elif option not in found:
                found.append(option)
    if len(found) > 1:
        return Union(tuple(found[:MAX_OPTIONS]))
    return found[0] if found else otherwise


def overloaded(functions: Sequence[Func]) -> Func:
    """One function with the overloads of all these."""
    scopes = tuple([scope for function in functions for scope in function.scopes])
    return Func(scopes, tuple([pair for function in functions for pair in function.env]))


def is_known(value: Value) -> bool:
    return value is not UNKNOWN and value is not NOTHING


def is_librarys(value: Value) -> bool:
    """Is it from outside the repository, or an instance of a prelude's class?"""
    return type(value) is Outside or (type(value) is Instance and value.scope.file.builtin)


def class_of(value: Value) -> Value:
    if type(value) is Union:
        return union(map(class_of, value.options))
    return value if value is UNKNOWN or type(value) is Outside else Class(value)


def marked(value: Value, marks: int) -> Value:
    """A value with more `Mark`s. Pointers add up, and a reference replaces any that it was."""
    if type(value) is Union:
        return union([marked(option, marks) for option in value.options])
    if not isinstance(value, Instance | TypeParam):
        return value
    own = value.marks & ~(Mark.REFERENCE | Mark.TEMPORARY)
    if own >= Mark.POINTER:
        marks &= ~Mark.CONST
    elif marks & Mark.COPY:
        own = 0
    return replace(value, marks=own + (marks & ~Mark.COPY & ~(own & Mark.CONST)))


def substitute(value: Value, env: Env, depth: int = 0) -> Value:
    """Replace the type parameters in a value."""
    if not env:
        return value
    if depth > MAX_TYPE_DEPTH:
        return UNKNOWN
    depth += 1
    if type(value) is Func:
        if value.given_to and _is_anothers(value.given_to, env):
            return NOTHING
        inner = _compose(value.env, env, depth) if value.env else env
        return Func(value.scopes, inner, value.held, value.guessed, value.given_to)
    if type(value) is Instance:
        if value.given_to and _is_anothers(value.given_to, env):
            return NOTHING
        if value.scope.kind is _OBJECT:  # Its members may mention any parameter around it.
            return Instance(value.scope, _compose(value.env, env, depth))
        if not value.env:
            return value
        return replace(value, env=tuple([(k, substitute(v, env, depth)) for k, v in value.env]))
    if type(value) is TypeParam:
        if value.marks:
            return marked(substitute(replace(value, marks=0), env, depth - 1), value.marks)
        wanted = None if value.name == SELF else value
        for key, replacement in env:
            if key == wanted:
                return replacement
        return value
    if type(value) is Class:
        return class_of(substitute(value.of, env, depth))
    if type(value) is Union:
        return union([substitute(option, env, depth) for option in value.options])
    if type(value) is Tuple:
        return Tuple(tuple([substitute(item, env, depth) for item in value.items]), value.labels)
    return value


def _is_anothers(given_to: tuple[Scope, Origin], env: Env) -> bool:
    """Was a value given to another object of the receiver's class?"""
    receiver = dict(env).get(None)
    if type(receiver) is not Instance or receiver.origin is None:
        return False
    return receiver.scope is given_to[0] and receiver.origin != given_to[1]


def _compose(inner: Env, outer: Env, depth: int) -> Env:
    return tuple({**dict(outer), **{k: substitute(v, outer, depth) for k, v in inner}}.items())
