"""Managed blocks: a few marked lines of ours in a file that is the user's.

A line that a person puts between the markers is theirs. It is moved below the block, never dropped.
"""

from __future__ import annotations

import os
import re
from codecs import BOM_UTF8
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

from trimmrog.errors import TrimmrogError
from trimmrog.system.files import read_regular, write_if_changed
from trimmrog.text import listed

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


class Block(NamedTuple):
    is_ours: Callable[[str], object]
    """Whether any version of trimmrog may have written a line, given without outer blanks."""
    name: str = "trimmrog"
    comment: Comment = HASH


def read_block(path: Path, name: str = "trimmrog", comment: Comment = HASH) -> list[str] | None:
    """Return the lines between the markers, or None if there is no block."""
    found = _find(path, _split(path, read_regular(path))[1], name, comment)
    return [os.fsdecode(line) for line in found[0].splitlines()[1:-1]] if found else None


def write_block(path: Path, block: Block, lines: Sequence[str]) -> list[str]:
    """Add the block, or update it where it stands, in the file's own line endings.

    Returns what the user must be told.
    """
    present = read_regular(path)
    bom, text = _split(path, present)
    ending = b"\r\n" if text.partition(b"\n")[0].endswith(b"\r") else b"\n"
    theirs = b""
    if found := _find(path, text, block.name, block.comment):
        before, note, after = text[: found.start()], found["note"] or b"", text[found.end() :]
        theirs = _their_lines(found, block, lines)
    elif text and not text.endswith(b"\n"):
        before, note, after = text + ending, _NEW_LINE, b""
    else:
        before, note, after = text, _NEW_FILE if present is None else b"", b""
    whole = marked(lines, block.name, block.comment, note.decode())
    ours = b"".join(os.fsencode(line) + ending for line in whole)
    write_if_changed(path, bom + before + ours + theirs + after, theirs=True)
    return _notices(path, theirs, "and now stands below it")


def remove_block(path: Path, block: Block, *, dry_run: bool = False) -> list[str]:
    """Take the block out. If nothing else changed, the file is as it was before the block.

    Returns what the user must be told.
    """
    found = _find(path, _split(path, read_regular(path))[1], block.name, block.comment)
    if not found:
        return []
    if not dry_run:
        if (rest := without_block(path, block)) is None:
            path.unlink()
        else:
            write_if_changed(path, rest, theirs=True)
    return _notices(path, _their_lines(found, block), "and stays in the file")


def without_block(path: Path, block: Block) -> bytes | None:
    """Return what the file would hold without the block, or None if there would be no file."""
    present = read_regular(path)
    bom, text = _split(path, present)
    found = _find(path, text, block.name, block.comment)
    if not found:
        return present
    before, after = text[: found.start()], _their_lines(found, block) + text[found.end() :]
    if found["note"] == _NEW_FILE and not before + after:
        return None
    if found["note"] == _NEW_LINE and not after:
        before = before.removesuffix(b"\n")
        if found[0].partition(b"\n")[0].endswith(b"\r"):
            before = before.removesuffix(b"\r")
    # Another block of ours inherits the note, so that blocks can go in any order.
    after = _NEXT_BLOCK.sub(rb"\g<0>" + (found["note"] or b""), after)
    return bom + before + after


def _their_lines(found: re.Match[bytes], block: Block, coming: Sequence[str] = ()) -> bytes:
    """A person's lines as they were saved, with the blank ones that lie among them."""
    inside, ours = re.findall(rb".*\n", found["inside"]), set(coming)
    texts = ((line, os.fsdecode(line).strip()) for line in inside)
    kept = [line for line, text in texts if not (text and (text in ours or block.is_ours(text)))]
    filled = [number for number, line in enumerate(kept) if line.strip()]
    return b"".join(kept[filled[0] : filled[-1] + 1]) if filled else b""


def _notices(path: Path, theirs: bytes, fate: str) -> list[str]:
    shown = listed([f"`{os.fsdecode(x.strip())}`" for x in theirs.splitlines() if x.strip()])
    return [f"{path}: text of yours was inside trimmrog's block, {fate}: {shown}"] if shown else []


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
    found = re.search(opening + b"(?P<inside>.*?)" + closing, text, re.MULTILINE | re.DOTALL)
    if counts != [1, 1] or not found:
        raise TrimmrogError(
            f"{path} should have one `{first}` line and then one `{last}` line."
            " Delete what is left of that block, then try again."
        )
    return found
