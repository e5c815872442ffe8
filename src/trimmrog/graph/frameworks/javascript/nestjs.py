"""NestJS: controllers, guards, middleware, jobs, events and configuration."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from itertools import product

from trimmrog.graph.application import Guard
from trimmrog.graph.facts import TOP
from trimmrog.graph.frameworks.claims import (
    BY_NAME,
    GAP,
    SERVED,
    Claim,
    Layer,
    Middleware,
    Request,
    Route,
)
from trimmrog.graph.frameworks.javascript import code, injection, nest_app
from trimmrog.graph.frameworks.joins.offers import nearest
from trimmrog.graph.frameworks.reading.own import Own
from trimmrog.graph.frameworks.reading.terms import (
    ABSENT,
    Term,
    Words,
)
from trimmrog.graph.frameworks.routers import (
    guards_of,
    method_of,
)
from trimmrog.graph.frameworks.rules import Rules
from trimmrog.graph.frameworks.settings import setting
from trimmrog.graph.frameworks.use import Use

COMMON = nest_app.COMMON
_METHOD = f"{COMMON}.(Get|Post|Put|Patch|Delete|Head|Options|All|Sse)"
_CONSUMER = f"{COMMON}.MiddlewareConsumer"
_EVENTS = "@nestjs/event-emitter"

rules = Rules()


def _guards(decorators: Iterable[Term]) -> tuple[Guard, ...]:
    """With those of the project's decorators that are made with `applyDecorators`."""
    found: list[Term] = []
    for each in decorators:
        made = each.called(each.made) if type(each) is Own and each.is_function else each
        parts = made.args if made.fits(f"{COMMON}.applyDecorators") else [made]
        found += [arg for part in parts if part.fits(f"{COMMON}.UseGuards") for arg in part.args]
    return guards_of(found)


@rules.decorator(f"{COMMON}.Controller")
def _controller(use: Use) -> Iterator[Claim]:
    cls, options, app = use.subject, use.call.arg(0), nest_app.app_of(use)
    prefixes = (options.get("path") if options.is_record else options).items or [Words("")]
    version = options.get("version") if options.is_record else ABSENT
    outermost = guards_of(arg for call in app.calls.get("useGlobalGuards", ()) for arg in call.args)
    inherited = [each for base in reversed(cls.lineage) for each in base.decorators]
    module, shared = app.module_path(cls), _guards(inherited)

    def served(function: Own) -> Iterator[Claim]:
        if not (decorator := function.decorator(_METHOD)):
            return
        method = "GET" if decorator.word == "Sse" else method_of(decorator.word)
        versions = app.versions(function.decorator(f"{COMMON}.Version").arg(0) or version)
        guards = (*outermost, *shared, *_guards(function.decorators))
        written = decorator.made and use.where.ask.places.of_expression(
            decorator.made.call, decorator.made.at.scope, function.header.line
        )
        paths = decorator.arg(0).items or [Words("")]
        for prefix, path, segment in product(prefixes, paths, versions):
            parts = (module, prefix.text, path.text)
            whole = "/".join(filter(None, [part.strip("/") for part in parts]))
            start = "/".join(filter(None, [app.prefix(method, whole).strip("/"), segment]))
            on = Layer(app.id, start, is_app=True), Layer(cls.id), Layer(f"{app.id} guards")
            yield Route(
                "http", on, method, whole, written or function.header, function.place, guards
            )

    yield from use.each([f for slot in cls.all_slots for f in slot.functions], served)


@rules.call(f"{_CONSUMER}.apply(.exclude)?.forRoutes")
def _middleware(use: Use) -> Iterator[Claim]:
    steps = {step.word: [i for arg in step.args for i in arg.items] for step in use.call.chain()}
    unless = "".join(f"(?!{nest_app.pattern_of(each)}$)" for each in steps.get("exclude", ()))
    app = nest_app.app_of(use)
    for target in steps["forRoutes"]:
        layer = target.id if target.is_code else app.id
        only = ".*" if target.is_code else nest_app.pattern_of(target, "(?:/.*)?")
        for guard in guards_of(steps["apply"]):
            yield Middleware(layer, guard, use.at, only=unless + only)


@rules.file(words="APP_GUARD")
def _global_guards(use: Use) -> Iterator[Claim]:
    for provider in code.objects(use.file, "provide"):
        guard = provider.own("useClass") or provider.own("useExisting")
        if guard and provider.own("provide").name == "@nestjs/core.APP_GUARD":
            yield Middleware(f"{nest_app.app_of(use).id} guards", guard.guard, use.at)


@rules.decorator("@nestjs/schedule.(Cron|Interval|Timeout)")
def _job(use: Use) -> Iterator[Claim]:
    call, function = use.call, use.subject
    when = call.arg(0 if call.word == "Cron" else -1)
    said = when.literal or when.word
    note = {"Cron": said, "Interval": f"every {said} ms", "Timeout": f"after {said} ms"}[call.word]
    name = f"{use.cls.word}.{function.word}" if use.cls else function.word
    yield Route("job", SERVED, "", name, use.at, function.place, note=note if said else "")


@rules.decorator(f"{_EVENTS}.OnEvent")
def _listener(use: Use) -> Iterator[Claim]:
    for event in [each.text for each in use.call.arg(0).items]:
        names = (f"nest {event}",) if GAP not in event else ()
        yield Route("listener", SERVED, "", event, use.at, use.subject.place, names=names)


@rules.call(f"({_EVENTS}|eventemitter2).EventEmitter2.(emit|emitAsync)")
def _emit(use: Use) -> Iterator[Claim]:
    event, via = use.call.arg(0).spelled(as_url=False)
    yield Request("listener", "", f"{BY_NAME}nest {event}", via or use.at)


@rules.means(f"(@nestjs/core.NestFactory.create|{COMMON}.(INestApplication|ModuleRef)).get")
def _provider(call: Term) -> Term | None:
    return injection.instance(call)


@rules.means("@nestjs/config.ConfigService.(get|getOrThrow)")
def _default(call: Term) -> Term | None:
    """A setting's default: the one given, or that of `app.port` in `app.config.ts`."""
    if call.arg(1) and not call.arg(1).is_record:
        return call.arg(1)
    assert call.made
    at, (namespace, *keys) = call.made.at, call.arg(0).text.split(".")
    workspace = at.ask.r.workspace
    named = list(workspace.named(f"{namespace}.config.ts")) if keys else []
    for path in nearest(at.scope.file.path, named, str)[:1]:
        scope = workspace.scope(path, TOP)
        made = code.exported(Own(scope, at)) if scope else ABSENT
        if made.name == "@nestjs/config.registerAs" and made.arg(0).text == namespace:
            found = code.result(made.arg(1))
            for key in keys:
                found = found.get(key)
            return found if code.is_text(found) else None
    return None


@rules.call("@nestjs/config.ConfigService.(get|getOrThrow)")
def _setting(use: Use) -> Iterator[Claim]:
    """It answers from the environment too, whose names are in capitals by custom."""
    name, default = use.call.arg(0), use.call.arg(1)
    default = default if default and not default.is_record else use.fallback
    return setting(use.at, name, default, "environment" if name.text.isupper() else "config")
