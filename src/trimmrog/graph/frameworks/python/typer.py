"""Typer's commands."""

from __future__ import annotations

from collections.abc import Iterator

from trimmrog.graph.frameworks.claims import SERVED, Claim, Layer, Layers, Mount, Route
from trimmrog.graph.frameworks.reading.terms import Term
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


@rules.call(f"{APP}.add_typer")
def _add(use: Use) -> Iterator[Claim]:
    call, child = use.call, use.call.arg(0, "typer_instance").origin()
    name = call.arg(None, "name") or child.arg(None, "name")
    yield Mount(child.id, _layers(call.receiver), name.text, use.at)


@rules.call("typer.run")
def _run(use: Use) -> Iterator[Claim]:
    if (function := use.call.arg(0, "function")).is_code:
        yield Route("command", SERVED, "", _name(function), use.at, function.place)
