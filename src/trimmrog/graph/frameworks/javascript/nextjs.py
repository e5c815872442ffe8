"""Next.js: the App Router, the Pages Router and middleware."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterator

from trimmrog.graph.application import Guard
from trimmrog.graph.facts.language import folder_of, joined
from trimmrog.graph.frameworks.claims import (
    GAP,
    Claim,
    Layer,
    Layers,
    Middleware,
)
from trimmrog.graph.frameworks.javascript import code, file_routes
from trimmrog.graph.frameworks.rules import Rules
from trimmrog.graph.frameworks.use import Use

_MATCHED = re.compile(r"/:\w+([*+?]?)")
_REPEATS = {"*": "(?:/.*)?", "+": "/.+", "?": "(?:/[^/]+)?", "": "/[^/]+"}

rules = Rules()


def _app(use: Use) -> tuple[str | None, Layers]:
    root = file_routes.root_of(use, "next", "next.config")
    base = file_routes.configured(use, joined(root or "", "next.config"), "basePath")
    return root, (Layer(f"next {root}", base.text, is_app=True),)


@rules.file(rf"app/(?:.*/)?(?:page|route){code.ENDING}")
def _in_app(use: Use) -> Iterator[Claim]:
    root, on = _app(use)
    if (rest := file_routes.inside(use, root, "app", "src/app")) is None:
        return
    *folders, name = rest.split("/")
    if any(folder.startswith(("_", "(.")) for folder in folders):
        return  # Private, or shown in place of a page that is declared elsewhere.
    paths = file_routes.paths(f.replace("%5F", "_") for f in folders if not f.startswith("@"))
    if name.startswith("route"):
        yield from file_routes.by_method(use, on, paths)
    else:
        yield from file_routes.served(use, on, "GET", paths, file_routes.handled(use, "default"))


@rules.file(rf"pages/.*(?<!\.d){code.ENDING}")
def _in_pages(use: Use) -> Iterator[Claim]:
    root, on = _app(use)
    rest = file_routes.inside(use, root, "pages", "src/pages") or ""
    stem = posixpath.splitext(rest)[0]
    endings = file_routes.configured(use, joined(root or "", "next.config"), "pageExtensions").items
    if endings:
        fitting = [rest.removesuffix(f".{each.text}") for each in endings]
        stem = min(fitting, key=len) if any(each != rest for each in fitting) else ""
    if not stem or stem in ("_app", "_document", "_error", "404", "500"):
        return
    if handler := file_routes.handled(use, "default"):
        paths = file_routes.paths(re.sub("(^|/)index$", "", stem).split("/"))
        method = "ANY" if f"{stem}/".startswith("api/") else "GET"
        yield from file_routes.served(use, on, method, paths, handler)


@rules.file(f"(?:middleware|proxy){code.ENDING}")
def _middleware(use: Use) -> Iterator[Claim]:
    root, on = _app(use)
    if root is None or folder_of(use.path) not in (root, joined(root, "src")):
        return
    name = posixpath.splitext(posixpath.basename(use.path))[0]
    handler = file_routes.handled(use, name) or file_routes.handled(use, "default")
    listed = code.exported(use.file, "config").get("matcher").items
    matchers = [(each.get("source") if each.is_record else each).text for each in listed]
    only = "|".join(filter(None, map(_pattern, matchers))) if matchers else ".*"
    if handler and only:
        yield Middleware(on[0].id, Guard(name, handler[0]), use.at, only=rf"\w+ (?:{only})")


def _pattern(matcher: str) -> str:
    """A matcher as a regular expression, or nothing if it makes none."""
    pattern = _MATCHED.sub(lambda found: _REPEATS[found[1]], matcher.replace("\\\\", "\\"))
    try:
        return "" if GAP in pattern else re.compile(f"(?:{pattern})/?").pattern
    except re.error:
        return ""
