"""The review panel's editor, for a lesson's title and text."""

from __future__ import annotations

from collections.abc import Callable
from typing import ClassVar

from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.screen import ModalScreen
from textual.widgets import Footer, Input, Static, TextArea

from trimmrog.errors import TrimmrogError
from trimmrog.lessons.read.lesson import Lesson
from trimmrog.text import printable


class Edit(ModalScreen[bool]):
    """Ends with whether it saved. If `save` fails, it stays open with what was typed."""

    AUTO_FOCUS = "TextArea"
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("ctrl+s", "save", "save"),
        Binding("escape", "dismiss(False)", "cancel", priority=True),
    ]
    CSS = "Edit { background: $background; } #fault { height: auto; padding: 0 2; color: #ff8a8a; }"

    def __init__(self, lesson: Lesson, save: Callable[[str, str], object]) -> None:
        super().__init__()
        self._lesson = lesson
        self._save = save

    def compose(self) -> ComposeResult:
        lines = (printable(line.expandtabs(4)) for line in self._lesson.text.split("\n"))
        yield Input(printable(self._lesson.title), select_on_focus=False)
        yield TextArea("\n".join(lines))
        yield Static(id="fault")
        yield Footer()

    def action_save(self) -> None:
        try:
            self._save(self.query_one(Input).value, self.query_one(TextArea).text)
        except (TrimmrogError, OSError) as error:
            self.query_one("#fault", Static).update(Text(printable(f"Not saved. {error}")))
        else:
            self.dismiss(True)
