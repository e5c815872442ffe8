"""The test client, routes that are asked for by name, and the `Http` facade."""

from __future__ import annotations

from collections.abc import Iterator

from trimmrog.graph.frameworks import strings
from trimmrog.graph.frameworks.claims import Claim
from trimmrog.graph.frameworks.clients import requests, url_of
from trimmrog.graph.frameworks.php import code
from trimmrog.graph.frameworks.reading.own import Own
from trimmrog.graph.frameworks.reading.terms import Term
from trimmrog.graph.frameworks.routers import VERBS, method_of
from trimmrog.graph.frameworks.rules import Rules
from trimmrog.graph.frameworks.use import Use

_FACADE = "(Illuminate.Support.Facades.)?"
_CASE = r"(Illuminate.Foundation.Testing|Laravel.BrowserKitTesting|Orchestra.Testbench).TestCase"
# In a test of Pest's, `$this` has no class, so its methods have no owner.
_CLIENT = (
    rf"(({_CASE}|Pest.Laravel|test).)?((actingAs\w*|be|with\w+|from|following\w+|as[A-Z]\w*).)*"
)
_NAMED = (
    rf"((redirect|url|{_FACADE}(Redirect|URL)|Illuminate.Routing.(Redirector|UrlGenerator)).)?"
    "(route|to_route|signedRoute|temporarySignedRoute)"
)
_HTTP = (
    rf"({_FACADE}Http|Illuminate.Http.Client.(PendingRequest|Factory))(.(?!({VERBS}|send)\b)\w+)*"
)
_JSON_VERBS = "|".join([f"{verb}Json" for verb in VERBS.split("|")])
_SENDING = f"{VERBS}|{_JSON_VERBS}|visit|json|call"

rules = Rules()
rules.means("url|secure_url")(strings.first_argument)


@rules.means(_NAMED)
def named_url(call: Term) -> Term:
    return url_of(call.arg(0, "$name", "$route"))


@rules.call(_NAMED)
def _named(use: Use) -> Iterator[Claim]:
    """In a test, a name alone is mostly what a redirect is compared with."""
    if not use.is_test:
        yield from requests(use, "", named_url(use.call))


@rules.file(r"[Tt]ests?/.*\.php")
def _in_traits(use: Use) -> list[Claim]:
    """A trait of helpers may declare the client's methods as abstract."""
    parts = [part for part in code.parts_of(use.file) if part.outer and part.outer.is_class]
    calls = [
        each
        for part in parts
        if part.outer and "trait" in part.outer.modifiers
        for each in code.calls_of(part, *_SENDING.split("|"))
        if type(each.call) is Own and "abstract" in each.call.modifiers
    ]
    return use.each(calls, _tested)


@rules.call(f"{_CLIENT}({_SENDING})")
def _tested(use: Use) -> Iterator[Claim]:
    call = use.call
    if not use.is_test:
        return
    if call.word not in ("json", "call"):
        method = method_of(call.word.replace("visit", "get"))
        yield from requests(use, method, call.arg(0, "$uri"), is_whole=True)
    elif call.arg(1, "$uri"):
        yield from requests(use, call.arg(0, "$method"), call.arg(1, "$uri"), is_whole=True)


@rules.call(f"{_HTTP}.({VERBS}|send)")
def _http(use: Use) -> Iterator[Claim]:
    call, is_sent = use.call, use.call.word == "send"
    base = next((step.arg(0) for step in call.chain() if step.word == "baseUrl"), "")
    method = call.arg(0) if is_sent else call.word
    yield from requests(use, method, call.arg(int(is_sent), "$url"), base)
