"""Destructuring: the names that a pattern binds, and the part of a value that each one gets."""

from __future__ import annotations

import re
from collections.abc import Iterator

from tree_sitter import Node

from trimmrog.graph.facts import Binds, Expr, How, Imported, Kind, Member, Part
from trimmrog.graph.languages.syntax import parts
from trimmrog.graph.languages.typescript.reader import Naming, first, otherwise
from trimmrog.graph.languages.typescript.types import TypeReader
from trimmrog.graph.model import SymbolKind

_NAMES = ("identifier", "shorthand_property_identifier_pattern")
_DEFAULTED = ("assignment_pattern", "object_assignment_pattern")
_CONSTANT = re.compile(rb"(?:(?:export|declare)\s+)*const\b")
MAX_PATTERN_DEPTH = 16
"""Levels of a pattern through which a value is followed."""


def is_import(value: Expr | None) -> bool:
    while type(value) is Member:
        value = value.owner
    return type(value) is Imported


class PatternReader(TypeReader):
    def names_in(self, pattern: Node | None) -> Iterator[str]:
        pending = [pattern]
        while pending:
            node = pending.pop()
            if node is None:
                continue
            if node.type in _NAMES:
                yield self.text(node)
            elif node.type in _DEFAULTED:
                pending.append(node.child_by_field_name("left"))
            elif node.type == "pair_pattern":
                pending.append(node.child_by_field_name("value"))
            elif node.type in ("object_pattern", "array_pattern", "rest_pattern"):
                pending += node.named_children

    def bind_pattern(
        self, node: Node | None, value: Expr | None, kind: Binds | None, depth: int = 0
    ) -> None:
        """Bind the names of a pattern, or with no kind, assign to them."""
        if node is None:
            return
        shape = node.type
        if shape in _NAMES:
            if kind is None:
                self.refer(node, self.name(self.text(node)), How.WRITE)
                self.assign(self.text(node), value)
            elif is_import(value):
                self.hoist(self.text(node), Binds.IMPORT, value)
            else:
                self.bind(self.text(node), kind, value)
                self.define_variable(node, node)
        elif depth > MAX_PATTERN_DEPTH:
            self.partial = True
            for name in self.names_in(node) if kind is not None else ():
                self.bind(name)
        elif shape in _DEFAULTED:
            default = self.visit(node.child_by_field_name("right"))
            self.expect(default, value)
            self.fall_back(value, default)
            self.bind_pattern(
                node.child_by_field_name("left"), otherwise(value, default), kind, depth + 1
            )
        elif shape == "object_pattern":
            for part in parts(node):
                key = part.child_by_field_name("key") or part.child_by_field_name("left") or part
                whole = part.type == "rest_pattern" or value is None
                taken = value if whole else Member(value, self.member_name(key))
                if key.type == "computed_property_name":
                    self.visit(key)
                elif not whole:
                    self.refer(key, taken)
                self.bind_pattern(part.child_by_field_name("value") or part, taken, kind, depth + 1)
        elif shape == "array_pattern":
            position = 0
            for part in node.children:
                if part.type == ",":
                    position += 1
                elif part.is_named and not part.is_extra:
                    whole = part.type == "rest_pattern" or value is None
                    self.bind_pattern(
                        part, value if whole else Part(value, position), kind, depth + 1
                    )
        elif shape == "rest_pattern":
            self.bind_pattern(first(node), value, kind, depth + 1)
        else:
            self.unread(node, How.WRITE)

    def define_variable(self, token: Node, whole: Node, value: Node | None = None) -> None:
        """Put a variable that was just declared in the outline, if it is not a local one."""
        if self.scope.kind is not Kind.FUNCTION:
            name = self.text(token)
            if self.type_name(name).id == name:
                is_constant = self.statement and _CONSTANT.match(
                    self.data, self.statement.start_byte
                )
                kind: SymbolKind = "constant" if is_constant else "variable"
                self.define_data(self.key, Naming(name, token, whole, kind), value)
