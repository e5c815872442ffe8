"""What `.csproj` files say: which project a file is in, and what that project sees."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Sequence

from trimmrog.graph.language import Project, folder_of, folders_above, joined

_COMMENT = re.compile(r"<!--.*?(?:-->|\Z)", re.DOTALL)
_INCLUDE = re.compile(r"""\bInclude\s*=\s*["']([^"']*)""", re.IGNORECASE)


def _manifests(project: Project, folder: str) -> list[str]:
    return project.remember(
        ("c# manifests", folder),
        lambda: [path for path in project.files_in(folder) if path.endswith(".csproj")],
    )


def home(project: Project, path: str) -> str:
    """The folder of the project that a file is in. Files in no project share the root."""
    return next((folder for folder in folders_above(path) if _manifests(project, folder)), "")


def items(project: Project, folder: str, tag: str) -> list[str]:
    """What a project includes as items of one kind, apart from aliases."""
    found = []
    for manifest in _manifests(project, folder):
        text = _COMMENT.sub("", project.text(manifest) or "")
        for attributes in re.findall(rf"<{tag}\s([^<>]*)", text, re.IGNORECASE):
            if (include := _INCLUDE.search(attributes)) and "Alias=" not in attributes:
                found += [item.strip() for item in include[1].split(";")]
    return found


def _reached(project: Project, start: str) -> set[str]:
    folders = [start]
    for folder in folders:
        for reference in items(project, folder, "ProjectReference"):
            other = folder_of(posixpath.normpath(joined(folder, reference.replace("\\", "/"))))
            if other not in folders:
                folders.append(other)
    return set(folders)


def referenced(project: Project, viewer: str, paths: Sequence[str]) -> Sequence[str]:
    """The files in the viewer's project and those it refers to; all of them, if none is."""
    own = home(project, viewer)
    reached = project.remember(("c# references", own), lambda: _reached(project, own))
    return [path for path in paths if home(project, path) in reached] or paths
