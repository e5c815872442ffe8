"""What Python's tests, such as `isinstance`, prove about variables."""

from __future__ import annotations

from tree_sitter import Language, Node

from trimmrog.graph.facts import (
    Binds,
    Call,
    Either,
    Expr,
    Guard,
    Items,
    Member,
    Name,
)
from trimmrog.graph.facts.builder import Flow
from trimmrog.graph.languages.python.types import TypeReader
from trimmrog.graph.languages.syntax import parts

_TESTS = frozenset({"parenthesized_expression", "not_operator", "boolean_operator", "call"})


class NarrowingReader(TypeReader):
    def __init__(self, data: bytes, grammar: Language) -> None:
        super().__init__(data, grammar)
        self.narrowed_attributes: set[str] = set()
        """Those that some test in the file has narrowed, which `flow` holds as `owner.name`."""

    def assume(self, test: Node | None, truth: bool) -> None:
        """Narrow the variables that a test, already visited, says something about."""
        pending = [(test, truth)]
        while pending:
            node, truth = pending.pop()
            if node is None or (kind := node.type) not in _TESTS or not node.named_child_count:
                continue
            if kind in ("parenthesized_expression", "not_operator"):
                pending.append((node.named_child(0), truth != (kind == "not_operator")))
            elif kind == "boolean_operator":
                operator = node.child_by_field_name("operator")
                if operator and (operator.type == "and") == truth:
                    pending += [(part, truth) for part in reversed(parts(node))]
            elif kind == "call":
                self._assume_call(node, truth)

    def _assume_call(self, node: Node, truth: bool) -> None:
        function, arguments = node.child(0), node.child_by_field_name("arguments")
        args = parts(arguments) if arguments and arguments.type == "argument_list" else []
        if not function or not args or args[0].type not in ("identifier", "attribute"):
            return
        name = self.text(function)
        with self.without_sites():
            if name == "isinstance" and len(args) == 2:
                tested = self.annotation(args[1])
                self.narrow_subject(
                    args[0], Either(tested.items) if type(tested) is Items else tested, truth
                )
            elif truth and len(args) == 1 and name.rpartition(".")[2].lstrip("_").startswith("is_"):
                self.narrow_subject(args[0], Guard(Call(self.visit(function), (None,))), truth)

    def narrow_subject(self, subject: Node, type_: Expr | None, keep: bool) -> None:
        value = self.visit(subject)
        if type(value) is Member and type(value.owner) is Name:
            self.narrowed_attributes.add(value.name)
            self.bind(f"{value.owner.id}.{value.name}", Binds.NARROWING, value)
            value = Name(f"{value.owner.id}.{value.name}")
        if type(value) is Name:
            self.narrow(value.id if "." in value.id else self.text(subject), type_, keep)

    def keep_assignments(self, flow: Flow) -> None:
        """Go back to an earlier flow, but for what `:=` has assigned since."""
        for name, reaching in self.flow.items() - flow.items():
            if reaching and self.scope.names[name][reaching[-1]].kind is Binds.VARIABLE:
                flow[name] = reaching
        self.flow = flow
