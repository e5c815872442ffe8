"""Planning the wiki and writing it page by page, with the stand-in for pi."""

import json

import pytest

from library_support import PAY, REFUND, TRUE, page
from trimmrog.graph.index import graph_at
from trimmrog.knowledge.markdown import outline
from trimmrog.knowledge.markdown.outline import OUTLINE
from trimmrog.knowledge.site.book import read_book
from trimmrog.librarian.material import Material
from trimmrog.librarian.questions import Questions
from trimmrog.repo.settings import load_settings

NAMES = ("zero", "one", "two", "three", "four", "five", "six")
PLAN = "\n".join(outline.section(n, n, f"Why {n}?", ["charge"], "planned") for n in NAMES)
PAGES = {f"wiki/{name}.md": TRUE.replace("A page", name) for name in NAMES}
BOOK = {"write": {OUTLINE: PLAN}, "pages": {"write": PAGES}}


def states(library):
    return [item.state for item in outline.read((library.path / OUTLINE).read_bytes())]


def test_without_asking_only_the_first_pages_are_written(library, repo):
    row = library.reflect(BOOK)
    assert (row.stop, row.tokens, states(library)) == (
        "done",
        200,
        ["written"] * 3 + ["planned"] * 4,
    )
    assert library.reflect(BOOK) is None
    assert "3 of 7 pages written; 200 tokens and $0.50" in repo.run("tail", "--once").stdout

    report = json.loads(repo.run("reflect", "now", "--json").stdout)
    assert (report["outline"], report["retry_at"]) == (
        {"pages": 7, "written": 7, "waiting": []},
        None,
    )
    assert json.loads(repo.run("reflect", "now", "--json").stdout)["stop"] == "idle"
    front = (library.path / "wiki/index.md").read_text()
    assert front.partition("\n## ")[2].startswith("Written pages\n\n- [zero](./zero/)\n- [one]")
    navigation = read_book(repo.root, load_settings(repo.root)).navigation
    assert list(navigation) == ["", "Pages", "Reference", "Components"]
    assert tuple(entry.page for entry in navigation["Pages"]) == NAMES
    library.assert_sound()


def test_with_the_setting_cycles_go_on_within_the_caps_until_it_is_done(library, repo, monkeypatch):
    monkeypatch.setenv("TRIMMROG_CONTINUE_OUTLINE", "true")
    monkeypatch.setenv("TRIMMROG_CYCLE_DOLLARS", "0.6")
    library.plan(BOOK)
    reports = [json.loads(repo.run("reflect", "--automatic", "--json").stdout) for _ in range(3)]
    assert [(r["ran"], bool(r["retry_at"])) for r in reports] == [
        (True, True),
        (True, False),
        (False, False),
    ]
    assert (library.stops(), states(library)) == (["done", "done"], ["written"] * 7)
    repo.commit({"shop/pay.py": "# Money.\n" + PAY})
    assert library.reflect(BOOK).stop == "idle"


def test_the_hourly_cap_ends_a_cycle_between_conversations(library, monkeypatch):
    monkeypatch.setenv("TRIMMROG_CONTINUE_OUTLINE", "true")
    monkeypatch.setenv("TRIMMROG_HOURLY_DOLLARS", "0.3")
    assert (library.reflect(BOOK).cost, library.reflect(BOOK).stop) == (0.5, "skipped")


def test_a_page_that_does_not_come_is_not_asked_for_again(library, monkeypatch):
    monkeypatch.setenv("TRIMMROG_CONTINUE_OUTLINE", "true")
    pages = {"wiki/zero.md": TRUE, "wiki/one.md": page("Trust me.")}
    row = library.reflect({**BOOK, "pages": {"write": pages}}, {})
    assert "wiki/one.md:1: citation: It cites no code" in row.detail
    assert states(library)[:4] == ["written", "failed", "failed", "planned"]
    assert library.reflect({}).flags == ("stuck",)


def test_an_outline_that_a_person_is_editing_is_followed_only_when_asked(
    library, repo, monkeypatch
):
    library.reflect(BOOK)
    monkeypatch.setenv("TRIMMROG_CONTINUE_OUTLINE", "true")
    mine = (library.path / OUTLINE).read_text() + "Mine.\n"
    (library.path / OUTLINE).write_text(mine)
    assert library.reflect(BOOK) is None
    repo.run("reflect", "now")
    assert "wiki/six.md" in library.tracked() and (library.path / OUTLINE).read_text() == mine


def test_a_faulty_outline_goes_back_to_the_agent(library):
    row = library.reflect({"write": {OUTLINE: "## Flows\n- page: index\n"}})
    assert (row.stop, "The page index is generated" in row.detail) == ("rejected", True)


def test_closing_lines_do_not_land_in_a_page(library):
    row = library.reflect({"write": {"wiki/a.md": f"{TRUE}\nSubject: add a\nApplied: none\n"}})
    assert (row.stop, "closing lines" in row.detail) == ("rejected", True)


def test_only_a_new_opt_in_continues_unasked(library, repo, monkeypatch):
    monkeypatch.delenv("TRIMMROG_AGENT")
    init = ("init", "--no-daemon", "--no-hooks", "--agent", "pi")
    assert "until its outline is written" in repo.run(*init).stdout
    repo.run("config", "continue_outline", "false")
    repo.run(*init)
    assert not load_settings(repo.root).continue_outline


def test_a_run_that_looked_at_nothing_is_not_done(library, repo):
    library.reflect()
    before = library.bookmark()
    repo.commit(REFUND)
    assert (library.reflect({"read": 0}).stop, library.bookmark()) == ("unread", before)
    assert library.reflect({"read": 0}, {}).stop == "done"


def test_an_introduction_names_a_component_whose_page_stays_current(library, repo):
    library.reflect()
    name = "pay"
    intro = TRUE.replace("A page", "The till")
    library.reflect({"write": {f"wiki/{name}--intro.md": intro}}, note="Introduce it")
    text = (library.path / f"wiki/{name}.md").read_text()
    assert text.startswith(intro) and "## Files" in text
    assert f"[The till](./{name}/)" in (library.path / "wiki/index.md").read_text()
    library.assert_sound()
    repo.commit({"shop/pay.py": REFUND["shop/pay.py"].replace("2", "3")})
    library.reflect()
    text = (library.path / f"wiki/{name}.md").read_text()
    assert "Money moves" not in text and "has changed under" in text and "refund" in text

    linking = {f"wiki/{name}--intro.md": page("[See](../old/)"), "wiki/old.md": page("Old.")}
    library.reflect({"write": linking}, note="Link it")
    row = library.reflect(
        {"write": {f"wiki/{name}--intro.md": intro, "wiki/old.md": None}}, note="Go"
    )
    assert (row.stop, row.flags) == ("done", ())
    library.assert_sound()


@pytest.mark.parametrize(
    "saved",
    [
        str,
        str.upper,
        lambda t: t.replace("# ", "#\xa0"),
        lambda t: "\ufeff" + t.replace("\n", "\r\n"),
        lambda t: t.replace("\n", "\n\n"),
    ],
)
def test_an_outline_is_read_and_kept_as_people_save_it(saved):
    text = (
        "## Pay\n* **Code:** `A`, `B`\n- state: planned\n## Notes\nMine.\n## Ship it\n- code: C, D"
    )
    data = saved(text).encode()
    assert [(i.page, i.code, i.state, i.problem) for i in outline.read(data)] == [
        ("pay", ("A", "B"), "planned", ""),
        ("ship-it", ("C", "D"), "planned", ""),
    ]
    changed = outline.with_states(data, {"pay": "written", "ship-it": "failed"})
    assert [item.state for item in outline.read(changed)] == ["written", "failed"]
    assert saved("Mine.\n").lstrip("\ufeff").encode() in changed


def test_a_page_comes_with_its_code_tests_docs_and_reasons(repo):
    api = (
        "import flask\nfrom pay import charge_card\napp = flask.Flask('a')\n"
        "@app.post('/buy')\ndef buy():\n    charge_card(1)\n"
    )
    repo.commit({"api.py": api, "pay.py": "def charge_card(n):\n\n    return n\n"})
    repo.write({"test_pay.py": "import pay\ndef test_free(): pay.charge_card(0)\n"})
    repo.write(
        {
            "pay.py": "def charge_card(n):\n\n    return FEE * n\nFEE = 2\n",
            "a.md": "See charge_card.",
        }
    )
    repo.git("add", "-A")
    repo.git("commit", "-qm", "Double it\n\nThe bank keeps half.")
    plan = outline.section(
        "a", "a", "?", ["POST /buy", "pay.py::charge_card", "gone", "a.md:1-1"], "planned"
    )
    (item,) = outline.read(plan.encode())
    with graph_at(repo.root, (), repo.git("rev-parse", "HEAD").strip()) as (source, graph):
        questions = Questions(repo.root, source, graph)
        material = Material(repo.root, questions)
        text = material.for_page(item)
        for part in (
            "pay.py:\n1 def charge_card(n):\n3     return FEE * n\n",
            "[What that uses]\napi.py:\n3 app = flask.Flask('a')\npay.py:\n4 FEE = 2\n",
            "buy api.py:5\n  charge_card pay.py:1",
            "charge_card ← buy api.py:6",
            "test_free test_pay.py:2",
            "a.md:1:See charge_card.",
            "Double it: The bank keeps half.",
            "There is no symbol gone",
            "a.md:\n1 See charge_card.",
        ):
            assert part in text
        assert "[Source]" not in material.for_page(item)
        assert questions.answer("entries", "buy") == "POST /buy → buy api.py:5"
        assert questions.answer("find", "card") == "function charge_card pay.py:1"
        assert questions.answer("show", "pay.py:3-3") == "pay.py:\n3     return FEE * n"
        assert questions.answer("callers", "charge_card") == "buy api.py:6\ntest_free test_pay.py:2"
        assert questions.answer("why", "BANK half").endswith(" Double it: The bank keeps half.")
        assert questions.answer("why", "see charge_card") == "a.md:1:See charge_card."
        assert questions.answer("why", "--all bank").startswith("No commit message")
        assert "Ask one of these" in questions.answer("rm", "-rf")
