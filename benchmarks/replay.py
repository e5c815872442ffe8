"""Replay a project's history, and hold incremental shards against a cold build at every commit.

One clone keeps its index from commit to commit. Another is emptied before each. Exits with 1 at
the first commit where a shard differs.
"""

from __future__ import annotations

import argparse
import difflib
import os
import sys
from pathlib import Path

from harness import Copy, copy_of, output, print_table
from trimmrog.graph.index import Index
from trimmrog.repo import STATE_FOLDER
from trimmrog.repo.settings import Settings
from trimmrog.repo.state import state_folder
from trimmrog.shards.layouts import MIRROR, has_shard_name
from trimmrog.shards.writer import refresh_shards


def git(copy: Copy, *args: str) -> str:
    return output("git", "-C", copy.root, *args, env=copy.env)


def refresh(root: Path, index: Index) -> int:
    """Return how many shards were written."""
    with index.locked():
        return refresh_shards(root, index, Settings()).written


def shards_in(root: Path) -> dict[str, bytes]:
    found = {}
    for top in (root, root / MIRROR):
        for folder, folders, names in os.walk(top):
            folders[:] = set(folders) - {".git", STATE_FOLDER}
            for path in (Path(folder, name) for name in names if has_shard_name(name)):
                found[path.relative_to(root).as_posix()] = path.read_bytes()
    return found


def cold_shards(copy: Copy, commit: str) -> dict[str, bytes]:
    git(copy, "checkout", "--quiet", "--force", "--detach", commit)
    git(copy, "clean", "-qffdx")
    with Index(state_folder(copy.root)) as index:
        refresh(copy.root, index)
    return shards_in(copy.root)


def differences(cold: dict[str, bytes], kept: dict[str, bytes]) -> str:
    lines: list[str] = []
    for path in sorted(cold.keys() | kept.keys()):
        if cold.get(path) != kept.get(path):
            old, new = (
                side.get(path, b"(no such file)\n").decode(errors="replace").splitlines(True)
                for side in (cold, kept)
            )
            lines += difflib.unified_diff(old, new, f"cold/{path}", f"incremental/{path}")
    return "".join(lines)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("repo", type=Path, help="a git repository, which is only read")
    parser.add_argument("--commits", type=int, default=100, help="how many (default: %(default)s)")
    args = parser.parse_args()
    if args.commits < 1:
        parser.error("--commits must be 1 or more")
    project = args.repo.resolve()
    with (
        copy_of(project) as kept,
        copy_of(project) as cold,
        Index(state_folder(kept.root)) as index,
    ):
        options = ("--first-parent", "--reverse", f"--max-count={args.commits + 1}")
        first, *commits = git(kept, "rev-list", *options, "HEAD").split()
        git(kept, "checkout", "--quiet", "--detach", first)
        refresh(kept.root, index)
        written, compared = [], 0
        for commit in commits:
            git(kept, "checkout", "--quiet", "--force", "--detach", commit)
            written.append(refresh(kept.root, index))
            wanted, found = cold_shards(cold, commit), shards_in(kept.root)
            if wanted != found:
                sys.exit(f"{differences(wanted, found)}The shards differ at commit {commit}.")
            compared += len(wanted)
    if not compared:
        sys.exit(f"Nothing was compared: {project} needs two commits and a supported file.")
    heading = ("Commits", "That changed shards", "Shards rewritten", "Compared, all equal")
    figures = (len(commits), sum(map(bool, written)), sum(written), compared)
    print_table([heading, [f"{figure:,}" for figure in figures]])


if __name__ == "__main__":
    main()
