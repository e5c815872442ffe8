"""The keys under which a file's scopes can be found without an import."""

from __future__ import annotations

from collections.abc import Mapping

from trimmrog.graph.facts import Flag, Kind, Name, Scope
from trimmrog.graph.facts.language import Language
from trimmrog.graph.model import definition_key, display_name

_EXTENSION = Kind.EXTENSION


def extension_key(language: Language, path: str, type_name: str) -> str:
    return f"{language.family}+{language.extension_space(path)}+{type_name}"


def added_key(language: Language, method: str) -> str:
    """The key of the methods that extensions add under one name."""
    return f"{language.family}&{method}"


def interface_key(language: Language, method: str) -> str:
    return f"{language.family}?{method}"


def published_by(
    language: Language, path: str, scopes: Mapping[str, Scope]
) -> set[tuple[str, str]]:
    """Every key of a file, each with the scope that it leads to."""
    keys = set(language.publishes(path, scopes))
    for key, scope in scopes.items():
        if language.extensions and scope.kind is Kind.ALIAS and type(scope.returns) is Name:
            keys.add((extension_key(language, path, scope.returns.id), key))
        if scope.kind is _EXTENSION:
            keys.add((extension_key(language, path, display_name(key).rpartition(".")[2]), key))
        elif scope.flags & Flag.SYMBOL:
            if language.open_extensions and scopes[scope.parent or ""].kind is Kind.EXTENSION:
                keys.add((added_key(language, display_name(key).rpartition(".")[2]), key))
            keys.add((definition_key(language.family, display_name(key).rpartition(".")[2]), key))
            if scope.flags & Flag.INTERFACE and language.structural_interfaces:
                keys.update((interface_key(language, name), key) for name in scope.names)
    return keys
