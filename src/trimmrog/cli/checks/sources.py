"""Checks of the files that the graph is made from."""

from __future__ import annotations

import json
import re
import tomllib
from collections.abc import Callable, Iterator
from posixpath import basename

from trimmrog.cli.checks.common import Finding, Subject, failure, note, ok
from trimmrog.graph.index.selection import MAX_FILE_BYTES, Selection, reason_by_entry
from trimmrog.graph.languages import text_of
from trimmrog.repo.sources import WorkTree
from trimmrog.text import counted

EXCLUDE = "leave it out with `trimmrog config exclude`"
_FAULTS = {
    "unreadable": f"Make each readable, with the folders above it, or {EXCLUDE}.",
    "unparsed": f"Save each as UTF-8 text, and a notebook as sound JSON."
    f" If it is no source file, {EXCLUDE}.",
    "misnamed": "Give each a name that is valid UTF-8, or have git ignore it.",
}
_ADVICE = {
    "vendored": "An exclude pattern such as `!vendor/` brings a folder in.",
    "sparse": "Their uses of other code are not seen. `git sparse-checkout add` brings them in.",
    "unsupported": "trimmrog reads no such files, so their uses of other code are not seen.",
    "oversized": f"Only files of up to {MAX_FILE_BYTES:,} bytes are read.",
}


def sources(subject: Subject) -> Iterator[Finding]:
    """Which source files are not in the graph, or only in part?"""
    graph = subject.graph
    if graph is None:
        yield note("Not checked, as there is no index.")
        return
    if graph.files:
        yield ok(f"The graph holds {counted(len(graph.files), 'file')}.")
    else:
        fix = "Check `trimmrog config exclude` and .gitignore, then run `trimmrog analyze`."
        yield failure("The graph holds no file.", fix)
    skipped = graph.skipped()
    for reason in sorted(set(skipped.values())):
        paths = [path for path in skipped if skipped[path] == reason]
        message = f"{counted(len(paths), 'file')} skipped as {reason}"
        if reason in _FAULTS:
            yield failure(message, _FAULTS[reason], paths)
        else:
            yield note(message, _ADVICE.get(reason, ""), paths)
    # Valid syntax that a grammar does not know yet looks the same, and the user cannot fix that.
    if partial := graph.partly_parsed():
        fix = "Look for a syntax error, or very new syntax. Calls near it may be missing."
        yield note(f"{counted(len(partial), 'file')} parsed only in part", fix, partial)


def manifests(subject: Subject) -> Iterator[Finding]:
    """Do the files that imports depend on parse? The engine skips a broken one in silence."""
    tree = WorkTree(subject.root)
    selection = Selection(subject.settings.exclude, tree.paths)
    sound = 0
    for pattern, parse in _parsers().items():
        for path in (p for p in subject.paths if re.fullmatch(pattern, basename(p))):
            entry = tree.entry(path)
            if entry is None or selection.reason_by_path(path) or reason_by_entry(path, entry):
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
    from trimmrog.graph.languages.python import builds as python
    from trimmrog.graph.languages.rust import crates
    from trimmrog.graph.languages.typescript import manifests as typescript

    return {
        r"(?:pyproject|pytest)\.toml": tomllib.loads,
        r"setup\.cfg|(?:\.?pytest|tox)\.ini": python.loads_ini,
        r"package\.json|deno\.jsonc?|[tj]sconfig(?:\..+)?\.json": typescript.loads,
        r"Cargo\.toml": crates.check_manifest,
        r"composer\.json": json.loads,
        r"pom\.xml|(?i:.*\.csproj)|Directory\.Build\.(?:props|targets)": markup.loads,
        r"build\.gradle(?:\.kts)?|CMakeLists\.txt": str,  # Programs, which need only be text.
        r"go\.mod": go.check_module,
        r"go\.work": go.check_syntax,
    }
