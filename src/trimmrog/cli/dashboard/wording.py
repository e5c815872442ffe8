"""The facts in words, shared by the live view and the plain text."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

from trimmrog.cli.dashboard.survey import Overview
from trimmrog.librarian import breakers, log
from trimmrog.text import counted, printable

Tone = Literal["plain", "quiet", "good", "busy", "warning", "bad"]
NOTHING_FOUND = "No repository has a knowledge folder yet. Run `trimmrog init` in one."
RUN_COLUMNS = ("when", "trigger", "range", "agent", "cost", "tokens", "took", "outcome")


class Cell(NamedTuple):
    text: str
    tone: Tone = "plain"


def status(view: Overview, now: float) -> Iterator[tuple[str, Cell]]:
    """Yield the labelled lines about one repository."""
    if view.gone:
        fix = "If it has moved, run `trimmrog init` there."
        yield "repo", Cell(f"gone from {view.root}. Its knowledge is kept. {fix}", "bad")
    else:
        yield "daemon", _daemon(view, now)
        yield "knowledge", _freshness(view)
        yield "cycle", _cycle(view, now)
        if view.agent != "none" and view.knowledge.outline:
            yield "outline", _outline(view)
        if view.agent != "none" or view.spent or not view.breakers.run:
            yield "spend", _spend(view)
            yield "breakers", _breakers(view)
    last = runs(view)[:1]
    if last and last[0].failed and last[0].detail:
        yield "last run", Cell(last[0].detail, "bad")
    for problem in (*view.problems, *view.knowledge.problems):
        yield "problem", Cell(problem, "bad")


def summary(view: Overview, now: float) -> list[Cell]:
    """Name, daemon, knowledge, spend and what the librarian is doing."""
    if view.gone:
        return [Cell(view.name), Cell("gone", "bad"), Cell(""), Cell(""), Cell("")]
    behind, last, spend = view.knowledge.behind, runs(view)[:1], _spend(view)
    fresh = Cell(f"{behind} behind" if behind else "behind", "warning")
    if view.cycle:
        doing = Cell(f"running: {view.cycle.stage}", "busy")
    elif not view.breakers.run:
        doing = Cell(f"paused: {view.breakers.flag}", _breakers(view).tone)
    elif last:
        doing = Cell(f"{last[0].stop}, {ago(last[0].time, now)}", _outcome(last[0]).tone)
    else:
        doing = Cell("no runs yet", "quiet")
    return [
        Cell(view.name),
        Cell(view.daemon, _daemon(view, now).tone),
        Cell("current", "good") if behind == 0 else fresh,
        Cell("no agent", "quiet")
        if view.agent == "none"
        else Cell(spend.text.partition(" in ")[0], spend.tone),
        doing,
    ]


def runs(view: Overview) -> list[log.Row]:
    return [*([view.killed] if view.killed else []), *view.knowledge.runs]


def run_cells(row: log.Row, now: float) -> list[Cell]:
    return [
        Cell(ago(row.time, now), "quiet"),
        Cell(row.trigger),
        Cell(_range(row.range), "quiet"),
        Cell(row.agent),
        Cell(_dollars(row.cost)),
        Cell(_tokens(row.tokens)),
        Cell(_duration(row.seconds)),
        _outcome(row),
    ]


def commit_cells(view: Overview, now: float) -> list[list[Cell]]:
    return [
        [Cell(ago(commit.time, now), "quiet"), Cell(commit.id[:7], "busy"), Cell(commit.subject)]
        for commit in view.knowledge.commits
    ]


def as_text(views: Sequence[Overview], now: float, rows: int) -> Iterator[str]:
    for number, view in enumerate(views):
        if number:
            yield ""
        yield f"{view.name}  {view.root}"
        yield from _aligned([[Cell(label), cell] for label, cell in status(view, now)])
        if shown := runs(view)[:rows]:
            yield from ("", "  Recent runs")
            yield from _aligned([[*map(Cell, RUN_COLUMNS)], *(run_cells(r, now) for r in shown)])
        if commits := commit_cells(view, now)[:rows]:
            yield from ("", f"  Knowledge commits in {view.folder}")
            yield from _aligned(commits)
    if not views:
        yield NOTHING_FOUND


def ago(then: float, now: float) -> str:
    seconds = max(0, int(now - then))
    for size, unit in ((86400, "d"), (3600, "h"), (60, "m")):
        if seconds >= size:
            return f"{seconds // size}{unit} ago"
    return "just now"


def _aligned(rows: list[list[Cell]]) -> Iterator[str]:
    texts = [[printable(cell.text) for cell in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*texts, strict=True)]
    for row in texts:
        yield f"  {'  '.join(map(str.ljust, row, widths))}".rstrip()


def _daemon(view: Overview, now: float) -> Cell:
    if view.daemon == "off":
        return Cell("off, so shards do not follow edits. Run `trimmrog start`.", "warning")
    if view.daemon == "dead":
        return Cell("dead. Run `trimmrog start`.", "bad")
    if view.daemon_error or view.daemon == "failing":
        return Cell(f"failing: {view.daemon_error}", "bad")
    updated = f", shards updated {ago(view.shards_updated, now)}" if view.shards_updated else ""
    return Cell(view.daemon + updated, "good" if view.daemon == "idle" else "busy")


def _freshness(view: Overview) -> Cell:
    known = view.knowledge
    if view.folder is None:
        return Cell("none yet. Run `trimmrog init`.", "warning")
    if not known.tip:
        return Cell("cannot be compared with the branch", "warning")
    tip = f"{known.branch or 'HEAD'} at {known.tip[:7]}"
    if known.behind != 0:
        distance = f"{counted(known.behind, 'commit')} " if known.behind else ""
        return Cell(f"{distance}behind {tip}", "warning")
    if view.agent != "none" and known.agent_behind != 0:
        distance = f"{counted(known.agent_behind, 'commit')} " if known.agent_behind else ""
        return Cell(f"describes {tip}; the agent is {distance}behind", "warning")
    return Cell(f"describes {tip}", "good")


def _cycle(view: Overview, now: float) -> Cell:
    if not (cycle := view.cycle):
        agent = "no agent is set" if view.agent == "none" else f"the agent is {view.agent}"
        return Cell(f"none running; {agent}", "quiet")
    parts = (
        f"{cycle.agent} on {_range(cycle.range)} ({cycle.stage})",
        _duration(now - cycle.started),
        "cost unknown" if cycle.dollars is None else _dollars(cycle.dollars),
        f"{_tokens(cycle.tokens)} tokens",
    )
    return Cell(", ".join(parts), "busy")


def _outline(view: Overview) -> Cell:
    plan, rows = view.knowledge.outline, view.knowledge.runs
    assert plan
    tokens, dollars = sum(row.tokens for row in rows), sum(row.cost or 0 for row in rows)
    cost = f" and {_dollars(dollars)}" * bool(dollars)
    text = f"{plan}; {_tokens(tokens)} tokens{cost} in the last {counted(len(rows), 'cycle')}"
    if plan.is_open and not (view.continues or view.cycle):
        return Cell(f"{text}. `trimmrog reflect now` goes on with it.", "warning")
    return Cell(text, "busy" if plan.is_open else "good")


def _spend(view: Overview) -> Cell:
    if view.breakers.flag == "damaged":
        return Cell("unknown", "warning")
    text = f"${view.spent:.2f} of ${view.cap:.2f} in the last hour"
    if view.unpriced_tokens:
        text += " (estimated)"
    return Cell(text, "warning" if view.spent > view.cap else "plain")


def _breakers(view: Overview) -> Cell:
    if not view.breakers.run:
        return Cell(view.breakers.reason, "warning" if view.breakers.retry_at else "bad")
    counts = []
    if view.violations_in_a_row:
        limit = breakers.VIOLATIONS_IN_A_ROW
        counts.append(f"{view.violations_in_a_row} of {limit} boundary violations in a row")
    if view.failures_in_a_row:
        counts.append(f"{counted(view.failures_in_a_row, 'failure')} in a row")
    return Cell("; ".join(["none tripped", *counts]), "warning" if counts else "good")


def _outcome(row: log.Row) -> Cell:
    tone: Tone = "warning" if row.flags else "good" if row.stop == "done" else "quiet"
    return Cell(" ".join((row.stop, *row.flags)), "bad" if row.failed else tone)


def _range(text: str) -> str:
    return "..".join(end[:7] for end in text.split(".."))


def _dollars(amount: float | None) -> str:
    return "unknown" if amount is None else f"${amount:.2f}"


def _tokens(count: int) -> str:
    if count >= 999_500:
        return f"{count / 1e6:.1f}M"
    return f"{count / 1e3:.0f}k" if count >= 1000 else str(count)


def _duration(seconds: float) -> str:
    minutes, rest = divmod(max(0, round(seconds)), 60)
    return f"{minutes}m{rest:02}s" if minutes else f"{rest}s"
