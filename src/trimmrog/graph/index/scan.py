"""Finding which files differ from what the index holds. Nothing is parsed here."""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

from trimmrog.graph import languages
from trimmrog.graph.index import selection
from trimmrog.graph.index.schema import Row
from trimmrog.repo.sources import Source


class Scan(NamedTuple):
    changed: dict[str, Row]
    """New files, and those whose bytes or reason for being skipped differ."""
    restamped: dict[str, Row]
    removed: list[str]


def scan(
    source: Source,
    known: Mapping[str, Row],
    exclude: Sequence[str],
    only: Collection[str] | None,
) -> Scan:
    """Compare a source with the index: all of it, or `only` some files that it would list."""
    chosen = selection.Selection(exclude)
    found = Scan({}, {}, [])
    seen = set()
    for path in source.paths() if only is None else only:
        if path not in known and not languages.is_listed(path):
            continue
        # SQLite cannot hold a name that is not UTF-8.
        name = path if path.isascii() else path.encode(errors="backslashreplace").decode()
        before = known.get(name)
        row = _look(source, path, before, chosen) if name == path else Row("", "", "misnamed")
        # Most JSON is no manifest, so only a fault is worth a word.
        if row is None or (row.skipped not in ("", "unreadable") and languages.is_manifest(path)):
            continue
        seen.add(name)
        if row is before:
            continue
        if before is None or (before.content, before.skipped) != (row.content, row.skipped):
            found.changed[name] = row
        elif before != row:
            found.restamped[name] = row
    found.removed.extend(
        p for p in (known if only is None else only) if p in known and p not in seen
    )
    return found


def suspects(stamps: Mapping[str, str], known: Mapping[str, Row]) -> list[str] | None:
    """The files to scan, given the stamps that all had a moment ago. None means every file."""
    if not known.keys() <= stamps.keys():  # It is gone, or was made and indexed since that moment.
        return None
    return [
        path
        for path, stamp in stamps.items()
        if not (stamp and path in known and known[path].stamp == stamp)
    ]


def _look(source: Source, path: str, before: Row | None, chosen: selection.Selection) -> Row | None:
    entry = source.entry(path)
    if entry is None:
        return None
    reason = chosen.reason_by_path(path)
    if not languages.language_name(path) and not languages.is_manifest(path):
        return None if reason or entry.symlink else Row("", "", "unsupported")
    if reason := reason or selection.reason_by_entry(entry):
        return Row("", "", reason)
    if before and entry.stamp and before.stamp == entry.stamp:
        return before
    content = entry.content
    maybe_shard = selection.may_be_shard(path)
    # A new source file is left to the worker that parses it.
    if maybe_shard or not (content or (before is None and languages.language_name(path))):
        try:
            data = source.read(path)
        except (FileNotFoundError, NotADirectoryError):
            return None
        except OSError:
            return Row("", "", "unreadable")
        if maybe_shard and selection.has_shard_mark(data):
            return None
        content = content or source.content_id(path, data)
    return Row(entry.stamp, content, before.skipped if before and before.content == content else "")
