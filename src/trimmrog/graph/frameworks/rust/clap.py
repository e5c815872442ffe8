"""clap's options, and the environment variables that they fall back on."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator

from trimmrog.graph.frameworks.claims import GAP, Claim
from trimmrog.graph.frameworks.options import option
from trimmrog.graph.frameworks.reading.terms import ABSENT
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


@rules.decorator("(arg|clap|structopt)")
def _derived(use: Use) -> Iterator[Claim]:
    """A bare `short` or `long` is made from the field's name, unless the type renames those."""
    if not use.slot:
        return
    call, name = use.call, use.slot.name.rpartition(".")[2].strip("_").replace("_", "-")
    holders = filter(None, (use.subject, use.subject.outer))
    casings = {each.arg(None, "rename_all").text for it in holders for each in it.decorators}
    if call.arg(None, "name", "id") or casings - {"", "kebab-case", "kebab"}:
        name = GAP
    bare = {flag.written for flag in call.args}
    short = call.arg(None, "short").text or name[:1] * ("short" in bare)
    long = call.arg(None, "long").text or name * ("long" in bare)
    default = call.arg(None, "default_value", "default_value_t")
    yield from option(use.at, (f"-{short}", f"--{long}"), call.arg(None, "help"), default)


@rules.call("clap(.builder)?.Arg.(new|with_name)")
def _built(use: Use) -> Iterator[Claim]:
    told = defaultdict(lambda: ABSENT, {s.word: s.arg(0) for s in use.continued().chain()})
    flags = f"-{told['short'].text}", f"--{told['long'].text}"
    yield from option(use.at, flags, told["help"] or told["long_help"], told["default_value"])
