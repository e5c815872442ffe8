"""Calls that no longer fit what they call."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Mapping
from functools import cached_property

from trimmrog.graph.facts import Call, Flag, Site
from trimmrog.graph.model import CALLABLE_KINDS, display_name
from trimmrog.graph.resolve.edges import is_written_call
from trimmrog.graph.resolve.values import Scope
from trimmrog.graph.verify.change import Change
from trimmrog.graph.verify.findings import Finding
from trimmrog.graph.verify.signatures import Verdict, judge
from trimmrog.graph.verify.spelling import plain_name, word_of

_Form = tuple[str, int, tuple[str, ...]]


def _form(call: Call) -> _Form:
    """What a call keeps when the code around it is edited."""
    return word_of(plain_name(call)), len(call.args), call.keywords


class Misfits:
    """Judges the calls of one file."""

    def __init__(self, change: Change, path: str) -> None:
        self._change, self._path = change, path

    def is_new(self, site: Site) -> bool:
        is_edited = self._path in self._change.edited
        return is_edited and type(site.use) is Call and _form(site.use) not in self._old_calls

    def site(self, site: Site, scope: Scope) -> Iterator[Finding]:
        change, call, path = self._change, site.use, self._path
        if type(call) is not Call or not is_written_call(site):
            return
        verdict = judge(change.now.resolver, call, scope)
        if verdict is None or not verdict.fault:
            return
        homes = [home for signature in verdict.signatures for home in signature.homes]
        for each in (scope, homes[0]):
            if each.file.language.is_lenient(
                each.file.path, change.text(change.now, each.file.path)
            ):
                return
        earlier = list(self._earlier(call, scope))
        if any(each and each.fault for each in earlier):
            return
        named = [(home.file.path, display_name(home.key)) for home in homes]
        causes = [each for each in named if each in change.reshaped]
        doubt = verdict.doubt
        is_reshaped = any(map(change.reshaped.get, causes))
        if verdict.is_open and not (is_reshaped and any(earlier)):
            return
        if not (is_reshaped or any(earlier)):
            if earlier:
                return
            doubt = doubt or "no earlier call shows that it is read rightly"
        home = homes[0]
        home = home.parent if home.facts.flags & Flag.CONSTRUCTOR and home.parent else home
        name = display_name(home.key) if home.name != "<module>" else plain_name(call)
        files = [file for file, _ in causes] or [
            old.homes[0].file.path for each in earlier if each for old in each.signatures
        ]
        files = [file for file in files if file in change.paths]
        files += [path] * (not earlier or not files)
        reason = f"{name} ({home.file.path}) {verdict.fault}"
        symbol = change.symbols(change.now, homes[0].file.path).get(homes[0].key)
        is_one = symbol and len(verdict.signatures) == 1 and symbol.kind in CALLABLE_KINDS
        signature = symbol.signature if symbol and is_one else ""
        blamed = tuple(dict.fromkeys(files))
        yield Finding(path, site.line, "call", name, reason, blamed, doubt, signature)

    def _earlier(self, call: Call, scope: Scope) -> Iterator[Verdict | None]:
        """How the call, or each like it in a file that has changed, fared before."""
        r, old = self._change.before.resolver, self._change.old_path(self._path)
        alike = self._old_calls.get(_form(call), [])
        for key, each in [pair for pair in alike if pair == (scope.key, call)] or alike:
            if old and (home := r.workspace.scope(old, key)):
                yield judge(r, each, home)

    @cached_property
    def _old_calls(self) -> Mapping[_Form, list[tuple[str, Call]]]:
        found = defaultdict(list)
        old = self._change.old_path(self._path)
        for key, sites in self._change.before.uses(old).sites.items() if old else ():
            for site in filter(is_written_call, sites):
                assert type(site.use) is Call
                found[_form(site.use)].append((key, site.use))
        return found
