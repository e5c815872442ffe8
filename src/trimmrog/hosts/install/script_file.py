"""A copy of a script in this package, for a host that takes plug-ins rather than commands."""

from __future__ import annotations

import json
import re
from dataclasses import dataclass
from importlib.resources.abc import Traversable

from trimmrog.hosts.install.installer import Installer
from trimmrog.hosts.install.own_files import OwnFile

_PROGRAM = re.compile(r"^(const PROGRAM: string\[\] = )(\[.*\]);", re.MULTILINE)


@dataclass(frozen=True)
class ScriptFile:
    name: str
    shipped: Traversable

    def wire(self, installer: Installer) -> None:
        program = installer.program_for(installer.locate(self.name), personal=True)
        self._file.write(installer, self._body(json.dumps(program)))

    def unwire(self, installer: Installer) -> None:
        self._file.remove(installer)

    def program(self, installer: Installer) -> str | None:
        try:
            return str(json.loads(self._command(installer))[0])
        except (ValueError, IndexError):
            return None

    def is_outdated(self, installer: Installer) -> bool:
        command = self._command(installer)
        return bool(command) and self._file.is_outdated(installer, self._body(command))

    def renew(self, installer: Installer) -> None:
        """Bring the copy up to date, unless someone has edited or committed it."""
        path = installer.existing(self.name)
        if path and not installer.is_tracked(path) and self.is_outdated(installer):
            self._file.write(installer, self._body(self._command(installer)))

    @property
    def _file(self) -> OwnFile:
        return OwnFile(self.name, "// {}")

    def _command(self, installer: Installer) -> str:
        line = _PROGRAM.search(installer.read(installer.locate(self.name)) or "")
        return line[2] if line else ""

    def _body(self, command: str) -> str:
        shipped = self.shipped.read_text(encoding="utf-8")
        return _PROGRAM.sub(lambda line: f"{line[1]}{command};", shipped)
