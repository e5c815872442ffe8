"""Timing a running daemon and the hooks that talk to it, for speed.py."""

from __future__ import annotations

import json
import os
import statistics
import subprocess
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from harness import TRIMMROG, Copy, copy_of, output

BUSY_FILE = "django/db/models/query.py"
SAVES = 9
HOOK_RUNS = 100
PATIENCE_SECONDS = 300
REST_SECONDS = 2.5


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


def hook_percentile(copy: Copy, tool: str) -> float:
    """The 95th percentile of a hook's time as a whole process, each in a new conversation."""
    program = [os.fspath(Path(TRIMMROG[0]).with_name("trimmrog")), "hook", "--host", "claude"]
    times = []
    for number in range(HOOK_RUNS):
        event = {
            "hook_event_name": "PostToolUse",
            "session_id": f"{tool}-{number}",
            "cwd": str(copy.root),
            "tool_name": tool,
            "tool_input": {"file_path": str(copy.root / BUSY_FILE)},
        }
        began = time.perf_counter()
        done = subprocess.run(
            program, input=json.dumps(event).encode(), env=copy.env, capture_output=True, check=True
        )
        times.append(time.perf_counter() - began)
        if tool == "Read" and b"QuerySet" not in done.stdout:
            raise SystemExit("The read hook gave no brief.")
    return statistics.quantiles(times, n=20)[-1]
