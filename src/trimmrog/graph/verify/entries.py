"""The entries that a change has removed or renamed, and the lines that still ask for them."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property

from trimmrog.graph.application import UNKNOWN_PART, Entry, Place, Requester
from trimmrog.graph.frameworks.claims import BY_NAME, GAP, Claim, Mount, Procedure, Request, Route
from trimmrog.graph.frameworks.joins import JOINS
from trimmrog.graph.verify.change import Change
from trimmrog.graph.verify.findings import LIKELY, Finding

LINES_OF_A_CHECK = 4
"""How far below a test's request it may say that it expects no such route."""
LINES_OF_A_CALL = 3
"""Among how many lines from a request's first the name that it asks for may stand."""
_EXPECTS_NONE = re.compile(r"(?i)\b40[45]\b|_40[45]_|not_?found|not_?allowed|NoReverseMatch")
_SEVERAL_WORDS = re.compile(r"[\w-]+[:._-][\w:.-]+")
_QUOTED = re.compile(r"""(?<=["'`])[\w:.-]+(?=["'`])""")


def _declared(claims: Iterable[Claim]) -> Counter[tuple[object, ...]]:
    """What some claims serve, apart from its lines. Each begins with the type of its claim."""
    found: Counter[tuple[object, ...]] = Counter()
    for c in claims:
        if type(c) is Route:
            found[Route, c.kind, c.method, c.path, c.names, *_under(c)] += 1
        elif type(c) is Mount:
            found[Mount, c.child, c.prefix, c.namespace, *_under(c)] += 1
        elif type(c) is Procedure:
            found[Procedure, c.name, c.method, c.path] += 1
    return found


def _spelling(claim: Claim) -> list[str]:
    """The texts that it was read from."""
    if type(claim) is Route:
        return [claim.path, *claim.names, *[layer.prefix for layer in claim.on]]
    if type(claim) is Mount:
        return [claim.prefix, claim.namespace, *[layer.prefix for layer in claim.on]]
    return []


def _under(claim: Route | Mount) -> list[tuple[str, str, str]]:
    return [(layer.id, layer.prefix, layer.namespace) for layer in claim.on]


class Entries:
    """Today's requests, joined with today's routes and with those that were."""

    def __init__(self, change: Change) -> None:
        self._change = change

    @cached_property
    def _old(self) -> dict[str, list[Claim]]:
        """The former claims of the files that may claim otherwise now.

        Those need not have changed: a router may take its routes, or its prefix, from elsewhere.
        """
        change = self._change
        readers = change.now.framed_readers(change.reads)
        serving = [path for path in readers if _declared(change.now.claims_of(path, "entries"))]
        paths = sorted({*change.paths, *change.declarers(), *serving})
        return {path: change.before.claims_of(path, "entries", afresh=True) for path in paths}

    @cached_property
    def _losers(self) -> list[str]:
        """The files that have lost a route, or put some under another prefix."""
        found = []
        for path, old in self._old.items():
            was, now = _declared(old), _declared(self._change.now.claims_of(path, "entries"))
            if was - now or any(each[0] is Mount for each in now - was):
                found.append(path)
        return found

    @cached_property
    def _claims(self) -> list[Claim]:
        return self._change.now.all_claims("entries") if self._losers else []

    @cached_property
    def _asking(self) -> dict[Place, Request]:
        return {claim.at: claim for claim in self._claims if type(claim) is Request}

    @cached_property
    def _now(self) -> Sequence[Entry]:
        return JOINS["entries"](self._claims, self._change.graph.is_test).entries

    @cached_property
    def _before(self) -> Sequence[Entry]:
        old = self._change.now.all_claims("entries", self._old) if self._losers else []
        claims = [claim for claim in old if type(claim) is not Request]
        claims += [claim for claim in self._claims if type(claim) is Request]
        return JOINS["entries"](claims, self._change.graph.is_test).entries

    def lost(self) -> list[Entry]:
        """As they were. Several applications may each have one of a name."""
        was, now = (Counter((e.kind, e.name) for e in each) for each in (self._before, self._now))
        fewer, kept = was - now, {(e.kind, e.name, e.file) for e in self._now}
        gone = (e for e in self._before if (e.kind, e.name) in fewer)
        return [e for e in gone if (e.kind, e.name, e.file) not in kept]

    def unserved(self) -> Iterator[Finding]:
        answers: dict[Place, list[tuple[Entry, Requester]]] = defaultdict(list)
        for entry in self._now:
            for caller in entry.callers:
                answers[caller.at].append((entry, caller))
        asked = {(entry.name, caller.at) for entry in self._before for caller in entry.callers}
        for entry in self._before:
            for caller in entry.callers:
                others = answers[caller.at]
                if not self._expects_none(caller.at) and not any(
                    (other.name, caller.at) in asked or self._takes_over(other, now, caller)
                    for other, now in others
                ):
                    yield self._finding(entry, caller, others[0][0] if others else None)
        yield from self._named_in_strings()

    @cached_property
    def _known(self) -> set[str]:
        return {entry.name for entry in self._before}

    def _takes_over(self, entry: Entry, now: Requester, was: Requester) -> bool:
        """A URL that falls to a route that was there all along, or to a guess, has lost its own."""
        if self._asking[now.at].url.startswith(BY_NAME):
            return True
        return entry.name not in self._known and now.likely <= was.likely

    def _finding(self, entry: Entry, caller: Requester, other: Entry | None) -> Finding:
        at, request = caller.at, self._asking[caller.at]
        is_named = entry.kind == "http" and request.url.startswith(BY_NAME)
        name = re.split(f"[?#/{GAP}]", request.url[1:])[0] if is_named else ""
        if caller.likely:
            doubt = LIKELY
        elif other:
            doubt = f"{other.name} may serve it now"
        elif entry.kind != "http" and not request.is_local:
            doubt = "a library or another program may serve it"
        elif self._is_vague:
            doubt = "the path of a new route is not known"
        else:
            home = self._still_spelled(entry, name)
            doubt = home and f"{home} may serve it in a way that is not read"
        return self._gone(entry, name, at, doubt)

    def _gone(self, entry: Entry, name: str, at: Place, doubt: str) -> Finding:
        what = f"the route {name} ({entry.name})" if name else f"the route {entry.name}"
        what = what if entry.kind == "http" else f"{entry.kind} {entry.name}"
        reason, changed = f"{what} is gone from {self._home(entry)}", self._change.paths
        causes = [entry.file] if entry.file in changed else self._changed_losers or self._read
        return Finding(at.path, at.line, "gone", name or entry.name, reason, (*causes,), doubt)

    def _home(self, entry: Entry) -> str:
        """The file to look at: its own, unless only the one that mounts it has changed."""
        is_mounted = entry.file not in self._change.paths and len(self._changed_losers) == 1
        return self._changed_losers[0] if is_mounted else entry.file

    @cached_property
    def _read(self) -> list[str]:
        """The changed files that may have made others lose routes: tests make none."""
        return [path for path in self._change.paths if not self._change.graph.is_test(path)]

    @cached_property
    def _changed_losers(self) -> list[str]:
        return [path for path in self._losers if path in self._change.paths]

    @cached_property
    def _is_vague(self) -> bool:
        return any(UNKNOWN_PART in e.name + e.alias for e in self._now if e.name not in self._known)

    def _expects_none(self, at: Place) -> bool:
        if not self._change.graph.is_test(at.path):
            return False
        lines = self._change.text(self._change.now, at.path).split("\n")
        around = lines[max(at.line - 2, 0) : at.line + LINES_OF_A_CHECK]
        return bool(_EXPECTS_NONE.search("\n".join(around)))

    def _still_spelled(self, entry: Entry, name: str) -> str:
        """A file whose text may declare a route that its claims have lost."""
        change = self._change

        def growth(pattern: str, paths: Iterable[str]) -> int:
            sides = ((change.now, 1), (change.before, -1))
            return sum(
                n * len(re.findall(pattern, change.text(s, p))) for p in paths for s, n in sides
            )

        askers = {at.path for at in self._asking}
        if entry.kind != "http":  # Its name is made of keys, which a spread may bring back.
            paths = [p for p in change.paths if p not in askers or p in (entry.file, *self._losers)]
            keys = [rf"(?<![\w./]){re.escape(key)}\b" for key in entry.name.split(".")]
            is_cut = any(growth(key, paths) < 0 for key in keys)
            return "" if is_cut and growth(r"\.\.\.\w", paths) <= 0 else self._home(entry)
        if entry.file not in change.paths and not self._changed_losers:
            same = (entry.file, entry.line, entry.handler)
            if not any((each.file, each.line, each.handler) == same for each in self._now):
                return entry.file
        words = re.findall(r"(?<=/)[\w.-]+(?=/|$)", entry.name)
        word = name.rpartition(":")[2] or "".join(words[-1:])
        spelled = rf"""["'`/]{re.escape(word)}["'`/]"""
        for path in sorted(change.edited.keys() - askers) if word else ():
            is_read = word in repr([*map(_spelling, change.now.claims_of(path, "entries"))])
            is_there = not is_read and re.search(spelled, change.text(change.now, path))
            if is_there and growth(spelled, [path]) >= 0:
                return path
        return ""

    def _named_in_strings(self) -> Iterator[Finding]:
        """A route's name may reach the framework in a way that is not followed."""
        kept = {entry.alias for entry in self._now}
        kept.update(name for each in self._claims if type(each) is Route for name in each.names)
        lost = {e.alias: e for e in self._before if _SEVERAL_WORDS.fullmatch(e.alias)}
        names = lost.keys() - kept
        urls = {(at.path, at.line): each.url for at, each in self._asking.items()}
        for path, number, line in self._change.lines_with(*names) if names else ():
            at = Place(path, "", number)
            read = "".join(urls.get((path, number - n), "") for n in range(LINES_OF_A_CALL))
            for name in names.intersection(_QUOTED.findall(line)):
                if name not in read and not self._expects_none(at):
                    yield self._gone(lost[name], name, at, "this string may mean something else")
