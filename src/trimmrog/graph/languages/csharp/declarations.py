"""A file's usings, namespaces, types and members."""

from __future__ import annotations

import re

from tree_sitter import Node

from trimmrog.graph.facts import (
    EXPORTS,
    EXTENSION_MARK,
    TOP,
    Binds,
    Builtin,
    Expr,
    Facts,
    Flag,
    Index,
    Inline,
    Kind,
    Name,
    Scope,
    Super,
    This,
    Typed,
    TypeOf,
)
from trimmrog.graph.languages import syntax
from trimmrog.graph.languages.csharp import namespaces
from trimmrog.graph.languages.csharp.comments import prose
from trimmrog.graph.languages.csharp.statements import StatementReader
from trimmrog.graph.languages.csharp.types import (
    CONSTRUCTOR,
    INDEXER,
    TRIVIA,
    after,
    code_in,
    first_in,
    with_arity,
)
from trimmrog.graph.model import SymbolKind

_NOTICE = re.compile(r"copyright|licen[sc]e|auto-?generated|resharper", re.IGNORECASE)
_BODIES = ("block", "arrow_expression_clause", "accessor_list", "constructor_initializer")


class FileReader(StatementReader):
    _namespace = ""
    _owner_name = ""
    """The full name of the type that is being read."""
    _exposed = True
    """Every type around the code is public."""
    _in_interface = False
    _receiver: Node | None = None
    """The parameter of the `extension` block that is being read."""

    def read(self, root: Node) -> Facts:
        # Libraries add names that no file declares, so the last resort is something outside.
        self.scope.stars = (Builtin("<library>"),)
        self._file_doc(root)
        self.visit_children(root)
        self.scopes[TOP].stars += (namespaces.whole(""),)
        return self.finish(root)

    def _file_doc(self, root: Node) -> None:
        lines: list[Node] = []
        for child in root.children:
            if child.type != "comment" or (
                lines and child.start_point[0] > lines[-1].end_point[0] + 1
            ):
                break
            lines.append(child)
        text = "\n".join(self.text(line) for line in lines)
        if text and not text.startswith(("///", "/**")) and not _NOTICE.search(text):
            self.doc, self.doc_line = prose(text), lines[0].start_point[0] + 1

    def _doc(self, node: Node) -> str:
        lines = []
        above = node.prev_sibling
        while above and above.type.startswith(TRIVIA):
            if (text := self.text(above)).startswith(("///", "/**")):
                lines.append(text)
            above = above.prev_sibling
        return prose("\n".join(reversed(lines)))

    def _define(self, kind: SymbolKind, node: Node, name: Node | None) -> bool:
        """Put the current scope in the outline, and tell whether it is public."""
        modifiers = self.modifiers(node)
        public = self._exposed and kind != "function"
        public &= bool(modifiers & {"public", "protected"}) or self._in_interface
        public &= "private" not in modifiers
        body = syntax.child(node, *_BODIES) or node.child_by_field_name("body")
        first = next((c for c in node.children if c.type != "attribute_list"), node)
        header = self.chars[first.start_byte : body.start_byte if body else node.end_byte]
        self.symbol(kind, name or first, node, header.rstrip("; \n"), self._doc(node), public)
        for attributes in syntax.children(node, "attribute_list"):
            self.visit(attributes)
        return public

    def on_attribute(self, node: Node) -> None:
        name = node.child_by_field_name("name")
        if name and type(named := self.visit_type(name)) is Name:
            self.site(name, TypeOf(Typed(Name(f"{named.id}Attribute"))))
        self.visit(syntax.child(node, "attribute_argument_list"))

    # Namespaces

    def on_using_directive(self, node: Node) -> None:
        words = {child.type for child in node.children}
        alias, target = node.child_by_field_name("name"), next(reversed(code_in(node)), None)
        if target is None:
            return
        key = self.key
        if "global" in words:
            key = EXPORTS
            self.scopes.setdefault(key, Scope(Kind.MODULE, TOP))
        path = "".join(self.text(target).split()).removeprefix("global::").partition("<")[0]
        outer, _, last = path.rpartition(".")
        if alias and "=" in words:
            self.bind_in(key, self.word(alias), Binds.IMPORT, self.visit_type(target))
        else:
            star = namespaces.used(path, self._namespace)
            if "static" in words:
                star = namespaces.used(outer, self._namespace, last)
                self.visit_type(target)
            # They come first, as the types of the namespace itself hide those that it imports.
            self.scopes[key].stars = (star, *self.scopes[key].stars)
        module = outer if words & {"static", "="} else path
        if module:
            self.add_import(module, node)

    def on_namespace_declaration(self, node: Node) -> None:
        outer = self._namespace
        name = node.child_by_field_name("name")
        self._namespace = namespaces.dotted(outer, "".join(self.word(name).split()))
        self.open(Kind.NAMESPACE)
        self.scope.offers = (self._namespace,)
        added = namespaces.enclosing(self._namespace)[len(namespaces.enclosing(outer)) :]
        self.scope.stars = tuple([namespaces.whole(each) for each in added])
        for child in code_in(node):
            if child != name:
                self.visit(child)
        if node.type == "namespace_declaration":  # The other kind lasts to the end of the file.
            self.close()
            self._namespace = outer

    on_file_scoped_namespace_declaration = on_namespace_declaration

    def on_global_statement(self, node: Node) -> None:
        self.entry_points.append(TOP)
        self.visit_children(node)

    # Types

    def _open_type(self, node: Node, kind: Kind, flags: int = 0) -> tuple[str, str]:
        """Enter a type. Gives the name that it is bound as, and the key of the scope around it."""
        name, holder = self.word(node.child_by_field_name("name")), self.key
        self.open(kind, name, flags)
        self.type_parameters(node)
        return with_arity(name, len(self.scope.type_params)), holder

    def on_class_declaration(self, node: Node) -> None:
        outer = self._owner_name, self._exposed, self._in_interface
        interface = node.type == "interface_declaration"
        name, holder = self._open_type(node, Kind.CLASS, Flag.INTERFACE if interface else 0)
        kind: SymbolKind = "interface" if interface else "class"
        self._exposed = self._define(kind, node, node.child_by_field_name("name"))
        self._in_interface = interface
        self._owner_name = namespaces.dotted(self._owner_name or self._namespace, name)
        self.scope.bases = bases = self._bases(node)
        value: Expr = Inline(self.key)
        partial = "partial" in self.modifiers(node)
        if partial:  # Each part adds its members to the main one.
            self.scope.offers = (self._owner_name,)
            self.bind(namespaces.PART, Binds.CLASS, value)
            value = namespaces.main_part(self._owner_name)
            self.open(Kind.EXTENSION)
            self.type_parameters(node)
            own = self.scope.type_params
            self.scope.context, self.scope.bases = Index(value, own) if own else value, bases
        self.bind_in(holder, name, Binds.CLASS, value)
        self._primary_constructor(node)
        self.visit_field(node, "body")
        for _ in range(1 + partial):
            self.close()
        self._owner_name, self._exposed, self._in_interface = outer

    on_struct_declaration = on_record_declaration = on_class_declaration
    on_interface_declaration = on_enum_declaration = on_class_declaration

    def _bases(self, node: Node) -> tuple[Expr | None, ...]:
        if node.type == "enum_declaration":
            return (Builtin("Enum"),)
        return tuple(
            self.unmentioned_type(first_in(base) if base.type.startswith("primary") else base)
            for base in code_in(syntax.child(node, "base_list"))
            if base.type != "argument_list"
        )

    def _primary_constructor(self, node: Node) -> None:
        parameters, name = syntax.child(node, "parameter_list"), node.child_by_field_name("name")
        if parameters is None or name is None:
            return
        holder = self.key
        self.open(Kind.FUNCTION, self.word(name), Flag.CONSTRUCTOR)
        header = self.text(name) + self.text(parameters)
        self.symbol("constructor", name, parameters, header, "", self._exposed)
        self.bind_in(holder, CONSTRUCTOR, Binds.FUNCTION, Inline(self.key))
        self.parameters(parameters)
        for parameter, bindings in list(self.scope.names.items()):
            self.bind_in(holder, parameter, type=bindings[0].type)
        bases = syntax.child(node, "base_list")
        if passed := syntax.child(
            syntax.child(bases, "primary_constructor_base_type") or bases, "argument_list"
        ):
            self.call(passed, Super(), passed)
        self.close()

    def on_delegate_declaration(self, node: Node) -> None:
        name, holder = self._open_type(node, Kind.ALIAS)
        self._define("type", node, node.child_by_field_name("name"))
        self.bind_in(holder, name, Binds.CLASS, Inline(self.key))
        with self.new_scope(Kind.FUNCTION) as function:
            self.scope.returns = self.visit_type(node.child_by_field_name("type"))
            self.parameters(node.child_by_field_name("parameters"))
        self.scope.returns = function
        self.close()

    def on_enum_member_declaration(self, node: Node) -> None:
        self.bind(self.word(node.child_by_field_name("name")), type=Inline(self.key))

    # Members

    def on_field_declaration(self, node: Node) -> None:
        declaration = syntax.child(node, "variable_declaration")
        type_ = self.visit_type(declaration and declaration.child_by_field_name("type"))
        for declarator in syntax.children(declaration, "variable_declarator"):
            self.bind_in(self.key, self.word(first_in(declarator)), type=type_)
            self.value(after(declarator, "="), Typed(type_))

    on_event_field_declaration = on_field_declaration

    def on_property_declaration(self, node: Node) -> None:
        field, holder = node.child_by_field_name, self.key
        name = self.word(field("name")) or INDEXER
        with self.new_scope(Kind.FUNCTION, name):
            self._define("method", node, field("name"))
            self.scope.returns = type_ = self.visit_type(field("type"))
            self.bind_in(holder, name, type=type_)
            self._extension_receiver()
            self.parameters(field("parameters"))
            for accessor in code_in(field("accessors")):
                with self.new_block():
                    if self.word(accessor.child_by_field_name("name")) != "get":
                        self.bind_new("value", type=type_)
                    self.body(accessor.child_by_field_name("body"))
            self.body(field("value"))

    on_indexer_declaration = on_event_declaration = on_property_declaration

    def on_method_declaration(self, node: Node) -> None:
        field, holder = node.child_by_field_name, self.key
        name = self.word(field("name")) or f"operator{self.word(field('operator'))}"
        static = "static" in self.modifiers(node)
        kind: SymbolKind = "function" if node.type == "local_function_statement" else "method"
        bound = name
        if node.type == "constructor_declaration":
            kind, bound = "constructor", "<static new>" if static else CONSTRUCTOR
        elif node.type == "destructor_declaration":
            name = bound = f"~{name}"
        with self.new_scope(Kind.FUNCTION, name, Flag.CONSTRUCTOR if kind == "constructor" else 0):
            self._define(kind, node, field("name"))
            if name == "Main" and static:
                self.entry_points.append(self.key)
            extends = kind == "method" and not static and self._extension_receiver()
            self.type_parameters(node)
            self.scope.returns = self.visit_type(field("returns") or field("type"))
            self.parameters(field("parameters"))
            first = syntax.child(field("parameters"), "parameter")
            # A partial method's header gives way to the part with the body.
            if field("body") or "partial" not in self.modifiers(node):
                self.bind_in(holder, bound, Binds.FUNCTION, Inline(self.key))
            if extends or (first and "this" in self.modifiers(first)):
                self.bind_in(holder, EXTENSION_MARK + name, Binds.FUNCTION, Inline(self.key))
            if chained := syntax.child(node, "constructor_initializer"):
                to_base = any(child.type == "base" for child in chained.children)
                callee = Super() if to_base else TypeOf(This())
                self.call(chained, callee, syntax.child(chained, "argument_list"))
            self.body(field("body"))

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
        self.parameter(self.word(receiver.child_by_field_name("name")), type_)
        return True
