import json
import os
import pty
import subprocess
import sys
from pathlib import Path

import pytest

PROJECT = {"auth.py": "def check(): ...\n", "app.py": "import auth\nauth.check()\n"}
SET_UP = ("--skip-analyze", "--no-daemon", "--no-hooks")


def test_init_maps_the_repository_and_is_idempotent(repo, home):
    repo.commit({**PROJECT, ".gitignore": b"*.log\r\n"})
    first = repo.run("init", "--no-daemon", "--no-hooks")
    named = [line.split()[-1] for line in first.stdout.splitlines() if line.startswith("  ")]
    assert {Path(name).suffix for name in named} >= {".md", ".png", ".calls"}
    assert all(Path(name).is_file() for name in named)
    assert first.stderr == ""
    assert repo.git("status", "--porcelain") == " M .gitignore\n?? AGENTS.md\n"
    ignore = (repo.root / ".gitignore").read_bytes()
    assert b"\r\n*.py.calls\r\n" in ignore and b"*.go" not in ignore

    second = json.loads(repo.run("init", "--no-daemon", "--no-hooks", "--json").stdout)
    assert (second["shards"]["total"], second["shards"]["written"]) == (6, 0)
    assert Path(second["knowledge"]["folder"]).is_relative_to(home.resolve())
    assert (repo.root / ".gitignore").read_bytes() == ignore


def test_the_layout_and_first_branch_are_remembered(repo):
    repo.commit(PROJECT)
    assert "pytest" in repo.run("init", *SET_UP, "--layout", "classic").stderr
    assert not (repo.root / "auth.calls.py").exists()
    repo.git("switch", "-qc", "feature")
    repo.run("init", *SET_UP)
    repo.run("analyze")
    assert (repo.root / "auth.calls.py").exists()
    assert repo.run("config", "branch").stdout == "main\n"


def test_init_warns_where_packaging_would_ship_shards(repo):
    repo.commit({"src/a.py": "", "MANIFEST.in": "graft src\n"})
    warnings = repo.run("init", *SET_UP).stderr
    assert "MANIFEST.in" in warnings and "--layout mirror" in warnings
    assert repo.run("init", *SET_UP, "--layout", "mirror").stderr == ""


def test_a_linked_gitignore_is_left_alone(repo, home):
    (repo.root / ".gitignore").symlink_to(home / "profile")
    repo.commit(PROJECT)
    assert "symlink" in repo.run("init", *SET_UP).stderr
    assert not (home / "profile").exists()


@pytest.mark.parametrize("command", ["init", "analyze"])
def test_a_repository_with_nothing_to_map_gets_a_plain_message(repo, command):
    assert "no commit" in repo.run(command, status=1).stderr
    repo.commit({"README.md": "Hello"})
    message = repo.run(command, status=1).stderr
    assert "no supported file" in message and message.count("\n") == 1
    assert sorted(os.listdir(repo.root)) == [".git", "README.md"]


def test_analyze_counts_skipped_files_by_reason(repo):
    skipped = {"vendor/v.py": "", "docs/d.py": "", ".trimmrog.toml": 'exclude = ["docs/"]'}
    repo.commit({**PROJECT, **skipped})
    report = json.loads(repo.run("analyze", "--json", cwd="docs").stdout)
    assert (report["files"], report["calls"]) == (2, 1)
    assert report["skipped"] == {"excluded": 1, "vendored": 1}
    assert "Skipped 2 files: 1 excluded, 1 vendored." in repo.run("analyze").stdout


def test_a_terminal_gets_a_progress_bar(repo):
    repo.commit(PROJECT)
    screen, terminal = pty.openpty()
    command = [sys.executable, "-m", "trimmrog", "analyze", repo.root]
    subprocess.run(command, stderr=terminal, env={**os.environ, "TERM": "xterm"}, check=True)
    assert b"Shards     [########################] 2/2" in os.read(screen, 10_000)
    os.close(screen)
    os.close(terminal)


def test_usage_version_and_a_closed_pipe(repo):
    assert "No such command" in repo.run("nonsense", status=2).stderr
    assert repo.run("--version").stdout.startswith("trimmrog ")
    assert "analyze" in repo.run("--help").stdout
    reader, writer = os.pipe()
    os.close(reader)
    command = [sys.executable, "-m", "trimmrog", "skill"]
    done = subprocess.run(command, stdout=writer, stderr=subprocess.PIPE)
    os.close(writer)
    assert (done.returncode, done.stderr) == (141, b"")


def test_an_agent_is_opt_in_and_remembered(repo, monkeypatch, tmp_path):
    repo.commit({"a.py": "def f(): ...\n"})
    monkeypatch.setenv("TRIMMROG_AGENT_PATH", str(tmp_path / "missing"))
    quiet = ("init", "--no-daemon", "--no-hooks")
    assert "Opt in with" in repo.run(*quiet).stdout
    assert repo.run("config", "agent").stdout.strip() == "none"
    assert "missing" in repo.run(*quiet, "--agent", "pi").stderr
    assert repo.run("config", "agent").stdout.strip() == "pi"


@pytest.mark.parametrize("file", [".gitignore", ".git/info/exclude"])
@pytest.mark.parametrize("line", ["*.o.deps", "/api.calls.ts", "/private/notes.calls.md"])
def test_a_persons_ignore_line_is_kept_though_it_looks_like_ours(repo, file, line):
    repo.commit({"a.py": "x = 1\n"})
    repo.run("init", "--no-daemon")
    repo.write({file: repo.read(file).replace("*.py.calls\n", f"*.py.calls\n{line}\n")})
    assert line in repo.run("init", "--no-daemon").stderr
    repo.run("uninstall")
    assert line in repo.read(file).splitlines()
