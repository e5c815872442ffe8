"""The instructions for the map, and which files each host would find them in.

Hooks import this, so it uses plain strings for paths and only modules that load at once.
"""

from __future__ import annotations

import os
import re

from trimmrog.shards.brief_store import read_file

AGENTS, OVERRIDE, CLAUDE = "AGENTS.md", "AGENTS.override.md", "CLAUDE.md"
CLAUDE_RULE = ".claude/rules/trimmrog.md"
GEMINI_SETTINGS = ".gemini/settings.json"
CODEX_READS_BYTES = 32 * 1024
"""The default of its `project_doc_max_bytes`. It drops the rest of the file without a word."""
# It is committed and shared, so it holds for every layout and names no path of one machine.
LINES = (
    "## Code map (trimmrog)",
    "- Each source file has three generated shards: `FILE.calls` (callers, callees), `FILE.deps`",
    "  (imports, importers) and `FILE.impact` (risk, tests to run). Searches skip them, as git",
    "  ignores them. Read them beside the file or with `trimmrog show FILE`; never edit them.",
    "- Before you change or remove a function, run `trimmrog callers SYMBOL`.",
    "  `trimmrog callees SYMBOL` lists what it calls. Entries marked `[likely]` are guesses.",
    "- `trimmrog find WORDS` locates symbols, routes and models. `trimmrog entries` lists the",
    '  routes, and `trimmrog trace "GET /path"` follows one down to the data.',
    "- `trimmrog impact FILE` says what a change can reach. After editing,",
    "  `trimmrog impact --diff` names the tests to run.",
    "- Before you finish, `trimmrog verify` lists the lines that your edits have left broken.",
    "- For the architecture, read the wiki: `wiki/index.md` in this repository's folder under the",
    "  path that `trimmrog config knowledge_root` prints. `trimmrog reflect` updates it.",
    "- Lessons from earlier work: `trimmrog lessons search WORDS` before unfamiliar work, and",
    "  `trimmrog lessons capture` once you have found a cause that was not obvious.",
)
_BLOCK_END = b"<!-- trimmrog: end -->"
_CLAUDES_OWN = (CLAUDE, ".claude/CLAUDE.md", "CLAUDE.local.md")
_IMPORT = rb"(?:^|\s|\xef\xbb\xbf)@(?:\./)?AGENTS\.md\b"
_GEMINI_FILES = rb'(?m)^(?![ \t]*//).*"fileName"\s*:\s*(\[[^\]]*|"[^"]*")'
_CODE = rb"(?s)(`+).*?\1"
"""An import written as code is only text."""


def has_block(root: str) -> bool:
    return _BLOCK_END in _read(root, AGENTS)


def host_sees_block(host: str, root: str) -> bool:
    """Does a host that starts in `root` load the whole block from some file?"""
    loads = _LOADS.get(host)
    return _BLOCK_END in loads(root) if loads else has_block(root)


def claude_reads_agents_file(root: str) -> bool:
    """Claude Code passes over AGENTS.md where it has instructions of its own, here or above."""
    agents, own = (os.path.realpath(os.path.join(root, name)) for name in (AGENTS, CLAUDE))
    if own == agents or _imports_agents_file(_read(root, CLAUDE)):
        return True
    places = {os.path.join(folder, name) for folder in _upward(root) for name in _CLAUDES_OWN}
    places.discard(os.path.join(os.path.realpath(os.path.expanduser("~")), ".claude", CLAUDE))
    return not any(map(os.path.exists, places))


def _claude_loads(root: str) -> bytes:
    agents = _read(root, AGENTS) if claude_reads_agents_file(root) else b""
    return _read(root, CLAUDE_RULE) + agents


def _codex_loads(root: str) -> bytes:
    return _read(root, OVERRIDE, AGENTS)[:CODEX_READS_BYTES]


def _pi_loads(root: str) -> bytes:
    return b"".join(_read(folder, OVERRIDE, AGENTS, CLAUDE) for folder in _upward(root))


def _gemini_loads(root: str) -> bytes:
    """GEMINI.md and what it imports, unless the project's or the user's settings name others."""
    own = _read(root, "GEMINI.md")
    home = os.environ.get("GEMINI_CLI_HOME") or os.path.expanduser("~")
    settings = b"\n".join(_read(folder, GEMINI_SETTINGS) for folder in (root, home))
    named = re.search(_GEMINI_FILES, settings)
    is_named = named and f'"{AGENTS}"'.encode() in named[1]
    return _read(root, AGENTS) if is_named or _imports_agents_file(own) else own


def _imports_agents_file(text: bytes) -> bool:
    return bool(re.search(_IMPORT, re.sub(_CODE, b"", text)))


_LOADS = {"claude": _claude_loads, "codex": _codex_loads, "pi": _pi_loads, "gemini": _gemini_loads}


def _upward(folder: str) -> list[str]:
    parent = os.path.dirname(folder)
    return [folder] if parent == folder else [folder, *_upward(parent)]


def _read(folder: str, *names: str) -> bytes:
    """The first of these files that can be read."""
    for name in names:
        try:
            return read_file(os.path.realpath(os.path.join(folder, name)))
        except OSError:
            continue
    return b""
