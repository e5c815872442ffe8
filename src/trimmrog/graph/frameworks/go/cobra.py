"""cobra. Each command is a router too, with its word for a prefix."""

from __future__ import annotations

from collections.abc import Iterator

from trimmrog.graph.frameworks.claims import GAP, Claim, Layer, Layers, Mount, Route
from trimmrog.graph.frameworks.go.handlers import unwrapped
from trimmrog.graph.frameworks.reading.terms import Term
from trimmrog.graph.frameworks.rules import Rules
from trimmrog.graph.frameworks.use import Use

COMMAND = "github.com/spf13/cobra.Command"

rules = Rules()


def _layers(command: Term) -> Layers:
    usage = command.arg(None, "Use").text if command.made else GAP
    return (Layer(command.id, usage.strip().partition(" ")[0], is_app=bool(command.made)),)


def _run(use: Use, command: Term, function: Term | None) -> Iterator[Claim]:
    if function and command.made:
        handler, note = unwrapped(function), command.arg(None, "Short").literal
        yield Route("command", _layers(command), "", "", use.at, handler.place, note=note)


@rules.read(COMMAND)
def _literal(use: Use) -> Iterator[Claim]:
    if command := use.call.put:
        yield from _run(use, command, command.arg(None, "RunE", "Run"))


@rules.read(f"{COMMAND}.(Run|RunE)")
def _assigned(use: Use) -> Iterator[Claim]:
    yield from _run(use, use.call.receiver.origin(), use.call.put)


@rules.call(f"{COMMAND}.AddCommand")
def _add(use: Use) -> Iterator[Claim]:
    on = _layers(use.call.receiver.origin())

    def mount(at: int) -> Iterator[Claim]:
        if (child := use.call.arg(at).origin()).made:
            yield Mount(child.id, on, "", use.at)

    yield from use.each(range(len(use.call.args)), mount)
