"""The attributes that may turn a request away."""

from __future__ import annotations

from collections.abc import Iterable

from trimmrog.graph.application import Guard
from trimmrog.graph.frameworks.reading.own import Own
from trimmrog.graph.frameworks.reading.terms import Term
from trimmrog.graph.frameworks.rules import Rules

_CORE = "Microsoft.AspNetCore"

rules = Rules()
AUTHORIZE = rules.package(f"{_CORE}.Authorization", "AuthorizeAttribute")
ANONYMOUS = rules.package(f"{_CORE}.Authorization", "AllowAnonymousAttribute")
_FILTER = "|".join(
    [
        rules.package(f"{_CORE}.Mvc.Filters", "IAuthorizationFilter IAsyncAuthorizationFilter"),
        rules.package(f"{_CORE}.Mvc", "ValidateAntiForgeryTokenAttribute"),
    ]
)


def named(word: str, given: Iterable[Term]) -> str:
    """`Authorize(Admins)`."""
    told = ", ".join([each.literal or each.written or "…" for each in given if each])
    return word.removesuffix("Attribute") + (f"({told})" if told else "")


def guards_in(attributes: list[Term]) -> tuple[Guard, ...]:
    """Those of a class and its method add up, but one `AllowAnonymous` lifts every `Authorize`."""
    is_open = any(each.fits(ANONYMOUS) for each in attributes)
    pattern = _FILTER if is_open else f"{_FILTER}|{AUTHORIZE}"
    return tuple(
        [
            Guard(
                named(each.word, [each.arg(0, "Policy", "policy"), each.arg(None, "Roles")]),
                each.place if each.is_code else None,
            )
            for each in attributes
            if (each.base(pattern) if type(each) is Own else each.fits(pattern))
        ]
    )
