"""Diagrams in, the bytes of their pictures out. The same diagrams give the same bytes."""

from collections.abc import Sequence
from typing import NamedTuple
from urllib.parse import quote

from trimmrog.knowledge.canvas.diagram import Diagram
from trimmrog.knowledge.canvas.excalidraw import excalidraw
from trimmrog.knowledge.canvas.layout import lay_out
from trimmrog.knowledge.canvas.script import validate
from trimmrog.knowledge.canvas.svg import png, svg


class Pictures(NamedTuple):
    excalidraw: bytes
    svg: bytes
    png: bytes


def draw(diagrams: Sequence[Diagram], link: str = "../wiki/{page}.md") -> list[Pictures]:
    """Draw each diagram. Pass them all at once: a call starts one child process.

    In the SVG, a box with a page leads to `link`, with that page's name filled in.
    """
    for diagram in diagrams:
        validate(diagram)
    pictures = []
    for diagram, scene in zip(diagrams, lay_out(diagrams), strict=True):
        links = {
            box.name: link.format(page=quote(box.page, errors="backslashreplace"))
            for box in diagram.boxes
            if box.page
        }
        pictures.append(Pictures(excalidraw(scene), svg(scene, links), png(scene)))
    return pictures
