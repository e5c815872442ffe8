"""What a check reports."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from trimmrog.text import listed


@dataclass(frozen=True)
class Finding:
    level: Literal["ok", "note", "failure"]
    message: str
    fix: str = ""
    paths: Sequence[str] = ()
    """Every file that it is about. The message names the first few."""


def ok(message: str) -> Finding:
    return Finding("ok", message)


def note(message: str, fix: str = "", paths: Sequence[str] = ()) -> Finding:
    """Worth knowing, but no reason for exit status 1."""
    return Finding("note", _naming(message, paths), fix, paths)


def failure(message: str, fix: str, paths: Sequence[str] = ()) -> Finding:
    return Finding("failure", _naming(message, paths), fix, paths)


def cause_and_fix(message: str) -> tuple[str, str]:
    """Part an error's message after its first sentence."""
    cause, _, fix = message.partition(". ")
    return f"{cause.rstrip('.')}.", fix or "Correct that, and run this again."


def _naming(message: str, paths: Sequence[str]) -> str:
    return f"{message}: {listed(paths)}." if paths else message
