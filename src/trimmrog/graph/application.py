"""What the graph knows of an application: its ways in, its records and its settings."""

from __future__ import annotations

from typing import Literal, get_args

from trimmrog.graph.model import FRAMEWORK, EdgeKind, Record

WayKind = Literal["http", "command", "job", "listener", "rpc", "main"]
WAY_KINDS = get_args(WayKind)
UNKNOWN_PART = "{?}"
"""Stands in a path or a name for what could not be worked out."""
UNNAMED = "<function>"
"""The name of a guard that has none."""


class Place(Record, frozen=True, order=True):
    """A symbol, a line inside one, or the lines of a function that has no name."""

    path: str
    key: str = ""
    """The symbol that it is, or that holds it; "" is the file's top level."""
    line: int = 0
    """0 for the symbol itself, whose line the outline gives."""
    end: int = 0
    """The last line of an unnamed function."""


class Guard(Record, frozen=True):
    """What runs before a handler, and may turn the request away: a middleware or a permission."""

    name: str
    place: Place | None = None
    chooses: bool = False
    """It picks the guards for each request, and may pick none."""


class Reach(Record, frozen=True):
    """A method that the framework goes on to for an entry, or a variable whose model it uses.

    A request has no edge to it: one that is refused, or that finds no rows, does not get so far.
    """

    at: Place
    likely: bool = False


class Requester(Record, frozen=True, order=True):
    """A line that requests an entry."""

    at: Place
    likely: bool = False
    kind: EdgeKind = FRAMEWORK


class Entry(Record, frozen=True):
    """A way in which something outside the repository's code reaches a symbol."""

    kind: Literal["manifest", "base", WayKind]
    """A manifest names it; its class has a library's base, which may call it; or a framework
    serves it."""
    key: str
    """The symbol's; "" is the file's top level."""
    name: str
    """`GET /orders/{id}`, what the manifest calls it, or the base's qualified name."""
    file: str = ""
    line: int = 0
    """With `file`, where it is declared."""
    handler: Place | None = None
    runs: tuple[Place, ...] = ()
    """What else the framework calls for it, such as the methods of a handler that is a class."""
    guards: tuple[Guard, ...] = ()
    callers: tuple[Requester, ...] = ()
    alias: str = ""
    """The name by which code asks for its path."""
    note: str = ""
    """A job's schedule, or what else is worth a few words."""
    is_queued: bool = False
    """It is a job that is sent to a queue, and not one on the server's own timer."""
    reaches: tuple[Reach, ...] = ()


class Field(Record, frozen=True):
    """A stored column."""

    name: str
    type: str = ""
    place: Place | None = None


class Relation(Record, frozen=True):
    """A foreign key or an association."""

    to: str
    """The other model's name. In a claim, it may be its table's."""
    field: str = ""
    many: bool = False


class Model(Record, frozen=True):
    """A stored record type: a class of an ORM, or a table."""

    name: str
    table: str
    at: Place
    fields: tuple[Field, ...] = ()
    relations: tuple[Relation, ...] = ()


class Service(Record, frozen=True, order=True):
    """A request that leads to no entry of the repository."""

    host: str
    """Empty if the code names none."""
    name: str
    """`POST /v1/charges`."""
    at: Place
