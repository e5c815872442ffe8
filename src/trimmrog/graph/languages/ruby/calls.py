"""Calls, with or without a receiver and brackets, and their blocks."""

from __future__ import annotations

from msgspec.structs import replace
from tree_sitter import Node

from trimmrog.graph.facts import (
    BLOCK,
    TOP,
    Argument,
    Binds,
    Builtin,
    Call,
    Either,
    Expr,
    FirstOf,
    Imported,
    Inline,
    Items,
    Kind,
    Made,
    Member,
    Name,
    Parameter,
    Scope,
    Super,
    Text,
    Typed,
    TypeOf,
    paired,
    static_name,
)
from trimmrog.graph.languages.ruby import constants
from trimmrog.graph.languages.ruby.expressions import field
from trimmrog.graph.languages.ruby.library import OF_KERNEL, OF_OBJECTS
from trimmrog.graph.languages.ruby.statements import StatementReader
from trimmrog.graph.languages.syntax import parts

_SAME_OBJECT = ("clone", "dup", "freeze", "itself", "tap")
_YIELD_RECEIVER = ("tap", "then", "yield_self")
_MAPS = ("map", "collect", "filter_map")
_SENDS = ("send", "public_send", "__send__")
_SPLATS = ("splat_argument", "hash_splat_argument", "forward_argument")


class CallReader(StatementReader):
    top_methods: frozenset[str] = frozenset()
    """The methods that this file defines outside any class, and in none."""

    def on_identifier(self, node: Node) -> Expr | None:
        return self._bare(node, self.text(node))

    def _bare(self, node: Node, name: str) -> Expr | None:
        if name in self.frame.locals:
            return self.name(name)
        if name in ("it", "_1") and self.key != self.frame.key:
            return Parameter(0)
        call = Call(self.unqualified(name))
        self.site(node, call)
        return call

    def unqualified(self, name: str) -> Expr | None:
        """What a call with no receiver calls."""
        frame = self.frame
        if name == "new" and frame.cls and (frame.static or not frame.method):
            return self.on_self()
        own = frame.cls and name not in self.top_methods
        callee = Member(self.on_self(), name) if own else Name(name)
        if name in OF_KERNEL or name in OF_OBJECTS:
            return Either((callee, Builtin(f"#{name}")))
        if own and (frame.static or not frame.mixin):  # Every class has the top level's methods.
            return FirstOf((callee, Name(name)))
        return callee

    def on_pair(self, node: Node) -> Expr:
        key = field(node, "key")
        if node.child_by_field_name("value") is None:  # `f(x:)` passes `x`.
            return Items((self.visit(key), self._bare(key, self.text(key))))
        return Items((self.visit(key), self.visit_field(node, "value")))

    def on_super(self, node: Node) -> Expr:
        call = Call(self._overridden(), spread=True)
        self.site(node, call)
        return call

    def _overridden(self) -> Expr:
        name = self.frame.method
        found: Expr = Member(Super(), static_name(name) if self.frame.static else name)
        if self.frame.mixin and not self.frame.static:
            under = constants.UNDER + self.frame.cls
            self.scopes.setdefault(under, Scope(Kind.CLASS, TOP))
            found = FirstOf((found, Member(Typed(Inline(under)), name)))
        return Either((found, Builtin("#initialize"))) if name == "initialize" else found

    def on_call(self, node: Node) -> Expr | None:
        method, receiver = node.child_by_field_name("method"), node.child_by_field_name("receiver")
        name = self.text(method) if method else "call"
        args = parts(node.child_by_field_name("arguments"))
        if name == "new" and receiver and (path := self.constant_path(receiver)):
            self.refer_to_owners(receiver, path)
            # As a member, a constant that is only another name for the class is used too.
            owner: Expr | None = Member(Imported(self.constant(path).module), path[-1])
        else:
            owner = self.visit(receiver)
        if name in _SENDS and args and (sent := self.literal(args[0])):
            name, args = sent, args[1:]
        if receiver is None:
            callee = self._overridden() if name == "super" else self.unqualified(name)
        elif name == "new":
            callee = owner
        elif name in OF_OBJECTS:
            callee = Either((Member(owner, name), Builtin(f"#{name}")))
        else:
            callee = Member(owner, name)
        passed = Argument(Call(callee, (None,), (BLOCK,)), 0)
        call, first, mapped = self._arguments(callee, args, passed)
        whole = call
        if block := node.child_by_field_name("block"):
            function = self.block(block, block, passed, owner if name in _YIELD_RECEIVER else None)
            mapped = Call(function)
            whole = replace(call, args=(*call.args, function), keywords=(*call.keywords, BLOCK))
        self.site(method or node, whole)
        if receiver is None:
            self.ended |= name == "raise"
            if name in ("raise", "fail") and type(first) is Imported:
                self.implicit(args[0], Call(first, call.args[1:2]))
            if name == "method" and args and (named := self.literal(args[0])):
                self.site(args[0], self.unqualified(named) or call)
            return call
        if name in ("push", "unshift", "append"):
            self.collect(receiver, first)
        if name in _MAPS and mapped:
            return Made("Array", (mapped,))
        if name == "to_s":
            return Made("String")
        return TypeOf(owner) if name == "class" else owner if name in _SAME_OBJECT else call

    def _arguments(
        self, callee: Expr | None, args: list[Node], block: Expr
    ) -> tuple[Call, Expr | None, Expr | None]:
        """The call, its first argument, and the result of a block written as `&:name`."""
        values, pairs, spread, mapped = [], [], False, None
        for arg in args:
            value = self.visit(arg)
            if arg.type in _SPLATS:
                spread = True
            elif arg.type == "pair" and type(value) is Items:
                pairs.append((value.items[0], value.items[1]))
            elif arg.type != "block_argument":
                values.append(value)
            elif (inner := parts(arg)) and (name := self.literal(inner[0])):
                mapped = Call(Inline(self.open(Kind.FUNCTION)))
                self.scope.context = block
                self.site(arg, each := Call(Member(Parameter(0), name)))
                self.result(each)
                self.close()
        keywords = [key.text for key, _ in pairs if type(key) is Text]
        if len(keywords) == len(pairs):
            values += [value for _, value in pairs]
        else:  # With a computed key, they are one hash.
            values, keywords = [*values, paired("Hash", pairs)], []
        call = Call(callee, tuple(values), tuple(keywords), spread=spread)
        return call, values[0] if values else None, mapped

    def on_lambda(self, node: Node) -> Expr:
        return self.block(node, field(node, "body"), None)

    def block(
        self, header: Node, node: Node, context: Expr | None, given: Expr | None = None
    ) -> Inline:
        """Read a block. `given` is its first parameter, as an expression of the scope around."""
        outer, around = self.frame.locals, self.key
        self.frame.locals = set(outer)
        with self.new_scope(Kind.FUNCTION) as function:
            self.scope.context = context
            for at, param in enumerate(parts(header.child_by_field_name("parameters"))):
                if param.type == "destructured_parameter":
                    self.store(param, None)
                elif name := self.parameter_name(param):
                    self.visit_field(param, "value")
                    self.parameter(name, Parameter(at) if param.type == "identifier" else None)
                    if given and not at:
                        self.scope.names[name].pop()
                        with self.in_scope(around):
                            self.bind_in(function.scope, name, Binds.PARAMETER, given)
            self.result(self.visit_field(node, "body"))
        self.frame.locals = outer
        return function

    def parameter_name(self, param: Node) -> str:
        name = param if param.type == "identifier" else param.child_by_field_name("name")
        return self.text(name) if name else ""
