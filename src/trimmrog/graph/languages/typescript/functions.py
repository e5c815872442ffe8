"""Functions of every form: declared, anonymous, methods, overloads and function types."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from tree_sitter import Node

from trimmrog.graph.facts import (
    NULL,
    Binding,
    Binds,
    Builtin,
    Expr,
    Flag,
    Implicit,
    Index,
    Inline,
    Items,
    Kind,
    Made,
    Name,
    Param,
    Parameter,
    Returned,
    Text,
    Typed,
    TypeOf,
)
from trimmrog.graph.languages.syntax import parts
from trimmrog.graph.languages.typescript.patterns import PatternReader
from trimmrog.graph.languages.typescript.reader import (
    THIS,
    Holder,
    Naming,
    either,
    first,
    otherwise,
)

MAX_ITEMS = 8
"""A returned array of no more elements is taken apart by position, as that of a hook is."""
LAMBDAS = frozenset(("arrow_function", "function_expression", "generator_function"))
FUNCTIONS = LAMBDAS | {"method_definition"}
_DECLARATIONS = frozenset(
    (
        "function_declaration",
        "generator_function_declaration",
        "function_signature",
        "class_declaration",
        "abstract_class_declaration",
        "enum_declaration",
    )
)
_MODIFIERS = ("accessibility_modifier", "readonly", "override_modifier")
_RETURNED = Returned()
Given = Sequence[tuple[Expr | None, Holder | None]]


class FunctionReader(PatternReader):
    def statements(self, block: Node, inner: bool = False) -> None:
        """Read a block. Its names are declared first, as a closure may use one that comes later."""
        children = block.named_children
        if inner or self._renamed:
            declared: list[str] = []
            for child in children:
                if child.type in _DECLARATIONS:
                    declared += [self.text(n) for n in child.children_by_field_name("name")]
                elif child.type == "lexical_declaration":
                    for declarator in child.named_children:
                        declared += self.names_in(declarator.child_by_field_name("name"))
            for name in dict.fromkeys(declared):
                self.declare(name)
        outer = self.statement
        for child in children:
            self.statement = child
            self.visit(child)
        self.statement = outer

    def function(
        self, node: Node, naming: Naming | None = None, flags: int = 0, given: Given = ()
    ) -> Inline:
        """Read a function. One that is called on the spot is `given` its arguments."""
        if node.id in self.read_ahead:
            return self.read_ahead[node.id]
        body = node.child_by_field_name("body")
        shape, holder = node.type, self.key
        own_name = node.child_by_field_name("name") if shape in LAMBDAS else None
        naming = naming or self.namings.get(node.id)
        if naming is None and own_name:
            naming = Naming(self.text(own_name), own_name, node)
        outer = self.this, self.this_class, self.wraps
        if shape != "arrow_function" and node.id not in self.bound:
            flags |= Flag.OWN_THIS if body else Flag.SIGNATURE
            self._take_receiver(flags)
        if shape.endswith("method_signature") and not any(c.type == "?" for c in node.children):
            is_due = shape.startswith("abstract") or self.scope.flags & Flag.INTERFACE
            flags |= Flag.ABSTRACT if is_due else 0
        proven = self.proven() if shape in LAMBDAS else ()
        key = self.open(Kind.FUNCTION, naming.name if naming else "", flags)
        if shape == "arrow_function":
            self.arrows.add(key)
        for name in proven:
            self.scope.names[name.id] = [Binding(Binds.NARROWING, name, None, holder)]
            self.flow[name.id] = (0,)
        documented = {}
        if naming:
            self.define(naming.kind, naming.token, naming.whole, body, naming.public)
            documented = self.documented_types(naming.whole)
        if own_name and naming and (naming.token == own_name or naming.name != self.text(own_name)):
            self.declare(self.text(own_name))
            self.hoist(self.text(own_name), Binds.FUNCTION, Inline(key))
        if self.typed:
            self.type_parameters(node)
        self._parameters(node, documented, holder if flags & Flag.CONSTRUCTOR else None)
        for param, (argument, held) in zip(self.scope.params, given, strict=False):
            if param.name and not param.rest and param.type is None:
                id = self.type_name(param.name).id
                self.scope.names[id] = [Binding(Binds.VARIABLE, argument, None, holder)]
                if held:
                    self.holders[key, id] = held
        returns = node.child_by_field_name("return_type") or node.child_by_field_name("type")
        if returns:
            self.scope.returns = self.visit_type(returns)
        elif documented:
            self.scope.returns = self.comment_type(documented.get("@returns"))
        if body:
            self._body(node, body)
        self.close()
        self.this, self.this_class, self.wraps = outer
        return Inline(key)

    on_arrow_function = on_function_expression = on_generator_function = function
    as_type_function_type = as_type_constructor_type = function

    def decorators(self, nodes: Iterable[Node]) -> tuple[Expr | None, ...]:
        """Read those of some nodes that are decorators."""
        return tuple([self.visit(node) for node in nodes if node.type == "decorator"])

    def _take_receiver(self, flags: int) -> None:
        """Say what `this` is in a function that the current scope is about to get."""
        self.this, self.this_class = THIS, None
        if self.scope.kind in (Kind.CLASS, Kind.OBJECT):
            self.this_class = self.receivers.get(self.key, self.key)
        if self.this_class and self.this_class != self.key:
            self.this = Inline(self.this_class)
            if self.scopes[self.this_class].kind is Kind.CLASS and not flags & Flag.STATIC:
                self.this = Typed(self.this)

    def _body(self, node: Node, body: Node) -> None:
        marks = [child.type for child in node.children]
        self.wraps = "Generator" if "*" in marks else "Promise" if "async" in marks else ""
        if body.type == "statement_block":
            self.statements(body)
        else:
            self.give_back(body)
        if self.wraps:
            self.scope.results = (Made(self.wraps, (either(*self.scope.results),)),)

    def give_back(self, node: Node | None) -> None:
        """Read a returned expression."""
        value: Expr | None = NULL
        is_const = node and self.data.endswith(b"] as const", 0, node.end_byte)
        array = first(node) if node and is_const and node.type == "as_expression" else node
        items = parts(array) if array and array.type == "array" else []
        if 1 < len(items) <= MAX_ITEMS and all(item.type != "spread_element" for item in items):
            value = Items(tuple([self.visit(item) for item in items]))
        elif node:
            value = self.visit(node)
        if self.wraps == "Generator" or self.scope.kind is not Kind.FUNCTION:
            return
        self.expect(value, Implicit("await", _RETURNED) if self.wraps else _RETURNED)
        if value is not None:
            self.result(Implicit("await", value) if self.wraps else value)

    def _parameters(self, node: Node, documented: dict[str, str], cls: str | None) -> None:
        """Bind the parameters. Those of the constructor of `cls` may declare its fields too."""
        listed = node.child_by_field_name("parameters")
        params: list[Param] = []
        for each in parts(listed) if listed else node.children_by_field_name("parameter"):
            pattern = (
                each.child_by_field_name("pattern") or each.child_by_field_name("left") or each
            )
            default = each.child_by_field_name("value") or each.child_by_field_name("right")
            type_ = self.visit_type(each.child_by_field_name("type"))
            if pattern.type == "this":
                if type_ is not None and type_ != THIS:
                    self.bind("this", Binds.PARAMETER, type=type_)
                    self.this = Name("this")
                continue
            rest = pattern.type == "rest_pattern"
            pattern = (first(pattern) or pattern) if rest else pattern
            name = self.text(pattern) if pattern.type == "identifier" else ""
            described = documented.get(name or f"@{len(params)}")
            if described and (type_ := self.comment_type(described)) and rest:
                type_ = Index(Builtin("Array"), (type_,))
            value = self._passed_in(len(params), type_, default, rest)
            for declared in (name,) if name else self.names_in(pattern):
                self.declare(declared)
            if name:
                self.bind(name, Binds.PARAMETER, value, type_)
            else:  # It needs a name, for what callers pass to reach its parts.
                self.declare(name := f"@{len(params)}")
                self.bind(name, Binds.PARAMETER, value, type_)
                self.bind_pattern(pattern, self.name(name), Binds.VARIABLE)
            marks = each.children if self.typed and each.start_byte < pattern.start_byte else []
            decorators = self.decorators(marks)
            if cls and any(mark.type in _MODIFIERS for mark in marks):
                self.bind_in(cls, name, Binds.VARIABLE, value, type_)
                public = all(self.text(mark) != "private" for mark in marks)
                self.define_data(cls, Naming(name, pattern, each, "field", public), default)
            if rest and type_:
                type_ = TypeOf(Implicit("index", Typed(type_)))
            optional = default is not None or each.type == "optional_parameter" or not self.typed
            params.append(Param(name, type_, optional, rest, decorators))
        self.scope.params = tuple(params)

    def _passed_in(
        self, position: int, type_: Expr | None, default: Node | None, rest: bool
    ) -> Expr | None:
        """The value of a parameter, where no type says it."""
        fallback = self.visit(default)
        if type_ is not None:
            self.expect(fallback, Typed(type_))
            return otherwise(Parameter(position), fallback) if type(fallback) is Text else None
        if rest:
            return Made("Array", (Parameter(position),))
        return otherwise(Parameter(position), fallback)
