"""The routes that Django's code asks for by name."""

from __future__ import annotations

from collections.abc import Iterator

from trimmrog.graph.frameworks.claims import BY_NAME, Claim
from trimmrog.graph.frameworks.clients import requests, url_of
from trimmrog.graph.frameworks.reading.terms import Term
from trimmrog.graph.frameworks.rules import Rules
from trimmrog.graph.frameworks.use import Use

REVERSE = "(django.(urls(.base)?|core.urlresolvers|shortcuts)|rest_framework.reverse)"
REVERSE += ".(reverse|reverse_lazy|resolve_url)"

rules = Rules()


@rules.means(REVERSE)
def _url(call: Term) -> Term:
    name = call.arg(0, "viewname", "to")
    return name if name.text.startswith(("/", BY_NAME)) else url_of(name)


@rules.call(REVERSE)
def _named(use: Use) -> Iterator[Claim]:
    """A test only compares the URLs that it does not hand to its client."""
    if not use.is_test:
        yield from requests(use, "", _url(use.call), is_whole=True)


@rules.call("django.shortcuts.redirect")
def _redirect(use: Use) -> Iterator[Claim]:
    yield from requests(use, "GET", _url(use.call), is_whole=True)


@rules.call("django.http(.response)?.(HttpResponseRedirect|HttpResponsePermanentRedirect)")
def _response(use: Use) -> Iterator[Claim]:
    url = use.call.arg(0, "redirect_to")
    if url.text.startswith(("/", BY_NAME)):
        yield from requests(use, "GET", url, is_whole=True)
