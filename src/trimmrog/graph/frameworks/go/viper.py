"""viper."""

from __future__ import annotations

from collections.abc import Iterator

from trimmrog.graph.frameworks.claims import Claim
from trimmrog.graph.frameworks.rules import Rules
from trimmrog.graph.frameworks.settings import setting
from trimmrog.graph.frameworks.use import Use

VIPER = "github.com/spf13/viper"
_TYPES = """String Bool Int Int32 Int64 Uint Uint8 Uint16 Uint32 Uint64 Float64 Duration Time
    IntSlice StringSlice StringMap StringMapString StringMapStringSlice SizeInBytes"""
_GETTERS = "|".join(f"Get{name}" for name in ("", *_TYPES.split()))

rules = Rules()
rules.kind(VIPER, f"{VIPER}.(Viper|New|NewWithOptions|GetViper)")


@rules.call(f"{VIPER}.({_GETTERS}|IsSet|UnmarshalKey)")
def _read(use: Use) -> Iterator[Claim]:
    yield from setting(use.at, use.call.arg(0), kind="config")


@rules.call(f"{VIPER}.SetDefault")
def _default(use: Use) -> Iterator[Claim]:
    yield from setting(use.at, use.call.arg(0), use.call.arg(1), "config")


@rules.call(f"{VIPER}.(BindEnv|MustBindEnv)")
def _bound(use: Use) -> Iterator[Claim]:
    for name in use.call.args[1:]:
        yield from setting(use.at, name)
