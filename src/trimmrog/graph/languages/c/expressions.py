"""Types and expressions. A pointer, a reference or an array is typed as what it holds."""

from __future__ import annotations

from tree_sitter import Language, Node

from trimmrog.graph.facts import (
    Builtin,
    Call,
    Expr,
    Implicit,
    Imported,
    Index,
    Made,
    Member,
    This,
    Typed,
    TypeOf,
)
from trimmrog.graph.facts.builder import MAX_NESTING
from trimmrog.graph.facts.walker import Walker
from trimmrog.graph.languages import handlers
from trimmrog.graph.languages.c.linkage import GLOBAL
from trimmrog.graph.languages.syntax import code_in

_CASTS = ("static_cast", "dynamic_cast", "reinterpret_cast", "const_cast")
_FACTORIES = {"make_unique": "unique_ptr", "make_shared": "shared_ptr"}
_TEMPLATES = ("template_type", "template_function", "template_method")
_PRIMITIVES = {"float": "_real", "double": "_real", "bool": "_bool", "char": "_char", "void": ""}


def path_of(node: Node) -> list[Node]:
    """The parts of `a::b<T>::c`."""
    parts = []
    while node.type in ("qualified_identifier", "dependent_name", "dependent_type"):
        if scope := node.child_by_field_name("scope"):
            parts.append(scope)
        inner = code_in(node)
        if not inner:
            break
        node = inner[-1]
    return [*parts[:MAX_NESTING], node]


class ExpressionReader(Walker):
    code_in = staticmethod(code_in)

    on_this = handlers.constant(This())
    on_string_literal = on_concatenated_string = handlers.constant(Made("_char"))
    on_raw_string_literal = on_char_literal = handlers.constant(Made("_char"))
    on_true = on_false = handlers.constant(Made("_bool"))
    on_type_descriptor = handlers.inside("type")
    on_parenthesized_expression = on_comma_expression = Walker.visit_last
    on_update_expression = Walker.visit_last
    on_binary_expression = handlers.binary(Made("_bool"))
    on_conditional_expression = handlers.ternary
    on_subscript_expression = handlers.implicit("subscript")
    on_cast_expression = handlers.cast("value", "type")

    def __init__(self, data: bytes, grammar: Language, is_c: bool) -> None:
        super().__init__(data, grammar)
        self.is_c = is_c

    def word(self, node: Node) -> str:
        """A name without its template arguments."""
        named = node.child_by_field_name("name") if node.type in _TEMPLATES else node
        if node.type == "operator_cast":
            return "operator " + "".join(self.text(node)[8:].partition("(")[0].split())
        return "".join(self.text(named or node).split())

    def template_arguments(self, node: Node) -> tuple[Expr | None, ...]:
        return (
            self.visit_all(node.child_by_field_name("arguments")) if node.type in _TEMPLATES else ()
        )

    def named(self, node: Node, is_type: bool = False) -> tuple[Expr, Node]:
        """What a name, qualified or not, refers to, and its last part."""
        parts = path_of(node)
        rooted = self.data.startswith(b"::", node.start_byte)
        standard = len(parts) > 1 and self.word(parts[0]) == "std"
        found: Expr | None = Imported(GLOBAL) if rooted and not standard else None
        for part in parts[standard:]:
            word = self.word(part)
            if found:
                found = Member(found, word)
            elif standard:
                found = Builtin(word)
            else:
                found = self.type_name(word) if is_type or len(parts) > 1 else self.name(word)
            if (is_type or part is not parts[-1]) and part.type in _TEMPLATES:
                self.site(part, found)
                found = Index(found, self.template_arguments(part))
        assert found
        return found, parts[-1]

    def _mention(self, node: Node, is_type: bool) -> Expr:
        found, last = self.named(node, is_type)
        if not isinstance(found, Builtin | Index) and not getattr(found, "flow", ()):
            self.site(last, found)
        return found

    def on_identifier(self, node: Node) -> Expr:
        return self._mention(node, False)

    def on_type_identifier(self, node: Node) -> Expr:
        return self._mention(node, True)

    on_template_type = on_dependent_type = on_type_identifier
    on_template_function = on_identifier

    def on_qualified_identifier(self, node: Node) -> Expr:
        return self._mention(node, path_of(node)[-1].type in ("type_identifier", "template_type"))

    def on_primitive_type(self, node: Node) -> Expr | None:
        name = _PRIMITIVES.get(self.text(node), "_integer")
        return Builtin(name) if name else None

    on_sized_type_specifier = on_primitive_type

    def on_decltype(self, node: Node) -> Expr:
        return TypeOf(self.visit_last(node))

    def on_number_literal(self, node: Node) -> Expr:
        return Made("_real" if "." in self.text(node) else "_integer")

    def on_assignment_expression(self, node: Node) -> Expr | None:
        self.visit_field(node, "right")
        return self.visit_field(node, "left")

    def on_pointer_expression(self, node: Node) -> Expr | None:
        value = self.visit_field(node, "argument")
        return Implicit("star", value) if self.data[node.start_byte] == ord("*") else value

    def on_compound_literal_expression(self, node: Node) -> Expr | None:
        if self.data[node.start_byte] == ord("("):
            return self.on_cast_expression(node)
        return self.construct(node.child_by_field_name("type"), node.child_by_field_name("value"))

    def on_new_expression(self, node: Node) -> Expr | None:
        self.visit_field(node, "placement")
        self.visit_field(node, "declarator")
        kind = node.child_by_field_name("type")
        return self.construct(kind, node.child_by_field_name("arguments"))

    def construct(self, kind: Node | None, arguments: Node | None) -> Expr | None:
        made, args = self.visit(kind), self.visit_all(arguments)
        if kind and made:
            self.site(kind, Call(made, args))
        return Typed(made)

    def on_field_expression(self, node: Node) -> Expr | None:
        owner, field = self.visit_field(node, "argument"), node.child_by_field_name("field")
        if field is None:
            return None
        if field.type == "qualified_identifier":
            return self.named(field)[0]
        if (
            self.field_text(node, "operator") == "->"
            and not self.is_c
            and not isinstance(owner, This)
        ):
            owner = Implicit("arrow", owner)
        return Member(owner, self.word(path_of(field)[-1]))

    def on_call_expression(self, node: Node) -> Expr | None:
        function = node.child_by_field_name("function")
        while function and function.type == "parenthesized_expression":
            function = next(reversed(code_in(function)), None)
        if function is None:
            return None
        callee: Expr | None
        if function.type in ("identifier", "qualified_identifier", "template_function"):
            callee, last = self.named(function)
        else:
            callee = self.visit(function)
            last = path_of(function.child_by_field_name("field") or function)[-1]
        types = self.template_arguments(last)
        args = self.visit_all(node.child_by_field_name("arguments"))
        if function.type == "primitive_type":
            return Typed(callee)
        if types and (word := self.word(last)) in _CASTS:
            return Typed(types[0])
        if types and word in _FACTORIES:
            self.site(last, Call(types[0], args))
            return Made(_FACTORIES[word], (Typed(types[0]),))
        call = Call(callee, args, types=types)
        self.site(last, call)
        return call
