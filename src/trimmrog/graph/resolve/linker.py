"""From one site to the symbols that it uses."""

from __future__ import annotations

from collections.abc import Container, Sequence
from typing import Any, Final

from msgspec.structs import replace

from trimmrog.graph.facts import (
    TOP,
    Call,
    Expr,
    FirstOf,
    How,
    Implicit,
    Imported,
    Index,
    Kind,
    Member,
    Name,
    Operation,
    Site,
)
from trimmrog.graph.facts.choices import Extensions, Overloads, Scoping
from trimmrog.graph.facts.language import Outside
from trimmrog.graph.model import CALL, IMPLICIT, VALUE
from trimmrog.graph.resolve import (
    callbacks,
    calls,
    interop,
    mentions,
    names,
    nearest,
    operators,
    outside,
)
from trimmrog.graph.resolve.claims import Claims
from trimmrog.graph.resolve.evaluator import Evaluator
from trimmrog.graph.resolve.functions import callee_role, perform
from trimmrog.graph.resolve.guess import Guesses
from trimmrog.graph.resolve.mentions import Link, as_likely
from trimmrog.graph.resolve.targets import Outcome, outcome
from trimmrog.graph.resolve.values import (
    OUTSIDE,
    UNKNOWN,
    Bases,
    File,
    Func,
    Named,
    Role,
    Scope,
    TypeParam,
    Value,
    is_known,
    options,
)

_VALUE, _SYMBOL, _CLASS = Role.VALUE, Role.SYMBOL, Kind.CLASS
_AS_OWNER, _AS_CALLEE = -1, -2
"""What is asked of a name, besides a `How`."""
_WRITTEN_OUT = (Extensions.FIRST_PARAMETER, Extensions.BY_INTERFACE)


class Lacks:
    """Why a site may lead to more than was found."""

    NOTHING: Final = 0
    NAME: Final = 1
    """It is a call, and what it names is not known."""
    CONTENT: Final = 2
    """It calls a variable, and what that holds is not all known."""
    OWNER: Final = 3
    """It reads or writes a member of a value whose type is not known."""
    FLOW: Final = 4
    """Nothing is amiss, but following values may find more."""


Found = tuple[Sequence[Link], int]
"""A site's links, and what it `Lacks`."""
_NONE: Found = (), Lacks.NOTHING
_Answers = dict[tuple[Name, int] | tuple[Value, str], Any]


class Linker:
    """Serves one file, which makes the same few uses again and again, and so keeps its answers."""

    def __init__(self, r: Evaluator, file: File, guesses: Guesses | None = None) -> None:
        self.claims = None if r.follows else Claims(r, file)
        self._r = r
        self._guesses = guesses
        self._top = self._scope = top = file.scope(TOP)
        language = file.language
        self._role = callee_role(top)
        self._data = {name for name, bindings in top.facts.names.items() if bindings[0].symbol}
        self._overloading = language.overloads
        self._writes_out = (
            language.extensions in _WRITTEN_OUT or self._overloading is Overloads.PROTOTYPES
        )
        self._by_nearness = language.scoping is Scoping.RECEIVERS
        self._by_interface = language.extensions is Extensions.BY_INTERFACE
        self._accessors = language.accessors
        self._invoker = language.invoker or None
        self._is_lexical = language.scoping < Scoping.MEMBERS
        self._hiding: Container[str] | None = None
        """The names that may not be the file's own here. None stands for all."""
        self._in_file: _Answers = {}
        self._in_scope: _Answers = {}
        self._outcomes: dict[tuple[Value | None, str], Outcome] = {}
        self._mentions: dict[tuple[Value, str, int], Found] = {}

    def enter(self, scope: Scope) -> None:
        """Go on to the sites of another scope."""
        self._scope, self._in_scope, self._hiding = scope, {}, None
        hiding: set[str] = set()
        while self._is_lexical and not (scope.parent and scope.facts.stars):
            if scope.parent is None:
                self._hiding = hiding
                return
            if scope.kind is not _CLASS:
                hiding.update(scope.facts.names)
            scope = scope.parent

    def link(self, site: Site) -> Found:
        use, how, r, scope = site.use, site.how, self._r, self._scope
        if type(use) is Operation:
            if (call := operators.call_of(r, use, scope)) is None:
                return _NONE
            use = call
        elif type(use) is FirstOf and self._overloading is Overloads.BY_LABELS:
            function, data = use.options
            use = function if type(r.evaluate(function, scope)) is Func else data
        if how == How.FIELD_OR_KEY and type(use) is Member:
            element = perform(r, "index", self._owner(use.owner), scope)
            use = use if element is None or element is OUTSIDE else Name(use.name)
        if type(use) is Call:
            if how and self._by_interface:
                return mentions.through_interface(r, use, scope), Lacks.NOTHING
            found = self._call(use)
            if how != How.IMPLICIT:
                return found
            return [k._replace(kind=IMPLICIT) for k in found[0] if k.kind is CALL], Lacks.NOTHING
        if site.value is not None and self.claims:
            self.claims.written(site, scope)
        if type(use) is Name:
            known = self._answers_about(use) if how != How.TYPE else self._in_scope
            named: Found | None = known.get(key := (use, how))
            if named is None:
                links = mentions.of_name(r, use, how, scope)
                named = known[key] = self._doubted(use, links) if self._by_nearness else links, 0
            return named
        if type(use) is Member and not use.method:
            if how == How.OWNER:
                return mentions.of_owner(self._r, use, scope), Lacks.NOTHING
            return self._member(use, how)
        if type(use) is Implicit and how == How.IMPLICIT:
            owner = self._owner(use.of)
            if owner is UNKNOWN:
                return (), Lacks.FLOW
            if (step := (owner, use.operation, how)) not in self._mentions:
                self._mentions[step] = mentions.performed(r, use.operation, owner, scope), 0
            return self._mentions[step]
        if type(use) is Index and how == How.WRITE:
            return _NONE
        if type(use) is Imported:
            return mentions.of_import(r, use, scope), Lacks.NOTHING
        return mentions.links_to(r, r.evaluate(use, scope, _SYMBOL)), Lacks.NOTHING

    def _answers_about(self, name: Name) -> _Answers:
        hiding = self._hiding
        is_own = hiding is not None and not name.flow and name.id not in hiding
        return self._in_file if is_own else self._in_scope

    def _owner(self, expr: Expr | None) -> Value:
        if type(expr) is Member and not expr.method:
            step = self._owner(expr.owner), expr.name
            members = self._in_file if self._is_lexical else self._in_scope
            value: Value | None = members.get(step)
            if value is None:
                value = members[step] = self._r.member(*step, _VALUE, self._scope) or UNKNOWN
            return value
        if type(expr) is not Name:
            return self._r.evaluate(expr, self._scope)
        known = self._answers_about(expr)
        owner: Value | None = known.get(key := (expr, _AS_OWNER))
        if owner is None:
            owner = known[key] = names.lookup(self._r, expr, self._scope, _VALUE) or UNKNOWN
        return owner

    def _member(self, use: Member, how: int) -> Found:
        r, owner = self._r, self._owner(use.owner)
        found = self._mentions.get(key := (owner, use.name, how))
        if found is None:
            links = mentions.of_member(r, owner, use.name, how, self._scope)
            if links is not None:
                found = as_likely(links) if outside.may_be_ours(owner) else links, Lacks.NOTHING
            elif how in (How.TYPE, How.KEYWORD, How.KEY) or not _could_be_anything(owner):
                found = _NONE
            else:
                found = (), Lacks.OWNER
            self._mentions[key] = found
        if found[0] or not self._guesses or not (found[1] or _is_attached(owner, use)):
            return found
        likely = self._guesses.data(use, is_untyped=bool(found[1]))
        return (as_likely(mentions.links_to(r, likely, how)), Lacks.NOTHING) if likely else found

    def _call(self, call: Call) -> Found:
        r, scope = self._r, self._scope
        if self._accessors and (used := interop.property_called(r, call, scope)):
            return self._member(used, How.WRITE if call.args else How.PLAIN)
        if self._writes_out:
            call = calls.as_written_out(r, call, scope)
        named, subject, member = call.callee, None, ""
        if type(named) is FirstOf:
            named = calls.reading(r, named, scope, self._role)
        if type(named) is Name and not self._overloading:
            known = self._answers_about(named)
            led: Outcome | None = known.get(key := (named, _AS_CALLEE))
            if led is None:
                led = known[key] = self._of_name(named, call)
        elif type(named) is Name:
            led = self._of_name(named, call)
        else:
            if type(named) is Member:
                subject, member = self._owner(named.owner), named.name
                if member == self._invoker and _is_function(subject):
                    named, member = named.owner, ""
                    call = replace(call, callee=named)
            else:
                subject = r.evaluate(named, scope, self._role)
            led = None if self._overloading else self._outcomes.get((subject, member))
            if led is None:
                led = self._outcomes[subject, member] = self._outcome(subject, member, call)
        if call.args and self.claims and (led.takers or not led.links):
            self.claims.called(call, led.takers, scope, led.found, led.settled)
        links = self._beside_accessors(named, led) if self._accessors else led.links
        if not links and self._overloading is Overloads.BY_LABELS and (held := self._closure(call)):
            return held, Lacks.CONTENT
        if links and led.settled:
            return links, Lacks.NOTHING if led.name else Lacks.FLOW
        lacking = subject if member and not led.found else None
        if lacking and (instead := mentions.performed(r, "call missing", lacking, scope)):
            return instead, Lacks.NAME
        if self._guesses and subject and type(named) is Member:
            if not led.found and _could_be_anything(subject):
                if method := self._guesses.method(named, call):
                    return [Link(CALL, method.file.path, method.key, likely=True)], 0
            elif _is_attached(subject, named) and (method := self._guesses.attached(named)):
                return [Link(VALUE, method.file.path, method.key, likely=True)], 0
        return links, Lacks.NOTHING if led.settled else Lacks.CONTENT if led.found else Lacks.NAME

    def _closure(self, call: Call) -> list[Link]:
        """A call with no labels, which no method takes, is of the closure in a property."""
        r, scope, named = self._r, self._scope, call.callee
        if set(call.keywords) - {"_", ""} or type(r.evaluate(named, scope, self._role)) is Func:
            return []
        links = self._holder(r.evaluate(named, scope, _SYMBOL))
        return links and [*links, *self._leads(r.evaluate(named, scope), call).links]

    def _leads(self, callee: Value | None, call: Call) -> Outcome:
        r, scope = self._r, self._scope
        if self._by_nearness:
            callee = nearest.callee(r, call, scope)
        elif self._accessors and type(callee) is Func:
            callee, call = interop.by_receiver(r, callee, call, scope)
        return outcome(r, callee, call, scope)

    def _beside_accessors(self, named: Expr | None, led: Outcome) -> Sequence[Link]:
        """A method's namesake is read only if it was that which was called."""
        links = led.links
        if led.found and (links or not led.settled) and all(k.kind is not CALL for k in links):
            links = [*links, *self._holder(self._r.evaluate(named, self._scope, _SYMBOL))]
        return self._doubted(named, links) if self._by_nearness else links

    def _doubted(self, use: Expr | None, links: Sequence[Link]) -> Sequence[Link]:
        """In a lambda whose receiver is a library's, that may hide a class's member."""
        if type(use) is not Name or not use.id[:1].islower():
            return links
        if not links or not names.has_outside_receiver(self._r, self._scope):
            return links
        return [link._replace(likely=link.likely or "." in link.key) for link in links]

    def _of_name(self, name: Name, call: Call) -> Outcome:
        r, scope = self._r, self._scope
        led = self._leads(names.lookup(r, name, scope, self._role), call)
        if not led.found or self._accessors or (led.name == name.id and name.id not in self._data):
            return led
        holder = self._holder(names.lookup(r, name, scope, _SYMBOL))
        return replace(led, links=[*led.links, *holder], name="" if holder else led.name)

    def _outcome(self, subject: Value, member: str, call: Call) -> Outcome:
        r, scope = self._r, self._scope
        if not member:
            return replace(self._leads(subject, call), name="")
        callee = r.member(subject, member, self._role, scope)
        led = self._leads(callee, call)
        links = led.links
        if type(callee) is Outside and (back := callbacks.called_back(r, subject, callee, scope)):
            return replace(led, links=back, name=member)
        if led.found and led.name != member and self._role is _VALUE and not self._accessors:
            links = [*links, *self._holder(r.member(subject, member, _SYMBOL, scope))]
        if not links:
            return led
        if outside.may_be_ours(subject):
            return replace(led, links=as_likely(links), settled=True, name=member)
        if type(subject) is Bases:
            links = [link._replace(sealed=True) for link in links]
        return replace(led, links=links, name=member if led.name == member else "")

    def _holder(self, found: Value | None) -> list[Link]:
        """Calling what a field or variable holds also reads that."""
        is_data = any(type(each) is Named for each in options(found or UNKNOWN))
        return mentions.called(self._r, found) if is_data and found else []


def _is_attached(owner: Value, use: Member) -> bool:
    """`request.order.pay()`: the project may have put its own object on a library's."""
    at = use.owner  # After `order = request.order`, that variable is no different.
    return type(owner) is Outside and (
        type(at) is Member
        or (type(at) is Name and bool(at.flow) and owner.name.endswith(f".{at.id}"))
    )


def _could_be_anything(owner: Value) -> bool:
    """Nothing is known of the receiver, or it is a mixin's own, which another class completes."""
    return not is_known(owner) or type(owner) is TypeParam


def _is_function(value: Value) -> bool:
    return is_known(value) and all(type(each) is Func for each in options(value))
