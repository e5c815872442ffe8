import json
import shutil

import pytest

from trimmrog.cli.checks import AREAS, examine
from trimmrog.daemon.status import Status, current_version, write_status
from trimmrog.graph.index import Index
from trimmrog.knowledge.folder import find
from trimmrog.repo import daemon_client
from trimmrog.repo.settings import load_settings
from trimmrog.repo.state import state_folder
from trimmrog.shards.writer import refresh_shards
from trimmrog.system.locks import locked

FILES = {"lib.py": "def used(): ...\n", "app.py": "import lib\nlib.used()\n"}


def refresh(repo, files=None):
    repo.write(files or {})
    with Index(state_folder(repo.root)) as index, index.locked():
        refresh_shards(repo.root, index, load_settings(repo.root), thorough=True)


@pytest.fixture
def mapped(repo):
    repo.commit(FILES)
    refresh(repo)
    return repo


def found(repo, area, level="failure"):
    """The findings of one area and level, as text."""
    chosen = [f for name, f in examine(repo.root) if (name, f.level) == (area, level)]
    assert level != "failure" or all(finding.fix for finding in chosen)
    return "\n".join(f"{finding.message} {finding.fix}" for finding in chosen)


def contents(*folders):
    return {path: path.is_file() and path.read_bytes() for f in folders for path in f.rglob("*")}


def test_it_passes_after_init_fails_after_an_edit_and_changes_nothing(repo, home):
    repo.commit(FILES)
    repo.run("init", "--no-daemon")
    report = json.loads(repo.run("doctor", "--json").stdout)
    assert report["ok"]
    assert {check["area"] for check in report["checks"]} <= {"settings", *AREAS}
    repo.write({"new\x1b.py": "", "lib.py": "\n"})
    before = contents(repo.root, home)
    fine, failures = repo.run("doctor", status=1).stdout.split("Failures\n")
    assert "It is off" in fine.split("Notes\n")[1]
    assert "2 files changed: lib.py, new\\x1b.py." in failures
    assert "trimmrog analyze" in failures
    assert contents(repo.root, home) == before


def test_it_passes_after_init_has_written_files_that_the_map_reads(repo):
    repo.commit(FILES)
    repo.write({".gemini/settings.json": "{}", ".opencode/notes.txt": ""})
    repo.run("init", "--no-daemon", "--host", "gemini", "--host", "cursor", "--host", "opencode")
    assert not found(repo, "shards")
    assert "`@AGENTS.md` to GEMINI.md" in found(repo, "hooks", "note")


def test_an_unmapped_repository_stays_untouched(repo, home):
    repo.commit(FILES)
    before = contents(repo.root, home)
    assert "trimmrog init" in found(repo, "shards")
    assert [f.fix for _, f in examine(repo.root) if f.fix] == ["Run `trimmrog init`."]
    assert contents(repo.root, home) == before


@pytest.mark.parametrize("layout", ["beside", "mirror", "classic"])
def test_fresh_shards_pass_in_any_layout_and_in_the_mirror(repo, monkeypatch, layout):
    monkeypatch.setenv("TRIMMROG_LAYOUT", layout)
    refresh(repo, {**FILES, "static/a.js": "", "lib.py.calls": "Mine."})
    assert "are up to date" in found(repo, "shards", "ok")
    assert not found(repo, "packaging") + found(repo, "leftovers", "note")


@pytest.mark.parametrize(
    ("harm", "message"),
    [
        ({"lib.py.calls": None}, "missing or altered: lib.py.calls"),
        ({"app.py.deps": ""}, "missing or altered: app.py.deps"),
        ({"app.py": None}, "1 file changed: app.py"),
        ({".trimmrog/tree.db": "junk" * 100}, "damaged"),
    ],
)
def test_harm_to_shards_is_named_and_the_fix_works(mapped, harm, message):
    mapped.write(harm)
    assert message in found(mapped, "shards")
    refresh(mapped)
    assert not found(mapped, "shards")


def test_shards_that_a_query_has_overtaken_are_stale(mapped):
    mapped.write({"app.py": ""})
    mapped.run("show", "lib.py")
    assert "behind the index" in found(mapped, "shards")


def test_tracked_state_and_shards_fail(mapped):
    mapped.git("add", "-f", ".trimmrog/tree.db", "lib.py.calls")
    assert "git rm -rf .trimmrog" in found(mapped, "shards")
    assert "1 shard: lib.py.calls" in found(mapped, "packaging")


def test_only_files_that_cannot_be_read_fail(mapped):
    refresh(mapped, {"vendor/v.py": "", "half.py": "def f(:\n", "binary.py": b"\0"})
    assert "unparsed: binary.py." in found(mapped, "sources")
    notes = found(mapped, "sources", "note")
    assert "vendored: vendor/v.py" in notes
    assert "in part: half.py" in notes


@pytest.mark.parametrize(
    ("name", "sound", "broken", "cause"),
    [
        ("tsconfig.base.json", '/* a\nb */\n{"a": [1,],}', '/* a\nb */\n{"a" 1}', "line 3"),
        ("web/package.json", "{}\n", "{\n", "line 2"),
        ("pyproject.toml", "[a]\nb = 1\n", "[a]\nb =\n", "line 2"),
        ("go.mod", "module a // (\nrequire (\n)\n", "module a\nrequire (\n", "brackets"),
        ("go.mod", "// Not Go.\n", "modul a\n", "`module` line"),
    ],
)
def test_a_manifest_that_does_not_parse_fails(repo, name, sound, broken, cause):
    state_folder(repo.root)
    repo.write({name: b"\xef\xbb\xbf" + sound.replace("\n", "\r\n").encode()})
    assert not found(repo, "manifests")
    repo.write({name: broken})
    assert f"{name} does not parse" in (failure := found(repo, "manifests"))
    assert cause in failure
    repo.write({".trimmrog.toml": f'exclude = ["{name}"]'})
    assert not found(repo, "manifests")


def test_a_packaging_hazard_fails(mapped):
    mapped.write({"MANIFEST.in": "graft .\n"})
    assert "MANIFEST.in would ship shards" in found(mapped, "packaging")


def test_a_bad_setting_fails(mapped):
    mapped.write({".trimmrog.toml": 'layout = "sideways"'})
    assert "sideways" in found(mapped, "settings")


@pytest.mark.parametrize(
    ("fields", "level", "message"),
    [
        ({}, "ok", "idle, as process 7"),
        ({"version": "older"}, "failure", "another version"),
        ({"state": "failing", "error": "The disk is full."}, "failure", "The disk is full."),
        ({"watching": "polling"}, "note", "polls"),
    ],
)
def test_a_running_daemon_is_judged_by_its_status(mapped, fields, level, message):
    usual = {"pid": 7, "version": current_version(), "state": "idle"}
    write_status(mapped.root, Status(**{**usual, **fields}))
    with locked(state_folder(mapped.root) / daemon_client.LOCK):
        assert message in found(mapped, "daemon", level)


def test_a_daemon_that_is_not_running_fails_only_if_it_is_wanted(mapped):
    assert not found(mapped, "daemon")
    (state_folder(mapped.root) / daemon_client.WANTED).write_text(
        daemon_client.identity(str(mapped.root))
    )
    assert "has died" in found(mapped, "daemon")


def test_the_knowledge_folder_is_checked(mapped):
    mapped.run("init", "--no-daemon")
    folder = find(mapped.root, load_settings(mapped.root)).path
    mapped.commit()
    assert "tip of main" in found(mapped, "knowledge", "note")
    (folder / "wiki/index.md").unlink()
    assert "wiki/index.md" in found(mapped, "knowledge")
    mapped.run("init", "--no-daemon")
    assert "describes main" in found(mapped, "knowledge", "ok")
    (folder / "manifest.json").write_text("{")
    assert "git checkout HEAD -- manifest.json" in found(mapped, "knowledge")
    shutil.rmtree(folder)
    assert "has no folder" in found(mapped, "knowledge")


def test_the_originals_leftovers_are_notes(mapped, home):
    mapped.write({"app.calls.py": "", ".gitignore": "# trimmrog: begin\n# trimmrog: end\n"})
    assert not found(mapped, "leftovers", "note")
    hook = {"hooks": [{"type": "command", "command": "/usr/bin/trimmrog hook"}]}
    mapped.write(
        {
            ".gitnexus/graph": "",
            "lib.calls.py": "# [callers]\n",
            "lib.deps.py": "# [imports]\n",
            "AGENTS.md": "<!-- trimmrog:start -->\n",
            ".claude/settings.json": json.dumps({"hooks": {"PostToolUse": [hook]}}),
        }
    )
    old = home / "Documents/personal/trimmrog/knowledge/project"
    (old / "wiki").mkdir(parents=True)
    notes = found(mapped, "leftovers", "note")
    for name in (".gitnexus", "lib.calls.py, lib.deps.py.", "AGENTS.md", "settings.json", old):
        assert str(name) in notes
    assert not found(mapped, "leftovers")


def test_hooks_are_checked_for_each_host(mapped):
    (mapped.root / ".codex").mkdir()
    assert "Codex is not wired. Run `trimmrog init --host codex`" in found(mapped, "hooks")
    mapped.run("init", "--no-daemon", "--skip-analyze", "--host", "claude")
    assert "Claude Code is wired" in found(mapped, "hooks", "ok")
    assert "approve" in found(mapped, "hooks", "note")
    assert not found(mapped, "hooks")
    mapped.write({".trimmrog/briefs.owner": None})
    assert "stay silent" in found(mapped, "hooks")
    refresh(mapped)
    assert not found(mapped, "hooks")
    mapped.write({".claude/settings.local.json": "{"})
    assert "settings.local.json" in found(mapped, "hooks")


def test_the_snapshot_is_checked(mapped):
    assert "None was taken" in found(mapped, "snapshot", "note")
    mapped.run("snapshot")
    assert "was taken at" in found(mapped, "snapshot", "ok")
    mapped.write({".trimmrog/snapshot.md": ""})
    assert "is empty" in found(mapped, "snapshot")
    mapped.write({".trimmrog/snapshot.md": None, ".trimmrog/snapshot.md/file": ""})
    assert "not a regular file" in found(mapped, "snapshot")
