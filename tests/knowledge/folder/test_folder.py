"""Where a repository's knowledge lives, and whose it is."""

import json
import shutil

import pytest

from support import Repo
from trimmrog.errors import TrimmrogError
from trimmrog.knowledge.folder import find, find_or_create, history
from trimmrog.repo.settings import Settings


@pytest.fixture
def settings(tmp_path, repo):
    repo.commit({"a.py": "def a(): pass\n"})
    return Settings(knowledge_root=tmp_path / "knowledge")


def name_for(root, settings):
    return find_or_create(root, settings).path.name


def test_finding_writes_nothing(repo, settings):
    assert find(repo.root, settings) is None
    assert not settings.knowledge_root.exists()


def test_namesakes_and_clones_get_a_suffix(repo, settings, tmp_path):
    other = Repo(tmp_path / "other" / "project")
    other.commit({"b.py": ""})
    clone = tmp_path / "clone" / "project"
    repo.git("clone", "-q", ".", str(clone))
    for _ in range(2):
        names = [name_for(root, settings) for root in (repo.root, other.root, clone)]
        assert names == ["project", "project-2", "project-3"]


def test_worktrees_share_a_folder(repo, settings, tmp_path):
    repo.git("worktree", "add", "-q", str(tmp_path / "side"))
    assert name_for(tmp_path / "side", settings) == name_for(repo.root, settings) == "project"


def test_a_moved_repository_keeps_its_folder_and_its_successor_gets_another(repo, settings):
    name_for(repo.root, settings)
    moved = repo.root.rename(repo.root.with_name("renamed"))
    successor = Repo(repo.root)
    successor.commit({"other.py": ""})
    assert name_for(successor.root, settings) == "project-2"
    assert name_for(moved, settings) == "project"


def test_amending_the_first_commit_keeps_the_folder(repo, settings):
    name_for(repo.root, settings)
    repo.git("commit", "--amend", "-m", "Other words")
    assert name_for(repo.root, settings) == "project"


@pytest.mark.parametrize("files", [{}, {"manifest.json": "[1]"}, {"manifest.json": "{"}])
def test_a_strangers_folder_is_left_alone(repo, settings, files):
    theirs = settings.knowledge_root / "project"
    theirs.mkdir(parents=True)
    for name, text in files.items():
        (theirs / name).write_text(text)
    assert name_for(repo.root, settings) == "project-2"
    assert {path.name: path.read_text() for path in theirs.iterdir()} == files


def test_a_root_inside_the_repository_is_refused_even_through_a_link(repo, settings, tmp_path):
    (tmp_path / "link").symlink_to(repo.root)
    for base in (repo.root, repo.root / "notes", tmp_path / "link" / "notes"):
        with pytest.raises(TrimmrogError, match="inside the repository"):
            find_or_create(repo.root, Settings(knowledge_root=base))
    assert repo.git("status", "--short") == ""


def test_a_file_as_the_root_is_explained(repo, settings):
    settings.knowledge_root.write_text("mine")
    with pytest.raises(TrimmrogError, match="Cannot keep knowledge in"):
        find_or_create(repo.root, settings)


def test_a_repository_with_no_commit_gets_no_folder(settings, tmp_path):
    with pytest.raises(TrimmrogError, match="no commit yet"):
        find_or_create(Repo(tmp_path / "new").root, settings)
    assert not settings.knowledge_root.exists()


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"version": 99, "components": "another shape"}, r"format 99.*Upgrade trimmrog"),
        ({"generated": {"../outside": {"sha256": ""}}}, "no file of the knowledge folder"),
        ({"format": "other"}, "git checkout HEAD -- manifest.json"),
    ],
)
def test_an_unusable_manifest_is_refused_not_replaced(repo, settings, change, message):
    folder = find_or_create(repo.root, settings).path
    history.commit(folder, ["manifest.json"], "start", {})
    path = folder / "manifest.json"
    path.write_text(json.dumps(json.loads(path.read_text()) | change))
    with pytest.raises(TrimmrogError, match=message):
        find_or_create(repo.root, settings).manifest()


def test_a_copy_without_history_is_a_repository_again(repo, settings):
    folder = find_or_create(repo.root, settings).path
    shutil.rmtree(folder / ".git")
    assert history.commit(find_or_create(repo.root, settings).path, ["manifest.json"], "again", {})
