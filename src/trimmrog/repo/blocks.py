"""Managed blocks: a few marked lines of ours in a file that is the user's."""

from __future__ import annotations

import os
import re
from codecs import BOM_UTF8
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from trimmrog.repo.errors import TrimmrogError
from trimmrog.repo.files import read_regular, write_if_changed

# The opening line records what adding the block took, so that removal can undo just that.
_NEW_FILE = b" (new file)"
_NEW_LINE = b" (new line)"
_NEXT_BLOCK = re.compile(rb"\A# trimmrog[^\r\n]*: begin(?=\r?\n)")


class Comment(NamedTuple):
    """What stands before and after a marker, so that the file's readers pass over it."""

    opening: str
    closing: str


HASH = Comment("# ", "")
MARKDOWN = Comment("<!-- ", " -->")


def marked(lines: Sequence[str], name: str, comment: Comment, note: str = "") -> list[str]:
    """Return the lines between their markers."""
    begin, end = (f"{comment.opening}{name}: {w}{comment.closing}" for w in (f"begin{note}", "end"))
    return [begin, *lines, end]


def read_block(path: Path, name: str = "trimmrog", comment: Comment = HASH) -> list[str] | None:
    """Return the lines between the markers, or None if there is no block."""
    found = _find(path, _split(path, read_regular(path))[1], name, comment)
    return [os.fsdecode(line) for line in found[0].splitlines()[1:-1]] if found else None


def write_block(
    path: Path, lines: Sequence[str], name: str = "trimmrog", comment: Comment = HASH
) -> bool:
    """Add the block, or update it where it stands, in the file's own line endings."""
    present = read_regular(path)
    bom, text = _split(path, present)
    ending = b"\r\n" if text.partition(b"\n")[0].endswith(b"\r") else b"\n"
    if found := _find(path, text, name, comment):
        before, note, after = text[: found.start()], found["note"] or b"", text[found.end() :]
    elif text and not text.endswith(b"\n"):
        before, note, after = text + ending, _NEW_LINE, b""
    else:
        before, note, after = text, _NEW_FILE if present is None else b"", b""
    whole = marked(lines, name, comment, note.decode())
    block = b"".join(os.fsencode(line) + ending for line in whole)
    return write_if_changed(path, bom + before + block + after)


def remove_block(path: Path, name: str = "trimmrog", comment: Comment = HASH) -> bool:
    """Take the block out. If nothing else changed, the file is as it was before the block."""
    rest = without_block(path, name, comment)
    if rest is not None:
        return write_if_changed(path, rest)
    existed = path.exists()
    if existed:
        path.unlink()
    return existed


def without_block(path: Path, name: str, comment: Comment) -> bytes | None:
    """Return what the file would hold without the block, or None if there would be no file."""
    present = read_regular(path)
    bom, text = _split(path, present)
    found = _find(path, text, name, comment)
    if not found:
        return present
    before, after = text[: found.start()], text[found.end() :]
    if found["note"] == _NEW_FILE and not before + after:
        return None
    if found["note"] == _NEW_LINE and not after:
        before = before.removesuffix(b"\n")
        if found[0].partition(b"\n")[0].endswith(b"\r"):
            before = before.removesuffix(b"\r")
    # Another block of ours inherits the note, so that blocks can go in any order.
    after = _NEXT_BLOCK.sub(rb"\g<0>" + (found["note"] or b""), after)
    return bom + before + after


def _split(path: Path, data: bytes | None) -> tuple[bytes, bytes]:
    data = data or b""
    if b"\0" in data:
        raise TrimmrogError(f"{path} is not UTF-8 text. Save it as UTF-8.")
    text = data.removeprefix(BOM_UTF8)
    return data[: len(data) - len(text)], text


def _find(path: Path, text: bytes, name: str, comment: Comment) -> re.Match[bytes] | None:
    first, last = marked([], name, comment)
    parts = (first.removesuffix(comment.closing), comment.closing, last)
    begin, tail, end = (re.escape(os.fsencode(part)) for part in parts)
    notes = re.escape(_NEW_FILE) + b"|" + re.escape(_NEW_LINE)
    opening = rb"^[ \t]*%b(?P<note>%b)?%b[ \t\r]*(?:\n|\Z)" % (begin, notes, tail)
    closing = rb"^[ \t]*%b[ \t\r]*(?:\n|\Z)" % end
    counts = [len(re.findall(marker, text, re.MULTILINE)) for marker in (opening, closing)]
    if counts == [0, 0]:
        return None
    found = re.search(opening + b".*?" + closing, text, re.MULTILINE | re.DOTALL)
    if counts != [1, 1] or not found:
        raise TrimmrogError(
            f"{path} should have one `{first}` line and then one `{last}` line."
            " Delete what is left of that block, then try again."
        )
    return found
