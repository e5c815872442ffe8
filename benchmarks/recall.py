"""Score the lessons that prompts bring back, and fail below the recorded floors.

python benchmarks/recall.py [--misses 20] [--record]
python benchmarks/recall.py --set FOLDER [--extra FILE]    # another set, which has no floors
"""

from __future__ import annotations

import json
import os
import runpy
import sys
import tempfile
import tomllib
from pathlib import Path
from typing import Any

import tomlkit

from accuracy import FLOORS, raise_floors
from harness import TRIMMROG, argument_parser, copy_of, output, print_table
from trimmrog.lessons.read.lesson import Lesson
from trimmrog.lessons.read.store import Store
from trimmrog.lessons.write.saving import checked_row
from trimmrog.lessons.write.writer import writing

FIGURES = {
    "precision": ("all", "precision"),
    "silent": ("unrelated", "silent"),
    "named": ("named", "recall"),
    "forms": ("forms", "recall"),
    "paraphrase": ("paraphrase", "recall"),
}
"""For each floor, its row and column in the scorer's report."""


def rows(file: Path, table: str) -> list[dict[str, Any]]:
    try:
        return list(tomllib.loads(file.read_text("utf-8-sig"))[table])
    except (OSError, ValueError, KeyError) as error:
        sys.exit(f"{file} must be a TOML file of [[{table}]] tables: {error}")


def fill(store: Store, lessons: list[dict[str, Any]]) -> dict[str, str]:
    """Save the lessons in one write, since a thousand would take minutes. Returns keys by id."""
    keys = {}
    with writing(store) as writer:
        for number, fields in enumerate(lessons):
            row = checked_row(store.root, {**fields, "key": None}) | {"id": f"ref_{number:06}"}
            writer.change(Lesson(row, store.pages), {}, own=True)
            keys[row["id"]] = fields.get("key", fields["title"])
    return keys


def main() -> int:
    parser = argument_parser(__doc__)
    parser.add_argument("--set", type=Path, help="a folder with lessons.toml and prompts.toml")
    parser.add_argument("--extra", type=Path, help="more [[lesson]] tables, each wrong if shown")
    parser.add_argument("--record", action="store_true", help="raise the floors to these figures")
    parser.add_argument("--misses", type=int, default=0, metavar="N", help="list N of each error")
    args = parser.parse_args()
    if not (script := args.shared / "recall" / "score.py").is_file():
        parser.error(f"{script} is missing. Name the folder that holds recall/ with --shared")
    if args.record and (args.set or args.extra):
        parser.error("--record is only for the usual set, with no --set or --extra")
    scorer, folder = runpy.run_path(str(script)), args.set or script.parent
    lessons = rows(folder / "lessons.toml", "lesson")
    lessons += rows(args.extra, "lesson") if args.extra else []
    answers = []
    with tempfile.TemporaryDirectory(prefix="trimmrog-benchmark-") as scratch:
        output("git", "init", "--quiet", scratch)
        with copy_of(Path(scratch)) as copy:
            keys = fill(Store(copy.root), lessons)
            for prompt in rows(folder / "prompts.toml", "prompt"):
                event = {"hook_event_name": "UserPromptSubmit", "prompt": prompt["text"]}
                event |= {"session_id": os.urandom(8).hex(), "cwd": str(copy.root)}
                told = output(*TRIMMROG, "hook", env=copy.env, given=json.dumps(event))
                shown = [key for id, key in keys.items() if id in told]
                answers.append((scorer["Prompt"](**prompt), shown))
    report, mistakes = scorer["score"](answers)
    for verdict, lines in mistakes.items():
        for line in lines[: args.misses]:
            print(f"{verdict}: {line}")
    figures = {name: 100 * report[row][column] for name, (row, column) in FIGURES.items()}
    print_table([["lessons", *figures], [str(len(keys)), *(f"{x:.1f}" for x in figures.values())]])
    if args.set or args.extra:
        return 0
    document: dict[str, Any] = tomlkit.parse(FLOORS.read_text(encoding="utf-8"))
    floors = document["recall"]
    if args.record:
        raise_floors(floors, {name: figures[name] for name in floors})
        FLOORS.write_text(tomlkit.dumps(document), encoding="utf-8")
    low = [name for name, floor in floors.items() if figures[name] < floor]
    for name in low:
        print(f"{name} is {figures[name]:.2f}, below its floor of {floors[name]}", file=sys.stderr)
    return 1 if low else 0


if __name__ == "__main__":
    sys.exit(main())
