"""The six ways in which languages differ for the resolver. Each `Language` picks one of each."""

from enum import IntEnum


class Scoping(IntEnum):
    """What a bare name can mean. Each choice includes those before it."""

    LEXICAL = 0
    """What the scopes around it declare or import."""
    GLOBAL_TYPES = 1
    """Libraries add types with no import, so a type that nothing declares is an outside one."""
    MEMBERS = 2
    """In a method, a member of its class."""
    RECEIVERS = 3
    """In a function or lambda that has a `RECEIVER`, a member of that."""


class Typing(IntEnum):
    """How far declarations tell what a variable holds."""

    DECLARED = 0
    """It has its declared type. Calling a function that it holds makes no edge."""
    DUCK = 1
    """Likewise, but objects come from anywhere, so a guess does not prefer imported files."""
    NARROWED = 2
    """An assignment narrows a declared union, and a call reaches the function that it holds."""
    HINTED = 3
    """Likewise, and an assigned value's type replaces any declared one. A function is generic
    in every type variable that its signature mentions."""


class Namesakes(IntEnum):
    """Which members of one class may bear the same name, apart from overloads."""

    NONE = 0
    METHOD_AND_FIELD = 1
    STATIC_AND_INSTANCE = 2
    """See `static_name`."""
    METACLASS = 3
    """Likewise, and a class lacks its instances' members. It has its bases' statics and `stars`."""


class Inheritance(IntEnum):
    """The order in which bases are searched for a member."""

    DEPTH_FIRST = 0
    C3 = 1
    EMBEDDING = 2
    """The shallowest first. Nothing overrides; a type implements the interfaces that it fits."""


class Overloads(IntEnum):
    """How a call chooses among the functions of one name."""

    NONE = 0
    """They are one function, which may have several headers."""
    BY_ARGUMENTS = 1
    """By the number of arguments, and how well their types fit."""
    NOMINAL = 2
    """Likewise, and a value fits one of the project's types only by inheriting from it."""
    PROTOTYPES = 3
    """By arguments. A `SIGNATURE` stands for a body elsewhere, with the same parameter names."""
    BY_LABELS = 4
    """First by a call's `keywords`, which must match `Param.name` in order. "_" is the label of
    an argument with none, and "" that of a trailing closure."""


class Extensions(IntEnum):
    """How methods are added to a type from outside its declaration."""

    NONE = 0
    OWN_TYPES = 1
    """By scopes of kind `EXTENSION`, each named as the project's type that it extends."""
    ANY_TYPE = 2
    """By such scopes, also for prelude classes, outside types and type parameters."""
    FIRST_PARAMETER = 3
    """As `OWN_TYPES`, and an imported function may be called as a method of its first parameter."""
    RECEIVER = 4
    """Only by functions that have a `RECEIVER`, wherever their name is in scope."""
    BY_INTERFACE = 5
    """As `ANY_TYPE`, but a scope adds either a type's own methods or those of one interface, which
    can be called only where that is imported. A type parameter may name types; see `WITHIN`."""
