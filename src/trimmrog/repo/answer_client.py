"""Putting a question to the daemon's answerer, which has the code and the graph loaded already.

The entry point imports this before all else, so it uses only modules that load at once.

The socket is one of Linux's abstract ones. It is no file, so a clone has no say in where it leads,
and the kernel tells each end which user is at the other.
"""

import _socket
import marshal
import os
import sys

from trimmrog.repo import STATE_FOLDER

COMMANDS = ("show", "callers", "callees", "find")
WORKING = b"."
"""Sent at once, and then again and again until the answer follows."""
ANSWER = b"="
TAKEN_WITHIN_SECONDS = 0.1
MAX_SILENCE_SECONDS = 0.5
CHUNK_BYTES = 1 << 16

_TELLING_VARIABLES = ("TRIMMROG_", "_TRIMMROG_", "GIT_", "XDG_CONFIG_HOME")
_IDLE_VARIABLES = (
    *("GIT_ASKPASS", "GIT_AUTHOR_", "GIT_COMMITTER_", "GIT_EDITOR", "GIT_PAGER", "GIT_SSH"),
    "GIT_TERMINAL_PROMPT",
)
"""Editors and agents set these, and they change no answer."""

Answer = tuple[int, bytes, bytes]
"""An exit status, standard output and standard error."""


def address(root: str) -> str:
    state = os.lstat(os.path.join(root, STATE_FOLDER))
    return f"\0trimmrog-{os.geteuid()}-{state.st_dev}-{state.st_ino}"


def is_same_user(connection: _socket.socket) -> bool:
    process_user_group = connection.getsockopt(_socket.SOL_SOCKET, _socket.SO_PEERCRED, 12)
    return memoryview(process_user_group).cast("I")[1] == os.geteuid()


def terms() -> list[object]:
    """All that an answer depends on, besides the question and the files.

    Both ends must agree on it. The answerer takes on nothing of the asker's environment, or a
    sandboxed program could have it run a `git` of its own.
    """
    variables = [
        (name, value)
        for name, value in sorted(os.environ.items())
        if name.startswith(_TELLING_VARIABLES) and not name.startswith(_IDLE_VARIABLES)
    ]
    gits = (os.path.join(folder, "git") for folder in os.get_exec_path())
    git = next((os.path.realpath(path) for path in gits if os.access(path, os.X_OK)), "")
    install = __file__, os.stat(__file__).st_ctime_ns, sys.prefix, sys.version
    user = os.path.expanduser("~"), os.getegid(), os.getgroups()
    return [install, user, git, variables, sys.getfilesystemencoding()]


def ask(folder: str, arguments: list[str]) -> Answer | None:
    """The answer to a command line about the repository around a folder, if one is to be had."""
    encodings = {getattr(stream, "encoding", "") for stream in (sys.stdout, sys.stderr)}
    if sys.platform != "linux" or encodings != {"utf-8"}:
        return None
    try:
        connection = _socket.socket(_socket.AF_UNIX)
        try:
            connection.settimeout(TAKEN_WITHIN_SECONDS)
            connection.connect(address(_checkout(folder)))
            return _exchange(connection, arguments) if is_same_user(connection) else None
        finally:
            connection.close()
    except (OSError, EOFError, ValueError):
        return None


def _checkout(folder: str) -> str:
    """A guess, which the answerer checks with git."""
    folder = os.path.realpath(folder)
    while folder != "/" and not os.path.lexists(os.path.join(folder, ".git")):
        folder = os.path.dirname(folder)
    return folder


def _exchange(connection: _socket.socket, arguments: list[str]) -> Answer | None:
    connection.sendall(marshal.dumps((terms(), os.getcwd(), arguments)))
    connection.shutdown(_socket.SHUT_WR)
    chunks = [connection.recv(CHUNK_BYTES)]
    connection.settimeout(MAX_SILENCE_SECONDS)
    while chunks[-1]:
        chunks.append(connection.recv(CHUNK_BYTES))
    answer: Answer = marshal.loads(b"".join(chunks).partition(ANSWER)[2])  # Raises if cut short.
    return answer
