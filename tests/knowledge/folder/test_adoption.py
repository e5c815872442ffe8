"""Taking over a knowledge folder of the original tool."""

import shutil

import pytest

from support import Repo
from trimmrog.knowledge import folder
from trimmrog.knowledge.folder import adoption, history
from trimmrog.librarian.builtin import run_cycle
from trimmrog.repo.settings import Settings

OLD = {
    ".gitignore": "reflect.log\nlast_processed_commit\n",
    "AGENTS.md": "Post to the canvas server.\n",
    "agents/pi-reflect/learnings/2025-01-02-old.md": "# Old\n",
    "wiki/index.md": "---\ntitle: Home\n---\n\nSee [paying](./paying/).\n",
    "wiki/paying.md": "---\ntitle: Pay\n---\n\n`pay` `pay.py:1`\n\n![Flow](../canvas/flow.png)\n",
    "canvas/scripts/diagram_lib.py": "import urllib.request\n",
    "canvas/scripts/diag_overview.py": "for box in range(3):\n    raise SystemExit\n",
    "canvas/scripts/diag_flow.py": "not even Python\n",
    "canvas/overview.png": "old overview",
    "canvas/flow.png": "old flow",
    "reflect.log": "2025-01-02 ok 0.12\n",
}


@pytest.fixture
def settings(repo, tmp_path, monkeypatch):
    repo.commit({"pay.py": "def pay():\n    return 1\n"})
    monkeypatch.setenv("TRIMMROG_KNOWLEDGE_ROOT", str(tmp_path / "knowledge"))
    return Settings(knowledge_root=tmp_path / "knowledge")


def original(repo, base, **more):
    old = Repo(base / "project")
    old.commit(OLD | more)
    old.write({"last_processed_commit": repo.git("rev-parse", "--short", "HEAD")})
    return old


def assert_adopted(repo, settings):
    for number in range(2):
        repo.commit({f"more{number}.py": "def more():\n    pass\n"})
        result = run_cycle(repo.root, settings)
        assert result.warnings == []
    assert result.folder == settings.knowledge_root / "project"
    for name, text in OLD.items():
        kept = (result.folder / name.replace("canvas/", "canvas/original/")).read_text()
        assert kept.partition("time\ttrigger\t")[0] == text  # Our rows follow the old log's.
    assert (result.folder / "canvas/flow.png").read_text() == "old flow"
    assert (result.folder / "canvas/overview.png").read_bytes().startswith(b"\x89PNG")
    (result.folder / "breaker.json").touch()
    assert repo.git("-C", str(result.folder), "status", "--porcelain") == ""
    repo.run("check")


@pytest.mark.parametrize("has_history", [True, False])
def test_a_folder_at_the_root_is_adopted_in_place(repo, settings, has_history):
    old = original(repo, settings.knowledge_root)
    if not has_history:
        shutil.rmtree(old.root / ".git")
    bookmark = folder.find_or_create(repo.root, settings).last_processed()
    assert repo.git("rev-parse", bookmark) == repo.git("rev-parse", "HEAD")
    assert_adopted(repo, settings)
    assert ("Change" in old.git("log", "--format=%s")) == has_history


def test_a_folder_at_the_old_root_is_copied(repo, settings, home):
    old = original(repo, home / adoption.OLD_ROOT)
    before = {path: path.read_bytes() for path in old.root.rglob("*") if path.is_file()}
    assert_adopted(repo, settings)
    assert {path: path.read_bytes() for path in old.root.rglob("*") if path.is_file()} == before


@pytest.mark.parametrize("in_place", [True, False])
@pytest.mark.parametrize(
    "step", [(adoption, "_set_canvas_aside"), (history, "commit"), (folder, "_claim")]
)
def test_an_interrupted_adoption_heals(repo, settings, home, monkeypatch, step, in_place):
    original(repo, settings.knowledge_root if in_place else home / adoption.OLD_ROOT)

    def die(*_):
        raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(*step, die)
        folder.find_or_create(repo.root, settings)
    assert_adopted(repo, settings)


@pytest.mark.parametrize(("cited", "name"), [("pay.py", "project"), ("other.go", "project-2")])
def test_without_its_bookmark_the_pages_say_whose_it_is(repo, settings, cited, name):
    old = original(repo, settings.knowledge_root, **{"wiki/paying.md": f"`pay` `{cited}:1`\n"})
    old.write({"last_processed_commit": "abc1234\n"})
    assert folder.find_or_create(repo.root, settings).path.name == name
