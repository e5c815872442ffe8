"""Place a sequence diagram: a lane for each box, and a row for each message."""

import math
from itertools import pairwise

from trimmrog.knowledge.canvas import dot, text
from trimmrog.knowledge.canvas.diagram import Arrow, Diagram
from trimmrog.knowledge.canvas.palette import GROUP_HUES
from trimmrog.knowledge.canvas.scene import (
    MARGIN_PX,
    MIN_CONTENT_WIDTH_PX,
    SMALL_SIZE,
    TITLE_SIZE,
    Caption,
    PlacedArrow,
    PlacedBox,
    Rect,
    Scene,
    Words,
)

LANE_GAP_PX = 14
ROW_GAP_PX = 16
LOOP_PX = 20  # the height of a message from a box to itself
HEAD_PX = 8
LABEL_INSET_PX = 10
MAX_LABEL_PX = 190


def lay_out(diagram: Diagram) -> Scene:
    sizes = [dot.box_size(box) for box in diagram.boxes]
    lanes, right = _lanes(diagram, [width for width, _ in sizes])
    room = max(right - MARGIN_PX, MIN_CONTENT_WIDTH_PX)
    title = Words(text.wrap(diagram.title, TITLE_SIZE, room, 2), TITLE_SIZE)
    note = Words(text.wrap(_note(diagram), SMALL_SIZE, room, 4), SMALL_SIZE)
    top, tallest = MARGIN_PX + title.height + 20, max(height for _, height in sizes)
    hues = {
        box.name: "grey" if box.outside else GROUP_HUES[n % len(GROUP_HUES)]
        for n, box in enumerate(diagram.boxes)
    }
    arrows, y = [], top + tallest
    for arrow in diagram.arrows:
        y += ROW_GAP_PX + _words(arrow).height
        arrows.append(_placed(arrow, lanes, y, hues[arrow.source]))
        y = arrows[-1].tip.imag
    bottom = y + ROW_GAP_PX
    boxes = (
        PlacedBox(
            box,
            Rect(lanes[box.name] - width / 2, top, width, tallest),
            *dot.box_words(box),
            hues[box.name],
            lifeline=bottom - top - tallest,
        )
        for box, (width, _) in zip(diagram.boxes, sizes, strict=True)
    )
    return Scene(
        width=math.ceil(room + 2 * MARGIN_PX),
        height=math.ceil(bottom + 24 + note.height + MARGIN_PX),
        title=Caption(title, complex(MARGIN_PX, MARGIN_PX - 4)),
        note=Caption(note, complex(MARGIN_PX, bottom + 24)),
        groups=(),
        boxes=tuple(boxes),
        arrows=tuple(arrows),
    )


def _words(arrow: Arrow) -> Words:
    return Words(text.wrap(arrow.shown, SMALL_SIZE, MAX_LABEL_PX, 3), SMALL_SIZE)


def _lanes(diagram: Diagram, widths: list[int]) -> tuple[dict[str, float], float]:
    """Each lane's x, and the right edge. A label fits between its own lane and the next."""
    order = {box.name: n for n, box in enumerate(diagram.boxes)}
    gaps = [(a + b) / 2 + LANE_GAP_PX for a, b in pairwise(widths)] + [widths[-1] / 2]
    for arrow in diagram.arrows:
        gap = order[arrow.source] - (order[arrow.target] < order[arrow.source])
        gaps[gap] = max(gaps[gap], _words(arrow).width + 2 * LABEL_INSET_PX)
    first = MARGIN_PX + widths[0] / 2
    return {name: first + sum(gaps[:n]) for name, n in order.items()}, first + sum(gaps)


def _placed(arrow: Arrow, lanes: dict[str, float], y: float, hue: str) -> PlacedArrow:
    start, tip = complex(lanes[arrow.source], y), complex(lanes[arrow.target], y)
    way = -1 if tip.real < start.real else 1
    if arrow.source == arrow.target:
        tip += 1j * LOOP_PX
        curve = start, start + 2 * LOOP_PX, tip + 2 * LOOP_PX, tip + HEAD_PX
    else:
        end = tip - way * HEAD_PX
        curve = start, (2 * start + end) / 3, (start + 2 * end) / 3, end
    words = _words(arrow)
    centre = start + way * (LABEL_INSET_PX + words.width / 2) - 1j * (words.height / 2 + 3)
    return PlacedArrow(arrow, curve, tip, 1.4, words, centre, hue)


def _note(diagram: Diagram) -> str:
    return " ".join(["Read from the top. Branches and loops are not shown.", *diagram.legend()])
