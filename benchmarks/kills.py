"""Kill `analyze`, the daemon and the built-in librarian at random moments, and see what is left.

Before each kill a person edits code, writes a wiki page and saves a lesson. After it, the next run
must give what a cold build gives, and all that the person ever saved or committed must be there.
The seed fixes the edits and the delays, though not what a process has done by then.
"""

from __future__ import annotations

import argparse
import json
import os
import random
import shutil
import signal
import subprocess
import sys
import time
from collections import Counter
from contextlib import chdir, suppress
from pathlib import Path

from harness import TRIMMROG, Copy, commit, copy_of, output, print_table
from replay import differences, shards_in
from trimmrog.graph.index import COMMIT
from trimmrog.repo import STATE_FOLDER

VICTIMS = {"analyze": "`analyze`", "watch": "The daemon", "reflect": "A built-in cycle"}
EDITED_FILES = 4
EARLIEST = 0.2
"""The share of a run that only loads code."""
SHORTER, LONGER = 0.8, 1.05
"""How the guess at a run's length changes when a kill came too late, or in time."""


def run(copy: Copy, *args: str | Path) -> str:
    with chdir(copy.root):
        return output(*TRIMMROG, *args, env=copy.env)


def git(copy: Copy, *args: str | Path) -> str:
    identity = ("-c", "user.name=Person", "-c", "user.email=person@example.invalid")
    return output("git", *identity, "-C", copy.root, *args, env=copy.env)


def require(is_true: object, fault: str) -> None:
    if not is_true:
        sys.exit(fault)


class Person:
    """Works in a project, and remembers all that was saved and committed."""

    def __init__(self, copy: Copy, chance: random.Random) -> None:
        self._copy, self._chance = copy, chance
        run(copy, "analyze")
        self.knowledge = Path(json.loads(run(copy, "reflect", "--json"))["folder"])
        shards = shards_in(copy.root)
        tracked = [path for path in git(copy, "ls-files", "-z").split("\0") if path]
        self._sources = [path for path in tracked if f"{path}.calls" in shards]
        paths = (copy.root / path for path in tracked)
        self._saved = {path: path.read_bytes() for path in paths if path.is_file()}
        self._originals = dict(self._saved)
        self._commits: dict[Path, str] = {}
        self._lessons: dict[str, str] = {}

    def _save(self, path: Path, data: bytes) -> None:
        path.write_bytes(data)
        self._saved[path] = data

    def edit_code(self) -> None:
        for name in self._chance.sample(self._sources, min(EDITED_FILES, len(self._sources))):
            path = self._copy.root / name
            lines = self._saved[path].splitlines(keepends=True)
            at = self._chance.randint(0, len(lines))
            edits = [[*lines[:at], b"\n", *lines[at:]], lines[:at], [self._originals[path]]]
            self._save(path, b"".join(self._chance.choice(edits)))

    def commit_code(self) -> None:
        git(self._copy, "commit", "--quiet", "--all", "--allow-empty", "-m", "Change")
        self._commits[self._copy.root] = git(self._copy, "rev-parse", "HEAD").strip()

    def write_page(self, number: int) -> None:
        page = self.knowledge / f"wiki/note-{number % 10}.md"
        self._save(page, f"---\ntitle: Note {number % 10}\n---\n\nThought {number}.\n".encode())
        if self._chance.random() < 0.5:
            folder = Copy(self.knowledge, self._copy.env)
            commit(folder, str(page))
            self._commits[self.knowledge] = git(folder, "rev-parse", "HEAD").strip()

    def save_lesson(self, number: int) -> None:
        title, content = (self._chance.randbytes(8).hex() for _ in range(2))
        fields = f"--title={title}", f"--content={content} {number}", "--type=pattern"
        run(self._copy, "lessons", "capture", *fields, "--file", self._chance.choice(self._sources))
        self._lessons[title] = content

    def check_nothing_is_lost(self) -> None:
        for path, data in self._saved.items():
            require(path.is_file() and path.read_bytes() == data, f"{path} was lost or changed.")
        for folder, made in self._commits.items():
            git(self._copy, "-C", folder, "merge-base", "--is-ancestor", made, "HEAD")
        listed = run(self._copy, "lessons", "recent", str(len(self._lessons)), "--json")
        for title, content in self._lessons.items():
            require(title in listed and content in listed, f"The lesson {title} was lost.")


def kill(copy: Copy, victim: str, seconds: float, person: Person, chance: random.Random) -> bool:
    """Start a command and kill it, alone or with its children. Says whether it was at work."""
    status = copy.root / STATE_FOLDER / "status"
    status.unlink(missing_ok=True)
    quiet = subprocess.DEVNULL
    with subprocess.Popen(
        [*TRIMMROG, victim], cwd=copy.root, env=copy.env, stdout=quiet, start_new_session=True
    ) as process:
        try:
            time.sleep(seconds / 2)
            if victim == "watch":
                person.edit_code()
            time.sleep(seconds / 2)
        finally:
            with suppress(ProcessLookupError):
                chance.choice([os.kill, os.killpg])(process.pid, signal.SIGKILL)
    require(process.returncode in (0, -signal.SIGKILL), f"`{victim}` failed before its kill.")
    was_idle = status.exists() and json.loads(status.read_bytes())["state"] == "idle"
    return process.returncode != 0 and not was_idle


def check_shards(copy: Copy, cold: Copy) -> int:
    """Return how many were compared."""
    run(copy, "analyze")
    git(cold, "clean", "-qffdx")
    for path in git(cold, "ls-files", "-z").split("\0"):
        if (copy.root / path).is_file():
            shutil.copyfile(copy.root / path, cold.root / path)
    run(cold, "analyze")
    wanted, found = shards_in(cold.root), shards_in(copy.root)
    require(wanted == found, f"{differences(wanted, found)}The shards are not a cold build's.")
    return len(wanted)


def check_knowledge(copy: Copy, folder: Path) -> None:
    """The next cycle ends the work, so that one from a new index finds nothing to change."""
    run(copy, "reflect")
    forget(copy, COMMIT)
    again = json.loads(run(copy, "reflect", "now", "--json"))
    require(not again["commit"], f"A cycle from a new index changed the knowledge: {again}")
    require(not again["warnings"], f"A cycle warns: {again['warnings']}")
    git(copy, "-C", folder, "fsck", "--no-dangling")


def forget(copy: Copy, index: str) -> None:
    for file in (copy.root / STATE_FOLDER).glob(f"{index}.db*"):
        file.unlink()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("repo", type=Path, help="a small git repository, which is only read")
    parser.add_argument("--kills", type=int, default=60, help="how many (default: %(default)s)")
    parser.add_argument("--seed", type=int, default=0, help="default: %(default)s")
    args = parser.parse_args()
    if args.kills < 1:
        parser.error("--kills must be 1 or more")
    chance, kills, compared = random.Random(args.seed), Counter[str](), 0
    with copy_of(args.repo.resolve()) as copy, copy_of(args.repo.resolve()) as cold:
        cold.env["TRIMMROG_CACHE_MEGABYTES"] = "0"
        git(copy, "checkout", "--quiet", "-B", "killed")
        began = time.monotonic()
        run(cold, "analyze")
        lengths = dict.fromkeys(VICTIMS, time.monotonic() - began)
        person = Person(copy, chance)
        for number in range(args.kills):
            victim = [*VICTIMS][number % len(VICTIMS)]
            print(f"Kill {number + 1}: {victim}", file=sys.stderr)
            person.write_page(number)
            person.save_lesson(number)
            while kills.total() == number:  # One that came too late does not count.
                person.edit_code()
                if victim == "reflect":
                    person.commit_code()
                elif chance.random() < 0.5:
                    forget(copy, "*")
                seconds = lengths[victim] * chance.uniform(EARLIEST, 1)
                was_at_work = kill(copy, victim, seconds, person, chance)
                lengths[victim] *= LONGER if was_at_work else SHORTER
                kills[victim] += was_at_work
            if victim == "reflect":
                check_knowledge(copy, person.knowledge)
            compared += check_shards(copy, cold)
            person.check_nothing_is_lost()
    print_table([("Killed at work", "Times"), *((VICTIMS[v], str(n)) for v, n in kills.items())])
    print(f"Nothing was lost, and all {compared:,} shards compared were a cold build's.")


if __name__ == "__main__":
    main()
