"""Calls that import a module whose name is written out, as `import_module("shop.cart")` does."""

from __future__ import annotations

import re

from tree_sitter import Node

from trimmrog.graph.facts import Expr, Imported, Member, Name
from trimmrog.graph.facts.walker import Walker
from trimmrog.graph.languages.syntax import parts, text_of

NAMES = frozenset({"import_module", "importorskip", "__import__"})
_HOMES = ("importlib", "pytest", "django.utils.module_loading")
_LITERAL = re.compile(r"""(["'])(\.*[\w.]+)\1""")
_BELOW_OWN = re.compile(
    r"""(?:f["']\{__(?:name|package)__\}|__(?:name|package)__\s*\+\s*["'])(\.[\w.]+)["']"""
)


def imported(reader: Walker, callee: Expr | None, arguments: Node | None) -> Imported | None:
    """Record the import that a call of one of `NAMES` makes, and return its result."""
    given = parts(arguments)
    is_builtin = callee == Name("__import__")
    if not given or not (is_builtin or _is_library(reader, callee)):
        return None
    written = [text_of(each.child_by_field_name("value") or each) for each in given]
    module = _module(written[0], written[1] if len(written) > 1 and not is_builtin else "")
    if module is None or (is_builtin and (len(given) > 4 or "level" in text_of(arguments))):
        return None
    reader.add_import(module, given[0])
    reader.visit(arguments)
    # With no list of names to take from it, `__import__("a.b")` returns `a`.
    takes_names = len(given) == 4 or "fromlist" in text_of(arguments)
    is_top = is_builtin and not takes_names and not module.startswith(".")
    return Imported(module.partition(".")[0] if is_top else module)


def _is_library(reader: Walker, callee: Expr | None) -> bool:
    name = callee.owner if type(callee) is Member else callee
    scope = reader.scope
    while type(name) is Name:
        if bindings := scope.names.get(name.id):
            return any(type(b.value) is Imported and b.value.module in _HOMES for b in bindings)
        if scope.parent is None:
            break
        scope = reader.scopes[scope.parent]
    return False


def _module(name: str, package: str) -> str | None:
    if below := _BELOW_OWN.fullmatch(name):
        return below[1]
    if not (literal := _LITERAL.fullmatch(name)):
        return None
    module = literal[2]
    dots = len(module) - len(module.lstrip("."))
    # `__name__` is a package's if one dot follows it. With more, it may be a module's.
    if not dots or package == "__package__" or (package == "__name__" and dots == 1):
        return module
    if base := _LITERAL.fullmatch(package):
        return f"{base[2].rsplit('.', dots - 1)[0]}.{module[dots:]}".rstrip(".")
    return None
