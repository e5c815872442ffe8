"""What Maven's and Gradle's build files say: a file's module, and the modules that it needs."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

from trimmrog.graph.facts.language import Project, folders_above, joined
from trimmrog.graph.languages import markup

_POM = "pom.xml"
_SCRIPTS = ("build.gradle", "build.gradle.kts")
# Not those under `dependencyManagement` or a plugin, which the module's code does not see.
_POM_DEPENDENCIES = (
    "dependencies/dependency/artifactid",
    "profiles/profile/dependencies/dependency/artifactid",
)
_SCRIPT_DEPENDENCY = re.compile(
    r"""project\s*\(\s*(?:path\s*[:=]\s*)?["']([\w:.-]+)["']|\bprojects\.(?:\w+\.)*(\w+)"""
)
# Strings are matched too, as a pattern such as `'**/*.class'` opens no comment.
_STRING_OR_COMMENT = re.compile(
    r"""(("{3}|'{3}).*?(?:\2|\Z)|"(?:\\.|[^"\\\n])*"?|'(?:\\.|[^'\\\n])*'?)"""
    r"|//[^\n]*|/\*.*?(?:\*/|\Z)",
    re.DOTALL,
)


def module_of(project: Project, path: str) -> str:
    """The folder of the nearest build file."""
    for folder in folders_above(path):
        if any(project.exists(joined(folder, name)) for name in (_POM, *_SCRIPTS)):
            return folder
    return ""


def needed(project: Project, home: str, modules: Sequence[str]) -> Iterator[str]:
    """Those of the modules that the build file in `home` lists as dependencies."""
    names = project.remember(("jvm needs", home), lambda: set(map(_plain, _listed(project, home))))
    for module in modules:
        artifact = markup.read(project, joined(module, _POM)).findtext("artifactid")
        if any(_plain(own) in names for own in (module.rpartition("/")[2], artifact) if own):
            yield module


def _listed(project: Project, folder: str) -> Iterator[str]:
    pom = markup.read(project, joined(folder, _POM))
    for place in _POM_DEPENDENCIES:
        yield from (artifact.text or "" for artifact in pom.iterfind(place))
    for name in _SCRIPTS:
        code = _STRING_OR_COMMENT.sub(r"\1 ", project.text(joined(folder, name)) or "")
        for path, accessor in _SCRIPT_DEPENDENCY.findall(code):
            yield accessor or path.rpartition(":")[2]


def _plain(name: str) -> str:
    """Gradle writes the module `my-core` as `projects.myCore`."""
    return re.sub(r"[-_\s]", "", name).lower()
