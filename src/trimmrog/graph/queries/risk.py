"""How risky a change is, and the reason in one line."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from trimmrog.text import counted, listed

MANY_FILES, SOME_FILES = 10, 3
"""Of the product, that use the change themselves."""
MANY_ENTRIES, SOME_ENTRIES = 25, 5
FAR_FILES = 20
"""Of the product, that the change reaches in any number of steps."""
NAMED_SYMBOLS = 2


class Signs(NamedTuple):
    """What is known of a change to existing code of the product."""

    files: int
    far_files: int
    entries: int
    untested: Sequence[str] = ()
    """Changed symbols that are in use, and that no test has a chain to."""
    broken: Sequence[str] = ()
    """Symbols whose uses it has left broken."""
    doubted: Sequence[str] = ()
    """Those whose uses it may have."""
    reshaped: Sequence[str] = ()
    """Symbols with a new signature, whose users lie in unchanged files too."""
    lost: Sequence[str] = ()
    """Entries that it removes or renames."""


def rated(signs: Signs) -> tuple[str, str]:
    """The risk and its reason."""
    files, far_files, entries, untested, broken, doubted, reshaped, lost = signs
    losing = [f"it removes or renames {listed(lost, NAMED_SYMBOLS)}"] if lost else []
    if broken:
        return "high", "; ".join(
            [f"uses of {listed(broken, NAMED_SYMBOLS)} are left broken", *losing]
        )
    is_wide = files > MANY_FILES or entries > MANY_ENTRIES or far_files > 10 * FAR_FILES
    is_shared = files > SOME_FILES or entries > SOME_ENTRIES or far_files > FAR_FILES
    patterns = {
        "uses of {} may be left broken": doubted,
        "unchanged files use the new signature of {}": reshaped,
        "no known test reaches {}": untested,
    }
    worries = losing + [
        text.format(listed(names, NAMED_SYMBOLS)) for text, names in patterns.items() if names
    ]
    points = is_wide + is_shared + len(worries) + bool(doubted)
    reach = f"used in {counted(files, 'other file') if files else 'no other file'} of the product"
    reach += f", and reached from {entries} {'entry' if entries == 1 else 'entries'}" * bool(
        entries
    )
    risk = "high" if points >= 3 or files > 2 * MANY_FILES else "medium" if points else "low"
    return risk, "; ".join([reach, *worries])
