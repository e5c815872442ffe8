"""The impact of everything that changed since a commit, or between two."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack
from functools import cache

from trimmrog.cli import pull_request, runners
from trimmrog.cli.asking import Json, Question, located, section, symbol_json, unread_json
from trimmrog.cli.reach_report import (
    hidden_users,
    mentions_json,
    reach_json,
    reach_lines,
    risk_lines,
    shown_tests,
)
from trimmrog.graph.index import COMMIT, graph_at, opened
from trimmrog.graph.index.graph import Graph
from trimmrog.graph.model import DATA_MARK, display_name
from trimmrog.graph.queries.edits import Differ, FileEdit
from trimmrog.graph.queries.mentions import is_prose, searching
from trimmrog.graph.queries.reach import diff_reach
from trimmrog.graph.queries.ways import title
from trimmrog.graph.verify import Finding, verify
from trimmrog.knowledge.changes import application
from trimmrog.knowledge.changes.renames import Origin, origins
from trimmrog.repo import history
from trimmrog.repo.diff import FileChange, changed_files, ends_of
from trimmrog.repo.sources import Commit, Source, WorkTree
from trimmrog.text import counted, listed

BASE_INDEX = "diff"
LISTED_CHANGES = 8
LISTED_SYMBOLS = 4


def diff_report(
    question: Question, revision: str | None, show_all: bool, as_markdown: bool
) -> tuple[Json, list[str]]:
    """Return the report's fields, and its lines for people."""
    root, settings, graph, _ = question
    base, tip = ends_of(root, None if revision == "HEAD" else revision)
    with ExitStack() as stack:
        source: Source = WorkTree(root)
        if tip:
            source, graph = stack.enter_context(graph_at(root, settings.exclude, tip, COMMIT))

        commit = stack.enter_context(Commit(root, base)) if base else None

        @cache
        def old_graph() -> Graph:
            assert commit
            index = stack.enter_context(opened(root, BASE_INDEX))
            index.update(commit, settings.exclude)
            return index.graph

        differ = Differ(graph, source, commit, old_graph)
        found = {change: differ.edit(change) for change in changed_files(root, base, tip)}
        fields = _fields(question._replace(graph=graph), source, base, tip, found, show_all)
        if as_markdown:
            before = application.parts_of(old_graph()) if base and found else ()
            after = application.parts_of(graph) if found else ()
            return fields, pull_request.summary(fields, [*application.differences(before, after)])
    since = f"in {revision}" if tip else f"since {revision or 'HEAD'}"
    return fields, _lines(fields, since if base else "before the first commit", show_all)


def _fields(
    question: Question,
    source: Source,
    base: str | None,
    tip: str | None,
    found: Mapping[FileChange, FileEdit | None],
    show_all: bool,
) -> Json:
    root, settings, graph, _ = question
    edits = [edit for edit in found.values() if edit]
    unmapped = [change for change, edit in found.items() if not edit]
    telling = [e.change for e in edits if e.is_telling]
    telling += [change for change in unmapped if not is_prose(change.path)]
    product = [c for c in telling if not graph.is_test(c.path)]
    gone = [
        (edit.change.path, symbol)
        for edit in edits
        for symbol in edit.before.outline.symbols
        if any(each.status == "removed" and each.key == symbol.key for each in edit.symbols)
        and not any(s.name == symbol.name for _, s in graph.named(symbol.short_name))
    ]
    with searching(root, graph, gone, tip or "") as mentions:
        check = verify(root, settings, source, graph, base, None if tip else [*found])
        past = history.companions(root, base, [each.old_path or each.path for each in product])
        reach = diff_reach(graph, edits, [c.path for c in unmapped if c in telling], past, check)
        mentioned = mentions()
    came_from = origins(edits)
    maybe_changed = [path for path, why in graph.unread().items() if why == "unreadable"]
    fields: Json = {
        "subject": "diff",
        "base": base,
        "tip": tip,
        "changes": [_edit_json(graph, edit, came_from) for edit in edits],
        "unmapped": [*map(_change_json, unmapped)],
        "unread": unread_json(graph, [*maybe_changed, *(edit.change.path for edit in edits)]),
        "broken": [each._asdict() for each in check.broken],
        "maybe_broken": [each._asdict() for each in check.notes if each.kind != "unread"],
        "removed_entries": [{"name": title(e), "file": e.file, "line": e.line} for e in check.lost],
        "mentions": mentions_json(mentioned),
        **reach_json(graph, reach),
    }
    touched = [s for c in fields["changes"] if not c["test"] for s in c["symbols"]]
    is_public = any(s["public"] and s["status"] != "added" for s in touched)
    doubts = {
        "unread": fields["unread"] if touched else (),
        "unmapped": set(unmapped) & set(telling),
    }
    fields["hidden"] = hidden_users(fields | doubts, is_public)
    tests = [test["file"] for test in shown_tests(fields["tests"], show_all)]
    return fields | {"commands": runners.commands(source, graph, tests)}


def _change_json(change: FileChange) -> Json:
    old_file = change.old_path if change.status == "renamed" else None
    return {"file": change.path, "status": change.status, "old_file": old_file}


def _edit_json(graph: Graph, edit: FileEdit, came_from: Mapping[Origin, Origin]) -> Json:
    path, old_path = edit.change.path, edit.change.old_path or ""
    public = {s.key for side in (edit.before, edit.after) for s in side.outline.symbols if s.public}
    went_to = {old: new for new, old in came_from.items()}

    def end(origin: Origin | None) -> Json | None:
        return origin and {"name": origin.name, "file": origin.path}

    symbols = [
        {
            "name": (name := display_name(symbol.key)),
            "status": symbol.status,
            "line": symbol.line,
            "is_data": symbol.key.endswith(DATA_MARK),
            "public": symbol.key in public,
            "new_signature": symbol.has_new_signature,
            "was": end(came_from.get(Origin(path, name))) if symbol.status == "added" else None,
            "now": end(went_to.get(Origin(old_path, name))) if symbol.status == "removed" else None,
            "former_callers": [
                symbol_json(graph, caller, key) | {"call_line": line}
                for caller, key, line in symbol.former_callers
            ],
        }
        for symbol in edit.symbols
    ]
    outline = edit.after.outline if path in graph.files else edit.before.outline
    about = {"partial": graph.outline(path).partial, "generated": outline.generated}
    is_test = graph.is_test(path)
    return _change_json(edit.change) | about | {"test": is_test, "symbols": symbols}


def _lines(report: Json, since: str, show_all: bool) -> list[str]:
    changes, others = report["changes"], report["unmapped"]
    if not changes and not others:
        return [f"Nothing has changed {since}."]
    lines = [f"{counted(len(changes) + len(others), 'file')} changed {since}", *risk_lines(report)]
    if changes:
        lines += ["[changes]", *_change_lines(changes, show_all)]
    if removed := [*map(located, report["removed_entries"])]:
        lines += section("removed-entries", removed, show_all, LISTED_SYMBOLS)
    for key, limit in (("broken", LISTED_CHANGES), ("maybe_broken", LISTED_SYMBOLS)):
        rows = [Finding(**each).told for each in report[key]]
        lines += section(key.replace("_", "-"), rows, show_all, limit) if rows else []
    if report["tests"] or report["direct"] or any(change["symbols"] for change in changes):
        lines += reach_lines(report, show_all)
    if others:
        names = listed([*map(_change_line, others)], len(others) if show_all else LISTED_SYMBOLS)
        lines.append(f"note: not mapped, so their reach is not counted: {names}")
    return lines


def _change_lines(changes: Sequence[Json], show_all: bool) -> Iterator[str]:
    """The product comes before its tests, and generated files take one line."""
    folded = [] if show_all else [change for change in changes if change["generated"]]
    own = sorted((c for c in changes if c not in folded), key=lambda change: change["test"])
    for change in own if show_all else own[:LISTED_CHANGES]:
        yield from _edit_lines(change, None if show_all else LISTED_SYMBOLS)
    if not show_all and len(own) > LISTED_CHANGES:
        yield f"… {len(own) - LISTED_CHANGES} more left out: add --all"
    if folded:
        yield f"generated: {listed([change['file'] for change in folded], LISTED_SYMBOLS)}"


def _change_line(change: Json) -> str:
    origin = f" from {change['old_file']}" if change["old_file"] else ""
    fate = "" if change["status"] == "modified" else f" ({change['status']}{origin})"
    return f"{change['file']}{fate}"


def _edit_lines(change: Json, limit: int | None) -> Iterator[str]:
    said = pull_request.said_of(change, str)
    if limit and change["status"] in ("added", "deleted") and len(said) > limit:
        said = [counted(len(said), "symbol")]
    what = listed(said, limit or len(said)) or "no code changed"
    yield f"{_change_line(change)}: {what}" + " [part of it did not parse]" * change["partial"]
    for symbol in () if limit else change["symbols"]:
        verb = "used" if symbol["is_data"] else "called"
        for each in symbol["former_callers"]:
            yield f"  {symbol['name']} was {verb} by {_former_call(each)}"


def _former_call(caller: Json) -> str:
    if caller["call_line"] is None:
        return f"{located(caller)} [the call was edited or removed]"
    return located(caller | {"line": caller["call_line"]})
