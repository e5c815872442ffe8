"""The strings, lists and environment of Java's and Kotlin's standard libraries."""

from __future__ import annotations

from collections.abc import Iterator

from trimmrog.graph.frameworks import strings
from trimmrog.graph.frameworks.claims import Claim
from trimmrog.graph.frameworks.reading.terms import Listing, Term
from trimmrog.graph.frameworks.rules import Rules
from trimmrog.graph.frameworks.settings import setting
from trimmrog.graph.frameworks.use import Use

_SYSTEM = "(java.lang.)?System"

rules = Rules(marks="System getenv")
rules.means("String.valueOf|(java.net.)?(URI(.create)?|URL|URLEncoder.encode)")(
    strings.first_argument
)
rules.means("string.(toString|trim)")(strings.receiver)


@rules.means("(java.lang.)?String.format")
def _format(call: Term) -> Term:
    return strings.formatted(call, call.arg(0), 1, strings.PRINTF)


@rules.means("string.(format|formatted)")
def _formatted(call: Term) -> Term:
    return strings.formatted(call, call.receiver, 0, strings.PRINTF)


@rules.means("arrayOf|listOf|setOf|(java.util.)?((List|Set).of|Arrays.asList)")
def _listed(call: Term) -> Term | None:
    return Listing(call.made.call.args, call.made.at) if call.made else None


@rules.call(f"{_SYSTEM}.getenv")
@rules.call(f"{_SYSTEM}.getenv.(get|getOrDefault)")
def _variable(use: Use) -> Iterator[Claim]:
    yield from setting(use.at, use.call.arg(0), use.call.arg(1) or use.fallback)


@rules.call(f"{_SYSTEM}.getProperty")
def _property(use: Use) -> Iterator[Claim]:
    yield from setting(use.at, use.call.arg(0), use.call.arg(1) or use.fallback, "config")
