"""`lessons apply`, `accept` and `reject`."""

from __future__ import annotations

from pathlib import Path

import click

from trimmrog.cli.common import json_option, repo_option
from trimmrog.cli.lessons.shared import force_option, headline, open_store, report
from trimmrog.lessons.write import materialize, writer


@click.command()
@click.argument("id")
@force_option
@click.option("--to", default="", metavar="PATH", help="Make this path the target first.")
@repo_option
@json_option
def apply(id: str, force: bool, to: str, repo: Path, as_json: bool) -> None:
    """Write a lesson's target file."""
    applied = materialize.apply(open_store(repo), id, force, to)
    report(applied.lesson, [], as_json, applied)


@click.command()
@click.argument("id")
@click.option("--materialize", "write", is_flag=True, help="Also write its target, if it has one.")
@force_option
@repo_option
@json_option
def accept(id: str, write: bool, force: bool, repo: Path, as_json: bool) -> None:
    """Keep a lesson that awaits review."""
    store = open_store(repo)
    applied = materialize.apply(store, id, force) if write and store.get(id).target else None
    lesson = applied.lesson if applied else writer.accept(store, id)
    report(lesson, [f"Accepted {headline(lesson)}"], as_json, applied)


@click.command()
@click.argument("id")
@repo_option
@json_option
def reject(id: str, repo: Path, as_json: bool) -> None:
    """Delete a lesson. A target that was written stays."""
    lesson = writer.reject(open_store(repo), id)
    report(lesson, [f"Deleted {headline(lesson)}"], as_json)
