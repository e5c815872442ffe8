import json
import os
import random
import shutil
import subprocess
import sys
import time
from pathlib import Path

import pytest

from support import Repo
from trimmrog.errors import TrimmrogError
from trimmrog.lessons.read.store import Store, find_root
from trimmrog.lessons.write.saving import save
from trimmrog.lessons.write.writer import accept, reject, update

SAMPLES = Path(__file__).parents[2] / "samples" / "reflect"
INDEX = ".pi/reflect/index.jsonl"


@pytest.fixture
def store(repo):
    return Store(repo.root)


def note(title="Dates", content="Use UTC.", **fields):
    return {"type": "pattern", "title": title, "content": content, **fields}


def rows(store):
    return [json.loads(line) for line in Path(store.index_path).read_bytes().splitlines()]


def sample(store, name):
    shutil.copytree(SAMPLES / name, store.folder)
    return rows(store)


def test_reading_creates_nothing(repo, store):
    assert store.load() == []
    with pytest.raises(TrimmrogError, match="No lesson has"):
        reject(store, "ref_1")
    assert not (repo.root / ".pi").exists()


def test_the_root_is_gits_or_else_the_folder(repo, tmp_path):
    repo.write({"a/b.txt": ""})
    assert find_root(repo.root / "a") == str(repo.root)
    assert find_root(tmp_path) == str(tmp_path.resolve())


@pytest.mark.parametrize("name", ["v0.1.0", "2026-06"])
def test_sample_stores_open_whole_and_keep_every_field(store, name):
    before = sample(store, name)
    login = store.get(next(row["id"] for row in before if row["title"].startswith("Login")))
    assert login.text.count("never through check().") == 3
    assert login.section("context") == "A refactor skipped the expiry check."
    save(store, note())
    assert rows(store)[:-1] == before
    for row in before:
        update(store, row["id"], {"ours": 1})
    for old, new in zip(before, rows(store)[:-1], strict=True):
        assert old.items() <= new.items()
    for path in (SAMPLES / name).rglob("*.md"):
        assert Path(store.folder, path.relative_to(SAMPLES / name)).read_text() == path.read_text()


def test_old_rows_that_share_a_file_keep_their_own_text(store):
    sample(store, "v0.1.0")
    assert store.get("c132a5").text == "First wording."
    reject(store, "c132a5")
    assert os.path.exists(store.get("8678ad").page_path)


def test_saving_again_merges(store):
    first = save(store, note(importance="high", tags=["Time"], evidence="a.py")).lesson
    again = save(store, note(" DATES ", "Always UTC.", importance="low", tags="utc"))
    (lesson,) = store.load()
    assert again.merged
    assert (lesson.id, lesson.title, lesson.text) == (first.id, "Dates", "Always UTC.")
    assert (lesson.importance, lesson.tags, lesson.occurrences) == ("high", ["time", "utc"], 2)
    assert lesson.section("evidence") == "a.py"
    assert "Always UTC." in Path(lesson.page_path).read_text()


def test_a_capture_never_replaces_accepted_words(store):
    kept = save(store, note()).lesson
    save(store, note(content="Use local time."), unreviewed=True)
    assert save(store, note(), unreviewed=True).merged
    assert store.get(kept.id).text == "Use UTC."
    assert [lesson.text for lesson in store.awaiting_review()] == ["Use local time."]


def test_a_key_is_stored_once_even_after_a_reject(store):
    lesson = save(store, note(), unreviewed=True, key="k").lesson
    assert save(store, note(), unreviewed=True, key="k").lesson.occurrences == 1
    reject(store, lesson.id)
    assert save(store, note(), unreviewed=True, key="k").known
    assert store.load() == []
    assert not os.path.exists(lesson.page_path)


def test_secrets_reach_no_file(store):
    token = "ghp_" + "a1B2c3" * 6
    save(store, note(f"Use {token}", f"It is {token}", evidence=token, tags=[token]))
    for path in Path(store.folder).rglob("*"):
        assert "a1b2c3a1" not in f"{path}{path.read_text() if path.is_file() else ''}".lower()


def test_a_critical_lesson_has_a_file_and_an_empty_name_is_harmless(store):
    sample(store, "2026-06")
    assert "Use UTC." in Path(save(store, note(importance="critical")).lesson.page_path).read_text()
    assert reject(store, "de9883").importance == "critical"
    assert len(store.load()) == 6


def test_foreign_rows_and_damaged_lines_survive(store):
    first = save(store, note()).lesson
    added = b'{"id":"x","title":"Theirs","odd":[1]}\n{"id": broken\n\xff\xfe\n[1]\n{"id":"x"}'
    with open(store.index_path, "ab") as file:
        file.write(added)
    reject(store, first.id)
    save(store, note("Other"))
    assert Path(store.index_path).read_bytes().startswith(added + b"\n")
    assert [lesson.title for lesson in store.load()] == ["Theirs", "Other"]
    assert [fault.split()[1] for fault in store.damaged] == ["2", "3", "4", "5"]


SAVER = """
import sys
from trimmrog.lessons.read.store import Store
from trimmrog.lessons.write.saving import save
for n in range(int(sys.argv[3])):
    fields = {"type": "pattern", "title": f"{sys.argv[2]} {n}", "content": "Text"}
    print(save(Store(sys.argv[1]), fields).lesson.id, flush=True)
"""


def test_eight_writers_with_some_killed_lose_nothing_acknowledged(store):
    chance = random.Random(5)
    savers = [
        subprocess.Popen(
            [sys.executable, "-c", SAVER, store.root, str(n), "9999" if n < 4 else "10"],
            stdout=subprocess.PIPE,
            text=True,
        )
        for n in range(8)
    ]
    acknowledged = []
    try:
        for saver in savers[:4]:
            acknowledged += [saver.stdout.readline().strip() for _ in range(2)]
            time.sleep(chance.random() / 30)
            saver.kill()
        for saver in savers:
            with saver.stdout:
                acknowledged += saver.stdout.read().split()
        assert [saver.wait() for saver in savers] == [-9] * 4 + [0] * 4
    finally:
        for saver in savers:
            saver.kill()
    lessons = store.load()
    assert len(set(acknowledged)) >= 48
    assert set(acknowledged) <= {lesson.id for lesson in lessons}
    assert not store.damaged
    assert all(os.path.isfile(x.page_path) and not x.from_clone for x in lessons)


def test_titles_with_one_slug_stay_apart(store):
    titles = ["日付", "時刻", "Даты", "C++ build", "C# build", "x" * 60 + "a", "x" * 60 + "b"]
    for title in titles:
        assert not save(store, note(title, f"About {title}")).merged
    texts = [Path(lesson.page_path).read_text() for lesson in store.load()]
    assert all(f"About {title}" in text for title, text in zip(titles, texts, strict=True))


def test_a_rows_file_cannot_lead_out_of_the_store(repo, store):
    row = {"id": "x", "summary": "Mine", "file": "../../../a.md"}
    repo.write({"a.md": "## Learning\n\nPrivate", INDEX: json.dumps(row)})
    Path(store.pages).mkdir()
    assert store.get("x").text == "Mine"
    reject(store, "x")
    assert (repo.root / "a.md").exists()


@pytest.mark.parametrize("name", ["", "/reflect", "/reflect/reflections", "/reflect/.local"])
def test_nothing_is_written_through_a_linked_folder(repo, store, tmp_path, name):
    (outside := tmp_path / "outside").mkdir()
    link = repo.root / f".pi{name}"
    link.parent.mkdir(parents=True, exist_ok=True)
    link.symlink_to(outside)
    with pytest.raises(TrimmrogError, match="symlink"):
        save(store, note())
    assert not list(outside.iterdir())


def test_bom_crlf_half_pairs_and_odd_values(repo, store):
    line = b'{"id":"x","title":"A\xe2\x80\xa8B","type":"pattern","summary":"\\ud83d","tags":7}'
    repo.write({INDEX: b"\xef\xbb\xbf" + line + b"\r\n\r\n"})
    update(store, "x", {"importance": "high"})
    (lesson,) = store.load()
    assert (lesson.title, lesson.summary, lesson.tags) == ("A\u2028B", "\ud83d", [])
    assert not store.damaged
    assert "high" in repo.run("lessons", "show", "x").stdout


def test_an_edit_of_the_markdown_is_read_and_outlives_a_merge(store):
    path = Path(save(store, note(context="Old")).lesson.page_path)
    text = (
        path.read_text().replace("Use UTC.", "Use TAI.").replace("medium\n**Tags", "high\n**Tags")
    )
    path.write_text(
        "\ufeff" + text.replace("## Context", "A remark.\n\n## Context"), newline="\r\n"
    )
    assert [(x.text, x.importance) for x in store.load()] == [("Use TAI.", "high")]
    save(store, note("Other"))
    assert rows(store)[0]["body"] == "Use TAI."
    assert "A remark." in path.read_text()
    save(store, note(content="Third"))
    (backup,) = Path(store.local, "backups").iterdir()
    assert "A remark." in backup.read_text()


def test_patterns_md_is_current_unless_a_person_wrote_it(store):
    overview = Path(store.folder, "patterns.md")
    lesson = save(store, note("No <b>"), unreviewed=True).lesson
    assert "Use UTC." not in overview.read_text()
    accept(store, lesson.id)
    assert r"[No \<b\>](reflections/" in overview.read_text()
    reject(store, lesson.id)
    assert "Use UTC." not in overview.read_text()
    overview.write_text("Mine")
    save(store, note())
    assert overview.read_text() == "Mine"


def test_a_tracked_store_has_no_litter_and_a_clone_knows_its_lessons_are_foreign(
    repo, store, tmp_path
):
    assert not save(store, note()).lesson.from_clone
    repo.commit()
    assert len(repo.git("ls-files").split()) == 4
    repo.git("add", "--force", ".pi")
    repo.commit()
    clone = Repo(tmp_path / "clone")
    clone.git("pull", "-q", str(repo.root), "main")
    save(Store(clone.root), note("Here"))
    assert [lesson.from_clone for lesson in Store(clone.root).load()] == [True, False]


@pytest.mark.parametrize(
    "fields",
    [{"type": "tip"}, {"title": " "}, {"content": 5}, {"tags": [1]}, {"context": "x" * 50_001}],
)
def test_a_bad_field_is_named(store, fields):
    with pytest.raises(TrimmrogError, match=next(iter(fields))):
        save(store, note() | fields)
    assert not os.path.exists(store.folder)
