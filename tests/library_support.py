"""A knowledge folder whose agent is a stand-in for pi."""

import json
import subprocess
import sys
import time
from contextlib import contextmanager

from trimmrog.knowledge.folder import find
from trimmrog.librarian import cycle, log, running
from trimmrog.repo.settings import load_settings

PAY = "def charge(amount):\n    return amount * 2\n"
CODE = {
    "shop/__init__.py": "",
    "shop/pay.py": PAY,
    "shop/cart.py": "from shop.pay import charge\n\n\ndef checkout():\n    return charge(1)\n",
}
REFUND = {"shop/pay.py": PAY + "\n\ndef refund():\n    pass\n"}
SCRIPT = "canvas/scripts/diag_pay_flow.py"
DIAGRAM = (
    "from diagram_lib import diagram, group, box, arrow\n"
    'diagram("Paying")\nbox("pay", code="shop/pay.py")\n'
)


def page(text):
    return f'---\ntitle: "A page"\n---\n\n{text}\n'


TRUE = page("Money moves in `charge` `shop/pay.py:1`.")
FALSE = page("Money moves in `charge` `shop/pay.py:99`.")
WRITE = {"write": {"wiki/paying.md": TRUE}}


class Library:
    def __init__(self, repo, place):
        self.repo, self.place = repo, place

    @property
    def path(self):
        return find(self.repo.root, load_settings(self.repo.root)).path

    def plan(self, *steps):
        (self.place / "plan.json").write_text(json.dumps(steps or [{}]))

    def reflect(self, *steps, note="", attended=False):
        self.plan(*steps)
        settings = load_settings(self.repo.root)
        trigger = "now" if note else "commit"
        row = cycle.reflect(self.repo.root, settings, trigger, note, attended).row
        if row:
            logged = log.recent(self.path, 1)[0]
            assert (logged.stop, logged.flags, logged.commit) == (row.stop, row.flags, row.commit)
        return row

    def git(self, *args):
        return self.repo.git("-C", str(self.path), *args).strip()

    def tip(self):
        return self.repo.git("rev-parse", "main").strip()

    def bookmark(self):
        mark = self.path / "last_processed_commit"
        return mark.read_text().strip() if mark.exists() else None

    def tracked(self):
        return self.git("ls-tree", "-r", "--name-only", "HEAD").splitlines()

    def seen(self):
        return json.loads((self.path / "agents/pi-reflect/seen.md").read_text())

    def stops(self):
        return [row.stop for row in log.recent(self.path, 99)]

    def assert_sound(self):
        assert not self.git("status", "--porcelain")
        assert not self.repo.git("status", "--porcelain")
        assert not list(self.path.parent.glob(".cycles/*/*"))
        self.repo.run("check")

    @contextmanager
    def started(self, *words):
        command = [sys.executable, "-P", "-m", "trimmrog", "reflect", *words]
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
        with subprocess.Popen(command, cwd=self.repo.root, **pipes) as process:
            try:
                yield process
            finally:
                (self.place / "go").touch()
                process.kill()

    @contextmanager
    def at_work(self, step):
        """A cycle whose agent has acted, and ends only when the file `go` appears."""
        self.plan({**step, "wait": str(self.place / "go")})
        with self.started() as process:
            while not any(
                (progress := running.current(folder)) and progress.tokens
                for folder in self.place.glob("knowledge/[!.]*")
            ):
                assert process.poll() is None, process.communicate()
                time.sleep(0.02)
            yield process

    def finish(self, process):
        (self.place / "go").touch()
        output = process.communicate()
        assert process.returncode == 0, output
        return output
