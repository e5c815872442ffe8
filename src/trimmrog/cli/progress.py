"""A progress bar that shows only on a terminal."""

from __future__ import annotations

import os
import shutil
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

BAR_COLUMNS = 24
REDRAW_SECONDS = 0.05
_CLEAR_LINE = "\r\x1b[K"


@contextmanager
def progress_bar() -> Iterator[Callable[[str, int, int], None] | None]:
    """Yield a function of stage, done and total. The bar is wiped afterwards."""
    if not sys.stderr.isatty() or os.environ.get("TERM") == "dumb":
        yield None
        return
    columns = shutil.get_terminal_size().columns
    shown_stage, shown_at = "", 0.0

    def show(stage: str, done: int, total: int) -> None:
        nonlocal shown_stage, shown_at
        if stage == shown_stage and done < total and time.monotonic() < shown_at + REDRAW_SECONDS:
            return
        shown_stage, shown_at = stage, time.monotonic()
        filled = "#" * (BAR_COLUMNS * done // max(total, 1))
        bar = f"[{filled:-<{BAR_COLUMNS}}] {done:,}/{total:,}" if total else "..."
        _draw(f"{stage:<10} {bar}"[: columns - 1])

    try:
        yield show
    finally:
        _draw("")


def _draw(line: str) -> None:
    sys.stderr.write(_CLEAR_LINE + line)
    sys.stderr.flush()
