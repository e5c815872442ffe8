"""What a change has left broken. Only exact knowledge counts as that, and the rest is a note."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain
from pathlib import Path
from typing import TypeVar

from trimmrog.graph import languages
from trimmrog.graph.facts import TOP, Call, Site
from trimmrog.graph.index.graph import Graph
from trimmrog.graph.index.resolving import ODD_FACTS, must_stop
from trimmrog.graph.index.states import state_of
from trimmrog.graph.resolve.reads import TooDeep
from trimmrog.graph.verify import columns, guards, handlers, helpers, implementers, literals, served
from trimmrog.graph.verify.calls import Misfits
from trimmrog.graph.verify.change import Change
from trimmrog.graph.verify.entries import Entries
from trimmrog.graph.verify.findings import Finding, Report
from trimmrog.graph.verify.gone import Gone, Target
from trimmrog.graph.verify.spelling import plain_name, word_of
from trimmrog.repo import git
from trimmrog.repo.diff import FileChange, changed_files
from trimmrog.repo.settings import Settings
from trimmrog.repo.sources import Commit, Source
from trimmrog.system.workers import heavy_work

__all__ = ["Finding", "Report", "compare", "paths_of", "verify"]

T = TypeVar("T")


def verify(
    root: Path,
    settings: Settings,
    source: Source,
    graph: Graph,
    base: str | None,
    files: Sequence[FileChange] | None = None,
) -> Report:
    """What is broken in a source, and was not in the commit `base`.

    The graph must be up to date with the source, and its index locked. With no base, as before the
    first commit, nothing can have been broken. `files` saves finding again those that differ.
    """
    if files is None:
        files = _differing(root, source, base) if base else []
    if not base or not any(map(languages.is_listed, paths_of(files))):
        return Report([], [])
    with Commit(root, base, paths_of(files)) as commit:
        return compare(root, settings, source, graph, commit, files)


def compare(
    root: Path,
    settings: Settings,
    source: Source,
    graph: Graph,
    old: Source,
    files: Sequence[FileChange],
) -> Report:
    """Likewise for any earlier state, of which only the files that differ are read."""
    paths = paths_of(files)
    with heavy_work(), state_of(source, graph) as now:
        # A file that git now ignores, or that is no longer read, has lost nothing that is known.
        if not isinstance(source, Commit):
            paths -= {path for path in paths - now.rows.keys() if _is_ignored(root, path)}
        paths -= {path for path in paths & now.rows.keys() if now.rows[path].skipped}
        change = Change(graph, now, files, now.versions(old, paths, settings.exclude))
        unread = list(_unread(change))
        entries, halves = Entries(change), {each.file for each in unread}
        report = _report([*_findings(change, entries, halves), *unread])
        return report._replace(lost=[e for e in _tried(entries.lost) if e.file not in halves])


def paths_of(files: Sequence[FileChange]) -> set[str]:
    return {path for file in files for path in (file.path, file.old_path) if path}


def _is_ignored(root: Path, unlisted: str) -> bool:
    return languages.is_listed(unlisted) and os.path.lexists(root / unlisted)


def _differing(root: Path, source: Source, base: str) -> list[FileChange]:
    if not isinstance(source, Commit):
        return changed_files(root, base)
    return [
        FileChange(path, "deleted" if code == "D" else "modified", None if code == "A" else old)
        for code, old, path in git.changed_paths(root, "diff-tree", "-r", base, source.commit)
    ]


def _unread(change: Change) -> Iterator[Finding]:
    """The changed files that were read in full before, or are new, and are not now."""
    unread = change.graph.unread()
    for path in change.old_paths:
        old, reason = change.old_path(path), ""
        if change.graph.outline(path).partial and not (old and change.before.outline(old).partial):
            reason = f"{path} does not parse"
        elif path in unread and unread[path] != "unsupported":
            reason = f"{path} is not read ({unread[path]})"
        if reason:
            doubt = "what it defines and uses cannot be checked in full"
            yield Finding(path, 1, "unread", path, reason, (path,), doubt)


def _findings(change: Change, entries: Entries, unread: set[str]) -> Iterator[Finding]:
    dropped = _tried(columns.dropped, change)
    fields = {each.target for each in dropped if each.target}
    found = [list(_in_file(change, path, words, fields)) for path, words in change.suspects()]
    found += [_tried(columns.uses, change, dropped), _tried(helpers.misfits, change)]
    found += [_tried(handlers.unhandled, change, path) for path in change.declarers()]
    found += [_tried(implementers.unimplemented, change, c) for c in implementers.suspects(change)]
    required = literals.newly_required(change)
    found += [
        _tried(literals.unfilled, change, required, p) for p in literals.suspects(change, required)
    ]
    for each in chain(*found, _tried(entries.unserved), _tried(served.unserved, change)):
        if unread.intersection([each.file, *each.causes]):
            continue  # Half-written code tells nothing.
        if not guards.is_expected(change.text(change.now, each.file).split("\n"), each.line):
            yield each


def _in_file(
    change: Change, path: str, words: set[str] | None, fields: set[Target]
) -> Iterator[Finding]:
    workspace, uses = change.now.resolver.workspace, change.now.uses(path)
    top = workspace.scope(path, TOP)
    assert top
    for state in (change.now, change.before, change.restored):
        state.resolver.workspace.memory.begin_file()
    gone, misfits = Gone(change, path, fields), Misfits(change, path)
    for statement in uses.imports if change.deleted else ():
        yield from _tried(gone.imports, statement)
    for key, sites in uses.sites.items():
        for site in sites:
            if is_suspect := words is None or _names_any(site, words):
                yield from _tried(gone.site, site, top.file.scope(key))
            if is_suspect or misfits.is_new(site):
                yield from _tried(misfits.site, site, top.file.scope(key))


def _names_any(site: Site, words: set[str]) -> bool:
    """A call of `super`, or of what has no name, may be of anything."""
    name = plain_name(site.use)
    return word_of(name) in words if name else type(site.use) is Call


def _tried(check: Callable[..., Iterable[T]], *args: object) -> list[T]:
    try:
        return list(check(*args))
    except (TooDeep, RecursionError):
        return []
    except ODD_FACTS as error:
        if must_stop(error):
            raise
        return []


def _report(found: Iterable[Finding]) -> Report:
    """A line is told of once for each symbol, and gets no note if it is surely broken."""
    best: dict[tuple[str, int, str], Finding] = {}
    for each in sorted(found, key=lambda f: (f.file, f.line, bool(f.doubt), f.reason)):
        best.setdefault((each.file, each.line, each.symbol), each)
    broken = [each for each in best.values() if not each.doubt]
    lines = {each[:2] for each in broken}
    return Report(broken, [each for each in best.values() if each[:2] not in lines])
