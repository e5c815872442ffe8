"""Comparing the structures of two commits."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing
from pathlib import Path

from msgspec.structs import replace

from trimmrog.graph.index import COMMIT, Index, opened
from trimmrog.knowledge.changes.application import differences
from trimmrog.knowledge.changes.records import Action, Changes, ComponentChange, DependencyChange
from trimmrog.knowledge.changes.structure import Structure, describe
from trimmrog.knowledge.changes.symbols import SymbolDiff
from trimmrog.knowledge.components import find_components
from trimmrog.knowledge.components.survey import Survey, survey
from trimmrog.knowledge.folder.manifest import Component, lineages
from trimmrog.repo import git
from trimmrog.repo.sources import Commit

# Two components are one if they have more than this share of the larger one's files in common.
SAME_COMPONENT_SHARE = 0.5

Lineage = tuple[str, ...]
"""The names of a component and of those above it, from the top."""


def between(
    root: Path, old: str, new: str, exclude: Sequence[str], grouping: Sequence[Component] = ()
) -> Changes:
    """Compare two commits. With the wiki's `grouping`, components have their names there."""
    with Commit(root, old) as older, Commit(root, new) as newer, opened(root, COMMIT) as index:
        before, old_survey = structure_at(index, older, exclude)
        after, new_survey = structure_at(index, newer, exclude)
    # Grouping each side afresh would report the noise of clustering as change.
    after = replace(after, components=find_components(new_survey, grouping))
    before = replace(before, components=find_components(old_survey, after.components))
    return compare(root, before, after)


def structure_at(index: Index, source: Commit, exclude: Sequence[str]) -> tuple[Structure, Survey]:
    """Move a locked index to a commit, and describe that."""
    index.update(source, exclude)
    found = survey(index.graph)
    return describe(source.commit, index.graph, found), found


def compare(root: Path, old: Structure, new: Structure) -> Changes:
    """Works even if the older commit is gone, though renames then show as removed and added."""
    same = {
        p for p, shape in old.files.items() if p in new.files and new.files[p].blob == shape.blob
    }
    before, after = ({p: s for p, s in side.files.items() if p not in same} for side in (old, new))
    with closing(git.BlobReader(root)) as blobs:

        def read(blob: str) -> bytes:
            try:
                return blobs.read(blob)
            except git.GitError:
                return b""

        unread = {p for side in (before, after) for p, shape in side.items() if not shape.blob}
        sides = ({p: s for p, s in side.items() if p not in unread} for side in (before, after))
        diff = SymbolDiff(next(sides), next(sides), read)
        signatures = diff.signatures()
    moved = diff.moved_files
    old_parts, new_parts = (_by_lineage(side.components) for side in (old, new))
    became = _successors(old_parts, new_parts, moved)
    homes = {path: lineage for lineage, part in new_parts.items() for path in part.files}
    # Old files are placed in today's components, so that regrouping alone changes no dependency.
    old_homes = {
        path: homes.get(moved.get(path, path)) or _translated(lineage, became)
        for lineage, part in old_parts.items()
        for path in part.files
    }
    unparsed = {path for side in (before, after) for path, shape in side.items() if shape.partial}
    return Changes(
        old.commit,
        new.commit,
        tuple(_components(old_parts, new_parts, became)),
        diff.symbols(),
        signatures,
        _differences(_links(old, old_homes), _links(new, homes)),
        _differences(_packages(old), _packages(new)),
        tuple(sorted(unparsed)),
        ()
        if old.application is None
        else tuple(differences(old.application, new.application or ())),
    )


def _by_lineage(parts: Sequence[Component]) -> dict[Lineage, Component]:
    return {tuple(part.name for part in line): line[-1] for line in lineages(parts)}


def _title(lineage: Lineage) -> str:
    return " / ".join(lineage)


def _translated(lineage: Lineage, became: Mapping[Lineage, Lineage]) -> Lineage:
    if lineage in became or not lineage:
        return became.get(lineage, ())
    return (*_translated(lineage[:-1], became), lineage[-1])


def _successors(
    old: Mapping[Lineage, Component], new: Mapping[Lineage, Component], moved: Mapping[str, str]
) -> dict[Lineage, Lineage]:
    became = {lineage: lineage for lineage in old if lineage in new}
    free = {lineage: set(part.all_files()) for lineage, part in new.items() if lineage not in old}
    for lineage, part in old.items():
        if lineage in became or not free:
            continue
        files = {moved.get(path, path) for path in part.all_files()}
        shares = Counter({n: len(files & held) for n, held in free.items()})
        best, shared = shares.most_common(1)[0]
        if shared > SAME_COMPONENT_SHARE * max(len(files), len(free[best])):
            became[lineage] = best
            del free[best]
    return became


def _components(
    old: Mapping[Lineage, Component],
    new: Mapping[Lineage, Component],
    became: Mapping[Lineage, Lineage],
) -> Iterator[ComponentChange]:
    """A component speaks for the parts that shared its fate."""
    sides: dict[Action, dict[Lineage, Component]] = {
        "added": {n: part for n, part in new.items() if n not in became.values()},
        "removed": {n: part for n, part in old.items() if n not in became},
    }
    for action, side in sides.items():
        for lineage, part in side.items():
            if lineage[:-1] not in side:
                yield ComponentChange(action, _title(lineage), part.folder)
    for was, now in became.items():
        before, after = old[was], new[now]
        is_in_place = _translated(was[:-1], became) == now[:-1]
        is_relocated = before.folder and after.folder and before.folder != after.folder
        if before.name != after.name:
            action = "renamed"
        elif not is_in_place or (is_relocated and len(now) == 1):
            action = "moved"
        else:
            continue
        yield ComponentChange(action, _title(now), after.folder, _title(was), before.folder)


def _links(structure: Structure, homes: Mapping[str, Lineage]) -> dict[tuple[str, str], str]:
    """Each dependency, on the level where two lineages part, with its first file."""
    found: dict[tuple[Lineage, Lineage], str] = {}
    for path, source in sorted(homes.items()):
        uses = structure.files[path].uses if path in structure.files else ()
        for target in {homes[used] for used in uses if used in homes}:
            for depth, (one, other) in enumerate(zip(source, target, strict=False), 1):
                if one != other:
                    found.setdefault((source[:depth], target[:depth]), path)
                    break
    return {(_title(source), _title(target)): path for (source, target), path in found.items()}


def _packages(structure: Structure) -> dict[tuple[str, str], str]:
    files = reversed(structure.files.items())
    return {("", package): path for path, shape in files for package in shape.packages}


def _differences(
    old: Mapping[tuple[str, str], str], new: Mapping[tuple[str, str], str]
) -> tuple[DependencyChange, ...]:
    return (
        *(DependencyChange("added", *k, new[k]) for k in sorted(new.keys() - old.keys())),
        *(DependencyChange("removed", *k, old[k]) for k in sorted(old.keys() - new.keys())),
    )
