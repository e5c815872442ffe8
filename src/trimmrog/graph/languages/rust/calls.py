"""Reading calls and struct literals, with the types that flow backwards into them."""

from __future__ import annotations

from tree_sitter import Language, Node

from trimmrog.graph.facts import (
    WITHIN,
    Argument,
    Binding,
    Binds,
    Builtin,
    Call,
    Expr,
    How,
    Implicit,
    Index,
    Joined,
    Made,
    Member,
    Name,
    Part,
    Text,
    This,
    Typed,
    TypeOf,
    last_name,
)
from trimmrog.graph.languages import handlers
from trimmrog.graph.languages.rust.expressions import PATHS, PLACEHOLDER, WRAPPERS, ExpressionReader
from trimmrog.graph.languages.rust.types import POINTERS, code_in, is_type

_TYPED_BY_ARGUMENT = ("parse", "sum", "product")
_CHOSEN_BY_RESULT = {
    "Default": "default",
    "From": "from",
    "FromIterator": "from_iter",
}
"""The standard traits with a function whose `impl` is that of the type expected of it."""
_MAKE_EMPTY = ("new", "default", "with_capacity")
_SEQUENCES = ("Vec", "VecDeque", "BinaryHeap", "LinkedList", "Set")
"""How the names of collections with one type parameter end."""
STRING = Made("String")
_NONE = Name("None")
_UNPINNING = ("as_mut", "as_ref", "get_mut", "get_ref", "get_unchecked_mut")
_ADDING = ("push", "push_back", "push_front", "insert")


class CallReader(ExpressionReader):
    is_pinned = False
    """The method being read takes `self: Pin<&mut Self>`."""

    def __init__(self, data: bytes, grammar: Language) -> None:
        super().__init__(data, grammar)
        self._untyped: dict[str, tuple[list[Binding], Expr | None]] = {}
        """The variables that a later line gives a type: their bindings, and their collection."""

    # A variable that begins empty

    def await_type(self, variable: Name, value: Expr | None, declaration: Node) -> None:
        self._untyped.pop(variable.id, None)
        bindings = self.scope.names.get(variable.id)
        if bindings is None:
            return
        callee = value.callee if type(value) is Call else None
        if value == _NONE or declaration.child_by_field_name("value") is None:
            self._untyped[variable.id] = bindings, None
        elif value == Made("Vec"):
            self._untyped[variable.id] = bindings, Builtin("Vec")
        elif type(callee) is Member and callee.name in _MAKE_EMPTY and type(callee.owner) is Typed:
            written = callee.owner.type
            made = written.owner if type(written) is Index and not written.args else written
            if _name_of(made).endswith((*_SEQUENCES, "Map")):
                self._untyped[variable.id] = bindings, made

    def _settle(self, variable: Name, value: Expr) -> None:
        bindings, _ = self._untyped.pop(variable.id)
        bindings[-1] = Binding(Binds.VARIABLE, value, None, self.key)

    def _learn_elements(self, callee: Member, args: list[Expr | None]) -> None:
        variable = callee.owner
        if type(variable) is not Name or variable.id not in self._untyped or not args:
            return
        if (collection := self._untyped[variable.id][1]) is None:
            return
        is_map = _name_of(collection).endswith("Map")
        if callee.name == "extend":
            each = Implicit("loop", args[0])
            args = [Part(each, 0), Part(each, 1)] if is_map else [each]
        elif callee.name not in _ADDING:
            return
        held = args[-2:] if is_map else args[-1:]
        if held[-1] is not None:
            self._settle(variable, Typed(Index(collection, tuple(map(TypeOf, held)))))

    def on_assignment_expression(self, node: Node) -> None:
        left = node.children[0]
        # A variable is no symbol, and the `name = value` of a macro's own syntax is not even that.
        is_plain = left.type == "identifier" and not is_type(self.word(left))
        target = self.name(self.word(left)) if is_plain else self.visit(left)
        value = self.expecting(node.child_by_field_name("right"), target)
        self.write_last(target, _function_in(value))
        if type(target) is Name and target.id in self._untyped and value and value != _NONE:
            self._settle(target, value)
        elif type(value) is Call and _start_of(value) == target:  # `app = app.layer(log)`
            self.reassign(target, value, surely=True)

    # Calls

    def on_struct_expression(self, node: Node) -> Expr | None:
        name = node.children[0]
        found = self.visit(name) if name.type.startswith("generic") else self.named(name)
        made: Expr | None = Typed(found)
        prefix = ""
        if type(found) is Member and type(found.owner) in (This, Typed):  # A variant.
            made, prefix = found.owner, f".{found.name}"
            self.mention(self.segments(name)[-1], found)
        elif found:
            self.site(self.segments(name)[-1], self._filling(found, node))
        given: dict[str, Expr | None] = {}
        for field in code_in(node.child_by_field_name("body")):
            parts = code_in(field)
            if field.type == "base_field_initializer":
                self.expecting(parts[0] if parts else None, made)
            elif field.type == "ERROR" or not parts:
                self.visit(field)
            else:
                word = self.word(parts[0])
                member = Member(made, f"{prefix}.{word}")
                given[word] = self.expecting(parts[-1], member)
                if not word.isdecimal():
                    self.write(parts[0], member, _function_in(given[word]))
                    if self.has_variants and type(found) is Name:
                        self.refer(parts[0], Member(Call(found), f".{found.id}.{word}"), How.WRITE)
        if prefix or type(found) is This:
            return made
        # A variable may tell a type argument. Longer values would be stored once for each level.
        short = {word: value for word, value in given.items() if type(value) in (Name, This)}
        return Call(found, tuple(short.values()), tuple(short)) if short else made

    def _filling(self, struct: Expr, literal: Node) -> Call:
        """A literal as a call, with the fields that it names but not their values."""
        fields = code_in(literal.child_by_field_name("body"))
        named = [
            f for f in fields if f.type in ("field_initializer", "shorthand_field_initializer")
        ]
        words = tuple([self.word(parts[0]) for each in named if (parts := code_in(each))])
        return Call(struct, (None,) * len(words), words, spread=len(words) < len(fields))

    def performs(self, at: Node, owner: Expr | None, method: str, *args: Expr | None) -> None:
        """Record that the language or its library calls a trait's method, as `Add::add`."""
        if owner is not None and type(owner) not in (Made, Text, Joined) and None not in args:
            self.implicit(at, Call(Member(owner, method), args))

    def _forwarded(self, name: Node, method: Member, result: Expr | None) -> None:
        """Some standard methods only hand over to another trait."""
        if method.name == "to_string":
            self.performs(name, method.owner, "Display::fmt")
        elif method.name == "into":
            self.performs(name, result, "From::from", method.owner)
        elif method.name == "collect":
            self.performs(name, result, "FromIterator::from_iter")
        elif method.name == "parse" and type(result) is Typed:
            self.performs(name, result, "FromStr::from_str")

    def on_call_expression(self, node: Node) -> Expr | None:
        function, expected = node.children[0], self.expected(node)
        if self.data.endswith((b"#[", b"#!["), 0, node.start_byte):
            return None  # An attribute, where a macro's own syntax has misled the parser.
        types: tuple[Expr | None, ...] = ()
        spelled_out = False
        if function.type == "generic_function":
            types = self.type_arguments(function)
            spelled_out = not PLACEHOLDER.search(self.text(function.children[-1]))
            function = function.children[0]
        words: list[str] = []
        name = function.children[-1] if function.child_count else function
        last = self.word(name)
        callee: Expr | None
        if function.type == "field_expression":
            callee = Member(self.visit_field(function, "value"), last)
        elif function.type in PATHS:
            words = [self.word(part) for part in self.segments(function)]
            callee = self.named(function) if words[1:] else self.name(words[0])
            if expected and words[1:] and _CHOSEN_BY_RESULT.get(words[-2]) == last:
                callee = Member(expected, words[-2] + WITHIN + last)
        else:
            callee = self.visit(function)
        arguments = code_in(node.child_by_field_name("arguments"))
        if words[1:] == ["new"] and words[0] in POINTERS and arguments:
            is_closure = arguments[0].type == "closure_expression"
            wanted = expected if is_closure else expected and Implicit("deref", expected)
            inner = self.expecting(arguments[0], wanted)
            return inner if self.is_function(inner) else Made(words[0], (inner,))
        args: list[Expr | None] = []
        for at, argument in enumerate(arguments):
            if words and last in WRAPPERS:
                wanted = expected and Implicit(WRAPPERS[last], expected)
            else:
                rest = (None,) * (len(arguments) - at)
                wanted = Argument(Call(callee, (*args, *rest), types=types), at)
            args.append(self.expecting(argument, wanted))
        if words == ["Self"] or (self.is_pinned and last in _UNPINNING and _is_on_self(callee)):
            return This()
        if type(callee) is Member and not words:
            self._learn_elements(callee, args)
            self._forwarded(name, callee, Typed(types[0]) if types else expected)
        call = Call(callee, tuple(args), types=types)
        is_variant = len(words) > 1 and is_type(last) and is_type(words[-2])
        if is_variant:
            self.refer(name, callee)
        elif last not in WRAPPERS:
            self.site(name, call)
        if type(callee) is Member and expected and callee.owner is expected:
            return None  # It would repeat all that it is passed to, at each link of a chain.
        if last == "to_string" and not args:
            shown = callee.owner if type(callee) is Member else None
            return Joined((shown,), STRING) if type(shown) in (Text, Name) else STRING
        if last == "collect" and type(callee) is Member:
            into = types[0] if types else expected.type if type(expected) is Typed else None
            if into is not None:
                return Typed(_collected(into, Implicit("loop", self.held(callee.owner))))
        if spelled_out and types and last in _TYPED_BY_ARGUMENT:
            return Made("Result", (Typed(types[0]),)) if last == "parse" else Typed(types[0])
        return call


def _collected(type_: Expr | None, each: Expr) -> Expr:
    """A type that `collect` builds, with each `_` in it told by the iterator's items."""
    if type(type_) is not Index or not type_.args:
        return type_ or TypeOf(each)
    name = _name_of(type_.owner)
    held: list[Expr] = [each]
    if name.endswith("Map"):
        held = [Part(each, 0), Part(each, 1)]
    elif name in ("Result", "Option"):
        held = [Implicit("try", each)]
    return Index(type_.owner, (*map(_collected, type_.args, held), *type_.args[len(held) :]))


def _start_of(chain: Expr | None) -> Expr | None:
    while type(chain) is Call and type(chain.callee) is Member:
        chain = chain.callee.owner
    return chain


def _is_on_self(callee: Expr | None) -> bool:
    return type(callee) is Member and type(callee.owner) is This


def _name_of(type_: Expr | None) -> str:
    return type_.id if type(type_) is Name else getattr(type_, "name", "")


def _function_in(value: Expr | None) -> Expr | None:
    """What may name a function, also as `Box::new(f)` or `Some(f)` holds it."""
    if type(value) is Made and value.name in POINTERS:
        value = value.holds[0]
    elif type(value) is Call and value.args and last_name(value.callee) == "Some":
        value = value.args[0]
    return handlers.any_function([value])
