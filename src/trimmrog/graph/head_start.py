"""Looking over the working tree in a child process, while a question's code is still loading.

Each takes about a tenth of a second on a large project. The entry point imports this first, so it
imports only what the child needs.
"""

import marshal
import os
from contextlib import suppress
from pathlib import Path

from trimmrog.graph.languages import is_listed
from trimmrog.repo.discover import find_root
from trimmrog.repo.sources import WorkTree

_child: tuple[int, int] | None = None
"""Its process id, and the pipe that it answers on."""


def begin(folder: str) -> None:
    """Start on the repository around a folder. Any trouble is left for the command to meet."""
    global _child
    reading, writing = os.pipe()
    try:
        pid = os.fork()
    except OSError:
        os.close(reading)
    else:
        if not pid:
            try:
                os.close(reading)
                with open(writing, "wb") as pipe:
                    pipe.write(marshal.dumps(_look(folder)))
            finally:
                os._exit(0)
        _child = pid, reading
    os.close(writing)


def _look(folder: str) -> tuple[str, dict[str, str]]:
    tree = WorkTree(find_root(Path(folder)))
    entries = ((path, tree.entry(path)) for path in tree.paths() if is_listed(path))
    return str(tree.root), {path: entry.stamp for path, entry in entries if entry}


def stamps(root: str) -> dict[str, str] | None:
    """The stamp that each file had a moment ago, if this tree was looked over. Answers once."""
    if _child is None:
        return None
    with open(_child[1], "rb", closefd=False) as pipe:
        data = pipe.read()
    end()
    try:
        seen_root, found = marshal.loads(data)
    except EOFError:
        return None
    return found if seen_root == root else None


def end() -> None:
    global _child
    if _child is not None:
        (pid, reading), _child = _child, None
        os.close(reading)
        with suppress(ChildProcessError):  # Whoever started us may have SIGCHLD ignored.
            os.waitpid(pid, 0)
