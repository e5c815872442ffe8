"""The limits that span cycles, kept in `breaker.json`.

They hold back automatic cycles, which are all but `reflect now` typed at a terminal.
"""

from __future__ import annotations

import math
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Literal

import msgspec
from msgspec import Meta, Struct

from trimmrog.errors import TrimmrogError
from trimmrog.librarian import running
from trimmrog.librarian.task import Spend
from trimmrog.repo.settings import Settings
from trimmrog.system import files
from trimmrog.text import counted

FILE_NAME = "breaker.json"
VIOLATIONS_PER_COMMIT = 3
VIOLATIONS_IN_A_ROW = 5
WINDOW_SECONDS = 3600
UNPRICED_TOKENS_PER_DOLLAR = 1_500_000
"""How use of unknown cost counts against the hourly cap: the ratio of a cycle's default caps."""
FAILURES_BEFORE_BACKOFF = 2
FIRST_BACKOFF_SECONDS = 300
MAX_BACKOFF_SECONDS = 6 * 3600
KEPT_ENTRIES = 50
"""Of commits, and of charges that look old, which they may not be if the clock is wrong."""
RESUME = "Run `trimmrog reflect resume`."
_SET_ASIDE = ".git/trimmrog-breaker-damaged.json"

Count = Annotated[int, Meta(ge=0)]
Amount = Annotated[float, Meta(ge=0)]


class DamagedError(TrimmrogError):
    """`breaker.json` cannot be read, so what was spent is not known."""


class Charge(Struct):
    """What one automatic cycle spent."""

    time: Amount
    dollars: Amount = 0.0
    tokens: Count = 0
    priced: bool = True

    def weight(self) -> float:
        """The dollars that it counts for."""
        return max(self.dollars, 0 if self.priced else self.tokens / UNPRICED_TOKENS_PER_DOLLAR)


class State(Struct, forbid_unknown_fields=True):
    version: Literal[1]
    charges: list[Charge] = []
    violations: dict[str, Count] = {}
    """For each commit, how many of its cycles tried to write outside the draft."""
    violations_in_a_row: Count = 0
    halted: bool = False
    failures_in_a_row: Count = 0
    failed_at: Amount = 0.0
    in_cycle: bool = False

    def last_hour(self, now: float) -> list[Charge]:
        return [charge for charge in self.charges if charge.time > now - WINDOW_SECONDS]

    def spent(self, now: float) -> float:
        """The dollars that count against the hourly cap."""
        return round(sum(charge.weight() for charge in self.last_hour(now)), 6)


@dataclass(frozen=True)
class Verdict:
    run: bool
    reason: str = ""
    """If it may not run, the cause and the fix."""
    flag: str = ""
    """One of damaged, halted, skipped, budget and backoff."""
    retry_at: float | None = None
    """When waiting will have lifted this, in seconds since the epoch."""


def read_state(folder: Path, now: float | None = None) -> State:
    """Needs no lock. A time in the future is read as now. Raises DamagedError."""
    path = folder / FILE_NAME
    now = time.time() if now is None else now
    try:
        data = files.read_regular(path)
        if data is None:
            return State(1)
        state = msgspec.json.decode(data.decode("utf-8-sig"), type=State)
    except (ValueError, RecursionError, OSError, files.NotRegularError) as error:
        cause = str(error).partition(". ")[0]
        raise DamagedError(
            f"{path} is damaged or from a newer trimmrog ({cause}), so the agent is paused."
            f" {RESUME} It sets the file aside and counts afresh."
        ) from error
    state.failed_at = min(state.failed_at, now)
    for charge in state.charges:
        charge.time = min(charge.time, now)
    return state


def judge(state: State, settings: Settings, commit: str, now: float) -> Verdict:
    """Say whether an automatic cycle may run the agent on a commit."""
    if state.halted:
        cause = f"The agent tried to write outside its draft in {VIOLATIONS_IN_A_ROW} cycles"
        return Verdict(False, f"{cause} in a row, and is halted. {RESUME}", "halted")
    if (count := state.violations.get(commit, 0)) >= VIOLATIONS_PER_COMMIT:
        cause = f"The agent tried to write outside its draft in {count} cycles on {commit[:7]}"
        return Verdict(False, f"{cause}, so that commit is skipped. {RESUME}", "skipped")
    waits = [v for v in (_budget(state, settings, now), _backoff(state, now)) if v]
    return max(waits, key=lambda verdict: verdict.retry_at or 0, default=Verdict(True))


def _budget(state: State, settings: Settings, now: float) -> Verdict | None:
    cap, spent, charges = settings.hourly_dollars, state.spent(now), state.last_hour(now)
    if spent <= cap:
        return None
    # One second more, so that a caller who wakes on the dot is not refused again.
    ends = sorted(charge.time + WINDOW_SECONDS + 1 for charge in charges)
    retry_at = next(end for end in ends if state.spent(end) <= cap)
    cause = f"Automatic cycles spent ${spent:.2f} in the last hour"
    if unpriced := sum(charge.tokens for charge in charges if not charge.priced):
        cause += f" (an estimate, as {unpriced:,} tokens had no price)"
    fix = f"Wait {_minutes(retry_at - now)}, raise hourly_dollars, or type `trimmrog reflect now`."
    return Verdict(False, f"{cause}, over the cap of ${cap:.2f}. {fix}", "budget", retry_at)


def _backoff(state: State, now: float) -> Verdict | None:
    doublings = state.failures_in_a_row - FAILURES_BEFORE_BACKOFF
    if doublings < 0:
        return None
    pause = min(FIRST_BACKOFF_SECONDS << min(doublings, 32), MAX_BACKOFF_SECONDS)
    retry_at = state.failed_at + pause
    if now >= retry_at:
        return None
    cause = f"{state.failures_in_a_row} cycles in a row failed"
    fix = f"Mend the cause, which `trimmrog doctor` names. {RESUME}"
    reason = f"{cause}, so the next waits {_minutes(retry_at - now)}. {fix}"
    return Verdict(False, reason, "backoff", retry_at)


def _minutes(seconds: float) -> str:
    return counted(math.ceil(seconds / 60), "minute")


class Breakers:
    """Counts one cycle at a time. Hold the folder's lock for as long as this is in use."""

    def __init__(
        self, folder: Path, settings: Settings, clock: Callable[[], float] = time.time
    ) -> None:
        self._folder = folder
        self._settings = settings
        self._clock = clock
        self._state: State | None = None
        self._charge: Charge | None = None

    def verdict(self, commit: str, automatic: bool) -> Verdict:
        try:
            state = self._load()
        except DamagedError as error:
            return Verdict(False, str(error), "damaged")
        return judge(state, self._settings, commit, self._clock()) if automatic else Verdict(True)

    def begin(self, automatic: bool) -> None:
        state, now = self._load(), self._clock()
        older = [c for c in state.charges[:-KEPT_ENTRIES] if c.time > now - WINDOW_SECONDS]
        state.charges = older + state.charges[-KEPT_ENTRIES:]
        self._charge = Charge(now) if automatic else None
        if self._charge:
            state.charges.append(self._charge)
        state.in_cycle = True
        self._save()

    def spending(self, spend: Spend) -> None:
        """Take the running cycle's total so far, and put it on disk."""
        if charge := self._charge:
            charge.time = self._clock()
            charge.dollars = max(charge.dollars, spend.dollars or 0.0)
            charge.tokens = max(charge.tokens, spend.tokens)
            charge.priced = spend.dollars is not None
            self._save()

    def end(self, commit: str, ok: bool, boundary: bool) -> None:
        state = self._load()
        state.in_cycle, self._charge = False, None
        state.violations_in_a_row = state.violations_in_a_row + 1 if boundary else 0
        state.halted |= state.violations_in_a_row >= VIOLATIONS_IN_A_ROW
        if boundary:
            state.violations[commit] = state.violations.pop(commit, 0) + 1
            state.violations = dict(list(state.violations.items())[-KEPT_ENTRIES:])
        if ok:
            state.failures_in_a_row = 0
        elif not boundary:  # Violations have breakers of their own.
            state.failures_in_a_row += 1
            state.failed_at = self._clock()
        self._save()

    def resume(self) -> None:
        """Clear the violations and the back-off. What was spent still counts."""
        try:
            charges = self._load().charges
        except DamagedError:
            charges = []
            (self._folder / FILE_NAME).replace(self._folder / _SET_ASIDE)
        self._state = State(1, charges)
        self._save()

    def _load(self) -> State:
        if self._state is None:
            running.recover(self._folder)
            state = self._state = read_state(self._folder, self._clock())
            if state.in_cycle:  # We hold the lock, so that cycle was killed.
                state.in_cycle = False
                state.failures_in_a_row += 1
                state.failed_at = self._clock()
            # Times that were in the future must start to age, or they would count for ever.
            self._save()
        return self._state

    def _save(self) -> None:
        data = msgspec.json.format(msgspec.json.encode(self._state))
        files.write_if_changed(self._folder / FILE_NAME, data + b"\n")
