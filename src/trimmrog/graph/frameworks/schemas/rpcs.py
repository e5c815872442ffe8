"""The servers and clients of gRPC and Connect, and the routes of gRPC's gateway."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from functools import partial

from trimmrog.graph.application import Place
from trimmrog.graph.facts import Call, Expr, Kind, Member, Site, last_name
from trimmrog.graph.frameworks.claims import BY_NAME, Claim, Link, Procedure, Request
from trimmrog.graph.frameworks.inflection import camel, singular
from trimmrog.graph.frameworks.reading.own import Own
from trimmrog.graph.frameworks.reading.places import giving_to
from trimmrog.graph.frameworks.reading.terms import ABSENT, At, Term
from trimmrog.graph.frameworks.rules import Rules
from trimmrog.graph.frameworks.schemas.generated import Declared, Rpc, plain
from trimmrog.graph.frameworks.use import Use
from trimmrog.graph.model import REFERENCE

_CONNECT = r"(@connectrpc|@bufbuild)/connect[\w-]*"
_MAKES_CLIENT = rf"({_CONNECT}|nice-grpc(-web)?).create(Promise|Callback)?Client"
_LOADED = "(@grpc/grpc-js|grpc).load(PackageDefinition)?.*"
_NEST = "@nestjs/microservices"
_VARIABLE = re.compile(r"\{([\w.]+)(?:=([^{}]*))?\}")

rules = Rules()


@rules.file()
def _file(use: Use) -> Iterator[Claim]:
    """Generated code may be the project's own or be missing, so no qualified name tells of it."""
    known, file = Declared(use), use.where.scope.file
    if not known.methods or known.is_generated(use.path):
        return
    classes = [key for key, each in file.facts.items() if each.kind is Kind.CLASS and each.bases]
    yield from use.each(classes, partial(_inherited, use, known))
    for key, sites in use.where.ask.places.lines(use.path).sites.items():
        calls = [site for site in sites if type(site.use) is Call and not site.how]
        yield from use.each(calls, partial(_call, use, known, use.where.inside(file.scope(key))))


def _inherited(use: Use, known: Declared, key: str) -> Iterator[Claim]:
    cls = Own(use.where.scope.file.scope(key), use.where)
    for base in cls.scope.facts.bases:
        rpcs = known.rpcs("base", cls.at.type(base))
        yield from _served(use, known, rpcs, use.where.ask.instance(cls), None)


def _call(use: Use, known: Declared, at: At, site: Site) -> Iterator[Claim]:
    call, at = site.use, at._replace(line=site.line)
    assert type(call) is Call
    word, line = last_name(call.callee), partial(at.ask.places.at_line, at.scope, site.line)
    spellings = {plain(word), plain(word).removesuffix(known.naming.suffix)}
    if type(call.callee) is Member and not known.methods.isdisjoint(spellings):
        for rpc in _of_client(known, _held(at, call.callee.owner)):
            if plain(rpc.method) in spellings:
                yield from _requested(use, rpc, line(site.holder))
    elif known.may_be("register", word):
        made = at.ask.uncalled(call, at)
        server = made.arg(1 if word.startswith("Register") else 0, "servicer")
        rpcs = known.rpcs("register", at.value(call.callee))
        yield from _served(use, known, rpcs, server, line(site.holder))
    elif known.may_be("gateway", word) and not use.is_test:
        server = at.ask.uncalled(call, at).arg(2) if word.endswith("Server") else ABSENT
        for rpc in known.rpcs("gateway", at.value(call.callee)):
            handler, name = _handler(known, server, rpc), rpc.name(use)
            for place, (method, path) in rpc.http_rules(use):
                yield Procedure(name, place, handler, method=method, path=_path(path))
    elif word in ("addService", "service") and len(call.args) > 1 and known.naming.service:
        made = at.ask.uncalled(call, at)  # A router is often a parameter of unknown type.
        yield from _served(use, known, known.described(made.arg(0)), made.arg(1), line(site.holder))


def _held(at: At, expr: Expr | None) -> Term:
    """What is put in a field that is declared with an interface of the project's own."""
    found = at.value(expr)
    field = found.named if type(found) is Own and found.is_shape else None
    among = giving_to(at.scope)
    writes = at.ask.places.writes(field.path, field.key, last_name(expr), among) if field else []
    for home, site in writes[:1]:
        return put if (put := At(at.ask, home, None, site.line).value(site.value)).made else found
    return found


def _of_client(known: Declared, client: Term) -> list[Rpc]:
    for step in [client, *client.chain()[::-1]]:
        if step.made and step.fits(f"{_MAKES_CLIENT}|{_CONNECT}.useClient"):
            return known.described(step.arg(0))
        if step.types and step.fits(f"{_CONNECT}.(Promise|Callback)?Client"):
            return known.described(step.types[0])
        if step.made and step.fits(f"{_NEST}.*.getService"):
            return known.named(step.arg(0).literal, "")
        if step.made and step.fits(_LOADED) and (found := known.named(step.word, step.name)):
            return found
        makers = [each.at.value(each.call.callee) for each in step.calls]
        for term in (step, *makers):
            if found := known.rpcs("client", term):
                return found
    return []


def _requested(use: Use, rpc: Rpc, at: Place) -> Iterator[Claim]:
    yield Request("rpc", "", BY_NAME + rpc.name(use), at)
    yield Link(at, rpc.at, REFERENCE)


def _served(
    use: Use, known: Declared, rpcs: Sequence[Rpc], server: Term, registered: Place | None
) -> Iterator[Claim]:
    for rpc in rpcs:
        if handler := _handler(known, server, rpc):
            yield from _handled(use, rpc, handler, is_registered=bool(registered))
            if registered:
                yield Link(registered, handler)


def _handled(use: Use, rpc: Rpc, handler: Place, *, is_registered: bool) -> Iterator[Claim]:
    with_line = use.where.ask.places.with_line
    yield Link(with_line(handler), rpc.at, REFERENCE)
    if not use.is_test:
        yield Procedure(rpc.name(use), with_line(rpc.at), handler, is_registered)


def _handler(known: Declared, server: Term, rpc: Rpc) -> Place | None:
    """What a generated base has in its place only refuses."""
    upper = camel(rpc.method)
    for name in dict.fromkeys((rpc.method, upper, upper[:1].lower() + upper[1:])):
        found = server.get(name)
        while found.made and type(found) is not Own:  # `handler.bind(this)`, `traced(handler)`.
            found = next((arg for arg in found.args if arg.is_code), ABSENT)
        if type(found) is Own and found.is_function:
            return None if known.is_generated(found.scope.file.path) else found.place
    return None


def _path(template: str) -> str:
    """`/v1/{name=shelves/*/books/*}` is `/v1/shelves/{shelf}/books/{book}`."""

    def spelled(found: re.Match[str]) -> str:
        segments, name = list[str](), found[1].rpartition(".")[2]
        for part in (found[2] or "*").split("/"):
            is_word = not part.startswith("*")
            segments.append(part if is_word else f"{{{part[1:]}{name}}}")
            name = singular(part) if is_word else name
        return "/".join(segments)

    return _VARIABLE.sub(spelled, template)


@rules.decorator(f"{_NEST}.(GrpcMethod|GrpcStreamMethod|GrpcStreamCall)")
def _nest(use: Use) -> Iterator[Claim]:
    """The names of the class and the method stand in for those that are left out."""
    service = use.call.arg(0).literal or (use.cls.word if use.cls else "")
    method = plain(use.call.arg(1).literal or use.subject.word)
    for rpc in Declared(use).named(service, ""):
        if plain(rpc.method) == method:
            yield from _handled(use, rpc, use.subject.place, is_registered=True)
