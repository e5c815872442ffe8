"""The folder through which a confined program asks, and trimmrog answers from outside.

A client renames its questions to `NAME.ask`, and waits for `NAME.answer`. The agent can put
anything there or swap the folder, so it is held open from before the run and no link is followed.
"""

from __future__ import annotations

import os
import stat
import sys
from collections.abc import Callable
from contextlib import suppress
from itertools import islice
from pathlib import Path

from trimmrog.errors import TrimmrogError
from trimmrog.librarian.agents import ask_client

CLIENT = (sys.executable, "-I", "-S", ask_client.__file__)
MAX_QUESTION_BYTES = 20_000
MAX_ENTRIES = 1000
"""No more are looked at, so that a flood of files cannot hold up the caps."""


class Mailbox:
    def __init__(self, folder: Path, ask: Callable[[str], str]) -> None:
        folder.mkdir()
        self.environment = {ask_client.VARIABLE: str(folder)}
        self._folder = os.open(folder, os.O_RDONLY | os.O_DIRECTORY)
        self._ask = ask

    def close(self) -> None:
        os.close(self._folder)

    def serve(self) -> None:
        """Answer one waiting letter at most, so that the caps are looked at between two."""
        names = []
        with suppress(OSError), os.scandir(self._folder) as entries:
            names = [entry.name for entry in islice(entries, MAX_ENTRIES)]
        for name in names:
            if name.endswith(".ask") and (letter := self._take(name)) is not None:
                self._put(f"{name.removesuffix('.ask')}.answer", self._answer(letter))
                return

    def _answer(self, letter: bytes) -> str:
        if len(letter) > MAX_QUESTION_BYTES:
            return f"Error: the questions are over {MAX_QUESTION_BYTES:,} bytes. Ask fewer."
        try:
            return self._ask(letter.decode(errors="replace"))
        except (TrimmrogError, OSError, ValueError) as error:
            return f"Error: {error}"

    def _open(self, name: str, flags: int) -> int:
        return os.open(name, flags | os.O_NOFOLLOW | os.O_NONBLOCK, 0o600, dir_fd=self._folder)

    def _take(self, name: str) -> bytes | None:
        with suppress(OSError), open(name, "rb", opener=self._open) as file:
            os.unlink(name, dir_fd=self._folder)
            if stat.S_ISREG(os.fstat(file.fileno()).st_mode):
                return file.read(MAX_QUESTION_BYTES + 1)
        return None

    def _put(self, name: str, answer: str) -> None:
        unfinished = os.urandom(8).hex()
        with suppress(OSError):
            with open(unfinished, "xb", opener=self._open) as file:
                file.write(answer.encode(errors="replace"))
            os.replace(unfinished, name, src_dir_fd=self._folder, dst_dir_fd=self._folder)
