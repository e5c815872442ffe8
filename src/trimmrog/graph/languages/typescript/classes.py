"""Whatever has members: classes, interfaces, object types and literals, and enums."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

from tree_sitter import Node

from trimmrog.graph.facts import (
    TOP,
    Binds,
    Call,
    Expected,
    Expr,
    Flag,
    How,
    Implicit,
    Imported,
    Index,
    Inline,
    Kind,
    Made,
    Member,
    Name,
    Narrowed,
    Param,
    Tag,
    This,
    Typed,
    TypeOf,
    last_name,
    static_name,
)
from trimmrog.graph.languages import handlers
from trimmrog.graph.languages.syntax import parts
from trimmrog.graph.languages.typescript.functions import (
    FUNCTIONS,
    LAMBDAS,
    FunctionReader,
)
from trimmrog.graph.languages.typescript.reader import (
    ANY_MEMBER,
    CALL,
    ELEMENT,
    THIS,
    Holder,
    Naming,
    either,
    first,
    unwrapped,
)
from trimmrog.graph.model import SymbolKind

MAX_TAG_POSITION = 3
"""A literal's tag is looked for among this many of its first properties."""
_METHODS = ("method_definition", "method_signature", "abstract_method_signature")
_FIELDS = ("public_field_definition", "field_definition", "property_signature")
_MADE_OF = frozenset(
    f"{shape}_type" for shape in ("union", "intersection", "parenthesized", "array", "generic")
) | {"type_annotation", "type_arguments"}
_WRAPPER = re.compile(
    rb"(?:\w+\.)?(?:memo|forwardRef|useCallback|observer|debounce|throttle|memoize"
    rb"|once|with[A-Z]\w*|promisify|deprecate(?:\.function)?)"
)
"""Names that, by custom, give back a function which does what their first argument does."""
_CURRIED = re.compile(rb"(?:\w+\.)?(?:connect|compose|inject|reduxForm|graphql|with[A-Z]\w*)")
"""Those that give such a wrapper, as in `connect(select)(Basket)`."""
_KEEPERS = ("Object.freeze", "Object.seal", "reactive")
_WRAPPABLE = (*LAMBDAS, "identifier", "member_expression")
_LOADER = re.compile(r"(?:\w+\.)?(?:lazy|dynamic|loadable|defineAsyncComponent)")
"""Those that stand for the component which their first argument loads."""


def from_inside(value: Expr | None) -> Expr | None:
    """A simple value, as an inner scope would refer to it."""
    if type(value) is Member:
        return Member(from_inside(value.owner), value.name)
    if type(value) is Call:
        return Call(from_inside(value.callee), spread=True)
    if type(value) is Typed:
        return Typed(from_inside(value.type))
    if type(value) is Name:
        return Name(value.id)
    return value if type(value) in (This, Imported, Inline) else None


def _mixed_in(base: Expr | None) -> Iterator[Expr | None]:
    """The classes that a mixin is given, as in `class Button extends Focusable(Widget)`."""
    for argument in base.args if type(base) is Call else ():
        if type(argument) is Call or last_name(argument)[:1].isupper():
            yield argument
            yield from _mixed_in(argument)


class ClassReader(FunctionReader):
    def definition(self, node: Node, naming: Naming, flags: int = 0) -> tuple[Binds, Expr | None]:
        """Read a value that is being named. A function or class becomes a definition by it."""
        inner = unwrapped(node)
        shape = inner.type
        if inner.id in self.read_ahead:
            return Binds.CLASS, self.read_ahead[inner.id]
        if shape in FUNCTIONS:
            return Binds.FUNCTION, self.function(inner, naming, flags)
        if shape == "class":
            return Binds.CLASS, self.class_(inner, naming)
        if shape == "object" and (
            node.type != "as_expression" or self.text(node).endswith("const")
        ):
            self.outline_literal(inner, naming)
            value = self.object_literal(inner, naming.name)
            if node.type == "satisfies_expression":
                self.expect(value, Typed(self.visit_type(parts(node)[-1])))
            return Binds.VARIABLE, value
        if wrapped := self._wrapped(inner):
            self.namings[wrapped.id] = naming
            made = core = self.visit(inner)
            while type(core) is Call and core.args:
                core = core.args[0]
            return Binds.VARIABLE, either(core, made)
        if shape == "call_expression" and _LOADER.fullmatch(self.field_text(inner, "function")):
            made = self.visit(inner)
            loaded = (
                Implicit("await", Call(made.args[0])) if type(made) is Call and made.args else None
            )
            return Binds.VARIABLE, either(Member(loaded, "default"), loaded, made)
        self.literal_names.setdefault(inner.id, naming.name)
        while within := self._handed_on(inner):
            self.literal_names[(inner := unwrapped(within)).id] = naming.name
        if node.type != "as_expression":
            self.outline_literal(inner, naming)
        return Binds.VARIABLE, self.visit(node)

    def _handed_on(self, node: Node) -> Node | None:
        """The part of an expression whose value is that of the whole."""
        if node.type == "call_expression" and self.field_text(node, "function") in _KEEPERS:
            return first(node.child_by_field_name("arguments") or node)
        return node.child_by_field_name("right") if node.type == "assignment_expression" else None

    def outline_literal(self, node: Node, naming: Naming) -> None:
        """Let an object's properties be symbols, if its name is one and no type declares them."""
        if not naming.typed and self.is_outlined(self.key):
            self.named_literals.add(node.id)

    def new_object(self, node: Node, name: str = "") -> Inline:
        made = self.bare_scope(Kind.OBJECT, self.literal_names.get(node.id, name))
        if node.id in self.named_literals:
            self.outlined.add(made.scope)
        return made

    def _wrapped(self, node: Node) -> Node | None:
        """The function inside one or more wrappers."""
        inner: Node | None = node
        while inner and inner.type == "call_expression":
            callee, arguments = (inner.child_by_field_name(f) for f in ("function", "arguments"))
            names = _WRAPPER
            if callee and callee.type == "call_expression":
                callee, names = callee.child_by_field_name("function"), _CURRIED
            if not callee or not names.fullmatch(self.data, callee.start_byte, callee.end_byte):
                return None
            inner = first(arguments) if arguments and arguments.type == "arguments" else None
        return inner if inner and inner != node and inner.type in _WRAPPABLE else None

    def class_(self, node: Node, naming: Naming | None = None) -> Inline:
        """Read a class or an interface."""
        name, body = node.child_by_field_name("name"), node.child_by_field_name("body")
        if naming is None and name:
            naming = Naming(self.text(name), name, node)
        interface = node.type == "interface_declaration"
        flags = Flag.INTERFACE | Flag.ERASED if interface else 0
        with self.new_scope(Kind.CLASS, naming.name if naming else "", flags) as class_:
            if naming:
                kind: SymbolKind = "interface" if interface else "class"
                self.define(kind, naming.token, naming.whole, body, naming.public)
                self._name_class(node, class_)
            outer = self.this, self.this_class
            self.this, self.this_class = THIS, class_.scope
            self.type_parameters(node)
            around = naming.whole.children if naming and naming.whole != node else []
            self.scope.decorators = self.decorators([*around, *node.children])
            for child in node.named_children:
                if child.type == "extends_type_clause":
                    self.scope.bases = tuple([self.visit_type(base) for base in parts(child)])
                elif child.type == "class_heritage":
                    self.scope.bases = tuple(
                        [base for clause in parts(child) for base in self._bases(clause)]
                    )
            self.members(body)
            self.this, self.this_class = outer
        return class_

    on_class = class_

    def _name_class(self, node: Node, class_: Inline) -> None:
        """Let a class's own methods add to it, as a lazy `Registry.instance = ...` does."""
        if name := node.child_by_field_name("name"):
            home = self.scopes[class_.scope].parent or TOP
            self.holders[home, self.type_name(self.text(name)).id] = Holder(class_.scope, True)

    def part_statics(self) -> None:
        """Move aside the static methods of every class, as its instances lack them."""
        for scope in self.scopes.values():
            for name, bindings in list(scope.names.items()) if scope.kind is Kind.CLASS else ():
                static = [
                    binding
                    for binding in bindings
                    if type(binding.value) is Inline
                    and self.scopes[binding.value.scope].flags & Flag.STATIC
                ]
                if static:
                    scope.names[static_name(name)] = static
                    scope.names[name] = [binding for binding in bindings if binding not in static]
                    if not scope.names[name]:
                        del scope.names[name]

    def _bases(self, clause: Node) -> list[Expr | None]:
        if clause.type == "implements_clause":
            return [self.visit_type(base) for base in parts(clause)]
        base = self.visit(clause.child_by_field_name("value") or clause)
        arguments = self.type_arguments(clause)
        return [Index(base, arguments) if arguments else base, *_mixed_in(base)]

    def constructor_function(self, node: Node, naming: Naming) -> Inline:
        """Read a function that is used with `new`, as a class with that constructor."""
        with self.new_scope(Kind.CLASS, naming.name) as class_:
            self.define("class", naming.token, naming.whole, node.child_by_field_name("body"))
            inner = naming._replace(name="constructor", kind="constructor")
            self.bind("constructor", Binds.FUNCTION, self.function(node, inner, Flag.CONSTRUCTOR))
        return class_

    def members(self, body: Node | None) -> None:
        """Read the members of the current scope."""
        beside: list[Node] = []
        for member in parts(body):
            shape = member.type
            if shape == "decorator":
                beside.append(member)
                continue
            if shape in _METHODS:
                self._method(member, beside)
            elif shape in _FIELDS:
                self._field(member)
            elif shape in ("call_signature", "construct_signature"):
                self.hoist(CALL, Binds.FUNCTION, self.function(member))
            elif shape == "index_signature":
                held = self.visit_type(member.child_by_field_name("type"))
                keys = member.child_by_field_name("index_type")
                self.visit_type(keys or (parts(member)[0].child_by_field_name("type")))
                for name in (
                    (ELEMENT,) if keys and self.text(keys) == "number" else (ELEMENT, ANY_MEMBER)
                ):
                    self.hoist(name, Binds.VARIABLE, None, held)
            elif shape == "class_static_block" and (block := member.child_by_field_name("body")):
                with self.new_scope(Kind.FUNCTION, "", Flag.STATIC):
                    self.statements(block)
            else:
                self.visit(member)
            beside = []

    def _key_name(self, token: Node) -> str:
        if token.type == "computed_property_name":
            self.visit(token)
        return self.member_name(token)

    def _modifiers(self, member: Node, name: Node) -> set[str]:
        """The modifiers before a member's name."""
        marks = set()
        for child in member.children if member.start_byte < name.start_byte else ():
            if child == name:
                break
            if child.type != "decorator":
                marks.update(self.text(child).split())
        if name.type == "private_property_identifier":
            marks.add("private")
        return marks

    def _method(self, node: Node, beside: Sequence[Node] = ()) -> None:
        """Read a method. One grammar keeps its decorators `beside` it, and one inside."""
        token = node.child_by_field_name("name")
        if token is None:
            return
        since = len(self.sites)
        decorators = self.decorators([*beside, *node.children])
        name, marks = self._key_name(token), self._modifiers(node, token)
        constructs = name == "constructor" and self.scope.kind is Kind.CLASS
        flags = Flag.CONSTRUCTOR if constructs else Flag.STATIC if "static" in marks else 0
        public = "private" not in marks
        naming = Naming(name, token, node, "constructor" if constructs else "method", public)
        method = self.function(node, naming, flags)
        self.scopes[method.scope].decorators = decorators
        self.credit(since, method.scope)
        if beside:
            self.begin_at(method.scope, beside[0])
        if "get" in marks or "set" in marks:
            self.add_accessor(self.key, name, method, sets="set" in marks)
        else:
            self.hoist(name, Binds.FUNCTION, method)
            if node.type == "method_definition" and self.scope.kind is Kind.OBJECT:
                self.expect(method, Member(Expected(self.key), name))
                self.fill(self.key, token, name)

    def add_accessor(self, key: str, name: str, method: Inline, sets: bool = False) -> None:
        with self.in_scope(key):
            if not sets:
                self.hoist(name, Binds.VARIABLE, Call(method))
            self.accessor(name, method.scope, sets=sets)

    def fill(self, key: str, token: Node, name: str, value: Expr | None = None) -> None:
        """Record that a literal's key sets the property of the type that is expected of it."""
        if self.typed:
            function = handlers.any_function([value])
            self.site(token, Member(self._wanted(key), name), How.KEY, function)

    def _wanted(self, key: str) -> Expr:
        """What is expected of a literal, as far as its own tags leave it open."""
        wanted: Expr = Expected(key)
        for tag in self.tags.get(key, ()):
            wanted = Narrowed(wanted, tag)
        return wanted

    def _note_tags(self, literal: Node, key: str) -> None:
        for part in literal.named_children[:MAX_TAG_POSITION] if self.typed else ():
            value = part.child_by_field_name("value")
            if value and (tag := self.tag_value(unwrapped(value))):
                self.tags.setdefault(key, []).append(Tag(self.field_text(part, "key"), tag))

    def _field(self, node: Node) -> None:
        token = node.child_by_field_name("name") or node.child_by_field_name("property")
        if token is None:
            return
        name, marks = self._key_name(token), self._modifiers(node, token)
        decorators, declared = self.decorators(node.children), node.child_by_field_name("type")
        if declared and self.is_outlined(self.key):
            self.outline_type(declared, name)
        type_ = self.visit_type(declared)
        type_ = type_ or self.comment_type(self.documented_types(node).get("@type"))
        kind, value = Binds.VARIABLE, None
        naming = Naming(name, token, node, "method", "private" not in marks, type_ is not None)
        if initial := node.child_by_field_name("value"):
            kind, value = self.definition(initial, naming, Flag.STATIC if "static" in marks else 0)
            self.expect(value, type_ and Typed(type_))
        naming = naming._replace(name=(name := self._apart(name, "static" in marks)))
        self.hoist(name, Binds.VARIABLE if kind is Binds.CLASS else kind, value, type_)
        self.decorate(name, decorators)
        is_field = node.type != "property_signature"
        if not is_field and name != "children":  # An element's are not among its attributes.
            self.scope.fields += (Param(name, optional=any(c.type == "?" for c in node.children)),)
        self.define_data(
            self.key, naming._replace(kind="field" if is_field else "property"), initial
        )

    def _apart(self, name: str, static: bool) -> str:
        """What a field is bound as. A static one makes way for a namesake on the instances."""
        names, was_static = self.scope.names, (self.key, name) in self.static_fields
        if static and name in names:
            return name if was_static else static_name(name)
        if static:
            self.static_fields.add((self.key, name))
        elif was_static and static_name(name) not in names:
            names[static_name(name)] = names.pop(name)
        return name

    def outline_type(self, node: Node | None, name: str = "") -> None:
        """Let the properties of the object types that a named type is made of be symbols."""
        pending = [node] if node else []
        for each in pending:
            if each.type == "object_type":
                self.named_literals.add(each.id)
                self.literal_names[each.id] = name
            elif each.type in _MADE_OF:
                pending += each.named_children

    def as_type_object_type(self, node: Node) -> Expr | None:
        only = first(node) if node.named_child_count == 1 else None
        clause = first(only) if only and only.type == "index_signature" else None
        if only and clause and clause.type == "mapped_type_clause":
            keys, held = clause.child_by_field_name("type"), only.child_by_field_name("type")
            source = first(keys) if keys and keys.type == "index_type_query" else None
            if source and held and f"{self.text(source)}[" in self.text(held):
                self.visit_type(held)
                return self.visit_type(source)  # It has the members of what it is mapped from.
        with self.in_scope((made := self.new_object(node)).scope):
            self.members(node)
        return made

    def object_literal(self, node: Node, name: str = "") -> Inline:
        made = self.new_object(node, name)
        self.add_properties(node, made.scope)
        return made

    on_object = object_literal

    def add_properties(self, literal: Node, key: str) -> None:
        """Bind the properties of an object literal in a scope just inside the current one."""
        self._note_tags(literal, key)
        for part in literal.named_children:
            shape = part.type
            if shape == "pair":
                token, value = part.child_by_field_name("key"), part.child_by_field_name("value")
                if token and value:
                    naming = Naming(self._key_name(token), token, part, "method")
                    self.add_member(key, value, naming)
                    self.define_data(key, naming._replace(kind="property"), value)
                    bound = self.scopes[key].names.get(naming.name)
                    self.fill(key, token, naming.name, bound[-1].value if bound else None)
            elif shape == "shorthand_property_identifier":
                self.bind_in(key, self.text(part), value=(named := self.visit(part)))
                self.fill(key, part, self.text(part), named)
            elif shape == "method_definition":
                with self.in_scope(key):
                    self._method(part)
            elif shape == "spread_element":
                self.scopes[key].flags |= Flag.INCOMPLETE
                spread = self.visit(first(part))
                self.expect(spread, self._wanted(key))
                if spread is not None and (flowless := from_inside(spread)):
                    self.scopes[key].bases = (TypeOf(flowless), *self.scopes[key].bases)
            else:
                self.visit(part)

    def is_definition(self, node: Node) -> bool:
        """Is this a value that takes the name which it is given?"""
        node = self._wrapped(unwrapped(node)) or unwrapped(node)
        return node.type in (*FUNCTIONS, "object", "class")

    def add_member(self, key: str, node: Node, naming: Naming, flags: int = 0) -> Expr | None:
        """Give a member to a scope just inside the current one."""
        if not self.is_definition(node):
            value = self.visit(node)  # Read outside, where the flow of assignments is known.
            self.expect(value, Member(self._wanted(key), naming.name))
            self.bind_in(key, naming.name, value=value)
            return value
        if not self.descend():
            return None
        with self.in_scope(key):
            kind, value = self.definition(node, naming, flags)
            self.expect(value, Member(self._wanted(key), naming.name))
            self.hoist(naming.name, Binds.VARIABLE if kind is Binds.CLASS else kind, value)
        self.depth -= 1
        return value

    def enum(self, node: Node, naming: Naming) -> Inline:
        body = node.child_by_field_name("body")
        with self.new_scope(Kind.CLASS, naming.name) as class_:
            self.define("type", naming.token, naming.whole, body)
            for member in parts(body):
                value = self.visit_field(member, "value") or Made("Number")
                token = member.child_by_field_name("name") or member
                self.hoist(name := self.member_name(token), Binds.VARIABLE, value)
                self.define_data(self.key, Naming(name, token, member, "enum-member"))
        return class_
