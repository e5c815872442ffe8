"""`manifest.json`: whose knowledge a folder is, and which of its files trimmrog made."""

from __future__ import annotations

import json
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, Literal

import msgspec
from msgspec import Struct

from trimmrog.errors import TrimmrogError
from trimmrog.knowledge.folder.paths import is_plain_name

FILE_NAME = "manifest.json"
FORMAT = "trimmrog-knowledge"
VERSION = 1


class Owner(Struct, frozen=True):
    """The watched repository. Every version of the format keeps these fields."""

    name: str
    path: str
    root_commit: str
    """Recognises the repository after a move."""


class Generated(Struct, frozen=True, omit_defaults=True):
    """A file as trimmrog last wrote it. Other bytes on disk are somebody's edit."""

    sha256: str
    source: str = ""
    """For a picture, the hash of the script that it was drawn from."""


class Component(Struct, frozen=True, omit_defaults=True):
    """A part of the code. It holds files, smaller parts, or both."""

    name: str
    page: str = ""
    folder: str = ""
    """The folder that it stands for; empty if it was grouped by the graph."""
    namesakes: tuple[str, ...] = ()
    """The files or folders that gave a group its name, which lasts while they do."""
    files: tuple[str, ...] = ()
    parts: tuple[Component, ...] = ()

    def walk(self) -> Iterator[Component]:
        yield self
        for part in self.parts:
            yield from part.walk()

    def all_files(self) -> list[str]:
        return [path for component in self.walk() for path in component.files]


def lineages(parts: Sequence[Component]) -> Iterator[tuple[Component, ...]]:
    """For each component, those from the top level down to itself."""
    for part in parts:
        yield (part,)
        yield from ((part, *below) for below in lineages(part.parts))


class Fingerprint(Struct, frozen=True, omit_defaults=True):
    """Cited code, described so that it can be found again wherever it has gone."""

    kind: Literal["definition", "statement", "lines", "words"]
    digest: str
    size: int
    """In tokens, as are `lead` and `tail`."""
    lead: int = 0
    """How far into the code the first cited line begins."""
    tail: int = 0
    """How far into the code the last cited line ends; 0 unless a range is cited."""
    scope: str = ""
    """The qualified name of the definition that it is, or lies in."""


class Pin(Struct, frozen=True, omit_defaults=True):
    """What a citation stood for. It changes only with the citation, its passage or that code."""

    path: str
    first: int
    last: int
    commit: str
    """A commit in which those lines hold the code."""
    code: Fingerprint
    symbol: str = ""
    passage: str = ""
    """A hash of the words around the citation, to tell when they were rewritten."""
    approved: str = ""
    """While the passage is stale, the digest of the code that it was written for."""
    gone: bool = False


Pins = dict[str, tuple[Pin, ...]]
"""By page or script, as a path from the knowledge folder."""


class Manifest(Struct, frozen=True):
    repo: Owner
    branch: str | None = None
    """None until a branch is checked out; HEAD is followed meanwhile."""
    generated: dict[str, Generated] = {}
    components: tuple[Component, ...] = ()
    pins: Pins = {}


def dump(manifest: Manifest) -> bytes:
    # The standard encoder can escape file names that are not UTF-8; msgspec's cannot.
    fields = {"format": FORMAT, "version": VERSION, **msgspec.to_builtins(manifest)}
    return json.dumps(fields, indent=1).encode() + b"\n"


def owner_of(data: bytes) -> Owner | None:
    """Return whose manifest this is, in any version, or None if it is none of ours."""
    try:
        return msgspec.convert(_fields(data).get("repo"), Owner)
    except (ValueError, RecursionError):
        return None


def parse(data: bytes, folder: Path) -> Manifest:
    try:
        fields = _fields(data)
        version = msgspec.convert(fields.get("version"), int)
        if version > VERSION:
            raise TrimmrogError(
                f"{folder} is in knowledge format {version}, and this trimmrog knows only"
                f" format {VERSION}. Upgrade trimmrog; nothing was changed."
            )
        manifest = msgspec.convert(fields, Manifest)
        for name in manifest.generated:
            if not is_plain_name(name):
                raise ValueError(f"{name!r} is no file of the knowledge folder")
    except (ValueError, RecursionError) as error:
        raise TrimmrogError(
            f"{folder / FILE_NAME} is missing or damaged ({error})."
            f" Run `git checkout HEAD -- {FILE_NAME}` in that folder to restore it."
        ) from error
    return manifest


def _fields(data: bytes) -> dict[str, Any]:
    fields = json.loads(data)
    if not isinstance(fields, dict) or fields.get("format") != FORMAT:
        raise ValueError(f'its "format" is not "{FORMAT}"')
    return fields
