"""What became of the code that a stale passage was written for."""

from __future__ import annotations

import shlex
from difflib import SequenceMatcher
from html import escape

from trimmrog.knowledge.check.locate import locate
from trimmrog.knowledge.check.versions import Versions
from trimmrog.knowledge.folder.manifest import Pin
from trimmrog.knowledge.markdown.pages import Citation
from trimmrog.knowledge.site import excerpts
from trimmrog.knowledge.site.snapshot import Snapshot
from trimmrog.repo import git
from trimmrog.text import counted

MAX_VERSIONS = 40
"""How many changes of a file are searched for the code as it was."""
MAX_DIFF_LINES = 120
CONTEXT_LINES = 3


def figure(at: Snapshot, page: str, cited: Citation, is_gone: bool) -> str:
    """The diff, if history still has it, and the ways to clear the mark."""
    name = f"wiki/{page}.md"
    caption, diff = "The code that this was written for is not in the history at hand.", ""
    advice = "Cite what replaced it, or remove the passage."
    if is_gone:
        caption = "The cited code is gone."
    else:
        command = f"trimmrog check --confirm {shlex.quote(f'{name}:{cited.line}')}"
        advice = (
            f"If the passage still holds, run <code>{escape(command)}</code>. If not, rewrite it."
        )
        for pin in at.book.pins.get(name, ()):
            is_same = (pin.path, pin.first, pin.last) == (cited.path, cited.first, cited.last)
            if is_same and pin.symbol == cited.symbol and (found := _change(at, pin)):
                caption, diff = found
                break
    return (
        f'<figure class="excerpt"><figcaption>{escape(caption)}</figcaption>{diff}'
        f'<p class="advice">{advice}</p></figure>'
    )


def _change(at: Snapshot, pin: Pin) -> tuple[str, str] | None:
    with Versions(at.source, at.graph) as versions:
        try:
            old = _as_approved(pin, versions)
        except git.NotDownloaded:
            return None
        if old is None:
            return None
        (_, before), (first, after) = _lines(old, versions), _lines(pin, versions)
    rows: list[tuple[str, str, str]] = []
    for group in SequenceMatcher(None, before, after).get_grouped_opcodes(CONTEXT_LINES):
        rows += [("", "", "…")] * bool(rows)
        for tag, start, end, new_start, new_end in group:
            if tag != "equal":
                rows += [(" removed", "-", line) for line in before[start:end]]
            kind, sign = ("", "") if tag == "equal" else (" added", "+")
            rows += [(kind, f"{sign}{first + n}", after[n]) for n in range(new_start, new_end)]
    code = "".join(
        f'<span class="row{kind}" data-line="{label}">{escape(excerpts.shortened(line))}\n</span>'
        for kind, label, line in rows[:MAX_DIFF_LINES]
    )
    caption = f"{pin.path}, from {old.commit[:7]} to {at.source.commit[:7]}"
    if rows[MAX_DIFF_LINES:]:
        caption += f", without the last {counted(len(rows) - MAX_DIFF_LINES, 'line')}"
    return caption, f'<pre tabindex="0">{code}</pre>'


def _as_approved(pin: Pin, versions: Versions) -> Pin | None:
    """Follow the code back through its file's changes, until it is as it was approved."""
    if not pin.approved or versions.at(pin.commit) is None:
        return None
    root, commit = versions.source.root, pin.commit
    for _ in range(MAX_VERSIONS):
        last = ("rev-list", "-1", "--first-parent", commit, "--", f":(literal){pin.path}")
        changed = git.text(root, *last)
        before = changed and git.commit_id(root, f"{changed}^")
        if not (before and (found := locate(pin, versions, before))):
            return None
        if found.code.digest == pin.approved:
            return found
        pin, commit = found, before
    return None


def _lines(pin: Pin, versions: Versions) -> tuple[int, list[str]]:
    """All that a pin stands for, after the number of its first line."""
    code = versions.code(pin.path, pin.commit)
    if code is None:
        return pin.first, []
    first, last = pin.first, pin.last
    if pin.code.kind in ("definition", "statement"):
        tokens = code.tokens
        if held := tokens.around(tokens.on(first, first)[0]):
            first, last = tokens.lines[held.start], tokens.lines[held.end - 1]
    return first, code.lines[first - 1 : last]
