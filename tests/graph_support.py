"""A small project in, its edges out."""

from contextlib import contextmanager

from trimmrog.graph.index import Index
from trimmrog.graph.model import display_name
from trimmrog.repo.sources import WorkTree
from trimmrog.repo.state import state_folder

SIGNS = {"call": "", "reference": "&", "implicit": "~", "value": "*", "framework": "@", "link": "^"}


@contextmanager
def graph_of(repo, files=None):
    repo.write(files or {})
    with Index(state_folder(repo.root)) as index, index.locked():
        index.update(WorkTree(repo.root))
        assert "unparsed" not in index.graph.skipped().values()
        yield index.graph


def edges(repo, files, kind="call"):
    """The edges of one kind, as "path:caller -> path:callee", with "?" after a likely one."""
    with graph_of(repo, files) as graph:
        return {
            f"{path}:{display_name(edge.source)} -> {target}:{display_name(edge.target)}"
            + "?" * edge.likely
            for path in graph.files
            for target, edges in graph.outgoing(path).items()
            for edge in edges
            if edge.kind == kind
        }


def check(repo, files, kinds=("call",)):
    """Hold every line's calls against its trailing `-> A.f, g` comment. Other lines call nothing.

    A target is a qualified name, with "path:" before it where that matters and "?" after it if the
    edge is only likely. Of overloads, `f#1` is the first that its file defines. An edge of
    another of the `kinds` has its sign before it; see `SIGNS`.
    """
    with graph_of(repo, files) as graph:
        found, wanted = set(), set()
        for path in graph.files:
            for number, line in enumerate(repo.read(path).split("\n"), 1):
                _, mark, targets = line.replace("// -> ", "# -> ").partition("# -> ")
                wanted |= {(path, number, t) for t in targets.strip().split(", ") if mark}
            for target, edges in graph.outgoing(path).items():
                for edge in (edge for edge in edges if edge.kind in kinds):
                    name = SIGNS[edge.kind] + display_name(edge.target) + "?" * edge.likely
                    nth = edge.target + "#1" * ("#" not in edge.target) + "?" * edge.likely
                    nth = SIGNS[edge.kind] + nth
                    name = nth if (path, edge.line, nth) in wanted else name
                    placed = (path, edge.line, f"{target}:{name}")
                    found.add(placed if placed in wanted else (path, edge.line, name))
        assert found == wanted, (sorted(found - wanted), sorted(wanted - found))


def check_uses(repo, files):
    """`check`, for every kind of use."""
    check(repo, files, SIGNS)


def symbols(repo, files):
    """The kind of each symbol, by its qualified name."""
    with graph_of(repo, files) as graph:
        return {s.name: s.kind for path in graph.files for s in graph.outline(path).symbols}
