"""Putting the claims of all files together. A join reads nothing else, and feeds nothing back."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import NamedTuple

from trimmrog.graph.application import Entry, Model, Service
from trimmrog.graph.frameworks.claims import Claim, Link, Offer, Procedure, Request, Want
from trimmrog.graph.frameworks.joins import models, offers, procedures, requests, routes

IsTest = Callable[[str], bool]


class Joined(NamedTuple):
    links: Sequence[Link]
    entries: Sequence[Entry] = ()
    listed: Sequence[Model] | Sequence[Service] = ()


def _entries(claims: Sequence[Claim], is_test: IsTest) -> Joined:
    asked = [claim for claim in claims if type(claim) is Request]
    claims = [*claims, *procedures.routes([c for c in claims if type(c) is Procedure])]
    return Joined(*requests.linked(routes.served(claims), asked, is_test))


def _offers(claims: Sequence[Claim], is_test: IsTest) -> Joined:
    found = models.stored(claims, is_test)
    offered = [claim for claim in claims if type(claim) is Offer] + models.offered(found)
    wanted = [claim for claim in claims if type(claim) is Want]
    known = [claim for claim in claims if type(claim) is Link]
    return Joined([*known, *offers.linked(offered, wanted, is_test)], (), found)


JOINS = {"entries": _entries, "offers": _offers}
"""By the topic of their claims."""
