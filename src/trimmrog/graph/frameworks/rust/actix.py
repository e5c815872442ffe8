"""actix-web. Scopes and resources are read from the application down, since each has one place."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from trimmrog.graph.facts import Text
from trimmrog.graph.frameworks.claims import Claim, Layer, Layers, Middleware, Mount, Route
from trimmrog.graph.frameworks.reading.own import Own
from trimmrog.graph.frameworks.reading.terms import Term
from trimmrog.graph.frameworks.routers import (
    METHODS,
    VERBS,
    first_parameter,
    handler_of,
    method_of,
    routes,
)
from trimmrog.graph.frameworks.rules import Rules
from trimmrog.graph.frameworks.rust.handlers import function_of, guard_of
from trimmrog.graph.frameworks.rust.inline_tests import in_test
from trimmrog.graph.frameworks.use import Use

APP, CONFIG, SCOPE = "actix app", "actix config", "actix scope"
MAX_NESTING = 8

rules = Rules()
rules.kind(CONFIG, rf"actix_web.web.ServiceConfig|actix \w+.configure.<0>|{CONFIG}.\w+")
rules.kind(APP, rf"actix_web.App(.new)?|{APP}.\w+")
rules.kind(SCOPE, rf"actix_web.(web.(scope|resource)|(Scope|Resource).new)|{SCOPE}.\w+")


@rules.decorator(f"actix_web(_codegen)?.({VERBS}|route)")
def _declared(use: Use) -> Iterator[Claim]:
    if not in_test(use):
        call, on = use.call, (Layer(use.subject.id),)
        given = call.made.call.args if call.made and call.word == "route" else ()
        texts = [each.text.upper() for each in given if type(each) is Text]
        methods = [each for each in texts if each in METHODS] or [method_of(call.word)]
        yield from routes(use, on, methods, call.arg(0), use.subject)


@rules.call(f"({APP}|{CONFIG}).(service|route|configure|wrap)")
def _added(use: Use) -> Iterator[Claim]:
    if in_test(use):
        return
    steps = [
        step for step in use.call.chain() if step.fits(f"{APP}|{CONFIG}") and step.id != step.name
    ]
    root = next((step for step in reversed(steps) if step.word == "<0>"), steps[0])
    if use.call.word == "wrap":
        yield Middleware(root.id, guard_of(use.call.arg(0)), use.at)
    else:
        yield from _step(use, (Layer(root.id, is_app=root.fits(APP)),), use.call)


def _step(use: Use, on: Layers, step: Term) -> Iterator[Claim]:
    """What one call adds to an application, a scope or a resource."""
    given, at = function_of(step.arg(-1)), step.place or use.at
    if step.word == "configure":
        yield Mount(first_parameter(given).id, on, "", at)
    elif step.word == "service":
        yield from use.each(given.items, partial(_service, use, on))
    elif step.word == "route":
        parts = given.chain()
        handler = next((part.arg(0) for part in parts if part.word == "to"), Term())
        guards = tuple([guard_of(part.arg(0)) for part in parts if part.word == "wrap"])
        path = step.arg(0).text if step.arg(1) else ""
        yield Route(
            "http", on, _method(parts), path, at, handler_of(function_of(handler))[0], guards
        )
    elif step.fits(f"*.({VERBS}|to)"):
        yield Route(
            "http",
            on,
            _method([step, *[s for s in step.chain() if s.word == "guard"]]),
            "",
            at,
            handler_of(given)[0],
        )


def _method(steps: list[Term]) -> str:
    """`web::get()`, `.method(Method::GET)` or `.guard(guard::Get())`."""
    named = [step.arg(0).word if step.word in ("method", "guard") else step.word for step in steps]
    return next((each.upper() for each in named if each.upper() in METHODS), "ANY")


def _service(use: Use, on: Layers, service: Term) -> Iterator[Claim]:
    if type(service) is Own and service.is_function:
        yield Mount(service.id, on, "", use.at)
    steps = [step for step in service.chain() if step.made and step.fits(SCOPE)]
    if steps and len(on) < MAX_NESTING:
        guards = tuple([guard_of(step.arg(0)) for step in reversed(steps) if step.word == "wrap"])
        for path in steps[0].arg(0).items:
            inner = (*on, Layer("", path.text, guards))
            yield from use.each(steps[1:], partial(_step, use, inner))
