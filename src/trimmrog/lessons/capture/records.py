"""What the readers of transcripts share. A value of the wrong shape counts as empty."""

from __future__ import annotations

import os
import re
from typing import Any

from trimmrog.lessons.capture.steps import Step

Record = dict[str, Any]
_ESCAPES = r"\x1b\[[0-9;?]{0,40}[A-Za-z]"
_HOSTS_PREFACE = r"(?s)\A(?:\s*<([\w-]+)[^<>]*>.*?</\1>)+"


def record(value: object) -> Record:
    return value if isinstance(value, dict) else {}


def records_in(value: object) -> list[Record]:
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []


def blocks(content: object, *kinds: str) -> list[Record]:
    return [block for block in records_in(content) if block.get("type") in kinds]


def text_of(content: object) -> str:
    return "\n".join(_texts(content))


def typed(content: object) -> str:
    """A user's message, without what the host put before it in tags."""
    texts = (re.sub(_HOSTS_PREFACE, "", text).strip() for text in _texts(content))
    return "\n".join(text for text in texts if text and not text.startswith("<"))


def _texts(content: object) -> list[str]:
    if isinstance(content, str):
        return [content]
    return [text_of(block.get("text")) for block in blocks(content, "text", "input_text")]


def plain_output(output: str) -> str:
    return re.sub(_ESCAPES, "", output)


def edited(file: str, changes: tuple[tuple[str, str], ...], result: Step, root: str) -> list[Step]:
    if not file or "\0" in file + result.folder:
        return []
    path = os.path.realpath(os.path.join(result.folder, os.path.expanduser(file)))
    return [Step("edit", result.mark, path=path.removeprefix(f"{root}/"), changes=changes)]
