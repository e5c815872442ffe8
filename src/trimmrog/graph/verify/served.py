"""Lines that ask a framework for a route, a template or a provider that is gone."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from functools import cache, partial

from trimmrog.graph.application import Entry, Place
from trimmrog.graph.frameworks.claims import BY_NAME, GAP, Claim, Mount, Offer, Request, Route, Want
from trimmrog.graph.frameworks.joins import JOINS, offers
from trimmrog.graph.frameworks.templates.names import helper_of, is_template_key
from trimmrog.graph.index.states import State
from trimmrog.graph.model import display_name
from trimmrog.graph.verify import helpers
from trimmrog.graph.verify.change import Change
from trimmrog.graph.verify.findings import LIKELY, Finding

LINES_OF_A_CHECK = 4
"""How far below a test's request it may say that it expects no such route."""
_EXPECTS_NONE = re.compile(r"(?i)\b40[45]\b|_40[45]_|not_?found|not_?allowed|NoReverseMatch")


def _declared(state: State, paths: Sequence[str], topic: str) -> set[object]:
    """What some files serve and offer, apart from its lines."""
    found: set[object] = set()
    for claim in (claim for path in paths for claim in state.claims_of(path, topic)):
        if type(claim) is Offer:
            found.add(claim.key)
        elif type(claim) is Route:
            found.add((claim.method, claim.path, claim.names, *[each.prefix for each in claim.on]))
        elif type(claim) is Mount:
            found.add((claim.child, claim.prefix, claim.namespace, *[o.prefix for o in claim.on]))
    return found


def _has_lost(change: Change, topic: str) -> bool:
    was, now = (_declared(state, change.paths, topic) for state in (change.before, change.now))
    return bool(was - now)


def unserved(change: Change) -> Iterator[Finding]:
    if _has_lost(change, "entries"):
        yield from _routes(change)
    if change.deleted_texts or _has_lost(change, "offers"):
        yield from _offers(change)


def _is_test(change: Change, path: str) -> bool:
    return path in change.graph.files and change.graph.files[path].test


def _routes(change: Change) -> Iterator[Finding]:
    """Today's requests, joined with today's routes and with those that were."""
    claims = change.now.all_claims("entries")
    requests = [claim for claim in claims if type(claim) is Request]
    old = [claim for claim in change.before.all_claims("entries") if type(claim) is not Request]
    now, before = (_entries(change, each) for each in (claims, [*old, *requests]))
    answered = {caller.at for entry in now for caller in entry.callers}
    known = {entry.name for entry in before}
    is_vague = any("{?}" in entry.name + entry.alias and entry.name not in known for entry in now)
    asking = {each.at: each for each in requests}
    for entry in before:
        for caller in (each for each in entry.callers if each.at not in answered):
            at, url = caller.at, asking[caller.at].url
            name = re.split(f"[?#/{GAP}]", url[1:])[0] if url.startswith(BY_NAME) else ""
            doubt = ""
            if caller.likely or entry.kind != "http":
                doubt = LIKELY
            elif is_vague:
                doubt = "the path of a new route is not known"
            elif _expects_none(change, at):
                continue
            elif home := _still_spelled(change, entry, name, {each.path for each in asking}):
                doubt = f"{home} may serve it in a way that is not read"
            what = f"the route {name} ({entry.name})" if name else f"the route {entry.name}"
            causes = (entry.file,) if entry.file in change.paths else _declaring(change)
            reason = f"{what if entry.kind == 'http' else entry.name} is gone from {entry.file}"
            yield Finding(at.path, at.line, "gone", name or entry.name, reason, causes, doubt)


def _entries(change: Change, claims: Sequence[Claim]) -> Sequence[Entry]:
    return JOINS["entries"](claims, lambda path: _is_test(change, path)).entries


def _declaring(change: Change) -> tuple[str, ...]:
    return tuple(path for path in change.paths if _declared(change.before, [path], "entries"))


def _expects_none(change: Change, at: Place) -> bool:
    lines = change.text(change.now, at.path).split("\n")
    around = "\n".join(lines[max(at.line - 2, 0) : at.line + LINES_OF_A_CHECK])
    return _is_test(change, at.path) and bool(_EXPECTS_NONE.search(around))


def _still_spelled(change: Change, entry: Entry, name: str, askers: set[str]) -> str:
    """A changed file that spells a route's name or last word anew, and declares no route by it."""
    words = re.findall(r"(?<=/)[\w.-]+(?=/|$)", entry.name)
    if not (word := name.rpartition(":")[2] or "".join(words[-1:])):
        return ""
    spelled = re.compile(rf"""["'`/]{re.escape(word)}["'`/]""")
    for path in sorted(change.edited.keys() - askers):
        if word not in repr(_declared(change.now, [path], "entries")):
            before, now = (
                len(spelled.findall(change.text(s, path))) for s in (change.before, change.now)
            )
            if now and now >= before:
                return path
    return ""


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
    is_test = partial(_is_test, change)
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
