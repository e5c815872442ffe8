"""Python's functions and classes, as facts."""

from __future__ import annotations

import re

from msgspec.structs import replace
from tree_sitter import Node

from trimmrog.graph.facts import (
    NULL,
    Binding,
    Binds,
    Builtin,
    Call,
    Expr,
    Facts,
    Flag,
    Implicit,
    Index,
    Inline,
    Kind,
    Made,
    Param,
    Parameter,
    Passed,
    This,
    Typed,
    TypeOf,
    any_of,
    keyword_name,
)
from trimmrog.graph.facts.builder import first_paragraph
from trimmrog.graph.languages.names import last_name
from trimmrog.graph.languages.python.expressions import STR
from trimmrog.graph.languages.python.statements import StatementReader
from trimmrog.graph.languages.python.syntax import (
    ARGUMENT_LIST,
    BLOCK,
    CLASS,
    COLON,
    COMMENT,
    EXPRESSION_STATEMENT,
    FUNCTION,
    IDENTIFIER,
    METACLASS,
    PARAMETER,
    PARAMETERS,
    STRING,
    TYPE,
    TYPE_FIELD,
    TYPE_PARAMETER,
    VALUE_FIELD,
    VARIABLE,
)
from trimmrog.graph.languages.syntax import parts
from trimmrog.graph.model import SymbolKind

_PROPERTY = re.compile(r"(?i)property$|^reify$")
_MAY_BE_DOCSTRING = re.compile(rb"""\w{0,2}["']|[\s#]""")
_ACCESSORS = frozenset({"setter", "deleter", "getter"})
_MEMBERLESS_BASES = frozenset({"ABC", "Generic", "Protocol", "object"})
_IMPLICITLY_OF_CLASS = frozenset({"__new__", "__init_subclass__", "__class_getitem__"})
_MANAGERS = frozenset({"contextmanager", "asynccontextmanager"})


Decorators = tuple[Expr | None, ...]
Pieces = dict[int, Node]
"""A definition's children by their kind, which is quicker than asking for each field."""


def _pieces(node: Node) -> Pieces:
    return {child.kind_id: child for child in node.children}


class FileReader(StatementReader):
    def read(self, root: Node) -> Facts:
        self.doc, self.doc_line = self._docstring(root)
        self.visit(root)
        return self.finish(root)

    def _docstring(self, body: Node | None) -> tuple[str, int]:
        if body is None or not body.named_child_count:
            return "", 0
        first: Node | None = body.named_child(0)
        while first and first.kind_id == COMMENT:
            first = first.next_named_sibling
        string = first.child(0) if first and first.kind_id == EXPRESSION_STATEMENT else None
        if string is None or string.kind_id != STRING or string.child_count < 3:
            return "", 0
        return first_paragraph(self.text(string.children[1])), string.start_point[0] + 1

    def on_decorated_definition(self, node: Node) -> None:
        decorators: list[Expr | None] = []
        since = len(self.sites)
        for child in node.named_children:
            if child.type == "decorator" and (expression := child.named_child(0)):
                decorators.append(self._decorator(expression))
            elif child.type == "function_definition":
                self._function(child, node, tuple(decorators), since)
            elif child.type == "class_definition":
                self._class(child, node, tuple(decorators), since)
            else:
                self.visit(child)

    def _decorator(self, node: Node) -> Expr | None:
        before = len(self.sites)
        value = self.visit(node)
        if type(value) is not Call:
            if last_name(value) in _ACCESSORS:
                del self.sites[before:]
                return value
            if len(self.sites) > before and self.sites[-1].use is value:
                self.sites.pop()  # It is called, not read.
            self.site(node.child_by_field_name("attribute") or node, Call(value, (None,)))
        return value

    def on_function_definition(self, node: Node) -> None:
        self._function(node, node, (), len(self.sites))

    def on_class_definition(self, node: Node) -> None:
        self._class(node, node, (), len(self.sites))

    def _define(
        self, kind: SymbolKind, node: Node, whole: Node, pieces: Pieces, public: bool
    ) -> None:
        body = pieces.get(BLOCK)
        documented = body is not None and _MAY_BE_DOCSTRING.match(self.data, body.start_byte)
        doc = self._docstring(body)[0] if documented else ""
        header = self.header(node, pieces.get(COLON, body))
        self.symbol(kind, pieces[IDENTIFIER], whole, header, doc, public)

    def _type_parameters(self, listed: Node | None) -> None:
        for parameter in parts(listed):
            inner = parameter.named_child(0) or parameter
            name, *bound = parts(inner) if inner.type == "constrained_type" else [inner]
            limit = self.annotation(bound[0]) if bound else None
            self.type_parameter(self.text(name).lstrip("*"), limit)

    def on_type_alias_statement(self, node: Node) -> None:
        left, *_, right = parts(node)
        head = left.named_child(0) or left
        name, *parameters = parts(head) if head.type == "generic_type" else [head]
        with self.new_scope(Kind.ALIAS, self.text(name)) as alias:
            self._type_parameters(parameters[0] if parameters else None)
            self._metadata.clear()
            self.scope.returns = self.annotation(right)
        self.bind(self.text(name), Binds.TYPE, alias)
        self.decorate(self.text(name), self.take_metadata())
        self.data_symbol("type", name, node, public=self.is_public(self.text(name)))

    def _class(self, node: Node, whole: Node, decorators: Decorators, since: int) -> None:
        pieces = _pieces(node)
        if IDENTIFIER not in pieces:
            return
        text = self.text(pieces[IDENTIFIER])
        public = self.is_public(text)
        key = self.open(CLASS, text)
        self.scope.decorators = decorators
        if TYPE_PARAMETER in pieces:
            self._type_parameters(pieces[TYPE_PARAMETER])
        self._bases(pieces.get(ARGUMENT_LIST))
        interface = self.scope.flags & Flag.INTERFACE
        self._define("interface" if interface else "class", node, whole, pieces, public)
        self.visit(pieces.get(BLOCK))
        self._visit_errors(node)
        for name, field in self.assigned_fields.pop(key, {}).items():
            if all(binding.kind is VARIABLE for binding in self.scope.names[name]):
                self.data_symbol("field", *field, public=self.is_public(name))
        self.close()
        self.credit(since, key)
        self.bind(text, Binds.CLASS, Inline(key))

    def _bases(self, listed: Node | None) -> None:
        scope = self.scope
        mentioned: list[Expr | None] = []
        for argument in parts(listed):
            if argument.type == "keyword_argument":
                value = self.visit_field(argument, "value")
                keyword = keyword_name(self.field_text(argument, "name"))
                self.bind(keyword, VARIABLE, Typed(value) if keyword == METACLASS else value)
                continue
            base = self.annotation(argument)
            name = last_name(base.owner if type(base) is Index else base)
            if name == "Protocol":
                scope.flags |= Flag.INTERFACE
            if name not in _MEMBERLESS_BASES:
                scope.bases = (*scope.bases, base)
                mentioned += base.args if type(base) is Index else ()
            elif type(base) is Index:
                scope.type_params = base.args
        scope.type_params = scope.type_params or tuple(mentioned)

    def _function(self, node: Node, whole: Node, adorned: Decorators, since: int) -> None:
        decorators = [last_name(each.callee if type(each) is Call else each) for each in adorned]
        pieces = _pieces(node)
        if IDENTIFIER not in pieces:
            return
        text = self.text(pieces[IDENTIFIER])
        method = self.scope.kind is CLASS
        constructor = method and text in ("__init__", "__new__")
        receiver: Expr | None = None
        if method and "staticmethod" not in decorators:
            of_class = "classmethod" in decorators or text in _IMPLICITLY_OF_CLASS
            receiver = TypeOf(This()) if of_class else This()
        flags = Flag.SIGNATURE * ("overload" in decorators) | Flag.CONSTRUCTOR * constructor
        flags |= Flag.ABSTRACT * ("abstractmethod" in decorators)
        parameters = self._defaults(pieces.get(PARAMETERS))
        public = self.is_public(text)
        key = self.open(FUNCTION, text, flags)
        self.scope.decorators = adorned
        kind: SymbolKind = "constructor" if constructor else "method" if method else "function"
        self._define(kind, node, whole, pieces, public)
        if TYPE_PARAMETER in pieces:
            self._type_parameters(pieces[TYPE_PARAMETER])
        if TYPE in pieces:
            self._returns(self.annotation(pieces[TYPE]))
        self._parameters(parameters, receiver)
        self._body(node, pieces.get(BLOCK), not _MANAGERS.isdisjoint(decorators))
        self.close()
        self.credit(since, key)
        if "setter" in decorators:
            self.accessor(text, key, sets=True)
        if not _ACCESSORS.isdisjoint(decorators):
            return
        if method and decorators and any(map(_PROPERTY.search, decorators)):
            self.bind(text, VARIABLE, Call(Inline(key)))
            self.accessor(text, key)
        else:
            self.bind(text, Binds.FUNCTION, Inline(key))

    def _returns(self, type_: Expr | None) -> None:
        if type(type_) is Index and last_name(type_.owner) in ("TypeGuard", "TypeIs"):
            self.scope.guard, type_ = type_.args[0], Builtin("bool")
        self.scope.returns = type_

    def _body(self, node: Node, body: Node | None, manager: bool) -> None:
        outer = self.yields, self.outer_names
        self.yields, self.outer_names = (), frozenset()
        self.visit(body)
        self._visit_errors(node)
        scope = self.scope
        if self.yields:
            scope.results = (Made("Generator", (any_of(self.yields),)),)
        if manager:
            made = Typed(scope.returns) if scope.returns else any_of(scope.results)
            given = Implicit("iterate", made)
            scope.returns = None
            scope.results = (Made("ContextManager", (given,)),)
        self.yields, self.outer_names = outer

    def _defaults(self, listed: Node | None) -> list[tuple[Node, Expr | None]]:
        """A function's parameters with their defaults, which belong to the scope around it."""
        return [
            (p, self.visit(p.child_by_field_id(VALUE_FIELD)) if p.child_count else None)
            for p in parts(listed)
        ]

    def _parameters(
        self, parameters: list[tuple[Node, Expr | None]], receiver: Expr | None, typed: bool = True
    ) -> None:
        params: list[Param] = []
        passed = Passed.ANYHOW
        for index, (node, default) in enumerate(parameters):
            form = node.type
            self._metadata.clear()
            if form == "identifier":
                name, stars, type_ = self.text(node), 0, None
            elif form == "positional_separator":
                params = [replace(param, passed=Passed.BY_POSITION) for param in params]
                continue
            elif form == "keyword_separator":
                passed = Passed.BY_KEYWORD
                continue
            else:
                written = self.text(node if "splat" in form else node.children[0])
                name, stars = written.lstrip("* "), written.count("*")
                type_ = self.annotation(node.child_by_field_id(TYPE_FIELD))
            self.declare(name)
            if index == 0 and receiver and not stars:
                self.bind(name, PARAMETER, receiver)
                if type_ is not None:
                    self._receiver_type(type_)
                continue
            optional, made = "default" in form or stars > 0, type(default) is Call
            metadata = self.take_metadata()
            how = (passed, Passed.BY_POSITION, Passed.OTHER_KEYWORDS)[min(stars, 2)]
            params.append(
                Param(name, type_, optional, stars == 1, metadata, default if made else None, how)
            )
            if stars:
                passed = Passed.BY_KEYWORD
                holds = (Typed(type_),) if stars == 1 else (STR, Typed(type_))
                self.bind(name, PARAMETER, Made("tuple" if stars == 1 else "dict", holds))
            elif type_ or default in (None, NULL):
                self.bind(name, PARAMETER, None if typed else Parameter(index), type_)
            else:
                self.bind(name, PARAMETER)
                outside = Binding(PARAMETER, default, None, self.scope.parent)
                self.scope.names[self.name(name).id][-1] = outside
        self.scope.params = tuple(params)

    def _receiver_type(self, type_: Expr | None) -> None:
        """`def copy(self: T) -> T` is the older way to say `Self`."""
        variable = type_.value if type(type_) is TypeOf else type_
        if variable is not None and variable == self.scope.returns:
            self.scope.returns = This()

    def on_lambda(self, node: Node) -> Expr:
        parameters = self._defaults(node.child_by_field_name("parameters"))
        with self.new_scope(FUNCTION) as function:
            self._parameters(parameters, None, typed=False)
            self.result(self.visit_field(node, "body"))
        return function
