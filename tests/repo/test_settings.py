import json
from dataclasses import fields
from pathlib import Path

import pytest

from support import Repo
from trimmrog.errors import TrimmrogError
from trimmrog.repo.settings import KEYS, Settings, config_path, load_settings, set_setting


def test_every_setting_has_a_row_and_is_documented():
    page = (Path(__file__).parents[2] / "docs/settings.md").read_text(encoding="utf-8")
    assert [field.name for field in fields(Settings)] == list(KEYS)
    assert [name for name in KEYS if f"| `{name}` |" not in page] == []


def test_each_source_beats_the_one_before(repo, monkeypatch):
    def exclude(**flags):
        return load_settings(repo.root, **flags).exclude

    assert exclude() == ()
    repo.write({".trimmrog.toml": 'exclude = ["project"]'})
    assert exclude() == ("project",)
    set_setting(None, "exclude", "global")
    assert exclude() == ("global",)
    set_setting(repo.root, "exclude", '["own", "a,b"]')
    assert exclude() == ("own", "a,b")
    monkeypatch.setenv("TRIMMROG_EXCLUDE", "env, !vendor/")
    assert exclude(exclude=None) == ("env", "!vendor/")
    assert exclude(exclude=["flag"]) == ("flag",)


def test_a_section_serves_its_worktrees_and_no_other_repository(repo, tmp_path):
    repo.commit()
    repo.git("worktree", "add", "-q", str(tmp_path / "second"))
    set_setting(repo.root, "layout", "mirror")
    assert load_settings(tmp_path / "second").layout == "mirror"
    assert load_settings(Repo(tmp_path / "other").root).layout == "beside"


def test_all_faults_of_a_project_file_are_named_together(repo):
    repo.write({".trimmrog.toml": 'knowledge_root = "/x"\nlayot = 1\nlayout = 2\nexclude = [3]'})
    with pytest.raises(TrimmrogError) as caught:
        load_settings(repo.root)
    lines = str(caught.value).splitlines()
    causes = ["may not set knowledge_root", "'layot'", "layout must be", "exclude must be"]
    assert all(cause in line for cause, line in zip(causes, lines, strict=True))


def test_a_file_saved_on_windows_reads_the_same(repo):
    repo.write({".trimmrog.toml": b'\xef\xbb\xbf\r\nlayout = "Mirror"\r\n'})
    assert load_settings(repo.root).layout == "mirror"


@pytest.mark.parametrize(
    ("data", "cause"),
    [(b"layout = ", "not valid TOML"), (b"\xff\xfea\0", "UTF-8"), (b"#" * 1_000_001, "over")],
    ids=["syntax", "encoding", "size"],
)
def test_an_unreadable_file_is_named(repo, data, cause):
    repo.write({".trimmrog.toml": data})
    with pytest.raises(TrimmrogError, match=cause):
        load_settings(repo.root)


def test_setting_keeps_comments_line_ends_and_a_linked_config(repo, home):
    real = home / "dotfiles.toml"
    real.write_bytes(b'# mine\r\nlayout = "mirror"  # why\r\n')
    config_path().parent.mkdir(parents=True)
    config_path().symlink_to(real)
    set_setting(repo.root, "branch", "dev")
    set_setting(None, "knowledge_root", "~/notes")
    data = real.read_bytes()
    assert data.startswith(b'# mine\r\nlayout = "mirror"  # why\r\n')
    assert data.count(b"\n") == data.count(b"\r\n")
    assert load_settings(repo.root) == Settings((), "mirror", home / "notes", "dev")


def test_the_config_command_sets_shows_and_unsets(repo):
    repo.run("config", "layout", "mirror")
    assert repo.run("config", "layout").stdout == "mirror\n"
    shown = json.loads(repo.run("config", "--json").stdout)
    assert "this repository" in shown["layout"]["source"]
    assert shown["exclude"] == {"value": [], "source": "default"}
    assert "one of beside" in repo.run("config", "layout", "above", status=1).stderr
    assert "full path" in repo.run("config", "knowledge_root", "here", status=1).stderr
    repo.run("config", "--unset", "layout")
    assert load_settings(repo.root).layout == "beside"


def test_config_says_when_a_saved_value_has_no_effect(repo, monkeypatch):
    monkeypatch.setenv("TRIMMROG_LAYOUT", "beside")
    assert "TRIMMROG_LAYOUT overrides" in repo.run("config", "layout", "mirror").stderr
