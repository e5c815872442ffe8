"""The impact of everything that changed since a commit."""

from __future__ import annotations

from contextlib import ExitStack
from functools import cache

from trimmrog.cli.asking import Json, Question, located, section, symbol_json, unread_json
from trimmrog.cli.reach_report import reach_json, reach_lines, risk_line
from trimmrog.graph.index import graph_at
from trimmrog.graph.index.graph import Graph
from trimmrog.graph.model import DATA_MARK, display_name
from trimmrog.graph.queries.edits import Differ, FileEdit
from trimmrog.graph.queries.reach import diff_reach
from trimmrog.repo.diff import FileChange, base_commit, changed_files
from trimmrog.repo.sources import Commit, WorkTree
from trimmrog.text import counted

BASE_INDEX = "diff"


def diff_report(question: Question, revision: str | None, show_all: bool) -> tuple[Json, list[str]]:
    """Return the report's fields, and its lines for people."""
    graph = question.graph
    base = base_commit(question.root, None if revision == "HEAD" else revision)
    edits, unmapped = _edits(question, base)
    reach = diff_reach(graph, edits)
    changes = [_edit_json(graph, edit) for edit in edits]
    others = [_change_json(change) for change in unmapped]
    fields: Json = {"subject": "diff", "base": base, "changes": changes, "unmapped": others}
    maybe_changed = [path for path, why in graph.unread().items() if why == "unreadable"]
    fields["unread"] = unread_json(graph, [*maybe_changed, *(edit.change.path for edit in edits)])

    since = f"since {revision or 'HEAD'}" if base else "before the first commit"
    if not changes and not others:
        return fields | reach_json(reach), [f"Nothing has changed {since}."]
    lines = [f"{counted(len(changes) + len(others), 'file')} changed {since}", risk_line(reach)]
    if changes:
        lines += section("changes", [line for c in changes for line in _edit_lines(c)], show_all)
        lines += reach_lines(reach, show_all)
    if others:
        lines += section("unmapped", list(map(_change_line, others)), show_all)
        lines.append("note: unmapped files are not in the graph, so their reach is not counted")
    return fields | reach_json(reach), lines


def _edits(question: Question, base: str | None) -> tuple[list[FileEdit], list[FileChange]]:
    root, settings, graph, _ = question
    with ExitStack() as stack:
        commit = stack.enter_context(Commit(root, base)) if base else None

        @cache
        def old_graph() -> Graph:
            assert base
            return stack.enter_context(graph_at(root, settings.exclude, base, BASE_INDEX))[1]

        differ = Differ(graph, WorkTree(root), commit, old_graph)
        found = {change: differ.edit(change) for change in changed_files(root, base)}
    edits = [edit for edit in found.values() if edit]
    return edits, [change for change, edit in found.items() if not edit]


def _change_json(change: FileChange) -> Json:
    old_file = change.old_path if change.status == "renamed" else None
    return {"file": change.path, "status": change.status, "old_file": old_file}


def _edit_json(graph: Graph, edit: FileEdit) -> Json:
    symbols = [
        {
            "name": display_name(symbol.key),
            "status": symbol.status,
            "line": symbol.line,
            "is_data": symbol.key.endswith(DATA_MARK),
            "former_callers": [
                symbol_json(graph, path, key) | {"call_line": line}
                for path, key, line in symbol.former_callers
            ],
        }
        for symbol in edit.symbols
    ]
    partial = graph.outline(edit.change.path).partial
    return _change_json(edit.change) | {"partial": partial, "symbols": symbols}


def _change_line(change: Json) -> str:
    origin = f" from {change['old_file']}" if change["old_file"] else ""
    return f"{change['file']} ({change['status']}{origin})"


def _edit_lines(change: Json) -> list[str]:
    lines = [_change_line(change) + (" [part of it did not parse]" if change["partial"] else "")]
    for symbol in change["symbols"]:
        status = symbol["status"]
        if status == "removed" and change["partial"]:
            status = "removed or only unreadable"
        lines.append(f"  {symbol['name']} ({status}, line {symbol['line']})")
        verb = "used" if symbol["is_data"] else "called"
        lines += [f"    was {verb} by {_former_call(c)}" for c in symbol["former_callers"]]
    return lines


def _former_call(caller: Json) -> str:
    if caller["call_line"] is None:
        return f"{located(caller)} [the call was edited or removed]"
    return located(caller | {"line": caller["call_line"]})
