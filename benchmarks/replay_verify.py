"""Hold `verify` against a project's real history.

With a number of commits, each of the last ones is checked against its parent, and what is called
broken is printed: in a project whose commits work, that is a false alarm.

With `--withheld COMMIT:FILE:NAME`, only that file's half of the commit is applied to its parent.
The lines of code that `git grep -w` still finds for the name are taken as broken; if the name ends
in `(`, as its signature changed, only the calls in other files. Those not told of are printed.
"""

from __future__ import annotations

import argparse
import re
from pathlib import Path

from harness import Copy, copy_of, output, print_table
from trimmrog.graph.index import fresh_graph
from trimmrog.graph.languages import family_of
from trimmrog.graph.verify import Report, verify
from trimmrog.repo.settings import Settings
from trimmrog.repo.sources import WorkTree

_COMMENT = re.compile(r"\s*(?://|#|/?\*)")


def git(copy: Copy, *args: str) -> str:
    return output("git", "-C", copy.root, *args, env=copy.env)


def report(copy: Copy, base: str) -> Report:
    """One index is moved from state to state."""
    with fresh_graph(copy.root, Settings()) as graph:
        return verify(copy.root, Settings(), WorkTree(copy.root), graph, base)


def replay(copy: Copy, count: int) -> None:
    commits = git(copy, "rev-list", "--first-parent", "--reverse", f"-{count}", "HEAD").split()
    alarms = noted = 0
    for commit in commits:
        git(copy, "checkout", "--quiet", "--force", "--detach", commit)
        broken, notes, _ = report(copy, git(copy, "rev-parse", f"{commit}^").strip())
        alarms, noted = alarms + bool(broken), noted + bool(notes)
        for finding in (*broken, *notes):
            print(commit[:9], "note" if finding.doubt else "BROKEN", finding.told, flush=True)
    print(f"Of {len(commits)} commits, {alarms} failed and {noted} had notes.")


def withhold(copy: Copy, case: str) -> list[str]:
    commit, file, name = case.split(":")
    parent = git(copy, "rev-parse", f"{commit}^").strip()
    git(copy, "checkout", "--quiet", "--force", "--detach", parent)
    git(copy, "checkout", commit, "--", file)
    truth = {}
    for hit in git(copy, "grep", "-nw", name.rstrip("(")).splitlines():
        path, line, text = hit.split(":", 2)
        is_use = not name.endswith("(") or (name in text and path != file)
        if is_use and family_of(path) == family_of(file) and not _COMMENT.match(text):
            truth[path, int(line)] = hit
    broken, notes = ({each[:2] for each in found} for found in report(copy, parent)[:2])
    for place in sorted(truth.keys() - broken - notes):
        print("missed", truth[place], flush=True)
    return [case, *(str(len(truth.keys() & places)) for places in (truth.keys(), broken, notes))]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("project", type=Path, help="a clone with history; it is left as it is")
    parser.add_argument("commits", type=int, nargs="?", default=0)
    parser.add_argument("--withheld", nargs="+", default=[], metavar="COMMIT:FILE:NAME")
    options = parser.parse_args()
    with copy_of(options.project) as copy:
        if options.commits:
            replay(copy, options.commits)
        if rows := [withhold(copy, case) for case in options.withheld]:
            print_table([["case", "lines", "broken", "notes"], *rows])


if __name__ == "__main__":
    main()
