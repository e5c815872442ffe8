"""What `.csproj` files say: which project a file is in, and what that project sees."""

from __future__ import annotations

from collections.abc import Sequence

from trimmrog.graph.facts.language import Project, folder_of, folders_above
from trimmrog.graph.languages import markup
from trimmrog.graph.languages.tables import resolved


def _manifests(project: Project, folder: str) -> list[str]:
    return project.remember(
        ("c# manifests", folder),
        lambda: [path for path in project.files_in(folder) if path.lower().endswith(".csproj")],
    )


def home(project: Project, path: str) -> str:
    """The folder of the project that a file is in. Files in no project share the root."""
    return next((folder for folder in folders_above(path) if _manifests(project, folder)), "")


def items(project: Project, folder: str, tag: str) -> list[str]:
    """What a project includes as items of one kind, apart from aliases."""
    found: list[str] = []
    for manifest in _manifests(project, folder):
        for element in markup.read(project, manifest).iter(tag.lower()):
            # An item's metadata may be written as attributes or as elements.
            given = {child.tag: child.text or "" for child in element}
            given |= {name.lower(): value for name, value in element.items()}
            if "include" in given and not given.get("alias"):
                found += filter(None, map(str.strip, given["include"].split(";")))
    return found


def _reached(project: Project, start: str) -> set[str]:
    folders = [start]
    for folder in folders:
        for reference in items(project, folder, "ProjectReference"):
            other = folder_of(resolved(folder, reference))
            if other not in folders:
                folders.append(other)
    # Where these files are mostly written, a path in the wrong letter case works.
    return {folder.lower() for folder in folders}


def referenced(project: Project, viewer: str, paths: Sequence[str]) -> Sequence[str]:
    """The files in the viewer's project and those it refers to; all of them, if none is."""
    own = home(project, viewer)
    reached = project.remember(("c# references", own), lambda: _reached(project, own))
    return [path for path in paths if home(project, path).lower() in reached] or paths
