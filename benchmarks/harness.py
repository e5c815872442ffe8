"""What the benchmarks share: the corpora, and a way to run trimmrog on a copy of one."""

from __future__ import annotations

import argparse
import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from platformdirs import user_cache_path

HERE = Path(__file__).resolve().parent
TRIMMROG = (sys.executable, "-P", "-m", "trimmrog")

# For the engine where it runs in this process. Commands get a home folder of their own.
os.environ["TRIMMROG_CACHE_MEGABYTES"] = "0"


class Copy(NamedTuple):
    """A throw-away clone, and an environment in which no user's settings apply."""

    root: Path
    env: dict[str, str]


def argument_parser(description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        description=description, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument(
        "--shared",
        type=Path,
        default=HERE.parent.parent / "shared",
        help="the folder that holds accuracy/, runtime/ and speed/ (default: beside the checkout)",
    )
    parser.add_argument(
        "--corpora",
        type=Path,
        default=user_cache_path("trimmrog-benchmarks"),
        help="where fetched projects are kept (default: %(default)s)",
    )
    return parser


def output(*command: str | Path, env: Mapping[str, str] | None = None, given: str = "") -> str:
    """Run a command and return what it prints. Its failure ends the benchmark."""
    done = subprocess.run(command, env=env, input=given, capture_output=True, text=True)
    if done.returncode:
        sys.exit(f"{' '.join(map(str, command))} failed:\n{done.stderr}")
    return done.stdout


def fetch(shared: Path, set_name: str, corpora: Path, names: Sequence[str]) -> None:
    """Download projects into `corpora`, or check the ones there against their pins."""
    script = shared / "accuracy" / "corpus.py"
    if not script.is_file():
        sys.exit(f"{script} is missing. Name the folder that holds accuracy/ with --shared.")
    output(sys.executable, script, "--set", shared / set_name, corpora, *names)


@contextmanager
def copy_of(project: Path) -> Iterator[Copy]:
    with tempfile.TemporaryDirectory(prefix="trimmrog-benchmark-") as scratch:
        root, home = Path(scratch, project.name), Path(scratch, "home")
        home.mkdir()
        ours = ("TRIMMROG_", "XDG_", "GIT_")
        env = {name: value for name, value in os.environ.items() if not name.startswith(ours)}
        env["HOME"] = str(home)
        output("git", "clone", "--quiet", project, root, env=env)
        try:
            yield Copy(root, env)
        finally:  # A daemon has a session of its own, and so outlives a run that timed out.
            if (root / ".trimmrog/daemon.wanted").exists():
                output(*TRIMMROG, "stop", "--repo", root, env=env)


def commit(copy: Copy, *paths: str) -> None:
    git = ("git", "-C", copy.root, "-c", "user.name=B", "-c", "user.email=b@example.com")
    output(*git, "add", "--", *paths, env=copy.env)
    output(
        *git, "-c", "gc.auto=0", "commit", "--allow-empty", "--quiet", "-m", "Change", env=copy.env
    )


def print_table(rows: Sequence[Sequence[str]]) -> None:
    """Print a Markdown table whose first row is its heading."""
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for row in (rows[0], ["-" * width for width in widths], *rows[1:]):
        cells = (cell.ljust(width) for cell, width in zip(row, widths, strict=True))
        print(f"| {' | '.join(cells)} |")
