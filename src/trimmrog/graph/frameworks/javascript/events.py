"""Node's `EventEmitter`, and the packages that copy it."""

from __future__ import annotations

from collections.abc import Iterator

from trimmrog.graph.frameworks.claims import (
    BY_NAME,
    SERVED,
    Claim,
    Request,
)
from trimmrog.graph.frameworks.reading.own import Own
from trimmrog.graph.frameworks.reading.terms import (
    ABSENT,
    Term,
)
from trimmrog.graph.frameworks.routers import (
    routes,
)
from trimmrog.graph.frameworks.rules import Rules
from trimmrog.graph.frameworks.use import Use

EMITTER = "event emitter"

rules = Rules()
rules.kind(EMITTER, "((node:)?events|eventemitter[23])(.(default|EventEmitter))?")
rules.kind(EMITTER, f"{EMITTER}.(on|once|addListener|setMaxListeners)")


def _emitter(call: Term) -> tuple[str, list[str]]:
    """The emitter or its class, and the project's classes that this inherits from."""
    steps = reversed(call.receiver.chain())
    found = next((s for s in steps if type(s) is Own or not s.name.startswith(EMITTER)), ABSENT)
    if type(found) is Own:
        own, *bases = [each.id for each in found.lineage] or [found.id]
        return own, bases
    return found.id, []


@rules.call(f"{EMITTER}.(on|once|addListener|prependListener|prependOnceListener)")
def _listen(use: Use) -> Iterator[Claim]:
    (own, bases), event = _emitter(use.call), use.call.arg(0)
    if name := event.literal:
        names = [f"{name} on {own}", *[f"{name} below {base}" for base in bases]]
        yield from routes(use, SERVED, [""], event, use.call.arg(1), names=names, kind="listener")


@rules.call(f"{EMITTER}.emit")
def _emit(use: Use) -> Iterator[Claim]:
    """It reaches the listeners of the classes above and below its own, but not of those beside."""
    (own, bases), (name, via) = _emitter(use.call), use.call.arg(0).spelled(as_url=False)
    for whose in (f"below {own}", *[f"on {each}" for each in (own, *bases)]) if own else ():
        yield Request("listener", "", f"{BY_NAME}{name} {whose}", via or use.at)
