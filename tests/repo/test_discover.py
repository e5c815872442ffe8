import pytest

from support import Repo
from trimmrog.errors import TrimmrogError
from trimmrog.repo.discover import find_root
from trimmrog.repo.state import state_folder


def test_the_root_is_found_from_a_file_or_through_a_link(repo, tmp_path):
    repo.write({"a/b.py": ""})
    (tmp_path / "link").symlink_to(repo.root / "a")
    assert find_root(repo.root / "a/b.py") == find_root(tmp_path / "link") == repo.root


def test_each_wrong_place_is_named(repo, tmp_path, home):
    places = {
        tmp_path: "not in a git repository",
        tmp_path / "absent": "does not exist",
        home: "home folder",
        repo.root / ".git": "no files to map",
    }
    for place, cause in places.items():
        with pytest.raises(TrimmrogError, match=cause):
            find_root(place)


def test_a_folder_inside_a_dotfiles_repository_is_refused(tmp_path, monkeypatch):
    dotfiles = Repo(tmp_path / "me")
    dotfiles.write({"code/a.py": ""})
    monkeypatch.setenv("HOME", str(dotfiles.root))
    with pytest.raises(TrimmrogError, match="home folder"):
        find_root(dotfiles.root / "code")


def test_the_state_folder_hides_itself(repo):
    (state_folder(repo.root) / "index").write_text("x")
    assert repo.git("status", "--porcelain") == ""


def test_a_tracked_state_folder_is_not_trusted(repo):
    repo.commit({".trimmrog/index": "forged"})
    with pytest.raises(TrimmrogError, match="git rm"):
        state_folder(repo.root)


def test_a_linked_state_folder_is_not_written_through(repo, home):
    (repo.root / ".trimmrog").symlink_to(home)
    with pytest.raises(TrimmrogError, match="symlink"):
        state_folder(repo.root)
    assert list(home.iterdir()) == []
