from contextlib import closing

from trimmrog.shards.brief_store import BriefStore
from trimmrog.shards.briefs import MAX_BRIEF_CHARS


def briefs(repo):
    repo.run("analyze")
    with closing(BriefStore(str(repo.root))) as store:
        return {path: store.brief(path).text for path in store.users()}


def test_the_most_used_symbols_come_first_and_the_rest_are_counted(repo):
    names = [f"step_{'long' * 20}_{number}" for number in range(12)]
    files = {"lib.py": "".join(f"def {name}(): ...\n" for name in names)}
    for number in range(12):
        calls = "".join(f"lib.{name}()\n" for name in names[number:])
        files[f"user_{number:02}.py"] = f"import lib\n{calls}"
    repo.commit(files)
    text = briefs(repo)["lib.py"]
    lines = text.split("\n")
    assert lines[0] == "risk: medium  direct: 12  transitive: 12"
    assert lines[2] == (
        f"  {names[11]} ← <module> (user_00.py:13), <module> (user_01.py:12), and 10 more"
    )
    assert lines[-3] == "  … and 6 more symbols"
    assert len(text) <= MAX_BRIEF_CHARS


def test_updated_briefs_equal_those_of_a_cold_build(repo):
    repo.commit({"a.py": "def f(): ...\n", "b.py": "import a\na.f()\n", "c.py": "import b\n"})
    first = briefs(repo)
    repo.write({"b.py": "import a\n\n\na.f()\n", "c.py": None, "test_a.py": "import a\n"})
    updated = briefs(repo)
    (repo.root / ".trimmrog" / "briefs.db").unlink()
    assert first != updated == briefs(repo)
    assert "f ← <module> (b.py:4)" in updated["a.py"]
