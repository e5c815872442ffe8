"""`trimmrog doctor`."""

from __future__ import annotations

from dataclasses import asdict
from pathlib import Path

import click

from trimmrog.cli.checks import examine
from trimmrog.cli.checks.common import Finding
from trimmrog.cli.common import json_option, print_json, repo_option, say
from trimmrog.repo.discover import find_root
from trimmrog.text import counted

_HEADINGS = {"ok": "Fine", "note": "Notes", "failure": "Failures"}


@click.command("doctor")
@repo_option
@json_option
def command(repo: Path, as_json: bool) -> None:
    """Check the set-up, and say how to fix each failure. Changes nothing."""
    root = find_root(repo)
    findings = examine(root)
    failures = sum(finding.level == "failure" for _, finding in findings)
    if as_json:
        checks = [{"area": area, **asdict(finding)} for area, finding in findings]
        print_json({"root": root, "ok": not failures, "checks": checks})
    else:
        _describe(findings)
        say(f"{counted(failures, 'failure')}." if failures else "No failures.")
    if failures:
        raise click.exceptions.Exit(1)


def _describe(findings: list[tuple[str, Finding]]) -> None:
    width = max(len(area) for area, _ in findings)
    for level, heading in _HEADINGS.items():
        if chosen := [(area, finding) for area, finding in findings if finding.level == level]:
            say(heading)
            for area, finding in chosen:
                say(f"  {area:{width}}  {finding.message}")
                if finding.fix:
                    say(f"  {'':{width}}  → {finding.fix}")
            say()
