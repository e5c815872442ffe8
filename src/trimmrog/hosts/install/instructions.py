"""The block in AGENTS.md that tells an agent how to use the map."""

from __future__ import annotations

from trimmrog.hosts.install.site import Site
from trimmrog.repo import blocks

FILE = "AGENTS.md"
# It is committed and shared, so it holds for every layout and names no path of one machine.
LINES = (
    "## Code map (trimmrog)",
    "- Each source file has three generated shards: `FILE.calls` (callers, callees), `FILE.deps`",
    "  (imports, importers) and `FILE.impact` (risk, tests to run). Searches skip them, as git",
    "  ignores them. Read them beside the file or with `trimmrog show FILE`; never edit them.",
    "- Before you change or remove a function, run `trimmrog callers SYMBOL`.",
    "  `trimmrog callees SYMBOL` lists what it calls. Entries marked `[likely]` are guesses.",
    "- `trimmrog impact FILE` says what a change can reach. After editing,",
    "  `trimmrog impact --diff` names the tests to run.",
    "- For the architecture, read the wiki: `wiki/index.md` in this repository's folder under the",
    "  path that `trimmrog config knowledge_root` prints. `trimmrog reflect` updates it.",
    "- Lessons from earlier work: `trimmrog lessons search WORDS` before unfamiliar work, and",
    "  `trimmrog lessons capture` once you have found a cause that was not obvious.",
)
_CLAUDE_LINE = "- This project's own instructions are in CLAUDE.md. Read that file too."
RETIRED_LINES: tuple[str, ...] = ()
"""A released line goes here when it is reworded, or `init` would take it for a person's."""


def _words(line: str) -> list[str]:
    """What is left of a line whichever Markdown formatter has been over it."""
    return line.replace("\\", "").lstrip("-*+ ").split()


_OWN_WORDS = [_words(line) for line in (*LINES, _CLAUDE_LINE, *RETIRED_LINES)]
BLOCK = blocks.Block(lambda line: _words(line) in _OWN_WORDS, comment=blocks.MARKDOWN)


def block_text() -> str:
    return "\n".join(blocks.marked(LINES, "trimmrog", blocks.MARKDOWN))


def write(site: Site) -> None:
    path = site.locate(FILE)
    # pi reads CLAUDE.md only while there is no AGENTS.md, so one that we create must lead there.
    is_ours = blocks.without_block(path, BLOCK) is None
    hides_claude = is_ours and site.existing("CLAUDE.md") not in (None, path)
    site.write_block(path, BLOCK, [*LINES, _CLAUDE_LINE] if hides_claude else LINES)


def remove(site: Site, name: str = FILE) -> None:
    if path := site.existing(name):
        site.remove_block(path, BLOCK)
