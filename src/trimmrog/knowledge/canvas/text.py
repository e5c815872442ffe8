"""Measuring and wrapping text in the one font that ships with trimmrog.

Installed fonts play no part, so that a picture does not depend on what a machine has.
"""

import re
import struct
import unicodedata
from collections.abc import Iterator
from functools import cache
from pathlib import Path

FONT_FILE = Path(__file__).parent / "fonts" / "LiberationSans-Regular.ttf"
FONT_FAMILY = "Liberation Sans"
MISSING_MARK = "□"
MAX_TEXT_CHARACTERS = 400  # more than any box shows; bounds the work of wrapping

# Controls, surrogates and non-characters break XML; direction overrides disguise a name.
_UNSHOWABLE = re.compile("[\x00-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff\u202a-\u202e\u2066-\u2069]")
# Where a line may end, best first: after a word, a part of a path, a part of a name, a character.
_BREAKS = (r".+?(?:[ ,]+|$)", r".+?(?:[/.]+ ?|$)", r".+?(?:[_-]+|(?<=[a-z])(?=[A-Z])|$)", r". ?")


def clean(text: str) -> str:
    """One line that any format can hold, with unshowable characters spelled out as escapes."""
    line = " ".join(unicodedata.normalize("NFC", text).split())
    return _UNSHOWABLE.sub(lambda found: ascii(found[0])[1:-1], line)


def width(text: str, size: float) -> float:
    """The width in pixels. A character that the font lacks gets a full em, as CJK needs."""
    advances = _advances()
    return size * sum(advances.get(ord(character), 1.0) for character in text)


def mark_missing(text: str) -> str:
    """The text with a visible mark for each character that the font lacks."""
    advances = _advances()
    return "".join(c if ord(c) in advances else MISSING_MARK for c in text)


def wrap(text: str, size: float, room: float, most_lines: int) -> tuple[str, ...]:
    """Lines at most `room` pixels wide, broken as names and paths read; "…" marks a cut."""
    lines = [""]
    for piece in _pieces(clean(text)[:MAX_TEXT_CHARACTERS], size, room):
        if lines[-1] and width((lines[-1] + piece).rstrip(), size) > room:
            lines.append("")
        lines[-1] += piece
    if len(lines) > most_lines:
        last = "".join(lines[most_lines - 1 : most_lines + 1]).rstrip()
        while width(last + "…", size) > room:
            last = last[:-1]
        lines[most_lines - 1 :] = [last.rstrip() + "…"]
    return tuple(line.strip() for line in lines if line.strip())


def _pieces(text: str, size: float, room: float, level: int = 0) -> Iterator[str]:
    """Split the text no more finely than it takes for each piece to fit on a line."""
    if level == len(_BREAKS) or width(text.rstrip(), size) <= room:
        yield text
        return
    for piece in re.findall(_BREAKS[level], text):
        yield from _pieces(piece, size, room, level + 1)


@cache
def _advances() -> dict[int, float]:
    """Each character's width in ems, from the font's `hmtx` and format 4 `cmap` tables."""
    font = FONT_FILE.read_bytes()

    def shorts(offset: int, count: int = 1) -> tuple[int, ...]:
        return struct.unpack_from(f">{count}H", font, offset)

    table = dict(struct.iter_unpack(">4s4xI4x", font[12 : 12 + 16 * shorts(4)[0]]))
    (em,) = shorts(table[b"head"] + 18)
    glyph_widths = shorts(table[b"hmtx"], 2 * shorts(table[b"hhea"] + 34)[0])[::2]
    cmap = table[b"cmap"]
    encodings = struct.iter_unpack(">HHI", font[cmap + 4 : cmap + 4 + 8 * shorts(cmap + 2)[0]])
    start = cmap + next(
        at for platform, encoding, at in encodings if (platform, encoding) == (3, 1)
    )
    (column_bytes,) = shorts(start + 6)
    advances = {}
    for row in range(start + 14, start + 14 + column_bytes, 2):
        (last,) = shorts(row)
        first, delta, indirect = (shorts(row + 2 + n * column_bytes)[0] for n in (1, 2, 3))
        for code in range(first, min(last, 0xFFFE) + 1):
            glyph = code
            if indirect:
                (glyph,) = shorts(row + 2 + 3 * column_bytes + indirect + 2 * (code - first))
            if glyph and (glyph := (glyph + delta) % 0x10000):
                advances[code] = glyph_widths[min(glyph, len(glyph_widths) - 1)] / em
    return advances
