"""Looking over the working tree in a child process, while a question's code is still loading.

Each takes about a tenth of a second on a large project. The entry point imports this first, so it
imports only what the child needs.
"""

from collections.abc import Callable
from pathlib import Path

from trimmrog.graph.languages import is_listed
from trimmrog.repo.discover import find_root
from trimmrog.repo.sources import WorkTree
from trimmrog.system.child import in_child

_Look = tuple[str, dict[str, str]]
"""A root, and the stamp of each file there."""

_begun: list[Callable[[], _Look | None]] = []


def begin(folder: str) -> None:
    """Start on the repository around a folder. Any trouble is left for the command to meet."""
    _begun.append(in_child(lambda: _look(folder)))


def _look(folder: str) -> _Look:
    tree = WorkTree(find_root(Path(folder)))
    return str(tree.root), tree.stamps(filter(is_listed, tree.paths()))


def stamps(root: str) -> dict[str, str] | None:
    """The stamp that each file had a moment ago, if this tree was looked over. Answers once."""
    found = _begun.pop()() if _begun else None
    return found[1] if found and found[0] == root else None
