"""Spring's injection: from each constructor parameter and wired field to the bean that it gets."""

from __future__ import annotations

from collections.abc import Iterator

from trimmrog.graph.application import Place
from trimmrog.graph.frameworks.claims import Claim, Offer, Want
from trimmrog.graph.frameworks.jvm.spring.mappings import REST_CONTROLLER, values
from trimmrog.graph.frameworks.members import constructors, fields, line_of
from trimmrog.graph.frameworks.reading.own import Own, Slot
from trimmrog.graph.frameworks.reading.terms import Term
from trimmrog.graph.frameworks.rules import Rules
from trimmrog.graph.frameworks.use import Use

_SPRING, _EE = "org.springframework", "(javax|jakarta)"
_EVERY = ("List", "Set", "Collection", "Map", "_Array", "Array")
_LAZY = ("Optional", "ObjectProvider", "ObjectFactory", "Provider")

rules = Rules()
_COMPONENTS = (
    rules.package(f"{_SPRING}.stereotype", "Component Service Repository Controller"),
    rules.package(f"{_SPRING}.context.annotation", "Configuration"),
    rules.package(f"{_SPRING}.boot.autoconfigure", "SpringBootApplication"),
    rules.package(f"{_SPRING}.web.bind.annotation", "ControllerAdvice RestControllerAdvice"),
    REST_CONTROLLER,
)
_WIRED = (
    rules.package(f"{_SPRING}.beans.factory.annotation", "Autowired"),
    rules.package(f"{_EE}.inject", "Inject"),
    rules.package(f"{_EE}.annotation", "Resource"),
)
_BEAN = rules.package(f"{_SPRING}.context.annotation", "Bean")
_PRIMARY = rules.package(f"{_SPRING}.context.annotation", "Primary")
_QUALIFIER = "|".join(
    [
        rules.package(f"{_SPRING}.beans.factory.annotation", "Qualifier"),
        rules.package(f"{_EE}.inject", "Named"),
    ]
)
_LOMBOK = rules.package("lombok", "RequiredArgsConstructor AllArgsConstructor")


def _key(type_: Term, *, with_arguments: bool = True) -> str:
    name = type_.id if type(type_) is Own else type_.word
    given = [each.word for each in type_.types if with_arguments]
    return " ".join([name, *given]) if name else ""


def _offers(types: list[Term], holder: Own, names: list[str]) -> Iterator[Claim]:
    """A bean answers to each of its types: alone, by its name, and among all of that type."""
    rank = int(bool(holder.decorator(_PRIMARY)))
    names = names + [each.literal for each in values(holder.decorator(_QUALIFIER))]
    keys = {_key(type_, with_arguments=flag) for type_ in types for flag in (True, False)}
    for key in sorted(keys - {""}):
        yield Offer(f"bean {key}", holder.place, rank)
        yield Offer(f"beans {key}", holder.place)
        yield from (Offer(f"bean {key} named {name}", holder.place) for name in names)


def _types(type_: Term) -> list[Term]:
    lineage = type_.lineage if type(type_) is Own else []
    return [type_, *[cls.at.type(base) for cls in lineage for base in cls.scope.facts.bases]]


def _wants(slot: Slot, at: Place) -> Iterator[Claim]:
    type_, qualifier = slot.type, slot.decorator(_QUALIFIER)
    name = "".join([each.text for each in values(qualifier)])
    name = name or slot.decorator(_WIRED[-1]).arg(None, "name").text
    wanted = "beans" if type_.word in _EVERY and not name else "bean"
    if type_.types and type(type_) is not Own and type_.word in _EVERY + _LAZY:
        type_ = type_.types[-1]
    if type_.word and type_.word != "String" and not slot.decorator("(*.)?Value"):
        yield Want(f"{wanted} {_key(type_)}" + (f" named {name}" if name else ""), at)


def _parameters(use: Use, function: Own) -> list[Claim]:
    return use.each(function.params, lambda each: _wants(each, line_of(function, each)))


def _component(use: Use) -> Iterator[Claim]:
    cls = use.subject
    if not cls.is_class or "interface" in cls.modifiers:
        return
    names = [each.literal for each in values(use.call)] or [cls.word[:1].lower() + cls.word[1:]]
    yield from _offers(_types(cls), cls, names)
    if len(own := constructors(cls)) == 1:
        yield from _parameters(use, own[0])
    if lombok := cls.decorator(_LOMBOK):
        takes_all = lombok.word.startswith("All")
        for slot in fields(cls):
            is_unset = "final" in slot.modifiers and slot.bindings[0].value is None
            yield from _wants(slot, slot.header) if takes_all or is_unset else ()


def _wired(use: Use) -> Iterator[Claim]:
    if use.slot and use.subject.is_class:
        yield from _wants(use.slot, use.slot.header)
    elif not use.slot:
        yield from _parameters(use, use.subject)


for _pattern in _COMPONENTS:
    rules.decorator(_pattern)(_component)
for _pattern in _WIRED:
    rules.decorator(_pattern)(_wired)


@rules.decorator(_BEAN)
def _bean(use: Use) -> Iterator[Claim]:
    method = use.subject
    names = [each.literal for each in values(use.call, "name")] or [method.word]
    yield from _offers(_types(method.returns or method.called()), method, names)
    yield from _parameters(use, method)
