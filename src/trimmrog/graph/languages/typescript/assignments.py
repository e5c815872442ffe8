"""Assignments, which in JavaScript also define exports, globals, methods and fields."""

from __future__ import annotations

from msgspec.structs import replace
from tree_sitter import Node

from trimmrog.graph.facts import (
    TOP,
    WHOLE_MODULE,
    Binds,
    Expr,
    How,
    Implicit,
    Imported,
    Index,
    Kind,
    Member,
    Name,
    Scope,
    Typed,
)
from trimmrog.graph.languages.typescript import keys
from trimmrog.graph.languages.typescript.functions import LAMBDAS
from trimmrog.graph.languages.typescript.imports_exports import OWN_EXPORTS
from trimmrog.graph.languages.typescript.options import OptionsReader
from trimmrog.graph.languages.typescript.reader import ELEMENT, WINDOW, Naming, either, unwrapped


class AssignmentReader(OptionsReader):
    def on_assignment_expression(self, node: Node) -> Expr | None:
        left, right = node.child_by_field_name("left"), node.child_by_field_name("right")
        if left is None or right is None:
            return None
        statement = self.statement
        whole = statement if statement and statement.start_byte == node.start_byte else node
        if token := left.child_by_field_name("property"):
            return self._to_member(left, token, whole, right)
        if index := left.child_by_field_name("index"):
            return self._to_element(left, index, whole, right)
        value = self.visit(right)
        if left.type == "identifier":
            self.expect(value, self.name(self.text(left)))
        self.bind_pattern(left, value, None)
        return value

    def on_augmented_assignment_expression(self, node: Node) -> Expr | None:
        left, operator = node.child_by_field_name("left"), node.child_by_field_name("operator")
        before, value = self.updated(left), self.visit_field(node, "right")
        if left and operator and operator.type == "+=":
            self.append(self.text(left), before, value)
        if left is None or operator is None or operator.type not in ("??=", "||=", "&&="):
            return before
        self.expect(value, before)
        if left.type == "identifier":
            self.assign(self.text(left), either(before, value))
        elif type(before) is Member and before.owner is self.this:
            self._to_field(before.name, Binds.VARIABLE, value)
        elif type(before) is Member and not self.typed and (holder := self.holder(before.owner)):
            self.bind_in(holder.key, before.name, value=value)
        return either(before, value)

    def updated(self, node: Node | None) -> Expr | None:
        """Read what is both read and written, as by `+=`. A property runs both its accessors."""
        value = self.visit(node)
        if type(value) is Member and self.sites and (read := self.sites[-1]).use is value:
            self.sites.append(replace(read, how=How.WRITE))
        return value

    def _to_element(self, left: Node, index: Node, whole: Node, right: Node) -> Expr | None:
        """Read `owner[index] = right`, which in a loop over names defines a method of each."""
        if self.string(index):
            return self._to_member(left, index, whole, right)
        is_function = not self.typed and unwrapped(right).type in LAMBDAS
        if is_function and (names := keys.names_of(index, self.initial)):
            if holder := self.holder(self.visit_field(left, "object"), create=True):
                naming = Naming(f"[{self.text(index)}]", index, whole, "method")
                method = self.put(holder, right, naming)
                for name in names:
                    if name not in self.scopes[holder.key].names:
                        self.bind_in(holder.key, name, value=method)
                self.bind_in(holder.key, ELEMENT, value=self.giving(method))
                return method
            return self.visit(right)
        value, place = self.visit(right), self.visit(left)
        self.expect(value, place)
        if type(place) is Implicit and value is not None:
            self.write(left, Index(place.of, ()), value)
        return value

    def _to_member(self, left: Node, token: Node, whole: Node, right: Node) -> Expr | None:
        target, defined = self.unread(left), len(self.assigned)
        value = self._give(target, token, whole, right)
        defines = unwrapped(right).type in LAMBDAS and not self.typed
        defines |= any(naming.token == token for _, naming, _ in self.assigned[defined:])
        if type(target) is Member and target.owner is not OWN_EXPORTS and not defines:
            self.write(token, target, value)
        return value

    def _give(self, target: Expr | None, token: Node, whole: Node, right: Node) -> Expr | None:
        if target is OWN_EXPORTS:
            return self.export_value(WHOLE_MODULE, token, whole, right)
        if type(target) is Imported and target.module == WINDOW:
            return self._to_global(right, Naming(target.name, token, whole))
        if type(target) is Typed and not self.typed and (made := self.holder(target, create=True)):
            self.set_prototype(made.key, right)
            return target
        if type(target) is not Member:
            return self.visit(right)
        owner, naming = target.owner, Naming(target.name, token, whole, "method")
        if owner is OWN_EXPORTS:
            return self.export_value(target.name, token, whole, right)
        if target.name == "__proto__" and not self.typed and (heir := self.holder(owner, True)):
            return self.mix_in(heir, right)
        is_function, is_field = unwrapped(right).type in LAMBDAS, owner is self.this
        on_function = self._is_function(owner)
        open_to_it = not is_field and (not self.typed or (is_function and on_function))
        if open_to_it and (holder := self.holder(owner, create=is_function or on_function)):
            return self.put(holder, right, naming)
        kind = Binds.VARIABLE
        if is_function and not self.typed:
            kind, value = self.definition(right, naming)
        else:
            value = self.visit(right)
        if is_field and not self.typed:
            type_ = self.comment_type(self.documented_types(whole).get("@type"))
            if self.this_class:
                self.note_assigned(self.this_class, naming, right)
            self._to_field(target.name, kind, Typed(type_) if type_ else value)
        else:
            self.expect(value, target)
            if is_field:
                self._to_field(target.name, kind, value)
        return value

    def _to_global(self, right: Node, naming: Naming) -> Expr | None:
        self.scopes.setdefault(WINDOW, Scope(Kind.NAMESPACE, TOP))
        _, value = self.definition(right, naming)
        self.bind_in(WINDOW, naming.name, Binds.IMPORT, self.define_aside(naming, value, right))
        self.hold(WINDOW, naming.name, value)
        return value

    def _is_function(self, value: Expr | None) -> bool:
        bindings = self.scope.names.get(value.id, ()) if type(value) is Name else ()
        return any(binding.kind is Binds.FUNCTION for binding in bindings)

    def _to_field(self, name: str, kind: Binds, value: Expr | None) -> None:
        if self.this_class is None or (value is None and self.typed):
            return
        declared = self.scopes[self.this_class].names.get(name)
        if not self.typed or (declared and declared[0].type is None and declared[0].value is None):
            self.bind_in(self.this_class, name, kind, value)
