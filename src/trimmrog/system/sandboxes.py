"""The operating system's sandboxes, and the trial that picks one."""

from __future__ import annotations

import importlib.util
import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

PROBE_SECONDS = 20
# The first write must work and the second must not.
PROBE_SCRIPT = 'echo > "$1"; echo > "$2"; exit 0'


@dataclass(frozen=True)
class Method:
    name: str
    platform: str
    wrap: Callable[[Sequence[str], Sequence[Path]], list[str]]
    """Makes the line that runs a command with only these folders writable."""
    summary: str


def _bubblewrap(command: Sequence[str], writable: Sequence[Path]) -> list[str]:
    program = shutil.which("bwrap")
    if program is None:
        raise FileNotFoundError("bwrap is not on PATH")
    line = [os.path.abspath(program), "--ro-bind", "/", "/", "--dev", "/dev", "--proc", "/proc"]
    # Root would otherwise keep the right to mount everything writable again.
    line += ["--cap-drop", "ALL", "--unshare-pid", "--die-with-parent", "--new-session"]
    for folder in writable:
        line += ["--bind", str(folder), str(folder)]
    return [*line, "--", *command]


def _landlock(command: Sequence[str], writable: Sequence[Path]) -> list[str]:
    package = importlib.util.find_spec("landlock")
    if package is None or package.origin is None:
        raise FileNotFoundError("the Python package landlock is not installed")
    # The launcher starts unconfined in the draft: -I and -S keep it from importing from there.
    launcher = [sys.executable, "-I", "-S", str(Path(__file__).with_name("landlock_launcher.py"))]
    packages = str(Path(package.origin).parent.parent)
    return [*launcher, packages, *map(str, writable), "--", *command]


def seatbelt_profile(writable: Sequence[Path]) -> str:
    """The profile for macOS's `sandbox-exec`. The paths must be free of symlinks."""
    rules = ['(literal "/dev/null")']
    for folder in writable:
        quoted = str(folder).replace("\\", "\\\\").replace('"', '\\"')
        rules.append(f'(subpath "{quoted}")')
    return (
        "(version 1)\n(allow default)\n(deny file-write*)\n(deny file-link)\n"
        f"(allow file-write* {' '.join(rules)})\n"
    )


def _seatbelt(command: Sequence[str], writable: Sequence[Path]) -> list[str]:
    return ["/usr/bin/sandbox-exec", "-p", seatbelt_profile(writable), *command]


METHODS = (
    Method("bubblewrap", "linux", _bubblewrap, "All but the draft is mounted read-only."),
    Method(
        "landlock",
        "linux",
        _landlock,
        "Writes outside the draft are refused, but changes of file mode or time are not.",
    ),
    Method("sandbox-exec", "darwin", _seatbelt, "Writes outside the draft are refused."),
)
"""Best first."""


def fault(method: Method) -> str:
    """Try a method out, and say why it cannot be used, or return "".

    Being installed proves little: containers and some distributions forbid what it needs.
    """
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name).resolve()
        inside, outside = folder / "draft" / "file", folder / "file"
        inside.parent.mkdir()
        probe = ["/bin/sh", "-c", PROBE_SCRIPT, "sh", str(inside), str(outside)]
        try:
            result = subprocess.run(
                method.wrap(probe, [inside.parent]),
                cwd=inside.parent,
                stdin=subprocess.DEVNULL,
                capture_output=True,
                text=True,
                errors="replace",
                timeout=PROBE_SECONDS,
            )
        except (OSError, subprocess.TimeoutExpired) as error:
            return str(error)
        if outside.exists():
            return "it let a forbidden write through"
        if result.returncode or not inside.exists():
            return result.stderr.strip().rpartition("\n")[2] or "it refused a permitted write"
    return ""


def choose() -> tuple[Method | None, str]:
    """The best method that works here and what it does, or None with the cause and the fix."""
    faults = []
    for method in METHODS:
        if method.platform == sys.platform:
            problem = fault(method)
            if not problem:
                return method, method.summary
            faults.append(f"{method.name}: {problem}")
    causes = "; ".join(faults) or f"no sandbox is known for {sys.platform}"
    install = "Install bubblewrap, use" if sys.platform == "linux" else "Use"
    return None, (
        f"Nothing can confine the agent here ({causes}). {install} the agent `api`, "
        "or accept the risk with the setting allow_unconfined."
    )
