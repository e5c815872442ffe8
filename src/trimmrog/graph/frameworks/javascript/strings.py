"""JavaScript's own functions of strings, and what leaves a value as it is."""

from __future__ import annotations

from trimmrog.graph.frameworks import strings
from trimmrog.graph.frameworks.reading.terms import Term
from trimmrog.graph.frameworks.rules import Rules

rules = Rules()
rules.means("String|encodeURI(Component)?|Object.freeze")(strings.first_argument)
rules.means("(node:)?path(.posix)?.join")(strings.path_joined)
rules.means("string.(toString|trim)")(strings.receiver)
rules.means("string.href", called=False)(strings.receiver)
rules.means("string.toUpperCase")(strings.changed(str.upper))
rules.means("string.toLowerCase")(strings.changed(str.lower))


@rules.means("URL")
def _url(call: Term) -> Term:
    """A path from the root leaves nothing of the base but its host, which is not told apart."""
    return call.arg(0)
