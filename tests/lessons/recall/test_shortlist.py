import random

from trimmrog.lessons.read.store import Store
from trimmrog.lessons.recall import shortlist
from trimmrog.lessons.recall.search import related
from trimmrog.lessons.recall.words import Terms
from trimmrog.lessons.ties.tie_table import TieTable
from trimmrog.lessons.write.saving import save
from trimmrog.lessons.write.writer import reject, update

WORDS = [f"{a}{b}ing" for a in ("cach", "rout", "pars", "lock") for b in "bcdfghjklm"]


def test_the_word_index_gives_the_same_best_lessons_and_follows_changes(repo, monkeypatch):
    monkeypatch.setattr(shortlist, "MIN_INDEX_BYTES", 0)
    chance, store = random.Random(1), Store(repo.root)

    def words(count):
        return " ".join(chance.choices(WORDS, k=count))

    def best(lessons, terms):
        return [lesson.id for lesson in related(lessons, terms)[:3]]

    for _ in range(2):
        for _ in range(30):
            fields = {
                "type": "pattern",
                "title": words(4),
                "content": words(12),
                "tags": [words(1)],
            }
            save(store, fields, unreviewed=chance.random() < 0.3)
        for terms in [Terms(words(count)) for count in (1, 2, 3, 8) * 3]:
            found = shortlist.candidates(store, terms)
            assert len(found) <= shortlist.SHORTLIST_LESSONS
            assert best(found, terms) == best(store.load(), terms) != []
    assert "words" not in repo.git("status", "--porcelain", "-uall")


def test_a_write_leaves_the_word_index_ready_and_a_prompt_mends_it_after_a_pull(repo, monkeypatch):
    monkeypatch.setattr(shortlist, "MIN_INDEX_BYTES", 0)
    store = Store(repo.root)

    def shortlisted(word):
        """Reading the whole store would give the other lessons too."""
        return [lesson.title for lesson in shortlist.candidates(store, Terms(word))]

    save(store, {"type": "pattern", "title": "Walrus", "content": "Text"})
    saved = save(store, {"type": "pattern", "title": "Heron", "content": "Text"}).lesson
    assert shortlisted("heron") == ["Heron"]
    update(store, saved.id, {"title": "Otter"})
    assert shortlisted("otter") == ["Otter"]
    reject(store, saved.id)
    assert shortlisted("otter") == []
    with open(store.index_path, "a") as index:
        index.write('{"id": "pulled", "title": "Badger"}\n')
    assert shortlisted("badger") == ["Walrus", "Badger"]
    assert shortlisted("badger") == ["Badger"]


def test_a_word_index_that_cannot_be_written_loses_no_lesson(repo, monkeypatch):
    monkeypatch.setattr(shortlist, "MIN_INDEX_BYTES", 0)
    (repo.root / ".pi/reflect/.local" / shortlist.FILE_NAME).mkdir(parents=True)
    store = Store(repo.root)
    save(store, {"type": "pattern", "title": "Walrus", "content": "Text"})
    assert [lesson.title for lesson in shortlist.candidates(store, Terms("walrus"))] == ["Walrus"]


def test_a_read_gets_the_lessons_of_its_file_its_old_name_and_its_callees(repo, monkeypatch):
    monkeypatch.setattr(shortlist, "MIN_INDEX_BYTES", 0)
    store, table = Store(repo.root), TieTable(str(repo.root))
    for name in ("é.py", "old.py", "callee.py", "far.py"):
        save(store, {"type": "pattern", "title": name, "content": "Text", "files": [name]})
    table.places = {"old.py": "é.py", "callee.py": "callee.py", "far.py": "far.py"}
    table.callers = {"callee.py": ["é.py"]}
    found = shortlist.about(store, table, ["é.py"])
    assert {lesson.title for lesson in found} == {"é.py", "old.py", "callee.py"}
