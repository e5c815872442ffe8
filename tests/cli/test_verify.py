"""`trimmrog verify`."""

import json

from trimmrog.graph.index import graph_at
from trimmrog.graph.index.parsing import Parse
from trimmrog.graph.verify import verify
from trimmrog.repo.settings import Settings
from verify_support import report

FILES = {"m.py": "def f(a): ...\n", "u.py": "from m import f\nf(1)\n"}
NEEDS_MORE = {"m.py": "def f(a, b): ...\n"}


def test_text_json_and_exit_status(repo):
    base = repo.commit(FILES)
    assert repo.run("verify").stdout == f"No broken use found since {base[:12]}.\n"
    repo.write(NEEDS_MORE)
    assert repo.run("verify", status=1).stdout == (
        f"1 line broken since {base[:12]}\n[broken]\nu.py:2: f (m.py) needs b\n"
    )
    broken = {"file": "u.py", "line": 2, "kind": "call", "symbol": "f", "causes": ["m.py"]}
    broken |= {"reason": "f (m.py) needs b", "doubt": "", "signature": "def f(a, b)"}
    assert json.loads(repo.run("verify", "--json", status=1).stdout) == {
        "version": 1,
        "base": base,
        "broken": [broken],
        "notes": [],
        "unread": [],
    }


def test_a_revision_takes_in_what_was_committed(repo):
    repo.commit(FILES)
    repo.git("switch", "-qc", "topic")
    repo.commit(NEEDS_MORE)
    repo.run("verify")
    assert "u.py:2" in repo.run("verify", "--diff", "main...", status=1).stdout
    assert "names no commit" in repo.run("verify", "--diff", "nothing", status=1).stderr


def test_notes_and_a_repository_with_no_commit_pass(repo):
    repo.write(FILES)
    assert "no commit to compare with" in repo.run("verify").stdout
    repo.commit()
    repo.write({"m.py": "def f(:\n"})
    assert "[notes]\nm.py:1: m.py does not parse" in repo.run("verify").stdout


def test_a_commit_can_be_the_source(repo):
    base, commit = repo.commit(FILES), repo.commit(NEEDS_MORE)
    repo.commit(FILES)
    with graph_at(repo.root, (), commit) as (source, graph):
        broken, *_ = verify(repo.root, Settings(), source, graph, base)
    assert [each.told for each in broken] == ["u.py:2: f (m.py) needs b"]


def test_line_endings_and_a_mark_change_nothing(repo):
    repo.commit(FILES)
    saved = {path: b"\xef\xbb\xbf" + text.encode() for path, text in (FILES | NEEDS_MORE).items()}
    repo.write({path: data.replace(b"\n", b"\r\n") for path, data in saved.items()})
    assert [each.told for each in report(repo).broken] == ["u.py:2: f (m.py) needs b"]


def test_only_the_files_that_differ_are_read_of_the_base(repo, monkeypatch):
    repo.commit(FILES | {f"other{number}.py": f"x = {number}" for number in range(5)})
    repo.write(NEEDS_MORE)
    repo.run("analyze")
    parsed, parse = [], Parse.__call__
    monkeypatch.setattr(
        Parse, "__call__", lambda own, item: parsed.append(item[0]) or parse(own, item)
    )
    assert report(repo).broken
    assert parsed == ["m.py"]


def test_a_shallow_clone_is_told_to_fetch_the_commit_that_it_lacks(repo, tmp_path):
    repo.commit(FILES)
    repo.commit(NEEDS_MORE)
    repo.git("clone", "--depth=1", repo.root.as_uri(), str(tmp_path / "shallow"))
    arguments = "verify", "--diff", "HEAD~1", "--repo", str(tmp_path / "shallow")
    assert "git fetch --unshallow" in repo.run(*arguments, status=1).stderr
    assert "--unshallow" not in repo.run("verify", "--diff", "HEAD~9", status=1).stderr
    repo.git("branch", "old", "HEAD~1")
    repo.git("-C", str(tmp_path / "shallow"), "fetch", "--depth=1", "origin", "old:old")
    for command in (("verify", "--diff", "old..."), ("changes", "old...HEAD")):
        said = repo.run(*command, *arguments[-2:], status=1).stderr
        assert "share no history" in said and "git fetch --unshallow" in said
