"""Time trimmrog on Django beside other call-graph tools, against its targets (Linux only).

../shared/speed/install-peers.sh PEERS optave codegraph gitnexus
python benchmarks/speed.py --peers PEERS --project A_TYPESCRIPT_MONOREPO --project AN_APPLICATION

Times move from run to run, so most targets come from a peer's figure in the same run. Without
that peer, such a row is not judged. Peak memory is the resident sizes summed over the process
tree, sampled by the same code for every tool.
"""

from __future__ import annotations

import compileall
import importlib
import json
import re
import signal
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from functools import cached_property, partial
from pathlib import Path
from statistics import median, quantiles
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

import live
import trimmrog
from harness import TRIMMROG, Copy, argument_parser, commit, copy_of, fetch, output
from live import BUSY_FILE

PROJECT, SMALL_PROJECT = "django", "cobra"
RUN_LIMIT_SECONDS = 900
RUNS, SLOW_RUNS, QUERY_RUNS = 5, 3, 15
PEERS = ("optave", "codegraph", "gitnexus")
FIRST_ANSWER, COLD_MEMORY = 0.75, 1.25
FUNCTION_ADDED, LINE_ADDED = 0.2, 0.5
REMOVED_FUNCTION = "prefetch_related_objects"
"""One of the busy file's, which other files use."""
QUERY_SECONDS = 0.3
SERVED, SECOND_CLONE = 0.5, 0.3
SUBJECTS = {
    "callers": (
        *(f"{BUSY_FILE}:QuerySet.filter", "QuerySet.bulk_create", "get_object_or_404"),
        *("django/utils/text.py:slugify", "make_hashable", "BaseForm.is_valid", "Paginator.page"),
    ),
    "find": (
        *("user save", "csrf token", "migration loader", "bulk create", "password reset"),
        *("cache key", "slugify"),
    ),
    "show": (
        *(BUSY_FILE, "django/utils/text.py", "django/forms/fields.py", "django/shortcuts.py"),
        *("django/core/paginator.py", "django/urls/base.py", "django/http/request.py"),
    ),
}
PROBES = {
    ".py": (live.PROBE_TARGET, live.add_function),
    **dict.fromkeys((".ts", ".tsx", ".js"), (live.SCRIPT_PROBE_TARGET, live.add_script_function)),
}
INIT_SECONDS = 2
IDLE_MIB, IDLE_PERCENT = 300, 0.1
EDITS = 2000
MEMORY_NOISE = 1.02
"""An allocator's pools move a little, so this much counts as no growth."""
COPIES, MAX_GROWTH = 10, 12
SOURCE_SUFFIXES = (".py", ".js", ".html")
SAME_COST = 1.5
"""How much slower a save may be among the copies and still cost about the same."""
HOOK_SECONDS = 0.1


def _prompt(text: str) -> dict[str, object]:
    return {"hook_event_name": "UserPromptSubmit", "prompt": text}


def _shell(command: str) -> dict[str, object]:
    given = {"command": command}
    return {"hook_event_name": "PostToolUse", "tool_name": "Bash", "tool_input": given}


TASK_EVENTS = {
    "300 lines read": (_shell(f"sed -n 1400,1700p {BUSY_FILE}"), b"lines 1400-1700"),
    "search for a name": (_shell("rg -n get_object_or_404"), b"django/shortcuts.py"),
    "search, 2,000 uses": (_shell("rg -n assertRaisesMessage"), b"django/test/testcases.py"),
    "prompt with names": (_prompt(f"Is QuerySet.filter in {BUSY_FILE} lazy?"), b"used by"),
    "prompt with a route": (_prompt("Why is GET /admin/login/ slow?"), b""),
    "plain prompt": (_prompt("Please make the tests pass"), b""),
}
"""Events that are answered from the index, each with what its answer must hold."""


class Row(NamedTuple):
    """A figure, and the most that it may be."""

    work: str
    value: float
    unit: str = "s"
    target: str = ""
    limit: float | None = None

    def cells(self) -> tuple[str, str, str, str]:
        digits = 1 if self.unit == "MiB" else 3 if self.value < 1 else 2
        figure = f"{self.value:,.{digits}f} {self.unit}"
        if self.limit is None:
            return self.work, figure, self.target, "not judged" if self.target else ""
        target = f"{self.limit:,.{digits}f} {self.unit}" + (self.target and f": {self.target}")
        return self.work, figure, target, "yes" if self.value <= self.limit else "no"


class Usage(NamedTuple):
    """What one run took."""

    seconds: float
    peak_mib: int

    @classmethod
    def from_report(cls, report: dict[str, Any]) -> Usage:
        if report["status"] != "ok":
            sys.exit(f"A timed run failed: {report['status']}")
        return cls(report["wall_s"], report["rss_mib"])

    @classmethod
    def typical(cls, runs: list[Usage]) -> Usage:
        """The median time, and the highest peak, since sampling can only miss one."""
        return cls(median(run.seconds for run in runs), max(run.peak_mib for run in runs))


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


def timed(copy: Copy, *args: str) -> Usage:
    measure = importlib.import_module("peers").measure
    return Usage.from_report(measure(Launcher(copy), [*TRIMMROG, *args], RUN_LIMIT_SECONDS))


def resident_mib(pid: int) -> float:
    return float(importlib.import_module("peers").tree_usage(pid)[0] / 2**20)


def append(copy: Copy, file: str, text: str) -> None:
    with (copy.root / file).open("a") as source:
        source.write(text)


class Bench:
    """One copy of the project, and the costly figures that several rows need."""

    def __init__(
        self, corpora: Path, stack: ExitStack, script: list[str], peers: list[str], edits: int
    ) -> None:
        self.corpora, self.peers, self.edits = corpora, peers, edits
        self.projects: list[Path] = []
        self._stack, self._script = stack, script

    def peer(self, mode: str, name: str, runs: int) -> Any:
        options = (f"--edit={BUSY_FILE}", f"--runs={runs}")
        return json.loads(output(*self._script, mode, name, self.corpora / PROJECT, *options))

    @cached_property
    def cold_runs(self) -> tuple[list[Usage], list[Usage]]:
        """Ours and optave's, taken in turns so that both meet the same moods of the machine."""
        ours, theirs = [], []
        for _ in range(RUNS):
            with copy_of(self.corpora / PROJECT) as copy:
                ours.append(timed(copy, "analyze"))
            if "optave" in self.peers:
                theirs.append(Usage.from_report(self.peer("time", "optave", 0)["cold"]))
        return ours, theirs

    @property
    def cold(self) -> Usage:
        return Usage.typical(self.cold_runs[0])

    @property
    def optave_cold(self) -> Usage | None:
        return Usage.typical(self.cold_runs[1]) if self.cold_runs[1] else None

    @cached_property
    def with_lessons(self) -> Copy:
        return self._stack.enter_context(live.with_lessons(self.corpora / PROJECT))

    @cached_property
    def indexed(self) -> Copy:
        copy = self._stack.enter_context(copy_of(self.corpora / PROJECT))
        append(copy, BUSY_FILE, live.PROBE_TARGET)
        timed(copy, "analyze")
        timed(copy, "analyze")  # Settles the files that were too young to trust.
        return copy

    @cached_property
    def optave_edit(self) -> float | None:
        """Its re-index after one edit."""
        runs = self.peer("time", "optave", RUNS)["edits"] if "optave" in self.peers else ()
        return median(Usage.from_report(run).seconds for run in runs) if runs else None

    @cached_property
    def optave_save(self) -> float | None:
        """From a save to its watcher's last write."""
        runs = self.peer("watch", "optave", SLOW_RUNS)["watched"] if "optave" in self.peers else ()
        return median(run["delay_s"] for run in runs) if runs else None

    @cached_property
    def save_delays(self) -> live.Delays:
        with live.watching(self.indexed):
            return live.median_save(self.indexed, BUSY_FILE, live.add_function)


def cold_index(bench: Bench) -> Iterator[Row]:
    ours, optave = bench.cold, bench.optave_cold
    for name, runs in zip(("`analyze`", "optave"), bench.cold_runs, strict=True):
        if runs:
            print(f"{name}, cold:", *(run.seconds for run in runs), "s", file=sys.stderr)
    if optave:
        yield Row("optave's cold index", optave.seconds)
    limit = optave.seconds if optave else None
    yield Row("Cold `analyze`, all shards written", ours.seconds, "s", "optave's", limit)
    for name, title in (("gitnexus", "GitNexus"), ("codegraph", "codegraph")):
        if name in bench.peers:
            theirs = Usage.from_report(bench.peer("time", name, 0)["cold"])
            yield Row(f"{title}'s cold index", theirs.seconds)
            yield Row(f"{title}'s peak memory", theirs.peak_mib, "MiB")


def first_answer(bench: Bench) -> Iterator[Row]:
    """In a fresh clone: a question, which writes no shards, and a daemon's first brief."""
    answers, briefs = [], []
    for _ in range(SLOW_RUNS):
        with copy_of(bench.corpora / PROJECT) as copy:
            answers.append(timed(copy, "callers", f"{BUSY_FILE}:QuerySet.filter").seconds)
        with copy_of(bench.corpora / PROJECT) as copy:
            briefs.append(live.first_brief(copy))
    limit = bench.optave_cold.seconds * FIRST_ANSWER if bench.optave_cold else None
    target = f"{FIRST_ANSWER} times optave's cold index"
    for name, times in (("`callers`", answers), ("brief", briefs)):
        yield Row(f"The first {name} in a new repository", median(times), "s", target, limit)


def cold_memory(bench: Bench) -> Iterator[Row]:
    limit = None
    if optave := bench.optave_cold:
        yield Row("optave's peak memory", optave.peak_mib, "MiB")
        limit = optave.peak_mib * COLD_MEMORY
    target = f"{COLD_MEMORY} times optave's"
    yield Row("Peak memory of the cold `analyze`", bench.cold.peak_mib, "MiB", target, limit)


def queries(bench: Bench) -> Iterator[Row]:
    """Whole processes that ask an up-to-date graph about one of Django's busiest files."""
    symbol = f"{BUSY_FILE}:QuerySet.filter"
    for name, subject in (("show", BUSY_FILE), ("callers", symbol), ("impact", BUSY_FILE)):
        seconds = median(timed(bench.indexed, name, subject).seconds for _ in range(QUERY_RUNS))
        yield Row(f"`{name}`", seconds, limit=QUERY_SECONDS)


def served(bench: Bench) -> Iterator[Row]:
    """A daemon is asked each question once, after another has started its answerer."""
    copy = bench.indexed

    def medians() -> dict[str, float]:
        timed(copy, "show", live.SMALL_FILE)
        time.sleep(3 * live.REST_SECONDS)
        return {
            name: median(timed(copy, name, subject).seconds for subject in subjects)
            for name, subjects in SUBJECTS.items()
        }

    rounds = []
    for _ in range(SLOW_RUNS):
        alone = medians()
        with live.watching(copy):
            rounds.append((alone, medians()))
    for name in SUBJECTS:
        without, beside = (median(each[side][name] for each in rounds) for side in (0, 1))
        yield Row(f"`{name}` with no daemon", without)
        target = f"{SERVED} times that"
        yield Row(f"`{name}` with the daemon running", beside, "s", target, without * SERVED)


def second_clone(bench: Bench) -> Iterator[Row]:
    """`analyze` under the home folder of a clone that was mapped before."""
    first, target = bench.indexed, f"{SECOND_CLONE} times the cold `analyze`"
    makers = {"second clone": ("clone", "--quiet", "."), "new worktree": ("worktree", "add", "-qd")}
    for name, maker in makers.items():
        times = []
        for _ in range(SLOW_RUNS):
            with TemporaryDirectory(prefix="trimmrog-benchmark-") as scratch:
                other = Copy(Path(scratch, PROJECT), first.env)
                output("git", "-C", first.root, *maker, other.root, env=first.env)
                times.append(timed(other, "analyze").seconds)
        output("git", "-C", first.root, "worktree", "prune", env=first.env)
        limit = bench.cold.seconds * SECOND_CLONE
        yield Row(f"A {name}, fully mapped", median(times), "s", target, limit)


def projects(bench: Bench) -> Iterator[Row]:
    """The repositories named with `--project`. The file with the longest `.calls` is saved."""
    for project in bench.projects:
        runs = []
        for number in range(SLOW_RUNS):
            with copy_of(project) as copy:
                runs.append(timed(copy, "analyze"))
                if number == 0:
                    save = _busiest_save(copy)
        yield Row(f"{project.name}, cold `analyze`", Usage.typical(runs).seconds)
        yield Row(f"{project.name}, peak memory", Usage.typical(runs).peak_mib, "MiB")
        yield Row(f"{project.name}, save, a function added", save)


def _busiest_save(copy: Copy) -> float:
    shards = [shard for suffix in PROBES for shard in copy.root.rglob(f"*{suffix}.calls")]
    beside = [shard for shard in shards if shard.with_suffix("").is_file()]
    if not beside:
        sys.exit(f"{copy.root.name} has no {', '.join(PROBES)} file to save.")
    file = max(beside, key=lambda shard: shard.stat().st_size).with_suffix("")
    print(f"{copy.root.name}: saving {file.relative_to(copy.root)}", file=sys.stderr)
    target, edit = PROBES[file.suffix]
    append(copy, str(file), f"\n{target}")
    with live.watching(copy):
        return live.median_save(copy, str(file), edit).shards


def one_edit(bench: Bench) -> Iterator[Row]:
    copy, times = bench.indexed, []
    for number in range(RUNS):
        append(copy, BUSY_FILE, live.add_function("", number))
        times.append(timed(copy, "analyze").seconds)
    yield Row(
        "`analyze` after one edit", median(times), "s", "optave's re-index", bench.optave_edit
    )


def _save_rows(bench: Bench, edit: str, delays: live.Delays, share: float) -> Iterator[Row]:
    limit, target = (
        bench.optave_save and bench.optave_save * share,
        f"{share} times optave's watcher",
    )
    yield Row(f"{edit}, to fresh shards", delays.shards, "s", target, limit)
    yield Row(f"{edit}, to briefs and breakages", delays.rest)


def function_added(bench: Bench) -> Iterator[Row]:
    yield from _save_rows(bench, "A function added", bench.save_delays, FUNCTION_ADDED)


def line_added(bench: Bench) -> Iterator[Row]:
    with live.watching(bench.indexed):
        delays = live.median_save(bench.indexed, BUSY_FILE, live.add_top_line)
    yield from _save_rows(bench, "A line at the top", delays, LINE_ADDED)


def function_removed(bench: Bench) -> Iterator[Row]:
    """With no daemon. The first run has to take in the edit, and has never seen the commit."""
    copy, file = bench.indexed, bench.indexed.root / BUSY_FILE
    commit(copy, BUSY_FILE)
    whole = file.read_text()
    without = re.sub(rf"(?ms)^def {REMOVED_FUNCTION}\(.*?(?=^def )", "", whole)
    for command in (["verify"], ["impact", "--diff"]):
        first, again = [], []
        for number in range(RUNS):
            timed(copy, "analyze")
            for old in (copy.root / ".trimmrog").glob("diff.db*"):
                old.unlink()
            file.write_text(f"{without}# {command} {number}\n")  # Facts are cached by content.
            first.append(_seconds_to_name(copy, command, REMOVED_FUNCTION))
            again.append(_seconds_to_name(copy, command, REMOVED_FUNCTION))
            file.write_text(whole)
        for when, times in (("first", first), ("again", again)):
            work = f"`{' '.join(command)}`, a function removed, {when}"
            yield Row(work, median(times), "s", "optave's re-index", bench.optave_edit)
    timed(copy, "analyze")


def _seconds_to_name(copy: Copy, command: list[str], name: str) -> float:
    """Unlike `timed`, this lets a command exit with 1, as `verify` does."""
    began = time.perf_counter()
    done = subprocess.run([*TRIMMROG, *command], cwd=copy.root, env=copy.env, capture_output=True)
    seconds = time.perf_counter() - began
    if name.encode() not in done.stdout:
        sys.exit(f"`{command[0]}` did not name {name}: {done.stderr.decode()}")
    return seconds


def idle(bench: Bench) -> Iterator[Row]:
    copy = bench.indexed
    with live.watching(copy) as pid:
        # A daemon that has seen no edit has not yet loaded all that it needs.
        live.median_save(copy, BUSY_FILE, live.add_function)
        yield Row("Idle daemon, share of a core", live.idle_percent(pid), "%", limit=IDLE_PERCENT)
        yield Row("Idle daemon, memory", resident_mib(pid), "MiB", limit=IDLE_MIB)


def growth(bench: Bench) -> Iterator[Row]:
    copy, early = bench.indexed, bench.edits // 10
    with live.watching(copy) as pid:
        live.edit_often(copy, range(early))
        before = resident_mib(pid)
        yield Row(f"Daemon after {early:,} edits", before, "MiB", limit=IDLE_MIB)
        live.edit_often(copy, range(early, bench.edits))
        after, limit = resident_mib(pid), before * MEMORY_NOISE
        yield Row(f"Daemon after {bench.edits:,} edits", after, "MiB", "no growth", limit)


def cycles(bench: Bench) -> Iterator[Row]:
    copy, times = bench.indexed, []
    commit(copy, BUSY_FILE)
    yield Row("The first built-in cycle", timed(copy, "reflect").seconds)
    for number in range(RUNS, RUNS + SLOW_RUNS):
        append(copy, BUSY_FILE, live.add_function("", number))
        commit(copy, BUSY_FILE)
        times.append(timed(copy, "reflect").seconds)
    work, limit = "A built-in cycle for a small commit", bench.cold.seconds / 4
    yield Row(work, median(times), "s", "a quarter of the cold `analyze`", limit)


def init(bench: Bench) -> Iterator[Row]:
    times = []
    for _ in range(SLOW_RUNS):
        with copy_of(bench.corpora / SMALL_PROJECT) as copy:
            times.append(timed(copy, "init").seconds)
    yield Row(f"`init` on {SMALL_PROJECT}", median(times), limit=INIT_SECONDS)


def scale(bench: Bench) -> Iterator[Row]:
    """Copies of the project side by side, with equal module names but no file shared."""
    one, one_save, file = bench.cold, bench.save_delays.shards, f"copy0/{BUSY_FILE}"
    with copy_of(bench.corpora / PROJECT) as copy:
        git = ("git", "-C", copy.root)
        output(*git, "rm", "-r", "--quiet", ".", env=copy.env)
        for number in range(COPIES):
            output(*git, "read-tree", "-u", f"--prefix=copy{number}/", "HEAD", env=copy.env)
            for path in (copy.root / f"copy{number}").rglob("*"):
                if path.suffix in SOURCE_SUFFIXES and path.is_file() and not path.is_symlink():
                    append(copy, str(path), "\n" * number)  # Facts are cached by content.
        append(copy, file, live.PROBE_TARGET)
        commit(copy, ".")
        seconds, peak = timed(copy, "analyze")
        name, target = f"{COPIES} copies", f"{MAX_GROWTH} times one copy's"
        yield Row(f"{name}, cold `analyze`", seconds, "s", target, one.seconds * MAX_GROWTH)
        yield Row(f"{name}, peak memory", peak, "MiB", target, one.peak_mib * MAX_GROWTH)
        with live.watching(copy):
            seconds, rest = live.median_save(copy, file, live.add_function)
        target = f"{SAME_COST} times one copy's"
        yield Row(f"{name}, save, a function added", seconds, "s", target, one_save * SAME_COST)
        yield Row(f"{name}, that save, to briefs and breakages", rest)


def hooks(bench: Bench) -> Iterator[Row]:
    """With 2,000 lessons, and the daemon running."""
    copy = bench.with_lessons
    with live.watching(copy):
        for tool in ("Edit", "Read"):
            slow = live.hook_percentile(copy, tool)
            yield Row(f"Hook, {tool}, 95th percentile", slow, limit=HOOK_SECONDS)
        for name, (event, expected) in TASK_EVENTS.items():
            slow = quantiles(live.hook_times(copy, event, expected), n=20)[-1]
            yield Row(f"Hook, {name}, 95th percentile", slow, limit=HOOK_SECONDS)


def lessons(bench: Bench) -> Iterator[Row]:
    """Likewise for the hooks that bring a lesson."""
    short = " ".join(live.LESSON_WORDS[:12])
    prompts = {
        "12 words": short,
        "300 words": " ".join(live.LESSON_WORDS[:300]),
        "Chinese": "为什么数据库连接总是超时",
        "Thai": "ทำไมการเชื่อมต่อฐานข้อมูลช้า",
        "a name of common words": "fix get_value",
        "a tied symbol": "look at step7() in part7.py",
    }
    events: dict[str, dict[str, object]] = {
        name: {"hook_event_name": "UserPromptSubmit", "prompt": text}
        for name, text in prompts.items()
    }
    read = {"tool_name": "Read", "tool_input": {"file_path": "part1.py"}}
    events["read"] = {"hook_event_name": "PostToolUse", **read}
    pulls = {f"pull of {count:,}": count for count in (10, live.LESSONS)}
    events |= dict.fromkeys(pulls, events["12 words"])
    with live.watching(copy := bench.with_lessons):
        for name, event in events.items():
            pull = partial(live.pull_lessons, copy, pulls[name]) if name in pulls else None
            times = live.hook_times(copy, event, b"<past_lessons>", pull)
            slow = quantiles(times, n=20)[-1]
            yield Row(f"Lessons, {name}, 95th percentile", slow, limit=HOOK_SECONDS)


MEASUREMENTS: dict[str, Callable[[Bench], Iterator[Row]]] = {
    "cold": cold_index,
    "first": first_answer,
    "memory": cold_memory,
    "queries": queries,
    "served": served,
    "clone": second_clone,
    "projects": projects,
    "edit": one_edit,
    "save": function_added,
    "shift": line_added,
    "removal": function_removed,
    "idle": idle,
    "cycle": cycles,
    "init": init,
    "scale": scale,
    "growth": growth,
    "hooks": hooks,
    "lessons": lessons,
}


def print_row(*cells: str) -> None:
    """A line of a Markdown table, at once, since the next may be minutes away."""
    padded = (cell.ljust(width) for cell, width in zip(cells, (46, 10, 40, 10), strict=True))
    print(f"| {' | '.join(padded)} |", flush=True)


def main() -> None:
    parser = argument_parser(__doc__)
    parser.add_argument("--peers", type=Path, help="the folder of install-peers.sh (default: none)")
    parser.add_argument("--peer", action="append", choices=PEERS, help="default: all installed")
    parser.add_argument("--only", action="append", choices=MEASUREMENTS, help="default: all")
    parser.add_argument("--edits", type=int, default=EDITS, help="for growth (default: 2000)")
    parser.add_argument(
        "--project", action="append", type=Path, default=[], help="another repository to time"
    )
    args = parser.parse_args()
    if "projects" in (args.only or ()) and not args.project:
        parser.error("--only projects needs --project, the path of a repository")
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # So that `timeout` ends daemons too.
    if args.peers and not any((args.peers / name).is_dir() for name in PEERS):
        parser.error(f"{args.peers} holds no peer. Fill it with install-peers.sh")
    if args.peer and not args.peers:
        parser.error("--peer needs --peers, the folder that it is installed in")
    # As an installer does. Under PYTHONDONTWRITEBYTECODE, every run would compile anew.
    compileall.compile_dir(Path(trimmrog.__file__).parent, quiet=1)
    names = args.only or list(MEASUREMENTS)
    if set(names) - {"init", "lessons", "projects"}:
        fetch(args.shared, "speed", args.corpora, [PROJECT])
    if "init" in names:
        fetch(args.shared, "accuracy", args.corpora, [SMALL_PROJECT])
    sys.path.append(str(args.shared / "speed"))
    script = [sys.executable, str(args.shared / "speed" / "peers.py"), f"--prefix={args.peers}"]
    script.append(f"--cap={RUN_LIMIT_SECONDS}")
    peers = args.peer or [name for name in PEERS if args.peers and (args.peers / name).is_dir()]
    print_row("Work", "Measured", "Target, at most", "Met")
    print_row(*["---"] * 4)
    with ExitStack() as stack:
        bench = Bench(args.corpora, stack, script, peers, args.edits)
        bench.projects = [path.resolve() for path in args.project]
        for name in names:
            for row in MEASUREMENTS[name](bench):
                print_row(*row.cells())


if __name__ == "__main__":
    main()
