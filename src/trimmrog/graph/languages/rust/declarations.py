"""Reading items: functions, types and their fields, constants, traits and `impl` blocks."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping

from msgspec.structs import replace
from tree_sitter import Language, Node

from trimmrog.graph.facts import (
    TOP,
    WITHIN,
    Binding,
    Binds,
    Builtin,
    Expr,
    Facts,
    Flag,
    Index,
    Inline,
    Kind,
    Name,
    Param,
    This,
    Typed,
)
from trimmrog.graph.languages.rust.attributes import Item, allows, doc_text, items_in
from trimmrog.graph.languages.rust.conditions import UNBUILT
from trimmrog.graph.languages.rust.decorators import DecoratorReader
from trimmrog.graph.languages.rust.imports import USES
from trimmrog.graph.languages.rust.types import (
    FIELDS,
    Level,
)
from trimmrog.graph.languages.syntax import children
from trimmrog.graph.model import SymbolKind

_DEFINITIONS = (
    *("mod_item", "macro_definition", "function_item", "function_signature_item", "const_item"),
    *("static_item", "type_item", "associated_type", "struct_item", "union_item", "enum_item"),
    *("trait_item", "impl_item"),
)
_AROUND_ITEMS = ("ERROR", "foreign_mod_item", "declaration_list")
_AROUND_MACRO_ITEMS = ("block", "if_expression", "else_clause", "expression_statement")
_PINNED_SELF = re.compile(r"(?:mut )?self: *(?:\w+::)*Pin<")
_DATA = "<data>"
"""Where a binding waits for its symbol, before it is bound under its own names."""
_HOLDERS = (Kind.CLASS, Kind.EXTENSION)


class FileReader(DecoratorReader):
    def __init__(self, data: bytes, grammar: Language) -> None:
        super().__init__(data, grammar)
        self._items: dict[int, Item] = {}
        """The item that begins at a byte."""

    def read(self, root: Node) -> Facts:
        comments = [node for node in root.named_children if node.child_by_field_name("inner")]
        if doc := doc_text(comments):
            self.doc, self.doc_line = doc, comments[0].start_point[0] + 1
        if not all(allows(self.text(each)) for each in children(root, "inner_attribute_item")):
            self.scope.names[UNBUILT] = [Binding(Binds.TYPE)]
        self.statements(root)
        self.drop_unbuilt()
        return self.finish(root)

    def statements(self, node: Node) -> Expr | None:
        """Read a list of items or a block, and return the block's value."""
        if not self.descend():
            return None
        in_body = self.scope.kind is Kind.FUNCTION
        items = list(items_in(node) if in_body else self._flattened(node))
        used = self.used
        self.read_imports(items)
        value = None
        for item in items:
            kind, value = item.node.type, None
            if kind in _DEFINITIONS and self.in_rule:
                self._in_rule(item.node)
            elif kind in _DEFINITIONS:
                self._items[item.node.start_byte] = item
                self.visit(item.node)
            elif kind in USES:
                continue
            elif not in_body:
                self._outside_functions(item.node)
            elif item is items[-1] and self.data[item.node.end_byte - 1] != ord(";"):
                value = self.passing_on(node, item.node)
            else:
                self.visit(item.node)
        self.used = used
        self.depth -= 1
        return value

    def _flattened(self, parent: Node, in_macro: bool = False) -> Iterator[Item]:
        """The items of a list, with those inside macros, `extern` blocks and syntax errors."""
        pending = list(items_in(parent))[::-1]
        while pending:
            item = pending.pop()
            kind = item.node.type
            inner = item.node.children[0] if kind == "expression_statement" else item.node
            if inner.type == "macro_invocation":
                self.macro_site(inner)
                for tokens, left_out in self.arguments_of(inner):
                    with self.as_code(tokens) as root:
                        for node, above, inside in self._flattened(root, True) if root else ():
                            yield Item(node, [*item.above, *above], left_out or inside)
            elif kind in _AROUND_ITEMS or (in_macro and kind in _AROUND_MACRO_ITEMS):
                pending += list(items_in(item.node))[::-1]
            elif not kind.endswith(("identifier", "attribute_item", "modifier", "literal")):
                yield item

    def _outside_functions(self, node: Node | None, expected: Expr | None = None) -> None:
        if node and node.named_child_count:
            with self.new_scope(Kind.FUNCTION), self.new_block():
                self.expecting(node, expected)

    def _in_rule(self, node: Node) -> None:
        """A definition in a macro's body is no symbol, but the code in it is the macro's."""
        if name := self.word(node.child_by_field_name("name")):
            self.add(name, Binding(Binds.IMPORT))
        with self.new_scope(Kind.FUNCTION), self.new_block():
            self.generics(node)
            for param in children(node.child_by_field_name("parameters"), "parameter"):
                self.parameter(param)
            for part in ("trait", "type", "return_type", "value"):
                self.visit_field(node, part)
            body = node.child_by_field_name("body")
            if body and body.type in ("block", "declaration_list"):
                self.statements(body)

    def on_mod_item(self, node: Node) -> None:
        key, body = self.inline_modules.get(node.start_byte), node.child_by_field_name("body")
        if key is not None and body:
            name = self.word(node.child_by_field_name("name"))
            with self.in_scope(key):
                self._mark_if_unbuilt(node)
                self.levels.append(Level(key, f"{self.levels[-1].folder}{name}/", {}))
                self.statements(body)
                self.levels.pop()

    # Definitions

    def _item(self, node: Node) -> Item:
        return self._items.get(node.start_byte) or Item(node, ())

    def _mark_if_unbuilt(self, node: Node) -> None:
        if not self._item(node).is_built():
            self.scope.names[UNBUILT] = [Binding(Binds.TYPE)]

    def _begin(self, node: Node, kind: Kind, shown: SymbolKind, suffix: str = "") -> str:
        """Bind a definition and enter its scope."""
        item = self._item(node)
        name = node.child_by_field_name("name") or node
        text, public = self.word(name), self._is_public(item)
        body = node.child_by_field_name("body")
        header = self.header(node, body if body and body.children[0].type == "{" else None)
        if suffix:
            header, public = f"macro_rules! {text}", "#[macro_export]" in item.attributes()
        since = len(self.sites)
        decorators = self.decorators(item)
        key = self.open(kind, text + suffix)
        self.scope.decorators = decorators
        self._renamed = {}
        self._mark_if_unbuilt(node)
        self.symbol(shown, name, node, header.rstrip(";"), item.doc(), public)
        binds = Binds.FUNCTION if kind is Kind.FUNCTION else Binds.CLASS
        with self.in_scope(self.scope.parent or TOP):
            self.credit(since, key)
            self.add(text + suffix, Binding(binds, Inline(key)), item)
        self.generics(node)
        return text

    def on_macro_definition(self, node: Node) -> None:
        self._begin(node, Kind.FUNCTION, "function", "!")
        self.rules(node)
        self.close()

    def on_function_item(self, node: Node) -> None:
        top = self.key == TOP
        shown: SymbolKind = "method" if self.scope.kind in _HOLDERS else "function"
        if self._begin(node, Kind.FUNCTION, shown) == "main" and top:
            self.entry_points.append(self.key)
        if shown == "method" and node.type == "function_signature_item":
            self.scope.flags |= Flag.ABSTRACT
        params, outer = (
            children(node.child_by_field_name("parameters"), "parameter"),
            self.is_pinned,
        )
        self.is_pinned = any(_PINNED_SELF.match(self.text(param)) for param in params[:1])
        with self.new_block():
            for param in params:
                self.parameter(param)
            self.scope.returns = self.visit_field(node, "return_type")
            self.returned(node.child_by_field_name("body"))
        self.is_pinned = outer
        self.close()

    on_function_signature_item = on_function_item

    def on_const_item(self, node: Node) -> None:
        item, type_ = self._item(node), self.visit_field(node, "type")
        name = self.word(node.child_by_field_name("name"))
        given = node.child_by_field_name("value")
        text = self.visit(given) if given and given.type.endswith("string_literal") else None
        if self.scope.kind is Kind.FUNCTION:
            self.add(name, Binding(Binds.IMPORT, text or Typed(type_)), item)
        elif name != "_":
            kind: SymbolKind = "constant" if node.type == "const_item" else "variable"
            header = self.header(node, given).rstrip("=; \n")
            binding = self._with_symbol(kind, item, header, Binding(Binds.VARIABLE, text, type_))
            self.add(name, binding, item)
        self._outside_functions(given, Typed(type_))

    on_static_item = on_const_item

    def on_type_item(self, node: Node) -> None:
        if self.scope.kind in _HOLDERS:  # Marked, so that `type Error = Error` means another type.
            value = self.visit_field(node, "type") or self.visit_field(node, "bounds")
            name = WITHIN + self.word(node.child_by_field_name("name"))
            self.add(name, Binding(Binds.TYPE, value), self._item(node))
        else:
            self._begin(node, Kind.ALIAS, "type")
            self.scope.returns = self.visit_field(node, "type")
            self.close()

    on_associated_type = on_type_item

    def _is_public(self, item: Item) -> bool:
        holder = self.scope
        of_trait = holder.flags & Flag.INTERFACE or (holder.kind is Kind.EXTENSION and holder.bases)
        return bool(of_trait) or item.visibility() == "pub"

    def _with_symbol(
        self, kind: SymbolKind, item: Item, header: str, binding: Binding, public: bool = False
    ) -> Binding:
        """Put a constant, field or variant in the outline, and give its binding that symbol."""
        name = item.node.child_by_field_name("name") or item.node
        since = len(self.sites)
        self.scope.names[_DATA] = [replace(binding, decorators=self.decorators(item))]
        public = public or self._is_public(item)
        self.data_symbol(kind, name, item.node, header, item.doc(), public, bound_as=_DATA)
        binding = self.scope.names.pop(_DATA)[0]
        self.credit(since, binding.symbol)
        return binding

    def _fields_of(self, node: Node, public: bool = False) -> dict[str, Binding]:
        found: dict[str, Binding] = {}
        for item in items_in(node.child_by_field_name("body")):
            field = item.node
            if field.type == "field_declaration":
                binding = Binding(Binds.VARIABLE, None, self.visit_field(field, "type"))
                binding = self._with_symbol("field", item, self.text(field), binding, public)
                name = self.word(field.child_by_field_name("name"))
                if item.is_built() or name not in found:
                    found[name] = binding
            elif field.type != "visibility_modifier":
                found[str(len(found))] = Binding(Binds.VARIABLE, None, self.visit(field))
        return found

    def on_struct_item(self, node: Node) -> None:
        name = self._begin(node, Kind.CLASS, "class")
        if any("derive" in text for text in self._item(node).attributes()):
            self.scope.bases = (Builtin("_Derived"),)
        if node.type == "enum_item":
            self._variants(node)
        else:
            fields = self._fields_of(node)
            for field, binding in fields.items():
                self.add(f".{field}", binding)
                self.add(f".{name}.{field}", binding)
            if "cfg" not in self.text(node):  # Else each build has others.
                self.scope.fields = _as_params(fields)
            if self.scope.type_params:
                build = self.bare_scope(Kind.FUNCTION, "", _as_params(fields))
                self.add(FIELDS, Binding(Binds.FUNCTION, build))
        self.close()

    on_union_item = on_enum_item = on_struct_item

    def _variants(self, node: Node) -> None:
        params = self.scope.type_params
        own = Index(Inline(self.key), params) if params else Inline(self.key)
        public = self._item(node).visibility() == "pub"
        for item in items_in(node.child_by_field_name("body")):
            variant, binding = item.node, Binding(Binds.VARIABLE, None, own)
            name = self.word(variant.child_by_field_name("name"))
            if not name:
                continue
            if variant.child_by_field_name("body"):
                with self.new_scope(Kind.FUNCTION, name) as build:
                    fields = self._fields_of(variant, public)
                    self.scope.params, self.scope.returns = _as_params(fields), own
                    self.scope.type_params = params
                for field, each in fields.items():
                    self.add(f".{name}.{field}", each)
                binding = Binding(Binds.FUNCTION, build)
            self._outside_functions(variant.child_by_field_name("value"))
            self.add(
                name,
                self._with_symbol("enum-member", item, self.text(variant), binding, public),
                item,
            )

    def on_trait_item(self, node: Node) -> None:
        self._begin(node, Kind.CLASS, "interface")
        self.scope.flags |= Flag.INTERFACE
        if bounds := self.visit_field(node, "bounds"):
            self.scope.bases = (bounds,)
        self._members(node)

    def on_impl_item(self, node: Node) -> None:
        self.open(Kind.EXTENSION, self.last_word(node.child_by_field_name("type")))
        self._mark_if_unbuilt(node)
        self.generics(node)
        self.scope.context = self.visit_field(node, "type")
        written = node.child_by_field_name("trait")
        if (trait := self.visit(written)) and type(trait) is not This:
            if self.last_word(written) in ("Iterator", "IntoIterator"):
                trait = Index(trait, (Name("::Item"),))
            self.scope.bases = (trait,)
        self._members(node)

    def _members(self, node: Node) -> None:
        if body := node.child_by_field_name("body"):
            outer, defined = self.own_types, children(body, "type_item")
            self.own_types = {self.word(each.child_by_field_name("name")) for each in defined}
            self.statements(body)
            self.own_types = outer
        self.close()


def _as_params(fields: Mapping[str, Binding]) -> tuple[Param, ...]:
    return tuple([Param(name, binding.type) for name, binding in fields.items()])
