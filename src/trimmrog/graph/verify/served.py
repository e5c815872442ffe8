"""Lines that ask a framework for a template, a helper or a provider that is gone."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import cache, partial

from trimmrog.graph.application import Place
from trimmrog.graph.frameworks.claims import Offer, Want
from trimmrog.graph.frameworks.joins import offers
from trimmrog.graph.frameworks.templates.names import helper_of, is_template_key
from trimmrog.graph.model import display_name
from trimmrog.graph.verify import helpers
from trimmrog.graph.verify.change import Change
from trimmrog.graph.verify.findings import LIKELY, Finding


def unserved(change: Change) -> Iterator[Finding]:
    was, now = (
        {c.key for path in change.paths for c in s.claims_of(path, "offers") if type(c) is Offer}
        for s in (change.before, change.now)
    )
    if change.deleted_texts or was - now:
        yield from _offers(change)


def _plain_templates(change: Change, wants: Sequence[Want]) -> Iterator[Offer]:
    """A template with no tags offers nothing, so its path has to tell."""
    for key in sorted({want.key for want in wants if is_template_key(want.key)}):
        tail = f"/{key.rpartition(' ')[2]}"
        paths = [path for path in change.deleted_texts if path.endswith(tail)]
        if paths and not any(path.endswith(tail) for path in change.now.rows):
            yield Offer(key, Place(paths[0]))


def _offers(change: Change) -> Iterator[Finding]:
    claims = change.now.all_claims("offers")
    offered = {claim.key for claim in claims if type(claim) is Offer}
    old = [c for path in change.paths for c in change.before.claims_of(path, "offers")]
    gone = [claim for claim in old if type(claim) is Offer and claim.key not in offered]
    wants = [claim for claim in claims if type(claim) is Want]
    # A line may name fallbacks, or ask several libraries for one helper.
    answered = {(want.at, helper_of(want.key)) for want in wants if want.key in offered}
    wants = [want for want in wants if (want.at, helper_of(want.key)) not in answered]
    gone += _plain_templates(change, wants) if change.deleted_texts else ()
    is_test = change.graph.is_test
    doubt_of = cache(partial(helpers.doubt_of, change))
    keys = {offer.key for offer in gone}
    asking = [want for want in wants if want.key in keys]
    for want, link in [(w, link) for w in asking for link in offers.linked(gone, [w], is_test)]:
        at, home, name = link.at, link.target.path, display_name(link.target.key)
        if not link.target.key and home not in change.now.rows:
            doubt = LIKELY * link.likely
            yield Finding(at.path, at.line, "gone", home, f"{home} is gone", (home,), doubt)
        elif link.target.key and not helpers.is_still_offered(want.key, link.target, claims):
            is_there = link.target.key in change.symbols(change.now, home)
            reason = (
                f"{name} ({home}) is not offered any more"
                if is_there
                else f"{name} is gone from {home}"
            )
            doubt = LIKELY if link.likely else doubt_of(want.key, link.target)
            yield Finding(at.path, at.line, "gone", name, reason, (home,), doubt)
