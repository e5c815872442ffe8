"""Managed blocks: a few marked lines of ours in a file that is the user's."""

from __future__ import annotations

import os
import re
from codecs import BOM_UTF8
from collections.abc import Sequence
from pathlib import Path

from trimmrog.repo.errors import TrimmrogError
from trimmrog.repo.files import read_regular, write_if_changed

# The opening line records what adding the block took, so that removal can undo just that.
_NEW_FILE = b" (new file)"
_NEW_LINE = b" (new line)"


def write_block(path: Path, lines: Sequence[str], name: str = "trimmrog") -> bool:
    """Add the block, or update it where it stands, in the file's own line endings."""
    present = read_regular(path)
    bom, text = _split(path, present)
    ending = b"\r\n" if text.partition(b"\n")[0].endswith(b"\r") else b"\n"
    if found := _find(path, text, name):
        before, note, after = text[: found.start()], found["note"] or b"", text[found.end() :]
    elif text and not text.endswith(b"\n"):
        before, note, after = text + ending, _NEW_LINE, b""
    else:
        before, note, after = text, _NEW_FILE if present is None else b"", b""
    begin, end = _markers(name)
    block = b"".join(line + ending for line in (begin + note, *map(os.fsencode, lines), end))
    return write_if_changed(path, bom + before + block + after)


def remove_block(path: Path, name: str = "trimmrog") -> bool:
    """Take the block out. If nothing else changed, the file is as it was before the block."""
    bom, text = _split(path, read_regular(path))
    found = _find(path, text, name)
    if not found:
        return False
    before, after = text[: found.start()], text[found.end() :]
    if found["note"] == _NEW_FILE and not before + after:
        path.unlink()
        return True
    if found["note"] == _NEW_LINE and not after:
        before = before.removesuffix(b"\n").removesuffix(b"\r")
    return write_if_changed(path, bom + before + after)


def _markers(name: str) -> tuple[bytes, bytes]:
    return os.fsencode(f"# {name}: begin"), os.fsencode(f"# {name}: end")


def _split(path: Path, data: bytes | None) -> tuple[bytes, bytes]:
    data = data or b""
    if b"\0" in data:
        raise TrimmrogError(f"{path} is not UTF-8 text, so git cannot read it. Save it as UTF-8.")
    text = data.removeprefix(BOM_UTF8)
    return data[: len(data) - len(text)], text


def _find(path: Path, text: bytes, name: str) -> re.Match[bytes] | None:
    begin, end = map(re.escape, _markers(name))
    notes = re.escape(_NEW_FILE) + b"|" + re.escape(_NEW_LINE)
    opening = rb"^[ \t]*%b(?P<note>%b)?[ \t\r]*(?:\n|\Z)" % (begin, notes)
    closing = rb"^[ \t]*%b[ \t\r]*(?:\n|\Z)" % end
    counts = [len(re.findall(marker, text, re.MULTILINE)) for marker in (opening, closing)]
    if counts == [0, 0]:
        return None
    found = re.search(opening + b".*?" + closing, text, re.MULTILINE | re.DOTALL)
    if counts != [1, 1] or not found:
        raise TrimmrogError(
            f"{path} should have one `# {name}: begin` line and then one `# {name}: end` line."
            " Delete what is left of that block, then try again."
        )
    return found
