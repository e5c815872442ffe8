"""The one way in which a lower layer of the resolver calls back into those above it."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Sequence
from typing import Protocol, TypeVar

from trimmrog.graph.facts import Binding, Expr
from trimmrog.graph.resolve.reads import Table
from trimmrog.graph.resolve.values import Role, Scope, Value
from trimmrog.graph.resolve.workspace import Workspace

T = TypeVar("T")


class Evaluator(Protocol):
    """Answers what an expression stands for. The resolver's functions take one as `r`."""

    workspace: Workspace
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
