"""Run Graphviz's `dot` layout in a child process, since native code can crash or hang."""

import json
import subprocess
import sys
from collections.abc import Sequence
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from trimmrog.errors import TrimmrogError

SECONDS_PER_GRAPH = 15
_CHILD = Path(__file__).with_name("graphviz_child.py")
_INSTALL = "pip install --force-reinstall 'pygraphviz>=2.0.4'"


def run_dot(graphs: Sequence[str]) -> list[dict[str, Any] | None]:
    """Graphviz's JSON for each DOT text, or None where it refused that graph."""
    if not graphs:
        return []
    if find_spec("pygraphviz") is None:
        raise TrimmrogError(f"drawing diagrams needs pygraphviz, which is missing. Run: {_INSTALL}")
    try:
        child = subprocess.run(
            [sys.executable, "-P", str(_CHILD)],
            input=json.dumps(list(graphs)).encode(),
            capture_output=True,  # which also keeps Fontconfig's warnings from the user
            timeout=SECONDS_PER_GRAPH * len(graphs),
        )
    except subprocess.TimeoutExpired as error:
        raise TrimmrogError(
            f"Graphviz found no layout in {error.timeout:.0f} s. Use fewer arrows or groups."
        ) from None
    if child.returncode < 0:
        raise TrimmrogError(
            f"Graphviz crashed (signal {-child.returncode}). Try fewer arrows or groups."
        )
    if child.returncode:
        reason = child.stderr.decode(errors="replace").strip().rpartition("\n")[2]
        raise TrimmrogError(f"pygraphviz does not work here ({reason}). Run: {_INSTALL}")
    layouts: list[dict[str, Any] | None] = json.loads(child.stdout)
    return layouts
