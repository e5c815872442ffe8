"""The keys under which templates and their helpers are offered."""

from __future__ import annotations

import re
from collections.abc import Iterator

from trimmrog.graph.frameworks.claims import GAP, Want
from trimmrog.graph.frameworks.reading.terms import Term
from trimmrog.graph.frameworks.use import Use


def template_key(engine: str, name: str) -> str:
    return f"template {engine} {name}"


def is_template_key(key: str) -> bool:
    return key.startswith("template ")


def helper_key(sort: str, name: str, owner: str = "") -> str:
    """The words are those of a `HELPER` note."""
    return f"helper {sort} {name} {owner}"


def helper_of(key: str) -> tuple[str, str]:
    """The sort and name in a `helper_key`. Both are empty for any other key."""
    words = key.split(" ")
    return (words[1], words[2]) if words[0] == "helper" else ("", "")


def names_under(path: str, roots: str) -> list[str]:
    """What follows each folder of a path that fits a pattern."""
    return [path[root.end() + 1 :] for root in re.finditer(rf"(?<![^/])(?:{roots})(?=/)", path)]


def rendered(use: Use, engine: str, names: Term) -> Iterator[Want]:
    """A name or a list of names, each at the line that gives it."""
    for each in names.items:
        name, via = each.spelled(as_url=False)
        if name and GAP not in name:
            yield Want(template_key(engine, name.partition("#")[0]), via or use.at)
