"""`trimmrog impact`."""

from __future__ import annotations

from pathlib import Path

import click

from trimmrog.cli.asking import (
    Json,
    Question,
    answer,
    asking,
    print_lines,
    question_options,
    unread_json,
    unread_notes,
)
from trimmrog.cli.call_lists import heading, target_json
from trimmrog.cli.reach_report import reach_json, reach_lines, risk_line
from trimmrog.graph.queries.reach import file_reach, symbol_reach


@click.command("impact")
@click.argument("subject", metavar="[FILE or SYMBOL]", required=False)
@click.option(
    "--diff",
    "revision",
    metavar="[REV]",
    is_flag=False,
    flag_value="HEAD",
    help="All changes since a commit, by default HEAD. `main...` is where this branch left main.",
)
@question_options
def command(
    subject: str | None, revision: str | None, show_all: bool, as_json: bool, repo: Path
) -> None:
    """Say what a change can reach, and which tests to run.

    With no argument, the change is everything that is not committed.
    """
    if subject is not None and revision is not None:
        raise click.UsageError("Give a file or symbol, or --diff, but not both.")
    with asking(repo, as_json) as question:
        if subject is None:
            from trimmrog.cli.diff_report import diff_report

            fields, lines = diff_report(question, revision, show_all)
        else:
            fields, lines = _report(question, subject, show_all)
    if as_json:
        answer(fields)
    else:
        print_lines(lines + unread_notes(fields["unread"]))


def _report(question: Question, subject: str, show_all: bool) -> tuple[Json, list[str]]:
    graph = question.graph
    found = question.lookup.file_or_symbol(subject)
    fields: Json
    if isinstance(found, str):
        path, reach = found, file_reach(graph, found)
        fields = {"subject": "file", "file": path}
        lines = [path, risk_line(reach)]
    else:
        path, reach = found.path, symbol_reach(graph, found)
        whole = file_reach(graph, path)
        fields = {"subject": "symbol", "symbol": target_json(graph, found), "file_risk": whole.risk}
        lines = [heading(fields["symbol"]), risk_line(reach)]
        if whole.transitive > reach.transitive:
            lines.append(f"note: some uses cannot be seen; its file has {risk_line(whole)}")
    fields["unread"] = unread_json(graph, [path])
    fields["partial"] = graph.outline(path).partial
    if fields["partial"]:
        lines.append("note: part of this file did not parse, so this may be incomplete")
    return fields | reach_json(reach), lines + reach_lines(reach, show_all)
