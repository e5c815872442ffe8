"""Timing a running daemon and the hooks that talk to it, for speed.py."""

from __future__ import annotations

import json
import os
import random
import statistics
import subprocess
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import NamedTuple

from harness import TRIMMROG, Copy, commit, copy_of, output
from trimmrog.lessons.read.store import Store
from trimmrog.lessons.recall import word_index
from trimmrog.lessons.write import saving
from trimmrog.lessons.write.writer import writing
from trimmrog.repo import daemon_client
from trimmrog.shards.brief_store import BriefStore, is_ours
from trimmrog.shards.ledger import load_ledger

BUSY_FILE = "django/db/models/query.py"
SMALL_FILE = "django/utils/hashable.py"
PROBE_TARGET = "def peerTarget(): pass\n"
"""What the peers' probe plants too."""
SCRIPT_PROBE_TARGET = "function peerTarget() {}\n"
SAVES = 5
HOOK_RUNS = 40
PATIENCE_SECONDS = 300
REST_SECONDS = 1.0
IDLE_SECONDS = 15
LESSONS = 2000
LESSON_FILES = 100
LESSON_TOPICS = {1: "数据库连接池的超时设置", 2: "การเชื่อมต่อฐานข้อมูลหมดเวลา", 3: "get_value is slow"}
_IDEOGRAPHS = [chr(0x4E00 + number) for number in range(2000)]
_SYLLABLES = ("ba", "cor", "di", "fen", "gu", "lo", "mar", "ne", "pol", "ri", "sa", "tun")
LESSON_WORDS = [a + b + c for a in _SYLLABLES for b in _SYLLABLES for c in _SYLLABLES]


def _status(copy: Copy) -> dict[str, object]:
    return dict(json.loads((copy.root / ".trimmrog/status").read_bytes()))


def _wait(condition: Callable[[], bool]) -> None:
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not condition():
        if time.monotonic() > deadline:
            raise SystemExit("The daemon did not catch up.")
        time.sleep(0.005)


@contextmanager
def watching(copy: Copy) -> Iterator[int]:
    """Run a daemon, and give its process id once it has caught up."""
    output(*TRIMMROG, "start", "--repo", copy.root, env=copy.env)
    try:
        _wait(lambda: _status(copy)["state"] == "idle")
        yield int(str(_status(copy)["pid"]))
    finally:
        output(*TRIMMROG, "stop", "--repo", copy.root, env=copy.env)


def first_brief(copy: Copy) -> float:
    """The seconds from `start` until a hook would find the busy file's brief."""

    def is_there() -> bool:
        with closing(BriefStore(str(copy.root))) as store:
            return is_ours(str(copy.root)) and store.brief(BUSY_FILE) is not None

    began = time.perf_counter()
    output(*TRIMMROG, "start", "--repo", copy.root, env=copy.env)
    _wait(is_there)
    return time.perf_counter() - began


def save(copy: Copy, file: str, text: str, *, notify: bool = False) -> float:
    """The seconds from saving a file until the daemon is at rest again."""
    shard = copy.root / f"{file}.calls"
    before, saved = shard.read_bytes(), time.time()
    (copy.root / file).write_text(text)
    if notify:
        daemon_client.notify(str(copy.root), [str(copy.root / file)])
    _wait(lambda: shard.read_bytes() != before and _status(copy)["state"] == "idle")
    _wait(lambda: float(str(_status(copy)["updated"])) > saved)
    return float(str(_status(copy)["updated"])) - saved


class Delays(NamedTuple):
    """The seconds from a save."""

    shards: float
    """To the last write of a shard, as a peer's watcher is timed to its last write."""
    rest: float
    """Until the briefs are stored too, with what the edit has broken."""


def median_save(copy: Copy, file: str, edit: Callable[[str, int], str]) -> Delays:
    shards = [copy.root / placed.path for placed in load_ledger(copy.root).shards.values()]
    delays = []
    for _ in range(SAVES):
        time.sleep(REST_SECONDS)
        text = (copy.root / file).read_text()
        saved = time.time()
        rest = save(copy, file, edit(text, len(text)))
        delays.append((max(shard.stat().st_ctime for shard in shards) - saved, rest))
    return Delays(*map(statistics.median, zip(*delays, strict=True)))


def edit_often(copy: Copy, numbers: range) -> None:
    """Rename one function again and again. Each edit is awaited, so that none are merged."""
    text = (copy.root / SMALL_FILE).read_text().partition(PROBE_TARGET)[0] + PROBE_TARGET
    for number in numbers:
        save(copy, SMALL_FILE, add_function(text, number), notify=True)


def idle_percent(pid: int) -> float:
    """The share of one core that a process uses. Clock ticks would be too coarse for it."""

    def nanoseconds() -> int:
        threads = Path(f"/proc/{pid}/task").glob("*/schedstat")
        return sum(int(thread.read_text().split()[0]) for thread in threads)

    time.sleep(3 * REST_SECONDS)
    before = nanoseconds()
    time.sleep(IDLE_SECONDS)
    return 100 * (nanoseconds() - before) / (IDLE_SECONDS * 1e9)


def add_function(text: str, number: int) -> str:
    return f"{text}def peerProbe{number}(): return peerTarget()\n"


def add_script_function(text: str, number: int) -> str:
    """For JavaScript and TypeScript."""
    return f"{text}export function peerProbe{number}() {{ return peerTarget(); }}\n"


def add_top_line(text: str, number: int) -> str:
    return f"# {number}\n{text}"


def hook_times(
    copy: Copy, event: dict[str, object], expected: bytes, before: Callable[[], None] | None = None
) -> list[float]:
    """A hook's times as a whole process, each in a new conversation."""
    program = [os.fspath(Path(TRIMMROG[0]).with_name("trimmrog")), "hook", "--host", "claude"]
    times = []
    for _ in range(HOOK_RUNS):
        if before:
            before()
        data = json.dumps({**event, "session_id": os.urandom(8).hex(), "cwd": str(copy.root)})
        began = time.perf_counter()
        done = subprocess.run(
            program, input=data.encode(), env=copy.env, capture_output=True, check=True
        )
        times.append(time.perf_counter() - began)
        if expected not in done.stdout:
            raise SystemExit(f"The hook's answer lacks {expected.decode()}.")
    return times


def hook_percentile(copy: Copy, tool: str) -> float:
    event: dict[str, object] = {
        "hook_event_name": "PostToolUse",
        "tool_name": tool,
        "tool_input": {"file_path": str(copy.root / BUSY_FILE)},
    }
    times = hook_times(copy, event, b"QuerySet" if tool == "Read" else b"")
    return statistics.quantiles(times, n=20)[-1]


@contextmanager
def with_lessons(project: Path) -> Iterator[Copy]:
    """A mapped copy of a project with seeded lessons of about 80 words, half not pure ASCII."""
    chance = random.Random(0)

    def words(count: int) -> str:
        return " ".join(chance.choices(LESSON_WORDS, k=count))

    with copy_of(project) as copy:
        for number in range(LESSON_FILES):
            (copy.root / f"part{number}.py").write_text(f"def step{number}(): pass\n")
        commit(copy, ".")
        store = Store(copy.root)
        fields = {"type": "pattern", "title": "Seed", "content": "Seed"}
        seed = saving.save(store, fields).lesson
        with writing(store) as writer:
            for number in range(1, LESSONS):
                body = words(80) + (" → done" if number % 4 == 0 else "")
                topic = LESSON_TOPICS.get(number, "")
                if number % 4 == 1:
                    body += " " + "".join(chance.choices(_IDEOGRAPHS, k=60))
                row = {
                    "id": f"{seed.id}{number}",
                    "file": f"{number}.md",
                    "title": topic or words(7),
                    "summary": body[:240],
                    "body": body,
                    "tags": words(3).split(),
                    "files": [f"part{number % LESSON_FILES}.py"],
                }
                writer.index.put({**seed.row, **row})
                Path(store.pages, f"{number}.md").write_text(body)
        output(*TRIMMROG, "analyze", copy.root, env=copy.env)
        yield copy
        word_index.prepare(store)  # Nothing may write while the folder is removed.


def pull_lessons(copy: Copy, count: int) -> None:
    """Change the last `count` lessons behind the back of a word index that was up to date."""
    store = Store(copy.root)
    # The rebuild that the last prompt began must be over, or it would run beside the next one.
    _wait(lambda: word_index.WordIndex(store, ()).is_current)
    word_index.prepare(store)
    rows = [*store.read_index().rows.values()]
    for row in rows[-count:]:
        row["occurrenceCount"] += 1
    lines = (json.dumps(row, ensure_ascii=False, separators=(",", ":")) for row in rows)
    Path(store.index_path).write_text("".join(f"{line}\n" for line in lines), encoding="utf-8")
