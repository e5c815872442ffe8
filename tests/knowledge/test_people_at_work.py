"""A knowledge folder that people copy, rebase, reset and damage."""

import shutil
import subprocess

import pytest

from trimmrog.errors import TrimmrogError
from trimmrog.knowledge.folder import find, owners
from trimmrog.librarian import builtin, cycle, landing
from trimmrog.repo.settings import load_settings

CODE = "def save(order):\n    return order\n"
INDEX, MINE = "wiki/index.md", "wiki/mine.md"


def reflect(repo, trigger="reflect"):
    return cycle.reflect(repo.root, load_settings(repo.root), trigger)


@pytest.fixture
def folder(repo):
    repo.commit({"orders.py": CODE})
    return reflect(repo).folder


def git(folder, command):
    words = ["git", "-c", "user.name=A", "-c", "user.email=a@example.invalid", *command.split()]
    return subprocess.run(words, cwd=folder, capture_output=True, text=True).stdout


def commit(folder, text):
    (folder / MINE).write_text(f"---\ntitle: Mine\n---\n{text}\n")
    git(folder, "add .")
    git(folder, "commit -m Mine")


def move_code(repo):
    repo.commit({"orders.py": f"\n\n{CODE}".encode()})


def is_current(folder):
    return any("orders.py:3" in page.read_text() for page in folder.glob("wiki/*.md"))


def files(folder):
    return {p: p.read_bytes() for p in folder.rglob("*") if p.is_file() and ".git" not in p.parts}


@pytest.mark.parametrize(
    ("begin", "cause", "end"),
    [
        ("rebase side", "git rebase is under way", "rebase --abort"),
        ("rebase --apply side", "git rebase is under way", "rebase --abort"),
        ("merge side", "git merge is under way", "merge --abort"),
        ("cherry-pick side", "git cherry-pick is under way", "cherry-pick --abort"),
        ("revert HEAD~", "git revert is under way", "revert --abort"),
        ("bisect start", "git bisect is under way", "bisect reset"),
        ("merge --squash side", "unresolved conflicts", "reset --hard"),
        ("checkout HEAD~", "on no branch", "switch main"),
    ],
)
def test_a_cycle_waits_until_git_is_at_rest(repo, folder, begin, cause, end):
    commit(folder, "Base")
    git(folder, "switch -c side")
    commit(folder, "Side")
    git(folder, "switch main")
    commit(folder, "Main")
    git(folder, begin)
    move_code(repo)
    before = files(folder), git(folder, "rev-parse HEAD")
    for run in (reflect, lambda repo: builtin.run_cycle(repo.root, load_settings(repo.root))):
        with pytest.raises(TrimmrogError, match=cause):
            run(repo)
    assert (files(folder), git(folder, "rev-parse HEAD")) == before
    git(folder, end)
    assert reflect(repo).mapped.commit and is_current(folder)


def test_an_agents_work_waits_too_and_yields_to_what_was_staged_meanwhile(repo, folder):
    edits = {MINE: b"Agent", "wiki/other.md": b"Agent"}
    git(folder, "bisect start")
    with pytest.raises(TrimmrogError, match="bisect"):
        landing.land(folder, landing.Landing("write", edits, dict.fromkeys(edits)))
    assert git(folder, "status --short") == ""
    git(folder, "bisect reset")
    (folder / MINE).write_text("Person")
    git(folder, "add .")
    (folder / MINE).unlink()
    reflect(repo)
    assert git(folder, f"show :{MINE} HEAD:wiki/other.md") == "PersonAgent"


@pytest.mark.parametrize("undo", ["reset --hard HEAD~", "revert HEAD", "switch -c old HEAD~"])
def test_an_edition_that_git_took_away_is_not_called_current(repo, folder, undo):
    move_code(repo)
    reflect(repo)
    assert reflect(repo).mapped is None
    git(folder, undo)
    assert not is_current(folder)
    assert reflect(repo).mapped.commit and is_current(folder)


@pytest.mark.parametrize("on_disk", ["as generated", "deleted"])
def test_an_edit_that_is_only_staged_is_kept(repo, folder, on_disk):
    [page] = [p for p in folder.glob("wiki/*.md") if "orders.py:1" in p.read_text()]
    generated, name = page.read_bytes(), f"wiki/{page.name}"
    page.write_text("Mine")
    git(folder, "add .")
    page.unlink()
    if on_disk == "as generated":
        page.write_bytes(generated)
    move_code(repo)
    [warning] = reflect(repo).mapped.warnings
    assert name in warning and "Unstage" in warning
    assert git(folder, f"show :{name}") == "Mine"
    git(folder, "reset")
    assert reflect(repo, "now").mapped.warnings == [] and is_current(folder)


@pytest.mark.parametrize("recorded", [True, False], ids=["name recorded", "as released"])
@pytest.mark.parametrize("name", ["backup", "project copy", "project-2", "project-2026"])
def test_a_copy_beside_the_folder_does_not_take_over(repo, folder, name, recorded):
    if not recorded:
        (folder / ".git/trimmrog-name").unlink()
    copy = shutil.copytree(folder, folder.with_name(name))
    move_code(repo)
    assert reflect(repo).folder == folder and not is_current(copy)
    assert [path for path, _ in owners(folder.parent)] == [folder]


def test_a_renamed_folder_is_followed_and_then_told_from_its_copies(repo, folder):
    notes = folder.rename(folder.with_name("notes"))
    copy = shutil.copytree(notes, folder.with_name("backup"))
    with pytest.raises(TrimmrogError, match="nothing shows which is in use"):
        reflect(repo)
    shutil.rmtree(copy)
    assert "last in project" in reflect(repo, "now").mapped.warnings[0]
    shutil.copytree(notes, copy)
    assert reflect(repo, "now").folder == notes


def test_a_copy_from_before_a_move_is_not_given_to_another_clone(repo, folder, tmp_path):
    shutil.copytree(folder, folder.with_name("backup"))
    repo.root = repo.root.rename(tmp_path / "moved")
    assert reflect(repo, "now").folder == folder
    repo.git("clone", "-q", ".", str(clone := tmp_path / "clone"))
    assert find(clone, load_settings(clone)) is None


def test_a_copy_from_before_an_amended_first_commit_does_not_take_over(repo, folder):
    shutil.copytree(folder, folder.with_name("backup"))
    repo.git("commit", "--amend", "-m", "Other words")
    assert reflect(repo).folder == reflect(repo, "now").folder == folder


def test_doctor_names_copies_damage_and_unfinished_git_commands(repo, folder):
    repo.run("analyze")
    shutil.copytree(folder, folder.with_name("backup"))
    (folder / ".git/trimmrog-landing").touch()
    said = repo.run("doctor", status=1).stdout
    assert "backup" in said and "trimmrog-landing" in said
    git(folder, "bisect start")
    assert "git bisect is under way" in repo.run("doctor", status=1).stdout


@pytest.mark.parametrize(
    "garbage",
    [b"", b'{"a": ', b"[1]", b'{"a": 1}', b"\x81\xa1\xff\x01", b"\0" * 64, b"[" * 100_000],
    ids=range(7),
)
def test_a_cycle_gets_over_damage_to_all_its_own_files(repo, folder, garbage):
    journals = [folder / journal.name for journal in builtin.JOURNALS]
    others = [folder / name for name in ("reflect.log", "last_processed_commit")]
    for path in (*journals, *others, *folder.glob(".git/trimmrog-*")):
        path.write_bytes(garbage)
    move_code(repo)
    said = "".join(reflect(repo).mapped.warnings)
    assert all(f"{path} was damaged" in said for path in journals)
    assert is_current(folder) and git(folder, "status --short") == ""
    assert reflect(repo).mapped is None
