import json
import os
import shutil
from pathlib import Path

import pytest

from trimmrog.errors import TrimmrogError
from trimmrog.lessons.read.store import Store
from trimmrog.lessons.write import targets
from trimmrog.lessons.write.materialize import apply, preview
from trimmrog.lessons.write.saving import save
from trimmrog.lessons.write.writer import update


@pytest.fixture
def temp(tmp_path, monkeypatch):
    (folder := tmp_path.resolve() / "tmp").mkdir()
    monkeypatch.setattr(targets, "temp_folders", lambda: [folder])
    return folder


@pytest.fixture
def store(repo, temp):
    return Store(repo.root)


def script(path="bin/run.sh", **fields):
    lesson = {"type": "automation", "title": "Runner", "content": "Runs the tests."}
    target = {"targetType": "user_script", "targetPath": str(path), "fileContent": "new\n"}
    return lesson | target | fields


def plan(store, *args, **fields):
    return save(store, script(*args, **fields)).lesson


def lessons(repo, *args, fields=None, status=0):
    extra = ["--stdin"] if fields else []
    done = repo.run("lessons", *args, *extra, "--json", stdin=json.dumps(fields), status=status)
    return done.stderr if status else json.loads(done.stdout)


@pytest.mark.parametrize("executable", [False, True])
@pytest.mark.parametrize("action", ["create", "update"])
def test_a_missing_target_is_made_and_executable_only_if_asked(repo, store, action, executable):
    lesson = plan(store, action=action, executable=executable)
    assert (lesson.status, preview(store, lesson).splitlines()[-1]) == ("pending", "+new")
    applied = apply(store, lesson.id)
    assert (applied.lesson.status, applied.backup, repo.read(applied.path)) == (
        "written",
        "",
        "new\n",
    )
    assert os.access(repo.root / "bin/run.sh", os.X_OK) == executable


@pytest.mark.parametrize("action", ["create", "update"])
def test_overwriting_needs_update_or_force_and_keeps_backup_and_mode(repo, store, action):
    repo.write({"bin/run.sh": "old\n"})
    (repo.root / "bin/run.sh").chmod(0o600)
    lesson = plan(store, action=action)
    assert "-old\n+new\n" in preview(store, lesson)
    if action == "create":
        with pytest.raises(TrimmrogError, match="--force"):
            apply(store, lesson.id)
        assert (repo.read("bin/run.sh"), store.get(lesson.id).status) == ("old\n", "pending")
    backup = Path(apply(store, lesson.id, force=action == "create").backup)
    assert (backup.read_text(), repo.read("bin/run.sh")) == ("old\n", "new\n")
    assert {p.stat().st_mode & 0o777 for p in (backup, repo.root / "bin/run.sh")} == {0o600}


def test_execute_reports_what_happened(repo):
    done = lessons(repo, "materialize", fields=script(mode="execute"))
    assert (done["status"], done["path"]) == ("written", "bin/run.sh")
    fields = script(mode="execute", fileContent="newer\n")
    assert "wrote no file: bin/run.sh already" in lessons(
        repo, "materialize", fields=fields, status=1
    )
    assert [lesson["id"] for lesson in lessons(repo, "pending")] == [done["id"]]
    assert lessons(repo, "apply", done["id"][:-2], "--force")["backup"]
    assert repo.read("bin/run.sh") == "newer\n"


@pytest.mark.parametrize(
    "path",
    [
        "{root}-other/a",
        "{temp}foo/a",
        "../a",
        "link/a",
        "hooks/pre-commit",
        ".git/hooks/pre-commit",
        "sub/.GIT/config",
        "{temp}/other/.git/config",
        "{temp}/bare/hooks/update",
        ".pi/reflect/index.jsonl",
        "~/.profile",
        ".",
        "a\0b",
    ],
)
def test_forbidden_targets_are_refused_on_saving_and_on_applying(repo, store, temp, path):
    path = path.format(root=repo.root, temp=temp)
    (repo.root / "link").symlink_to(temp)
    (repo.root / "hooks").symlink_to(".git/hooks")
    repo.git("init", "-q", "--bare", str(temp / "bare"))
    with pytest.raises(TrimmrogError, match="The target"):
        plan(store, path)
    lesson = plan(store)
    lesson = update(store, lesson.id, {"target": lesson.target | {"targetPath": path}})
    assert preview(store, lesson).startswith("Cannot be written")
    with pytest.raises(TrimmrogError, match="The target"):
        apply(store, lesson.id, force=True)


def test_the_temp_folder_is_allowed_but_not_another_users_part(store, temp, monkeypatch):
    apply(store, plan(store, temp / "mine/a.sh").id)
    assert (temp / "mine/a.sh").read_text() == "new\n"
    monkeypatch.setattr(os, "geteuid", lambda: temp.stat().st_uid + 1)
    with pytest.raises(TrimmrogError, match="another user"):
        plan(store, temp / "mine/b.sh")


def test_an_absolute_target_works_in_another_clone(repo, store, tmp_path):
    lesson = plan(store, repo.root / "bin/run.sh")
    repo.commit()
    repo.git("clone", "-q", ".", str(tmp_path / "clone"))
    apply(Store(tmp_path / "clone"), lesson.id)
    assert (tmp_path / "clone/bin/run.sh").exists()
    assert not (repo.root / "bin").exists()


def test_an_old_absolute_target_can_be_moved(repo, store):
    shutil.copytree(Path(__file__).parents[2] / "samples/reflect/v0.1.0", store.folder)
    assert "--to PATH" in lessons(repo, "apply", "4632c5", status=1)
    done = lessons(repo, "apply", "4632c5", "--to", "lint.sh")
    assert (done["target"]["targetPath"], done["fromClone"]) == ("lint.sh", True)
    assert repo.read("lint.sh") == "#!/bin/sh\npytest -q\n"


def test_merging_never_runs_or_vouches_for_a_target_that_was_pulled(repo, store):
    lesson = plan(store, mode="execute")
    index = Path(store.index_path)
    index.write_text(index.read_text().replace("new\\n", "theirs\\n"))
    fields = {"type": "automation", "title": "Runner", "content": "Mine", "targetType": "none"}
    done = lessons(repo, "materialize", fields=fields | {"mode": "execute"})
    assert (done["id"], done["fromClone"], done["status"]) == (lesson.id, True, "pending")
    assert not (repo.root / "bin").exists()


def test_file_content_with_a_secret_is_refused(store):
    with pytest.raises(TrimmrogError, match="Line 2"):
        plan(store, fileContent="#!/bin/sh\nlogin ghp_" + "a1B2c3" * 6)
