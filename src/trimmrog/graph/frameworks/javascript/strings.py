"""JavaScript's own functions of strings and lists, and what leaves a value as it is."""

from __future__ import annotations

import re

from trimmrog.graph.facts import Items, Member, Text
from trimmrog.graph.frameworks import strings
from trimmrog.graph.frameworks.claims import (
    GAP,
)
from trimmrog.graph.frameworks.reading.terms import (
    Listing,
    Term,
    Words,
)
from trimmrog.graph.frameworks.rules import Rules

_HOST = re.compile(r"\w+://[^/]+")

rules = Rules()
rules.means("String|encodeURI(Component)?|Object.freeze|react.cache")(strings.first_argument)
rules.means("(node:)?path(.posix)?.join")(strings.path_joined)
rules.means("string.(toString|trim)")(strings.receiver)
rules.means("string.href", called=False)(strings.receiver)
rules.means("string.toUpperCase")(strings.changed(str.upper))
rules.means("string.toLowerCase")(strings.changed(str.lower))


@rules.means("URL")
def _url(call: Term) -> Term:
    """A path from the root leaves nothing of the base but its host."""
    if not call.arg(1):
        return call.arg(0)
    (path, via), base = call.arg(0).spelled(as_url=True), call.arg(1).text
    if _HOST.match(path) or path.startswith(GAP):
        return call.arg(0)
    host = found[0] if (found := _HOST.match(base)) else ""
    folder = base[len(host) :].rpartition("/")[0] if host else GAP
    return Words(host + (path if path.startswith("/") else f"{folder}/{path}"), via)


@rules.means("string.replace(All)?")
def _filled(call: Term) -> Term:
    """A placeholder that is filled in stays a parameter."""
    return call.receiver if call.arg(0).text.startswith(("{", ":")) else Term()


@rules.means("Object.entries")
def _entries(call: Term) -> Term | None:
    given = call.arg(0)
    if not given.is_record or not given.source:
        return None
    expr, at = given.source
    return Listing([Items((Text("String", key), Member(expr, key))) for key in given.pairs], at)


@rules.means("list.(forEach|map).<0>", called=False)
def _element(parameter: Term) -> Term | None:
    listed = parameter.receiver.receiver
    if type(listed) is not Listing or not (rows := listed.rows):
        return None
    return listed.at.ask.choices.pick(parameter.id, rows)
