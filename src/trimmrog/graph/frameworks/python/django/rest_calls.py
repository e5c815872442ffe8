"""What Django REST framework calls for an action, on its view and on its serializers."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from typing import NamedTuple

from trimmrog.graph.application import Place, Reach
from trimmrog.graph.facts import Binds, Call, Expr, Member, Name, Super, This, last_name
from trimmrog.graph.frameworks.python.names import method_named, slot_of
from trimmrog.graph.frameworks.reading.own import Own
from trimmrog.graph.frameworks.reading.terms import At, Term

_VIEW = {
    "list": "get_queryset filter_queryset paginate_queryset get_serializer get_paginated_response",
    "create": "get_serializer perform_create get_success_headers",
    "retrieve": "get_object get_serializer",
    "update": "get_object get_serializer perform_update",
    "partial_update": "update",
    "destroy": "get_object perform_destroy",
    "get_object": "get_queryset filter_queryset",
    "get_queryset": "queryset",
    "get_serializer": "get_serializer_class get_serializer_context",
}
"""What each of the library's methods asks of its own object."""
_SERIALIZER = {
    "is_valid": "run_validation",
    "run_validation": "to_internal_value validate",
    "data": "to_representation",
}
_ASKED_OF_SERIALIZER = {
    "list": "data",
    "retrieve": "data",
    "create": "is_valid data",
    "update": "is_valid data",
}
_SAVING = {"perform_create": "create", "perform_update": "update"}
_SERIALIZERS = r"rest_framework\w*.*Serializer"

Choice = tuple[Own, bool]
"""A serializer, and whether it is only likely to be the one."""


class _Run(NamedTuple):
    hooks: list[Own]
    """The project's methods that the library calls."""
    ours: list[Own]
    """With those that they call in turn."""
    theirs: list[str]
    """The names that are left to the library, or that are no methods."""


class _Asked(NamedTuple):
    serializer: Own
    likely: bool
    name: str
    saves_by: str = ""


def of_action(view: Own, action: str, options: Term) -> tuple[list[Place], list[Reach]]:
    """The view's hooks; and its serializers' methods, with the variables that name the models."""
    run = _run(view, action, _VIEW)
    runs, reaches = [hook.place for hook in run.hooks], list[Reach]()
    if "queryset" in run.theirs and (queryset := view.slot("queryset")):
        reaches.append(Reach(queryset.place))
    for serializer, likely, name, saves_by in _asked(view, run, options):
        inner = _run(serializer, name, _SERIALIZER | {"save": saves_by})
        methods = (*inner.hooks, *_of_fields(serializer, inner.theirs))
        reaches += [Reach(method.place, likely) for method in methods]
        if type(meta := serializer.own("Meta")) is Own and (model := meta.slot("model")):
            reaches.append(Reach(model.place, likely))
    return [*dict.fromkeys(runs)], [*dict.fromkeys(reaches)]


def _run(cls: Own, first: str, library: Mapping[str, str]) -> _Run:
    """Follow a method through the library's code, and through ours by `self` and `super()`."""
    found, holders = _Run([], [], []), [each.scope for each in cls.lineage]
    waiting = [(first, 0, True)]
    for name, start, by_library in waiting:
        owners = cls.lineage[start:] if start else [cls]
        if method := next(filter(None, (method_named(each, name) for each in owners)), None):
            found.hooks.extend([method] * by_library)
            found.ours.append(method)
            holder = method.scope.parent
            above = holders.index(holder) + 1 if holder in holders else len(holders)
            own = [each for each in _members(method) if _is_self(each.owner)]
            asked = [(each.name, above if type(each.owner) is Super else 0, False) for each in own]
        else:
            found.theirs.append(name)
            asked = [(each, 0, True) for each in library.get(name, "").split()]
        waiting += [each for each in dict.fromkeys(asked) if each not in waiting]
    return found


def _members(method: Own) -> list[Member]:
    """Those that it reads or calls."""
    uses = [site.use for site in method.at.ask.places.sites(method.scope)]
    named = [use.callee if type(use) is Call else use for use in uses]
    return [each for each in named if type(each) is Member]


def _is_self(expr: Expr | None) -> bool:
    return isinstance(expr, This | Super) or last_name(expr) == "self"


def _asked(view: Own, run: _Run, options: Term) -> list[_Asked]:
    """What the library and the view's own methods ask of which serializer."""
    names = [name for each in run.theirs for name in _ASKED_OF_SERIALIZER.get(each, "").split()]
    chosen = _chosen(view, options) if names else []
    found = [_Asked(*choice, name) for name in names for choice in chosen]
    saving = [_SAVING[name] for name in run.theirs if name in _SAVING]
    for method in run.ours:
        for member in (m for m in _members(method) if m.name in ("is_valid", "save", "data")):
            sources = _sources(member.owner, method.at)
            for made in (each for each in sources if type(each) is Call):
                has_instance = len(made.args) > len(made.keywords) or "instance" in made.keywords
                saves_by = "update" if has_instance else "create"
                for each, likely in _made(made.callee, method.at, view, options):
                    found.append(_Asked(each, likely or len(sources) > 1, member.name, saves_by))
            if member.name == "save" and method.word in _SAVING and sources == [None]:
                saving.append(_SAVING[method.word])
    # What is handed to `perform_create` or `perform_update` is what was validated.
    valid = [each for each in found if each.name == "is_valid"]
    return found + [each._replace(name="save", saves_by=by) for by in saving for each in valid]


def _sources(expr: Expr | None, at: At) -> list[Expr | None]:
    """What is assigned to a local variable, with None for a parameter. Anything else is itself."""
    slot = slot_of(expr, at) if type(expr) is Name and expr.flow else None
    if slot is None or slot.owner.scope is not at.scope:
        return [expr]
    return [None if each.kind is Binds.PARAMETER else each.value for each in slot.bindings]


def _made(callee: Expr | None, at: At, view: Own, options: Term) -> list[Choice]:
    """The serializers that a call in one of the view's methods may make."""
    sources = _sources(callee, at)
    named = sources[0] if len(sources) == 1 else callee
    named = named.callee if type(named) is Call else named
    if type(named) is Member and _is_self(named.owner):
        if named.name in ("get_serializer", "get_serializer_class"):
            return _chosen(view, options)
        if named.name == "serializer_class":
            return _declared(view, options)
    return _choices(at, lambda: at.value(callee))


def _chosen(view: Own, options: Term) -> list[Choice]:
    """Those that `get_serializer` may give."""
    run = _run(view, "get_serializer", _VIEW)
    choosers = [
        each for each in run.ours if each.word in ("get_serializer", "get_serializer_class")
    ]
    is_asked = {"get_serializer_class", "serializer_class"}.intersection(run.theirs)
    found = _declared(view, options) if is_asked else []
    for chooser in choosers:
        found += _choices(view.at, chooser.called)
    return [(each, likely or bool(choosers)) for each, likely in found]


def _declared(view: Own, options: Term) -> list[Choice]:
    name = "serializer_class"
    return _choices(view.at, lambda: options.arg(None, name) or view.own(name))


def _choices(at: At, read: Callable[[], Term]) -> list[Choice]:
    terms = at.ask.choices.readings(lambda: [read()])
    own = [each for each in terms if type(each) is Own and each.is_class]
    return [(each, len(terms) > 1) for each in own if each.base(_SERIALIZERS)]


def _of_fields(serializer: Own, theirs: list[str]) -> Iterator[Own]:
    """The methods that the library finds by the names of fields."""
    slots = serializer.all_slots
    if "to_internal_value" in theirs:
        meta = serializer.own("Meta")
        fields = meta.own("fields").items if type(meta) is Own else []
        listed = {each.literal for each in fields}
        is_open = type(meta) is Own and (not listed or listed & {"__all__", ""})
        for slot in (each for each in slots if each.name.startswith("validate_")):
            field = slot.name.removeprefix("validate_")
            if is_open or field in listed or serializer.slot(field):
                yield from slot.functions[-1:]
    for slot in slots if "to_representation" in theirs else ():
        made = slot.bindings[-1].value
        if type(made) is Call and last_name(made.callee) == "SerializerMethodField":
            name = slot.value.arg(0, "method_name").literal or f"get_{slot.name}"
            yield from filter(None, [method_named(serializer, name)])
