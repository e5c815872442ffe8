"""`trimmrog analyze`, and the part of it that `init` shares."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping
from dataclasses import asdict, dataclass
from pathlib import Path

import click

from trimmrog.cli.common import json_option, path_argument, print_json, say, warn_of
from trimmrog.cli.progress import progress_bar
from trimmrog.errors import TrimmrogError
from trimmrog.graph.index import Index
from trimmrog.graph.index.scan import has_source
from trimmrog.graph.languages import SUFFIXES
from trimmrog.lessons.ties.following import follow
from trimmrog.repo import STATE_FOLDER, git
from trimmrog.repo.discover import find_root
from trimmrog.repo.settings import Settings, load_settings
from trimmrog.repo.sources import WorkTree
from trimmrog.repo.state import state_folder
from trimmrog.shards.ignore import source_suffixes
from trimmrog.shards.layouts import MIRROR
from trimmrog.shards.writer import ShardReport, refresh_shards
from trimmrog.text import counted, listed


@dataclass(frozen=True)
class Analysis:
    """The fields of `analyze --json`."""

    root: Path
    layout: str
    files: int
    languages: dict[str, int]
    calls: int
    unresolved: int
    skipped: dict[str, int]
    shards: ShardReport
    partial: list[str]
    unread: dict[str, str]
    """The project's own files among the skipped, each with its reason."""


@click.command("analyze")
@path_argument
@json_option
def command(path: Path, as_json: bool) -> None:
    """Bring the graph and shards up to date.

    PATH is any folder of the repository, not a filter: all of it is mapped.
    To leave files out, use `trimmrog config exclude`.
    """
    root = find_root(path)
    settings = load_settings(root)
    require_commit(root)
    is_new = not (root / STATE_FOLDER).exists()  # Otherwise there may be shards to remove first.
    if is_new and not has_source(WorkTree(root)):
        raise _nothing_to_map(root, {})
    with Index(state_folder(root), is_shared=True) as index, index.locked():
        analysis = analyze(root, index, settings)
    if as_json:
        print_json(asdict(analysis))
    else:
        describe(analysis)
    if analysis.shards.failed:
        raise click.exceptions.Exit(1)


def require_commit(root: Path) -> None:
    if git.commit_id(root) is None:
        raise TrimmrogError(f"{root} has no commit yet. Commit your files, then try again.")


def supported_suffixes(root: Path) -> set[str]:
    """Return the usual suffixes that the repository uses. Raises if it has no source file."""
    suffixes = source_suffixes(WorkTree(root).paths())
    if not suffixes and not has_source(WorkTree(root)):
        raise _nothing_to_map(root, {})
    return suffixes


def analyze(root: Path, index: Index, settings: Settings) -> Analysis:
    """Refresh everything, with a progress bar. The caller holds the index's lock."""
    with progress_bar() as progress:
        shards = refresh_shards(root, index, settings, thorough=True, progress=progress)
    graph = index.graph
    follow(root, graph)
    skipped: dict[str, int] = dict(sorted(Counter(graph.skipped().values()).items()))
    if not graph.files:
        raise _nothing_to_map(root, skipped)
    languages = dict(Counter(file.language for file in graph.files.values()).most_common())
    calls, unresolved = graph.call_total(), graph.unresolved_total()
    partial = graph.partly_parsed()
    return Analysis(
        root,
        settings.layout,
        len(graph.files),
        languages,
        calls,
        unresolved,
        skipped,
        shards,
        partial,
        dict(graph.unread()),
    )


def describe(analysis: Analysis) -> None:
    shards = analysis.shards
    say(
        f"Mapped {counted(analysis.files, 'file')} ({_tally(analysis.languages)}):"
        f" {counted(analysis.calls, 'call')} resolved, {analysis.unresolved:,} unresolved."
    )
    if skipped := analysis.skipped:
        say(f"Skipped {counted(sum(skipped.values()), 'file')}: {_tally(skipped)}.")
    for why in sorted(set(analysis.unread.values())):
        say(f"  {why}: {listed([path for path, its in analysis.unread.items() if its == why])}")
    if partial := analysis.partial:
        say(f"{counted(len(partial), 'file')} parsed only in part: {listed(partial)}.")
    say(
        f"{counted(shards.total, 'shard')} in the {analysis.layout} layout:"
        f" {shards.written:,} written, {shards.removed:,} removed."
    )
    if shards.mirrored and analysis.layout != "mirror":
        say(f"{shards.mirrored:,} of them may not sit beside their source, and are in {MIRROR}")
    warn_of([f"{p}: {why}, so that shard is in {MIRROR}" for p, why in shards.displaced.items()])
    warn_of([f"{path} was not written: {why}" for path, why in shards.failed.items()])
    warn_of(shards.notices)


def _tally(counts: Mapping[str, int]) -> str:
    return ", ".join(f"{number:,} {name}" for name, number in counts.items())


def _nothing_to_map(root: Path, skipped: Mapping[str, int]) -> TrimmrogError:
    if skipped := {why: number for why, number in skipped.items() if why != "unsupported"}:
        return TrimmrogError(
            f"Every supported file in {root} was skipped: {_tally(skipped)}."
            " Check `trimmrog config exclude`; the pattern `!vendor/` brings in a vendored folder."
        )
    return TrimmrogError(
        f"{root} has no supported file. trimmrog reads {' '.join(sorted(SUFFIXES))}"
        " files that git does not ignore."
    )
