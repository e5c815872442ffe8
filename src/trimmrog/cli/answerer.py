"""The process that answers questions for the daemon, and ends once none has come for a while.

It runs the very commands that the asker would. Whatever it is not sure to answer alike it declines,
by closing the connection, and the asker then answers for itself.
"""

from __future__ import annotations

import gc
import io
import marshal
import os
import select
import signal
import socket
import sys
import time
from collections.abc import Iterator
from contextlib import chdir, closing, contextmanager, redirect_stderr, redirect_stdout, suppress
from pathlib import Path

from trimmrog.cli import asking
from trimmrog.cli.main import run
from trimmrog.graph.index.kept import Declined, KeptGraph
from trimmrog.repo import answer_client, daemon_client
from trimmrog.repo.answer_client import ANSWER, MAX_SILENCE_SECONDS, WORKING, Answer

IDLE_SECONDS = 120
MAX_QUESTIONS = 500
"""What it has loaded only grows, so it then makes way for a new one."""
MAX_QUESTION_BYTES = 1 << 20
PULSE_SECONDS = MAX_SILENCE_SECONDS / 5
_USAGE_ERROR = 2
"""Its text is fitted to the asker's terminal."""


def serve(root: str, listening: int, first: int) -> None:
    began, terms = time.time(), answer_client.terms()
    listener, connection = socket.socket(fileno=listening), socket.socket(fileno=first)
    with closing(KeptGraph(Path(root))) as kept:
        asking.keep(kept)
        for _ in range(MAX_QUESTIONS):
            with connection, suppress(OSError, Declined):
                if _has_code_changed(began):
                    return
                if answer_client.is_same_user(connection):
                    _attend(connection, kept, terms)
            ready = select.select([listener, sys.stdin], [], [], IDLE_SECONDS)[0]
            if ready != [listener]:
                return
            connection = listener.accept()[0]


def _has_code_changed(since: float) -> bool:
    ours = (module for name, module in sys.modules.items() if name.startswith("trimmrog"))
    paths = filter(None, (module.__file__ for module in ours))
    return any(not os.path.exists(path) or os.stat(path).st_ctime > since for path in paths)


def _attend(connection: socket.socket, kept: KeptGraph, terms: list[object]) -> None:
    connection.settimeout(MAX_SILENCE_SECONDS)
    connection.sendall(WORKING)
    with connection.makefile("rb") as stream:
        question = stream.read(MAX_QUESTION_BYTES)
    try:
        their_terms, folder, arguments = marshal.loads(question)
    except (EOFError, ValueError, TypeError):
        raise Declined from None
    if their_terms != terms or arguments[0] not in answer_client.COMMANDS:
        raise Declined
    with _pulse(connection), chdir(folder):
        try:
            answer = kept.checked(lambda: _run(arguments))
        except (OSError, Declined):
            raise
        except Exception as error:
            daemon_client.log(str(kept.root), f"cannot answer `{arguments[0]}`: {error!r}")
            raise
    if answer[0] != _USAGE_ERROR:
        connection.sendall(ANSWER + marshal.dumps(answer))
    connection.close()
    gc.collect()
    gc.freeze()  # Or each collection would search the whole graph.


@contextmanager
def _pulse(connection: socket.socket) -> Iterator[None]:
    """Show the asker that work goes on, and give the work up when nobody waits for it."""

    def beat(*_: object) -> None:
        try:
            connection.sendall(WORKING)
        except OSError:
            os._exit(0)  # The index is made to survive that, whatever is being done to it.

    signal.signal(signal.SIGALRM, beat)
    signal.setitimer(signal.ITIMER_REAL, PULSE_SECONDS, PULSE_SECONDS)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)


def _run(arguments: list[str]) -> Answer:
    out, err = io.BytesIO(), io.BytesIO()
    streams = [
        io.TextIOWrapper(b, "utf-8", "backslashreplace", write_through=True) for b in (out, err)
    ]
    sys.argv[1:] = arguments
    with redirect_stdout(streams[0]), redirect_stderr(streams[1]):
        return run(), out.getvalue(), err.getvalue()
