"""Declarations: types, extensions, functions and properties."""

from __future__ import annotations

import re
from contextlib import nullcontext

from tree_sitter import Node

from trimmrog.graph.facts import (
    EXPORTS,
    TOP,
    Binding,
    Binds,
    Builtin,
    Call,
    Either,
    Expr,
    Facts,
    Flag,
    Implicit,
    Imported,
    Index,
    Inline,
    Kind,
    Member,
    Param,
    Parameter,
    Scope,
    This,
    Typed,
    last_name,
)
from trimmrog.graph.facts.builder import first_paragraph
from trimmrog.graph.languages.swift.expressions import initialised
from trimmrog.graph.languages.swift.modules import OWN_MODULE
from trimmrog.graph.languages.swift.statements import StatementReader
from trimmrog.graph.languages.swift.types import after
from trimmrog.graph.languages.syntax import child, children, head_comments, parts
from trimmrog.graph.model import DATA_MARK, SymbolKind

_COMMENT_MARKS = re.compile(r"^[ \t]*(?://+|/\*+|\*(?!/))|\*+/\s*$", re.MULTILINE)
_BANNER = re.compile(r"copyright|licen[sc]e|created by|swift-tools-version|MARK:", re.IGNORECASE)
_MAIN = {"@main", "@UIApplicationMain", "@NSApplicationMain"}
_PRIVATE = {"private", "fileprivate"}
_HOLDERS = (Kind.CLASS, Kind.EXTENSION)


class FileReader(StatementReader):
    virtual_fields = True
    _in_private = False
    """The declaration around the one being read is private to the file."""

    def read(self, root: Node) -> Facts:
        self.scopes[EXPORTS] = Scope(Kind.NAMESPACE, TOP)
        self._file_doc(root)
        self.visit_children(root)
        # Later ones hide earlier ones, and the standard library has whatever nothing declares.
        modules = ["Swift", *(statement.module for statement in self.imports), OWN_MODULE]
        with self.new_scope(Kind.OBJECT) as by_name:  # For `Models.Status`, unless a type hides it.
            for statement in self.imports:
                self.bind(statement.module, Binds.IMPORT, Imported(statement.module))
        self.scope.stars = (by_name, *[Imported(module) for module in modules])
        return self.finish(root)

    def _prose(self, comments: list[Node]) -> str:
        return _COMMENT_MARKS.sub("", "\n".join(map(self.text, comments)))

    def _file_doc(self, root: Node) -> None:
        for comments in head_comments(root):
            if not _BANNER.search(text := self._prose(comments)):
                self.doc, self.doc_line = first_paragraph(text), comments[0].start_point[0] + 1
                return

    def _doc(self, node: Node) -> str:
        comments: list[Node] = []
        while (above := node.prev_sibling) and above.end_point[0] + 1 >= node.start_point[0]:
            if not self.data.startswith((b"///", b"/**"), above.start_byte):
                break
            comments.insert(0, node := above)
        return first_paragraph(re.split(r"\n\s*- ", self._prose(comments))[0])

    def _modifiers(self, node: Node) -> set[str]:
        return {self.text(each) for each in parts(child(node, "modifiers"))}

    def _is_private(self, node: Node) -> bool:
        return self._in_private or bool(self._modifiers(node) & _PRIVATE)

    def _static(self, node: Node) -> int:
        is_static = self._modifiers(node) & {"static", "class"} or child(node, "class")
        return Flag.STATIC if is_static else 0

    def _outline(self, kind: SymbolKind, name: Node, node: Node, body: Node | None) -> None:
        header = self.header(node, body)
        self.symbol(kind, name, node, header, self._doc(node), not self._is_private(node))

    def _outline_data(self, kind: SymbolKind, name: Node, node: Node, end: Node | None) -> None:
        """Put what was just bound in the outline. Its header stops at `end`."""
        header = self.header(node, end).rstrip("= \n")
        self.data_symbol(
            kind,
            name,
            node,
            header,
            self._doc(node),
            not self._is_private(node),
            bound_as=self.word(name),
            key=f"{self.key}.{self.word(name)}".lstrip("."),
        )

    def _attributes(self, node: Node, has_value: bool = False) -> tuple[Call, ...]:
        written = children(child(node, "modifiers"), "attribute")
        return tuple([self.attribute(each, has_value) for each in written])

    def _offer(self, name: str, node: Node) -> None:
        """Let the rest of the module see a top-level name."""
        if self.key == TOP and not self._is_private(node):
            self.bind_in(EXPORTS, name)

    def on_import_declaration(self, node: Node) -> None:
        if path := child(node, "identifier"):
            module = self.text(path).partition(".")[0]
            self.add_import(module, node)

    def on_class_declaration(self, node: Node) -> None:
        name, body = node.child_by_field_name("name"), node.child_by_field_name("body")
        if name is None:
            self.visit_children(node)
            return
        text = self.word(name)
        extends = child(node, "extension") is not None
        if extends:
            literal = {"array_type": "Array", "dictionary_type": "Dictionary"}.get(name.type)
            key = self.open(Kind.EXTENSION, literal or text.partition("<")[0])
            self.scope.context = self.visit(name)
        else:
            flags = Flag.INTERFACE if node.type == "protocol_declaration" else 0
            key = self.open(Kind.CLASS, text, flags)
            self._outline("interface" if flags else "class", name, node, body)
        if self._modifiers(node) & _MAIN:
            self.entry_points.append(key)
        self.generics(node)
        self.scope.decorators = self._attributes(node)
        bases = [each for each in parts(node) if each.type == "inheritance_specifier"]
        # A type's own bases are linked as inheritance.
        with nullcontext() if extends else self.without_sites():
            self.scope.bases = tuple([self.visit_last(base) for base in bases])
        for base in () if extends else bases:
            self.visit(child(child(base, "user_type"), "type_arguments"))
        outer, self._in_private = self._in_private, self._is_private(node)
        self.visit(body)
        self._in_private = outer
        if child(node, "struct") and "init" not in self.scope.names:
            self._memberwise()
        self._elements()
        self.close()
        if not extends:
            self.bind(text, Binds.CLASS, Inline(key))
            self._offer(text, node)

    on_protocol_declaration = on_class_declaration

    def _memberwise(self) -> None:
        """The initialiser that a struct gets unasked, which gives its arguments their types."""
        fields = [
            (name, binding)
            for name, (binding, *_) in self.scope.names.items()
            if binding.symbol.endswith(f".{name}{DATA_MARK}")
        ]
        key = self.open(Kind.FUNCTION, flags=Flag.CONSTRUCTOR)
        self.scope.params = tuple([Param(name, b.type, optional=True) for name, b in fields])
        self.close()
        self.bind("init", Binds.FUNCTION, Inline(key))
        for name, _ in fields:
            self.bind(initialised(name), Binds.IMPORT, Member(This(), name))

    def _elements(self) -> None:
        """What a loop takes out of a sequence or an iterator of the project's."""
        source: Expr = This()
        if "makeIterator" in self.scope.names:
            source = Call(Member(source, "makeIterator"))
        elif "next" not in self.scope.names:
            return
        with self.new_scope(Kind.FUNCTION) as function:
            self.result(Call(Member(source, "next")))
            if type(source) is Call:
                self.result(Implicit("iterate", source))
        self.bind("_element", Binds.FUNCTION, function)

    def on_typealias_declaration(self, node: Node) -> None:
        if name := child(node, "type_identifier"):
            with self.new_scope(Kind.ALIAS, self.word(name)) as alias:
                self._outline("type", name, node, None)
                self.generics(node)
                self.scope.returns = self.visit(after(node, "="))
            self.bind(self.word(name), Binds.CLASS, alias)
            self._offer(self.word(name), node)

    def on_associatedtype_declaration(self, node: Node) -> None:
        if name := child(node, "type_identifier"):
            self.bind(self.word(name), Binds.TYPE_PARAMETER, type=self.visit(after(node, ":")))

    def on_enum_entry(self, node: Node) -> None:
        for name in node.children_by_field_name("name"):
            payload = name.next_named_sibling
            if payload is None or payload.type != "enum_type_parameters":
                self.bind(self.word(name), type=This())
                self._outline_data("enum-member", name, node, None)
                continue
            with self.new_scope(Kind.FUNCTION, self.word(name), Flag.CONSTRUCTOR) as function:
                self._outline("constructor", name, node, None)
                self.scope.returns = This()
                label = "_"
                for each in parts(payload):
                    is_default = each.prev_sibling is not None and each.prev_sibling.type == "="
                    if is_default or each.type.endswith("_modifiers"):
                        continue
                    if each.type == "simple_identifier":
                        label = self.word(each)
                        continue
                    optional = each.next_sibling is not None and each.next_sibling.type == "="
                    self.scope.params += (Param(label, self.visit(each), optional),)
                    label = "_"
            self.bind(self.word(name), Binds.FUNCTION, function)
            self.bind(self.word(name), Binds.IMPORT, function)  # It is also a value.

    def on_function_declaration(self, node: Node) -> None:
        special = child(node, node.type.removesuffix("_declaration"))
        name = special or node.child_by_field_name("name")
        if name is None:
            self.visit_children(node)
            return
        text, holder = self.word(name), self.scope
        body = child(node, "function_body") or child(node, "computed_property")
        flags = self._static(node) | (0 if body else Flag.SIGNATURE)
        if holder.flags & Flag.INTERFACE and "optional " not in self.text(node):
            flags |= Flag.ABSTRACT
        kind: SymbolKind = "method" if holder.kind in _HOLDERS else "function"
        if node.type == "init_declaration":
            kind, flags = "constructor", flags | Flag.CONSTRUCTOR
        # An operator's signs would be read as the marks in a key.
        with self.new_scope(Kind.FUNCTION, text.replace(".", "·"), flags) as function:
            self._outline(kind, name, node, body)
            self.generics(node)
            self.scope.decorators = self._attributes(node)
            for each in children(node, "parameter"):
                self._parameter(each, labelled=text != "subscript" and text.isidentifier())
            self.scope.returns = self.visit(after(node, "->")) or Builtin("Void")
            self._accessors(body)
        self.bind(text, Binds.FUNCTION, function)
        if kind == "method":  # Its bare name is also a value, unless a property has that name.
            self.bind(text, Binds.IMPORT, function)
        self._offer(text, node)

    on_protocol_function_declaration = on_init_declaration = on_function_declaration
    on_deinit_declaration = on_subscript_declaration = on_function_declaration

    def _parameter(self, node: Node, labelled: bool) -> None:
        """Unless `labelled`, as in operators and subscripts, a single name is no label."""
        names = [self.word(each) for each in node.children if each.type == "simple_identifier"]
        declared, rest = self.visit(after(node, ":")), child(node, "...") is not None
        sign = node.next_sibling
        optional = sign is not None and sign.type == "="
        if sign and optional:
            self.value(sign.next_named_sibling, Typed(declared))
        label = names[0] if len(names) > (not labelled) else "_"
        before = node.prev_sibling
        attributes = (self.attribute(before),) if before and before.type == "attribute" else ()
        self.scope.params += (Param(label, declared, optional, rest, attributes),)
        for name in names[-1:]:
            self.declare(name)
            whole = Index(Builtin("Array"), (declared,)) if rest else declared
            self.bind(name, Binds.PARAMETER, Parameter(len(self.scope.params) - 1), whole)

    def _accessors(self, body: Node | None) -> None:
        for each in parts(body):
            if each.type == "statements":
                self.body(each)
            elif each.type.startswith(("computed_", "willset_", "didset_")):
                named = child(each, "simple_identifier")
                for name in [self.word(named)] if named else ["newValue", "oldValue"]:
                    self.bind(name, type=self.scope.returns)
                self.body(child(each, "statements"))
            else:
                self.visit(each)

    def on_property_declaration(self, node: Node) -> None:
        groups: list[dict[str, Node]] = []
        for each in node.children:
            if each.type == "pattern":
                groups.append({"pattern": each})
            elif groups and each.is_named and not each.is_extra:
                is_block = each.type in ("computed_property", "willset_didset_block")
                role = (
                    "block" if is_block else "type" if each.type == "type_annotation" else "value"
                )
                groups[-1].setdefault(role, each)
        for group in groups:
            name = child(group["pattern"], "simple_identifier")
            if name and (self.scope.kind in _HOLDERS or "block" in group):
                self._property(node, name, group)
            else:
                declared = self.visit(group.get("type"))
                value = self.value(group.get("value"), declared and Typed(declared))
                if name:
                    self.bind_new(self.word(name), value=value, type=declared)
                    if self.key == TOP:
                        self._outline_data(
                            "constant" if _is_let(node) else "variable",
                            name,
                            node,
                            group.get("value"),
                        )
                else:
                    self.pattern(group["pattern"].children, value, binds=True)
            if name:
                self._offer(self.word(name), node)

    on_protocol_property_declaration = on_property_declaration

    def _property(self, node: Node, name: Node, group: dict[str, Node]) -> None:
        """A property is read in a scope of its own, which is its symbol if it is computed."""
        holder, text, block = self.key, self.word(name), group.get("block")
        computed = block is not None and block.type == "computed_property"
        with self.new_scope(Kind.FUNCTION, text * computed, self._static(node)) as function:
            if computed:
                self._outline("function" if holder == TOP else "method", name, node, block)
            attributes = self._attributes(node, has_value="value" in group)
            declared: Expr | None = self.visit(group.get("type"))
            self.scope.returns = declared
            value = self.value(group.get("value"), declared and Typed(declared))
            wrapper = next((a for a in attributes if type(a.callee) is not Builtin), None)
            if wrapper and value is None and last_name(wrapper.callee) == "Environment":
                value = next(iter(wrapper.args), None)  # A `Library.self` or a `\.library`.
            self._accessors(block)
            self.bind_in(holder, text, value=None if declared else value, type=declared)
        self.decorate(text, attributes)
        if computed:
            self.accessor(text, function.scope)
            if child(block, "computed_setter", "computed_modify"):
                self.accessor(text, function.scope, sets=True)
        elif self.scope.kind is not Kind.FUNCTION:
            kind: SymbolKind = "variable" if holder == TOP else "field"
            if node.type == "protocol_property_declaration":
                kind = "property"
            elif self._static(node) and _is_let(node):
                kind = "constant"
            self._outline_data(kind, name, node, group.get("value") or block)
            if wrapper:
                self._wrapped(text, wrapper)

    def _wrapped(self, name: str, wrapper: Call) -> None:
        """`_name` is a property's wrapper, and `$name` mostly passes its members on."""
        names, made = self.scope.names, Typed(wrapper.callee)
        projected = Either((Member(made, "projectedValue"), Member(This(), name)))
        for sign, value in (("_", made), ("$", projected)):
            names.setdefault(
                sign + name, [Binding(Binds.VARIABLE, value, symbol=names[name][-1].symbol)]
            )


def _is_let(node: Node) -> bool:
    return child(child(node, "value_binding_pattern"), "let") is not None
