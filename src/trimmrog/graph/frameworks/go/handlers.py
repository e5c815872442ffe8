"""What Go's routers share: a handler inside its wrappers, which may be another router."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from msgspec.structs import replace

from trimmrog.graph.application import Guard, Place
from trimmrog.graph.facts import Call, last_name
from trimmrog.graph.frameworks.claims import GAP, Claim, Layers, Middleware, Mount, Route
from trimmrog.graph.frameworks.reading.own import Own
from trimmrog.graph.frameworks.reading.terms import ABSENT, Term, Thing, Written
from trimmrog.graph.frameworks.routers import MAX_WRAPPERS, METHODS, Routers, guards_of, method_of
from trimmrog.graph.frameworks.use import Use

VERSION = r"(/v\d+)?"
UPPER, TITLED = "|".join(METHODS), "|".join(METHODS).title()
"""The methods, for patterns."""
ROUTER = r"go \w+ router"
"""The kinds of all routers. Each is a handler too, and can be served under any other."""
_ANY_ROUTER = Routers(kind=ROUTER, apps="")
_HANDLER = r"net/http.(Handler|HandlerFunc|FileServer(FS)?|\w+Handler)"
_ADAPTERS = ("HandlerFunc", "WrapH", "WrapF", "WrapHandler", "HTTPHandler", "HTTPHandlerFunc")
_REQUESTS = ("ResponseWriter", "Request", "Context", "Ctx")


class Handler(NamedTuple):
    inner: Term
    wrappers: tuple[Guard, ...]
    stripped: str
    """What `StripPrefix` takes off the path before it gets there."""
    maker: Place | None
    """The project's function that returns it."""

    @property
    def is_router(self) -> bool:
        return self.inner.fits(ROUTER)

    @property
    def router_id(self) -> str:
        return _ANY_ROUTER.layers(self.inner)[0].id

    @property
    def place(self) -> Place | None:
        inner = self.inner
        if type(inner) is Own and inner.is_class:
            serve = inner.get("ServeHTTP")
            return serve.place if serve.is_code else self.maker
        if type(inner) is Own and (inner.is_symbol or not self.maker):
            return inner.place
        return self.maker or (inner.named if not inner.made else None)


def unwrapped(term: Term) -> Handler:
    """`logged(http.StripPrefix("/api", mux))`, also through variables and results."""
    wrappers, stripped, maker = list[Guard](), "", None
    for _ in range(MAX_WRAPPERS):
        for written in term.calls:
            callee, call = (
                written.at.value(written.call.callee),
                written.at.ask.uncalled(written.call, written.at),
            )
            if inner := _wrapped(callee, written):
                break
            maker = maker or (callee.place if type(callee) is Own and callee.is_function else None)
        else:
            break
        if call.fits("net/http.StripPrefix"):
            stripped += call.arg(0).text
        elif call.word not in _ADAPTERS and not (type(callee) is Own and callee.is_class):
            wrappers.append(call.guard)
        term = inner
    if type(term) is Thing and term.word == "ServeHTTP":
        term = term.receiver
    elif type(term) is Own and term.is_class:
        term = _delegate(term) or term
    return Handler(term.origin(), tuple(wrappers), stripped, maker)


def _delegate(handler: Own) -> Term:
    """The router, if all that a type's `ServeHTTP` does is to call that of one."""
    serve = handler.get("ServeHTTP")
    if type(serve) is not Own:
        return ABSENT
    ask = serve.at.ask
    calls = [site.use for site in ask.places.sites(serve.scope) if type(site.use) is Call]
    call = ask.uncalled(calls[0], serve.at) if len(calls) == 1 else ABSENT
    return call.receiver if call.fits(f"{ROUTER}.ServeHTTP") else ABSENT


def _wrapped(callee: Term, call: Written) -> Term:
    """The argument that is a handler, rather than something that a handler is made from."""
    count = len(call.call.args)
    params = callee.params if type(callee) is Own and callee.is_function else []
    for at in range(count):
        given = call.argument(at, ())
        wanted = params[at].type if at < len(params) else ABSENT
        if wanted.fits(_HANDLER) or (callee.word in _ADAPTERS and not params):
            return given
        if type(given) is Own and given.is_function:
            takes = [last_name(param.type) for param in given.scope.facts.params]
            if count == 1 or any(name.endswith(_REQUESTS) for name in takes):
                return given
        elif not params and _serves(given):
            return given
    return ABSENT


def _serves(term: Term) -> bool:
    if type(term) is Thing:
        return term.fits(f"{ROUTER}|{_HANDLER}") or any(map(_serves, term.args))
    return type(term) is Own and (term.fits(ROUTER) or term.get("ServeHTTP").is_code)


def served(
    use: Use,
    on: Layers,
    methods: Iterable[str],
    path: Term | str,
    given: Term,
    guards: Iterable[Term] = (),
) -> Iterator[Claim]:
    """A route for each method. A router in the handler's place sees the whole path."""
    handler = unwrapped(given)
    before = (*guards_of(guards), *handler.wrappers)
    if handler.is_router:
        whole = tuple([replace(layer, prefix="") for layer in on])
        yield Mount(handler.router_id, whole, handler.stripped, use.at, before, trail=use.trail)
        if not given.word.startswith("Wrap"):  # Then it is a route of another framework's too.
            return
    text, via = (path, None) if isinstance(path, str) else path.spelled(as_url=False)
    place = handler.place
    is_unread = text == GAP and not handler.inner.is_code
    if _is_connects(place) or (is_unread and _makes_connect_handlers(use)):
        return  # Its RPCs are entries already.
    for method in methods:
        yield Route("http", on, method, text, via or use.at, place, before, trail=use.trail)


def _is_connects(place: Place | None) -> bool:
    return place is not None and place.path.endswith(".connect.go")


def _makes_connect_handlers(use: Use) -> bool:
    """Generated code that is not committed is told by the name of its package."""
    calls = [s.use for s in use.where.ask.places.sites(use.where.scope) if type(s.use) is Call]
    makers = [use.where.value(c.callee) for c in calls if last_name(c.callee).endswith("Handler")]
    return any(_is_connects(m.place) or m.fits(r"*connect.New\w+Handler") for m in makers)


def around(use: Use, given: Term) -> Iterator[Claim]:
    """What a server's router is wrapped in holds for all its routes."""
    handler = unwrapped(given)
    if handler.is_router:
        for guard in handler.wrappers:
            yield Middleware(handler.router_id, guard, use.at)


def route_of(call: Term, *naming: str) -> tuple[list[str], list[Term]]:
    """Its methods, and its arguments from the path on. Some functions take the methods first."""
    given = call.args
    if call.word in naming:
        return methods_in(given[:1]), given[1:]
    return [method_of(call.word)], given


def methods_in(terms: Iterable[Term]) -> list[str]:
    return [item.literal.upper() or "ANY" for term in terms for item in term.items] or ["ANY"]


def distinct(call: Term) -> None:
    """For `Rules.means`: equal calls give different groups, which their variables tell apart."""
    call.is_fresh = True
