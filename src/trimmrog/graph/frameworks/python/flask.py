"""Flask, and Quart, which is written the same; with Flask-RESTful, RESTX and smorest."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from trimmrog.graph.application import Guard
from trimmrog.graph.facts import NULL, Call, How, last_name
from trimmrog.graph.frameworks.claims import (
    BY_NAME,
    GAP,
    Claim,
    Layer,
    Layers,
    Middleware,
    Mount,
    Route,
)
from trimmrog.graph.frameworks.clients import requests, url_of
from trimmrog.graph.frameworks.python.names import method_named
from trimmrog.graph.frameworks.python.views import (
    GUARDING,
    View,
    decorated,
    guards_among,
    linked,
    verbs_of,
    view_of,
)
from trimmrog.graph.frameworks.reading.own import Own
from trimmrog.graph.frameworks.reading.terms import ABSENT, Term
from trimmrog.graph.frameworks.routers import METHODS, VERBS
from trimmrog.graph.frameworks.rules import Rules
from trimmrog.graph.frameworks.settings import setting
from trimmrog.graph.frameworks.use import Use

APP, BLUEPRINT = "flask app", "flask blueprint"
API, NAMESPACE = "flask api", "flask namespace"
ROUTER = f"({APP}|{BLUEPRINT})"
_REST = r"flask_rest(ful|x|plus)(.\w+)?"
_BEFORE = f"{ROUTER}.(before_request|url_value_preprocessor)"
_URL_FOR = "(flask|quart)(.helpers)?.url_for"
MAX_NESTING = 4

rules = Rules()
rules.kind(APP, "flask(.app)?.Flask|quart.Quart|apiflask.APIFlask|(flask|quart).current_app")
rules.kind(BLUEPRINT, "(flask|quart|flask_smorest)(.blueprints)?.Blueprint|apiflask.APIBlueprint")
rules.kind(API, f"{_REST}.Api")
rules.kind(NAMESPACE, f"{_REST}.Namespace|{API}.namespace")


def _layers(router: Term, depth: int = 0) -> Layers:
    router, parent = router.origin(), ABSENT
    layer = Layer(router.id, is_app=True)
    if router.fits(BLUEPRINT):
        prefix, name = router.arg(5, "url_prefix"), router.arg(0, "name")
        layer = Layer(router.id, prefix.text, namespace=f"{name.text}.")
    elif router.fits(API):
        parent, guards = router.arg(0, "app"), guards_among(router.option("decorators").items)
        layer = Layer(router.id, router.arg(None, "prefix").text, guards, is_app=True)
    elif router.fits(NAMESPACE):
        parent = router.receiver if router.receiver.fits(API) else ABSENT
        path = router.arg(2, "path") or router.arg(0, "name")
        layer = Layer(router.id, path.text, guards_among(router.option("decorators").items))
    is_nested = parent.fits(f"{ROUTER}|{API}") and depth < MAX_NESTING
    return (*_layers(parent, depth + 1), layer) if is_nested else (layer,)


def _routes(use: Use, paths: Sequence[Term], view: View, endpoint: str) -> Iterator[Claim]:
    call, code = use.call, view.code
    listed = [each.literal.upper() or "ANY" for each in call.arg(None, "methods").items]
    listed = [call.word.upper()] if call.word.upper() in METHODS else listed
    guards, handlers = guards_among(view.wrappers), dict.fromkeys(listed or ["GET"], code)
    if code and code.is_class:
        listed = listed or [each.text.upper() for each in code.own("methods").items]
        whole, verbs = method_named(code, "dispatch_request") or code, verbs_of(code)
        handlers = {verb: verbs.get(verb, whole) for verb in listed or verbs or ["GET"]}
        guards += guards_among(code.own("decorators").items[::-1])
    on, names = _layers(call.receiver), (endpoint,) if endpoint else ()
    for method, handler in handlers.items():
        before = guards
        if code and handler and handler is not use.subject:
            shared = code.own("method_decorators") if code.is_class else ABSENT
            shared = shared.get(method.lower()) if shared.is_record else shared
            before += guards_among([*shared.items[::-1], *handler.decorators])
        for text, via in (path.spelled(as_url=False) for path in paths):
            place = handler.place if handler else view.target.named
            yield from linked(
                Route("http", on, method, text, via or use.at, place, before, names), code
            )


@rules.decorator(f"({ROUTER}|{API}|{NAMESPACE}).(route|websocket|{VERBS})")
def _route(use: Use) -> Iterator[Claim]:
    call, subject = use.call, use.subject
    name = call.arg(None, "endpoint").text or subject.word
    paths = [call.arg(0, "rule")] if call.receiver.fits(ROUTER) else call.args
    yield from _routes(use, paths, decorated(use), name)


@rules.call(f"{ROUTER}.add_url_rule")
def _rule(use: Use) -> Iterator[Claim]:
    call = use.call
    if function := call.arg(2, "view_func"):
        view = view_of(function)
        name = call.arg(1, "endpoint").text or view.as_view.arg(0, "name").text
        yield from _routes(use, [call.arg(0, "rule")], view, name or view.target.word)


@rules.call(f"({API}|{NAMESPACE}).add_resource")
def _resource(use: Use) -> Iterator[Claim]:
    call, cls = use.call, use.call.arg(0, "resource")
    name = call.arg(None, "endpoint").text or cls.word.lower()
    yield from _routes(use, call.args[1:], View(cls, ()), name)


@rules.call(f"({ROUTER}|flask_smorest.Api|{API}).(register_blueprint|add_namespace)")
def _register(use: Use) -> Iterator[Claim]:
    """A prefix or a name that is given here takes the place of the child's own."""
    call = use.call
    child = _layers(call.arg(0, "blueprint", "ns"))[0]
    given, name = call.arg(1, "url_prefix", "path"), call.arg(None, "name").text
    prefix, namespace = (
        given.text if given else child.prefix,
        f"{name}." if name else child.namespace,
    )
    yield Mount(child.id, _layers(call.receiver), prefix, use.at, (), namespace, replaces=True)


@rules.call(f"{API}.init_app")
def _init(use: Use) -> Iterator[Claim]:
    yield Mount(use.call.receiver.origin().id, _layers(use.call.arg(0, "app")), "", use.at)


@rules.decorator(_BEFORE)
@rules.call(_BEFORE)
def _before(use: Use) -> Iterator[Claim]:
    function = use.call.arg(0) if use.call.made else use.subject
    guards = guards_among([function]) if use.call.made else (Guard(function.word, function.place),)
    if type(function) is not Own or _may_refuse(function):
        yield from (Middleware(use.call.receiver.origin().id, each, use.at) for each in guards)


def _may_refuse(hook: Own) -> bool:
    """It answers, aborts or raises, or has a guard of its own. Others only prepare a request."""
    ask = hook.at.ask
    calls = [site for site in ask.places.sites(hook.scope) if type(site.use) is Call]
    raises = any(site.how == How.IMPLICIT for site in calls)
    words = [last_name(site.use.callee) for site in calls if type(site.use) is Call]
    checks = any(word == "abort" or GUARDING.search(word) for word in words)
    answers = any(result != NULL for result in hook.scope.facts.results)
    return raises or checks or answers or bool(guards_among(hook.decorators))


@rules.means(_URL_FOR)
def _url(call: Term) -> Term:
    name = call.arg(0, "endpoint")
    if name.text.startswith(".") and call.made:
        at = call.made.at
        return url_of(name, _blueprint(Own(at.scope, at)))
    return url_of(name)


def _blueprint(code: Own) -> str:
    """The name of the one that a function is a view of, or else of its file's only one."""
    outer = code.outer
    holders = [code] if outer else [f for slot in code.slots for f in slot.functions]
    routers = [each.receiver for holder in holders for each in holder.decorators]
    names = {each.origin().arg(0, "name").text for each in routers if each.fits(BLUEPRINT)}
    return names.pop() if len(names) == 1 else _blueprint(outer) if outer else GAP


@rules.call(_URL_FOR)
def _named(use: Use) -> Iterator[Claim]:
    """A test only compares the URLs that it does not hand to its client."""
    if not use.is_test:
        yield from requests(use, "", _url(use.call))


@rules.call("(flask|quart|werkzeug.utils).redirect")
def _redirect(use: Use) -> Iterator[Claim]:
    url = use.call.arg(0, "location")
    if url.text.startswith(("/", BY_NAME)):
        yield from requests(use, "GET", url, is_whole=True)


@rules.read(f"{APP}.config.*")
def _key(use: Use) -> Iterator[Claim]:
    if use.call.word.isupper():
        yield from setting(use.at, use.call.word, kind="config")


@rules.call(f"{APP}.config.(get|setdefault)")
def _key_or_default(use: Use) -> Iterator[Claim]:
    yield from setting(use.at, use.call.arg(0), use.call.arg(1, "default"), "config")
