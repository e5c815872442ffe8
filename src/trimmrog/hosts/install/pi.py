"""pi, which gets a copy of the extension in this package."""

from __future__ import annotations

import hashlib
import json
import re
from importlib.resources import files

from trimmrog.hosts.install.host import Host
from trimmrog.hosts.install.site import Site
from trimmrog.repo.errors import TrimmrogError

FILE = ".pi/extensions/trimmrog.ts"
_PROGRAM = re.compile(r"^(const PROGRAM: string\[\] = )(\[.*\]);", re.MULTILINE)
_SEAL = "// Written by `trimmrog init`, which leaves an edited copy alone. Checksum: "


def _wire(site: Site) -> None:
    path = site.locate(FILE)
    present = site.read(path)
    if present is not None and not _is_untouched(present):
        raise TrimmrogError(
            f"{FILE} is not as trimmrog wrote it, so it was left alone. Delete it for a new copy."
        )
    shipped = (files("trimmrog.hosts") / "pi" / "trimmrog.ts").read_text(encoding="utf-8")
    program = json.dumps(site.program_for(path, personal=True))
    text = _sealed(_PROGRAM.sub(lambda line: f"{line[1]}{program};", shipped))
    if present is None or _plain(present) != text:
        site.write(path, text)


def _unwire(site: Site) -> None:
    path = site.existing(FILE)
    if path is None or _SEAL.encode() not in path.read_bytes():
        return
    if not _is_untouched(site.read(path) or ""):
        raise TrimmrogError(f"{FILE} was edited, so it was kept. Delete it, then try again.")
    site.write(path, None)


def _program(site: Site) -> str | None:
    line = _PROGRAM.search(site.read(site.locate(FILE)) or "")
    try:
        return str(json.loads(line[2])[0]) if line else None
    except (ValueError, IndexError):
        return None


def _sealed(body: str) -> str:
    return f"{_SEAL}{hashlib.sha256(body.encode()).hexdigest()[:12]}\n{body}"


def _plain(text: str) -> str:
    return text.removeprefix("\ufeff").replace("\r\n", "\n")


def _is_untouched(text: str) -> bool:
    """Is this a copy as some version of trimmrog wrote it?"""
    return _plain(text) == _sealed(_plain(text).partition("\n")[2])


HOST = Host(
    "pi",
    "pi",
    ".pi",
    "PI_CODING_AGENT_DIR",
    _wire,
    _unwire,
    _program,
    note="It skips the extension until you trust this project: say yes when it asks,"
    " or pass --approve.",
)
