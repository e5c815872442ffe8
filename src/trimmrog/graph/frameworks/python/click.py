"""The commands and options of click, and of Flask, which uses it."""

from __future__ import annotations

import re
from collections.abc import Iterator

from trimmrog.graph.frameworks.claims import GAP, Claim, Layer, Layers, Mount, Route
from trimmrog.graph.frameworks.options import option
from trimmrog.graph.frameworks.python.flask import APP, BLUEPRINT
from trimmrog.graph.frameworks.reading.own import Own
from trimmrog.graph.frameworks.reading.terms import ABSENT, Term
from trimmrog.graph.frameworks.rules import Rules
from trimmrog.graph.frameworks.use import Use

GROUP = "click group"
_CLICK = "(click|rich_click|asyncclick|cloup)(.decorators|.core)?"
_CLI = f"({APP}|{BLUEPRINT}).cli"
_ENDING = re.compile(r"-(?:command|cmd|group|grp)$")

rules = Rules()
rules.kind(GROUP, f"{_CLICK}.[Gg]roup|{GROUP}.group|flask.cli.(App|Flask)Group|{_CLI}(.group)?")


def _maker(command: Term) -> Term:
    """The decorator that makes a function a command or a group, or else the group's constructor."""
    is_function = type(command) is Own and command.is_function
    found = (
        command.decorator(f"({_CLICK}|{GROUP}).(command|group)") if type(command) is Own else ABSENT
    )
    return found if is_function else command


def _name(command: Term) -> str:
    maker = _maker(command)
    derived = "" if maker is command else _ENDING.sub("", command.word.lower().replace("_", "-"))
    return maker.arg(0, "name").text or derived


def _layers(group: Term) -> Layers:
    """A group that is added to no other is the program, whose name the code does not tell."""
    if not group.fits(_CLI):
        return (Layer(group.origin().id, is_app=True),)
    owner = group.receiver.origin()
    name = owner.arg(None, "cli_group") or owner.arg(0, "name") if owner.fits(BLUEPRINT) else ABSENT
    is_merged = (
        owner.made and "cli_group" in owner.made.call.keywords and not owner.option("cli_group")
    )
    return (Layer("", "flask" if is_merged else f"flask {name.text}".strip(), is_app=True),)


@rules.decorator(f"({_CLICK}|{GROUP}).(command|group)")
def _command(use: Use) -> Iterator[Claim]:
    call, function = use.call, use.subject
    name, is_root = _name(function), call.fits(f"{_CLICK}.(command|group)")
    if not is_root:
        yield Mount(function.id, _layers(call.receiver), name, use.at, replaces=True)
    if call.word == "command" or call.arg(None, "invoke_without_command").text == "true":
        on = (Layer(function.id, name, is_app=True),)
        yield Route("command", on, "", "", use.at, function.place)


@rules.call(f"{GROUP}.add_command")
def _add(use: Use) -> Iterator[Claim]:
    call, child = use.call, use.call.arg(0, "cmd")
    name = call.arg(1, "name").text or _name(child) or GAP
    yield Mount(child.id, _layers(call.receiver), name, use.at, replaces=True)


@rules.call(f"{_CLICK}.option")
def _option(use: Use) -> Iterator[Claim]:
    call = use.call
    flags = [flag.strip() for each in call.args for flag in each.text.split("/")]
    yield from option(use.at, flags, call.arg(None, "help"), call.arg(None, "default"))
