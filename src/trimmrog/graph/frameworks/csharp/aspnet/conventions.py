"""Conventional routes: the patterns of `MapControllerRoute`, filled in for one action."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping, Sequence

from trimmrog.graph.facts import Call, last_name
from trimmrog.graph.facts.language import folders_above
from trimmrog.graph.frameworks.claims import GAP
from trimmrog.graph.frameworks.reading.terms import At
from trimmrog.graph.frameworks.use import Use

_DEFAULT = "{controller=Home}/{action=Index}/{id?}"
_PATTERN_AT = {"MapControllerRoute": 1, "MapRoute": 1, "MapAreaControllerRoute": 2}
_WITH_DEFAULT = ("MapDefaultControllerRoute", "UseMvcWithDefaultRoute")
_PARAMETER = re.compile(
    r"\{\**(?P<name>\w+)(?::[^=?{}]*)?(?:=(?P<default>[^{}]*)|(?P<spare>\?))?\}"
)

Values = Mapping[str, str]


def paths(use: Use, tokens: Values, parameters: Sequence[str]) -> list[str]:
    """With no pattern in sight, what stands before the controller's name is not known."""
    patterns = list(_patterns(use))
    found = [path for each in patterns for path in _filled(*each, tokens, parameters)]
    return found or [f"{GAP}/{tokens['controller']}/{tokens['action']}"]


def _patterns(use: Use) -> Iterator[tuple[str, Values]]:
    """Those in the files at the top of its project, each with its defaults."""
    listed = [use.project.files_in(folder) for folder in folders_above(use.path)]
    tops = (paths for paths in listed if any(map(_marks_top, paths)))
    ask = use.where.ask
    for file in filter(None, [use.file_at(p) for p in next(tops, ()) if p.endswith(".cs")]):
        for key, sites in ask.places.lines(file.place.path).sites.items():
            for site in sites:
                word = last_name(site.use.callee) if type(site.use) is Call else ""
                if word in _WITH_DEFAULT:
                    yield _DEFAULT, {}
                elif position := _PATTERN_AT.get(word):
                    call = ask.uncalled(
                        site.use, At(ask, file.scope.file.scope(key), None, site.line)
                    )
                    given = call.arg(position + 1, "defaults")
                    defaults = {
                        k.lower(): v.text for k, v in given.pairs.items() if given.is_record
                    }
                    area = {"area": call.arg(1, "areaName").text} if position == 2 else {}
                    yield call.arg(position, "pattern", "template").text, defaults | area


def _marks_top(path: str) -> bool:
    return path.endswith(".csproj") or path.rpartition("/")[2] in ("Program.cs", "Startup.cs")


def _filled(pattern: str, defaults: Values, tokens: Values, parameters: Sequence[str]) -> list[str]:
    """The whole path, and the shortest if the action is what the defaults stand for."""
    named = {found["name"].lower() for found in _PARAMETER.finditer(pattern)}
    for token, value in tokens.items():
        if not (value if token in named else defaults.get(token, "").lower() == value.lower()):
            return []
    whole, needed = list[str](), 0
    for segment in pattern.strip("/").split("/"):
        found = _PARAMETER.fullmatch(segment)
        name = found["name"].lower() if found else ""
        default = (found and found["default"]) or defaults.get(name)
        is_spare = bool(found and (found["spare"] or default))
        if name in tokens:
            whole.append(tokens[name])
            is_spare = (default or "").lower() == tokens[name].lower()
        elif not is_spare or name in map(str.lower, parameters):
            whole.append(segment)
        needed = needed if is_spare else len(whole)
    is_default = tokens["action"] in whole[needed:]
    return ["/".join(whole), *["/".join(whole[:needed])] * is_default]
