"""The standard library's functions of strings and URLs."""

from __future__ import annotations

import re

from trimmrog.graph.frameworks import strings
from trimmrog.graph.frameworks.reading.terms import Term, Words
from trimmrog.graph.frameworks.rules import Rules

rules = Rules()
rules.means("string|strconv.(Itoa|FormatU?[Ii]nt)|net/url.(PathEscape|QueryEscape|Parse)")(
    strings.first_argument
)
rules.means("string.String")(strings.receiver)


@rules.means("path.Join|net/url.JoinPath")
def _joined(call: Term) -> Term:
    text, via = strings.path_joined(call).spelled(as_url=True)
    return Words(re.sub("(?<!:)//+", "/", text), via)


@rules.means("fmt.Sprintf")
def _format(call: Term) -> Term:
    return strings.formatted(call, call.arg(0), 1, strings.PRINTF)


@rules.means("strings.Trim(Suffix|Right)")
def _trimmed(call: Term) -> Term:
    text, via = call.arg(0).spelled(as_url=True)
    return Words(text.removesuffix(call.arg(1).text), via)


@rules.means(r"net/http.Method[A-Z]\w+", called=False)
def _method(member: Term) -> Term:
    return Words(member.word.removeprefix("Method").upper())
