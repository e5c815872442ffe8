"""The agent's memory: seeding it, recalling it, and promoting the learnings that prove useful."""

from __future__ import annotations

import os
import re
from dataclasses import dataclass
from importlib import resources
from pathlib import Path

import msgspec

from trimmrog.knowledge.folder import history
from trimmrog.knowledge.folder.paths import has_plain_way, numbered
from trimmrog.system.files import read_regular, write_if_changed
from trimmrog.text import printable

HOME = "agents/pi-reflect"
INDEX = f"{HOME}/MEMORY.md"
# The sources have other names, so that no coding agent takes them for its own instructions.
SEEDS = {
    "AGENTS.md": "start.md",
    f"{HOME}/IDENTITY.md": "identity.md",
    f"{HOME}/ENVIRONMENT.md": "environment.md",
    INDEX: "index.md",
    ".agents/skills/canvas-update/SKILL.md": "canvas-update.md",
    ".agents/skills/wiki-update/SKILL.md": "wiki-update.md",
    ".agents/skills/observe-traces/SKILL.md": "observe-traces.md",
}
WRITING_SKILLS = (".agents/skills/wiki-update/SKILL.md", ".agents/skills/canvas-update/SKILL.md")
_SEEDING = "seed the librarian's memory"
DELETE = "DELETE"
PROMOTION_CYCLES = 2
MAX_SUBJECT_CHARACTERS = 72
# Four of these, with their headings, fit into one argument of a command: 128 KiB on Linux.
MAX_RECALLED_BYTES = 16_000
_RECALLED = (f"{HOME}/IDENTITY.md", f"{HOME}/ENVIRONMENT.md", INDEX, "AGENTS.md")
# A draft has no .git, so the agent can neither see nor raise its counts.
COUNTS = ".git/trimmrog-learnings.json"
_DATE = re.compile(r"^\d{4}-\d\d-\d\d-")
_FIELD = re.compile(r"^[ \t>*_`-]*(subject|applied)[*_`]*:[*_]*(.*)$", re.I | re.M)


@dataclass(frozen=True)
class Report:
    subject: str = ""
    """One printable line; empty if the agent gave none."""
    applied: tuple[str, ...] = ()
    """The slugs of the learnings that it says it applied."""


class _Counts(msgspec.Struct, frozen=True):
    version: int = 1
    applied: dict[str, int] = {}
    """Clean cycles, by the file name of each learning that predates the running cycle."""


def seed(folder: Path) -> list[str]:
    """Prepare for a cycle: commit the seeds that the folder never had, and renew unedited ones.

    Returns their names. Hold the folder's lock.
    """
    had, staged = history.ever_committed(folder, SEEDS), history.staged(folder)
    written = []
    for name, source in SEEDS.items():
        data = resources.files(__package__).joinpath("seeds", source).read_bytes()
        # A seed that is there but was never committed is that of a killed cycle.
        is_free = not os.path.lexists(folder / name) or _read(folder, name) == data
        is_free = is_free and staged.get(name, data) == data
        if (name not in had and is_free and has_plain_way(folder, name)) or _is_outdated(
            folder, name, data
        ):
            write_if_changed(folder / name, data)
            written.append(name)
    if written:
        history.commit(folder, written, _SEEDING, {})
    counts = _load_counts(folder)
    _save_counts(folder, {name: counts.get(name, 0) for name in _learnings(folder)})
    return written


def _is_outdated(folder: Path, name: str, seed: bytes) -> bool:
    """It is an earlier seed, or the new one as a killed cycle left it, and nobody has edited it."""
    last = history.committed(folder, name)
    if last in (None, seed) or _read(folder, name) not in (last, seed):
        return False
    is_seeded = history.last_subject(folder, name) == f"{history.AUTHOR}: {_SEEDING}"
    return is_seeded and name not in history.staged(folder)


def role(draft: Path) -> str:
    """What the agent knows from the start, whichever files its program reads by itself."""
    parts = ["You are pi-reflect, a repository's librarian. These files are your memory."]
    for name in _RECALLED:
        if data := _read(draft, name, MAX_RECALLED_BYTES + 1):
            text = data[:MAX_RECALLED_BYTES].decode("utf-8-sig", "ignore").replace("\0", "")
            if len(data) > MAX_RECALLED_BYTES:
                text += f"\n[Cut at {MAX_RECALLED_BYTES:,} bytes. Read the rest, and shorten it.]"
            lines = "\n".join(text.strip().splitlines())
            parts.append(f'<file path="{name}">\n{lines}\n</file>')
    return "\n\n".join(parts)


def is_deletion(data: bytes) -> bool:
    """Say whether a draft's file asks to be deleted, as an agent with no such tool must."""
    return data.decode("utf-8-sig", "replace").strip() in ("", DELETE)


def read_report(reply: str) -> Report:
    fields = {key.lower(): value.strip() for key, value in _FIELD.findall(reply)}
    subject = " ".join(fields.get("subject", "").split())
    if re.fullmatch(r'`[^`]*`|"[^"]*"', subject):
        subject = subject[1:-1]
    subject = printable(subject.removeprefix(f"{history.AUTHOR}:").strip(" *"))
    if len(subject) > MAX_SUBJECT_CHARACTERS:
        subject = f"{subject[: MAX_SUBJECT_CHARACTERS - 1].rstrip()}…"
    # A remark in brackets is no slug: "none (cite-first did not apply)".
    listed = re.sub(r"\(.*?\)", "", fields.get("applied", ""))
    slugs = [_slug(item.strip(" `*\"'[].")) for item in re.split(r"[,;]", listed)]
    slugs = [slug for slug in slugs if slug and not re.match(r"none(?![\w-])", slug)]
    return Report(subject, tuple(dict.fromkeys(slugs)))


def merge(first: Report, repair: Report) -> Report:
    """The report of a cycle with a repair. Only the first run knows what the work was."""
    applied = dict.fromkeys((*first.applied, *repair.applied))
    return Report(first.subject or repair.subject, tuple(applied))


def record_clean_cycle(folder: Path, report: Report) -> list[str]:
    """Count the applied learnings and promote those that are due. Returns the files to commit."""
    before = _load_counts(folder)
    after = {
        name: before[name] + (_slug(name) in report.applied) if name in before else 0
        for name in _learnings(folder)
    }
    _save_counts(folder, after)
    due = [name for name, count in after.items() if count >= PROMOTION_CYCLES]
    return sorted({changed for name in due for changed in _promote(folder, name)})


def _promote(folder: Path, name: str) -> list[str]:
    """Move a learning. The old file goes last, so the next cycle can finish a killed move."""
    old, slug = f"learnings/{name}", _slug(name)
    data = _read(folder, f"{HOME}/{old}")
    if data is None or not has_plain_way(folder, f"{HOME}/playbook/{name}"):
        return []
    new = next(
        place
        for place in (f"playbook/{each}.md" for each in numbered(slug))
        if not os.path.lexists(folder / HOME / place) or _read(folder, f"{HOME}/{place}") == data
    )
    write_if_changed(folder / HOME / new, data)
    changed = [f"{HOME}/{old}", f"{HOME}/{new}"]
    if (index := _read(folder, INDEX)) is not None:
        title = data.decode("utf-8-sig", "replace").strip().partition("\n")[0].strip("# \r")
        text = _reindex(index.decode(errors="surrogateescape"), name, new, title)
        write_if_changed(folder / INDEX, text.encode(errors="surrogateescape"))
        changed.append(INDEX)
    (folder / HOME / old).unlink()
    return changed


def _reindex(text: str, name: str, new: str, title: str) -> str:
    """Point the index at the playbook, and move the learning's entry under that heading."""
    bom = "\ufeff" if text.startswith("\ufeff") else ""
    end = next((each for each in ("\r\n", "\r") if each in text), "\n")
    text = text.removeprefix(bom).replace(end, "\n").rstrip("\n") + "\n"
    text = re.sub(rf"(?<![\w-])(?:learnings/)?{re.escape(name)}", lambda _: new, text)
    # An entry is a list item that begins with the link, with the lines that it wraps onto.
    item = rf"^[-*+] +(?:\[[^\]\n]*\]\(|`)?[\w./-]*?{re.escape(new)}.*\n(?:[ \t]+\S.*\n)*"
    entry = "" if new in text else f"- [{_slug(new)}]({new}): {title}\n"
    if found := re.search(item, text, re.M):
        entry, text = found[0], text[: found.start()] + text[found.end() :]
    if entry:
        section = re.search(r"^#+ +playbook\b.*\n(?:(?!#+ ).*\n)*", text, re.I | re.M)
        head = text[: section.end()].rstrip() if section else f"{text.rstrip()}\n\n## Playbook"
        rest = text[section.end() :] if section else ""
        gap = "\n" if head.rpartition("\n")[2].startswith(("- ", "* ", "+ ", " ")) else "\n\n"
        text = f"{head}{gap}{entry}\n{rest}".rstrip("\n") + "\n"
    return bom + text.replace("\n", end)


def _slug(name: str) -> str:
    return _DATE.sub("", name.rpartition("/")[2].lower().removesuffix(".md"))


def _learnings(folder: Path) -> list[str]:
    names = sorted(path.name for path in (folder / HOME / "learnings").glob("?*.[mM][dD]"))
    return [name for name in names if _read(folder, f"{HOME}/learnings/{name}", 1)]


def _read(folder: Path, name: str, limit: int = -1) -> bytes | None:
    """Read a plain file. A symlink could bring any file of the user's into a prompt."""
    path = folder / name
    is_plain = has_plain_way(folder, name) and path.is_file() and not path.is_symlink()
    return read_regular(path, limit) if is_plain else None


def _load_counts(folder: Path) -> dict[str, int]:
    try:
        return msgspec.json.decode(read_regular(folder / COUNTS) or b"{}", type=_Counts).applied
    except (msgspec.DecodeError, ValueError, RecursionError):
        return {}  # Losing the counts only delays a promotion.


def _save_counts(folder: Path, counts: dict[str, int]) -> None:
    named = {name: count for name, count in counts.items() if name.isprintable()}
    write_if_changed(folder / COUNTS, msgspec.json.encode(_Counts(applied=named)))
