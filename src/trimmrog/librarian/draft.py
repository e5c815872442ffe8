"""The agent's copy of the knowledge folder, and which of its changes may land at all."""

from __future__ import annotations

import ast
import os
import re
import shutil
import stat
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path

from trimmrog.knowledge.canvas import diagram_lib
from trimmrog.knowledge.canvas.script import syntax_tree
from trimmrog.knowledge.check.findings import Finding
from trimmrog.librarian.landing import Edits
from trimmrog.librarian.memory import is_deletion
from trimmrog.system.files import NotRegularError, read_regular

MAX_FILE_BYTES = 256 * 1024
MAX_CHANGED_FILES = 200
MAX_PATH_CHARS = 200
MAX_COPIED_BYTES = 16 * 1024 * 1024
"""Of one file. No such file can land, so a copy that is cut short harms nothing."""

SCRIPT = re.compile(r"canvas/scripts/diag_([\w-]+)\.py")
_SIGN_OFF = re.compile(rb"\nSubject: .*\nApplied: .*\s*\Z")
_PART = r"\w[\w .+-]*"
_ALLOWED = re.compile(
    rf"AGENTS\.md|{SCRIPT.pattern}|(?:wiki|agents/pi-reflect|\.agents/skills)(?:/{_PART})+\.md"
)
# Deeper down, a coding agent that a person runs in the folder would load these as instructions.
_INSTRUCTIONS = re.compile(r"/(?:AGENTS(?:\.override)?|CLAUDE(?:\.local)?)\.md\Z")


@dataclass
class Proposal:
    """What the agent did to its draft."""

    edits: Edits = field(default_factory=dict)
    faults: list[Finding] = field(default_factory=list)
    """For files that are in a proper place, but cannot land as they are."""
    unfit: Edits = field(default_factory=dict)
    """The contents of those, to be mended."""
    dropped: list[str] = field(default_factory=list)
    """Files that are not the agent's to write."""
    boundary: list[str] = field(default_factory=list)


@contextmanager
def workspace(folder: Path) -> Iterator[Path]:
    """A private folder beside the knowledge folder, whose lock the caller holds."""
    base = _workspaces(folder)
    base.mkdir(parents=True, exist_ok=True)
    try:
        # A new name each time, in case the agent of a killed cycle is still writing.
        yield Path(tempfile.mkdtemp(dir=base, prefix=""))
    finally:
        sweep(folder)


def sweep(folder: Path) -> None:
    remove(_workspaces(folder))


def _workspaces(folder: Path) -> Path:
    return folder.parent / ".cycles" / folder.name


def remove(path: Path) -> None:
    """Delete a tree, whatever modes were set in it."""
    if path.is_symlink() or path.is_file():
        path.unlink()
        return
    with suppress(OSError):
        path.chmod(stat.S_IRWXU)
    for above, names, _ in os.walk(path):
        for inner in (Path(above, name) for name in names):
            if not inner.is_symlink():
                with suppress(OSError):
                    inner.chmod(stat.S_IRWXU)
    shutil.rmtree(path, ignore_errors=True)


def read_knowledge(folder: Path) -> dict[str, bytes]:
    """The plain files of a knowledge folder, without git's or any program's hidden ones."""
    tops = [top for top in folder.iterdir() if top.name == ".agents" or top.name[0] != "."]
    found = (item for top in tops for item in _read(folder, top))
    return {name: data for name, data in found if data is not None and "/." not in name}


def fill(target: Path, files: Mapping[str, bytes | None]) -> None:
    """Make `target` hold these files and nothing else."""
    remove(target)
    target.mkdir()
    for name, data in files.items():
        if data is not None:
            (target / name).parent.mkdir(parents=True, exist_ok=True)
            (target / name).write_bytes(data)


def is_allowed(name: str) -> bool:
    return bool(_ALLOWED.fullmatch(name)) and not _INSTRUCTIONS.search(name)


def collect(draft: Path, base: Mapping[str, bytes]) -> Proposal:
    """Compare a draft with the files that it was made from."""
    found = dict(_read(draft, draft))
    proposal = Proposal()
    for name in sorted({*found, *base}):
        data = found.get(name)
        if name in found and data is not None and data == base.get(name):
            continue
        if not is_allowed(name):
            # Sandboxes leave empty files and links behind, and exports go with their script.
            proposal.dropped += [name] if data else []
        elif name not in found or (data is not None and is_deletion(data)):
            proposal.edits |= {name: None} if name in base else {}
        elif why := _fault(name, data, len(proposal.edits)):
            proposal.faults.append(Finding(name, 1, "unreadable", *why))
            proposal.unfit[name] = data
        else:
            proposal.edits[name] = data
            if data and SCRIPT.fullmatch(name) and _reaches_out(data):
                proposal.boundary.append(f"{name} holds code other than diagram_lib calls")
    return proposal


def _read(folder: Path, path: Path) -> Iterator[tuple[str, bytes | None]]:
    """Gives None for what is no plain, readable file. Follows no symlink."""
    name = path.relative_to(folder).as_posix()
    try:
        if path.is_dir() and not path.is_symlink():
            for inner in path.iterdir():
                yield from _read(folder, inner)
        else:
            yield name, read_regular(path, MAX_COPIED_BYTES)
    except (OSError, NotRegularError):
        yield name, None


def _fault(name: str, data: bytes | None, changed: int) -> tuple[str, str] | None:
    if data is None:
        return "It is not a plain file that can be read.", "Make it one."
    if len(data) > MAX_FILE_BYTES:
        return f"It has over {MAX_FILE_BYTES:,} bytes.", "Split it."
    if len(os.fsencode(name)) > MAX_PATH_CHARS:
        return f"Its path has over {MAX_PATH_CHARS} characters.", "Rename it."
    if b"\0" in data or data.decode(errors="replace").encode() != data:
        return "It is not UTF-8 text.", "Write it again as text."
    if name.startswith("wiki/") and _SIGN_OFF.search(data):
        return "It ends in your message's closing lines.", "Take them out."
    if changed >= MAX_CHANGED_FILES:
        return f"One cycle may change {MAX_CHANGED_FILES} files.", "Leave it for a later cycle."
    return None


def _reaches_out(script: bytes) -> bool:
    """Tell a script that would act on the world, if it were ever run, from a merely faulty one."""
    try:
        tree = syntax_tree(script)
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return False
    for node in ast.walk(tree):
        match node:
            case ast.ImportFrom("diagram_lib"):
                pass
            case ast.Call(ast.Name(name)) if name in diagram_lib.__all__:
                pass
            case ast.Import() | ast.ImportFrom() | ast.Call():
                return True
    return False
