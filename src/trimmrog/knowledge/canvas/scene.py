"""A diagram with everything placed: what the SVG and the Excalidraw file both show.

Lengths are pixels, and y points down.
"""

from dataclasses import dataclass
from itertools import pairwise

from trimmrog.knowledge.canvas import text
from trimmrog.knowledge.canvas.diagram import Arrow, Box, Entity

TITLE_SIZE = 22
LABEL_SIZE = 16
GROUP_SIZE = 14
SMALL_SIZE = 12
JOINED_SIZE = 14  # Excalidraw binds one text to a box, so label and detail share a size there
LINE_HEIGHT = 1.25
MARGIN_PX = 32
MIN_CONTENT_WIDTH_PX = 380

# A point is x + yj, which gives the arithmetic of vectors for nothing.
Point = complex


@dataclass(frozen=True, slots=True)
class Rect:
    x: float
    y: float
    width: float
    height: float

    @classmethod
    def around(cls, centre: Point, width: float, height: float) -> "Rect":
        return cls(centre.real - width / 2, centre.imag - height / 2, width, height)

    @property
    def centre(self) -> Point:
        return complex(self.x + self.width / 2, self.y + self.height / 2)

    def holds(self, point: Point, margin: float = 0) -> bool:
        return (
            self.x - margin <= point.real <= self.x + self.width + margin
            and self.y - margin <= point.imag <= self.y + self.height + margin
        )


@dataclass(frozen=True, slots=True)
class Words:
    """Wrapped text, at the size it is drawn in."""

    lines: tuple[str, ...]
    size: int

    @property
    def width(self) -> float:
        return max((text.width(line, self.size) for line in self.lines), default=0)

    @property
    def height(self) -> float:
        return len(self.lines) * self.size * LINE_HEIGHT

    def around(self, centre: Point) -> Rect:
        return Rect.around(centre, self.width, self.height)


@dataclass(frozen=True, slots=True)
class Caption:
    """Left-aligned words; `corner` is their top left."""

    words: Words
    corner: Point

    @property
    def rect(self) -> Rect:
        return Rect(self.corner.real, self.corner.imag, self.words.width, self.words.height)


@dataclass(frozen=True, slots=True)
class PlacedGroup:
    name: str
    rect: Rect
    title: Caption
    hue: str


@dataclass(frozen=True, slots=True)
class PlacedBox:
    box: Box
    rect: Rect
    label: Words
    detail: Words
    hue: str
    lifeline: float = 0
    """In a sequence, the length of the line that hangs from it."""

    @property
    def has_columns(self) -> bool:
        return isinstance(self.box, Entity) and bool(self.detail.lines)


@dataclass(frozen=True, slots=True)
class PlacedArrow:
    """`curve` is a start and then three points per cubic Bézier; the head runs on to `tip`."""

    arrow: Arrow
    curve: tuple[Point, ...]
    tip: Point
    thickness: float
    label: Words
    label_centre: Point
    hue: str


@dataclass(frozen=True, slots=True)
class Scene:
    width: int
    height: int
    title: Caption
    note: Caption
    groups: tuple[PlacedGroup, ...]
    boxes: tuple[PlacedBox, ...]
    arrows: tuple[PlacedArrow, ...]


def trace(arrow: PlacedArrow, step: float = 6) -> list[Point]:
    """Points along the whole arrow, about `step` pixels apart."""
    points = [arrow.curve[0]]
    for start in range(0, len(arrow.curve) - 1, 3):
        a, b, c, d = controls = arrow.curve[start : start + 4]
        count = max(1, round(sum(abs(q - p) for p, q in pairwise(controls)) / step))
        for t in (n / count for n in range(1, count + 1)):
            points.append((1 - t) ** 3 * a + 3 * t * (1 - t) * ((1 - t) * b + t * c) + t**3 * d)
    return [*points, arrow.tip]
