"""Evaluating with the claims joined: a parameter is what its callers pass, and a variable also
what other code puts in it.

What a caller passes may be its own parameter. So there is an evaluator for each number of steps
back that are left, each with answers of its own, and no question can come back to itself that way.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Hashable, Iterator, Sequence
from typing import TypeVar

from msgspec.structs import replace

from trimmrog.graph.facts import (
    TOP,
    Argument,
    Binding,
    Binds,
    Call,
    Claim,
    Expr,
    Flag,
    Implicit,
    Index,
    Kind,
    Made,
    Member,
    Parameter,
    This,
    last_name,
)
from trimmrog.graph.facts.language import Outside
from trimmrog.graph.resolve import calls, claims, outside
from trimmrog.graph.resolve.bindings import any_of, declared, held
from trimmrog.graph.resolve.classes import bound_of, lineage, prelude_instance
from trimmrog.graph.resolve.evaluator import Evaluator, Hints
from trimmrog.graph.resolve.functions import callee_role, signatures
from trimmrog.graph.resolve.guess import Guesses
from trimmrog.graph.resolve.holding import holding, is_collection
from trimmrog.graph.resolve.reads import RESULTS, Table, name_key
from trimmrog.graph.resolve.resolver import Resolver
from trimmrog.graph.resolve.values import (
    UNKNOWN,
    Class,
    Func,
    Instance,
    Role,
    Scope,
    TypeParam,
    Value,
    options,
    union,
)
from trimmrog.graph.resolve.workspace import Workspace

T = TypeVar("T")

MAX_STEPS = 3
"""Calls that a value is followed back through."""
MAX_ORIGINS = 3
MAX_GETTER_RESULTS = 4
MAX_CLAIMS = 64
"""With more claims than this under one key, anything may be there, and none is followed."""
_GUESSED = Outside(name="<guessed>")
"""The receiver of a call that is only taken to run a method."""


class Flows(Resolver):
    """An `Evaluator` that follows values back through so many calls."""

    follows = True

    def __init__(self, workspace: Workspace, hints: Hints, steps: int = MAX_STEPS) -> None:
        super().__init__(workspace, hints)
        self._before = (
            Flows(workspace, hints, steps - 1) if steps > 1 else Resolver(workspace, hints)
        )
        remember = workspace.memory.recall

        def recall(
            table: Table, key: Hashable, cycle: T, how: Callable[..., T], *args: object
        ) -> T:
            return remember(table, (steps, key), cycle, how, *args)

        self.plain = self._before.plain
        self.recall = recall  # type: ignore[assignment]

    def for_result(self, function: Scope) -> Evaluator:
        """All callers share a result, so only a getter's may hold what they pass."""
        self.reads.append(name_key(function.header, RESULTS))
        results = function.facts.results
        is_getter = 0 < len(results) <= MAX_GETTER_RESULTS and any(map(_is_from_state, results))
        return self if is_getter else self.plain

    def arrived(self, scope: Scope, name: str, bindings: Sequence[Binding], value: Value) -> Value:
        first = bindings[0]
        if first.kind is Binds.PARAMETER:
            if first.type is None or claims.says_little(value):
                passed = self.recall(
                    scope.memo, (name, "passed"), UNKNOWN, self._passed, scope, name
                )
                value = union([passed, value])
        elif first.kind is not Binds.VARIABLE or scope.file.builtin:
            return value
        elif first.type is not None and claims.says_little(value):
            value = union([any_of(self, scope, name, bindings, Role.VALUE), value])
        elif type(value) is Instance and not value.origin and type(first.value) is Call:
            value = replace(value, origin=(scope, name))
        symbol = next((each.symbol for each in scope.facts.names[name] if each.symbol), "")
        is_filled = symbol or claims.is_unnamed(scope, name)
        if is_filled or any(map(is_collection, options(value))):
            for home, claim in self._claims(claims.variable_key(scope, symbol or name)):
                put = _concrete(self, self.evaluate(claim.value, home))
                value = holding(self, value, put) if claim.inside else union([value, put])
        return value

    def _claims(self, key: str) -> Iterator[tuple[Scope, Claim]]:
        for path, claim in self.workspace.claims(key, MAX_CLAIMS):
            if home := self.workspace.scope(path, claim.scope):
                yield home, claim

    def _passed(self, function: Scope, name: str) -> Value:
        before, params = self._before, function.facts.params
        written = name.partition("'")[0]
        at = next((at for at, param in enumerate(params) if param.name == written), None)
        if at is None and type(bound := function.facts.names[name][0].value) is Parameter:
            at = bound.index if bound.index < len(params) else None
        if at is None:
            return UNKNOWN
        found: list[Value] = [UNKNOWN]
        none: list[tuple[Scope, Call, Value]] = []
        for home, call, receiver in self.recall(
            function.memo, "calls", none, self._calls, function
        ):
            for argument in _arguments(function, at, call, receiver):
                value = _concrete(before, before.evaluate(argument, home))
                value = outside.perhaps(value) if receiver is _GUESSED else value
                found += [_given_to(receiver, each) for each in options(value) if _matters(each)]
        value = held(_thinned(union(found)))
        if params[at].rest:
            return prelude_instance(self, function.file.language.tuple_class, [value], function)
        return value

    def _calls(self, function: Scope) -> list[tuple[Scope, Call, Value]]:
        """The calls that may run a function, each with its place and its receiver."""
        before, holder = self._before, function.parent
        assert holder
        keys = [claims.call_key(each) for each in (function, *self._overridden(function))]
        found = [pair for key in (*keys, *self._passed_as(function)) for pair in self._claims(key)]
        guessed: list[tuple[Scope, Call, Value]] = []
        if holder.kind is not Kind.FUNCTION and holder.parent is not None:
            for home, claim in self._claims(claims.name_key(function.file.family, function.name)):
                assert type(claim.value) is Call
                callee = before.evaluate(claim.value.callee, home, callee_role(home))
                if any(function in each.scopes for each in signatures(before, callee, home)):
                    found.append((home, claim))
                elif callee is UNKNOWN and _is_guessed(before.plain, function, claim.value, home):
                    guessed.append((home, claim.value, _GUESSED))
        made = [(home, claim.value) for home, claim in found if type(claim.value) is Call]
        return [(home, call, self._receiver(function, call, home)) for home, call in made] + guessed

    def _receiver(self, function: Scope, call: Call, home: Scope) -> Value:
        assert function.parent
        if type(call.callee) is not Member or function.parent.kind is not Kind.CLASS:
            return UNKNOWN
        return self._before.evaluate(call.callee.owner, home)

    def _overridden(self, method: Scope) -> Iterator[Scope]:
        holder = method.parent
        if holder and holder.kind is Kind.CLASS and not method.facts.flags & Flag.CONSTRUCTOR:
            line = lineage(self, holder)
            for base in line.classes[line.own :]:
                found = declared(self.plain, base.scope, method.name, callee_role(method))
                yield from found.scopes if type(found) is Func else ()

    def _passed_as(self, function: Scope) -> Iterator[str]:
        """For a lambda that is an argument, the key of the calls of the parameter that takes it."""
        context, home = function.facts.context, function.parent
        if type(context) is Argument and home:
            call, keyword = context.call, context.index - _positions(context.call)
            for callee in calls.callees(self.plain, call, home):
                for taker in callee.scopes[:1] if type(callee) is Func else ():
                    names = [param.name for param in taker.facts.params][context.index :][:1]
                    for name in [call.keywords[keyword]] if keyword >= 0 else names:
                        yield claims.variable_key(taker, name, called=True)


def _is_guessed(r: Evaluator, method: Scope, call: Call, home: Scope) -> bool:
    """Is it `likely` that a call on an unknown receiver runs this method?"""
    guesses = Guesses(r, home.file.scope(TOP), ())
    return type(call.callee) is Member and guesses.method(call.callee, call) is method


def _positions(call: Call) -> int:
    return len(call.args) - len(call.keywords)


def _arguments(function: Scope, at: int, call: Call, receiver: Value) -> Sequence[Expr | None]:
    """What a call gives to one parameter."""
    param, positions = function.facts.params[at], _positions(call)
    if param.name in call.keywords:
        # Several parameters may share a label, as they do that which stands for none.
        nth = sum(earlier.name == param.name for earlier in function.facts.params[:at])
        labelled = zip(call.keywords, call.args[positions:], strict=True)
        return [argument for label, argument in labelled if label == param.name][nth : nth + 1]
    if any(earlier.rest for earlier in function.facts.params[:at]):
        return []
    # `Base.save(self, order)` passes the receiver too.
    if type(receiver) is Class and any(b[0].value == This() for b in function.facts.names.values()):
        at += 1
    given = call.args[at : positions if param.rest else min(at + 1, positions)]
    # Which of the elements that are unpacked goes to which parameter is not known.
    return [a for a in given if param.rest or not (call.spread and type(a) is Implicit)]


def _concrete(r: Resolver, value: Value) -> Value:
    """A type parameter means nothing where the value goes."""
    return union([bound_of(r, o) if type(o) is TypeParam else o for o in options(value)])


def _is_from_state(result: Expr | None) -> bool:
    """`self.rows`, `self.rows[key]`, `TABLE.get(key)`, `iter([row for row in self.rows])`."""
    while type(result) is Call or type(result) is Made or type(result) is Implicit:
        if type(result) is Implicit:
            result = result.of
        elif type(result) is Made:
            result = result.holds[-1] if result.holds else None
        elif type(result) is Call and type(result.callee) is Member:
            return type(result.callee.owner) is Member or last_name(result.callee.owner).isupper()
        else:
            result = result.args[0] if type(result) is Call and result.args else None
    return type(result) is Member or type(result) is Index


def _matters(value: Value) -> bool:
    """Could following it lead to the project's code?"""
    if type(value) is Instance and value.scope.file.builtin:
        return any(_matters(each) for _, held in value.env for each in options(held))
    return value.given is not None if type(value) is Outside else value is not UNKNOWN


def _thinned(value: Value) -> Value:
    """Many instances of one class are not worth telling apart."""
    found = options(value)
    if len(found) <= MAX_ORIGINS:
        return value
    counts = Counter(each.scope for each in found if type(each) is Instance)
    return union(
        Instance(o.scope) if type(o) is Instance and counts[o.scope] > MAX_ORIGINS else o
        for o in found
    )


def _given_to(receiver: Value, value: Value) -> Value:
    """Mark a value as given to one object, so that others of its class do not hand it out."""
    if type(receiver) is Instance and receiver.origin and isinstance(value, Instance | Func):
        return replace(value, given_to=(receiver.scope, receiver.origin))
    return value
