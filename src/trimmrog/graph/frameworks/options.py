"""What the modules that find command-line options share."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator

from trimmrog.graph.application import Place
from trimmrog.graph.frameworks.claims import GAP, Option
from trimmrog.graph.frameworks.reading.terms import Term, Words

_ESCAPE = re.compile(r"""\\(?:\r?\n\s*|([nt])|(["'\\]))""")


def option(at: Place, flags: Iterable[str], help: Term, default: Term) -> Iterator[Option]:
    """A flag counts if all of it is known, and a default if it is a plain value."""
    known = [flag for flag in flags if flag.startswith("-") and flag.strip("-") and GAP not in flag]
    if known:
        words = help.text.replace(GAP, "…") if help.text.strip(GAP) else ""
        words = _ESCAPE.sub(lambda found: " " if found[1] else found[2] or "", words)
        value = default.literal if type(default) is Words else ""
        yield Option(tuple(dict.fromkeys(known)), at, words, value)


def dashed(name: str) -> str:
    """As most libraries spell a name: `-v`, `--verbose`."""
    return ("-" if len(name) == 1 else "--") + name
