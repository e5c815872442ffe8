"""What the modules of HTTP clients share."""

from __future__ import annotations

import re
from collections.abc import Iterator

from trimmrog.graph.frameworks.claims import BY_NAME, GAP, Request
from trimmrog.graph.frameworks.reading.terms import Term, Words
from trimmrog.graph.frameworks.routers import METHODS
from trimmrog.graph.frameworks.use import Use

_ABSOLUTE = re.compile(r"\w+://")


def requests(
    use: Use, method: Term | str, url: Term, base: Term | str = "", *, is_whole: bool = False
) -> Iterator[Request]:
    """A request, at the line that gives its URL. One whose URL is all unknown is none."""
    text, via = url.spelled(as_url=True)
    if not text.strip(GAP) and (text or not base):
        return
    start = base if isinstance(base, str) else base.text
    if start and not _ABSOLUTE.match(text) and not text.startswith(BY_NAME):
        text = f"{start.rstrip('/')}/{text.lstrip('/')}"
    verb = (method if isinstance(method, str) else method.literal).upper()
    yield Request("http", verb if verb in METHODS else "", text, via or use.at, is_whole)


def url_of(name: Term, namespace: str = "") -> Term:
    """What a function such as `url_for` gives, for `Rules.means`."""
    text, via = name.spelled(as_url=False)
    return Term() if GAP in text or not text else Words(BY_NAME + namespace + text, via)
