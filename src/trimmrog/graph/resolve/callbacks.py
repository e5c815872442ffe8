"""The overrides that a library's method calls, as `Thread.start` does `run`."""

from __future__ import annotations

from fnmatch import filter as matching

from trimmrog.graph.facts.language import Outside
from trimmrog.graph.model import FRAMEWORK
from trimmrog.graph.resolve.classes import bound_of, lineage
from trimmrog.graph.resolve.evaluator import Evaluator
from trimmrog.graph.resolve.functions import callee_role
from trimmrog.graph.resolve.mentions import Link, links_to
from trimmrog.graph.resolve.values import Bases, Instance, Scope, TypeParam, Value


def called_back(r: Evaluator, receiver: Value, method: Outside, viewer: Scope) -> list[Link]:
    """For a call of a method that one of the project's objects inherits from a library."""
    patterns = viewer.file.language.callbacks.get(method.name)
    if patterns is None:
        return []
    owner = bound_of(r, receiver) if type(receiver) is TypeParam else receiver
    if not isinstance(owner, Instance | Bases):
        return []
    names: set[str] = set()
    for holder in lineage(r, owner.scope).classes:
        r.reads.append(holder.scope.name_set)
        for pattern in patterns.split():
            names.update(matching(holder.scope.facts.names, pattern))
    own, role = Instance(owner.scope), callee_role(viewer)
    links = [k for name in sorted(names) for k in links_to(r, r.member(own, name, role, viewer))]
    return [link._replace(kind=FRAMEWORK) for link in links]
