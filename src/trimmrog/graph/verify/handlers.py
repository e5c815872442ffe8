"""Routes, jobs and callbacks that name their handler in a string or a symbol, and have lost it."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher

from trimmrog.graph.application import Place
from trimmrog.graph.frameworks.claims import Link, Route
from trimmrog.graph.frameworks.templates.rails import implied_view
from trimmrog.graph.index.framing import CLAIMS
from trimmrog.graph.index.graph import EDGES
from trimmrog.graph.index.states import State
from trimmrog.graph.model import CALL, FRAMEWORK, display_name
from trimmrog.graph.resolve.workspace import library_names
from trimmrog.graph.verify import owners
from trimmrog.graph.verify.change import Change
from trimmrog.graph.verify.findings import Finding
from trimmrog.graph.verify.gone import Target, overrode
from trimmrog.graph.verify.spelling import spelling, word_of

_SERVES_ACTIONS = re.compile(r"\b(?!Action|Abstract)\w+Controller|InheritedResources")
"""As Devise's controllers do, and the bases of Rails and Laravel do not."""


def unhandled(change: Change, path: str) -> Iterator[Finding]:
    """Holds what the frameworks found for a file's lines against what they find now."""
    if not (old := change.old_path(path)):
        return
    links, routes = _declared(change.before, old)
    if not (lost := [link for link in links if _is_gone(change, link.target)]):
        return
    links_now, routes_now = _declared(change.now, path)
    was, now = (
        change.text(change.before, old).split("\n"),
        change.text(change.now, path).split("\n"),
    )
    blocks = SequenceMatcher(None, was, now).get_matching_blocks()
    moved = {a + n + 1: b + n + 1 for a, b, size in blocks for n in range(size)}
    for link in lost:
        target, line = link.target, moved.get(link.at.line)
        written, handlers = _statement(was, link.at.line), _handlers(routes, link.at.line)
        if not line or written != _statement(now, line) or (handlers and target not in handlers):
            continue
        name = _short_name(target)
        spelled = _line_naming(written, name)
        is_orphan = None in _handlers(routes_now, line) - handlers
        if spelled is None and not is_orphan and link.kind is not CALL:
            continue  # As with `resources`, which serves the actions that there are.
        others = {each.target for each in links_now if each.at.line == line}
        new = others - {each.target for each in links if each.at.line == link.at.line}
        views = _views(change, target) if handlers and target.key else []
        if new and not (views and all(each.path in views for each in new)):
            continue
        doubt = f"{views[0]} still serves it" if views else _doubt(change, target, bool(handlers))
        symbol = display_name(target.key) if target.key else target.path
        reason = f"{symbol} is gone" + f" from {target.path}" * bool(target.key)
        yield Finding(path, line + (spelled or 0), "gone", symbol, reason, (target.path,), doubt)


def _declared(state: State, path: str) -> tuple[list[Link], list[Route]]:
    framed = state.framed(path)
    links = [
        Link(Place(path, edge.source, edge.line), Place(target, edge.target), edge.kind)
        for target, blob in framed.edges.items()
        for edge in EDGES.decode(blob)
        if edge.kind in (FRAMEWORK, CALL) and not edge.likely
    ]
    claims = CLAIMS.decode(framed.claims["entries"]) if "entries" in framed.claims else []
    return links, [each for each in claims if type(each) is Route and each.at.path == path]


def _handlers(routes: Sequence[Route], line: int) -> set[Place | None]:
    return {each.handler for each in routes if each.at.line == line}


def _short_name(place: Place) -> str:
    if place.key:
        return display_name(place.key).rpartition(".")[2]
    return place.path.rpartition("/")[2].partition(".")[0].removeprefix("_")


def _views(change: Change, action: Place) -> list[str]:
    """Those that Rails renders for an action with no method, be they read or not."""
    start = implied_view(action.path, _short_name(action))
    return sorted(path for path in change.now.rows if start and path.startswith(start))


def _is_gone(change: Change, place: Place) -> bool:
    """A name that is bound in another way, as by an import or an alias, is still there."""
    if not place.key or not change.now.has_code(place.path):
        return place.path in change.deleted
    old, new = change.edited.get(place.path, ({}, {}))
    if place.key not in old or place.key in new:
        return False
    holder = new.get(old[place.key].parent or "")
    return word_of(_short_name(place)) not in map(word_of, holder.names if holder else ())


def _statement(lines: Sequence[str], number: int) -> Sequence[str]:
    """A line, and those that go on with it."""
    end = number
    while end < len(lines) and (
        lines[end - 1].rstrip().endswith((",", "[", "(", "=>", "\\"))
        or lines[end].lstrip().startswith(("->", "."))
    ):
        end += 1
    return lines[number - 1 : end]


def _line_naming(lines: Sequence[str], name: str) -> int | None:
    word = re.escape(name)
    forms = (
        rf"""(?:["'#@./]|::){word}["']|(?<![\w:]):{word}(?![\w?!])|%[iw][\[(][^\])]*\b{word}\b"""
    )
    return next((at for at, line in enumerate(lines) if re.search(forms, line)), None)


def _doubt(change: Change, gone: Place, is_route: bool) -> str:
    if not gone.key:
        return "a library may supply it"
    r, name = change.now.resolver, _short_name(gone)
    was = change.before.resolver.workspace.scope(gone.path, gone.key)
    if overrode(change, Target(gone.path, gone.key)):
        return "it overrode what a library may supply"
    holder = was.parent if was and change.now.has_code(gone.path) else None
    if holder and (cls := r.workspace.scope(gone.path, holder.key)):
        family = owners.family_of(r, cls)
        if owners.answers_to_all(r, family) or spelling(cls.facts.bases) != spelling(
            holder.facts.bases
        ):
            return f"{cls.name} may have it in another way"
        if any(map(_SERVES_ACTIONS.search, owners.outside_names(r, family))):
            return "its base from a library may have it"
        if not is_route and name in library_names(cls.file.language):
            return "a library may supply it"
    if not is_route:
        if namesakes := change.gained.get(word_of(name)):
            return f"{namesakes[0][0]} has a new {display_name(namesakes[0][1])}"
        columns = (field.name for model in change.graph.models() for field in model.fields)
        if any(re.fullmatch(rf"{re.escape(each)}(?:_changed)?\??", name) for each in columns):
            return "a column gives such a method"
    return change.new_library()
