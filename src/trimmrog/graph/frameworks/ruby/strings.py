"""Ruby's own functions of strings and lists."""

from __future__ import annotations

from trimmrog.graph.frameworks import strings
from trimmrog.graph.frameworks.reading.terms import Term
from trimmrog.graph.frameworks.rules import Rules

rules = Rules()
rules.means("URI(.parse)?|CGI.escape")(strings.first_argument)
rules.means("(File|URI).join")(strings.path_joined)
rules.means("string.(to_sym|strip|request_uri)")(strings.receiver)


@rules.means("s?printf|format")
def _format(call: Term) -> Term:
    return strings.formatted(call, call.arg(0), 1, strings.PRINTF)


@rules.means("list.(each|each_with_index|map).<0>", called=False)
def _element(parameter: Term) -> Term | None:
    call = parameter.receiver
    items = call.receiver.items
    return call.made.at.ask.choices.pick(parameter.id, items) if call.made and items else None
