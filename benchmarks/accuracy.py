"""Score the graph against compilers and against real test runs, and fail below the recorded floors.

python benchmarks/accuracy.py [NAME...] [--misses 20]
python benchmarks/accuracy.py --record        # raise the floors after an improvement
"""

from __future__ import annotations

import json
import math
import sys
from argparse import Namespace
from pathlib import Path
from typing import Any

import tomlkit

from harness import HERE, TRIMMROG, argument_parser, copy_of, fetch, output, print_table

FLOORS = HERE / "floors.toml"
SLACK_PERCENT = 0.2
"""How far below a measured figure its floor is put, so that a few edges may come and go."""
FIGURES = {
    "accuracy": {
        "pair_f1": ("Pair F1", "pair", "f1"),
        "site_f1": ("Site F1", "site", "f1"),
        "site_recall": ("Site recall", "site", "recall"),
        "exact_precision": ("Exact site precision", "site_exact", "precision"),
    },
    "runtime": {
        "direct": ("Written calls found", "direct", "recall"),
        "direct_product": ("Outside the tests", "direct_product", "recall"),
        "implicit": ("Implicit calls found", "implicit", "recall"),
        "pairs_seen": ("Our pairs that ran", "noise", "pairs_seen"),
    },
}
"""For each yardstick and floor: its title, and its row and column in the scorer's report."""


def score(yardstick: Path, project: Path, misses: int) -> dict[str, Any]:
    with copy_of(project) as copy:
        subject = copy.root  # The runtime scorer asks trimmrog itself.
        if yardstick.name == "accuracy":
            subject = copy.root.with_name("edges.jsonl")
            edges = output(*TRIMMROG, "export", copy.root, env=copy.env)
            subject.write_text(edges, encoding="utf-8")
        env = copy.env | {"TRIMMROG_BIN": str(Path(sys.executable).with_name("trimmrog"))}
        scorer = (sys.executable, yardstick / "score.py", "--json", "--misses", str(misses))
        report: dict[str, Any] = json.loads(output(*scorer, project.name, subject, env=env))
    return report


def raise_floors(floors: dict[str, float], figures: dict[str, float]) -> None:
    """Lowering a floor is a decision, so that is left to an edit of the file."""
    for key, figure in figures.items():
        floor = math.floor((figure - SLACK_PERCENT) * 10) / 10
        floors[key] = max(floor, floors.get(key, 0.0))


def measure(yardstick: str, floors: dict[str, Any], args: Namespace) -> list[str]:
    """Print the figures of one yardstick's chosen projects, and return what is below its floor."""
    names = [name for name in floors if name in args.names or not args.names]
    if not names:
        return []
    fetch(args.shared, yardstick, args.corpora, names)
    columns = FIGURES[yardstick]
    rows = [["Project", *(title for title, _, _ in columns.values())]]
    failures = []
    for name in names:
        report = score(args.shared / yardstick, args.corpora / name, args.misses)
        errors = report.get("misses") or {key: report.get(key, ()) for key in ("missed", "false")}
        for verdict, lines in errors.items():
            for line in lines:
                print(f"{name}: {verdict}: {line}")
        figures = {key: 100 * report[row][column] for key, (_, row, column) in columns.items()}
        rows.append([name, *(f"{figure:.1f}" for figure in figures.values())])
        if args.record:
            raise_floors(floors[name], figures)
        failures += [
            f"{name}: {key} is {figure:.2f}, below its floor of {floors[name][key]}"
            for key, figure in figures.items()
            if figure < floors[name].get(key, 0.0)
        ]
    print_table(rows)
    return failures


def main() -> int:
    parser = argument_parser(__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help="default: all in floors.toml")
    parser.add_argument("--record", action="store_true", help="raise the floors to these figures")
    parser.add_argument("--misses", type=int, default=0, metavar="N", help="list N of each error")
    args = parser.parse_args()
    floors: dict[str, Any] = tomlkit.parse(FLOORS.read_text(encoding="utf-8"))
    if unknown := sorted(set(args.names).difference(*(floors[name] for name in FIGURES))):
        parser.error(f"{FLOORS.name} has no table for {', '.join(unknown)}")
    failures = [line for name in FIGURES for line in measure(name, floors[name], args)]
    if args.record:
        FLOORS.write_text(tomlkit.dumps(floors), encoding="utf-8")
    for failure in failures:
        print(failure, file=sys.stderr)
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
