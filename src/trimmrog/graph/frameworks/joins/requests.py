"""Which entry each request asks for."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import cache
from typing import NamedTuple

from trimmrog.graph.application import Entry, Place, Requester, Service
from trimmrog.graph.frameworks.claims import BY_NAME, GAP, Link, Request
from trimmrog.graph.frameworks.joins import paths
from trimmrog.graph.frameworks.joins.offers import nearest
from trimmrog.graph.frameworks.joins.routes import Served
from trimmrog.graph.model import FRAMEWORK, LINK

MAX_RIVALS = 3
"""Paths that fit a request equally well, for it to lead to any. Behind a gap, handlers."""
MIN_FITTING = 3
"""A named host is taken to serve this repository if so many of its URLs, and most, fit routes."""

_HOST = re.compile(rf"(?:[\w+{GAP}]+:)?//(?:[^/@]*@)?([^/]*)")
_LOCAL = re.compile(r"(?:localhost|127\.0\.0\.1|0\.0\.0\.0|\[::1\]|[\w-]+|.*\.(?:test|local))")
_HOLE = re.compile(rf"\{{[^{{}}]*\}}|{GAP}")

_Answer = tuple[list[int], bool]


class _Url(NamedTuple):
    host: str
    """Empty for this machine, or none."""
    segments: tuple[str, ...]
    is_rooted: bool
    """Nothing unknown stands before its segments."""
    has_slash: bool | None
    """At its end, if that is known."""


def _parsed(url: str) -> _Url:
    url = re.split(r"[?#]", url)[0]
    host, is_rooted = "", not url.startswith(GAP)
    if found := _HOST.match(url):
        host, url = found[1].partition(":")[0], url[found.end() :]
        is_rooted = GAP not in host
        host = "" if host == GAP or _LOCAL.fullmatch(host) else host
    has_slash = None if url.endswith(GAP) else url.endswith("/")
    return _Url(host, _segments(url if is_rooted else url.lstrip(GAP)), is_rooted, has_slash)


def _segments(path: str) -> tuple[str, ...]:
    return tuple([part for part in path.split("/") if part not in ("", ".")])


@cache
def _pattern(segment: str) -> re.Pattern[str]:
    return re.compile(".+".join(map(re.escape, _HOLE.split(segment))), re.IGNORECASE)


def _fit(asked: Sequence[str], route: Sequence[str]) -> tuple[int, ...] | None:
    """How well each segment fits: 2 for a word, 1 for a parameter, 0 for all the rest."""
    found: list[int] = []
    for at, wanted in enumerate(route):
        if wanted.startswith("{*"):
            return (*found, 0) if 2 in found else None
        if at == len(asked):
            return None
        given = asked[at]
        if at == len(asked) - 1 and not _HOLE.fullmatch(given):
            given = given.rstrip(GAP)  # What is added to a last word is a query.
        if not _pattern(wanted).fullmatch(given):
            return None
        found.append(2 if _HOLE.sub("", wanted) else 1)
    return tuple(found) if len(asked) == len(route) else None


def _known(route: Sequence[str]) -> tuple[int, bool]:
    """Of routes that fit alike, that with more letters wins, and then that with no gap."""
    path = "/".join(route)
    return len(_HOLE.sub("", path)), GAP not in path


def _shortened(route: tuple[str, ...]) -> tuple[str, ...]:
    """Without its last parameter, which may be a segment or the end of one."""
    return _segments("/".join(route).rpartition("{")[0])


def _best(fits: dict[int, tuple[int, ...] | None]) -> list[int]:
    best = max(filter(None, fits.values()), default=())
    return [at for at, how in fits.items() if how == best]


class _Routes:
    def __init__(self, served: Sequence[Served]) -> None:
        self._served = served
        self._named: dict[tuple[str, str], list[int]] = defaultdict(list)
        self._by_word: dict[str, list[int]] = defaultdict(list)
        self._by_path: dict[str, list[int]] = defaultdict(list)
        self._segments = [_segments(each.path.lstrip(GAP)) for each in served]
        for at, each in enumerate(served):
            for name in each.names:
                self._named[each.route.kind, name].append(at)
                if each.route.kind == "http" and (dot := name.rfind(".")) > 0:
                    self._named["http", name[dot:]].append(at)  # `.index`, in whichever namespace.
            if each.route.kind == "http":
                self._by_path[each.path].append(at)
                words = [part.lower() for part in self._segments[at] if not _HOLE.search(part)]
                self._by_word[words[-1] if words else ""].append(at)

    def asked_by(self, request: Request) -> tuple[list[int], bool]:
        """The routes that fit best, and whether that is only likely."""
        if request.url.startswith(BY_NAME):
            name, *more = re.split(
                f"([?#/{GAP}])", request.url[1:] if request.kind == "http" else "", maxsplit=1
            )
            named = self._named.get((request.kind, name or request.url[1:]), [])
            found = [at for at in named if self._takes(at, request.method)]
            if named and not found:  # A name stands for a path, which may have other methods.
                twins = self._by_path[self._served[named[0]].path]
                found = [at for at in twins if self._takes(at, request.method)]
            if request.kind == "http" or request.is_local:
                found = self._nearest(found, request)
            has_rivals = name[:1] == "." and len({self._served[at].names for at in found}) > 1
            return found, "/" in more or has_rivals or (request.is_local and len(found) > 1)
        url = _parsed(request.url)
        words = dict.fromkeys(["", *[part.lower().rstrip(GAP) for part in url.segments]])
        able = [
            a for w in words for a in self._by_word.get(w, ()) if self._takes(a, request.method)
        ]
        found = _best({at: self._whole(url, at, request) for at in able})
        is_exact = bool(found) and url.is_rooted
        if not is_exact:
            longer = _best({at: self._in_part(url, at, request) for at in able})
            if not found or (
                self._ending_alike(url, longer) and not self._ending_alike(url, found)
            ):
                found = longer
        found = self._nearest(self._ending_alike(url, found) or found, request)
        rivals = len({self._served[at].path for at in found})
        if any(GAP in self._served[at].path for at in found):
            routes = [self._served[at].route for at in found]
            rivals = max(rivals, len({each.handler or each.at for each in routes}))
            is_exact = False
        return found if rivals <= MAX_RIVALS else [], not is_exact or bool(url.host) or rivals > 1

    def _ending_alike(self, url: _Url, found: list[int]) -> list[int]:
        return [at for at in found if self._served[at].path.endswith("/") == url.has_slash]

    def _takes(self, at: int, method: str) -> bool:
        return not method or self._served[at].route.method in (method, "ANY")

    def _whole(self, url: _Url, at: int, request: Request) -> tuple[int, ...] | None:
        route = self._segments[at]
        how = _fit(url.segments, route)
        if how is None and self._served[at].route.path.endswith("?}"):
            how = _fit(url.segments, route := _shortened(route))
        is_rooted = url.is_rooted and not self._served[at].path.startswith(GAP)
        if how is None or self._served[at].path.startswith(GAP) or not (is_rooted or 2 in how):
            return None
        return (*how, *_known(route), self._served[at].route.method == request.method)

    def _in_part(self, url: _Url, at: int, request: Request) -> tuple[int, ...] | None:
        """A base URL, a proxy or a mount that is not known stands before the one or the other."""
        asked, route = url.segments, self._segments[at]
        lacking = len(route) - len(asked)
        if lacking <= 0 and self._served[at].path.startswith(GAP):
            how = _fit(asked[-lacking:], route)
        elif lacking > 0 and not request.is_whole and not _HOLE.search("".join(route[:lacking])):
            how = _fit(asked, route[lacking:])
        else:
            return None
        return (*how, -abs(lacking), *_known(route[-len(how) :])) if how and how[0] == 2 else None

    def _nearest(self, found: list[int], request: Request) -> list[int]:
        """Several applications in one repository may have the same route."""
        return nearest(request.at.path, found, lambda at: self._served[at].route.at.path)


def linked(
    served: Sequence[Served], requests: Sequence[Request], is_test: Callable[[str], bool]
) -> tuple[list[Link], list[Entry], list[Service]]:
    routes = _Routes(served)
    told = {(each.at, each.url) for each in requests if each.method}
    requests = [each for each in requests if each.method or (each.at, each.url) not in told]
    answers = {each: routes.asked_by(each) for each in requests}
    answers = _longest(_without_fallbacks(answers))
    hosts = {each: _parsed(each.url).host for each in requests if BY_NAME not in each.url}
    urls = {(host, each.url, bool(answers[each][0])) for each, host in hosts.items() if host}
    counts = Counter((host, fits) for host, _, fits in urls)
    callers: dict[int, list[Requester]] = defaultdict(list)
    services = set()
    for request, (found, likely) in answers.items():
        host = hosts.get(request, "")
        if host and counts[host, True] < max(MIN_FITTING, counts[host, False]):
            found = []
        # The product names a route to redirect to it or to show its URL, and a test to request it.
        is_link = request.kind == "http" and request not in hosts and not is_test(request.at.path)
        is_link = is_link or request.is_link
        if is_test(request.at.path) and len({served[at].route.method for at in found}) > 1:
            likely = likely or not request.method  # It cannot be a test of each of them.
        for at in found:
            callers[at].append(Requester(request.at, likely, LINK if is_link else FRAMEWORK))
        if not found and request in hosts and not (request.is_whole or is_test(request.at.path)):
            url = _parsed(request.url)
            path = "/".join(["" if url.is_rooted else GAP, *url.segments])
            name = paths.shown(f"{request.method} {path or '/'}".strip())
            services.add(Service(paths.shown(host), name, request.at))
    entries = [_entry(each, callers.get(at, [])) for at, each in enumerate(served)]
    return [link for entry in entries for link in _links(entry)], entries, sorted(services)


def _without_fallbacks(answers: dict[Request, _Answer]) -> dict[Request, _Answer]:
    """A base that is unknown or else a fallback is unknown. An empty fallback tells nothing."""
    rests: dict[tuple[Place, str], tuple[str, ...]] = defaultdict(tuple)
    for each in answers:
        if each.url.startswith(GAP) and not each.is_whole:
            rests[each.at, each.method] += (each.url.lstrip(GAP),)
    return {
        each: (found, likely or each.url.endswith(rests[each.at, each.method]))
        for each, (found, likely) in answers.items()
        if each.url not in rests[each.at, each.method]
    }


def _longest(answers: dict[Request, _Answer]) -> dict[Request, _Answer]:
    """A wrapper that adds its base to all but whole URLs gives each path with and without it."""
    fitting: dict[tuple[Place, str], list[str]] = defaultdict(list)
    for each, (found, _) in answers.items():
        fitting[each.at, each.method] += [each.url] * bool(found)
    return {
        each: answer
        for each, answer in answers.items()
        if not each.url.startswith("/")
        or not any(
            url != each.url and url.endswith(each.url) for url in fitting[each.at, each.method]
        )
    }


def _entry(served: Served, callers: list[Requester]) -> Entry:
    route = served.route
    return Entry(
        route.kind,
        (route.handler or route.at).key,
        paths.shown(f"{route.method} {served.path}".strip()),
        route.at.path,
        route.at.line,
        route.handler,
        route.runs,
        served.guards,
        tuple(sorted({each.at: each for each in sorted(callers, reverse=True)}.values())),
        paths.shown(served.names[0]) if served.names and route.kind == "http" else "",
        route.note,
        route.kind == "job" and bool(route.names),
        route.reaches,
    )


def _links(entry: Entry) -> Iterator[Link]:
    """With no handler of the project's, a request still depends on the route's declaration."""
    for target in (entry.handler or Place(entry.file, entry.key), *entry.runs):
        for caller in entry.callers:
            yield Link(caller.at, target, caller.kind, caller.likely)
