"""The keys of Spring's configuration that the code reads."""

from __future__ import annotations

from collections.abc import Iterator

from trimmrog.graph.frameworks.claims import GAP, Claim, Setting
from trimmrog.graph.frameworks.inflection import snake
from trimmrog.graph.frameworks.jvm.spring.mappings import values
from trimmrog.graph.frameworks.jvm.urls import PLACEHOLDER
from trimmrog.graph.frameworks.members import class_of, fields
from trimmrog.graph.frameworks.reading.own import Own
from trimmrog.graph.frameworks.rules import Rules
from trimmrog.graph.frameworks.settings import setting
from trimmrog.graph.frameworks.use import Use

_SPRING = "org.springframework"

rules = Rules()
_ENVIRONMENT = rules.package(f"{_SPRING}.core.env", "Environment ConfigurableEnvironment")


@rules.decorator(rules.package(f"{_SPRING}.beans.factory.annotation", "Value"))
def _value(use: Use) -> Iterator[Claim]:
    for found in PLACEHOLDER.finditer("".join([each.text for each in values(use.call)])):
        if GAP not in found[0]:
            yield Setting("config", found[1], use.at, found[2])


@rules.call(f"{_ENVIRONMENT}.(getProperty|getRequiredProperty|containsProperty)")
def _property(use: Use) -> Iterator[Claim]:
    default = use.call.arg(-1) if len(use.call.args) > 1 else use.fallback
    yield from setting(use.at, use.call.arg(0), default, "config")


@rules.decorator(rules.package(f"{_SPRING}.boot.context.properties", "ConfigurationProperties"))
def _bound(use: Use) -> Iterator[Claim]:
    prefix = "".join([each.text for each in values(use.call, "prefix")])
    if cls := class_of(use.subject.returns or use.subject):
        yield from _keys(cls, prefix, ())
    else:
        yield from setting(use.at, prefix, kind="config")


def _keys(cls: Own, prefix: str, inside: tuple[str, ...]) -> Iterator[Claim]:
    for slot in (slot for holder in cls.lineage for slot in fields(holder)):
        key = f"{prefix}.{snake(slot.name).replace('_', '-')}".lstrip(".")
        part = class_of(slot.type)
        if part and "enum" not in part.modifiers and part.id not in inside:
            yield from _keys(part, key, (*inside, part.id))
        else:
            with cls.at.ask.following(False):
                default = slot.owner.at.ask.home(slot.bindings[0], slot.owner.at)
                yield from setting(
                    slot.header, key, default.value(slot.bindings[0].value), "config"
                )
