"""Reads the prelude, whose classes list their methods by what those give and yield."""

from __future__ import annotations

from tree_sitter import Node

from trimmrog.graph.facts import TOP, Binds, Expr, Inline, Kind, Made, Name, This, Typed
from trimmrog.graph.languages.ruby.expressions import ExpressionReader, field
from trimmrog.graph.languages.syntax import parts


class PreludeReader(ExpressionReader):
    def on_class(self, node: Node) -> None:
        name = self.text(field(node, "name"))
        self.bind_in(TOP, name, Binds.CLASS, Inline(self.open(Kind.CLASS, name)))
        self.visit_field(node, "body")
        self.close()

    def on_call(self, node: Node) -> None:
        args = parts(field(node, "arguments"))
        if self.text(field(node, "method")) == "generic":
            for name in map(self.literal, args):
                self.type_parameter(name)
            return
        *yielded, result, names = args
        for name in map(self.text, parts(names)):
            with self.new_scope(Kind.FUNCTION, name) as function:
                self.result(self._value(result))
                for values in yielded:
                    self.yields(function.scope, [self._value(value) for value in parts(values)])
            self.bind(name, Binds.FUNCTION, function)

    def _value(self, node: Node) -> Expr | None:
        if node.type == "element_reference":
            container, *held = parts(node)
            return Made(self.text(container), tuple(map(self._value, held)))
        if node.type == "constant":
            return Typed(Name(self.text(node)))
        return This() if node.type == "self" else None
