"""Typer's commands and options."""

from __future__ import annotations

from collections.abc import Iterator

from trimmrog.graph.frameworks.claims import SERVED, Claim, Layer, Layers, Mount, Route
from trimmrog.graph.frameworks.options import option
from trimmrog.graph.frameworks.reading.own import Own
from trimmrog.graph.frameworks.reading.terms import ABSENT, Term
from trimmrog.graph.frameworks.rules import Rules
from trimmrog.graph.frameworks.use import Use

APP = "typer app"

rules = Rules()
rules.kind(APP, "typer(.main)?.Typer")


def _layers(app: Term) -> Layers:
    return (Layer(app.origin().id, is_app=True),)


def _name(function: Term) -> str:
    return function.word.lower().replace("_", "-")


@rules.decorator(f"{APP}.command")
def _command(use: Use) -> Iterator[Claim]:
    name = use.call.arg(0, "name").text or _name(use.subject)
    yield Route("command", _layers(use.call.receiver), "", name, use.at, use.subject.place)
    yield from _options(use.subject)


@rules.call(f"{APP}.add_typer")
def _add(use: Use) -> Iterator[Claim]:
    call, child = use.call, use.call.arg(0, "typer_instance").origin()
    name = call.arg(None, "name") or child.arg(None, "name")
    yield Mount(child.id, _layers(call.receiver), name.text, use.at)


@rules.call("typer.run")
def _run(use: Use) -> Iterator[Claim]:
    if (function := use.call.arg(0, "function")).is_code:
        yield Route("command", SERVED, "", _name(function), use.at, function.place)
        yield from _options(function) if type(function) is Own else ()


@rules.decorator(f"{APP}.callback")
def _callback(use: Use) -> Iterator[Claim]:
    return _options(use.subject)


def _options(function: Own) -> Iterator[Claim]:
    """As a parameter's default, `Option` takes the value first. In `Annotated`, it has none."""
    at = function.at
    outside = at.inside(function.scope.parent or function.scope)
    for param in function.scope.facts.params:
        marks = [(at.value(each), False) for each in param.decorators]
        for mark, has_default in (*marks, (outside.value(param.default), True)):
            if mark.fits("typer(.params)?.Option"):
                named = [each.text for each in mark.args[int(has_default) :]]
                flags = [flag.strip() for each in named for flag in each.split("/")]
                flags = flags or ["--" + param.name.lower().replace("_", "-")]
                default = mark.arg(0, "default") if has_default else ABSENT
                place = mark.place or function.header
                yield from option(place, flags, mark.arg(None, "help"), default)
