"""The options of a Vue component or Pinia store, whose sections together make its `this`."""

from __future__ import annotations

from tree_sitter import Node

from trimmrog.graph.facts import Binds, Call, Expr, Implicit, Inline, Kind, Member, TypeOf
from trimmrog.graph.languages.syntax import parts
from trimmrog.graph.languages.typescript.objects import ObjectReader
from trimmrog.graph.languages.typescript.reader import unwrapped

INSTANCE = "[instance]"
"""The member of the options that stands for what is made of them."""
_COMPONENT = frozenset(("methods", "computed", "props", "data", "setup", "mixins", "extends"))
_STORE = frozenset(("actions", "getters", "state"))
_TELLING = frozenset((("methods", "object"), ("computed", "object"), ("mixins", "array")))
"""Sections that mark an object as a component's options wherever it stands."""
_TAKERS = ("defineComponent", "defineNuxtComponent", "createApp", "Vue")
_COMPUTED = ("computed", "getters")
_FUNCTIONS = ("data", "setup", "state")
_SHARE_THIS = ("methods", "actions", "watch", *_COMPUTED)


def _fields(section: Node) -> Node | None:
    """The object that a section is, or that its function ends by returning."""
    node: Node | None = section.child_by_field_name("value") or section
    while node and (node := unwrapped(node)).type != "object":
        is_last = node.type in ("statement_block", "return_statement") and parts(node)
        node = parts(node)[-1] if is_last else node.child_by_field_name("body")
    return node


class OptionsReader(ObjectReader):
    def object_literal(self, node: Node, name: str = "") -> Inline:
        made = self.new_object(node, name)
        sections = self._sections(node)
        if not sections:
            if self.key.rpartition(".")[2] == "props":  # It describes a prop, and is no data.
                self.outlined.discard(made.scope)
            if instance := self.sections.get(node.id):
                self.receivers[made.scope] = instance
            self.add_properties(node, made.scope)
            return made
        self.outlined.discard(made.scope)
        this, assigned = self.bare_scope(Kind.OBJECT), self.bare_scope(Kind.OBJECT)
        self.receivers[made.scope] = this.scope
        for part in parts(node):
            if (value := part.child_by_field_name("value")) and self._key(part) in _SHARE_THIS:
                self.sections[value.id] = this.scope
            if self._key(part) in (*_FUNCTIONS, "props") and (fields := _fields(part)):
                self.named_literals.add(fields.id)
        self.add_properties(node, made.scope)
        self.bind_in(made.scope, INSTANCE, value=this)
        bases = [self._members(made, section) for section in sections]
        # What a method assigns to `this` must not hide the declaration in a section.
        scope = self.scopes[this.scope]
        self.scopes[assigned.scope].names, scope.names = scope.names, {}
        scope.bases = tuple(map(TypeOf, (*bases, assigned, made)))
        for section in _COMPUTED:
            self._compute(made, section)
        # A store's options come to the same as a function that returns the store.
        return self.giving(this) if _STORE.issuperset(sections) else made

    on_object = object_literal

    def _key(self, part: Node) -> str:
        return self.field_text(part, "key") or self.field_text(part, "name")

    def _sections(self, node: Node) -> list[str]:
        """Those that give members, own ones first. Any other object has none."""
        shapes = {
            (self._key(part), (part.child_by_field_name("value") or part).type)
            for part in parts(node)
        }
        if not any(key in _COMPONENT or key in _STORE for key, _ in shapes):
            return []
        around = node.parent
        call = around.parent if around and around.type == "arguments" else None
        taker = self.text(call.named_children[0]).partition(".")[0] if call else ""
        is_default = around is not None and around.type == "export_statement"
        is_component = is_default or taker in _TAKERS or shapes & _TELLING
        known = _STORE if taker == "defineStore" else _COMPONENT if is_component else frozenset()
        found = known.intersection(key for key, _ in shapes)
        return sorted(found, key=lambda key: (key in ("mixins", "extends"), key == "extends", key))

    def _members(self, options: Inline, section: str) -> Expr:
        value: Expr = Member(options, section)
        if section in ("mixins", "extends"):
            return Member(Implicit("iterate", value) if section == "mixins" else value, INSTANCE)
        return Call(value) if section in _FUNCTIONS else value

    def _compute(self, options: Inline, section: str) -> None:
        """Turn a section's functions into properties."""
        for held in self.scopes[options.scope].names.get(section, ()):
            if type(held.value) is not Inline:
                continue
            names = self.scopes[key := held.value.scope].names
            for name, (binding, *_) in list(names.items()):
                if binding.kind is Binds.FUNCTION and type(binding.value) is Inline:
                    del names[name]
                    self.add_accessor(key, name, binding.value)
