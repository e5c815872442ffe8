"""tRPC: the procedures of nested routers, and the clients that name them."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from trimmrog.graph.application import UNNAMED, Guard
from trimmrog.graph.facts import Call, Expr, Member, Site
from trimmrog.graph.frameworks.claims import BY_NAME, Claim, Layer, Layers, Mount, Request, Route
from trimmrog.graph.frameworks.javascript import code
from trimmrog.graph.frameworks.reading.own import Package
from trimmrog.graph.frameworks.reading.terms import At, Term
from trimmrog.graph.frameworks.routers import handler_of
from trimmrog.graph.frameworks.rules import Rules
from trimmrog.graph.frameworks.use import Use
from trimmrog.graph.resolve.values import Class, Func, Instance

_ROOT, _PROCEDURE = "trpc root", "trpc procedure"
_CLIENT, _UTILS, _CALLER = "trpc client", "trpc utils", "trpc caller"
_MAKERS = r"""createTRPC(React|Next|(Proxy|Nuxt)?Client|OptionsProxy|QueryUtils)
    createServerSideHelpers createProxySSGHelpers createHydrationHelpers.trpc
    createTRPCContext.useTRPC(Client)?"""
_ASKING = """query mutate subscribe fetch fetchInfinite prefetch prefetchInfinite ensureData
    useQuery useSuspenseQuery useInfiniteQuery useSuspenseInfiniteQuery useLazyQuery useMutation
    useSubscription usePrefetchQuery usePrefetchInfiniteQuery
    queryOptions infiniteQueryOptions mutationOptions subscriptionOptions"""
MAX_NESTING = 8
"""Plain objects and merged routers within each other."""

rules = Rules()
rules.kind(_ROOT, "@trpc/server.initTRPC(.(context|meta))*.create")
rules.kind(_PROCEDURE, rf"{_ROOT}.procedure|{_PROCEDURE}.(use|input|output|meta|\w*concat)")
rules.kind(_CLIENT, rf"(@trpc/[\w/-]+|trpc-nuxt/client).({'|'.join(_MAKERS.split())})")
rules.kind(_CLIENT, f"{_CLIENT}.createClient|{_UTILS}.client")
rules.kind(_UTILS, f"{_CLIENT}.(useUtils|useContext)")
rules.kind(_CALLER, f"{_ROOT}.(createCallerFactory|(router|mergeRouters).createCaller)")


@rules.call(f"{_ROOT}.router")
def _router(use: Use) -> list[Claim]:
    """One that no other takes in is the root of an API."""
    record = use.call.arg(0)
    return _members(use, (Layer(record.id, is_app=True),), record, 0)


def _members(use: Use, on: Layers, record: Term, depth: int) -> list[Claim]:
    return use.each(record.pairs.items(), partial(_member, use, on, depth))


def _member(use: Use, on: Layers, depth: int, pair: tuple[str, Term]) -> Iterator[Claim]:
    name, value = pair
    if value.fits(f"{_PROCEDURE}.(query|mutation|subscription)"):
        handler, wrappers = handler_of(value.arg(0))
        guards = (*[_guard(step) for step in value.chain() if step.word == "use"], *wrappers)
        yield Route("rpc", on, "", name, value.place or use.at, handler, guards, (name,))
    elif value.fits(f"{_ROOT}.router"):
        yield Mount(value.arg(0).id, on, name, use.at, namespace=f"{name}.")
    elif depth == MAX_NESTING:
        return
    elif value.is_record:
        yield from _members(use, (*on, Layer("", name, namespace=f"{name}.")), value, depth + 1)
    else:
        inner = [(name, each) for each in _routers_in(value)]
        yield from use.each(inner, partial(_member, use, on, depth + 1))


def _routers_in(value: Term) -> list[Term]:
    if value.fits(f"{_ROOT}.mergeRouters"):
        return value.args
    loaded = code.result(value.arg(0)) if value.fits("@trpc/server.(experimental_)?lazy") else None
    if type(loaded) is Package:
        return [slot.value for slot in loaded.file.slots] if loaded.file else []
    return [loaded] if loaded else []


def _guard(step: Term) -> Guard:
    """Middleware that has no name goes by that of the procedure that is made with it."""
    given = step.arg(0)
    is_unnamed = given.guard.name == UNNAMED or (
        given.fits(f"{_ROOT}.middleware") and len(given.calls) == 1 and _is_call(given)
    )
    if is_unnamed:
        return Guard(UNNAMED) if _is_call(step) else step.guard
    return given.guard


def _is_call(term: Term) -> bool:
    return term.source is not None and type(term.source[0]) is Call


@rules.call(f"({_CLIENT}|{_UTILS}).*.({'|'.join(_ASKING.split())})")
def _request(use: Use) -> Iterator[Claim]:
    name = use.call.name.partition(".")[2].rpartition(".")[0]
    yield Request("rpc", "", BY_NAME + name, use.at, is_local=True)


@rules.file()
def _calls_on_the_server(use: Use) -> list[Claim]:
    """`caller.orders.list()` ends in no word of the library's."""
    found: list[Claim] = []
    starts: dict[tuple[str, Expr | None], list[tuple[At, Site]]] = {}
    for at, site in code.sites(use.file):
        if type(site.use) is Call and type(start := site.use.callee) is Member and not site.how:
            while type(start.owner) is Member:
                start = start.owner
            starts.setdefault((at.scope.key, start.owner), []).append((at, site))
    with use.where.ask.following(False):
        for (_, owner), sites in starts.items():
            if any(use.each([owner], partial(_is_caller, sites[0][0]))):
                found += use.each(sites, _called)
    return found


def _is_caller(at: At, expr: Expr | None) -> Iterator[bool]:
    if not isinstance(at.ask.r.evaluate(expr, at.scope), Instance | Class | Func):
        yield at.value(expr).fits(f"({_CALLER}|{_CLIENT})(.*)?")


def _called(found: tuple[At, Site]) -> Iterator[Claim]:
    at, site = found
    kind, _, name = at.ask.uncalled(site.use, at).name.partition(".")
    if kind in (_CALLER, _CLIENT):  # The client of server components is called as it is, too.
        yield Request("rpc", "", BY_NAME + name, code.place_of(at, site), is_local=True)
