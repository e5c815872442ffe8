"""Replay a project's history through the built-in librarian, with `check` after every cycle.

A page of citations, as a person would write them, is planted at the start and never touched, and
its findings are counted apart. A last commit changes only whitespace. Exits with 1 if a generated
file has a finding, a citation is left behind by moved code, or that commit changes the knowledge.
"""

from __future__ import annotations

import argparse
import statistics
import sys
import time
from collections import Counter
from pathlib import Path

from harness import Copy, copy_of, output, print_table
from trimmrog.graph.index import graph_at
from trimmrog.knowledge.changes import structure
from trimmrog.knowledge.check.findings import Finding
from trimmrog.knowledge.check.run import check_folder
from trimmrog.knowledge.folder import STRUCTURE, Folder
from trimmrog.knowledge.markdown import writing as md
from trimmrog.librarian.builtin import run_cycle
from trimmrog.repo.settings import Settings

BRANCH = "replayed"
PLANTED = "wiki/planted.md"
PLANTED_CITATIONS = 40


def git(copy: Copy, *args: str | Path) -> str:
    identity = ("-c", "user.name=Replay", "-c", "user.email=replay@example.invalid")
    return output("git", *identity, "-C", copy.root, *args, env=copy.env)


def shapes(folder: Folder) -> dict[str, structure.Shape]:
    found = structure.load((folder.path / STRUCTURE).read_bytes())
    assert found
    return found.files


def plant(copy: Copy, folder: Folder) -> int:
    """Cite symbols from all over the project, and return how many."""
    symbols = [(path, symbol) for path, shape in shapes(folder).items() for symbol in shape.symbols]
    chosen = symbols[:: max(1, len(symbols) // PLANTED_CITATIONS)][:PLANTED_CITATIONS]
    passages = [f"Have a look at {md.cite(path, s.line, s.name)}." for path, s in chosen]
    (folder.path / PLANTED).write_text(md.page("Planted", *passages))
    git(copy, "-C", folder.path, "add", PLANTED)
    git(copy, "-C", folder.path, "commit", "--quiet", "-m", "Plant a page")
    return len(chosen)


def check(root: Path, folder: Folder, tip: str) -> list[Finding]:
    with graph_at(root, Settings().exclude, tip) as (source, graph):
        return check_folder(folder.path, source, graph, folder.manifest(), tip)


def names(folder: Folder) -> set[str]:
    return {part.name for top in folder.manifest().components for part in top.walk()}


def pad_lines(copy: Copy, folder: Folder) -> int:
    """Commit a space at the end of each line that opens a block, and a last blank line."""
    paths = list(shapes(folder))
    for path in paths:
        lines = (copy.root / path).read_bytes().split(b"\n")
        padded = [line + b" " if line.endswith((b"{", b"):")) else line for line in lines]
        (copy.root / path).write_bytes(b"\n".join(padded) + b"\n")
    git(copy, "commit", "--quiet", "--all", "-m", "Whitespace")
    return len(paths)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("repo", type=Path, help="a git repository, which is only read")
    parser.add_argument("--commits", type=int, default=100, help="how many (default: %(default)s)")
    parser.add_argument("--log", action="store_true", help="print each knowledge commit's subject")
    args = parser.parse_args()
    if args.commits < 1:
        parser.error("--commits must be 1 or more")
    with copy_of(args.repo.resolve()) as copy:
        settings = Settings(knowledge_root=Path(copy.env["HOME"], "knowledge"))
        options = ("--first-parent", "--reverse", f"--max-count={args.commits + 1}")
        first, *commits = git(copy, "rev-list", *options, "HEAD").split()
        git(copy, "checkout", "--quiet", "-B", BRANCH, first)
        folder = Folder(run_cycle(copy.root, settings).folder)
        planted = plant(copy, folder)
        if not commits or not planted:
            sys.exit(f"{args.repo} needs two commits, and a public symbol in the first replayed.")
        run_cycle(copy.root, settings)

        tally: Counter[str] = Counter()
        seconds, faults = [], []
        for commit in commits:
            git(copy, "reset", "--quiet", "--hard", commit)
            known, page = names(folder), (folder.path / PLANTED).read_bytes()
            start = time.perf_counter()
            cycle = run_cycle(copy.root, settings)
            seconds.append(time.perf_counter() - start)
            if args.log and cycle.subject:
                print(cycle.subject)
            findings = check(copy.root, folder, commit)
            wrong = [f for f in findings if f.page != PLANTED or f.kind == "moved"]
            faults += [f"{commit[:7]}: {finding}" for finding in wrong]
            tally.update(
                commits=bool(cycle.commit),
                structural=bool(cycle.changes),
                clean=not wrong,
                lost=bool(known - names(folder)),
                gained=bool(names(folder) - known),
                revised=page != (folder.path / PLANTED).read_bytes(),
            )
        padded = pad_lines(copy, folder)
        quiet = run_cycle(copy.root, settings)
        if quiet.commit or quiet.changes:
            faults.append(git(copy, "-C", folder.path, "show", "--stat"))
    kinds = Counter(finding.kind for finding in findings if finding.page == PLANTED)
    figures = {
        "Commits replayed": f"{len(commits)} ({first[:7]}..{commits[-1][:7]})",
        "Cycles with `check` clean, planted page apart": tally["clean"],
        "Knowledge commits": tally["commits"],
        "Cycles with a structural change": tally["structural"],
        "Cycles in which a component's name went": tally["lost"],
        "Cycles in which one appeared": tally["gained"],
        "Planted citations": planted,
        "Cycles that revised the planted page": tally["revised"],
        "Its findings at the end": ", ".join(f"{n} {kind}" for kind, n in kinds.items()) or "none",
        f"Knowledge commits for whitespace in {padded} files": int(bool(quiet.commit)),
        "Cycle, median and longest": f"{statistics.median(seconds):.2f} s, {max(seconds):.2f} s",
    }
    print_table([("Figure", "Value"), *((name, str(value)) for name, value in figures.items())])
    if faults:
        sys.exit("\n".join(faults))


if __name__ == "__main__":
    main()
