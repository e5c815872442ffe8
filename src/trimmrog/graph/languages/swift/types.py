"""Types. An optional stands for what it wraps, and `T.Type` for `T`."""

from __future__ import annotations

from tree_sitter import Node

from trimmrog.graph.facts import (
    Binds,
    Builtin,
    Either,
    Expr,
    How,
    Index,
    Items,
    Kind,
    Member,
    Name,
    Param,
    This,
    constraint_name,
)
from trimmrog.graph.facts.walker import Walker
from trimmrog.graph.languages.syntax import child, parts


def after(node: Node | None, token: str) -> Node | None:
    """The node that follows a token, past any modifiers."""
    found = child(node, token)
    while found := found and found.next_named_sibling:
        if not found.is_extra and not found.type.endswith("_modifiers"):
            break
    return found


class TypeReader(Walker):
    on_optional_type = on_opaque_type = on_existential_type = Walker.visit_last
    on_type_annotation = on_metatype = Walker.visit_last

    def on_tuple_type_item(self, node: Node) -> Expr | None:
        return self.visit(inner[-1]) if (inner := parts(node)) else None

    def word(self, node: Node) -> str:
        return self.text(node).strip("`")

    def on_user_type(self, node: Node) -> Expr | None:
        found: Expr | None = None
        for each in parts(node):
            name = self.word(each)
            if each.type == "type_arguments":
                args = self.visit_all(each)
                found = args[0] if args and found == Name("Optional") else Index(found, args)
            elif found is None and name == "Self":
                found = This()
            elif found and name in ("Type", "Protocol"):
                continue
            else:
                found = Member(found, name) if found else Name(name)
                self.site(each, found, How.TYPE)
        return found

    def on_array_type(self, node: Node) -> Expr:
        return Index(Builtin("Array"), (self.visit_last(node),))

    def on_dictionary_type(self, node: Node) -> Expr:
        return Index(Builtin("Dictionary"), self.visit_all(node))

    def on_tuple_type(self, node: Node) -> Expr | None:
        items = self.visit_all(node)
        names = [child(each, "simple_identifier") for each in parts(node)]
        labels = tuple([self.word(name) if name else "" for name in names])
        return items[0] if len(items) == 1 else Items(items, labels if any(labels) else ())

    def on_protocol_composition_type(self, node: Node) -> Expr:
        return Either(self.visit_all(node))

    def on_function_type(self, node: Node) -> Expr:
        with self.new_scope(Kind.FUNCTION) as function:
            taken = node.child_by_field_name("params")
            items = parts(taken) if taken and taken.type == "tuple_type" else [taken]
            self.scope.params = tuple([Param("_", self.visit(item)) for item in items])
            self.scope.returns = self.visit(after(node, "->"))
        return function

    def generics(self, node: Node) -> None:
        """Bind a declaration's type parameters, with the bounds of its `where` clause."""
        bounds: dict[str, list[Expr | None]] = {}
        for constraint in parts(child(node, "type_constraints")):
            for inner in parts(constraint):
                if len(sides := parts(inner)) > 1:
                    bounds.setdefault(self.text(sides[0]), []).append(self.visit(sides[-1]))
        for parameter in parts(child(node, "type_parameters")):
            if name := child(parameter, "type_identifier"):
                text = self.word(name)
                found = [*bounds.get(text, ()), self.visit(after(parameter, ":"))]
                self.type_parameter(text, Either(tuple(found)))
        for text, types in bounds.items() if self.scope.kind is Kind.EXTENSION else ():
            self.bind(constraint_name(text), Binds.VARIABLE, type=Either(tuple(types)))
        self.scope.stars = tuple([bound for bound in bounds.get("Self", ()) if bound])
