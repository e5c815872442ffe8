"""Real repositories for tests."""

import subprocess
import sys
from textwrap import dedent


class Repo:
    def __init__(self, root):
        root.mkdir(parents=True)
        self.root = root.resolve()
        self.git("init", "-q", "-b", "main")

    def git(self, *args):
        identity = ["-c", "user.name=Test", "-c", "user.email=test@example.invalid"]
        done = subprocess.run(
            ["git", *identity, *args], cwd=self.root, check=True, capture_output=True, text=True
        )
        return done.stdout

    def write(self, files):
        """Write text (dedented, without a first blank line) or bytes; None deletes."""
        for name, content in files.items():
            path = self.root / name
            if content is None:
                path.unlink()
                continue
            if isinstance(content, str):
                content = dedent(content).removeprefix("\n").encode()
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content)

    def read(self, name):
        return (self.root / name).read_text(encoding="utf-8")

    def commit(self, files=None, message="Change"):
        self.write(files or {})
        self.git("add", "--all")
        self.git("commit", "-q", "--allow-empty", "-m", message)
        return self.git("rev-parse", "HEAD").strip()

    def run(self, *args, status=0, cwd=".", stdin=""):
        """Run trimmrog as a process of its own, and check its exit status."""
        done = subprocess.run(
            [sys.executable, "-m", "trimmrog", *map(str, args)],
            cwd=self.root / cwd,
            input=stdin,
            capture_output=True,
            text=True,
        )
        assert done.returncode == status, done.stdout + done.stderr
        return done
