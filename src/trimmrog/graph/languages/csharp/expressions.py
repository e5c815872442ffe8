"""Expressions: calls, lambdas, object creation and literals."""

from __future__ import annotations

from tree_sitter import Node

from trimmrog.graph.facts import (
    NULL,
    Argument,
    Call,
    Either,
    Expr,
    Implicit,
    Index,
    Kind,
    Made,
    Member,
    Name,
    Part,
    Returned,
    Super,
    This,
    Typed,
    TypeOf,
)
from trimmrog.graph.languages import handlers, syntax
from trimmrog.graph.languages.csharp.types import (
    ARRAY,
    TypeReader,
    after,
    code_in,
    first_in,
    with_arity,
)

_LAMBDAS = ("lambda_expression", "anonymous_method_expression")
_NAMES = ("identifier", "member_access_expression")
_TARGET_TYPED = "implicit_object_creation_expression"
BOOLEAN, STRING = Made("Boolean"), Made("String")


class ExpressionReader(TypeReader):
    _subject: Expr | None = None
    """What stands before the `?.` that is being read."""

    on_string_literal = on_verbatim_string_literal = on_raw_string_literal = handlers.giving(STRING)
    on_interpolated_string_expression = handlers.giving(STRING)
    on_integer_literal = handlers.by_suffix(Made("Int32"), l=Made("Int64"))
    on_real_literal = handlers.by_suffix(Made("Double"), f=Made("Single"), m=Made("Decimal"))
    on_boolean_literal = handlers.constant(BOOLEAN)
    on_character_literal = handlers.constant(Made("Char"))
    on_null_literal = handlers.constant(NULL)
    on_tuple_expression = handlers.items
    on_with_expression = TypeReader.visit_first
    on_generic_name = on_predefined_type = TypeReader.unmentioned_type
    on_alias_qualified_name = on_qualified_name = TypeReader.unmentioned_type

    def value(self, node: Node | None, expected: Expr | None) -> Expr | None:
        """An expression whose type, as that of a lambda or of `new()`, may come from its place."""
        if node is None:
            return None
        if node.type == _TARGET_TYPED:
            return self._create(node, node, expected)
        if node.type == "initializer_expression":
            self._initialize(node, expected)
            return expected
        found = self.visit(node)
        if node.type in _LAMBDAS:
            self.expect(found, expected)
        elif node.type in _NAMES:
            self._mention(node, found)
        return found

    def _mention(self, node: Node, found: Expr | None) -> None:
        """A name that is no local variable may be a type, or a method passed as a value."""
        if type(found) is Member or (type(found) is Name and not found.flow):
            self.site(node.child_by_field_name("name") or node, found)

    def local(self, name: Node | None, value: Expr | None, type_: Expr | None = None) -> None:
        """Declare a variable, or the several that a value is taken apart into."""
        if name is None:
            return
        if name.type == "identifier":
            self.bind_new(self.word(name), value=None if type_ else value, type=type_)
        elif name.type == "declaration_expression":
            declared = self.visit_type(name.child_by_field_name("type"))
            self.local(code_in(name)[-1], value, declared)
        elif self.descend():
            for at, item in enumerate(code_in(name)):
                inner = first_in(item) if item.type == "argument" else item
                if inner and (inner is item or inner.type != "identifier"):
                    self.local(inner, Part(value, at))
            self.depth -= 1

    # Names

    def on_identifier(self, node: Node) -> Expr:
        return self.name(self.word(node))

    def _owner(self, node: Node) -> Expr | None:
        """What a member is taken from."""
        if node.type.endswith("binding_expression"):
            return self._subject
        owner = node.child_by_field_name("expression")
        if owner and owner.type in ("this", "base"):
            return This() if owner.type == "this" else Super()
        found = self.visit(owner)
        if owner and owner.type in (*_NAMES, "generic_name"):
            self._mention(owner, found.owner if type(found) is Index else found)
        return found

    def visit(self, node: Node | None) -> Expr | None:
        return This() if node and node.type == "this" else super().visit(node)

    def on_member_access_expression(self, node: Node) -> Expr:
        owner = self._owner(node)
        name, arguments = self.simple_name(node.child_by_field_name("name"))
        member = Member(owner, with_arity(name, len(arguments)))
        return Index(member, arguments) if arguments else member

    on_member_binding_expression = on_member_access_expression

    def on_element_access_expression(self, node: Node) -> Expr:
        owner = self._owner(node)
        self.visit_children(node.child_by_field_name("subscript") or node)
        return Implicit("index", owner)

    on_element_binding_expression = on_element_access_expression

    def on_conditional_access_expression(self, node: Node) -> Expr | None:
        outer = self._subject
        self._subject = self.visit_field(node, "condition")
        found = self.visit(after(node, "?"))
        self._subject = outer
        return found

    # Calls

    def on_invocation_expression(self, node: Node) -> Expr | None:
        function, arguments = (node.child_by_field_name(f) for f in ("function", "arguments"))
        if function is None:
            return None
        if function.type == "conditional_access_expression":
            return self.call(function, self.visit(function), arguments)
        if function.type in ("identifier", "generic_name"):
            name, types = self.simple_name(function)
            if name == "nameof":
                return STRING
            return self.call(function, self.name(name), arguments, types)
        if last := function.child_by_field_name("name"):
            owner = self._owner(function)
            name, types = self.simple_name(last)
            return self.call(last, Member(owner, name), arguments, types)
        return self.call(function, self.visit(function), arguments)

    def call(
        self,
        name: Node,
        callee: Expr | None,
        arguments: Node | None,
        types: tuple[Expr | None, ...] = (),
    ) -> Call:
        """Record a call. Arguments that take their type from it are finished afterwards."""
        nodes: list[Node] = []
        keywords: list[str] = []
        for argument in syntax.children(arguments, "argument"):
            nodes.append(operand(argument) or argument)
            label = argument.child_by_field_name("name")
            keywords = [*keywords, self.word(label)] if label else []
        late = (_TARGET_TYPED, "declaration_expression")
        values = tuple([None if n.type in late else self.value(n, None) for n in nodes])
        call = Call(callee, values, tuple(keywords), types)
        self.site(name, call)
        for at, (node, value) in enumerate(zip(nodes, values, strict=True)):
            if node.type == _TARGET_TYPED:
                self.value(node, Argument(call, at))
            elif node.type == "declaration_expression":
                self.local(node, Argument(call, at))
            elif node.type in _LAMBDAS:
                self.expect(value, Argument(call, at))
        return call

    def on_object_creation_expression(self, node: Node) -> Expr | None:
        named = node.child_by_field_name("type")
        return self._create(node, named or node, Typed(self.unmentioned_type(named)))

    def on_implicit_object_creation_expression(self, node: Node) -> Expr | None:
        return self._create(node, node, None)

    def _create(self, node: Node, name: Node, made: Expr | None) -> Expr | None:
        if self.descend():
            self.call(name, TypeOf(made), syntax.child(node, "argument_list"))
            self._initialize(syntax.child(node, "initializer_expression"), made)
            self.depth -= 1
        return made

    def _initialize(self, node: Node | None, made: Expr | None) -> None:
        if not self.descend():
            return
        for item in code_in(node):
            if item.type == "assignment_expression":
                left = item.child_by_field_name("left")
                named = left is not None and left.type == "identifier"
                self.visit(None if named else left)
                slot = Member(made, self.word(left)) if named else Implicit("index", made)
                self.value(item.child_by_field_name("right"), slot)
            else:
                self.value(item, Implicit("iterate", made))
        self.depth -= 1

    def on_lambda_expression(self, node: Node) -> Expr:
        with self.new_scope(Kind.FUNCTION) as function:
            self.parameters(node.child_by_field_name("parameters"))
            self.body(node.child_by_field_name("body") or syntax.child(node, "block"))
        return function

    on_anonymous_method_expression = on_lambda_expression

    def body(self, node: Node | None) -> None:
        if node is None or node.type == "block":
            self.visit(node)
        else:
            self.give(operand(node) if node.type == "arrow_expression_clause" else node)

    def give(self, node: Node | None) -> None:
        """Read a returned value. What an async function returns is the result of its task."""
        wanted = (
            Implicit("await", Returned()) if node and node.type == _TARGET_TYPED else Returned()
        )
        value = self.value(node, wanted)
        if self.scope.kind is Kind.FUNCTION and self.scope.returns is None:
            self.result(value)

    # Operators

    def on_assignment_expression(self, node: Node) -> Expr | None:
        left, right = node.child_by_field_name("left"), node.child_by_field_name("right")
        if left and left.type in ("declaration_expression", "tuple_expression"):
            self.local(left, self.visit(right))
            return None
        target = self.visit(left)
        self.value(right, target)
        return target

    def on_binary_expression(self, node: Node) -> Expr | None:
        left = self.visit_field(node, "left")
        operator = self.word(node.child_by_field_name("operator"))
        right = self.value(node.child_by_field_name("right"), left)
        if operator in handlers.TESTS:
            return BOOLEAN
        return STRING if operator == "+" and right == STRING else left

    def on_conditional_expression(self, node: Node) -> Expr | None:
        self.visit_field(node, "condition")
        one = self.value(node.child_by_field_name("consequence"), None)
        other = self.value(node.child_by_field_name("alternative"), one)
        return other if one is None or one == NULL else one

    def on_parenthesized_expression(self, node: Node) -> Expr | None:
        return self.visit(operand(node))

    on_postfix_unary_expression = on_prefix_unary_expression = on_parenthesized_expression
    on_checked_expression = on_ref_expression = on_argument = on_parenthesized_expression

    def on_await_expression(self, node: Node) -> Expr:
        return Implicit("await", self.visit(operand(node)))

    def on_cast_expression(self, node: Node) -> Expr:
        cast = Typed(self.visit_type(node.child_by_field_name("type")))
        self.value(node.child_by_field_name("value"), cast)
        return cast

    def on_as_expression(self, node: Node) -> Expr:
        self.visit_field(node, "left")
        return Typed(self.visit_type(node.child_by_field_name("right")))

    def on_is_expression(self, node: Node) -> Expr:
        self.on_as_expression(node)
        return BOOLEAN

    # Literals

    def on_default_expression(self, node: Node) -> Expr:
        return Typed(self.visit_type(node.child_by_field_name("type")))

    def on_typeof_expression(self, node: Node) -> Expr:
        self.visit_type(node.child_by_field_name("type"))
        return Made("Type")

    def on_array_creation_expression(self, node: Node) -> Expr:
        named = node.child_by_field_name("type")
        self.visit(named and named.child_by_field_name("rank"))
        made = Typed(self.visit_type(named))
        self._initialize(syntax.child(node, "initializer_expression"), made)
        return made

    def on_implicit_array_creation_expression(self, node: Node) -> Expr:
        items = [
            self.value(item, None) for item in code_in(syntax.child(node, "initializer_expression"))
        ]
        return Made(ARRAY, (Either(tuple(items[:1])),))

    def on_anonymous_object_creation_expression(self, node: Node) -> Expr:
        made = self.bare_scope(Kind.OBJECT)
        name = ""
        for child in code_in(node):
            if child.next_sibling and child.next_sibling.type == "=":
                name = self.word(child)
            else:
                last = child if child.type == "identifier" else child.child_by_field_name("name")
                self.bind_in(made.scope, name or self.word(last), value=self.visit(child))
                name = ""
        return made


def operand(node: Node) -> Node | None:
    """The last expression in a node. To the grammar, `this` is a bare keyword."""
    found = code_in(node)
    last = node.children[-1] if node.child_count else None
    if last and last.type == "this":
        return last
    return found[-1] if found else next((c for c in node.children if c.type == "this"), None)
