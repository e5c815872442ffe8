"""The front page: what the project is, what runs, where to start, and every other page."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Collection, Mapping, Sequence

from trimmrog.knowledge.components import naming
from trimmrog.knowledge.components.grouping import common_folder
from trimmrog.knowledge.components.survey import Role
from trimmrog.knowledge.markdown import writing as md
from trimmrog.knowledge.markdown.pages import title_of
from trimmrog.knowledge.wiki.about import About, Quote, readme
from trimmrog.knowledge.wiki.blocks import (
    INDEX,
    MAX_PLACES,
    MAX_SYMBOLS,
    capped,
    in_use,
    parts_table,
    picture,
    quoted,
    size_of,
    symbols_table,
)
from trimmrog.knowledge.wiki.diagrams import OVERVIEW
from trimmrog.knowledge.wiki.guide import reading_order
from trimmrog.knowledge.wiki.profiles import Profiles
from trimmrog.knowledge.wiki.programs import WHAT_RUNS, System, find_system
from trimmrog.knowledge.wiki.starts import first_steps
from trimmrog.knowledge.wiki.steps import Flow
from trimmrog.text import counted, listed

MAX_ENTRY_POINTS = 10

_TEMPLATES = (
    r"[^/]+\.(?:hbs|handlebars|mustache|ejs|pug|jade|njk|liquid|twig|haml|slim|jsp|ftl|tmpl|gohtml)"
)
_SET_APART: dict[Role, str] = {
    "tests": "Tests",
    "examples": "Examples",
    "tooling": "Tooling and docs",
    "generated": "Generated code",
    "templates": "Templates",
}


def front_page(
    profiles: Profiles,
    title: str,
    about: About,
    flows: Sequence[Flow],
    drawn: Collection[str],
    pages: Mapping[str, str],
    guides: str,
) -> str:
    """`pages` holds the other generated pages, and `guides` cites documents for developers."""
    code, system = profiles.survey.files("code"), find_system(profiles)
    others = [
        md.link(title_of(t), page, INDEX)
        for page, t in pages.items()
        if page not in profiles.lineage
    ]
    shown = f"![What runs in {md.escape(title)}, and what it talks to](../canvas/{WHAT_RUNS}.png)"
    steps = [f"What the project tells its developers: {guides}"] * bool(guides)
    steps += first_steps(profiles, system.programs)
    return md.page(
        title,
        *map(quoted, _quotes(profiles, about, code)),
        md.section("What runs", shown * (WHAT_RUNS in drawn), _talks(profiles, system)),
        md.section(
            "Reading order",
            reading_order(profiles, flows, INDEX, steps, is_served=bool(system.programs)),
        ),
        md.section("Pages", md.bullets(others)),
        md.section(
            "Components",
            picture(OVERVIEW, title) * (OVERVIEW in drawn),
            _extent(profiles, code),
            parts_table(profiles, profiles.components, INDEX),
        )
        if code
        else "This commit has no source file in a language that trimmrog reads.",
        md.section("Entry points", _entry_points(profiles, about)),
        md.section(
            "Most-used symbols", symbols_table(in_use(profiles.leading(code))[:MAX_SYMBOLS])
        ),
        md.section("Set apart", _set_apart(profiles)),
    )


def _quotes(profiles: Profiles, about: About, code: Sequence[str]) -> list[Quote]:
    quotes = [quote for quote in (about.description, readme(profiles.files, "")) if quote]
    if len(quotes) == 2 and quotes[0].text.rstrip(".").lower() in quotes[1].text.lower():
        del quotes[0]
    top = common_folder(code)
    docs = (profiles.file_doc(path) for path in code if "/" not in path.removeprefix(top))
    fitting = (
        doc
        for doc in docs
        if doc and (naming.is_package_file(doc.path) or doc.text.startswith("Package "))
    )
    return quotes or list(fitting)[:1]


def _talks(profiles: Profiles, system: System) -> str:
    rows = []
    for box in (box for box in system.boxes if not box.outside):
        talks = [
            md.escape(talk.target + f" ({talk.label})" * bool(talk.label))
            + f" {profiles.files.cite(talk.path, talk.line)}"
            for talk in system.talks
            if talk.source == box.name
        ]
        rows.append((md.link(box.name, box.page, INDEX), box.group, box.detail, "; ".join(talks)))
    note = "A service is seen only by a host in the code, a container or a well-known package."
    note += " Some may be optional or alternatives, and a database in a file is not seen."
    if system.omitted:
        note += f" {counted(system.omitted, 'more link')} had no room."
    table = md.table(("Code", "Among the", "Has", "Talks to"), rows)
    return table and f"{table}\n\n{note}"


def _extent(profiles: Profiles, code: Sequence[str]) -> str:
    languages = Counter(profiles.graph.files[path].language for path in code).most_common()
    spread = ", ".join(f"{language} {count:,}" for language, count in languages)
    size = f"{size_of(profiles, code)} in {counted(len(profiles.components), 'component')}."
    apart = [
        f"{label.lower()} ({counted(len(files), 'file')})"
        for role, label in _SET_APART.items()
        if (files := profiles.survey.files(role))
    ]
    if len(languages) > 1:
        size += f" By language: {spread}."
    return size + (f" That leaves out {', '.join(apart)}." if apart else "")


def _entry_points(profiles: Profiles, about: About) -> str:
    items = [
        f"The command {md.cite(command.path, command.line, command.name)}"
        f" runs {md.code(command.target)}"
        for command in about.commands
    ]
    imported = {target for path in profiles.homes for target in profiles.survey.ties[path]}
    runnable = [path for path in profiles.homes if "" in profiles.graph.outline(path).entry_points]
    # Where many modules end in a demo of themselves, none of those is the program.
    is_habit = len(imported.intersection(runnable)) > MAX_PLACES
    side_doors = []
    for path in sorted(profiles.homes, key=lambda path: (path.count("/"), path)):
        if not profiles.graph.outline(path).entry_points:
            continue
        where = f", in {profiles.home_link(path, INDEX)}"
        symbols = profiles.graph.symbols(path)
        for key in profiles.graph.outline(path).entry_points:
            if symbol := symbols.get(key):
                items.append(md.cite(path, symbol.line, symbol.name) + where)
            elif naming.stem(path) == "main" or not (is_habit or path in imported):
                items.append(f"{md.code(path)} runs as a script{where}")
            else:
                side_doors.append(md.code(path))
    exports = profiles.survey.exports
    code = profiles.survey.files("code")
    fronts = [p for p in code if naming.is_package_file(p) and exports.get(p)]
    nearest = min((path.count("/") for path in fronts), default=0)
    for path in fronts:
        if path.count("/") == nearest and path.count("/") <= common_folder(code).count("/"):
            items.append(f"{md.code(path)} exports from {counted(len(exports[path]), 'file')}")
    blocks = [capped(items, MAX_ENTRY_POINTS, "entry point")]
    if side_doors:
        blocks.append(f"Modules that can also be run: {listed(side_doors, MAX_PLACES)}.")
    return "\n\n".join(filter(None, blocks))


def _places(files: Sequence[str]) -> str:
    """Name the deepest folder under each top one that holds these files, or a lone file itself."""
    by_top = defaultdict(list)
    for path in files:
        by_top[path.partition("/")[0] if "/" in path else ""].append(path)
    groups = sorted(by_top.values(), key=len, reverse=True)
    places = [common_folder(group) if group[1:] else group[0] for group in groups]
    return listed([md.code(place) if place else "the root" for place in places], MAX_PLACES)


def _set_apart(profiles: Profiles) -> str:
    rows = []
    for role, label in _SET_APART.items():
        if files := profiles.survey.files(role):
            rows.append((label, f"{len(files):,}", _places(files)))
    skipped = profiles.graph.skipped()
    for reason in sorted(set(skipped.values())):
        files = [path for path in skipped if skipped[path] == reason]
        rows.append((f"Not read: {reason}", f"{len(files):,}", _places(files)))
    unread = [
        path
        for path in profiles.files.named(_TEMPLATES, None)
        if path not in profiles.graph.files and path not in skipped
    ]
    if unread:
        rows.append(("Not read: templates", f"{len(unread):,}", _places(unread)))
    return md.table(("Kind", "Files", "Where"), rows)
