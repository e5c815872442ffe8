"""What a language module says about one file, in terms that no language owns.

Scopes hold meaning and no positions, so comparing two versions of a file tells which names
changed. Values and types share one expression tree: a type is an expression that names a class.
`None` stands for an expression that was not understood.

Each kind has a line of code and what it becomes. There, a bare `order` stands for `Name("order")`.
"""

from __future__ import annotations

from collections.abc import Sequence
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
RETURN: Final = "return"
"""The operation of a site at which a function returns a string, where a language keeps those."""
BLOCK: Final = "&"
"""The keyword of a block of code that any function may be given."""
EXTENSION_MARK: Final = "."
"""What goes before the name of an extension that is bound where it is declared or imported."""
MAX_SAMPLES = 24
"""Elements of a collection, distinct in more than their strings, that are kept."""
MAX_TEXTS = 8
"""Further strings that are kept of it."""
MAX_ELEMENTS = 400
"""A longer list or map is data. Only its start is kept, and one unknown element for the rest."""
MAX_PARTS = 16
WITHIN: Final = "::"
"""It joins a type parameter to a type that it names, `G::Edge`, and an interface to the method
that a value has for it, `Shape::area`. Alone, it goes before the name of such a type."""


def in_use(interface: str) -> str:
    """What an interface is also bound as, where it is imported under no name or another one."""
    return f"use {interface}"


def static_name(name: str) -> str:
    """What a static member is bound as, where its class's instances have a namesake."""
    return f"static {name}"


def constraint_name(parameter: str) -> str:
    """What an extension binds a value as, of the type that it asks a type parameter to be."""
    return f"where {parameter}"


def keyword_name(keyword: str) -> str:
    """What a class binds a keyword of its header as: `class Order(Base, table=True)`."""
    return f"<{keyword}>"


def setter_name(name: str) -> str:
    """What the function that runs when a property is written is bound as."""
    return f"{name}="


class _Record(Struct, array_like=True, frozen=True, gc=False, omit_defaults=True):
    pass


class _Node(_Record, frozen=True, tag_field="op"):
    pass


class Name(_Node, frozen=True, tag=0):
    """A use of a name.

    order  →  Name("order")
    """

    id: str
    flow: tuple[int, ...] = ()
    """Which of its own scope's bindings reach this use. Empty: search the scopes around it."""


class Member(_Node, frozen=True, tag=1):
    """A field, a method, or a name inside a module or type.

    order.total  →  Member(order, "total")
    """

    owner: Expr | None
    name: str
    method: bool = False
    """It names a method without calling it, where a field may bear the same name."""


class Call(_Node, frozen=True, tag=2):
    """The result of a call, or of constructing a class.

    pay(order, fast=yes)  →  Call(pay, (order, yes), ("fast",))
    """

    callee: Expr | None
    args: tuple[Expr | None, ...] = ()
    keywords: tuple[str, ...] = ()
    """The names of the last arguments."""
    types: tuple[Expr | None, ...] = ()
    spread: bool = False
    """Further arguments are unpacked from a collection."""


class Index(_Node, frozen=True, tag=3):
    """A generic type with its arguments, or an element of a value.

    list[Order]  →  Index(list, (Order,))
    """

    owner: Expr | None
    args: tuple[Expr | None, ...] = ()


class Inline(_Node, frozen=True, tag=4):
    """The function, class, object or namespace that a scope of this file makes.

    def pay(): ...  →  pay is bound to Inline("pay")
    """

    scope: str


class Either(_Node, frozen=True, tag=5):
    """One of several values, or a union or intersection of types. With no options, null.

    card if online else cash  →  Either((card, cash))
    """

    options: tuple[Expr | None, ...] = ()
    in_order: bool = False
    """Each stands in only where those before it are missing: `given || "GET"`."""


class FirstOf(_Node, frozen=True, tag=73):
    """The first of several readings of which anything is known, or else the first.

    pay(), in a method  →  Call(FirstOf((Member(This(), "pay"), pay)))
    """

    options: tuple[Expr, ...]


class This(_Node, frozen=True, tag=6):
    """The receiver of the enclosing method. In a type, the receiver's own type.

    this.total  →  Member(This(), "total")
    """


class Super(_Node, frozen=True, tag=7):
    """The receiver, with members looked up from its class's bases on.

    super().save()  →  Call(Member(Super(), "save"))
    """


class Typed(_Node, frozen=True, tag=8):
    """Some value of a type: a cast, or a composite literal.

    row as Order  →  Typed(Order)
    """

    type: Expr | None
    holds: Expr | None = None
    """For a collection, those of its elements that may be functions."""
    given: Call | Made | None = None
    """What a literal lists: its fields as the arguments of a call of nothing, or its elements.

    Or else the call of the constructor that makes it.
    """


class TypeOf(_Node, frozen=True, tag=9):
    """The type of a value.

    let copy: typeof order  →  copy has the type TypeOf(order)
    """

    value: Expr | None


class Builtin(_Node, frozen=True, tag=10):
    """A name of the language's prelude, which the file cannot shadow.

    let name: string  →  name has the type Builtin("String")
    """

    name: str


class Made(_Node, frozen=True, tag=11):
    """A literal: an instance of a prelude class, with a sample value for each type parameter.

    [order]  →  Made("list", (order,))
    """

    name: str
    holds: tuple[Expr | None, ...] = ()
    elements: tuple[Expr | None, ...] = ()
    """All of them in order, or a map's as `Items`, unless the samples say as much; see `listed`."""


class Text(_Node, frozen=True, tag=22):
    """A short string, a number or a truth value, as written: an instance of the class `name`.

    "/orders"  →  Text("str", "/orders")
    """

    name: str
    text: str


class Joined(_Node, frozen=True, tag=23):
    """A string or a list that is put together from parts. Its type is that of `like`.

    With one part, and a variable for `like`, it is just that part as the variable's new value.

    f"/orders/{number}"  →  Joined((Text("str", "/orders/"), number), Made("str"))
    """

    parts: tuple[Expr | None, ...]
    like: Expr | None


class Items(_Node, frozen=True, tag=12):
    """A tuple of values, or of types.

    (order, count)  →  Items((order, count))
    """

    items: tuple[Expr | None, ...]
    labels: tuple[str, ...] = ()
    """The name of each item, by which it is a member, or "" for one that has none."""


class Part(_Node, frozen=True, tag=13):
    """One position of a tuple, or else any element of a collection.

    order, count = pair  →  count is bound to Part(pair, 1)
    """

    of: Expr | None
    index: int


class Implicit(_Node, frozen=True, tag=14):
    """The result of an operation of `Language.operations`, such as "iterate" or "await".

    for order in orders: ...  →  order is bound to Implicit("iterate", orders)
    """

    operation: str
    of: Expr | None
    key: Expr | None = None
    """What is looked up by "index", if that is a string."""


class Imported(_Node, frozen=True, tag=15):
    """A module, or one of its members.

    from shop import cart  →  cart is bound to Imported("shop", "cart")
    """

    module: str
    name: str = ""


class Argument(_Node, frozen=True, tag=16):
    """Some value of the type that a call expects at one position.

    each(order => order.pay())  →  the lambda's context is Argument(<the call of each>, 0)
    """

    call: Call
    index: int


class Expected(_Node, frozen=True, tag=17):
    """The `context` of a scope of this file.

    on({click: e => {}})  →  the lambda's context is Member(Expected(<the object>), "click")
    """

    scope: str


class Returned(_Node, frozen=True, tag=18):
    """Some value of the type that the enclosing function is declared or expected to return.

    return order => order.pay()  →  the lambda's context is Returned()
    """


class Parameter(_Node, frozen=True, tag=19):
    """What the enclosing function's `context` passes it at one position.

    lambda order: order.pay()  →  order is bound to Parameter(0)
    """

    index: int


class Narrowed(_Node, frozen=True, tag=20):
    """A value that was found to be of a type, or with `keep` off, not to be.

    if isinstance(row, Order): ...  →  there, row is bound to Narrowed(row, Order)
    """

    value: Expr | None
    type: Expr | None
    keep: bool = True


class Tag(_Node, frozen=True, tag=60):
    """As the type of a `Narrowed`: the options of a union whose property may hold a literal.

    if (pay.kind === "card") {}  →  there, pay is bound to Narrowed(pay, Tag("kind", "card"))
    """

    name: str
    value: Expr | None


class Guard(_Node, frozen=True, tag=21):
    """The type that a called type guard tests for.

    if (isOrder(row)) {}  →  there, row is bound to Narrowed(row, Guard(Call(isOrder, (row,))))
    """

    call: Call


class Extending(_Node, frozen=True, tag=30):
    """The functions in sight that can be called as a method of a value; see `EXTENSION_MARK`.

    cards.Shuffle()  →  with no such member, the resolver tries Extending(cards, "Shuffle")
    """

    receiver: Expr | None
    name: str


class Mark:
    """The bits of `Qualified.marks`."""

    CONST: Final = 1
    """Of a pointer, it is said of what that points to."""
    REFERENCE: Final = 2
    TEMPORARY: Final = 4
    """A reference to a value that may be moved from."""
    COPY: Final = 8
    """A copy of a value, which is `CONST` only if it says so itself."""
    POINTER: Final = 16
    """It is added once for each level of pointer or array."""


class Qualified(_Node, frozen=True, tag=40):
    """A type or a value with `Mark`s added.

    const Order* order  →  order has the type Qualified(Order, Mark.CONST + Mark.POINTER)
    """

    of: Expr | None
    marks: int


class Operation(_Node, frozen=True, tag=41):
    """An operator that the operands' types choose among overloads of, if it has any.

    total + tax  →  Operation("operator+", (total, tax))
    """

    name: str
    operands: tuple[Expr | None, ...]
    otherwise: Expr | None = None
    """Its value where it is not overloaded, if that is not like its first operand."""


class Specialised(_Node, frozen=True, tag=42):
    """A generic type that has other classes for some arguments.

    Codec<bool>  →  Specialised(Codec, (bool,), Name("Codec<>"))
    """

    template: Expr
    args: tuple[Expr | None, ...]
    patterns: Expr
    """A function with an overload for each such class, which takes its types and gives it."""


Expr = (
    Name
    | Member
    | Call
    | Index
    | Inline
    | Either
    | FirstOf
    | This
    | Super
    | Typed
    | TypeOf
    | Builtin
    | Made
    | Text
    | Joined
    | Items
    | Part
    | Implicit
    | Imported
    | Argument
    | Expected
    | Returned
    | Parameter
    | Narrowed
    | Tag
    | Guard
    | Extending
    | Qualified
    | Operation
    | Specialised
)
NULL: Final = Either()


def last_name(expr: Expr | None) -> str:
    """The `b` of `a.b`, or of `b`."""
    if type(expr) is FirstOf:
        expr = expr.options[0]
    return expr.id if type(expr) is Name else expr.name if type(expr) is Member else ""


def without_text(expr: Expr | None) -> Expr | None:
    """The same for values that differ only in their strings, so that those count as one sample."""
    if type(expr) is Text:
        return Made(expr.name)
    if type(expr) is Joined:
        return without_text(expr.like)
    if type(expr) is Index and expr.args and type(expr.args[0]) is Text:
        return Index(expr.owner)
    if type(expr) is Items:
        return Items(tuple(map(without_text, expr.items)))
    if type(expr) is Made and expr.holds:
        return Made(expr.name, tuple(map(without_text, expr.holds)))
    if type(expr) is Either:
        return Either(tuple(dict.fromkeys(map(without_text, expr.options))))
    if type(expr) is Call and expr.args:
        return Call(expr.callee, tuple(map(without_text, expr.args)), expr.keywords, expr.types)
    return expr


def any_of(values: Sequence[Expr | None]) -> Expr | None:
    """One of the elements of a collection. Of its many, a few of each type stand for all."""
    if len(values) == 1:
        return values[0]
    samples: dict[Expr | None, Expr | None] = {}
    texts: list[Expr | None] = []
    for value in dict.fromkeys(values):
        if samples.setdefault(without_text(value), value) is not value and type(value) is Text:
            texts.append(value)
        if len(samples) == MAX_SAMPLES:
            break
    found = (*samples.values(), *texts[:MAX_TEXTS])
    return Either(found) if len(found) > 1 else found[0] if found else None


def listed(name: str, elements: Sequence[Expr | None]) -> Made:
    """A literal list or set of the prelude class `name`."""
    holds = (any_of([each for each in elements if each]),)
    return Made(name, holds, () if _choices(holds[0]) == tuple(elements) else kept(elements))


def paired(name: str, pairs: Sequence[tuple[Expr | None, Expr | None]]) -> Made:
    """A literal map of the prelude class `name`."""
    keys, values = tuple([pair[0] for pair in pairs]), tuple([pair[1] for pair in pairs])
    holds = any_of(keys), any_of(values)
    is_told = (*map(_choices, holds),) == (keys, values)
    return Made(name, holds, () if is_told else kept([*map(Items, pairs)]))


def kept(elements: Sequence[Expr | None]) -> tuple[Expr | None, ...]:
    """For `Made.elements`."""
    if len(elements) <= MAX_ELEMENTS:
        return tuple(elements)
    return *elements[:MAX_SAMPLES], Items((None, None)) if type(elements[-1]) is Items else None


def elements_of(made: Made) -> Sequence[Expr | None]:
    """What `listed` or `paired` was given. Of any other literal, its samples."""
    if made.elements or not made.holds:
        return made.elements
    if len(made.holds) == 1:
        return _choices(made.holds[0])
    keys, values = _choices(made.holds[0]), _choices(made.holds[-1])
    return [*map(Items, zip(keys, values, strict=True))] if len(keys) == len(values) else ()


def _choices(sample: Expr | None) -> tuple[Expr | None, ...]:
    return sample.options if type(sample) is Either else (sample,) if sample else ()


def joined(parts: Sequence[Expr | None], like: Expr | None) -> Expr | None:
    """`Joined`, if it may be a path, a key or a list. Prose and arithmetic are just `like`."""
    texts = [part.text for part in parts if type(part) is Text]
    is_plain = any(" " in text.strip() or "\n" in text or text.isdigit() for text in texts)
    return like if is_plain or len(parts) > MAX_PARTS else Joined(tuple(parts), like)


class Binds(IntEnum):
    """What a binding makes of its name."""

    VARIABLE = 0  # total = 0
    PARAMETER = 1  # def pay(order)
    FUNCTION = 2  # def pay()
    CLASS = 3  # class Order
    """Both a value and a type; a namespace too."""
    TYPE = 4  # interface Order {}
    """A type that leaves the name free for a value."""
    TYPE_PARAMETER = 5  # class Box<T extends Item = Book> {}
    """Its `type` is the bound, and its `value` the default type."""
    IMPORT = 6  # import shop
    NARROWING = 7  # if isinstance(row, Order)


class Binding(_Record, frozen=True):
    """One declaration of, or assignment to, a name.

    order: Order = load()  →  Binding(Binds.VARIABLE, Call(load), Order)
    """

    kind: Binds
    value: Expr | None = None
    type: Expr | None = None
    home: str | None = None
    """The scope that the expressions were written in, if not the one that holds the name."""
    symbol: str = ""
    """The key of what a use of the name leads to: a data symbol, or a property's accessor."""
    virtual: bool = False
    """That symbol overrides a base's namesake, rather than hiding it."""
    decorators: tuple[Expr | None, ...] = ()
    private: bool = False
    """A star import brings it in only where `Language.sees_private` says so."""


class Passed(IntEnum):
    """How an argument gets to a parameter."""

    ANYHOW = 0  # def pay(order)
    BY_POSITION = 1  # def pay(order, /)
    BY_KEYWORD = 2  # def pay(*, order)
    OTHER_KEYWORDS = 3  # def pay(**options)


class Param(_Record, frozen=True):
    """A parameter, as a caller sees it.

    def pay(order: Order = last): ...  →  Param("order", Order, optional=True)
    """

    name: str
    type: Expr | None = None
    optional: bool = False
    rest: bool = False
    """It takes all further positions, and `type` is that of one of them."""
    decorators: tuple[Expr | None, ...] = ()
    default: Expr | None = None
    """Kept if a call makes it, as that may ask for injection. It belongs to the scope around."""
    passed: Passed = Passed.ANYHOW


class Kind(IntEnum):
    """What a scope is."""

    MODULE = 0  # The file itself.
    FUNCTION = 1  # def pay()
    """A function, method or lambda, or a function type."""
    CLASS = 2  # class Order
    OBJECT = 3  # {total: 0}
    """An object literal, or an anonymous type."""
    ALIAS = 4  # type Orders = Order[]
    """A named type that stands for its `returns`."""
    EXTENSION = 5  # func (o Order) Pay()
    """Members and bases added to the type in its `context`, as Go's methods are."""
    NAMESPACE = 6  # namespace Shop {}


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
    CONST: Final = 1 << 15
    """A method that can be called on a `Mark.CONST` receiver."""
    GETTER: Final = 1024
    """An extension that is read like a field, and stands for its result."""
    AHEAD: Final = 1 << 16
    """One of a class's `openings`, whose bases are searched before the class itself."""
    PRIVATE: Final = 1 << 17
    """An overload that only code within its class can mean."""
    ABSTRACT: Final = 1 << 18
    """A method that each class which takes it on must implement."""
    INCOMPLETE: Final = 1 << 19
    """A literal that need not list all that its type requires: it spreads another, or is cast."""


class Load(_Record, frozen=True):
    """A submodule that an import loads. In that package's own file, it replaces an earlier name.

    from .base import *; from .cart import pay  →  Load(".", "cart", stars=1, bindings=0)
    """

    package: str
    name: str
    stars: int
    """How many of the scope's `stars` come before it."""
    bindings: int
    """And how many of the name's bindings."""


class Scope(Struct, array_like=True, gc=False, omit_defaults=True):
    """A region that binds names. Its expressions are evaluated inside it, except `context`.

    def load() -> Order: ...  →  Scope(Kind.FUNCTION, TOP, Flag.SYMBOL, returns=Order)
    """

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
    decorators: tuple[Expr | None, ...] = ()
    """Its decorators, annotations or attributes, outermost first, evaluated in its parent."""
    fields: tuple[Param, ...] = ()
    """What a class is made of if it is a record. The resolver does not read them."""
    loads: tuple[Load, ...] = ()
    """Only those that come after a star import, or after a binding of their name."""


class How:
    """The values of `Site.how`."""

    PLAIN: Final = 0  # order.pay(), order.total
    TYPE: Final = 1  # let order: Order
    """A mention of a type, where a value may bear the same name."""
    WRITE: Final = 2  # order.total = 0
    IMPLICIT: Final = 3  # order + other, for line in order
    """A `Call` or an `Implicit` that the language performs unasked, if the value supports it."""
    KEYWORD: Final = 4  # Order(total=0)
    """A write, if the class has no constructor of its own to take the argument."""
    KEY: Final = 5  # pay({total: 0})
    """A key that names a property of a type, if that is known. It runs nothing, and is no guess."""
    FIELD_OR_KEY: Final = 6  # Order{total: 0}
    """A member, unless its owner is a collection: then the name is one of the code around it."""
    OWNER: Final = 7  # Color.Red, where a property is called Color too
    """Of a member, only the name that owns it: a type, if that has it under `static_name`."""


class Site(_Record, frozen=True):
    """A call; or with any other expression, a mention of a symbol.

    order.pay()  →  Site(<its line>, Call(Member(order, "pay")))
    """

    line: int
    use: Expr
    how: int = How.PLAIN
    holder: str = ""
    """The symbol that it counts for, if not the one around it: a decorator's is what it adorns."""
    value: Expr | None = None
    """What a write assigns, unless the file binds that itself. A write to an `Index` adds it."""
    fallback: Expr | None = None
    """The literal that stands in where it gives nothing: `env.PORT || 80`."""


class Claim(_Record, frozen=True):
    """A call, or a value that is stored, as told to the function or variable at its other end.

    bus.on(handle)  →  under the key of `Bus.on`, Claim(<its scope>, Call(Member(bus, "on"), ...))
    """

    scope: str
    value: Expr | None
    inside: bool = False
    """The value becomes an element of what the variable holds."""


class ImportStatement(_Record, frozen=True):
    """What makes one file depend on another.

    from shop import cart  →  ImportStatement("shop", <its line>, ("cart",))
    """

    module: str
    line: int
    names: tuple[str, ...] = ()
    """The members taken from it, in languages where one may be a module itself."""


class Note(_Record, frozen=True):
    """What a file says in no expression, for the rules of frameworks to read.

    "SELECT * FROM orders"  →  Note(<its line>, "<table>", ("orders",))
    """

    line: int
    kind: str
    words: tuple[str, ...]
    holder: str = TOP
    """The key of the symbol that it is in."""


class Uses(_Record, frozen=True):
    """The part of a file's facts that no other file needs."""

    sites: dict[str, list[Site]]
    """By the key of the scope that they are in."""
    imports: list[ImportStatement]
    notes: list[Note] = []


class Facts(_Record, frozen=True):
    """All that is known of one file. It depends on the file's bytes and suffix alone."""

    scopes: dict[str, Scope]
    uses: Uses
    outline: Outline
