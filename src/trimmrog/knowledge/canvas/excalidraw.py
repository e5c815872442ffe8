"""A scene as an `.excalidraw` file, whose labels and arrows follow a box that is dragged."""

import hashlib
import json
from bisect import bisect_left
from collections import Counter
from itertools import accumulate, pairwise
from typing import Any

from trimmrog.knowledge.canvas.diagram import Message
from trimmrog.knowledge.canvas.palette import LIGHT
from trimmrog.knowledge.canvas.scene import (
    JOINED_SIZE,
    LINE_HEIGHT,
    SMALL_SIZE,
    PlacedArrow,
    PlacedBox,
    Point,
    Rect,
    Scene,
    Words,
    trace,
)

LIBERATION_SANS = 9  # the editor's number for the font that text is measured in
# The editor draws a smooth curve through an arrow's points. Even spacing keeps that curve from
# overshooting, and a short last stretch would shrink the arrowhead.
POINT_SPACING_PX = 40
CUT_CORNERS_PX = 1  # how much shorter than the true curve the line through those points may be

Element = dict[str, Any]


def excalidraw(scene: Scene) -> bytes:
    boxes = {placed.box.name: _box(placed) for placed in scene.boxes}
    elements = []
    for group in scene.groups:
        frame = _element(_id("group", group.name), "rectangle", group.rect, "rim", group.hue)
        frame |= {"backgroundColor": LIGHT.colour("frame", group.hue), "roundness": _corners(12)}
        title = _text(
            f"{frame['id']}-title", group.title.words, group.title.rect, "heading", group.hue
        )
        elements += [part | {"groupIds": [f"{frame['id']}-parts"]} for part in (frame, title)]
    for placed in scene.boxes:
        words = placed.label
        if placed.has_columns:
            words = Words((*placed.label.lines, "", *placed.detail.lines), SMALL_SIZE)
        elif placed.detail.lines:
            words = Words(placed.label.lines + placed.detail.lines, JOINED_SIZE)
        parts = _labelled(boxes[placed.box.name], words, placed.rect.centre, "ink")
        elements += _lane(placed, parts) if placed.lifeline else parts
    repeats: Counter[tuple[str, str]] = Counter()
    for arrow in scene.arrows:
        ends = arrow.arrow.source, arrow.arrow.target
        repeats[ends] += 1
        name = _id("arrow", *ends, repeats[ends])
        tail, head = boxes[ends[0]], boxes[ends[1]]
        if isinstance(arrow.arrow, Message):
            tail = _stop(f"{name}-tail", arrow.curve[0], tail)
            head = _stop(f"{name}-head", arrow.tip, head)
            elements += [tail, head]
        elements += _arrow(name, arrow, tail, head)
    for name, caption, role in (("title", scene.title, "ink"), ("note", scene.note, "note")):
        if caption.words.lines:
            elements.append(_text(name, caption.words, caption.rect, role))
    head = {
        "type": "excalidraw",
        "version": 2,
        "source": "trimmrog",
        "appState": {"viewBackgroundColor": LIGHT.paper},
        "files": {},
    }
    # An element a line keeps the file short and its diffs readable.
    rows = ",\n".join(json.dumps(element, ensure_ascii=False) for element in elements)
    return f'{json.dumps(head)[:-1]}, "elements": [\n{rows}\n]}}\n'.encode()


def _id(kind: str, *names: object) -> str:
    """Made from names, so that an element keeps its id when others come and go."""
    return f"{kind}-{hashlib.sha256(json.dumps(names).encode()).hexdigest()[:12]}"


def _corners(radius: int) -> Element:
    return {"type": 3, "value": radius}


def _element(name: str, kind: str, rect: Rect, role: str, hue: str = "slate") -> Element:
    return {
        "id": name,
        "type": kind,
        "x": round(rect.x, 1),
        "y": round(rect.y, 1),
        "width": round(rect.width, 1),
        "height": round(rect.height, 1),
        "strokeColor": LIGHT.colour(role, hue),
        "backgroundColor": "transparent",
        "fillStyle": "solid",
        "strokeWidth": 1,
        "roughness": 0,
        "seed": 1,
        "boundElements": [],
    }


def _text(name: str, words: Words, rect: Rect, role: str, hue: str = "slate") -> Element:
    return _element(name, "text", rect, role, hue) | {
        "text": "\n".join(words.lines),
        "fontSize": words.size,
        "fontFamily": LIBERATION_SANS,
        "lineHeight": LINE_HEIGHT,
        "textAlign": "left",
        "verticalAlign": "top",
    }


def _labelled(container: Element, words: Words, centre: Point, role: str) -> list[Element]:
    if not words.lines:
        return [container]
    label = _text(f"{container['id']}-label", words, words.around(centre), role)
    label |= {"containerId": container["id"], "textAlign": "center", "verticalAlign": "middle"}
    container["boundElements"].append({"id": label["id"], "type": "text"})
    return [container, label]


def _box(placed: PlacedBox) -> Element:
    outside = placed.box.outside
    return _element(_id("box", placed.box.name), "rectangle", placed.rect, "border", placed.hue) | {
        "backgroundColor": LIGHT.colour("paper" if outside else "box", placed.hue),
        "strokeStyle": "dotted" if outside else "solid",
        "roundness": _corners(8),
    }


def _lane(placed: PlacedBox, parts: list[Element]) -> list[Element]:
    """A box of a sequence and its lifeline, as a group that is dragged as one."""
    name = parts[0]["id"]
    rect = Rect(placed.rect.centre.real, placed.rect.y + placed.rect.height, 0, placed.lifeline)
    line = _element(f"{name}-line", "line", rect, "rim", placed.hue)
    line["points"] = [[0, 0], [0, line["height"]]]
    for part in (*parts, line):
        part["groupIds"] = [f"{name}-parts"]
    return [*parts, line]


def _stop(name: str, at: Point, box: Element) -> Element:
    """A mark on a lifeline to hold a message's end, as nothing can be bound to a line."""
    rect = Rect.around(complex(box["x"] + box["width"] / 2, at.imag), 4, 12)
    shared = {key: box[key] for key in ("strokeColor", "backgroundColor", "groupIds")}
    return _element(name, "rectangle", rect, "border") | shared


def _arrow(name: str, placed: PlacedArrow, source: Element, target: Element) -> list[Element]:
    points = _points(placed)
    start = points[0]
    xs, ys = [point.real for point in points], [point.imag for point in points]
    rect = Rect(start.real, start.imag, max(xs) - min(xs), max(ys) - min(ys))
    element = _element(name, "arrow", rect, "arrow", placed.hue) | {
        "points": [[round((p - start).real, 1), round((p - start).imag, 1)] for p in points],
        "strokeWidth": placed.thickness,
        "strokeStyle": "dashed" if placed.arrow.runtime else "solid",
        "roundness": {"type": 2},
        "startArrowhead": None,
        "endArrowhead": "triangle",
        "startBinding": _bind(name, source, start),
        "endBinding": _bind(name, target, points[-1]),
    }
    return _labelled(element, placed.label, points[len(points) // 2], "note")


def _bind(arrow: str, box: Element, at: Point) -> Element:
    """Editor 0.18 reads `focus` and `gap`; later ones read `fixedPoint` and `mode`."""
    box["boundElements"].append({"id": arrow, "type": "arrow"})
    shares = (at.real - box["x"]) / box["width"], (at.imag - box["y"]) / box["height"]
    return {
        "elementId": box["id"],
        "focus": 0,
        "gap": 1,
        "fixedPoint": [round(min(1, max(0, share)), 3) for share in shares],
        "mode": "orbit",
    }


def _points(placed: PlacedArrow) -> list[Point]:
    line = trace(placed, step=2)
    if placed.label.lines and len(line) > 2:
        # The editor puts a label on the middle point, so that goes where room was made for it.
        middle = min(range(1, len(line) - 1), key=lambda n: abs(line[n] - placed.label_centre))
        halves = line[: middle + 1], line[middle:]
        steps = max(len(_fewest(half)) for half in halves) - 1
        return _spaced(halves[0], steps) + _spaced(halves[1], steps)[1:]
    return _fewest(line)


def _fewest(line: list[Point]) -> list[Point]:
    # A drag moves only an arrow's end, so the fewer points it has, the better it follows.
    most = max(1, round(_length(line) / POINT_SPACING_PX))
    for steps in range(1, most):
        if _length(line) - _length(points := _spaced(line, steps)) < CUT_CORNERS_PX:
            return points
    return _spaced(line, most)


def _length(line: list[Point]) -> float:
    return sum(abs(b - a) for a, b in pairwise(line))


def _spaced(line: list[Point], steps: int) -> list[Point]:
    walked = [0.0, *accumulate(abs(b - a) for a, b in pairwise(line))]
    inner = (line[bisect_left(walked, walked[-1] * n / steps)] for n in range(1, steps))
    return [line[0], *inner, line[-1]]
