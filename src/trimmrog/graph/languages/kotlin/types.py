"""Types, type parameters and parameters."""

from __future__ import annotations

import re
from collections.abc import Sequence

from tree_sitter import Node

from trimmrog.graph.facts import (
    RECEIVER,
    Binds,
    Builtin,
    Call,
    Expr,
    How,
    Imported,
    Index,
    Kind,
    Member,
    Name,
    Param,
    Typed,
    any_of,
)
from trimmrog.graph.facts.walker import Walker
from trimmrog.graph.languages.names import dotted
from trimmrog.graph.languages.syntax import child, children, code_in

TYPES = ("user_type", "nullable_type", "function_type", "parenthesized_type", "non_nullable_type")
MAX_NAME_PARTS = 32
"""Parts of a dotted name that are read."""
_LIST = "value_arguments"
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
        words = starred[0].decode().split(".")  # See `grammar._generic_calls`.
        return self.mention(node, _type_named(words))

    def mention(self, node: Node, type_: Expr | None) -> Expr | None:
        """Record the use of a type, and of each class around it that is named."""
        named = type_
        while named:
            self.site(node, named, How.TYPE)
            named = named.owner if type(named) is Member else None
        return type_

    def arguments(self, listed: Node | None) -> tuple[list[Expr | None], list[Node]]:
        """The values in a call's parentheses, and the names of the last of them."""
        values: list[Expr | None] = []
        keywords: list[Node] = []
        for argument in children(listed, "value_argument"):
            if nodes := code_in(argument):
                values.append(self.visit(nodes[-1]))
                if child(argument, "="):
                    keywords.append(nodes[0])
                else:
                    keywords.clear()  # Only names in their own position may come before this.
        return values, keywords

    def on_annotation(self, node: Node) -> Expr | None:
        """Read an annotation, also one that `grammar.parse` has made a name or a call."""
        call = child(node, "constructor_invocation") or node
        name = child(call, "user_type") or (call.children[0] if child(call, _LIST) else call)
        words = self.text(name).partition("<")[0].split(".")
        type_ = self.mention(name, _type_named(words))
        if not (listed := child(call, _LIST)):
            return type_
        values, keywords = self.arguments(listed)
        for keyword in keywords:
            self.refer(keyword, Member(Typed(type_), self.word(keyword)), How.KEYWORD)
        return Call(type_, tuple(values), tuple(map(self.word, keywords)))

    def annotations(self, modifiers: Node | None) -> tuple[Expr | None, ...]:
        return tuple(map(self.on_annotation, children(modifiers, "annotation")))

    def named_type(self, node: Node) -> Expr | None:
        words = [self.word(each) for each in children(node, "identifier")]
        return _type_named(words) if words else None

    def on_user_type(self, node: Node) -> Expr | None:
        found = self.mention(node, self.named_type(node))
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
        constraints = children(child(node, "type_constraints"), "type_constraint")
        for each in children(child(node, "type_parameters"), "type_parameter"):
            if name := child(each, "identifier"):
                word = self.word(name)
                limits = [each, *[c for c in constraints if self.word(c.children[0]) == word]]
                bounds = [bound for bound in map(self.type_in, limits) if bound]
                self.bind(word, Binds.TYPE_PARAMETER, type=any_of(bounds))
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
        found, marks = [], None
        nodes = code_in(listed) if listed else []
        for at, each in enumerate(nodes):
            if each.type == "parameter_modifiers":
                marks = each
            elif each.type not in ("parameter", "class_parameter"):
                self.visit(each)
            elif name := child(each, "identifier"):
                marks = child(each, "modifiers") or marks
                rest = any(self.text(mark) == "vararg" for mark in code_in(marks))
                type_, word = self.type_in(each), self.word(name)
                end = nodes[at + 1].start_byte if at + 1 < len(nodes) else each.end_byte
                optional = bool(child(each, "=")) or b"=" in self.data[each.end_byte : end]
                self.scope.params += (Param(word, type_, optional, rest, self.annotations(marks)),)
                if child(each, "="):
                    self.visit(code_in(each)[-1])
                held = Index(Builtin("Array"), (type_,)) if rest else type_
                self.local(word, None, held, Binds.PARAMETER)
                found.append((each, word, held))
                marks = None
        return found
