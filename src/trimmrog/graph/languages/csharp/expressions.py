"""Expressions: calls, lambdas, object creation and literals."""

from __future__ import annotations

from msgspec.structs import replace
from tree_sitter import Node

from trimmrog.graph.facts import (
    NULL,
    Argument,
    Binds,
    Builtin,
    Call,
    Either,
    Expr,
    How,
    Implicit,
    Index,
    Items,
    Joined,
    Kind,
    Made,
    Mark,
    Member,
    Name,
    Param,
    Parameter,
    Qualified,
    Returned,
    Text,
    Typed,
    TypeOf,
    any_of,
    joined,
    kept,
    last_name,
)
from trimmrog.graph.languages import handlers, syntax
from trimmrog.graph.languages.csharp.names import NameReader
from trimmrog.graph.languages.csharp.types import (
    ARRAY,
    GRID,
    INDEXER,
    after,
    code_in,
    first_in,
)

_LAMBDAS = ("lambda_expression", "anonymous_method_expression")
_TARGET_TYPED = "implicit_object_creation_expression"
_BY_REFERENCE = {"ref", "out"}
_INTEGERS = {"l": "Int64", "u": "UInt32", "ul": "UInt64", "lu": "UInt64"}
ATTRIBUTE = "Attribute"
BOOLEAN, STRING = Made("Boolean"), Made("String")
_OF_ANY_OBJECT = {"GetType": Made("Type"), "GetHashCode": Made("Int32")}


class ExpressionReader(NameReader):
    on_raw_string_literal = handlers.giving(STRING)
    on_real_literal = handlers.by_suffix(Made("Double"), f=Made("Single"), m=Made("Decimal"))
    on_boolean_literal = handlers.constant(BOOLEAN)
    on_character_literal = handlers.constant(Made("Char"))
    on_null_literal = handlers.constant(NULL)

    def value(self, node: Node | None, expected: Expr | None) -> Expr | None:
        """An expression whose type, as that of a lambda or of `new()`, may come from its place."""
        if node is None:
            return None
        if node.type == _TARGET_TYPED:
            return self._create(node, node, expected)
        if node.type == "initializer_expression":
            self._initialize(node, expected)
            return expected
        if node.type == "collection_expression":
            return self.on_collection_expression(node, expected)
        found = self.visit(node)
        if node.type in _LAMBDAS:
            self.expect(found, expected)
        return found

    def on_element_access_expression(self, node: Node) -> Expr:
        at = node.child_by_field_name("subscript") or node
        return self.call(at, Member(self.owner(node), INDEXER), at, how=How.IMPLICIT)

    on_element_binding_expression = on_element_access_expression

    # Calls

    def on_invocation_expression(self, node: Node) -> Expr | None:
        function, arguments = (node.child_by_field_name(f) for f in ("function", "arguments"))
        if function is None:
            return None
        if function.type == "conditional_access_expression":
            return self._call_if_any(function, arguments)
        if function.type in ("identifier", "generic_name"):
            name, types = self.simple_name(function)
            if name == "nameof":
                return self._name_of(first_in(first_in(arguments)))
            return self.call(function, self.name(name), arguments, types)
        if last := function.child_by_field_name("name"):
            name, types = self.simple_name(last)
            method = Member(self.owner(function, name), name)
            return _result(self.call(last, method, arguments, types))
        return self.call(function, self.visit(function), arguments)

    def _call_if_any(self, access: Node, arguments: Node | None) -> Expr:
        """`a?.F()`, which the grammar may take for a call of `a?.F`."""
        last = after(access, "?")
        if last is None or last.type != "member_binding_expression":
            return self.call(access, self.visit(access), arguments)
        owner = self.visit_field(access, "condition")
        name, types = self.simple_name(last.child_by_field_name("name"))
        return _result(self.call(last, Member(owner, name), arguments, types))

    def _name_of(self, node: Node | None) -> Expr:
        self.use(node, How.KEY)
        last = node and (node.child_by_field_name("name") or node)
        return self.text_literal(STRING.name, self.word(last))

    def call(
        self,
        name: Node,
        callee: Expr | None,
        arguments: Node | None,
        types: tuple[Expr | None, ...] = (),
        how: int = How.PLAIN,
    ) -> Call:
        """Record a call. Arguments that take their type from it are finished afterwards."""
        nodes: list[Node] = []
        keywords: list[str] = []
        for argument in syntax.children(arguments, "argument"):
            nodes.append(operand(argument) or argument)
            label = argument.child_by_field_name("name")
            keywords = [*keywords, self.word(label)] if label else []
        call = Call(callee, tuple(map(self._argument, nodes)), tuple(keywords), types)
        self.site(name, call, how)
        self._finish(call, nodes)
        return call

    def _argument(self, node: Node) -> Expr | None:
        mode = node.prev_sibling.type if node.prev_sibling else ""
        value = None
        if node.type not in (_TARGET_TYPED, "declaration_expression"):
            value = self.use(node, How.WRITE if mode == "out" else How.PLAIN)
        return Qualified(value, Mark.REFERENCE) if mode in _BY_REFERENCE else value

    def _finish(self, call: Call, nodes: list[Node]) -> None:
        for at, (node, value) in enumerate(zip(nodes, call.args, strict=True)):
            if node.type == _TARGET_TYPED:
                self.value(node, Argument(call, at))
            elif node.type == "declaration_expression":
                self.local(node, Argument(call, at))
            elif node.type in _LAMBDAS:
                self.expect(value, Argument(call, at))

    def on_object_creation_expression(self, node: Node) -> Expr | None:
        named = node.child_by_field_name("type")
        return self._create(node, named or node, Typed(self.unmentioned_type(named)))

    def on_implicit_object_creation_expression(self, node: Node) -> Expr | None:
        return self._create(node, node, None)

    def _create(self, node: Node, name: Node, made: Expr | None) -> Expr | None:
        if self.descend():
            call = self.call(name, TypeOf(made), syntax.child(node, "argument_list"))
            self._initialize(syntax.child(node, "initializer_expression"), made)
            self.depth -= 1
            has_text = any(isinstance(arg, Text | Joined) for arg in call.args)
            if type(made) is Typed and (has_text or last_name(made.type) == "Uri"):
                return replace(made, given=call)
        return made

    def _initialize(self, node: Node | None, made: Expr | None) -> None:
        if not self.descend():
            return
        for item in code_in(node):
            left = (
                item.child_by_field_name("left") if item.type == "assignment_expression" else None
            )
            if left and left.type == "identifier":
                self._set(made, left, item.child_by_field_name("right"))
            elif left:
                slot = self.call(left, Member(made, INDEXER), left, how=How.IMPLICIT)
                self.value(item.child_by_field_name("right"), slot)
            elif type(made) is Typed and _is_array(made.type):
                self.value(item, Implicit("iterate", made))
            else:
                parts = code_in(item) if item.type == "initializer_expression" else [item]
                added = Call(Member(made, "Add"), tuple(map(self._argument, parts)))
                self.implicit(item, added)
                self._finish(added, parts)
        self.depth -= 1

    def _set(self, made: Expr | None, name: Node, value: Node | None) -> Expr | None:
        fills = value is not None and value.type == "initializer_expression"
        member = self.refer(name, Member(made, self.word(name)), How.PLAIN if fills else How.WRITE)
        return self.value(value, member)

    def on_with_expression(self, node: Node) -> Expr | None:
        copied = self.visit(node.children[0])
        for item in syntax.children(node, "with_initializer"):
            self._set(copied, item.children[0], operand(item))
        return copied

    def attributes(self, node: Node) -> tuple[Expr | None, ...]:
        """Read a declaration's attributes, each of which constructs its class."""
        lists = syntax.children(node, "attribute_list")
        return tuple(
            [self.visit(one) for each in lists for one in syntax.children(each, "attribute")]
        )

    def on_attribute(self, node: Node) -> Expr | None:
        name = node.child_by_field_name("name") or node
        named = self.unmentioned_type(name)
        made = Typed(_as_attribute(named.owner if type(named) is Index else named))
        passed: list[Expr | None] = []
        keywords: list[str] = []
        fields: dict[str, Expr | None] = {}
        for argument in code_in(syntax.child(node, "attribute_argument_list")):
            label = argument.child_by_field_name("name")
            if label and syntax.child(argument, "="):
                fields[self.word(label)] = self._set(made, label, operand(argument))
            else:
                passed.append(self.visit(operand(argument)))
                keywords = [*keywords, self.word(label)] if label else []
        self.implicit(name, Call(TypeOf(made), tuple(passed), tuple(keywords)))
        return Call(made.type, (*passed, *fields.values()), (*keywords, *fields))

    # Functions

    def parameters(self, node: Node | None) -> None:
        """Bind a function's parameters. One without a type takes it from the context."""
        if node is None:
            return
        if node.type == "implicit_parameter":
            self.parameter(Param(self.word(node)))
        for child in syntax.children(node, "parameter"):
            type_ = self.visit_type(child.child_by_field_name("type"))
            name, default = self.word(child.child_by_field_name("name")), after(child, "=")
            self.value(default, Typed(type_))
            modifiers = self.modifiers(child)
            if type_ and modifiers & _BY_REFERENCE and not modifiers & {"this", "readonly"}:
                type_ = Qualified(type_, Mark.REFERENCE)
            self.parameter(Param(name, type_, bool(default), decorators=self.attributes(child)))
        if rest := node.child_by_field_name("name"):
            type_ = self.visit_type(node.child_by_field_name("type"))
            self.parameter(Param(self.word(rest), type_, rest=True))

    def parameter(self, param: Param) -> None:
        passed = None if param.type else Parameter(len(self.scope.params))
        self.bind_new(param.name, Binds.PARAMETER, passed, param.type)
        if param.rest and type(param.type) is Index:
            param = replace(param, type=param.type.args[0])
        self.scope.params += (param,)

    def on_lambda_expression(self, node: Node) -> Expr:
        with self.new_scope(Kind.FUNCTION) as function:
            self.parameters(node.child_by_field_name("parameters"))
            self.body(node.child_by_field_name("body") or syntax.child(node, "block"))
            results = self.scope.results
            if "async" in self.modifiers(node):
                task = Made("Task`1", (any_of(results),)) if results else Made("Task")
                self.scope.results = (task,)
            elif not results:
                self.scope.results = (Made("Void"),)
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
        is_telling = isinstance(value, Text | Joined) or (type(value) is Name and value.flow)
        if node and self.scope.kind is Kind.FUNCTION and (self.scope.returns is None or is_telling):
            self.result(value)

    # Literals

    def on_string_literal(self, node: Node) -> Expr:
        return self.text_literal(STRING.name, self.text(node).partition('"')[2].rpartition('"')[0])

    on_verbatim_string_literal = on_string_literal

    def on_interpolated_string_expression(self, node: Node) -> Expr | None:
        parts: list[Expr | None] = []
        for piece in node.named_children:
            if piece.type == "interpolation":
                inside = [each for each in code_in(piece) if each.type != "interpolation_brace"]
                parts.append(next(iter([self.visit(each) for each in inside]), None))
            elif piece.type in ("string_content", "escape_sequence"):
                parts.append(self.text_literal(STRING.name, self.text(piece)))
        return joined(parts, STRING)

    def on_integer_literal(self, node: Node) -> Expr:
        text = self.text(node).lower()
        return Made(_INTEGERS.get(text[len(text.rstrip("ul")) :], "Int32"))

    def on_tuple_expression(self, node: Node) -> Expr:
        return Items(self.visit_all(node), self.labels(code_in(node)))

    def on_sizeof_expression(self, node: Node) -> Expr:
        self.visit_type(node.child_by_field_name("type"))
        return Made("Int32")

    def on_default_expression(self, node: Node) -> Expr:
        return Typed(self.visit_type(node.child_by_field_name("type")))

    def on_typeof_expression(self, node: Node) -> Expr:
        return Made("Type", (Typed(self.visit_type(node.child_by_field_name("type"))),))

    def on_array_creation_expression(self, node: Node) -> Expr:
        made = Typed(self.visit_type(node.child_by_field_name("type")))
        self._initialize(syntax.child(node, "initializer_expression"), made)
        return made

    on_stackalloc_expression = on_array_creation_expression

    def on_implicit_array_creation_expression(self, node: Node) -> Expr:
        items = [
            self.value(item, None) for item in code_in(syntax.child(node, "initializer_expression"))
        ]
        texts = tuple(items) if all(type(item) is Text for item in items[:1]) else ()
        return Made(ARRAY, (Either(tuple(items[:1])),), kept(texts))

    def on_collection_expression(self, node: Node, expected: Expr | None = None) -> Expr:
        """It has no type of its own, and becomes whatever collection is wanted."""
        items = []
        if self.descend():
            for item in filter(None, map(first_in, code_in(node))):
                items.append(self.value(operand(item), Implicit("iterate", expected)))
            self.depth -= 1
        texts = tuple(items) if all(type(item) is Text for item in items) else ()
        return Made("AnyCollection`1", (None,), kept(texts))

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


def _result(call: Call) -> Expr:
    """What a method gives. For those that every object has, the receiver does not matter."""
    name = last_name(call.callee)
    if name == "ToString":
        return STRING
    return call if call.args else _OF_ANY_OBJECT.get(name, call)


def _is_array(type_: Expr | None) -> bool:
    return type(type_) is Index and type_.owner in (Builtin(ARRAY), Builtin(GRID))


def _as_attribute(named: Expr | None) -> Expr | None:
    """`[Route]` means the class `RouteAttribute`."""
    if type(named) is Either:
        named = named.options[0]
    stem, mark, arity = last_name(named).partition("`")
    name = stem.removesuffix(ATTRIBUTE) + ATTRIBUTE + mark + arity
    return Member(named.owner, name) if type(named) is Member else Name(name)


def operand(node: Node) -> Node | None:
    """The last expression in a node. To the grammar, `this` is a bare keyword."""
    found = code_in(node)
    last = node.children[-1] if node.child_count else None
    if last and last.type == "this":
        return last
    return found[-1] if found else next((c for c in node.children if c.type == "this"), None)
