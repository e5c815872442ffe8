"""Which `cfg` conditions hold in the build that is mapped: 64-bit Linux, with every feature on."""

from __future__ import annotations

import re
from collections.abc import Iterator

UNBUILT = "<unbuilt>"
"""A name that marks the scope that binds it as left out of that build."""
UNBUILT_MODULES = "<unbuilt modules>"
"""What the declarations of the module files that it leaves out are bound as."""
MAX_TOKENS = 100
_TOKEN = re.compile(r'\w+(?:\s*=\s*"[^"]*")?|[()]')
_SETTINGS = """unix debug_assertions target_os="linux" target_family="unix" target_env="gnu"
    target_arch="x86_64" target_pointer_width="64" target_endian="little" panic="unwind" true"""
_ALWAYS = ("feature", "target_has_atomic")
_USUAL = frozenset(_SETTINGS.split())


def holds(conditions: str) -> bool:
    """Is the first of some conditions true of the product, or else of its tests?"""
    tokens = _TOKEN.findall(conditions)[:MAX_TOKENS]
    return any(all(_values(iter(tokens), testing)[:1]) for testing in (False, True))


def _values(tokens: Iterator[str], testing: bool) -> list[bool]:
    """The conditions up to the closing bracket."""
    found = []
    for token in tokens:
        if token == ")":
            break
        if token in ("all", "any", "not"):
            inner = _values(tokens, testing)
            found.append(all(inner) if token == "all" else any(inner) == (token == "any"))
        elif token == "test":
            found.append(testing)
        elif token != "(":
            found.append("".join(token.split()) in _USUAL or token.startswith(_ALWAYS))
    return found
