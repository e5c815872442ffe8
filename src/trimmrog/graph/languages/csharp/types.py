"""Types and type parameters."""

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
    Member,
    Name,
)
from trimmrog.graph.facts.walker import Walker
from trimmrog.graph.languages import syntax
from trimmrog.graph.languages.csharp import namespaces

CONSTRUCTOR = "<new>"
INDEXER = "this[]"
ARRAY, GRID = "Array`1", "Grid`1"
CONVERSION = "operator implicit"
ITEMS = tuple([f"Item{number}" for number in range(1, 8)])
"""The members that a value is taken apart into."""
TRIVIA = ("comment", "documentation_comment")
_KEYWORDS = {
    "void": "Void",
    "nint": "IntPtr",
    "nuint": "UIntPtr",
    "string": "String",
    "object": "Object",
    "bool": "Boolean",
    "char": "Char",
    "byte": "Byte",
    "sbyte": "SByte",
    "short": "Int16",
    "ushort": "UInt16",
    "int": "Int32",
    "uint": "UInt32",
    "ulong": "UInt64",
    "long": "Int64",
    "float": "Single",
    "double": "Double",
    "decimal": "Decimal",
}
_AROUND_TYPES = ("nullable_type", "ref_type", "scoped_type", "pointer_type")
_NAMES = (
    *("identifier", "generic_name", "qualified_name", "alias_qualified_name"),
    "member_access_expression",
)
_TRANSPARENT = ("Nullable`1", "Expression`1")
"""Library types that behave as their argument does."""


def with_arity(name: str, count: int) -> str:
    """`Task` and `Task<T>` are different types, so a type is bound with its parameter count."""
    return f"{name}`{count}" if count else name


def code_in(node: Node | None) -> list[Node]:
    """A node's named children without comments."""
    return [c for c in node.named_children if not c.type.startswith(TRIVIA)] if node else []


def first_in(node: Node | None) -> Node | None:
    return next(iter(code_in(node)), None)


def after(node: Node, token: str) -> Node | None:
    """The first child that follows a token such as `=`."""
    start = next((child.end_byte for child in node.children if child.type == token), None)
    return (
        None if start is None else next((c for c in code_in(node) if c.start_byte >= start), None)
    )


class TypeReader(Walker):
    code_in = staticmethod(code_in)

    def word(self, node: Node | None) -> str:
        """An identifier, without the `@` that lets it be a keyword."""
        return self.text(node).removeprefix("@") if node else ""

    def modifiers(self, node: Node) -> set[str]:
        return {self.text(child) for child in syntax.children(node, "modifier")}

    def simple_name(self, node: Node | None) -> tuple[str, tuple[Expr | None, ...]]:
        """A name and its type arguments."""
        if node is None or node.type != "generic_name":
            return self.word(node), ()
        listed = syntax.child(node, "type_argument_list")
        arguments = tuple([self.visit_type(argument) for argument in code_in(listed)])
        if listed and not arguments:
            arguments = (None,) * (self.text(listed).count(",") + 1)
        return self.word(first_in(node)), arguments

    def unmentioned_type(self, node: Node | None) -> Expr | None:
        """A type, whose own name is not recorded as a mention, though its arguments are."""
        while node and node.type in _AROUND_TYPES:
            node = node.child_by_field_name("type")
        if node is None or node.type not in _NAMES or not self.descend():
            return self.visit_type(node)
        found = self.as_type_identifier(node, mention=False)
        self.depth -= 1
        return found

    def as_type_predefined_type(self, node: Node) -> Expr:
        return Builtin(_KEYWORDS.get(self.text(node), self.text(node)))

    def as_type_nullable_type(self, node: Node) -> Expr | None:
        return self.visit_type(node.child_by_field_name("type"))

    as_type_ref_type = as_type_scoped_type = as_type_pointer_type = as_type_nullable_type

    def as_type_array_type(self, node: Node) -> Expr:
        self.visit(rank := node.child_by_field_name("rank"))
        name = GRID if syntax.child(rank, ",") else ARRAY
        return Index(Builtin(name), (self.as_type_nullable_type(node),))

    def as_type_function_pointer_type(self, node: Node) -> None:
        for parameter in syntax.children(node, "function_pointer_parameter"):
            self.as_type_nullable_type(parameter)
        self.visit_type(node.child_by_field_name("returns"))

    def as_type_tuple_type(self, node: Node) -> Expr:
        elements = code_in(node)
        return Items(tuple(map(self.as_type_nullable_type, elements)), self.labels(elements))

    def labels(self, elements: list[Node]) -> tuple[str, ...]:
        names = tuple([self.word(element.child_by_field_name("name")) for element in elements])
        return names if any(names) else ()

    def as_type_identifier(self, node: Node, mention: bool = True) -> Expr | None:
        """`var` gives None."""
        field = node.child_by_field_name
        owner: Expr | None = None
        last = node if node.type in ("identifier", "generic_name") else field("name")
        if node.type == "alias_qualified_name":
            alias = self.word(field("alias"))
            owner = namespaces.whole("") if alias == "global" else Name(alias)
        elif last is not node:
            owner = self.visit_type(field("qualifier") or field("expression"))
        name, arguments = self.simple_name(last)
        name = with_arity(name, len(arguments))
        if name in _TRANSPARENT:
            return arguments[0]
        if name in ("dynamic", "var"):
            return None
        named: Expr = Member(owner, name) if owner else Name(name)
        if mention:
            self.site(last or node, named, How.TYPE)
        if self.text(node).removeprefix("global::").startswith("System."):
            named = Either((named, Builtin(name)))
        return Index(named, arguments) if arguments else named

    as_type_generic_name = as_type_qualified_name = as_type_identifier
    as_type_alias_qualified_name = as_type_member_access_expression = as_type_identifier

    def type_parameters(self, node: Node) -> None:
        """Bind a declaration's type parameters in the current scope."""
        bounds = {}
        for clause in syntax.children(node, "type_parameter_constraints_clause"):
            types = [c.child_by_field_name("type") for c in code_in(clause)]
            bounds[self.word(first_in(clause))] = tuple([self.visit_type(t) for t in types if t])
        for parameter in code_in(syntax.child(node, "type_parameter_list")):
            name = self.word(parameter.child_by_field_name("name"))
            bound = Either(bounds[name]) if bounds.get(name) else None
            self.bind_in(self.key, name, Binds.TYPE_PARAMETER, type=bound)
            self.scope.type_params += (Name(name),)
