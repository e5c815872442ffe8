"""What a language module says about one file, in terms that no language owns.

Scopes hold meaning and no positions, so comparing two versions of a file tells which names
changed. Values and types share one expression tree: a type is an expression that names a class.
`None` stands for an expression that was not understood.
"""

from __future__ import annotations

from enum import IntEnum
from typing import Final

from msgspec import Struct

from trimmrog.graph.model import Outline

TOP: Final = ""
"""The key of a file's own scope."""
EXPORTS: Final = "<exports>"
"""The key of the scope that importers see in place of `TOP`, where a file has one."""
WHOLE_MODULE: Final = "="
"""The exported name of a value that stands for its module, as `module.exports = f` does."""
RECEIVER: Final = "this"
"""The name under which a function, or a function type, declares a receiver of its own."""
TRAILING: Final = "<trailing>"
"""The keyword of an argument that goes to the last parameter, whatever that is called."""
EXTENSION_MARK: Final = "."
"""What goes before the name of an extension that is bound where it is declared or imported."""


def static_name(name: str) -> str:
    """What a static member is bound as, where its class's instances have a namesake."""
    return f"static {name}"


class _Record(Struct, array_like=True, frozen=True, gc=False, omit_defaults=True):
    pass


class _Node(_Record, frozen=True, tag_field="op"):
    pass


class Name(_Node, frozen=True, tag=0):
    id: str
    flow: tuple[int, ...] = ()
    """Which of its own scope's bindings reach this use. Empty: search the scopes around it."""


class Member(_Node, frozen=True, tag=1):
    owner: Expr | None
    name: str
    method: bool = False
    """It names a method without calling it, where a field may bear the same name."""


class Call(_Node, frozen=True, tag=2):
    """The result of a call, or of constructing a class."""

    callee: Expr | None
    args: tuple[Expr | None, ...] = ()
    keywords: tuple[str, ...] = ()
    """The names of the last arguments."""
    types: tuple[Expr | None, ...] = ()
    spread: bool = False
    """Further arguments are unpacked from a collection."""


class Index(_Node, frozen=True, tag=3):
    """A generic type with its arguments, or an element of a value."""

    owner: Expr | None
    args: tuple[Expr | None, ...] = ()


class Inline(_Node, frozen=True, tag=4):
    """The function, class, object or namespace that a scope of this file makes."""

    scope: str


class Either(_Node, frozen=True, tag=5):
    """One of several values, or a union or intersection of types. With no options, null."""

    options: tuple[Expr | None, ...] = ()


class This(_Node, frozen=True, tag=6):
    """The receiver of the enclosing method. In a type, the receiver's own type."""


class Super(_Node, frozen=True, tag=7):
    """The receiver, with members looked up from its class's bases on."""


class Typed(_Node, frozen=True, tag=8):
    """Some value of a type: a cast, or a composite literal."""

    type: Expr | None


class TypeOf(_Node, frozen=True, tag=9):
    """The type of a value."""

    value: Expr | None


class Builtin(_Node, frozen=True, tag=10):
    """A name of the language's prelude, which the file cannot shadow."""

    name: str


class Made(_Node, frozen=True, tag=11):
    """A literal: an instance of a prelude class, with a sample value for each type parameter."""

    name: str
    holds: tuple[Expr | None, ...] = ()


class Items(_Node, frozen=True, tag=12):
    """A tuple of values, or of types."""

    items: tuple[Expr | None, ...]


class Part(_Node, frozen=True, tag=13):
    """One position of a tuple, or else any element of a collection."""

    of: Expr | None
    index: int


class Implicit(_Node, frozen=True, tag=14):
    """The result of an operation of `Language.operations`, such as "iterate" or "await"."""

    operation: str
    of: Expr | None


class Imported(_Node, frozen=True, tag=15):
    """A module, or one of its members."""

    module: str
    name: str = ""


class Argument(_Node, frozen=True, tag=16):
    """Some value of the type that a call expects at one position."""

    call: Call
    index: int


class Expected(_Node, frozen=True, tag=17):
    """The `context` of a scope of this file."""

    scope: str


class Returned(_Node, frozen=True, tag=18):
    """Some value of the type that the enclosing function is declared or expected to return."""


class Parameter(_Node, frozen=True, tag=19):
    """What the enclosing function's `context` passes it at one position."""

    index: int


class Narrowed(_Node, frozen=True, tag=20):
    """A value that was found to be of a type, or with `keep` off, not to be."""

    value: Expr | None
    type: Expr | None
    keep: bool = True


class Guard(_Node, frozen=True, tag=21):
    """The type that a called type guard tests for."""

    call: Call


class Extending(_Node, frozen=True, tag=30):
    """The functions in sight that can be called as a method of a value; see `EXTENSION_MARK`."""

    receiver: Expr | None
    name: str


Expr = (
    Name
    | Member
    | Call
    | Index
    | Inline
    | Either
    | This
    | Super
    | Typed
    | TypeOf
    | Builtin
    | Made
    | Items
    | Part
    | Implicit
    | Imported
    | Argument
    | Expected
    | Returned
    | Parameter
    | Narrowed
    | Guard
    | Extending
)
NULL: Final = Either()


class Binds(IntEnum):
    """What a binding makes of its name."""

    VARIABLE = 0
    PARAMETER = 1
    FUNCTION = 2
    CLASS = 3
    """Both a value and a type; a namespace too."""
    TYPE = 4
    """A type that leaves the name free for a value."""
    TYPE_PARAMETER = 5
    """Its `type` is the bound, and its `value` the default type."""
    IMPORT = 6
    NARROWING = 7


class Binding(_Record, frozen=True):
    """One declaration of, or assignment to, a name."""

    kind: Binds
    value: Expr | None = None
    type: Expr | None = None
    home: str | None = None
    """The scope that the expressions were written in, if not the one that holds the name."""


class Param(_Record, frozen=True):
    name: str
    type: Expr | None = None
    optional: bool = False
    rest: bool = False
    """It takes all further positions, and `type` is that of one of them."""


class Kind(IntEnum):
    """What a scope is."""

    MODULE = 0
    FUNCTION = 1
    """A function, method or lambda, or a function type."""
    CLASS = 2
    OBJECT = 3
    """An object literal, or an anonymous type."""
    ALIAS = 4
    """A named type that stands for its `returns`."""
    EXTENSION = 5
    """Members and bases added to the type in its `context`, as Go's methods are."""
    NAMESPACE = 6


class Flag:
    """The bits of `Scope.flags`."""

    SYMBOL: Final = 1
    """It is in the outline, so that an edge can end at it."""
    SIGNATURE: Final = 2
    """One overload's header, or a prototype: the body is elsewhere."""
    STATIC: Final = 4
    OWN_THIS: Final = 8
    """A function that does not share the receiver of the method around it."""
    INTERFACE: Final = 16
    CONSTRUCTOR: Final = 32
    ERASED: Final = 64
    """A type that is no value, so that a call of its name means a namesake from outside."""
    GETTER: Final = 1024
    """An extension that is read like a field, and stands for its result."""


class Scope(Struct, array_like=True, gc=False, omit_defaults=True):
    """A region that binds names. Its expressions are evaluated inside it, except `context`."""

    kind: Kind
    parent: str | None
    flags: int = 0
    names: dict[str, list[Binding]] = {}
    params: tuple[Param, ...] = ()
    results: tuple[Expr | None, ...] = ()
    """The values that a function returns."""
    returns: Expr | None = None
    """The declared type of its result."""
    context: Expr | None = None
    """For a lambda or literal, a value of the type expected of it, evaluated in its parent."""
    bases: tuple[Expr | None, ...] = ()
    type_params: tuple[Expr | None, ...] = ()
    stars: tuple[Expr, ...] = ()
    """Modules or types whose members are all visible here."""
    offers: tuple[str, ...] | None = None
    """The names that a star import takes from this module, where it lists them."""
    guard: Expr | None = None
    """The type that a true result proves of the first argument."""


class Site(_Record, frozen=True):
    """A call; or with any other expression, a mention of a function or type."""

    line: int
    use: Expr


class ImportStatement(_Record, frozen=True):
    module: str
    line: int
    names: tuple[str, ...] = ()
    """The members taken from it, in languages where one may be a module itself."""


class Uses(_Record, frozen=True):
    """The part of a file's facts that no other file needs."""

    sites: dict[str, list[Site]]
    """By the key of the scope that they are in."""
    imports: list[ImportStatement]


class Facts(_Record, frozen=True):
    """All that is known of one file. It depends on the file's bytes and suffix alone."""

    scopes: dict[str, Scope]
    uses: Uses
    outline: Outline
