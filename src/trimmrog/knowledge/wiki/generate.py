"""The generated pages. Apart from fixed labels, every word is the repository's own."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

from trimmrog.knowledge.components import naming
from trimmrog.knowledge.components.grouping import common_folder
from trimmrog.knowledge.components.survey import Role
from trimmrog.knowledge.folder.manifest import Component
from trimmrog.knowledge.markdown import writing as md
from trimmrog.knowledge.wiki.about import About, Quote, summary
from trimmrog.knowledge.wiki.data_model import DATA_MODEL, data_model_page
from trimmrog.knowledge.wiki.diagrams import OVERVIEW
from trimmrog.knowledge.wiki.entries import ENTRIES, entries_page
from trimmrog.knowledge.wiki.flow_page import FLOWS, flows_page
from trimmrog.knowledge.wiki.flows import find_flows
from trimmrog.knowledge.wiki.guide import reading_order
from trimmrog.knowledge.wiki.hot_spots import HOT_SPOTS, hot_spots_page
from trimmrog.knowledge.wiki.profiles import Profiles, Use
from trimmrog.knowledge.wiki.settings import SETTINGS, settings_page
from trimmrog.knowledge.wiki.steps import Flow
from trimmrog.text import clipped, counted, listed

INDEX = "index"
MAX_SUMMARY_CHARS = 140
MAX_SYMBOLS = 8
MAX_METHODS = 6
MAX_MAIN_SYMBOLS = 3
MAX_NEIGHBOURS = 10
MAX_SYMBOLS_PER_NEIGHBOUR = 2
MAX_FILES = 25
MAX_TESTS = 8
MAX_ENTRY_POINTS = 10
MAX_PLACES = 5
MAX_LESSONS = 20
MAX_LESSON_CHARS = 400

_SET_APART: dict[Role, str] = {
    "tests": "Tests",
    "examples": "Examples",
    "tooling": "Tooling and docs",
    "generated": "Generated code",
    "templates": "Templates",
}


class Note(NamedTuple):
    """A lesson, as plain text."""

    title: str
    text: str
    importance: str
    is_gone: bool
    """Some of the code that it is about no longer exists."""


def write_pages(
    profiles: Profiles,
    title: str,
    about: About,
    drawn: Collection[str],
    often_changed: Sequence[str] = (),
    lessons: Mapping[str, Sequence[Note]] | None = None,
    flows: Sequence[Flow] | None = None,
) -> dict[str, str]:
    """Return each page's text by its name. `drawn` names the diagrams that have a picture."""
    flows = find_flows(profiles, about) if flows is None else flows
    pages = {
        INDEX: _index(profiles, title, about, flows, OVERVIEW in drawn),
        ENTRIES: entries_page(profiles),
        FLOWS: flows_page(profiles, flows, drawn),
        DATA_MODEL: data_model_page(profiles, drawn),
        SETTINGS: settings_page(profiles),
        HOT_SPOTS: hot_spots_page(profiles, often_changed),
    }
    for page, lineage in profiles.lineage.items():
        notes = (lessons or {}).get(page, ())
        pages[page] = _component(profiles, lineage[-1], title, page in drawn, notes)
    return {page: text for page, text in pages.items() if text}


def _index(
    profiles: Profiles, title: str, about: About, flows: Sequence[Flow], has_picture: bool
) -> str:
    code = profiles.survey.files("code")
    quotes = [quote for quote in (about.description, profiles.readmes.opening("")) if quote]
    if len(quotes) == 2 and quotes[0].text.rstrip(".").lower() in quotes[1].text.lower():
        del quotes[0]
    if not quotes:
        top = common_folder(code)
        docs = (profiles.file_doc(path) for path in code if "/" not in path.removeprefix(top))
        fitting = (
            doc
            for doc in docs
            if doc and (naming.is_package_file(doc.path) or doc.text.startswith("Package "))
        )
        quotes = list(fitting)[:1]
    languages = Counter(profiles.graph.files[path].language for path in code).most_common()
    spread = ", ".join(f"{language} {count:,}" for language, count in languages)
    size = f"{_size(profiles, code)} in {counted(len(profiles.components), 'component')}."
    apart = [
        f"{label.lower()} ({counted(len(files), 'file')})"
        for role, label in _SET_APART.items()
        if (files := profiles.survey.files(role))
    ]
    if len(languages) > 1:
        size += f" By language: {spread}."
    if apart:
        size += f" That leaves out {', '.join(apart)}."
    return md.page(
        title,
        *map(_quoted, quotes),
        _picture(OVERVIEW, title) if has_picture and code else "",
        md.section("Components", size, _parts(profiles, profiles.components, INDEX))
        if code
        else "This commit has no source file in a language that trimmrog reads.",
        md.section("Reading order", reading_order(profiles, flows, INDEX)),
        md.section("Entry points", _entry_points(profiles, about)),
        md.section("Most-used symbols", _symbols(_used(profiles.leading(code))[:MAX_SYMBOLS])),
        md.section("Set apart", _set_apart(profiles)),
    )


def _component(
    profiles: Profiles, part: Component, project: str, has_picture: bool, notes: Sequence[Note]
) -> str:
    files = part.all_files()
    above = [md.link(c.name, c.page, part.page) for c in profiles.lineage[part.page][:-1]]
    trail = " / ".join((md.link(project, INDEX, part.page), *above))
    folder = f"{part.folder}/" if part.folder else common_folder(files)
    where = f" in {md.code(folder)}" if folder else ""
    how = "" if part.folder or len(files) == 1 else ", grouped by their names and mutual use"
    if part.name == naming.OTHER and not part.folder:
        how = ", which belong to no group"
    purpose = profiles.purpose(part)
    leading = profiles.leading(files)
    members = [use for use in profiles.ranked(files) if use.is_member and use.symbol.public]
    methods = [use for use in _used(members) if use.symbol.kind == "method"]
    tests = [md.code(path) for path in profiles.tests(part)]
    has_tests = bool(profiles.survey.files("tests"))
    return md.page(
        profiles.title(part.page),
        _quoted(purpose) if purpose else "",
        f"Part of {trail}. {_size(profiles, files)}{where}{how}.",
        _picture(part.page, part.name) if has_picture else "",
        md.section("Parts", _parts(profiles, part.parts, part.page)),
        md.section("Lessons", _capped([*map(_lesson, notes)], MAX_LESSONS, "lesson")),
        md.section("Most-used symbols", _symbols(_used(leading)[:MAX_SYMBOLS])),
        md.section("Most-used methods", _symbols(methods[:MAX_METHODS])),
        md.section("Uses", _neighbours(profiles, part, outgoing=True)),
        md.section("Used by", _neighbours(profiles, part, outgoing=False)),
        md.section("Files", _files(profiles, part.files)),
        md.section(
            "Tests",
            _capped(tests, MAX_TESTS, "test file")
            or ("No test file was seen to use this code directly." if has_tests else ""),
        ),
    )


def _lesson(note: Note) -> str:
    title = md.escape(clipped(note.title, MAX_SUMMARY_CHARS)) or "Untitled"
    marks = note.importance + (", its code is gone" if note.is_gone else "")
    return f"{title} ({marks}): {md.escape(clipped(note.text, MAX_LESSON_CHARS))}"


def _size(profiles: Profiles, files: Sequence[str]) -> str:
    return f"{counted(len(files), 'file')} with {counted(profiles.survey.size(files), 'symbol')}"


def _picture(diagram: str, subject: str) -> str:
    return f"![The parts of {md.escape(subject)}, and which uses which](../canvas/{diagram}.png)"


def _quoted(quote: Quote) -> str:
    return f"> {md.escape(quote.text)}\n>\n> — {md.cite(quote.path, quote.line, quote.symbol)}"


def _summary(text: str) -> str:
    return md.escape(summary(text, MAX_SUMMARY_CHARS))


def _used(uses: Sequence[Use]) -> list[Use]:
    return [use for use in uses if use.code or use.tests]


def _capped(items: Sequence[str], limit: int, noun: str) -> str:
    more = [f"and {counted(len(items) - limit, f'more {noun}')}"] if len(items) > limit else []
    return md.bullets((*items[:limit], *more))


def _parts(profiles: Profiles, parts: Sequence[Component], origin: str) -> str:
    rows = []
    for part in parts:
        files = part.all_files()
        if quote := profiles.purpose(part):
            source = md.cite(quote.path, quote.line, quote.symbol)
            text = _summary(quote.text)
            words = f"{source}: {text}" if quote.symbol else f"{text} {source}"
        elif any(inner.folder for inner in part.parts[:2]):
            links = [md.link(naming.label(inner), inner.page, origin) for inner in part.parts]
            words = f"Parts: {listed(links, MAX_PLACES)}"
        else:
            words = ", ".join(use.cited for use in profiles.main_symbols(part)[:MAX_MAIN_SYMBOLS])
        rows.append((md.link(naming.label(part), part.page, origin), f"{len(files):,}", words))
    return md.table(("Component", "Files", "What it says of itself, or holds"), rows)


def _symbols(uses: Sequence[Use]) -> str:
    def users(use: Use) -> str:
        counts = ((len(use.code), "file"), (len(use.tests), "test file"))
        return ", ".join(counted(count, noun) for count, noun in counts if count)

    rows = [(use.cited, users(use), _summary(use.symbol.doc)) for use in uses]
    return md.table(("Symbol", "Used in", "Its doc comment"), rows)


def _neighbours(profiles: Profiles, part: Component, *, outgoing: bool) -> str:
    weights = profiles.uses(part) if outgoing else profiles.used_by(part)
    items: list[str] = []
    for page in sorted(weights, key=lambda page: (-weights[page], page)):
        item = profiles.link(page, part.page)
        if len(items) < MAX_NEIGHBOURS:
            other = profiles.lineage[page][-1]
            user, used = (part, other) if outgoing else (other, part)
            if uses := profiles.used_from(user, used):
                item += f", for {', '.join(use.cited for use in uses[:MAX_SYMBOLS_PER_NEIGHBOUR])}"
        items.append(item)
    return _capped(items, MAX_NEIGHBOURS, "component")


def _files(profiles: Profiles, files: Sequence[str]) -> str:
    items = []
    for path in sorted(files, key=lambda path: (-profiles.survey.sizes[path], path)):
        if doc := profiles.file_doc(path):
            items.append(f"{md.cite(path, doc.line)}: {_summary(doc.text)}")
        elif size := profiles.survey.sizes[path]:
            items.append(f"{md.code(path)}, {counted(size, 'symbol')}")
        else:
            items.append(md.code(path))
    return _capped(items, MAX_FILES, "file")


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
    blocks = [_capped(items, MAX_ENTRY_POINTS, "entry point")]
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
    return md.table(("Kind", "Files", "Where"), rows)
