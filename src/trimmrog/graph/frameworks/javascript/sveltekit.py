"""SvelteKit: pages, endpoints, form actions, hooks, its own `fetch` and `$env`."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator

from msgspec.structs import replace

from trimmrog.graph.application import Guard, Place
from trimmrog.graph.facts import (
    Imported,
)
from trimmrog.graph.facts.language import folder_of, joined
from trimmrog.graph.frameworks.claims import (
    Claim,
    Layer,
    Layers,
    Middleware,
)
from trimmrog.graph.frameworks.javascript import code, fetch, file_routes
from trimmrog.graph.frameworks.reading.own import Own
from trimmrog.graph.frameworks.routers import (
    handler_of,
)
from trimmrog.graph.frameworks.rules import Rules
from trimmrog.graph.frameworks.settings import setting
from trimmrog.graph.frameworks.use import Use

_PAGES = ("+page.server.ts", "+page.server.js", "+page.ts", "+page.js")

rules = Rules()


def _app(use: Use) -> tuple[str | None, Layers]:
    root = file_routes.root_of(use, "@sveltejs/kit", "svelte.config")
    paths = file_routes.configured(use, joined(root or "", "svelte.config"), "paths")
    return root, (Layer(f"sveltekit {root}", paths.get("base").text, is_app=True),)


@rules.file(r"\+(?:server\.[jt]s|page(?:\.server)?\.[jt]s|page(?:@[^/]*)?\.svelte)")
def _route(use: Use) -> Iterator[Claim]:
    root, on = _app(use)
    if (rest := file_routes.inside(use, root, "src/routes")) is None:
        return
    *folders, name = rest.split("/")
    paths = file_routes.paths(folders)
    if name.startswith("+server"):
        yield from file_routes.by_method(use, on, paths, "fallback")
        return
    beside = use.project.files_in(folder_of(use.path))
    component = [path for path in beside if re.search(r"/\+page(@[^/]*)?\.svelte$", path)]
    files = [code.file_at(use, joined(folder_of(use.path), each)) for each in _PAGES]
    loading = [file.scope.file.path for file in files if file and code.exported(file, "load")]
    if [use.path] == (loading + component)[:1]:
        handler = file_routes.handled(use, "load") if loading else None
        for route in file_routes.served(use, on, "GET", paths, handler):
            yield replace(route, runs=tuple([Place(p) for p in (loading + component)[1:]]))
    for action, function in code.exported(use.file, "actions").pairs.items():
        place, guards = handler_of(function)
        note = "" if action == "default" else f"action ?/{action}"
        yield from file_routes.served(use, on, "POST", paths, (place or use.at, guards), note)


@rules.file(r"src/hooks\.server\.[jt]s")
def _hook(use: Use) -> Iterator[Claim]:
    if handler := file_routes.handled(use, "handle"):
        yield Middleware(_app(use)[1][0].id, Guard("handle", handler[0]), use.at)


@rules.file(r"(?:\+(?:server|page|layout)|hooks)(?:\.server)?\.[jt]s")
def _fetching(use: Use) -> list[Claim]:
    """The `fetch` that its functions are handed."""

    def send(inner: Use) -> Iterable[Claim]:
        return () if type(inner.call) is Own else fetch.send(inner)

    return code.each_call(use, use.file, "fetch", send)


@rules.read(r"\$env/dynamic/(private|public).env.*")
def _dynamic(use: Use) -> Iterator[Claim]:
    return setting(use.at, use.call.word, use.fallback)


@rules.file()
def _static(use: Use) -> Iterator[Claim]:
    for site in use.where.ask.places.sites(use.file.scope):
        if type(site.use) is Imported and site.use.module.startswith("$env/static/"):
            yield from setting(code.place_of(use.where, site), site.use.name)
