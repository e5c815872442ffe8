"""Values from outside the repository: their qualified names, and when they may be ours after all.

A library that is handed one of the project's classes mostly gives back its instances, or a
collection of them: `Order.objects.filter(paid=True).first()`, `get_or_404(Order, 1)`.
"""

from __future__ import annotations

from typing import Final, TypeGuard, cast

from msgspec.structs import replace

from trimmrog.graph.facts import Call, Made, Member, last_name
from trimmrog.graph.facts.language import Outside
from trimmrog.graph.resolve.bindings import held
from trimmrog.graph.resolve.evaluator import Evaluator
from trimmrog.graph.resolve.values import (
    OUTSIDE,
    UNKNOWN,
    Class,
    Func,
    Instance,
    Role,
    Scope,
    Value,
    options,
    union,
)

MAX_NAME_CHARS = 120
"""A long chain of calls stops adding to its name."""

_INHERITED: Final = 1  # Order.objects
_RESULT: Final = 2  # Order.objects.first()
_UNCALLED: Final = 3  # Order.objects.first


def within(owner: Outside, name: str) -> Outside:
    """`flask.Blueprint.route`, of `flask.Blueprint` or of an instance of it."""
    if not owner.name or len(owner.name) > MAX_NAME_CHARS:
        return OUTSIDE
    return Outside(name=f"{owner.name}.{name}")


def inherited_by(cls: Value, found: Outside, viewer: Scope) -> Outside:
    """What a class of the project has from an outside base."""
    if found.given or not (viewer.file.language.typing and is_ours(cls)):
        return found
    return Outside(name=found.name, given=cls, step=_INHERITED)


def member(r: Evaluator, owner: Outside, name: str, role: Role, viewer: Scope) -> Value:
    inner = within(owner, name)
    if owner.given is None or owner.step == _UNCALLED:
        return inner
    if owner.step == _RESULT:
        own = r.member(cast(Instance, owner.given), name, role, viewer)
        if own is not None and (type(own) is not Outside or own.given):
            return held(own)
    return Outside(name=inner.name, given=owner.given, step=_UNCALLED)


def result(r: Evaluator, callee: Outside, call: Call, scope: Scope) -> Value:
    if callee.name and (known := r.hints.result(r, callee, call, scope)):
        return known
    given = callee.given
    if call.args and scope.file.language.typing and last_name(call.args[0])[:1].isupper():
        first = r.evaluate(call.args[0], scope)
        given = first.of if type(first) is Class and is_ours(first.of) else given
    elif scope.file.language.class_literals and not callee.type_name:
        given = _asked_for(r, call, scope)
    return Outside(name=callee.name, given=given, step=_RESULT) if given else callee


def _asked_for(r: Evaluator, call: Call, scope: Scope) -> Value | None:
    """The class in `create(Api.class)` or `mockk<Api>()`. A class names itself for a logger."""
    found = [r.typed(each, scope) for each in call.types]
    for arg in call.args:
        literal = r.evaluate(arg, scope) if isinstance(arg, Made | Member) else None
        if type(literal) is Instance and literal.scope.name in scope.file.language.class_literals:
            found += [value for _, value in literal.env]
    made = found[0] if len(found) == 1 and not last_name(call.callee).endswith("Of") else None
    if type(made) is not Instance or not is_ours(made):
        return None
    inside = made.scope.file is scope.file and f"{scope.key}.".startswith(f"{made.scope.key}.")
    return None if inside else made


def perhaps(value: Value) -> Value:
    """The functions and objects in a value, such that the edges which they give are `likely`."""
    found: list[Value] = [UNKNOWN]
    for each in options(value):
        if type(each) is Func:
            found.append(replace(each, guessed=True))
        elif is_ours(each):
            found.append(Outside(given=each, step=_RESULT))
    return union(found)


def may_be_ours(value: Value) -> bool:
    return any(type(each) is Outside and each.step == _RESULT for each in options(value))


def is_ours(made: object) -> TypeGuard[Instance]:
    return type(made) is Instance and not made.scope.file.builtin
