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

import click

from trimmrog.cli import asking
from trimmrog.cli.main import cli, run
from trimmrog.errors import TrimmrogError
from trimmrog.graph.index.kept import Declined, KeptGraph
from trimmrog.graph.queries.kept_texts import KeptTexts
from trimmrog.repo import answer_client, daemon_client
from trimmrog.repo.answer_client import ANSWER, MAX_SILENCE_SECONDS, WORKING, Answer

IDLE_SECONDS = 120
MAX_QUESTIONS = 500
"""What it has loaded only grows, so it then makes way for a new one."""
MAX_QUESTION_BYTES = 1 << 20
PULSE_SECONDS = MAX_SILENCE_SECONDS / 5
_USAGE_ERROR = 2
"""Its text is fitted to the asker's terminal."""


def serve(root: str, listening: int) -> None:
    began, terms = time.time(), answer_client.terms()
    listener = socket.socket(fileno=listening)
    with closing(KeptGraph(Path(root))) as kept:
        with suppress(TrimmrogError, OSError, Declined):
            _warm_up(kept)
        for _ in range(MAX_QUESTIONS):
            gc.collect()
            gc.freeze()  # Or each collection would search the whole graph.
            if select.select([listener, sys.stdin], [], [], IDLE_SECONDS)[0] != [listener]:
                return
            with listener.accept()[0] as connection, suppress(OSError, Declined):
                if _has_code_changed(began):
                    return
                if answer_client.is_same_user(connection):
                    _attend(connection, kept, terms)


def _warm_up(kept: KeptGraph) -> None:
    """The graph comes last, since the asker that was turned away wants its lock."""
    asking.keep(kept, KeptTexts(kept.root))
    for name in answer_client.COMMANDS:
        cli.get_command(click.Context(cli), name)
    kept.checked(lambda: None)
    asking.files_holding([])
    kept.checked(lambda: _run(["find", "main", "--repo", str(kept.root)]))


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
