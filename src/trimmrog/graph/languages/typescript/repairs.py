"""Sound TypeScript that the grammar rejects, rewritten so that it parses on the same lines."""

from __future__ import annotations

import re
from functools import partial

_REWRITES = [
    (re.compile(pattern), replacement)
    for pattern, replacement in (
        (rb"""(<\s*)typeof import\((?:"[^"\n]*"|'[^'\n]*')\)(?:\.\w+)*""", rb"\1any"),
        (rb"\bexport type \*", rb"export *"),
        (rb"\bimport defer \*", rb"import *"),
        (rb"([<,]\s*)(?:in out|in|out) (?=[A-Z]\w*\s*(?:[,>=]|extends\b))", rb"\1"),
    )
]


def repaired(data: bytes) -> bytes:
    """The source with each such form replaced by a simpler one of the same length."""
    for pattern, simpler in _REWRITES:
        data = pattern.sub(partial(_padded, simpler), data)
    return data


def _padded(simpler: bytes, found: re.Match[bytes]) -> bytes:
    return found.expand(simpler).ljust(len(found[0]))
