"""The language versions and tools that a project's files ask for."""

from __future__ import annotations

import posixpath
from collections.abc import Iterator

from trimmrog.knowledge.wiki.project_files import ProjectFiles
from trimmrog.knowledge.wiki.tasks import ENVIRONMENT_LOCKS, SCRIPT_LOCKS, Task, node_runner

_GRADLE = r"build\.gradle(?:\.kts)?"
_VERSION = r"\A\s*([\w./-]+)"
_KEYS = (
    ("Python", r"pyproject\.toml", "project", "requires-python"),
    ("Python", r"pyproject\.toml", "tool.poetry.dependencies", "python"),
    ("Build backend", r"pyproject\.toml", "build-system", "build-backend"),
    ("Node", r"package\.json", "engines", "node"),
    ("Package manager", r"package\.json", "", "packageManager"),
    ("Rust, at least", r"Cargo\.toml", "package", "rust-version"),
    ("Rust, at least", r"Cargo\.toml", "workspace.package", "rust-version"),
    ("Rust toolchain", r"rust-toolchain\.toml", "toolchain", "channel"),
    ("PHP", r"composer\.json", "require", "php"),
    (".NET SDK", r"global\.json", "sdk", "version"),
)
_LINES = (
    ("Python", r"setup\.(?:py|cfg)", r"""^[ \t]*python_requires *= *["']?([<>=~][^"'\n]+)"""),
    ("Python, pinned", r"\.python-version", _VERSION),
    ("Node, pinned", r"\.nvmrc|\.node-version", _VERSION),
    ("Ruby, pinned", r"\.ruby-version", _VERSION),
    ("Ruby", r"Gemfile", r"""^ruby +["']([^#\n]+)["']"""),
    ("Ruby", r"[^/]+\.gemspec", r"""^[^#\n]*required_ruby_version *= *["']([^"'\n]+)"""),
    ("Go, at least", r"go\.mod", r"^[ \t]*go[ \t]+(\d\S*)"),
    ("Java", r"pom\.xml", r"<(?:java\.version|maven\.compiler\.(?:release|source))>\s*([\d.]+)"),
    ("Java", _GRADLE, r"(?:JavaLanguageVersion\.of|jvmToolchain)\((\d+)"),
    ("Java", _GRADLE, r"""sourceCompatibility *= *(?:["']|JavaVersion\.VERSION_)?([\d._]+)"""),
    (".NET target", r"[^/]+\.csproj|Directory\.Build\.props", r"<TargetFrameworks?>([^<$]+)<"),
    ("Swift tools", r"Package\.swift", r"swift-tools-version: *([\d.]+)"),
)
_LOCKS = SCRIPT_LOCKS | ENVIRONMENT_LOCKS
_LOCKS |= {"Cargo.lock": "cargo", "composer.lock": "composer", "Gemfile.lock": "bundler"}
_INSTALLS = {"uv.lock": "uv sync", "Gemfile.lock": "bundle install"}
# The file, the program, its wrapper, and the arguments that build and that test.
_STANDARD = (
    (r"Cargo\.toml", "cargo", "", "build", "test"),
    (r"go\.mod", "go", "", "build ./...", "test ./..."),
    (r"pom\.xml", "mvn", "mvnw", "package", "test"),
    (r"(?:settings|build)\.gradle(?:\.kts)?", "gradle", "gradlew", "build", "test"),
    (r"[^/]+\.slnx?", "dotnet", "", "build {}", "test {}"),
    (r"Package\.swift", "swift", "", "build", "test"),
)


def needs(files: ProjectFiles) -> Iterator[Task]:
    """What is needed as the name, and its version as the command. Line 0 is a whole file."""
    for label, pattern, table, key in _KEYS:
        for path in files.of_product(pattern):
            if isinstance(value := files.table(path, table).get(key), str):
                yield Task(label, (value.partition("+sha")[0],), path, files.line(path, table, key))
    for label, pattern, row in _LINES:
        for path in files.of_product(pattern):
            for line, found in files.matches(path, row):
                yield Task(label, (found[1].replace('"', "").replace("'", ""),), path, line)
    for path in files.of_product("|".join(_LOCKS)):
        if manager := _LOCKS.get(posixpath.basename(path)):
            yield Task("Package manager, by its lock file", (manager,), path, 0)


def standard_installs(files: ProjectFiles) -> Iterator[Task]:
    """What gets the packages that a lock file names."""
    for path in files.of_product("|".join(_LOCKS)):
        name = posixpath.basename(path)
        manager = node_runner(files, path) if name in SCRIPT_LOCKS else _LOCKS.get(name)
        if manager == _LOCKS.get(name) and manager not in (None, "cargo"):
            yield Task(_INSTALLS.get(name, f"{manager} install"), (), path, 0)


def standard_commands(files: ProjectFiles, *, testing: bool) -> Iterator[Task]:
    """What builds or tests any project with such a file. One further up stands for its members."""
    for pattern, program, wrapper, build, test in _STANDARD:
        done: list[str] = []
        for path in files.of_product(pattern):
            name = posixpath.basename(path)
            folder = path.removesuffix(name)
            if not folder.startswith(tuple(done)):
                done.append(folder)
                typed = f"./{wrapper}" if wrapper and files.has(folder + wrapper) else program
                words = (test if testing else build).format(f'"{name}"' if " " in name else name)
                yield Task(f"{typed} {words}", (), path, 0)
