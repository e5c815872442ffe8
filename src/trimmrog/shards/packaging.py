"""Finding the packaging rules that would ship shards although git ignores them."""

from __future__ import annotations

import json
import re
import tomllib
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from posixpath import basename
from typing import Any

from pathspec import GitIgnoreSpec, PathSpec

from trimmrog.errors import TrimmrogError
from trimmrog.repo import git
from trimmrog.repo.settings import Layout
from trimmrog.repo.sources import WorkTree
from trimmrog.shards.layouts import MIRROR, shard_path
from trimmrog.system.files import read_regular

MAX_MANIFEST_BYTES = 1_000_000

_Rule = tuple[str, list[str]]
"""What a user would call the rule, and what it packs, as gitignore patterns."""

_BROKEN = (OSError, TrimmrogError, ValueError, TypeError, AttributeError, RecursionError, re.error)
_EMBED = re.compile(r"^\s*//go:embed\s+(.*)", re.MULTILINE)
_EMBED_WORD = re.compile(r'"([^"]*)"|`([^`]*)`|(\S+)')


def packaging_hazards(root: Path, layout: Layout, sources: Iterable[str]) -> list[str]:
    """Name each rule that would pack shards, with one shard that it matches."""
    shards = [shard_path(layout, source, "calls") for source in sources]
    shards = [path for path in shards if not path.startswith(MIRROR)]
    if not shards:
        return []
    readers = {p: _READERS[basename(p)] for p in WorkTree(root).paths() if basename(p) in _READERS}
    found = git.run(root, "grep", "-lzF", "--untracked", "//go:embed", "--", "*.go", accept=(0, 1))
    readers.update(dict.fromkeys(found.decode(errors="replace").split("\0")[:-1], _go_embed))
    hazards = []
    for path, reader in sorted(readers.items()):
        folder = path.removesuffix(basename(path))
        below = [shard.removeprefix(folder) for shard in shards if shard.startswith(folder)]
        # A manifest that is broken packs nothing, and its own tool will say why.
        with suppress(*_BROKEN):
            for rule, patterns in reader(root / path):
                # Unlike in git, the last pattern that matches decides, folder or file.
                spec = PathSpec(GitIgnoreSpec.from_lines(patterns).patterns)
                if packed := next(filter(spec.match_file, below), ""):
                    hazards.append(f"{rule} in {path} would ship shards such as {folder}{packed}")
                    break
    return hazards


def _text(path: Path) -> str:
    return (read_regular(path, MAX_MANIFEST_BYTES) or b"").decode("utf-8-sig")


def _npm(path: Path) -> Iterator[_Rule]:
    manifest = json.loads(_text(path))
    if manifest.get("private"):
        return
    if "files" in manifest:
        yield 'The "files" list', [_anchored(entry) for entry in manifest["files"]]
    elif path.with_name(".npmignore").exists():
        # npm then reads this file instead of .gitignore.
        lines = map(str.strip, _text(path.with_name(".npmignore")).splitlines())
        kept = [line for line in lines if line and not line.startswith("#")]
        flipped = [line[1:] if line.startswith("!") else f"!{line}" for line in kept]
        yield "With .npmignore, the package", ["*", *flipped]


def _anchored(entry: str) -> str:
    return entry if entry.startswith("!") else "/" + entry.removeprefix("./").lstrip("/")


def _manifest_in(path: Path) -> Iterator[_Rule]:
    patterns = []
    for command, *words in filter(None, map(str.split, _text(path).splitlines())):
        sign = "!" if command == "prune" or command.endswith("exclude") else ""
        patterns += [sign + pattern for pattern in _manifest_patterns(command, words)]
    yield "A graft or include line", patterns


def _manifest_patterns(command: str, words: Sequence[str]) -> Sequence[str]:
    folders = ["" if word in (".", "./") else _anchored(word).rstrip("/") for word in words]
    if command in ("graft", "prune"):
        return [f"{folder}/**" for folder in folders]
    if command.startswith("recursive-"):
        return [f"{folders[0]}/**/{word}" for word in words[1:]]
    return words if command.startswith("global-") else []


def _pyproject(path: Path) -> Iterator[_Rule]:
    tools: dict[str, Any] = tomllib.loads(_text(path)).get("tool", {})
    for package, globs in tools.get("setuptools", {}).get("package-data", {}).items():
        folder = package.replace(".", "/") or "*"
        yield "package-data", [f"**/{folder}/{glob}" for glob in globs]


def _go_embed(path: Path) -> Iterator[_Rule]:
    for line in _EMBED.findall(_text(path)):
        words = ("".join(groups) for groups in _EMBED_WORD.findall(line))
        yield "//go:embed", [_anchored(word.removeprefix("all:")) for word in words]


_READERS: dict[str, Callable[[Path], Iterator[_Rule]]] = {
    "package.json": _npm,
    "MANIFEST.in": _manifest_in,
    "pyproject.toml": _pyproject,
}
