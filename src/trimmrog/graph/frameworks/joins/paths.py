"""One way of writing a route's path, whatever the framework's is."""

from __future__ import annotations

import re

from trimmrog.graph.application import UNKNOWN_PART
from trimmrog.graph.frameworks.claims import GAP

_PARAMETER = re.compile(
    r"""  <(?P<converter>\w+)(?:\([^>]*\))?:(?P<converted>\w+)> | <(?P<angled>\w+)>
        | \{(?P<stars>\**)(?P<braced>\w+)(?P<rest>(?:[^{}]|\{[^{}]*\})*)\}
        | (?<![\w}:]):(?P<colon>\w+)(?P<after>(?:\([^()]*\)|\{[^{}]*\})?[?*+]?)
        | (?<![^/])\*+(?P<starred>\w*)
    """,
    re.VERBOSE,
)
_NAMES = ("converted", "angled", "braced", "colon", "starred")
_TAKES_ALL = ("...", ":path", ":.*", ":.+", "=**")


def plain(path: str) -> str:
    """A parameter is `{name}`, and one that takes all further segments `{*name}`."""
    return _PARAMETER.sub(_parameter, path)


def _parameter(found: re.Match[str]) -> str:
    name = next(filter(None, map(found.group, _NAMES)), "path")
    takes_all = (
        found["converter"] == "path"
        or found["stars"]
        or found["rest"] in _TAKES_ALL
        or (found["after"] or "").endswith(("*", "+", "(.*)"))
        or found["starred"] is not None
    )
    return f"{{*{name}}}" if takes_all else f"{{{name}}}"


def under(prefix: str, path: str, separator: str = "/") -> str:
    if not prefix or not path:
        return prefix or path
    return prefix.rstrip(separator) + separator + path.lstrip(separator)


def shown(text: str) -> str:
    return text.replace(GAP, UNKNOWN_PART)
