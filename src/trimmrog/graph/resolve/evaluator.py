"""The one way in which a lower layer of the resolver calls back into those above it."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Sequence
from typing import Protocol, TypeVar

from trimmrog.graph.facts import Binding, Call, Expr, Index
from trimmrog.graph.facts.language import Module, Outside
from trimmrog.graph.resolve.reads import Table
from trimmrog.graph.resolve.values import Role, Scope, Value
from trimmrog.graph.resolve.workspace import Workspace

T = TypeVar("T")


class Hints(Protocol):
    """What libraries do that decides a value's type. None means that they tell nothing."""

    def stand_in(self, r: Evaluator, name: str, viewer: Scope) -> Module | None:
        """The module whose members a library hands out under this qualified name."""

    def supplied(self, r: Evaluator, function: Scope, name: str) -> tuple[Expr, Scope] | None:
        """What a library passes to a parameter, and the scope in which to evaluate that."""

    def applied(self, r: Evaluator, generic: Outside, written: Index, scope: Scope) -> Outside:
        """A library's type with its arguments: `Repository<Order>`."""

    def result(self, r: Evaluator, callee: Outside, call: Call, scope: Scope) -> Value | None:
        """What a call of a library's gives."""


class Evaluator(Protocol):
    """Answers what an expression stands for. The resolver's functions take one as `r`."""

    workspace: Workspace
    hints: Hints
    reads: list[int]
    """Whoever looks at a scope's names or results notes that here; see `reads.py`."""
    follows: bool
    """It follows values through calls and stores; see `flows.py`."""
    plain: Evaluator
    """One that does not, for questions on which that has no bearing."""

    def for_result(self, function: Scope) -> Evaluator:
        """The one that works out what a function returns."""

    def arrived(self, scope: Scope, name: str, bindings: Sequence[Binding], value: Value) -> Value:
        """If it `follows`: a variable's value by these bindings, and what else gets there."""

    def recall(
        self, table: Table, key: Hashable, on_cycle: T, compute: Callable[..., T], *args: object
    ) -> T:
        """`Memory.recall`: whatever may come back to its own question must go through it."""

    def evaluate(self, expr: Expr | None, scope: Scope, role: Role = Role.VALUE) -> Value:
        """What an expression stands for, where it is written."""

    def typed(self, type_: Expr | None, scope: Scope) -> Value:
        """Some value of the type that an expression names."""

    def instance_of(self, type_: Value) -> Value:
        """Some value of a type, with aliases followed."""

    def member(self, owner: Value, name: str, role: Role, viewer: Scope) -> Value | None:
        """`owner.name` as written in `viewer`, or None if the owner is not known to have it."""
