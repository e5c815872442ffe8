"""Nuxt: server routes and their middleware, pages, and its ways to fetch."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterator

from trimmrog.graph.application import Guard, Place
from trimmrog.graph.facts.language import joined
from trimmrog.graph.frameworks.claims import (
    Claim,
    Layer,
    Layers,
    Middleware,
)
from trimmrog.graph.frameworks.javascript import code, file_routes
from trimmrog.graph.frameworks.javascript.sending import Client
from trimmrog.graph.frameworks.routers import (
    VERBS,
    guards_of,
    method_of,
)
from trimmrog.graph.frameworks.rules import Rules
from trimmrog.graph.frameworks.use import Use

_DEFINERS = r"(define|cached|lazy)?\w*([eE]ventHandler|WebSocketHandler)"
_AUTOMATIC = "(#app.|#imports.|nuxt/app.)?"

rules = Rules(marks="$fetch useFetch useLazyFetch useRequestFetch")
rules.kind("nuxt fetch", rf"{_AUTOMATIC}\$fetch(.create)?|useRequestFetch|useNuxtApp.\$fetch")
rules.call(rf"{_AUTOMATIC}\$fetch")(Client().send)
rules.call(rf"{_AUTOMATIC}(useFetch|useLazyFetch)")(Client().send)
rules.call(r"(nuxt fetch|\$fetch).raw")(Client().send)
rules.call("nuxt fetch")(Client().send)


def _app(use: Use, part: str) -> tuple[str | None, Layers]:
    root = file_routes.root_of(use, "nuxt", "nuxt.config")
    app = file_routes.configured(use, joined(root or "", "nuxt.config"), "app")
    return root, (Layer(f"nuxt {part} {root}", app.get("baseURL").text, is_app=True),)


@rules.file(rf"server/(?:api|routes|middleware)/.*(?<!\.d){code.ENDING}")
def _server(use: Use) -> Iterator[Claim]:
    root, on = _app(use, "server")
    rest = file_routes.inside(use, root, "server", "src/server")
    if rest is None or not (handler := file_routes.handled(use, "default", _DEFINERS)):
        return
    stem = posixpath.splitext(rest)[0]
    if stem.startswith("middleware/"):
        yield Middleware(on[0].id, Guard(posixpath.basename(stem), handler[0]), use.at)
        return
    stem, verb = (
        found.groups() if (found := re.fullmatch(rf"(.*)\.({VERBS})", stem)) else (stem, "")
    )
    segments = re.sub("(^|/)index$", "", stem.removeprefix("routes/")).split("/")
    yield from file_routes.served(use, on, method_of(verb), file_routes.paths(segments), handler)


@rules.file(r"pages/.*\.vue")
def _page(use: Use) -> Iterator[Claim]:
    root, on = _app(use, "pages")
    if rest := file_routes.inside(use, root, "pages", "app/pages", "src/pages"):
        stem = re.sub(r"(^|/)index$", "", re.sub(r"(\.client|\.server)?\.vue$", "", rest))
        metas = code.each_call(use, use.file, "definePageMeta", lambda meta: [meta.call.arg(0)])
        handler = Place(use.path), guards_of(meta.get("middleware") for meta in metas)
        yield from file_routes.served(use, on, "GET", file_routes.paths(stem.split("/")), handler)
