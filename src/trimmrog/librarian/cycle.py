"""One cycle: the built-in librarian, then the agent if there is one and it has something to do."""

from __future__ import annotations

import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from trimmrog.knowledge import folder as folders
from trimmrog.knowledge.folder import Folder, history
from trimmrog.knowledge.markdown.outline import OUTLINE
from trimmrog.librarian import builtin, draft, landing, log, planning, running, waking
from trimmrog.librarian.agent_turn import AgentTurn
from trimmrog.librarian.breakers import Breakers
from trimmrog.librarian.builtin import CycleResult
from trimmrog.librarian.task import Spend
from trimmrog.librarian.work import Work
from trimmrog.repo.settings import Settings

Trigger = Literal["commit", "reflect", "now"]

RETRY_SECONDS = 120
"""After a run that was not clean or left the outline open, unless a breaker says otherwise."""


@dataclass
class Outcome:
    folder: Path
    tip: str
    mapped: CycleResult | None = None
    """The built-in librarian's part. None if no cycle was due."""
    work: Work | None = None
    """The agent's part. None if it was not run."""
    row: log.Row | None = None
    outline: planning.Progress | None = None
    retry_at: float | None = None
    """When another cycle is worth starting for this same commit, in seconds since the epoch."""


def reflect(
    root: Path,
    settings: Settings,
    trigger: Trigger,
    note: str = "",
    attended: bool = False,
    on_wait: Callable[[], None] = lambda: None,
) -> Outcome:
    """Run a cycle if one is due, or with the trigger "now" in any case. Waits for the lock."""
    folder = folders.find_or_create(root, settings)
    with _locked(folder, on_wait):
        history.require_at_rest(folder.path)
        running.recover(folder.path)
        draft.sweep(folder.path)
        landing.recover(folder.path)
        has_agent = settings.agent != "none"
        is_due = trigger == "now" or builtin.is_due(root, settings, folder)
        is_due = is_due or (has_agent and _goes_on(settings, folder))
        if not (is_due or (has_agent and waking.is_behind(folder))):
            return Outcome(folder.path, folder.mapped() or "")
        automatic = not (attended and trigger == "now")
        return _Cycle(root, settings, folder, trigger, note, automatic).run()


def resume(root: Path, settings: Settings, on_wait: Callable[[], None] = lambda: None) -> Path:
    """Clear the breakers, and return the knowledge folder."""
    folder = folders.find_or_create(root, settings)
    with _locked(folder, on_wait):
        Breakers(folder.path, settings).resume()
    return folder.path


def _progress(folder: Folder) -> planning.Progress | None:
    return planning.progress_in(folder.path, folder.manifest().generated)


def _has_plans(folder: Folder) -> bool:
    """The outline is open, or has yet to be made."""
    progress = _progress(folder)
    return progress is None or progress.is_open


def _goes_on(settings: Settings, folder: Folder) -> bool:
    """Unasked. While a person is editing the outline, no state could be written to it."""
    is_wanted = settings.continue_outline and _has_plans(folder)
    return is_wanted and OUTLINE not in history.uncommitted(folder.path)


@contextmanager
def _locked(folder: Folder, on_wait: Callable[[], None]) -> Iterator[None]:
    with ExitStack() as held:
        try:
            held.enter_context(folder.locked(wait=False))
        except BlockingIOError:
            on_wait()
            held.enter_context(folder.locked())
        yield


class _Cycle:
    def __init__(
        self,
        root: Path,
        settings: Settings,
        folder: Folder,
        trigger: Trigger,
        note: str,
        automatic: bool,
    ) -> None:
        self._root, self._settings, self._folder = root, settings, folder
        self._trigger, self._note, self._automatic = trigger, note, automatic
        self._started = time.time()
        self._since = folder.last_processed()
        _, tip = folders.followed(root, settings, folder.manifest().branch)
        self._outcome = Outcome(folder.path, tip)
        self._agent = builtin.NAME if settings.agent == "none" else settings.agent
        self._progress = running.Running(folder.path, trigger, self._range(), self._agent)

    def run(self) -> Outcome:
        outcome, has_agent = self._outcome, self._settings.agent != "none"
        with self._progress:
            try:
                self._progress.stage("built-in")
                outcome.mapped = builtin.run_locked(
                    self._root, self._settings, self._folder, move_bookmark=not has_agent
                )
                outcome.tip = outcome.mapped.tip
                stop, flags, detail = self._agents_part() if has_agent else ("done", [], "")
            except Exception as error:
                self._log("error", outcome.work.flags if outcome.work else [], str(error))
                raise
            self._log(stop, flags, detail)
        return outcome

    def _agents_part(self) -> tuple[str, list[str], str]:
        """Returns the stop reason, flags and detail for the log."""
        root, settings, folder, outcome = self._root, self._settings, self._folder, self._outcome
        news = waking.news(root, settings, folder, outcome.tip)
        note = waking.open_notes(folder, self._note)
        continues = not self._note and (self._trigger == "now" or _goes_on(settings, folder))
        outcome.outline = _progress(folder)
        if not (note or news.wakes or (continues and _has_plans(folder))):
            caught_up = waking.caught_up(folder, outcome.tip, folder.manifest().pins)
            landing.write_all(folder.path, caught_up)
            return "idle", [], ""
        breakers = Breakers(folder.path, settings)
        verdict = breakers.verdict(outcome.tip, self._automatic)
        if not verdict.run:
            outcome.retry_at = verdict.retry_at
            return "skipped", [verdict.flag], verdict.reason

        def on_spend(spend: Spend) -> None:
            breakers.spending(spend)
            self._progress.spend(spend)

        def may_spend() -> bool:
            return breakers.verdict(outcome.tip, self._automatic).run

        stage = self._progress.stage
        turn = AgentTurn(root, settings, folder, outcome.tip, stage, on_spend, may_spend)
        work = outcome.work = turn.work
        breakers.begin(self._automatic)
        is_clean = False
        try:
            turn.take(news, note, continues)
            is_clean = work.is_clean
        finally:
            breakers.end(outcome.tip, is_clean, bool(work.boundary))
        if work.has_introduced:
            stage("built-in")
            builtin.run_locked(root, settings, folder, move_bookmark=False)
        outcome.outline = _progress(folder)
        goes_on = outcome.outline and _goes_on(settings, folder) and not work.is_stuck
        if goes_on or not is_clean:
            verdict = breakers.verdict(outcome.tip, True)
            outcome.retry_at = time.time() + RETRY_SECONDS if verdict.run else verdict.retry_at
        stop = "rejected" if work.stop == "done" and work.findings else work.stop
        findings = work.findings or [f"Repaired: {finding}" for finding in work.sent_back]
        flags = [*work.flags, *(["stale"] if is_clean and waking.has_stale(folder) else [])]
        return stop, flags, work.detail or "; ".join((*work.boundary, *findings))

    def _range(self) -> str:
        return builtin.commit_range(self._since, self._outcome.tip)

    def _log(self, stop: str, flags: list[str], detail: str) -> None:
        outcome, work = self._outcome, self._outcome.work or Work()
        commit = work.commit or (outcome.mapped.commit if outcome.mapped else None) or ""
        outcome.row = log.Row(
            self._started,
            self._trigger,
            self._range(),
            self._agent,
            work.spend.dollars,
            work.spend.tokens,
            time.time() - self._started,
            stop,
            tuple(flags),
            commit[:7],
            detail,
        )
        log.append(outcome.folder, outcome.row)
