"""The address that each wiki page is served at, and where a link leads."""

from __future__ import annotations

import posixpath
import re
import unicodedata
from collections.abc import Collection
from functools import lru_cache
from typing import Literal, NamedTuple
from urllib.parse import unquote

_ADDRESS = re.compile(r"[A-Za-z][\w+.-]*:|//")


class Target(NamedTuple):
    kind: Literal["page", "file", "outside", "dead"]
    name: str = ""
    """A page's name, or a path from the knowledge folder that may or may not exist."""
    anchor: str = ""
    proper: str = ""
    """For a link to a page that Starlight would not follow as written, the form that it would."""


def slug(words: str) -> str:
    """Name a heading or a file as Starlight does."""
    kept = (c for c in words.lower() if c in "-_ " or unicodedata.category(c)[0] in "LMN")
    return "".join(kept).replace(" ", "-")


@lru_cache(maxsize=4096)
def route(page: str) -> str:
    """The folder that Starlight serves a page as: `a/b` for `a/B.md`, "" for the index."""
    return f"/{'/'.join(map(slug, page.split('/')))}".removesuffix("/index")[1:]


def href(origin: str, page: str, anchor: str = "") -> str:
    """The link from one page to another that Starlight follows."""
    up = "../" * len(route(origin).split("/")) if route(origin) else "./"
    return up + (f"{route(page)}/" if route(page) else "") + (f"#{anchor}" if anchor else "")


def resolve(origin: str, target: str, pages: Collection[str]) -> Target:
    """Follow a link: as Starlight would, or else from the page's file, as people write them."""
    if _ADDRESS.match(target):
        return Target("outside")
    address, _, anchor = target.partition("#")
    path, anchor = unquote(address.partition("?")[0]), unquote(anchor)
    if not path:
        return Target("page", origin, anchor)
    routes = _routes(tuple(pages))
    served = posixpath.normpath(posixpath.join(route(origin), path)).lstrip("/")
    if (page := routes.get("" if served == "." else served)) is not None:
        return Target("page", page, anchor)
    file = posixpath.normpath(posixpath.join("wiki", posixpath.dirname(origin), path))
    for guess in (file.removeprefix("wiki/"), "index" if file == "wiki" else served):
        name = re.sub(r"(?i)\.md$", "", guess)
        if not name.startswith(".") and (page := routes.get(route(name))) is not None:
            is_elsewhere = guess == file and not file.startswith("wiki/")
            if not is_elsewhere:
                return Target("page", page, anchor, href(origin, page, anchor))
    # A page is served one folder deeper than its file lies, so both depths are in use.
    file = re.sub(r"^(?:\.\./|/)(?=canvas/)", "", file)
    is_inside = not file.startswith(("/", ".")) and "/." not in file and "\0" not in file
    if is_inside and posixpath.splitext(file)[1] and not path.endswith("/"):
        return Target("file", file, anchor)
    return Target("dead")


@lru_cache(maxsize=1)
def _routes(pages: tuple[str, ...]) -> dict[str, str]:
    return {route(page): page for page in pages}
