"""Run an agent's program under the caps, and leave no process behind."""

from __future__ import annotations

import os
import selectors
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from dataclasses import dataclass

from trimmrog.librarian.agents.stream import Reader, passed_cap
from trimmrog.librarian.task import Spend, Stop, Task
from trimmrog.system import keeper

MAX_LINE_BYTES = 8_000_000
"""A longer line is dropped. No event that is read comes near it."""
CHUNK_BYTES = 65_536
ERROR_LINE_BYTES = 4000
MAIL_SECONDS = 0.05
"""How long a question may lie unseen."""


@dataclass(frozen=True)
class Exit:
    cap: Stop | None
    """The cap at which the program was ended."""
    status: int


def follow(
    command: list[str],
    env: dict[str, str],
    task: Task,
    reader: Reader,
    on_spend: Callable[[Spend], None],
    serve: Callable[[], None] = lambda: None,
    session: str | None = None,
) -> Exit:
    """Run `command` in the draft with the prompt on stdin, and feed its output to `reader`.

    `serve` is called whenever the program is silent. If it turns out to be in another
    conversation than `session`, it is ended.
    """
    cap: Stop | None = None
    with ExitStack() as stack:
        process = _start(command, env, task, stack)
        try:
            for is_event, line in _lines(process, time.monotonic() + task.caps.seconds, serve):
                before = reader.spend
                if is_event:
                    reader.feed(line)
                else:
                    reader.complaint(line[:ERROR_LINE_BYTES].decode(errors="replace"))
                if reader.spend != before:
                    on_spend(reader.spend)
                if session and reader.session not in ("", session):
                    break
                # Work that is finished and paid for is kept, though its last answer passed a cap.
                if reader.stop != "done" and (cap := passed_cap(reader.spend, task.caps)):
                    break
        except TimeoutError:
            cap = None if reader.stop == "done" else "time"
    return Exit(cap, process.returncode)


def _start(
    command: list[str], env: dict[str, str], task: Task, stack: ExitStack
) -> subprocess.Popen[bytes]:
    """Start the command under the keeper. Leaving `stack` ends it, and waits until it is gone."""
    theirs, ours = os.pipe()
    lifeline = stack.enter_context(os.fdopen(ours, "wb"))
    # A file, so that a program that never reads its prompt cannot block us.
    with os.fdopen(theirs, "rb"), tempfile.TemporaryFile(dir=task.scratch) as prompt:
        prompt.write(task.prompt.encode(errors="replace"))
        prompt.seek(0)
        process = subprocess.Popen(
            [sys.executable, "-I", keeper.__file__, str(theirs), *command],
            cwd=task.draft,
            env=env,
            stdin=prompt,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            pass_fds=[theirs],
            start_new_session=True,
        )
    stack.enter_context(process)
    stack.callback(lifeline.close)
    return process


def _lines(
    process: subprocess.Popen[bytes], deadline: float, serve: Callable[[], None]
) -> Iterator[tuple[bool, bytes]]:
    """Each line that is printed, and whether on stdout. Raises `TimeoutError` at the deadline."""
    assert process.stdout and process.stderr
    with selectors.DefaultSelector() as selector:
        for pipe in (process.stdout, process.stderr):
            selector.register(pipe, selectors.EVENT_READ, bytearray())
        while selector.get_map():
            if (left := deadline - time.monotonic()) <= 0:
                raise TimeoutError
            # What was printed is read first, so that an answer knows what has been spent.
            if not (ready := selector.select(min(left, MAIL_SECONDS))):
                serve()
            for key, _ in ready:
                chunk = os.read(key.fd, CHUNK_BYTES)
                if not chunk:
                    selector.unregister(key.fileobj)
                pending: bytearray = key.data
                for number, piece in enumerate((chunk or b"\n").split(b"\n")):
                    if number:
                        if 0 < len(pending) <= MAX_LINE_BYTES:
                            yield key.fileobj is process.stdout, bytes(pending)
                        pending.clear()
                    if len(pending) <= MAX_LINE_BYTES:
                        pending += piece
