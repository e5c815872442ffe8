"""What a call may run, and whether its arguments fit."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from msgspec.structs import replace

from trimmrog.graph.facts import (
    BLOCK,
    NULL,
    TRAILING,
    Call,
    FirstOf,
    Flag,
    Inline,
    Kind,
    Member,
    Name,
    Param,
    Passed,
    This,
    Typed,
    TypeOf,
    last_name,
)
from trimmrog.graph.facts.choices import Extensions, Overloads, Scoping, Typing
from trimmrog.graph.facts.language import Language
from trimmrog.graph.resolve import calls, extensions, labels, outside
from trimmrog.graph.resolve.classes import lineage
from trimmrog.graph.resolve.evaluator import Evaluator
from trimmrog.graph.resolve.functions import callee_role, constructor, parameter_type
from trimmrog.graph.resolve.overloads import class_around
from trimmrog.graph.resolve.values import (
    OUTSIDE,
    Class,
    Func,
    Instance,
    Role,
    Scope,
    TypeParam,
    Value,
    options,
    substitute,
)
from trimmrog.graph.resolve.workspace import library_names
from trimmrog.graph.verify import owners, records
from trimmrog.graph.verify.spelling import word_of
from trimmrog.text import counted, listed


class Signature(NamedTuple):
    params: Sequence[Param]
    homes: Sequence[Scope]
    """The function; or a record, and the bases that give it fields."""


class Verdict(NamedTuple):
    fault: str
    """What the nearest signature has against the call; "" if one fits."""
    signatures: Sequence[Signature]
    doubt: str = ""
    is_open: bool = False
    """A library may have further overloads."""


def judge(r: Evaluator, call: Call, scope: Scope) -> Verdict | None:
    """None if what the call runs, or what it passes, is not known."""
    if call.spread:
        return None
    call = calls.as_written_out(r, call, scope)
    if type(call.callee) is FirstOf:
        call = replace(call, callee=calls.reading(r, call.callee, scope, callee_role(scope)))
    owner = r.evaluate(call.callee.owner, scope) if type(call.callee) is Member else None
    is_guess = owner is not None and outside.may_be_ours(owner)
    found: list[Signature] = []
    for callee in _callees(r, call, scope):
        more = None
        if type(callee) is Func and (is_guess or not (callee.held or callee.guessed)):
            more = _of_function(r, callee, call, owner, scope)
        elif type(callee) is Class and type(made := r.instance_of(callee)) is Instance:
            more = _of_class(r, made, call, scope)
        if not more:
            return None
        found += more
    if not found:
        return None
    faults = [fault(each.params, call, each.homes[0].file.language) for each in found]
    if not all(faults):
        return Verdict("", found)
    doubt = "the type of its receiver is a guess" if is_guess else ""
    told = faults[0] if len({*faults}) == 1 else "has no overload that fits"
    home = found[0].homes[0]
    is_open = bool(scope.file.language.overloads) and _is_open(r, home, owner, scope)
    is_common = last_name(call.callee) in library_names(scope.file.language)
    return None if is_open and is_common else Verdict(told, found, doubt, is_open)


def _callees(r: Evaluator, call: Call, scope: Scope) -> Sequence[Value]:
    """Where the nearest function that fits is meant, one that does not is taken for a library's."""
    language, found = scope.file.language, calls.callees(r, call, scope)
    if language.scoping is not Scoping.RECEIVERS or found != [OUTSIDE]:
        return found
    is_common = last_name(call.callee) in library_names(language)
    return found if is_common else options(r.evaluate(call.callee, scope, Role.CALLEE))


def _of_function(
    r: Evaluator, function: Func, call: Call, owner: Value | None, viewer: Scope
) -> list[Signature] | None:
    language, first = viewer.file.language, function.scopes[0]
    leeway, name = language.leeway, last_name(call.callee)
    if any(each.file.builtin or owners.is_rewritten(each) for each in function.scopes):
        return None
    cls = class_around(r, first)
    is_method = cls and type(call.callee) is not Name and word_of(name) == word_of(first.name)
    is_stored = (cls or isinstance(owner, Instance | Class)) and not is_method
    if leeway.open_objects and (is_stored or not first.facts.flags & Flag.SYMBOL):
        return None  # Whether it is bound depends on how it was stored.
    family = _classes(r, first, owner, viewer) if language.overloads and cls else []
    if family and (name in leeway.universal or any(map(owners.is_rewritten, family))):
        return None
    if language.extensions is Extensions.FIRST_PARAMETER and extensions.in_sight(r, name, viewer):
        return None
    found = [Signature(_params(r, function, each), [each]) for each in function.scopes]
    if leeway.receiver_as_argument and _is_through_type(call, owner):
        for each in function.scopes:
            if _takes_receiver(each):
                found.append(Signature((Param("self"), *each.facts.params), [each]))
                found = found[1:] if leeway.open_objects else found
    return found


def _params(r: Evaluator, function: Func, overload: Scope) -> Sequence[Param]:
    """With all those made optional that may be left out."""
    params, language = [*overload.facts.params], overload.file.language
    for at, param in enumerate(params):
        if language.overloads is Overloads.NOMINAL:  # An override has its base's defaults.
            bases = [o.facts.params for o in function.scopes if o.parent is not overload.parent]
            may_lack = any(len(other) == len(params) and other[at].optional for other in bases)
        elif language.typing is Typing.NARROWED:  # It takes nothing, or may, by a type argument.
            type_ = parameter_type(r, overload, at)
            is_given = type(type_) is TypeParam and type_.scope is not overload
            is_open = is_given and type(substitute(type_, function.env)) is not Instance
            may_lack = param.type == NULL or is_open
        else:
            break
        params[at] = replace(param, optional=param.optional or may_lack)
    return params


def _classes(r: Evaluator, method: Scope, owner: Value | None, viewer: Scope) -> list[Scope]:
    """Those of a method and of its receiver, with their bases."""
    made = r.evaluate(This(), viewer) if owner is None else owner
    classes = [each.scope for each in options(made) if isinstance(each, Instance | TypeParam)]
    classes += filter(None, [class_around(r, method)])
    return [part for each in classes for part in owners.family_of(r, each)]


def _is_open(r: Evaluator, function: Scope, owner: Value | None, viewer: Scope) -> bool:
    holder = function.parent
    if holder is None or function.kind is Kind.CLASS or function.facts.flags & Flag.CONSTRUCTOR:
        return False
    cls = class_around(r, function)
    if holder.kind is Kind.EXTENSION and (cls is None or cls.file.builtin):
        return True
    family = _classes(r, function, owner, viewer)
    return owners.answers_to_all(r, family) or bool(owners.outside_base(r, family))


def _is_through_type(call: Call, owner: Value | None) -> bool:
    return type(owner) is Class or (
        type(call.callee) is Member and type(call.callee.owner) is Typed
    )


def _takes_receiver(function: Scope) -> bool:
    if not function.file.language.leeway.open_objects:
        return True  # Both ways are tried.
    bound = [bindings[0].value for bindings in function.facts.names.values() if bindings]
    return This() in bound and TypeOf(This()) not in bound


def _of_class(r: Evaluator, made: Instance, call: Call, viewer: Scope) -> list[Signature] | None:
    cls, language = made.scope, made.scope.file.language
    family = owners.family_of(r, cls)
    if cls.file.builtin or cls.kind is not Kind.CLASS or cls.facts.flags & Flag.INTERFACE:
        return None
    if not language.constructor or any(map(owners.is_rewritten, family)):
        return None
    if language.leeway.open_objects and _is_made_otherwise(r, family):
        return None
    if language.overloads is Overloads.PROTOTYPES and len(call.args) == 1:
        return None  # It may be a copy.
    new = constructor(r, made, viewer)
    declared = [each for each in new.scopes if each.facts.flags & Flag.CONSTRUCTOR] if new else []
    if any(map(owners.is_rewritten, declared)):
        return None
    if language.overloads in (Overloads.NOMINAL, Overloads.BY_ARGUMENTS):  # None is inherited.
        own = family[: lineage(r, cls).own]
        found = [Signature(e.facts.params, [e]) for e in declared if e.parent in own]
        return found + [Signature(cls.facts.fields, [cls])] * bool(cls.facts.fields)
    for each in family:
        if declared and each is declared[0].parent:
            break
        if records.is_record(r, each):
            fields = records.fields_of(r, each)
            return None if fields is None else [Signature(fields, family)]
        if len(each.facts.bases) > 1 and owners.outside_base(r, [each]):
            return None
    if any(each.file.builtin for each in declared) or (
        language.overloads is Overloads.BY_LABELS and (owners.outside_base(r, family))
    ):
        return None
    return [Signature(each.facts.params, [each]) for each in declared]


def _is_made_otherwise(r: Evaluator, family: Sequence[Scope]) -> bool:
    makers = {"__new__", "static new"}
    return owners.answers_to_all(r, family) or any(makers & {*e.facts.names} for e in family)


def fault(params: Sequence[Param], call: Call, language: Language) -> str:
    """What is wrong with a call, in words that follow its callee's name; "" if nothing is."""
    if language.overloads is Overloads.BY_LABELS:
        return "" if labels.places(params, call.keywords) is not None else "has other labels"
    leeway, keywords = language.leeway, list(call.keywords)
    given = len(call.args) - len(keywords)
    keywords = [word for word in keywords if word != BLOCK]
    if leeway.results_as_arguments and given == 1 < len(params) and type(call.args[0]) is Call:
        return ""
    if leeway.elements_as_calls and not params and [*map(type, call.args)] == [Inline]:
        return ""
    if leeway.keywords_as_map and keywords and all(p.passed <= Passed.BY_POSITION for p in params):
        given, keywords = given + 1, []
    if TRAILING in keywords and params:
        keywords[keywords.index(TRAILING)] = params[-1].name
    places = [p for p in params if p.passed <= Passed.BY_POSITION and not p.rest]
    rest = next((p for p in params if p.rest), None)
    if given > len(places) and not (rest or leeway.extra_arguments):
        noun = "argument" if len(places) == len(params) else "positional argument"
        most = "at most " * any(p.optional for p in places)
        return f"takes {most}{counted(len(places), noun)}, not {given}"
    if leeway.keywords_as_map:  # Those with no default are served first.
        places.sort(key=lambda param: param.optional)
    filled = places[:given]
    named = {p.name for p in params if p.passed in (Passed.ANYHOW, Passed.BY_KEYWORD)}
    takes_any = any(p.passed is Passed.OTHER_KEYWORDS for p in params)
    unknown = [word for word in keywords if word not in named]
    if unknown and not (takes_any or (rest and rest.passed is Passed.ANYHOW)):
        return f"does not take {listed(unknown)} by name"
    twice = [p.name for p in filled if p.name in keywords and p.passed is Passed.ANYHOW]
    if twice and not (rest or language.overloads):
        return f"gets {listed(twice)} twice"
    due = [p for p in params if not (p.optional or p.rest or any(p is each for each in filled))]
    lacking = [p.name or "_" for p in due if p.name not in named or p.name not in keywords]
    return f"needs {listed(lacking)}" if lacking else ""
