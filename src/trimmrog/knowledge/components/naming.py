"""Names for components and their pages, all taken from the names of files and folders."""

from __future__ import annotations

import hashlib
import itertools
import posixpath
import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import cache

from msgspec.structs import replace

from trimmrog.graph.languages import DOC_STEMS, FOLDER_STEMS
from trimmrog.knowledge.folder.manifest import Component
from trimmrog.knowledge.folder.paths import numbered

OTHER = "other"
"""The name of the files that have no tie to any group."""
RESERVED_PAGES = frozenset(
    {
        "index",
        "overview",
        "flows",
        "hot-spots",
        "entry-points",
        "data-model",
        "settings-reference",
        "run-test-deploy",
        "outside-packages",
        "project-docs",
        "what-runs",
        "404",
    }
)
MAX_PAGE_NAME_CHARS = 80
MAX_NAMESAKES = 2
MIN_FAMILY_FILES = 3
# A second file joins a group's name when it weighs at least this share of the first.
NAMESAKE_SHARE = 0.4
# A name like `_compat.py` or `types.ts` tells a reader little, so this share of its weight counts.
VAGUE_SHARE = 0.3

_PACKAGE_FILES = FOLDER_STEMS | DOC_STEMS
_VAGUE = re.compile(r"_|(?:base|common|constants|misc|types?|typing|utils?)\.")
_PAGE = re.compile(r"[a-z0-9-]+")
_WORDS = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[^\W\dA-Z_]+")


def is_package_file(path: str) -> bool:
    """Say whether a file speaks for its folder, as `__init__.py` does."""
    return path.rpartition("/")[2].partition(".")[0] in _PACKAGE_FILES


def stem(unit: str) -> str:
    """Return what people call a file, or a folder (which ends in a slash)."""
    *folders, name = unit.split("/")
    if not name or (folders and is_package_file(unit)):
        return folders[-1]
    return name.rpartition(".")[0].strip("_") or name


def label(part: Component) -> str:
    """Return what a component is shown as. One that is just a file is called by its full name."""
    is_file = len(part.files) == 1 and not part.folder and not part.parts
    if is_file and part.name == stem(part.files[0]) and not is_package_file(part.files[0]):
        return posixpath.basename(part.files[0])
    return f"{part.name}, etc." if holds_others(part) else part.name


def holds_others(part: Component) -> bool:
    """Say whether a group bears the names of some members, and has others that are not alike."""
    if not part.namesakes or part.name != " & ".join(map(stem, part.namesakes)):
        return False
    files = [path for path in part.all_files() if not is_package_file(path)]
    own = frozenset().union(*map(words, part.namesakes))
    named = sum(path.startswith(part.namesakes) or bool(words(path) & own) for path in files)
    return named < len(files)


@cache
def words(unit: str) -> frozenset[str]:
    """Return the words in a file's name, without plural endings."""
    found = _WORDS.findall(stem(unit))
    return frozenset(word.lower().removesuffix("s") for word in found if len(word) > 2)


def is_alike(one: str, other: str) -> bool:
    """Say whether two names differ only as `FileView` does from `file_views`."""
    return len({name.replace("_", "").lower().removesuffix("s") for name in (one, other)}) == 1


def families(files: Sequence[str]) -> dict[str, list[str]]:
    """Put `bash_completions.go` and its like with `completions.go`. Others stand alone."""
    heads = {stem(path).lower(): path for path in files}
    found: dict[str, list[str]] = defaultdict(list)
    for path in files:
        last = [word.lower() for word in _WORDS.findall(stem(path)) if len(word) > 2][-1:]
        found[heads.get("".join(last), path)].append(path)
    units: dict[str, list[str]] = {}
    for head, members in found.items():
        is_family = head in members and len(members) >= MIN_FAMILY_FILES
        units |= {head: members} if is_family else {path: [path] for path in members}
    return dict(sorted(units.items()))


def group_name(weights: Mapping[str, float]) -> tuple[str, tuple[str, ...]]:
    """Name a group of files or folders. Returns the name, and those that it comes from."""
    weights = {
        unit: weight * (VAGUE_SHARE if _VAGUE.match(posixpath.basename(unit)) else 1)
        for unit, weight in weights.items()
    }
    ranked = sorted(weights, key=lambda unit: (-weights[unit], unit))
    shared = Counter(word for unit in ranked for word in sorted(words(unit)))
    for word, count in shared.most_common(1):
        bearers = [unit for unit in ranked if word in words(unit)]
        if count > max(MAX_NAMESAKES, len(ranked) / 2) and bearers[0] == ranked[0]:
            spellings = (found.lower() for found in _WORDS.findall(stem(ranked[0])))
            return next(w for w in spellings if w.removesuffix("s") == word), (ranked[0],)
    chosen = ranked[:1]
    for unit in ranked[1:]:
        is_news = not any(stem(unit) == stem(c) or words(unit) & words(c) for c in chosen)
        is_heavy = weights[unit] >= NAMESAKE_SHARE * weights[ranked[0]]
        if (
            is_news
            and (is_heavy or len(ranked) == MAX_NAMESAKES)
            and weights[unit]
            and len(chosen) < MAX_NAMESAKES
        ):
            chosen.append(unit)
    return " & ".join(map(stem, chosen)), tuple(chosen)


def by_folders(files: Sequence[str], base: str) -> str:
    """Name scattered files by the folders under `base` that hold the most of them."""
    steps = (path.removeprefix(base).partition("/") for path in sorted(files))
    counts = Counter(name if slash else "top level" for name, slash, _ in steps)
    names = [name for name, _ in counts.most_common()]
    if len(names) > MAX_NAMESAKES:
        return f"{names[0]} & more"
    return " & ".join(names) if names != ["top level"] else ""


def distinguish(siblings: Sequence[Component]) -> list[Component]:
    """Make the names of a component's parts differ. One that has a page keeps its name."""
    taken: set[str] = set()
    named = []
    for part in sorted(siblings, key=lambda part: (not part.page, not part.folder)):
        place = part.folder or "".join(part.namesakes[:1])
        steps = posixpath.splitext(place)[0].removesuffix("/").split("/")
        longer = ("/".join(steps[-count:]) for count in range(1, len(steps) + 1) if place)
        counted = (f"{part.name} {number}" for number in itertools.count(2))
        name = next(n for n in itertools.chain([part.name], longer, counted) if n not in taken)
        taken.add(name)
        named.append(replace(part, name=name))
    return named


def assign_pages(components: Sequence[Component]) -> tuple[Component, ...]:
    """Give each component a page of its own, keeping those that were handed down."""
    reserved = {part.page for top in components for part in top.walk()} | RESERVED_PAGES
    given = set(RESERVED_PAGES)

    def assign(parts: Iterable[Component], prefix: str) -> tuple[Component, ...]:
        done = []
        for part in parts:
            page = part.page
            if not page or page in given or not _PAGE.fullmatch(page):
                base = slug(f"{prefix} {slug(part.name)}")
                page = next(p for p in numbered(base) if p not in reserved)
            reserved.add(page)
            given.add(page)
            done.append(replace(part, page=page, parts=assign(part.parts, page)))
        return tuple(done)

    return assign(components, "")


def slug(name: str) -> str:
    """Return lower case ASCII and hyphens, which Starlight serves unchanged."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name)
    plain = unicodedata.normalize("NFKD", spaced).encode("ascii", "ignore").decode().lower()
    text = "-".join(re.findall(r"[a-z0-9]+", plain))[:MAX_PAGE_NAME_CHARS].strip("-")
    return text or f"part-{hashlib.sha256(ascii(name).encode()).hexdigest()[:6]}"
