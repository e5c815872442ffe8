"""pi, which gets a copy of the extension in this package."""

from __future__ import annotations

import json
import os
import re
from importlib.resources import files
from pathlib import Path

from trimmrog.hosts.install.host import Host
from trimmrog.hosts.install.sealed import SealedFile
from trimmrog.hosts.install.site import Site
from trimmrog.hosts.install.skill import Skill

FILE = ".pi/extensions/trimmrog.ts"
SHIPPED = files("trimmrog.hosts") / "pi" / "trimmrog.ts"
_FOLDER_VARIABLE = "PI_CODING_AGENT_DIR"
_PROGRAM = re.compile(r"^(const PROGRAM: string\[\] = )(\[.*\]);", re.MULTILINE)


def user_folder() -> Path:
    """Return the folder whose extensions and skills pi loads in every project."""
    return Path(os.path.expanduser(os.environ.get(_FOLDER_VARIABLE) or "~/.pi/agent"))


def _host(prefix: str, note: str = "") -> Host:
    extension = SealedFile(f"{prefix}extensions/trimmrog.ts", "// {}")

    def wire(site: Site) -> None:
        program = json.dumps(site.program_for(site.locate(extension.name), personal=True))
        shipped = SHIPPED.read_text(encoding="utf-8")
        extension.write(site, _PROGRAM.sub(lambda line: f"{line[1]}{program};", shipped))

    def program(site: Site) -> str | None:
        line = _PROGRAM.search(site.read(site.locate(extension.name)) or "")
        try:
            return str(json.loads(line[2])[0]) if line else None
        except (ValueError, IndexError):
            return None

    skill = Skill(f"{prefix}skills", has_tools=True)
    return Host("pi", "pi", ".pi", _FOLDER_VARIABLE, wire, extension.remove, program, skill, note)


HOST = _host(
    ".pi/",
    "It skips the extension until you trust this project: say yes when it asks, or pass --approve.",
)
FOR_USER = _host("")
"""For a site in `user_folder`."""
