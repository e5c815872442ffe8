"""The block in AGENTS.md that tells an agent how to use the map."""

from __future__ import annotations

from trimmrog.hosts.install.installer import Installer
from trimmrog.hosts.instruction_files import AGENTS, LINES
from trimmrog.repo import blocks

_CLAUDE_LINE = "- This project's own instructions are in CLAUDE.md. Read that file too."
RETIRED_LINES: tuple[str, ...] = ()
"""A released line goes here when it is reworded, or `init` would take it for a person's."""


def _words(line: str) -> list[str]:
    """What is left of a line whichever Markdown formatter has been over it."""
    return line.replace("\\", "").lstrip("-*+ ").split()


_OWN_WORDS = [_words(line) for line in (*LINES, _CLAUDE_LINE, *RETIRED_LINES)]
BLOCK = blocks.Block(lambda line: _words(line) in _OWN_WORDS, comment=blocks.MARKDOWN)


def write(installer: Installer) -> None:
    path = installer.locate(AGENTS)
    # pi reads CLAUDE.md only while there is no AGENTS.md, so one that we create must lead there.
    is_ours = blocks.without_block(path, BLOCK) is None
    hides_claude = is_ours and installer.existing("CLAUDE.md") not in (None, path)
    installer.write_block(path, BLOCK, [*LINES, _CLAUDE_LINE] if hides_claude else LINES)


def remove(installer: Installer, name: str = AGENTS) -> None:
    if path := installer.existing(name):
        installer.remove_block(path, BLOCK)
