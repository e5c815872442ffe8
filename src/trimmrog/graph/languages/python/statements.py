"""Python's assignments, imports and control flow, as facts."""

from __future__ import annotations

import re

from tree_sitter import Language, Node

from trimmrog.graph.facts import (
    TOP,
    Binds,
    Call,
    Either,
    Expr,
    How,
    Implicit,
    Imported,
    Index,
    Inline,
    Items,
    Load,
    Made,
    Member,
    Name,
    Param,
    Part,
    Returned,
    This,
    Typed,
    TypeOf,
    any_of,
)
from trimmrog.graph.languages import handlers
from trimmrog.graph.languages.names import last_name
from trimmrog.graph.languages.python.expressions import ExpressionReader
from trimmrog.graph.languages.python.syntax import (
    ATTRIBUTE,
    CLASS,
    EXPRESSION_STATEMENT,
    FUNCTION,
    IDENTIFIER,
    IMPORT,
    RIGHT_FIELD,
    SUBSCRIPT,
    TYPE_FIELD,
    VARIABLE,
)
from trimmrog.graph.languages.syntax import child, parts
from trimmrog.graph.model import SymbolKind

_MAIN_GUARD = re.compile(rb"""__name__\s*==\s*['"]__main__['"]""")
_RECEIVERS = (This(), TypeOf(This()))
_SEQUENCE_TARGETS = frozenset({"pattern_list", "tuple_pattern", "list_pattern", "tuple", "list"})
_PRIVATE = re.compile(r"\._[^.]*(?<!__)(?:\.|$)|^_[^.]*(?<!__)\.")
_ENUM = re.compile(r"(?:Enum|Flag|Choices)$")
_DIRECTIVES = frozenset({"_", "__all__", "__slots__"})
_QUOTED_NAME = re.compile(r"""['"](\w+)['"]""")


class StatementReader(ExpressionReader):
    yields: tuple[Expr | None, ...] = ()
    """What the current function yields."""
    outer_names: frozenset[str] = frozenset()
    """The names that the current function declares `global` or `nonlocal`."""

    on_continue_statement = handlers.jump

    def __init__(self, data: bytes, grammar: Language) -> None:
        super().__init__(data, grammar)
        self.assigned_fields: dict[str, dict[str, tuple[Node, Node, str]]] = {}
        """By class and name, the first `self.name = ...`: its name, target and annotation."""
        self._loaded: set[tuple[str, str]] = set()

    def on_block(self, node: Node) -> None:
        for statement in node.named_children:
            # Most statements only wrap one call or assignment.
            wraps = statement.kind_id == EXPRESSION_STATEMENT and statement.child_count == 1
            self.visit(statement.child(0) if wraps else statement)

    # Assignments

    def on_assignment(self, node: Node) -> Expr | None:
        target, right = node.child(0), node.child_by_field_id(RIGHT_FIELD)
        assert target is not None
        annotated = node.child_by_field_id(TYPE_FIELD)
        self._metadata.clear()
        type_ = None if annotated is None else self.annotation(annotated)
        if type_ and last_name(type_) == "TypeAlias":
            self.bind(self.text(target), Binds.TYPE, self.annotation(right))
            self.decorate(self.text(target), self.take_metadata())
            self.data_symbol("type", target, node, public=self.is_public(self.text(target)))
            return None
        value = self.passed(right)
        if type(value) is Inline and right and right.type == "lambda" and type_:
            self.scopes[value.scope].context = Typed(type_)
        if target.kind_id != IDENTIFIER:
            self._assign_other(target, value, type_, node)
            return value
        name = self.text(target)
        if type(value) is Call and last_name(value.callee) == "TypeVar" and right:
            self.bind(name, Binds.TYPE_PARAMETER, None, self._bound(right))
        elif name in self.outer_names:
            self.assign(name, value)
            self.refer(target, Name(name), How.WRITE)
        elif self.scope.kind is FUNCTION:
            self.bind(name, VARIABLE, value, type_)
        elif type(value) is Call and self.key != TOP and value.callee == Name("property"):
            self._property(target, node, value)
        else:
            self.bind(name, VARIABLE, value, type_)
            self.decorate(name, metadata := self.take_metadata())
            if (
                annotated
                and self.scope.kind is CLASS
                and "ClassVar" not in map(last_name, metadata)
            ):
                made = value if type(value) is Call else None
                self.scope.fields += (Param(name, type_, right is not None, False, metadata, made),)
            self._variable(target, node, self.header(node, right).rstrip(" =\\\n"))
        if name == "__all__" and right and self.key == TOP:
            self._offer(right, ())
        return value

    def is_public(self, name: str) -> bool:
        """Of a name that the current scope binds."""
        scope = self.scope
        while scope.kind is CLASS:
            scope = self.scopes[scope.parent or TOP]
        return scope.parent is None and not _PRIVATE.search(f"{self.key}.{name}")

    def _variable(self, target: Node, whole: Node, header: str = "") -> None:
        """A name that was just assigned in a module or a class."""
        name, bindings = self.text(target), self.scope.names.get(self.text(target), ())
        if bindings and bindings[0].kind is VARIABLE and name not in _DIRECTIVES:
            kind: SymbolKind = "variable" if self.key == TOP else "field"
            if any(_ENUM.search(last_name(base)) for base in self.scope.bases) and name[0] != "_":
                kind = "enum-member"
            elif name.isupper():
                kind = "constant"
            self.data_symbol(kind, target, whole, header, public=self.is_public(name))
        if len(bindings) > 1:
            self.site(target, self.name(name), How.WRITE)

    def _property(self, target: Node, whole: Node, made: Call) -> None:
        """`total = property(get_total, set_total)`."""
        name = self.text(target)
        unnamed = ("fget", "fset", "fdel", "doc")[: len(made.args) - len(made.keywords)]
        given = dict(zip((*unnamed, *made.keywords), made.args, strict=False))
        self.bind(name, VARIABLE, Call(given.get("fget")))
        self.data_symbol("property", target, whole, public=self.is_public(name))
        for role, sets in (("fget", False), ("fset", True)):
            function = self.scope.names.get(last_name(given.get(role)), ())
            if function and type(body := function[-1].value) is Inline:
                if not sets:
                    self.bind(name, VARIABLE, Call(body))
                self.accessor(name, body.scope, sets=sets)

    def _bound(self, call: Node) -> Expr | None:
        arguments = call.child_by_field_name("arguments")
        for argument in parts(arguments):
            if argument.type == "keyword_argument" and self.text(argument.children[0]) == "bound":
                return self.annotation(argument.child_by_field_name("value"))
        return None

    def _offer(self, names: Node, earlier: tuple[str, ...] | None) -> None:
        listed = earlier is not None and names.type in ("list", "tuple", "expression_list")
        if listed and all(part.type == "string" for part in parts(names)):
            self.scope.offers = (*(earlier or ()), *_QUOTED_NAME.findall(self.text(names)))
            for part in parts(names):
                self.site(part, Name(self.text(part).strip("\"'")))
        else:
            self.scope.offers = None  # Computed, so it may hold any name.

    def on_augmented_assignment(self, node: Node) -> None:
        target, right = node.child(0), node.child_by_field_id(RIGHT_FIELD)
        added, value = self.visit(right), self.visit(target)
        if target and (sign := node.child(1)):
            self.operate(sign, sign.type, value)
            if type(value) is Member:
                self.site(target.children[-1], value, How.WRITE)
            elif sign.type == "+=":
                self.append(self.text(target), value, added)
        if last_name(value) == "__all__" and right and self.key == TOP:
            self._offer(right, self.scope.offers)

    def assign_to(self, target: Node, value: Expr | None, declare: bool = False) -> None:
        if target.kind_id == IDENTIFIER:
            name = self.text(target)
            if declare:
                self.declare(name)
            if name in self.outer_names and not declare:
                self.assign(name, value)
                self.refer(target, Name(name), How.WRITE)
            else:
                self.bind(name, value=value)
        elif target.type in _SEQUENCE_TARGETS:
            targets = parts(target)
            starred = False
            for index, inner in enumerate(targets):
                if "splat" in inner.type and inner.named_child_count:
                    starred = True
                    rest = Made("list", (Implicit("iterate", value),))
                    self.assign_to(inner.named_children[0], rest, declare)
                elif type(value) is Items and len(value.items) == len(targets):
                    self.assign_to(inner, value.items[index], declare)
                else:
                    position = index - len(targets) if starred else index
                    self.assign_to(inner, value and Part(value, position), declare)
        else:
            self._assign_other(target, value, None, target)

    def _assign_other(
        self, target: Node, value: Expr | None, type_: Expr | None, whole: Node
    ) -> None:
        if target.type in _SEQUENCE_TARGETS:
            self.assign_to(target, value)
            for inner in parts(target) if self.scope.kind is not FUNCTION else ():
                if inner.kind_id == IDENTIFIER:
                    self._variable(inner, whole)
        elif target.kind_id == SUBSCRIPT:
            place = self.on_subscript(target, "set item")
            if type(place) is Index and value is not None:
                self.write(target, place, value)
        elif target.kind_id != ATTRIBUTE:
            self.visit(target)
        else:
            owner, token = self.visit(target.child(0)), target.children[-1]
            name = self.text(token)
            holder = self._class_of_receiver(owner) if type(owner) is Name else None
            self.write(token, Member(owner, name), None if holder else value)
            if type(owner) is Name:
                self.flow.pop(f"{owner.id}.{name}", None)
                if holder:
                    self.bind_in(holder, name, VARIABLE, value, type_)
                    header = f"{name}: {self.field_text(whole, 'type')}" if type_ else name
                    fields = self.assigned_fields.setdefault(holder, {})
                    fields.setdefault(name, (token, target, header))

    def on_delete_statement(self, node: Node) -> None:
        for target in parts(node):
            if target.kind_id == SUBSCRIPT:
                self.on_subscript(target, "delete item")
            else:
                self.visit(target)

    def _class_of_receiver(self, variable: Name) -> str | None:
        """The class whose `self` or `cls` a variable is."""
        scope = self.scope
        while scope.parent is not None:
            if bindings := scope.names.get(variable.id):
                return scope.parent if bindings[0].value in _RECEIVERS else None
            scope = self.scopes[scope.parent]
        return None

    def on_global_statement(self, node: Node) -> None:
        names = [self.text(name) for name in parts(node)]
        self.outer_names = self.outer_names.union(names)
        if node.type == "global_statement":
            for name in names:
                if name not in self.scopes[TOP].names:
                    self.bind_in(TOP, name, value=Either())

    on_nonlocal_statement = on_global_statement

    # Imports

    def _aliased(self, node: Node) -> tuple[str, str]:
        """The name that an import takes, and the alias that it gives, if any."""
        if node.type == "aliased_import":
            return self.text(node.children[0]), self.text(node.children[-1])
        return self.text(node), ""

    def _load(self, module: str, statement: Node) -> None:
        """The first import of `a.b` binds `b` in `a`, whatever it takes from there."""
        if statement.start_point.column:  # Indented, it may never run.
            return
        words = module.split(".")
        for at, name in enumerate(words[1:], 1):
            package, bound = ".".join(words[:at]), len(self.scope.names.get(name, ()))
            package += "" if words[at - 1] else "."
            if name and (package, name) not in self._loaded:
                self._loaded.add((package, name))
                if bound or self.scope.stars:
                    self.scope.loads += (Load(package, name, len(self.scope.stars), bound),)

    def on_import_statement(self, node: Node) -> None:
        for part in parts(node):
            module, alias = self._aliased(part)
            top = module.partition(".")[0]
            self.add_import(module, part)
            self._load(module, node)
            self.bind(alias or top, IMPORT, Imported(module if alias else top))

    def on_import_from_statement(self, node: Node) -> None:
        source, *taken = parts(node)
        module = "".join(self.text(source).split())
        names = []
        self._load(module, node)
        for part in taken:
            if part.type == "wildcard_import":
                self.scope.stars = (*self.scope.stars, Imported(module))
            else:
                name, alias = self._aliased(part)
                names.append(name)
                self.bind(alias or name, IMPORT, Imported(module, name))
                self.site(part, self.name(alias or name))
        self.add_import(module, node, tuple(names))

    # Control flow

    def on_return_statement(self, node: Node) -> None:
        value = self.passed(node.named_child(0)) if node.named_child_count else None
        if type(value) is Inline:
            self.scopes[value.scope].context = Returned()
        if value is not None and self.scope.kind is FUNCTION:
            self.result(value)
        self.ended = True

    def on_raise_statement(self, node: Node) -> None:
        raised = self.visit_first(node)
        if last_name(raised)[:1].isupper():  # A class is called for its instance.
            self.implicit(node, Call(raised))
        self.ended = True

    def on_yield(self, node: Node) -> None:
        value = self.visit_first(node)
        delegates = node.child_count > 2 and node.children[1].type == "from"
        self.yields = (*self.yields, self.operate(node, "iterate", value) if delegates else value)

    def on_assert_statement(self, node: Node) -> None:
        self.visit_children(node)
        self.assume(node.named_child(0), True)

    def on_if_statement(self, node: Node) -> None:
        if self.key == TOP and _MAIN_GUARD.match(self.data, node.start_byte + len("if ")):
            self.entry_points.append(TOP)
        with self.branches() as branches:
            for clause in (node, *node.children_by_field_name("alternative")):
                if clause.type == "else_clause":
                    self.visit_field(clause, "body")
                    continue
                test = clause.child_by_field_name("condition")
                self.visit(test)
                self.arm(branches, test, clause.child_by_field_name("consequence"))
        self._visit_errors(node)

    def _visit_errors(self, node: Node) -> None:
        """Read what lies in a statement's broken parts, which belong to none of its fields."""
        if node.has_error:
            for part in node.named_children:
                if part.is_error:
                    self.visit(part)

    def on_for_statement(self, node: Node) -> None:
        operation = "async iterate" if node.children[0].type == "async" else "iterate"
        source = self.visit_field(node, "right")
        with self.branches() as branches, branches.path():
            if target := node.child_by_field_name("left"):
                self.assign_to(target, source and self.operate(node, operation, source))
            self.visit_field(node, "body")
            self.ended = False
        self.visit_field(node, "alternative")
        self.ended = False
        self._visit_errors(node)

    def on_while_statement(self, node: Node) -> None:
        test = node.child_by_field_name("condition")
        self.visit(test)
        with self.branches() as branches, branches.path():
            self.assume(test, True)
            self.visit_field(node, "body")
            self.ended = False
        self.visit_field(node, "alternative")
        self.ended = False
        self._visit_errors(node)

    def on_try_statement(self, node: Node) -> None:
        before = self.flow
        clauses = parts(node)
        self.flow = dict(before)
        self.visit_field(node, "body")
        tried, ended = self.flow, self.ended
        with self.branches() as branches:
            for clause in clauses:
                if clause.type.startswith("except"):
                    self.flow = {**tried, **before}
                    with branches.path():
                        self.visit_children(clause)
            self.flow, self.ended = tried, ended
            for clause in clauses:
                if clause.type == "else_clause":
                    self.visit_children(clause)
        for clause in clauses:
            if clause.type == "finally_clause" or clause.is_error:
                self.visit_children(clause)

    def on_with_item(self, node: Node) -> None:
        value, statement = self.visit_first(node), node.parent and node.parent.parent
        if statement and not child(node, "as_pattern"):
            self._enter(statement, value)

    def _enter(self, statement: Node, manager: Expr | None) -> Expr:
        prefix = "async " if statement.children[0].type == "async" else ""
        self.operate(statement, f"{prefix}exit", manager)
        return self.operate(statement, f"{prefix}enter", manager)

    def on_as_pattern(self, node: Node) -> Expr | None:
        """`X as name`, in an `except` clause or a `with` item."""
        value = self.visit(node.child(0))
        holder = node.parent
        while holder and holder.type not in ("with_statement", "except_clause", "case_clause"):
            holder = holder.parent
        if holder and holder.type == "with_statement":
            value = self._enter(holder, value)
        elif holder and holder.type == "except_clause":
            value = Typed(any_of(value.items) if type(value) is Items else value)
        target = node.named_children[-1]
        self.assign_to(target.named_children[0] if target.named_child_count else target, value)
        return value

    def on_match_statement(self, node: Node) -> None:
        subject, body = node.child_by_field_name("subject"), node.child_by_field_name("body")
        value = self.visit(subject)
        with self.branches() as branches:
            for case in parts(body):
                with branches.path():
                    for part in parts(case):
                        if part.type != "case_pattern":
                            self.visit(part)
                        elif (tested := self._pattern(part, value)) and subject:
                            with self.without_sites():
                                self.narrow_subject(subject, tested, True)

    def _dotted(self, node: Node) -> Expr:
        first, *rest = parts(node)
        found: Expr = self.refer(first, self.type_name(self.text(first)))
        for name in rest:
            found = self.refer(name, Member(found, self.text(name)))
        return found

    def _pattern(self, node: Node, value: Expr | None) -> Expr | None:
        """Bind what a pattern captures, and return the type that it tests for."""
        inner = parts(node)
        if not inner:
            return None
        if node.type == "dotted_name":
            if len(inner) == 1:
                self.bind(self.text(node), value=value)
            else:
                self._dotted(node)
            return None
        if node.type == "class_pattern":
            tested = self._dotted(inner[0])
            for argument in inner[1:]:
                keyword = next(iter(parts(argument)), None)
                named = keyword is not None and keyword.type == "keyword_pattern"
                self._pattern(argument, Typed(tested) if named else None)
            return tested
        if node.type == "keyword_pattern":
            self._pattern(inner[-1], self.refer(node, Member(value, self.text(inner[0]))))
            return None
        if node.type == "as_pattern":
            found = self._pattern(inner[0], value)
            self.bind(self.text(inner[-1]), value=Typed(found) if found else value)
            return found
        if node.type in ("case_pattern", "union_pattern"):
            return any_of([self._pattern(part, value) for part in inner])
        for index, part in enumerate(inner):
            self._pattern(part, Part(value, index))
        return None
