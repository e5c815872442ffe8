"""Keeping shards out of git's sight, and nothing else."""

from __future__ import annotations

import re
from collections.abc import Iterable
from pathlib import Path

from trimmrog.graph.languages import SUFFIXES
from trimmrog.repo import STATE_FOLDER, git
from trimmrog.repo.blocks import Block, read_block, remove_block, write_block
from trimmrog.repo.discover import git_path
from trimmrog.repo.settings import Layout
from trimmrog.shards.layouts import KINDS, MIRROR

_SPECIAL = re.compile(r"[\\*?\[]")
_LINE_END = re.compile(r"[\r\n]")
_KIND = f"(?:{'|'.join(KINDS)})"
_SUFFIX = f"(?i:{'|'.join(map(re.escape, SUFFIXES))})"
_PATTERN = re.compile(rf"/{re.escape(STATE_FOLDER)}/|\*{_SUFFIX}\.{_KIND}")
_CLASSIC_PATH = re.compile(rf"/.*\.{_KIND}{_SUFFIX}")
GITIGNORE_BLOCK = Block(_PATTERN.fullmatch)


def block_name(root: Path, name: str = "trimmrog") -> str:
    """Worktrees share the exclude file, so each has blocks of its own there."""
    if (root / ".git").is_dir():
        return name
    return f"{name} in {Path(git.text(root, 'rev-parse', '--git-dir')).name}"


def exclude_block(path: Path, name: str) -> Block:
    """It holds patterns, or else the paths of classic shards. The other kind is a person's."""
    has_patterns = any(map(_PATTERN.fullmatch, read_block(path, name) or ()))
    return Block((_PATTERN if has_patterns else _CLASSIC_PATH).fullmatch, name)


def write_gitignore(root: Path, layout: Layout, suffixes: Iterable[str]) -> list[str]:
    """Keep our block in `.gitignore`, which packaging tools read as well as git. Gives notices."""
    patterns = _patterns(suffixes) if layout == "beside" else []
    return write_block(root / ".gitignore", GITIGNORE_BLOCK, [f"/{STATE_FOLDER}/", *patterns])


def source_suffixes(paths: Iterable[str]) -> set[str]:
    """Return the supported suffixes among paths, in their own letter case, as git needs them."""
    suffixes = {path[path.rfind(".") :] for path in paths}
    return {suffix for suffix in suffixes if suffix.lower() in SUFFIXES}


def hide_locally(
    root: Path, layout: Layout, sources: Iterable[str], shards: Iterable[str]
) -> list[str]:
    """Hide shards through git's own exclude file, which is untracked and holds on every branch."""
    if layout == "classic":
        # Any pattern for these would also hide a user's `api.calls.ts`, so each is named.
        lines = sorted({_literal(path) for path in shards if not path.startswith(MIRROR)})
    else:
        lines = _patterns({*SUFFIXES, *source_suffixes(sources)}) if layout == "beside" else []
    is_main = (root / ".git").is_dir()
    path = (root / ".git/info/exclude" if is_main else git_path(root, "info/exclude")).resolve()
    block = exclude_block(path, block_name(root))
    return write_block(path, block, lines) if lines else remove_block(path, block)


def _patterns(suffixes: Iterable[str]) -> list[str]:
    return [f"*{suffix}.{kind}" for suffix in sorted(suffixes) for kind in KINDS]


def _literal(path: str) -> str:
    return "/" + _LINE_END.sub("?", _SPECIAL.sub(r"\\\g<0>", path))
