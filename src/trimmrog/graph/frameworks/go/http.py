"""net/http: its router, its servers and its clients."""

from __future__ import annotations

from collections.abc import Iterator

from trimmrog.graph.facts import Call, Text, last_name
from trimmrog.graph.frameworks.claims import BY_NAME, GAP, SERVED, Claim
from trimmrog.graph.frameworks.clients import requests
from trimmrog.graph.frameworks.go.handlers import around, served, unwrapped
from trimmrog.graph.frameworks.reading.own import Own
from trimmrog.graph.frameworks.reading.terms import Term, Words
from trimmrog.graph.frameworks.routers import Routers, method_of
from trimmrog.graph.frameworks.rules import Rules
from trimmrog.graph.frameworks.use import Use

MUX, CLIENT = "go http router", "go http client"
_ROUTERS = Routers(kind=MUX, apps=MUX)

rules = Rules()
rules.kind(MUX, "net/http.(NewServeMux|ServeMux|DefaultServeMux)")
rules.kind(CLIENT, "net/http.(Client|DefaultClient)|net/http/httptest.*.Client")


@rules.call(f"({MUX}|net/http).(Handle|HandleFunc)")
def _route(use: Use) -> Iterator[Claim]:
    """A pattern is `[METHOD ][host]/path`."""
    call = use.call
    pattern, via = call.arg(0).spelled(as_url=False)
    method, _, rest = " ".join(pattern.split()).rpartition(" ")
    path = rest if rest.startswith(GAP) else "".join(rest.partition("/")[1:])
    on = _ROUTERS.layers(call.receiver) if call.receiver.fits(MUX) else SERVED
    methods = [method if method.isalpha() else "ANY"]
    yield from served(use, on, methods, Words(path.removesuffix("{$}"), via), call.arg(1))


@rules.call("net/http.(ListenAndServe|ListenAndServeTLS|Serve)")
def _listen(use: Use) -> Iterator[Claim]:
    yield from around(use, use.call.arg(-1))


@rules.read("net/http.Server.Handler")
def _server(use: Use) -> Iterator[Claim]:
    yield from around(use, use.call.put or Term())


@rules.call(f"({CLIENT}|net/http).(Get|Head|Post|PostForm)")
def _request(use: Use) -> Iterator[Claim]:
    yield from requests(use, method_of(use.call.word), use.call.arg(0))


@rules.call("net/http(/httptest)?.(NewRequest|NewRequestWithContext)")
def _built(use: Use) -> Iterator[Claim]:
    first = int(use.call.word.endswith("Context"))
    url = use.call.arg(first + 1)
    if not (use.is_test and _is_served_here(use, url.literal)):
        yield from requests(use, use.call.arg(first), url)


def _is_served_here(use: Use, path: str) -> bool:
    """A test may register a path itself, to try some middleware on it."""
    calls = [s.use for s in use.where.ask.places.sites(use.where.scope) if type(s.use) is Call]
    return any(
        last_name(call.callee).isupper() and call.args[1:] and call.args[0] == Text("string", path)
        for call in calls
    )


@rules.means(r"net/http/httptest.(New\w*)?Server.URL", called=False)
def _test_server(member: Term) -> Term:
    """A server whose handler is written in a test is a mock, and what it is asked leads nowhere."""
    made = unwrapped(member.receiver.origin().arg(0)).inner
    at = made.at if type(made) is Own else made.made.at if made.made else None
    if at is None:
        return Term()
    file = at.scope.file
    return Words(f"{BY_NAME}mock" if file.language.is_test(file.path) else "http://localhost")
