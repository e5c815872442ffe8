"""Rake's tasks, as commands."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from trimmrog.graph.frameworks.claims import BY_NAME, SERVED, Claim, Request, Route
from trimmrog.graph.frameworks.reading.own import Own
from trimmrog.graph.frameworks.ruby.dsl import Statement, statements
from trimmrog.graph.frameworks.rules import Rules
from trimmrog.graph.frameworks.use import Use

rules = Rules(marks="Rake")


@rules.file(r"[Rr]akefile|[^/]*\.rake")
def _file(use: Use) -> list[Claim]:
    return _tasks(use, use.file, "")


def _tasks(use: Use, holder: Own | None, prefix: str) -> list[Claim]:
    calls = [each for each in statements(holder) if each.is_bare or each.block]
    return use.each(zip([None, *calls], calls, strict=False), partial(_task, use, prefix))


def _task(use: Use, prefix: str, pair: tuple[Statement | None, Statement]) -> Iterator[Claim]:
    before, call = pair
    if call.word not in ("task", "multitask") or not call.is_bare:
        inner = f"{prefix}{call.arg(0).text}:" if call.word == "namespace" else prefix
        yield from _tasks(use, call.block, inner)
    elif word := call.arg(0).text or next(iter(call.pairs), ""):
        name, handler = prefix + word, call.block.place if call.block else None
        note = before.arg(0).literal if before and before.word == "desc" else ""
        yield Route("command", SERVED, "", f"rake {name}", call.at, handler, (), (name,), note=note)


@rules.read("Rake.Task.*")
def _named(use: Use) -> Iterator[Claim]:
    yield Request("command", "", BY_NAME + use.call.word, use.at)
