"""The keys under which a file's scopes are published, to be found without an import."""

from __future__ import annotations

from collections.abc import Mapping

from trimmrog.graph.facts import Expr, Flag, Index, Kind, Name, Scope, Typed, last_name
from trimmrog.graph.facts.choices import Extensions, Inheritance
from trimmrog.graph.facts.language import Language
from trimmrog.graph.model import data_key, definition_key, display_name

ANY_TYPES = (Extensions.ANY_TYPE, Extensions.BY_INTERFACE)
EXTENSION_SCOPES = (Extensions.OWN_TYPES, *ANY_TYPES, Extensions.FIRST_PARAMETER)
"""The choices under which a type gains members from scopes of kind `EXTENSION`."""
_ALIAS, _EXTENSION, _FUNCTION = Kind.ALIAS, Kind.EXTENSION, Kind.FUNCTION


def extension_key(family: str, space: str, name: str) -> str:
    """The key of the extensions of a type, and of its aliases."""
    return f"{family}+{space}+{name}"


def added_key(family: str, method: str) -> str:
    """The key of the methods that extensions add under one name."""
    return f"{family}&{method}"


def implemented_key(family: str, interface: str) -> str:
    """The key of the extensions that implement an interface."""
    return f"{family}!{interface}"


def type_name(type_: Expr | None) -> str:
    """The name that a type is written with, without its path and its arguments."""
    if type(type_) is Typed:
        return type_name(type_.type)
    return type_name(type_.owner) if type(type_) is Index else last_name(type_)


def interface_key(family: str, method: str) -> str:
    """The key of the interfaces that declare a method."""
    return f"{family}?{method}"


def published_by(
    language: Language, family: str, path: str, scopes: Mapping[str, Scope]
) -> set[tuple[str, str]]:
    """Every key of a file, each with the scope or data symbol that it leads to."""
    keys = set(language.publishes(path, scopes))
    space = language.extension_space(path)
    extends = language.extensions in EXTENSION_SCOPES
    extends_any = language.extensions is Extensions.ANY_TYPE
    by_interface = language.extensions is Extensions.BY_INTERFACE
    by_method = by_interface or language.inheritance is Inheritance.EMBEDDING
    for key, scope in scopes.items():
        if scope.kind is not _FUNCTION:
            for symbol in [b.symbol for bound in scope.names.values() for b in bound if b.symbol]:
                keys.add((data_key(family, display_name(symbol).rpartition(".")[2]), symbol))
        if extends and scope.kind is _ALIAS and type(scope.returns) is Name:
            keys.add((extension_key(family, space, scope.returns.id), key))
        if scope.kind is _EXTENSION:
            keys.add((extension_key(family, space, display_name(key).rpartition(".")[2]), key))
            if by_interface and scope.bases:
                keys.add((implemented_key(family, type_name(scope.bases[0])), key))
        elif scope.flags & Flag.SYMBOL:
            name = display_name(key).rpartition(".")[2]
            keys.add((definition_key(family, name), key))
            if extends_any and scopes[scope.parent or ""].kind is _EXTENSION:
                keys.add((added_key(family, name), key))
            if scope.flags & Flag.INTERFACE and by_method:
                keys.update((interface_key(family, method), key) for method in scope.names)
    return keys
