import json

import pytest
from markdown_it import MarkdownIt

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
    assert reasons(found) == [("test_sub.py", "calls"), ("test_add.py", "reaches")]


def test_a_removed_symbol_names_its_former_callers(project):
    project.write({"maths.py": MATHS.replace("def sub", "def minus")})
    assert symbols(report(project)) == [("minus", "added"), ("sub", "removed")]
    text = project.run("impact", "--all").stdout
    assert "maths.py: sub → minus (renamed)\n" in text
    assert "  sub was called by test_sub (test_sub.py:4)\n" in text
    assert "risk: high" in text and "[broken]\ntest_sub.py:1: " in text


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
    assert "names no commit" in project.run("impact", "--diff", "main..nope", status=1).stderr
    project.run("impact", "maths.py", "--markdown", status=2)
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
    assert "LIMIT (removed)\n  LIMIT was used by g (v.py:3)" in repo.run("impact", "--all").stdout


BUSY = {f"u{n}.py": "from maths import add\ndef use():\n    add(1, 2)\n" for n in range(25)}


@pytest.mark.parametrize(
    ("path", "before", "after"),
    [
        ("m.py", "def f(a):\n    return g(a, 1)\n", '''# Why.
def f(a,):
    """Does it."""
    return g(
        a, 1  # One.
    )
'''),
        ("M.java", "class M { int f() { return 1; } }\n",
         "/** M. */\nclass M {\n  int f() {\n    // One.\n    return 1;\n  }\n}\n"),
        ("m.rs", "fn f() -> u8 { 1 }\n", "/// F.\nfn f() -> u8 {\n    /* one */ 1\n}\n"),
        ("m.ts", "import {a, b} from './a'\nfunction f() { a('x') }\n",
         'import { a } from "./a";\nfunction f() {\n  a("x");\n}\n'),
        ("m.sql", "CREATE TABLE a (id int);\n", "-- A.\nCREATE TABLE a (id   int);\n"),
    ],
)  # fmt: skip
def test_comments_docstrings_and_formatting_reach_nothing(repo, path, before, after):
    repo.commit({path: before})
    repo.write({path: after})
    found = report(repo)
    assert (symbols(found), found["risk"]) == ([], "low")
    assert found["why"] == "only comments or formatting changed"


def test_a_diff_reaches_only_the_users_of_what_changed(project):
    project.commit(BUSY)
    project.write({"maths.py": MATHS.replace("c - b", "b - c")})
    found = report(project)
    assert (found["risk"], found["direct"], found["transitive"]) == ("low", ["test_sub.py"], 1)
    project.write({"maths.py": MATHS.replace("a + b", "b + a")})
    found = report(project)
    assert (found["risk"], found["why"]) == ("high", "used in 25 other files of the product")
    assert len(project.run("impact").stdout.splitlines()) < 20


def test_a_name_that_is_imported_from_elsewhere_changes_its_users(repo):
    repo.commit({"m.py": "from a import f, g\ndef one(): f()\ndef two(): g()\n"})
    repo.write({"m.py": "from b import f\nfrom a import g\ndef one(): f()\ndef two(): g()\n"})
    assert symbols(report(repo)) == [("one", "modified")]


def test_risk_weighs_a_new_signature_and_a_lack_of_tests(repo):
    repo.commit({"m.py": "def f(a): ...\n", "u.py": "import m\ndef use(): m.f(1)\n"})
    repo.write({"m.py": "def f(a, b=0): ...\n"})
    found = report(repo)
    assert found["risk"] == "medium"
    assert found["why"].endswith("the new signature of f; no known test reaches f")
    assert found["untested"] == [{"name": "f", "file": "m.py", "line": 1}]


def test_two_commits_and_several_files_can_be_named(project):
    project.git("switch", "-qc", "topic")
    project.commit({"maths.py": MATHS.replace("a + b", "b + a")})
    project.git("switch", "-q", "main")
    project.commit({"later.py": "def later():\n    pass\n", "test_later.py": "import later\n"})
    project.write({"maths.py": "", "stray.py": "x = 1\n"})
    assert symbols(report(project, "main...topic")) == [("add", "modified")]
    assert ("later", "removed") in symbols(report(project, "--diff", "main..topic"))
    both = report(project, "maths.py", "later.py")
    assert both["direct"] == ["test_add.py", "test_later.py", "test_sub.py"]


def test_generated_files_take_one_line(repo):
    head = "# Code generated by protoc. DO NOT EDIT.\n"
    repo.commit({f"g{n}.py": head + "def f(): return 1\n" for n in range(2)})
    repo.write({f"g{n}.py": head + "def f(): return 2\n" for n in range(2)})
    assert "[changes]\ngenerated: g0.py, g1.py\n" in repo.run("impact").stdout


def test_history_names_tests_and_files_that_usually_change_too(project):
    for n in range(4):
        same = dict.fromkeys(["test_script.py", "notes.txt"] if n else ["other.txt"], f"# {n}\n")
        project.commit({"maths.py": f"{MATHS}# {n}\n", **same})
    project.write({"maths.py": MATHS.replace("c - b", "b - c")})
    text = project.run("impact").stdout
    assert "test_script.py: changed with maths.py in 3 of 4 commits\n" in text
    assert "[usually-changed-too]\nnotes.txt (with maths.py in 3 of 4 commits)\n" in text
    assert "test_sub.py (test_sub): uses it; is named like sub\n" in text


def test_a_test_is_reached_through_a_fixture_and_through_its_base(repo):
    files = {
        "m.py": "def make(): ...\ndef check(): ...\n",
        "tests/conftest.py": "import pytest, m\n@pytest.fixture\ndef thing(): return m.make()\n",
        "tests/factories.py": "import m\ndef build(): return m.make()\n",
        "tests/base.py": "import m\nclass Base:\n    def test_all(self): m.check()\n",
        "tests/test_one.py": "def test_thing(thing): ...\n",
        "tests/test_two.py": "from tests.base import Base\nclass TestTwo(Base): ...\n",
    }
    repo.commit(files)
    for symbol, test in (("make", "tests/test_one.py"), ("check", "tests/test_two.py")):
        found = [pair for pair in reasons(report(repo, symbol)) if pair[1] != "reaches"]
        assert found == [(test, "calls")]


@pytest.mark.parametrize(
    ("files", "command"),
    [
        ({"a/manage.py": "", "a/b c/test_x.py": ""},
         "(cd a && python manage.py test 'b c.test_x')"),
        ({"manage.py": "", "pytest.ini": "[pytest]", "test_x.py": ""}, "pytest test_x.py"),
        ({"web/package.json": '{"vitest": "1"}', "web/x.test.ts": ""},
         "(cd web && npx vitest run x.test.ts)"),
        ({"go.mod": "module m", "a/x_test.go": "package a"}, "go test ./a"),
        ({"Gemfile": "", "spec/x_spec.rb": ""}, "bundle exec rspec spec/x_spec.rb"),
        ({"pom.xml": "<project/>", "src/test/XTest.java": ""}, "mvn test -Dtest=XTest"),
    ],
)  # fmt: skip
def test_the_tests_come_with_a_command_that_runs_them(repo, files, command):
    repo.write(files)
    assert report(repo)["commands"] == [command]


MENTIONED = {
    "jobs.py": "def send_mail(): ...\ndef run(): ...\n",
    "queue.py": "import jobs\njobs.send_mail()\nenqueue('jobs.send_mail')\n"
    "# Not send_mail.\nsay('run')\n",
    "cron.yml": "task: send_mail\nsend_mail: hunter2\nother: resend_mail\n",
    "README.md": "Call `send_mail`, or run it.\n",
    ".env": "send_mail=secret\n",
}


def test_mentions_are_ranked_and_show_no_secret(repo):
    repo.commit(MENTIONED)
    assert repo.run("callers", "send_mail").stdout.partition("[mentions]\n")[2].splitlines() == [
        "queue.py:3 [string]  enqueue('jobs.send_mail')",
        "cron.yml:1 [config]  task: send_mail",
        "cron.yml:2 [config]  send_mail: …",
        "README.md:1 [doc]  Call `send_mail`, or run it.",
        "queue.py:4 [comment]  # Not send_mail.",
    ]
    assert "But it is public, so other projects may use it, and its name has 1 mention" in (
        repo.run("impact", "jobs.run").stdout
    )


def test_a_rename_lists_what_still_mentions_the_old_name(repo):
    repo.commit(MENTIONED)
    repo.write(
        {name: MENTIONED[name].replace("send_mail()", "post()") for name in ("jobs.py", "queue.py")}
    )
    assert [each["file"] for each in report(repo)["mentions"]][:2] == ["queue.py", "cron.yml"]


def test_markdown_sums_up_a_pull_request_and_keeps_names_text(repo):
    odd = "<b>*x*`.py"
    repo.commit({"m.py": "def f(a): ...\n", odd: "import m\ndef use(): m.f(1)\n", **PROJECT})
    repo.write({"m.py": "def f(a, b): ...\n", "maths.py": MATHS.replace("c - b", "b - c")})
    text = repo.run("impact", "--markdown").stdout
    assert [line for line in text.splitlines() if line.startswith(("#", "*"))] == [
        "**Risk: high.** 2 files changed; uses of f are left broken.",
        "### Structure",
        "### Uses left broken",
        "### Changed code with no known test",
        "### Tests to run",
    ]
    html = MarkdownIt().render(text)
    assert "<code>&lt;b&gt;*x*`.py:2</code>" in html and "<b>" not in html


def test_each_implementation_is_tested_through_its_interface(repo):
    stores = "".join(f"class {name}(Store):\n    def save(self): return 1\n" for name in "AB")
    source = f"class Store:\n    def save(self): ...\n{stores}def use(store: Store): store.save()\n"
    repo.commit({"m.py": source, "test_m.py": "import m\ndef test_use(): m.use(None)\n"})
    repo.write({"m.py": source.replace("return 1", "return 2")})
    assert report(repo)["untested"] == []


def test_a_test_that_requests_a_route_that_is_gone_comes_first(repo):
    app = "from flask import Flask\napp = Flask('a')\n@app.get('/old')\ndef page(): ...\n"
    test = "from app import app\ndef test_it():\n    app.test_client().get('/old')\n"
    repo.commit({"app.py": app, "test_zed.py": test, "test_app.py": "import app\n"})
    repo.write({"app.py": app.replace("/old", "/new")})
    assert reasons(report(repo))[0] == ("test_zed.py", "broken")


def test_a_member_of_what_a_library_gave_is_a_mention(repo):
    repo.commit({"m.py": "import lib\nclass A:\n    def lock_up(self): ...\nlib.get().lock_up()\n"})
    assert [(m["line"], m["kind"]) for m in report(repo, "lock_up")["mentions"]] == [(4, "code")]


def test_a_diff_that_renames_an_entry_is_never_low(repo):
    app = "from flask import Flask\napp = Flask(__name__)\n@app.get('/a')\ndef a(): ...\n"
    repo.commit({"app.py": app, "test_app.py": "from app import a\ndef test_a():\n    a()\n"})
    repo.write({"app.py": app.replace("/a", "/b")})
    found = report(repo)
    assert found["risk"] == "medium" and "it removes or renames GET /a" in found["why"]
    assert found["removed_entries"] == [{"name": "GET /a", "file": "app.py", "line": 3}]
    assert "[removed-entries]\nGET /a (app.py:3)\n" in repo.run("impact").stdout
    assert repo.run("impact", "--markdown").stdout.startswith("**Risk: medium.**")


def test_a_moved_file_is_more_than_formatting(repo):
    route = 'import { NextResponse } from "next/server";\nexport function GET() {}\n'
    repo.commit({"app/old/route.ts": route, "next.config.js": "", "lone.ts": "export let a = 1;\n"})
    repo.git("mv", "lone.ts", "moved.ts")
    assert report(repo)["why"] == "used in no other file of the product"
    repo.git("mv", "app/old", "app/new")
    found = report(repo)
    assert found["risk"] == "medium" and found["why"].endswith("it removes or renames GET /old")
