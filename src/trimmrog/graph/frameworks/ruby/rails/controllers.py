"""From `admin/orders#show` to its method, and to the filters that run before that."""

from __future__ import annotations

from trimmrog.graph.application import UNNAMED, Guard, Place
from trimmrog.graph.facts.language import nearest
from trimmrog.graph.frameworks.inflection import camel
from trimmrog.graph.frameworks.reading.own import Own
from trimmrog.graph.frameworks.ruby import dsl
from trimmrog.graph.frameworks.use import Use

_FILTERS = r"(prepend_|append_|skip_)?(before|around)_(action|filter)"
_BUILT_IN = "http_basic_authenticate_with|rate_limit|load_and_authorize_resource|authorize_resource"
"""Macros that add a filter of their own."""


def controller_class(use: Use, path: str) -> Own | None:
    """By its name, or else by its file, since an application may spell `api` as `API`."""
    if found := dsl.class_named(use, "::".join(map(camel, f"{path}_controller".split("/")))):
        return found
    file = f"/controllers/{path}_controller.rb"
    wanted = f"{path}controller".replace("_", "").replace("/", ".")
    named = [each for each in use.project.named(file.rpartition("/")[2]) if each.endswith(file)]
    for each in nearest(use.path, named)[:1]:
        for key in use.where.ask.places.lines(each).credits.symbols:
            if key.lower() == wanted:
                return dsl.class_named(use, key.replace(".", "::"))
    return None


def handler_of(use: Use, cls: Own, path: str, action: str) -> Place | None:
    """An action that has no method renders its view."""
    if method := dsl.method_in(cls, action):
        return method.place
    app = cls.place.path.rpartition("controllers/")[0]
    views = use.project.files_in(f"{app}views/{path}")
    return next((Place(v) for v in views if v.rpartition("/")[2].startswith(f"{action}.")), None)


def has_librarys_actions(cls: Own) -> bool:
    """As one of Devise's or Administrate's heirs has."""
    return bool(cls.base(r"(?!Action|Abstract)(*Controller|InheritedResources.Base)"))


def guards_of(cls: Own, action: str) -> tuple[Guard, ...]:
    names: list[str] = []
    for call in dsl.macros(cls, f"{_FILTERS}|{_BUILT_IN}"):
        only, but = call.option("only"), dsl.words_in(call.option("except"))
        applies = action not in but and (not only or action in dsl.words_in(only))
        if call.word.startswith("skip_"):
            if applies and not call.option("if", "unless"):
                names = [name for name in names if name not in call.words]
            continue
        given = [call.word] if call.fits(_BUILT_IN) else call.words
        names = [name for name in names if name not in given]  # The last declaration counts.
        added = (given or [each.guard.name for each in call.args] or [UNNAMED]) * applies
        names = added + names if call.word.startswith("prepend_") else names + added
    methods = {name: dsl.method_in(cls, name) for name in names}
    return tuple(
        [Guard(name, method.place if method else None) for name, method in methods.items()]
    )
