"""Code that was not read is never taken for code that is not there."""

import json
import subprocess
import sys
from contextlib import contextmanager

import pytest

from fault_support import contents, obey_modes, refused, run, works
from hook_support import PROJECT, Chat
from trimmrog.graph.index import opened

CALLER = "from src.auth import login\n\n\ndef hidden():\n    login('c')\n"


@contextmanager
def mode(bits, *paths):
    before = [path.stat().st_mode for path in paths]
    for path in paths:
        path.chmod(bits)
    try:
        yield
    finally:
        for path, old in zip(paths, before, strict=True):
            path.chmod(old)


def read_only(root):
    return mode(0o555, root, *root.rglob("*"))


@pytest.mark.parametrize("shut", ["closed", "closed/use.py"])
def test_what_cannot_be_read_is_named_wherever_it_could_matter(repo, shut):
    repo.commit({**PROJECT, "closed/use.py": CALLER, "main.go": "package main\nfunc main() {}\n"})
    repo.run("analyze")
    whole = repo.read("src/auth.py.calls")
    note = "note: uses in 1 unreadable file are not seen: closed/use.py"
    with mode(0, repo.root / shut):

        def ask(*command):
            return run(repo.root, *command, before=obey_modes)

        for command in (("callers", "login"), ("impact", "login"), ("show", "src/auth.py")):
            assert note in ask(*command).stdout
            unread = json.loads(ask(*command, "--json").stdout)["unread"]
            assert unread == [{"file": "closed/use.py", "reason": "unreadable"}]
        assert note in ask("export").stderr
        assert "unreadable" not in ask("show", "main.go").stdout
        assert "it is unreadable" in ask("show", "closed/use.py").stderr
        assert "unreadable: closed/use.py" in ask("analyze").stdout
        assert "note:" in repo.read("src/auth.py.calls")
        assert "closed/use.py" in ask("doctor").stdout
    repo.run("analyze")
    assert repo.read("src/auth.py.calls") == whole


def test_a_file_that_cannot_be_read_is_no_deletion_in_a_diff(repo):
    repo.commit({**PROJECT, "closed/use.py": CALLER})
    with mode(0, repo.root / "closed"):
        report = json.loads(works(repo.root, "impact", "--json", before=obey_modes))
    assert report["changes"] == report["unmapped"] == []
    assert report["unread"] == [{"file": "closed/use.py", "reason": "unreadable"}]


def test_the_symbols_of_a_file_that_is_no_longer_read_are_not_removed(repo):
    repo.commit(PROJECT)
    repo.commit({"src/auth.py": PROJECT["src/auth.py"].encode("utf-16")})
    report = json.loads(repo.run("changes", "HEAD~1", "--json").stdout)
    assert (report["symbols"], report["unparsed"]) == ([], ["src/auth.py"])


def test_uninstall_names_the_shards_that_it_cannot_reach_and_keeps_them_hidden(repo):
    repo.commit({**PROJECT, "closed/use.py": CALLER})
    repo.run("analyze")
    with mode(0, repo.root / "closed"):
        assert "closed/use.py.calls" in refused(repo.root, "uninstall", before=obey_modes)
    assert not repo.git("status", "--porcelain")
    repo.run("uninstall")
    assert not (repo.root / "closed/use.py.calls").exists()


def test_source_of_a_kind_that_is_not_read_is_named_for_the_code_that_it_may_call(repo):
    java = "class Store { void save() {} }\n"
    repo.commit({**PROJECT, "Store.java": java, "Use.scala": "object Use\n", "notes.txt": "x\n"})
    assert "unsupported: Use.scala\n" in repo.run("analyze").stdout
    assert "1 unsupported file are not seen: Use.scala" in repo.run("callers", "save").stdout
    note = "note: some files that may use this one were not read"
    assert note in repo.read("Store.java.impact")
    assert note in Chat(repo).read("Store.java")
    assert note not in repo.read("src/auth.py.impact")
    assert "Use.scala" not in repo.run("callers", "login").stdout
    assert "not source code of a supported language" in refused(repo.root, "show", "Use.scala")


@pytest.mark.parametrize("was_mapped", [False, True])
def test_a_read_only_checkout_answers_questions_and_explains_the_rest(repo, was_mapped):
    repo.commit(PROJECT)
    if was_mapped:
        repo.run("analyze")
    repo.write({"src/auth.py": PROJECT["src/auth.py"] + "\n\ndef again():\n    login('d')\n"})
    before = contents(repo.root)
    with read_only(repo.root):
        assert "← again" in works(repo.root, "callers", "login", before=obey_modes)
        assert "again" in works(repo.root, "impact", before=obey_modes)
        for command in ("analyze", "init"):
            assert "is read-only for you" in refused(repo.root, command, before=obey_modes)
    assert contents(repo.root) == before


@pytest.mark.parametrize("encoding", ["latin-1", "cp1252", "shift_jis"])
def test_a_python_file_is_read_in_the_encoding_that_it_declares(repo, encoding):
    name = "表示" if encoding == "shift_jis" else "größe"
    declared = f"#!/usr/bin/python\r\n# -*- coding: {encoding} -*-\r\ndef {name}(): ...\r\n"
    repo.commit({"a.py": declared.encode(encoding), "b.py": f"from a import {name}\n{name}()\n"})
    assert "← <module> (b.py:2)" in repo.run("callers", name).stdout


def test_a_question_says_that_it_waits_for_the_lock(repo):
    repo.commit(PROJECT)
    command = [sys.executable, "-m", "trimmrog", "callers", "login"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with opened(repo.root):
        question = subprocess.Popen(command, cwd=repo.root, **pipes)
        said = question.stderr.readline()
    answer, _ = question.communicate()
    assert said.startswith("Waiting for another trimmrog process")
    assert "← main" in answer
