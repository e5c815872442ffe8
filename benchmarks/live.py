"""Timing a running daemon and the hooks that talk to it, for speed.py."""

from __future__ import annotations

import json
import os
import random
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from harness import TRIMMROG, Copy, copy_of, output
from trimmrog.lessons.store import Store

BUSY_FILE = "django/db/models/query.py"
SAVES = 9
HOOK_RUNS = 100
PATIENCE_SECONDS = 300
REST_SECONDS = 2.5
LESSONS = 2000
LESSON_FILES = 100
_SYLLABLES = ("ba", "cor", "di", "fen", "gu", "lo", "mar", "ne", "pol", "ri", "sa", "tun")
LESSON_WORDS = [a + b + c for a in _SYLLABLES for b in _SYLLABLES for c in _SYLLABLES]


def _status(copy: Copy) -> dict[str, object]:
    return dict(json.loads((copy.root / ".trimmrog/status").read_bytes()))


def _wait(condition: Callable[[], bool]) -> None:
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not condition():
        if time.monotonic() > deadline:
            raise SystemExit("The daemon did not catch up.")
        time.sleep(0.01)


@contextmanager
def watched(project: Path) -> Iterator[Copy]:
    """A copy whose daemon has caught up, with the function that the peers' probe plants too."""
    with copy_of(project) as copy:
        with (copy.root / BUSY_FILE).open("a") as file:
            file.write("def peerTarget(): pass\n")
        output(*TRIMMROG, "analyze", copy.root, env=copy.env)
        output(*TRIMMROG, "start", "--repo", copy.root, env=copy.env)
        try:
            _wait(lambda: _status(copy)["state"] == "idle")
            yield copy
        finally:
            output(*TRIMMROG, "stop", "--repo", copy.root, env=copy.env)


def save(copy: Copy, text: str) -> float:
    """The seconds from saving the busy file until the daemon has written its last shard."""
    shard = copy.root / f"{BUSY_FILE}.calls"
    before, saved = shard.read_bytes(), time.time()
    (copy.root / BUSY_FILE).write_text(text)
    _wait(lambda: float(str(_status(copy)["updated"])) > saved)
    if shard.read_bytes() == before:
        raise SystemExit("A save did not reach the shards.")
    return float(str(_status(copy)["updated"])) - saved


def median_save(copy: Copy, edit: Callable[[str, int], str]) -> float:
    delays = []
    for number in range(SAVES):
        time.sleep(REST_SECONDS)
        delays.append(save(copy, edit((copy.root / BUSY_FILE).read_text(), number)))
    return statistics.median(delays)


def add_function(text: str, number: int) -> str:
    return f"{text}def peerProbe{number}(): return peerTarget()\n"


def add_top_line(text: str, number: int) -> str:
    return f"# {number}\n{text}"


def hook_times(copy: Copy, event: dict[str, object], expected: bytes) -> list[float]:
    """A hook's times as a whole process, each in a new conversation."""
    program = [os.fspath(Path(TRIMMROG[0]).with_name("trimmrog")), "hook", "--host", "claude"]
    times = []
    for _ in range(HOOK_RUNS):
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
def with_lessons() -> Iterator[Copy]:
    """A small mapped project with seeded lessons of about 80 words, a quarter not pure ASCII."""
    chance = random.Random(0)

    def words(count: int) -> str:
        return " ".join(chance.choices(LESSON_WORDS, k=count))

    with tempfile.TemporaryDirectory(prefix="trimmrog-benchmark-") as scratch:
        output("git", "init", "--quiet", scratch)
        with copy_of(Path(scratch)) as copy:
            for number in range(LESSON_FILES):
                (copy.root / f"part{number}.py").write_text(f"def step{number}(): pass\n")
            git = (
                "git",
                "-C",
                copy.root,
                "-c",
                "user.name=B",
                "-c",
                "user.email=b@example.com",
            )
            output(*git, "add", ".", env=copy.env)
            output(*git, "commit", "--quiet", "-m", "Start", env=copy.env)
            store = Store(copy.root)
            fields = {"type": "pattern", "title": "Seed", "content": "Seed"}
            seed = store.save(fields).lesson
            with store.writing() as writer:
                for number in range(1, LESSONS):
                    body = words(80) + (" → done" if number % 4 == 0 else "")
                    row = {
                        "id": f"{seed.id}{number}",
                        "file": f"{number}.md",
                        "title": words(7),
                        "summary": body[:240],
                        "body": body,
                        "tags": words(3).split(),
                        "files": [f"part{number % LESSON_FILES}.py"],
                    }
                    writer.index.put({**seed.row, **row})
                    Path(store.pages, f"{number}.md").write_text(body)
            output(*TRIMMROG, "analyze", copy.root, env=copy.env)
            yield copy
