"""Do the files that imports depend on parse? The engine passes over a broken one in silence."""

from __future__ import annotations

import json
import re
import tomllib
from collections.abc import Callable, Iterator
from posixpath import basename

from trimmrog.cli.checks.finding import Finding, ok
from trimmrog.cli.checks.sources import EXCLUDE
from trimmrog.cli.checks.subject import Subject
from trimmrog.graph.index.selection import Selection, reason_by_entry
from trimmrog.graph.languages import text_of
from trimmrog.repo.sources import WorkTree
from trimmrog.text import counted


def check(subject: Subject) -> Iterator[Finding]:
    tree, selection = WorkTree(subject.root), Selection(subject.settings.exclude)
    sound = 0
    for pattern, parse in _parsers().items():
        for path in (p for p in subject.paths if re.fullmatch(pattern, basename(p))):
            entry = tree.entry(path)
            if entry is None or selection.reason_by_path(path) or reason_by_entry(entry):
                continue
            try:
                parse(_text(tree.read(path)))
                sound += 1
            except (OSError, ValueError, RecursionError) as error:
                message = f"{path} does not parse ({error}), so imports may be missed."
                yield Finding("failure", message, f"Correct it, or {EXCLUDE}.", [path])
    if sound:
        yield ok(f"{counted(sound, 'manifest')} parsed.")


def _text(data: bytes) -> str:
    if b"\0" in data:
        raise ValueError("it is not UTF-8 text")
    return text_of("", data)


def _parsers() -> dict[str, Callable[[str], object]]:
    """By file name, what raises ValueError for a broken one."""
    from trimmrog.graph.languages import markup
    from trimmrog.graph.languages.go import manifests as go
    from trimmrog.graph.languages.rust import crates
    from trimmrog.graph.languages.typescript import manifests as typescript

    return {
        r"pyproject\.toml": tomllib.loads,
        r"package\.json|[tj]sconfig(?:\..+)?\.json": typescript.loads,
        r"Cargo\.toml": crates.check_manifest,
        r"composer\.json": json.loads,
        r"pom\.xml|(?i:.*\.csproj)": markup.loads,
        r"build\.gradle(?:\.kts)?": str,  # A program, which need only be text to be searched.
        r"go\.mod": go.check_module,
        r"go\.work": go.check_syntax,
    }
