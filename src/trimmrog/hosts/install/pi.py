"""pi, which gets a copy of the extension in this package."""

from __future__ import annotations

import json
import os
import re
from importlib.resources import files
from pathlib import Path

from trimmrog.hosts.install.host import Host
from trimmrog.hosts.install.installer import Installer
from trimmrog.hosts.install.own_files import OwnFile
from trimmrog.hosts.install.skill import Skill

FILE = ".pi/extensions/trimmrog.ts"
SHIPPED = files("trimmrog.hosts") / "pi" / "trimmrog.ts"
_PROJECT = ".pi/"
_FOLDER_VARIABLE = "PI_CODING_AGENT_DIR"
_PROGRAM = re.compile(r"^(const PROGRAM: string\[\] = )(\[.*\]);", re.MULTILINE)


def user_folder() -> Path:
    """Return the folder whose extensions and skills pi loads in every project."""
    return Path(os.path.expanduser(os.environ.get(_FOLDER_VARIABLE) or "~/.pi/agent"))


def outdated(installer: Installer, *, for_user: bool = False) -> str:
    """Say so if the installed copy of the extension is from another version."""
    extension = _extension("" if for_user else _PROJECT)
    path = installer.locate(extension.name)
    text = installer.read(path) or ""
    if not (line := _PROGRAM.search(text)):
        return ""
    if "parentToolCallId" not in text:
        return (
            f"{path} is from an older trimmrog. Under `pi --no-session` it adds briefs to what a"
            " codemode script reads, and the script may write them to your files."
        )
    is_old = extension.is_outdated(installer, _shipped(line[2]))
    return f"{path} is from another version of trimmrog." if is_old else ""


def renew(installer: Installer) -> None:
    """Bring the project's copy up to date, unless someone has edited or committed it."""
    extension, path = _extension(_PROJECT), installer.existing(FILE)
    if not path or installer.is_tracked(path):
        return
    line = _PROGRAM.search(installer.read(path) or "")
    if line and extension.is_outdated(installer, body := _shipped(line[2])):
        extension.write(installer, body)


def _extension(prefix: str) -> OwnFile:
    return OwnFile(f"{prefix}extensions/trimmrog.ts", "// {}")


def _shipped(program: str) -> str:
    shipped = SHIPPED.read_text(encoding="utf-8")
    return _PROGRAM.sub(lambda line: f"{line[1]}{program};", shipped)


def _host(prefix: str, note: str = "") -> Host:
    extension = _extension(prefix)

    def wire(installer: Installer) -> None:
        program = installer.program_for(installer.locate(extension.name), personal=True)
        extension.write(installer, _shipped(json.dumps(program)))

    def program(installer: Installer) -> str | None:
        line = _PROGRAM.search(installer.read(installer.locate(extension.name)) or "")
        try:
            return str(json.loads(line[2])[0]) if line else None
        except (ValueError, IndexError):
            return None

    skill = Skill(f"{prefix}skills", has_tools=True)
    return Host("pi", "pi", ".pi", _FOLDER_VARIABLE, wire, extension.remove, program, skill, note)


HOST = _host(
    _PROJECT,
    "It skips the extension until you trust this project: say yes when it asks, or pass --approve.",
)
FOR_USER = _host("")
"""For installing in `user_folder`."""
