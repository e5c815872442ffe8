"""URLs as the JVM's frameworks write them: with templates, placeholders and builders."""

from __future__ import annotations

import re
from collections.abc import Iterator

from trimmrog.graph.frameworks.claims import GAP, Request
from trimmrog.graph.frameworks.clients import requests
from trimmrog.graph.frameworks.reading.own import Own
from trimmrog.graph.frameworks.reading.terms import Term, Thing, Words
from trimmrog.graph.frameworks.use import Use

PLACEHOLDER = re.compile(r"\\?\$\{([^:{}]*)(?::((?:[^{}]|\{[^{}]*\})*))?\}")
"""A key of the configuration, and its default."""
_BUILDERS = r"org.springframework.web.util.*|UriComponentsBuilder.*|*.uri.<0>.*"
_PIECES = ("fromUriString", "fromHttpUrl", "fromPath", "fromUri", "path")


def configured(text: str) -> str:
    """A placeholder stands for its default, if it has one."""
    for _ in range(2):  # A default may be a placeholder too.
        text = PLACEHOLDER.sub(lambda found: GAP if found[2] is None else found[2], text)
    return text


def with_gaps(url: str) -> str:
    return re.sub(r"\{[^{}]*\}", GAP, configured(url))


def request(use: Use, method: str, url: Term, base: str = "") -> Iterator[Request]:
    """What a test asks for is whole. Elsewhere, a base that is not known may stand before it."""
    text, via = _built(url).spelled(as_url=True)
    text = with_gaps(text)
    if not base and not use.is_test and not text.startswith(GAP):
        base = GAP
    is_mock = use.is_test and not base
    if text:
        yield from requests(use, method, Words(text, via), base, is_whole=is_mock)


def _built(url: Term) -> Term:
    url = url.called() if type(url) is Own and url.is_function else url
    if type(url) is not Thing or not url.fits(_BUILDERS):
        return url
    text = ""
    for step in url.chain():
        if step.word == "pathSegment":
            text += "".join([f"/{each.text}" for each in step.args])
        elif step.word in _PIECES:
            text += step.arg(0).spelled(as_url=True)[0]
    return Words(text)
