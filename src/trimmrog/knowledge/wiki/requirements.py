"""The packages that manifests declare, how much each is needed, and which import is whose."""

from __future__ import annotations

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterator
from typing import Any, NamedTuple

from trimmrog.knowledge.wiki.project_files import ProjectFiles

NEEDS = REQUIRED, PEER, OPTIONAL, DEVELOPMENT = "Required", "Peer", "Optional", "Development"

_PYPROJECT, _NPM, _CARGO = r"pyproject\.toml", r"package\.json", r"Cargo\.toml"
_TABLES = (
    (_NPM, "dependencies", REQUIRED),
    (_NPM, "peerDependencies", PEER),
    (_NPM, "optionalDependencies", OPTIONAL),
    (_NPM, "devDependencies", DEVELOPMENT),
    (r"composer\.json", "require", REQUIRED),
    (r"composer\.json", "require-dev", DEVELOPMENT),
    (_CARGO, "dependencies", REQUIRED),
    (_CARGO, "dev-dependencies", DEVELOPMENT),
    (_CARGO, "build-dependencies", DEVELOPMENT),
    (_PYPROJECT, "tool.poetry.dependencies", REQUIRED),
    (_PYPROJECT, "tool.poetry.dev-dependencies", DEVELOPMENT),
    (_PYPROJECT, "tool.poetry.group.dev.dependencies", DEVELOPMENT),
    ("Pipfile", "packages", REQUIRED),
    ("Pipfile", "dev-packages", DEVELOPMENT),
)
_GEM = r"""[ (]+["'](?P<name>[\w.-]+)["'](?:, *["'](?P<version>[^"'\n]*)["'])?"""
# A file, its rows, and what marks a row or the file's path as for development, or as optional.
_LINES = (
    (
        r"[\w-]*requirements[\w.-]*\.txt|requirements/[\w-]+\.txt",
        r"^(?P<name>[A-Za-z][\w.-]*)(?:\[.*\])?[ \t]*(?P<version>[=<>~!][^#;\\\n]*)?(?![\w+:.-])",
        r"(?:^|[/_.-])(?:dev\w*|test\w*|docs?|lint|ci|local)(?:[_-]requirements)?\.txt\n",
        r"(?<!requirements)(?<!base)(?<!common)(?<!prod)(?<!production)\.txt\n",
    ),
    (r"go\.mod", r"^(?:require)?[ \t]+(?P<name>\S+\.\S+) (?P<version>v\S+)[ \t]*$", "", ""),
    (
        r"Gemfile",
        rf"^[ \t]*gem{_GEM}.*",
        r"\bgroups?\b(?!.*production).*(?:development|test)",
        r"\n[ \t](?!.*\n.*:production)",
    ),
    (r"[^/]+\.gemspec", rf"^[ \t]*\w+\.add_\w*dependency{_GEM}", "add_development", ""),
    (
        r"[^/]+\.csproj",
        r'<PackageReference\s+Include="(?P<name>[^"]+)"(?:\s+Version="(?P<version>[^"]*)")?'
        r"[^<]*(?:<PrivateAssets>\w+)?",
        r"(?i)tests?\.csproj\n|PrivateAssets\W+all",
        "Condition=",
    ),
    (
        r"pom\.xml",
        r"<(dependencyManagement|build|profiles)>(?s:.*?)(?:</\1>|\Z)"
        r"|<dependency>(?s:.*?)<artifactId>(?P<name>[^<]+)<(?s:.*?)</dependency>",
        "<scope>test",
        "<optional>true",
    ),
    (
        r"build\.gradle(?:\.kts)?",
        r"^[ \t]*(?:(?:testI|i)mplementation|api|runtimeOnly)[ (]+"
        r"""["'][\w.-]+:(?P<name>[\w.-]+):?(?P<version>[^"'\n]*)""",
        r"\n\s*test",
        "",
    ),
)
# Whose imports a manifest speaks for, where the same name is common in two registries.
_IMPORTERS = (
    (r"package\.json$", r"\.(?:[cm]?[jt]sx?|vue|svelte|astro)$"),
    (r"(?:pyproject\.toml|Pipfile|\.txt)$", r"\.(?:py[iw]?|ipynb)$|(?:^|/)[^./]+$"),
    (r"Cargo\.toml$", r"\.rs$"),
    (r"(?:Gemfile|\.gemspec)$", r"\.(?:rb|rake|ru)$|(?:^|/)[^./]+$"),
)
_DISTRIBUTIONS = {
    "attr": "attrs",
    "bs4": "beautifulsoup4",
    "corsheaders": "django-cors-headers",
    "Crypto": "pycryptodome",
    "cv2": "opencv-python opencv-python-headless",
    "django_filters": "django-filter",
    "git": "gitpython",
    "grpc": "grpcio",
    "jwt": "pyjwt",
    "MySQLdb": "mysqlclient",
    "OpenSSL": "pyopenssl",
    "PIL": "pillow",
    "pkg_resources": "setuptools",
    "rest_framework": "djangorestframework",
    "rest_framework_simplejwt": "djangorestframework-simplejwt",
    "serial": "pyserial",
    "sklearn": "scikit-learn",
    "yaml": "pyyaml",
    "zmq": "pyzmq",
    "psycopg2": "psycopg2-binary",
    **{name: f"python-{name}" for name in ("dateutil", "dotenv", "jose", "ldap", "slugify")},
}
_REQUIREMENT = re.compile(r"([\w.-]+)(?:\[.*?\])?\s*([^;@]*)")
_LOCAL = ("workspace:", "file:", "link:")
_FOR_DEVELOPMENT = re.compile(r"(?i)dev\w*|test\w*|docs?|lint\w*|typing|ci")


class Declared(NamedTuple):
    name: str
    version: str
    path: str
    line: int
    need: str
    group: str = ""
    """The extra, group or platform that holds it."""

    @property
    def rank(self) -> int:
        return NEEDS.index(self.need)

    @property
    def folder(self) -> str:
        return self.path.removesuffix(posixpath.basename(self.path)).removesuffix("requirements/")


def declared(files: ProjectFiles) -> Iterator[Declared]:
    for pattern, table, need in _TABLES:
        for path in files.of_product(pattern):
            yield from _keyed(files, path, table, need)
            for target in files.table(path, "target"):
                inner = _keyed(files, path, f"target.{target}.{table}", need)
                yield from (each._replace(group=target) for each in inner)
    for path in files.of_product(_PYPROJECT):
        yield from _listed(files, path, "project", "dependencies", REQUIRED)
        for table in ("project.optional-dependencies", "dependency-groups"):
            for group in files.table(path, table):
                need = DEVELOPMENT if _FOR_DEVELOPMENT.fullmatch(group) else OPTIONAL
                yield from (
                    d._replace(group=group) for d in _listed(files, path, table, group, need)
                )
    for pattern, row, development, optional in _LINES:
        for path in files.of_product(pattern):
            for line, found in files.matches(path, row):
                if found["name"]:
                    text = f"{path}\n{found[0]}\n{_block(found) if 'Gemfile' in path else ''}"
                    marks = {DEVELOPMENT: development, OPTIONAL: optional}
                    need = next((n for n, m in marks.items() if m and re.search(m, text)), REQUIRED)
                    version = found.groupdict("").get("version", "").strip()
                    yield Declared(found["name"], version, path, line, need)


def _keyed(files: ProjectFiles, path: str, table: str, need: str) -> Iterator[Declared]:
    for name, given in files.table(path, table).items():
        details = given if isinstance(given, dict) else {"version": given}
        version = str(details.get("version", ""))
        if not version.startswith(_LOCAL) and not re.fullmatch("python|php|ext-.*", name):
            meta = files.table(path, "peerDependenciesMeta").get(name) if need == PEER else details
            own = OPTIONAL if isinstance(meta, dict) and meta.get("optional") is True else need
            yield Declared(name, version, path, files.line(path, table, name), own)


def _block(row: re.Match[str]) -> str:
    """The line that opens the block in which an indented row stands."""
    above = reversed(row.string[: row.start()].split("\n")) if row[0][0].isspace() else ()
    return next((line for line in above if line[:1].isalpha()), "")


def _listed(files: ProjectFiles, path: str, table: str, key: str, need: str) -> Iterator[Declared]:
    given: Any = files.table(path, table).get(key)
    first = files.line(path, table, key)
    for text in given if isinstance(given, list) else ():
        if isinstance(text, str) and (found := _REQUIREMENT.match(text)):
            quoted = files.matches(path, rf"""["']{re.escape(found[0])}(?![\w-])""")
            line = next((line for line, _ in quoted if line >= first), first)
            yield Declared(found[1], found[2].strip(), path, line, need)


def bare(files: ProjectFiles) -> Iterator[str]:
    """The root's `pyproject.toml`, if it says that installing the project needs no package."""
    path = "pyproject.toml"
    project = files.table(path, "project")
    is_elsewhere = "dependencies" in str(project.get("dynamic")) or any(
        each.need == REQUIRED for each in declared(files)
    )
    if project and files.table(path, "build-system") and not is_elsewhere:
        yield path


class Requirements:
    def __init__(self, files: ProjectFiles) -> None:
        self.declared = list(declared(files))
        self._by_key: dict[str, list[Declared]] = defaultdict(list)
        for each in self.declared:
            self._by_key[_key(each.name)].append(each)

    def behind(self, package: str, user: str) -> list[Declared]:
        """What the nearest manifests above a file say of a package, or of the module around it."""
        steps = package.split("/")
        names = ["/".join(steps[:count]) for count in range(len(steps), 0, -1)]
        for name in (*names, *_DISTRIBUTIONS.get(package, "").split()):
            if above := [d for d in self._by_key.get(_key(name), ()) if _speaks_for(d, user)]:
                nearest = max(len(each.folder) for each in above)
                found = sorted((d for d in above if len(d.folder) == nearest), key=lambda d: d.rank)
                return [each for each in found if each.need == REQUIRED] or found
        return []


def _speaks_for(stated: Declared, user: str) -> bool:
    return user.startswith(stated.folder) and all(
        re.search(users, user) for manifest, users in _IMPORTERS if re.search(manifest, stated.path)
    )


def _key(name: str) -> str:
    return re.sub(r"[-_]", "", name.lower())
