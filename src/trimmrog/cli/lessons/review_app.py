"""The review panel. A lesson's text enters only as `Text`, so none of it is read as markup."""

from __future__ import annotations

from collections.abc import Callable
from typing import ClassVar

from rich.console import Group
from rich.table import Table
from rich.text import Text
from textual.app import App, ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import VerticalScroll
from textual.widgets import Footer, Static

from trimmrog.cli.lessons import shared
from trimmrog.cli.lessons.edit_screen import Edit
from trimmrog.errors import TrimmrogError
from trimmrog.lessons.read.lesson import Lesson
from trimmrog.lessons.read.store import Store
from trimmrog.lessons.recall.repeats import repeats
from trimmrog.lessons.write import materialize, writer
from trimmrog.lessons.write.saving import reword
from trimmrog.text import printable

_QUIET, _GOOD, _BAD, _ACCENT = "#8b95a7", "#8fd19e", "#ff8a8a", "#7cb7ff"
_DIFF_COLOURS = {"+": _GOOD, "-": _BAD, "@": _ACCENT}


class Review(App[None]):
    """`done` gets a line for each decision, to be printed once the screen is gone."""

    ENABLE_COMMAND_PALETTE = False
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("a", "accept", "accept"),
        Binding("m", "materialize", "accept and write"),
        Binding("e", "edit", "edit"),
        Binding("r", "reject", "reject"),
        Binding("n", "move(1)", "next"),
        Binding("p", "move(-1)", "previous"),
        Binding("tab", "move(1)", show=False, priority=True),
        Binding("shift+tab", "move(-1)", show=False, priority=True),
        Binding("escape,q,ctrl+c", "quit", "close"),
    ]
    CSS = """
    #panel {
        padding: 0 1; border: round #4a5468; scrollbar-size-vertical: 1;
        border-title-color: #7cb7ff; border-title-style: bold; border-subtitle-color: #8b95a7;
    }
    #outcome { height: auto; max-height: 5; padding: 0 2; }
    """

    def __init__(self, store: Store) -> None:
        super().__init__()
        self.done: list[str] = []
        self._store = store
        self._queue = store.awaiting_review()
        self._place = 0

    def compose(self) -> ComposeResult:
        with VerticalScroll(id="panel") as panel:
            panel.border_title = "Review lessons"
            yield Static(id="lesson")
        yield Static(id="outcome")
        yield Footer()

    def on_mount(self) -> None:
        self._show(0)

    def action_move(self, step: int) -> None:
        if self._queue:
            self._show((self._place + step) % len(self._queue))

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return not (action == "move" and isinstance(self.screen, Edit))  # There Tab changes fields.

    def action_edit(self) -> None:
        if not self._queue:
            return
        shown = self._queue[self._place]

        def save(title: str, text: str) -> None:
            if self._store.get(shown.id).text != shown.text:
                raise TrimmrogError("This lesson changed just now. Cancel, and read it again.")
            reword(self._store, shown.id, title, text)

        def back(saved: bool | None) -> None:
            waiting = {lesson.id: lesson for lesson in self._store.awaiting_review()}
            self._queue[self._place] = waiting.get(shown.id, shown)
            self._show(
                self._place, Text("Edited. It still awaits review.", _GOOD) if saved else None
            )

        self.push_screen(Edit(shown, save), back)

    def action_accept(self) -> None:
        self._decide("Accepted", writer.accept)

    def action_materialize(self) -> None:
        self._decide("Accepted and wrote", self._write)

    def action_reject(self) -> None:
        self._decide("Rejected", writer.reject)

    def _write(self, store: Store, id: str) -> None:
        if (applied := materialize.apply(store, id)).backup:
            self.done.append(f"The old {applied.path} is kept as {applied.backup}")

    def _decide(self, verb: str, act: Callable[[Store, str], object]) -> None:
        if not self._queue:
            return
        shown = self._queue[self._place]
        try:
            # An agent may save, or another panel decide, while this one is open.
            current = {lesson.id: lesson for lesson in self._store.awaiting_review()}.get(shown.id)
            if current is None:
                outcome = Text(printable(f"Reviewed elsewhere: {shown.title}"), _QUIET)
            elif (current.text, current.target) != (shown.text, shown.target):
                self._queue[self._place] = current
                raise TrimmrogError("This lesson changed just now. Read it again.")
            else:
                act(self._store, shown.id)
                self.done.append(f"{verb}: {shown.title}")
                outcome = Text(printable(self.done[-1]), _GOOD)
        except (TrimmrogError, OSError) as error:
            self._show(self._place, _lines(f"Still in the queue. {error}", _BAD))
            return
        del self._queue[self._place]
        self._show(min(self._place, len(self._queue) - 1), outcome)

    def _show(self, place: int, outcome: Text | None = None) -> None:
        if not self._queue:
            self.exit()
            return
        self._place = place
        lesson = self._queue[place]
        repeated = repeats(self._store.load()).get(lesson.id)
        page = _page(lesson, materialize.preview(self._store, lesson), repeated)
        self.query_one("#lesson", Static).update(page)
        self.query_one("#outcome", Static).update(outcome or "")
        panel = self.query_one("#panel")
        panel.border_subtitle = f"{place + 1} of {len(self._queue)}"
        panel.scroll_home(animate=False)


def _lines(text: str, style: str = "") -> Text:
    lines = text.replace("\r\n", "\n").split("\n")
    return Text("\n".join(printable(line.expandtabs(4)) for line in lines), style)


def _page(lesson: Lesson, diff: str, repeated: Lesson | None) -> Group:
    facts = Table.grid(padding=(0, 2))
    facts.add_column(style=_QUIET, no_wrap=True)
    facts.add_column(overflow="fold")
    for label, value in shared.facts(lesson, repeated):
        facts.add_row(label, Text(printable(value)))
    parts = [_lines(lesson.text)]
    for heading, text in shared.sections(lesson):
        parts += [Text(f"\n{heading}", f"bold {_ACCENT}"), _lines(text)]
    if diff:
        parts.append(Text("\nWhat it would write", f"bold {_ACCENT}"))
        lines = diff.removesuffix("\n").split("\n")
        parts += [_lines(line, _DIFF_COLOURS.get(line[:1], "")) for line in lines]
    return Group(Text(printable(lesson.title), "bold"), facts, Text(), *parts)
