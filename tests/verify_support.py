"""A small project and a change to it in, what `verify` tells out."""

import re

from graph_support import graph_of
from trimmrog.graph.verify import verify
from trimmrog.repo.settings import load_settings
from trimmrog.repo.sources import WorkTree

_EDIT = re.compile(r"«(.*?)→(.*?)»", re.DOTALL)
_MARK = re.compile(r"(?:#|//) (broken|note)$")


def report(repo, base="HEAD"):
    base = repo.git("rev-parse", base).strip()
    with graph_of(repo) as graph:
        return verify(repo.root, load_settings(repo.root), WorkTree(repo.root), graph, base)


def check(repo, files, then=None):
    """Commit files, change each `«old→new»` and write `then`, and hold the report against the
    lines that end in the comment `broken` or `note`. No other line may be told of.
    """
    repo.commit({path: _EDIT.sub(r"\1", text) for path, text in files.items()})
    after = {path: _EDIT.sub(r"\2", text) for path, text in files.items()} | (then or {})
    repo.write(after)
    wanted = {
        (path, number, mark[1])
        for path in after
        if after[path] is not None
        for number, line in enumerate(repo.read(path).split("\n"), 1)
        if (mark := _MARK.search(line))
    }
    found = report(repo)
    told = {(f.file, f.line, "note" if f.doubt else "broken") for f in found.broken + found.notes}
    extra = [
        f.told
        for f in found.broken + found.notes
        if (f.file, f.line) in {t[:2] for t in told - wanted}
    ]
    assert told == wanted, (extra, sorted(wanted - told))
    return found
