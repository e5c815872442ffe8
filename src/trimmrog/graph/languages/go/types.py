"""Reading types, type declarations and signatures."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from tree_sitter import Language, Node

from trimmrog.graph.facts import (
    TOP,
    Binds,
    Builtin,
    Either,
    Expr,
    Flag,
    How,
    Index,
    Inline,
    Items,
    Kind,
    Member,
    Name,
    Param,
)
from trimmrog.graph.facts.walker import Walker
from trimmrog.graph.languages import handlers
from trimmrog.graph.languages.go.comments import doc_text, documented
from trimmrog.graph.languages.syntax import code_in

_BASIC_TYPES = """any bool byte comparable complex64 complex128 error float32 float64 int int8 int16
    int32 int64 rune string uint uint8 uint16 uint32 uint64 uintptr"""
BASIC_TYPES = frozenset(_BASIC_TYPES.split())
_ANY = Builtin("any")

Variables = list[tuple[str, Expr | None]]


def type_parameter_at(position: int) -> str:
    """A generic type's own name for a parameter, since each method may rename it."""
    return f"<{position}>"


class TypeReader(Walker):
    """Every local name is declared inside a block, so the builder gives it an id of its own.

    That keeps `func f(url url.URL)` apart from its package, and tells locals from globals.
    """

    code_in = staticmethod(code_in)

    # A pointer has the members of what it points at, so the two are not told apart.
    on_pointer_type = on_parenthesized_type = on_negated_type = on_type_elem = handlers.union
    on_type_constraint = handlers.union
    on_slice_type = handlers.container("_slice", "element")
    on_implicit_length_array_type = handlers.container("_slice", "element")
    on_map_type = handlers.container("_map", "key", "value")
    on_channel_type = handlers.container("_channel", "value")

    def __init__(self, data: bytes, grammar: Language) -> None:
        super().__init__(data, grammar)
        self.comments: dict[int, Sequence[Node]] = {}
        """By node, those above a top-level declaration."""
        self.packages: dict[str, str] = {}
        """The imported names, each with its prefix in the prelude if that models the package."""
        self.declaring = ""
        self.used_packages: set[str] = set()
        self.placeholders: set[str] = set()
        """The ids of type parameters."""

    def in_block(self, text: str) -> bool:
        """Has the innermost block declared this name already?"""
        return bool(self._blocks) and self._renamed.get(text) != self._blocks[-1].get(text)

    def define(
        self, text: str, kind: Binds, value: Expr | None = None, type: Expr | None = None
    ) -> None:
        if text != "_":
            if self.key != TOP:
                self.declare(text)
            self.bind(self.type_name(text).id, kind, value, type)

    @contextmanager
    def scope_with_block(self, kind: Kind, name: str = "") -> Iterator[Inline]:
        with self.new_scope(kind, name) as made, self.new_block():
            yield made
            self.placeholders.difference_update(self.scope.names)

    @contextmanager
    def naming(self, names: Sequence[Node]) -> Iterator[None]:
        """Read the declaration of a field or variable, which lends its name to a struct in it."""
        outer, self.declaring = self.declaring, self.text(names[0]) if names else ""
        yield
        self.declaring = outer

    def member(self, owner: Expr | None, name: str) -> Expr:
        if type(owner) is Name and owner.id in self.packages:
            self.used_packages.add(owner.id)
            if prefix := self.packages[owner.id]:
                return Builtin(f"{prefix}_{name}")
        return Member(owner, name)

    def on_type_identifier(self, node: Node) -> Expr:
        text = self.text(node)
        name = self.type_name(text)
        if text not in BASIC_TYPES and name.id not in self.placeholders:
            self.site(node, name, How.TYPE)
        return name

    def on_qualified_type(self, node: Node) -> Expr:
        parts = node.named_children
        found = self.member(self.type_name(self.text(parts[0])), self.text(parts[-1]))
        self.site(parts[-1], found)
        return found

    def on_array_type(self, node: Node) -> Expr:
        self.visit_field(node, "length")
        return Index(Builtin("_slice"), (self.visit_field(node, "element"),))

    def on_generic_type(self, node: Node) -> Expr:
        return Index(self.visit_field(node, "type"), self.type_arguments(node))

    def on_function_type(self, node: Node) -> Expr:
        with self.scope_with_block(Kind.FUNCTION) as function:
            self.signature(node)
        return function

    def on_struct_type(self, node: Node) -> Expr:
        if not code_in(_members(node)):
            return _ANY
        name = "" if self.scope.kind is Kind.FUNCTION else self.declaring
        with self.new_scope(Kind.CLASS, name) as class_:
            self._fill(node, is_named=bool(name))
        return class_

    on_interface_type = on_struct_type

    def signature(self, node: Node) -> Variables:
        """Give the current function its parameters and result, and return their variables."""
        params = self.parameters(node.child_by_field_name("parameters"))
        self.scope.params = tuple(params)
        result = node.child_by_field_name("result")
        if result is not None and result.type == "parameter_list":
            results = self.parameters(result)
            types = tuple([each.type for each in results])
            self.scope.returns = types[0] if len(types) == 1 else Items(types)
            params += results
        else:
            self.scope.returns = self.visit(result)
        return [
            (param.name, Index(Builtin("_slice"), (param.type,)) if param.rest else param.type)
            for param in params
            if param.name
        ]

    def parameters(self, node: Node | None) -> list[Param]:
        params = []
        for group in code_in(node):
            type_ = self.visit_field(group, "type")
            rest = group.type == "variadic_parameter_declaration"
            names = [self.text(name) for name in named_by(group)] or [""]
            params += [Param(name, type_, rest=rest) for name in names]
        return params

    def type_parameters(self, node: Node) -> None:
        groups = code_in(node.child_by_field_name("type_parameters"))
        for group in groups:  # A constraint may mention any of them.
            for name in named_by(group):
                self.declare(self.text(name))
        for group in groups:
            bound = self.visit_field(group, "type")
            for name in named_by(group):
                own = Name(type_parameter_at(len(self.scope.type_params)))
                self.bind(own.id, Binds.TYPE_PARAMETER, type=bound)
                self.stand_for(self.text(name), own)
                self.scope.type_params += (own,)

    def stand_for(self, text: str, parameter: Expr) -> None:
        """Make a name that was just declared mean a type parameter."""
        id = self.type_name(text).id
        self.placeholders.add(id)
        self.bind(id, Binds.TYPE, parameter)

    def comments_on(self, node: Node) -> Sequence[Node]:
        return self.comments.get(node.id, ())

    def on_type_declaration(self, node: Node) -> None:
        specs = list(documented(node))
        shared = self.comments_on(node) if len(specs) == 1 else ()
        for spec, own_comments in specs:
            name, body = spec.child_by_field_name("name"), spec.child_by_field_name("type")
            if name and body:
                self._type_spec(spec, name, body, own_comments or shared)

    def _type_spec(self, spec: Node, name: Node, body: Node, comments: Sequence[Node]) -> None:
        text, top = self.text(name), self.key == TOP
        if not top:
            self.declare(text)
        alias = spec.type == "type_alias"
        with self.scope_with_block(Kind.ALIAS if alias else Kind.CLASS, text) as declared:
            shape = {"struct_type": "struct", "interface_type": "interface"}.get(body.type)
            self.symbol(
                "type" if alias or not shape else "class" if shape == "struct" else "interface",
                name,
                spec,
                f"type {self.header(spec, body)}{shape or self.text(body)}",
                doc_text(comments),
                top and text[:1].isupper(),
            )
            self.type_parameters(spec)
            if alias:
                self.scope.returns = self.visit(body)
            elif shape:
                self._fill(body)
            else:
                self.scope.bases = (self.visit(body),)
        self.bind(text, Binds.CLASS, declared)

    def _fill(self, node: Node, is_named: bool = True) -> None:
        """Give the current class the members of a struct or an interface."""
        if node.type == "struct_type":
            for field, comments in documented(_members(node) or node):
                self._field(field, comments, is_named)
            return
        self.scope.flags |= Flag.INTERFACE
        for element, comments in documented(node):
            if element.type == "method_elem":
                self._interface_method(element, comments)
            elif type(base := self.visit(element)) is not Either:
                self.scope.bases += (base,)

    def _field(self, field: Node, comments: Sequence[Node], is_symbol: bool) -> None:
        names, tag = named_by(field), field.child_by_field_name("tag")
        with self.naming(names if is_symbol else ()):
            type_ = self.visit_field(field, "type")
        if not names and type_ is not None:
            self.scope.bases += (type_,)
            # It has no name but that of its type, so a use of it is a use of that.
            named = type_.owner if type(type_) is Index else type_
            self.bind(_embedded_name(type_), value=named, type=type_)
        for name in names:
            text = self.text(name)
            self.bind(text, type=type_)
            self.decorate(text, (self.visit(tag),) if tag else ())
            if text != "_" and is_symbol:
                header = f"{text} {self.field_text(field, 'type').partition('{')[0]}"
                self.data_symbol(
                    "field", name, field, header, doc_text(comments), text[0].isupper()
                )

    def _interface_method(self, node: Node, comments: Sequence[Node]) -> None:
        name = node.named_children[0]
        text = self.text(name)
        with self.scope_with_block(Kind.FUNCTION, text) as method:
            self.scope.flags |= Flag.ABSTRACT
            doc = doc_text(comments)
            self.symbol("method", name, node, self.text(node), doc, text[:1].isupper())
            self.signature(node)
        self.bind(text, Binds.FUNCTION, method)


def named_by(node: Node) -> list[Node]:
    """The names that a declaration lists. In some, the grammar counts the commas among them."""
    return [name for name in node.children_by_field_name("name") if name.is_named]


def _members(node: Node) -> Node | None:
    return node.child(node.child_count - 1) if node.type == "struct_type" else node


def _embedded_name(type_: Expr | None) -> str:
    if type(type_) is Index:
        type_ = type_.owner
    if type(type_) is Name:
        return type_.id.partition("'")[0]
    return type_.name.rpartition("_")[2] if type(type_) is Builtin else getattr(type_, "name", "_")
