"""Types, type parameters and parameters."""

from __future__ import annotations

import re
from collections.abc import Sequence

from tree_sitter import Node

from trimmrog.graph.facts import (
    RECEIVER,
    Binds,
    Builtin,
    Expr,
    Imported,
    Index,
    Kind,
    Name,
    Param,
)
from trimmrog.graph.facts.walker import Walker
from trimmrog.graph.languages.names import dotted
from trimmrog.graph.languages.syntax import child, children, code_in

TYPES = ("user_type", "nullable_type", "function_type", "parenthesized_type", "non_nullable_type")
MAX_NAME_PARTS = 32
"""Parts of a dotted name that are read."""
_DOTTED = re.compile(rb"[\w.]+")


def qualified(words: Sequence[str]) -> Expr:
    """A name with its package before it. By convention, the first capital begins the class."""
    at = next((at for at, word in enumerate(words) if word[:1].isupper()), len(words) - 1)
    return dotted(Imported(".".join(words[:at]), words[at]), words[at + 1 : MAX_NAME_PARTS])


def _type_named(words: Sequence[str]) -> Expr:
    if len(words) > 1 and words[0][:1].islower():
        return qualified(words)
    return dotted(Name(words[0]), words[1:MAX_NAME_PARTS])


class TypeReader(Walker):
    code_in = staticmethod(code_in)

    def word(self, node: Node) -> str:
        return self.text(node).strip("`")

    def type_in(self, node: Node | None) -> Expr | None:
        return self.visit(child(node, *TYPES))

    on_nullable_type = on_parenthesized_type = on_non_nullable_type = type_in

    def type_arguments(self, node: Node) -> tuple[Expr | None, ...]:
        listed = children(node, "type_arguments")
        return (
            tuple(map(self._projection, children(listed[-1], "type_projection"))) if listed else ()
        )

    def _projection(self, node: Node) -> Expr | None:
        starred = None if node.named_children else _DOTTED.match(self.data, node.start_byte)
        if not starred:
            return self.type_in(node)
        found = _type_named(starred[0].decode().split("."))  # See `grammar._generic_calls`.
        self.site(node, found)
        return found

    def named_type(self, node: Node) -> Expr | None:
        words = [self.word(each) for each in children(node, "identifier")]
        return _type_named(words) if words else None

    def on_user_type(self, node: Node) -> Expr | None:
        found = self.named_type(node)
        if found:
            self.site(node, found)
        arguments = self.type_arguments(node)
        return Index(found, arguments) if arguments else found

    def on_function_type(self, node: Node) -> Expr:
        with self.new_scope(Kind.FUNCTION) as function:
            listed = child(node, "function_type_parameters")
            for each in children(node, *TYPES):
                if listed and each.start_byte < listed.start_byte:
                    self.bind(RECEIVER, Binds.PARAMETER, type=self.visit(each))
                else:
                    self.scope.returns = self.visit(each)
            self.scope.params = tuple(
                Param("", self.type_in(each) if each.type == "parameter" else self.visit(each))
                for each in children(listed, "parameter", *TYPES)
            )
        return function

    def type_parameters(self, node: Node, given: Sequence[str] = ()) -> None:
        """Declare them. Those `given` by a receiver are not inferred from a call's arguments."""
        bounds = {
            self.word(name): each
            for each in children(child(node, "type_constraints"), "type_constraint")
            if (name := child(each, "identifier"))
        }
        for each in children(child(node, "type_parameters"), "type_parameter"):
            if name := child(each, "identifier"):
                word = self.word(name)
                self.bind(word, Binds.TYPE_PARAMETER, type=self.type_in(bounds.get(word, each)))
                if word not in given:
                    self.scope.type_params += (Name(word),)

    def local(
        self, word: str, value: Expr | None, type: Expr | None, kind: Binds = Binds.VARIABLE
    ) -> None:
        self.open_block()  # In a block, a variable gets a name that hides no function.
        self.declare(word)
        self._blocks.pop()
        self.bind(word, kind, value, type)

    def parameters(self, listed: Node | None) -> list[tuple[Node, str, Expr | None]]:
        """Declare the current function's parameters, and return each with its variable's type."""
        found, rest = [], False
        nodes = code_in(listed) if listed else []
        for at, each in enumerate(nodes):
            if each.type == "parameter_modifiers":
                rest = "vararg" in self.text(each)
            elif each.type not in ("parameter", "class_parameter"):
                self.visit(each)
            elif name := child(each, "identifier"):
                modifiers = child(each, "modifiers")
                rest = rest or bool(modifiers and "vararg" in self.text(modifiers))
                type_, word = self.type_in(each), self.word(name)
                end = nodes[at + 1].start_byte if at + 1 < len(nodes) else each.end_byte
                optional = bool(child(each, "=")) or b"=" in self.data[each.end_byte : end]
                self.scope.params += (Param(word, type_, optional, rest),)
                if child(each, "="):
                    self.visit(code_in(each)[-1])
                held = Index(Builtin("Array"), (type_,)) if rest else type_
                self.local(word, None, held, Binds.PARAMETER)
                found.append((each, word, held))
                rest = False
        return found
