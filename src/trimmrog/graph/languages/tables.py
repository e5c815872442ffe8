"""Reading parsed manifests, in which any value may have the wrong type."""

from __future__ import annotations

from typing import Any


def table(value: object, *keys: str) -> dict[str, Any]:
    """The table that the keys lead to, or an empty one."""
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value if isinstance(value, dict) else {}
