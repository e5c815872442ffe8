"""The page of the data model, and its entity diagrams: one for each area of related models."""

from __future__ import annotations

import posixpath
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Sequence
from functools import cache, partial

from trimmrog.graph import application
from trimmrog.graph.application import Model
from trimmrog.knowledge.canvas.diagram import Diagram, Entity, Relation
from trimmrog.knowledge.markdown import writing as md
from trimmrog.knowledge.wiki.about import summary
from trimmrog.knowledge.wiki.access import ACCESSES, Access, Accesses
from trimmrog.knowledge.wiki.places import capped_table, cited
from trimmrog.knowledge.wiki.profiles import Profiles
from trimmrog.text import clipped, counted, listed

DATA_MODEL = "data-model"
MAX_MODELS = 200
MAX_PICTURES = 10
MAX_AREA_MODELS = 12
"""With their columns, no more fit a page at a size that can be read."""
MAX_GUESTS = 5
"""Models of other areas, or of libraries, in an area's picture."""
MAX_DRAWN_RELATIONS = 24
MAX_DRAWN_COLUMNS = 8
MAX_COLUMNS = 80
MAX_USERS = 6
MAX_TYPE_CHARS = 60
MAX_SUMMARY_CHARS = 200

_USERS: dict[Access, str] = {"writes": "Written by", "reads": "Queried by", "uses": "Also used by"}


class Schema:
    """The product's models, with their relations followed."""

    def __init__(self, profiles: Profiles) -> None:
        is_product = cache(partial(_is_product, profiles))
        self.models = [model for model in profiles.graph.models() if is_product(model.at.path)]
        self._named: dict[str, list[Model]] = defaultdict(list)
        for model in self.models:
            self._named[model.name].append(model)
        self.referrers: dict[Model, dict[Model, None]] = defaultdict(dict)
        for model in self.models:
            for each in model.relations:
                if (target := self.target(model, each)) and target is not model:
                    self.referrers[target][model] = None

    def target(self, model: Model, relation: application.Relation) -> Model | None:
        """Of several with that name, the only one in its file or folder."""
        named = self._named.get(relation.to, [])
        folder = posixpath.dirname(model.at.path)
        beside = [other for other in named if posixpath.dirname(other.at.path) == folder]
        within = [other for other in beside if other.at.path == model.at.path]
        return next((found[0] for found in (named, beside, within) if len(found) == 1), None)

    def box_name(self, model: Model) -> str:
        same = self._named[model.name]
        return f"{model.name} {same.index(model) + 1}" if same[1:] else model.name

    def is_foreign(self, name: str) -> bool:
        return name not in self._named

    def areas(self) -> dict[str, list[Model]]:
        """By the name of their diagram, each with its most referred-to model first."""
        pairs = [(a, b) for b, others in self.referrers.items() for a in others]
        degree = Counter(model for pair in pairs for model in pair)
        area = {model: [model] for model in self.models}
        # A tie to what everything refers to, such as the user, says least about where one belongs.
        for a, b in sorted(pairs, key=lambda pair: degree[pair[0]] * degree[pair[1]]):
            if area[a] is not area[b] and len(joined := area[a] + area[b]) <= MAX_AREA_MODELS:
                area.update(dict.fromkeys(joined, joined))
        packed: list[list[Model]] = []
        for group in sorted({id(g): g for g in area.values()}.values(), key=len, reverse=True):
            if roomy := [each for each in packed if len(each + group) <= MAX_AREA_MODELS]:
                roomy[0] += group
            else:
                packed.append(group)
        return {
            DATA_MODEL + f"-{n}" * (n > 1): sorted(group, key=lambda m: (-degree[m], m.name))
            for n, group in enumerate(packed, 1)
        }


def _is_product(profiles: Profiles, path: str) -> bool:
    """A schema's file has no role of its own, and takes that of the nearest code around it."""
    roles = profiles.survey.roles
    near, folder = {roles.get(path, "no code")} - {"no code"}, path
    while folder and not near:
        folder = posixpath.dirname(folder)
        prefix = posixpath.join(folder, "")
        near = {roles[p] for p in roles if p.startswith(prefix)} - {"no code", "templates"}
    return not near or not near <= {"tests", "examples"}


def model_diagrams(profiles: Profiles) -> dict[str, Diagram]:
    schema = Schema(profiles)
    areas = schema.areas()
    return {
        name: _diagram(schema, f"Data model: {_heading(area)}" if len(areas) > 1 else "", area)
        for name, area in [*areas.items()][:MAX_PICTURES]
        if len(schema.models) > 1
    }


def _heading(area: Sequence[Model]) -> str:
    return listed([model.name for model in area], 3)


def _diagram(schema: Schema, title: str, area: Sequence[Model]) -> Diagram:
    boxes = {schema.box_name(model): _entity(schema, model, MAX_DRAWN_COLUMNS) for model in area}
    guests: dict[str, Entity] = {}
    found: dict[tuple[str, str], Relation] = {}
    for model in area:
        for each in model.relations:
            if target := schema.target(model, each):
                guest = _entity(schema, target, 0)
            elif each.to and schema.is_foreign(each.to):
                guest = Entity(each.to, outside=True)
            else:
                continue
            if target and each.many and _has_key(schema, target, model) and target is not model:
                continue
            ends = schema.box_name(model), guest.name
            found.setdefault(ends, Relation(*ends, field=each.field, many=each.many))
            guests[guest.name] = guest
    relations = [
        each
        for (a, b), each in found.items()
        if not (each.many and (back := found.get((b, a))) and back.many and b < a)
    ]
    wanted = Counter(each.target for each in relations if each.target not in boxes)
    relations.sort(key=lambda each: each.target not in boxes)
    shown = boxes.keys() | dict(wanted.most_common(MAX_GUESTS))
    kept = [each for each in relations if each.target in shown][:MAX_DRAWN_RELATIONS]
    boxes = {**{each.target: guests[each.target] for each in kept}, **boxes}
    omitted = len(relations) - len(kept)
    return Diagram(md.printable(title or "Data model"), (*boxes.values(),), (*kept,), (), omitted)


def _has_key(schema: Schema, model: Model, to: Model) -> bool:
    """Both sides of one association may be declared. The key's side is drawn."""
    return any(not each.many and schema.target(model, each) is to for each in model.relations)


def _entity(schema: Schema, model: Model, room: int) -> Entity:
    name = schema.box_name(model)
    return Entity(
        name,
        label=model.name if name != model.name else "",
        code=(model.at.path,),
        columns=tuple(
            ": ".join(filter(None, (each.name, _type(each)))) for each in model.fields[:room]
        ),
        omitted=len(model.fields[room:]) if room else 0,
    )


def _type(field: application.Field) -> str:
    return clipped(" ".join(field.type.split()), MAX_TYPE_CHARS)


def data_model_page(profiles: Profiles, drawn: Collection[str]) -> str:
    schema = Schema(profiles)
    if not schema.models:
        return ""
    accesses, areas = Accesses(profiles), schema.areas()
    blocks = [
        f"{counted(len(schema.models), 'stored model')}. A function counts as writing or querying"
        " one only where its own text says so, in SQL or a call of the ORM. So there may be more"
        " writers than are listed. Migrations and tests are left out."
    ]
    if len(areas) > 1:
        blocks.append("A box with no columns is a model of another section, or of a library.")
    room = MAX_MODELS
    for name, area in areas.items():
        if room < len(area):
            left_out = counted(len(schema.models) - MAX_MODELS + room, "more model")
            blocks.append(f"Left out: {left_out}. `trimmrog models --all` lists them.")
            break
        room -= len(area)
        if len(areas) > 1:
            blocks.append(f"## {md.escape(_heading(area))}")
        if name in drawn:
            blocks.append(f"![The models and their relations](../canvas/{name}.png)")
        for model in area:
            blocks.append(f"{'###' if len(areas) > 1 else '##'} {md.escape(model.name)}")
            blocks += _model(profiles, model)
            facts = (*_relations(schema, model), *_users(profiles, accesses, model))
            blocks.append(md.bullets(facts))
    return md.page("Data model", *blocks)


def _model(profiles: Profiles, model: Model) -> Iterator[str]:
    graph, at = profiles.graph, model.at
    where = f"Defined at {md.cite(at.path, graph.line_of(at))}."
    yield where + (f" Its table is {md.escape(model.table)}." if model.table else "")
    symbol = graph.symbols(at.path).get(at.key)
    if symbol and symbol.doc and symbol.short_name == model.name:
        yield f"> {md.escape(summary(symbol.doc, MAX_SUMMARY_CHARS))}"
    rows = [(md.code(each.name), md.escape(_type(each))) for each in model.fields]
    yield capped_table(("Column", "Type"), rows, MAX_COLUMNS, "")


def _relations(schema: Schema, model: Model) -> Iterator[str]:
    own = [
        f"{'many ' * each.many}{md.escape(each.to)}"
        + (f" by {md.code(each.field)}" if each.field else "")
        for each in model.relations
    ]
    others = [md.escape(other.name) for other in schema.referrers.get(model, ())]
    for label, items in (("Refers to", own), ("Referred to by", others)):
        if items:
            yield f"{label}: {listed(items, MAX_COLUMNS)}"


def _users(profiles: Profiles, accesses: Accesses, model: Model) -> Iterator[str]:
    found = defaultdict(list)
    for at, touch in accesses.users(model).items():
        found[touch.access].append(cited(profiles.graph, at))
    for access in (access for access in ACCESSES if found[access]):
        label = _USERS[access] if found["writes"] or found["reads"] else "Used by"
        yield f"{label}: {listed(found[access], MAX_USERS)}"
