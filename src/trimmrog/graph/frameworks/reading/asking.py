"""From an expression to its term. Names are looked up by the resolver, so that is done once."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any
from zlib import crc32

from msgspec.msgpack import encode

from trimmrog.graph import facts
from trimmrog.graph.application import Place
from trimmrog.graph.facts import NULL, WHOLE_MODULE, Binding, Call, Expr, Kind
from trimmrog.graph.facts.language import PRELUDE, Module, Outside
from trimmrog.graph.frameworks.reading import stars, variables
from trimmrog.graph.frameworks.reading.choices import Choices
from trimmrog.graph.frameworks.reading.own import Own, Package
from trimmrog.graph.frameworks.reading.places import Places, giving_to
from trimmrog.graph.frameworks.reading.terms import (
    ABSENT,
    At,
    Listing,
    Meaning,
    Sum,
    Term,
    Thing,
    Words,
    Written,
)
from trimmrog.graph.resolve import calls, functions, modules, names
from trimmrog.graph.resolve.classes import bound_of
from trimmrog.graph.resolve.evaluator import Evaluator
from trimmrog.graph.resolve.mentions import links_to
from trimmrog.graph.resolve.overloads import choose, implementation
from trimmrog.graph.resolve.reads import name_key
from trimmrog.graph.resolve.values import (
    Class,
    Func,
    Instance,
    Named,
    Role,
    Scope,
    TypeParam,
    Value,
    options,
)

MAX_DEPTH = 250
"""Expressions within expressions, through variables and calls. A chain takes two for each link."""
MAX_STEPS = 400_000
"""Expressions that are read for one use, over all its readings."""
MAX_NAME_CHARS = 200
_LOOPS = ("iterate", "loop", "second")
"""The operations that give each element of a list."""
_SIDES = ("first", "second")
"""Those that give each key of a map, and its value."""


class Asking:
    """Works out terms for one file's rules."""

    def __init__(
        self,
        r: Evaluator,
        places: Places,
        kind_of: Callable[[str], str],
        meanings: Callable[[str, bool], Sequence[Meaning]],
        packages: Mapping[str, Sequence[str]],
    ) -> None:
        self._packages = packages
        self.r, self.places, self.kind_of, self._meanings = r, places, kind_of, meanings
        self.choices = Choices()
        self.follows = True
        """A parameter stands for what its callers pass."""
        self.trail: list[Place] = []
        """The callers that this reading has followed, innermost first."""
        self.busy: set[object] = set()
        self.steps = 0
        self._depth = 0
        self._callers: dict[Scope, list[tuple[Scope, facts.Site]]] = {}

    @contextmanager
    def following(self, may: bool) -> Iterator[None]:
        before, self.follows = self.follows, self.follows and may
        try:
            yield
        finally:
            self.follows = before

    @contextmanager
    def deeper(self) -> Iterator[bool]:
        """Whatever can come back to itself goes through here, and stops when told to."""
        self._depth += 1
        self.steps += 1
        try:
            yield self._depth < MAX_DEPTH and self.steps < MAX_STEPS
        finally:
            self._depth -= 1

    def callers(self, function: Scope) -> list[tuple[Scope, facts.Site]]:
        """Kept, since there is a reading for each of them, and each reading asks again."""
        if function not in self._callers:
            self._callers[function] = self.places.callers(function, giving_to(function))
        return self._callers[function]

    def value(self, expr: Expr | None, at: At) -> Term:
        if expr is None:
            return Term()
        with self.deeper() as may:
            term = _RULES.get(type(expr), _by_type)(self, expr, at) if may else Term()
        if term:
            term.source = expr, at
        return term

    def type(self, expr: Expr | None, at: At) -> Term:
        """The class or the library's type that an expression names."""
        if isinstance(expr, facts.Either):
            kept = [self.type(option, at) for option in expr.options if option != NULL]
            return kept[0] if len(kept) == 1 else _generic(Thing("|", "|", self), kept)
        if isinstance(expr, facts.Index):
            return _generic(self.type(expr.owner, at), [self.type(a, at) for a in expr.args])
        if isinstance(expr, facts.Name):
            found = self.found(names.lookup(self.r, expr, at.scope, Role.TYPE), at)
            if isinstance(found, Own):
                return found
            place = names.lookup(self.r, expr, at.scope, Role.PLACE)
            if isinstance(place, Named) and place.scope.kind in (Kind.CLASS, Kind.EXTENSION):
                return self.bare(expr.id, at)  # A field that is named like its type.
        return self.value(expr, at)

    def bare(self, name: str, at: At) -> Thing:
        """What the project does not declare. An import of a whole package may qualify it."""
        package = stars.first_open(self.r, at.scope, self._packages.get(name, ()))
        return Thing(f"{package}.{name}" if package else name, name, self)

    def instance(self, type_: Term) -> Term:
        """Some value of a type."""
        if isinstance(type_, Own):
            return _generic(Own(type_.scope, type_.at, is_instance=True), type_.types)
        return type_ if isinstance(type_, Thing) else Term()

    def uncalled(self, expr: Expr | None, at: At) -> Term:
        """A call as it is written, with no meaning given and not followed into its function."""
        if not isinstance(expr, Call):
            return self.value(expr, at)
        term = self.as_made(self.callee(expr, at), Written(expr, at))
        term.source = expr, at
        return term

    def callee(self, call: Call, at: At) -> Term:
        named = call.callee
        found = self.r.evaluate(named, at.scope, functions.callee_role(at.scope))
        is_own = isinstance(found, Func) and not found.held and not found.scopes[0].file.builtin
        if is_own and isinstance(found, Func) and at.scope.file.language.overloads:
            return Own(choose(self.r, found, call, at.scope), at)
        callee = self.value(named, at)
        inner = callee.receiver
        if (
            inner.is_fresh
            and inner.made
            and (
                inner.receiver.made
                or not inner.made.call.args
                or inner.made.at.scope is not at.scope
            )
        ):
            inner.with_id(_id_of(call, at) + "^")  # All that tells one `Router()` from the next.
        if type(callee) is Thing and (inner.made or inner.name) and type(named) is facts.Member:
            is_own = is_own and not _is_abstract(found)  # A library's object fits our interface.
        return self.found(found, at) if is_own and not isinstance(callee, Own) else callee

    def as_made(self, callee: Term, written: Written) -> Term:
        """The result of a library's call, or an instance of a class, but for its meaning."""
        made: Term = Term()
        if isinstance(callee, Own):
            made = Own(callee.scope, callee.at, is_instance=True)
        elif isinstance(callee, Thing):  # A result that is called keeps that call in its chain.
            before = callee if callee.made else callee.receiver
            made = Thing(callee.kind if callee.made else callee.name, callee.word, self, before)
        made.made, made.id = written, _id_of(*written)
        made.types = [written.at.type(each) for each in written.call.types] or callee.types
        made.is_fresh = not made.receiver.made
        return made

    def member(self, kind: str, owner: Term, name: str) -> Term:
        """Of what comes from a library."""
        kind = "…" if len(kind) > MAX_NAME_CHARS else kind
        return self.meant(Thing(f"{kind}.{name}" if kind else name, name, self, owner), False)

    def has_meaning(self, called: str) -> bool:
        return bool(self._meanings(called, True))

    def meant(self, thing: Term, called: bool) -> Term:
        found = (meaning(thing) for meaning in self._meanings(thing.name, called))
        return next((term for term in found if term is not None), thing)

    def declared(self, owner: Value, name: str, viewer: Scope) -> Value | None:
        """What the project declares as a member, be it a field or a method."""
        found = self.r.member(owner, name, Role.PLACE, viewer)
        if found is None or isinstance(found, Outside):
            found = self.r.member(owner, name, functions.callee_role(viewer), viewer)
        return None if isinstance(found, Outside) else found

    def found(self, value: Value | None, at: At) -> Term:
        """The term for what the resolver found."""
        if value is None or not (choices := options(value)):
            return ABSENT
        one = self.choices.pick(value, choices)
        if isinstance(one, Named):
            self.r.reads.append(name_key(one.scope.header, one.key))
            bindings = one.scope.facts.names.get(one.key, ())
            return self.bound(one.key, bindings, at.inside(one.scope))
        if isinstance(one, Module):
            return Package(one, at) if one.path != PRELUDE else Term()
        if isinstance(one, Outside):
            return Thing(one.name, one.name.rpartition(".")[2], self) if one.name else Term()
        held = one.of if isinstance(one, Class) else one
        held = bound_of(self.r, held) if isinstance(held, TypeParam) else held
        if not isinstance(held, Func | Instance):
            return Term()
        scope = implementation(held.scopes) if isinstance(held, Func) else held.scope
        if scope.file.builtin:
            return Thing(scope.name, scope.name, self)
        return Own(scope, at, is_instance=isinstance(one, Instance | TypeParam))

    def bound(self, name: str, bindings: Sequence[Binding], at: At) -> Term:
        return variables.value_of(name, bindings, at)

    def home(self, binding: Binding, at: At) -> At:
        """Where a binding's expressions are written."""
        if binding.home is None:
            return at
        return at.inside(self.r.workspace.beside(at.scope, binding.home))

    def symbol(self, expr: Expr | None, at: At) -> Place | None:
        for role in (Role.SYMBOL, functions.callee_role(at.scope)):
            links = links_to(self.r, self.r.evaluate(expr, at.scope, role))
            if len({link.key for link in links}) > 1:
                return None  # A variable that may hold any of them names none.
            if links:
                return Place(links[0].path, links[0].key)
        return None


def _is_abstract(method: Value) -> bool:
    holder = method.scopes[0].parent if type(method) is Func else None
    return holder is not None and bool(holder.facts.flags & facts.Flag.INTERFACE)


def _id_of(call: Call, at: At) -> str:
    return f"{at.scope.file.path}\0{at.scope.key}\0{crc32(encode(call)):x}"


def _generic(term: Term, types: Sequence[Term]) -> Term:
    if term:
        term.types = types
    return term


def _by_type(ask: Asking, expr: Expr, at: At) -> Term:
    return ask.found(ask.r.evaluate(expr, at.scope), at)


def _name(ask: Asking, expr: facts.Name, at: At) -> Term:
    scope = at.scope
    if expr.flow:
        ask.r.reads.append(name_key(scope.header, expr.id))
        bindings = scope.facts.names[expr.id]
        return ask.bound(expr.id, [bindings[n] for n in expr.flow if n < len(bindings)], at)
    found = names.lookup(ask.r, expr, scope, Role.PLACE)
    own = found.of if type(found) is Class else found
    home = own.scopes[0] if type(own) is Func else own.scope if type(own) is Instance else None
    if found is None or type(found) is Outside or (home and home.file.builtin):
        return ask.bare(expr.id, at)
    return ask.found(found, at)


def _member(ask: Asking, expr: facts.Member, at: At) -> Term:
    owner = at.value(expr.owner)
    if type(owner) is Term and type(expr.owner) is facts.This:
        return Thing(expr.name, expr.name, ask)
    if type(owner) is Listing and owner.is_record and ask.has_meaning(f"map.{expr.name}"):
        return ask.member("map", owner, expr.name)
    found = owner.get(expr.name)
    return _by_type(ask, expr, at) if type(found) is Term else found


def _imported(ask: Asking, expr: facts.Imported, at: At) -> Term:
    module = modules.find(ask.r, at.scope.file, expr.module)
    is_whole = expr.name in ("", "default")
    if type(module) is Outside or (type(module) is Module and module.path == PRELUDE):
        name = at.scope.file.language.outside_owner(expr.module)
        top = Thing(name, name.rpartition(".")[2], ask)
        return top if is_whole else top.get(expr.name)
    if type(module) is not Module:
        return _missing(ask, expr)
    package = Package(module, at)
    offered = package.file
    if offered and not (expr.name and offered.slot(expr.name)) and offered.slot(WHOLE_MODULE):
        whole = offered.own(WHOLE_MODULE)
        return whole if is_whole else whole.get(expr.name)
    if expr.name and module.path != at.scope.file.path:
        found = package.get(expr.name) or _by_type(ask, expr, at)
        is_blank = not found or (type(found) is Term and not (offered and offered.slot(expr.name)))
        return _missing(ask, expr) if is_blank else found
    return _by_type(ask, expr, at)


def _missing(ask: Asking, expr: facts.Imported) -> Term:
    """Code that is generated and not committed. Its name is like no library's."""
    name = ".".join(filter(None, (f"?{expr.module}", expr.name)))
    return Thing(name, name.rpartition(".")[2], ask)


def _call(ask: Asking, expr: Call, at: At) -> Term:
    found = _result(ask, expr, at)
    if found:
        found.calls = (Written(expr, at), *found.calls)
    return found


def _result(ask: Asking, expr: Call, at: At) -> Term:
    expr = calls.as_written_out(ask.r, expr, at.scope)
    callee, written = ask.callee(expr, at), Written(expr, at)
    if type(callee) is Thing:
        return ask.meant(ask.as_made(callee, written), True)
    if type(callee) is Own and callee.is_class and not callee.is_instance:
        return ask.as_made(callee, written)
    found = callee.called(written) if type(callee) is Own and callee.is_function else Term()
    return _by_type(ask, expr, at) if type(found) is Term else found


def _either(ask: Asking, expr: facts.Either, at: At) -> Term:
    """An option that turns out to be nothing, as in `options.url || home`, is passed over."""
    given = [each for each in expr.options if each != NULL and type(each) is not facts.Argument]
    given = [option for option in given if type(option) is not facts.Builtin] or given
    while expr.in_order and len(given) > 1:
        told = at.value(given[0])
        if isinstance(told, Own | Listing | Sum) or (type(told) is Words and told.text):
            return told
        is_setting = told.receiver.word == "env"  # It is taken to be left at its default.
        if told and type(told) is not Words and not is_setting:
            break
        del given[0]
    first = ask.choices.pick((at.scope, expr), range(len(given))) if given else 0
    found = (at.value(option) for option in (*given[first:], *given[:first]))
    return next(filter(None, found), ABSENT)


def _first_of(ask: Asking, expr: facts.FirstOf, at: At) -> Term:
    found = [at.value(option) for option in expr.options]
    return next((t for t in found if t and type(t) not in (Term, Thing)), found[-1])


def _this(ask: Asking, expr: facts.This, at: At) -> Term:
    frame, scope = at.frame, at.scope
    while scope.parent and scope.parent.kind is Kind.FUNCTION:
        scope = scope.parent
    while frame and frame.function is not scope:
        frame = frame.outer
    return frame.receiver if frame and frame.receiver else _by_type(ask, expr, at)


def _super(ask: Asking, expr: facts.Super, at: At) -> Term:
    own = _by_type(ask, facts.This(), at)
    return next(iter(own.bases), Term()) if type(own) is Own else Term()


def _element(ask: Asking, of: Expr | None, key: Expr | None, whole: Expr, at: At) -> Term:
    owner = at.value(of)
    if type(key) is facts.Text:
        return owner.get(key.text)
    operation = whole.operation if type(whole) is facts.Implicit else ""
    if type(owner) is Listing and owner.is_record and operation in owner.loops and owner.elements:
        entry = ask.choices.pick((at.scope, of), owner.elements)
        sides = entry.items if type(entry) is facts.Items else (None, entry)
        return owner.at.value(sides[0 if operation == "first" else -1])
    if type(owner) is Listing and operation in _LOOPS and owner.is_plain:
        return owner.at.value(ask.choices.pick((at.scope, of), owner.elements))
    if isinstance(owner, Listing | Sum) and not owner.is_record:
        rows = owner.rows if type(owner) is Listing else owner.items
        if type(whole) is facts.Part and -len(rows) <= whole.index < len(rows):
            return rows[whole.index]
        return ask.choices.pick((at.scope, of), rows) if rows and operation in _LOOPS else Term()
    if operation in _SIDES and owner.is_record:
        pairs = [(Words(key), value) for key, value in owner.pairs.items()]
        side = _SIDES.index(operation)
        return ask.choices.pick((at.scope, of), pairs)[side] if pairs else Term()
    if type(whole) is facts.Part and whole.index == 0 and (owner.made or type(owner) is Words):
        return owner  # `client, err := connect()`.
    if type(whole) is facts.Index and whole.args:
        return _generic(owner, [at.type(each) for each in whole.args])
    return _by_type(ask, whole, at)


def _implicit(ask: Asking, expr: facts.Implicit, at: At) -> Term:
    if expr.operation in ("index", *_LOOPS, *_SIDES):
        return _element(ask, expr.of, expr.key, expr, at)
    found = at.value(expr.of)  # Awaited, entered or unwrapped, a library's object is as before.
    return found if type(found) is not Own or not found.is_class else _by_type(ask, expr, at)


def _made(ask: Asking, expr: facts.Made, at: At) -> Term:
    if expr.holds and expr.name == at.scope.file.language.promise_class:
        return at.value(expr.holds[0])
    if not expr.holds:
        return Term()
    found = Listing(facts.elements_of(expr), at, is_map=len(expr.holds) > 1)
    found.loops = _SIDES if expr.holds[-1] else (*_SIDES, "iterate")  # Its type has no keys.
    return found


def _joined(ask: Asking, expr: facts.Joined, at: At) -> Term:
    is_assigned = len(expr.parts) == 1 and type(expr.like) is facts.Name
    return at.value(expr.parts[0]) if is_assigned else Sum.of(expr.parts, at)


def _typed(ask: Asking, expr: facts.Typed, at: At) -> Term:
    """A composite literal is made as if by a call, with its fields for keywords."""
    found, given = ask.instance(at.type(expr.type)), expr.given
    if type(given) is Call and given.callee:
        return _call(ask, given, at)
    if type(given) is not Call:
        return _generic(_made(ask, given, at), found.types) if type(given) is facts.Made else found
    if not given.keywords:
        fields = [slot.name for slot in found.slots] if type(found) is Own else []
        if len(fields) != len(given.args):
            return Listing(given.args, at)
        given = Call(None, given.args, tuple(fields))
    found.made = Written(given, at)
    return found.with_id(_id_of(given, at))


def _inline(ask: Asking, expr: facts.Inline, at: At) -> Term:
    scope = ask.r.workspace.beside(at.scope, expr.scope)
    if scope.kind is Kind.ALIAS:
        return at.inside(scope).type(scope.facts.returns)
    return Own(scope, at, is_instance=scope.kind is Kind.OBJECT)


def _parameter(ask: Asking, expr: facts.Parameter, at: At) -> Term:
    found = variables.passed(at.scope, expr.index, at)
    return Term() if found is None else found


_RULES: dict[type, Callable[[Asking, Any, At], Term]] = {
    facts.Name: _name,
    facts.Member: _member,
    facts.Imported: _imported,
    facts.Call: _call,
    facts.Either: _either,
    facts.FirstOf: _first_of,
    facts.This: _this,
    facts.Super: _super,
    facts.Inline: _inline,
    facts.Implicit: _implicit,
    facts.Made: _made,
    facts.Parameter: _parameter,
    facts.Text: lambda ask, expr, at: Words(expr.text, at.via),
    facts.Joined: _joined,
    facts.Items: lambda ask, expr, at: Listing(expr.items, at),
    facts.Index: lambda ask, e, at: _element(ask, e.owner, e.args[0] if e.args else None, e, at),
    facts.Part: lambda ask, expr, at: _element(ask, expr.of, None, expr, at),
    facts.Typed: _typed,
    facts.TypeOf: lambda ask, expr, at: at.value(expr.value),
    facts.Builtin: lambda ask, expr, at: Thing(expr.name, expr.name, ask),
    facts.Narrowed: lambda ask, expr, at: at.value(expr.value),
    facts.Qualified: lambda ask, expr, at: at.value(expr.of),
}
