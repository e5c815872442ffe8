"""The indexes in the user's cache folder, which new clones start from."""

from __future__ import annotations

import os
from collections.abc import Iterator

from trimmrog.cli.checks.common import Finding, Subject, note, ok
from trimmrog.graph.index import shared


def check(subject: Subject) -> Iterator[Finding]:
    folder, limit = shared.folder(), subject.settings.cache_megabytes
    if os.path.lexists(folder) and not shared.is_private():
        message = f"{folder} is not a folder that is yours alone, so new clones start from nothing."
        yield note(message, "Delete it, and trimmrog makes another.")
    elif copies := shared.copies():
        size = sum(copy.size for copy in copies) / shared.MEGABYTE
        message = f"{folder} holds {size:,.0f} MB for new clones to start from"
        if size <= limit:
            yield ok(f"{message}, of at most {limit:,}.")
        else:
            yield note(f"{message}, but cache_megabytes is {limit:,}.", "Delete it.")
