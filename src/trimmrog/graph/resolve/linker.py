"""From one site to the symbols that it uses."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from typing import Final

from trimmrog.graph.facts import (
    TOP,
    Call,
    Expr,
    FirstOf,
    How,
    Implicit,
    Imported,
    Member,
    Name,
    Operation,
    Site,
)
from trimmrog.graph.facts.choices import Extensions, Overloads, Scoping
from trimmrog.graph.model import CALL, IMPLICIT, REFERENCE
from trimmrog.graph.resolve import calls, interop, mentions, modules, names, nearest, operators
from trimmrog.graph.resolve.evaluator import Evaluator
from trimmrog.graph.resolve.functions import callee_role, perform
from trimmrog.graph.resolve.guess import guess, guess_by_receiver, guess_data, receiver_name
from trimmrog.graph.resolve.mentions import Link
from trimmrog.graph.resolve.targets import Outcome, outcome
from trimmrog.graph.resolve.values import (
    OUTSIDE,
    UNKNOWN,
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

_VALUE, _SYMBOL = Role.VALUE, Role.SYMBOL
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


Found = tuple[Sequence[Link], int]
"""A site's links, and what it `Lacks`."""
_NONE: Found = (), Lacks.NOTHING


class Linker:
    """Serves one file, which makes the same few uses again and again."""

    def __init__(self, r: Evaluator, file: File, imported: Collection[str]) -> None:
        self._r = r
        self._imported = imported
        top = file.scope(TOP)
        self._role = callee_role(top)
        self._has_ambient = bool(file.language.ambient(r.workspace, file.path, top.facts))
        self._top_names = top.facts.names
        self._data = {name for name, bindings in top.facts.names.items() if bindings[0].symbol}
        self._overloading = file.language.overloads
        self._writes_out = (
            file.language.extensions in _WRITTEN_OUT or self._overloading is Overloads.PROTOTYPES
        )
        self._by_nearness = file.language.scoping is Scoping.RECEIVERS
        self._by_interface = file.language.extensions is Extensions.BY_INTERFACE
        self._accessors = file.language.accessors
        self._scope = top
        self._owners: dict[Name, Value] = {}
        self._outcomes: dict[tuple[Value | None, str], Outcome] = {}
        self._mentions: dict[tuple[Value, str, int], Found] = {}
        self._guesses: dict[tuple[str, int, tuple[str, ...], bool], Scope | None] = {}

    def link(self, site: Site, scope: Scope) -> Found:
        if scope is not self._scope:
            self._scope = scope
            self._owners.clear()
        use, how = site.use, site.how
        if type(use) is Operation:
            if (call := operators.call_of(self._r, use, scope)) is None:
                return _NONE
            use = call
        if how == How.FIELD_OR_KEY and type(use) is Member:
            element = perform(self._r, "index", self._owner(use.owner, scope), scope)
            use = use if element is None or element is OUTSIDE else Name(use.name)
        if type(use) is Call:
            if how == How.IMPLICIT and self._by_interface:
                return mentions.through_interface(self._r, use, scope), Lacks.NOTHING
            found = self._call(use, scope)
            if how != How.IMPLICIT:
                return found
            return [k._replace(kind=IMPLICIT) for k in found[0] if k.kind is CALL], Lacks.NOTHING
        if type(use) is Member and not use.method:
            return self._member(self._owner(use.owner, scope), use.name, how, scope)
        if type(use) is Name:
            links = mentions.of_name(self._r, use, how, scope)
            if self._by_nearness:
                return self._doubted(use, links, scope), Lacks.NOTHING
            return links + self._ambient(use, scope) if self._has_ambient else links, Lacks.NOTHING
        if type(use) is Implicit and how == How.IMPLICIT:
            owner = self._owner(use.of, scope)
            return mentions.performed(self._r, use.operation, owner, scope), Lacks.NOTHING
        if type(use) is Imported:
            return mentions.of_import(self._r, use, scope), Lacks.NOTHING
        return mentions.links_to(self._r, self._r.evaluate(use, scope, _SYMBOL)), Lacks.NOTHING

    def _owner(self, expr: Expr | None, scope: Scope) -> Value:
        if type(expr) is not Name:
            return self._r.evaluate(expr, scope)
        owner = self._owners.get(expr)
        if owner is None:
            owner = self._owners[expr] = names.lookup(self._r, expr, scope, _VALUE) or UNKNOWN
        return owner

    def _ambient(self, name: Name, scope: Scope) -> list[Link]:
        if name.flow or name.id in self._top_names:
            return []
        homes = modules.ambient_variable(self._r, name.id, scope)
        return [Link(REFERENCE, home.file.path, home.key) for home in homes]

    def _member(self, owner: Value, name: str, how: int, scope: Scope) -> Found:
        found = self._mentions.get(key := (owner, name, how))
        if found is None:
            links = mentions.of_member(self._r, owner, name, how, scope)
            if links is not None:
                found = links, Lacks.NOTHING
            elif how in (How.TYPE, How.KEYWORD, How.KEY) or not _could_be_anything(owner):
                found = _NONE
            elif likely := guess_data(self._r, name.rpartition(".")[2], scope, self._imported):
                links = mentions.links_to(self._r, likely, how)
                found = [link._replace(likely=True) for link in links], Lacks.NOTHING
            else:
                found = (), Lacks.OWNER
            self._mentions[key] = found
        return found

    def _call(self, call: Call, scope: Scope) -> Found:
        r = self._r
        if self._accessors and (used := interop.property_called(r, call, scope)):
            how = How.WRITE if call.args else How.PLAIN
            return self._member(self._owner(used.owner, scope), used.name, how, scope)
        if self._writes_out:
            call = calls.as_written_out(r, call, scope)
        named, member = call.callee, ""
        if type(named) is FirstOf:
            named = calls.reading(r, named, scope, self._role)
        subject: Value | None
        if type(named) is Member:
            subject, member = self._owner(named.owner, scope), named.name
        elif type(named) is Name:
            subject = names.lookup(r, named, scope, self._role)
        else:
            subject = r.evaluate(named, scope, self._role)
        led = None if self._overloading else self._outcomes.get((subject, member))
        if self._by_nearness:
            led = outcome(r, nearest.callee(r, call, scope), call, scope)
        if led is None:
            callee = r.member(subject, member, self._role, scope) if subject and member else subject
            if self._accessors and type(callee) is Func:
                callee, call = interop.by_receiver(r, callee, call, scope)
            led = self._outcomes[subject, member] = outcome(r, callee, call, scope)
            if subject and member and led.found and led.name != member and self._role is _VALUE:
                holder = self._holder(r.member(subject, member, _SYMBOL, scope))
                led = Outcome([*led.links, *holder], led.settled, True, led.name)
                self._outcomes[subject, member] = led
        links = led.links
        if self._accessors:  # A method's namesake is read only if it was that which was called.
            if led.found and not led.name and (links or not led.settled) and not _is_call(links):
                links = [*links, *self._holder(r.evaluate(named, scope, _SYMBOL))]
            links = self._doubted(named, links, scope)
        elif type(named) is Name and led.found and (led.name != named.id or named.id in self._data):
            links = [*links, *self._holder(names.lookup(r, named, scope, _SYMBOL))]
            links += self._ambient(named, scope) if self._has_ambient else ()
        if led.settled:
            return links, Lacks.NOTHING
        if member and subject and not led.found and _could_be_anything(subject):
            return self._guess(member, call, scope)
        return links, Lacks.CONTENT if led.found else Lacks.NAME

    def _doubted(self, use: Expr | None, links: Sequence[Link], scope: Scope) -> Sequence[Link]:
        """In a lambda whose receiver is a library's, that may hide a class's member."""
        if not self._by_nearness or type(use) is not Name or not use.id[:1].islower():
            return links
        if not links or not names.has_outside_receiver(self._r, scope):
            return links
        return [link._replace(likely=link.likely or "." in link.key) for link in links]

    def _holder(self, found: Value | None) -> list[Link]:
        """Calling what a field or variable holds also reads that."""
        is_data = any(type(each) is Named for each in options(found or UNKNOWN))
        return mentions.links_to(self._r, found) if is_data else []

    def _guess(self, name: str, call: Call, scope: Scope) -> Found:
        key = name, len(call.args), call.keywords, call.spread
        if key not in self._guesses:
            self._guesses[key] = guess(self._r, name, call, scope, self._imported)
        method = self._guesses[key] or guess_by_receiver(self._r, name, receiver_name(call), scope)
        if method is None:
            return (), Lacks.NAME
        return [Link(CALL, method.file.path, method.key, likely=True)], Lacks.NOTHING


def _is_call(links: Sequence[Link]) -> bool:
    return any(link.kind is CALL for link in links)


def _could_be_anything(owner: Value) -> bool:
    """Nothing is known of the receiver, or it is a mixin's own, which another class completes."""
    return not is_known(owner) or type(owner) is TypeParam
