"""The groups around a route, and the files of routes that they take in."""

from __future__ import annotations

import posixpath
from collections.abc import Iterable, Iterator

from trimmrog.graph.application import Guard
from trimmrog.graph.facts.language import folders_above, joined, nearest
from trimmrog.graph.frameworks.claims import GAP, Layer, Layers
from trimmrog.graph.frameworks.php import code
from trimmrog.graph.frameworks.reading.own import Own
from trimmrog.graph.frameworks.reading.terms import Term
from trimmrog.graph.frameworks.use import Use

ROUTER = "laravel router"
_SERVED = ("routes/web.php", "bootstrap/app.php")
MAX_INCLUDES = 3
"""Files of routes within each other, through which a namespace is followed."""


class Attributes:
    """Those of a route or a group, whether they are chained or given as an array."""

    def __init__(self, use: Use, array: Term) -> None:
        self._steps = code.steps_of(use)
        self._array = array

    def has(self, word: str) -> bool:
        return any(step.word == word for step in self._steps)

    def given(self, *words: str) -> list[Term]:
        found = [self._array.get(word) for word in words if self._array.is_record]
        chained = [arg for step in self._steps if step.word in words for arg in step.args]
        return list(filter(None, found + chained))

    def text(self, *words: str) -> str:
        return "".join([each.text for each in self.given(*words)])

    @property
    def guards(self) -> tuple[Guard, ...]:
        allowed = [Guard(f"can:{step.arg(0).text}") for step in self._steps if step.word == "can"]
        return (*guards_of(self.given("middleware")), *allowed)


def guards_of(terms: Iterable[Term]) -> tuple[Guard, ...]:
    items = [item for term in terms for item in term.items]
    return tuple(
        [Guard(e.word, e.place) if type(e) is Own and e.is_class else e.guard for e in items]
    )


def groups_of(use: Use) -> list[Attributes]:
    """Outermost first. A group is the last of its own."""
    found = []
    for call in (*use.around(), use.call):
        if call.made and call.fits(f"{ROUTER}.group"):
            at = call.made.at._replace(line=call.place.line if call.place else 0)
            found.append(Attributes(Use(call, use.at, at, use.subject), call.arg(0)))
    return found


def layers_of(use: Use, groups: list[Attributes]) -> Layers:
    """A file of routes is served where it is taken in. A provider serves its own as they are."""
    cls = use.cls
    is_app = bool(cls.base("*ServiceProvider")) if cls else use.path.endswith(_SERVED)
    inner = [
        Layer("", each.text("prefix"), each.guards, namespace=each.text("as", "name"))
        for each in groups
    ]
    return Layer(cls.id if cls else use.path, is_app=is_app), *inner


def files_in(use: Use, paths: Term) -> Iterator[str]:
    """Those that are named from this file's folder, or from one above it."""
    for text in code.texts(paths):
        tail = text.rpartition(GAP)[2].lstrip("/")
        able = [posixpath.normpath(joined(folder, tail)) for folder in folders_above(use.path)]
        yield from [path for path in able if tail.endswith(".php") and use.project.exists(path)][:1]


def namespace_of(use: Use, groups: list[Attributes], depth: int = 0) -> str:
    """What goes before the name of a controller in a string. It begins with `GAP` if not known."""
    found = GAP if use.cls is None else ""
    for taker in _takers(use) if found and depth < MAX_INCLUDES else ():
        found = namespace_of(taker, groups_of(taker), depth + 1)
    for name in (each.text("namespace") for each in groups):
        found = name if name.startswith("\\") else f"{found}\\{name}"
    return "\\".join(filter(None, found.split("\\")))


def _takers(use: Use) -> list[Use]:
    """Where this file is taken in, if that is one of the usual places."""
    names = ("RouteServiceProvider.php", "web.php", "api.php")
    paths = [path for name in names for path in nearest(use.path, use.project.named(name))[:1]]
    files = [file for path in paths if path != use.path and (file := use.file_at(path))]
    parts = [part for file in files for part in code.parts_of(file)]
    calls = [each for part in parts for each in code.calls_of(part, "group", "require")]
    return [each for each in calls if use.path in files_in(each, each.call.arg(-1))][:1]
