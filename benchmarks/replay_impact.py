"""Hold `impact SYMBOL` against `git grep -lw`, on real commits that began at one symbol.

Going back from HEAD, a commit is taken if it modified 3 to 12 files, and removed or gave a new
signature to exactly one function of the product. At its parent, both are asked about that function.
The other files that the commit modified are those that had to change; any other file is noise.
"""

from __future__ import annotations

import argparse
import json
import re
import subprocess
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from harness import TRIMMROG, Copy, copy_of, output, print_table
from trimmrog.graph import languages
from trimmrog.graph.model import Symbol

FILES = range(3, 13)
MAX_COMMITS = 600


def git(copy: Copy, *args: str) -> str:
    return output("git", "-C", copy.root, *args, env=copy.env)


def functions(copy: Copy, commit: str, path: str) -> dict[str, Symbol]:
    data = languages.normalized(path, git(copy, "show", f"{commit}:{path}").encode())
    symbols = languages.extract(path, data).outline.symbols
    return {s.name: s for s in symbols if s.kind in ("function", "method") and "<" not in s.key}


def cases(copy: Copy) -> Iterator[tuple[str, str, Symbol, set[str]]]:
    for commit in git(copy, "rev-list", "--no-merges", f"-{MAX_COMMITS}", "HEAD").split():
        listing = ("show", "-z", "--format=", "--name-only", "--diff-filter=M", commit)
        modified = set(git(copy, *listing).split("\0")[:-1])
        seeds = []
        for path in sorted(filter(languages.has_usual_suffix, modified)) * (len(modified) in FILES):
            if not languages.load(languages.language_name(path)).is_test(path):
                after = {n: _shape(s) for n, s in functions(copy, commit, path).items()}
                before = functions(copy, f"{commit}^", path).items()
                seeds += [(path, s) for name, s in before if after.get(name) != _shape(s)]
        if len(seeds) == 1:
            yield commit, *seeds[0], modified


def _shape(symbol: Symbol) -> str:
    return re.sub(r"[\s,]", "", symbol.signature)


def named_by_us(copy: Copy, path: str, symbol: Symbol) -> set[str]:
    """The files that the report names: users, mentions, the tests to run, and usual companions."""
    asked = (*TRIMMROG, "impact", f"{path}:{symbol.line}", "--json", "--repo", copy.root)
    report = json.loads(output(*asked, env=copy.env))
    tests = [test for test in report["tests"] if test["reason"] != "reaches"][:5]
    rows = *report["mentions"][:10], *tests, *report["companions"][:3]
    return {*report["direct"], *(row["file"] for row in rows)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("project", type=Path, help="a clone with history; it is left as it is")
    parser.add_argument("commits", type=int)
    options = parser.parse_args()
    rows = [["commit", "symbol", "had to change", "ours", "noise", "grep's", "noise"]]
    with copy_of(options.project) as copy:
        for commit, path, symbol, modified in list(islice(cases(copy), options.commits)):
            git(copy, "checkout", "--quiet", "--force", "--detach", f"{commit}^")
            search = ("git", "-C", copy.root, "grep", "-lwF", symbol.short_name)
            found = subprocess.run(search, env=copy.env, capture_output=True, text=True).stdout
            wanted = modified - {path}
            sides = named_by_us(copy, path, symbol) - {path}, {*found.splitlines()} - {path}
            counts = [len(each) for named in sides for each in (named & wanted, named - wanted)]
            rows.append([commit[:9], symbol.name, *map(str, (len(wanted), *counts))])
    totals = [str(sum(int(row[column]) for row in rows[1:])) for column in range(2, 7)]
    print_table([*rows, ["all", "", *totals]])


if __name__ == "__main__":
    main()
