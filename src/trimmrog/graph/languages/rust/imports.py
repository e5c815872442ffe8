"""Reading `use` trees and `mod` lines, and binding names where `cfg` gives an item variants."""

from __future__ import annotations

from collections.abc import Sequence

from msgspec.structs import replace
from tree_sitter import Language, Node

from trimmrog.graph.facts import (
    TOP,
    Binding,
    Binds,
    Either,
    Expr,
    Imported,
    ImportStatement,
    Kind,
    Name,
    Scope,
    in_use,
)
from trimmrog.graph.facts.builder import MAX_NESTING
from trimmrog.graph.languages.rust.attributes import Item
from trimmrog.graph.languages.rust.conditions import UNBUILT_MODULES
from trimmrog.graph.languages.rust.crates import STANDARD, is_module_file
from trimmrog.graph.languages.rust.macros import MacroReader
from trimmrog.graph.languages.rust.types import MAX_PATH_SEGMENTS, STD, code_in, is_type

USES = ("use_declaration", "extern_crate_declaration")
Leaf = tuple[str, list[str], Node]
"""A name that a `use` tree binds, with its path and the node that ends that."""


class ImportReader(MacroReader):
    def __init__(self, data: bytes, grammar: Language) -> None:
        super().__init__(data, grammar)
        self.inline_modules: dict[int, str] = {}
        """The scope of the module that begins at a byte."""
        self._unbuilt: list[tuple[Scope, str, Binding]] = []
        """What the items that the build leaves out have bound."""

    def add(self, name: str, binding: Binding, item: Item | None = None) -> None:
        """Bind an item, which is visible before its line too."""
        if item and self.key == TOP and not item.visibility():
            binding = replace(binding, private=True)
        self.scope.names.setdefault(name, []).append(binding)
        if item and not item.is_built():
            self._unbuilt.append((self.scope, name, binding))

    def drop_unbuilt(self) -> None:
        """Of the variants of one item, leave a name to those that are built, if any is."""
        unbuilt = {id(binding) for _, _, binding in self._unbuilt}
        for scope, name, binding in self._unbuilt:
            built = [each for each in scope.names[name] if id(each) not in unbuilt]
            scope.names[name] = built or scope.names[name]
            if is_module_file(binding.value) and binding not in built:
                scope.names.setdefault(UNBUILT_MODULES, []).append(binding)

    def read_imports(self, items: Sequence[Item]) -> None:
        leaves = []
        declarations = [item for item in items if item.node.type in (*USES, "mod_item")]
        for item in sorted(declarations, key=lambda item: not item.is_built()):
            node = item.node
            if node.type == "mod_item" and not self.in_rule:
                self._declare_module(item)
            elif node.type in USES:
                tree = node.child_by_field_name("argument")
                found = self._leaves(tree, []) if tree else self._extern_crate(node)
                leaves += [(*leaf, item) for leaf in found]
        if leaves:
            self.used = {**self.used, **{name: words[0] for name, words, *_ in reversed(leaves)}}
            self.has_globs |= any(name == "*" for name, *_ in leaves)
        statements: dict[tuple[str, int], list[str]] = {}
        for name, words, last, item in leaves:
            value = self.path(words) if words[1:] or not is_type(words[0]) else Name(words[0])
            if words[0] not in STANDARD and (words[1:] or is_type(words[0])):
                self.mention(last, value)
            self.has_variants |= name in ("", "*") and is_type(words[-1])
            if not name:
                continue
            if name == "*":
                if not self.scope.stars and self.key != TOP:
                    # A glob from a library might hold any name, yet must not hide these.
                    self.scope.stars = (
                        STD,
                        self.level(0 if self.scope.kind is Kind.FUNCTION else 1),
                    )
                stars = self.scope.stars  # Later ones hide earlier ones.
                self.scope.stars = (*stars, value) if item.is_built() else (value, *stars)
            elif name != "_" and value not in self._bound(name):
                self.add(name, Binding(Binds.IMPORT, value), item)
            if name not in ("*", words[-1]) and is_type(words[-1]):
                self.add(in_use(words[-1]), Binding(Binds.IMPORT, value), item)
            whole = name == "*" or len(words) == 1
            if module := self._from_file(words if whole else words[:-1]):
                line = last.start_point[0] + self.first_line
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

    def _extern_crate(self, node: Node) -> list[Leaf]:
        name = self.word(node.child_by_field_name("name"))
        alias = self.word(node.child_by_field_name("alias"))
        return [(alias or name, [name], node)] if name else []

    def _leaves(self, node: Node, prefix: list[str]) -> list[Leaf]:
        kind, path = node.type, node.child_by_field_name("path")
        if kind == "use_wildcard":
            path = next(iter(code_in(node)), None)
        elif kind not in ("use_list", "scoped_use_list", "use_as_clause"):
            path = node
        words = [*prefix, *map(self.word, self.segments(path))]
        if len(words) > MAX_PATH_SEGMENTS or kind == "ERROR" or self.depth >= MAX_NESTING:
            return []
        passed = self.segments(path)[: None if kind.endswith("use_list") else -1]
        through: list[Leaf] = [  # The enum of `Colour::{Red, Blue}` is used, and not bound.
            ("", words[: len(prefix) + at + 1], part)
            for at, part in enumerate(passed)
            if is_type(self.word(part))
        ]
        if kind.endswith("use_list"):
            self.depth += 1
            inner = code_in(node.child_by_field_name("list") or node)
            found = [leaf for child in inner for leaf in self._leaves(child, words)]
            self.depth -= 1
            return [*through, *found]
        if words[1:] and words[-1] == "self":
            words.pop()
        if not words:
            return []
        name = "*" if kind == "use_wildcard" else self.word(node.child_by_field_name("alias"))
        return [*through, (name or words[-1], words, node)]

    def _declare_module(self, item: Item) -> None:
        name, level = self.word(item.node.child_by_field_name("name")), self.levels[-1]
        values: list[tuple[Expr, bool]] = []
        if item.node.child_by_field_name("body"):
            inline = self.bare_scope(Kind.NAMESPACE, name)
            self.inline_modules[item.node.start_byte] = inline.scope
            values.append((inline, True))
        else:
            files = [(f"path {level.folder}{file}", built) for file, built in item.files()]
            for module, built in files or [(f"mod {level.folder}{name}", True)]:
                values.append((Imported(module), built))
                self.add_import(module, item.node)
        chosen = [value for value, built in values if built] or [value for value, _ in values]
        level.modules.setdefault(name, Either(tuple(chosen)) if chosen[1:] else chosen[0])
        for value, built in values:
            self.add(
                name, Binding(Binds.IMPORT, value), item if built else item._replace(left_out=True)
            )
