"""Expressions, and the calls in them."""

from __future__ import annotations

from tree_sitter import Node

from trimmrog.graph.facts import (
    NULL,
    Builtin,
    Call,
    Expected,
    Expr,
    Flag,
    Guard,
    Implicit,
    Imported,
    Inline,
    Joined,
    Kind,
    Made,
    Member,
    Name,
    Part,
    Returned,
    Super,
    Tag,
    Text,
    This,
    Typed,
    joined,
    listed,
)
from trimmrog.graph.languages import handlers
from trimmrog.graph.languages.syntax import parts
from trimmrog.graph.languages.typescript.forwarding import ARGUMENTS, ForwardingReader
from trimmrog.graph.languages.typescript.functions import LAMBDAS
from trimmrog.graph.languages.typescript.objects import CREATE
from trimmrog.graph.languages.typescript.reader import (
    WINDOW,
    Holder,
    either,
    first,
    otherwise,
    unwrapped,
)

MAX_CONDITIONS = 24
"""Parts of one condition that are searched for type tests."""
_STRING, _NUMBER, _BOOLEAN = Made("String"), Made("Number"), Made("Boolean")
_TRUE = Text("Boolean", "true")
_EQUALITY = ("===", "==", "!==", "!=")
_LOGICAL = ("&&", "||", "??")
_LISTENER = Typed(Builtin("EventListener"))
_GLOBAL = Holder(WINDOW)
_MODULE = Name("module")


def _token(callee: Node) -> Node:
    """The token that names what is called."""
    callee = unwrapped(callee)
    return callee.child_by_field_name("property") or callee


class ExpressionReader(ForwardingReader):
    on_super = handlers.constant(Super())
    on_number = handlers.literal("Number")
    on_regex = handlers.constant(Made("RegExp"))
    on_true = on_false = handlers.literal("Boolean")
    on_null = on_undefined = handlers.constant(NULL)
    on_meta_property = handlers.constant(Typed(Builtin("ImportMeta")))
    on_parenthesized_expression = on_sequence_expression = ForwardingReader.visit_last

    def on_await_expression(self, node: Node) -> Expr | None:
        value = self.visit_first(node)
        is_loaded = type(value) is Made and value.name == "Promise"  # `await import("./cart")`.
        return value.holds[0] if type(value) is Made and is_loaded else Implicit("await", value)

    def on_string(self, node: Node) -> Expr:
        text = self.string(node)
        if text is not None:
            return self.text_literal("String", text)
        pieces = [
            self.visit_last(piece)
            if piece.type == "template_substitution"
            else self.text_literal("String", self.text(piece))
            for piece in node.named_children
        ]
        return joined(pieces, _STRING) or _STRING

    on_template_string = on_string

    def on_identifier(self, node: Node) -> Expr:
        text = self.text(node)
        if text == "exports" and self._is_free(text):
            return self.own_exports()
        if text == ARGUMENTS:
            return self.own_arguments()
        return self.refer(node, self.name(text))

    on_shorthand_property_identifier = on_identifier

    def _is_free(self, text: str) -> bool:
        """No scope around declares the name, unless as the parameter of a module wrapper."""
        key: str | None = self.key
        while key is not None:
            scope = self.scopes[key]
            if scope.kind <= Kind.FUNCTION and text in scope.names:
                return any(param.name == text for param in scope.params)
            key = scope.parent
        return self.type_name(text).id == text

    def on_member_expression(self, node: Node) -> Expr | None:
        owner, token = self.visit_field(node, "object"), node.child_by_field_name("property")
        if token is None:
            return None
        name = self.text(token)
        if name == "exports" and owner == _MODULE:
            return self.own_exports()
        return self._member(token, owner, name)

    def _member(self, token: Node, owner: Expr | None, name: str) -> Expr:
        if name == "prototype":
            return Typed(owner)
        is_global = type(owner) in (Name, This) and self.holder(owner) == _GLOBAL
        member = Imported(WINDOW, name) if is_global else Member(owner, name)
        return member if owner is None else self.refer(token, member)

    def on_subscript_expression(self, node: Node) -> Expr | None:
        owner, index = self.visit_field(node, "object"), node.child_by_field_name("index")
        key = self.visit(index)
        if index and (name := self.string(index)):
            return self._member(index, owner, name)
        if type(key) is Member and key.owner == Name("Symbol"):
            return Member(owner, f"[{key.name}]")
        if index and index.end_byte - index.start_byte == 1 and index.type == "number":
            return Part(owner, int(self.text(index)))
        return owner and Implicit("index", owner)

    def on_call_expression(self, node: Node) -> Expr | None:
        target = node.child_by_field_name("function") or node.child_by_field_name("constructor")
        if target is None:
            return None
        # The grammar reads `await f<T>()` as a call of `await f`, and likewise `!f<T>()`.
        prefix = target.type
        if prefix in ("await_expression", "unary_expression"):
            target = first(target) or target
        given = node.child_by_field_name("arguments")
        if prefix == "import":
            source = self.import_of(first(given)) if given else None
            return Made("Promise", (source or self.visit(given),))
        if (on_the_spot := self._on_the_spot(target, parts(given))) is not None:
            return on_the_spot
        callee = self.unread(target)
        if type(callee) is Name and callee.id == "require" and given:
            return self.import_of(first(given)) or self.visit(given)
        if given and given.type != "arguments":  # A tagged template.
            self.visit(given)
            given = None
        arguments = parts(given)
        self.note_test(node, target, arguments)
        spread = any(argument.type == "spread_element" for argument in arguments)
        if callee == CREATE and arguments and not self.typed:
            return self.created(node, arguments)
        if len(arguments) == 2 and arguments[1].type == "this" and type(callee) is Member:
            self.bound.add(arguments[0].id)  # `rows.forEach(function () {}, this)`.
        args = tuple(self.arguments_of(node, callee, arguments))
        call = Call(callee, args, (), self.type_arguments(node), spread)
        value: Expr = call
        if type(callee) is Member and callee.name in ("call", "apply", "bind"):
            call, value = self.through_function(call, callee, given)
        if args and self.copies(target):
            value = args[0] or value
        self.call_site(None if type(callee) is Inline else _token(target), call)
        if arguments and arguments[0].type == "identifier":
            self.tests[node.id] = self.text(arguments[0]), Guard(call)
        return Implicit("await", value) if prefix == "await_expression" else value

    on_new_expression = on_call_expression

    def _on_the_spot(self, target: Node, arguments: list[Node]) -> Expr | None:
        """Read a function that is called or bound where it is written, if this is one."""
        function, how = unwrapped(target), ""
        if owner := function.child_by_field_name("object"):
            function, how = unwrapped(owner), self.field_text(function, "property")
        if function.type not in LAMBDAS or how not in ("", "call", "bind"):
            return None
        if how and arguments and arguments[0].type == "this":
            self.bound.add(function.id)
        values = [self.visit(argument) for argument in arguments][bool(how) :]
        made = self.function(function, given=[(value, self.holder(value)) for value in values])
        return made if how == "bind" else Call(made, tuple(values))

    def on_decorator(self, node: Node) -> Expr | None:
        inner = first(node)
        value = self.unread(inner)
        if inner and type(value) in (Name, Member):
            self.site(_token(inner), Call(value, spread=True))
        return value

    def on_jsx_opening_element(self, node: Node) -> None:
        name = node.child_by_field_name("name")
        attributes = node.children_by_field_name("attribute")
        if name is None or (name.type != "member_expression" and not self.text(name)[:1].isupper()):
            for attribute in attributes:
                self.expect(self.visit_last(attribute), _LISTENER)
            return
        props = self.bare_scope(Kind.OBJECT)
        for attribute in attributes:
            inner = parts(attribute)
            if attribute.type == "jsx_attribute":
                self._prop(props.scope, attribute, self.text(inner[0]), inner[-1])
            elif spread := first(attribute):
                self.scopes[props.scope].flags |= Flag.INCOMPLETE
                self.visit_children(spread)  # `{...props}` runs through nothing.
        self.call_site(_token(name), Call(self.unread(name), (props,)))

    on_jsx_self_closing_element = on_jsx_opening_element

    def _prop(self, props: str, attribute: Node, name: str, given: Node) -> None:
        value = self.visit(first(given) if given.type == "jsx_expression" else given)
        self.expect(value, Member(Expected(props), name))
        self.fill(props, attribute, name, value)
        if not self.typed and (function := handlers.any_function([value])):
            self.bind_in(props, name, value=function)

    def on_jsx_element(self, node: Node) -> Expr:
        for child in node.named_children:
            if child.type not in ("jsx_text", "jsx_closing_element"):
                self.visit(child)
        return Made("Object")

    def assume(self, condition: Node | None, holds: bool) -> None:
        """Narrow the variables that a condition, already read, tests."""
        pending = [(condition, holds)]
        for _ in range(MAX_CONDITIONS):
            if not pending:
                return
            node, holds = pending.pop()
            if node is None:
                continue
            node = unwrapped(node)
            operator = node.child_by_field_name("operator")
            if test := self.tests.get(node.id):
                self.narrow(*test, keep=holds)
            elif operator is None:
                self.narrow_by_tag(node, _TRUE, holds)
            elif operator.type in _EQUALITY and (right := node.child_by_field_name("right")):
                holds = holds == (operator.type[0] == "=")
                self.narrow_by_tag(node.child_by_field_name("left"), self.tag_value(right), holds)
            elif operator.type == "!":
                pending.append((node.child_by_field_name("argument"), not holds))
            elif operator.type == ("&&" if holds else "||"):
                pending += [(node.child_by_field_name(side), holds) for side in ("right", "left")]

    def narrow_by_tag(self, tested: Node | None, literal: Expr | None, holds: bool) -> None:
        """Narrow the local `pay` by whether `pay.kind` equals a literal."""
        owner = tested.child_by_field_name("object") if tested and literal and self.typed else None
        if tested and owner and owner.type == "identifier" and self.scope.kind is Kind.FUNCTION:
            name, key = self.text(owner), self.field_text(tested, "property")
            home = self.home_of(self.type_name(name).id)
            if key and home and self.scopes[home].kind is Kind.FUNCTION:
                self.narrow(name, Tag(key, literal), holds)

    def on_binary_expression(self, node: Node) -> Expr | None:
        chain = []
        start: Node | None = node
        while start and start.type == "binary_expression":  # A long sum is a deep tree.
            chain.append(start)
            start = start.child_by_field_name("left")
        value, left = self.visit(start), start
        for link in reversed(chain):
            symbol, right = self.field_text(link, "operator"), link.child_by_field_name("right")
            if symbol in _LOGICAL:
                with self.branches() as branches, branches.path():
                    if symbol != "??":
                        self.assume(left, symbol == "&&")
                    other = self.visit(right)
                if symbol != "&&":
                    self.expect(other, value if type(value) in (Name, Member) else None)
                    self.fall_back(value, other)
                value = other if symbol == "&&" else otherwise(value, other)
            else:
                other = self.visit(right)
                if symbol == "instanceof" and left and left.type == "identifier":
                    self.tests[link.id] = self.text(left), other
                if symbol == "+":
                    value = joined(
                        [*(value.parts if type(value) is Joined else [value]), other], _STRING
                    )
                else:
                    value = _NUMBER if symbol in "-*/%" else _BOOLEAN
            left, self.last_operand = link, other
        return value

    def on_ternary_expression(self, node: Node) -> Expr | None:
        part = node.child_by_field_name
        self.visit(test := part("condition"))
        return either(
            *self.fork(
                test,
                part("consequence"),
                part("alternative"),
            )
        )

    def on_as_expression(self, node: Node) -> Expr | None:
        inner = parts(node)
        if len(inner) < 2:
            return self.visit(first(node))
        if node.type == "type_assertion":
            value, type_ = self.visit(inner[1]), self.visit_type(first(inner[0]))
        else:
            value, type_ = self.visit(inner[0]), self.visit_type(inner[1])
        if type_ is None:
            return value
        self.expect(value, Typed(type_))
        if node.type == "satisfies_expression":
            return value
        if type(value) is Inline:
            self.scopes[value.scope].flags |= Flag.INCOMPLETE
        return Typed(type_)

    on_satisfies_expression = on_type_assertion = on_as_expression

    def on_array(self, node: Node) -> Expr:
        return listed("Array", [self.visit(element) for element in parts(node)])

    def on_spread_element(self, node: Node) -> Expr:
        return self.iterate(first(node))

    def iterate(self, node: Node | None) -> Expr:
        """Read a collection that is run through, and give its element."""
        element = Implicit("iterate", collection := self.visit(node))
        if node and collection and type(collection) is not Made:
            self.implicit(node, element)
        return element

    def on_update_expression(self, node: Node) -> Expr:
        self.updated(node.child_by_field_name("argument"))
        return _NUMBER

    def on_yield_expression(self, node: Node) -> None:
        value = self.visit(first(node))
        if value is not None and self.wraps == "Generator":
            delegates = any(child.type == "*" for child in node.children)
            self.expect(value, Returned() if delegates else Implicit("iterate", Returned()))
            self.result(Implicit("iterate", value) if delegates else value)

    def on_non_null_expression(self, node: Node) -> Expr | None:
        inner = first(node)
        value = self.visit(inner)
        # The grammar reads `a - b!.f()` as `(a - b)!.f()`.
        misread = inner and inner.type in ("binary_expression", "unary_expression")
        return self.last_operand if misread else value

    def on_unary_expression(self, node: Node) -> Expr:
        self.last_operand = self.visit_field(node, "argument")
        return _BOOLEAN

    def on_this(self, node: Node) -> Expr:
        return self.name("this") if type(self.this) is Name else self.this

    def on_jsx_expression(self, node: Node) -> Expr | None:
        return self.visit(first(node))

    def on_instantiation_expression(self, node: Node) -> Expr | None:
        return self.visit(first(node))
