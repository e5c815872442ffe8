"""A shard in which only line numbers change is not worked out again, and still comes out right."""

import pytest

from trimmrog.graph.index import Index
from trimmrog.repo.settings import Settings
from trimmrog.repo.sources import WorkTree
from trimmrog.repo.state import state_folder
from trimmrog.shards import render
from trimmrog.shards.writer import refresh_shards

HEAD = "# The shop.\nfrom base import Base, log\n"
FIRST = "def first(b: Base):\n    log()\n    b.run()\n"
SECOND = "def second():\n    log()\n    log()\n"
BUSY = HEAD + FIRST + SECOND
OTHERS = {
    "base.py": "def log(): pass\nclass Base:\n    def run(self): pass\n",
    "heir.py": "from base import Base\nclass Heir(Base):\n    def run(self): pass\n",
    "user.py": "from busy import first, second\ndef use():\n    first(None)\n    second()\n",
}


@pytest.fixture
def save(repo, monkeypatch):
    """Saves `busy.py`, checks every shard, and tells which others were made anew."""
    made, texts = set(), render.texts
    for path, text in {**OTHERS, "busy.py": BUSY}.items():
        (repo.root / path).write_text(text)

    def counted(graph, path, *args, **options):
        made.add(path)
        return texts(graph, path, *args, **options)

    def refresh(text, unshown=None):
        made.clear()
        with index.locked():
            if unshown:
                (repo.root / "busy.py").write_text(unshown)
                index.update(WorkTree(repo.root))
            (repo.root / "busy.py").write_text(text)
            refresh_shards(repo.root, index, Settings())
            for path in index.graph.files:
                shard = (repo.root / f"{path}.calls").read_text()
                assert shard == texts(index.graph, path)["calls"]
        return made - {"busy.py"}

    monkeypatch.setattr(render, "texts", counted)
    with Index(state_folder(repo.root)) as index:
        refresh(BUSY)
        yield refresh


def test_lines_at_the_top_only_renumber(save, repo):
    assert save("\n" * 10 + BUSY) == set()
    assert (
        "Heir.run ← first (busy.py:15) [via Base.run]" in (repo.root / "heir.py.calls").read_text()
    )
    assert save(BUSY) == set()


def test_a_new_call_makes_only_the_shard_of_its_target_anew(save):
    assert save(BUSY.replace("    b.run()", "    log()\n    b.run()")) == {"base.py"}


@pytest.mark.parametrize(
    "text",
    [
        HEAD + SECOND + FIRST,
        BUSY.replace("log()\n    log()", "log(); log()").replace("# The", "\n# The"),
        BUSY.replace("log()\n    b.run()", "log(); b.run()"),
    ],
    ids=["swapped", "joined calls", "joined lines"],
)
def test_lines_that_lose_their_order_are_not_renumbered(save, text):
    assert "base.py" in save(text)
    save(BUSY)


def test_a_move_that_no_shard_has_seen_is_not_lost(save):
    assert save("\n\n\n" + BUSY, unshown="\n" + BUSY) == set(OTHERS)


def test_a_shard_that_was_edited_is_made_anew(save, repo):
    with (repo.root / "user.py.calls").open("a") as shard:
        shard.write("mine\n")
    assert save("\n" + BUSY) == {"user.py"}


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("f → g (a.py:3) [via B.g] [+2]\n", "f → g (a.py:4) [via B.g] [+2]\n"),
        ("f → g (b/a.py:3)\n", "f → g (b/a.py:3)\n"),
        ("[callees]\n[entries]\nf ← job (a.py:3)\n", "[callees]\n[entries]\nf ← job (a.py:3)\n"),
        ('f ← "fails (a.py:3)" (a.py:3)\n', None),
        ("f → <module> (a.py:1)\n", None),
        ("f → g (a.py:9)\n", None),
    ],
)
def test_only_the_place_of_an_edge_is_renumbered(text, expected):
    assert render.renumbered(text, {"a.py": {1: 2, 3: 4}}) == expected


@pytest.mark.parametrize(
    ("text", "resolved"),
    [
        ("\n# More.\n" + BUSY.replace("    b.run()", "\n    b.run()"), []),
        (BUSY.replace("log()\n    b.run()", "log(); b.run()"), ["busy.py"]),
        (BUSY.replace("b.run()", "b.walk()"), ["busy.py"]),
    ],
    ids=["comments", "joined lines", "another call"],
)
def test_a_file_whose_lines_have_only_moved_is_not_resolved(save, repo, text, resolved):
    (repo.root / "busy.py").write_text(text)
    with Index(state_folder(repo.root)) as index, index.locked():
        assert index.update(WorkTree(repo.root)).resolved == resolved
        assert not index.graph.outline("busy.py").partial
