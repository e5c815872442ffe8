"""The reach of a change, as `impact` and `show` report it."""

from __future__ import annotations

from trimmrog.cli.asking import Json, section
from trimmrog.graph.queries.reach import Reach
from trimmrog.graph.queries.ways import title
from trimmrog.text import counted

LISTED_WAYS = 20


def reach_json(reach: Reach) -> Json:
    return {
        "risk": reach.risk,
        "direct": reach.direct,
        "transitive": reach.transitive,
        "folders": [{"folder": folder, "files": number} for folder, number in reach.folders],
        "tests": [{"file": path, "reason": reason} for path, reason in reach.tests.items()],
        "unresolved": [{"name": name, "calls": n} for name, n in reach.namesakes.items()],
        "entries": [{"name": title(e), "file": e.file, "line": e.line} for e in reach.entries],
    }


def risk_line(reach: Reach) -> str:
    return f"risk: {reach.risk}  direct: {len(reach.direct)}  transitive: {reach.transitive}"


def reach_lines(reach: Reach, show_all: bool) -> list[str]:
    folders = [f"{folder} ({counted(n, 'file')}, indirectly)" for folder, n in reach.folders]
    lines = section("affects", reach.direct, show_all)
    lines += folders if reach.direct or folders else ["none found"]
    if reach.entries:
        ways = [f"{title(entry)} ({entry.file}:{entry.line})" for entry in reach.entries]
        if not show_all and len(ways) > LISTED_WAYS:
            ways[LISTED_WAYS:] = [f"… {len(ways) - LISTED_WAYS} more left out: add --all"]
        lines += ["[entries]", *ways]
    tests = [path for path, reason in reach.tests.items() if show_all or reason != "reaches"]
    lines += section("tests", tests if reach.tests else ["none found"], show_all)
    if distant := len(reach.tests) - len(tests):
        lines.append(f"… {distant} more, further away, left out: add --all")
    if reach.namesakes:
        entries = [
            f"{name} ← ? ({counted(number, 'unresolved call')}, so the reach may be wider)"
            for name, number in reach.namesakes.items()
        ]
        lines += section("unresolved-callers", entries, show_all)
    return lines
