"""Changing the user's files in a way that can be undone."""

from __future__ import annotations

import json
import os
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import cached_property
from pathlib import Path
from typing import Literal

from trimmrog.errors import TrimmrogError
from trimmrog.repo import blocks, git
from trimmrog.repo.discover import git_path
from trimmrog.shards import ignore
from trimmrog.system import processes
from trimmrog.system.files import clear_drafts, read_regular, read_text, write_if_changed

Change = Literal["created", "changed", "removed"]
_FOLDER, _HIDDEN = "made folder ", "hid "


class OutsideError(TrimmrogError):
    """A symlink leads to a place where trimmrog does not write."""


class Installer:
    """Changes one repository's files, and notes what it did and what it had to leave alone."""

    def __init__(self, root: Path, *, dry_run: bool = False) -> None:
        self.root = Path(os.path.realpath(root))
        self.dry_run = dry_run
        self.changes: dict[str, Change] = {}
        self.problems: list[str] = []
        self.notices: list[str] = []
        """What the user must be told, though nothing failed."""
        self._visited = {self.root}

    @contextmanager
    def attempt(self, context: str = "") -> Iterator[None]:
        """Turn a failure into a problem, so that one bad file does not stop the rest."""
        try:
            yield
        except (TrimmrogError, OSError) as error:
            self.problems.append(f"{context}{error}")

    @contextmanager
    def noting(self, path: Path) -> Iterator[None]:
        """Note what the body does to a file."""
        before = read_regular(path)
        yield
        after = read_regular(path)
        if after != before:
            done: Change = "created" if before is None else "changed"
            self.changes.setdefault(self.name(path), "removed" if after is None else done)

    def name(self, path: Path) -> str:
        return str(path.relative_to(self.root) if path.is_relative_to(self.root) else path)

    def locate(self, name: str) -> Path:
        """Follow symlinks, as long as they lead to something in the working tree."""
        path = self.root
        for part in name.split("/"):
            link = path / part
            path = Path(os.path.realpath(link))
            if not link.is_symlink():
                continue
            if not path.is_relative_to(self.root) or ".git" in self.name(path).lower().split("/"):
                fault = "out of the working tree"
            elif not os.path.exists(path):
                fault = "to nothing"
            else:
                continue
            raise OutsideError(
                f"{self.name(link)} is a symlink {fault}, so it was left alone."
                " Put the real thing in its place."
            )
        self._visited.add(path.parent)
        return path

    def existing(self, name: str) -> Path | None:
        """Return the file, if there is one that trimmrog may have written to."""
        with suppress(OutsideError):
            if (path := self.locate(name)).is_file():
                return path
        return None

    def read(self, path: Path) -> str | None:
        return read_text(path, self.name(path))

    def write(self, path: Path, text: str | None) -> None:
        """Give a file this text, or remove it."""
        if self.dry_run:
            self.changes[self.name(path)] = "removed" if text is None else "changed"
            return
        with self.noting(path):
            if text is None:
                path.unlink()
            else:
                self._note_folders(path)
                write_if_changed(path, text.encode(errors="surrogateescape"), theirs=True)

    def write_block(self, path: Path, block: blocks.Block, lines: Sequence[str]) -> None:
        self._note_folders(path)
        with self.noting(path):
            self.notices += blocks.write_block(path, block, lines)

    def remove_block(self, path: Path, block: blocks.Block) -> None:
        data = read_regular(path) if path.is_file() else None
        if not data or os.fsencode(block.name) not in data:
            return
        rest = blocks.without_block(path, block)
        if rest != data:
            self.notices += blocks.remove_block(path, block, dry_run=self.dry_run)
            self.changes[self.name(path)] = "removed" if rest is None else "changed"

    def clear_drafts(self, others: Iterable[Path] = ()) -> None:
        """Remove what killed runs left in these folders, and in those looked at so far."""
        for folder in sorted({*self._visited, *others}):
            for name in clear_drafts(folder, dry_run=self.dry_run):
                self.changes[self.name(folder / name)] = "removed"

    def is_tracked(self, path: Path) -> bool:
        return bool(git.records(self.root, "ls-files", "-z", "--", f":(literal){self.name(path)}"))

    def is_ignored(self, path: Path) -> bool:
        return bool(git.run(self.root, "check-ignore", "--", self.name(path), accept=(0, 1)))

    def hide(self, path: Path) -> None:
        self.remember({_HIDDEN + self.name(path): ""})

    def program_for(self, path: Path, *, personal: bool) -> list[str]:
        """Return how a file may call trimmrog: by this machine's path only if git cannot see it.

        A file that the user wrote and may yet commit is not hidden, unless it is `personal`.
        """
        if not self.is_tracked(path):
            if personal or not path.exists():
                self.hide(path)
            # A `!` line in .gitignore overrules the exclude file.
            if self.is_ignored(path):
                return processes.command()
        return ["trimmrog"]

    @cached_property
    def exclude_file(self) -> Path:
        return git_path(self.root, "info/exclude").resolve()

    def block_name(self, name: str) -> str:
        return ignore.block_name(self.root, name)

    def uncover_shards(self) -> None:
        block = ignore.exclude_block(self.exclude_file, self.block_name("trimmrog"))
        self.remove_block(self.exclude_file, block)

    @cached_property
    def receipt(self) -> dict[str, str]:
        """What undoing needs and the files do not show.

        It lies in comments of the exclude file, where it outlives `.trimmrog/` and `git clean`,
        and which no clone can carry.
        """
        receipt: dict[str, str] = {}
        for line in blocks.read_block(self.exclude_file, self._receipt_name) or []:
            with suppress(ValueError):
                match json.loads(line.removeprefix("#")):
                    case [str(key), str(value)]:
                        receipt[key] = value
        return receipt

    def remember(self, facts: dict[str, str]) -> None:
        """Add to the receipt. Call it before the change, so that a kill between them is safe."""
        if facts.items() <= self.receipt.items():
            return
        self.receipt.update(facts)
        lines = [f"# {json.dumps(fact)}" for fact in self.receipt.items()] + self._hiding()
        with self.noting(self.exclude_file):
            self.notices += blocks.write_block(self.exclude_file, self._receipt_block(), lines)

    def leave(self) -> None:
        """Remove the folders that trimmrog made, if they are empty now, and the receipt."""
        self.clear_drafts([self.exclude_file.parent])
        for name in sorted(self._noted(_FOLDER), reverse=True):
            with suppress(OSError):
                inside = {f"{name}/{entry}" for entry in os.listdir(self.root / name)}
                gone = {n.rstrip("/") for n, done in self.changes.items() if done == "removed"}
                if inside <= gone:
                    if not self.dry_run:
                        os.rmdir(self.root / name)
                    self.changes[f"{name}/"] = "removed"
        self.remove_block(self.exclude_file, self._receipt_block())

    def _hiding(self) -> list[str]:
        return ["/" + re.sub(r"[^\w./-]", "?", name) for name in self._noted(_HIDDEN)]

    def _receipt_block(self) -> blocks.Block:
        hiding = self._hiding()
        return blocks.Block(lambda x: x.startswith('# ["') or x in hiding, self._receipt_name)

    @cached_property
    def _receipt_name(self) -> str:
        return self.block_name("trimmrog hosts")

    def _noted(self, kind: str) -> list[str]:
        return [key.removeprefix(kind) for key in self.receipt if key.startswith(kind)]

    def _note_folders(self, path: Path) -> None:
        if missing := [folder for folder in path.parents if not os.path.lexists(folder)]:
            self.remember({_FOLDER + self.name(folder): "" for folder in missing})


class PlainInstaller(Installer):
    """For a folder outside git: pi's in the user's home, or a project with no repository.

    Nothing here came with a clone or leaves with one, and there is no place for a receipt.
    """

    def __init__(self, root: Path) -> None:
        super().__init__(root)
        self.receipt = {}

    def locate(self, name: str) -> Path:
        path = Path(os.path.realpath(self.root / name))
        self._visited.add(path.parent)
        return path

    def is_tracked(self, path: Path) -> bool:
        return False

    def is_ignored(self, path: Path) -> bool:
        return True

    def remember(self, facts: dict[str, str]) -> None:
        pass

    def leave(self) -> None:
        """Remove the folders that held nothing but trimmrog's files."""
        self.clear_drafts()
        for name in [name for name, done in self.changes.items() if done == "removed"]:
            with suppress(OSError):
                for folder in (self.root / name).parents:
                    if self.root in folder.parents:
                        folder.rmdir()
