import json
import os
import shutil
import subprocess
import sys

import pytest
from click.testing import CliRunner

import wiring_support
from support import Repo
from trimmrog.cli.main import cli
from trimmrog.daemon import control
from trimmrog.hosts.install import HOSTS, inspect
from wiring_support import (
    ALL,
    CLAUDE,
    CODEX,
    COPILOT,
    CURSOR,
    EVERY,
    GEMINI,
    PI,
    PROJECT,
    RULE,
    SETTINGS,
    STATES,
    THEIRS,
    Link,
    init,
    lay_out,
    run,
    tree,
)

programs = wiring_support.programs


def doctor(repo):
    return (
        CliRunner().invoke(cli, ["doctor", "--repo", str(repo.root)], catch_exceptions=False).stdout
    )


def handlers(repo, name):
    hooks = json.loads((repo.root / name).read_bytes())["hooks"]
    return {e: [h["command"] for g in groups for h in g["hooks"]] for e, groups in hooks.items()}


@pytest.mark.parametrize("tracked", [False, True])
@pytest.mark.parametrize("name", STATES)
def test_init_twice_and_uninstall_leave_every_byte(repo, name, tracked):
    repo.commit(PROJECT)
    lay_out(repo, STATES[name])
    if tracked:
        repo.commit()
    before = tree(repo.root)
    init(repo, *EVERY)
    once = tree(repo.root)
    assert json.loads(init(repo, *EVERY, "--json").stdout)["changes"] == {}
    assert tree(repo.root) == once
    for seen in repo.git("ls-files", "-z", "-co", "--exclude-standard").split("\0"):
        if (repo.root / seen).is_file():
            assert sys.executable.encode() not in (repo.root / seen).read_bytes(), seen
    if name not in ("unparsed", "wrong shape", "files for folders", "dangling"):
        assert all(status.wired for status in inspect(repo.root))
    shutil.rmtree(repo.root / ".trimmrog")
    run(repo, "uninstall")
    assert tree(repo.root) == before


@pytest.mark.parametrize("layout", ["beside", "classic", "mirror"])
@pytest.mark.parametrize("state_lost", [False, True])
def test_uninstall_removes_shards_and_no_lookalike(repo, layout, state_lost):
    repo.commit(PROJECT)
    lay_out(repo, {"auth.py.deps": "mine", "api.calls.py": "", ".git/info/exclude": None})
    before = tree(repo.root)
    init(repo, *ALL, "--layout", layout)
    run(repo, "analyze")
    if state_lost:
        shutil.rmtree(repo.root / ".trimmrog")
    installed = tree(repo.root)
    planned = json.loads(run(repo, "uninstall", "--dry-run", "--json").stdout)
    assert tree(repo.root) == installed
    done = json.loads(run(repo, "uninstall", "--json").stdout)
    assert (planned["shards"], list(planned["changes"])) == (done["shards"], list(done["changes"]))
    assert tree(repo.root) == before
    assert "nothing" in run(repo, "uninstall").stdout


def test_init_starts_the_daemon_and_uninstall_stops_it(repo):
    repo.commit(PROJECT)
    before = tree(repo.root)
    try:
        report = json.loads(repo.run("init", "--json").stdout)
        assert report["daemon"] == control.running_pid(repo.root) > 0
        assert "Would stop" in repo.run("uninstall", "--dry-run").stdout
        assert control.running_pid(repo.root)
        assert "Stopped the daemon" in repo.run("uninstall").stdout
    finally:
        control.stop(repo.root)
    assert tree(repo.root) == before
    assert os.path.isfile(report["knowledge"]["folder"] + "/wiki/index.md")


def test_what_the_user_added_since_is_kept(repo):
    repo.commit(PROJECT)
    init(repo, *ALL)
    settings = json.loads(repo.read(CLAUDE))
    settings["hooks"]["Stop"][0]["hooks"] += THEIRS["hooks"]
    settings["hooks"]["PreCompact"].insert(0, THEIRS)
    agents = f"Above\n{repo.read('AGENTS.md')}Below\n"
    added = {CLAUDE: json.dumps({**settings, "model": "x"}), "AGENTS.md": agents}
    lay_out(repo, {**added, ".pi/reflect/lesson.md": "Kept"})
    run(repo, "uninstall")
    kept = {"hooks": {"PreCompact": [THEIRS], "Stop": [THEIRS]}, "model": "x"}
    assert json.loads(repo.read(CLAUDE)) == kept
    assert repo.read("AGENTS.md") == "Above\nBelow\n"
    assert os.listdir(repo.root / ".pi") == ["reflect"]


def test_what_cannot_be_undone_is_reported_and_can_be_tried_again(repo):
    repo.commit(PROJECT)
    before = tree(repo.root)
    init(repo, *ALL)
    good = {name: repo.read(name) for name in (PI, CLAUDE)}
    lay_out(repo, {name: text + "// mine\n" for name, text in good.items()})
    for warnings in (init(repo).stderr, run(repo, "uninstall", status=1).stderr):
        assert PI in warnings and CLAUDE in warnings
    assert all(repo.read(name).endswith("// mine\n") for name in good)
    assert repo.git("status", "--porcelain") == ""
    lay_out(repo, good)
    run(repo, "uninstall")
    assert tree(repo.root) == before


def test_merging_keeps_hooks_order_and_layout(repo):
    repo.commit(PROJECT)
    lay_out(repo, STATES["windows"])
    init(repo, *ALL)
    text = (repo.root / CLAUDE).read_bytes().decode()
    merged = json.loads(text[1:])
    assert text == "\ufeff" + json.dumps(merged, indent=4).replace("\n", "\r\n")
    assert list(merged) == list(SETTINGS)
    assert handlers(repo, CLAUDE)["Stop"][0] == "trimmrog snapshot"
    events = {"PostToolUse", "UserPromptSubmit", "SessionStart", "PreCompact", "Stop", "Other"}
    assert set(handlers(repo, CODEX)) == events
    assert set(handlers(repo, CLAUDE)) == {*events, "PostToolUseFailure"}


def test_hosts_are_found_without_being_run(repo, home, programs):
    repo.commit(PROJECT)
    assert "Found no coding agent" in init(repo).stdout
    (programs / "claude").write_text(f"#!/bin/sh\n: > {home}/ran\n")
    (programs / "claude").chmod(0o755)
    (home / ".codex").mkdir()
    assert json.loads(init(repo, "--no-hooks", "--json").stdout)["hosts"] == []
    assert [status.name for status in inspect(repo.root) if status.problem] == ["claude", "codex"]
    summary = init(repo).stdout
    skill = "skills/trimmrog-lessons/SKILL.md"
    assert f"Created {CLAUDE}, .claude/{skill}, {CODEX}, .codex/{skill}." in summary
    assert "/hooks" in summary
    assert [status.name for status in inspect(repo.root) if status.wired] == ["claude", "codex"]
    assert not (home / "ran").exists()
    (repo.root / ".pi").mkdir()
    assert "--approve" in init(repo).stdout
    assert json.dumps(sys.executable) in repo.read(PI)
    run(repo, "init", "--no-hooks", "--host", "pi", status=2)


def test_a_program_that_is_gone_does_no_harm_and_is_replaced(repo, monkeypatch, programs):
    repo.commit(PROJECT)
    program = programs / "it's $a python"
    with monkeypatch.context() as patch:
        patch.setattr(sys, "executable", str(program))
        init(repo, *EVERY)
    [command] = handlers(repo, CLAUDE)["Stop"]
    done = subprocess.run(command, shell=True, capture_output=True)
    assert (done.returncode, done.stdout, done.stderr) == (0, b"", b"")
    assert all(f"{program}, which is gone" in status.problem for status in inspect(repo.root))
    program.write_text('#!/bin/sh\necho "$@"\n')
    program.chmod(0o755)
    output = subprocess.check_output(command, shell=True)
    assert output == b"-P -m trimmrog hook --host claude\n"
    program.unlink()
    assert init(repo).stderr == ""
    assert len(handlers(repo, CLAUDE)["Stop"]) == 1


def test_a_tracked_file_gets_the_bare_name_and_a_warning(repo):
    repo.commit({**PROJECT, CODEX: "{}"})
    assert "not on PATH" in init(repo).stderr
    assert handlers(repo, CODEX)["Stop"][0].startswith("trimmrog hook --host codex")


def test_links_out_of_the_working_tree_are_left_alone(repo, home):
    (home / "dotfiles").mkdir()
    (home / "dotfiles/hooks.json").write_text("{}")
    links = {".claude": home / "dotfiles", CODEX: home / "dotfiles/hooks.json"}
    lay_out(repo, {n: Link(to) for n, to in {**links, "AGENTS.md": ".git/config"}.items()})
    repo.commit(PROJECT)
    before = tree(home / "dotfiles"), repo.read(".git/config")
    warnings = init(repo).stderr
    assert all(f"{name} is a symlink out" in warnings for name in (*links, "AGENTS.md"))
    assert (tree(home / "dotfiles"), repo.read(".git/config")) == before
    run(repo, "uninstall")


@pytest.mark.parametrize(
    ("state", "needs_rule"),
    [
        ({}, False),
        ({"CLAUDE.md": "Mine"}, True),
        ({"CLAUDE.local.md": "Mine"}, True),
        ({"CLAUDE.md": "@AGENTS.md\n"}, False),
        ({"CLAUDE.md": "```\n@AGENTS.md\n```\nNot `cat @AGENTS.md`\n"}, True),
        (STATES["claude links"], False),
        (STATES["agents links"], False),
    ],
)
def test_the_instructions_reach_claude_code(repo, state, needs_rule):
    repo.commit(PROJECT)
    lay_out(repo, state)
    init(repo, "--host", "claude")
    skill = CliRunner().invoke(cli, ["skill"]).stdout.splitlines()
    assert len(skill) < 18
    assert (repo.root / RULE).exists() == needs_rule
    assert repo.read(RULE if needs_rule else "AGENTS.md").count("\n".join(skill[1:-1])) == 1


def test_a_new_agents_file_leads_pi_to_the_claude_file_that_it_hides(repo):
    repo.commit({**PROJECT, "CLAUDE.md": "Mine"})
    init(repo)
    assert "CLAUDE.md" in repo.read("AGENTS.md")


def test_worktrees_are_undone_one_by_one(repo, tmp_path):
    repo.commit(PROJECT)
    before = tree(repo.root)
    other = tmp_path / "other"
    repo.git("worktree", "add", "-q", str(other))
    for root in (repo.root, other):
        repo.run("init", root, "--no-daemon", "--skip-analyze", *ALL)
        repo.run("analyze", root)
    run(repo, "uninstall")
    assert repo.git("-C", str(other), "status", "--porcelain") == "?? .gitignore\n?? AGENTS.md\n"
    repo.run("uninstall", other)
    assert tree(repo.root) == before
    assert repo.git("-C", str(other), "status", "--porcelain", "--ignored") == ""


@pytest.mark.parametrize(
    ("name", "folder"),
    [
        ("gemini", ".gemini"),
        ("copilot", ".copilot"),
        ("opencode", ".config/opencode"),
        ("cursor", ".cursor"),
    ],
)
def test_a_host_is_found_by_its_folder_and_doctor_follows(repo, home, name, folder):
    repo.commit({**PROJECT, ".github/workflows/test.yml": ""})
    init(repo)
    (home / folder).mkdir(parents=True)
    assert f"trimmrog init --host {name}" in doctor(repo)
    assert [host["name"] for host in json.loads(init(repo, "--json").stdout)["hosts"]] == [name]
    assert f"{HOSTS[name].title} is wired." in doctor(repo)
    assert repo.git("status", "--porcelain") == "?? .gitignore\n?? AGENTS.md\n"


def test_each_file_has_the_shape_and_unit_of_its_host(repo):
    repo.commit(PROJECT)
    init(repo, *EVERY)
    [group] = json.loads(repo.read(GEMINI))["hooks"]["PreCompress"]
    assert (group["matcher"], group["hooks"][0]["timeout"]) == ("manual", 10_000)
    for name, event, host in ((CURSOR, "stop", "cursor"), (COPILOT, "Stop", "copilot")):
        document = json.loads(repo.read(name))
        [handler] = document["hooks"][event]
        assert (document["version"], handler["timeout"]) == (1, 10)
        assert f"hook --host {host}" in handler["command"]


def test_comments_and_hooks_that_were_added_since_are_kept(repo):
    repo.commit(PROJECT)
    init(repo, *EVERY)
    cursor = json.loads(repo.read(CURSOR))
    cursor["hooks"]["stop"].append({"command": "mine"})
    gemini = repo.read(GEMINI).replace('"AfterAgent": [', '"AfterAgent": [ // Mine')
    lay_out(repo, {CURSOR: json.dumps(cursor), GEMINI: gemini})
    run(repo, "uninstall")
    assert json.loads(repo.read(CURSOR)) == {"version": 1, "hooks": {"stop": [{"command": "mine"}]}}
    assert repo.read(GEMINI) == "{ // Mine\n}\n"


def test_pis_loader_for_subfolders_comes_and_goes(repo, home, tmp_path):
    repo.commit(PROJECT)
    init(repo, "--host", "pi")
    assert not (home / ".pi").exists()
    (home / ".pi/agent").mkdir(parents=True)
    before = tree(home / ".pi")
    assert "in a subfolder" in doctor(repo)
    gone = Repo(tmp_path / "gone")
    gone.commit(PROJECT)
    init(gone)
    shutil.rmtree(gone.root)
    changes = json.loads(init(repo, "--json").stdout)["changes"]
    [loader] = (home / ".pi/agent/extensions").iterdir()
    assert (changes.pop(str(loader)), list(changes.values())) == ("created", ["removed"])
    assert "in a subfolder" not in doctor(repo)
    assert loader.name in run(repo, "uninstall", "--dry-run").stdout
    assert loader.exists()
    run(repo, "uninstall")
    assert tree(home / ".pi") == before
