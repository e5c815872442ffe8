"""What Python's names lead to: variables as they are declared, and code that a string names."""

from __future__ import annotations

from collections.abc import Sequence

from trimmrog.graph.facts import Binds, Expr, Imported, Member, Name
from trimmrog.graph.facts.language import folders_above, joined
from trimmrog.graph.frameworks.claims import GAP
from trimmrog.graph.frameworks.reading.own import Own, Slot
from trimmrog.graph.frameworks.reading.terms import ABSENT, At, Term
from trimmrog.graph.frameworks.use import Use
from trimmrog.graph.resolve.reads import name_key
from trimmrog.graph.resolve.values import Named, Role

MAX_IMPORTS = 8
"""Modules that hand a name on."""


def slot_of(expr: Expr | None, at: At) -> Slot | None:
    """The variable that is named, with all the bindings that may reach this use."""
    r, slot = at.ask.r, None
    for _ in range(MAX_IMPORTS):
        flow: Sequence[int] = ()
        if type(expr) is Name and expr.flow:
            scope, name, flow = at.scope, expr.id, expr.flow
        elif not isinstance(expr, Name | Member | Imported):
            break
        elif found := _declared(expr, at):
            scope, name = found.scope, found.key.partition("<")[0]
        else:
            break
        r.reads.append(name_key(scope.header, name))
        bindings = [
            b for n, b in enumerate(scope.facts.names.get(name, ())) if n in flow or not flow
        ]
        if not bindings:
            break
        slot = Slot(name, Own(scope, at), bindings)
        if bindings[-1].kind is not Binds.IMPORT:
            return slot
        expr, at = bindings[-1].value, slot.owner.at
    return None


def _declared(expr: Expr, at: At) -> Named | None:
    """An alias of a type is a symbol, and no place for a value."""
    found = (at.ask.r.evaluate(expr, at.scope, role) for role in (Role.PLACE, Role.SYMBOL))
    return next((each for each in found if type(each) is Named), None)


def as_held(call: Term) -> Term:
    """A constructor's call as the variable that it is assigned to, by which others know it."""
    if call.made:
        made, at = call.made
        for name, bindings in at.scope.facts.names.items():
            for binding in (each for each in bindings if each.value == made):
                return at.ask.bound(name, [binding], at)
    return call


def by_name(use: Use, dotted: str) -> Own | None:
    """The project's function or class that `shop.orders.pay` or `shop.orders:pay` names."""
    module, _, name = dotted.replace(":", ".").rpartition(".")
    found = use.imported(module, name) if module and GAP not in dotted else ABSENT
    return found if type(found) is Own and found.is_code else None


def dotted_name(use: Use, code: Own) -> str:
    """The name of a function's module from its outermost package on, and its own."""
    path = code.place.path
    root = next(
        (f for f in folders_above(path) if not use.project.exists(joined(f, "__init__.py"))), ""
    )
    module = path.removeprefix(root).removesuffix(".py").removesuffix("/__init__")
    return f"{module.strip('/').replace('/', '.')}.{code.word}"


def method_named(cls: Own, *names: str) -> Own | None:
    """The first of these methods that the project gives a class."""
    slots = filter(None, map(cls.slot, names))
    return next((slot.functions[-1] for slot in slots if slot.functions), None)


def declared_slots(cls: Own) -> list[Slot]:
    """What the bodies of a class and of its bases bind, without what their methods assign."""
    found = {
        slot.name: Slot(slot.name, holder, written[-1:])
        for holder in reversed(cls.lineage)
        for slot in holder.slots
        if (written := [binding for binding in slot.bindings if binding.home is None])
    }
    return list(found.values())


def schedule_of(when: Term) -> str:
    """A job's, in the words of the code."""
    if when.literal:
        return f"every {when.literal} s"
    given = [each.text for each in when.args] + [f"{k}={v.text}" for k, v in when.pairs.items()]
    return f"{when.word}({', '.join(given)})".replace(GAP, "…") if when.made else "scheduled"
