"""Mongoose, also as NestJS and Typegoose declare its schemas with classes."""

from __future__ import annotations

from collections.abc import Iterator

from trimmrog.graph.application import Field, Place, Relation
from trimmrog.graph.frameworks.claims import Claim, Mapped
from trimmrog.graph.frameworks.inflection import plural
from trimmrog.graph.frameworks.javascript import entities
from trimmrog.graph.frameworks.reading.own import Own
from trimmrog.graph.frameworks.reading.terms import ABSENT, Listing, Term
from trimmrog.graph.frameworks.rules import Rules
from trimmrog.graph.frameworks.use import Use

MAX_NESTING = 5
NEST, TYPEGOOSE = "@nestjs/mongoose", "@typegoose/typegoose"
_QUERIES = """find|findOne|findById|findOneAndUpdate|findByIdAndUpdate|findOneAndDelete|\
findByIdAndDelete|findByIdAndRemove|findOneAndRemove|findOneAndReplace|create|insertMany|updateOne|\
updateMany|replaceOne|deleteOne|deleteMany|countDocuments|estimatedDocumentCount|count|exists|\
distinct|aggregate|bulkWrite|paginate|save"""

rules = Rules()


@rules.call(r"mongoose(.\w+)*.(model|discriminator)")
def _model(use: Use) -> Iterator[Claim]:
    call, name = use.call, use.call.arg(0).literal
    if not call.arg(1):
        yield from entities.used(use, name)
    elif name and (call.word == "model" or call.receiver.made):
        base = call.receiver if call.word == "discriminator" else ABSENT
        first = base if base.made else call
        schemas = [each.arg(1) for each in (base, call) if each.made]
        table = first.arg(2).literal or _table(first.arg(0).literal, first.arg(1).arg(1))
        yield _mapped(name, table, entities.declared_at(use), schemas)


def _table(name: str, options: Term) -> str:
    return options.get("collection").literal or plural(name.lower())


def _mapped(name: str, table: str, at: Place, schemas: list[Term]) -> Mapped:
    paths = {key: each for schema in schemas for key, each in schema.arg(0).pairs.items()}
    fields = [Field(key, _type(each)) for key, each in paths.items()]
    fields += [stamp for schema in schemas for stamp in _stamps(schema.arg(1), fields)]
    relations = [found for key, each in paths.items() for found in _references(key, each)]
    return Mapped(name, table, at, tuple(fields), tuple(relations))


def _stamps(options: Term, own: list[Field]) -> list[Field]:
    stamps = options.get("timestamps")
    if not stamps or stamps.text == "false":
        return []
    given = {key: each.literal for key, each in stamps.pairs.items() if each.text != "true"}
    names = [given.get(each, each) for each in ("createdAt", "updatedAt")]
    taken = {"false", "", *[field.name for field in own]}
    return [Field(name, "Date") for name in names if name not in taken]


def _type(path: Term) -> str:
    type_ = path.get("type") if path.is_record else path
    return "Array" if type(type_) is Listing else "" if type_.is_record else type_.word


def _references(key: str, path: Term, many: bool = False, depth: int = 0) -> Iterator[Relation]:
    """At any depth of lists, nested paths and inner schemas."""
    if path.is_record and (other := entities.name_of(path.get("ref"))):
        yield Relation(other, key, many or type(path.get("type")) is Listing)
    elif depth < MAX_NESTING:
        is_list = type(path) is Listing and not path.is_record
        record = path.arg(0) if path.fits("mongoose.Schema") else path
        for inner in path.items if is_list else record.pairs.values() if record.is_record else ():
            yield from _references(key, inner, many or is_list, depth + 1)


@rules.call(f"{NEST}.MongooseModule.forFeature")
def _registered(use: Use) -> Iterator[Claim]:
    """A class is a model once it is registered. Others with `@Schema` are parts of documents."""

    def read(each: Term) -> Iterator[Claim]:
        schema, table = each.get("schema"), each.get("collection").literal
        if schema.fits(f"{NEST}.SchemaFactory.createForClass"):
            yield from _of_class(schema.arg(0), table)
        elif schema.fits("mongoose.Schema") and (at := schema.named or schema.place):
            name = each.get("name").literal or each.get("name").written.removesuffix(".name")
            yield _mapped(name, table or _table(name, schema.arg(1)), at, [schema])

    yield from use.each(use.call.arg(0).items, read)


@rules.call(f"{TYPEGOOSE}.getModelForClass")
def _typegoose(use: Use) -> Iterator[Claim]:
    return _of_class(use.call.arg(0), "")


def _of_class(cls: Term, table: str) -> Iterator[Claim]:
    if type(cls) is not Own or not cls.is_class:
        return
    options = cls.decorator(f"{NEST}.Schema").arg(0)
    options = options or cls.decorator(f"{TYPEGOOSE}.modelOptions").option("schemaOptions")
    fields, relations = [], list[Relation]()
    for slot in cls.all_slots:
        if found := slot.decorator(f"({NEST}|{TYPEGOOSE}).[pP]rop"):
            fields.append(entities.column(slot))
            relations += _references(slot.name, found.arg(0))
    fields += _stamps(options, fields)
    table = table or _table(cls.word, options)
    yield Mapped(cls.word, table, cls.place, tuple(fields), tuple(relations))


@rules.call(f"(mongoose|{TYPEGOOSE}).*.({_QUERIES})")
def _query(use: Use) -> Iterator[Claim]:
    for step in use.call.receiver.chain():
        if step.made and step.fits(rf"mongoose(.\w+)*.model|{TYPEGOOSE}.getModelForClass"):
            yield from entities.used(use, entities.name_of(step.arg(0)))
            return
        if step.fits(r"mongoose.\w*Model") and (cls := entities.class_in(step)):
            yield from entities.used(use, cls.word.removesuffix("Document"))
        elif step.fits(r"mongoose.models.\w+"):
            yield from entities.used(use, step.word)
