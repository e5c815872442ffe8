"""Where questions reach the daemon. It starts an answerer for them, and so stays small itself."""

from __future__ import annotations

import socket
import subprocess
import sys
import threading
from contextlib import suppress
from pathlib import Path

from trimmrog.repo import answer_client, daemon_client
from trimmrog.system import processes

REST_AFTER_FAILURE_SECONDS = 10
"""An answerer that cannot start must not cost every question a process."""


class Door:
    """Listens from a thread of its own, so that a long update keeps no question from it."""

    def __init__(self, root: Path) -> None:
        self._root = root
        self._listener = socket.socket(socket.AF_UNIX)
        self._closed = threading.Event()
        self._guard = threading.Lock()
        self._answerer: subprocess.Popen[bytes] | None = None
        self._thread = threading.Thread(target=self._attend, daemon=True)
        if sys.platform == "linux":
            try:
                self._listen()
            except OSError as error:
                daemon_client.log(str(root), f"cannot listen for questions yet: {error}")
            self._thread.start()

    def _listen(self) -> None:
        """The answerer of a daemon that was killed may have the address for a moment longer."""
        with self._guard:
            if not (self._closed.is_set() or self._listener.getsockname()):
                self._listener.bind(answer_client.address(str(self._root)))
                self._listener.listen()

    def close(self) -> None:
        with self._guard:
            self._closed.set()
            if self._answerer:
                self._answerer.kill()
        if self._thread.is_alive():
            self._listener.shutdown(socket.SHUT_RDWR)
            self._thread.join()
        self._listener.close()

    def _attend(self) -> None:
        while not self._closed.is_set():
            is_well = False
            with suppress(OSError):
                self._listen()
                is_well = self._let_in()
            if not is_well:
                self._closed.wait(REST_AFTER_FAILURE_SECONDS)

    def _let_in(self) -> bool:
        """Wait for a question, and leave all that follow to an answerer while that lives.

        The first asker is turned away, and is done sooner than a new process would be.
        """
        with self._listener.accept()[0] as first:
            if not answer_client.is_same_user(first):
                return True
        with self._guard:
            if self._closed.is_set():
                return True
            listening = self._listener.fileno()
            self._answerer = answerer = subprocess.Popen(
                processes.command("--answerer", str(self._root), str(listening)),
                stdin=subprocess.PIPE,  # Its end tells the answerer that the daemon has died.
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                pass_fds=[listening],
            )
        with answerer:
            return answerer.wait() <= 0  # One that was killed is worth starting again.
