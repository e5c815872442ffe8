"""Environment variables that a library reads into a struct, by the tags of its fields."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

from trimmrog.graph.facts import Binds
from trimmrog.graph.frameworks.claims import GAP, Claim, Setting
from trimmrog.graph.frameworks.go.handlers import VERSION
from trimmrog.graph.frameworks.inflection import snake
from trimmrog.graph.frameworks.reading.own import Own, Slot
from trimmrog.graph.frameworks.reading.terms import Term
from trimmrog.graph.frameworks.rules import Rules
from trimmrog.graph.frameworks.use import Use

CAARLOS = f"github.com/caarlos0/env{VERSION}"
SETHVARGO = "github.com/sethvargo/go-envconfig"
KELSEY = "github.com/kelseyhightower/envconfig"
MAX_NESTING = 6
_TAG = re.compile(r'(\w+):\\?"([^"]*?)\\?"')
_DECODERS = ("UnmarshalText", "UnmarshalBinary", "EnvDecode", "Decode", "Set")

rules = Rules()


class _Field(NamedTuple):
    name: str
    """Of its variable. Empty if it has none."""
    default: str | None
    prefix: str
    """What it adds to the names of a struct's fields."""


_Reader = Callable[[str, dict[str, str]], _Field]


@rules.call(f"{CAARLOS}.(Parse|ParseWithOptions|ParseAs|ParseAsWithOptions)")
def _caarlos(use: Use) -> Iterator[Claim]:
    call = use.call
    is_generic = call.word.startswith("ParseAs")
    options = call.arg(0 if is_generic else 1)
    prefix = options.arg(None, "Prefix").text if _is_literal(options) else GAP * bool(options)
    key = options.arg(None, "TagName").text or "env"

    def read(_: str, tags: dict[str, str]) -> _Field:
        name = tags.get(key, "").partition(",")[0]
        return _Field(name, tags.get("envDefault"), tags.get("envPrefix", ""))

    for target in call.types[:1] if is_generic else [call.arg(0)]:
        yield from _settings(target, prefix, read)


@rules.call(f"{SETHVARGO}.(Process|MustProcess|ProcessWith)")
def _sethvargo(use: Use) -> Iterator[Claim]:
    call = use.call
    target = call.arg(1)
    prefix: str | None = ""
    if call.word == "ProcessWith":
        lookuper = call.arg(2) or target.arg(None, "Lookuper")
        target = target.arg(None, "Target") or target
        prefix = _looked_up(lookuper) if lookuper else ""

    def read(_: str, tags: dict[str, str]) -> _Field:
        before, has_default, default = tags.get("env", "").partition("default=")
        name, *options = map(str.strip, before.split(","))
        inner = next((o.removeprefix("prefix=") for o in options if o.startswith("prefix=")), "")
        return _Field(name, default if has_default else None, inner)

    if prefix is not None:
        yield from _settings(target, prefix, read)


def _looked_up(lookuper: Term) -> str | None:
    """The prefix under which it asks the environment, or None if it never does."""
    if lookuper.fits(f"{SETHVARGO}.OsLookuper"):
        return ""
    if lookuper.fits(f"{SETHVARGO}.MapLookuper"):
        return None
    if lookuper.fits(f"{SETHVARGO}.PrefixLookuper"):
        inner = _looked_up(lookuper.arg(1))
        return None if inner is None else inner + lookuper.arg(0).text
    if lookuper.fits(f"{SETHVARGO}.MultiLookuper"):
        return next((p for p in map(_looked_up, lookuper.args) if p is not None), None)
    return GAP


@rules.call(f"{KELSEY}.(Process|MustProcess)")
def _kelsey(use: Use) -> Iterator[Claim]:
    def read(field: str, tags: dict[str, str]) -> _Field:
        if tags.get("ignored") == "true":
            return _Field("-", None, "")
        own = snake(field) if tags.get("split_words") == "true" else field
        name = (tags.get("envconfig") or own).upper()
        return _Field(name, tags.get("default"), f"{name}_")

    prefix = use.call.arg(0).text.upper()
    yield from _settings(use.call.arg(1), prefix and f"{prefix}_", read)


def _is_literal(term: Term) -> bool:
    return term.made is not None and term.made.call.callee is None


def _settings(struct: Term, prefix: str, read: _Reader, depth: int = 0) -> Iterator[Setting]:
    for slot in _fields(struct) if depth < MAX_NESTING else ():
        field = read(slot.name, dict(_TAG.findall("".join(d.text for d in slot.decorators))))
        inner = slot.type
        if field.name == "-":
            continue
        if _fields(inner) and not any(inner.get(name).is_code for name in _DECODERS):
            yield from _settings(inner, prefix + field.prefix, read, depth + 1)
        elif field.name:
            name = (prefix + field.name).replace(GAP, "{?}")
            yield Setting("environment", name, slot.header, field.default)


def _fields(struct: Term) -> list[Slot]:
    """The exported ones, with those of the structs that it embeds."""
    return [
        slot
        for slot in (struct.all_slots if type(struct) is Own and struct.is_class else ())
        if slot.bindings[0].kind is Binds.VARIABLE and slot.bindings[0].symbol
        if slot.name[0].isupper()
    ]
