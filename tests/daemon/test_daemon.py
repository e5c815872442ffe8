import errno
import json
import os
import random
import shutil
import socket
import subprocess
import sys
import threading
from contextlib import contextmanager, suppress
from pathlib import Path

import pytest
from watchdog.events import EventsLostEvent

import trimmrog
from daemon_support import daemon, eventually, is_idle, kill
from support import Repo
from trimmrog.daemon import control, loop
from trimmrog.daemon.inbox import Inbox
from trimmrog.daemon.plan import plan_watches
from trimmrog.daemon.status import read_status
from trimmrog.daemon.watcher import Watcher
from trimmrog.repo import daemon_client

FILES = {"lib.py": "def f(): ...\n", "app/main.py": "import lib\nlib.f()\n"}
CALLER = "from lib import f\ndef {}():\n    f()\n"


def shards(root):
    found = {}
    for folder, folders, names in os.walk(root):
        folders[:] = [name for name in folders if name not in (".git", ".trimmrog")]
        for path in (Path(folder, name) for name in names):
            if path.suffix in (".calls", ".deps", ".impact"):
                with suppress(FileNotFoundError):
                    found[str(path.relative_to(root))] = path.read_text()
    return found


def shows(repo, text, shard="lib.py.calls", present=True):
    eventually(lambda: (text in shards(repo.root).get(shard, "")) == present, repo)
    eventually(lambda: is_idle(repo), repo)


def cold(repo, tmp_path):
    copy = tmp_path / "cold"
    leave = shutil.ignore_patterns(".trimmrog", "*.calls", "*.deps", "*.impact")
    shutil.copytree(repo.root, copy, ignore=leave)
    repo.run("analyze", copy)
    return shards(copy)


@pytest.fixture
def live(repo):
    repo.commit(FILES)
    with daemon(repo):
        yield repo


def test_saves_renames_and_deletions_reach_other_files_shards(live):
    untouched = (live.root / "app/main.py.deps").stat().st_mtime_ns
    live.write({"new/deep/a.py": CALLER.format("made")})
    shows(live, "made (new/deep/a.py:3)")
    live.write({"new/deep/a.tmp": CALLER.format("atomic")})
    os.replace(live.root / "new/deep/a.tmp", live.root / "new/deep/a.py")
    shows(live, "atomic")
    os.rename(live.root / "new", live.root / "moved")
    shows(live, "atomic (moved/deep/a.py:3)")
    live.write({"moved/deep/a.py": CALLER.format("after_move")})
    shows(live, "after_move")
    shutil.rmtree(live.root / "moved")
    shows(live, "moved/", present=False)
    live.write({"moved/b.py": CALLER.format("again")})
    shows(live, "again")
    live.write({"moved/b.py": CALLER.format("still_heard")})
    shows(live, "still_heard")
    assert (live.root / "app/main.py.deps").stat().st_mtime_ns == untouched
    (live.root / "lib.py.deps").unlink()
    shows(live, "app/main.py", "lib.py.deps")


def test_ignore_rules_settings_and_manifests_take_effect(live):
    live.write({"gen/a.py": CALLER.format("from_gen")})
    shows(live, "from_gen")
    live.write({".gitignore": "gen/\n"})
    shows(live, "from_gen", present=False)
    live.git("add", "-f", "gen/a.py")
    shows(live, "from_gen")
    live.write({"gen/a.py": CALLER.format("forced")})
    shows(live, "forced")
    live.run("config", "exclude", "app/")
    shows(live, "app/main.py", present=False)
    live.write({"w/x.ts": "export function x() {}", "y.ts": "import {x} from '@w/x'; x()"})
    shows(live, "[callers]", "w/x.ts.calls")
    live.write({"tsconfig.json": json.dumps({"compilerOptions": {"paths": {"@w/*": ["./w/*"]}}})})
    shows(live, "y.ts:1", "w/x.ts.calls")


def test_a_branch_switch_beside_a_manual_analyze(live, tmp_path):
    live.git("switch", "-qc", "big")
    live.commit({f"p{n % 30}/m{n}.py": CALLER.format(f"c{n}") for n in range(600)})
    shows(live, "c599 ")
    live.git("switch", "-q", "main")
    live.run("analyze")
    live.git("switch", "-q", "big")
    wanted = cold(live, tmp_path)
    eventually(lambda: shards(live.root) == wanted, live)


def test_a_restart_heals_a_kill_in_mid_update_and_what_changed_meanwhile(live, tmp_path):
    live.write({f"p/m{n}.py": CALLER.format(f"c{n}") for n in range(600)})
    eventually(lambda: any((live.root / "p").glob("*.calls")), live)
    kill(live)
    live.write({"p/m1.py": None, "lib.py": "\n\ndef f(): ...\n"})
    live.run("start")
    eventually(lambda: is_idle(live), live)
    assert shards(live.root) == cold(live, tmp_path)
    assert "tmp" not in live.git("status", "--porcelain", "-uall")


def test_there_is_one_daemon_whatever_the_pid_file_says(live):
    pid = control.running_pid(live.root)
    (live.root / ".trimmrog/pid").write_text("1\n")
    assert json.loads(live.run("start", "--json").stdout)["pid"] == pid
    assert "already" in live.run("watch", status=1).stderr
    kill(live)
    assert "No daemon" in live.run("stop").stdout


def test_a_hook_revives_a_dead_daemon_but_not_a_stopped_one(live):
    root = str(live.root)
    kill(live)
    assert not daemon_client.notify(root, [])
    eventually(lambda: is_idle(live), live)
    live.run("stop")
    assert not daemon_client.notify(root, [])
    assert daemon_client.read(root, daemon_client.LOG).count("starting it") == 1


def test_it_ends_when_its_repository_is_gone(live, tmp_path):
    moved = tmp_path / "moved"
    live.root.rename(moved)
    eventually(lambda: not daemon_client.is_running(str(moved)))
    assert not live.root.exists()


def test_it_is_replaced_after_an_upgrade(repo, tmp_path, monkeypatch):
    package = shutil.copytree(Path(trimmrog.__file__).parent, tmp_path / "site/trimmrog")
    monkeypatch.setenv("PYTHONPATH", str(package.parent))
    repo.commit(FILES)
    with daemon(repo):
        old = read_status(repo.root).version
        os.utime(package / "__init__.py", (1, 1))
        eventually(lambda: is_idle(repo) and read_status(repo.root).version != old, repo)
        pid = control.running_pid(repo.root)
        monkeypatch.delenv("PYTHONPATH")  # Another install takes over too.
        assert json.loads(repo.run("start", "--json").stdout)["pid"] != pid


def test_junk_datagrams_are_no_hints(live):
    port = int(live.read(".trimmrog/port"))
    rng = random.Random(3)
    with socket.socket(socket.AF_INET, socket.SOCK_DGRAM) as sender:
        junk = [rng.randbytes(rng.randrange(1, 6000)) for _ in range(20)]
        for datagram in (*junk, b"../other.py", b"/etc/x.py", b"a\0.py", b"lib.py"):
            sender.sendto(datagram, ("127.0.0.1", port))
    eventually(lambda: "hint: lib.py" in live.read(".trimmrog/log"), live)
    assert live.read(".trimmrog/log").count("hint:") == 1


def test_a_bad_setting_is_reported_and_outlived(live):
    live.write({".trimmrog.toml": "layout = 3\n"})
    eventually(lambda: "layout" in read_status(live.root).error, live)
    live.write({".trimmrog.toml": None, "b.py": CALLER.format("later")})
    shows(live, "later")


def test_large_ignored_trees_and_other_repositories_are_not_watched(repo):
    repo.commit({**FILES, ".gitignore": "node_modules/\n.cache/\n", "web/src/a.ts": ""})
    repo.write({f"web/node_modules/p{n}/i.js": "" for n in range(20)} | {"app/.cache/x": ""})
    repo.git("worktree", "add", "-q", "nested")
    repo.git("-c", "protocol.file.allow=always", "submodule", "add", "-q", "./", "sub")
    plan = plan_watches(repo.root)
    assert plan.watches == {"": False, "web": False, "web/src": True, "app": True}
    assert plan.foreign >= {"nested", "sub", "app/.cache", "web/node_modules"}


@pytest.mark.parametrize("folder", ["inner", "app/inner"])
def test_a_nested_repository_is_mapped_once_its_git_folder_is_removed(repo, folder):
    repo.commit(FILES)
    Repo(repo.root / folder).commit({"b.py": CALLER.format("inside")})
    with daemon(repo):
        assert "inside" not in repo.read("lib.py.calls")
        shutil.rmtree(repo.root / folder / ".git")
        shows(repo, "inside")


def test_lost_events_lead_to_a_rescan(repo):
    inbox = Inbox(str(repo.root))
    Watcher(repo.root, inbox).dispatch(EventsLostEvent(str(repo.root)))
    assert inbox.collect(5).rescan
    inbox.close()


@contextmanager
def daemon_in_a_thread(repo):
    thread = threading.Thread(target=loop.Daemon(repo.root).run)
    thread.start()
    try:
        eventually(lambda: is_idle(repo), repo)
        yield
    finally:
        (repo.root / ".trimmrog" / daemon_client.LOCK).unlink()
        thread.join()


def test_at_the_watch_limit_it_polls(repo, monkeypatch):
    def refuse(*args, **kwargs):
        raise OSError(errno.ENOSPC, "inotify watch limit reached")

    monkeypatch.setattr("watchdog.observers.api.BaseObserver.schedule", refuse)
    monkeypatch.setattr(loop, "POLL_DUTY", 1)
    repo.commit(FILES)
    with daemon_in_a_thread(repo):
        assert read_status(repo.root).watching == "polling"
        repo.write({"b.py": CALLER.format("polled")})
        shows(repo, "polled")


def test_the_log_is_bounded(repo):
    (repo.root / ".trimmrog").mkdir()
    for _ in range(1000):
        daemon_client.log(str(repo.root), "x" * 1000 + "\n")
    sizes = [path.stat().st_size for path in (repo.root / ".trimmrog").iterdir()]
    assert sum(sizes) < 2.1 * daemon_client.MAX_LOG_BYTES


def test_the_watched_repositorys_modules_are_never_imported(repo):
    bomb = "open(__file__ + '.ran', 'w')\n"
    many = {f"m{n}.py": "" for n in range(100)}
    repo.commit({**many, "trimmrog.py": bomb, "click.py": bomb, "multiprocessing.py": bomb})
    try:
        subprocess.run([sys.executable, "-P", "-m", "trimmrog", "start"], cwd=repo.root, check=True)
        eventually(lambda: is_idle(repo), repo)
    finally:
        control.stop(repo.root)
    assert not list(repo.root.glob("*.ran"))
