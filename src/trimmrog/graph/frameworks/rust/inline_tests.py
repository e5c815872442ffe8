"""Tests that stand in the file of the code that they test."""

from __future__ import annotations

from trimmrog.graph.frameworks.reading.own import Own
from trimmrog.graph.frameworks.use import Use


def in_test(use: Use) -> bool:
    holder: Own | None = use.subject
    while holder and holder.outer:
        is_module = holder.word in ("test", "tests") and not holder.is_code
        if is_module or any(each.word == "test" for each in holder.decorators):
            return True
        holder = holder.outer
    return False
