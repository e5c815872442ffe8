"""The subcommands and options of argparse."""

from __future__ import annotations

from collections.abc import Iterator

from trimmrog.graph.facts import Call, last_name
from trimmrog.graph.frameworks.claims import SERVED, Claim, Route
from trimmrog.graph.frameworks.options import option
from trimmrog.graph.frameworks.rules import Rules
from trimmrog.graph.frameworks.use import Use

PARSER, CHOICES = "argparse parser", "argparse subparsers"
GROUP = "argparse group"

rules = Rules(marks="add_parser add_argument")
rules.kind(GROUP, f"({PARSER}|{GROUP}).add_(argument|mutually_exclusive)_group")
rules.kind(PARSER, f"argparse.ArgumentParser|{CHOICES}.add_parser")
rules.kind(CHOICES, f"argparse._SubParsersAction|{PARSER}.add_subparsers")


@rules.call(f"{CHOICES}.add_parser")
def _command(use: Use) -> Iterator[Claim]:
    """Its handler is the function that `set_defaults` is given, under whatever name."""
    steps = [step for step in use.call.chain() if step.word == "add_parser"]
    names = [step.arg(0, "name").spelled(as_url=False) for step in steps]
    sites = use.where.ask.places.sites(use.where.scope)
    wanted = ("set_defaults", "add_subparsers")
    written = [s.use for s in sites if type(s.use) is Call and last_name(s.use.callee) in wanted]
    calls = [use.where.ask.uncalled(each, use.where) for each in written]
    calls = [call for call in calls if call.receiver.id == use.call.id]
    given = [v for call in calls if call.word == "set_defaults" for v in call.pairs.values()]
    handler = next((each.place for each in given if each.is_code), None)
    if handler or not any(call.word == "add_subparsers" for call in calls):
        name, at = " ".join([text for text, _ in names]), names[-1][1] or use.at
        yield Route("command", SERVED, "", name, at, handler)


@rules.call(f"({PARSER}|{GROUP}).add_argument")
def _option(use: Use) -> Iterator[Claim]:
    call = use.call
    flags = [each.text for each in call.args]
    yield from option(use.at, flags, call.arg(None, "help"), call.arg(None, "default"))
