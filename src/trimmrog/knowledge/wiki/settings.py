"""The page of settings: each name, its default, and where it is read."""

from __future__ import annotations

from collections import defaultdict

from trimmrog.graph.frameworks.claims import Setting
from trimmrog.knowledge.markdown import writing as md
from trimmrog.knowledge.wiki.places import capped_table
from trimmrog.knowledge.wiki.profiles import Profiles
from trimmrog.knowledge.wiki.project_files import ProjectFiles
from trimmrog.knowledge.wiki.variables import WAYS, variables
from trimmrog.system.redact import redact
from trimmrog.text import clipped, listed

SETTINGS = "settings-reference"
"""Many a project has a component named `settings`, which keeps its page."""
MAX_SETTINGS = 400
MAX_READERS = 4
MAX_DEFAULTS = 3
MAX_DEFAULT_CHARS = 80

_KINDS = {"environment": "Environment variables", "config": "Configuration keys"}


def settings_page(profiles: Profiles, documented: str) -> str:
    """`documented` cites what the project has written on them."""
    found: dict[str, dict[str, list[Setting]]] = {kind: defaultdict(list) for kind in _KINDS}
    for each in sorted(profiles.graph.settings(), key=lambda each: (each.name, each.at)):
        if each.at.path in profiles.homes:
            found[each.kind][each.name].append(each)
    around = _around(profiles.files)
    if not any(found.values()) and not around:
        return ""
    header = ("Name", "Default in the code", "Read or declared at")
    rest = "`trimmrog find NAME` finds any of them."
    return md.page(
        "Settings",
        "What the product's code names, or declares to a library of settings that trimmrog knows."
        " Tests, tooling and names made at run time are left out, so **this may be far from all**."
        " A default is that of one line of code: a configuration file, also one that the program"
        " writes itself, or a flag can override it. Where none is given, the code may work"
        " one out.",
        "`{?}` stands for a prefix that could not be worked out."
        * any("{?}" in name for name in found["environment"]),
        f"The project's own account: {documented}." * bool(documented),
        *(
            md.section(
                _KINDS[kind],
                capped_table(
                    header, [_row(profiles, s) for s in named.values()], MAX_SETTINGS, rest
                ),
            )
            for kind, named in found.items()
        ),
        md.section(
            "Variables around the code",
            around
            and "Names only, from start scripts, images, compose files, uWSGI's settings and"
            " templates of `.env`. Other scripts and deployment files are not covered.",
            around,
        ),
    )


def _around(files: ProjectFiles) -> str:
    places: dict[str, dict[str, dict[str, str]]] = defaultdict(lambda: defaultdict(dict))
    for how, name, path, line in variables(files):
        if path not in places[name][how]:
            places[name][how][path] = files.cite(path, line)
    rows = [
        (md.code(name), *(listed([*places[name][how].values()], MAX_READERS) for how in WAYS))
        for name in sorted(places)
    ]
    return capped_table(("Name", *WAYS), rows, MAX_SETTINGS, "")


def _row(profiles: Profiles, same: list[Setting]) -> tuple[str, str, str]:
    same = sorted(same, key=lambda each: each.default is None)
    defaults = dict.fromkeys(
        shown_default(each.name, each.default) for each in same if each.default
    )
    places = dict.fromkeys(md.cite(s.at.path, profiles.graph.line_of(s.at)) for s in same)
    return md.code(same[0].name), listed([*defaults], MAX_DEFAULTS), listed([*places], MAX_READERS)


def shown_default(name: str, default: str) -> str:
    value = " ".join(default.split())
    if not value:
        return "empty"
    if redact(written := f'{name}="{value}"') != written:
        return "not shown: it may be a secret"
    return md.code(clipped(value, MAX_DEFAULT_CHARS))
