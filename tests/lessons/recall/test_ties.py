"""Which of a file's lessons come first, and changing what a lesson is tied to."""

import json
from itertools import count

import pytest

from hook_support import Chat
from trimmrog.lessons.read.store import Store
from trimmrog.lessons.write.saving import save

SHOP = {
    "shop/pay.py": "def charge_card():\n    return 1\n\n\ndef refund():\n    return 2\n",
    "shop/cart.py": "from shop.pay import charge_card\n\n\ndef buy():\n    charge_card()\n",
    "web/a.ts": "export const a = 1;\n",
}
SESSIONS = count()


@pytest.fixture
def shop(repo):
    repo.commit(SHOP)
    repo.run("analyze")
    return repo


def chat(repo):
    return Chat(repo, str(next(SESSIONS)))


def lessons(repo, *args):
    return json.loads(repo.run("lessons", *args, "--json").stdout)


def capture(repo, title, text, *options):
    return lessons(
        repo, "capture", "--type", "pattern", "--title", title, "--content", text, *options
    )


def write(repo, *rows):
    rows = [{"id": f"ref_{n}", "body": "Text", **row} for n, row in enumerate(rows)]
    repo.write({".pi/reflect/index.jsonl": "".join(f"{json.dumps(row)}\n" for row in rows)})


def test_a_passing_mention_comes_last_and_reaches_no_caller(shop):
    capture(shop, "Heron", "Unlike shop/pay.py.", "--file", "web", "--importance", "critical")
    capture(shop, "Otter", "Mind pay.py.", "--importance", "high")
    capture(shop, "Walrus", "Text", "--file", "*/pay.py", "--importance", "low")
    told = chat(shop).read("shop/pay.py")
    assert told.index("Walrus") < told.index("Otter") < told.index("Heron")
    told = chat(shop).read("shop/cart.py")
    assert "Otter" in told and "Heron" not in told
    capture(shop, "Heron", "Unlike shop/pay.py.", "--file", "shop/pay.py")
    assert "Heron" in chat(shop).read("shop/cart.py")


def test_in_an_older_row_the_ties_that_its_text_names_are_the_mentions(shop):
    write(shop, {"title": "Heron", "body": "The web, not pay.py.", "files": ["web", "shop/pay.py"]})
    shop.run("analyze")
    assert "Heron" in chat(shop).read("shop/pay.py")
    assert "Heron" not in chat(shop).read("shop/cart.py")


def test_writing_a_file_under_a_glob_brings_its_lesson_once(repo):
    repo.write(SHOP)
    assert capture(repo, "Heron", "Text", "--file", "web/*.{ts,tsx}")["files"] == [
        "web/*.ts",
        "web/*.tsx",
    ]
    repo.write({"web/new.tsx": ""})
    one = chat(repo)
    assert "Heron" not in one.edited("shop/pay.py")
    assert "Heron" in one.edited("web/new.tsx")
    assert "Heron" not in one.edited("web/a.ts") + one.read("web/a.ts")
    bad = ("lessons", "capture", "--type", "pattern", "--title", "T", "--content", "C", "--file")
    assert "matches no file" in repo.run(*bad, "web/*.{go,rs}", status=1).stderr
    assert "web/b.ts is not a file" in repo.run(*bad, "web/{a,b}.ts", status=1).stderr


def test_a_read_of_some_lines_brings_only_the_lessons_of_their_symbols(shop):
    capture(shop, "Heron", "Text", "--symbol", "charge_card")
    capture(shop, "Otter", "See charge_card.", "--file", "shop/pay.py")
    one, path = chat(shop), str(shop.root / "shop/pay.py")
    told = one.tool("Read", file_path=path, offset=5, limit=2)
    assert "Otter" in told and "Heron" not in told
    assert "Heron" in one.tool("Read", file_path=path, offset=2, limit=1)
    shop.write({"shop/pay.py": "\n\n\n\n" + SHOP["shop/pay.py"]})
    assert "Heron" in chat(shop).tool("Read", file_path=path, offset=5, limit=2)


def test_edit_changes_when_and_ties(shop):
    id = capture(shop, "Heron", "Unlike charge_card.", "--file", "web")["id"]
    new = lessons(shop, "edit", id, "--when", "running tests", "--untie", "web/", "--symbol", "buy")
    assert (new["files"], new["givenTies"]) == ([], ["shop/cart.py::buy"])
    assert "Heron" in chat(shop).fire("UserPromptSubmit", prompt="run the tests")
    new = lessons(shop, "edit", id, "--when", "", "--untie", "charge_card")
    assert "when" not in new and new["symbols"] == ["shop/cart.py::buy"]
    capture(shop, "Heron", "Not like charge_card.")
    shop.run("analyze")
    assert "Heron" not in chat(shop).read("shop/pay.py") + chat(shop).read("web/a.ts")
    assert "Heron" in chat(shop).read("shop/cart.py")
    error = shop.run("lessons", "edit", id, "--untie", "refund", status=1).stderr
    assert "Give one of: shop/cart.py::buy" in error


def test_the_page_shows_the_when_and_can_change_it(repo):
    id = capture(repo, "Heron", "Text")["id"]
    page = (
        repo.root / ".pi/reflect/reflections" / lessons(repo, "edit", id, "--when", "one")["file"]
    )
    page.write_text(page.read_text().replace("**When:** one", "**When:** two"))
    assert lessons(repo, "show", id)["when"] == "two"
    page.write_text(page.read_text().replace("**When:** two\n", ""))
    assert "when" not in lessons(repo, "show", id)


def test_editing_a_page_that_never_showed_the_when_keeps_it(repo):
    saved = capture(repo, "Heron", "Text")
    index = repo.root / ".pi/reflect/index.jsonl"
    index.write_text(json.dumps(json.loads(index.read_text()) | {"when": "testing"}))
    page = repo.root / ".pi/reflect/reflections" / saved["file"]
    page.write_text(page.read_text().replace("Text", "Other"))
    shown = lessons(repo, "show", saved["id"])
    assert (shown["body"], shown["when"]) == ("Other", "testing")


def test_saving_says_so_if_no_prompt_can_match_the_when(repo):
    saved = capture(repo, "Heron", "Text", "--when", "always, or when adding anything")
    assert "no prompt will match" in saved["message"]
    assert "no prompt" not in lessons(repo, "edit", saved["id"], "--when", "testing")["message"]


def test_the_same_words_are_told_once(repo):
    repo.write(SHOP)
    twin, rule = {"title": "Heron", "files": ["web"]}, "Never feed the walrus."
    order = {"title": rule, "body": f"{rule} It bites.", "source": "auto-agent-end"}
    write(repo, twin, {**twin, "title": "heron", "files": ["shop"]}, twin, order)
    one = chat(repo)
    assert one.fire("UserPromptSubmit", prompt="heron").lower().count("heron") == 1
    assert "heron" not in (one.read("shop/pay.py") + one.read("web/a.ts")).lower()
    assert one.fire("UserPromptSubmit", prompt="walrus").count(rule) == 1


def test_review_names_the_lesson_that_a_capture_nearly_repeats(repo):
    id = capture(repo, "Use bun, not npm", "The lock file is bun's.")["id"]
    for text in ("No, we always use bun here, never npm.", "Never publish to npm from a laptop."):
        save(Store(repo.root), {"type": "process", "title": text, "content": text}, unreviewed=True)
    hints = [dict(lesson["facts"]).get("repeats") for lesson in lessons(repo, "review")]
    assert hints == [f"{id}, Use bun, not npm", None]
    assert repo.run("lessons", "review").stdout.count(id) == 1


def test_a_read_of_some_lines_brings_only_the_lessons_of_what_they_call(shop):
    capture(shop, "Heron", "Text", "--symbol", "charge_card")
    shop.run("analyze")
    path = str(shop.root / "shop/cart.py")
    assert "Heron" not in chat(shop).tool("Read", file_path=path, offset=3, limit=2)
    assert "Heron" in chat(shop).tool("Read", file_path=path, offset=4, limit=2)


def test_a_path_in_a_prompt_names_the_symbol_at_its_line_and_no_topic(shop):
    capture(shop, "Heron", "Text", "--symbol", "charge_card")
    capture(shop, "Throttle first", "Text")
    shop.write({"shop/throttle.py": ""})

    def ask(prompt):
        return chat(shop).fire("UserPromptSubmit", prompt=prompt)

    assert "Heron" in ask("Look at shop/pay.py:2")
    assert "Heron" not in ask("Look at shop/pay.py:6")
    assert "Throttle first" in ask("Tidy the throttle")
    assert "Throttle first" not in ask("Tidy shop/throttle.py")
