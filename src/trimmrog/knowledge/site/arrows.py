"""Every arrow between a diagram's boxes, also those that its picture leaves out."""

from __future__ import annotations

import json
import posixpath
from collections import Counter
from collections.abc import Iterator
from functools import cached_property

from trimmrog.graph.facts.language import folders_above
from trimmrog.knowledge.canvas import pictures, text
from trimmrog.knowledge.canvas.diagram import DATABASE, Diagram, Entity
from trimmrog.knowledge.canvas.script import ScriptError, read_script
from trimmrog.knowledge.components.survey import Survey, survey
from trimmrog.knowledge.site.snapshot import Snapshot


class Arrows:
    def __init__(self, at: Snapshot) -> None:
        self._at = at
        found = sorted(at.book.folder.glob("canvas/scripts/diag_?*.py"))
        self._scripts = {
            f"canvas/{pictures.diagram_name(path.name)}": f"canvas/scripts/{path.name}"
            for path in found
        }

    @cached_property
    def _survey(self) -> Survey:
        return survey(self._at.graph)

    def of(self, picture: str) -> str:
        """As JSON, for a picture in the canvas. Empty unless a script has its boxes and arrows."""
        name = self._scripts.get(picture, "")
        data = self._at.book.file(name)
        try:
            diagram = read_script(data, name) if data else None
        except ScriptError:
            return ""  # It is among the findings.
        if diagram is None or diagram.is_sequence or not diagram.arrows:
            return ""
        rows = [(a.source, a.target, a.weight, a.shown, True) for a in diagram.arrows]
        if diagram.omitted and not any(isinstance(box, Entity) for box in diagram.boxes):
            drawn = {row[:2] for row in rows}
            weights = sorted(self._weights(diagram).items())
            rows += [(*ends, weight, "", False) for ends, weight in weights if ends not in drawn]
        boxes = [(box.name, text.clean(box.shown)) for box in diagram.boxes]
        unknown = max(diagram.omitted + len(diagram.arrows) - len(rows), 0)
        return json.dumps({"boxes": boxes, "arrows": rows, "unknown": unknown})

    def _weights(self, diagram: Diagram) -> Counter[tuple[str, str]]:
        homes = dict(self._homes(diagram))
        found: Counter[tuple[str, str]] = Counter()
        for path, box in homes.items():
            for other, weight in self._survey.ties[path].items():
                if homes.get(other, box) != box:
                    found[box, homes[other]] += weight
        if any(box.outside and box.name == DATABASE for box in diagram.boxes):
            for at in (model.at for model in self._at.graph.models()):
                users = self._survey.users.get(at.path, {}).get(at.key, ())
                storing = [at.path] if at.path in homes else users
                found.update((homes[path], DATABASE) for path in storing if path in homes)
        return found

    def _homes(self, diagram: Diagram) -> Iterator[tuple[str, str]]:
        """Each file of the product, with the narrowest box that holds it."""
        by_code = {posixpath.normpath(c): box.name for box in diagram.boxes for c in box.code}
        for path in self._survey.files("code"):
            above = sorted((path, *folders_above(path)), key=len, reverse=True)
            if box := next((by_code[place] for place in above if place in by_code), ""):
                yield path, box
