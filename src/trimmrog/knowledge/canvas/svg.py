"""A scene as SVG, and as the PNG that is rendered from it."""

import math
from dataclasses import replace
from html import escape

from trimmrog.knowledge.canvas import text
from trimmrog.knowledge.canvas.palette import DARK, LIGHT
from trimmrog.knowledge.canvas.scene import (
    LINE_HEIGHT,
    Caption,
    PlacedArrow,
    PlacedBox,
    Point,
    Rect,
    Scene,
    Words,
)

MAX_TOOLTIP_PATHS = 8
# A PNG is drawn at twice its size, or less where that would pass the first of these. It drops
# under its own size only to stay within the second.
SHARP_PNG_PIXELS = 2_500_000
MAX_PNG_PIXELS = 16_000_000
# Pixels are most of what drawing costs, and a wiki has many sequences, which are mostly empty.
SHARP_SEQUENCE_PIXELS = 900_000

_MISSING_NOTE = f"{text.MISSING_MARK} is a character this font lacks; the SVG has the full text."


def svg(scene: Scene, links: dict[str, str]) -> bytes:
    """`links` gives the address that a box leads to, by the box's name."""
    return _Painter(links).paint(scene).encode()


def png(scene: Scene) -> bytes:
    import resvg_py

    painter = _Painter({}, for_png=True)
    image = painter.paint(scene)
    # The renderer would drop, without a word, what the one font it is given cannot show.
    if any(text.mark_missing(line) != line for line in painter.lines):
        words = Words((*scene.note.words.lines, _MISSING_NOTE), scene.note.words.size)
        scene = replace(scene, height=scene.height + 24, note=replace(scene.note, words=words))
        image = _Painter({}, for_png=True).paint(scene)
    area = scene.width * scene.height
    sharp = SHARP_SEQUENCE_PIXELS if any(b.lifeline for b in scene.boxes) else SHARP_PNG_PIXELS
    zoom = min(2, max(1, math.sqrt(sharp / area)), math.sqrt(MAX_PNG_PIXELS / area))
    return bytes(
        resvg_py.svg_to_bytes(
            svg_string=image, zoom=zoom, font_files=[str(text.FONT_FILE)], skip_system_fonts=True
        )
    )


class _Painter:
    """Writes light colours as attributes, and gathers the style rules that turn them dark."""

    def __init__(self, links: dict[str, str], for_png: bool = False) -> None:
        self.links = links
        self.for_png = for_png
        self.dark_rules: set[str] = set()
        self.lines: list[str] = []

    def paint(self, scene: Scene) -> str:
        # Its own paper keeps the picture readable whatever lies behind it.
        body = [_rect(Rect(0, 0, scene.width, scene.height), 0, self._colours(fill="paper"))]
        for group in scene.groups:
            body.append(_rect(group.rect, 12, self._colours(group.hue, fill="frame", stroke="rim")))
        for placed in (placed for placed in scene.boxes if placed.lifeline):
            foot = placed.rect.centre + 0.5j * placed.rect.height
            body.append(self._line(foot, foot + 1j * placed.lifeline, placed.hue))
        body += map(self._arrow, scene.arrows)
        for group in scene.groups:
            # Backed, for the rare title that found no spot clear of arrows.
            body.append(_rect(group.title.rect, 3, self._colours(group.hue, fill="frame")))
            body.append(self._caption(group.title, "heading", group.hue))
        for arrow in scene.arrows:
            if arrow.label.lines:
                back = Rect.around(arrow.label_centre, arrow.label.width + 6, arrow.label.height)
                body.append(_rect(back, 4, f'{self._colours(fill="paper")} opacity="0.85"'))
                body.append(self._centred(arrow.label, arrow.label_centre, "note"))
        body += map(self._box, scene.boxes)
        body += [self._caption(scene.title, "ink"), self._caption(scene.note, "note")]
        rules = "".join(sorted(self.dark_rules))
        return "\n".join(
            [
                f'<svg xmlns="http://www.w3.org/2000/svg" width="{scene.width}"'
                f' height="{scene.height}" viewBox="0 0 {scene.width} {scene.height}"'
                f" font-family=\"'{text.FONT_FAMILY}', Arial, Helvetica, sans-serif\">",
                f"<title>{escape(' '.join(scene.title.words.lines))}</title>",
                f"<style>@media (prefers-color-scheme:dark){{{rules}}}</style>",
                *filter(None, body),
                "</svg>\n",
            ]
        )

    def _colours(self, hue: str = "slate", **roles: str) -> str:
        attributes, classes = [], []
        for part, role in roles.items():
            classes.append(f"tm-{part}-{role}-{hue}")
            attributes.append(f'{part}="{LIGHT.colour(role, hue)}"')
            self.dark_rules.add(f".{classes[-1]}{{{part}:{DARK.colour(role, hue)}}}")
        return f'class="{" ".join(classes)}" {" ".join(attributes)}'

    def _box(self, placed: PlacedBox) -> str:
        box, centre = placed.box, placed.rect.centre
        style = self._colours(placed.hue, fill="paper" if box.outside else "box", stroke="border")
        style += ' stroke-width="1.4"'
        if box.outside:
            style += ' stroke-dasharray="1 4" stroke-linecap="round"'
        tooltip = [box.shown, box.detail, *box.code[:MAX_TOOLTIP_PATHS]]
        if len(box.code) > MAX_TOOLTIP_PATHS:
            tooltip.append(f"and {len(box.code) - MAX_TOOLTIP_PATHS} more")
        inner = _tooltip(tooltip) + _rect(placed.rect, 8, style)
        if placed.has_columns:
            inner += self._table(placed)
        else:
            inner += self._centred(placed.label, centre - 0.5j * placed.detail.height, "ink")
            inner += self._centred(placed.detail, centre + 0.5j * (placed.label.height + 2), "note")
        if link := self.links.get(box.name):
            return f'<a href="{escape(link)}">{inner}</a>'
        return f"<g>{inner}</g>"

    def _table(self, placed: PlacedBox) -> str:
        rect, head = placed.rect, placed.label.height + 16
        rule = complex(rect.x, rect.y + head)
        return (
            self._centred(placed.label, rule + rect.width / 2 - 0.5j * head, "ink")
            + self._line(rule, rule + rect.width, placed.hue)
            + self._caption(Caption(placed.detail, rule + 10 + 7j), "ink")
        )

    def _line(self, start: Point, end: Point, hue: str) -> str:
        style = self._colours(hue, stroke="rim")
        return f'<polyline points="{_pairs(start, end)}" {style} stroke-width="1.4"/>'

    def _arrow(self, placed: PlacedArrow) -> str:
        arrow, (start, *controls) = placed.arrow, placed.curve
        along = placed.tip - controls[-1]
        along /= abs(along) or 1
        base = placed.tip - along * (8.5 + placed.thickness)
        wing = along * 1j * (3 + 0.7 * placed.thickness)
        dashes = ' stroke-dasharray="7 5"' if arrow.runtime else ""
        weight = f"uses: {arrow.weight}" if arrow.weight else ""
        tooltip = _tooltip([f"{arrow.source} → {arrow.target}", arrow.shown, weight, arrow.runtime])
        return (
            f'<g>{tooltip}<path d="M{_pairs(start)}C{_pairs(*controls)}" fill="none"'
            f' {self._colours(placed.hue, stroke="arrow")} stroke-width="{placed.thickness}"'
            f'{dashes}/><polygon points="{_pairs(placed.tip, base + wing, base - wing)}"'
            f" {self._colours(placed.hue, fill='arrow')}/></g>"
        )

    def _caption(self, caption: Caption, role: str, hue: str = "slate") -> str:
        return self._text(caption.words, caption.corner, self._colours(hue, fill=role))

    def _centred(self, words: Words, centre: Point, role: str) -> str:
        style = f'text-anchor="middle" {self._colours(fill=role)}'
        return self._text(words, centre - 0.5j * words.height, style)

    def _text(self, words: Words, top: Point, style: str) -> str:
        self.lines += words.lines
        elements = []
        for n, line in enumerate(words.lines):
            baseline = top.imag + words.size * (n * LINE_HEIGHT + 0.96)
            marked = text.mark_missing(line)
            shown, fit = marked if self.for_png else line, ""
            if marked == line and not self.for_png:
                # A viewer's stand-in font may be wider than the one that sized the boxes.
                length = _number(text.width(line, words.size))
                fit = f' textLength="{length}" lengthAdjust="spacingAndGlyphs"'
            elements.append(
                f'<text x="{_number(top.real)}" y="{_number(baseline)}" font-size="{words.size}"'
                f" {style}{fit}>{escape(shown)}</text>"
            )
        return "".join(elements)


def _tooltip(lines: list[str]) -> str:
    return f"<title>{'&#10;'.join(escape(text.clean(line)) for line in lines if line)}</title>"


def _rect(rect: Rect, radius: int, style: str) -> str:
    return (
        f'<rect x="{_number(rect.x)}" y="{_number(rect.y)}" width="{_number(rect.width)}"'
        f' height="{_number(rect.height)}" rx="{radius}" {style}/>'
    )


def _pairs(*points: Point) -> str:
    return " ".join(f"{_number(point.real)},{_number(point.imag)}" for point in points)


def _number(value: float) -> str:
    return f"{value:.1f}".removesuffix(".0")
