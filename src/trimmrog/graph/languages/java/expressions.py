"""Reading expressions and statements.

Java declares its types, so no assignment is followed. Every local variable is declared inside a
block, which gives it a name apart from those of methods and fields.
"""

from __future__ import annotations

from msgspec.structs import replace
from tree_sitter import Language, Node

from trimmrog.graph.facts import (
    NULL,
    Binds,
    Call,
    Either,
    Expr,
    How,
    Implicit,
    Index,
    Joined,
    Kind,
    Made,
    Member,
    Name,
    Param,
    Parameter,
    Returned,
    Super,
    Text,
    This,
    Typed,
    TypeOf,
    listed,
    without_text,
)
from trimmrog.graph.languages import else_if, handlers
from trimmrog.graph.languages.java.types import OBJECT, TypeReader, array_of, primitive, qualified
from trimmrog.graph.languages.names import dotted
from trimmrog.graph.languages.syntax import child, children, parts

_STRING = Made("String")
_BOOLEAN, _CHAR, _INT, _LONG, _FLOAT, _DOUBLE = (
    Typed(primitive(name)) for name in ("boolean", "char", "int", "long", "float", "double")
)
_SUBJECT = "<subject>"
_MAX_PACKAGE_BYTES = 200


class ExpressionReader(TypeReader):
    on_this = handlers.constant(This())
    on_super = handlers.constant(Super())
    on_null_literal = handlers.constant(NULL)
    on_character_literal = handlers.constant(_CHAR)
    on_true = on_false = handlers.constant(_BOOLEAN)
    on_decimal_integer_literal = on_hex_integer_literal = handlers.by_suffix(_INT, l=_LONG)
    on_octal_integer_literal = on_binary_integer_literal = handlers.by_suffix(_INT, l=_LONG)
    on_decimal_floating_point_literal = handlers.by_suffix(_DOUBLE, f=_FLOAT)
    on_parenthesized_expression = on_unary_expression = TypeReader.visit_first
    on_update_expression = TypeReader.visit_first
    on_ternary_expression = handlers.ternary
    on_array_access = handlers.implicit("index")
    on_block = on_for_statement = on_try_with_resources_statement = on_catch_clause = handlers.block
    on_if_statement = else_if.statement
    on_switch_block = on_switch_rule = handlers.block
    on_break_statement = on_continue_statement = handlers.constant(None)

    def __init__(self, data: bytes, grammar: Language) -> None:
        super().__init__(data, grammar)
        self._subject: Expr | None = None
        """What the innermost `switch` looks at."""
        self.delegating: set[str] = set()
        """The constructors that call another."""

    def anonymous_class(self, base: Expr | None, body: Node) -> Expr:
        raise NotImplementedError

    # Variables

    def variable(
        self,
        name: Node | None,
        type_: Expr | None,
        value: Expr | None = None,
        kind: Binds = Binds.VARIABLE,
    ) -> None:
        if name is not None:
            self.bind_new(self.text(name), kind, value, type_)

    def parameter(self, node: Node) -> tuple[Node | None, Expr | None]:
        """The name and type of a parameter, or of anything that is declared like one."""
        if node.type == "spread_parameter":
            types = [self.visit(each) for each in parts(node)[:-1] if each.type != "modifiers"]
            name = parts(node)[-1].child_by_field_name("name")
            return name, array_of(next(filter(None, types), None))
        type_ = self.with_dimensions(self.visit_field(node, "type"), node)
        return node.child_by_field_name("name"), type_

    def parameters(self, nodes: list[Node]) -> None:
        for at, node in enumerate(n for n in nodes if n.type != "receiver_parameter"):
            name, type_ = (node, None) if node.type == "identifier" else self.parameter(node)
            self.variable(name, type_, None if type_ else Parameter(at), Binds.PARAMETER)
            rest = node.type == "spread_parameter"
            if rest and type(type_) is Index:  # It takes elements, or an array of them.
                type_ = Either((type_.args[0], type_))
            text, marks = self.text(name) if name else "", self.annotations(node)
            self.scope.params += (Param(text, type_, rest=rest, decorators=marks),)

    def on_local_variable_declaration(self, node: Node) -> None:
        self.annotations(node)
        declared = self.visit_field(node, "type")
        for declarator in node.children_by_field_name("declarator"):
            type_ = self.with_dimensions(declared, declarator)
            value = self.expecting(declarator.child_by_field_name("value"), Typed(type_))
            self.variable(declarator.child_by_field_name("name"), type_, value)

    def on_resource(self, node: Node) -> None:
        resource: Expr | None
        if value := node.child_by_field_name("value"):
            name, type_ = self.parameter(node)
            self.variable(name, type_, self.visit(value))
            resource = self.name(self.text(name)) if name else None
        else:
            resource = self.visit_last(node)
        self.implicit(node, Implicit("close", resource))

    def on_catch_formal_parameter(self, node: Node) -> None:
        types = [self.visit(each) for each in children(node, "catch_type")]
        self.variable(node.child_by_field_name("name"), types[0] if types else None)

    def on_type_pattern(self, node: Node) -> None:
        pieces = parts(node)
        if len(pieces) > 1:
            self.variable(pieces[-1], self.visit(pieces[-2]))

    on_record_pattern_component = on_type_pattern

    def on_record_pattern(self, node: Node) -> None:
        name, *others = parts(node)
        if name.type == "identifier":
            self._dotted_type(name)
        for each in others if name.type == "identifier" else parts(node):
            self.visit(each)

    def _dotted_type(self, name: Node) -> Expr | None:
        first, *others = words = self.text(name).split(".")
        self.type_names.add(first)
        return self.mention(name, qualified(words) or dotted(Name(first), others))

    def on_instanceof_expression(self, node: Node) -> Expr:
        self.visit_field(node, "left")
        self.visit_field(node, "pattern")
        self.variable(node.child_by_field_name("name"), self.visit_field(node, "right"))
        return _BOOLEAN

    # Statements

    def on_enhanced_for_statement(self, node: Node) -> None:
        element = Implicit("iterate", self.visit_field(node, "value"))
        self.implicit(node, element)
        with self.new_block():
            self.variable(*self.parameter(node), element)
            self.visit_field(node, "body")

    def on_return_statement(self, node: Node) -> None:
        for each in parts(node):
            value = self.expecting(each, Returned())
            handlers.returned(self, each, value)
            if self.scope.returns is None or isinstance(value, Text | Joined):
                self.result(value)

    def on_labeled_statement(self, node: Node) -> None:
        self.visit(node.children[-1])

    def on_switch_expression(self, node: Node) -> None:
        outer, self._subject = self._subject, self.visit_field(node, "condition")
        self.visit_field(node, "body")
        self._subject = outer

    def on_switch_label(self, node: Node) -> None:
        for each in parts(node):
            if each.type != "identifier":
                self.visit(each)
                continue
            # The constants of an enum are in sight here, ahead of all other names.
            outer = self.key
            with self.new_scope(Kind.FUNCTION) as label:
                with self.in_scope(outer):
                    self.bind_in(label.scope, _SUBJECT, value=self._subject)
                self.scope.stars = (TypeOf(Name(_SUBJECT, (0,))),)
                self.visit(each)

    def on_annotation(self, node: Node) -> Expr | None:
        name = node.child_by_field_name("name")
        if name is None or self.text(name) == "Override":
            return None
        type_ = self._dotted_type(name)
        if (given := node.child_by_field_name("arguments")) is None:
            return type_
        values, keywords = [], []
        for each in parts(given):
            if key := each.child_by_field_name("key"):
                keywords.append(self.text(key))
            self.site(each, Member(Typed(type_), self.text(key) if key else "value", method=True))
            value = each.child_by_field_name("value") if key else each
            is_number = value and value.type == "decimal_integer_literal"
            values.append(
                Text("Long", self.text(value)) if value and is_number else self.visit(value)
            )
        return Call(type_, tuple(values), tuple(keywords))

    on_marker_annotation = on_annotation

    def annotations(self, declaration: Node) -> tuple[Expr | None, ...]:
        found = children(child(declaration, "modifiers"), "annotation", "marker_annotation")
        return tuple(filter(None, map(self.visit, found)))

    # Values

    def on_identifier(self, node: Node) -> Expr:
        return self._used(node, How.PLAIN)

    def _used(self, node: Node, how: int) -> Name:
        text = self.text(node)
        name = self.name(text)
        if name.id == text:
            self.site(node, name, how)
            if text[:1].isupper():
                self.type_names.add(text)
        return name

    def on_string_literal(self, node: Node) -> Expr:
        text = self.text(node)
        quotes = 3 if text.startswith('"""') else 1
        return self.text_literal("String", text[quotes:-quotes].replace('\\"', '"'))

    def on_array_initializer(self, node: Node) -> Expr:
        return listed("_Array", self.visit_all(node))

    on_element_value_array_initializer = on_array_initializer

    def on_class_literal(self, node: Node) -> Expr:
        return Made("Class", (Typed(self.visit(node.children[0])),))

    def on_binary_expression(self, node: Node) -> Expr | None:
        left, right = self.visit_field(node, "left"), self.visit_field(node, "right")
        if self.field_text(node, "operator") in handlers.TESTS:
            return _BOOLEAN
        if _STRING in (without_text(left), without_text(right)):
            mark = node.child_by_field_name("operator") or node
            for value in (left, right):
                if value and without_text(value) != _STRING:
                    self.implicit(mark, Implicit("text", value))
            return handlers.added(left, right, _STRING)
        for widest in (_DOUBLE, _FLOAT, _LONG):
            if widest in (left, right):
                return widest
        if self.field_text(node, "operator") == "+" and left != _CHAR:
            return handlers.added(left, right, handlers.unjoined(left))
        return (
            _INT if left == _CHAR and right in (_CHAR, _INT) else right if left == _CHAR else left
        )

    def on_assignment_expression(self, node: Node) -> Expr | None:
        target = node.children[0]
        read = {"identifier": self._used, "field_access": self._field_used}.get(target.type)
        left = read(target, How.WRITE) if read else self.visit(target)
        sites = len(self.sites)
        value = self.expecting(node.child_by_field_name("right"), left)
        is_put = (
            isinstance(value, Call | Text | Joined) and self.field_text(node, "operator") == "="
        )
        if is_put and sites and self.sites[sites - 1].use is left:
            self.sites[sites - 1] = replace(self.sites[sites - 1], value=value)
        return left

    def on_cast_expression(self, node: Node) -> Expr:
        value = Typed(self.visit_field(node, "type"))
        self.expecting(node.child_by_field_name("value"), value)
        return value

    def on_array_creation_expression(self, node: Node) -> Expr:
        self.visit_children(node)
        marks = node.children_by_field_name("dimensions")
        depth = sum(1 if m.type == "dimensions_expr" else self.text(m).count("[") for m in marks)
        return Typed(array_of(self.visit_field(node, "type"), depth))

    def on_field_access(self, node: Node) -> Expr | None:
        return self._field_used(node, How.PLAIN)

    def _field_used(self, node: Node, how: int) -> Expr | None:
        field = node.children[-1]
        if node.end_byte - node.start_byte < _MAX_PACKAGE_BYTES:
            pieces = self.text(node).split(".")
            # `a.B` is more often a variable's field than a class of a one-word package.
            long = len(pieces) > 2 and pieces[0] != "this" and all(map(str.isidentifier, pieces))
            if long and self.name(pieces[0]).id == pieces[0] and (whole := qualified(pieces)):
                return self.mention(field, whole)
        owner = self.visit_field(node, "object")
        if field.type == "this":
            return Typed(owner)
        return self.refer(field, Member(owner, self.text(field)), how)

    # Calls and functions

    def call(self, name: Node | None, callee: Expr | None, node: Node) -> Call:
        args = self.visit_all(node.child_by_field_name("arguments"))
        call = Call(callee, args, types=self.type_arguments(node))
        return self.call_site(name, call)

    def expecting(self, node: Node | None, context: Expr | None) -> Expr | None:
        value = self.visit(node)
        self.expect(value, context)
        return value

    def expect(self, value: Expr | None, context: Expr | None) -> None:
        super().expect(value, context)
        if type(value) is Either:
            for option in value.options:
                self.expect(option, context)

    def on_method_invocation(self, node: Node) -> Expr | None:
        name, owner = node.child_by_field_name("name"), node.child_by_field_name("object")
        if name is None:
            return None
        text = self.text(name)
        if text in ("super", "this"):  # After other statements; see `_REJECTED`.
            return self._delegate(name, node)
        callee = Member(self.visit(owner), text) if owner else Name(text)
        return self.call(name, callee, node)

    def on_explicit_constructor_invocation(self, node: Node) -> None:
        self.visit_field(node, "object")
        if word := node.child_by_field_name("constructor"):
            self._delegate(word, node)

    def _delegate(self, word: Node, node: Node) -> Call:
        self.delegating.add(self.key)
        return self.call(word, Super() if self.text(word) == "super" else TypeOf(This()), node)

    def on_object_creation_expression(self, node: Node) -> Expr | None:
        name = node.child_by_field_name("type")
        if name is None:
            return None
        arguments: tuple[Expr | None, ...] = ()
        if name.type == "generic_type":
            name, arguments = name.children[0], self.visit_all(name.children[-1])
        if node.children[0].type == "new":
            class_ = self.named_type(name)
        else:
            class_ = Member(self.visit(node.children[0]), self.text(name))
        if arguments:
            class_ = Index(class_, arguments)
        call = self.call(name.children[-1] if name.children else name, class_, node)
        body = node.children[-1]
        return self.anonymous_class(class_, body) if body.type == "class_body" else call

    def on_lambda_expression(self, node: Node) -> Expr:
        with self.new_scope(Kind.FUNCTION) as function, self.new_block():
            if head := node.child_by_field_name("parameters"):
                self.parameters([head] if head.type == "identifier" else parts(head))
            if value := self.expecting(node.child_by_field_name("body"), Returned()):
                self.result(value)
        return function

    def on_method_reference(self, node: Node) -> Expr | None:
        owner, name = self.visit(node.children[0]), node.children[-1]
        if name.type == "new":
            return self.bare_scope(Kind.FUNCTION, "", [Param("", rest=True)], owner or OBJECT)
        method = Member(owner, self.text(name), method=True)
        self.site(name, method)
        return method
