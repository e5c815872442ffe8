"""Reading types. Visiting a type's node gives the expression that names it."""

from __future__ import annotations

from collections.abc import Sequence

from tree_sitter import Language, Node

from trimmrog.graph.facts import Binds, Builtin, Expr, How, Imported, Index, Member, Name
from trimmrog.graph.facts.walker import Walker
from trimmrog.graph.languages import handlers
from trimmrog.graph.languages.syntax import parts

MEMBERS_OF = ":"
"""Before a package's or class's name, it asks for the names inside rather than for a file."""
OBJECT = Builtin("Object")
_BOXES = {"int": "Integer", "char": "Character"}


def primitive(name: str) -> Builtin:
    """A primitive type, for which the prelude's class of its box stands."""
    return Builtin(_BOXES.get(name, name.title()))


def array_of(element: Expr | None, dimensions: int = 1) -> Expr | None:
    for _ in range(dimensions):
        element = Index(Builtin("_Array"), (element,))
    return element


def qualified(segments: Sequence[str]) -> Imported | None:
    """The class that a dotted name means, if by its letter case it is a package's: `a.b.C`."""
    if (
        len(segments) > 1
        and segments[-1][:1].isupper()
        and all(p[:1].islower() for p in segments[:-1])
    ):
        return Imported(MEMBERS_OF + ".".join(segments[:-1]), segments[-1])
    return None


class TypeReader(Walker):
    on_annotated_type = on_wildcard = Walker.visit_last
    on_catch_type = on_type_bound = handlers.union

    def __init__(self, data: bytes, grammar: Language) -> None:
        super().__init__(data, grammar)
        self.type_names: set[str] = set()

    def mention(self, node: Node, type_: Expr) -> Expr:
        self.site(node, type_, How.TYPE)
        return type_

    def named_type(self, node: Node) -> Expr | None:
        """A class by its simple or qualified name, without recording a mention."""
        if node.type == "scoped_type_identifier":
            if whole := qualified(self.text(node).split(".")):
                return whole
            return Member(self.visit(node.children[0]), self.text(node.children[-1]))
        text = self.text(node)
        self.type_names.add(text)
        return Name(text)

    def on_type_identifier(self, node: Node) -> Expr | None:
        type_ = None if self.text(node) == "var" else self.named_type(node)
        return type_ and self.mention(node, type_)

    on_scoped_type_identifier = on_type_identifier

    def on_integral_type(self, node: Node) -> Expr:
        return primitive(self.text(node))

    on_floating_point_type = on_boolean_type = on_void_type = on_integral_type

    def on_generic_type(self, node: Node) -> Expr:
        return Index(self.visit(node.children[0]), self.visit_all(node.children[-1]))

    def on_array_type(self, node: Node) -> Expr | None:
        return self.with_dimensions(self.visit_field(node, "element"), node)

    def with_dimensions(self, type_: Expr | None, holder: Node) -> Expr | None:
        marks = holder.child_by_field_name("dimensions")
        return array_of(type_, self.text(marks).count("[")) if marks else type_

    def type_parameters(self, declaration: Node) -> None:
        for parameter in parts(declaration.child_by_field_name("type_parameters")):
            pieces = {child.type: child for child in parameter.named_children}
            if name := pieces.get("type_identifier"):
                bound = self.visit(pieces.get("type_bound")) or OBJECT
                self.bind_in(self.key, self.text(name), Binds.TYPE_PARAMETER, type=bound)
                self.scope.type_params += (Name(self.text(name)),)
