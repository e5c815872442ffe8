"""Finding pinned code in a later commit."""

from __future__ import annotations

from collections.abc import Iterator
from difflib import SequenceMatcher

from msgspec.structs import replace

from trimmrog.graph.languages import suffix_of
from trimmrog.knowledge.check.tokens import Code, Match
from trimmrog.knowledge.check.versions import Versions
from trimmrog.knowledge.folder.manifest import Fingerprint, Pin
from trimmrog.repo import moves

# Shorter code, such as `return nil`, turns up elsewhere by chance.
MIN_DISTINCTIVE_TOKENS = 8
# A rewritten line that is less like the old one than this is other code.
MIN_LINE_LIKENESS = 0.5
MAX_FILES_SEARCHED = 200


def locate(pin: Pin, versions: Versions, commit: str) -> Pin | None:
    """Return the pin of what its code has become, or None if that is gone."""
    old = versions.code(pin.path, pin.commit)
    new = versions.code(pin.path, commit)
    if new is None:
        renamed = versions.changes(pin.commit, commit).renamed.get(pin.path, "")
        new = versions.code(renamed, commit)
    if new is not None and new is old:
        return pin
    if new and (match := _unchanged(pin, old, new)):
        return _moved(pin, new, match, commit)
    if new and (line := _namesake(pin, old, new)):
        return _repinned(pin, new, line, line, commit)
    others = list(_other_files(pin, old, versions, commit))
    if pin.code.kind == "definition" or pin.code.size >= MIN_DISTINCTIVE_TOKENS:
        arrived = [
            (code, match)
            for code, before in others
            if (matches := list(code.find(pin.code)))
            if len(matches) > len(list(before.find(pin.code)) if before else ())
            for match in matches
        ]
        if len(arrived) > 1:
            arrived = [pair for pair in arrived if pair[1].scope == pin.code.scope]
        if len(arrived) == 1:
            return _moved(pin, *arrived[0], commit)
    if heir := _heir(pin, old, others):
        code, line = heir
        return _repinned(pin, code, line, line, commit)
    if new and (lines := _rewritten(pin, old, new)):
        return _repinned(pin, new, *lines, commit)
    return None


def _moved(pin: Pin, code: Code, match: Match, commit: str) -> Pin:
    found = replace(pin.code, scope=match.scope)
    return _repinned(pin, code, match.first, match.last, commit, found)


def _repinned(
    pin: Pin, code: Code, first: int, last: int, commit: str, found: Fingerprint | None = None
) -> Pin:
    """Without `found`, the code has changed, and is fingerprinted anew."""
    found = found or code.fingerprint(first, last)
    if (code.path, first, last, found) == (pin.path, pin.first, pin.last, pin.code):
        return pin
    return replace(pin, path=code.path, first=first, last=last, commit=commit, code=found)


def _unchanged(pin: Pin, old: Code | None, new: Code) -> Match | None:
    """The same tokens in the same file, where they are not just a twin that was there before."""
    scope = pin.code.scope
    matches = list(new.find(pin.code))
    twins = list(old.find(pin.code)) if old else []
    near = [match for match in matches if match.scope == scope]
    were_near = [twin.first for twin in twins if twin.scope == scope]
    if near and len(near) == len(were_near):
        return min(zip(were_near, near, strict=True), key=lambda p: abs(p[0] - pin.first))[1]
    if old is None:
        return min(near or matches, key=lambda m: abs(m.first - pin.first), default=None)
    line = _aligned(old, new, pin.first) if matches else None
    scope_is_gone = not new.definitions(scope)
    for match in matches:
        if match.first == line and (match.scope == scope or scope_is_gone):
            return match
    is_distinctive = pin.code.size >= MIN_DISTINCTIVE_TOKENS
    return matches[0] if len(matches) == len(twins) == 1 and is_distinctive else None


def _namesake(pin: Pin, old: Code | None, new: Code) -> int | None:
    """The header of the definition that bears the pinned one's name."""
    if pin.code.kind != "definition":
        return None
    lines = [found.name_line for found in new.definitions(pin.code.scope)]
    guess = (_aligned(old, new, pin.first) if old and lines[1:] else None) or pin.first
    return min(lines, key=lambda line: abs(line - guess), default=None)


def _heir(
    pin: Pin, old: Code | None, others: list[tuple[Code, Code | None]]
) -> tuple[Code, int] | None:
    """The definition of the pinned one's name that is new to another file, and its header."""
    heirs = [
        (code, line)
        for code, before in others
        if (line := _namesake(pin, None, code))
        if not (before and before.definitions(pin.code.scope))
    ]
    if len(heirs) > 1 and old:
        sketches = {heir: _sketch(*heir) for heir in heirs}
        return moves.successor(_sketch(old, pin.first), sketches, moves.MOVED_LIKENESS)
    # A lone one needs no likeness: its citation is marked stale, for a reader to judge.
    return heirs[0] if len(heirs) == 1 else None


def _sketch(code: Code, line: int) -> moves.Sketch:
    tokens = code.tokens
    held = tokens.around(tokens.on(line, line)[0])
    return moves.sketch(" ".join(tokens.texts[held.start : held.end]) if held else "")


def _other_files(
    pin: Pin, old: Code | None, versions: Versions, commit: str
) -> Iterator[tuple[Code, Code | None]]:
    """The files that the code may have moved to, each with its earlier version."""
    name = pin.code.scope.rpartition(".")[2]
    if old:
        paths = versions.changes(pin.commit, commit).written
        # Its longest word rules most files out without parsing them.
        name = max(old.words.texts[slice(*old.words.on(pin.first, pin.first))], key=len, default="")
        name = pin.code.scope.rpartition(".")[2] if pin.code.kind == "definition" else name
    else:
        base = pin.path.rpartition("/")[2]
        paths = [path for path in sorted(versions.files) if path.rpartition("/")[2] == base]
        paths += [path for path, _ in versions.graph.named(name) if path not in paths]
    left = MAX_FILES_SEARCHED
    for path in paths:
        if left and path != pin.path and suffix_of(f".{path}") == suffix_of(f".{pin.path}"):
            code = versions.code(path, commit)
            if code and any(name in line for line in code.lines):
                left -= 1
                yield code, versions.code(path, pin.commit)


def _rewritten(pin: Pin, old: Code | None, new: Code) -> tuple[int, int] | None:
    """The lines that took the place of the cited ones."""
    if old is None:
        is_there = not pin.code.scope or new.definitions(pin.code.scope)
        return (pin.first, pin.last) if is_there and pin.last <= len(new.lines) else None
    blocks = _blocks(old, new)
    lines = [
        line
        for cited in range(pin.first, pin.last + 1)
        if (line := _aligned(old, new, cited, blocks))
    ]
    if not lines:
        return None
    found = new.fingerprint(lines[0], lines[0])
    if pin.code.kind == "definition":
        # A renamed definition has a name that is new to the file; a neighbour has not.
        if found.kind != "definition" or old.definitions(found.scope):
            return None
    elif pin.code.scope and found.scope != pin.code.scope and old.definitions(found.scope):
        return None
    return min(lines), max(lines)


_Blocks = list[tuple[str, int, int, int, int]]


def _blocks(old: Code, new: Code) -> _Blocks:
    before, after = (["".join(line.split()) for line in code.lines] for code in (old, new))
    return list(SequenceMatcher(None, before, after).get_opcodes())


def _aligned(old: Code, new: Code, line: int, blocks: _Blocks | None = None) -> int | None:
    """The line that a diff pairs with an old one."""
    for tag, start, end, new_start, new_end in blocks or _blocks(old, new):
        if start < line <= end:
            if tag == "equal":
                return new_start + line - start
            text = old.lines[line - 1].strip()
            likeness = {
                index + 1: SequenceMatcher(None, text, new.lines[index].strip()).ratio()
                for index in range(new_start, new_end)
            }
            best = max(likeness, key=likeness.__getitem__, default=None)
            is_swap = end - start == new_end - new_start == 1
            return best if best and (is_swap or likeness[best] >= MIN_LINE_LIKENESS) else None
    return None
