"""Fastify. A plugin is read from where it is registered, which tells what its parameter is."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterable, Iterator

from trimmrog.graph.application import Place
from trimmrog.graph.facts import Imported, Typed
from trimmrog.graph.facts.language import folder_of, joined
from trimmrog.graph.frameworks.claims import (
    GAP,
    Claim,
    Layer,
    Middleware,
    Mount,
)
from trimmrog.graph.frameworks.clients import requests
from trimmrog.graph.frameworks.javascript import code
from trimmrog.graph.frameworks.javascript.sending import Client
from trimmrog.graph.frameworks.reading.own import Own, Package
from trimmrog.graph.frameworks.reading.patterns import fits
from trimmrog.graph.frameworks.reading.terms import (
    ABSENT,
    Term,
    Thing,
)
from trimmrog.graph.frameworks.routers import (
    VERBS,
    guards_of,
    method_of,
    routes,
)
from trimmrog.graph.frameworks.rules import Rules
from trimmrog.graph.frameworks.use import Use

APP = "fastify app"
_MAKER = "fastify(.(default|fastify))?"
_WRAPPER = "fastify-plugin(.(default|fastifyPlugin))?"
_AUTOLOAD = "(@fastify/|fastify-)autoload(.(default|fastifyAutoload))?"
_PLUGIN_TYPE = r"(fastify|@fastify/[\w-]+|fastify-type-provider-zod).FastifyPlugin\w*"
_HOOKS = ("onRequest", "preParsing", "preValidation", "preHandler")
_CHAINED = f"{VERBS}|all|route|register|addHook|withTypeProvider|decorate|setErrorHandler"
_INDEX, _AUTO_HOOKS = f"index{code.ENDING}", rf"[_.]?auto_?hooks{code.ENDING}"
MAX_NESTING = 10
"""Plugins and helpers within each other."""

rules = Rules()
rules.kind(APP, f"{_MAKER}|fastify.FastifyInstance|{APP}.({_CHAINED})")


class _Instance(Thing):
    """What a plugin is given."""

    def __init__(self, use: Use, layer: Layer, hooked: str = "", depth: int = 0) -> None:
        super().__init__(APP, "instance", use.where.ask)
        self.id, self.on, self.depth = layer.id, (layer,), depth
        self.hooked = hooked or layer.id
        """The layer that its hooks hold for."""

    def get(self, name: str) -> Term:
        return self._ask.member(APP, self, name)

    def with_id(self, id: str) -> _Instance:
        return self


def _instance(use: Use, term: Term) -> _Instance | None:
    """None for a plugin's parameter that was not reached from outside."""
    for step in reversed(term.chain()):
        if type(step) is _Instance:
            return step
        if step.made and step.fits(_MAKER):
            return _Instance(use, Layer(step.id, is_app=True))
        if step.word.startswith("<"):
            break
    return None


@rules.call(f"{APP}.({VERBS}|all|route|register|addHook)")
def _call(use: Use) -> Iterator[Claim]:
    call = use.call
    if (app := _instance(use, call.receiver)) is None:
        return
    if call.word == "register":
        yield from _register(use, app, call.arg(0), call.arg(1))
    elif call.word == "addHook":
        if call.arg(0).text in _HOOKS:
            yield Middleware(app.hooked, call.arg(1).guard, use.at)
    else:
        yield from _route(use, app)


def _route(use: Use, app: _Instance) -> Iterator[Claim]:
    call = use.call
    path, options, methods = call.arg(0), call.arg(1), [method_of(call.word)]
    if call.word == "route":
        path, options = path.get("url") or path.get("path"), path
        methods = [method_of(each.text) for each in options.get("method").items]
    handler = options.get("handler") if options.is_record and not call.arg(2) else call.arg(-1)
    guards = guards_of(map(options.get, _HOOKS)) if options.is_record else ()
    if handler and (call.word == "route" or call.arg(1)):
        yield from routes(use, app.on, methods, path, handler, guards)


def _register(use: Use, app: _Instance, plugin: Term, options: Term) -> Iterator[Claim]:
    if plugin.fits(_AUTOLOAD):
        if (folder := _folder(use, options.get("dir"))) is not None:
            yield from _autoload(use, app, folder, _prefix(options.get("options")), options)
    else:
        yield from _mount(use, app, plugin, _prefix(options))


def _prefix(options: Term) -> str:
    """Options that a plugin only hands on are taken to have none."""
    found = options.get("prefix") if options.is_record else ABSENT
    is_written = type(options) is Own and options.slot("prefix")
    return found.text if is_written or code.is_text(found) else ""


def _mount(use: Use, app: _Instance, plugin: Term, prefix: str) -> Iterator[Claim]:
    """One that fastify-plugin wraps takes no prefix, and its hooks are its parent's."""
    if type(plugin) is Package:
        plugin = plugin.get("default")
    is_shared = plugin.fits(_WRAPPER)
    function = plugin.arg(0) if is_shared else plugin
    if type(function) is Own and function.is_function and app.depth < MAX_NESTING:
        yield Mount(function.id, app.on, "" if is_shared else prefix, Place(use.path))
        inner = _Instance(use, Layer(function.id), app.hooked * is_shared, app.depth + 1)
        yield from _read(use, function, inner)


def _read(use: Use, function: Own, app: _Instance) -> list[Claim]:
    def react(inner: Use) -> Iterator[Claim]:
        call = inner.call
        if call.fits(f"{APP}.({VERBS}|all|route|register|addHook)"):
            yield from _call(inner)
        elif type(call) is Own and call.is_function and call.arg(0) is app:
            helper = _Instance(use, app.on[0], app.hooked, app.depth + 1)
            yield from _read(inner, call, helper) if app.depth < MAX_NESTING else ()

    return code.each_call(use, code.given(function, app), ".*", react)


def _folder(use: Use, given: Term) -> str | None:
    """`join(__dirname, "routes")`, however the first part is found."""
    text = (given.arg(-1) if given.word == "resolve" else given).text
    rest = text.rpartition(GAP)[2].strip("/")
    folder = posixpath.normpath(joined(folder_of(use.path), rest))
    return folder if rest and use.project.has_folder(folder) else None


def _autoload(use: Use, app: _Instance, folder: str, prefix: str, options: Term) -> list[Claim]:
    """A folder with an index file has no other plugin, but its folders are still loaded."""
    paths = [p for p in use.project.files_in(folder) if re.search(f"(?<!\\.d){code.ENDING}$", p)]
    hooks = [p for p in paths if re.fullmatch(_AUTO_HOOKS, posixpath.basename(p), re.IGNORECASE)]
    index = [p for p in paths if re.fullmatch(_INDEX, posixpath.basename(p))]
    here = _Instance(use, Layer(f"autoload {folder}"), "" if hooks else app.hooked, app.depth)
    found: list[Claim] = [Mount(here.id, app.on, "", Place(use.path))]

    def load(path: str) -> Iterable[Claim]:
        file = code.file_at(use, path)
        if file is None or file.scope.file.language.is_test(path):
            return ()
        plugin = code.exported(file)
        if path in hooks:
            function = plugin.arg(0) if plugin.fits(_WRAPPER) else plugin
            return _read(use, function, here) if type(function) is Own else ()
        if override := code.exported(file, "prefixOverride"):
            return _mount(use, here, plugin, override.text)
        own = code.exported(file, "autoPrefix") or code.exported(file, "autoConfig").get("prefix")
        start = _prefix(options.get("options")) if own else prefix
        return _mount(use, here, plugin, f"{start}/{own.text.strip('/')}".rstrip("/"))

    is_hooked = options.get("autoHooks").text == "true"
    plugins = index or [path for path in paths if path not in hooks]
    found += use.each([*(hooks if is_hooked else ()), *plugins], load)
    parent = here if options.get("cascadeHooks").text == "true" else app
    for inner in use.project.folders_in(folder):
        name = posixpath.basename(inner)
        name = re.sub("__|^_", ":", name) if options.get("routeParams").text == "true" else name
        is_named = options.get("dirNameRoutePrefix").text != "false"
        found += _autoload(use, parent, inner, f"{prefix}/{name}" if is_named else prefix, options)
    return found


@rules.file()
def _declared(use: Use) -> list[Claim]:
    """Plugins whose registration may be out of sight. fastify-cli serves one that autoloads."""
    values = [binding.value for slot in use.file.slots for binding in slot.bindings]
    modules = [value.module for value in values if type(value) is Imported]
    if not any("fastify" in module for module in modules):
        return []
    is_app = any(fits(module, _AUTOLOAD) for module in modules)
    default = code.exported(use.file)
    default = default.arg(0) if default.fits(_WRAPPER) else default

    def read(term: Term) -> Iterable[Claim]:
        if type(term) is not Own or not term.is_function or not term.params:
            return ()
        wanted = term.scope.facts.context
        declared = use.where.type(wanted.type) if type(wanted) is Typed else ABSENT
        is_typed = term.params[0].type.kind == APP or declared.fits(_PLUGIN_TYPE)
        is_root = is_app and term.id == default.id
        if not (is_typed or is_root) or use.where.ask.places.callers(term.scope):
            return ()
        return _read(use, term, _Instance(use, Layer(term.id, is_app=is_root)))

    slots = use.each(use.file.slots, lambda slot: [slot.value])
    own = {t.id: t for t in (default, *slots) if t.id.startswith(f"{use.path}\0")}
    return use.each(own.values(), read)


@rules.call(f"{APP}.inject")
def _inject(use: Use) -> Iterator[Claim]:
    options = use.call.arg(0)
    if options.is_record:
        url = options.get("url") or options.get("path")
        return requests(use, options.get("method") or "GET", url, is_whole=True)
    return requests(use, "GET", options, is_whole=True)


rules.call(f"{APP}.inject.({VERBS})")(Client(is_whole=True).send)
