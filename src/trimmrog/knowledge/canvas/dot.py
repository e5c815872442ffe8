"""A diagram as DOT text, in the few arrangements that are worth trying.

Graphviz is given sizes and numbers only. No label reaches it, so neither its quoting nor the
machine's fonts matter.
"""

import math
from collections import Counter, defaultdict
from dataclasses import dataclass
from itertools import pairwise

from trimmrog.knowledge.canvas import text
from trimmrog.knowledge.canvas.diagram import Arrow, Box, Diagram, Entity
from trimmrog.knowledge.canvas.scene import GROUP_SIZE, JOINED_SIZE, LABEL_SIZE, SMALL_SIZE, Words

POINTS_PER_INCH = 72
GROUP_MARGIN_PX = 30  # on all sides, so that a title fits above or below the boxes
GROUP_INSET_PX = 6  # a frame is drawn this far inside its cluster, as `dot` packs those tightly
MIN_BOX_WIDTH_PX = 116
WIDE_FAN_ARROWS = 5
SLOW_LAYOUT_ARROWS = 60  # past this, one layout can take seconds, so few are tried


@dataclass(frozen=True, slots=True)
class Arrangement:
    direction: str
    staggered: bool = False  # spread a wide fan of arrows over several rows
    roomy: bool = False  # widen groups, so that a title fits beside an arrow down the middle
    apart: bool = False  # leave a row for arrows between groups
    compact: bool = False  # give each group its fewest rows, at the price of longer arrows


def arrangements(diagram: Diagram) -> list[Arrangement]:
    """Those that differ for this diagram, the plainest first."""
    grouped = bool(diagram.groups)
    if len(diagram.arrows) > SLOW_LAYOUT_ARROWS:
        return [Arrangement(way, apart=grouped, compact=grouped) for way in ("TB", "LR")]
    found = [Arrangement("TB"), Arrangement("LR")]
    if grouped:
        found += [Arrangement(way, apart=True) for way in ("TB", "LR")]
        found += [Arrangement(way, apart=True, compact=True) for way in ("TB", "LR")]
        found.append(Arrangement("TB", apart=True, roomy=True))
    if max(_fans(diagram).values(), default=0) >= WIDE_FAN_ARROWS:
        found += [Arrangement(way, staggered=True, apart=grouped) for way in ("TB", "LR")]
    return found


def box_words(box: Box) -> tuple[Words, Words]:
    """Its name, and under that its detail or its columns."""
    lines = text.wrap(box.detail, SMALL_SIZE, 190, 2)
    if isinstance(box, Entity):
        rows = [*box.columns, *[f"… {box.omitted:,} more"] * bool(box.omitted)]
        lines = tuple(line for row in rows for line in text.wrap(row, SMALL_SIZE, 210, 1))
    return Words(text.wrap(box.shown, LABEL_SIZE, 210, 3), LABEL_SIZE), Words(lines, SMALL_SIZE)


def box_size(box: Box) -> tuple[int, int]:
    label, detail = box_words(box)
    joined = Words(detail.lines, JOINED_SIZE)
    width = max(MIN_BOX_WIDTH_PX, label.width + 36, joined.width + 16)
    rule = 8 if isinstance(box, Entity) and detail.lines else 0
    return math.ceil(width), math.ceil(label.height + detail.height + 24 + rule)


def arrow_words(arrow: Arrow) -> Words:
    return Words(text.wrap(arrow.shown, SMALL_SIZE, 130, 2), SMALL_SIZE)


def group_words(name: str) -> Words:
    return Words(text.wrap(name, GROUP_SIZE, 320, 1), GROUP_SIZE)


def dot_text(diagram: Diagram, arrangement: Arrangement) -> str:
    """Box n is the node `bn`, group n `clustern`, and arrow n the edge whose id is `an`."""
    node = {box.name: f"b{n}" for n, box in enumerate(diagram.boxes)}
    lines = [
        f"rankdir={arrangement.direction} ranksep=0.7 nodesep=0.36",
        f"newrank={not arrangement.compact}",
        "nslimit=20 mclimit=2",
        'node [shape=box fixedsize=true label=""] edge [arrowsize=0.9]',
    ]
    for box in diagram.boxes:
        width, height = box_size(box)
        lines.append(
            f"{node[box.name]} [width={width / POINTS_PER_INCH:.4f}"
            f" height={height / POINTS_PER_INCH:.4f}]"
        )
    for n, group in enumerate(diagram.groups):
        if members := [node[box.name] for box in diagram.boxes if box.group == group.name]:
            width = math.ceil(group_words(group.name).width + 16) * (2 if arrangement.roomy else 1)
            lines.append(
                f"subgraph cluster{n} {{ margin={GROUP_MARGIN_PX + GROUP_INSET_PX}"
                f" label={_blank(width + 2 * GROUP_INSET_PX, 1)} {' '.join(members)} }}"
            )
    lines += _edges(diagram, arrangement, node)
    lines += _grids(diagram, node)
    return "digraph {\n" + "\n".join(lines) + "\n}"


def _blank(width: float, height: float) -> str:
    """A label that only takes up room."""
    size = f'WIDTH="{math.ceil(width)}" HEIGHT="{math.ceil(height)}"'
    return f'<<TABLE BORDER="0" CELLPADDING="0" CELLSPACING="0"><TR><TD {size}></TD></TR></TABLE>>'


def _fans(diagram: Diagram) -> Counter[tuple[str, str]]:
    return Counter(end for a in diagram.arrows for end in (("out", a.source), ("in", a.target)))


def _edges(diagram: Diagram, arrangement: Arrangement, node: dict[str, str]) -> list[str]:
    place = {name: n for n, name in enumerate(_flow_order(diagram))}
    fans = _fans(diagram)
    group = {box.name: box.group for box in diagram.boxes}
    seen: Counter[tuple[str, str]] = Counter()
    lines = []
    for n, arrow in enumerate(diagram.arrows):
        tail, head = sorted((arrow.source, arrow.target), key=place.__getitem__)
        options = [f"id=a{n}"]
        if tail != arrow.source:
            options.append("dir=back")
        if (label := arrow_words(arrow)).lines:
            options.append(f"label={_blank(label.width + 14, label.height + 4)}")
        # An empty row between groups: without it their arrows merge in the slit between frames.
        length = 2 if arrangement.apart and group[tail] != group[head] else 1
        fan = max(("out", arrow.source), ("in", arrow.target), key=fans.__getitem__)
        if arrangement.staggered and fans[fan] >= WIDE_FAN_ARROWS:
            rows = min(4, 1 + math.ceil(fans[fan] / 8))
            length += seen[fan] % rows
            seen[fan] += 1
        options.append(f"minlen={length}")
        lines.append(f"{node[tail]} -> {node[head]} [{' '.join(options)}]")
    return lines


def _flow_order(diagram: Diagram) -> list[str]:
    """Users before what they use. In a cycle the light arrows are the ones that point back.

    This is the greedy method of Eades, Lin and Smyth; `dot` itself would ignore the weights.
    """
    left = [box.name for box in diagram.boxes]
    arrows = list(diagram.arrows)
    first: list[str] = []
    last: list[str] = []
    while left:
        out: Counter[str] = Counter()
        into: Counter[str] = Counter()
        for arrow in arrows:
            out[arrow.source] += max(arrow.weight, 1)
            into[arrow.target] += max(arrow.weight, 1)
        if sinks := [name for name in left if not out[name]]:
            chosen = sinks[-1]
            last.insert(0, chosen)
        else:
            chosen = max(left, key=lambda name: (not into[name], out[name] - into[name]))
            first.append(chosen)
        left.remove(chosen)
        arrows = [arrow for arrow in arrows if chosen not in (arrow.source, arrow.target)]
    return first + last


def _grids(diagram: Diagram, node: dict[str, str]) -> list[str]:
    """Unseen edges that stack the boxes with no arrow, which would else form one long row."""
    joined = {name for _, name in _fans(diagram)}
    loose = defaultdict(list)
    for box in diagram.boxes:
        if box.name not in joined:
            loose[box.group].append(node[box.name])
    lines = []
    for nodes in loose.values():
        depth = math.ceil(math.sqrt(len(nodes)))
        for start in range(0, len(nodes), depth):
            lines += [
                f"{a} -> {b} [style=invis]" for a, b in pairwise(nodes[start : start + depth])
            ]
    return lines
