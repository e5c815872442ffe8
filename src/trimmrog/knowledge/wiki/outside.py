"""The page of outside packages and services, and where the product uses them."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from trimmrog.graph.application import Service
from trimmrog.graph.languages import is_standard
from trimmrog.knowledge.markdown import writing as md
from trimmrog.knowledge.wiki.places import capped_table
from trimmrog.knowledge.wiki.profiles import Profiles
from trimmrog.knowledge.wiki.project_files import ProjectFiles
from trimmrog.system.redact import redact
from trimmrog.text import counted, listed

OUTSIDE = "outside-packages"
MAX_PACKAGES = 60
MAX_HOSTS = 40
MAX_NAMES = 3
MAX_UNSEEN = 40

_TABLES = (
    (r"package\.json", "dependencies"),
    (r"composer\.json", "require"),
    (r"Cargo\.toml", "dependencies"),
    (r"pyproject\.toml", "tool.poetry.dependencies"),
)
_LINES = (
    (
        r"requirements\.txt",
        r"^([A-Za-z][\w.-]*)(?:\[.*\])?[ \t]*((?:[=<>~!][^#;\\\n]*)?)(?![\w+:])",
    ),
    (r"go\.mod", r"^(?:require)?[ \t]+(\S+\.\S+) (v\S+)[ \t]*$"),
    (r"Gemfile", r"""^gem ["']([\w.-]+)["'](?:, *["']([^"']*)["'])?"""),
    (r"[^/]+\.csproj", r'<PackageReference Include="([^"]+)"(?: Version="([^"]*)")?'),
    (r"pom\.xml", r"<dependency>\s*<groupId>[^<]*</groupId>\s*<artifactId>([^<]+)<()"),
    (
        r"build\.gradle(?:\.kts)?",
        r"""^[ \t]*(?:implementation|api)[ (]+["'][\w.-]+:([\w.-]+):?([^"']*)""",
    ),
)
_REQUIREMENT = re.compile(r"([\w.-]+)(?:\[.*?\])?\s*([^;@]*)")
_LOCAL = ("workspace:", "file:", "link:")


class Declared(NamedTuple):
    """A package that a manifest requires for the product, not only for its development."""

    name: str
    version: str
    path: str
    line: int


def declared(files: ProjectFiles) -> Iterator[Declared]:
    for pattern, table in _TABLES:
        for path in files.named(pattern):
            for name, given in files.table(path, table).items():
                version = str(given.get("version", "") if isinstance(given, dict) else given)
                if not version.startswith(_LOCAL) and not re.fullmatch("python|php|ext-.*", name):
                    yield Declared(name, version, path, files.line(path, table, name))
    for path in files.named(r"pyproject\.toml"):
        given = files.table(path, "project").get("dependencies")
        first = files.line(path, "project", "dependencies")
        for text in given if isinstance(given, list) else ():
            if found := _REQUIREMENT.match(str(text)):
                quoted = files.matches(path, rf"""["']{re.escape(found[0])}""")
                line = next((line for line, _ in quoted if line >= first), first)
                yield Declared(found[1], found[2].strip(), path, line)
    for pattern, row in _LINES:
        for path in files.named(pattern):
            for line, found in files.matches(path, row):
                yield Declared(found[1], (found[2] or "").strip(), path, line)


def imported(profiles: Profiles) -> dict[str, dict[str, int]]:
    """For each outside package, the product's files that import it, and on which line."""
    found: dict[str, dict[str, int]] = defaultdict(dict)
    for path in sorted(profiles.homes):
        for each in profiles.graph.imports(path):
            if each.package:
                found[each.package].setdefault(path, each.line)
    return found


def hosts(profiles: Profiles) -> dict[str, list[Service]]:
    """The product's requests to other hosts, the most requested host first."""
    found = defaultdict(list)
    for each in sorted(profiles.graph.services()):
        if each.host and each.at.path in profiles.homes:
            found[each.host.rpartition("@")[2]].append(each)
    return dict(sorted(found.items(), key=lambda pair: -len(pair[1])))


def outside_page(profiles: Profiles) -> str:
    sections = md.section("Services", _services(profiles)), *_packages(profiles)
    return md.page("Outside packages and services", *sections) if any(sections) else ""


def _services(profiles: Profiles) -> str:
    found, rows = hosts(profiles), []
    for host, requests in found.items():
        # An address can be a key, as a webhook's is.
        names = {each.name for each in requests if _is_public(host, each.name)}
        places = sorted({(each.at.path, profiles.graph.line_of(each.at)) for each in requests})
        cited = [profiles.files.cite(*place) for place in places]
        shown = [md.code(name) for name in sorted(names)]
        rows.append((md.code(host), listed(shown, MAX_NAMES), listed(cited, MAX_NAMES)))
    table = capped_table(("Host", "Requests", "Made at"), rows, MAX_HOSTS, "")
    return table and f"Only requests whose host is written in the code are seen.\n\n{table}"


def _is_public(host: str, request: str) -> bool:
    address = f"https://{host}{request.partition(' ')[2]}"
    return redact(address) == address


def _packages(profiles: Profiles) -> tuple[str, str]:
    required = list(declared(profiles.files))
    by_key = defaultdict(list)
    for each in required:
        by_key[_key(each.name)].append(each)
    users: dict[str, dict[str, int]] = defaultdict(dict)
    stated: dict[str, Declared] = {}
    for package, places in imported(profiles).items():
        for path, line in places.items():
            manifest = _manifest(by_key, package, path)
            if manifest or not is_standard(package, profiles.graph.family(path)):
                name = manifest.name if manifest else package
                users[name].setdefault(path, line)
                if manifest:
                    stated.setdefault(name, manifest)
    rows = []
    for name in sorted(users, key=lambda name: (-len(users[name]), name)):
        homes = Counter(profiles.homes[path][0].page for path in users[name])
        links = [profiles.link(page, OUTSIDE) for page, _ in homes.most_common()]
        where = f"{counted(len(users[name]), 'file')} in {listed(links, MAX_NAMES)}"
        example = profiles.files.cite(*min(users[name].items()))
        rows.append((md.code(name), _version(profiles, stated.get(name)), where, example))
    header = ("Package", "Required as", "Imported by", "For example")
    unseen = defaultdict(list)
    for each in required:
        if each.name not in users:
            unseen[each.path].append(md.code(each.name))
    items = [f"{md.code(path)}: {listed(names, MAX_UNSEEN)}" for path, names in unseen.items()]
    lead = "No import bears these names. They may be imported by another, or loaded at run time."
    return (
        md.section("Packages", capped_table(header, rows, MAX_PACKAGES, "")),
        md.section("Also required", lead, md.bullets(items)) if items else "",
    )


def _version(profiles: Profiles, stated: Declared | None) -> str:
    if stated is None:
        return ""
    version = f"{md.code(redact(stated.version))}, " if stated.version else ""
    return version + profiles.files.cite(stated.path, stated.line)


def _key(name: str) -> str:
    return re.sub(r"[-_]", "", name.lower())


def _manifest(by_key: dict[str, list[Declared]], package: str, user: str) -> Declared | None:
    """The nearest manifest above a file that requires the package, or the module that holds it."""
    steps = _key(package).split("/")
    for count in range(len(steps), 0, -1):
        stated: Sequence[Declared] = by_key.get("/".join(steps[:count]), ())
        if above := [each for each in stated if user.startswith(each.path.rpartition("/")[0])]:
            return max(above, key=lambda each: each.path.count("/"))
    return None
