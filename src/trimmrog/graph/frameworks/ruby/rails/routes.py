"""`config/routes.rb`, read from the top down as Rails does."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from functools import partial

from msgspec.structs import replace

from trimmrog.graph.application import UNNAMED, Guard, Place
from trimmrog.graph.facts import Text
from trimmrog.graph.facts.language import folder_of
from trimmrog.graph.frameworks.claims import GAP, SERVED, Claim, Layer, Link, Mount, Route
from trimmrog.graph.frameworks.inflection import plural, snake
from trimmrog.graph.frameworks.reading.own import Own
from trimmrog.graph.frameworks.reading.terms import ABSENT, Listing, Term
from trimmrog.graph.frameworks.routers import VERBS, method_of
from trimmrog.graph.frameworks.ruby import dsl
from trimmrog.graph.frameworks.ruby.dsl import Statement
from trimmrog.graph.frameworks.ruby.rails import controllers
from trimmrog.graph.frameworks.ruby.rails.scopes import Resource, Scope, variants
from trimmrog.graph.frameworks.rules import Rules
from trimmrog.graph.frameworks.use import Use

_ACTIONS = {
    "index": ("collection", "GET"),
    "create": ("collection", "POST"),
    "new": ("new", "GET"),
    "edit": ("member", "GET"),
    "show": ("member", "GET"),
    "update": ("member", "PATCH PUT"),
    "destroy": ("member", "DELETE"),
}
_GUARDING = ("authenticate", "authenticated", "unauthenticated", "constraints")
_SHORTHAND = re.compile(r"/?([-\w]+(?:/[-\w]+)*)/([-\w]+)(?:\(\.:format\))?")

rules = Rules()


def action_name(controller: str, action: str) -> str:
    """The name by which a controller's test asks for an action."""
    return f"{controller.replace('/', '::')} {action}"


@rules.file(r"config/routes(?:/.*)?\.rb")
def _file(use: Use) -> list[Claim]:
    draws = dsl.statements(use.file, "draw|append|prepend")
    return use.each([each for each in draws if not each.is_bare], partial(_draw, use))


def _draw(use: Use, call: Statement) -> Iterator[Claim]:
    """Of the routes that imply one name, the first keeps it."""
    owner = call.owner.chain()[:1]
    engine = next((e for e in owner if type(e) is Own and e.base("Rails.Engine")), None)
    isolated = dsl.declared(engine, "isolate_namespace") if engine else ABSENT
    module = snake(dsl.full_name(isolated)).replace("::", "/") if type(isolated) is Own else ""
    owners: dict[str, Route] = {}
    for claim in _Mapper(use, engine).block(call.block, Scope(module=module)):
        if type(claim) is Route and claim.names and claim.names[0]:
            first = owners.setdefault(claim.names[0], claim)
            claim = claim if first == claim else replace(claim, names=("", *claim.names[1:]))
        yield claim


class _Mapper:
    def __init__(self, use: Use, engine: Own | None) -> None:
        self._use = use
        self._on = (Layer(engine.id),) if engine else SERVED
        self._concerns: dict[str, Own | None] = {}
        self._open: set[str] = set()

    def block(self, block: Own | None, scope: Scope) -> list[Claim]:
        if block is None or block.id in self._open:
            return []
        self._open.add(block.id)
        found = self._use.each(dsl.statements(block), partial(self._statement, scope))
        self._open.remove(block.id)
        return found

    def _statement(self, scope: Scope, call: Statement) -> Iterable[Claim]:
        word = call.word if call.is_bare else ""
        if word in ("resources", "resource"):
            return [each for name in call.words for each in self._resource(call, name, scope)]
        if word in ("match", "root", *VERBS.split("|")):
            return self._match(call, scope)
        if word == "mount":
            return self._mount(call, scope)
        if word == "concern":
            self._concerns[call.arg(0).text] = call.block
            return ()
        if word == "concerns":
            return self._shared(call.words, scope)
        if word == "draw":
            return self.block(self._drawn(call.arg(0).literal), scope)
        return self.block(call.block, _inside(call, word, scope)) if call.block else ()

    def _drawn(self, name: str) -> Own | None:
        path = f"{folder_of(self._use.path).removesuffix('/routes')}/routes/{name}.rb"
        return self._use.file_at(path)

    def _shared(self, names: list[str], scope: Scope) -> list[Claim]:
        return [each for name in names for each in self.block(self._concerns.get(name), scope)]

    def _resource(self, call: Statement, name: str, outer: Scope) -> Iterator[Claim]:
        is_single, path = call.word == "resource", call.option("path")
        limits = [each for each in (call, *outer.calls) if _limits(each, call)][:1]
        only, but = (limits[0].option(key) if limits else ABSENT for key in ("only", "except"))
        scope = outer.on("nested").within(call)
        param, alias = call.option("param").text or "id", call.option("as").text or name
        scope = scope._replace(
            resource=Resource(
                alias, path.text if path else name, param, is_single, scope.is_shallow
            ),
            level="resource",
            controller=call.option("controller").text or (plural(name) if is_single else name),
            guards=scope.guards + _guards([call.option("constraints")]),
        )
        yield from self.block(call.block, scope)
        yield from self._shared(dsl.words_in(call.option("concerns")), scope)
        actions = [*[*_ACTIONS][2:], "create"] if is_single else [*_ACTIONS]
        for action in actions:
            if action in dsl.words_in(but) or (only and action not in dsl.words_in(only)):
                continue
            level, methods = _ACTIONS[action]
            inner, own = scope.on(level), "edit" * (action == "edit")
            whole = f"{inner.path}/{own and scope.segment(own)}"
            target = scope.in_module(scope.controller), action
            names = inner.route_name(own)
            yield from self._routes(call, inner, methods.split(), whole, names, target, not only)

    def _match(self, call: Statement, scope: Scope) -> Iterator[Claim]:
        if scope.resource:
            scope = scope.on(
                call.option("on").text or ("nested", "member")[scope.resource.is_single]
            )
        to = call.option("to")
        given = [each for each in call.args if not each.is_record]
        paths = [(each.text, _is_symbol(each)) for each in given]
        if call.word == "root":
            paths, to = [("", False)], given[0] if given else to
        elif not given and (pairs := (call.arg(0) or call).pairs):
            path, to = next(iter(pairs.items()))
            paths = [(path, False)]
        via = [call.word.replace("root", "get")]
        if call.word == "match":
            via = dsl.words_in(call.option("via") or scope.option("via")) or ["all"]
        scope = scope._replace(guards=scope.guards + _guards([call.option("constraints")]))
        to = to or scope.option("to")
        for path, is_symbol in paths:
            is_implied = is_symbol and scope.level not in ("", "nested") and path != "edit"
            word = "" if is_implied and path in _ACTIONS else path
            segment = call.option("path").text if call.option("path") else word
            is_plain = re.fullmatch(r"[-\w/]+", word)
            own = call.option("as").text or (
                "root" if call.word == "root" else word * bool(is_plain)
            )
            name = scope.route_name(own.strip("/").replace("-", "_").replace("/", "_"))
            name = name if own or call.option("as") or (is_implied and not word) else ""
            target, methods = _target(call, scope, path, to), [*map(method_of, via)]
            yield from self._routes(call, scope, methods, f"{scope.path}/{segment}", name, target)

    def _mount(self, call: Statement, scope: Scope) -> Iterator[Claim]:
        app, path = call.arg(0), call.option("at")
        if type(app) is Listing and app.rows and type(pair := app.rows[0]) is Listing:
            app, path = pair.rows[0], pair.rows[-1]
        whole = variants(f"{scope.path}/{path.text}")[0]
        if type(app) is Own and app.base("Rails.Engine"):
            yield Mount(app.id, self._on, whole, call.at, scope.guards)
        else:
            yield from self._routes(call, scope, ["ANY"], whole, "", app)

    def _routes(
        self,
        call: Statement,
        scope: Scope,
        methods: list[str],
        path: str,
        name: str,
        target: tuple[str, str] | Term,
        is_implied: bool = False,
    ) -> Iterator[Claim]:
        handler: Place | None = None
        guards, names, note = scope.guards, [name], ""
        if isinstance(target, Term):
            note = "" if target.is_code else target.name.replace(".", "::")
            handler = target.place if target.is_code else None
        elif GAP not in "".join(target):
            cls = controllers.controller_class(self._use, target[0])
            handler = controllers.handler_of(self._use, cls, *target) if cls else None
            if is_implied and not handler and not (cls and controllers.has_librarys_actions(cls)):
                return
            guards += controllers.guards_of(cls, target[1]) if cls else ()
            names.append(action_name(*target))
        if handler and not handler.line:
            yield Link(call.at, handler)
        for each in variants(path):
            for method in methods:
                known_as = tuple(names)
                yield Route(
                    "http", self._on, method, each, call.at, handler, guards, known_as, note=note
                )


def _inside(call: Statement, word: str, scope: Scope) -> Scope:
    """The scope of a call's block."""
    if word in ("member", "collection", "new", "nested"):
        return scope.on(word)
    if word == "shallow":
        return scope._replace(is_shallow=True)
    if word == "controller":
        return scope._replace(controller=call.arg(0).text)
    if word in _GUARDING:
        guards = _guards(call.args) if word == "constraints" else (Guard(word),)
        return scope._replace(guards=scope.guards + guards)
    if word not in ("namespace", "scope", "with_options", "defaults"):
        return scope
    first = "/".join([each.text for each in call.args if not each.is_record])
    path, name = call.option("path"), call.option("as")
    own = first if word == "namespace" else ""
    scope = scope.on("nested") if own else scope
    scope = scope._replace(guards=scope.guards + _guards([call.option("constraints")]))
    return scope.within(call, path.text if path else first, name.text if name else own, own)


def _target(call: Statement, scope: Scope, path: str, to: Term) -> tuple[str, str] | Term:
    """A controller and an action, or else what is called in their place."""
    if to and to.text == GAP:
        return to
    controller, mark, action = to.text.rpartition("#")
    if not mark and to and not _is_symbol(to) and not scope.controller:
        controller, action = action, ""
    action = action or (call.option("action") or scope.option("action")).text
    if not to and not action and (short := _SHORTHAND.fullmatch(path)):
        controller, action = short[1].replace("-", "_"), short[2]
    controller = controller or call.option("controller").text or scope.controller or GAP
    return scope.in_module(controller), (action or path.strip("/")).replace("-", "_")


def _is_symbol(term: Term) -> bool:
    written = term.source[0] if term.source else None
    return type(written) is Text and written.name == "Symbol"


def _limits(call: Term, own: Term) -> bool:
    """A scope's `only` and `except` reach the resources in it, but a resource's do not."""
    is_heard = call is own or not call.word.startswith("resource")
    return is_heard and bool(call.option("only", "except"))


def _guards(constraints: Iterable[Term]) -> tuple[Guard, ...]:
    """A constraint that is code. Those on a path's parameters guard nothing."""
    named = [(each, dsl.full_name(each)) for each in constraints if type(each) is Own]
    return tuple([Guard(name if e.is_class else UNNAMED, e.place) for e, name in named])
