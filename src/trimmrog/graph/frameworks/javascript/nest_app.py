"""What a NestJS application's start-up file tells about all its controllers."""

from __future__ import annotations

import re
from typing import NamedTuple

from trimmrog.graph.facts.language import folders_above, joined
from trimmrog.graph.frameworks.javascript import code
from trimmrog.graph.frameworks.reading.own import Own
from trimmrog.graph.frameworks.reading.terms import (
    ABSENT,
    Term,
)
from trimmrog.graph.frameworks.routers import (
    method_of,
)
from trimmrog.graph.frameworks.use import Use

COMMON = r"@nestjs/common(/[\w/-]+)?"
_STARTERS = ("main", "index", "server", "bootstrap")
MAX_HELPERS = 3
"""Calls within calls that set the application up."""


class App(NamedTuple):
    id: str
    calls: dict[str, list[Term]]
    """Those of `create` and of the application's methods, by their word."""

    def last(self, word: str) -> Term:
        return self.calls.get(word, [ABSENT])[-1]

    def prefix(self, method: str, path: str) -> str:
        call = self.last("setGlobalPrefix")
        excluded = map(pattern_of, call.option("exclude").items)
        is_excluded = any(re.fullmatch(each, f"{method} /{path.strip('/')}") for each in excluded)
        return "" if is_excluded else call.arg(0).text

    def versions(self, own: Term) -> list[str]:
        """The segments that stand for a route's versions, where those go in the path."""
        call = self.last("enableVersioning")
        options = call.arg(0)
        if not call or options.get("type").word not in ("", "URI"):
            return [""]
        start = options.get("prefix").text if options.get("prefix") else "v"
        start = "" if start == "false" else start
        listed = (own or options.get("defaultVersion")).items
        return ["" if each.word == "VERSION_NEUTRAL" else start + each.text for each in listed] or [
            ""
        ]

    def module_path(self, controller: Own) -> str:
        """What `RouterModule` puts before the controllers of a module."""
        imports = _listed(self.last("create").arg(0), "imports")
        imports += [
            inner for each in imports if _may_route(each) for inner in _listed(each, "imports")
        ]
        pending = [
            ("", route)
            for each in imports
            if each.fits("(@nestjs/core|nest-router).RouterModule.(register|forRoutes)")
            for route in each.arg(0).items
        ]
        for before, route in pending:
            path = f"{before}/{route.get('path').text.strip('/')}" if route.is_record else before
            module = route.get("module") if route.is_record else route
            if any(each.id == controller.id for each in _listed(module, "controllers")):
                return path
            if route.is_record and len(pending) < MAX_MODULES:
                pending += [(path, child) for child in route.get("children").items]
        return ""


MAX_MODULES = 500


def _may_route(module: Term) -> bool:
    return type(module) is Own and bool(module.outer and module.outer.slot("RouterModule"))


def _listed(module: Term, key: str) -> list[Term]:
    if type(module) is not Own:
        return []
    return module.decorator(f"{COMMON}.Module").arg(0).get(key).items


def pattern_of(route: Term, rest: str = "") -> str:
    """For `GET /path`, from a path or from an object with a path and a method."""
    method = method_of(route.get("method").word) if route.is_record else "ANY"
    path = (route.get("path") if route.is_record else route).text.strip("/")
    pieces = re.split(r"(/?(?:\{/?\*\w*\}|\(\.\*\)|\*\w*)|:\w+)", path)
    words = [
        re.escape(piece) if at % 2 == 0 else "[^/]+" if piece.startswith(":") else ".*"
        for at, piece in enumerate(pieces)
    ]
    verb = r"\w+" if method == "ANY" else method
    return f"{verb} /{''.join(words)}{(rest if path else '.*' * bool(rest)) * (method == 'ANY')}"


def app_of(use: Use) -> App:
    """That of the nearest file above that starts one, or else of the only one there is."""
    stems = (joined(folder, name) for folder in folders_above(use.path) for name in _STARTERS)
    above = (code.module_at(use, stem) for stem in stems)
    main = next((file for file in above if file and file.slot("NestFactory")), None)
    if main is None:
        files = [code.file_at(use, path) for path in use.project.named("main.ts")]
        starters = [file for file in files if file and file.slot("NestFactory")]
        main = use.where.ask.choices.pick("nest app", starters) if starters else None
    calls: dict[str, list[Term]] = {}
    for call in _setting_up(use, main, MAX_HELPERS) if main else ():
        calls.setdefault(call.word, []).append(call)
    return App(f"nest {main.id if main else ''}", calls)


def _setting_up(use: Use, holder: Own, depth: int) -> list[Term]:
    def read(inner: Use) -> list[Term]:
        call = inner.call
        if type(call) is Own:
            is_elsewhere = call.is_function and call.scope.file is not holder.scope.file
            is_given = is_elsewhere and any(arg.name.startswith("@nestjs/") for arg in call.args)
            return _setting_up(use, call, depth - 1) if is_given and depth else []
        word = call.written.rpartition(".")[2]
        is_other = word == "create" and not call.fits("@nestjs/core.NestFactory.create")
        return [call] if call.name.startswith("@nestjs/") and not is_other else []

    return code.each_call(use, holder, r"\w*", read)
