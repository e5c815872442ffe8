"""What a variable, field or parameter holds: its value, what is put there, or its type."""

from __future__ import annotations

from collections.abc import Sequence

from trimmrog.graph.facts import (
    NULL,
    Binding,
    Binds,
    Call,
    Either,
    Flag,
    Joined,
    Made,
    Name,
    Parameter,
    Typed,
)
from trimmrog.graph.facts.choices import Inheritance
from trimmrog.graph.frameworks.reading.own import Own
from trimmrog.graph.frameworks.reading.places import giving_to
from trimmrog.graph.frameworks.reading.terms import At, Term, Thing, Written
from trimmrog.graph.resolve.calls import as_written_out
from trimmrog.graph.resolve.values import Scope

MAX_BINDINGS = 12
MAX_TRAIL = 5
"""Callers of callers that a value is followed back through."""


def value_of(name: str, bindings: Sequence[Binding], at: At) -> Term:
    """By those of a name's bindings that count here. `at` is in the scope that binds it."""
    ask, scope = at.ask, at.scope
    if len(bindings) > 1:
        bindings = [b for b in bindings if b.kind is not Binds.NARROWING] or bindings
    assigned = [b for b in bindings if b.kind is Binds.PARAMETER or b.value not in (None, NULL)]
    if not assigned:
        return _declared(name, bindings, at)
    if len(assigned) > 1:
        assigned = _fullest(name, assigned, scope)
    binding = ask.choices.pick((scope, name, len(assigned)), assigned[-MAX_BINDINGS:])
    if (key := (scope, name, id(binding), id(at.frame))) in ask.busy:
        return Term()
    ask.busy.add(key)
    try:
        if binding.kind is Binds.PARAMETER and _is_plain(binding):
            found = _parameter(name, binding, at)
        else:
            found = ask.home(binding, at).value(binding.value)
    finally:
        ask.busy.remove(key)
    if found.is_fresh:
        return found.with_id(_id_of(name, binding, scope))
    declared = _declared(name, bindings, at) if type(found) is Term else found
    return found if type(declared) is Term else declared


def _fullest(name: str, bindings: list[Binding], scope: Scope) -> list[Binding]:
    """A list that is added to holds all that it did before, so it is not read without that too."""
    every, held = scope.facts.names.get(name, ()), set[int]()
    for binding in bindings:
        parts = binding.value.parts if type(binding.value) is Joined else ()
        is_grown = len(parts) == 2 and type(parts[1]) is Made and parts[1].holds
        if is_grown and type(before := parts[0]) is Name and before.id == name:
            held.update([id(every[at]) for at in before.flow if at < len(every)])
    return [binding for binding in bindings if id(binding) not in held] or bindings


def _is_plain(parameter: Binding) -> bool:
    """Its value is no more than its position, its default, or a type that is no class."""
    value = parameter.value
    if type(value) is Typed:
        options = value.type.options if type(value.type) is Either else (value.type,)
        if all(each == NULL for each in options):
            return True
    return isinstance(value, Parameter | None) or parameter.home is not None


def _id_of(name: str, binding: Binding | None, scope: Scope) -> str:
    every = scope.facts.names.get(name, ())
    nth = next((at for at, each in enumerate(every) if each is binding), 0)
    return f"{scope.file.path}\0{scope.key}\0{name}\0{nth}"


def _declared(name: str, bindings: Sequence[Binding], at: At) -> Term:
    """Some value of its type, or else what other code puts there."""
    ask = at.ask
    typed = next((binding for binding in bindings if binding.type is not None), None)
    found = ask.instance(ask.home(typed, at).type(typed.type)) if typed else Term()
    symbol = next((binding.symbol for binding in bindings if binding.symbol), "")

    def written() -> Term:
        if not symbol or not ask.follows:
            return Term()
        if not (writes := ask.places.writes(at.scope.file.path, symbol, name, giving_to(at.scope))):
            return Term()
        home, site = ask.choices.pick((at.scope, name, "write"), writes)
        put = At(ask, home, None, site.line).value(site.value)
        return put.with_id(_id_of(name, None, at.scope)) if put.is_fresh else put

    if type(found) is Thing:
        found.with_id(_id_of(name, None, at.scope)).given = written
    return found


def _parameter(name: str, binding: Binding, at: At) -> Term:
    ask, function = at.ask, at.scope
    names = [param.name for param in function.facts.params]
    plain = name.partition("'")[0]
    if type(binding.value) is Parameter:
        position = binding.value.index
    elif plain in names:
        position = names.index(plain)
    else:
        return Term()
    typed = ask.instance(at.type(binding.type)) if binding.type else Term()
    if ask.follows and _may_be_librarys(typed):
        found = passed(function, position, at)
        return found if type(found) is Thing else typed
    is_librarys = type(typed) is Thing and not typed.fits("(?i:str|string|any|object|\\|)")
    is_shape = isinstance(typed, Own) and typed.is_shape
    with ask.following(
        is_shape or type(typed) is Term or (type(typed) is Thing and not is_librarys)
    ):
        found = passed(function, position, at)
    if found is not None and not found and binding.home is not None:
        return ask.home(binding, at).value(binding.value)
    is_untold = type(found) is Thing and found.name == found.kind and found.word.startswith("<")
    if found is not None and type(found) is not Term and not (is_untold and is_librarys):
        return found
    if type(typed) is Thing:
        typed.with_id(_id_of(name, binding, function))
        typed.given = lambda: passed(function, position, at) or Term()
    return typed


def _may_be_librarys(typed: Term) -> bool:
    """An interface of the project, where any type with its methods will do."""
    return (
        type(typed) is Own
        and bool(typed.scope.facts.flags & Flag.INTERFACE)
        and typed.scope.file.language.inheritance is Inheritance.EMBEDDING
    )


def passed(function: Scope, position: int, at: At) -> Term | None:
    """What a parameter gets, or None if that is not known."""
    ask, frame, params = at.ask, at.frame, function.facts.params
    keywords = [param.name for param in params[position : position + 1]]
    while frame and frame.function is not function:
        frame = frame.outer
    if frame:
        return frame.call.argument(position, keywords)
    taker = ask.places.taker(function) if function.parent else None
    if taker and function.facts.flags & Flag.SYMBOL and ask.places.callers(function):
        taker = None  # It is only wrapped, and is called by its name.
    if taker and function.parent:
        call = ask.uncalled(taker.call, at.inside(function.parent))
        word = f"<{position}>"
        if type(call) is not Thing:
            return None
        thing = Thing(f"{call.name}.{word}", word, ask, call).with_id(f"{call.id}{word}")
        return ask.meant(thing, False)
    if keywords and (supplied := ask.r.hints.supplied(ask.r, function, keywords[0])):
        return At(ask, supplied[1]).value(supplied[0])
    callers = ask.callers(function) if ask.follows else []
    if not callers:
        return None
    home, site = ask.choices.pick((function, "caller"), callers)
    place = ask.places.at_line(home, site.line, site.holder)
    if place not in ask.trail:
        if len(ask.trail) == MAX_TRAIL:
            return None
        ask.trail.append(place)
    assert type(site.use) is Call
    spelled_out = as_written_out(ask.r, site.use, home)
    found = Written(spelled_out, At(ask, home, None, site.line, place)).argument(position, keywords)
    return found if found or not site.use.spread else None
