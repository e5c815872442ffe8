"""Clients that are generated from OpenAPI, with their own code for sending."""

from __future__ import annotations

from collections.abc import Iterator

from trimmrog.graph.frameworks.claims import (
    Claim,
)
from trimmrog.graph.frameworks.clients import requests
from trimmrog.graph.frameworks.javascript import code
from trimmrog.graph.frameworks.reading.own import Own
from trimmrog.graph.frameworks.reading.terms import (
    ABSENT,
    Term,
)
from trimmrog.graph.frameworks.routers import (
    VERBS,
    method_of,
)
from trimmrog.graph.frameworks.rules import Rules
from trimmrog.graph.frameworks.use import Use

rules = Rules()


@rules.file(r"(?:sdk|services)\.gen\.ts")
@rules.file(words="__request BaseHttpRequest RequestParams")
def _sdk(use: Use) -> list[Claim]:
    """hey-api's openapi-ts, openapi-typescript-codegen and swagger-typescript-api."""
    return code.each_call(use, use.file, f"{VERBS}|(__)?request", _described)


def _described(use: Use) -> Iterator[Claim]:
    call = use.call
    options, named = call.arg(-1), method_of(call.written.rpartition(".")[2])
    if type(options) is Own and options.is_record and (url := _url_in(options)):
        base = call.arg(0).get("BASE") if call.arg(1) else ABSENT
        method = named if named != "ANY" else options.own("method")
        yield from requests(use, method, url, base if code.is_text(base) else "")


def _url_in(options: Own) -> Term:
    return options.own("url") or options.own("path")


@rules.file(r"apis/\w+Api\.ts", words="runtime")
def _typescript_fetch(use: Use) -> list[Claim]:
    """OpenAPI Generator's `typescript-fetch`."""

    def described(options: Own) -> Iterator[Claim]:
        if options.outer and options.slot("method") and options.slot("headers"):
            sender = Use(ABSENT, options.outer.header, use.where, options.outer)
            yield from requests(sender, options.own("method"), options.own("path"))

    return use.each(code.objects(use.file, "path"), described)


@rules.file(words="DUMMY_BASE_URL")
def _typescript_axios(use: Use) -> list[Claim]:
    """OpenAPI Generator's `typescript-axios`."""

    def described(inner: Use) -> Iterator[Claim]:
        if method := inner.subject.own("localVarRequestOptions").get("method"):
            yield from requests(inner, method, inner.call.arg(0))

    return code.each_call(use, use.file, "URL", described)
