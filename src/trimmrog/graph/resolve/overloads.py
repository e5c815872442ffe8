"""Choosing the overload that a call means, and the definition that a header stands for."""

from __future__ import annotations

from trimmrog.graph.facts import (
    RECEIVER,
    TRAILING,
    Call,
    Expr,
    Flag,
    Kind,
    Member,
    Name,
    Qualified,
    This,
)
from trimmrog.graph.facts.choices import Overloads, Scoping
from trimmrog.graph.facts.language import Language, Outside
from trimmrog.graph.resolve import labels
from trimmrog.graph.resolve.bindings import declared
from trimmrog.graph.resolve.classes import extended, lineage, prelude_instance, view_as
from trimmrog.graph.resolve.conversions import converting_fit
from trimmrog.graph.resolve.evaluator import Evaluator
from trimmrog.graph.resolve.functions import parameter_type
from trimmrog.graph.resolve.generics import (
    EXACT,
    POSSIBLE,
    SUBTYPE,
    fit,
    nominal_fit,
    takes_anything,
)
from trimmrog.graph.resolve.marks import as_passed, has_const_receiver
from trimmrog.graph.resolve.refinements import refined
from trimmrog.graph.resolve.values import (
    UNKNOWN,
    Class,
    Func,
    Instance,
    Role,
    Scope,
    TypeParam,
    Value,
    substitute,
)

_RATINGS = {Overloads.NOMINAL: nominal_fit, Overloads.PROTOTYPES: converting_fit}


def argument_type(r: Evaluator, function: Scope, call: Call, index: int) -> Value:
    """The type that a function takes for one argument of a call."""
    if call.keywords and function.file.language.overloads is Overloads.BY_LABELS:
        places = labels.places(function.facts.params, call.keywords)
        return parameter_type(r, function, places[index]) if places else UNKNOWN
    keyword = index - (len(call.args) - len(call.keywords))
    if keyword < 0:
        return parameter_type(r, function, index)
    name, params = call.keywords[keyword], function.facts.params
    for at, param in enumerate(params):
        if param.name == name or (name == TRAILING and at == len(params) - 1):
            return r.recall(function.memo, at, UNKNOWN, r.typed, param.type, function)
    return UNKNOWN


def takes(function: Scope, call: Call) -> bool:
    """Can a function be called with this many arguments?"""
    if function.file.language.overloads is Overloads.BY_LABELS:
        return labels.places(function.facts.params, call.keywords) is not None
    params = function.facts.params
    needed = sum(not (param.optional or param.rest) for param in params)
    if len(call.args) < needed and not call.spread:
        return False
    positional = len(call.args) - len(call.keywords)
    return positional <= len(params) or any(param.rest for param in params)


def choose(r: Evaluator, function: Func, call: Call, scope: Scope) -> Scope:
    """The overload that a call's arguments fit best; the first, of equals."""
    scopes = function.scopes
    return scopes[0] if len(scopes) == 1 else best_fits(r, function, call, scope)[0]


def _candidates(r: Evaluator, function: Func, call: Call, scope: Scope) -> list[Scope]:
    """The overloads that the form of a call leaves, before its arguments' types are weighed."""
    candidates, style = list(function.scopes), scope.file.language.overloads
    if len(candidates) > 1 and not style:
        candidates = [c for c in candidates if c.facts.flags & Flag.SIGNATURE] or candidates
    if len(candidates) > 1:
        candidates = [c for c in candidates if takes(c, call)] or candidates
    if len(candidates) > 1 and style is Overloads.BY_LABELS:
        owner = call.callee.owner if type(call.callee) is Member else This()
        static = Flag.STATIC if type(r.evaluate(owner, scope)) is Class else 0
        candidates = [c for c in candidates if c.facts.flags & Flag.STATIC == static] or candidates
    if call.types and style is Overloads.NOMINAL:
        generic = [c for c in candidates if len(c.facts.type_params) == len(call.types)]
        candidates = generic or candidates
    if call.keywords and style is Overloads.NOMINAL:
        candidates = [c for c in candidates if _has_keywords(c, call)] or candidates
    if len(candidates) > 1 and style is Overloads.NOMINAL:
        candidates = [c for c in candidates if _is_in_reach(r, c, scope)] or candidates
        candidates = [c for c in candidates if _passes_alike(c, call)] or candidates
    return candidates


def best_fits(r: Evaluator, function: Func, call: Call, scope: Scope) -> list[Scope]:
    """The overload that a call's arguments fit best, then those that may be meant just as well."""
    candidates = _candidates(r, function, call, scope)
    if len(candidates) == 1:
        return candidates
    args = [r.evaluate(arg, scope) for arg in call.args]
    rated = {each: fits(r, function, each, call, scope, args) for each in candidates}
    scores = {each: sum(rated[each]) for each in candidates}
    if len({each.facts.flags & Flag.CONST for each in candidates}) > 1:
        const = has_const_receiver(r, call, scope)
        for each in candidates:
            if each.facts.flags & Flag.CONST:
                scores[each] += EXACT if const else -1
    style = scope.file.language.overloads

    def rank(overload: Scope) -> tuple[int, ...]:
        params = overload.facts.params
        order = scores[overload], not any(param.rest for param in params)
        if style is not Overloads.NOMINAL:
            return order
        types = [argument_type(r, overload, call, at) for at in range(len(args))]
        specific = sum(type(each) is not TypeParam for each in types)
        return *order, not overload.facts.type_params, len(params) == len(args), specific

    first = max(candidates, key=rank)

    def is_open(at: int, other: Scope) -> bool:
        """A library's value or a type parameter only leans towards outside types."""
        arg = args[at]
        if type(arg) is Outside and type(call.args[at]) is Name:
            if style is Overloads.NOMINAL and not arg.type_name:
                return True
            return style is Overloads.NOMINAL and _may_be_base(argument_type(r, other, call, at))
        return type(arg) in (TypeParam, Outside)

    def is_rival(other: Scope) -> bool:
        leans = [
            at for at in range(len(args)) if rated[first][at] - 1 == rated[other][at] == POSSIBLE
        ]
        leaning = sum(is_open(at, other) for at in leans)
        return scores[other] + leaning >= scores[first] and _differ(r, function, first, other, call)

    return [first, *filter(is_rival, candidates)]


def _may_be_base(type_: Value) -> bool:
    """May a library's class derive from this? Only `primitives` tell the prelude's apart."""
    if type(type_) is not Instance:
        return False
    language = type_.scope.file.language
    final = (*language.primitives, language.rest_class)
    return bool(language.primitives) and type_.scope.name not in final


def _is_in_reach(r: Evaluator, function: Scope, viewer: Scope | None) -> bool:
    if not function.facts.flags & Flag.PRIVATE or function.file.builtin:
        return True
    home = class_around(r, function)
    while viewer and viewer is not function.parent and class_around(r, viewer) is not home:
        viewer = viewer.parent
    return viewer is not None


def _passes_alike(function: Scope, call: Call) -> bool:
    """Are the same arguments passed by reference as the function takes so?"""
    pairs = zip(
        call.args[: len(call.args) - len(call.keywords)], function.facts.params, strict=False
    )
    return all((type(arg) is Qualified) == (type(param.type) is Qualified) for arg, param in pairs)


def _has_keywords(function: Scope, call: Call) -> bool:
    free = function.facts.params[len(call.args) - len(call.keywords) :]
    return {TRAILING, *[param.name for param in free]}.issuperset(call.keywords)


def _wanted(r: Evaluator, function: Func, overload: Scope, call: Call) -> list[Value]:
    types = [argument_type(r, overload, call, at) for at in range(len(call.args))]
    return [substitute(type_, function.env) for type_ in types]


def fits(
    r: Evaluator, function: Func, overload: Scope, call: Call, scope: Scope, args: list[Value]
) -> list[int]:
    """How well each of a call's arguments, whose values are given, fits one overload."""
    style, wanted = scope.file.language.overloads, _wanted(r, function, overload, call)
    if style is Overloads.PROTOTYPES:
        args = [as_passed(r, arg, v, scope) for arg, v in zip(call.args, args, strict=True)]
    rate = _RATINGS.get(style, fit)
    found = [rate(r, arg, type_) for arg, type_ in zip(args, wanted, strict=True)]
    if is_class_based(scope.file.language):
        found = [refined(r, *each) for each in zip(found, args, wanted, strict=True)]
    if _passes_whole(r, overload, args):
        found[-1] = SUBTYPE
    if style is Overloads.BY_LABELS:
        for at, arg in enumerate(call.args):
            found[at] += _has_member(r, wanted[at], arg, scope)
    return found


def _differ(r: Evaluator, function: Func, one: Scope, other: Scope, call: Call) -> bool:
    """Do two overloads take other types for a call's arguments? An override takes the same."""
    if one is other:
        return False
    if _are_twins(one, other):
        return True
    receivers = [declared(r, each, RECEIVER, Role.VALUE) for each in (one, other)]
    if all(type(each) is Outside for each in receivers) and receivers[0] != receivers[1]:
        return True
    ones, others = _wanted(r, function, one, call), _wanted(r, function, other, call)
    pairs = zip(ones, others, one.facts.params, other.facts.params, strict=False)
    return any(p.type != q.type and (a != b or not _is_told(a)) for a, b, p, q in pairs)


def _are_twins(one: Scope, other: Scope) -> bool:
    """Overloads of one class that read alike differ in what is not kept, as `int?` and `int` do."""
    if one.parent is not other.parent or not is_class_based(one.file.language):
        return False
    mine, theirs = ([(p.type, p.rest) for p in each.facts.params] for each in (one, other))
    return mine == theirs and len(one.facts.type_params) == len(other.facts.type_params)


def is_class_based(language: Language) -> bool:
    """Are overloads `NOMINAL`, and all of them members of a class or its bases?"""
    return language.overloads is Overloads.NOMINAL and language.scoping is Scoping.MEMBERS


def _is_told(type_: Value) -> bool:
    """Is a type known in full? Those that are not can only be told apart by their spelling."""
    if type(type_) is Instance:
        return all(_is_told(held) for _, held in type_.env)
    return type(type_) is TypeParam


def _passes_whole(r: Evaluator, function: Scope, args: list[Value]) -> bool:
    """Is the last argument an array that stands for the function's whole `rest` parameter?"""
    params, name = function.facts.params, function.file.language.rest_class
    if not name or not params or not params[-1].rest or len(args) != len(params):
        return False
    given, array = args[-1], prelude_instance(r, name, [], function)
    if type(array) is not Instance or not (whole := view_as(r, given, array.scope)):
        return False
    if type(given) is Instance and given.scope is not array.scope:  # A literal adapts to it.
        return True
    each = parameter_type(r, function, len(params) - 1)
    return all(
        element == each or (type(each) is Instance and view_as(r, element, each.scope))
        for _, element in whole.env
    )


def _has_member(r: Evaluator, wanted: Value, arg: Expr | None, scope: Scope) -> bool:
    """For an argument written `.name`, with no owner: has the parameter's type such a member?"""
    if type(arg) is not Member or arg.owner is not None:
        return False
    found = [r.member(wanted, arg.name, role, scope) for role in (Role.VALUE, Role.CALLEE)]
    return any(each is not None and type(each) is not Outside for each in found)


def accepts(r: Evaluator, function: Func, call: Call, scope: Scope) -> bool:
    """Does the best overload take a call's arguments, with none known not to fit?"""
    chosen = choose(r, function, call, scope)
    if call.types and len(call.types) != len(chosen.facts.type_params):
        return False
    wanted = (argument_type(r, chosen, call, at) for at in range(len(call.args)))
    return takes(chosen, call) and all(
        fit(r, r.evaluate(arg, scope), substitute(type_, function.env)) >= POSSIBLE
        or takes_anything(type_)
        for arg, type_ in zip(call.args, wanted, strict=True)
    )


def same_parameters(r: Evaluator, one: Scope, other: Scope) -> bool:
    if len(one.facts.params) != len(other.facts.params):
        return False
    language = one.file.language
    by_name = language is other.file.language and language.overloads is Overloads.NOMINAL
    if by_name and len(one.facts.type_params) != len(other.facts.type_params):
        return False
    for position in range(len(one.facts.params)):
        named_alike = one.facts.params[position].name == other.facts.params[position].name
        if one.file.language.overloads is Overloads.BY_LABELS and not named_alike:
            return False
        mine, theirs = (parameter_type(r, method, position) for method in (one, other))
        if type(mine) is Instance and type(theirs) is Instance and mine.scope is not theirs.scope:
            return False
        if by_name and len({_simple_name(mine), _simple_name(theirs)} - {""}) > 1:
            return False
    return True


def _simple_name(type_: Value) -> str:
    if type(type_) is Outside:
        return type_.type_name.rpartition(".")[2].partition("`")[0]
    return type_.scope.name if type(type_) is Instance else ""


def implementation(overloads: list[Scope] | tuple[Scope, ...]) -> Scope:
    """Of the headers of one function, the one with the body."""
    if len(overloads) == 1:
        return overloads[0]
    return next((o for o in overloads if not o.facts.flags & Flag.SIGNATURE), overloads[0])


def body_of(r: Evaluator, header: Scope, overloads: tuple[Scope, ...]) -> Scope:
    """The definition that a prototype stands for. Any other function stands for itself."""
    prototypes = header.file.language.overloads is Overloads.PROTOTYPES
    if not (prototypes and header.facts.flags & Flag.SIGNATURE):
        return header
    owner, params = class_around(r, header), header.facts.params
    bodies = [
        other
        for other in overloads
        if not other.facts.flags & Flag.SIGNATURE
        and len(other.facts.params) == len(params)
        and not (other.facts.flags ^ header.facts.flags) & Flag.CONST
        and class_around(r, other) is owner
    ]

    def likeness(body: Scope) -> int:
        return sum(
            2 * (mine.name == theirs.name)
            + (parameter_type(r, header, at) == parameter_type(r, body, at))
            for at, (mine, theirs) in enumerate(zip(params, body.facts.params, strict=True))
        )

    return bodies[0] if len(bodies) == 1 else max(bodies, key=likeness, default=header)


def definitions(
    r: Evaluator, function: Func, call: Call, scope: Scope, among: tuple[Scope, ...] = ()
) -> list[Scope]:
    """The definitions of `best_fits`, found `among` these or else the function's own overloads."""
    fits = best_fits(r, function, call, scope)
    if not takes(fits[0], call) and _may_be_inherited(r, fits[0], scope):
        return []
    return list(dict.fromkeys([body_of(r, each, among or function.scopes) for each in fits]))


def _may_be_inherited(r: Evaluator, method: Scope, viewer: Scope) -> bool:
    """May an outside base, or that of all objects, have further overloads of a method?"""
    language, cls = viewer.file.language, class_around(r, method)
    if not is_class_based(language) or cls is None or cls.file.builtin:
        return False
    return method.name in language.library_methods or bool(lineage(r, cls).outside)


def class_around(r: Evaluator, function: Scope) -> Scope | None:
    holder = function.parent
    if holder and holder.kind is Kind.EXTENSION:
        owner = extended(r, holder)
        return owner.scope if type(owner) is Instance else None
    return holder if holder and holder.kind is Kind.CLASS else None
