"""What goes in the outline: definitions, data, and the tests that have titles."""

from __future__ import annotations

import re

from msgspec.structs import replace
from tree_sitter import Node

from trimmrog.graph.facts import (
    TOP,
    Binding,
    Binds,
    Either,
    Expr,
    Flag,
    Inline,
    Kind,
    Name,
)
from trimmrog.graph.languages.typescript import comments
from trimmrog.graph.languages.typescript.reader import Naming, Reader, first
from trimmrog.graph.model import SymbolKind

_TEST = re.compile(
    rb"(?:[xf]?(?:it|test|describe)|context|suite|specify|bench|(?:Deno|QUnit|t)\.test)(?:[.(`]|$)"
)
_FIT_FOR_KEY = re.compile(r"#?[\w$-]+")


class SymbolReader(Reader):
    virtual_fields = True

    def define(
        self, kind: SymbolKind, name: Node, whole: Node, body: Node | None, public: bool = True
    ) -> None:
        """Put the current scope in the outline. Whether it is exported is settled at the end."""
        if not self.in_comment:
            self.symbol(
                kind, name, whole, self._header(name, whole, body), self._doc(whole), public
            )

    def _header(self, name: Node, whole: Node, body: Node | None) -> str:
        start = min(whole.start_byte, name.start_byte)
        for child in whole.children if self.data[start : start + 1] == b"@" else ():
            if child.type != "decorator":
                start = child.start_byte
                break
        return self.chars[start : body.start_byte if body else whole.end_byte].rstrip(";, \n")

    def _doc(self, whole: Node) -> str:
        return comments.summary(comments.before(self.data, whole.start_byte))

    def begin_at(self, key: str, decorator: Node) -> None:
        """Extend a definition back over a decorator that the grammar keeps beside it."""
        for at in range(len(self.symbols) - 1, -1, -1):
            if (symbol := self.symbols[at]).key == key:
                doc, start = self._doc(decorator), decorator.start_point[0] + 1
                self.symbols[at] = replace(symbol, start=start, doc=doc or symbol.doc)
                return

    def is_outlined(self, key: str) -> bool:
        """Are the data that a scope binds symbols? A function's and a nameless object's are not."""
        kind = self.scopes[key].kind
        return key in self.outlined if kind is Kind.OBJECT else kind is not Kind.FUNCTION

    def define_data(self, key: str, naming: Naming, value: Node | None = None) -> None:
        """Put a name that a scope binds in the outline, unless it stands for another symbol."""
        bindings = self.scopes[key].names.get(naming.name, ())
        token = first(naming.token) if naming.token.type == "string" else naming.token
        if self.in_comment or not token or not _FIT_FOR_KEY.fullmatch(text := self.text(token)):
            return
        is_literal = self.scopes[key].kind is Kind.OBJECT
        if self.is_outlined(key) and all(self._is_data(b, is_literal and text) for b in bindings):
            header = self._header(token, naming.whole, value).rstrip("=: \n")
            doc, public = self._doc(naming.whole), naming.public and text[0] != "#"
            self.data_symbol(
                naming.kind,
                token,
                naming.whole,
                header,
                doc,
                public,
                holder=key,
                bound_as=naming.name,
            )

    def _is_data(self, binding: Binding, alias: str | bool) -> bool:
        value = binding.value
        for each in value.options[:1] if type(value) is Either else (value,):  # Or its wrapper.
            scope = self.scopes[each.scope] if type(each) is Inline else None
            if scope and scope.flags & Flag.SYMBOL:
                return False
        return binding.kind is Binds.VARIABLE and not (type(value) is Name and value.id == alias)

    def define_aside(self, naming: Naming, value: Expr | None, node: Node) -> Expr | None:
        """Make data that is exported or made global a symbol of the file, and give its stand-in."""
        hidden = f"{naming.name}'aside"
        if not self._is_data(Binding(Binds.VARIABLE, value), naming.name):
            return value
        self.bind_in(TOP, hidden, value=value)
        self.define_data(TOP, naming._replace(name=hidden, kind="variable"), node)
        self.exported.add(naming.name)
        return Name(hidden)

    def note_test(self, call: Node, callee: Node, arguments: list[Node]) -> None:
        """Name a call such as `it("adds", () => {})` or `test.each(rows)("adds", ...)` by title."""
        if len(arguments) < 2 or not _TEST.match(self.data, callee.start_byte, callee.end_byte):
            return
        title = self.text(arguments[0])
        if any(each.child_by_field_name("body") for each in arguments[1:]):
            self.test(title[1:-1] if title[0] in "'\"`" else title, call)
