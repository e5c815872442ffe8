"""The ways in which libraries put strings together, for `Rules.means`."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from functools import partial

from trimmrog.graph.facts import last_name
from trimmrog.graph.frameworks.reading.terms import Part, Sum, Term, Words

PRINTF = re.compile(r"%(?:\d+\$)?[\d.+#]*[a-zA-Z]()")
BRACES = re.compile(r"\{(\w*)[^{}]*\}")


def formatted(call: Term, pattern: Term, first: int, holes: re.Pattern[str]) -> Term:
    """A pattern's holes are filled with the call's arguments, from the position `first` on."""
    text, via = pattern.spelled(as_url=False)
    parts: list[tuple[str, Part]] = []
    for at, piece in enumerate(holes.split(text)):
        if at % 2 == 0:
            parts.append(("", partial(Words, piece, via)))
        elif piece.isidentifier():
            parts.append((piece, partial(call.arg, None, piece)))
        else:
            parts.append(_argument(call, first + (int(piece) if piece else at // 2)))
    return _sum(call, parts)


def path_joined(call: Term) -> Term:
    """`join(base, "orders", id)`."""
    count = len(call.made.call.args) if call.made else 0
    slash: tuple[str, Part] = "", partial(Words, "/")
    return _sum(call, [part for at in range(count) for part in (slash, _argument(call, at))][1:])


def first_argument(call: Term) -> Term:
    """`str(id)`, `quote(name)`."""
    return call.arg(0)


def receiver(call: Term) -> Term:
    """`url.toString()`."""
    return call.receiver


def changed(how: Callable[..., str]) -> Callable[[Term], Term]:
    """A method of strings, given as a function of its receiver's and its arguments' texts."""

    def meaning(call: Term) -> Term:
        text, via = call.receiver.spelled(as_url=True)
        try:
            return Words(how(text, *[arg.text for arg in call.args]), via)
        except TypeError:
            return Term()

    return meaning


def _argument(call: Term, position: int) -> tuple[str, Part]:
    written = call.made.call.args[position : position + 1] if call.made else ()
    return "".join(map(last_name, written)), partial(call.arg, position)


def _sum(call: Term, parts: Sequence[tuple[str, Part]]) -> Term:
    return Sum(parts, call.made.at.ask) if call.made else Term()
