"""Finding which files differ from what the index holds. Nothing is parsed here."""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

from msgspec.structs import replace

from trimmrog.graph import languages
from trimmrog.graph.index import selection
from trimmrog.graph.index.schema import NO_CODE, Row
from trimmrog.repo.git import NotDownloaded
from trimmrog.repo.sources import Entry, Source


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
    if only is not None and any(
        selection.is_vendor_sign(path) and (path in known) != bool(source.entry(path))
        for path in only
    ):
        only = None
    chosen = selection.Selection(exclude, source.paths)
    found = Scan({}, {}, [])
    seen = set()
    for path in source.paths() if only is None else only:
        if path not in known and not languages.is_listed(path):
            continue
        # SQLite cannot hold a name that is not UTF-8.
        name = path if path.isascii() else path.encode(errors="backslashreplace").decode()
        before = known.get(name)
        row = _look(source, path, before if name == path else None, chosen)
        if name != path and row and row.skipped != NO_CODE:
            row = Row("", "", "misnamed", row.suffix)
        if row is None:
            continue
        # Most JSON is no manifest, so only a fault is worth a word.
        if row.skipped not in ("", "unreadable") and _is_only_manifest(path):
            row = Row("", "", NO_CODE)
        seen.add(name)
        if row is before:
            continue
        if before is None or replace(before, stamp=row.stamp) != row:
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


def has_source(source: Source) -> bool:
    """Is any file in a language that is read?"""
    chosen = selection.Selection([], source.paths)
    for path in source.paths():
        row = _look(source, path, None, chosen) if languages.needs_sniffing(path) else None
        read_as = path + (row.suffix if row else "")
        if languages.language_name(read_as) and languages.traits_of(read_as).is_code:
            return True
    return False


def _is_only_manifest(path: str) -> bool:
    return languages.is_manifest(path) and not languages.language_name(path)


def _look(source: Source, path: str, before: Row | None, chosen: selection.Selection) -> Row | None:
    entry = source.entry(path)
    if entry is None:
        return None
    reason = chosen.reason_by_path(path)
    if not languages.has_usual_suffix(path):
        is_readable = languages.language_name(path) or languages.is_manifest(path)
        if languages.needs_sniffing(path):
            if not (reason or selection.reason_by_entry(path, entry)):
                return _sniff(source, path, entry, before)
            if not is_readable:
                return Row("", "", NO_CODE)
        elif not is_readable:
            is_code = not (reason or entry.symlink or languages.is_licence(path))
            return Row("", "", "unsupported" if is_code else NO_CODE)
    if reason := reason or selection.reason_by_entry(path, entry):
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


def _sniff(source: Source, path: str, entry: Entry, before: Row | None) -> Row | None:
    """Look into a file whose name does not tell its language."""
    if before and entry.stamp and before.stamp == entry.stamp:
        return before
    is_code = languages.language_name(path + (before.suffix if before else ""))
    try:
        data = source.read(path)
    except (FileNotFoundError, NotADirectoryError):
        return None
    except OSError:
        return Row("", "", "unreadable" if languages.language_name(path) else NO_CODE)
    except NotDownloaded:
        if is_code:
            raise
        return Row("", "", NO_CODE)  # An old `Makefile` is not worth a download.
    suffix = languages.implied_suffix(path, lambda: data)
    if not languages.language_name(path + suffix):
        return Row(entry.stamp, "", "unsupported" if suffix else NO_CODE, suffix)
    content = source.content_id(path, data)
    skipped = before.skipped if before and before.content == content else ""
    return Row(entry.stamp, content, skipped, suffix)
