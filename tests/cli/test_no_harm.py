"""What people have put into the files that `init` and `uninstall` change."""

import os
import shutil

import pytest

from fault_support import killed_at_rename
from wiring_support import ALL, CLAUDE, PROJECT, RULE, init, programs, run, tree  # noqa: F401

EXCLUDE = ".git/info/exclude"
BLOCKS = [
    (".gitignore", "# trimmrog: end", "init"),
    ("AGENTS.md", "<!-- trimmrog: end", "init"),
    (RULE, "<!-- trimmrog: end", "init"),
    (EXCLUDE, "# trimmrog: end", "analyze"),
    (EXCLUDE, "# trimmrog hosts: end", "init"),
]


@pytest.mark.parametrize("uninstall_at_once", [False, True])
@pytest.mark.parametrize(("name", "end", "command"), BLOCKS)
def test_a_line_inside_a_block_is_moved_out_and_named(repo, name, end, command, uninstall_at_once):
    repo.commit(PROJECT | {"CLAUDE.md": "Mine\n"})
    assert "of yours" not in init(repo, "--host", "claude").stderr
    run(repo, "analyze")
    repo.write({name: repo.read(name).replace(end, f"/.env\n{end}").encode()})
    said = ""
    if not uninstall_at_once:
        said = (init(repo, *ALL) if command == "init" else run(repo, command)).stderr
        assert "\n/.env\n" in repo.read(name).partition(end)[2]
    said += run(repo, "uninstall").stderr
    assert said.count("of yours") == 1 and "`/.env`\n" in said
    assert repo.read(name).endswith("/.env\n") and "trimmrog" not in repo.read(name)


def test_a_markdown_formatter_does_not_make_our_lines_theirs(repo):
    repo.commit(PROJECT)
    init(repo)
    ours = repo.read("AGENTS.md")
    repo.write({"AGENTS.md": ours.replace("\n- ", "\n\n*   ").encode()})
    assert "of yours" not in init(repo).stderr
    assert repo.read("AGENTS.md") == ours


def test_hard_links_outlast_init_and_uninstall(repo, tmp_path):
    repo.write({CLAUDE: "{}\n"})
    repo.commit(PROJECT | {"AGENTS.md": "Mine\n", ".gitignore": ".claude/\n"})
    twins = {repo.root / n: tmp_path / n[-5:] for n in ("AGENTS.md", ".gitignore", CLAUDE, EXCLUDE)}
    for path, twin in twins.items():
        os.link(path, twin)
    before = tree(repo.root)
    init(repo, *ALL)
    assert all("trimmrog" in twin.read_text() for twin in twins.values())
    run(repo, "uninstall")
    assert all(path.samefile(twin) for path, twin in twins.items())
    assert tree(repo.root) == before


@pytest.mark.parametrize("init_again", [False, True])
@pytest.mark.parametrize("name", [".gitignore", "AGENTS.md", EXCLUDE, CLAUDE, "SKILL.md"])
def test_a_killed_init_leaves_no_draft_for_long(repo, name, init_again):
    repo.commit(PROJECT | {".gitignore": ".claude/\n"})
    before = tree(repo.root)
    killed_at_rename(repo.root, name, "init", "--skip-analyze", "--no-daemon", *ALL)
    if init_again:
        init(repo, *ALL)
    else:
        run(repo, "uninstall")
        assert tree(repo.root) == before
    assert not list(repo.root.rglob("*.trimmrog-tmp"))


@pytest.mark.parametrize("command", ["analyze", "uninstall"])
def test_a_draft_anywhere_among_the_sources_is_cleared(repo, command):
    repo.commit(PROJECT)
    repo.write({"docs/new/.0123456789ab.trimmrog-tmp": "half"})
    run(repo, command)
    assert repo.git("status", "--porcelain") == ""


@pytest.mark.parametrize("command", ["analyze", "uninstall"])
@pytest.mark.parametrize("state_is_lost", [False, True])
def test_shards_leave_a_folder_that_became_ignored(repo, command, state_is_lost):
    repo.commit(PROJECT)
    repo.write({"gen/deep/made.py": "x = 1\n"})
    run(repo, "analyze")
    shutil.copytree(repo.root / "gen", repo.root / "dist")
    repo.write({".gitignore": "gen/\ndist/\n", "gen/deep/mine.py.deps": "Mine"})
    if state_is_lost:
        shutil.rmtree(repo.root / ".trimmrog")
    run(repo, command)
    assert sorted(os.listdir(repo.root / "gen/deep")) == ["made.py", "mine.py.deps"]
    assert len(os.listdir(repo.root / "dist/deep")) == 4
    run(repo, "uninstall")
    assert not list(repo.root.glob(".git/trimmrog*"))
