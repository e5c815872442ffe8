"""pydantic's classes of settings, each of whose fields is read from the environment."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from trimmrog.graph.facts import Call
from trimmrog.graph.frameworks.claims import Claim
from trimmrog.graph.frameworks.python.names import declared_slots
from trimmrog.graph.frameworks.reading.own import Own, Slot
from trimmrog.graph.frameworks.reading.terms import ABSENT, Term
from trimmrog.graph.frameworks.rules import Rules
from trimmrog.graph.frameworks.settings import setting
from trimmrog.graph.frameworks.use import Use

_FIELD = "pydantic(.v1)?(.fields)?.Field"

rules = Rules()


@rules.subclass(r"pydantic(_settings)?(.\w+)?.BaseSettings")
def _settings(use: Use) -> Iterator[Claim]:
    cls = use.subject
    older, options = cls.own("Config"), cls.own("model_config")
    prefix = options.pairs.get("env_prefix") or (
        older.own("env_prefix") if type(older) is Own else ABSENT
    )
    slots = [slot for slot in declared_slots(cls) if slot.bindings[0].type]
    yield from use.each(slots, partial(_variable, prefix.text))


def _variable(prefix: str, slot: Slot) -> Iterator[Claim]:
    if (
        slot.name.startswith("_")
        or slot.name == "model_config"
        or slot.decorator("typing.ClassVar")
    ):
        return
    written, at = slot.bindings[0].value, slot.owner.at
    field = at.ask.uncalled(written, at) if type(written) is Call else slot.decorator(_FIELD)
    alias = field.arg(None, "validation_alias", "alias", "env") if field.fits(_FIELD) else ABSENT
    for name in [each.text for each in alias.args or alias.items] or [prefix + slot.name]:
        yield from setting(slot.header, name.upper(), at.value(written))


@rules.means(_FIELD)
def _default(call: Term) -> Term | None:
    return call.arg(0, "default") or None
