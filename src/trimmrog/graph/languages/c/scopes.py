"""Where names are bound: namespaces and their tables, `using`, and the outline."""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import contextmanager

from tree_sitter import Language, Node

from trimmrog.graph.facts import (
    TOP,
    Binding,
    Binds,
    Builtin,
    Expr,
    Imported,
    Inline,
    Kind,
    Name,
    Scope,
)
from trimmrog.graph.facts.builder import MAX_NESTING
from trimmrog.graph.languages.c.comments import doc_above
from trimmrog.graph.languages.c.conditions import STANDARD_FUNCTIONS
from trimmrog.graph.languages.c.expressions import PATTERNS, ExpressionReader
from trimmrog.graph.languages.c.linkage import LINKED, LOCAL, PROMISED, space_of, table_key
from trimmrog.graph.languages.c.preprocessor import Source
from trimmrog.graph.languages.names import dotted
from trimmrog.graph.languages.syntax import code_in
from trimmrog.graph.model import SymbolKind

_FIELDS = ".<fields>"


class ScopeReader(ExpressionReader):
    private = False
    """The members being read are private to their class."""

    def __init__(self, source: Source, grammar: Language, is_c: bool) -> None:
        super().__init__(source.code, grammar, is_c)
        self.source = source
        self._second_choices: set[Expr | None] = set()
        self.regions: list[tuple[Node, str]] = []
        """Each namespace and class with its key, the outer ones first."""
        self.unnamed = False
        """The code being read is in a namespace with no name."""
        self.friend_of: str | None = None
        """While a friend's definition is read, the key of the namespace that it belongs to."""
        self._reopened: dict[tuple[str, Kind, str, tuple[str, ...]], str] = {}

    @property
    def in_namespace(self) -> bool:
        return self.scope.kind in (Kind.MODULE, Kind.NAMESPACE)

    def define(
        self,
        name: str,
        kind: Binds,
        value: Expr | None = None,
        type: Expr | None = None,
        table: str = LINKED,
    ) -> None:
        """Bind a name here, or in one of the tables of the namespace that this is."""
        space = self.key if self.in_namespace or name.endswith(PATTERNS) else None
        if self.friend_of is not None and self.scope.kind is Kind.CLASS:
            space = self.friend_of
        if space is not None:
            key = table_key(space, LOCAL if self.unnamed else table)
            self.scopes.setdefault(key, Scope(Kind.NAMESPACE, space))
            self.bind_in(key, name, kind, value, type)
            return
        if self.scope.kind is Kind.FUNCTION and kind is Binds.VARIABLE:
            self.declare(name)
        elif self.scope.kind is Kind.CLASS and kind is Binds.VARIABLE:
            # Only from inside a class are the types of its bases and extensions in sight.
            home = self.key + _FIELDS
            self.scopes.setdefault(home, Scope(Kind.FUNCTION, self.key))
            self.scope.names.setdefault(name, []).append(Binding(kind, value, type, home))
            return
        self.bind(name, kind, value, type)

    def define_callable(self, name: str, value: Expr | None, start: int, table: str) -> bool:
        """Bind a function or a macro, unless it is another system's stand-in for a standard one."""
        if any(begin <= start < end for begin, end in self.source.untaken):
            if self.in_namespace and name in STANDARD_FUNCTIONS:
                return False
            self._second_choices.add(value)
        kind = Binds.FUNCTION if isinstance(value, Inline) else Binds.IMPORT
        self.define(name, kind, value, table=table)
        return True

    def outline(self, kind: SymbolKind, name: Node, node: Node, local: bool = False) -> None:
        header = self.header(node, node.child_by_field_name("body")).rstrip("; \n")
        public = not (local or self.unnamed or self.private)
        self.symbol(kind, name, node, header, doc_above(node), public)

    def outline_data(
        self, kind: SymbolKind, name: Node, node: Node, header: str, table: str = LINKED
    ) -> None:
        """Make a symbol of a name that was just defined."""
        holder = self.key
        if self.in_namespace:
            holder = table_key(holder, LOCAL if self.unnamed else table)
        public = not (self.unnamed or self.private or (self.in_namespace and table == LOCAL))
        self.data_symbol(kind, name, node, header, doc_above(node), public, holder=holder)

    def template_parameters(self, node: Node) -> None:
        template = node.parent
        if template is None or template.type != "template_declaration":
            return
        for param in code_in(template.child_by_field_name("parameters")):
            name = next((c for c in code_in(param) if c.type == "type_identifier"), None)
            around = self.scopes[self.scope.parent or ""]
            if name and "type_param" in param.type and self.text(name) not in around.names:
                self.type_parameter(self.text(name))

    def settle(self) -> None:
        """Put each name's likeliest definition first, and let a function hide a namesake type."""
        for key, scope in self.scopes.items():
            if scope.kind is not Kind.FUNCTION and self._second_choices:
                for bindings in scope.names.values():
                    bindings.sort(key=lambda binding: binding.value in self._second_choices)
            if key.endswith((LOCAL, PROMISED)) and (
                linked := self.scopes.get(table_key(scope.parent or TOP, LINKED))
            ):
                for name in scope.names.keys() & linked.names.keys():
                    if all(binding.kind is Binds.CLASS for binding in linked.names[name]):
                        scope.names[name] += linked.names.pop(name)

    def become_prelude(self) -> None:
        """A prelude is not published, so its own scope must hold its names."""
        for table in (LINKED, PROMISED, LOCAL):
            self.scope.names.update(self.scopes.pop(TOP + table).names)
        for name in STANDARD_FUNCTIONS:
            self.bind(name, Binds.IMPORT, Builtin("<outside>"))

    def _reopen(self, kind: Kind, name: str, *arguments: str) -> bool:
        """Enter the one scope that a file has for a namespace or an extension. Is it new?"""
        place = self.key, kind, name, arguments
        if place in self._reopened:
            self.enter(self._reopened[place])
            return False
        self._reopened[place] = self.open(kind, name)
        return True

    @contextmanager
    def inside(self, owners: list[Node]) -> Iterator[None]:
        """Read a definition such as `void A<T>::B::f() {}` among the members of its owner."""
        for owner in owners:
            listed = owner.child_by_field_name("arguments")
            written = re.findall(r"\w+", self.text(listed)) if listed else []
            if self._reopen(Kind.EXTENSION, name := self.word(owner), *written):
                for param in dict.fromkeys(word for word in written if word in self.template):
                    self.bind(param, Binds.TYPE_PARAMETER)
                self.scope.context = Name(name)
                if listed:
                    with self.without_sites():
                        self.scope.context = self.named(owner, is_type=True)[0]
        yield
        for _ in owners:
            self.close()

    def on_namespace_definition(self, node: Node) -> None:
        name = node.child_by_field_name("name")
        parts = re.findall(r"\w+", self.text(name))[:MAX_NESTING] if name else []
        if node.children[0].type == "inline":
            parts = []
        unnamed, self.unnamed = self.unnamed, self.unnamed or name is None
        for part in parts:
            if self._reopen(Kind.NAMESPACE, part):
                self.scope.stars = (Imported(space_of(self.key)),)
        self.regions.append((node, self.key))
        self.visit_field(node, "body")
        for _ in parts:
            self.close()
        self.unnamed = unnamed

    def _spaces(self, name: Node) -> list[Imported]:
        """The namespaces that a name may mean, the outermost first."""
        path = "".join(f"{part}." for part in re.findall(r"\w+", self.text(name)))
        found: list[Imported] = []
        key: str | None = self.key
        while key is not None:
            if self.scopes[key].kind in (Kind.MODULE, Kind.NAMESPACE):
                found.insert(0, Imported(space_of(key) + path))
            key = self.scopes[key].parent
        return found

    def on_using_declaration(self, node: Node) -> None:
        for name in code_in(node)[-1:]:
            if any(child.type == "namespace" for child in node.children):
                self.scope.stars = (*self._spaces(name), *self.scope.stars)
            elif self.scope.kind is not Kind.CLASS:  # A class has its bases' members anyway.
                value, last = self.named(name)
                self.refer(last, value)
                self.define(self.word(last), Binds.IMPORT, value, table=LOCAL)
            else:
                self.visit(name)

    def on_namespace_alias_definition(self, node: Node) -> None:
        name, *_, target = [*code_in(node)[:1], *code_in(node)]
        first, *rest = re.findall(r"\w+", self.text(target)) or [""]
        self.define(self.text(name), Binds.IMPORT, dotted(Name(first), rest), table=LOCAL)
