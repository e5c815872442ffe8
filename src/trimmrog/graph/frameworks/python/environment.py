"""The environment variables that Python's own library reads."""

from __future__ import annotations

from collections.abc import Iterator

from trimmrog.graph.frameworks.claims import Claim
from trimmrog.graph.frameworks.reading.terms import Term
from trimmrog.graph.frameworks.rules import Rules
from trimmrog.graph.frameworks.settings import setting
from trimmrog.graph.frameworks.use import Use

_GET = "os.(environ.(get|setdefault|pop)|getenv)"

rules = Rules(marks="environ getenv")


@rules.read("os.environ.*")
def _key(use: Use) -> Iterator[Claim]:
    if not hasattr(dict, use.call.word):
        yield from setting(use.at, use.call.word)


@rules.call("os(.environ)?.(get|setdefault|pop|getenv)")
def _get(use: Use) -> Iterator[Claim]:
    yield from setting(use.at, use.call.arg(0, "key"), use.call.arg(1, "default"))


@rules.means(_GET)
def _default(call: Term) -> Term | None:
    """A path is shown as it is where nothing is configured."""
    return call.arg(1, "default") or None
