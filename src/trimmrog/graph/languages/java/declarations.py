"""Reading a file's package, imports, classes and their members."""

from __future__ import annotations

from collections.abc import Iterator

from tree_sitter import Language, Node

from trimmrog.graph.facts import (
    TOP,
    Binds,
    Builtin,
    Call,
    Expr,
    Facts,
    Flag,
    Imported,
    ImportStatement,
    Index,
    Inline,
    Kind,
    Member,
    Param,
    Super,
    Typed,
)
from trimmrog.graph.languages.java import packages
from trimmrog.graph.languages.java.comments import javadoc
from trimmrog.graph.languages.java.expressions import ExpressionReader
from trimmrog.graph.languages.java.types import MEMBERS_OF
from trimmrog.graph.languages.syntax import child, children, parts
from trimmrog.graph.model import SymbolKind

CONSTRUCTOR = "<init>"
FUNCTIONAL = "<call>"
"""A second name for the one abstract method of an interface, which a lambda implements."""
_ROOT = Builtin("_Root")
_INTERFACES = ("interface_declaration", "annotation_type_declaration")
_FIELDS = ("field_declaration", "constant_declaration")
_OF_EVERY_OBJECT = ("equals", "hashCode", "toString")


def _modifiers(node: Node) -> list[Node]:
    first = node.child(0)
    return first.children if first and first.type == "modifiers" else []


def _words(node: Node) -> set[str]:
    return {modifier.type for modifier in _modifiers(node)}


def _members(body: Node | None) -> Iterator[Node]:
    pending = body.named_children[::-1] if body else []
    while pending:
        node = pending.pop()
        if node.type in ("enum_body_declarations", "ERROR"):
            pending += node.named_children[::-1]
        elif not node.is_extra:
            yield node


class FileReader(ExpressionReader):
    def __init__(self, data: bytes, grammar: Language) -> None:
        super().__init__(data, grammar)
        self._package = ""
        self._public = {TOP}
        """The scopes whose public members other packages can reach."""
        self._components: list[Node] = []

    def read(self, root: Node) -> Facts:
        # A later star hides an earlier one: the file's own package wins, and `java.lang` loses.
        self.scope.stars = (Imported(MEMBERS_OF + "java.lang"),)
        self.open_block()
        for node in _members(root):
            self.visit(node)
        self.scope.stars += (Imported(MEMBERS_OF + self._package),)
        packages.declare(self.scopes, self._package)
        used = tuple(sorted(self.type_names))
        self.imports = [ImportStatement(i.module, i.line, i.names and used) for i in self.imports]
        return self.finish(root)

    def on_package_declaration(self, node: Node) -> None:
        self._package = "".join(self.text(name) for name in parts(node)[-1:])
        self.doc, self.doc_line = javadoc(node)
        for annotation in parts(node)[:-1]:
            self.visit(annotation)

    def on_import_declaration(self, node: Node) -> None:
        pieces = {each.type: each for each in node.children}
        dotted = pieces.get("scoped_identifier") or pieces.get("identifier")
        if dotted is None:
            return
        whole = "".join(self.text(dotted).split())
        owner, _, name = whole.rpartition(".")
        words = (owner if "static" in pieces and "asterisk" not in pieces else whole).split(".")
        for at, word in enumerate(words):
            if at and word[:1].isupper():
                self.mention(dotted, Imported(MEMBERS_OF + ".".join(words[:at]), word))
        if "asterisk" in pieces:
            self.add_import(whole, dotted, ("*",))
            if "static" in pieces:
                self.scope.stars += (Imported(MEMBERS_OF + owner, name),)
            elif not whole.startswith("java."):  # The prelude is in sight already.
                self.scope.stars += (Imported(MEMBERS_OF + whole),)
        elif "static" in pieces:
            self.add_import(owner, dotted)
            package, _, class_ = owner.rpartition(".")
            member = Member(Imported(MEMBERS_OF + package, class_), name)
            self.bind_in(TOP, name, Binds.IMPORT, member)
            self.site(dotted, member)
            self.site(dotted, Member(member.owner, name, method=True))
        else:
            self.add_import(whole, dotted)
            self.bind_in(TOP, name, Binds.IMPORT, Imported(MEMBERS_OF + owner, name))

    def on_module_declaration(self, node: Node) -> None:
        self.doc, self.doc_line = javadoc(node)

    def _is_public(self, holder: str, node: Node) -> bool:
        words = _words(node)
        implied = self.scopes[holder].flags & Flag.INTERFACE and "private" not in words
        implied = implied or node.type == "enum_constant"
        return holder in self._public and bool(implied or words & {"public", "protected"})

    def _adorned(self, node: Node, key: str) -> tuple[Expr | None, ...]:
        """Read the annotations of a declaration in this scope. Their uses count as its own."""
        since = len(self.sites)
        found = self.annotations(node)
        self.credit(since, key)
        return found

    def _define_data(self, kind: SymbolKind, name: Node, node: Node, type_: str = "") -> None:
        """Put the field that was just bound in the outline."""
        keywords = [self.text(word) for word in _modifiers(node) if not word.is_named]
        header = " ".join([*keywords, type_, self.text(name)])
        public = self._is_public(self.key, node)
        self.data_symbol(kind, name, node, header, javadoc(node)[0], public)
        self.decorate(self.text(name), self._adorned(node, self.symbols[-1].key))

    def _define(self, kind: SymbolKind, name: Node, node: Node) -> None:
        """Put the scope that was just opened in the outline."""
        holder, key = self.scope.parent or TOP, self.key
        public = self._is_public(holder, node)
        if public and self.scope.kind is Kind.CLASS:
            self._public.add(self.key)
        body = node.child_by_field_name("body")
        start = node.children[1] if _modifiers(node) else node
        header = self.data[start.start_byte : body.start_byte if body else node.end_byte]
        keywords = [self.text(word) for word in _modifiers(node) if not word.is_named]
        signature = " ".join([*keywords, header.decode(errors="replace").rstrip(";")])
        doc, line = javadoc(node)
        self.symbol(kind, name, node, signature, doc, public)
        if holder == TOP and not self.doc and (public or len(self.symbols) == 1):
            self.doc, self.doc_line = doc, line
        with self.in_scope(holder):
            self.scopes[key].decorators = self._adorned(node, key)

    # Classes

    def on_class_declaration(self, node: Node) -> None:
        name, holder = node.child_by_field_name("name"), self.key
        if name is None:
            return
        interface = node.type in _INTERFACES
        flags = Flag.INTERFACE if interface else 0
        with self.new_scope(Kind.CLASS, self.text(name), flags) as class_:
            self._define("interface" if interface else "class", name, node)
            self.type_parameters(node)
            for part in node.named_children:
                if part.type == "superclass":
                    self.scope.bases += self.visit_all(part)
                elif part.type in ("super_interfaces", "extends_interfaces"):
                    self.scope.bases += self.visit_all(part.children[-1])
            if node.type == "enum_declaration":
                self.scope.bases += (Index(Builtin("Enum"), (class_,)),)
            elif node.child_by_field_name("superclass") is None:
                self.scope.bases += (_ROOT,)
            self._body(node.child_by_field_name("body"), node.child_by_field_name("parameters"))
            if child(node, "superclass") and CONSTRUCTOR not in self.scope.names:
                self._construct(name, Super())
        self.bind_in(holder, self.text(name), Binds.CLASS, class_)

    on_interface_declaration = on_enum_declaration = on_record_declaration = on_class_declaration
    on_annotation_type_declaration = on_class_declaration

    def anonymous_class(self, base: Expr | None, body: Node) -> Expr:
        with self.new_scope(Kind.CLASS) as class_:
            self.scope.bases = (base,)
            self._body(body)
        return Typed(class_)

    def _body(self, body: Node | None, components: Node | None = None) -> None:
        members = list(_members(body))
        # Field types and initializers see inherited names, as the inside of a method does.
        initializer = self.bare_scope(Kind.FUNCTION, "<0>").scope
        abstract = []
        for node in members:
            if node.type in _FIELDS:
                self._field(node, initializer)
            elif node.type == "enum_constant":
                self._enum_constant(node)
            elif node.type in ("block", "static_initializer"):
                with self.in_scope(initializer):
                    self.visit(node)
            else:
                self._components = parts(components)
                method = self.visit(node)
                if type(method) is Inline and node.child_by_field_name("body") is None:
                    abstract.append(method)
        abstract = [m for m in abstract if not m.scope.endswith(_OF_EVERY_OBJECT)]
        if self.scope.flags & Flag.INTERFACE and len(abstract) == 1:
            self.bind(FUNCTIONAL, Binds.IMPORT, abstract[0])
        for component in parts(components):
            self._component(component)

    def _field(self, node: Node, initializer: str) -> None:
        class_ = self.key
        constant = {"static", "final"} <= _words(node) or node.type == "constant_declaration"
        for declarator in node.children_by_field_name("declarator"):
            name = declarator.child_by_field_name("name") or declarator
            with self.in_scope(initializer):
                type_ = self.with_dimensions(self.visit_field(node, "type"), declarator)
                value = self.expecting(declarator.child_by_field_name("value"), Typed(type_))
                self.bind_in(class_, self.text(name), value=value, type=type_)
            kind: SymbolKind = "constant" if constant else "field"
            self._define_data(kind, name, node, self.field_text(node, "type"))

    def _component(self, node: Node) -> None:
        """A record's component is a field, and a method unless the record writes that out."""
        name, type_ = self.parameter(node)
        if name is None:
            return
        text = self.text(name)
        self.scope.fields += (Param(text, rest=node.type == "spread_parameter"),)
        written = [b.value for b in self.scope.names.get(text, ()) if type(b.value) is Inline]
        self.bind(text, type=type_)
        self.flow.clear()
        self._define_data("field", name, node, self.field_text(node, "type"))
        if all(self.scopes[method.scope].params for method in written):
            self.bind(text, Binds.FUNCTION, self.bare_scope(Kind.FUNCTION, text, returns=type_))

    def _enum_constant(self, node: Node) -> None:
        name, enum = node.child_by_field_name("name"), Inline(self.key)
        if name is None:
            return
        self.bind(self.text(name), type=enum)
        self.flow.clear()
        self._define_data("enum-member", name, node)
        self._construct(name, Typed(enum), self.call(None, enum, node).args)
        if body := node.child_by_field_name("body"):
            with self.new_scope(Kind.CLASS, self.text(name)):
                self.scope.bases = (enum,)
                self._body(body)

    def _construct(self, at: Node, made: Expr, args: tuple[Expr | None, ...] = ()) -> None:
        """Record that a constructor runs unasked, if one is declared."""
        self.implicit(at, Call(Member(made, CONSTRUCTOR), args))

    # Methods

    def on_method_declaration(self, node: Node) -> Expr | None:
        name = node.child_by_field_name("name")
        if name is None:
            return None
        text, constructs = self.text(name), "constructor" in node.type
        flags = Flag.CONSTRUCTOR if constructs else Flag.STATIC if "static" in _words(node) else 0
        is_bare = node.type == "method_declaration" and not node.child_by_field_name("body")
        marks = flags | Flag.ABSTRACT * (is_bare and "native" not in _words(node))
        with self.new_scope(Kind.FUNCTION, text, marks) as method, self.new_block():
            self._define("constructor" if constructs else "method", name, node)
            self.type_parameters(node)
            self.scope.returns = self.with_dimensions(self.visit_field(node, "type"), node)
            listed = parts(node.child_by_field_name("parameters"))
            self.parameters(self._components if node.type.startswith("compact") else listed)
            needs_no_instance = flags or self.scope.parent == TOP
            if text == "main" and needs_no_instance and len(self.scope.params) < 2:
                self.entry_points.append(self.key)
            for part in children(node, "throws", "block", "constructor_body"):
                self.visit(part)
            if constructs and self.key not in self.delegating:
                self._construct(name, Super())
            self.visit_field(node, "value")
        self.bind_in(self.key, CONSTRUCTOR if constructs else text, Binds.FUNCTION, method)
        return method

    on_constructor_declaration = on_compact_constructor_declaration = on_method_declaration
    on_annotation_type_element_declaration = on_method_declaration
