"""What a declarator adds to the type before it: a name, pointers, parameters."""

from __future__ import annotations

from typing import NamedTuple

from tree_sitter import Node

from trimmrog.graph.facts import Expr, Mark, Qualified
from trimmrog.graph.facts.builder import MAX_NESTING
from trimmrog.graph.languages.syntax import children, code_in

_CONST = (b"const", b"constexpr")


class Declarator(NamedTuple):
    name: Node | None
    function: Node | None
    """The declarator with the parameters, if a function is declared and not a pointer to one."""
    marks: int
    """Its pointers, arrays and reference. Of a function, those of the result."""
    callback: bool
    """It declares a pointer to a function, whose type is not the one written before it."""
    uses: list[Node]
    """The sizes of its arrays, and the parameter lists of the functions that it points to."""


def path_of(node: Node) -> list[Node]:
    """The parts of `a::b<T>::c`."""
    parts = []
    while node.type in ("qualified_identifier", "dependent_name", "dependent_type"):
        if scope := node.child_by_field_name("scope"):
            parts.append(scope)
        inner = code_in(node)
        if not inner:
            break
        node = inner[-1]
    return [*parts[:MAX_NESTING], node]


def unwrap(node: Node | None) -> Declarator:
    function, marks, callback = None, 0, False
    uses = []
    while node and node.type.endswith("_declarator") and "binding" not in node.type:
        form = node.type.removeprefix("abstract_").partition("_")[0]
        if form == "function":
            function = node
        elif form in ("pointer", "array", "reference"):
            parts = (
                node.child_by_field_name("size"),
                function and function.child_by_field_name("parameters"),
            )
            uses += [part for part in parts if part]
            callback, function = callback or function is not None, None
            if form != "reference":
                marks += Mark.POINTER
            else:
                marks |= Mark.TEMPORARY if node.children[0].type == "&&" else Mark.REFERENCE
        inner = node.child_by_field_name("declarator")
        if inner is None and form in ("reference", "parenthesized", "attributed", "variadic"):
            inner = next((c for c in code_in(node) if not c.type.startswith("ms_")), None)
        node = inner
    if node and (last := path_of(node)[-1]).type == "operator_cast":
        function = unwrap(last.child_by_field_name("declarator")).function
    return Declarator(node, function, marks, callback, uses)


def is_const(node: Node) -> bool:
    """Does a declaration, or a method's declarator, say `const`?"""
    return any(word.text in _CONST for word in children(node, "type_qualifier"))


def has_storage(declaration: Node, word: str) -> bool:
    return any(
        each.text == word.encode() for each in children(declaration, "storage_class_specifier")
    )


def qualified(type_: Expr | None, declaration: Node, declarator: Declarator) -> Expr | None:
    """The type that a declaration gives one of its declarators."""
    marks = declarator.marks + Mark.CONST * is_const(declaration)
    if type_ is None or declarator.callback:
        return None
    return Qualified(type_, marks) if marks else type_
