"""commander."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterator

from trimmrog.graph.facts import (
    TOP,
)
from trimmrog.graph.frameworks.claims import (
    Claim,
    Layer,
    Layers,
    Mount,
)
from trimmrog.graph.frameworks.javascript import code
from trimmrog.graph.frameworks.options import option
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

COMMAND = "commander command"
_MODULE = "(commander|@commander-js/extra-typings)"
_OTHERS = "opts|parse|parseAsync|args|commands|getOptionValue|optsWithGlobals"

rules = Rules()
rules.kind(COMMAND, rf"{_MODULE}(.(Command|program|createCommand))?|{COMMAND}.(?!({_OTHERS})$)\w+")


def _layers(use: Use, command: Term) -> Layers:
    """`command` with a description names a program of its own, and gives its parent back."""
    steps = command.chain()
    made = [step for step in steps if step.made and not step.name.startswith(COMMAND)]
    root = made[0] if made else next((step for step in steps if type(step) is Own), steps[0])
    id = root.id if root.id != root.name else "commander"
    layers = [Layer(id, root.arg(0).text or _name(use, root, id), is_app=True)]
    for step in steps:
        if step.word == "command" and not code.is_text(step.arg(1)):
            layers.append(Layer(step.id, step.arg(0).text.partition(" ")[0]))
    return tuple(layers)


def _name(use: Use, root: Term, id: str) -> str:
    """What `name` is told, in the file that makes the command."""

    def told(inner: Use) -> Iterator[str]:
        steps = inner.call.chain()
        is_its = any(step.id == root.id for step in steps) and inner.call.fits(
            f"{COMMAND}.name|{_MODULE}.name"
        )
        if is_its and all(step.word != "command" for step in steps):
            yield inner.call.arg(0).literal

    home = root.made.at if root.made else use.where
    file = Own(home.scope.file.scope(TOP), home)
    return next(filter(None, code.each_call(use, file, "name", told)), "")


@rules.call(f"({COMMAND}|{_MODULE}).action")
def _action(use: Use) -> Iterator[Claim]:
    on = _layers(use, use.call.receiver)
    name = "" if any(layer.prefix for layer in on) else posixpath.basename(use.path)
    yield from routes(use, on, [""], name, use.call.arg(0), kind="command")


@rules.call(f"({COMMAND}|{_MODULE}).addCommand")
def _add(use: Use) -> Iterator[Claim]:
    if (child := use.call.arg(0)).kind == COMMAND:
        yield Mount(_layers(use, child)[0].id, _layers(use, use.call.receiver), "", use.at)


@rules.call(f"({COMMAND}|{_MODULE}).(option|requiredOption)")
def _option(use: Use) -> Iterator[Claim]:
    call = use.call
    yield from option(use.at, _flags(call), call.arg(1), call.arg(3) or call.arg(2))


@rules.call(f"{_MODULE}.Option")
def _made_option(use: Use) -> Iterator[Claim]:
    defaults = [step.arg(0) for step in use.continued().chain() if step.word == "default"]
    yield from option(use.at, _flags(use.call), use.call.arg(1), next(iter(defaults), ABSENT))


def _flags(call: Term) -> list[str]:
    return re.split(r"[\s,|]+", call.arg(0).text)
