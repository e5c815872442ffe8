"""What frameworks share whose routes are the paths of files."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator

from trimmrog.graph.application import Guard, Place
from trimmrog.graph.facts import (
    WHOLE_MODULE,
    Name,
)
from trimmrog.graph.facts.language import folders_above, joined
from trimmrog.graph.frameworks.claims import (
    Layers,
    Route,
)
from trimmrog.graph.frameworks.javascript import code
from trimmrog.graph.frameworks.reading.terms import (
    ABSENT,
    Term,
)
from trimmrog.graph.frameworks.routers import (
    METHODS,
    handler_of,
    method_of,
)
from trimmrog.graph.frameworks.use import Use

_PARAMETER = re.compile(r"\[+(\.\.\.)?(\w*)(?:=\w+)?\]+")


def root_of(use: Use, package: str, config: str) -> str | None:
    """The folder of the application that a file is in, if that is built with a framework."""
    for folder in folders_above(use.path):
        if code.module_at(use, joined(folder, config)):
            return folder
        if (manifest := use.project.text(joined(folder, "package.json"))) is not None:
            return folder if re.search(rf'"{package}"\s*:', manifest) else None
    return None


def inside(use: Use, root: str | None, *folders: str) -> str | None:
    """The rest of the file's path, from one of some folders of its application."""
    starts = [f"{joined(root, folder)}/" for folder in folders] if root is not None else []
    return next((use.path[len(start) :] for start in starts if use.path.startswith(start)), None)


def configured(use: Use, stem: str, key: str) -> Term:
    """An option, at any depth of a configuration file."""
    file = code.module_at(use, stem)
    return next((each.own(key) for each in code.objects(file, key)), ABSENT) if file else ABSENT


def paths(segments: Iterable[str]) -> list[str]:
    """Groups leave no trace. A parameter in double brackets gives a path with and one without."""
    found = [""]
    for segment in segments:
        if segment and not re.fullmatch(r"\(.*\)", segment):
            word = _PARAMETER.sub(lambda m: f"{{{'*' * bool(m[1])}{m[2] or 'path'}}}", segment)
            found = [f"{path}/{word}" for path in found] + found * segment.startswith("[[")
    return [path or "/" for path in found]


def handled(use: Use, name: str, plain: str = "") -> tuple[Place, tuple[Guard, ...]] | None:
    """The handler that a file exports, and the wrappers around it that fit no pattern."""
    offered = code.exports(use.file)
    slot = offered and (offered.slot(name) or offered.slot(WHOLE_MODULE * (name == "default")))
    if not slot:
        return None
    term = slot.value
    place, wrappers = handler_of(term)
    if term.source and type(term.source[0]) is Name and (own := use.file.slot(term.source[0].id)):
        inner, wrappers = handler_of(own.value)
        place = inner if inner and not inner.line else place or inner
    kept = tuple([each for each in wrappers if not re.fullmatch(plain, each.name)])
    return place or Place(use.path), kept


def served(
    use: Use,
    on: Layers,
    method: str,
    at_paths: Iterable[str],
    handler: tuple[Place, tuple[Guard, ...]] | None = None,
    note: str = "",
) -> Iterator[Route]:
    """With no handler, the file is a component that handles it as a whole."""
    place, guards = handler or (Place(use.path), ())
    own = place if place.path == use.path else Place(use.path)
    at = use.where.ask.places.with_line(own)
    return (Route("http", on, method, path, at, place, guards, note=note) for path in at_paths)


def by_method(use: Use, on: Layers, at_paths: list[str], other: str = "") -> Iterator[Route]:
    """A route for each export that is named after a method."""
    for name in (*METHODS, other):
        if name and (handler := handled(use, name)):
            yield from served(use, on, method_of(name), at_paths, handler)
