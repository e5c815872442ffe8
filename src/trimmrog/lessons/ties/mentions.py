"""The words of a text that may be paths or the names of symbols."""

from __future__ import annotations

import re

MAX_SCANNED_CHARS = 20_000

_PATH = re.compile(r"[\w@+./-]+")
_SPAN = re.compile(r"`([^`\n]+)`")
_NAME = re.compile(r"(?<![\w./$-])(`?)([^\W\d][\w$]*+(?:\.[^\W\d][\w$]*+)*+)(?!/)([(`])?")
_JOINED = re.compile(r"[^_]_+[^_]|[a-z0-9][A-Z]|\w\.\w")


def paths_in(text: str) -> list[str]:
    text = text[:MAX_SCANNED_CHARS]
    words = (*_PATH.findall(text), *_SPAN.findall(text))
    paths = (word.rstrip(".").removeprefix("./") for word in words)
    return list(dict.fromkeys(path for path in paths if "." in path or "/" in path))


def names_in(text: str) -> list[str]:
    """Only what is written as code: `save`, save() or save_order, but not the verb."""
    found = _NAME.findall(text[:MAX_SCANNED_CHARS])
    names = (name for tick, name, after in found if after == "(" or tick or _JOINED.search(name))
    return list(dict.fromkeys(names))
