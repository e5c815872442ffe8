"""Assignments, which in JavaScript also define exports, methods and fields."""

from __future__ import annotations

from tree_sitter import Node

from trimmrog.graph.facts import (
    WHOLE_MODULE,
    Binds,
    Call,
    Expr,
    Flag,
    Inline,
    Kind,
    Member,
    Name,
    Typed,
)
from trimmrog.graph.languages.typescript.classes import from_inside
from trimmrog.graph.languages.typescript.functions import LAMBDAS
from trimmrog.graph.languages.typescript.imports_exports import OWN_EXPORTS, ImportExportReader
from trimmrog.graph.languages.typescript.reader import THIS, Naming, either, unwrapped


class AssignmentReader(ImportExportReader):
    def on_assignment_expression(self, node: Node) -> Expr | None:
        left, right = node.child_by_field_name("left"), node.child_by_field_name("right")
        if left is None or right is None:
            return None
        token = left.child_by_field_name("property")
        if token:
            return self._to_member(node, left, token, right)
        value = self.passed(right)
        if left.type == "identifier":
            self.expect(value, self.name(self.text(left)))
        elif left.type == "subscript_expression":
            self.expect(value, self.visit(left))
            return value
        self.bind_pattern(left, value, None)
        return value

    def on_augmented_assignment_expression(self, node: Node) -> Expr | None:
        left, operator = node.child_by_field_name("left"), node.child_by_field_name("operator")
        before, value = self.visit(left), self.visit_field(node, "right")
        if left is None or operator is None or operator.type not in ("??=", "||=", "&&="):
            return before
        self.expect(value, before)
        if left.type == "identifier":
            self.assign(self.text(left), either(before, value))
        elif type(before) is Member and before.owner is THIS:
            self._to_field(before.name, Binds.VARIABLE, value)
        return either(before, value)

    def _to_member(self, node: Node, left: Node, token: Node, right: Node) -> Expr | None:
        target = self.visit(left)
        statement = self.statement
        whole = statement if statement and statement.start_byte == node.start_byte else node
        if target is OWN_EXPORTS:
            return self.export_value(WHOLE_MODULE, token, whole, right)
        if type(target) is not Member:
            return self.passed(right)
        owner, naming = target.owner, Naming(target.name, token, whole, "method")
        if owner is OWN_EXPORTS:
            return self.export_value(target.name, token, whole, right)
        is_function = unwrapped(right).type in LAMBDAS
        if not self.typed or (is_function and self._is_function(owner)):
            on_prototype = type(owner) is Member and owner.name == "prototype"
            variable = owner.owner if type(owner) is Member and on_prototype else owner
            if type(variable) is Name and (key := self._holder(variable, is_function)):
                if target.name == "prototype":
                    return self._to_prototype(key, right)
                static = self.scopes[key].kind is Kind.CLASS and not on_prototype
                return self.add_member(key, right, naming, Flag.STATIC if static else 0)
        kind = Binds.VARIABLE
        if is_function and not self.typed:
            kind, value = self.definition(right, naming)
        else:
            value = self.passed(right)
        if owner is THIS and not self.typed:
            type_ = self.comment_type(self.documented_types(whole).get("@type"))
            self._to_field(target.name, kind, Typed(type_) if type_ else value)
        else:
            self.expect(value, target)
            if owner is THIS:
                self._to_field(target.name, kind, value)
        return value

    def _is_function(self, value: Expr | None) -> bool:
        bindings = self.scope.names.get(value.id, ()) if type(value) is Name else ()
        return any(binding.kind is Binds.FUNCTION for binding in bindings)

    def _to_field(self, name: str, kind: Binds, value: Expr | None) -> None:
        if self.this_class is None or value is None:
            return
        declared = self.scopes[self.this_class].names.get(name)
        if not self.typed or (declared and declared[0].type is None and declared[0].value is None):
            self.bind_in(self.this_class, name, kind, value)

    def _holder(self, variable: Name, create: bool) -> str | None:
        """The scope for the members of one of this scope's variables. A method is worth one."""
        key = self.holders.get((self.key, variable.id))
        bindings = self.scope.names.get(variable.id)
        if key or not create or not bindings:
            return key
        if bindings[0].kind not in (Binds.VARIABLE, Binds.FUNCTION):
            return None
        key = self.bare_scope(Kind.OBJECT, variable.id.partition("'")[0]).scope
        self.holders[self.key, variable.id] = key
        if variable.id in self.flow:
            self.flow[variable.id] += (len(bindings),)
        self.bind_in(self.key, variable.id, value=Inline(key))
        return key

    def _to_prototype(self, key: str, right: Node) -> Expr | None:
        if right.type == "object":
            self.add_properties(right, key)
            return None
        value = self.visit(right)
        if type(value) is Call:  # `Object.create(Base.prototype)` or `new Base()`.
            creates = value.callee == Member(Name("Object"), "create") and value.args
            self.inherit(key, value.args[0] if creates else value.callee)
        return value

    def inherit(self, key: str, base: Expr | None) -> None:
        """Give a base to a class that is built from a function and its prototype."""
        if type(base) is Member and base.name == "prototype":
            base = base.owner
        self.scopes[key].bases += (from_inside(base),)
