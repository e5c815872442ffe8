"""Spring's HTTP clients, and those of its tests."""

from __future__ import annotations

from collections.abc import Iterator

from trimmrog.graph.frameworks.claims import Claim
from trimmrog.graph.frameworks.jvm import urls
from trimmrog.graph.frameworks.reading.terms import Term
from trimmrog.graph.frameworks.routers import VERBS, method_of
from trimmrog.graph.frameworks.rules import Rules
from trimmrog.graph.frameworks.use import Use

_SPRING, _TESTS = "org.springframework", "org.springframework.test.web"
TEMPLATE, FLUENT = "rest template", "spring client"
_SHORT = "getForObject|getForEntity|postForObject|postForEntity|postForLocation|patchForObject"
_MOCKED = f"{VERBS}|multipart|request"
_BASES = ("baseUrl", "rootUri", "create")

rules = Rules()
_MOCK_MVC = rules.package(f"{_TESTS}.servlet", "MockMvc")
_BUILDERS = rules.package(f"{_TESTS}.servlet.request", "MockMvcRequestBuilders")
_ENTITY = rules.package(f"{_SPRING}.http", "RequestEntity")
_TEMPLATES = (
    rules.package(f"{_SPRING}.web.client", "RestTemplate RestOperations"),
    rules.package(f"{_SPRING}.boot.(test.web.client|resttestclient)", "TestRestTemplate"),
    rules.package(f"{_SPRING}.boot.(web.client|restclient)", "RestTemplateBuilder") + r"(.\w+)+",
)
_FLUENTS = (
    rules.package(f"{_SPRING}.web.client", "RestClient"),
    rules.package(f"{_SPRING}.web.reactive.function.client", "WebClient"),
    rules.package(f"{_TESTS}.reactive.server", "WebTestClient"),
    rules.package(f"{_TESTS}.servlet.client", "RestTestClient"),
    rules.package(f"{_TESTS}.servlet.assertj", "MockMvcTester"),
)
rules.package(_BUILDERS.replace("(", "").replace(")", ""), _MOCKED.replace("|", " "))
rules.kind(TEMPLATE, "|".join([*_TEMPLATES, f"{TEMPLATE}.(withBasicAuth|getRestTemplate)"]))
rules.kind(FLUENT, rf"({'|'.join(_FLUENTS)}|{FLUENT})(.(?!uri$)\w+)*")
rules.kind(f"{_TESTS}.servlet.MockMvc", rf"{_TESTS}.servlet.setup.MockMvcBuilders(.\w+)+.build")


def _verb(named: Term) -> str:
    return named.literal or named.word


def _base(steps: list[Term]) -> str:
    given = [step.arg(0).text for step in steps if step.word in _BASES and step.made]
    return urls.configured(given[-1]) if given else ""


@rules.call(f"({_BUILDERS}|{_MOCK_MVC}|{_ENTITY}).({_MOCKED}|method)")
def _described(use: Use) -> Iterator[Claim]:
    call = use.call
    if len(call.args) > 1 and call.arg(0).fits("(*.)?HttpMethod.*"):
        yield from urls.request(use, _verb(call.arg(0)), call.arg(1))
    else:
        yield from urls.request(use, call.word.replace("multipart", "post"), call.arg(0))


@rules.call(f"{TEMPLATE}.({_SHORT}|put|delete|headForHeaders|exchange|execute)")
def _template(use: Use) -> Iterator[Claim]:
    call = use.call
    verb = _verb(call.arg(1)) if call.word in ("exchange", "execute") else method_of(call.word)
    yield from urls.request(use, verb, call.arg(0), _base(call.chain()))


@rules.call(f"{FLUENT}.uri")
def _fluent(use: Use) -> Iterator[Claim]:
    steps = use.call.chain()
    verbs = [_verb(s.arg(0)) if s.word == "method" else s.word for s in steps[-2:-1]]
    yield from urls.request(use, "".join(verbs), use.call.arg(0), _base(steps))
