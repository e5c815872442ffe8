"""The options of the standard library's flag, and of pflag, which cobra uses."""

from __future__ import annotations

from collections.abc import Iterator

from trimmrog.graph.frameworks.claims import Claim
from trimmrog.graph.frameworks.options import option
from trimmrog.graph.frameworks.reading.terms import ABSENT
from trimmrog.graph.frameworks.rules import Rules
from trimmrog.graph.frameworks.use import Use

FLAGS, PFLAGS = "go flag set", "pflag set"
_PFLAG = "github.com/spf13/pflag"
_SET = "(NewFlagSet|FlagSet|CommandLine)"
_TYPES = """Bool String Int Int8 Int16 Int32 Int64 Uint Uint8 Uint16 Uint32 Uint64 Float32 Float64
Duration IP Count StringSlice StringArray IntSlice StringToString"""
_TYPED = [kind + form for kind in _TYPES.split() for form in ("", "P", "Var", "VarP")]
_DEFINING = "|".join([*_TYPED, "Var", "VarP", "TextVar", "Func", "BoolFunc"])

rules = Rules()
rules.kind(FLAGS, f"flag.{_SET}")
rules.kind(PFLAGS, f"{_PFLAG}.{_SET}|github.com/spf13/cobra.Command.(Persistent|Local)?Flags")


@rules.call(f"(flag|{FLAGS}|{_PFLAG}|{PFLAGS}).({_DEFINING})")
def _option(use: Use) -> Iterator[Claim]:
    """The arguments are: [variable,] name, [shorthand,] [default,] usage."""
    call = use.call
    given = call.args[int("Var" in call.word) :]
    given = given[:-1] if call.word.endswith("Func") else given
    if len(given) < 2:
        return
    name, *between, usage = given
    flags = [("-" if call.fits(f"(flag|{FLAGS}).*") else "--") + name.text]
    if between and call.word.endswith("P") and call.word != "IP":
        flags.insert(0, f"-{between.pop(0).text}")
    yield from option(use.at, flags, usage, between[0] if between else ABSENT)
