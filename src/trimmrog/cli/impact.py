"""`trimmrog impact`."""

from __future__ import annotations

import re
from collections.abc import Sequence
from pathlib import Path

import click

from trimmrog.cli import runners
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
from trimmrog.cli.reach_report import (
    hidden_users,
    mentions_json,
    reach_json,
    reach_lines,
    risk_lines,
    shown_tests,
)
from trimmrog.graph.queries.impact import Impacts
from trimmrog.graph.queries.lookup import Target
from trimmrog.graph.queries.mentions import searching
from trimmrog.graph.queries.reach import files_reach, symbol_reach
from trimmrog.repo import git, history
from trimmrog.repo.sources import WorkTree
from trimmrog.text import listed


@click.command("impact")
@click.argument("subjects", metavar="[FILE... or SYMBOL]", nargs=-1)
@click.option(
    "--diff",
    "revision",
    metavar="[REV]",
    is_flag=False,
    flag_value="HEAD",
    help="All changes since a commit, by default HEAD. `main...` is where this branch left main."
    " A..B and A...B are the changes between two commits.",
)
@click.option("--markdown", is_flag=True, help="A short summary of a diff, for a pull request.")
@question_options
def command(
    subjects: Sequence[str],
    revision: str | None,
    markdown: bool,
    show_all: bool,
    as_json: bool,
    repo: Path,
) -> None:
    """Say what a change can reach, and which tests to run.

    With no argument, the change is everything that is not committed.
    """
    if len(subjects) == 1 and revision is None and _is_range(subjects[0], repo):
        revision, subjects = subjects[0], subjects[1:]
    if subjects and revision is not None:
        raise click.UsageError("Give a file or symbol, or --diff, but not both.")
    if markdown and (subjects or as_json):
        raise click.UsageError("--markdown sums up a diff. Leave out files, symbols and --json.")
    with asking(repo, as_json) as question:
        if subjects:
            fields, lines = _report(question, subjects, show_all)
        else:
            from trimmrog.cli.diff_report import diff_report

            fields, lines = diff_report(question, revision, show_all, markdown)
    if as_json:
        answer(fields)
    else:
        print_lines(lines if markdown else lines + unread_notes(fields["unread"]))


def _is_range(text: str, folder: Path) -> bool:
    """`main..topic` or `HEAD~2`, unlike `../cart.py`."""
    ends = re.fullmatch(r"(.*[^/.])\.\.\.?([^/.].*)?", text)
    if ends:
        return any(git.commit_id(folder, end) for end in ends.groups() if end)
    return bool(re.match(r"HEAD\b", text) and git.commit_id(folder, text))


def _report(question: Question, subjects: Sequence[str], show_all: bool) -> tuple[Json, list[str]]:
    root, _, graph, lookup = question
    found = lookup.file_or_symbol(subjects[0]) if len(subjects) == 1 else ""
    paths = (
        [found.path] if isinstance(found, Target) else [*dict.fromkeys(map(lookup.file, subjects))]
    )
    past = history.companions(root, git.commit_id(root), paths)
    fields: Json
    if isinstance(found, Target):
        with searching(root, graph, [] if found.lines else [(found.path, found.symbol)]) as wait:
            reach, mentions = symbol_reach(graph, found, past), wait()
        fields = {"subject": "symbol", "symbol": target_json(graph, found)}
        fields["file_risk"] = Impacts(graph).of(found.path).risk
        title, is_public = heading(fields["symbol"]), found.symbol.public
    else:
        reach, mentions = files_reach(graph, paths, past), []
        fields = {"subject": "file", "file": paths[0], "files": paths}
        title, is_public = (
            listed(paths),
            any(s.public for p in paths for s in graph.outline(p).symbols),
        )
    fields |= reach_json(graph, reach)
    fields["mentions"] = mentions_json(mentions)
    fields["unread"] = unread_json(graph, paths)
    fields["partial"] = any(graph.outline(path).partial for path in paths)
    fields["hidden"] = hidden_users(fields, is_public and not graph.files[paths[0]].test)
    tests = [test["file"] for test in shown_tests(fields["tests"], show_all)]
    fields["commands"] = runners.commands(WorkTree(root), graph, tests)
    lines = [title, *risk_lines(fields)]
    if fields["partial"]:
        lines.append("note: part of this file did not parse, so this may be incomplete")
    return fields, lines + reach_lines(fields, show_all)
