import json

import pytest

from support import Repo

USER = "from lib.base import helper\n\ndef use():\n    x = 1\n    helper(x)\n"
PROJECT = {
    "lib/base.py": """
        class Root:
            def route(self): ...
        class Base(Root):
            def route(self): ...
        class Other:
            def route(self): ...
        def helper(x): ...
    """,
    "lib/app.py": """
        from lib.base import Base, Other
        class Middle(Base): ...
        class App(Middle): ...
        class Both(Base, Other): ...
        App().route()
    """,
    "use.py": USER,
    "old/gone.py": "def gone(): ...\n",
}


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    repo = Repo(tmp_path_factory.mktemp("guidance") / "project")
    repo.commit(PROJECT)
    repo.write({"old/gone.py": None, "use.py.calls": "A shard.\n"})
    return repo


@pytest.mark.parametrize(
    ("command", "advice"),
    [
        ("callers app.py", "`trimmrog show app.py`"),
        ("impact .", "is a folder"),
        ("impact lib", "such as:\n  lib/app.py"),
        ("impact old/gone.py", "deleted or moved. Run `trimmrog impact` alone"),
        ("show use.py.calls", "Name its source:\n  use.py"),
        ("show lib/app.deps.py", "Name its source:\n  lib/app.py"),
        ("export out.jsonl", "trimmrog export > "),
        ("callers Both.route", "lib/base.py:Base.route\n  lib/base.py:Other.route"),
    ],
)
def test_a_refusal_gives_the_next_step(project, command, advice):
    assert advice in project.run(*command.split(), status=1).stderr


@pytest.mark.parametrize("command", ["export", "analyze"])
def test_help_says_that_path_is_no_filter(project, command):
    assert "not a filter" in project.run(command, "--help").stdout


def test_an_inherited_method_is_the_nearest_bases(project):
    found = project.run("callers", "App.route").stdout
    assert "Base.route (lib/base.py:4), which App inherits" in found
    assert "← <module> (lib/app.py:5)" in found


def test_a_bare_diff_is_since_head(project):
    assert project.run("impact", "--diff").stdout == project.run("impact").stdout
    assert json.loads(project.run("impact", "--diff", "--json").stdout)["changes"]


@pytest.mark.parametrize(
    ("user", "place"),
    [
        ("# Moved.\n\n" + USER, "(use.py:7)\n"),
        (USER.replace("helper(x)", "y = 2\n    helper(y)"), "(use.py:6)\n"),
        (USER.replace("helper(x)", "pass"), "(use.py:3) [the call was edited or removed]"),
    ],
)
def test_a_former_call_is_given_where_it_stands_now(repo, user, place):
    repo.commit(PROJECT)
    repo.write({"lib/base.py": "", "use.py": user})
    assert f"was called by use {place}" in repo.run("impact", "--all").stdout


def test_files_that_parsed_in_part_are_named(repo):
    repo.commit({"a.py": "def one(): ...\n", "vendor/v.py": "def two(): ...\n"})
    broken = {f"b{n}.py": "def (:\n" for n in range(6)}
    repo.write({"a.py": "x = ((\n", **broken})
    named = "7 files parsed only in part: a.py, b0.py, b1.py, b2.py, b3.py and 2 more."
    assert named in repo.run("analyze").stdout
    assert json.loads(repo.run("analyze", "--json").stdout)["partial"] == ["a.py", *broken]
    refusal = repo.run("callers", "two", status=1).stderr
    assert named in refusal
    assert "1 file excluded or skipped: vendor/v.py" in refusal
    assert "one (removed or only unreadable)" in repo.run("impact").stdout


def test_config_says_what_is_left_to_do(repo):
    repo.commit()
    assert "trimmrog analyze" in repo.run("config", "layout", "mirror").stdout
    assert "trimmrog analyze" in repo.run("config", "exclude", "docs/").stdout
    assert "no local branch nope" in repo.run("config", "branch", "nope").stderr
    assert not repo.run("config", "branch", "main").stderr
