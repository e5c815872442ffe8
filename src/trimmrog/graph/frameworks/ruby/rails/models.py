"""Active Record's classes. Their columns are those of their tables; see `schema.py`."""

from __future__ import annotations

from collections.abc import Iterator

from trimmrog.graph.application import Relation
from trimmrog.graph.facts import static_name
from trimmrog.graph.frameworks.claims import Claim, Link, Mapped
from trimmrog.graph.frameworks.inflection import camel, plural, singular, snake
from trimmrog.graph.frameworks.reading.own import Own
from trimmrog.graph.frameworks.reading.terms import Term, Words
from trimmrog.graph.frameworks.ruby import dsl
from trimmrog.graph.frameworks.rules import Rules
from trimmrog.graph.frameworks.use import Use

MODEL = "ActiveRecord.Base"
MAX_THROUGH = 4
_MANY = ("has_many", "has_and_belongs_to_many")
_ASSOCIATIONS = "|".join(("belongs_to", "has_one", *_MANY))

rules = Rules()


@rules.means("table_name_(prefix|suffix)")
def _affix(call: Term) -> Term:
    """Migrations leave out what the configuration adds to every table's name, so this does too."""
    return Words("")


@rules.subclass(MODEL)
def _model(use: Use) -> Iterator[Claim]:
    """A class in a migration or a task only stands in for a model."""
    cls = use.subject
    if _is_abstract(cls) or "/db/" in f"/{use.path}" or not use.path.endswith(".rb"):
        return
    home = dsl.class_named(use, dsl.full_name(cls))
    if home and home.place != cls.place:  # It is only reopened here.
        return
    relations = []
    for call in dsl.macros(cls, _ASSOCIATIONS):
        name, target = _target(use, cls, call)
        if name:
            relations.append(Relation(name, call.arg(0).text, call.word in _MANY))
        if target and call.at.path == use.path:
            yield Link(call.at, target.place)
    yield Mapped(cls.word, _table(use, cls), cls.place, (), tuple(relations), from_schema=True)


def _is_abstract(cls: Own) -> bool:
    marks = dsl.statements(cls, "abstract_class=|primary_abstract_class")
    return any(each.arg(0).text != "false" for each in marks)


def _table(use: Use, cls: Own) -> str:
    """The subclasses of a model share its table."""
    if named := dsl.declared(cls, "table_name="):
        return named.literal.rpartition(".")[2]
    root = [each for each in cls.lineage if each.base(MODEL) and not _is_abstract(each)][-1]
    around, prefix = dsl.full_name(root).split("::")[:-1], ""
    for end in range(len(around), 0, -1):
        outer = dsl.class_named(use, "::".join(around[:end]))
        if outer and end == len(around) and outer.base(MODEL):
            is_table = not _is_abstract(outer) and root.id not in [e.id for e in outer.lineage]
            prefix = f"{singular(_table(use, outer))}_" if is_table else ""
        elif method := dsl.method_in(outer, static_name("table_name_prefix")):
            prefix = prefix or method.called().literal
    return (dsl.declared(cls, "table_name_prefix=").literal or prefix) + plural(snake(root.word))


def _target(use: Use, cls: Own, call: dsl.Statement, depth: int = 0) -> tuple[str, Own | None]:
    """The name of the model that an association leads to, and its class if that is here."""
    own, through = call.arg(0).literal, call.option("through").literal
    given = call.option("class_name", "source_type")
    if call.option("polymorphic").text == "true" or not own:
        return "", None
    if through and not given:
        _, between = _follow(use, cls, [through], depth)
        source = call.option("source").literal
        names = [source] if source else [singular(own), own]
        return _follow(use, between, names, depth) if between else ("", None)
    name = given.literal if given else camel(singular(own) if call.word in _MANY else own)
    found = dsl.class_named(use, name, dsl.full_name(cls))
    return name.rpartition("::")[2], found


def _follow(use: Use, cls: Own, names: list[str], depth: int) -> tuple[str, Own | None]:
    for call in dsl.macros(cls, _ASSOCIATIONS) if depth < MAX_THROUGH else ():
        if call.arg(0).text in names:
            return _target(use, cls, call, depth + 1)
    return "", None
