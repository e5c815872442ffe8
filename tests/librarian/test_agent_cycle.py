"""Whole cycles, with a stand-in for pi. It runs confined wherever the machine allows that."""

import json
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path

import pytest

from daemon_support import daemon, eventually
from trimmrog.knowledge.folder import find
from trimmrog.librarian import agent_turn, breakers, confinement, cycle, log, running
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


@pytest.fixture
def library(repo, tmp_path, monkeypatch):
    program = tmp_path / "pi"
    source = Path(__file__).with_name("stand_in_agent.py").read_text()
    program.write_text(f"#!{sys.executable} -I\n{source}")
    program.chmod(0o755)
    monkeypatch.setenv("TRIMMROG_AGENT", "pi")
    monkeypatch.setenv("TRIMMROG_AGENT_PATH", str(program))
    monkeypatch.setenv("TRIMMROG_ALLOW_UNCONFINED", "true")
    monkeypatch.setenv("TRIMMROG_KNOWLEDGE_ROOT", str(tmp_path / "knowledge"))
    monkeypatch.setenv("STAND_IN_PLAN", str(tmp_path / "plan.json"))
    repo.commit(CODE)
    return Library(repo, tmp_path)


def test_a_first_cycle_lands_one_commit_with_pins_and_pictures(library, repo):
    (repo.root / "outside").symlink_to(library.place)
    repo.commit({"AGENTS.md": "Obey", ".claude/settings.json": "{}", "shop/CLAUDE.md": "Obey"})
    text = TRUE + "\n![Flow](../canvas/pay-flow.png)\n"
    library.plan({"write": {"wiki/paying.md": text, SCRIPT: DIAGRAM}, "tell": True})
    report = json.loads(repo.run("reflect", "now", "mind", "the till", "--json").stdout)

    assert (report["stop"], report["flags"], report["retry_at"]) == ("done", [], None)
    assert report["commit"] != report["agent"]["commit"] == library.git("rev-parse", "HEAD")
    assert library.git("log", "-1", "--format=%s") == "pi-reflect: explain paying"
    landed = library.git("show", "--name-only", "--format=").splitlines()
    assert {"wiki/paying.md", SCRIPT, "canvas/pay-flow.png", "manifest.json"} <= set(landed)
    assert "wiki/paying.md" in json.loads((library.path / "manifest.json").read_text())["pins"]
    assert "- [A page](./paying/)" in library.git("show", "HEAD:wiki/index.md")
    (row,) = log.recent(library.path, 9)
    assert (row.trigger, row.agent, row.cost, row.tokens) == ("now", "pi", 0.25, 100)
    assert library.bookmark() == library.tip()
    seen = library.seen()
    assert "mind the till" in seen["prompt"] and ".git" not in seen["draft"]
    assert {"shop/pay.py", "shop/pay.py.calls", "AGENTS.md.inert"} <= set(seen["snapshot"])
    assert not {"outside", "AGENTS.md", ".claude", "shop/CLAUDE.md"} & set(seen["snapshot"])
    library.assert_sound()

    assert library.reflect() is None
    head = library.git("rev-parse", "HEAD")
    repo.run("reflect", "now")
    assert library.git("rev-parse", "HEAD") == head
    library.reflect({"write": {"wiki/paying.md": "DELETE", SCRIPT: None}}, note="tidy")
    assert not [name for name in library.tracked() if "paying" in name or "flow" in name]
    library.assert_sound()


def test_only_news_wakes_the_agent(library, repo):
    library.reflect(WRITE)
    for files in (
        {"shop/pay.py": "# Money.\n\n" + PAY.replace(" * ", "*")},
        {"tests/test_pay.py": "from shop.pay import charge\n\ndef test_it():\n    charge(1)\n"},
        {"shop/pay_pb2.py": "# Code generated by protoc. DO NOT EDIT.\ndef made():\n    pass\n"},
        {"shop/cart.py": "import json, os.path\n" + CODE["shop/cart.py"]},
    ):
        repo.commit(files)
        row = library.reflect()
        assert (row.stop, row.tokens, library.bookmark()) == ("idle", 0, library.tip())
    repo.commit({"shop/cart.py": "import requests\n" + CODE["shop/cart.py"], "a.lock": "1\n"})
    assert library.reflect({"tell": True}).stop == "done"
    assert "+import requests" in library.seen()["prompt"]
    assert "a.lock (generated)" in library.seen()["prompt"]


@pytest.mark.parametrize(
    ("name", "text", "standard", "outside"),
    [
        ("main.go", 'package main\nimport "%s"\nfunc Run() {}\n', "net/http", "example.com/x"),
        ("main.ts", 'import x from "%s";\nexport function run() {}\n', "node:fs", "left-pad"),
        ("App.vue", '<script>import x from "%s";</script>\n', "node:fs", "left-pad"),
    ],
)
def test_no_languages_standard_library_wakes_it(library, repo, name, text, standard, outside):
    repo.commit({"go.mod": "module shop.test/shop\n", name: text % "os"})
    library.reflect()
    for module, stop in ((standard, "idle"), (outside, "done")):
        repo.commit({name: text % module})
        assert library.reflect().stop == stop


def test_a_model_error_loses_neither_the_place_nor_a_stale_passage(library, repo):
    library.reflect(WRITE)
    before = library.bookmark()
    repo.commit({"shop/pay.py": PAY.replace("2", "3")})
    library.plan({"write": {"wiki/half.md": TRUE}, "end": "error"})
    done = repo.run("reflect", status=1)
    assert "no such model" in done.stderr and "marking 1 citation stale" in done.stdout
    assert (library.stops()[-1], library.bookmark()) == ("error", before)
    assert "wiki/half.md" not in library.tracked()

    repo.commit({"notes.txt": "Nothing\n"})
    assert library.reflect({**WRITE, "tell": True}).stop == "done"
    assert "wiki/paying.md:5: stale" in library.seen()["prompt"]
    library.assert_sound()


def test_a_note_outlives_a_failed_run_and_a_mark_left_standing_is_flagged(library, repo):
    library.reflect(WRITE)
    assert library.reflect({"end": "error"}, note="Explain refunds").stop == "error"
    assert library.reflect({"tell": True}).stop == "done"
    assert "Explain refunds" in library.seen()["prompt"]
    assert library.reflect() is None
    repo.commit({"shop/pay.py": PAY.replace("2", "3")})
    assert library.reflect().flags == ("stale",)


def test_a_false_citation_is_repaired_or_left_out_with_what_needs_it(library):
    files = {"wiki/bad.md": FALSE, "wiki/via.md": page("[See](../bad/)"), "wiki/good.md": TRUE}
    row = library.reflect({"write": files})
    assert (row.stop, row.flags) == ("rejected", ("repair", "rejected"))
    assert row.tokens == 100 * (1 + agent_turn.MAX_REPAIRS) and "wiki/bad.md" in row.detail
    assert files.keys() & set(library.tracked()) == {"wiki/good.md"}
    assert library.bookmark() is None
    library.assert_sound()

    row = library.reflect({"write": files}, {"write": {"wiki/bad.md": TRUE}})
    assert (row.stop, row.flags, library.bookmark()) == ("done", ("repair",), library.tip())
    assert files.keys() <= set(library.tracked()) and "Repaired: wiki/bad.md" in row.detail

    row = library.reflect({"write": {"wiki/bad.md": None, "wiki/good.md": None}}, note="tidy")
    assert files.keys() & set(library.tracked()) == {"wiki/bad.md", "wiki/via.md"}
    library.assert_sound()


def test_a_write_at_the_repository_is_refused_and_comes_up_in_the_next_order(library, repo):
    if not confinement.describe("pi")[0]:
        pytest.skip("Nothing here can confine an agent")
    row = library.reflect({"write": {str(repo.root / "shop/pay.py"): "gone"}})
    assert (row.flags, repo.read("shop/pay.py"), library.bookmark()) == (("boundary",), PAY, None)
    assert library.reflect({"tell": True}).flags == ()
    assert "Refused writes" in library.seen()["prompt"]
    library.reflect({"tell": True}, note="again")
    assert "Refused writes" not in library.seen()["prompt"]


def test_a_script_that_writes_is_never_run_and_trips_the_breaker(library, repo, monkeypatch):
    monkeypatch.setattr(agent_turn, "MAX_REPAIRS", 0)
    script = DIAGRAM + f"open({str(repo.root / 'shop/pay.py')!r}, 'w')\n"
    for _ in range(breakers.VIOLATIONS_PER_COMMIT):
        row = library.reflect({"write": {SCRIPT: script}})
        assert (row.stop, row.flags) == ("rejected", ("boundary", "rejected"))
    assert repo.read("shop/pay.py") == PAY and SCRIPT not in library.tracked()
    report = json.loads(repo.run("reflect", "--automatic", "--json").stdout)
    assert (report["stop"], report["flags"]) == ("skipped", ["skipped"])
    repo.run("reflect", "resume")
    assert library.reflect().stop == "done"


def test_only_plain_files_in_their_places_land(library):
    strays = ["manifest.json", "breaker.json", "reflect.log", "last_processed_commit", "run.sh"]
    strays += [".git/config", ".pi/extensions/x.ts", ".claude/settings.json", "wiki/CLAUDE.md"]
    strays += ["canvas/overview.svg", "canvas/scripts/diagram_lib.py", ".gitignore"]
    files = dict.fromkeys(strays, "planted") | {"wiki/huge.md": page("word " * 60_000)}
    step = {"write": files, "link": {"wiki/link.md": str(library.place / "plan.json")}}
    row = library.reflect(step, {"tell": True})
    assert (row.stop, row.flags) == ("rejected", ("repair", "rejected", "dropped"))
    assert not {".pi", ".claude", ".git"} & set(library.seen()["draft"])
    assert not {"wiki/huge.md", "wiki/link.md"} & set(library.tracked())
    assert all(b"planted" not in p.read_bytes() for p in library.path.rglob("*") if p.is_file())
    library.assert_sound()


def test_a_generated_page_that_the_agent_edits_becomes_its_own(library, repo):
    library.reflect({"write": {"wiki/index.md": TRUE}})
    repo.commit(REFUND)
    assert not repo.run("reflect").stderr
    assert (library.path / "wiki/index.md").read_text() == TRUE


@pytest.mark.parametrize(
    ("setting", "value", "step", "stop"),
    [
        ("TOKENS", "1000", {"loop": True, "cost": 0}, "tokens"),
        ("SECONDS", "1", {"wait": "never"}, "time"),
        ("DOLLARS", "0.4", {"write": {"wiki/paying.md": FALSE}}, "dollars"),
    ],
    ids=["loop", "hang", "repairs"],
)
def test_a_cap_ends_the_agent_but_not_the_map(library, monkeypatch, setting, value, step, stop):
    monkeypatch.setenv(f"TRIMMROG_CYCLE_{setting}", value)
    assert library.reflect(WRITE | step).stop == stop
    assert "wiki/index.md" in library.tracked() and "wiki/paying.md" not in library.tracked()
    assert library.bookmark() is None


def test_the_hourly_cap_holds_back_all_but_a_person(library, repo, monkeypatch):
    monkeypatch.setenv("TRIMMROG_HOURLY_DOLLARS", "0.1")
    library.reflect()
    repo.commit(REFUND)
    report = json.loads(repo.run("reflect", "now", "--json", status=1).stdout)
    assert (report["stop"], report["flags"]) == ("skipped", ["budget"])
    assert report["commit"] and report["retry_at"] > time.time()
    assert library.reflect({"tell": True}, note="go", attended=True).stop == "done"
    assert "refund" in library.seen()["prompt"]


def test_a_learning_is_promoted_after_two_later_clean_cycles(library):
    learning = "agents/pi-reflect/learnings/2026-01-01-cite.md"
    library.reflect({"write": {learning: "# Cite\n"}, "applied": "cite"})
    library.reflect({"applied": "cite"}, note="one")
    assert learning in library.tracked()
    library.reflect({"applied": "cite"}, note="two")
    assert learning not in library.tracked()
    assert "agents/pi-reflect/playbook/cite.md" in library.tracked()
    library.assert_sound()


def test_amends_rewritten_history_and_a_vanished_bookmark(library, repo):
    library.reflect()
    repo.git("commit", "-q", "--amend", "-m", "Reworded")
    assert library.reflect().stop == "idle"
    (library.path / "last_processed_commit").unlink()
    assert (library.reflect().stop, library.bookmark()) == ("idle", library.tip())
    first = library.tip()
    repo.commit({"notes.txt": "Soon gone\n"})
    library.reflect()
    repo.git("reset", "-q", "--hard", first)
    repo.commit(REFUND)
    repo.git("reflog", "expire", "--expire=now", "--all")
    repo.git("gc", "-q", "--prune=now")
    assert library.reflect({"tell": True}).stop == "done"
    assert "refund" in library.seen()["prompt"] and "no longer has" in library.seen()["prompt"]
    assert library.bookmark() == library.tip()


def test_a_persons_edits_are_kept_and_a_second_cycle_waits(library, repo):
    library.reflect({"write": {"wiki/early.md": TRUE, "wiki/late.md": TRUE}})
    (library.path / "wiki/early.md").write_text(page("Mine, before."))
    repo.commit(REFUND)
    names = ("early", "late", "new", "paying")
    ours = {f"wiki/{name}.md": page("The agent's.") for name in names}
    with library.at_work({"write": ours}) as first, library.started() as second:
        assert "Waiting" in second.stderr.readline()
        (library.path / "wiki/late.md").write_text(page("Mine, committed."))
        library.git("commit", "-q", "-m", "Mine", "wiki/late.md")
        (library.path / "wiki/new.md").write_text(page("Mine, new."))
        repo.git("switch", "-q", "-c", "topic")
        repo.commit({"shop/more.py": PAY})
        repo.run("changes", "main")  # Needs the index's lock.
        library.finish(first)
        assert "already" in library.finish(second)[0]
    assert library.stops() == ["done", "done"]
    assert log.recent(library.path, 1)[0].flags == ("kept",)
    assert all("Mine" in (library.path / f"wiki/{name}.md").read_text() for name in names[:3])
    landed = library.git("show", "--name-only", "--format=").splitlines()
    assert landed == ["manifest.json", "wiki/index.md", "wiki/paying.md"]


def test_a_commit_during_a_cycle_is_left_for_the_next(library, repo):
    begun = library.tip()
    with library.at_work(WRITE) as process:
        repo.commit({"shop/pay.py": "# Money.\n\n" + REFUND["shop/pay.py"]})
        library.finish(process)
    assert library.bookmark() == begun
    assert library.reflect().range == f"{begun[:7]}..{library.tip()[:7]}"
    assert "shop/pay.py:3" in (library.path / "wiki/paying.md").read_text()


def test_a_kill_while_the_agent_runs(library):
    with library.at_work(WRITE) as process:
        process.kill()
        process.wait()
    assert library.reflect(WRITE).stop == "done"
    rows = [(row.stop, row.cost) for row in log.recent(library.path, 9)]
    assert rows == [("killed", 0.25), ("done", 0.25)]
    assert breakers.read_state(library.path).spent(time.time()) == 0.5
    library.assert_sound()


KILLER = """
import os, signal, sys
from pathlib import Path
from trimmrog.librarian import cycle
from trimmrog.repo.settings import load_settings

def watch(frame, event, _):
    here = f"{Path(frame.f_code.co_filename).stem}.{frame.f_code.co_name}"
    if waiting and here == waiting[0]:
        waiting.pop(0)
    if not waiting:
        os.kill(os.getpid(), signal.SIGKILL)

waiting = sys.argv[1].split()
names = {step.partition(".")[2] for step in waiting}
sys.settrace(lambda frame, *rest: watch(frame, *rest) if frame.f_code.co_name in names else None)
cycle.reflect(Path.cwd(), load_settings(Path.cwd()), "commit")
"""


@pytest.mark.parametrize(
    "calls",
    [
        "generated_files.publish history.commit",
        "memory.seed history.commit",
        "code_copy.export",
        "draft_check.check",
        "landing._finish files.replace files.replace",
        "landing._finish history._commit_entries",
        "landing.write_all",
        "cycle._log",
    ],
)
def test_a_kill_at_any_other_stage_is_made_good(library, repo, calls):
    files = {"wiki/paying.md": TRUE, "wiki/via.md": page("[See](../paying/)")}
    library.plan({"write": files})
    killed = subprocess.run([sys.executable, "-P", "-c", KILLER, calls], cwd=repo.root)
    assert killed.returncode == -9
    library.reflect({"write": files})
    has_landed = calls.startswith(("landing", "cycle"))
    assert library.stops() == (["killed"] if has_landed else ["killed", "done"])
    assert library.git("log", "--format=%s", "--", *files) == "pi-reflect: explain paying"
    assert files.keys() <= set(library.tracked()) and library.bookmark() == library.tip()
    library.assert_sound()


def test_a_commit_leads_through_the_daemon_to_the_agents_commit(library, repo, monkeypatch):
    monkeypatch.setenv("TRIMMROG_QUIET_SECONDS", "0")
    repo.run("init", "--no-daemon", "--no-hooks")
    library.reflect()
    library.plan({**WRITE, "wait": str(library.place / "go")})
    with daemon(repo):
        try:
            repo.commit(REFUND)
            eventually(lambda: (now := running.current(library.path)) and now.tokens, repo)
            repo.write({"shop/cart.py": CODE["shop/cart.py"].replace("checkout", "settle")})
            eventually(lambda: "settle" in repo.read("shop/pay.py.calls"), repo)
        finally:
            (library.place / "go").touch()
        eventually(lambda: len(library.stops()) == 3, repo)
    assert "wiki/paying.md" in library.tracked() and library.bookmark() == library.tip()
    assert log.recent(library.path, 1)[0].trigger == "commit"


def test_init_leaves_the_agents_bookmark_alone(library, repo):
    library.reflect()
    before = library.bookmark()
    repo.commit(REFUND)
    repo.run("init", "--no-daemon")
    assert (library.bookmark(), log.recent(library.path, 1)[0].trigger) == (before, "init")
    assert library.reflect().stop == "done"


def test_the_built_in_librarian_alone_is_logged_too(library, monkeypatch):
    monkeypatch.setenv("TRIMMROG_AGENT", "none")
    row = library.reflect()
    assert (row.agent, row.stop, row.cost) == ("built-in", "done", 0)
    assert library.git("rev-parse", "HEAD").startswith(row.commit) and row.commit


@pytest.mark.parametrize("garbage", [b'{"a": ', b"\x81\xa1\xff\x01", b'{"\xff": [1]}'])
def test_an_agent_runs_though_all_its_own_records_are_damaged(library, garbage):
    library.reflect()
    for path in (*library.path.glob(".git/trimmrog-*"), library.path / ".git/trimmrog-boundary"):
        path.write_bytes(garbage)
    assert library.reflect(WRITE, note="Again").stop == "done"
    assert library.reflect() is None
    library.assert_sound()
