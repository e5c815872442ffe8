"""Telling a tool call of one of pi's scripts from one that the model made.

A script gets the result as data, and may write it to a file, so nothing may be added to it.
"""

from __future__ import annotations

import json
import os
from contextlib import suppress

SCRIPT_TOOL = "codemode"
TAIL_BYTES = 1_000_000
"""The message that made the running calls lies within this much of a transcript's end."""


def is_scripts_call(fields: dict[str, object], transcript: str) -> bool:
    if "parentToolCallId" in fields:
        return bool(fields["parentToolCallId"])
    # The extension of trimmrog 0.1.0 does not pass that field on.
    return SCRIPT_TOOL in _running_tools(transcript)


def _running_tools(transcript: str) -> list[str]:
    """The tools that the model's last message called."""
    with suppress(OSError, ValueError, LookupError, TypeError):
        with open(os.open(transcript, os.O_RDONLY | os.O_NONBLOCK), "rb") as file:
            file.seek(max(file.seek(0, os.SEEK_END) - TAIL_BYTES, 0))
            lines = file.read(TAIL_BYTES).split(b"\n")
        for line in reversed(lines):
            if b'"role":"assistant"' in line:
                blocks = json.loads(line)["message"]["content"]
                return [block["name"] for block in blocks if block["type"] == "toolCall"]
    return []
