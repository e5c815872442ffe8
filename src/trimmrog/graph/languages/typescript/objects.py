"""Objects that are put together step by step: by assignment, mixins and prototypes."""

from __future__ import annotations

from tree_sitter import Node

from trimmrog.graph.facts import (
    EXPORTS,
    NULL,
    TOP,
    Binds,
    Call,
    Either,
    Expr,
    Flag,
    Imported,
    Inline,
    Kind,
    Member,
    Name,
    Typed,
    TypeOf,
    last_name,
)
from trimmrog.graph.languages.syntax import parts
from trimmrog.graph.languages.typescript.classes import from_inside
from trimmrog.graph.languages.typescript.functions import FUNCTIONS
from trimmrog.graph.languages.typescript.imports_exports import OWN_EXPORTS, ImportExportReader
from trimmrog.graph.languages.typescript.reader import WINDOW, Holder, Naming, unwrapped
from trimmrog.graph.model import SymbolKind, display_name

_MIXERS = frozenset(
    ("assign", "assignIn", "extend", "merge", "mixin", "defaults", "setPrototypeOf")
)
"""Names that, by custom, give their first argument the members of the others."""
_DEFINERS = frozenset(("defineProperty", "defineProperties"))
_GLOBAL = frozenset(("window", "globalThis", "self", "global"))
CREATE = Member(Name("Object"), "create")


class ObjectReader(ImportExportReader):
    def holder(self, value: Expr | None, create: bool = False) -> Holder | None:
        """The scope that takes the members given to a value. With `create`, a variable gets one."""
        if value is OWN_EXPORTS:
            return Holder(EXPORTS)
        if value is self.this or value == Name("this"):
            if self.this_class is None and self._in_no_method():
                return Holder(WINDOW)
            return Holder(self.this_class) if self.this_class else None
        if type(value) is Imported:
            return self.holders.get((value.module, value.name))
        if type(value) is Either:  # `window.App = window.App || {}`.
            return next(filter(None, map(self.holder, value.options)), None)
        if type(value) is Inline and self.scopes[value.scope].kind is Kind.OBJECT:
            return Holder(value.scope)
        if type(value) is Typed:  # A prototype.
            owner = self.holder(value.type, create)
            return owner and Holder(owner.key)
        if type(value) is Member:
            owner = self.holder(value.owner)
            return owner and self.holders.get((owner.key, value.name))
        if type(value) is not Name:
            return None
        if (home := self.home_of(value.id)) is None:
            return Holder(WINDOW) if value.id in _GLOBAL else self.holders.get((WINDOW, value.id))
        if create and (home, value.id) not in self.holders:
            self._give_holder(home, value.id)
        return self.holders.get((home, value.id))

    def _in_no_method(self) -> bool:
        """Is `this` still that of the file's top level?"""
        scope = self.scope
        while scope.kind is Kind.FUNCTION and not scope.flags & Flag.OWN_THIS:
            scope = self.scopes[scope.parent or TOP]
        return scope.kind is Kind.MODULE

    def _give_holder(self, home: str, id: str) -> None:
        bindings = self.scopes[home].names.get(id)
        if not bindings or bindings[0].kind not in (Binds.VARIABLE, Binds.FUNCTION):
            return
        flows = [self.flow] if home == self.key else [f for k, f, *_ in self._outer if k == home]
        for flow in flows:
            if id in flow:
                flow[id] += (len(bindings),)
        with self.in_scope(home):
            made = self.bare_scope(Kind.OBJECT, id.partition("'")[0])
            self.bind_in(home, id, value=made)
        if bindings[0].kind is Binds.VARIABLE and (base := from_inside(bindings[0].value)):
            self.scopes[made.scope].bases = (TypeOf(base),)  # For `this` in its new methods.
        self.holders[home, id] = Holder(made.scope)
        if self.is_outlined(home):
            self.outlined.add(made.scope)

    def hold(self, home: str, name: str, value: Expr | None) -> None:
        """Note that what is assigned to members of this name from now on goes to its value."""
        if type(value) is Inline and (kind := self.scopes[value.scope].kind) is not Kind.FUNCTION:
            self.holders[home, name] = Holder(value.scope, kind is Kind.CLASS)
        elif not self.typed and value is not OWN_EXPORTS and (same := self.holder(value)):
            self.holders[home, name] = same

    def _writable(self, key: str) -> str:
        """A scope for a holder's new members, from which the variables here are in sight."""
        around = self.scopes[key].parent
        while around and self.scopes[around].kind in (Kind.CLASS, Kind.OBJECT):
            around = self.scopes[around].parent
        if around == self.key:
            return key
        patch = self.bare_scope(Kind.OBJECT, display_name(key).rpartition(".")[2]).scope
        self.receivers[patch] = key
        return patch

    def note_assigned(self, key: str, naming: Naming, node: Node) -> None:
        """Let the first assignment to a member define it, if nothing declares it further down."""
        if naming.name not in self.scopes[key].names and self.is_outlined(key):
            kind: SymbolKind = "field" if self.scopes[key].kind is Kind.CLASS else "property"
            self.assigned.append((key, naming._replace(kind=kind), node))

    def put(self, holder: Holder, node: Node, naming: Naming) -> Expr | None:
        """Read a value that becomes a member."""
        flags = Flag.STATIC if holder.static else 0
        key = self._writable(holder.key) if self.is_definition(node) else holder.key
        self.note_assigned(holder.key, naming, node)
        value = self.add_member(key, node, naming, flags)
        if key != holder.key:
            self.bind_in(holder.key, naming.name, value=value)
        self.hold(holder.key, naming.name, value)
        return value

    def inherit(self, key: str, base: Expr | None) -> None:
        """Give an object, or a class's instances, the members of a value."""
        if (base := from_inside(base)) is None:
            return
        if (home := self._writable(key)) != key:
            self.scopes[home].bases = (TypeOf(base),)
            base = Inline(home)
        scope = self.scopes[key]
        if key == EXPORTS:
            scope.stars += (base,)
        elif scope.kind is Kind.CLASS:  # Its first base is the one that `super` means.
            scope.bases += (TypeOf(base),)
        else:
            scope.bases = (TypeOf(base), *scope.bases)

    def mix_in(self, holder: Holder, source: Node) -> Expr | None:
        """Read a value whose members are copied to a holder, or become its prototype's."""
        if source.type != "object":
            value = self.visit(source)
            self.inherit(holder.key, value)
            return value
        key = self._writable(holder.key) if holder.key != EXPORTS else None
        if key is None:
            self.outlined.add(key := self.bare_scope(Kind.OBJECT).scope)
        self.add_properties(source, key)
        if key != holder.key:
            self.inherit(holder.key, Inline(key))
        return Inline(key)

    def arguments_of(self, call: Node, callee: Expr | None, nodes: list[Node]) -> list[Expr | None]:
        """Read a call's arguments, and what it adds to the first of them."""
        name = last_name(callee)
        if self.typed or len(nodes) < 2 or not (name in _MIXERS or name in _DEFINERS):
            values = [self.visit(node) for node in nodes]
            child = self.holder(values[0]) if name == "inherits" and len(values) == 2 else None
            if child and child.static:
                self.inherit(child.key, Typed(values[1]))
            return values
        target = self.visit(nodes[0])
        # A function of such a name whose result is used may as well leave its arguments alone.
        for_effect = call.parent is not None and call.parent.type == "expression_statement"
        sure = type(callee) is Member and callee.owner == CREATE.owner
        holder = self.holder(target, create=True) if for_effect or sure else None
        if holder and holder.key == WINDOW:
            holder = None
        if holder and name in _MIXERS:
            return [target, *[self.mix_in(holder, node) for node in nodes[1:]]]
        if holder and len(nodes) == 2:
            self._describe_all(holder, nodes[1])
        elif holder and len(nodes) == 3 and self.string(nodes[1]):
            self._describe(holder, nodes[1], nodes[2], call)
        else:
            return [target, *[self.visit(node) for node in nodes[1:]]]
        return [target]

    def created(self, call: Node, nodes: list[Node]) -> Inline:
        """Read `Object.create(prototype, descriptors)`."""
        made = self.new_object(call)
        if (base := self.visit(nodes[0])) != NULL:
            self.inherit(made.scope, base)
        for descriptors in nodes[1:]:
            self._describe_all(Holder(made.scope), descriptors)
        return made

    def _describe_all(self, holder: Holder, descriptors: Node) -> None:
        for part in parts(descriptors) if descriptors.type == "object" else [descriptors]:
            token, descriptor = part.child_by_field_name("key"), part.child_by_field_name("value")
            if token and descriptor:
                self._describe(holder, token, descriptor, part)
            else:
                self.visit(part)

    def _describe(self, holder: Holder, token: Node, descriptor: Node, whole: Node) -> None:
        """Read a property's descriptor: `{value: ...}` or `{get() {...}}`."""
        name = self.member_name(token)
        for part in parts(descriptor) if descriptor.type == "object" else [descriptor]:
            role = part.child_by_field_name("key") or part.child_by_field_name("name")
            node = part.child_by_field_name("value") or part
            is_function = unwrapped(node).type in FUNCTIONS
            if role and self.text(role) in ("get", "set") and is_function:
                with self.in_scope(self._writable(holder.key)):
                    method = self.function(unwrapped(node), Naming(name, role, part, "method"))
                self.add_accessor(holder.key, name, method, sets=self.text(role) == "set")
            elif role and self.text(role) == "value":
                self.put(holder, node, Naming(name, token, whole, "method"))
            else:
                self.visit(node)

    def set_prototype(self, key: str, right: Node) -> None:
        """Read `Child.prototype = right`."""
        callee = right.child_by_field_name("function")
        nodes = parts(right.child_by_field_name("arguments"))
        if callee and nodes and self.text(callee) == "Object.create":
            self.inherit(key, self.visit(nodes[0]))
            for descriptors in nodes[1:]:
                self._describe_all(Holder(key), descriptors)
        elif right.type == "new_expression" and type(made := self.visit(right)) is Call:
            self.inherit(key, Typed(made.callee))
        else:
            self.mix_in(Holder(key), right)
