"""What the commands that ask the graph share: opening it, and the parts of their answers."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar, get_args

import click

from trimmrog.cli.common import all_option, json_option, print_json, repo_option
from trimmrog.graph.application import UNNAMED
from trimmrog.graph.index import fresh_graph
from trimmrog.graph.index.graph import Graph
from trimmrog.graph.model import display_name
from trimmrog.graph.queries.lookup import Lookup, NoSingleMatch
from trimmrog.repo.discover import find_root
from trimmrog.repo.settings import LAYOUTS, Settings, load_settings
from trimmrog.repo.sources import WorkTree
from trimmrog.shards.layouts import Kind, shard_path
from trimmrog.text import counted, listed, printable

if TYPE_CHECKING:
    from trimmrog.graph.index.kept import KeptGraph
    from trimmrog.graph.queries.kept_texts import KeptTexts

JSON_VERSION = 1
"""Raised when a field goes or changes its meaning, but not when one is added."""
LISTED_ENTRIES = 200

Json = dict[str, Any]

_Command = TypeVar("_Command", bound=Callable[..., None])

_kept: KeptGraph | None = None
_texts: KeptTexts | None = None


def keep(graph: KeptGraph, texts: KeptTexts) -> None:
    """Have this process answer all its questions from what it keeps loaded."""
    global _kept, _texts
    _kept, _texts = graph, texts


def files_holding(names: Sequence[str]) -> list[str] | None:
    """The only files that may hold any of these, if this process can tell quicker than git."""
    return _texts.holding(_kept.paths, names) if _kept and _texts else None


def all_files(root: Path) -> Iterable[str]:
    """Those of the working tree that is being asked about, in no certain order."""
    return _kept.paths if _kept else WorkTree(root).paths()


def question_options(command: _Command) -> _Command:
    """Give a command `show_all: bool`, `as_json: bool` and `repo: Path`."""
    return all_option(json_option(repo_option(command)))


class Question(NamedTuple):
    """An up-to-date graph, and where it is from."""

    root: Path
    settings: Settings
    graph: Graph
    lookup: Lookup


@contextmanager
def asking(repo: Path, as_json: bool = False) -> Iterator[Question]:
    """Holds the index's lock, so print afterwards: a pager must not keep others waiting."""
    root = find_root(repo)
    settings = load_settings(root)
    try:
        with (_kept.fresh if _kept else fresh_graph)(root, settings) as graph:
            lookup = Lookup(graph, root, repo.absolute(), _shard_paths)
            yield Question(root, settings, graph, lookup)
    except NoSingleMatch as failure:
        if as_json:
            error = "ambiguous" if failure.ambiguous else "not-found"
            details = {"candidates": failure.candidates, "note": failure.note}
            answer({"error": error, "message": failure.headline, **details})
        raise


def _shard_paths(source: str) -> list[str]:
    return [shard_path(layout, source, kind) for layout in LAYOUTS for kind in get_args(Kind)]


def answer(fields: Mapping[str, object]) -> None:
    print_json({"version": JSON_VERSION, **fields})


def print_lines(lines: Iterable[str]) -> None:
    click.echo("\n".join(map(printable, lines)))


def section(
    title: str, entries: Sequence[str], show_all: bool, limit: int = LISTED_ENTRIES
) -> list[str]:
    """A titled list as in a shard, which says how much of it is left out."""
    if show_all or len(entries) <= limit:
        return [f"[{title}]", *entries]
    more = f"… {len(entries) - limit} more left out: add --all"
    return [f"[{title}]", *entries[:limit], more]


def unread_json(graph: Graph, paths: Iterable[str]) -> list[Json]:
    """The files that were not read, and may use the code in these."""
    families = {graph.family(path) for path in paths} - {""}
    found = {path: why for family in families for path, why in graph.unread(family).items()}
    return [{"file": path, "reason": why} for path, why in sorted(found.items())]


def unread_notes(unread: Sequence[Json]) -> list[str]:
    by_reason: dict[str, list[str]] = {}
    for file in unread:
        by_reason.setdefault(file["reason"], []).append(file["file"])
    return [
        f"note: uses in {counted(len(paths), f'{why} file')} are not seen: {listed(paths)}"
        for why, paths in sorted(by_reason.items())
    ]


def symbol_json(graph: Graph, path: str, key: str) -> Json:
    """A definition. Code outside any is `<module>`, at line 1."""
    symbol = graph.symbols(path).get(key)
    kind, line = (symbol.kind, symbol.line) if symbol else ("module", 1)
    return {"name": display_name(key), "kind": kind, "file": path, "line": line}


def handled(entry: str, handler: Json, kind: str = "") -> str:
    """`GET /a → show (app.py:3)`. A handler with no name goes by its entry's."""
    if handler["name"] == UNNAMED:
        return located(handler | {"name": entry})
    return f"{entry} → {kind and f'{kind} '}{located(handler)}"


def located(place: Json) -> str:
    """`login (cmd/login.py:42)`, for anything with a name, a file and a line."""
    return f"{place['name']} ({place['file']}:{place['line']})"
