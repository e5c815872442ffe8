"""The rules for entity diagrams: models, their columns and their relations exist."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence

from trimmrog.graph.application import Model
from trimmrog.graph.index.graph import Graph
from trimmrog.graph.model import display_name
from trimmrog.knowledge.canvas.diagram import Diagram, Entity, Relation
from trimmrog.knowledge.check.extents import Extent, holds
from trimmrog.knowledge.check.findings import Finding
from trimmrog.knowledge.check.prose import did_you_mean

_SEE = "`trimmrog models` lists what is known."


def check_entities(
    name: str, diagram: Diagram, extents: Mapping[str, Extent], graph: Graph
) -> Iterator[Finding]:
    """`extents` lacks the boxes whose code does not exist, which are reported already."""
    models: dict[str, list[Model]] = {}
    names: dict[str, set[str]] = {}
    for box in diagram.boxes:
        if not isinstance(box, Entity) or box.name not in extents:
            continue
        if box.outside:
            names[box.name] = {box.name, box.shown}
        elif found := _models(box, extents[box.name], graph):
            models[box.name], names[box.name] = found, {model.name for model in found}
            yield from _false_columns(name, box, found)
        else:
            message = f"The entity {box.name!r} is no model of {', '.join(box.code)}."
            fix = did_you_mean(box.shown, [m.name for m in graph.models()], "Make it a box().")
            yield Finding(name, box.line, "box", message, f"{fix} {_SEE}", f"{box.name} model")
    for arrow in diagram.arrows:
        if (
            isinstance(arrow, Relation)
            and arrow.source in models
            and arrow.target in names
            and not _relates(arrow, models[arrow.source], names[arrow.target])
        ):
            by = f" by {arrow.field}" if arrow.field else ""
            count = "many" if arrow.many else "one"
            message = f"{arrow.source!r} does not refer to {count} {arrow.target!r}{by}."
            fix = f"Start at the model that declares it, with its field= and many=. {_SEE}"
            subject = f"{arrow.source} {arrow.target} {arrow.field}"
            yield Finding(name, arrow.line, "arrow", message, fix, subject)


def _models(box: Entity, extent: Extent, graph: Graph) -> list[Model]:
    return [
        model
        for model in graph.models()
        if holds(extent, model.at.path, model.at.key)
        if {box.name, box.shown} & {model.name, model.table}
        or (model.at.path, display_name(model.at.key)) in extent
    ]


def _false_columns(name: str, box: Entity, models: Sequence[Model]) -> Iterator[Finding]:
    known = {each.name for model in models for each in model.fields}
    known |= {each.field for model in models for each in model.relations}
    for written in box.columns:
        column = written.partition(":")[0].strip()
        if column not in known and written.partition(": ")[0] not in known:
            message = f"The model {box.shown!r} has no column {column!r}."
            fix = did_you_mean(column, known, _SEE)
            yield Finding(name, box.line, "box", message, fix, f"{box.name} {column}")


def _relates(arrow: Relation, models: Sequence[Model], targets: set[str]) -> bool:
    return any(
        each.to in targets and each.many == arrow.many and arrow.field in ("", each.field)
        for model in models
        for each in model.relations
    )
