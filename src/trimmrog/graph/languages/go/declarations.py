"""Reading a file's top level: its package clause, imports, functions and methods."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from tree_sitter import Language, Node

from trimmrog.graph.facts import (
    TOP,
    Binding,
    Binds,
    Facts,
    Imported,
    Kind,
    Member,
    Name,
    Scope,
)
from trimmrog.graph.languages.go import constraints
from trimmrog.graph.languages.go.comments import doc_text, documented
from trimmrog.graph.languages.go.modules import UNDER_OWN_NAME, usual_name
from trimmrog.graph.languages.go.packages import Clause
from trimmrog.graph.languages.go.statements import StatementReader
from trimmrog.graph.languages.go.types import named_by, type_parameter_at
from trimmrog.graph.languages.syntax import code_in
from trimmrog.graph.model import SymbolKind

_DECLARATIONS = (
    *("package_clause", "import_declaration", "function_declaration", "method_declaration"),
    *("type_declaration", "var_declaration", "const_declaration"),
)
_MODELLED = {
    "cmp": "cmp",
    "errors": "errors",
    "iter": "iter",
    "maps": "maps",
    "slices": "slices",
    "golang.org/x/exp/slices": "slices",
    "sync": "sync",
    "sync/atomic": "atomic",
}
"""The packages whose generic members the prelude declares, each with their prefix there."""


class FileReader(StatementReader):
    def __init__(self, data: bytes, grammar: Language) -> None:
        super().__init__(data, grammar)
        self._package = ""
        self._unnamed_imports: list[str] = []
        self._extensions: dict[str, str] = {}

    def read(self, root: Node) -> Facts:
        pending = list(documented(root))[::-1]
        while pending:
            node, comments = pending.pop()
            if node.type == "ERROR":
                pending += list(documented(node))[::-1]
            else:
                self.comments[node.id] = comments
                self._at_top(node)
        usual = Counter(map(usual_name, self._unnamed_imports))
        for path in self._unnamed_imports:
            name = usual_name(path)
            if name not in self.used_packages or usual[name] > 1:
                self.scope.stars += (Imported(UNDER_OWN_NAME + path),)
        return self.finish(root)

    def _at_top(self, node: Node) -> None:
        if node.type in _DECLARATIONS:
            self.visit(node)
        else:  # Statements that a syntax error has left outside their function.
            with self.scope_with_block(Kind.FUNCTION):
                self.visit(node)

    def on_package_clause(self, node: Node) -> None:
        if self._package:
            return
        self._package = self.text(node.children[-1])
        root, comments = node, self.comments_on(node)
        while root.parent:
            root = root.parent
        above = [self.text(c) for c in root.named_children if c.end_byte <= node.start_byte]
        clause = Clause(self._package, constraints.written_in(above))
        self.scopes[clause.scope_key] = Scope(Kind.NAMESPACE, TOP)
        doc = doc_text(comments)
        if doc and not doc.lower().startswith(("copyright", "spdx-", "code generated")):
            self.doc, self.doc_line = doc, comments[0].start_point[0] + 1

    def on_import_declaration(self, node: Node) -> None:
        for group in code_in(node):
            for spec in code_in(group) if group.type == "import_spec_list" else (group,):
                self._import(spec)

    def _import(self, spec: Node) -> None:
        literal, name = spec.child_by_field_name("path"), spec.child_by_field_name("name")
        if literal is None or not (path := self.text(literal)[1:-1]):
            return
        self.add_import(path, literal)
        local = self.text(name) if name else usual_name(path)
        if local == ".":
            self.scope.stars += (Imported(path),)
        elif local != "_":
            self.bind(local, Binds.IMPORT, Imported(path))
            self.packages[local] = _MODELLED.get(path, "")
            if name is None:
                self._unnamed_imports.append(path)

    @contextmanager
    def _function(
        self, kind: SymbolKind, name: Node, whole: Node, function: Node, comments: Sequence[Node]
    ) -> Iterator[None]:
        """Bind a function, and read inside its scope."""
        text, holder = self.text(name), self.scope
        with self.scope_with_block(Kind.FUNCTION, text) as value:
            header = self.header(whole, function.child_by_field_name("body"))
            self.symbol(kind, name, whole, header, doc_text(comments), text[:1].isupper())
            if text != "_" and (kind, text) != ("function", "init"):  # Nothing can refer to these.
                holder.names.setdefault(text, []).append(Binding(Binds.FUNCTION, value))
            yield

    def on_function_declaration(self, node: Node) -> None:
        for name in named_by(node):
            with self._function("function", name, node, node, self.comments_on(node)):
                if self.text(name) == "main" == self._package:
                    self.entry_points.append(self.key)
                self.type_parameters(node)
                self.body(node, self.signature(node))

    def on_var_declaration(self, node: Node) -> None:
        if self.key == TOP:
            self._package_variables(node, self.comments_on(node))
        else:
            super().on_var_declaration(node)

    def _package_variables(self, node: Node, comments: Sequence[Node]) -> None:
        """`var f = func() {...}` counts as a function: callers see no difference."""
        for spec, own_comments in documented(node):
            names, values = named_by(spec), code_in(spec.child_by_field_name("value"))
            if spec.type == "var_spec_list":
                self._package_variables(spec, ())
            elif (
                len(names) == 1
                and [value.type for value in values] == ["func_literal"]
                and spec.child_by_field_name("type") is None
            ):
                above = own_comments or comments
                with self._function("function", names[0], spec, values[0], above):
                    self.body(values[0], self.signature(values[0]))
            else:
                with self.naming([name for name in names if self.text(name) != "_"]):
                    self.specs([spec])
                self._outline_values("variable", spec, own_comments or comments)

    def on_const_declaration(self, node: Node) -> None:
        super().on_const_declaration(node)
        specs = list(documented(node)) if self.key == TOP else []
        shared = self.comments_on(node) if len(specs) == 1 else ()
        for spec, comments in specs:
            self._outline_values("constant", spec, comments or shared)

    def _outline_values(self, kind: SymbolKind, spec: Node, comments: Sequence[Node]) -> None:
        keyword = "const" if kind == "constant" else "var"
        for name in named_by(spec):
            text = self.text(name)
            header = f"{keyword} {text} {self.field_text(spec, 'type').partition('{')[0]}"
            self.data_symbol(kind, name, spec, header, doc_text(comments), text[:1].isupper())

    def on_method_declaration(self, node: Node) -> None:
        name, receiver = node.child_by_field_name("name"), node.child_by_field_name("receiver")
        owner, type_parameters = self._receiver_type(receiver)
        if name is None or not owner:
            self._at_top(node.children[-1])
            return
        if owner in self._extensions:
            self.enter(self._extensions[owner])
        else:
            self._extensions[owner] = self.open(Kind.EXTENSION, owner)
            self.scope.context = Name(owner)
        with self._function("method", name, node, node, self.comments_on(node)):
            for at, text in enumerate(type_parameters):
                self.declare(text)
                self.stand_for(text, Member(Name(owner), type_parameter_at(at)))
            variables = [(each.name, each.type) for each in self.parameters(receiver) if each.name]
            self.body(node, variables + self.signature(node))
        self.close()

    def _receiver_type(self, receiver: Node | None) -> tuple[str, list[str]]:
        """The name of a receiver's type, and those that it gives the type's parameters."""
        declared = code_in(receiver)
        node = declared[0].child_by_field_name("type") if declared else None
        while node is not None and node.type in ("pointer_type", "parenthesized_type"):
            node = node.named_children[-1]
        if node is None or node.type not in ("generic_type", "type_identifier"):
            return "", []
        parameters = code_in(node.child_by_field_name("type_arguments"))
        return self.text(node.child_by_field_name("type") or node), list(map(self.text, parameters))
