"""The packages of libraries that a file imports whole, so that their names stand bare."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from trimmrog.graph.facts import Imported
from trimmrog.graph.frameworks.reading.patterns import fits
from trimmrog.graph.resolve import modules
from trimmrog.graph.resolve.evaluator import Evaluator
from trimmrog.graph.resolve.values import Scope


def first_open(r: Evaluator, scope: Scope, packages: Sequence[str]) -> str:
    """The nearest package in sight that fits one of the patterns, or nothing."""
    opened = _opened(r, scope) if packages else ()
    return next((name for name in opened if any(fits(name, each) for each in packages)), "")


def _opened(r: Evaluator, scope: Scope) -> Iterator[str]:
    while scope.parent is not None:
        yield from _starred(r, scope)
        scope = scope.parent
    yield from _starred(r, scope)
    language = scope.file.language
    for module in language.ambient(r.workspace, scope.file.path, scope.facts):
        exports = modules.exports(r, module)
        yield from _starred(r, exports) if exports else [language.outside_owner(module.space)]


def _starred(r: Evaluator, scope: Scope) -> Iterator[str]:
    r.reads.append(scope.header)
    for star in scope.facts.stars:
        if type(star) is Imported:
            package = scope.file.language.outside_owner(star.module)
            yield f"{package}.{star.name}" if star.name else package
