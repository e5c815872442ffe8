"""A tracked store under real merges and rebases. git is given no setting and runs no trimmrog."""

import json
import subprocess
from pathlib import Path

import pytest

from trimmrog.hosts import install
from trimmrog.lessons.read.store import Store
from trimmrog.lessons.write.saving import save
from trimmrog.lessons.write.writer import accept, reject

RELEASED = json.loads((Path(__file__).parents[1] / "released/0.1.0/stored.json").read_text())
INDEX = ".pi/reflect/index.jsonl"


def add(title, content="", unreviewed=False, **fields):
    fields = {"type": "pattern", "title": title, "content": content or f"On {title}.", **fields}
    return lambda store: save(store, fields, unreviewed=unreviewed)


def last(act):
    return lambda store: act(store, store.load()[-1].id)


def meet(repo, ours, theirs, how="merge"):
    """Do one thing on each of two branches, join them, and return the files in conflict."""
    store = Store(repo.root)
    repo.commit({"a.py": "x = 1\n"})
    repo.git("checkout", "-qb", "other")
    theirs(store)
    repo.commit()
    repo.git("checkout", "-q", "main")
    ours(store)
    repo.commit()
    try:
        repo.git(how, "other")
    except subprocess.CalledProcessError:
        return repo.git("diff", "--name-only", "--diff-filter=U").split() or ["no conflict"]
    return []


def texts(repo):
    return sorted(lesson.text for lesson in Store(repo.root).load())


def prompted(repo, prompt):
    event = {"hook_event_name": "UserPromptSubmit", "cwd": str(repo.root), "session_id": "s"}
    return repo.run("hook", stdin=json.dumps(event | {"prompt": prompt})).stdout


@pytest.mark.parametrize("how", ["merge", "rebase"])
@pytest.mark.parametrize("start", ["nothing", "a lesson", "the release's store"])
def test_two_new_lessons_meet_cleanly_even_under_one_title(repo, how, start):
    if start == "a lesson":
        add("Base")(Store(repo.root))
    elif start != "nothing":
        files = next(v for v in (RELEASED, *RELEASED.values()) if f"shop/{INDEX}" in v)
        ours = [name for name in files if name.startswith("shop/.pi/reflect/")]
        repo.write({name.removeprefix("shop/"): "\n".join(files[name]) for name in ours})
    before = texts(repo)
    assert meet(repo, add("Dates", "Left."), add("Dates", "Right."), how) == []
    assert texts(repo) == sorted([*before, "Left.", "Right."])
    assert len([json.loads(line) for line in repo.read(INDEX).splitlines()]) == len(before) + 2
    assert {"Left.", "Right."} <= set(repo.read(".pi/reflect/patterns.md").split())
    assert repo.run("lessons", "recent").stderr == ""


@pytest.mark.parametrize("how", ["merge", "rebase"])
@pytest.mark.parametrize(
    ("change", "left", "waiting"),
    [
        (last(accept), ["On Base."], 0),
        (last(reject), [], 0),
        (add("Base", "Reworded."), ["Reworded."], 0),
        (add("Base", unreviewed=True), ["On Base."], 1),
    ],
)
def test_a_change_beside_a_new_lesson_stands(repo, how, change, left, waiting):
    store = Store(repo.root)
    add("Base", unreviewed=True)(store)
    assert meet(repo, add("New"), change, how) == []
    assert texts(repo) == sorted([*left, "On New."])
    assert (len(store.awaiting_review()), store.damaged) == (waiting, [])
    add("Later")(store)
    assert len(repo.read(INDEX).splitlines()) == len(left) + 2
    assert len(store.awaiting_review()) == waiting


def test_changes_to_different_parts_of_one_lesson_add_up(repo):
    add("Base")(Store(repo.root))
    assert (
        meet(repo, add("Base", "Reworded."), add("Base", importance="high", files=["a.py"])) == []
    )
    [lesson] = Store(repo.root).load()
    assert (lesson.text, lesson.importance, lesson.files) == ("Reworded.", "high", ["a.py"])


def test_an_edit_by_hand_counts_after_a_merge_has_rewritten_the_index(repo):
    page = Path(add("Base")(Store(repo.root)).lesson.page_path)
    edited = page.read_text().replace("On Base.", "By hand.")
    assert meet(repo, lambda _: page.write_text(edited), add("New")) == []
    assert texts(repo) == ["By hand.", "On New."]


@pytest.mark.parametrize("style", ["merge", "diff3"])
def test_a_real_conflict_is_named_and_its_markers_reach_no_model(repo, style):
    repo.git("config", "merge.conflictStyle", style)
    store, title = Store(repo.root), "Webhook idempotency"
    page = Path(add(title)(store).lesson.page_path)
    [name] = meet(repo, add(title, "Webhook left."), add(title, "Webhook right."))
    assert name.endswith(page.name)
    add("Meanwhile")(store)
    for said in (repo.run("lessons", "recent").stderr, repo.run("doctor", status=1).stdout):
        assert f"{page.name} has a merge conflict" in " ".join(said.split())
    told = prompted(repo, "Fix the webhook idempotency")
    assert "Webhook left." in told and "=====" not in told + repo.read(INDEX)
    page.write_text(page.read_text().partition("<<<<<<<")[0] + "Agreed.\n")
    assert texts(repo) == ["Agreed.", "On Meanwhile."]
    assert repo.run("lessons", "recent").stderr == ""


def test_where_the_attributes_are_ignored_both_sides_are_read_and_the_conflict_is_named(repo):
    repo.write({".git/info/attributes": "* merge=text\n"})
    assert INDEX in meet(repo, add("Left"), add("Right"))
    assert texts(repo) == ["On Left.", "On Right."]
    assert "line 1 marks a merge conflict" in repo.run("lessons", "recent").stderr


def test_a_lesson_may_quote_markers(repo):
    quoted = "Look for:\n<<<<<<< HEAD\na\n=======\nb\n>>>>>>> other"
    page = Path(add("Merging", quoted)(Store(repo.root)).lesson.page_path)
    page.write_text(page.read_text().replace("Look for", "Find"))
    assert texts(repo) == [quoted.replace("Look for", "Find")]


def test_a_store_alone_is_no_sign_of_pi(repo, monkeypatch):
    add("Base")(Store(repo.root))
    monkeypatch.setattr("shutil.which", lambda _: None)
    assert "pi" not in install.found(repo.root)
    repo.write({".pi/settings.json": "{}"})
    assert "pi" in install.found(repo.root)
