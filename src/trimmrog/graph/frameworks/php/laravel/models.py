"""Eloquent's models, and the migrations that give them their columns."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from trimmrog.graph.application import Field, Relation
from trimmrog.graph.frameworks.claims import GAP, Change, Claim, Mapped, Want, model_key
from trimmrog.graph.frameworks.inflection import plural, snake
from trimmrog.graph.frameworks.php import code
from trimmrog.graph.frameworks.reading.own import Own
from trimmrog.graph.frameworks.reading.terms import Term
from trimmrog.graph.frameworks.rules import Rules
from trimmrog.graph.frameworks.use import Use
from trimmrog.graph.model import REFERENCE

_PIVOT = "Illuminate.Database.Eloquent.Relations.(Morph)?Pivot"
MODEL = f"Illuminate.(Database.Eloquent.Model|Foundation.Auth.User)|Eloquent|{_PIVOT}"
_SCHEMA = "((Illuminate.Support.Facades.)?Schema(.connection)?|Illuminate.Database.Schema.Builder)"
_RELATIONS = [
    "belongsTo",
    "hasOne",
    "morphOne",
    "hasOneThrough",
    "belongsToMany",
    "hasMany",
    "morphMany",
    "morphToMany",
    "morphedByMany",
    "hasManyThrough",
]
_STAMPS = ("created_at", "updated_at")
_IMPLIED = {
    # The columns that a method adds, or with `drop` before it removes, when it is given no name.
    "id": ("id",),
    "uuid": ("uuid",),
    "ulid": ("ulid",),
    "ipaddress": ("ip_address",),
    "remembertoken": ("remember_token",),
    "softdeletes": ("deleted_at",),
    "softdeletestz": ("deleted_at",),
    "softdeletesdatetime": ("deleted_at",),
}
_STAMPING = ("timestamps", "timestampstz", "nullabletimestamps", "datetimes")
_NO_COLUMNS = [
    "primary",
    "unique",
    "index",
    "fulltext",
    "spatialindex",
    "rawindex",
    "renameindex",
    "engine",
    "charset",
    "collation",
    "comment",
    "temporary",
    "innodb",
    "after",
]

rules = Rules()


@rules.subclass(MODEL)
def _model(use: Use) -> Iterator[Claim]:
    cls, given = use.subject, use.subject.own("$table")
    if code.is_abstract(cls) or (cls.word in ("Model", "BaseModel") and not given):
        return
    table = snake(cls.word) if cls.base(_PIVOT) else plural(snake(cls.word))
    methods = [function for slot in cls.all_slots for function in slot.functions]
    relations = tuple(dict.fromkeys(use.each(methods, _relations)))
    yield Mapped(cls.word, given.literal if given else table, cls.place, (), relations, True)


def _relations(method: Own) -> Iterator[Relation]:
    for each in code.calls_of(method, *_RELATIONS):
        other = each.call.arg(0, "$related")
        name = other.literal.rpartition("\\")[2] or other.word
        if type(each.call) is not Own and name and not other.made:
            yield Relation(name, method.word, "Many" in each.call.word)


@rules.call("(Illuminate.Support.Facades.)?DB(.connection)?.table")
def _query(use: Use) -> Iterator[Claim]:
    yield Want(model_key(use.call.arg(0).text.partition(" ")[0]), use.at, REFERENCE)


@rules.call(f"{_SCHEMA}.(create|table|drop|dropIfExists|rename|dropColumns)")
def _migration(use: Use) -> Iterator[Claim]:
    call, method = use.call, use.subject
    while method.outer and not method.is_symbol and method.word != "down":
        method = method.outer
    table, second = call.arg(0).literal, call.arg(1)
    if method.word == "down" or not table:
        return
    if call.word == "rename":
        yield Change("rename table", table, use.at, new_name=second.text)
    elif call.word == "dropColumns":
        yield Change("drop", table, use.at, tuple(map(Field, code.texts(second))))
    elif call.word.startswith("drop"):
        yield Change("drop table", table, use.at)
    elif call.word == "create":
        yield Change("create", table, use.at)
    if type(second) is Own:
        yield from _blueprint(use, table, second)


def _blueprint(use: Use, table: str, closure: Own) -> list[Claim]:
    return use.each(code.calls_of(closure), partial(_column, table))


def _column(table: str, use: Use) -> Iterator[Claim]:
    call = use.call
    if call.receiver.made or not call.receiver.fits("*.(Blueprint|<0>)"):
        return
    word = call.word.lower()
    if word == "after" and type(closure := call.arg(1)) is Own:
        yield from _blueprint(use, table, closure)
    kind = word.removeprefix("drop")
    names = _names(call, kind)
    if word == "renamecolumn":
        yield Change("rename", table, use.at, tuple(map(Field, names)), new_name=call.arg(1).text)
    elif word != kind and kind != "foreign":
        yield Change("drop", table, use.at, tuple(map(Field, names)))
    elif word == kind:
        fields = [Field(name, call.word, use.at) for name in names if kind != "foreign"]
        yield Change("add", table, use.at, tuple(fields), tuple(_keys(use, names)))


def _names(call: Term, kind: str) -> list[str]:
    first = call.arg(1 if kind == "addcolumn" else 0)
    if kind in _NO_COLUMNS:
        return []
    if kind in _STAMPING:
        return list(_STAMPS)
    if kind.endswith("morphs"):
        return [f"{first.text}_type", f"{first.text}_id"]
    if kind.endswith("foreignidfor"):
        return [call.arg(1, "$column").text or f"{snake(first.word)}_id"]
    given = code.texts(*call.args) if kind == "column" else code.texts(first)
    return [name for name in given if GAP not in name] or list(_IMPLIED.get(kind, ()))


def _keys(use: Use, names: list[str]) -> Iterator[Relation]:
    for step in code.steps_of(use) if names else ():
        if step.word in ("on", "constrained"):
            other = step.arg(0, "$table").literal or plural(names[0].removesuffix("_id"))
            yield Relation(other, names[0])
