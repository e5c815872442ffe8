"""The first steps of the reading order: where each program starts, its routes and its models."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence

from trimmrog.graph.index.graph import reachable
from trimmrog.graph.queries.ways import title, ways_in
from trimmrog.knowledge.components import naming
from trimmrog.knowledge.components.grouping import common_folder
from trimmrog.knowledge.markdown import writing as md
from trimmrog.knowledge.wiki.blocks import INDEX
from trimmrog.knowledge.wiki.profiles import Profiles
from trimmrog.knowledge.wiki.programs import Program
from trimmrog.text import counted, listed

MAX_PROGRAMS = 3
MAX_NAMED = 3

# What a server or a bundler is pointed at, though no code says that it can be run.
_ROOT_NAMES = ("main", "app", "application", "server", "program", "wsgi", "asgi", "manage")


def first_steps(profiles: Profiles, programs: Sequence[Program]) -> list[str]:
    mains: dict[str, str] = {}
    for entry in ways_in(profiles.graph):
        at = entry.handler
        if entry.kind == "main" and at and at.path in profiles.homes:
            # A library's modules may end in demos of themselves.
            is_meant = at.key or entry.file != at.path or naming.stem(at.path) == "main"
            if programs or is_meant:
                mains[at.path] = max(at.key, mains.get(at.path, ""))
    if not programs:
        return [*_face(profiles), *_start(profiles, list(mains), mains)]
    steps = []
    for program in programs[:MAX_PROGRAMS]:
        roots = [
            path for path in program.files if path in mains or _is_root(profiles, program, path)
        ]
        steps += [*_start(profiles, roots, mains), *_declarations(profiles, program)]
    return [*steps, *_models(profiles)]


def _face(profiles: Profiles) -> Iterator[str]:
    """The file through which a library offers its names."""
    code = profiles.survey.files("code")
    top = common_folder(code)
    for path in (p for p in code if naming.is_package_file(p) and "/" not in p.removeprefix(top)):
        if drawn := {file for each in profiles.graph.imports(path) for file in each.files}:
            others = counted(len(drawn), "other")
            yield f"{md.code(path)}, the package's own file, which draws on {others}"


def _is_root(profiles: Profiles, program: Program, path: str) -> bool:
    inner = path.removeprefix(f"{program.folder}/").removeprefix("src/")
    is_named = naming.stem(path).lower() in _ROOT_NAMES and not naming.is_package_file(path)
    return (is_named or inner.startswith("index.")) and not profiles.survey.dependents[path]


def _start(profiles: Profiles, roots: Sequence[str], mains: dict[str, str]) -> Iterator[str]:
    """The one that leads to the most code, or else the outermost."""

    def rank(path: str) -> tuple[int, int, bool, str]:
        reach = len(reachable([path], profiles.survey.ties))
        return -reach, path.count("/"), path not in mains, path

    for path in sorted(roots, key=rank)[:1]:
        symbol = profiles.graph.symbols(path).get(mains.get(path, ""))
        cited = md.cite(path, symbol.line, symbol.name) if symbol else md.code(path)
        why = "where a program starts" if path in mains else "by its name where a program starts"
        yield f"{cited} in {profiles.home_link(path, INDEX)}, {why}"


def _declarations(profiles: Profiles, program: Program) -> Iterator[str]:
    ways = [entry for entry in program.entries if entry.kind in ("http", "rpc")] or program.entries
    counts = Counter(entry.file for entry in ways)
    files = sorted(counts, key=lambda path: (-counts[path], path))
    if files:
        first = min((e for e in ways if e.file == files[0]), key=lambda entry: entry.line)
        example = f"{md.code(title(first))}, at {md.cite(first.file, first.line)}"
        places = listed([f"{md.code(path)} ({counts[path]:,})" for path in files], MAX_NAMED)
        yield f"The ways into {md.escape(program.name)}, declared in {places}. One is {example}"


def _models(profiles: Profiles) -> Iterator[str]:
    graph = profiles.graph

    def users(path: str, key: str) -> int:
        return len(profiles.survey.users.get(path, {}).get(key, ()))

    models = sorted(graph.models(), key=lambda m: (-users(m.at.path, m.at.key), m.name))
    cited = [f"{md.escape(m.name)} {md.cite(m.at.path, graph.line_of(m.at))}" for m in models]
    if models:
        yield f"The {counted(len(models), 'model')} that it stores: {listed(cited, MAX_NAMED)}"
