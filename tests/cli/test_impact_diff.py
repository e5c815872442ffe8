import json

import pytest

MATHS = "def add(a, b):\n    return a + b\n\n\ndef sub(a, b):\n    c = a\n    return c - b\n"
PROJECT = {
    "maths.py": MATHS,
    "test_add.py": "from maths import add\n\ndef test_add():\n    add(1, 2)\n",
    "test_sub.py": "from maths import sub\n\ndef test_sub():\n    sub(1, 2)\n",
}


@pytest.fixture
def project(repo):
    repo.commit(PROJECT)
    return repo


def report(repo, *args):
    return json.loads(repo.run("impact", *args, "--json").stdout)


def symbols(found):
    return [(s["name"], s["status"]) for change in found["changes"] for s in change["symbols"]]


def reasons(found):
    return [(test["file"], test["reason"]) for test in found["tests"]]


def test_no_change(project):
    assert project.run("impact").stdout == "Nothing has changed since HEAD.\n"


@pytest.mark.parametrize(
    "edited",
    [
        MATHS.replace("c - b", "b - c"),
        MATHS.replace("    c = a\n", ""),
        MATHS.replace("    c = a\n", "    c = a\n    c += 1\n"),
        "\ufeff\n\n" + MATHS.replace("c - b", "b - c").replace("\n", "\r\n"),
    ],
)
def test_the_tests_that_call_a_changed_symbol_come_first(project, edited):
    project.write({"maths.py": edited.encode()})
    found = report(project)
    assert symbols(found) == [("sub", "modified")]
    assert reasons(found) == [("test_sub.py", "calls"), ("test_add.py", "nearest")]


def test_a_removed_symbol_names_its_former_callers(project):
    project.write({"maths.py": MATHS.replace("def sub", "def minus")})
    assert symbols(report(project)) == [("minus", "added"), ("sub", "removed")]
    assert "    was called by test_sub (test_sub.py:4)" in project.run("impact").stdout


@pytest.mark.parametrize(("command", "status"), [("rm", "deleted"), ("mv", "renamed")])
def test_a_file_that_is_gone_still_reaches_its_dependents(project, command, status):
    project.git(command, "maths.py", *(["new name.py"] if command == "mv" else []))
    found = report(project)
    assert [change["status"] for change in found["changes"]] == [status]
    assert found["direct"] == [path for path, _ in reasons(found)] == ["test_add.py", "test_sub.py"]


def test_untracked_and_unmapped_files_are_listed(project):
    project.write({"test_new.py": "def test_new():\n    pass\n", "data.json": "{}"})
    found = report(project)
    assert symbols(found) == [("test_new", "added")]
    assert reasons(found) == [("test_new.py", "changed")]
    assert found["unmapped"] == [{"file": "data.json", "status": "added", "old_file": None}]


def test_three_dots_leave_out_what_the_other_branch_did(project):
    project.git("branch", "topic")
    project.commit({"later.py": "def later():\n    pass\n"})
    project.git("switch", "-q", "topic")
    project.commit({"maths.py": MATHS.replace("a + b", "b + a")})
    assert symbols(report(project, "--diff", "main...")) == [("add", "modified")]
    assert ("later", "removed") in symbols(report(project, "--diff", "main"))


def test_before_the_first_commit_all_is_new(repo):
    repo.write({"maths.py": MATHS})
    assert symbols(report(repo)) == [("add", "added"), ("sub", "added")]


def test_bad_revisions_are_refused(project):
    assert "names no commit" in project.run("impact", "--diff=nope", status=1).stderr
    assert "No such option" in project.run("impact", "--diff=--output=x", status=2).stderr
    assert "is a range" in project.run("impact", "--diff", "main..HEAD", status=1).stderr
    project.run("impact", "maths.py", "--diff", "HEAD", status=2)


def test_a_field_and_a_constant_reach_those_who_use_them(repo):
    files = {
        "m.py": "LIMIT = 5\nUNUSED = 1\nclass Order:\n    total = 0\n",
        "u.py": "import m\ndef f(order: m.Order):\n    return order.total\n",
        "v.py": "import m\ndef g():\n    return m.LIMIT\n",
    }
    repo.commit(files)
    for symbol, direct in (("Order.total", ["u.py"]), ("LIMIT", ["v.py"]), ("UNUSED", [])):
        assert json.loads(repo.run("impact", symbol, "--json").stdout)["direct"] == direct
    repo.write({"m.py": files["m.py"].replace("LIMIT = 5\n", "")})
    assert "LIMIT (removed, line 1)\n    was used by g (v.py:3)" in repo.run("impact").stdout
