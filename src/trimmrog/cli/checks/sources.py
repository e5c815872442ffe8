"""Which source files are not in the graph, or only in part?"""

from __future__ import annotations

from collections.abc import Iterator

from trimmrog.cli.checks.finding import Finding, failure, note, ok
from trimmrog.cli.checks.subject import Subject
from trimmrog.graph.index.selection import MAX_FILE_BYTES
from trimmrog.text import counted

EXCLUDE = "leave it out with `trimmrog config exclude`"
_FAULTS = {
    "unreadable": f"Make each readable, with the folders above it, or {EXCLUDE}.",
    "unparsed": f"Save each as UTF-8 text. If it is no source file, {EXCLUDE}.",
    "misnamed": "Give each a name that is valid UTF-8, or have git ignore it.",
}
_ADVICE = {
    "vendored": "An exclude pattern such as `!vendor/` brings a folder in.",
    "sparse": "Their uses of other code are not seen. `git sparse-checkout add` brings them in.",
    "unsupported": "trimmrog reads no such files, so their uses of other code are not seen.",
    "oversized": f"Only files of up to {MAX_FILE_BYTES:,} bytes are read.",
}


def check(subject: Subject) -> Iterator[Finding]:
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
