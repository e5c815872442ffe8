"""What a file says of other files' functions and variables, for those that cannot ask it.

The resolver goes from a use to its definition. Who passes what to a parameter is the other way
round, so each file leaves a *claim* under the callee's key, and `flows.py` joins them later.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from functools import cache

from trimmrog.graph.facts import (
    NULL,
    Binds,
    Call,
    Claim,
    Expr,
    How,
    Index,
    Joined,
    Kind,
    Made,
    Member,
    Name,
    Site,
    Text,
)
from trimmrog.graph.model import definition_key
from trimmrog.graph.resolve.evaluator import Evaluator
from trimmrog.graph.resolve.functions import parameter_type
from trimmrog.graph.resolve.values import (
    UNKNOWN,
    File,
    Func,
    Instance,
    Named,
    Role,
    Scope,
    Value,
    options,
)
from trimmrog.graph.resolve.workspace import library_names

MAX_NAMESAKES = 3
"""A call on an unknown receiver is claimed by its name only if few methods bear that."""
_FUNCTION, _PARAMETER, _SYMBOL = Kind.FUNCTION, Binds.PARAMETER, Role.SYMBOL


def call_key(function: Scope) -> str:
    """The key of the calls that are known to run a function."""
    return f"{function.file.path}\0{function.key}"


def name_key(family: str, method: str) -> str:
    """The key of the calls of a method on receivers of unknown type."""
    return f"\0{family}\0{method}"


def variable_key(scope: Scope, name: str, *, called: bool = False) -> str:
    """The key of what is put in a variable or a data symbol; or with `called`, of its calls."""
    return f"{scope.file.path}\0{scope.key}\0{name}{'()' * called}"


def says_little(type_: Value) -> bool:
    """Does a declared type leave open which functions or objects a variable holds?"""
    return type_ is UNKNOWN or any(type(each) is Func for each in options(type_))


def is_unnamed(holder: Scope, name: str) -> bool:
    """Is it a property that is no symbol, as in a type that a signature spells out?"""
    bindings = holder.facts.names.get(name) if holder.kind is Kind.OBJECT else None
    return bindings is not None and bindings[0].type is not None and not bindings[0].symbol


def is_open(r: Evaluator, function: Scope) -> bool:
    """Is it worth knowing what is passed to a function?"""
    return not function.file.builtin and any(
        param.type is None or says_little(parameter_type(r, function, at))
        for at, param in enumerate(function.facts.params)
    )


def may_be_ours(value: Expr | None) -> bool:
    if type(value) is Joined:
        value = value.like
    kind = type(value)
    return not (value is None or kind is Text or value == NULL or _is_plain(value))


def _is_plain(value: Expr) -> bool:
    return type(value) is Made and not any(map(may_be_ours, value.holds))


class Claims:
    """Those of one file. What a test passes to the product is no part of that, and is left out."""

    def __init__(self, r: Evaluator, file: File) -> None:
        self.made: dict[str, dict[Claim, None]] = defaultdict(dict)
        self._r = r
        self._language = file.language
        self._is_test = file.language.is_test(file.path)
        self._may_tell = cache(file.language.is_test) if self._is_test else lambda _: True
        self._is_rare = cache(lambda name: _is_rare(r, file, name))

    def called(
        self, call: Call, takers: Sequence[Scope], scope: Scope, found: bool, settled: bool
    ) -> None:
        """Given the open functions that the call is known to run, and its `Outcome`'s verdicts."""
        named = call.callee
        if takers:
            keys = [call_key(each) for each in takers if self._may_tell(each.file.path)]
        elif type(named) is Member and named.name in self._language.adders:
            self.stored(named.owner, call.args[-1], scope, inside=True)
            return
        elif type(named) is Member and not found and not self._is_test:
            keys = [name_key(scope.file.family, named.name)] if self._is_rare(named.name) else []
        elif type(named) is Name and not settled and (home := _local_home(named, scope)):
            keys = [variable_key(home, named.id, called=True)]
        else:
            return
        if keys and any(map(may_be_ours, call.args)):
            for key in keys:
                self.made[key][Claim(scope.key, call)] = None

    def written(self, site: Site, scope: Scope) -> None:
        """`order.handler = f`, `handlers[name] = f`."""
        if type(site.use) is Index:
            self.stored(site.use.owner, site.value, scope, inside=True)
        elif site.how == How.KEY and type(site.use) is Member:
            self._given(site.use, site.value, scope)
        else:
            self.stored(site.use, site.value, scope, inside=False)

    def _given(self, place: Member, value: Expr | None, scope: Scope) -> None:
        """`{ onSave: f }` where a type is expected, which tells all but what its functions are."""
        r = self._r
        if not any(type(each) is Func for each in options(r.evaluate(place, scope))):
            return
        self.stored(place, value, scope, inside=False)
        for owner in options(r.evaluate(place.owner, scope)):
            holder = owner.scope if type(owner) is Instance else None
            if holder and is_unnamed(holder, place.name) and self._may_tell(holder.file.path):
                self.made[variable_key(holder, place.name)][Claim(scope.key, value)] = None

    def stored(self, place: Expr | None, value: Expr | None, scope: Scope, *, inside: bool) -> None:
        if not may_be_ours(value) or not (type(place) is Name or type(place) is Member):
            return
        claim = Claim(scope.key, value, inside)
        if type(place) is Name and (home := _local_home(place, scope)):
            self.made[variable_key(home, place.id)][claim] = None
            return
        for found in options(self._r.evaluate(place, scope, _SYMBOL)):
            if type(found) is Named and self._may_tell(found.scope.file.path):
                self.made[variable_key(found.scope, found.key)][claim] = None


def _is_rare(r: Evaluator, file: File, method: str) -> bool:
    if method in library_names(file.language):
        return False
    return 0 < len(r.workspace.published(definition_key(file.family, method))) <= MAX_NAMESAKES


def _local_home(name: Name, scope: Scope) -> Scope | None:
    while scope.kind is _FUNCTION and scope.parent is not None:
        bindings = scope.facts.names.get(name.id)
        if bindings and bindings[0].kind <= _PARAMETER:
            return scope
        scope = scope.parent
    return None
