"""The options of yargs."""

from __future__ import annotations

from collections.abc import Iterator

from trimmrog.graph.frameworks.claims import Claim
from trimmrog.graph.frameworks.options import dashed, option
from trimmrog.graph.frameworks.reading.terms import ABSENT
from trimmrog.graph.frameworks.rules import Rules
from trimmrog.graph.frameworks.use import Use

PARSER = "yargs parser"

rules = Rules()
rules.kind(PARSER, rf"yargs(/yargs)?(.Argv)?|({PARSER}|yargs).(?!argv|parse)\w+(.<0>)?")


@rules.call(f"({PARSER}|yargs).(option|options)")
def _options(use: Use) -> Iterator[Claim]:
    first = use.call.arg(0)
    for name, told in (first.pairs if first.is_record else {first.text: use.call.arg(1)}).items():
        given = told.pairs if told.is_record else {}
        names = [name, *[each.text for each in given.get("alias", ABSENT).items]]
        words = next(filter(None, map(given.get, ("describe", "description", "desc"))), ABSENT)
        yield from option(use.at, map(dashed, names), words, given.get("default", ABSENT))
