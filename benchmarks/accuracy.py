"""Score `trimmrog export` against compiler-made call edges, and fail below the recorded floors.

python benchmarks/accuracy.py [NAME...] [--misses 20]
python benchmarks/accuracy.py --record        # raise the floors after an improvement
"""

from __future__ import annotations

import json
import math
import sys
from pathlib import Path
from typing import Any

import tomlkit

from harness import HERE, TRIMMROG, argument_parser, copy_of, fetch, output, print_table

FLOORS = HERE / "floors.toml"
SLACK_PERCENT = 0.2
"""How far below a measured figure its floor is put, so that a few edges may come and go."""
FIGURES = {
    "pair_f1": ("Pair F1", "pair", "f1"),
    "site_f1": ("Site F1", "site", "f1"),
    "site_recall": ("Site recall", "site", "recall"),
    "exact_precision": ("Exact site precision", "site_exact", "precision"),
}


def score(shared: Path, project: Path, misses: int) -> dict[str, Any]:
    with copy_of(project) as copy:
        edges = copy.root.with_name("edges.jsonl")
        edges.write_text(output(*TRIMMROG, "export", copy.root, env=copy.env), encoding="utf-8")
        scorer = (sys.executable, shared / "accuracy" / "score.py", "--json")
        report: dict[str, Any] = json.loads(
            output(*scorer, "--misses", str(misses), project.name, edges)
        )
    return report


def raise_floors(floors: dict[str, float], figures: dict[str, float]) -> None:
    """Lowering a floor is a decision, so that is left to an edit of the file."""
    for key, figure in figures.items():
        floor = math.floor((figure - SLACK_PERCENT) * 10) / 10
        floors[key] = max(floor, floors.get(key, 0.0))


def main() -> int:
    parser = argument_parser(__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help="default: all in floors.toml")
    parser.add_argument("--record", action="store_true", help="raise the floors to these figures")
    parser.add_argument("--misses", type=int, default=0, metavar="N", help="list N of each error")
    args = parser.parse_args()
    floors: dict[str, Any] = tomlkit.parse(FLOORS.read_text(encoding="utf-8"))
    names = args.names or list(floors)
    if unknown := [name for name in names if name not in floors]:
        parser.error(f"{FLOORS.name} has no table for {', '.join(unknown)}")
    fetch(args.shared, "accuracy", args.corpora, names)

    rows = [["Project", "Best peer's pair F1", *(title for title, _, _ in FIGURES.values())]]
    failures = []
    for name in names:
        report = score(args.shared, args.corpora / name, args.misses)
        for verdict in ("missed", "false"):
            for line in report.get(verdict, ()):
                print(f"{name}: {verdict}: {line}")
        figures = {key: 100 * report[row][column] for key, (_, row, column) in FIGURES.items()}
        peer = floors[name]["best_peer_pair_f1"]
        rows.append([name, *(f"{figure:.1f}" for figure in (peer, *figures.values()))])
        if args.record:
            raise_floors(floors[name], figures)
        failures += [
            f"{name}: {key} is {figure:.2f}, below its floor of {floors[name][key]}"
            for key, figure in figures.items()
            if figure < floors[name].get(key, 0.0)
        ]
    print_table(rows)
    if args.record:
        FLOORS.write_text(tomlkit.dumps(floors), encoding="utf-8")
    for failure in failures:
        print(failure, file=sys.stderr)
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
