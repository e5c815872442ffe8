"""Reading items: modules, `use` trees, functions, types, traits and `impl` blocks."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from tree_sitter import Language, Node

from trimmrog.graph.facts import (
    TOP,
    WITHIN,
    Binding,
    Binds,
    Builtin,
    Either,
    Expr,
    Facts,
    Flag,
    Imported,
    ImportStatement,
    Index,
    Inline,
    Kind,
    Name,
    Param,
    Returned,
    Scope,
    This,
    Typed,
    in_use,
)
from trimmrog.graph.facts.builder import MAX_NESTING
from trimmrog.graph.languages.rust.attributes import Item, allows, doc_text, items_in
from trimmrog.graph.languages.rust.conditions import UNBUILT, UNBUILT_MODULES
from trimmrog.graph.languages.rust.crates import is_module_file
from trimmrog.graph.languages.rust.macros import MacroReader
from trimmrog.graph.languages.rust.types import (
    FIELDS,
    MAX_PATH_SEGMENTS,
    STD,
    Level,
    code_in,
    is_type,
)
from trimmrog.graph.languages.syntax import children
from trimmrog.graph.model import SymbolKind

_DEFINITIONS = (
    *("mod_item", "macro_definition", "function_item", "function_signature_item", "const_item"),
    *("static_item", "type_item", "associated_type", "struct_item", "union_item", "enum_item"),
    *("trait_item", "impl_item"),
)
_USES = ("use_declaration", "extern_crate_declaration")
_AROUND_ITEMS = ("ERROR", "foreign_mod_item", "declaration_list")
_AROUND_MACRO_ITEMS = ("block", "if_expression", "else_clause", "expression_statement")
_HOLDERS = (Kind.CLASS, Kind.EXTENSION)


class FileReader(MacroReader):
    def __init__(self, data: bytes, grammar: Language) -> None:
        super().__init__(data, grammar)
        self._items: dict[int, Item] = {}
        """The item that begins at a byte."""
        self._unbuilt: list[tuple[Scope, str, Binding]] = []
        """What the items that the build leaves out have bound."""
        self._inline_modules: dict[int, str] = {}
        """The scope of the module that begins at a byte."""

    def read(self, root: Node) -> Facts:
        comments = [node for node in root.named_children if node.child_by_field_name("inner")]
        if doc := doc_text(comments):
            self.doc, self.doc_line = doc, comments[0].start_point[0] + 1
        if not all(allows(self.text(each)) for each in children(root, "inner_attribute_item")):
            self.scope.names[UNBUILT] = []
        self.statements(root)
        self._drop_unbuilt()
        return self.finish(root)

    def _drop_unbuilt(self) -> None:
        """Of the variants of one item, leave a name to those that are built, if any is."""
        unbuilt = {id(binding) for _, _, binding in self._unbuilt}
        for scope, name, binding in self._unbuilt:
            built = [each for each in scope.names[name] if id(each) not in unbuilt]
            scope.names[name] = built or scope.names[name]
            if is_module_file(binding.value) and binding not in built:
                scope.names.setdefault(UNBUILT_MODULES, []).append(binding)

    def statements(self, node: Node) -> Expr | None:
        """Read a list of items or a block, and return the block's value."""
        if not self.descend():
            return None
        in_body = self.scope.kind is Kind.FUNCTION
        items = list(items_in(node) if in_body else self._flattened(node))
        used = self.used
        self._imports(items)
        value = None
        for item in items:
            kind, value = item.node.type, None
            if kind in _DEFINITIONS and self.in_rule:
                self._in_rule(item.node)
            elif kind in _DEFINITIONS:
                self._items[item.node.start_byte] = item
                self.visit(item.node)
            elif kind in _USES:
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
            self._add(name, Binding(Binds.IMPORT))
        with self.new_scope(Kind.FUNCTION), self.new_block():
            self.generics(node)
            for param in children(node.child_by_field_name("parameters"), "parameter"):
                self.parameter(param)
            for part in ("trait", "type", "return_type", "value"):
                self.visit_field(node, part)
            body = node.child_by_field_name("body")
            if body and body.type in ("block", "declaration_list"):
                self.statements(body)

    def _add(self, name: str, binding: Binding, built: bool = True) -> None:
        """Bind an item, which is visible before its line too."""
        self.scope.names.setdefault(name, []).append(binding)
        if not built:
            self._unbuilt.append((self.scope, name, binding))

    # Modules

    def _imports(self, items: Sequence[Item]) -> None:
        leaves = []
        declarations = [item for item in items if item.node.type in (*_USES, "mod_item")]
        for item in sorted(declarations, key=lambda item: not item.is_built()):
            node = item.node
            if node.type == "mod_item" and not self.in_rule:
                self._declare_module(item)
            elif node.type in _USES:
                tree = node.child_by_field_name("argument")
                found = self._leaves(tree, []) if tree else self._extern_crate(node)
                leaves += [(*leaf, item.is_built()) for leaf in found]
        if leaves:
            self.used = {**self.used, **{name: words[0] for name, words, *_ in reversed(leaves)}}
            self.has_globs |= any(name == "*" for name, *_ in leaves)
        statements: dict[tuple[str, int], list[str]] = {}
        for name, words, line, built in leaves:
            value = self.path(words) if words[1:] or not is_type(words[0]) else Name(words[0])
            if name == "*":
                if not self.scope.stars and self.key != TOP:
                    # A glob from a library might hold any name, yet must not hide these.
                    self.scope.stars = (
                        STD,
                        self.level(0 if self.scope.kind is Kind.FUNCTION else 1),
                    )
                stars = self.scope.stars  # Later ones hide earlier ones.
                self.scope.stars = (*stars, value) if built else (value, *stars)
            elif name != "_" and value not in self._bound(name):
                self._add(name, Binding(Binds.IMPORT, value), built)
            if name not in ("*", words[-1]) and is_type(words[-1]):
                self._add(in_use(words[-1]), Binding(Binds.IMPORT, value))
            whole = name == "*" or len(words) == 1
            if module := self._from_file(words if whole else words[:-1]):
                statements.setdefault((module, line), []).extend([] if whole else words[-1:])
        self.imports += [ImportStatement(*at, tuple(names)) for at, names in statements.items()]

    def _bound(self, name: str) -> list[Expr | None]:
        return [binding.value for binding in self.scope.names.get(name, ())]

    def _from_file(self, words: list[str]) -> str:
        """A module's path as seen from the top of the file; "" if it names no other file."""
        first, inside = words[0], len(self.levels) - 1
        if first == "super":
            return "::".join(words[inside:]) if words.count("super") > inside else ""
        if first == "self" or first in self.levels[-1].modules:
            return ""  # The `mod` line is the import.
        return "" if is_type(first) or self.used.get(first, first) != first else "::".join(words)

    def _extern_crate(self, node: Node) -> list[tuple[str, list[str], int]]:
        name = self.word(node.child_by_field_name("name"))
        alias = self.word(node.child_by_field_name("alias"))
        return [(alias or name, [name], node.start_point[0] + 1)] if name else []

    def _leaves(self, node: Node, prefix: list[str]) -> list[tuple[str, list[str], int]]:
        """Each name that a `use` tree binds, with its path and line."""
        kind, path = node.type, node.child_by_field_name("path")
        if kind == "use_wildcard":
            path = next(iter(code_in(node)), None)
        elif kind not in ("use_list", "scoped_use_list", "use_as_clause"):
            path = node
        words = [*prefix, *map(self.word, self.segments(path))]
        if len(words) > MAX_PATH_SEGMENTS or kind == "ERROR" or self.depth >= MAX_NESTING:
            return []
        if kind.endswith("use_list"):
            self.depth += 1
            inner = code_in(node.child_by_field_name("list") or node)
            found = [leaf for child in inner for leaf in self._leaves(child, words)]
            self.depth -= 1
            return found
        if words[1:] and words[-1] == "self":
            words.pop()
        if not words:
            return []
        name = "*" if kind == "use_wildcard" else self.word(node.child_by_field_name("alias"))
        return [(name or words[-1], words, node.start_point[0] + 1)]

    def _declare_module(self, item: Item) -> None:
        name, level = self.word(item.node.child_by_field_name("name")), self.levels[-1]
        values: list[tuple[Expr, bool]] = []
        if item.node.child_by_field_name("body"):
            inline = self.bare_scope(Kind.NAMESPACE, name)
            self._inline_modules[item.node.start_byte] = inline.scope
            values.append((inline, True))
        else:
            files = [(f"path {level.folder}{file}", built) for file, built in item.files()]
            for module, built in files or [(f"mod {level.folder}{name}", True)]:
                values.append((Imported(module), built))
                self.add_import(module, item.node)
        chosen = [value for value, built in values if built] or [value for value, _ in values]
        level.modules.setdefault(name, Either(tuple(chosen)) if chosen[1:] else chosen[0])
        for value, built in values:
            self._add(name, Binding(Binds.IMPORT, value), built and item.is_built())

    def on_mod_item(self, node: Node) -> None:
        key, body = self._inline_modules.get(node.start_byte), node.child_by_field_name("body")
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
            self.scope.names[UNBUILT] = []

    def _begin(self, node: Node, kind: Kind, shown: SymbolKind, suffix: str = "") -> str:
        """Bind a definition and enter its scope."""
        item, holder = self._item(node), self.scope
        name = node.child_by_field_name("name") or node
        text, first = self.word(name), node.children[0]
        public = self.text(first) == "pub" if first.type == "visibility_modifier" else False
        if holder.flags & Flag.INTERFACE or (holder.kind is Kind.EXTENSION and holder.bases):
            public = True
        body = node.child_by_field_name("body")
        header = self.header(node, body if body and body.children[0].type == "{" else None)
        if suffix:
            header, public = f"macro_rules! {text}", "#[macro_export]" in item.attributes()
        key = self.open(kind, text + suffix)
        self._renamed = {}
        self._mark_if_unbuilt(node)
        self.symbol(shown, name, node, header.rstrip(";"), item.doc(), public)
        binds = Binds.FUNCTION if kind is Kind.FUNCTION else Binds.CLASS
        with self.in_scope(self.scope.parent or TOP):
            self._add(text + suffix, Binding(binds, Inline(key)), item.is_built())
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
        with self.new_block():
            for param in children(node.child_by_field_name("parameters"), "parameter"):
                self.parameter(param)
            self.scope.returns = self.visit_field(node, "return_type")
            self.expecting(node.child_by_field_name("body"), Returned())
        self.close()

    on_function_signature_item = on_function_item

    def on_const_item(self, node: Node) -> None:
        name = self.word(node.child_by_field_name("name"))
        type_ = self.visit_field(node, "type")
        self._add(name, Binding(Binds.VARIABLE, None, type_), self._item(node).is_built())
        self._outside_functions(node.child_by_field_name("value"), Typed(type_))

    on_static_item = on_const_item

    def on_type_item(self, node: Node) -> None:
        if self.scope.kind in _HOLDERS:  # Marked, so that `type Error = Error` means another type.
            value = self.visit_field(node, "type") or self.visit_field(node, "bounds")
            name = WITHIN + self.word(node.child_by_field_name("name"))
            self._add(name, Binding(Binds.TYPE, value), self._item(node).is_built())
        else:
            self._begin(node, Kind.ALIAS, "type")
            self.scope.returns = self.visit_field(node, "type")
            self.close()

    on_associated_type = on_type_item

    def _fields_of(self, node: Node, prefixes: Sequence[str]) -> list[Param]:
        found = []
        body = node.child_by_field_name("body")
        for at, field in enumerate([f for f in code_in(body) if f.type != "visibility_modifier"]):
            named = field.type == "field_declaration"
            name = self.word(field.child_by_field_name("name")) if named else str(at)
            found.append(
                Param(name, self.visit_field(field, "type") if named else self.visit(field))
            )
            for prefix in prefixes:
                self._add(f"{prefix}.{name}", Binding(Binds.VARIABLE, None, found[-1].type))
        return found

    def on_struct_item(self, node: Node) -> None:
        name = self._begin(node, Kind.CLASS, "class")
        if any("derive" in text for text in self._item(node).attributes()):
            self.scope.bases = (Builtin("_Derived"),)
        if node.type == "enum_item":
            self._variants(node)
        else:
            fields = self._fields_of(node, ("", f".{name}"))
            if self.scope.type_params:
                self._add(
                    FIELDS, Binding(Binds.FUNCTION, self.bare_scope(Kind.FUNCTION, "", fields))
                )
        self.close()

    on_union_item = on_enum_item = on_struct_item

    def _variants(self, node: Node) -> None:
        params = self.scope.type_params
        own = Index(Inline(self.key), params) if params else Inline(self.key)
        for variant in code_in(node.child_by_field_name("body")):
            name = self.word(variant.child_by_field_name("name"))
            if fields := self._fields_of(variant, (f".{name}",)):
                build = self.bare_scope(Kind.FUNCTION, name, fields, own)
                self.scopes[build.scope].type_params = params
                self._add(name, Binding(Binds.FUNCTION, build))
            else:
                self._add(name, Binding(Binds.VARIABLE, None, own))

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
            self.statements(body)
        self.close()
