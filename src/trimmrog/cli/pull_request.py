"""A diff's impact as a few lines of Markdown. Every name in it stays text."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from trimmrog.cli.asking import Json
from trimmrog.cli.reach_report import shown_tests, why
from trimmrog.knowledge.changes.records import ApplicationChange
from trimmrog.knowledge.markdown import writing as md
from trimmrog.text import counted, listed

LISTED_ROWS = 8
LISTED_NAMES = 5


def said_of(change: Json, quoted: Callable[[str], str], *, public_only: bool = False) -> list[str]:
    """What became of a changed file's symbols. A type speaks for members that share its fate."""
    fates = {symbol["name"]: symbol["status"] for symbol in change["symbols"]}
    found = []
    for symbol in change["symbols"]:
        name, status, other = symbol["name"], symbol["status"], symbol["was"] or symbol["now"]
        if status != "modified" and fates.get(name.rpartition(".")[0]) == status:
            continue
        if status == "removed" and other and other["file"] == change["file"]:
            continue
        said = quoted(name)
        if other and other["file"] in (change["file"], change["old_file"]):
            said = f"{quoted(other['name'])} → {said} (renamed)"
        elif other:
            said += f" (moved {'from' if symbol['was'] else 'to'} {quoted(other['file'])})"
        elif status == "removed" and change["partial"]:
            said += " (removed or only unreadable)"
        elif status != "modified" or symbol["new_signature"]:
            said += f" ({'new signature' if status == 'modified' else status})"
        if not public_only or (symbol["public"] and said != quoted(name)):
            found.append(said)
    return found


def summary(report: Json, application: Sequence[ApplicationChange]) -> list[str]:
    changes = report["changes"]
    if not changes and not report["unmapped"]:
        return ["Nothing has changed."]
    structure = [f"{c.action} {c.kind} {md.code(c.name)}" for c in application]
    for change in (c for c in changes if not c["test"] and not c["generated"]):
        if said := said_of(change, md.code, public_only=True):
            structure.append(f"{md.code(change['file'])}: {listed(said, LISTED_NAMES)}")
    broken = [
        f"{_place(each)}: {md.escape(each['reason'])}" + " (perhaps)" * bool(each["doubt"])
        for each in (*report["broken"], *report["maybe_broken"])
    ]
    untested = [f"{md.code(each['name'])} in {_place(each)}" for each in report["untested"]]
    tests = [
        f"{md.code(t['file'])}: {md.escape(t['why'])}" for t in shown_tests(report["tests"], False)
    ]
    entries = [md.code(entry["name"]) for entry in report["entries"]]
    files = counted(len(changes) + len(report["unmapped"]), "file")
    lines = [f"**Risk: {report['risk']}.** {files} changed; {md.escape(why(report))}."]
    sections = {
        "Structure": structure,
        "Entries reached": [listed(entries, LISTED_NAMES)] if entries else [],
        "Uses left broken": broken,
        "Changed code with no known test": untested,
        "Tests to run": [f"Run {md.code(command)}" for command in report["commands"]] + tests,
    }
    for title, rows in sections.items():
        more = [f"… and {len(rows) - LISTED_ROWS} more"] * (len(rows) > LISTED_ROWS)
        lines += ["", f"### {title}", *[f"- {row}" for row in rows[:LISTED_ROWS] + more]] * bool(
            rows
        )
    return lines


def _place(found: Json) -> str:
    return md.code(f"{found['file']}:{found['line']}")
