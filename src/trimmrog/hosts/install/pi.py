"""pi, which gets a copy of the extension in this package."""

from __future__ import annotations

import os
from dataclasses import replace
from importlib.resources import files
from pathlib import Path

from trimmrog.errors import TrimmrogError
from trimmrog.hosts.install.host import Host
from trimmrog.hosts.install.installer import Installer
from trimmrog.hosts.install.pi_subfolders import Loader
from trimmrog.hosts.install.script_file import ScriptFile
from trimmrog.hosts.install.skill import Skill

FILE = ".pi/extensions/trimmrog.ts"
SHIPPED = files("trimmrog.hosts") / "pi" / "trimmrog.ts"
_FOLDER_VARIABLE = "PI_CODING_AGENT_DIR"
_IN_PROJECT = ScriptFile(FILE, SHIPPED)
_FOR_USER = ScriptFile("extensions/trimmrog.ts", SHIPPED)


def user_folder() -> Path:
    """Return the folder whose extensions and skills pi loads in every project."""
    return Path(os.path.expanduser(os.environ.get(_FOLDER_VARIABLE) or "~/.pi/agent"))


def outdated(installer: Installer, *, for_user: bool = False) -> str:
    """Say so if the installed copy of the extension is from another version."""
    extension = _FOR_USER if for_user else _IN_PROJECT
    path = installer.locate(extension.name)
    if extension.program(installer) is None:
        return ""
    if "parentToolCallId" not in (installer.read(path) or ""):
        return (
            f"{path} is from an older trimmrog. Under `pi --no-session` it adds briefs to what a"
            " codemode script reads, and the script may write them to your files."
        )
    is_old = extension.is_outdated(installer)
    return f"{path} is from another version of trimmrog." if is_old else ""


def lacks_subfolders(installer: Installer) -> bool:
    """Would pi, started in a subfolder, go without the extension?"""
    has_user_copy = (user_folder() / _FOR_USER.name).exists()
    return not has_user_copy and _loader(installer).is_lacking()


def _loader(installer: Installer) -> Loader:
    return Loader(installer, _IN_PROJECT, user_folder())


def _wire(installer: Installer) -> None:
    _IN_PROJECT.wire(installer)
    try:
        _loader(installer).write()
    except (TrimmrogError, OSError) as error:
        installer.notices.append(f"pi gets trimmrog only if started in the top folder. {error}")


def _unwire(installer: Installer) -> None:
    with installer.attempt():
        _loader(installer).remove()
    _IN_PROJECT.unwire(installer)


HOST = Host(
    "pi",
    "pi",
    ".pi",
    _FOLDER_VARIABLE,
    _wire,
    _unwire,
    _IN_PROJECT.program,
    Skill(".pi/skills", has_tools=True),
    "It skips the extension until you trust this project: say yes when it asks, or pass --approve.",
    renew=_IN_PROJECT.renew,
)
FOR_USER = replace(
    HOST,
    wire=_FOR_USER.wire,
    unwire=_FOR_USER.unwire,
    program=_FOR_USER.program,
    skill=Skill("skills", has_tools=True),
    note="",
    renew=None,
)
"""For installing in `user_folder`."""
