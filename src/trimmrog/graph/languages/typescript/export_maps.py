"""Tables from names to paths, in which `*` stands for any text: `exports`, `imports`, `paths`."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Mapping
from typing import Any

from trimmrog.graph.facts.language import joined
from trimmrog.graph.languages.tables import table

PLATFORMS = frozenset(
    "browser bun deno edge-light electron node react-native react-server worker workerd".split()  # noqa: SIM905
)
"""The conditions that hold only for some importers."""


def exported(manifest: Mapping[str, Any], inside: str, holding: Collection[str]) -> Iterator[str]:
    """What a package's `exports` give for a path inside it, the likeliest first."""
    exports = manifest.get("exports")
    if not any(key.startswith(".") for key in table(exports)):
        exports = {".": exports}
    return matching(table(exports), joined(".", inside), holding)


def matching(
    patterns: Mapping[str, Any], name: str, holding: Collection[str] = ()
) -> Iterator[str]:
    """The targets of the most specific pattern that fits a name, with its `*` filled in."""
    if name in patterns:
        yield from _leaves(patterns[name], holding)
        return
    for pattern in sorted(patterns, key=lambda key: (-key.find("*"), -len(key))):
        head, star, tail = pattern.partition("*")
        if star and name.startswith(head) and name[len(head) :].endswith(tail):
            filler = name[len(head) : len(name) - len(tail)]
            yield from (each.replace("*", filler) for each in _leaves(patterns[pattern], holding))
            return


def _leaves(target: object, holding: Collection[str]) -> Iterator[str]:
    """The paths under all conditions, as that of the right one may be built and so not be there."""

    def rank(condition: str) -> tuple[bool, bool]:  # Code tells more than its declarations do.
        return condition in PLATFORMS and condition not in holding, condition == "types"

    pending = [target]
    while pending:
        each = pending.pop()
        if isinstance(each, str):
            yield each
        elif isinstance(each, dict):
            pending += [each[condition] for condition in reversed(sorted(each, key=rank))]  # noqa: C413
        elif isinstance(each, list):
            pending += reversed(each)
