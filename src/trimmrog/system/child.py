"""Doing one piece of work in a forked child, while this process goes on. Hooks import this."""

from __future__ import annotations

import marshal
import os
from contextlib import suppress

from trimmrog.system.processes import can_fork

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any, TypeVar

    T = TypeVar("T")


def in_child(work: Callable[[], T]) -> Callable[[], T | None]:
    """Begin `work`, and return what waits for its result, which must be plain data.

    The result is None if the work failed, or if this process cannot fork.
    """
    reading, writing = os.pipe()
    child = None
    with open(writing, "wb") as pipe, suppress(OSError):
        if can_fork() and (child := os.fork()) == 0:
            try:
                os.close(reading)
                found: Any = work()
                pipe.write(marshal.dumps(found))
                pipe.flush()
            finally:
                os._exit(0)

    def result() -> T | None:
        with open(reading, "rb") as pipe:
            data = pipe.read()
        # Whoever started us may have SIGCHLD ignored.
        with suppress(ChildProcessError):
            if child:
                os.waitpid(child, 0)
        with suppress(EOFError):
            found: T = marshal.loads(data)
            return found
        return None

    return result
