"""Values, variables and operators. In Ruby every statement is an expression."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass
from dataclasses import field as default

from tree_sitter import Language, Node

from trimmrog.graph.facts import (
    BLOCK,
    NULL,
    TOP,
    Binds,
    Call,
    Either,
    Expr,
    How,
    Implicit,
    Imported,
    Inline,
    Items,
    Joined,
    Kind,
    Made,
    Member,
    Name,
    Param,
    Part,
    Scope,
    Text,
    This,
    Typed,
    TypeOf,
    any_of,
    joined,
    listed,
    paired,
    static_name,
)
from trimmrog.graph.facts.builder import MAX_NESTING
from trimmrog.graph.facts.walker import Walker
from trimmrog.graph.languages import handlers
from trimmrog.graph.languages.ruby import constants
from trimmrog.graph.languages.syntax import parts
from trimmrog.graph.model import SymbolKind

_OWN_GLOBAL = re.compile(r"\$(?!std(?:in|out|err)$)[a-z]\w+")
_THROUGH = {"!=": "==", "!~": "=~", "<": "<=>", "<=": "<=>", ">": "<=>", ">=": "<=>"}
"""The method that an operator runs, unless a class gives it one of its own."""
_LISTS = ("left_assignment_list", "destructured_left_assignment", "destructured_parameter")


def field(node: Node, name: str) -> Node:
    """A child that the grammar requires. Broken source may lack it, and the node stands in."""
    return node.child_by_field_name(name) or node


def either(values: Sequence[Expr | None]) -> Expr | None:
    return any_of([value for value in values if value is not None])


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
    mixin: bool = False
    """The class is a module, so that `self` may have any other members too."""
    locals: set[str] = default(default_factory=set)


class ExpressionReader(Walker):
    virtual_fields = True
    on_nil = handlers.constant(NULL)
    on_chained_string = on_heredoc_beginning = handlers.giving(Made("String"))
    on_integer = handlers.literal("Integer")
    on_float = handlers.literal("Float")
    on_true = on_false = handlers.literal("Boolean")
    on_regex = handlers.giving(Made("Regexp"))
    on_range = handlers.giving(Made("Range"))
    on_right_assignment_list = handlers.items

    def __init__(self, data: bytes, grammar: Language) -> None:
        super().__init__(data, grammar)
        self.frame = Frame()
        self.nesting: list[str] = []
        self.groups: list[str] = []
        """The scopes of the groups of tests around the code being read."""
        self.described: list[str] = []
        """The path of the class that they test."""
        self.fields: dict[str, dict[str, Node]] = {}
        """By class and bound name, the assignment that stands for a variable's declaration."""
        self._initialized: set[tuple[str, str]] = set()
        self._containers: dict[tuple[str, str], str] = {}

    def literal(self, node: Node) -> str:
        """The text of a symbol or of a plain string, or "" for anything else."""
        if node.type == "simple_symbol":
            return self.text(node)[1:]
        if node.type in ("string", "delimited_symbol"):
            inner = parts(node)
            return self.text(inner[0]) if [n.type for n in inner] == ["string_content"] else ""
        return ""

    def doc_of(self, node: Node) -> str:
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

    def variable(self, at: Node, name: str, how: int = How.PLAIN) -> Expr:
        """A use of `@name`, or of `@@name`."""
        frame = self.frame
        if not frame.cls:
            return Name(name)
        instance = Typed(Inline(frame.cls))
        owner = instance if name.startswith("@@") else self.on_self()
        # On `self`, what is not found is guessed at, and that suits only a mixin.
        self.refer(
            at, Member(owner if frame.mixin or self._of_class(name) else instance, name), how
        )
        return Member(owner, name)

    def _of_class(self, variable: str) -> bool:
        frame = self.frame
        static = frame.static if frame.method else self.key == frame.cls
        return static and not variable.startswith("@@")

    def on_instance_variable(self, node: Node) -> Expr:
        return self.variable(node, self.text(node))

    on_class_variable = on_instance_variable

    def on_global_variable(self, node: Node) -> Expr | None:
        name = self.text(node)
        return self.refer(node, self.constant(["", name])) if _OWN_GLOBAL.fullmatch(name) else None

    def constant_path(self, node: Node | None) -> list[str]:
        """The names in `A::B`, after an empty one for `::A::B`. None, if it is computed."""
        path: list[str] = []
        while node and node.type == "scope_resolution":
            path.insert(0, self.text(field(node, "name")))
            node = node.child_by_field_name("scope")
        if node is None:
            return ["", *path] if path else []
        if node.type == "constant":
            return [self.text(node), *path]
        written = self.text(node) if path else ""
        if written == "described_class" and self.described:
            return [*self.described, *path]
        return path if written in ("self", "self.class") and self.frame.cls else []

    def constant(self, path: Sequence[str]) -> Imported:
        return constants.use(self.nesting, path) if path[0] else constants.use((), path[1:])

    def on_constant(self, node: Node) -> Expr | None:
        if not (path := self.constant_path(node)):
            self.visit_field(node, "scope")
            return None
        self.refer_to_owners(node, path)
        return self.refer(field(node, "name"), self.constant(path))

    on_scope_resolution = on_constant

    def refer_to_owners(self, node: Node, path: Sequence[str]) -> None:
        for end in range(1 if path[0] else 2, len(path)):
            self.refer(node, constants.as_owner(self.constant(path[:end])))

    def define_constant(self, qualified: str, value: Expr | None) -> str:
        """Bind a constant and return its holder's key, unless the file has done so already."""
        owner, _, name = qualified.rpartition(".")
        key = constants.HOLDER + owner
        if name in self.scopes.setdefault(key, Scope(Kind.NAMESPACE, TOP)).names:
            return ""
        self.bind_in(key, name, value=value)
        return key

    def _store_constant(self, target: Node, path: Sequence[str], value: Expr | None) -> None:
        qualified, whole = self.qualified(path), target.parent or target
        kind: SymbolKind = "variable" if target.type == "global_variable" else "constant"
        if holder := self.define_constant(qualified, value):
            name, doc = field(target, "name"), self.doc_of(whole)
            self.data_symbol(kind, name, whole, doc=doc, holder=holder, key=qualified)
        self.refer_to_owners(target, path)
        if kind == "variable":
            self.refer(target, self.constant(path), How.WRITE)

    def qualified(self, path: Sequence[str]) -> str:
        """The full name of a constant that is being defined."""
        around = self.nesting[-1].split(".") if self.nesting and path[0] else []
        if len(path) > 1 and path[0] in around:
            around = around[: around.index(path[0])]
        elif len(path) > 1 and not self.frame.mixin:  # A class seldom has namespaces elsewhere.
            own = self.scopes.get(constants.HOLDER + ".".join(around))
            around = around if own and path[0] in own.names else around[:-1]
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
            self.variable(target, name := self.text(target), How.WRITE)
            name = static_name(name) if self._of_class(name) else name
            self.bind_in(frame.cls, name, value=value)
            fields = self.fields.setdefault(frame.cls, {})
            fields.setdefault(name, target)
            if frame.method == "initialize" and (frame.cls, name) not in self._initialized:
                self._initialized.add((frame.cls, name))
                fields[name] = target
        elif kind == "instance_variable":  # Of a script, or of a group of tests.
            self.bind_in(self.groups[-1] if self.groups else TOP, self.text(target), value=value)
        elif kind == "global_variable" and _OWN_GLOBAL.fullmatch(self.text(target)):
            self._store_constant(target, ["", self.text(target)], value)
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
            self.site(name_node, Call(setter, (value,)))
        elif kind == "element_reference":
            self._store_element(target, self.visit_all(target), value)
        elif path := self.constant_path(target):
            self._store_constant(target, path, value)

    def _store_element(self, target: Node, read: Sequence[Expr | None], value: Expr | None) -> None:
        self.operate(target, read[0], "[]=", *read[1:], value)
        self.collect(field(target, "object"), value)

    def collect(self, target: Node, value: Expr | None) -> None:
        """A variable that began as an empty container holds what is put in it."""
        if value and (container := self._containers.get(self._variable(target))):
            held = (value,) if container == "Array" else (None, value)
            with self.without_sites():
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
        operator = self.field_text(node, "operator").removesuffix("=")
        is_local = target.type == "identifier"
        is_new = is_local and self.text(target) not in self.frame.locals
        read = self.visit_all(target) if target.type == "element_reference" else ()
        if read:
            before = self.operate(target, read[0], "[]", *read[1:])
        else:
            before = None if is_new else self.visit_field(node, "left")
        if operator not in ("||", "&&"):
            self.operate(field(node, "operator"), before, operator, value)
            value = None
        if read:
            self._store_element(target, read, value)
        else:
            self.store(target, either([before, value]) if is_local else value)
        return either([before, value])

    # Values

    def on_string(self, node: Node) -> Expr | None:
        name = "Symbol" if "symbol" in node.type else "String"
        if node.type == "simple_symbol":
            return self.text_literal(name, self.literal(node))
        pieces = [self.visit(piece) for piece in parts(node)] or [Text(name, "")]
        if len(pieces) == 1 and type(pieces[0]) is Text:
            return Text(name, pieces[0].text)
        return joined(pieces, Made(name)) if any(pieces) else Made(name)

    on_simple_symbol = on_delimited_symbol = on_bare_string = on_bare_symbol = on_string

    def on_string_content(self, node: Node) -> Expr:
        return self.text_literal("String", self.text(node))

    def on_hash_key_symbol(self, node: Node) -> Expr:
        return self.text_literal("Symbol", self.text(node))

    def on_interpolation(self, node: Node) -> Expr | None:
        self.operate(node, value := self.visit_last(node), "to_s")
        return value

    def on_array(self, node: Node) -> Expr:
        return listed("Array", [self.visit(child) for child in parts(node)])

    on_string_array = on_symbol_array = on_array

    def on_hash(self, node: Node) -> Expr:
        entries = [self.visit(child) for child in parts(node)]
        return paired("Hash", [(e.items[0], e.items[1]) for e in entries if type(e) is Items])

    # Operators

    def operate(self, at: Node, owner: Expr | None, name: str, *args: Expr | None) -> Expr | None:
        """Call a method that the code does not name."""
        if owner is None:
            return None
        owner = owner.like if type(owner) is Joined else owner
        if not isinstance(owner, Made | Text):
            self.implicit(at, Call(Member(owner, name), args))
        return Call(Member(owner, name), (None,) * len(args))

    def on_element_reference(self, node: Node) -> Expr | None:
        owner, *keys = self.visit_all(node)
        found = self.operate(node, owner, "[]", *keys)
        if type(owner) is Imported and len(keys) == 1 and type(keys[0]) is Text:
            self.implicit(node, Implicit("index", owner, keys[0]))
            return Call(Member(owner, "[]"), (keys[0],))
        return found

    def on_unary(self, node: Node) -> Expr | None:
        operand, operator = self.visit_field(node, "operand"), self.field_text(node, "operator")
        name = {"-": "-@", "+": "+@", "~": "~"}.get(operator)
        return self.operate(node, operand, name) if name else None

    def on_binary(self, node: Node) -> Expr | None:
        left, sign = self.visit_field(node, "left"), field(node, "operator")
        operator = self.text(sign)
        if operator in ("||", "or", "&&", "and"):
            test, both = node.child_by_field_name("left"), operator in ("&&", "and")
            with self.branches() as branches:
                with branches.path():
                    self.assume(test, both)
                    right = self.visit_field(node, "right")
                self.assume(test, not both)
            if not both and field(node, "left").type in ("call", "element_reference"):
                self.or_else(right)
            return right if both else either([left, right])
        right = self.visit_field(node, "right")
        if operator == "<<":
            self.collect(field(node, "left"), right)
        if operator in _THROUGH:
            self.operate(sign, left, _THROUGH[operator], right)
        found = self.operate(sign, left, operator, right)
        is_text = any(type(side) in (Text, Joined) for side in (left, right))
        return joined((left, right), found) if operator == "+" and is_text else found

    # Blocks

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
