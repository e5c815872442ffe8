"""The live view. Outside text enters only through `_text`, so none of it is read as markup."""

from __future__ import annotations

import time
from collections.abc import Callable, Iterable, Sequence
from typing import ClassVar

from rich.console import RenderableType
from rich.table import Table
from rich.text import Text
from textual.app import App, ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Container, VerticalScroll
from textual.widgets import Footer, Static

from trimmrog.cli.dashboard import wording
from trimmrog.cli.dashboard.survey import Overview, Survey
from trimmrog.cli.dashboard.wording import Cell
from trimmrog.errors import TrimmrogError
from trimmrog.text import printable

LOOK_EVERY_SECONDS = 1.0
SHOWN_REPOSITORIES = 6
GAUGE_CELLS = 16
WIDE_COLUMNS = 150
_COLOURS = {
    "plain": "",
    "quiet": "#8b95a7",
    "good": "#8fd19e",
    "busy": "#7cb7ff",
    "warning": "#f0c674",
    "bad": "#ff8a8a",
}


class Dashboard(App[None]):
    ENABLE_COMMAND_PALETTE = False
    HORIZONTAL_BREAKPOINTS = [(0, "-narrow"), (WIDE_COLUMNS, "-wide")]  # noqa: RUF012
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("q,escape,ctrl+c", "quit", "quit", key_display="q"),
        Binding("down,j", "choose(1)", "next repo"),
        Binding("up,k", "choose(-1)", "previous repo"),
    ]
    CSS = """
    .panel {
        height: auto; padding: 0 1; border: round #4a5468;
        border-title-color: #7cb7ff; border-title-style: bold; border-subtitle-color: #8b95a7;
    }
    #history { height: 1fr; min-height: 7; }
    #history .panel { height: 1fr; min-height: 3; scrollbar-size-vertical: 1; }
    .-narrow #history #runs-panel { height: 2fr; min-height: 4; }
    .-wide #history { layout: horizontal; }
    .-wide #runs-panel { width: 88; }
    .-wide #commits-panel { width: 1fr; }
    """

    def __init__(self, survey: Survey, clock: Callable[[], float] = time.time) -> None:
        super().__init__()
        self._survey = survey
        self._now = clock
        self._views: list[Overview] = []
        self._trouble = ""
        self._chosen = 0
        self._drawn: object = None

    def compose(self) -> ComposeResult:
        yield Static(id="repos", classes="panel")
        yield Static(id="status", classes="panel")
        with Container(id="history"):
            for name, title in (("runs", "Recent runs"), ("commits", "Knowledge commits")):
                with VerticalScroll(id=f"{name}-panel", classes="panel", can_focus=False) as panel:
                    panel.border_title = title
                    yield Static(id=name)
        yield Footer()

    def on_mount(self) -> None:
        repos = self.query_one("#repos")
        repos.display, repos.border_title = self._survey.root is None, "Repositories"
        self.look()
        self.set_interval(LOOK_EVERY_SECONDS, self.look)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return action != "choose" or self._survey.root is None

    def action_choose(self, step: int) -> None:
        self._chosen = (self._chosen + step) % max(1, len(self._views))
        self._draw()

    def look(self) -> None:
        try:
            self._views, self._trouble = self._survey.look(self._now()), ""
        except (TrimmrogError, OSError) as error:
            self._views, self._trouble = [], str(error)
        self._chosen = min(self._chosen, max(0, len(self._views) - 1))
        self._draw()

    def _draw(self) -> None:
        now = self._now()
        view = self._views[self._chosen] if self._views else None
        repos = [wording.summary(each, now) for each in self._views]
        nothing = [("", Cell(self._trouble or wording.NOTHING_FOUND, "warning"))]
        status = list(wording.status(view, now)) if view else nothing
        runs = [wording.run_cells(row, now) for row in wording.runs(view)] if view else []
        commits = wording.commit_cells(view, now) if view else []
        # Painting costs far more than looking, so an idle dashboard does not paint.
        if self._drawn == (shown := (self._chosen, repos, status, runs, commits)):
            return
        self._drawn = shown
        self._panel("repos").update(_repositories(repos, self._chosen))
        self._panel("repos").border_subtitle = f"{self._chosen + 1} of {len(repos)}" if view else ""
        self._panel("status").update(_status(status, view))
        self._panel("status").border_title = _text(Cell(view.name if view else "trimmrog"))
        self._panel("status").border_subtitle = _text(Cell(str(view.root) if view else ""))
        self._panel("runs").update(_table(runs, wording.RUN_COLUMNS, ("cost", "tokens", "took")))
        self._panel("commits").update(_table(commits))

    def _panel(self, name: str) -> Static:
        return self.query_one(f"#{name}", Static)


def _text(cell: Cell) -> Text:
    return Text(printable(cell.text), style=_COLOURS[cell.tone])


def _table(
    rows: Sequence[Sequence[Cell]], headings: Sequence[str] = (), numbers: Sequence[str] = ()
) -> Table | Text:
    """One line for each row. The last column takes what width is left."""
    if not rows:
        return _text(Cell("None yet.", "quiet"))
    table = Table(
        box=None,
        expand=True,
        padding=(0, 1),
        collapse_padding=bool(numbers),  # So that the runs fit 80 columns.
        pad_edge=False,
        show_header=bool(headings),
        header_style=f"bold {_COLOURS['quiet']}",
    )
    for heading in headings or [""] * len(rows[0]):
        table.add_column(heading, no_wrap=True, justify="right" if heading in numbers else "left")
    table.columns[-1].ratio = 1
    for row in rows:
        table.add_row(*map(_text, row))
    return table


def _repositories(rows: list[list[Cell]], chosen: int) -> RenderableType:
    first = max(0, chosen + 1 - SHOWN_REPOSITORIES)
    marked = [
        [Cell(f"{'▸' if number == chosen else ' '} {name.text}"), *rest]
        for number, (name, *rest) in enumerate(rows)
    ]
    headings = ("  repo", "daemon", "knowledge", "last hour", "librarian")
    table = _table(marked[first : first + SHOWN_REPOSITORIES], headings)
    if isinstance(table, Table):
        table.columns[0].max_width = 22
        table.rows[chosen - first].style = "bold on #2a3140"
    return table


def _status(lines: Iterable[tuple[str, Cell]], view: Overview | None) -> Table:
    table = Table.grid(padding=(0, 2))
    table.add_column(style=_COLOURS["quiet"], no_wrap=True)
    table.add_column(overflow="fold")
    for label, cell in lines:
        table.add_row(
            label, _gauge(view) + _text(cell) if view and label == "spend" else _text(cell)
        )
    return table


def _gauge(view: Overview) -> Text:
    share = min(1.0, view.spent / view.cap) if view.cap else float(view.spent > 0)
    filled = round(share * GAUGE_CELLS)
    colour = _COLOURS["warning" if view.spent > view.cap else "busy"]
    return Text.assemble(("━" * filled, colour), ("─" * (GAUGE_CELLS - filled), "#4a5468"), " ")
