"""Which source sets of a Kotlin Multiplatform project, such as `src/iosMain`, see each other."""

from __future__ import annotations

import re
from collections.abc import Sequence

_SOURCE_SET = re.compile(r"(?:^|/)src/([a-z]\w*?)(?:Unit|Instrumented|Host|Device)?(?:Main|Test)/")
_FIRST_WORD = re.compile(r"[a-z]+")
_PARENTS = {
    **dict.fromkeys(("ios", "macos", "tvos", "watchos"), "apple"),
    **dict.fromkeys(("apple", "linux", "mingw"), "native"),
    **dict.fromkeys(("js", "wasm"), "web"),
    **dict.fromkeys(("android", "jvm", "native", "web"), "common"),
}
"""Gradle's default hierarchy. A set such as `iosArm64` lies below that of its first word."""


def in_sight(viewer: str, paths: Sequence[str]) -> Sequence[str]:
    """Leave out the files of other platforms, unless there are no others.

    A set that a build script has added, such as `posixMain`, may be above any but `common`.
    """
    seen = _sets_of(viewer) or ["jvm", "android", "common"]
    sets = {path: _sets_of(path) for path in paths}
    sure = [path for path, own in sets.items() if not own or own[0] in seen]
    return sure or [path for path, own in sets.items() if not _PARENTS.keys() & own] or paths


def _sets_of(path: str) -> list[str]:
    """A file's source set and those above it, or none outside such a project."""
    found = _SOURCE_SET.search(path)
    if not found:
        return []
    sets = [found[1]]
    if (word := _FIRST_WORD.findall(found[1])[0]) != found[1] and word in _PARENTS:
        sets.append(word)
    while sets[-1] != "common":
        sets.append(_PARENTS.get(sets[-1], "common"))
    return sets
