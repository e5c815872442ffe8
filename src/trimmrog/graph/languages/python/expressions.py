"""Python's expressions and annotations, as facts."""

from __future__ import annotations

from collections.abc import Sequence

import tree_sitter_python
from tree_sitter import Language, Node, Parser

from trimmrog.graph.facts import (
    NULL,
    Argument,
    Binds,
    Call,
    Either,
    Expr,
    Guard,
    Implicit,
    Index,
    Inline,
    Items,
    Kind,
    Made,
    Member,
    Name,
    Param,
    Part,
    Super,
    This,
    Typed,
    TypeOf,
)
from trimmrog.graph.walker import Walker

GRAMMAR = Language(tree_sitter_python.language())
MAX_SAMPLES = 4
"""Distinct elements that the type of a list, set or dict display is inferred from."""
MAX_TUPLE_ITEMS = 8

STR, INT, BOOL = Made("str"), Made("int"), Made("bool")
_TRANSPARENT = frozenset(
    {"Annotated", "ClassVar", "Final", "InitVar", "Mapped", "NotRequired", "Optional", "Required"}
)
_VARIABLES = (Binds.VARIABLE, Binds.PARAMETER, Binds.NARROWING)
_SEQUENCE_TARGETS = frozenset({"pattern_list", "tuple_pattern", "list_pattern", "tuple", "list"})
_OPERATORS = {"/": "__truediv__", "+": "__add__", "-": "__sub__", "&": "__and__", "*": "__mul__"}


def last_name(expr: Expr | None) -> str:
    return expr.id if type(expr) is Name else expr.name if type(expr) is Member else ""


def parts(node: Node) -> list[Node]:
    """A node's named children, without comments."""
    return [child for child in node.named_children if not child.is_extra]


def any_of(values: Sequence[Expr | None]) -> Expr | None:
    distinct = list(dict.fromkeys(values))[:MAX_SAMPLES]
    return Either(tuple(distinct)) if len(distinct) > 1 else distinct[0] if distinct else None


class Expressions(Walker):
    in_type = False
    """An annotation is being read, where a string is a type and `|` a union."""

    def annotation(self, node: Node | None) -> Expr | None:
        if node is None:
            return None
        outer, self.in_type = self.in_type, True
        value = self.visit(node)
        self.in_type = outer
        return value

    def assign_to(self, target: Node, value: Expr | None, declare: bool = False) -> None:
        """Bind the names in an assignment's or a loop's target."""
        raise NotImplementedError

    def passed(self, node: Node | None) -> Expr | None:
        """Visit a value that is handed on, and so may be a function that is called elsewhere."""
        value = self.visit(node)
        if node and not self.in_type:
            if type(value) is Name:
                bound = self.scope.names[value.id][value.flow[0]] if value.flow else None
                if bound is None or bound.kind not in _VARIABLES:
                    self.site(node, value)
            elif type(value) is Member and type(value.owner) in (Name, Member):
                self.site(node.children[-1], value)
        return value

    # Atoms

    def on_identifier(self, node: Node) -> Expr | None:
        text = self.text(node)
        if self.in_type:
            return This() if text == "Self" else None if text == "Any" else self.type_name(text)
        return self.name(text)

    def on_none(self, node: Node) -> Expr:
        return NULL

    def on_integer(self, node: Node) -> Expr:
        return INT

    on_float = on_integer

    def on_true(self, node: Node) -> Expr:
        return BOOL

    on_false = on_true

    def on_comment(self, node: Node) -> None:
        pass

    def on_string(self, node: Node) -> Expr | None:
        if self.in_type:
            return self._quoted_type(node)
        if self.data.find(b"{", node.start_byte, node.end_byte) >= 0:
            for part in node.named_children:
                if part.type == "interpolation":
                    self.visit_children(part)
        return STR

    def _quoted_type(self, node: Node) -> Expr | None:
        source = b"(%b)" % self.data[node.start_byte : node.end_byte].strip(b"\"'")
        statements = Parser(GRAMMAR).parse(source).root_node.named_children
        if not statements or statements[0].has_error:
            return None
        data, sites, self.data = self.data, len(self.sites), source
        value = self.visit(statements[0].named_child(0))
        self.data = data
        del self.sites[sites:]
        return value

    def on_concatenated_string(self, node: Node) -> Expr:
        self.visit_children(node)
        return STR

    def on_parenthesized_expression(self, node: Node) -> Expr | None:
        values = [self.visit(part) for part in parts(node)]
        return values[0] if values else None

    on_type = on_parenthesized_expression

    def on_attribute(self, node: Node) -> Expr | None:
        owner = self.visit(node.child(0))
        attribute = node.child_by_field_name("attribute")
        name = self.text(attribute) if attribute else ""
        if name == "__class__":
            return TypeOf(owner)
        if self.in_type and name in ("Self", "Any"):
            return This() if name == "Self" else None
        if type(owner) is Name and self.flow.get(path := f"{owner.id}.{name}"):
            return Name(path, self.flow[path])  # An attribute that a test has narrowed.
        return Member(owner, name)

    def on_member_type(self, node: Node) -> Expr | None:
        owner, *_, name = parts(node)
        return Member(self.visit(owner), self.text(name))

    # Operators

    def on_binary_operator(self, node: Node) -> Expr | None:
        operands = []
        while True:  # A long sum is a deep tree.
            operands.append(node.child_by_field_name("right"))
            left = node.child_by_field_name("left")
            operator = node.child_by_field_name("operator")
            if left is None or left.type != "binary_operator":
                break
            node = left
        values = [self.visit(operand) for operand in (left, *reversed(operands))]
        symbol = operator.type if operator else ""
        if symbol == "|":
            return Either(tuple(values))
        if type(values[0]) is Made or symbol == "%":
            return values[0]
        method = _OPERATORS.get(symbol)
        return Call(Member(values[0], method)) if method and values[0] else None

    def on_union_type(self, node: Node) -> Expr:
        return Either(tuple([self.visit(part) for part in parts(node)]))

    def on_comparison_operator(self, node: Node) -> Expr:
        self.visit_children(node)
        return BOOL

    on_not_operator = on_comparison_operator

    def on_boolean_operator(self, node: Node) -> Expr | None:
        left, operator = node.child_by_field_name("left"), node.child_by_field_name("operator")
        both = operator is not None and operator.type == "and"
        first = self.visit(left)
        flow = self.flow
        self.flow = dict(flow)
        self.assume(left, both)
        second = self.visit_field(node, "right")
        self._keep_assignments(flow)
        return second if both else Either((first, second))

    def _keep_assignments(self, flow: dict[str, tuple[int, ...]]) -> None:
        """Go back to an earlier flow, but for what `:=` has assigned since."""
        for name, reaching in self.flow.items() - flow.items():
            if reaching and self.scope.names[name][reaching[-1]].kind is Binds.VARIABLE:
                flow[name] = reaching
        self.flow = flow

    def on_conditional_expression(self, node: Node) -> Expr | None:
        found = parts(node)
        if len(found) != 3:
            self.visit_children(node)
            return None
        self.visit(found[1])
        values = []
        for branch, truth in ((found[0], True), (found[2], False)):
            flow = self.flow
            self.flow = dict(flow)
            self.assume(found[1], truth)
            values.append(self.visit(branch))
            self._keep_assignments(flow)
        return Either(tuple(values))

    def on_named_expression(self, node: Node) -> Expr | None:
        value = self.visit_field(node, "value")
        if name := node.child_by_field_name("name"):
            self.bind(self.text(name), value=value)
        return value

    def on_await(self, node: Node) -> Expr:
        return Implicit(
            "await", self.visit(node.named_child(0)) if node.named_child_count else None
        )

    def assume(self, test: Node | None, truth: bool) -> None:
        """Narrow the variables that a test, already visited, says something about."""
        pending = [(test, truth)]
        while pending:
            node, truth = pending.pop()
            kind = node.type if node else ""
            if node is None or not node.named_child_count:
                continue
            if kind in ("parenthesized_expression", "not_operator"):
                pending.append((node.named_child(0), truth != (kind == "not_operator")))
            elif kind == "boolean_operator":
                operator = node.child_by_field_name("operator")
                if operator and (operator.type == "and") == truth:
                    pending += [(part, truth) for part in reversed(parts(node))]
            elif kind == "call":
                self._assume_call(node, truth)

    def _assume_call(self, node: Node, truth: bool) -> None:
        function, arguments = node.child(0), node.child_by_field_name("arguments")
        args = parts(arguments) if arguments and arguments.type == "argument_list" else []
        if not function or not args or args[0].type not in ("identifier", "attribute"):
            return
        name = self.text(function)
        sites = len(self.sites)
        if name == "isinstance" and len(args) == 2:
            tested = self.annotation(args[1])
            self.narrow_subject(
                args[0], Either(tested.items) if type(tested) is Items else tested, truth
            )
        elif truth and len(args) == 1 and name.rpartition(".")[2].lstrip("_").startswith("is_"):
            self.narrow_subject(args[0], Guard(Call(self.visit(function), (None,))), truth)
        del self.sites[sites:]

    def narrow_subject(self, subject: Node, type_: Expr | None, keep: bool) -> None:
        value = self.visit(subject)
        if type(value) is Member and type(value.owner) is Name:
            self.bind(f"{value.owner.id}.{value.name}", Binds.NARROWING, value)
            value = Name(f"{value.owner.id}.{value.name}")
        if type(value) is Name:
            self.narrow(value.id if "." in value.id else self.text(subject), type_, keep)

    # Collections

    def _elements(self, node: Node) -> list[Expr | None]:
        return [self.passed(part) for part in node.named_children if not part.is_extra]

    def on_list_splat(self, node: Node) -> Expr:
        return Implicit("iterate", self.on_parenthesized_expression(node))

    def on_list(self, node: Node) -> Expr:
        return Made(node.type, (any_of(self._elements(node)),))

    on_set = on_list

    def on_tuple(self, node: Node) -> Expr:
        items = self._elements(node)
        if len(items) > MAX_TUPLE_ITEMS or any(type(item) is Implicit for item in items):
            return Made("tuple", (any_of(items),))
        return Items(tuple(items))

    on_expression_list = on_tuple

    def on_pair(self, node: Node) -> Expr:
        return Items(
            (self.visit_field(node, "key"), self.passed(node.child_by_field_name("value")))
        )

    def on_dictionary(self, node: Node) -> Expr:
        pairs = [pair.items for pair in self._elements(node) if type(pair) is Items]
        return Made("dict", (any_of([p[0] for p in pairs]), any_of([p[1] for p in pairs])))

    def _comprehension(self, node: Node) -> Expr | None:
        flow = self.flow
        self.flow = dict(flow)
        self.open_block()
        for clause in node.named_children:
            if clause.type == "for_in_clause":
                sources = [self.visit(part) for part in clause.children_by_field_name("right")]
                first = clause.child(0)
                operation = "async iterate" if first and first.type == "async" else "iterate"
                if target := clause.child_by_field_name("left"):
                    self.assign_to(target, Implicit(operation, any_of(sources)), declare=True)
            elif clause.type == "if_clause":
                self.visit_children(clause)
                self.assume(clause.named_child(0), True)
        value = self.visit_field(node, "body")
        self.close_block()
        self._keep_assignments(flow)
        return value

    def on_list_comprehension(self, node: Node) -> Expr:
        return Made(node.type.partition("_")[0], (self._comprehension(node),))

    on_set_comprehension = on_list_comprehension

    def on_generator_expression(self, node: Node) -> Expr:
        return Made("Iterator", (self._comprehension(node),))

    def on_dictionary_comprehension(self, node: Node) -> Expr:
        pair = self._comprehension(node)
        return Made("dict", pair.items if type(pair) is Items else ())

    # Subscripts, which are also how generic types are written

    def on_subscript(self, node: Node) -> Expr | None:
        return self._subscript(self.visit(node.child(0)), node.children_by_field_name("subscript"))

    def on_generic_type(self, node: Node) -> Expr | None:
        owner, *_, arguments = parts(node)
        return self._subscript(self.visit(owner), parts(arguments))

    def _subscript(self, owner: Expr | None, keys: list[Node]) -> Expr | None:
        name = last_name(owner)
        if not keys:
            return None
        if name in _TRANSPARENT:
            return self.annotation(keys[0])
        if name == "Union":
            return Either(tuple([self.annotation(key) for key in keys]))
        if name == "Callable":
            return self._callable(keys)
        if name == "Literal":
            return Name("str")
        if name == "Type" or (name == "type" and type(owner) is Name):
            return TypeOf(self.annotation(keys[0]))
        if name == "Tuple" or (name == "tuple" and type(owner) is Name):
            items = tuple([self.annotation(key) for key in keys])
            return Index(Name("tuple"), items[:1]) if self.text(keys[-1]) == "..." else Items(items)
        if self.in_type or (name[:1].isupper() and not name.isupper()):
            return Index(owner, tuple([self.annotation(key) for key in keys]))
        for key in keys:
            self.visit(key)
        if keys[0].type == "slice":
            return owner
        position = self.text(keys[0]) if keys[0].end_byte - keys[0].start_byte < 3 else ""
        return Part(owner, int(position)) if position in _POSITIONS else Index(owner)

    def _callable(self, keys: list[Node]) -> Expr:
        listed = keys[0].named_child(0) if keys[0].type == "type" else keys[0]
        key = self.open(Kind.FUNCTION)
        if listed and listed.type == "list":
            self.scope.params = tuple([Param("", self.annotation(p)) for p in parts(listed)])
        self.scope.returns = self.annotation(keys[-1])
        self.close()
        return Inline(key)

    # Calls

    def on_call(self, node: Node) -> Expr | None:
        in_type, self.in_type = self.in_type, False
        function = node.child(0)
        assert function
        callee = self.visit(function)
        if type(callee) is Name and function.type == "attribute":
            callee = Member(self.visit(function.child(0)), callee.id.rpartition(".")[2])
        arguments = node.child_by_field_name("arguments")
        value = self._special_call(callee, arguments) if last_name(callee) in _SPECIAL else None
        if value is None:
            value = self._call(callee, arguments)
            while function.type == "subscript":
                function = function.children[0]
            self.site(function.child_by_field_name("attribute") or function, value)
        self.in_type = in_type
        return value

    def _special_call(self, callee: Expr | None, arguments: Node | None) -> Expr | None:
        name, args = last_name(callee), parts(arguments) if arguments else []
        if name == "cast" and len(args) == 2 and _is_from_typing(callee):
            self.visit(args[1])
            return Typed(self.annotation(args[0]))
        if type(callee) is not Name or callee.flow:
            return None
        if name == "super":
            return Super()
        return TypeOf(self.visit(args[0])) if name == "type" and len(args) == 1 else None

    def _call(self, callee: Expr | None, arguments: Node | None) -> Call:
        if arguments is None or arguments.type != "argument_list":
            return Call(callee, (self.visit(arguments),))
        args: list[Expr | None] = []
        keywords: dict[str, Expr | None] = {}
        spread = lambdas = False
        for argument in arguments.named_children:
            kind = argument.type
            if kind == "keyword_argument":
                value = self.passed(argument.child_by_field_name("value"))
                keywords[self.text(argument.children[0])] = value
            elif kind in ("list_splat", "dictionary_splat", "comment"):
                spread = spread or kind != "comment"
                self.visit_children(argument)
                continue
            else:
                args.append(value := self.passed(argument))
            lambdas = lambdas or type(value) is Inline
        call = Call(callee, (*args, *keywords.values()), tuple(keywords), (), spread)
        if lambdas:
            for index, value in enumerate(call.args):
                if type(value) is Inline:
                    self.scopes[value.scope].context = Argument(call, index)
        return call


_SPECIAL = frozenset({"cast", "super", "type"})
_POSITIONS = frozenset(map(str, range(-3, MAX_TUPLE_ITEMS)))


def _is_from_typing(callee: Expr | None) -> bool:
    return type(callee) is Name or (
        type(callee) is Member and last_name(callee.owner) in ("t", "ty", "tp", "typing")
    )


def is_sequence_target(node: Node) -> bool:
    return node.type in _SEQUENCE_TARGETS
