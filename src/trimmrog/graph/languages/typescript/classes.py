"""Whatever has members: classes, interfaces, object types and literals, and enums."""

from __future__ import annotations

import re

from tree_sitter import Node

from trimmrog.graph.facts import (
    Binds,
    Call,
    Expected,
    Expr,
    Flag,
    Index,
    Inline,
    Kind,
    Made,
    Member,
    Name,
    Typed,
    TypeOf,
    static_name,
)
from trimmrog.graph.facts.builder import MAX_NESTING
from trimmrog.graph.languages.syntax import parts
from trimmrog.graph.languages.typescript import typings
from trimmrog.graph.languages.typescript.functions import LAMBDAS, function, statements
from trimmrog.graph.languages.typescript.reader import (
    ANY_MEMBER,
    CALL,
    ELEMENT,
    THIS,
    Naming,
    Reader,
    either,
    first,
    unwrapped,
)
from trimmrog.graph.model import SymbolKind

_METHODS = ("method_definition", "method_signature", "abstract_method_signature")
_FIELDS = ("public_field_definition", "field_definition", "property_signature")
_WRAPPER = re.compile(
    rb"(?:\w+\.)?(?:memo|forwardRef|useCallback|observer|debounce|throttle|memoize"
    rb"|once|with[A-Z]\w*)"
)
"""Names that, by custom, give back a function which does what their first argument does."""


def definition(w: Reader, node: Node, naming: Naming, flags: int = 0) -> tuple[Binds, Expr | None]:
    """Read a value that is being given a name. A function or class becomes a definition by it."""
    inner = unwrapped(node)
    shape = inner.type
    if shape in LAMBDAS:
        return Binds.FUNCTION, function(w, inner, naming, flags)
    if shape == "class":
        return Binds.CLASS, class_(w, inner, naming)
    if shape == "object" and (node.type != "as_expression" or w.text(node).endswith("const")):
        value = object_literal(w, inner, naming.name)
        if node.type == "satisfies_expression":
            w.expect(value, Typed(w.read_type(parts(node)[-1])))
        return Binds.VARIABLE, value
    if shape == "call_expression" and (wrapped := _wrapped(w, inner)):
        w.namings[wrapped.id] = naming
        made = w.visit(inner)
        return Binds.VARIABLE, either(made.args[0], made) if type(made) is Call else made
    while inner.type == "assignment_expression":
        inner = inner.child_by_field_name("right") or inner.children[0]
        w.literal_names[inner.id] = naming.name
    return Binds.VARIABLE, w.passed(node)


def _wrapped(w: Reader, call: Node) -> Node | None:
    callee = call.child_by_field_name("function")
    if callee is None or not _WRAPPER.fullmatch(w.data, callee.start_byte, callee.end_byte):
        return None
    arguments = call.child_by_field_name("arguments")
    wrapped = first(arguments) if arguments and arguments.type == "arguments" else None
    return wrapped if wrapped and wrapped.type in (*LAMBDAS, "identifier") else None


def class_(w: Reader, node: Node, naming: Naming | None = None) -> Inline:
    """Read a class or an interface."""
    name, body = node.child_by_field_name("name"), node.child_by_field_name("body")
    if naming is None and name:
        naming = Naming(w.text(name), name, node)
    interface = node.type == "interface_declaration"
    flags = Flag.INTERFACE | Flag.ERASED if interface else 0
    key = w.open(Kind.CLASS, naming.name if naming else "", flags)
    if naming:
        kind: SymbolKind = "interface" if interface else "class"
        w.define(kind, naming.token, naming.whole, body, naming.public)
    outer = w.this, w.this_class
    w.this, w.this_class = THIS, key
    typings.type_parameters(w, node)
    for child in node.named_children:
        if child.type == "decorator":
            w.visit(child)
        elif child.type == "extends_type_clause":
            w.scope.bases = tuple([w.read_type(base) for base in parts(child)])
        elif child.type == "class_heritage":
            w.scope.bases = tuple([base for clause in parts(child) for base in _bases(w, clause)])
    members(w, body)
    _part_statics(w)
    w.this, w.this_class = outer
    w.close()
    return Inline(key)


def _part_statics(w: Reader) -> None:
    """Move aside the static methods that have a namesake on the instances."""
    names = w.scope.names
    for name, bindings in list(names.items()):
        static = [
            binding
            for binding in bindings
            if type(binding.value) is Inline and w.scopes[binding.value.scope].flags & Flag.STATIC
        ]
        if 0 < len(static) < len(bindings):
            names[static_name(name)] = static
            names[name] = [binding for binding in bindings if binding not in static]


def _bases(w: Reader, clause: Node) -> list[Expr | None]:
    if clause.type == "implements_clause":
        return [w.read_type(base) for base in parts(clause)]
    base = w.visit(clause.child_by_field_name("value") or clause)
    arguments = typings.type_arguments(w, clause)
    return [Index(base, arguments) if arguments else base]


def constructor_function(w: Reader, node: Node, naming: Naming) -> Inline:
    """Read a function that is used with `new`, as a class with that constructor."""
    key = w.open(Kind.CLASS, naming.name)
    w.define("class", naming.token, naming.whole, node.child_by_field_name("body"))
    inner = naming._replace(name="constructor", kind="constructor")
    w.bind("constructor", Binds.FUNCTION, function(w, node, inner, Flag.CONSTRUCTOR))
    w.close()
    return Inline(key)


def members(w: Reader, body: Node | None) -> None:
    """Read the members of the current scope."""
    decorator = None
    for member in parts(body):
        shape = member.type
        if shape in _METHODS:
            method = _method(w, member)
            if method and decorator:
                w.begin_at(method.scope, decorator)
        elif shape in _FIELDS:
            _field(w, member)
        elif shape in ("call_signature", "construct_signature"):
            w.hoist(CALL, Binds.FUNCTION, function(w, member))
        elif shape == "index_signature":
            held = w.read_type(member.child_by_field_name("type"))
            keys = member.child_by_field_name("index_type")
            for name in (ELEMENT,) if keys and w.text(keys) == "number" else (ELEMENT, ANY_MEMBER):
                w.hoist(name, Binds.VARIABLE, None, held)
        elif shape == "class_static_block" and (block := member.child_by_field_name("body")):
            w.open(Kind.FUNCTION, "", Flag.STATIC)
            statements(w, block)
            w.close()
        else:
            w.visit(member)
        decorator = (decorator or member) if shape == "decorator" else None


def _marks(w: Reader, member: Node, name: Node) -> set[str]:
    """The modifiers before a member's name. Its decorators are read on the way."""
    marks = set()
    for child in member.children if member.start_byte < name.start_byte else ():
        if child == name:
            break
        if child.type == "decorator":
            w.visit(child)
        else:
            marks.update(w.text(child).split())
    if name.type == "private_property_identifier":
        marks.add("private")
    return marks


def _method(w: Reader, node: Node) -> Inline | None:
    token = node.child_by_field_name("name")
    if token is None:
        return None
    name, marks = w.member_name(token), _marks(w, node, token)
    constructs = name == "constructor" and w.scope.kind is Kind.CLASS
    flags = Flag.CONSTRUCTOR if constructs else Flag.STATIC if "static" in marks else 0
    public = "private" not in marks
    naming = Naming(name, token, node, "constructor" if constructs else "method", public)
    method = function(w, node, naming, flags)
    if "get" in marks:
        w.hoist(name, Binds.VARIABLE, Call(method))
    elif "set" not in marks:
        w.hoist(name, Binds.FUNCTION, method)
        if node.type == "method_definition" and w.scope.kind is Kind.OBJECT:
            w.expect(method, Member(Expected(w.key), name))
    return method


def _field(w: Reader, node: Node) -> None:
    token = node.child_by_field_name("name") or node.child_by_field_name("property")
    if token is None:
        return
    name, marks = w.member_name(token), _marks(w, node, token)
    type_ = w.read_type(node.child_by_field_name("type"))
    type_ = type_ or typings.from_comment(w, typings.documented(w, node).get("@type"))
    kind, value = Binds.VARIABLE, None
    if initial := node.child_by_field_name("value"):
        naming = Naming(name, token, node, "method", "private" not in marks)
        kind, value = definition(w, initial, naming, Flag.STATIC if "static" in marks else 0)
        w.expect(value, type_ and Typed(type_))
    w.hoist(name, Binds.VARIABLE if kind is Binds.CLASS else kind, value, type_)


def object_type(w: Reader, node: Node) -> Expr | None:
    only = first(node) if node.named_child_count == 1 else None
    clause = first(only) if only and only.type == "index_signature" else None
    if only and clause and clause.type == "mapped_type_clause":
        keys, held = clause.child_by_field_name("type"), only.child_by_field_name("type")
        source = first(keys) if keys and keys.type == "index_type_query" else None
        if source and held and f"{w.text(source)}[" in w.text(held):
            return w.read_type(source)  # It has the members of the type that it is mapped from.
    key = w.open(Kind.OBJECT)
    members(w, node)
    w.close()
    return Inline(key)


def object_literal(w: Reader, node: Node, name: str = "") -> Inline:
    key = w.open(Kind.OBJECT, w.literal_names.get(node.id, name))
    w.close()
    add_properties(w, node, key)
    return Inline(key)


def add_properties(w: Reader, literal: Node, key: str) -> None:
    """Bind the properties of an object literal in a scope just inside the current one."""
    for part in literal.named_children:
        shape = part.type
        if shape == "pair":
            token, value = part.child_by_field_name("key"), part.child_by_field_name("value")
            if token and value:
                if token.type == "computed_property_name":
                    w.visit(token)
                add_member(w, key, value, Naming(w.member_name(token), token, part, "method"))
        elif shape == "shorthand_property_identifier":
            w.bind_in(key, w.text(part), value=w.passed(part))
        elif shape == "method_definition":
            w.enter(key)
            _method(w, part)
            w.close()
        elif shape == "spread_element":
            spread = w.visit(first(part))
            if spread is not None and (flowless := from_inside(spread)):
                w.scopes[key].bases = (TypeOf(flowless), *w.scopes[key].bases)
        else:
            w.visit(part)


def from_inside(value: Expr | None) -> Expr | None:
    """A simple value, as an inner scope would refer to it."""
    if type(value) is Member:
        return Member(from_inside(value.owner), value.name)
    if type(value) is Call:
        return Call(from_inside(value.callee), spread=True)
    return Name(value.id) if type(value) is Name else value if value == THIS else None


def add_member(w: Reader, key: str, node: Node, naming: Naming, flags: int = 0) -> Expr | None:
    """Give a member to a scope just inside the current one."""
    if unwrapped(node).type not in (*LAMBDAS, "object", "class"):
        value = w.passed(node)  # Read outside, where the flow of assignments is known.
        w.expect(value, Member(Expected(key), naming.name))
        w.bind_in(key, naming.name, value=value)
        return value
    if w.depth >= MAX_NESTING:
        w.partial = True
        return None
    w.depth += 1
    w.enter(key)
    kind, value = definition(w, node, naming, flags)
    w.expect(value, Member(Expected(key), naming.name))
    w.hoist(naming.name, Binds.VARIABLE if kind is Binds.CLASS else kind, value)
    w.close()
    w.depth -= 1
    return value


def enum(w: Reader, node: Node, naming: Naming) -> Inline:
    body = node.child_by_field_name("body")
    key = w.open(Kind.CLASS, naming.name)
    w.define("type", naming.token, naming.whole, body)
    for member in parts(body):
        value = w.visit_field(member, "value") or Made("Number")
        w.hoist(w.member_name(member.child_by_field_name("name") or member), Binds.VARIABLE, value)
    w.close()
    return Inline(key)
