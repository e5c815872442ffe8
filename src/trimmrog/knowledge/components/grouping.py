"""Grouping by the graph what no folder holds together.

A *unit* stays in one piece: a file, a family of files, or a folder (whose name ends in a slash).
"""

from __future__ import annotations

import math
import posixpath
from collections import Counter, defaultdict
from collections.abc import Collection, Mapping, Sequence

from trimmrog.knowledge.components import naming
from trimmrog.knowledge.components.clustering import Affinity, cluster
from trimmrog.knowledge.components.naming import OTHER
from trimmrog.knowledge.components.survey import Survey
from trimmrog.knowledge.folder.manifest import Component

# A group of files is too slight for a box with fewer symbols than both of these.
MIN_GROUP_SYMBOLS = 24
MIN_GROUP_SHARE = 0.03
# How far a threshold must be passed before an earlier choice is undone, as a factor.
SLACK = 1.6
# A word in more names than this says nothing about what belongs together.
MAX_WORD_BEARERS = 40
# For comparison, a file's only use of another, which nothing else uses, is a tie of 1.
SHARED_WORD_TIE = 2.0

Units = Mapping[str, list[str]]


def common_folder(paths: Collection[str]) -> str:
    """Return the deepest folder that holds all the paths, with a closing slash unless the root."""
    shared = posixpath.commonprefix(list(paths))
    return shared[: shared.rfind("/") + 1]


def as_folder(folder: str, files: list[str]) -> Component:
    return Component(naming.stem(folder), folder=folder.removesuffix("/"), files=tuple(files))


def group_units(
    survey: Survey,
    units: Units,
    previous: Sequence[Component],
    count: int,
    level: Sequence[str] = (),
) -> list[Component]:
    """Aim at `count` groups. For loose files, `level` also holds those in the folders beside."""

    def size(group: list[str]) -> int:
        return sum(survey.size(units[unit]) for unit in group)

    least = min(MIN_GROUP_SYMBOLS, MIN_GROUP_SHARE * survey.size(level))
    affinity = _affinity(survey, units)
    groups = _inherited(survey, units, previous, affinity, level)
    core = {unit for unit, held in units.items() if survey.size(held)}
    count = max(1, min(count, len(core)))
    fewest = math.ceil(count / SLACK)
    if not fewest <= len(groups) <= count * SLACK + 1:
        among = {a: {b: w for b, w in affinity[a].items() if b in core} for a in core}
        fresh = cluster(among, count, fewest) if 1 < count < len(core) else [sorted(core)]
        if count >= len(core):
            fresh = [[unit] for unit in sorted(core)]
        fresh.sort(key=size, reverse=True)
        for group in fresh[1:]:
            for unit in _shared(survey, units, group, level):
                group.remove(unit)
                fresh[0].append(unit)
        fresh = fresh[:1] + [group for group in fresh[1:count] if size(group) >= least]
        # What defines something is placed first, so that no file of exports decides its group.
        fresh = _attach(_attach(fresh, core, affinity), units, affinity)
        while len(fresh) > 1 and size(fresh[-1]) < least:
            fresh[0] = sorted(fresh[0] + fresh.pop())
        if len(groups) >= fewest or len(fresh) > len(groups):
            groups = fresh

    parts = []
    for group in groups:
        files = [path for unit in group for path in units[unit]]
        if len(group) == 1 and group[0].endswith("/"):
            parts.append(as_folder(group[0], files))
            continue
        weights = {
            unit: sum(survey.sizes[path] + survey.dependents[path] / 2 for path in units[unit])
            for unit in group
        }
        name, namesakes = naming.group_name(weights)
        is_tied = any(other in weights for unit in group for other in affinity[unit])
        if len(group) > naming.MAX_NAMESAKES and not is_tied and len(groups) > 1:
            name = OTHER
        elif not _speak_for(namesakes, group, affinity):
            name = naming.by_folders(files, common_folder(level or files)) or name
        parts.append(Component(name, namesakes=namesakes, files=tuple(files)))
    return parts


def _speak_for(namesakes: Sequence[str], group: list[str], affinity: Affinity) -> bool:
    """Say whether most of a group lies beside those that would name it, or is tied to them."""
    homes = {posixpath.dirname(unit.removesuffix("/")) for unit in namesakes}
    near = sum(
        posixpath.dirname(unit.removesuffix("/")) in homes
        or any(name in affinity[unit] for name in namesakes)
        for unit in group
    )
    return near * 2 > len(group)


def _shared(survey: Survey, units: Units, group: list[str], level: Sequence[str]) -> list[str]:
    """Return the lesser members that the folders beside a group need more than the group does.

    Left where they are, they would make those folders seem to use what the group is named for.
    """
    beside = set(level).difference(*units.values())
    own = {path for unit in group for path in units[unit]}

    def use(users: Collection[str], used: Collection[str]) -> int:
        return sum(survey.ties[user][path] for user in users for path in used)

    def is_shared(held: list[str]) -> bool:
        # A package's own `__init__.py` offers all of it, whichever file it names most.
        if naming.is_package_file(held[0]) and common_folder(held) == common_folder(level):
            return True
        rest = own.difference(held)
        return use(beside, held) > use(rest, held) + use(held, rest)

    lesser = sorted(group, key=lambda unit: survey.size(units[unit]))[:-1]
    return [unit for unit in lesser if is_shared(units[unit])]


def _inherited(
    survey: Survey,
    units: Units,
    previous: Sequence[Component],
    affinity: Affinity,
    level: Sequence[str],
) -> list[list[str]]:
    """Return the previous groups with the new units placed, or none if most units are new."""
    was_in = {path: n for n, part in enumerate(previous) for path in part.all_files()}
    groups = defaultdict(list)
    for unit, held in units.items():
        if votes := Counter(was_in[path] for path in held if path in was_in):
            groups[votes.most_common(1)[0][0]].append(unit)
    if sum(map(len, groups.values())) * 2 <= len(units):
        return []
    rest = next((groups.pop(n) for n in list(groups) if previous[n].name == OTHER), [])
    placed = set(rest).union(*groups.values())
    beside = set(level).difference(*units.values())
    by_folder = {posixpath.dirname(path): was_in[path] for path in sorted(beside & was_in.keys())}
    owner = {path: by_folder.get(posixpath.dirname(path), -1) for path in beside}
    owner |= {path: n for n, group in groups.items() for unit in group for path in units[unit]}
    for unit in sorted(units.keys() - placed):
        pulls = {n: sum(affinity[unit].get(b, 0) for b in group) for n, group in groups.items()}
        if (best := _least_entangling(survey, units[unit], owner, pulls)) is not None:
            groups[best].append(unit)
            owner |= dict.fromkeys(units[unit], best)
    return _attach(list(groups.values()), units.keys() - set(rest), affinity, rest)


def _least_entangling(
    survey: Survey, files: list[str], owner: Mapping[str, int], pulls: Mapping[int, float]
) -> int | None:
    """Return the group where new files add the fewest dependencies between parts, if tied at all.

    `owner` gives the part of each placed file. `pulls` holds the groups, and settles a draw.
    """
    used = {owner[target] for path in files for target in survey.ties[path] if target in owner}
    users = {n for path, n in owner.items() if not survey.ties[path].keys().isdisjoint(files)}
    if not pulls or not (used or users):
        return None
    known = {(n, owner[t]) for path, n in owner.items() for t in survey.ties[path] if t in owner}

    def added(group: int) -> int:
        needed = {(user, group) for user in users} | {(group, target) for target in used}
        return sum(a != b for a, b in needed - known)

    return min(pulls, key=lambda group: (added(group), -pulls[group]))


def _attach(
    groups: list[list[str]], units: Collection[str], affinity: Affinity, rest: Sequence[str] = ()
) -> list[list[str]]:
    """Put each unit that has no group where its ties are. Those with none join `rest`."""
    home = {unit: group for group in groups for unit in group}
    untied = list(rest)
    for unit in sorted(set(units) - home.keys()):
        pulls = [sum(w for b, w in affinity[unit].items() if home.get(b) is g) for g in groups]
        if any(pulls):
            home[unit] = groups[pulls.index(max(pulls))]
            home[unit].append(unit)
        else:
            untied.append(unit)
    # A box of their own would give an empty `__init__.py` or two the weight of a component.
    if groups and not rest and len(untied) <= naming.MAX_NAMESAKES:
        groups[0] += untied
        untied = []
    return [sorted(group) for group in (*groups, untied) if group]


def _affinity(survey: Survey, units: Units) -> Affinity:
    """Measure how much units belong together: they use each other, or are named alike."""
    unit_of = {path: unit for unit, held in units.items() for path in held}
    uses: dict[str, Counter[str]] = {unit: Counter() for unit in units}
    for path, unit in unit_of.items():
        for target, weight in (survey.ties[path] or survey.exports.get(path, Counter())).items():
            if unit_of.get(target, unit) != unit:
                uses[unit][unit_of[target]] += weight
    users = Counter(target for used in uses.values() for target in used)

    affinity: dict[str, dict[str, float]] = {unit: defaultdict(float) for unit in units}
    for unit, used in uses.items():
        for target, weight in used.items():
            # Using what everything uses, or being used by what uses everything, means little.
            tie = math.log2(1 + weight) / math.sqrt(users[target] * len(used))
            affinity[unit][target] += tie
            affinity[target][unit] += tie
    bearers = defaultdict(list)
    for unit in units:
        for word in sorted(naming.words(unit)):
            bearers[word].append(unit)
    for named in bearers.values():
        if len(named) <= MAX_WORD_BEARERS:
            for a, b in ((a, b) for a in named for b in named if a != b):
                affinity[a][b] += SHARED_WORD_TIE / math.sqrt(len(named) - 1)
    return affinity
