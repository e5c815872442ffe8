"""Finding pi-reflect, the extension that trimmrog's replaces."""

from __future__ import annotations

import json
import os
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from trimmrog.hosts.install import pi
from trimmrog.system.files import MAX_TEXT_BYTES, read_or_empty

FIX = "Remove it. trimmrog reads the lessons that it saved."
_PACKAGE = re.compile(r"(?:^|[/:])pi-reflect(?:\.git)?/?(?:[@#][^/]*)?$", re.IGNORECASE)
_SCRIPTS = (".ts", ".js")


def warnings(root: Path) -> list[str]:
    """Say where pi would load it from in this project."""
    return [
        f"The old pi-reflect extension is {place}. Its tools have the same names as trimmrog's,"
        " and it can lose lessons that others save."
        for folder in (root / ".pi", pi.user_folder())
        for place in _places(folder)
    ]


def _places(folder: Path) -> Iterator[str]:
    for path in sorted(folder.glob("extensions/*")):
        if _holds_it(path):
            yield f"in {path}"
    settings = folder / "settings.json"
    for source in _listed(settings):
        if _PACKAGE.search(source) or _holds_it(folder / os.path.expanduser(source)):
            yield f"listed in {settings} as {source}"


def _listed(settings: Path) -> Iterator[str]:
    try:
        document = json.loads(_read(settings))
    except (ValueError, RecursionError):
        return  # pi loads nothing from such a file either.
    for key in ("packages", "extensions"):
        entries = document.get(key) if isinstance(document, dict) else None
        for entry in entries if isinstance(entries, list) else ():
            match entry:
                case {"extensions": []}:
                    pass  # The package is there, with its extensions turned off.
                case str(source) | {"source": str(source)} if not source.startswith(("!", "-")):
                    yield source.removeprefix("+")


def _holds_it(path: Path) -> bool:
    """People copy it under any name, so it is known by a tool that it registers."""
    scripts = [path]
    if os.path.isdir(path):
        scripts = [s for below in ("*", "src/*", "extensions/*") for s in path.glob(below)]
    texts = (_read(script) for script in scripts if script.suffix in _SCRIPTS)
    return any(b"reflect_capture" in text and b"trimmrog" not in text for text in texts)


def _read(path: Path) -> bytes:
    with suppress(OSError, ValueError):
        return read_or_empty(os.path.realpath(path), MAX_TEXT_BYTES)
    return b""
