"""Environment variables, as they are when the program runs or is compiled."""

from __future__ import annotations

from collections.abc import Iterator

from trimmrog.graph.frameworks.claims import Claim
from trimmrog.graph.frameworks.reading.own import Own
from trimmrog.graph.frameworks.reading.terms import ABSENT
from trimmrog.graph.frameworks.rules import Rules
from trimmrog.graph.frameworks.settings import setting
from trimmrog.graph.frameworks.use import Use

rules = Rules()


@rules.call("(std.env|dotenv|dotenvy).(var|var_os)")
@rules.call("(env!|option_env!)")
def _read(use: Use) -> Iterator[Claim]:
    """What Cargo tells every crate is no setting."""
    steps = [step for step in use.continued().chain() if step.made][1:2]
    default = next((s.arg(0) for s in steps if s.word in ("unwrap_or", "unwrap_or_else")), ABSENT)
    if not use.call.arg(0).text.startswith(("CARGO_", "OUT_DIR")):
        given = default.called() if type(default) is Own else default
        yield from setting(use.at, use.call.arg(0), given)
