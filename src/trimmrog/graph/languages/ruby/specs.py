"""Tests that are blocks with a title, and the helpers that RSpec gives a group of them."""

from __future__ import annotations

from tree_sitter import Node

from trimmrog.graph.facts import Binds, Call, Expr, Imported, Kind
from trimmrog.graph.languages.ruby.calls import CallReader
from trimmrog.graph.languages.ruby.expressions import Frame
from trimmrog.graph.languages.syntax import parts

_GROUPS = (
    "describe",
    "context",
    "feature",
    "shared_examples",
    "shared_examples_for",
    "shared_context",
)
_EXAMPLES = ("it", "specify", "example", "scenario", "test", "should", "xit", "fit")
_HELPERS = ("let", "let!", "subject", "subject!")


class SpecReader(CallReader):
    def on_identifier(self, node: Node) -> Expr | None:
        if self.described and self.text(node) == "described_class":
            return self.refer(node, self.constant(self.described))
        return super().on_identifier(node)

    def on_call(self, node: Node) -> Expr | None:
        block = node.child_by_field_name("block")
        if not block or self.frame.method or self.field_text(node, "receiver") not in ("", "RSpec"):
            return super().on_call(node)
        name, args = self.field_text(node, "method"), parts(node.child_by_field_name("arguments"))
        if name in _HELPERS and not self.frame.cls:
            helper = self.block(block, block, None)
            for each in (*map(self.literal, args[:1]), "subject" * name.startswith("subject")):
                if each:
                    self.bind_in(self.key, each, Binds.FUNCTION, helper)
            return None
        if args and (name in _GROUPS or name in _EXAMPLES):
            title = self.text(args[0])
            if args[0].type == "string" or self.constant_path(args[0]):
                self.test(title[1:-1] if title[0] in "\"'" else title, node)
            if name in _GROUPS and (self.frame.mixin or not self.frame.cls):
                self._group(args, block)
                return None
        return super().on_call(node)

    def _group(self, args: list[Node], block: Node) -> None:
        """Its code runs in a class of its own, whatever module lies around it."""
        outer = self.frame, self.described
        first, *_ = [self.visit(arg) for arg in args]
        with self.new_scope(Kind.FUNCTION) as group:
            self.frame = Frame(group.scope, locals=set(self.frame.locals))
            self.groups.append(group.scope)
            for param in parts(block.child_by_field_name("parameters")):
                self.parameter(self.parameter_name(param))
            self.described = self.constant_path(args[0]) or self.described
            self.visit_field(block, "body")
            named = any("subject" in self.scopes[key].names for key in self.groups)
            if type(first) is Imported and not named:
                with self.new_scope(Kind.FUNCTION) as subject:
                    self.result(Call(first))
                self.bind("subject", Binds.FUNCTION, subject)
            self.groups.pop()
        self.frame, self.described = outer
