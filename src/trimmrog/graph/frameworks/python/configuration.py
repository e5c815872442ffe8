"""The libraries that read the environment: django-environ, environs, decouple and Starlette's."""

from __future__ import annotations

from collections.abc import Iterator

from trimmrog.graph.frameworks.claims import Claim
from trimmrog.graph.frameworks.reading.terms import ABSENT, Term
from trimmrog.graph.frameworks.rules import Rules
from trimmrog.graph.frameworks.settings import setting
from trimmrog.graph.frameworks.use import Use

READER = "environment reader"
_TYPED = (
    "str|bool|int|float|list|tuple|dict|json|url|path|bytes|db|db_url|cache|cache_url|email_url"
)
_URLS = {"db": "DATABASE_URL", "cache": "CACHE_URL", "email": "EMAIL_URL"}

rules = Rules(marks=f"env config {_TYPED.replace('|', ' ')}")
rules.kind(
    READER, "environ.(FileAware)?Env|environs.Env|starlette.config.Config|decouple.(Auto)?Config"
)


def _read(call: Term) -> tuple[Term | str, Term]:
    """The variable's name and its default."""
    name = call.arg(0, "var", "name", "key", "option")
    reader = call.receiver
    is_second = call.fits("decouple.*") or reader.fits("(decouple|environs).*")
    is_second = is_second or (call.fits(f"{READER}.(str|bool|int|float)"))
    default = call.arg(1 if is_second else None, "default")
    declared = reader.arg(None, name.literal).items[1:] if name.literal else []
    return name or _URLS.get(call.word.removesuffix("_url"), ""), default or (*declared, ABSENT)[0]


@rules.call(f"{READER}.({_TYPED})")
@rules.call("decouple.config")
@rules.call(READER)
def _setting(use: Use) -> Iterator[Claim]:
    yield from setting(use.at, *_read(use.call))
