"""PHP's own functions of strings and of the environment, and the common HTTP clients."""

from __future__ import annotations

from collections.abc import Iterator

from trimmrog.graph.frameworks import strings
from trimmrog.graph.frameworks.claims import Claim
from trimmrog.graph.frameworks.clients import requests
from trimmrog.graph.frameworks.reading.terms import Term
from trimmrog.graph.frameworks.routers import VERBS, method_of
from trimmrog.graph.frameworks.rules import Rules
from trimmrog.graph.frameworks.settings import setting
from trimmrog.graph.frameworks.use import Use

_GUZZLE = "GuzzleHttp.Client(Interface)?"
_SYMFONYS = (
    "Symfony.(Contracts.HttpClient.HttpClientInterface|Component.HttpClient.HttpClient.create)"
)

rules = Rules(marks="getenv $_ENV Client ClientInterface HttpClient HttpClientInterface")
rules.means("strval|trim|rtrim|(raw)?urlencode|realpath")(strings.first_argument)


@rules.means("sprintf")
def _format(call: Term) -> Term:
    return strings.formatted(call, call.arg(0), 1, strings.PRINTF)


@rules.call("getenv")
def _getenv(use: Use) -> Iterator[Claim]:
    yield from setting(use.at, use.call.arg(0), use.fallback)


@rules.read(r"\$_ENV.*")
def _variable(use: Use) -> Iterator[Claim]:
    yield from setting(use.at, use.call.word, use.fallback)


@rules.call(f"{_GUZZLE}.({VERBS}|getAsync|postAsync|putAsync|patchAsync|deleteAsync)")
def _verb(use: Use) -> Iterator[Claim]:
    yield from requests(use, method_of(use.call.word), use.call.arg(0, "$uri"), _base(use.call))


@rules.call(f"({_GUZZLE}|{_SYMFONYS}).(request|requestAsync)")
def _request(use: Use) -> Iterator[Claim]:
    call = use.call
    yield from requests(use, call.arg(0, "$method"), call.arg(1, "$uri", "$url"), _base(call))


def _base(call: Term) -> Term:
    return call.receiver.origin().option("base_uri")
