"""Shell text as whole commands, and how a page shows them."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

from trimmrog.knowledge.markdown import writing as md
from trimmrog.system.redact import redact
from trimmrog.text import clipped, counted

MAX_COMMANDS = 4
MAX_COMMAND_CHARS = 200

_HERE_DOCUMENT = re.compile(
    r"""(?<!<)(<<-? ?["']?([A-Z_]+)\b.*)\n(?s:.*?)(?:^[ \t]*\2[ \t]*$|\Z)""", re.M
)
_PIECE = re.compile(
    r"""(?<!\S)\#.* | \\. | '[^']*' | "(?:\\.|[^"\\])*" | (?:\||&&)[ \t]*\n | \n | .""", re.X
)
_OPENS = re.compile(r"(?:if|case|for|while|until)\s|(?:function )?[\w-]+ ?\(\)|.*[{]$")
_CLOSES = re.compile(r"(?:^|; ?)(?:fi|esac|done|\})(?:[ ;]|$)")
# What prepares a machine, or is the shell's own plumbing.
_CHORE = re.compile(
    r"(?:(?:sudo )?(?:apt|apt-get|mkdir|chown|chmod)|echo|printf|set|unset|export|exit|then|else"
    r"|elif|do|local|shift|return|sleep|break|continue)(?:\s|$)"
    r"""|\w+=(?:"[^"]*"|'[^']*'|\$\(.*\)|\S*)$|\W+$|\S+\)$"""
)


def shell_lines(text: str) -> tuple[str, ...]:
    """A command goes on over a backslash, a pipe or an open quote. Comments are dropped."""
    text = _HERE_DOCUMENT.sub(r"\1 …", re.sub(r"\\[ \t]*\n", " ", text))
    rows: list[list[str]] = [[]]
    for piece in _PIECE.findall(text):
        if piece == "\n":
            rows.append([])
        elif piece[0] != "#" or (rows[-1] and not rows[-1][-1][-1].isspace()):
            rows[-1].append(piece)
    return tuple(filter(None, (" ".join("".join(row).split()) for row in rows)))


def main_commands(commands: Sequence[str]) -> Iterator[tuple[str, bool]]:
    """Those that are no chore, and whether each is in a branch, a loop or a function."""
    depth = 0
    for command in commands:
        opens, closes = bool(_OPENS.match(command)), bool(_CLOSES.search(command))
        if opens == closes and not _is_chore(command):
            yield command, depth > 0
        depth = max(depth + opens - closes, 0)


def _is_chore(command: str) -> bool:
    """`mkdir out && make` is none."""
    bare = re.sub(r""""[^"]*"|'[^']*'|\$\([^()]*\)""", "''", command)
    return all(map(_CHORE.match, re.split(r" (?:&&|\|) ", bare)))


def shown(text: str) -> str:
    words = " ".join(text.split())
    return md.code(clipped(redact(words), MAX_COMMAND_CHARS)) if words else ""


def joined(cells: Sequence[str], limit: int, noun: str) -> str:
    left = len(cells) - limit
    return "; ".join(cells[:limit]) + (f" and {counted(left, f'more {noun}')}" if left > 0 else "")


def shown_all(commands: Sequence[str]) -> str:
    return joined([*map(shown, commands)], MAX_COMMANDS, "line")
