"""The environment variables that clap's arguments fall back on."""

from __future__ import annotations

from collections.abc import Iterator

from trimmrog.graph.frameworks.claims import Claim
from trimmrog.graph.frameworks.rules import Rules
from trimmrog.graph.frameworks.settings import setting
from trimmrog.graph.frameworks.use import Use

rules = Rules()


@rules.decorator("(arg|clap|structopt)")
def _argument(use: Use) -> Iterator[Claim]:
    """These attributes are never imported: the `derive` gives them their meaning."""
    call, default = use.call, use.call.arg(None, "default_value", "default_value_t")
    if name := call.arg(None, "env"):
        yield from setting(use.at, name, default)
    elif use.slot and any(flag.written == "env" for flag in call.args):
        yield from setting(use.at, use.slot.name.rpartition(".")[2].upper(), default)
