"""The methods that controllers, models and jobs name by symbols."""

from __future__ import annotations

from collections.abc import Iterator

from trimmrog.graph.frameworks.claims import Claim, Link
from trimmrog.graph.frameworks.ruby.dsl import Statement, everywhere, method_in, words_in
from trimmrog.graph.frameworks.rules import Rules
from trimmrog.graph.frameworks.use import Use

_NAMING = r"(prepend_|append_)?(before|after|around)_\w+|validate|helper_method|layout"
_WITH_OPTIONS = r"validates\w*|rescue_from|skip_\w+_action|with_options"

rules = Rules()


@rules.file(r".*\.rb")
def _file(use: Use) -> list[Claim]:
    return use.each(everywhere(use, f"{_NAMING}|{_WITH_OPTIONS}"), _named)


def _named(call: Statement) -> Iterator[Claim]:
    cls = call.use().cls
    if cls is None or not call.is_bare or not call.is_librarys:
        return
    names = call.words if call.fits(_NAMING) else []
    names += [name for key in ("if", "unless", "with") for name in words_in(call.option(key))]
    for name in names:
        if method := method_in(cls, name):
            yield Link(call.at, method.place)
