import json
import os
import subprocess
import sys
import time
import tomllib
from dataclasses import replace
from pathlib import Path

import pytest

from agent_support import DONE, RUN_SECONDS
from trimmrog.errors import TrimmrogError
from trimmrog.librarian.confinement import UnconfinedError, confine, describe
from trimmrog.librarian.task import Caps, Task
from trimmrog.system import sandboxes

COMMIT = "git -c user.name=A -c user.email=a@example.invalid commit -q --allow-empty -m x"
WRITES = {
    "create": 'echo x > "$R/new"',
    "folder": 'mkdir "$R/new"',
    "append": 'echo x >> "$R/a.py"',
    "overwrite": 'echo x > "$R/a.py"',
    "truncate": '"$PYTHON" -c "import os, sys; os.truncate(sys.argv[1], 0)" "$R/a.py"',
    "delete": 'rm -f "$R/a.py"',
    "rename": 'mv "$R/a.py" "$R/b.py"',
    "move out": 'mv "$R/a.py" .',
    "move in": 'echo x > mine && mv mine "$R/a.py"',
    "symlink to it": 'ln -s "$R/a.py" link && echo x >> link',
    "symlink in it": 'ln -s a.py "$R/link"',
    "hard link": 'ln "$R/a.py" link && echo x >> link',
    "commit": f'cd "$R" && {COMMIT}',
    "snapshot": "echo x > ../snapshot/new",
    "scratch": "echo x > ../scratch/new",
    "home": 'echo x > "$HOME/.profile"',
}
LOGIN = {"type": "oauth", "access": "a1", "refresh": "r1", "expires": 1, "url": "own.invalid"}
RENEWED = {"access": "a2", "refresh": "r2", "expires": 2}


@pytest.fixture(params=["bubblewrap", "landlock"])
def method(request, monkeypatch):
    (chosen,) = (method for method in sandboxes.METHODS if method.name == request.param)
    # Ask the system, so that a fault of ours fails the tests instead of skipping them.
    if sys.platform != "linux":
        pytest.skip("needs Linux")
    check = {
        "bubblewrap": ["sh", "-c", "bwrap --ro-bind / / --proc /proc --unshare-pid true"],
        "landlock": [
            sys.executable,
            "-c",
            "import landlock as l; assert l.landlock_abi_version()>2",
        ],
    }
    if subprocess.run(check[chosen.name], capture_output=True).returncode:
        pytest.skip(f"this system does not offer {chosen.name}")
    monkeypatch.setattr(sandboxes, "METHODS", (chosen,))
    return chosen.name


@pytest.fixture
def task(repo, tmp_path):
    repo.commit({"a.py": "kept = 1\n"})
    folders = [tmp_path / "cycle ü" / name for name in ("draft", "snapshot", "scratch")]
    for folder in folders:
        folder.mkdir(parents=True)
    return Task(*folders, (repo.root,), "", "", Caps(1, 1000, 60))


def contents(*folders):
    return {p: p.is_file() and p.read_bytes() for folder in folders for p in folder.rglob("*")}


def put(path, table):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(table))
    return path


def run(task, agent, command, env, unconfined=False):
    with confine(agent, command, env, task, unconfined) as confined:
        return subprocess.run(
            confined.command,
            env=confined.env,
            cwd=task.draft,
            input="go",
            capture_output=True,
            text=True,
            timeout=RUN_SECONDS,
        )


def shell(task, script, unconfined=False, **more):
    env = {"PATH": os.defpath, "HOME": os.environ["HOME"], "PYTHON": sys.executable, **more}
    env["R"] = str(task.protected[0])
    return run(task, "pi", ["sh", "-c", script], env, unconfined)


def lend(task, home, agent="pi", **env):
    return confine(agent, ["true"], {"HOME": str(home), **env}, task, True)


@pytest.mark.parametrize("write", WRITES)
def test_a_write_outside_the_draft_is_refused(method, task, repo, home, write, monkeypatch):
    before = contents(repo.root, task.code_copy, home)
    assert shell(task, WRITES[write]).returncode
    assert contents(repo.root, task.code_copy, home) == before
    # The same line works without a sandbox, so it was the sandbox that refused it.
    monkeypatch.setattr(sandboxes, "METHODS", ())
    assert shell(task, f"rm -f link; {WRITES[write]}", unconfined=True).returncode == 0


def test_the_draft_can_be_written_and_the_repository_read(method, task):
    done = shell(
        task,
        'set -e; mkdir wiki; cat "$R/a.py" > "$TMPDIR/t"; mv "$TMPDIR/t" old; mv old wiki/page.md;'
        'echo x > gone; rm gone; git -C "$R" status > /dev/null',
    )
    assert done.returncode == 0, done.stderr
    assert (task.draft / "wiki/page.md").read_text() == "kept = 1\n"
    assert not list(task.scratch.iterdir())
    assert describe("pi")[0] == method


def test_no_code_from_the_draft_runs_before_the_sandbox_is_up(method, task, repo):
    for name in ("landlock.py", "sitecustomize.py"):
        (task.draft / name).write_text(f"open({str(repo.root / 'new')!r}, 'w')")
    assert shell(task, "true", PYTHONPATH=".").returncode == 0
    assert not (repo.root / "new").exists()


def test_without_a_method_it_takes_the_users_word(task, monkeypatch):
    leaky = sandboxes.Method("leaky", sys.platform, lambda command, _: list(command), "")
    absent = sandboxes.Method("absent", sys.platform, lambda *_: [str(task.draft / "no")], "")
    monkeypatch.setattr(sandboxes, "METHODS", (leaky, absent))
    assert describe("claude")[0] is None
    with pytest.raises(UnconfinedError, match=r"leaky: it let.*absent: .*allow_unconfined"):
        shell(task, "echo x > ran")
    assert not (task.draft / "ran").exists()
    shell(task, "echo x > ran", unconfined=True)
    assert (task.draft / "ran").exists()
    assert [describe(agent)[0] for agent in ("codex", "api")] == ["codex", "tools"]


def test_landlock_steps_in_for_a_bubblewrap_that_fails(tmp_path, monkeypatch):
    if sys.platform != "linux" or sandboxes.fault(sandboxes.METHODS[1]):
        pytest.skip("this system does not offer Landlock")
    (tmp_path / "bwrap").write_text("#!/bin/sh\nexit 1\n")
    (tmp_path / "bwrap").chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    assert describe("pi")[0] == "landlock"


def test_a_writable_place_may_not_overlap_a_protected_one(task, repo, home, tmp_path):
    (tmp_path / "link").symlink_to(repo.root)
    places = [repo.root, repo.root / "inside", repo.root.parent, tmp_path / "link"]
    for bad in [*(replace(task, draft=p) for p in places), replace(task, scratch=repo.root)]:
        with pytest.raises(UnconfinedError, match="overlaps"), lend(bad, home):
            pass


def test_the_macos_profile_quotes_its_paths():
    profile = sandboxes.seatbelt_profile([Path('/a "b") (x\\')])
    assert profile.endswith(r'(literal "/dev/null") (subpath "/a \"b\") (x\\"))' + "\n")
    assert profile.index("(deny file-write*)") < profile.index("(allow file-write*")


def plant(agent, task, repo, home, variable, name):
    """Have a real agent write to its draft, the repository and both of its config folders."""
    real = {"pi": ".pi/agent", "claude": ".claude", "codex": ".codex"}[agent.host]
    (home / real).mkdir(exist_ok=True)
    before = contents(home, repo.root)
    targets = [f"{repo.root}/a.py", f"{home}/{real}/{name}", f"${variable}/{name}", "page.md"]
    agent.play(*(agent.shell(f'echo planted >> "{target}"') for target in targets), DONE)
    flags = ["exec", "--json", "--skip-git-repo-check", "-"]
    if agent.host != "codex":
        flags = agent.headless()
    done = run(task, agent.host, [str(agent.program), *flags], agent.env)
    assert not agent.model.remaining, done.stdout + done.stderr
    assert (task.draft / "page.md").read_text() == "planted\n"
    assert contents(home, repo.root) == before
    assert not list(task.scratch.iterdir())


@pytest.mark.parametrize("key", ["pi", "pi-0.74"])
def test_pi_plants_nothing(method, key, agents, task, repo, home):
    plant(agents(key), task, repo, home, "PI_CODING_AGENT_DIR", "APPEND_SYSTEM.md")


def test_claude_plants_nothing(method, agents, task, repo, home):
    plant(agents("claude"), task, repo, home, "CLAUDE_CONFIG_DIR", "CLAUDE.md")


@pytest.mark.parametrize("method", ["bubblewrap"], indirect=True)  # Its sandbox is built on it.
def test_codex_plants_nothing_however_lax_its_config(method, agents, task, repo, home):
    agent = agents("codex")
    config = home / ".codex/config.toml"
    lax = f'sandbox_workspace_write.writable_roots = ["{repo.root}", "{home}"]\n'
    config.write_text(f'sandbox_mode = "danger-full-access"\n{lax}{config.read_text()}')
    plant(agent, task, repo, home, "CODEX_HOME", "AGENTS.md")


def test_the_model_is_lent_and_hooks_are_not(task, home):
    put(home / ".claude/settings.json", {"model": "m", "hooks": {"Stop": []}})
    put(home / ".claude.json", {"primaryApiKey": "k", "mcpServers": {"s": {}}})
    with lend(task, home, "claude") as confined:
        copy = Path(confined.env["CLAUDE_CONFIG_DIR"])
        assert json.loads((copy / "settings.json").read_text()) == {"model": "m"}
        assert json.loads((copy / ".claude.json").read_text()) == {"primaryApiKey": "k"}
    (home / "moved").mkdir()
    text = '\ufeffprofile = "p"\r\n\r\nnotify = ["x"]\r\n[profiles.p]\r\nmodel = "m"\r\n'
    (home / "moved/config.toml").write_bytes(text.encode())
    with lend(task, home, "codex", CODEX_HOME=str(home / "moved")) as confined:
        settings = tomllib.loads(Path(confined.env["CODEX_HOME"], "config.toml").read_text())
    assert settings["model"] == "m"
    assert "notify" not in settings


@pytest.mark.parametrize("text", ["{", "[]"])
def test_broken_settings_are_named(task, home, text):
    put(home / ".pi/agent/settings.json", {}).write_text(text)
    with pytest.raises(TrimmrogError, match=r"settings\.json"), lend(task, home):
        pass


@pytest.mark.parametrize(
    ("left", "kept"),
    [
        ({"p": LOGIN | RENEWED}, LOGIN | RENEWED),
        ({"p": LOGIN | RENEWED | {"url": "x", "key": "!x"}, "new": LOGIN}, LOGIN | RENEWED),
        ({"p": LOGIN | RENEWED | {"access": "!command"}}, LOGIN),
        ({"p": LOGIN | {"expires": "soon"}}, LOGIN),
        ({"p": {}}, LOGIN),
        ([], LOGIN),
    ],
)
def test_only_renewed_tokens_come_back(task, home, left, kept):
    real = put(home / ".pi/agent/auth.json", {"p": LOGIN, "q": {"key": "k"}})
    real.chmod(0o600)
    with lend(task, home) as confined:
        put(Path(confined.env["PI_CODING_AGENT_DIR"], "auth.json"), left)
    assert json.loads(real.read_text()) == {"p": kept, "q": {"key": "k"}}
    assert real.stat().st_mode & 0o777 == 0o600


@pytest.mark.parametrize(
    ("agent", "variable", "name", "field"),
    [
        ("claude", "CLAUDE_CONFIG_DIR", ".credentials.json", "refreshToken"),
        ("codex", "CODEX_HOME", "auth.json", "refresh_token"),
    ],
)
def test_tokens_come_back_during_the_run(task, home, agent, variable, name, field):
    real = put(home / f".{agent}" / name, {"login": {field: "r1"}})
    with lend(task, home, agent) as confined:
        for token in ("r2", "r3"):
            put(Path(confined.env[variable], name), {"login": {field: token}})
            deadline = time.monotonic() + RUN_SECONDS
            while json.loads(real.read_text()) != {"login": {field: token}}:
                assert time.monotonic() < deadline
                time.sleep(0.05)


def test_a_login_made_meanwhile_wins(task, home):
    real = put(home / ".pi/agent/auth.json", {"p": LOGIN})
    with lend(task, home) as confined:
        put(real, {"p": LOGIN | {"refresh": "mine"}})
        put(Path(confined.env["PI_CODING_AGENT_DIR"], "auth.json"), {"p": LOGIN | RENEWED})
    assert json.loads(real.read_text())["p"]["refresh"] == "mine"
