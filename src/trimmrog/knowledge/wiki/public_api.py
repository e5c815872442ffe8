"""What a library offers to its users."""

from __future__ import annotations

import posixpath
import re

from trimmrog.graph.languages import traits_of
from trimmrog.knowledge.components import naming
from trimmrog.knowledge.wiki.profiles import Profiles, Use

MIN_API_SYMBOLS = 6

_WORD = re.compile(r"[\w$]+")


def public_api(profiles: Profiles) -> list[Use]:
    """What the package's front file passes on, or, with no such file, all that is public.

    What the tests use most comes first, as they use it the way that others will.
    """
    offered = {each for front in _fronts(profiles) for each in _offered(profiles, front)}
    offered |= {each for path in public_modules(profiles) for each in _offered(profiles, path)}
    if not offered and any(profiles.graph.outline(path).entry_points for path in profiles.homes):
        return []
    data = [
        profiles.data(path, name)
        for path, name in sorted(offered)
        if name not in profiles.named(path)
    ]
    public = [
        use
        for use in (*profiles.leading(profiles.homes), *data)
        if use.symbol.public and use.symbol.kind != "method"
        if not use.symbol.name.startswith("__")
        if not offered or (use.path, use.symbol.name) in offered
    ]
    public.sort(key=lambda use: -profiles.test_users(use.path, use.symbol.key))
    return public if len(public) >= MIN_API_SYMBOLS else []


def public_modules(profiles: Profiles) -> list[str]:
    """Below a front that offers names, the modules that list their own and are not private."""
    fronts = [front for front in _fronts(profiles) if _offered(profiles, front)]
    return [
        path
        for folder in sorted({front.removesuffix(posixpath.basename(front)) for front in fronts})
        for path in sorted(profiles.survey.files("code"))
        if path.startswith(folder) and path not in fronts and traits_of(path).public_module
        if re.fullmatch(traits_of(path).public_module, path.removeprefix(folder))
        if _listed(profiles, path)
    ]


def _listed(profiles: Profiles, path: str) -> set[str]:
    text, pattern = profiles.source.read(path).decode(errors="replace"), traits_of(path).export_list
    return set(_WORD.findall(" ".join(re.findall(pattern, text)))) if pattern else set()


def _fronts(profiles: Profiles) -> list[str]:
    """The outermost package files. One with other code above it is the front of a part only."""
    code = profiles.survey.files("code")
    defining = {posixpath.dirname(path) for path in code if profiles.survey.sizes[path]}
    defining |= {posixpath.dirname(path) for path in profiles.survey.exports}
    fronts = [path for path in code if naming.is_package_file(path)]
    depth = min((path.count("/") for path in fronts), default=0)
    return [
        path
        for path in fronts
        if path.count("/") == depth
        and not (depth > 1 and posixpath.dirname(posixpath.dirname(path)) in defining)
    ]


def _offered(profiles: Profiles, front: str) -> set[tuple[str, str]]:
    graph = profiles.graph
    text = profiles.source.read(front).decode(errors="replace")
    listed = _listed(profiles, front)
    words = listed or set(_WORD.findall(text))
    offered = set()
    lines = ["", *text.split("\n")]
    for found in graph.imports(front):
        is_whole = not listed or "*" in "".join(lines[found.line : found.line + 1])
        for path in found.files:
            data = {s.name for s in graph.outline(path).symbols if s.is_data and "." not in s.name}
            code = profiles.named(path).keys()
            offered |= {
                (path, name) for name in (code | data) & words or (code if is_whole else ())
            }
    own = profiles.named(front).keys()
    return offered | {
        (front, name) for name in (own & listed if listed else own) if offered or listed
    }
