"""Values, variables and control flow. In Ruby every statement is an expression."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from dataclasses import field as default

from tree_sitter import Language, Node

from trimmrog.graph.facts import (
    NULL,
    TOP,
    Binds,
    Call,
    Either,
    Expr,
    Imported,
    Inline,
    Items,
    Kind,
    Made,
    Member,
    Name,
    Param,
    Part,
    Scope,
    This,
    Typed,
    TypeOf,
    static_name,
)
from trimmrog.graph.facts.builder import MAX_NESTING
from trimmrog.graph.facts.walker import Walker
from trimmrog.graph.languages import handlers
from trimmrog.graph.languages.ruby import constants
from trimmrog.graph.languages.syntax import parts

BLOCK = "&"
"""The parameter that stands for a method's block."""
MAX_SAMPLES = 4
"""Elements of a literal, or branches of a condition, that a type is inferred from."""
_LISTS = ("left_assignment_list", "destructured_left_assignment", "destructured_parameter")


def field(node: Node, name: str) -> Node:
    """A child that the grammar requires. Broken source may lack it, and the node stands in."""
    return node.child_by_field_name(name) or node


def either(values: Sequence[Expr | None]) -> Expr | None:
    known = tuple(dict.fromkeys(value for value in values if value is not None))[:MAX_SAMPLES]
    return Either(known) if len(known) > 1 else known[0] if known else None


@dataclass
class Frame:
    """A file's, class's or method's body. Blocks share the frame around them."""

    key: str = TOP
    cls: str = ""
    """The scope of the class that `self` is, or is an instance of."""
    method: str = ""
    static: bool = False
    """It is a singleton method, or the methods that are defined here are."""
    public: bool = True
    locals: set[str] = default(default_factory=set)


class ExpressionReader(Walker):
    on_nil = handlers.constant(NULL)
    on_string = on_chained_string = on_heredoc_beginning = handlers.giving(Made("String"))
    on_simple_symbol = on_delimited_symbol = handlers.giving(Made("Symbol"))
    on_integer = handlers.constant(Made("Integer"))
    on_float = handlers.constant(Made("Float"))
    on_regex = handlers.giving(Made("Regexp"))
    on_range = handlers.giving(Made("Range"))
    on_string_array = handlers.giving(Made("Array", (Made("String"),)))
    on_right_assignment_list = handlers.items

    def __init__(self, data: bytes, grammar: Language) -> None:
        super().__init__(data, grammar)
        self.frame = Frame()
        self.nesting: list[str] = []
        self._containers: dict[tuple[str, str], str] = {}

    def literal(self, node: Node) -> str:
        """The text of a symbol or of a plain string, or "" for anything else."""
        if node.type == "simple_symbol":
            return self.text(node)[1:]
        if node.type in ("string", "delimited_symbol"):
            inner = parts(node)
            return self.text(inner[0]) if [n.type for n in inner] == ["string_content"] else ""
        return ""

    # Names

    def on_self(self, node: Node | None = None) -> Expr | None:
        frame = self.frame
        if not frame.cls:
            return None
        if frame.method:
            return This()
        # A block in a class's body is often run on an instance: a callback, or a test.
        return Inline(frame.cls) if self.key == frame.cls else Either((Inline(frame.cls), This()))

    def on_instance_variable(self, node: Node) -> Expr | None:
        return Member(self.on_self(), self.text(node))

    def on_class_variable(self, node: Node) -> Expr | None:
        return Member(Typed(Inline(self.frame.cls)), self.text(node)) if self.frame.cls else None

    def constant_path(self, node: Node | None) -> list[str]:
        """The names in `A::B`, after an empty one for `::A::B`. None, if it is computed."""
        path: list[str] = []
        while node and node.type == "scope_resolution":
            path.insert(0, self.text(field(node, "name")))
            node = node.child_by_field_name("scope")
        if node is None:
            return ["", *path] if path else []
        return [self.text(node), *path] if node.type == "constant" else []

    def constant(self, path: Sequence[str]) -> Imported:
        return constants.use(self.nesting, path) if path[0] else constants.use((), path[1:])

    def on_constant(self, node: Node) -> Expr | None:
        if not (path := self.constant_path(node)):
            self.visit_field(node, "scope")
            return None
        use = self.constant(path)
        self.site(node, Imported(use.module, constants.PLACE + use.name))
        return use

    on_scope_resolution = on_constant

    def define_constant(self, qualified: str, value: Expr | None, place: str) -> None:
        owner, _, name = qualified.rpartition(".")
        key = constants.HOLDER + owner
        holder = self.scopes.setdefault(key, Scope(Kind.NAMESPACE, TOP))
        if name not in holder.names:
            self.bind_in(key, name, value=value)
            self.bind_in(key, constants.PLACE + name, value=Inline(place) if place else None)

    def qualified(self, path: Sequence[str]) -> str:
        """The full name of a constant that is being defined."""
        around = self.nesting[-1].split(".") if self.nesting and path[0] else []
        if len(path) > 1 and path[0] in around:
            around = around[: around.index(path[0])]
        return ".".join(filter(None, [*around, *path]))

    # Assignment

    def local(self, name: str, value: Expr | None) -> None:
        if name in self.frame.locals:
            self.assign(name, value)
        if name not in self.frame.locals or self.scope.kind is Kind.CLASS:
            self.frame.locals.add(name)
            self.bind(name, value=value)

    def store(self, target: Node, value: Expr | None) -> None:
        kind, frame = target.type, self.frame
        if kind == "identifier":
            self.local(self.text(target), value)
        elif kind in ("instance_variable", "class_variable") and frame.cls:
            name = self.text(target)
            of_class = frame.static if frame.method else self.key == frame.cls
            of_class &= kind == "instance_variable"
            self.bind_in(frame.cls, static_name(name) if of_class else name, value=value)
        elif kind in _LISTS and self.depth < MAX_NESTING:
            self.depth += 1
            for at, inner in enumerate(parts(target)):
                self.store(inner, Part(value, at))
            self.depth -= 1
        elif kind in ("rest_assignment", "splat_parameter"):
            for inner in parts(target):
                self.store(inner, Made("Array"))
        elif kind == "call":
            name_node = field(target, "method")
            setter = Member(self.visit_field(target, "receiver"), self.text(name_node) + "=")
            self.site(name_node, Call(setter, (None,)))
        elif kind == "element_reference":
            self.visit_children(target)
            self.collect(field(target, "object"), value)
        elif path := self.constant_path(target):
            self.define_constant(self.qualified(path), value, frame.cls)

    def collect(self, target: Node, value: Expr | None) -> None:
        """A variable that began as an empty container holds what is put in it."""
        if value and (container := self._containers.get(self._variable(target))):
            held = (value,) if container == "Array" else (None, value)
            self.store(target, Made(container, held))

    def _variable(self, node: Node) -> tuple[str, str]:
        if node.type == "identifier":
            return self.frame.key, self.text(node)
        return self.frame.cls, self.text(node) if node.type == "instance_variable" else ""

    def on_assignment(self, node: Node) -> Expr | None:
        target, value = field(node, "left"), self.visit_field(node, "right")
        if (variable := self._variable(target))[1] and type(value) is Made:
            self._containers[variable] = value.name if value.name in ("Array", "Hash") else ""
        self.store(target, value)
        return value

    def on_operator_assignment(self, node: Node) -> Expr | None:
        target, value = field(node, "left"), self.visit_field(node, "right")
        is_new = target.type == "identifier" and self.text(target) not in self.frame.locals
        if target.type == "element_reference":  # `store` reads its parts.
            before = None
        else:
            before = None if is_new else self.visit_field(node, "left")
        if self.text(field(node, "operator")) not in ("||=", "&&="):
            value = None
        self.store(target, either([before, value]) if target.type == "identifier" else value)
        return either([before, value])

    # Values

    def on_array(self, node: Node) -> Expr:
        return Made("Array", (either([self.visit(child) for child in node.named_children]),))

    def on_hash(self, node: Node) -> Expr:
        return Made("Hash", (None, either([self.visit(child) for child in node.named_children])))

    def on_element_reference(self, node: Node) -> Expr:
        owner, *keys = self.visit_all(node)
        return Call(Member(owner, "[]"), (None,) * len(keys))

    def on_binary(self, node: Node) -> Expr | None:
        left, right = self.visit_field(node, "left"), self.visit_field(node, "right")
        operator = self.text(field(node, "operator"))
        if operator in ("||", "or"):
            return either([left, right])
        if operator in ("&&", "and"):
            return right
        if operator == "<<":
            self.collect(field(node, "left"), right)
        return Call(Member(left, operator), (None,)) if left else None

    # Control flow

    def on_then(self, node: Node) -> Expr | None:
        """Statements in a row, which give the value of the last or of a `rescue`."""
        value, rescued = None, []
        for child in node.named_children:
            if child.type == "rescue":
                self.ended = False
                with self.branches() as branches, branches.path():
                    rescued.append(self.visit(child))
            elif child.is_extra or child.type == "ensure":
                self.visit(child)
            else:
                value = self.visit(child)
        return either([value, *rescued])

    on_else = on_begin = on_body_statement = on_block_body = on_parenthesized_statements = on_then

    def on_rescue(self, node: Node) -> Expr | None:
        classes = self.visit_all(node.child_by_field_name("exceptions"))
        for variable in parts(node.child_by_field_name("variable")):
            self.store(variable, Typed(either(classes) or self.constant(["StandardError"])))
        return self.visit_field(node, "body")

    def on_if(self, node: Node) -> Expr | None:
        values = []
        with self.branches() as branches:
            rest: Node | None = node
            while rest and (rest is node or rest.type == "elsif"):  # A long chain is a deep tree.
                part = rest.child_by_field_name
                self.visit(test := part("condition"))
                values.append(self.arm(branches, test, part("consequence")))
                rest = part("alternative")
            return either([*values, self.visit(rest)])

    on_unless = on_conditional = on_if

    def on_if_modifier(self, node: Node) -> Expr | None:
        self.visit_field(node, "condition")
        with self.branches() as branches, branches.path():
            return self.visit_field(node, "body")

    on_unless_modifier = on_while = on_until = on_if_modifier
    on_while_modifier = on_until_modifier = on_if_modifier

    def on_for(self, node: Node) -> None:
        values = self.visit_all(node.child_by_field_name("value"))
        with self.branches() as branches, branches.path():
            self.store(field(node, "pattern"), Call(Member(either(values), "first")))
            self.visit_field(node, "body")

    def on_case(self, node: Node) -> Expr | None:
        subject = node.child_by_field_name("value")
        self.visit(subject)
        values = []
        with self.branches() as branches:
            for clause in node.named_children:
                if clause != subject:
                    with branches.path():
                        values.append(self._clause(clause, subject))
        return either(values)

    on_case_match = on_case

    def _clause(self, clause: Node, subject: Node | None) -> Expr | None:
        if clause.type == "in_clause":
            self._pattern(clause.child_by_field_name("pattern"))
            self.visit_field(clause, "guard")
        elif clause.type == "when":
            patterns = clause.children_by_field_name("pattern")
            tested = either([self.visit(n) for pattern in patterns for n in parts(pattern)])
            name = self.text(subject) if subject else ""
            if type(tested) is Imported and not tested.name.isupper() and name in self.frame.locals:
                self.narrow(name, tested)
        else:
            return self.visit(clause)
        return self.visit_field(clause, "body")

    def on_match_pattern(self, node: Node) -> None:
        self.visit_field(node, "value")
        self._pattern(node.child_by_field_name("pattern"))

    on_test_pattern = on_match_pattern

    def _pattern(self, pattern: Node | None) -> None:
        waiting = [pattern] if pattern else []
        while waiting:
            node = waiting.pop()
            if node.type == "identifier":
                self.local(self.text(node), None)
            elif node.type == "as_pattern" and self.constant_path(field(node, "value")):
                self.local(self.text(field(node, "name")), Typed(self.visit_field(node, "value")))
            elif node.type == "keyword_pattern" and not node.child_by_field_name("value"):
                self.local(self.text(field(node, "key")), None)
            elif node.type.endswith(("_pattern", "_parameter")):
                waiting += parts(node)
            else:
                self.visit(node)

    def on_return(self, node: Node) -> None:
        values = [self.visit(child) for args in parts(node) for child in parts(args)]
        if values and self.key == self.frame.key:
            self.result(Items(tuple(values)) if len(values) > 1 else values[0])
        self.ended = True

    def on_yield(self, node: Node) -> None:
        values = [self.visit(child) for args in parts(node) for child in parts(args)]
        if self.frame.method and any(values):
            self.yields(self.frame.key, values)

    def yields(self, method: str, values: Sequence[Expr | None]) -> None:
        """Give a method a parameter for its block, as a function that takes these values."""
        scope, key = self.scopes[method], f"{method}.<yield>"
        if key not in self.scopes:
            self.scopes[key] = Scope(Kind.FUNCTION, method)
            scope.params += (Param(BLOCK, Inline(key), optional=True),)
        block = self.scopes[key]
        for at, value in enumerate(values):
            name = f"<yield {at}>"
            self.bind_in(method, name, value=value)
            if at == len(block.params):
                block.params += (Param(name, TypeOf(Name(name))),)

    def parameter(self, name: str, value: Expr | None = None) -> None:
        self.frame.locals.add(name)
        self.bind(name, Binds.PARAMETER, value)
