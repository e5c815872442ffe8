"""The classes whose fields are the parameters that make one, as with a dataclass."""

from __future__ import annotations

from msgspec.structs import replace

from trimmrog.graph.facts import Call, Either, Param, Passed, Text, keyword_name, last_name
from trimmrog.graph.resolve.evaluator import Evaluator
from trimmrog.graph.resolve.values import Scope
from trimmrog.graph.verify import owners
from trimmrog.graph.verify.spelling import plain_name

_FIELD_MAKERS = frozenset({"field", "Field", "ib"})
_DEFAULTS = frozenset({"default", "default_factory", "factory"})
_RENAMING = frozenset({"alias", "validation_alias"})


def _makers(r: Evaluator, cls: Scope) -> list[str]:
    """A decorator makes a record of one class, and a base of all below it."""
    written = [base for each in owners.family_of(r, cls) for base in each.facts.bases]
    names = map(plain_name, (*cls.facts.decorators, *written))
    return [name for name in names if name in (cls.file.language.leeway.records or ())]


def is_record(r: Evaluator, cls: Scope) -> bool:
    return bool(_makers(r, cls))


def fields_of(r: Evaluator, cls: Scope) -> list[Param] | None:
    """Those of its bases come first. None if they are not all known."""
    family = owners.family_of(r, cls)
    if owners.outside_base(r, family) or _says(cls, "init", "false"):
        return None
    is_strict = all((cls.file.language.leeway.records or {})[name] for name in _makers(r, cls))
    found: dict[str, Param] = {}
    for each in reversed(family):
        if is_strict and not is_record(r, each):
            continue
        by_name = not is_strict or _says(each, "kw_only", "true")
        adorned = _adorned(each)
        if not is_strict and any(name.startswith(("model_", "root_")) for name in adorned):
            return None  # A validator of the whole may fill in any field.
        for field in each.facts.fields:
            if last_name(field.type) == "KW_ONLY":
                by_name = True
            elif param := _parameter(field, by_name, is_strict, "default" in adorned):
                found[field.name] = param
            else:
                found.pop(field.name, None)
    if any(name.startswith("_") for name in found):  # Some libraries drop the mark, or the field.
        is_strict = False
        found = {n: replace(p, optional=p.optional or n[0] == "_") for n, p in found.items()}
    others = [] if is_strict else [Param("", optional=True, passed=Passed.OTHER_KEYWORDS)]
    return [*found.values(), *others]


def _adorned(cls: Scope) -> set[str]:
    """The decorators of a class's methods, and the settings that may rename all its fields."""
    methods = (each for each in cls.file.facts.values() if each.parent == cls.key)
    found = {plain_name(mark) for method in methods for mark in method.decorators}
    settings = [cls.facts.names.get("model_config"), cls.file.facts.get(f"{cls.key}.Config")]
    return found | ({"model_config"} if "alias" in repr(settings) else set())


def _parameter(field: Param, by_name: bool, is_strict: bool, any_default: bool) -> Param | None:
    optional = field.optional or (not is_strict and type(field.type) is Either)
    for made in (field.default, *field.decorators):
        if type(made) is Call and last_name(made.callee) in _FIELD_MAKERS:
            if _given(made, "init") == "false":
                return None
            by_name = _given(made, "kw_only") == "true" or by_name
            has_default = len(made.args) > len(made.keywords) and made.args[0] is not None
            has_default |= made.spread or not (_DEFAULTS | _RENAMING).isdisjoint(made.keywords)
            optional = has_default or any_default or (optional and made is not field.default)
    return Param(field.name, None, optional, passed=Passed.BY_KEYWORD if by_name else Passed.ANYHOW)


def _says(cls: Scope, option: str, value: str) -> bool:
    """In a decorator's arguments, or in the class's header."""
    header = (binding.value for binding in cls.facts.names.get(keyword_name(option), ()))
    return any(type(each) is Text and each.text == value for each in header) or any(
        type(each) is Call and _given(each, option) == value for each in cls.facts.decorators
    )


def _given(call: Call, keyword: str) -> str:
    value = dict(zip(reversed(call.keywords), reversed(call.args), strict=False)).get(keyword)
    return value.text if type(value) is Text else ""
