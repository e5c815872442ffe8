"""Django's models."""

from __future__ import annotations

import re
from collections.abc import Iterator

from trimmrog.graph.application import Field, Relation
from trimmrog.graph.facts import TOP, Call
from trimmrog.graph.facts.language import joined
from trimmrog.graph.frameworks.claims import GAP, Claim, Mapped, Want, model_key
from trimmrog.graph.frameworks.python.django.settings import configured
from trimmrog.graph.frameworks.python.names import declared_slots
from trimmrog.graph.frameworks.reading.own import Own, Slot
from trimmrog.graph.frameworks.reading.terms import At, Term
from trimmrog.graph.frameworks.rules import Rules
from trimmrog.graph.frameworks.use import Use
from trimmrog.graph.model import REFERENCE

_MODELS = r"django(.contrib.gis)?.db.models(.\w+)*"
_FIELD = re.compile(r"\w*(Field|ForeignKey|ParentalKey)")
_RELATION = re.compile(r"ForeignKey|OneToOne|ManyToMany|ParentalKey")
_USER = "django.contrib.auth.get_user_model"
_INHERITED = {
    "AbstractBaseUser": "password last_login",
    "PermissionsMixin": "is_superuser",
    "AbstractUser": """password last_login is_superuser username first_name last_name email
    is_staff is_active date_joined""",
    "TimeStampedModel": "created modified",
}
"""The columns of libraries' abstract models."""

rules = Rules()


@rules.subclass(rf"{_MODELS}.Model|django.contrib.auth.*|*.models(.\w+)*.\w+|*(Model|Node)")
def _model(use: Use) -> Iterator[Claim]:
    cls = use.subject
    meta = _meta(cls)
    if "true" in (meta.get("abstract"), meta.get("proxy")) or "/migrations/" in f"/{use.path}":
        return
    slots = [slot for slot in declared_slots(cls) if type(slot.bindings[0].value) is Call]
    found = use.each(slots, lambda slot: _column(slot, cls))
    inherited = [name for base in cls.bases for name in _INHERITED.get(base.word, "").split()]
    is_plain = cls.base(rf"{_MODELS}.Model|django.contrib.auth.\w+.Abstract\w*User")
    if not is_plain and not any(is_djangos for _, is_djangos in found):
        return
    fields = [*map(Field, inherited), *[each for each, _ in found if type(each) is Field]]
    relations = [each for each, _ in found if type(each) is Relation]
    table = meta.get("db_table") or f"{meta.get('app_label') or _app(use)}_{cls.word.lower()}"
    stored = tuple({field.name: field for field in fields}.values())
    yield Mapped(cls.word, "" if GAP in table else table, cls.place, stored, tuple(relations))


def _meta(cls: Own) -> dict[str, str]:
    """What its own `Meta` says."""
    meta = next((slot.value for slot in cls.slots if slot.name == "Meta"), None)
    wanted = ("abstract", "proxy", "db_table", "app_label")
    slots = meta.slots if type(meta) is Own else []
    return {slot.name: slot.value.text for slot in slots if slot.name in wanted}


def _app(use: Use) -> str:
    """The label of its application: the name of the folder, unless `apps.py` gives another."""
    folder = use.folder_with("apps.py") or re.sub(
        r"/models(/.*|\.py)$|/[^/]*$", "", use.path, count=1
    )
    config = use.project.exists(path := joined(folder, "apps.py"))
    top = use.where.ask.r.workspace.scope(path, TOP) if config else None
    classes = [slot.value for slot in Own(top, use.where).slots] if top else []
    labels = [each.own("label").literal for each in classes if type(each) is Own and each.is_class]
    return next(filter(None, labels), folder.rpartition("/")[2].removesuffix(".py"))


def _column(slot: Slot, cls: Own) -> Iterator[tuple[Field | Relation, bool]]:
    """Each with whether its type is one of Django's."""
    made = slot.value
    types = [made, *made.bases] if type(made) is Own else [made]
    words = " ".join([each.word for each in types if _FIELD.fullmatch(each.word)])
    if not words or not made.made or "GenericForeignKey" in words:
        return
    if "def" in slot.modifiers:  # A property that returns a column is none itself.
        return
    is_djangos = any(each.fits(_MODELS) for each in types)
    if "ManyToMany" not in words:
        yield Field(slot.name, made.word, slot.place), is_djangos
    if _RELATION.search(words) and (to := _target(made.arg(0, "to"), cls)):
        yield Relation(to, slot.name, "ManyToMany" in words), is_djangos


def _target(to: Term, cls: Own) -> str:
    if to.fits(f"{_USER}|django.conf.settings.AUTH_USER_MODEL"):
        return _user(cls.at)
    name = to.literal.rpartition(".")[2] or ("" if to.made else to.word)
    return cls.word if name == "self" else name


def _user(at: At) -> str:
    return configured(at, "AUTH_USER_MODEL").literal.rpartition(".")[2] or "User"


@rules.call(_USER)
def _user_model(use: Use) -> Iterator[Claim]:
    yield Want(model_key(_user(use.where)), use.at, REFERENCE)


@rules.call("django.apps(.registry)?.apps.get_model")
def _named_model(use: Use) -> Iterator[Claim]:
    if name := (use.call.arg(1, "model_name") or use.call.arg(0)).literal:
        yield Want(model_key(name.rpartition(".")[2]), use.at, REFERENCE)


@rules.call(f"{_MODELS}.(ForeignKey|OneToOneField|ManyToManyField)")
def _related(use: Use) -> Iterator[Claim]:
    to = use.call.arg(0, "to")
    if use.subject.is_class and not to.is_code and to.text != "self":
        yield Want(model_key(_target(to, use.subject)), use.at, REFERENCE)
