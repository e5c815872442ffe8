"""Python's own functions of strings and lists."""

from __future__ import annotations

from trimmrog.graph.frameworks import strings
from trimmrog.graph.frameworks.reading.terms import Listing, Term
from trimmrog.graph.frameworks.rules import Rules

rules = Rules()
rules.means("str|list|tuple|urllib.parse.quote(_plus)?")(strings.first_argument)
rules.means("urllib.parse.urljoin|(os.path|posixpath).join")(strings.path_joined)
for _method in (str.strip, str.lstrip, str.rstrip, str.lower, str.upper, str.replace):
    rules.means(f"string.{_method.__name__}")(strings.changed(_method))


@rules.means("map.items")
def _items(call: Term) -> Term | None:
    given = call.receiver
    return Listing(given.elements, given.at) if type(given) is Listing else None


@rules.means("string.format")
def _format(call: Term) -> Term:
    return strings.formatted(call, call.receiver, 0, strings.BRACES)
