"""Python's annotations, as facts."""

from __future__ import annotations

from tree_sitter import Language, Node, Parser

from trimmrog.graph.facts import (
    Either,
    Expr,
    Index,
    Items,
    Kind,
    Member,
    Name,
    Param,
    TypeOf,
)
from trimmrog.graph.facts.walker import Walker
from trimmrog.graph.languages import handlers
from trimmrog.graph.languages.names import last_name
from trimmrog.graph.languages.python.syntax import (
    GRAMMAR,
)
from trimmrog.graph.languages.syntax import parts

_TRANSPARENT = frozenset(
    {"Annotated", "ClassVar", "Final", "InitVar", "Mapped", "NotRequired", "Optional", "Required"}
)


def is_generic(owner: Expr | None) -> bool:
    """Is a subscript of this a type, even outside an annotation?"""
    name = last_name(owner)
    return (name[:1].isupper() and not name.isupper()) or (
        type(owner) is Name and name in ("type", "tuple")
    )


class TypeReader(Walker):
    virtual_fields = True
    on_union_type = handlers.union

    def __init__(self, data: bytes, grammar: Language) -> None:
        super().__init__(data, grammar)
        self.in_type = False
        """An annotation is being read, where a string is a type and `|` a union."""
        self._metadata: list[Expr | None] = []

    def take_metadata(self) -> tuple[Expr | None, ...]:
        """What `Annotated` and `ClassVar` have said beside a type since this was last asked."""
        found, self._metadata = tuple(self._metadata), []
        return found

    def annotation(self, node: Node | None) -> Expr | None:
        if node is None:
            return None
        outer, self.in_type = self.in_type, True
        value = self.visit(node)
        self.in_type = outer
        return value

    def quoted_type(self, node: Node) -> Expr | None:
        source = b"(%b)" % self.data[node.start_byte : node.end_byte].strip(b"\"'")
        statements = Parser(GRAMMAR).parse(source).root_node.named_children
        if not statements or statements[0].has_error:
            return None
        with self.reading(source, GRAMMAR, node.start_point[0] + self.first_line):
            return self.visit(statements[0].named_child(0))

    def on_member_type(self, node: Node) -> Expr | None:
        owner, *_, name = parts(node)
        return self.refer(name, Member(self.visit(owner), self.text(name)))

    def on_generic_type(self, node: Node) -> Expr | None:
        owner, *_, arguments = parts(node)
        return self.generic(self.visit(owner), parts(arguments))

    def generic(self, owner: Expr | None, keys: list[Node]) -> Expr | None:
        """The type that `owner[keys]` stands for."""
        name = last_name(owner)
        if not keys:
            return None
        if name in _TRANSPARENT:
            self._metadata += [owner] if name == "ClassVar" else self._values(keys[1:])
            return self.annotation(keys[0])
        if name == "Union":
            return Either(tuple([self.annotation(key) for key in keys]))
        if name == "Callable":
            return self._callable(keys)
        if name == "Literal":
            self._values(keys)
            return Name("str")
        if name == "Type" or (name == "type" and type(owner) is Name):
            return TypeOf(self.annotation(keys[0]))
        if name == "Tuple" or (name == "tuple" and type(owner) is Name):
            items = tuple([self.annotation(key) for key in keys])
            return Index(Name("tuple"), items[:1]) if self.text(keys[-1]) == "..." else Items(items)
        return Index(owner, tuple([self.annotation(key) for key in keys]))

    def _values(self, nodes: list[Node]) -> list[Expr | None]:
        """Read the parts of an annotation that are no types."""
        outer, self.in_type = self.in_type, False
        values = [self.visit(node) for node in nodes]
        self.in_type = outer
        return values

    def _callable(self, keys: list[Node]) -> Expr:
        listed = keys[0].named_child(0) if keys[0].type == "type" else keys[0]
        with self.new_scope(Kind.FUNCTION) as function:
            if listed and listed.type == "list":
                self.scope.params = tuple([Param("", self.annotation(p)) for p in parts(listed)])
            self.scope.returns = self.annotation(keys[-1])
        return function
