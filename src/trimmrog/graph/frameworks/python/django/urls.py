"""Django's URLconfs, read from `urlpatterns` down."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from trimmrog.graph.application import Place
from trimmrog.graph.facts import (
    Binding,
    Binds,
    Call,
    Either,
    Expr,
    Implicit,
    Items,
    Joined,
    Made,
    Member,
    elements_of,
    last_name,
)
from trimmrog.graph.facts.language import joined
from trimmrog.graph.frameworks.claims import GAP, SERVED, Claim, Layer, Layers, Link, Mount, Route
from trimmrog.graph.frameworks.python.django.regexes import paths_of
from trimmrog.graph.frameworks.python.django.rest import ROUTER
from trimmrog.graph.frameworks.python.django.views import served
from trimmrog.graph.frameworks.python.names import slot_of
from trimmrog.graph.frameworks.python.views import linked, view_of
from trimmrog.graph.frameworks.reading.own import Own, Package, Slot
from trimmrog.graph.frameworks.reading.terms import ABSENT, At, Frame, Listing, Term
from trimmrog.graph.frameworks.rules import Rules
from trimmrog.graph.frameworks.use import Use
from trimmrog.graph.resolve.reads import RESULTS, name_key

PATTERNS = "urlpatterns"
_URLS = "django.(urls(.conf)?|conf.urls)"
_ADDING = {"append": 0, "extend": 0, "insert": 1}
"""The methods of a list, with the position of what they add."""

rules = Rules()


@rules.file(words="ROOT_URLCONF")
def _root(use: Use) -> Iterator[Claim]:
    slot = use.file.slot("ROOT_URLCONF")
    if slot and (file := _file(use, slot.value)):
        yield Mount(file.id, SERVED, "", slot.header)
        yield Link(slot.header, file.place)


@rules.file(words=PATTERNS)
def _urlconf(use: Use) -> Iterator[Claim]:
    file, folder = use.file, use.path.rpartition("/")[0]
    is_root = use.path == joined(folder, "urls.py") and any(
        use.project.exists(joined(folder, name)) for name in ("wsgi.py", "asgi.py")
    )
    layer = Layer(file.id, is_app=is_root, namespace=_namespace(file.own("app_name")))
    reader, slot = _Reader(use), file.slot(PATTERNS)
    for binding in reversed(slot.bindings) if slot else ():
        if slot and not reader.has_read(binding):  # As a later one does that adds to it.
            yield from reader.binding(slot, binding, (layer,))


def _file(use: Use, module: Term) -> Own | None:
    module = use.imported(module.literal) if module.literal else module
    return module.file if type(module) is Package else None


def _namespace(name: Term) -> str:
    return f"{name.text}:" if name.text else ""


class _Reader:
    """Gathers all that may be in a list, whichever branches add to it."""

    def __init__(self, use: Use) -> None:
        self._use = use
        self._read: dict[int, set[Layers]] = {}

    def has_read(self, binding: Binding) -> bool:
        return id(binding) in self._read

    def binding(self, slot: Slot, binding: Binding, on: Layers) -> Iterator[Claim]:
        at, places = slot.owner.at, self._read.setdefault(id(binding), set())
        if on in places and not at.frame:
            return
        places.add(on)
        yield from self._listed(binding.value, at.ask.home(binding, at), on)
        for site in at.ask.places.sites(at.scope):
            callee = site.use.callee if type(site.use) is Call else None
            if type(site.use) is Call and type(callee) is Member and callee.name in _ADDING:
                held = slot_of(callee.owner, at) if last_name(callee.owner) == slot.name else None
                if held and any(each is binding for each in held.bindings):
                    added = site.use.args[_ADDING[callee.name] :]
                    yield from self._listed(Items(added), at._replace(line=site.line), on)

    def _listed(self, expr: Expr | None, at: At, on: Layers) -> Iterator[Claim]:
        with at.ask.deeper() as may:
            parts = _parts(expr)
            if not may:
                return
            if parts is None:
                yield from self._use.each([expr], lambda each: self._one(each, at, on))
            for part in parts or ():
                yield from self._listed(part, at, on)

    def _one(self, expr: Expr | None, at: At, on: Layers) -> Iterator[Claim]:
        slot = slot_of(expr, at)
        router = at.value(expr.owner) if type(expr) is Member and expr.name == "urls" else ABSENT
        if router.fits(ROUTER):
            yield Mount(router.origin().id, on, "", self._use.at)
        elif slot and slot.name == PATTERNS and slot.owner.place.path != at.scope.file.path:
            yield Mount(slot.owner.id, on, "", self._use.at, replaces=True)
        elif slot and slot.bindings[-1].kind is Binds.VARIABLE:
            for binding in slot.bindings:
                yield from self.binding(slot, binding, on)
        elif type(expr) is Call:
            yield from self._called(at.ask.uncalled(expr, at), on)
        elif type(term := at.value(expr)) is Listing:
            yield from self._listed(Items(tuple(term.elements)), term.at, on)

    def _called(self, call: Term, on: Layers) -> Iterator[Claim]:
        assert call.made
        written, at = call.made
        given = written.args[: len(written.args) - len(written.keywords)]
        if call.fits(f"{_URLS}.(path|re_path|url)"):
            yield from self._pattern(call, on)
        elif call.fits("django.conf.urls.i18n.i18n_patterns"):
            is_plain = call.arg(None, "prefix_default_language").text == "false"
            yield from self._listed(
                Items(given), at, (*on, Layer("", "" if is_plain else "{language}/"))
            )
        elif call.fits("rest_framework.urlpatterns.format_suffix_patterns|list|tuple"):
            yield from self._listed(Items(given[:1]), at, on)
        elif call.fits(f"{ROUTER}.get_urls"):
            yield Mount(call.receiver.origin().id, on, "", self._use.at)
        elif type(call) is Own and call.is_function and not _is_running(call, at):
            at.ask.r.reads.append(name_key(call.scope.header, RESULTS))
            inside = call.at._replace(frame=Frame(call.scope, call.made, None, at.frame))
            yield from self._listed(Items(call.scope.facts.results), inside, on)

    def _pattern(self, call: Term, on: Layers) -> Iterator[Claim]:
        use, at = self._use, call.place or self._use.at
        target, name = call.arg(1, "view"), call.arg(3, "name").literal
        texts = use.each([call], lambda each: [each.arg(0, "route", "regex").text])
        # A prefix that only some deployments set does not hide the path of all others.
        for text in dict.fromkeys([each for each in texts if GAP not in each] or texts):
            for path in [text] if call.word == "path" else paths_of(text):
                if target.fits(f"{_URLS}.include"):
                    yield from self._included(
                        target.arg(0, "arg"), target.arg(1, "namespace"), path, at, on
                    )
                elif type(target) is Listing or target.written.endswith(".urls"):
                    yield from self._included(target, ABSENT, path, at, on)
                else:
                    view = view_of(target)
                    note, names = "" if view.code else view.target.name, (name,) if name else ()
                    for method, handler, guards, runs, reaches in served(view):
                        route = Route(
                            "http", on, method, path, at, handler, guards, names, runs, note
                        )
                        yield from linked(replace(route, reaches=reaches), view.code)

    def _included(
        self, what: Term, instance: Term, path: str, at: Place, on: Layers
    ) -> Iterator[Claim]:
        """Its routes are known by the name of their application, and by that of this instance."""
        rows, app = what.rows if type(what) is Listing else [], ABSENT
        if len(rows) in (2, 3) and rows[1].literal:
            what, app, instance = rows[0], rows[1], instance or (*rows, ABSENT)[2]
        if file := _file(self._use, what):
            app = file.own("app_name") or app
            yield Link(at, file.place)
        is_foreign = what.literal or (
            what.name and not what.made and not what.receiver.fits(ROUTER)
        )
        for namespace in dict.fromkeys(map(_namespace, (instance or app, app or instance))):
            if file:
                yield Mount(file.id, on, path, at, (), namespace, replaces=True)
            elif is_foreign and path:
                rest = f"{path.rstrip('/')}/{{*path}}"
                yield Route("http", on, "ANY", rest, at, note=what.literal or what.name)
            elif what.source:
                yield from self._listed(*what.source, (*on, Layer("", path, namespace=namespace)))


def _parts(expr: Expr | None) -> Sequence[Expr | None] | None:
    """Those of a literal, a sum or a choice."""
    match expr:
        case Made():
            return elements_of(expr)
        case Joined(parts) | Items(parts) | Either(parts):
            return parts
        case Implicit("iterate", of):
            return [of]
    return None


def _is_running(function: Own, at: At) -> bool:
    frame = at.frame
    while frame and frame.function is not function.scope:
        frame = frame.outer
    return frame is not None
