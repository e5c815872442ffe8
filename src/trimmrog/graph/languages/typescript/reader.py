"""The state of one walk over a TypeScript or JavaScript file."""

from __future__ import annotations

from functools import cache
from typing import NamedTuple

from msgspec.structs import replace
from tree_sitter import Language, Node, Parser

from trimmrog.graph.facts import (
    EXPORTS,
    TOP,
    Binds,
    Call,
    Either,
    Expr,
    How,
    Inline,
    Items,
    Kind,
    Made,
    Member,
    Name,
    Part,
    Scope,
    Tag,
    Text,
    This,
)
from trimmrog.graph.facts.builder import Mentioned
from trimmrog.graph.facts.walker import Walker
from trimmrog.graph.languages.syntax import parts
from trimmrog.graph.model import SymbolKind

ELEMENT = "[element]"
"""The member that an index signature declares."""
ANY_MEMBER = "[member]"
"""The member that stands for all others, where an index signature takes strings."""
CALL = "[call]"
"""The member that a call or construct signature declares."""
WINDOW = "<window>"
"""The global object as a module, and the key of the scope with what a file assigns to it."""
THIS = This()
_WRAPPERS = frozenset(
    ("parenthesized_expression", "non_null_expression", "as_expression", "satisfies_expression")
)


class Naming(NamedTuple):
    """How a definition enters the outline."""

    name: str
    token: Node
    whole: Node
    kind: SymbolKind = "function"
    public: bool = True
    typed: bool = False
    """It has a declared type, whose properties an object's own are."""


class Holder(NamedTuple):
    """The scope that takes the members which are assigned to a value."""

    key: str
    static: bool = False
    """The value is a class itself, and not its prototype."""


@cache
def grammar(dialect: str) -> Language:
    if dialect == "javascript":
        import tree_sitter_javascript

        return Language(tree_sitter_javascript.language())
    from tree_sitter_typescript import language_tsx, language_typescript

    return Language(language_tsx() if dialect == "tsx" else language_typescript())


@cache
def parser(dialect: str) -> Parser:
    return Parser(grammar(dialect))


def first(node: Node) -> Node | None:
    child = node.named_child(0) if node.named_child_count else None
    return next(iter(parts(node)), None) if child and child.is_extra else child


def unwrapped(node: Node) -> Node:
    """An expression without the brackets and assertions around it."""
    while node.type in _WRAPPERS and (inner := first(node)):
        node = inner
    return node


MAX_SITES_BACK = 8
"""How far before a default the site that it belongs to may be."""
_CONVERTERS = tuple(map(Name, ("Number", "String", "parseInt", "parseFloat")))


def either(*options: Expr | None) -> Expr | None:
    known: list[Expr] = []
    for option in options:
        flat = option.options if type(option) is Either and option.options else (option,)
        known += [each for each in flat if each is not None and each not in known]
    return Either(tuple(known)) if len(known) > 1 else known[0] if known else None


def otherwise(value: Expr | None, fallback: Expr | None) -> Expr | None:
    """`value || fallback`, and a parameter or a pattern with its default."""
    both = either(value, fallback)
    is_plain = all(type(each) is not Either or each.in_order for each in (value, fallback))
    return Either(both.options, True) if type(both) is Either and is_plain else both


class Reader(Walker):
    def __init__(self, data: bytes, dialect: str) -> None:
        super().__init__(data, grammar(dialect))
        self.typed = dialect != "javascript"
        """The file is TypeScript."""
        self.statement: Node | None = None
        """The statement being read, whose doc comment is that of what it defines."""
        self.this: Expr = THIS
        self.this_class: str | None = None
        """The class that `this.x = ...` gives a field."""
        self.wraps = ""
        """The prelude class that the current function's results come in: a promise, say."""
        self.tests: dict[int, tuple[str, Expr | None]] = {}
        """By node, the variable and type that a condition tests for."""
        self.holders: dict[tuple[str, str], Holder] = {}
        """By scope, and variable or member."""
        self.receivers: dict[str, str] = {}
        """By object, the scope that `this` means in its methods, where that is another."""
        self.bound: set[int] = set()
        """The function nodes that are bound to the `this` around them."""
        self.read_ahead: dict[int, Inline] = {}
        """By node, the constructors that were read before the assignments around them."""
        self.arrows: set[str] = set()
        """The scopes of arrow functions."""
        self.initials: dict[tuple[str, str], Node] = {}
        """By scope and variable, what it was declared with."""
        self.sections: dict[int, str] = {}
        """By the node of a section of a component's options, the scope that is its `this`."""
        self.literal_names: dict[int, str] = {}
        """By node, the variable that an object literal ends up in through other assignments."""
        self.namings: dict[int, Naming] = {}
        """By node, the name of a lambda that is passed through a wrapper."""
        self.outlined: set[str] = set()
        """The objects whose properties are symbols."""
        self.named_literals: set[int] = set()
        """Likewise, by their nodes, those that are about to be read."""
        self.tags: dict[str, list[Tag]] = {}
        """By object literal, its properties that may tell which of several types it is of."""
        self.static_fields: set[tuple[str, str]] = set()
        self.assigned: list[tuple[str, Naming, Node]] = []
        """Each member that an assignment was the first to bind, with its holder and value."""
        self.last_operand: Expr | None = None
        self.constructors: frozenset[str] = frozenset()
        """The functions that are used as classes."""
        self.exported: set[str] = set()
        """The top-level names and keys that other files can reach."""
        self.type_variables: set[str] = set()
        self.inferred: frozenset[str] = frozenset()
        """The names that `infer` gives to types, which are not worked out."""
        self.in_comment = False
        self.uses_commonjs = False
        self._narrowed: dict[str, None] = {}

    def refer(self, name: Node, use: Mentioned, how: int = How.PLAIN) -> Mentioned:
        return use if self.in_comment else super().refer(name, use, how)

    def fall_back(self, value: Expr | None, fallback: Expr | None) -> None:
        """Note the literal that stands in for a member or a call that was just read."""
        if type(fallback) is not Text:
            return
        while type(value) is Call and value.args and value.callee in _CONVERTERS:
            value = value.args[0]
        values = value.options if type(value) is Either else (value,)
        for at in range(max(len(self.sites) - MAX_SITES_BACK, 0), len(self.sites)):
            site = self.sites[at]
            if type(site.use) in (Member, Call) and any(site.use is each for each in values):
                self.sites[at] = replace(site, fallback=fallback)

    def unread(self, node: Node | None, how: int | None = None) -> Expr | None:
        """Read a name or member that is not read itself: it is called, or used as `how` says."""
        before = len(self.sites)
        value = self.visit(node)
        if len(self.sites) > before and self.sites[-1].use is value and type(value) is not Call:
            site = self.sites.pop()
            if how is not None:
                self.sites.append(replace(site, how=how))
        return value

    def expect(self, value: Expr | None, context: Expr | None) -> None:
        """Tell the lambdas and object literals that a value is made of what is expected of it."""
        if type(value) is Inline:
            scope = self.scopes[value.scope]
            if scope.context is None and scope.parent == self.key and scope.kind is not Kind.CLASS:
                scope.context = context if value.scope != EXPORTS else None
        elif type(value) is Either:
            for option in value.options:
                self.expect(option, context)
        elif type(value) is Made and value.name == "Array" and value.holds and context:
            self.expect(value.holds[0], Part(context, 0))
        elif type(value) is Items and context:
            for at, item in enumerate(value.items):
                self.expect(item, Part(context, at))

    def hoist(
        self, text: str, kind: Binds, value: Expr | None = None, type_: Expr | None = None
    ) -> None:
        """Bind a name whose meaning is the same all through its scope."""
        self.bind(text, kind, value, type_)
        self.flow.pop(self.type_name(text).id, None)

    def narrow(self, text: str, type: Expr | None, keep: bool = True) -> None:
        super().narrow(text, type, keep)
        self._narrowed[self.name(text).id] = None

    def proven(self) -> list[Name]:
        """The narrowed variables that nothing reassigns, and so are narrowed in a closure too."""
        found = []
        for id in self._narrowed:
            if len(flow := self.flow.get(id, ())) == 1:
                kinds = [binding.kind for binding in self.scope.names[id]]
                if (
                    kinds[flow[0]] is Binds.NARROWING
                    and len(kinds) - kinds.count(kinds[flow[0]]) < 2
                ):
                    found.append(Name(id, flow))
        return found

    def home_of(self, id: str) -> str | None:
        """The scope, here or around, that has declared a variable so far."""
        key: str | None = self.key
        while key is not None:
            scope = self.scopes[key]
            if (key, id) in self.holders and scope.kind <= Kind.FUNCTION:
                return key
            bindings = scope.names.get(id, ()) if scope.kind <= Kind.FUNCTION else ()
            if any(binding.kind is not Binds.NARROWING for binding in bindings):
                return key
            key = scope.parent
        return None

    def initial(self, text: str) -> Node | None:
        """What the variable of this name was declared with."""
        id = self.type_name(text).id
        return self.initials.get((self.home_of(id) or TOP, id))

    def giving(self, value: Expr | None) -> Inline:
        """A function that returns a value, which names no variable of the current scope."""
        with self.new_scope(Kind.FUNCTION) as function:
            self.result(value)
        return function

    def declare_var(self, text: str) -> None:
        """Make `text` a variable of the whole function, whatever it is in the blocks around."""
        if text in self._renamed:
            self._renamed = {**self._renamed, text: text}

    def exports(self) -> Scope:
        """The scope that importers see. Having one makes the file a module, not a script."""
        if EXPORTS not in self.scopes:
            self.scopes[EXPORTS] = Scope(Kind.NAMESPACE, TOP)
        return self.scopes[EXPORTS]

    def string(self, node: Node | None) -> str | None:
        """The text of a string literal with nothing computed in it."""
        if node is None or node.type not in ("string", "template_string"):
            return None
        text = self.text(node)[1:-1]
        return None if "${" in text else text

    def member_name(self, node: Node) -> str:
        """A property's name, fit to be part of a scope's key."""
        text = self.string(node)
        if text is None:
            text = self.text(node)
            if node.type == "computed_property_name":
                text = self.string(first(node)) or text.replace("Symbol.", "")
        return " ".join(text.replace(".", "_").replace("<", "_").split()) or "_"
