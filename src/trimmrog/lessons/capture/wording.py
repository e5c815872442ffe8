"""Turning what an agent saw and wrote into short text that is safe to store."""

from __future__ import annotations

import difflib
import os
import re

from trimmrog.lessons.capture import commands
from trimmrog.lessons.capture.steps import Step
from trimmrog.system.redact import is_secret_file, redact

MAX_LINE_CHARS = 200
MAX_SHOWN_CHANGES = 4
MAX_LINES_PER_CHANGE = 8
MAX_COMPARED_LINES = 2000


class Wording:
    """All text from a conversation passes through `clean` whole, before any of it is cut."""

    def __init__(self, root: str) -> None:
        self.root = root

    def clean(self, text: str) -> str:
        text = redact(text)
        for folder, inside, itself in ((self.root, "", "."), (os.path.expanduser("~"), "~/", "~")):
            if len(folder) > 1:
                start = rf"(?:file://|(?<![\w./-])){re.escape(folder)}"
                text = re.sub(rf"{start}(?![\w./-])", itself, re.sub(f"{start}/", inside, text))
        return text

    def line(self, text: str, limit: int = MAX_LINE_CHARS) -> str:
        return cut(" ".join(self.clean(text).split()), limit)

    def error(self, step: Step) -> str:
        return cut(" ".join(commands.telling_line(self.clean(step.output)).split()))

    def command(self, part: str, limit: int = MAX_LINE_CHARS) -> str:
        if commands.is_file_operation(part):
            return self.line(part, limit)
        is_script = "\n" in part or "(" in part  # It may write any file that it names.
        names = re.findall(r"""['"]([\w./~-]+)['"]""", part) if is_script else []
        secret = next(filter(is_secret_file, commands.written(part) + names), "")
        return self.line(f"(a command about {secret})" if secret else part, limit)

    def files(self, steps: list[Step]) -> list[str]:
        """The repository's files that these steps changed."""
        paths: list[str] = []
        for step in steps:
            named = [os.path.join(step.folder, name) for name in commands.written(step.text)]
            paths += [step.path] if step.path else filter(os.path.isfile, named)
        paths = [os.path.normpath(path).removeprefix(f"{self.root}/") for path in paths]
        return [path for path in dict.fromkeys(paths) if not os.path.isabs(path)]

    def changes(self, steps: list[Step]) -> str:
        """The last few changes, as an indented block."""
        lines = []
        if len(steps) > MAX_SHOWN_CHANGES:
            lines.append(f"… {len(steps) - MAX_SHOWN_CHANGES} earlier, then:")
        for step in steps[-MAX_SHOWN_CHANGES:]:
            if step.kind == "command":
                lines.append(f"$ {self.command(step.text)}")
            elif is_secret_file(step.path):
                lines.append(f"{self.line(step.path)}: (content not stored)")
            else:
                lines += [f"{self.line(step.path)}:", *self._difference(step)]
        return "\n".join(f"    {line}" for line in lines)

    def _difference(self, step: Step) -> list[str]:
        lines: list[str] = []
        for change in step.changes:
            old, new = (self.clean(text).splitlines()[:MAX_COMPARED_LINES] for text in change)
            rows = list(difflib.unified_diff(old, new, n=0))[2:]
            lines += [cut(f"{r[0]} {r[1:]}") for r in rows if r[0] != "@" and r[1:].strip()]
        if len(lines) > MAX_LINES_PER_CHANGE:
            half = MAX_LINES_PER_CHANGE // 2
            added = [line for line in lines if line[0] == "+"]
            shown = [line for line in lines if line[0] == "-"][:half]
            shown += added[: MAX_LINES_PER_CHANGE - len(shown)]
            return [*shown, f"… {len(lines) - len(shown)} more"]
        return lines or ["(a change of white space or of a secret)"]


def cut(text: str, limit: int = MAX_LINE_CHARS) -> str:
    return text if len(text) <= limit else f"{text[: limit - 1].rstrip()}…"
