"""Names and members, as they are declared, read and written."""

from __future__ import annotations

from collections.abc import Sequence

from tree_sitter import Node

from trimmrog.graph.facts import (
    Call,
    Expr,
    FirstOf,
    How,
    Index,
    Joined,
    Member,
    Name,
    Part,
    Super,
    Text,
    This,
)
from trimmrog.graph.languages.csharp.branches import Alternative
from trimmrog.graph.languages.csharp.types import (
    ITEMS,
    TypeReader,
    after,
    code_in,
    first_in,
    with_arity,
)

NAMES = ("identifier", "member_access_expression", "member_binding_expression")


def kept(value: Expr | None) -> Expr | None:
    """A value that says more than its variable's declared type: a string, or a result."""
    return value if isinstance(value, Text | Joined | Call) else None


class NameReader(TypeReader):
    alternatives: Sequence[Alternative] = ()
    """Those that the walk has not come to yet."""
    _subject: Expr | None = None
    """What stands before the `?.` that is being read."""

    on_generic_name = on_predefined_type = TypeReader.visit_type
    on_alias_qualified_name = on_qualified_name = TypeReader.visit_type

    def visit(self, node: Node | None) -> Expr | None:
        while node and self.alternatives and self.alternatives[-1].start <= node.start_byte:
            *later, other = self.alternatives
            data, self.data, self.alternatives = self.data, other.data, ()
            self.visit(other.node)
            self.data, self.alternatives = data, later
        return This() if node and node.type == "this" else super().visit(node)

    def local(self, name: Node | None, value: Expr | None, type_: Expr | None = None) -> None:
        """Declare a variable, or the several that a value is taken apart into."""
        if name is None:
            return
        if name.type == "identifier":
            self.bind_new(self.word(name), value=kept(value) if type_ else value, type=type_)
        elif name.type == "declaration_expression":
            declared = self.visit_type(name.child_by_field_name("type"))
            self.local(code_in(name)[-1], value, declared)
        elif self.descend():
            for at, item in enumerate(code_in(name)):
                inner = first_in(item) if item.type == "argument" else item
                if inner is not item and inner and inner.type in NAMES:
                    self.use(inner, How.WRITE)
                else:
                    self.local(inner, Part(value, at))
            self.depth -= 1

    def _named(self, node: Node) -> Name | Member | Index:
        """What a name stands for. Only the use of what it is a member of is recorded."""
        if node.type == "identifier":
            return self.name(self.word(node))
        name, arguments = self.simple_name(node.child_by_field_name("name"))
        name = with_arity(name, len(arguments))
        member = Member(self.owner(node, name), name)
        return Index(member, arguments) if arguments else member

    def use(self, node: Node | None, how: int = How.PLAIN) -> Expr | None:
        """Read an expression that, if it is a name, is used in some way."""
        if node is None or node.type not in NAMES:
            return self.visit(node)
        found = self._named(node)
        named = found.owner if type(found) is Index else found
        self.refer(node.child_by_field_name("name") or node, named, how)
        if type(found) is Member and found.name in ITEMS:
            return Part(found.owner, ITEMS.index(found.name))
        if type(found) is Member and found.name == "Value" and found.owner:
            return FirstOf((found, found.owner))  # `T?` is taken for `T`.
        return found

    on_identifier = on_member_access_expression = on_member_binding_expression = use

    def owner(self, node: Node, member: str = "") -> Expr | None:
        """What a member is taken from."""
        if node.type.endswith("binding_expression"):
            return self._subject
        owner = node.child_by_field_name("expression")
        if owner and owner.type == "base":
            return Super()
        if member and owner and owner.type == "identifier" and self.word(owner)[:1].isupper():
            name = self.name(self.word(owner))
            if not name.flow:
                self.site(owner, Member(name, member), How.OWNER)
            return name
        return self.visit(owner)

    def on_conditional_access_expression(self, node: Node) -> Expr | None:
        outer = self._subject
        self._subject = self.visit_field(node, "condition")
        found = self.visit(after(node, "?"))
        self._subject = outer
        return found
