"""Time trimmrog on Django beside other call-graph tools, in one run (Linux only).

../shared/speed/install-peers.sh PEERS optave codegraph
python benchmarks/speed.py --peers PEERS

Times move from run to run, so read the ratios. Memory is the peak of the resident sizes summed
over the process tree, sampled by the same code for every tool.
"""

from __future__ import annotations

import compileall
import importlib
import json
import statistics
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

import live
import trimmrog
from harness import TRIMMROG, Copy, argument_parser, copy_of, fetch, output, print_table

PROJECT = "django"
RUN_LIMIT_SECONDS = 600


class Usage(NamedTuple):
    """What one run took."""

    seconds: float
    cpu_seconds: float = 0
    peak_mib: int = 0

    @classmethod
    def from_report(cls, report: dict[str, Any]) -> Usage:
        if report["status"] != "ok":
            sys.exit(f"A timed run failed: {report['status']}")
        return cls(report["wall_s"], report["cpu_s"], report["rss_mib"])


class Launcher:
    """Starts trimmrog in the way that `peers.measure` asks of a sandbox."""

    def __init__(self, copy: Copy) -> None:
        self._copy = copy
        self.log = copy.root.with_name("run.log")

    def start(self, command: list[str]) -> subprocess.Popen[bytes]:
        root, env = self._copy
        with self.log.open("a") as log:
            return subprocess.Popen(
                command, cwd=root, env=env, stdout=log, stderr=log, start_new_session=True
            )


class Bench(NamedTuple):
    """The project, and the means to time any tool on it."""

    project: Path
    speed_folder: Path
    peers_folder: Path | None
    peers: list[str]

    def trimmrog(self, copy: Copy, *args: str) -> Usage:
        measure = importlib.import_module("peers").measure
        return Usage.from_report(measure(Launcher(copy), [*TRIMMROG, *args], RUN_LIMIT_SECONDS))

    def peer(self, mode: str, name: str, *args: str) -> Any:
        script = (sys.executable, self.speed_folder / "peers.py", f"--prefix={self.peers_folder}")
        return json.loads(output(*script, mode, name, self.project, *args))


def cold_index(bench: Bench) -> dict[str, Usage]:
    """From a fresh clone to a whole graph, which for trimmrog includes writing every shard."""
    with copy_of(bench.project) as copy:
        found = {"trimmrog": bench.trimmrog(copy, "analyze")}
    for name in bench.peers:
        found[name] = Usage.from_report(bench.peer("time", name, "--runs=0")["cold"])
    return found


def queries(bench: Bench) -> dict[str, Usage]:
    """Whole processes that ask an up-to-date graph about one of Django's busiest files."""
    file = "django/db/models/query.py"
    questions = [("show", file), ("callers", f"{file}:QuerySet.filter"), ("impact", file)]
    with copy_of(bench.project) as copy:
        # The second run settles the files that were too young to trust in the first.
        for _ in range(2):
            bench.trimmrog(copy, "analyze")
        return {f"trimmrog {args[0]}": bench.trimmrog(copy, *args) for args in questions}


def saves(bench: Bench) -> dict[str, Usage]:
    """From a save of a busy file to fresh shards, or to a peer's watcher's last write."""
    with live.watched(bench.project) as copy:
        found = {
            "trimmrog": Usage(live.median_save(copy, live.add_function)),
            "trimmrog, a line at the top": Usage(live.median_save(copy, live.add_top_line)),
        }
    if "optave" in bench.peers:
        report = bench.peer("watch", "optave", "--edit", live.BUSY_FILE, "--runs=5")
        found["optave"] = Usage(statistics.median(run["delay_s"] for run in report["watched"]))
    return found


def hooks(bench: Bench) -> dict[str, Usage]:
    with live.watched(bench.project) as copy:
        tools = ("Edit", "Read")
        return {f"{t} hook, 95th percentile": Usage(live.hook_percentile(copy, t)) for t in tools}


def lessons(_: Bench) -> dict[str, Usage]:
    """Hooks in a project with 2,000 lessons. Needs no Django."""
    prompt = {"hook_event_name": "UserPromptSubmit"}
    events: dict[str, dict[str, object]] = {
        "prompt of 12 words": {**prompt, "prompt": " ".join(live.LESSON_WORDS[:12])},
        "prompt of 300 words": {**prompt, "prompt": " ".join(live.LESSON_WORDS[:300])},
        "read": {
            "hook_event_name": "PostToolUse",
            "tool_name": "Read",
            "tool_input": {"file_path": "part1.py"},
        },
    }
    found = {}
    with live.with_lessons() as copy:
        for name, event in events.items():
            times = live.hook_times(copy, event, b"<past_lessons>")
            found[f"{name}, median"] = Usage(statistics.median(times))
            found[f"{name}, 95th percentile"] = Usage(statistics.quantiles(times, n=20)[-1])
    return found


MEASUREMENTS: dict[str, Callable[[Bench], dict[str, Usage]]] = {
    "cold": cold_index,
    "queries": queries,
    "save": saves,
    "hooks": hooks,
    "lessons": lessons,
}


def print_usages(title: str, usages: dict[str, Usage], peers: list[str]) -> None:
    rows = [[title, "Time", "CPU", "Peak memory", "Time / trimmrog's", "Memory / trimmrog's"]]
    for name, (seconds, cpu, peak) in usages.items():
        ratios = ["", ""]
        if name in peers:
            ours = usages["trimmrog"]
            ratios = [
                f"{seconds / ours.seconds:.2f}",
                f"{peak / ours.peak_mib:.2f}" if peak else "",
            ]
        costs = [f"{cpu:.2f} s", f"{peak} MiB"] if peak else ["", ""]
        rows.append([name, f"{seconds:.3f} s", *costs, *ratios])
    print_table(rows)
    print(flush=True)


def main() -> None:
    parser = argument_parser(__doc__)
    parser.add_argument("--peers", type=Path, help="the folder of install-peers.sh (default: none)")
    parser.add_argument("--peer", action="append", help="default: optave and codegraph")
    parser.add_argument("--only", action="append", choices=MEASUREMENTS, help="default: all")
    args = parser.parse_args()
    # As an installer does. Under PYTHONDONTWRITEBYTECODE, every run would compile anew.
    compileall.compile_dir(Path(trimmrog.__file__).parent, quiet=1)
    if args.peer and not args.peers:
        parser.error("--peer needs --peers, the folder that it is installed in")
    peers = (args.peer or ["optave", "codegraph"]) if args.peers else []
    if args.only != ["lessons"]:
        fetch(args.shared, "speed", args.corpora, [PROJECT])
    sys.path.append(str(args.shared / "speed"))
    bench = Bench(args.corpora / PROJECT, args.shared / "speed", args.peers, peers)
    for name in args.only or MEASUREMENTS:
        print_usages(name, MEASUREMENTS[name](bench), peers)


if __name__ == "__main__":
    main()
