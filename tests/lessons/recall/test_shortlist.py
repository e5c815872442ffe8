import json
import random
import shutil

import pytest

from daemon_support import eventually
from hook_support import Chat
from trimmrog.lessons.read.store import Store
from trimmrog.lessons.recall import search, shortlist, word_index
from trimmrog.lessons.recall.word_index import WordIndex
from trimmrog.lessons.ties.tie_table import TieTable
from trimmrog.lessons.write.saving import save
from trimmrog.lessons.write.writer import reject, update
from trimmrog.system import processes

WORDS = [f"{a}{b}{c}o" for a in ("cach", "rout", "pars") for b in "bcdfghjklm" for c in "aeiou"]
TOPICS = {
    "为什么数据库连接总是超时": "数据库连接池的超时设置",
    "ทำไมฐานข้อมูลช้า": "การเชื่อมต่อฐานข้อมูล",
    "Почему падают миграции?": "Миграция базы",
    "fix get_value": "get_value is slow",
    "the celery retries": "Celery must retry",
}


def titles(store, prompt):
    return [x.title for x in shortlist.for_prompt(store, TieTable(store.root), prompt)]


def pull(store, *titles):
    with open(store.index_path, "a") as index:
        for title in titles:
            row = {"id": f"ref_{title}", "title": title, "body": "Text " * 60}
            print(json.dumps(row, ensure_ascii=False), file=index)


@pytest.fixture
def store(repo):
    """A large store whose word index is up to date."""
    store = Store(repo.root)
    save(store, {"type": "pattern", "title": "Seed", "content": "Text"})
    pull(store, *WORDS)
    word_index.prepare(store)
    assert WordIndex(store, ()).is_current
    return store


@pytest.fixture
def detached(monkeypatch):
    lines = []
    monkeypatch.setattr(processes, "detach", lines.append)
    return lines


def test_the_word_index_gives_the_same_best_lessons(repo, store):
    chance = random.Random(1)

    def words(count):
        return " ".join(chance.choices(WORDS[:40], k=count))

    for _ in range(30):
        fields = {"type": "pattern", "title": words(4), "content": words(12), "tags": [words(1)]}
        save(store, fields, unreviewed=chance.random() < 0.3)
    lessons = [lesson for lesson in store.load() if not lesson.unreviewed]
    for prompt in [words(count) for count in (2, 3, 8) * 4]:
        whole = search.related(lessons, search.query_terms(prompt), {}, len(lessons))
        assert titles(store, prompt)[:3] == [x.title for x in whole[:3]]
    assert whole
    assert "words" not in repo.git("status", "--porcelain", "-uall")


def test_a_write_leaves_the_word_index_ready(store, detached):
    saved = save(store, {"type": "pattern", "title": "Heron", "content": "Text"}).lesson
    assert titles(store, "heron") == ["Heron"]
    update(store, saved.id, {"title": "Otter"})
    assert titles(store, "otter") == ["Otter"]
    reject(store, saved.id)
    assert titles(store, "otter") == []
    assert not detached


@pytest.mark.parametrize("state", ["current", "pulled", "missing", "cut short"])
def test_a_prompt_in_any_script_reads_few_lessons(repo, store, detached, monkeypatch, state):
    pull(store, *TOPICS.values())
    file = repo.root / ".pi/reflect/.local" / word_index.FILE_NAME
    if state == "current":
        word_index.prepare(store)
    elif state == "missing":
        file.unlink()
    elif state == "cut short":
        file.write_bytes(file.read_bytes()[:-9])
    counts, lessons = [], store.lessons
    monkeypatch.setattr(store, "lessons", lambda rows: counts.append(len(rows)) or lessons(rows))
    for prompt, title in TOPICS.items():
        assert titles(store, prompt) == [title]
    assert max(counts) <= len(TOPICS)
    assert bool(detached) == (state != "current")


def test_an_outdated_word_index_tells_nothing_that_a_pull_took_away(repo, store, detached):
    index = repo.root / ".pi/reflect/index.jsonl"
    assert titles(store, WORDS[0]) == [WORDS[0]]
    index.write_text(index.read_text().replace(f'"title": "{WORDS[0]}"', '"title": "Walrus"'))
    assert titles(store, WORDS[0]) == []
    assert titles(store, "walrus") == ["Walrus"]


def test_a_prompt_after_a_pull_has_the_word_index_rebuilt(repo, store):
    pull(store, "Walrus")
    assert "Walrus" in Chat(repo).fire("UserPromptSubmit", prompt="walrus")
    eventually(lambda: WordIndex(store, ["walrus"]).postings, repo)


def test_a_store_that_came_with_a_clone_starts_and_writes_nothing(store, detached, tmp_path):
    clone = Store(shutil.copytree(store.root, tmp_path / "clone"))
    assert not WordIndex(clone, ()).ids
    assert titles(clone, WORDS[0]) == [WORDS[0]]
    word_index.prepare(clone)
    assert not WordIndex(clone, ()).ids
    assert not detached


def test_a_word_index_that_cannot_be_written_loses_no_lesson(repo, store, detached):
    (file := repo.root / ".pi/reflect/.local" / word_index.FILE_NAME).unlink()
    file.mkdir()
    save(store, {"type": "pattern", "title": "Walrus", "content": "Text"})
    assert titles(store, "walrus") == ["Walrus"]


def test_a_read_gets_the_lessons_of_its_file_its_old_name_and_its_callees(repo, monkeypatch):
    monkeypatch.setattr(word_index, "MIN_STORE_BYTES", 0)
    store, table = Store(repo.root), TieTable(str(repo.root))
    for name in ("é.py", "old.py", "callee.py", "far.py"):
        save(store, {"type": "pattern", "title": name, "content": "Text", "files": [name]})
    table.places = {"old.py": "é.py", "callee.py": "callee.py", "far.py": "far.py"}
    table.callers = {"callee.py": ["é.py"]}
    found = shortlist.about(store, table, ["é.py"])
    assert {lesson.title for lesson in found} == {"é.py", "old.py", "callee.py"}


ENDPOINT = {"when": "adding a new endpoint or route"}
MODEL = {"when": "adding a column, field or index to a model, or writing a migration"}
TESTS = {"when": "running backend tests, users disappeared"}
ORDER = {"title": "From now on, ask before adding a dependency.", "tags": ["standing-order"]}


@pytest.mark.parametrize("least_bytes", [0, word_index.MIN_STORE_BYTES])
@pytest.mark.parametrize(
    ("fields", "wanted", "unwanted"),
    [
        (ENDPOINT, "add an endpoint for tags", "add a new button"),
        (ENDPOINT, "Create a route for tags", "Add a button. Where is the route?"),
        (MODEL, "add a priority field to Item", "the field is too wide"),
        (TESTS, "run the tests", "fix the test"),
        (TESTS, "all my users are disappearing", "the user wants a dark theme"),
        ({"when": "changing the Stripe config"}, "update stripe", "change the eslint config"),
        ({"when": "changing the documentation"}, "update the docs", "read the log"),
        ({"when": "opening a pull request"}, "open a PR", "open the log"),
        (
            {"title": "Always ask before adding a dependency to requirements.txt"},
            "add httpx as a dependency",
            "add a button",
        ),
        ({"when": "dates, times"}, "show the date", "this takes a long time"),
        (ORDER, "add a dependency on redis", "add a button, but ask first"),
        ({"when": "changing a route or response schema"}, "edit the route", "edit the text"),
        ({"title": "Always lint before you commit"}, "commit this", "always do that"),
        ({"title": "Don't delete old log files"}, "remove the log files", "remove this"),
    ],
)
def test_a_prompt_that_holds_most_of_an_occasion_brings_its_lesson(
    repo, monkeypatch, least_bytes, fields, wanted, unwanted
):
    monkeypatch.setattr(word_index, "MIN_STORE_BYTES", least_bytes)
    store, fields = Store(repo.root), {"type": "pattern", "title": "Heron", **fields}
    save(store, {**fields, "content": "Unread", "type": "process"}, unreviewed=True)
    save(store, {**fields, "content": "Text"})
    assert titles(store, wanted) == [fields["title"]]
    assert titles(store, unwanted) == []


def test_an_earlier_edition_of_the_word_index_serves_until_rebuilt(store, detached, monkeypatch):
    monkeypatch.setattr(word_index, "_EDITION", 0)
    assert WordIndex(store, ()).ids
    assert titles(store, WORDS[0]) == [WORDS[0]]
    assert detached


def test_a_word_of_many_occasions_costs_little_and_loses_none(store):
    rows = [{"id": f"ref_{x}2", "title": "Other", "when": f"{x} route"} for x in WORDS]
    with open(store.index_path, "a") as index:
        index.writelines(json.dumps(row) + "\n" for row in rows)
    save(store, {"type": "pattern", "title": "Heron", "content": "Text", **ENDPOINT})
    assert len(WordIndex(store, (), ["rout"]).occasions) == word_index.MAX_OCCASIONS_OF_WORD
    assert titles(store, "Look.\n" * 50 + "Now add a route") == ["Heron"]
    assert "Other" in titles(store, f"the {WORDS[0]} route")
