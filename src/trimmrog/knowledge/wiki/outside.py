"""The page of outside packages and services, and where the product uses them."""

from __future__ import annotations

from collections import Counter, defaultdict

from trimmrog.graph.application import Service
from trimmrog.graph.languages import is_standard
from trimmrog.knowledge.markdown import writing as md
from trimmrog.knowledge.wiki import requirements
from trimmrog.knowledge.wiki.places import capped_table
from trimmrog.knowledge.wiki.profiles import Profiles
from trimmrog.knowledge.wiki.requirements import Declared
from trimmrog.system.redact import redact
from trimmrog.text import counted, listed

OUTSIDE = "outside-packages"
MAX_PACKAGES = 60
MAX_HOSTS = 40
MAX_NAMES = 3
MAX_UNSEEN = 40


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
    files = profiles.files
    known = requirements.Requirements(files)
    users: dict[str, dict[str, int]] = defaultdict(dict)
    stated: dict[str, list[Declared]] = defaultdict(list)
    for package, places in imported(profiles).items():
        for path, line in places.items():
            found = known.behind(package, path)
            if found or not is_standard(package, profiles.graph.family(path)):
                name = found[0].name if found else package
                users[name].setdefault(path, line)
                stated[name] += [each for each in found if each not in stated[name]]
    rows = []
    for name in sorted(users, key=lambda name: (-len(users[name]), name)):
        homes = Counter(profiles.homes[path][0].page for path in users[name])
        links = [profiles.link(page, OUTSIDE) for page, _ in homes.most_common()]
        where = f"{counted(len(users[name]), 'file')} in {listed(links, MAX_NAMES)}"
        example = files.cite(*min(users[name].items()))
        first = min(stated[name], key=lambda each: each.rank, default=None)
        need = listed([*dict.fromkeys(map(_need, stated[name]))], MAX_NAMES)
        need = need or "Not found by this name"
        rows.append((md.code(name), need, _version(profiles, first), where, example))
    header = ("Package", "In the manifests", "Declared as", "Imported by", "For example")
    unseen = defaultdict(list)
    for each in known.declared:
        if each.name not in users and each.need != requirements.DEVELOPMENT:
            unseen[each.path, _need(each)].append(md.code(each.name))
    items = [
        f"{md.code(path)}, {need[0].lower()}{need[1:]}: {listed(names, MAX_UNSEEN)}"
        for (path, need), names in unseen.items()
    ]
    table = capped_table(header, rows, MAX_PACKAGES, "")
    caveat = (
        "An import does not make a package required: it may be optional, or only for types. One"
        " that is not found may be declared by another name, or come with another package."
    )
    bare = [f"{md.code(path)} requires no package." for path in requirements.bare(files)]
    lead = "No import bears these names. They may be imported by another, or loaded at run time."
    return (
        md.section("Packages", *bare, caveat, table) if table else "",
        md.section("Also declared", lead, md.bullets(items)) if items else "",
    )


def _need(stated: Declared) -> str:
    return stated.need + (f" ({md.code(stated.group)})" if stated.group else "")


def _version(profiles: Profiles, stated: Declared | None) -> str:
    if stated is None:
        return ""
    version = f"{md.code(redact(stated.version))}, " if stated.version else ""
    return version + profiles.files.cite(stated.path, stated.line)
