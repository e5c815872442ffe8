"""A loader among the user's pi extensions, which serves one repository's subfolders."""

from __future__ import annotations

import hashlib
import json
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from importlib.resources import files
from pathlib import Path

from trimmrog.errors import TrimmrogError
from trimmrog.hosts.install.installer import Installer, PlainInstaller
from trimmrog.hosts.install.own_files import OwnFile
from trimmrog.hosts.install.script_file import ScriptFile
from trimmrog.system import processes

_SHIPPED = files("trimmrog.hosts") / "pi" / "subfolders.ts"
_SETUP = re.compile(r"^(const SETUP = )(\{.*\});", re.MULTILINE)
_NAME = "extensions/trimmrog-in-{}.ts"


@dataclass(frozen=True)
class Loader:
    project: Installer
    extension: ScriptFile
    user_folder: Path

    def write(self) -> None:
        if self._is_wanted:
            with self._home() as home:
                self._file.write(home, self._body())

    def remove(self) -> None:
        with self._home() as home:
            self._file.remove(home)

    def is_lacking(self) -> bool:
        home = PlainInstaller(self.user_folder)
        with suppress(TrimmrogError, OSError):
            is_there = home.existing(self._file.name)
            return self._is_wanted and (not is_there or self._file.is_outdated(home, self._body()))
        return False

    @property
    def _is_wanted(self) -> bool:
        """A main checkout's serves its worktrees. A user who has never run pi gets none."""
        return self.user_folder.is_dir() and (self.project.root / ".git").is_dir()

    @property
    def _file(self) -> OwnFile:
        digest = hashlib.sha256(os.fsencode(self.project.root)).hexdigest()
        return OwnFile(_NAME.format(digest[:12]), "// {}")

    def _body(self) -> str:
        paths = {"root": str(self.project.root), "extension": str(self.extension.shipped)}
        setup = json.dumps({**paths, "program": processes.command()})
        return _SETUP.sub(lambda line: f"{line[1]}{setup};", _SHIPPED.read_text(encoding="utf-8"))

    @contextmanager
    def _home(self) -> Iterator[Installer]:
        """Changes in the user's folder count as the project's."""
        home = PlainInstaller(self.user_folder)
        home.dry_run = self.project.dry_run
        try:
            yield home
        except TrimmrogError as error:
            raise TrimmrogError(f"In {home.root}: {error}") from error
        self._remove_orphans(home)
        if not home.dry_run:
            home.leave()
        self.project.changes |= {str(home.root / name): did for name, did in home.changes.items()}

    def _remove_orphans(self, home: Installer) -> None:
        """Those of repositories that were moved or deleted."""
        for path in sorted(home.root.glob(_NAME.format("*"))):
            with suppress(TrimmrogError, OSError, ValueError, KeyError):
                line = _SETUP.search(home.read(path) or "")
                if line and not os.path.exists(json.loads(line[2])["root"]):
                    OwnFile(home.name(path), "// {}").remove(home)
