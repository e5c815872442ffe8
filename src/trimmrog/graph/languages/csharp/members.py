"""Fields, properties and methods, and what every definition has."""

from __future__ import annotations

from collections.abc import Sequence

from msgspec.structs import replace
from tree_sitter import Node

from trimmrog.graph.facts import (
    EXTENSION_MARK,
    TOP,
    WITHIN,
    Binds,
    Builtin,
    Call,
    Expr,
    Flag,
    Inline,
    Kind,
    Member,
    Param,
    Super,
    This,
    Typed,
    TypeOf,
    setter_name,
    static_name,
)
from trimmrog.graph.languages import syntax
from trimmrog.graph.languages.csharp.comments import prose
from trimmrog.graph.languages.csharp.statements import StatementReader
from trimmrog.graph.languages.csharp.types import (
    CONSTRUCTOR,
    CONVERSION,
    INDEXER,
    ITEMS,
    TRIVIA,
    after,
    code_in,
    first_in,
)
from trimmrog.graph.model import SymbolKind

_STRING = Builtin("String")
_SHARED = {"public", "protected", "internal"}
_BODIES = ("block", "arrow_expression_clause", "accessor_list", "constructor_initializer")


class MemberReader(StatementReader):
    _exposed = True
    """Every type around the code is public."""
    _in_interface = False
    _receiver: Node | None = None
    """The parameter of the `extension` block that is being read."""

    def _doc(self, node: Node) -> str:
        lines = []
        above = node.prev_sibling
        while above and above.type.startswith(TRIVIA):
            if (text := self.text(above)).startswith(("///", "/**")):
                lines.append(text)
            above = above.prev_sibling
        return prose("\n".join(reversed(lines)))

    def _is_public(self, node: Node) -> bool:
        modifiers = self.modifiers(node)
        offered = bool(modifiers & {"public", "protected"}) or self._in_interface
        offered |= node.type in ("enum_member_declaration", "parameter")
        return self._exposed and offered and "private" not in modifiers

    def header_to(self, node: Node, end: int) -> str:
        return self.chars[_first_token(node).start_byte : end].rstrip("; \n")

    def define(self, kind: SymbolKind, node: Node, name: Node | None) -> bool:
        """Put the current scope in the outline, and tell whether it is public."""
        public, key = kind != "function" and self._is_public(node), self.key
        body = syntax.child(node, *_BODIES) or node.child_by_field_name("body")
        header = self.header_to(node, body.start_byte if body else node.end_byte)
        self.symbol(kind, name or _first_token(node), node, header, self._doc(node), public)
        with self.in_scope(self.scope.parent or TOP):
            since = len(self.sites)
            self.scopes[key].decorators = self.attributes(node)
            self.credit(since, key)
        return public

    def define_data(
        self, kind: SymbolKind, name: Node, whole: Node, header: str, type_: Expr | None
    ) -> None:
        """Declare a field, a constant, or a property with no code."""
        bound = self._member_name(whole, self.word(name))
        self.bind_in(self.key, bound, type=type_)
        public = self._is_public(whole)
        self.data_symbol(kind, name, whole, header, self._doc(whole), public, bound_as=bound)
        if kind in ("field", "property"):  # It hides the setter of a namesake further out.
            self.scope.names[setter_name(bound)] = self.scope.names[bound][:1]
        self.decorate(bound, self.attributes(whole))

    def _member_name(self, node: Node, name: str) -> str:
        """What a member is bound as. One that names its interface is not its class's own."""
        if node.type == "enum_member_declaration" or self.modifiers(node) & {"static", "const"}:
            self.bind_in(self.key, static_name(name))
        named = first_in(syntax.child(node, "explicit_interface_specifier"))
        self.visit_type(named)
        interface = self.word(named).partition("<")[0].rpartition(".")[2].rpartition(":")[2]
        return f"{interface}{WITHIN}{name}" if interface else name

    def comes_apart_into(self, types: Sequence[Expr | None]) -> None:
        for name, type_ in zip(ITEMS, types, strict=False):
            if name not in self.scope.names:
                self.bind_in(self.key, name, type=type_)

    def on_enum_member_declaration(self, node: Node) -> None:
        if name := node.child_by_field_name("name"):
            self.define_data("enum-member", name, node, self.text(name), Inline(self.key))
        self.visit_field(node, "value")

    def on_field_declaration(self, node: Node) -> None:
        declaration = syntax.child(node, "variable_declaration")
        written = declaration and declaration.child_by_field_name("type")
        type_, start = self.visit_type(written), self.header_to(node, (written or node).end_byte)
        kind: SymbolKind = "constant" if "const" in self.modifiers(node) else "field"
        for declarator in syntax.children(declaration, "variable_declarator"):
            if name := first_in(declarator):
                self.define_data(kind, name, node, f"{start} {self.text(name)}", type_)
            value = self.value(after(declarator, "="), Typed(type_))
            if type_ == _STRING and self.modifiers(node) & {"const", "readonly"}:
                for bindings in filter(None, [self.scope.names.get(self.word(name))]):
                    bindings[-1] = replace(bindings[-1], value=value)

    on_event_field_declaration = on_field_declaration

    def on_property_declaration(self, node: Node) -> None:
        field = node.child_by_field_name
        name, accessors = field("name"), code_in(field("accessors"))
        if not name or not accessors or any(a.child_by_field_name("body") for a in accessors):
            self._accessors(node, name)
            return
        type_ = self.visit_type(field("type"))
        self.define_data("property", name, node, self.header_to(node, name.end_byte), type_)
        self.value(field("value"), Typed(type_))
        for accessor in accessors:
            self.attributes(accessor)

    on_indexer_declaration = on_event_declaration = on_property_declaration

    def _accessors(self, node: Node, token: Node | None) -> None:
        """A property with code is one function, as is an indexer, which has no name."""
        field, holder = node.child_by_field_name, self.key
        name = self.word(token) or INDEXER
        bound = self._member_name(node, name)
        with self.new_scope(Kind.FUNCTION, name) as function:
            self.define("method", node, token)
            self.scope.returns = type_ = self.visit_type(field("type"))
            if token:
                self.bind_in(holder, bound, type=type_)
            else:
                self.bind_in(holder, bound, Binds.FUNCTION, function)
            self._extension_receiver()
            self.parameters(field("parameters"))
            for accessor in code_in(field("accessors")):
                self.attributes(accessor)
                with self.new_block():
                    if self.word(accessor.child_by_field_name("name")) != "get":
                        self.bind_new("value", type=type_)
                    self.body(accessor.child_by_field_name("body"))
            self.body(field("value"))
        if token and self.scope.kind is not Kind.FUNCTION:
            self.accessor(bound, function.scope)
            self.scope.names[setter_name(bound)] = self.scope.names[bound][-1:]

    def on_method_declaration(self, node: Node) -> None:
        field, holder = node.child_by_field_name, self.key
        name = self.word(field("name")) or f"operator{self.word(field('operator'))}"
        static = "static" in self.modifiers(node)
        kind: SymbolKind = "function" if node.type == "local_function_statement" else "method"
        bound = self._member_name(node, name) if kind == "method" else name
        if node.type == "constructor_declaration":
            kind, bound = "constructor", "<static new>" if static else CONSTRUCTOR
        elif node.type == "destructor_declaration":
            name = bound = f"~{name}"
        elif syntax.child(node, "implicit"):
            bound = CONVERSION
        flags = Flag.CONSTRUCTOR if kind == "constructor" else 0
        if kind != "function" and not (self._in_interface or self.modifiers(node) & _SHARED):
            flags |= Flag.PRIVATE
        if "abstract" in self.modifiers(node) or (self._in_interface and not field("body")):
            flags |= Flag.ABSTRACT
        with self.new_scope(Kind.FUNCTION, name, flags):
            self.define(kind, node, field("name"))
            if name == "Main" and static:
                self.entry_points.append(self.key)
            extends = kind == "method" and not static and self._extension_receiver()
            self.type_parameters(node)
            self.scope.returns = self.visit_type(field("returns") or field("type"))
            self.parameters(field("parameters"))
            first, params = syntax.child(field("parameters"), "parameter"), self.scope.params
            # A partial method's header gives way to the part with the body.
            if field("body") or "partial" not in self.modifiers(node):
                self.bind_in(holder, bound, Binds.FUNCTION, Inline(self.key))
            if extends or (first and "this" in self.modifiers(first)):
                self.bind_in(holder, EXTENSION_MARK + name, Binds.FUNCTION, Inline(self.key))
            if chained := syntax.child(node, "constructor_initializer"):
                to_base = any(child.type == "base" for child in chained.children)
                callee = Super() if to_base else TypeOf(This())
                self.call(chained, callee, syntax.child(chained, "argument_list"))
            elif bound == CONSTRUCTOR and self.scopes[holder].bases:
                self.implicit(field("name") or node, Call(Member(Super(), CONSTRUCTOR)))
            self.body(field("body"))
        if name == "Deconstruct" and kind == "method" and not static:
            self.comes_apart_into([param.type for param in params])

    on_constructor_declaration = on_destructor_declaration = on_method_declaration
    on_operator_declaration = on_conversion_operator_declaration = on_method_declaration
    on_local_function_statement = on_method_declaration

    def on_extension_declaration(self, node: Node) -> None:
        self._receiver = syntax.child(node, "receiver_parameter")
        self.visit(syntax.child(node, "extension_body"))
        self._receiver = None

    def _extension_receiver(self) -> bool:
        """Give a member of an `extension` block the block's parameter as its first."""
        receiver = self._receiver
        if receiver is None or receiver.parent is None:
            return False
        self.type_parameters(receiver.parent)
        type_ = self.visit_type(receiver.child_by_field_name("type"))
        self.parameter(Param(self.word(receiver.child_by_field_name("name")), type_))
        return True


def _first_token(definition: Node) -> Node:
    return next((c for c in definition.children if c.type != "attribute_list"), definition)
