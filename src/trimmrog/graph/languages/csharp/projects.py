"""What project files say: which project a file is in, and what that project sees."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from trimmrog.graph.facts.language import Project, folder_of, folders_above, joined
from trimmrog.graph.languages import markup
from trimmrog.graph.languages.tables import resolved

_SHARED = ("Directory.Build.props", "Directory.Build.targets")
_OWN_FOLDER = "$(MSBuildThisFileDirectory)"
_HOSTING = """
    Microsoft.Extensions.Configuration Microsoft.Extensions.DependencyInjection
    Microsoft.Extensions.Hosting Microsoft.Extensions.Logging
"""
_IMPLICIT_USINGS = {
    "": """System System.Collections.Generic System.IO System.Linq System.Net.Http
        System.Threading System.Threading.Tasks""",
    "Worker": _HOSTING,
    "Web": f"""{_HOSTING} System.Net.Http.Json Microsoft.AspNetCore.Builder
        Microsoft.AspNetCore.Hosting Microsoft.AspNetCore.Http Microsoft.AspNetCore.Routing""",
}
"""By the last word of an SDK's name. Projects put their own extension methods in these."""


def _manifests(project: Project, folder: str) -> list[str]:
    return project.remember(
        ("c# manifests", folder),
        lambda: [path for path in project.files_in(folder) if path.lower().endswith(".csproj")],
    )


def home(project: Project, path: str) -> str:
    """The folder of the project that a file is in. Files in no project share the root."""
    return next((folder for folder in folders_above(path) if _manifests(project, folder)), "")


def _shared(project: Project, folder: str, name: str) -> Iterator[str]:
    """The nearest file of a name above a project, then each further one that the last imports."""
    for above in folders_above(joined(folder, name)):
        if project.exists(path := joined(above, name)):
            yield path
            imports = markup.read(project, path).iter("import")
            if not any(name in value for each in imports for _, value in each.items()):
                return


def _in_order(project: Project, folder: str) -> list[str]:
    """A project's files, as the build reads them."""
    before, after = (list(_shared(project, folder, name))[::-1] for name in _SHARED)
    return [*before, *_manifests(project, folder), *after]


def usings(project: Project, folder: str) -> list[str]:
    """The namespaces that all files of a project see, by its settings."""
    roots = [markup.read(project, path) for path in _in_order(project, folder)]
    settings = [each.text or "" for root in roots for each in root.iter("implicitusings")]
    implicit = []
    if settings and settings[-1].strip().lower() in ("enable", "true"):
        for sdk in ("", *[root.get("Sdk", "").rpartition(".")[2] for root in roots]):
            implicit += _IMPLICIT_USINGS.get(sdk, "").split()
    return items(project, folder, "Using", list(dict.fromkeys(implicit)))


def items(project: Project, folder: str, tag: str, preset: Sequence[str] = ()) -> list[str]:
    """What a project includes as items of one kind, apart from aliases."""
    found = list(preset)
    for manifest in _in_order(project, folder):
        up = "../" * (folder.count("/") + 1 - manifest.count("/")) if folder else ""
        for element in markup.read(project, manifest).iter(tag.lower()):
            # An item's metadata may be written as attributes or as elements.
            given = {child.tag: child.text or "" for child in element}
            given |= {name.lower(): value for name, value in element.items()}
            found = [item for item in found if item not in _listed(given.get("remove", ""))]
            if not given.get("alias"):
                found += _listed(given.get("include", "").replace(_OWN_FOLDER, up or "./"))
    return found


def _listed(text: str) -> list[str]:
    return list(filter(None, map(str.strip, text.split(";"))))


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
