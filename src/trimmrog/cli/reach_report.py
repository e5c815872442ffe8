"""The reach of a change, as `impact` and `show` report it."""

from __future__ import annotations

from collections.abc import Sequence

from trimmrog.cli.asking import Json, located, section
from trimmrog.graph.index.graph import Graph
from trimmrog.graph.model import display_name
from trimmrog.graph.queries.mentions import Mention
from trimmrog.graph.queries.reach import Reach
from trimmrog.graph.queries.ways import title
from trimmrog.text import counted, listed

LISTED_FILES = 5
LISTED_WAYS = 3
LISTED_TESTS = 5
LISTED_FUNCTIONS = 2
LISTED_MENTIONS = 10
LISTED_COMPANIONS = 3


def reach_json(graph: Graph, reach: Reach) -> Json:
    tests = [
        {"file": each.path, "reason": each.reason, "why": each.why, "functions": each.functions}
        for each in reach.tests
    ]
    untested = [
        {"name": display_name(at.key), "file": at.path, "line": graph.line_of(at)}
        for at in reach.untested
    ]
    companions = [
        {"file": path, "with": how.other, "times": how.times, "of": how.of}
        for path, how in reach.companions.items()
    ]
    return {
        "risk": reach.risk,
        "why": reach.why,
        "direct": reach.direct,
        "transitive": reach.transitive,
        "folders": [{"folder": folder, "files": number} for folder, number in reach.folders],
        "tests": tests,
        "unresolved": [{"name": name, "calls": n} for name, n in reach.namesakes.items()],
        "entries": [{"name": title(e), "file": e.file, "line": e.line} for e in reach.entries],
        "untested": untested,
        "companions": companions,
    }


def mentions_json(found: Sequence[Mention]) -> list[Json]:
    return [
        {"file": m.path, "line": m.line, "kind": m.kind, "name": m.name, "text": m.text}
        for m in found
    ]


def mention_lines(found: Sequence[Json], show_all: bool) -> list[str]:
    rows = [f"{each['file']}:{each['line']} [{each['kind']}]  {each['text']}" for each in found]
    return section("mentions", rows, show_all, LISTED_MENTIONS) if rows else []


def hidden_users(report: Json, is_public: bool) -> list[str]:
    """Why there may be users that the figures leave out."""
    calls = sum(each["calls"] for each in report["unresolved"])
    mentioned = sum(each["kind"] not in ("doc", "comment") for each in report["mentions"])
    name = "a changed name" if report["subject"] == "diff" else "its name"
    reasons = {
        "an entry has callers outside the repository": report["entries"],
        "it is public, so other projects may use it": is_public and not report["entries"],
        f"{name} has {counted(mentioned, 'mention')}": mentioned,
        f"{name} is that of {counted(calls, 'unresolved call')}": calls,
        "some files were not read": report["unread"],
        "a changed file is not mapped": report.get("unmapped"),
    }
    return [reason for reason, holds in reasons.items() if holds]


def risk_lines(report: Json) -> list[str]:
    figures = f"direct: {len(report['direct'])}  transitive: {report['transitive']}"
    return [f"risk: {report['risk']}  {figures}", f"why: {why(report)}"]


def why(report: Json) -> str:
    """A low risk never stands bare where users may be hidden."""
    doubts = report["hidden"] if report["risk"] == "low" else []
    return str(report["why"]) + (f". But {', and '.join(doubts)}" if doubts else "")


def shown_tests(tests: Sequence[Json], show_all: bool) -> list[Json]:
    """Those that are worth running first: all that changed or broke, and the best others."""
    sure = [test for test in tests if test["reason"] in ("changed", "broken")]
    others = [test for test in tests[len(sure) :] if test["reason"] != "reaches"]
    return sure + (others if show_all else others[:LISTED_TESTS])


def reach_lines(report: Json, show_all: bool) -> list[str]:
    lines = _affected(report, show_all)
    if report["entries"]:
        lines += section("entries", [*map(located, report["entries"])], show_all, LISTED_WAYS)
    tests = report["tests"] if show_all else shown_tests(report["tests"], False)
    changed = [test["file"] for test in tests if test["reason"] == "changed" and not show_all]
    lines += ["[tests]", *[f"{listed(changed, LISTED_WAYS)}: changed"] * bool(changed)]
    lines += [_test_line(test) for test in tests if test["file"] not in changed]
    if more := len(report["tests"]) - len(tests):
        lines.append(f"… {more} more, further away, left out: add --all")
    elif not tests:
        lines.append("none found")
    lines += [f"run: {command}" for command in report["commands"]]
    if companions := report["companions"]:
        rows = [
            f"{c['file']} (with {c['with']} in {c['times']} of {c['of']} commits)"
            for c in companions
        ]
        lines += section("usually-changed-too", rows, show_all, LISTED_COMPANIONS)
    lines += mention_lines(report["mentions"], show_all)
    if report["unresolved"]:
        rows = [
            f"{each['name']} ← ? ({counted(each['calls'], 'unresolved call')},"
            " so the reach may be wider)"
            for each in report["unresolved"]
        ]
        lines += section("unresolved-callers", rows, show_all, LISTED_WAYS)
    return lines


def _affected(report: Json, show_all: bool) -> list[str]:
    lines = section("affects", report["direct"], show_all, LISTED_FILES)
    folders = [
        f"{each['folder']} ({counted(each['files'], 'file')}, indirectly)"
        for each in report["folders"]
    ]
    if len(folders) > 1 and not show_all:
        fullest = sorted(report["folders"], key=lambda each: -each["files"])
        names = listed([each["folder"] for each in fullest], LISTED_WAYS)
        folders = [f"{names} ({counted(sum(f['files'] for f in fullest), 'file')}, indirectly)"]
    if not report["direct"] and not folders:
        doubts = ", and ".join(report["hidden"])
        return [*lines, f"none found in other files, but {doubts}" if doubts else "none found"]
    return lines + folders


def _test_line(test: Json) -> str:
    functions = f" ({listed(test['functions'], LISTED_FUNCTIONS)})" if test["functions"] else ""
    return f"{test['file']}{functions}: {test['why']}"
