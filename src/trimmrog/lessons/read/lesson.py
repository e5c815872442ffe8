"""One row of the index, read forgivingly: other programs and people write rows too.

Hooks import this, so it does without `typing`, `dataclasses` and `pathlib`.
"""

from __future__ import annotations

import os

from trimmrog.lessons.read import page

TYPE_CHECKING = False
if TYPE_CHECKING:
    from trimmrog.lessons.read.page import Row

TYPES = ("knowledge", "process", "automation", "pattern")
IMPORTANCES = ("low", "medium", "high", "critical")
TARGET_TYPES = ("user_script", "module_readme", "project_skill", "config_file", "none")
MODES = ("execute", "plan")
CONFIDENCES = ("low", "medium", "high")
ACTIONS = ("create", "update")
OPTIONAL_SECTIONS = ("context", "evidence", "application", "verification")
STATUS_MARKS = {"note": "📝", "pending": "⏳", "written": "✅"}
IMPORTANCE_MARKS = {"critical": "🔴", "high": "🟠", "medium": "🟡", "low": "🟢"}


def string(row: Row, name: str) -> str:
    value = row.get(name)
    return value if isinstance(value, str) else ""


def strings(row: Row, name: str) -> list[str]:
    value = row.get(name)
    return [item for item in value if isinstance(item, str)] if isinstance(value, list) else []


class Lesson:
    def __init__(self, row: Row, pages: str = "", from_clone: bool = False) -> None:
        self.row = row
        """Every field, known or not."""
        self.pages = pages
        """The folder of the Markdown files, or "" if there is none to read."""
        self.from_clone = from_clone
        """It was not saved in this working tree, or its target has been changed since."""
        self._written: Row | None = None

    def __repr__(self) -> str:
        return f"Lesson({self.id!r}, {self.title!r})"

    @property
    def id(self) -> str:
        return string(self.row, "id")

    @property
    def type(self) -> str:
        return string(self.row, "type").lower() or "knowledge"

    @property
    def title(self) -> str:
        return string(self.row, "title")

    @property
    def summary(self) -> str:
        return string(self.row, "summary")

    @property
    def text(self) -> str:
        body = string(self.row, "body")
        # pi-reflect fills a missing body with the summary, so an equal one may be cut short.
        if body and body != self.summary:
            return body
        return string(self._from_page(), "body") or body or self.summary

    @property
    def words(self) -> str:
        """What it says, whatever the case and spacing. Two branches may each have saved that."""
        return page.one_line(f"{self.title.rstrip('.!')} {self.text}").casefold()

    @property
    def importance(self) -> str:
        importance = string(self.row, "importance").lower()
        return importance if importance in IMPORTANCES else "medium"

    @property
    def tags(self) -> list[str]:
        return [tag.lower() for tag in strings(self.row, "tags")]

    @property
    def source(self) -> str:
        return string(self.row, "source") or "manual"

    @property
    def created_at(self) -> str:
        return string(self.row, "createdAt")

    @property
    def occurrences(self) -> int:
        count = self.row.get("occurrenceCount")
        return count if isinstance(count, int) and count > 0 else 1

    @property
    def replaced(self) -> list[Row]:
        """The texts that merges replaced, the latest first."""
        kept = self.row.get("replaced")
        return [item for item in kept if isinstance(item, dict)] if isinstance(kept, list) else []

    @property
    def when(self) -> str:
        """When it applies, in the words that a prompt would use."""
        return string(self.row, "when")

    @property
    def files(self) -> list[str]:
        return strings(self.row, "files")

    @property
    def symbols(self) -> list[str]:
        return strings(self.row, "symbols")

    @property
    def untied(self) -> list[str]:
        """What it is not about, though its text may name it."""
        return strings(self.row, "untied")

    @property
    def unreviewed(self) -> bool:
        return self.row.get("review") == "pending"

    @property
    def target(self) -> Row | None:
        """The file that it can become, under the index's field names."""
        target = self.row.get("target")
        return target if isinstance(target, dict) and target.get("targetType") != "none" else None

    @property
    def status(self) -> str:
        """A key of `STATUS_MARKS`."""
        if self.target is None:
            return "note"
        return "written" if self.row.get("materialized") is True else "pending"

    @property
    def page_path(self) -> str:
        """Its Markdown file, or "" if the row names none inside the store."""
        name = string(self.row, "file")
        plain = name.endswith(".md") and "/" not in name and name.isprintable()
        return f"{self.pages}{os.sep}{name}" if self.pages and plain else ""

    def section(self, name: str) -> str:
        """The text of one of `OPTIONAL_SECTIONS`, or ""."""
        return string(self.row, name) or string(self._from_page(), name)

    def _from_page(self) -> Row:
        """What the first generation kept only in the Markdown file."""
        if self._written is None:
            self._written = {}
            if "fileHash" not in self.row:
                text = page.read(self.page_path)
                found = {} if page.conflict_marks(text) else page.parse(text)
                # Rows with like titles shared one file, which holds the last one's text.
                if found.get("createdAt", self.created_at) == self.created_at:
                    self._written = found
        return self._written

    def whole_row(self) -> Row:
        """The row, with the text that only its Markdown file holds."""
        sections = {name: text for name in OPTIONAL_SECTIONS if (text := self.section(name))}
        return {**self.row, "body": self.text, **sections}

    def as_page(self) -> str:
        row, target = self.whole_row(), self.target or {}
        headers = {
            "Type": self.type,
            "Mode": row.get("mode", "plan"),
            "Confidence": row.get("confidence", "medium"),
            "Importance": self.importance,
            "Tags": ", ".join(self.tags),
            "When": self.when or None,
            "Source": self.source,
            "Created": self.created_at,
            "Target Type": target.get("targetType"),
            "Target Path": target.get("targetPath"),
            "Action": target.get("action"),
            "Executable": "true" if target.get("executable") is True else None,
        }
        content = str(target.get("fileContent", "")) if target else None
        return page.render(self.title, headers, row, content)

    def as_json(self) -> Row:
        return {
            **self.whole_row(),
            "type": self.type,
            "title": self.title,
            "importance": self.importance,
            "tags": self.tags,
            "files": self.files,
            "symbols": self.symbols,
            "status": self.status,
            "unreviewed": self.unreviewed,
            "fromClone": self.from_clone,
        }
