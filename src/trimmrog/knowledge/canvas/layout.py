"""Place diagrams: lay each out in several ways, and keep the one that reads best."""

import math
from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import combinations, islice
from typing import Any

from trimmrog.errors import TrimmrogError
from trimmrog.knowledge.canvas import dot, sequence, text
from trimmrog.knowledge.canvas.diagram import Diagram, Relation
from trimmrog.knowledge.canvas.graphviz import run_dot
from trimmrog.knowledge.canvas.palette import GROUP_HUES
from trimmrog.knowledge.canvas.scene import (
    MARGIN_PX,
    MIN_CONTENT_WIDTH_PX,
    SMALL_SIZE,
    TITLE_SIZE,
    Caption,
    PlacedArrow,
    PlacedBox,
    PlacedGroup,
    Point,
    Rect,
    Scene,
    Words,
    trace,
)

# A page column and a screen's height: the best layout shrinks least to fit them.
VIEW_WIDTH_PX = 1000
VIEW_HEIGHT_PX = 800


def lay_out(diagrams: Sequence[Diagram]) -> list[Scene]:
    """A scene for each diagram, from one run of Graphviz."""
    tries = [
        [] if d.is_sequence else [dot.dot_text(d, way) for way in dot.arrangements(d)]
        for d in diagrams
    ]
    layouts = iter(run_dot([graph for graphs in tries for graph in graphs]))
    best = []
    for diagram, graphs in zip(diagrams, tries, strict=True):
        if diagram.is_sequence:
            best.append(sequence.lay_out(diagram))
            continue
        scenes = [
            _scene(diagram, layout)
            for layout in islice(layouts, len(graphs))
            if layout and all("pos" in edge for edge in _edges(layout).values())
        ]
        if not scenes:
            raise TrimmrogError(
                f"Graphviz could not lay out {diagram.title!r}. Try fewer arrows or groups."
            )
        best.append(min(scenes, key=_cost))
    return best


def _edges(layout: dict[str, Any]) -> dict[str, Any]:
    return {edge["id"]: edge for edge in layout.get("edges", ()) if edge.get("id")}


def _scene(diagram: Diagram, layout: dict[str, Any]) -> Scene:
    _, _, graph_width, graph_height = map(float, layout["bb"].split(","))
    room = max(graph_width, MIN_CONTENT_WIDTH_PX)
    title = Words(text.wrap(diagram.title, TITLE_SIZE, room, 2), TITLE_SIZE)
    note = Words(text.wrap(_note(diagram), SMALL_SIZE, room, 4), SMALL_SIZE)
    left = MARGIN_PX + (room - graph_width) / 2
    bottom = MARGIN_PX + title.height + 20 + graph_height

    def point(pair: str) -> Point:
        x, y = map(float, pair.split(",")[-2:])
        return complex(left + x, bottom - y)

    objects = {found["name"]: found for found in layout.get("objects", ())}
    hues = {group.name: GROUP_HUES[n % len(GROUP_HUES)] for n, group in enumerate(diagram.groups)}
    hues[""] = "slate" if diagram.groups else GROUP_HUES[0]
    boxes = {}
    for n, box in enumerate(diagram.boxes):
        node = objects[f"b{n}"]
        size = (round(float(node[side]) * dot.POINTS_PER_INCH) for side in ("width", "height"))
        hue = "grey" if box.outside else hues[box.group]
        rect = Rect.around(point(node["pos"]), *size)
        boxes[box.name] = PlacedBox(box, rect, *dot.box_words(box), hue)

    edges = _edges(layout)
    heaviest = max((arrow.weight for arrow in diagram.arrows), default=0)
    arrows = []
    for n, arrow in enumerate(diagram.arrows):
        edge = edges[f"a{n}"]
        tip, *controls = edge["pos"].split()
        if tip.startswith("s"):  # an arrow against the flow, which was laid out reversed
            controls.reverse()
        share = math.sqrt(max(arrow.weight - 1, 0) / max(heaviest, 8))
        arrows.append(
            PlacedArrow(
                arrow,
                curve=tuple(map(point, controls)),
                tip=point(tip),
                thickness=round(1.2 + 1.8 * share, 1),
                label=dot.arrow_words(arrow),
                label_centre=point(edge.get("lp") or tip),
                hue=boxes[arrow.source].hue,
            )
        )

    obstacles = _obstacles(arrows) if diagram.groups else []
    groups = []
    for n, group in enumerate(diagram.groups):
        if cluster := objects.get(f"cluster{n}"):
            x0, y0, x1, y1 = map(float, cluster["bb"].split(","))
            inset = 2 * dot.GROUP_INSET_PX
            centre = complex(left + (x0 + x1) / 2, bottom - (y0 + y1) / 2)
            rect = Rect.around(centre, x1 - x0 - inset, y1 - y0 - inset)
            caption = _group_title(dot.group_words(group.name), rect, obstacles)
            groups.append(PlacedGroup(group.name, rect, caption, hues[group.name]))

    return Scene(
        width=math.ceil(room + 2 * MARGIN_PX),
        height=math.ceil(bottom + (24 + note.height if note.lines else 0) + MARGIN_PX),
        title=Caption(title, complex(MARGIN_PX, MARGIN_PX - 4)),
        note=Caption(note, complex(MARGIN_PX, bottom + 24)),
        groups=tuple(groups),
        boxes=tuple(boxes.values()),
        arrows=tuple(arrows),
    )


def _note(diagram: Diagram) -> str:
    """How to read the picture, and what it does not show."""
    sentences = []
    if not diagram.boxes:
        sentences.append("This diagram has no boxes.")
    relations = sum(isinstance(arrow, Relation) for arrow in diagram.arrows)
    if relations:
        sentences.append("An arrow leads from a field to the model that it refers to.")
    if len(diagram.arrows) > relations:
        which = "Any other" if relations else "An"
        weighted = len({arrow.weight for arrow in diagram.arrows}) > 1
        sentences.append(f'{which} arrow means "uses"{"; thicker is more" if weighted else ""}.')
    return " ".join(sentences + diagram.legend())


def _obstacles(arrows: Sequence[PlacedArrow]) -> list[Point]:
    """Points on everything that a group's title should keep clear of."""
    points = [point for arrow in arrows for point in trace(arrow)]
    for arrow in arrows:
        reach = round(arrow.label.width / 2)
        points += [arrow.label_centre + x for x in range(-reach, reach, 6)]
    return points


def _group_title(words: Words, frame: Rect, obstacles: list[Point]) -> Caption:
    """The first clear spot along the top of the frame, or else along its bottom."""
    spots = []
    for y in (frame.y + 7, frame.y + frame.height - words.height - 6):
        band = Rect(frame.x, y, frame.width, words.height)
        near = [point for point in obstacles if band.holds(point, 4)]
        for x in range(12, max(13, int(frame.width - words.width - 8)), 4):
            caption = Caption(words, complex(frame.x + x, y))
            rect = caption.rect
            hits = sum(rect.holds(point, 6) for point in near)
            if not hits:
                return caption
            spots.append((hits, caption))
    return min(spots, key=lambda spot: spot[0])[1]


def _cost(scene: Scene) -> float:
    """How hard a scene is to read: shrunk text, and arrows across boxes, titles or each other."""
    traces = [trace(arrow) for arrow in scene.arrows]
    titles = [group.title.rect for group in scene.groups]
    crossed = sum(any(rect.holds(p, 2) for line in traces for p in line) for rect in titles)
    sunk = sum(group.title.corner.imag > group.rect.centre.imag for group in scene.groups)
    # Two arrows that pass through one small cell cross there, or run too close to tell apart.
    cells = defaultdict(set)
    for n, line in enumerate(traces):
        for point in line[3:-3]:
            cells[point.real // 8, point.imag // 8].add(n)
    shared = Counter(pair for cell in cells.values() for pair in combinations(sorted(cell), 2))
    tangles = sum(map(math.sqrt, shared.values()))
    shrink = max(0.9, scene.width / VIEW_WIDTH_PX, scene.height / VIEW_HEIGHT_PX)
    # An arrow behind a box seems to end there, which is worse than ugly.
    pierced = grazed = 0
    for arrow, line in zip(scene.arrows, traces, strict=True):
        for placed in scene.boxes:
            if placed.box.name not in (arrow.arrow.source, arrow.arrow.target):
                near = [point for point in line[::3] if placed.rect.holds(point, 3)]
                grazed += bool(near)
                pierced += any(placed.rect.holds(point, -3) for point in near)
    faults = 2 * pierced + crossed + 0.05 * (sunk + grazed)
    return math.log(shrink) + faults + 0.3 * tangles / max(len(traces), 1)
