"""Dividing the code into components: by folder where there are folders, by the graph elsewhere.

Each choice leans towards the previous grouping, so that the map changes only when the code has
clearly outgrown it.
"""

from __future__ import annotations

import math
import posixpath
from collections import defaultdict
from collections.abc import Sequence

from msgspec.structs import replace

from trimmrog.knowledge.components import naming
from trimmrog.knowledge.components.grouping import SLACK, as_folder, common_folder, group_units
from trimmrog.knowledge.components.naming import OTHER
from trimmrog.knowledge.components.survey import Survey
from trimmrog.knowledge.folder.manifest import Component
from trimmrog.repo import moves

MAX_LEVELS = 3
# With more folders than this on one level, they are grouped like files.
MAX_FOLDERS = 20
MAX_GROUPS = 12
# Beyond a few groups, each further one takes this many files.
FEW_GROUPS = 4
FILES_PER_GROUP = 3
# A component is divided when it has more files with symbols, and more symbols, than these.
DIVIDE_FILES = 20
DIVIDE_SYMBOLS = 120
# A folder with this share of its level's symbols is shown by its contents, as `src/` is.
DOMINANT_SHARE = 0.75
# A folder with one file that defines fewer symbols counts as that file.
MIN_FOLDER_SYMBOLS = 12
# With this many files, a folder is a part though it defines nothing, as `config/` and `routes/` do.
MIN_PLAIN_FILES = 4
# At the root, these hold the packages of a monorepo, and say nothing themselves.
WORKSPACES = ("apps/", "crates/", "libs/", "packages/")


def find_components(survey: Survey, previous: Sequence[Component] = ()) -> tuple[Component, ...]:
    """Return the top level, largest first. Each file that does anything is in just one leaf."""
    files = survey.files("code")
    if not files:
        return ()
    return naming.assign_pages(_divide(survey, files, _follow_moves(previous, files), 1))


def _follow_moves(previous: Sequence[Component], files: list[str]) -> list[Component]:
    """Drop the files that are gone, unless just one new file bears the same name."""
    present = set(files)
    known = {path for top in previous for path in top.all_files()}
    gone, come = ({p: posixpath.basename(p) for p in s} for s in (known - present, present - known))
    moved = moves.by_key(gone, come)

    def follow(part: Component) -> Component:
        return replace(
            part,
            files=tuple(moved.get(p, p) for p in part.files if moved.get(p, p) in present),
            namesakes=tuple(moved.get(path, path) for path in part.namesakes),
            parts=tuple(map(follow, part.parts)),
        )

    return [follow(top) for top in previous]


def _divide(
    survey: Survey, files: list[str], previous: Sequence[Component], level: int
) -> list[Component]:
    folders, loose = _units(survey, files, previous)
    parts = []
    were_grouped = any(map(_is_folder_group, previous))
    if len(folders) * (SLACK if were_grouped else 1) > MAX_FOLDERS:
        parts = group_units(survey, folders, previous, MAX_GROUPS)
    if len(parts) < 2:
        parts = [as_folder(folder, held) for folder, held in folders.items()]
    # Beside folders, an empty `__init__.py` is no component. It stays with the level above.
    if not parts or any(survey.sizes[path] or survey.ties[path] for path in loose):
        count = _group_count(survey, loose, files, level)
        parts += group_units(survey, naming.families(loose), previous, count, files)

    finished = []
    for part in parts:
        held = sorted(part.files)
        before = _forerunner(part, previous)
        part = replace(part, files=tuple(held))
        if before:
            part = replace(part, name=before.name, page=before.page, namesakes=before.namesakes)
        inner = before.parts if before else ()
        may_divide = level < MAX_LEVELS and len(held) < len(files)
        if may_divide and (
            _is_folder_group(part) or _is_large(survey, held, SLACK if inner else 1)
        ):
            divided = _divide(survey, held, inner, level + 1)
            if len(divided) > 1:
                placed = {path for inner_part in divided for path in inner_part.all_files()}
                rest = tuple(path for path in held if path not in placed)
                part = replace(part, files=rest, parts=tuple(divided))
        finished.append(part)
    return sorted(
        naming.distinguish(finished),
        key=lambda part: (part.name == OTHER, -survey.size(part.all_files()), part.name),
    )


def _is_folder_group(part: Component) -> bool:
    return any(unit.endswith("/") for unit in part.namesakes)


def _is_large(survey: Survey, files: list[str], slack: float) -> bool:
    defining = sum(1 for path in files if survey.sizes[path])
    return defining * slack > DIVIDE_FILES and survey.size(files) * slack > DIVIDE_SYMBOLS


def _units(
    survey: Survey, files: list[str], previous: Sequence[Component]
) -> tuple[dict[str, list[str]], list[str]]:
    """Return the folders that are parts in their own right, and the files outside them."""
    were_parts = {f"{part.folder}/" for part in previous if part.folder}
    were_loose = {path for part in previous if not part.folder for path in part.files}
    folders, loose = _by_folder(files, common_folder(files))
    workspaces = [f for f in WORKSPACES if f in folders and f not in were_parts]
    for workspace in workspaces:
        inner, direct = _by_folder(folders[workspace], workspace)
        if inner and not direct:
            del folders[workspace]
            folders |= inner
    while folders:
        largest = max(folders, key=lambda folder: survey.size(folders[folder]))
        needed = DOMINANT_SHARE
        if largest in were_parts:
            needed = 1 - (1 - DOMINANT_SHARE) / SLACK
        elif any(path.startswith(largest) for path in (*were_parts, *were_loose)):
            needed = DOMINANT_SHARE / SLACK
        held = folders[largest]
        inner, direct = _by_folder(held, common_folder(held))
        is_dominant = survey.size(held) >= max(1, needed * survey.size(files))
        # Where it has no folders of its own, its name is the best there is for what it holds.
        is_all = survey.size(held) == survey.size(files)
        is_package = largest.count("/") == 2 and largest.startswith(WORKSPACES)
        # A wiki that shows a package by its contents goes on doing so.
        is_whole = is_package and needed >= DOMINANT_SHARE
        if not is_dominant or not (is_all or (inner and not is_whole)):
            break
        del folders[largest]
        folders |= inner
        loose += direct

    grouped = {path for part in filter(_is_folder_group, previous) for path in part.all_files()}
    slight = []
    for folder, held in folders.items():
        defining = sum(1 for path in held if survey.sizes[path])
        is_slight = defining <= 1 and survey.size(held) < MIN_FOLDER_SYMBOLS
        was_folder = folder in were_parts or not grouped.isdisjoint(held)
        plain = sum(1 for path in held if not naming.is_package_file(path))
        is_bare = not defining and plain * (SLACK if was_folder else 1) < MIN_PLAIN_FILES
        if is_bare or (defining and is_slight and not was_folder and len(held) <= 2):
            slight.append(folder)
    # Alone, such a file would get a box anyway, and its folder has the better name for it.
    lone = [folder for folder in slight if survey.size(folders[folder])]
    if len(lone) == 1 and len(folders) > len(slight) and not survey.size(loose):
        slight.remove(lone[0])
    strays = [path for folder in slight for path in folders.pop(folder)]
    for path in strays:
        # `src/ajax/index.ts` is the front door of `src/internal/ajax/`.
        twins = [f for f in folders if naming.stem(f) == naming.stem(path)]
        (folders[twins[0]] if twins and not survey.sizes[path] else loose).append(path)
    # A launcher such as `__main__.py` defines nothing, and belongs with what it starts.
    for path in [path for path in loose if not survey.sizes[path] and survey.ties[path]]:
        started = [f for f in folders if all(t.startswith(f) for t in survey.ties[path])]
        if started and path not in strays:
            folders[started[0]].append(path)
            loose.remove(path)
    return dict(sorted(folders.items())), sorted(loose)


def _by_folder(files: list[str], base: str) -> tuple[dict[str, list[str]], list[str]]:
    folders: dict[str, list[str]] = defaultdict(list)
    loose: list[str] = []
    for path in files:
        name, slash, _ = path.removeprefix(base).partition("/")
        (folders[f"{base}{name}/"] if slash else loose).append(path)
    return dict(folders), loose


def _group_count(survey: Survey, loose: list[str], files: list[str], level: int) -> int:
    """Return how many groups the loose files deserve, beside the folders of their level."""
    defining = sum(1 for path in loose if survey.sizes[path])
    share = (survey.size(loose) + 1) / (survey.size(files) + 1)
    count = math.sqrt(defining * share) * (1.7 if level == 1 else 0.9)
    most = min(defining, max(FEW_GROUPS, defining // FILES_PER_GROUP), MAX_GROUPS)
    return max(1, min(round(count), most))


def _forerunner(part: Component, previous: Sequence[Component]) -> Component | None:
    """Return the earlier component that this one continues, if its name is still true."""
    files = set(part.files)
    for before in previous:
        if part.folder or before.folder:
            is_moved = bool(part.folder and before.folder and files & set(before.all_files()))
            if part.folder == before.folder or (is_moved and part.name == before.name):
                return before
        elif _is_folder_group(part) == _is_folder_group(before) and all(
            any(path.startswith(unit) for path in files) for unit in before.namesakes
        ):
            return before
    return None
