"""What a file imports and exports."""

from __future__ import annotations

import re

from msgspec.structs import replace
from tree_sitter import Node

from trimmrog.graph.facts import (
    EXPORTS,
    TOP,
    WHOLE_MODULE,
    Binds,
    Either,
    Expr,
    Imported,
    Inline,
    Kind,
    Member,
    Name,
)
from trimmrog.graph.languages.syntax import parts
from trimmrog.graph.languages.typescript.classes import ClassReader
from trimmrog.graph.languages.typescript.patterns import is_import
from trimmrog.graph.languages.typescript.reader import Naming, first
from trimmrog.graph.languages.typescript.specifiers import is_asset
from trimmrog.graph.languages.typescript.spelled_paths import specifier_of
from trimmrog.graph.model import DATA_MARK

OWN_EXPORTS = Either((Inline(EXPORTS), Member(Inline(EXPORTS), WHOLE_MODULE)))
"""The value of `exports` and of `module.exports`."""
_ROOT = re.compile(r"[^.#]*")


def _root(key: str) -> str:
    root = _ROOT.match(key)
    return root[0] if root else key


class ImportExportReader(ClassReader):
    def import_of(self, source: Node | None) -> Imported | None:
        """Record an import of the module that a string literal, or a spelled-out path, names."""
        name = self.string(source)
        if name is None and (name := specifier_of(source)):
            self.visit(source)
        if not name or source is None:
            return None
        self.exports()
        if not is_asset(name):
            self.add_import(name, source)
        return Imported(name)

    def own_exports(self) -> Expr:
        self.exports()
        self.uses_commonjs = True
        return OWN_EXPORTS

    def _specifiers(self, listed: Node) -> list[tuple[Node, str, str]]:
        """Each name in braces, as a token and as text, with the name that it is given."""
        pairs = []
        for specifier in parts(listed):
            if name := specifier.child_by_field_name("name"):
                alias = specifier.child_by_field_name("alias") or name
                pairs.append(
                    (
                        name,
                        self.string(name) or self.text(name),
                        self.string(alias) or self.text(alias),
                    )
                )
        return pairs

    def on_import_statement(self, node: Node) -> None:
        clause = first(node)
        required = clause.child_by_field_name("source") if clause else None
        source = self.import_of(required or node.child_by_field_name("source"))
        for part in parts(clause) if source else ():
            assert source
            if part.type == "identifier":
                value = source if required else Imported(source.module, "default")
                self.hoist(self.text(part), Binds.IMPORT, self.refer(part, value))
            elif part.type == "namespace_import" and (name := first(part)):
                self.hoist(self.text(name), Binds.IMPORT, source)
            elif part.type == "named_imports":
                for token, theirs, ours in self._specifiers(part):
                    self.hoist(
                        ours, Binds.IMPORT, self.refer(token, Imported(source.module, theirs))
                    )

    def on_import_alias(self, node: Node) -> None:
        if len(inner := parts(node)) == 2:
            self.hoist(self.text(inner[0]), Binds.IMPORT, self.visit_type(inner[1]))

    def export(self, name: str, value: Expr | None) -> None:
        exports = self.exports()
        if type(value) is Name and self.key == TOP:
            value = Name(value.id)  # With whatever is added to it further down.
        if all(known.value != value for known in exports.names.get(name, ())):
            self.bind_in(EXPORTS, name, Binds.IMPORT, value)
        self._mark_exported(value)
        if type(value) is Inline and self.scopes[value.scope].kind is Kind.OBJECT:
            for bindings in self.scopes[value.scope].names.values():
                self._mark_exported(bindings[0].value)

    def _mark_exported(self, value: Expr | None) -> None:
        if type(value) is Name:
            self.exported.add(value.id)
        elif type(value) is Inline:
            self.exported.add(_root(value.scope))

    def export_value(self, name: str, token: Node, whole: Node, node: Node) -> Expr | None:
        """Export an expression. One with no name of its own is defined under the exported one."""
        label = "exports" if name == WHOLE_MODULE else name
        own = node.child_by_field_name("name")
        if own and name in (WHOLE_MODULE, "default"):
            label, token = self.text(own), own
        elif node.type == "object" and name == WHOLE_MODULE:
            label = ""
        _, value = self.definition(node, naming := Naming(label, token, whole))
        self._mark_exported(value)
        is_named = name not in (WHOLE_MODULE, "default") and not is_import(value)
        self.export(name, self.define_aside(naming, value, node) if is_named else value)
        return value

    def on_export_statement(self, node: Node) -> None:
        children = node.children
        marks = {child.type: child for child in children}
        declaration = node.child_by_field_name("declaration")
        self.visit(declaration)
        source = self.import_of(node.child_by_field_name("source"))
        if self.key != TOP:  # A namespace's members are all reached through its name.
            return
        exports = self.exports()
        if declaration:
            for name in self._declared_names(declaration):
                self.export("default" if "default" in marks else name, Name(name))
        elif listed := marks.get("export_clause"):
            for at, ours, theirs in self._specifiers(listed):
                value = Imported(source.module, ours) if source else Name(ours)
                self.export(theirs, self.refer(at, value))
        elif (spread := marks.get("namespace_export")) and spread.child_count:
            self.export(self.text(spread.children[-1]), source)
        elif source:
            exports.stars = (*exports.stars, source)
        elif (token := marks.get("default") or marks.get("=")) and (values := parts(node)):
            self.export_value(
                "default" if "default" in marks else WHOLE_MODULE, token, node, values[-1]
            )

    def _declared_names(self, node: Node) -> list[str]:
        if node.type == "ambient_declaration":
            node = first(node) or node
        if node.type in ("lexical_declaration", "variable_declaration"):
            bound = [declarator.child_by_field_name("name") for declarator in parts(node)]
            return [name for pattern in bound for name in self.names_in(pattern)]
        token = node.child_by_field_name("name") or first(node)
        return [self.text(token).partition(".")[0]] if token else []

    def settle_exports(self) -> None:
        if self.uses_commonjs and not self.exports().names.keys() & {"default", WHOLE_MODULE}:
            self.export("default", Inline(EXPORTS))
        self._settle_public()

    def _settle_public(self) -> None:
        """Leave public only the symbols that another file can reach."""
        is_script = EXPORTS not in self.scopes
        hidden = {symbol.key for symbol in self.symbols if not symbol.public}
        for key, scope in self.scopes.items():  # A scope comes after its parent.
            if scope.parent == TOP:
                if not is_script and _root(key) not in self.exported:
                    hidden.add(key)
            elif scope.parent and (
                scope.parent in hidden or self.scopes[scope.parent].kind is Kind.FUNCTION
            ):
                hidden.add(key)
        for symbol in self.symbols:
            holder, _, name = symbol.key.removesuffix(DATA_MARK).rpartition(".")
            if symbol.is_data and (
                holder in hidden if holder else not is_script and name not in self.exported
            ):
                hidden.add(symbol.key)
        self.symbols = [replace(s, public=False) if s.key in hidden else s for s in self.symbols]
