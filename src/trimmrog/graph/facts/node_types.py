"""What a grammar calls the parts of a file, for code that reads any language as tokens."""

from __future__ import annotations

from typing import NamedTuple


class NodeTypes(NamedTuple):
    """Users' citations are pinned to digests of tokens, so a change here makes them stale."""

    bodies: tuple[str, ...]
    """Their children are statements."""
    texts: tuple[str, ...]
    """Each is one token, in which spaces count."""
    wrappers: tuple[str, ...] = ()
    """Each goes by the name of its last child."""
    groups: tuple[str, ...] = ()
    """Children of a body that are no statements."""
    statements: tuple[str, ...] = ()
    """Statements even outside a body."""
    skipped: tuple[str, ...] = ()
    """Like comments, they mean nothing."""
    quotes: tuple[str, ...] = ()
    """Tokens in which `'` and `"` are the same."""
    tuples: tuple[str, ...] = ()
    """A lone trailing comma changes their meaning."""
    loose: tuple[str, ...] = ()
    """Their round brackets are optional."""
    loose_in: tuple[tuple[str, str], ...] = ()
    """The same, each inside one type of parent."""
