"""`check`: planted falsehoods are found, true pages pass, and citations follow their code."""

import json
import os
import shutil

import pytest
from click.testing import CliRunner

from trimmrog.cli.check import command
from trimmrog.graph.index import Index
from trimmrog.knowledge import folder as folders
from trimmrog.knowledge.check.findings import new_findings
from trimmrog.knowledge.check.run import check_folder
from trimmrog.knowledge.check.tokens import Code
from trimmrog.librarian.builtin import run_cycle
from trimmrog.repo.settings import load_settings
from trimmrog.repo.sources import Commit
from trimmrog.repo.state import state_folder

SAVE = "def save(order):\n    check(order, 'strict')\n    return None\n"
REST = "\ndef check(order, how):\n    # load is not used here\n    return None\n"
ORDERS = "shop/store/orders.py"
SHOP = {
    "Makefile": "all:\n\techo built\n",
    "shop/__init__.py": "",
    "shop/store/__init__.py": "",
    ORDERS: SAVE + REST,
    "shop/store/stock.py": "class Stock:\n    def count(self): pass\nclass Bin: pass\n",
    "shop/web/__init__.py": "",
    "shop/web/views.py": "import flask\nfrom shop.store.orders import save\ndef buy(): save(1)\n",
    "shop/web/forms.py": "class Form: pass\n",
}
FRONT = '---\ntitle: "Notes"\n---\n'
SCRIPT = f"""from diagram_lib import arrow, box, diagram
diagram("Mine")
box("web", code="shop/web/")
box("store", code="shop/store", page="index")
box("save", code="{ORDERS}::save")
box("check", code="{ORDERS}::check")
box("Flask", outside=True)
"""
MARK = " (⚠ stale)"


class Wiki:
    def __init__(self, repo):
        self.repo = repo
        self.folder = run_cycle(repo.root, load_settings(repo.root)).folder
        self.page = self.folder / "wiki/notes.md"
        self.script = self.folder / "canvas/scripts/diag_mine.py"

    def write(self, body):
        self.page.write_text(FRONT + body)

    def body(self):
        return self.page.read_text().removeprefix(FRONT)

    def run(self, *args):
        return CliRunner().invoke(command, ["--repo", str(self.repo.root), *args])

    def check(self, *args):
        """The findings, apart from those of outdated generated pages, as (line, kind)."""
        done = self.run("--json", *args)
        assert done.stdout, done.exc_info
        found = json.loads(done.stdout)["findings"]
        assert done.exit_code == bool(found)
        return [(f["line"], f["kind"]) for f in found if "earlier commit" not in f["fix"]]

    def pinned(self, body):
        self.write(body)
        assert self.check("--fix") == []


@pytest.fixture
def wiki(repo, tmp_path, monkeypatch):
    monkeypatch.setenv("TRIMMROG_KNOWLEDGE_ROOT", str(tmp_path / "knowledge"))
    repo.commit(SHOP)
    return Wiki(repo)


def test_true_pages_and_diagrams_pass(wiki):
    wiki.write(f"""## Why `save`?
`save` `{ORDERS}:1`, `save()` (`{ORDERS}:1-3`), `check` in {ORDERS}:2. Makefile:2
`Stock.count` at `./shop/store/stock.py:2` and `--all` `Makefile:1`.
At 12:30, localhost:8080, `example.com:80`, `redis:7`, https://example.com/a.py:99 and `a/b.py`.
[Home](../), [also](index), [here](#why-save), [again](./#why-save-1), [web](https://example.com)
![Map](../canvas/overview.png) [editable](../canvas/overview.excalidraw) `[no](link)`
## Why save
```
gone.py:1 [no](link)
```
""")
    wiki.script.write_text(
        SCRIPT + 'arrow("web", "store")\narrow("save", "check")\narrow("web", "Flask")\n'
        f'arrow("store", "web", runtime="{ORDERS}:2")\n'
    )
    assert wiki.check() == []
    assert "No findings" in wiki.run().output


def test_each_falsehood_in_a_page_is_found(wiki):
    wiki.repo.commit({"shop/web/forms.py": None})
    planted = {
        "`nowhere.py:1`": "citation",
        f"{ORDERS}:8": "citation",
        f"`{ORDERS}:0`": "citation",
        f"`{ORDERS}:3-2`": "citation",
        f"`buy` `{ORDERS}:1`": "symbol",
        f"`sav` (`{ORDERS}:1`)": "symbol",
        f"`save` in {ORDERS}:7": "symbol",
        "`Bin.count` `shop/store/stock.py:2`": "symbol",
        "[a](../nowhere/)": "link",
        "[a](index.md)": "link",
        "[a](../canvas/none.svg)": "link",
        "[a](../#nowhere)": "anchor",
        "![a](../canvas/none.png)": "image",
        "`shop/web/forms.py`": "path",
    }
    wiki.write("".join(f"- {text}\n" for text in planted))
    assert wiki.check() == list(enumerate(planted.values(), 4))


def test_faulty_frontmatter_is_found(wiki):
    faults = {
        "Text": 1,
        "---\na: 1\ntitle: a: b\n---\n": 3,
        "---\ntitle: 3\n---\n": 2,
        "---\n---": 2,
    }
    for text, line in faults.items():
        wiki.page.write_text(text)
        assert wiki.check() == [(line, "frontmatter")]


def test_each_falsehood_in_a_diagram_is_found(wiki):
    planted = {
        'box("a", code="shop/none")': "box",
        f'box("b", code="{ORDERS}::none")': "box",
        'box("c", code="shop", page="none")': "link",
        'arrow("store", "web")': "arrow",
        'arrow("check", "save")': "arrow",
        'arrow("web", "check")': "arrow",
        'arrow("store", "Flask")': "arrow",
        'arrow("Flask", "web", runtime="shop/web/views.py:99")': "citation",
    }
    wiki.script.write_text(SCRIPT + "\n".join(planted))
    assert wiki.check() == list(enumerate(planted.values(), 8))
    assert "turn the arrow round" in wiki.run().output
    wiki.script.write_text(SCRIPT + "import os\n")
    assert wiki.check() == [(8, "script")]


def test_a_box_may_be_a_constant_and_an_arrow_its_use(wiki):
    source = "LIMIT = 5\ndef cap(): return LIMIT\ndef free(): pass\n"
    wiki.repo.commit({"shop/store/limits.py": source})
    boxes = [f'box("{n}", code="shop/store/limits.py::{n}")' for n in ("LIMIT", "cap", "free")]
    arrows = ['arrow("cap", "LIMIT")', 'arrow("free", "LIMIT")']
    wiki.script.write_text(SCRIPT + "\n".join(boxes + arrows))
    assert wiki.check() == [(12, "arrow")]


def test_a_use_of_a_class_through_a_librarys_method_is_an_arrow(wiki):
    model = (
        "from sqlmodel import SQLModel\nclass Item(SQLModel): pass\nclass Idle(SQLModel): pass\n"
    )
    use = "from shop.store.item import Item\ndef create(data): Item.model_validate(data)\n"
    wiki.repo.commit({"shop/store/item.py": model, "shop/web/items.py": use})
    boxes = [f'box("{n}", code="shop/store/item.py::{n}")' for n in ("Item", "Idle")]
    boxes.append('box("create", code="shop/web/items.py::create")')
    arrows = ['arrow("create", "Item")', 'arrow("create", "Idle")']
    wiki.script.write_text(SCRIPT + "\n".join(boxes + arrows))
    assert wiki.check() == [(12, "arrow")]


def test_a_component_missing_from_the_overview_is_found(wiki):
    overview = wiki.folder / "canvas/scripts/diag_overview.py"
    overview.write_text("".join(SCRIPT.splitlines(keepends=True)[:3]))
    assert set(wiki.check()) == {(2, "component")}
    assert "'store' is missing" in wiki.run().output


def test_moved_code_is_followed_and_every_other_byte_kept(wiki):
    def page(path, line):
        text = f"\ufeff{FRONT}`save` `{path}:{line}`, {path}:{line + 1}-{line + 2}.  \n\n"
        return text.replace("\n", "\r\n").encode() + b"\xff"

    def script(path, line):
        return SCRIPT.split('box("save"')[0] + (
            f'arrow("store", "web", runtime="{path}:{line}")  # Kept.\n'
        )

    wiki.page.write_bytes(page(ORDERS, 1))
    wiki.script.write_text(script(ORDERS, 2))
    assert wiki.check("--fix") == []
    wiki.repo.commit({ORDERS: "# A\n# B\n" + SAVE.replace("'", '"') + REST})
    assert {kind for _, kind in wiki.check()} == {"moved"}
    assert wiki.page.read_bytes() == page(ORDERS, 1)
    assert wiki.check("--fix") == []
    assert wiki.page.read_bytes() == page(ORDERS, 3)
    wiki.repo.git("mv", ORDERS, "shop/store/book.py")
    wiki.repo.commit({"shop/web/views.py": "import shop.store.book\n"})
    assert wiki.check("--fix") == []
    assert wiki.page.read_bytes() == page("shop/store/book.py", 3)
    wiki.repo.commit({"shop/store/book.py": REST, "shop/web/forms.py": "X = 1\n" + SAVE})
    assert wiki.check("--fix") == []
    assert wiki.page.read_bytes() == page("shop/web/forms.py", 2)
    assert wiki.script.read_text() == script("shop/web/forms.py", 3)


@pytest.mark.parametrize("remedy", ["confirm", "unmark", "rewrite", "revert"])
def test_changed_code_is_stale_until_someone_vouches(wiki, remedy):
    wiki.pinned(f"`save` `{ORDERS}:1` is strict.\n")
    wiki.repo.commit({ORDERS: "import os\n" + SAVE.replace("strict", "lax") + REST})
    for _ in range(2):
        assert wiki.check("--fix") == [(4, "stale")]
        assert wiki.body() == f"`save` `{ORDERS}:2`{MARK} is strict.\n"
    if remedy == "confirm":
        wiki.run("--confirm", "notes:4")
    elif remedy == "revert":
        wiki.repo.commit({ORDERS: SAVE + REST})
    else:
        wiki.write(wiki.body().replace(*((MARK, "") if remedy == "unmark" else ("strict", "lax"))))
    assert wiki.check("--fix") == []
    assert MARK not in wiki.body()
    wiki.repo.commit({ORDERS: SAVE.replace("strict", "other") + REST})
    assert wiki.check("--fix") == [(4, "stale")]


def test_a_twin_is_not_taken_for_changed_or_gone_code(wiki):
    wiki.pinned(f"- {ORDERS}:3\n- Makefile:2\n")
    wiki.repo.commit({ORDERS: SAVE.replace("None", "order") + REST, "Makefile": "all:\n\techo b\n"})
    assert wiki.check("--fix") == [(4, "stale"), (5, "stale")]
    wiki.repo.commit({ORDERS: REST, "Makefile": None})
    for _ in range(2):
        assert wiki.check("--fix") == [(4, "gone"), (5, "gone")]
    assert wiki.body() == f"- {ORDERS}:3{MARK}\n- Makefile:2{MARK}\n"


@pytest.mark.parametrize("is_twin", [False, True])
def test_of_two_new_namesakes_the_more_alike_is_followed(wiki, is_twin):
    wiki.pinned(f"`save` `{ORDERS}:1`")
    changed = SAVE.replace("None", "order")
    other = changed if is_twin else "def save(picture, file):\n    file.write(picture.bytes)\n"
    wiki.repo.commit({ORDERS: REST, "shop/store/kept.py": changed, "shop/web/images.py": other})
    assert wiki.check("--fix") == [(4, "gone" if is_twin else "stale")]
    assert wiki.body() == f"`save` `{ORDERS if is_twin else 'shop/store/kept.py'}:1`{MARK}"


def test_a_changed_definition_is_cited_at_its_name(wiki):
    wiki.pinned(f"`save` `{ORDERS}:1`")
    wiki.repo.commit({ORDERS: "@hooks.save\n" + SAVE + REST})
    assert wiki.check("--fix") == [(4, "stale")]
    assert wiki.body() == f"`save` `{ORDERS}:2`{MARK}"


def test_a_script_is_marked_in_a_comment(wiki):
    text = SCRIPT + f'arrow("store", "web", runtime="{ORDERS}:2")\n'
    wiki.script.write_text(text)
    assert wiki.check("--fix") == []
    wiki.repo.commit({ORDERS: SAVE.replace("strict", "lax") + REST})
    assert wiki.check("--fix") == [(8, "stale")]
    assert wiki.script.read_text() == f"{text[:-1]}  #{MARK}\n"
    assert wiki.check("--confirm", "diag_mine.py") == []
    assert wiki.script.read_text() == text


def test_a_new_citation_is_pinned_to_what_its_author_saw(wiki):
    wiki.write(f"{ORDERS}:1")
    os.utime(wiki.page, (1, 1))
    wiki.repo.commit({ORDERS: "import os\n" + SAVE + REST})
    later = wiki.folder / "wiki/later.md"
    later.write_text(f"{FRONT}{ORDERS}:1")
    os.utime(later, (2**32, 2**32))
    assert wiki.check("--fix") == []
    assert (wiki.body(), later.read_text()) == (f"{ORDERS}:2", f"{FRONT}{ORDERS}:1")


def test_pins_outlive_their_commit_and_ignore_formatting(wiki):
    wiki.pinned(f"`save` `{ORDERS}:1`")
    manifest = wiki.folder / "manifest.json"
    before = json.loads(manifest.read_text())["pins"]
    wiki.repo.commit({ORDERS: SAVE.replace(", ", " ,  ") + REST})
    assert wiki.check("--fix") == []
    assert json.loads(manifest.read_text())["pins"] == before
    commit = before["wiki/notes.md"][0]["commit"]
    fields = json.loads(manifest.read_text())
    fields["pins"] = json.loads(json.dumps(before).replace(commit, "0" * 40))
    manifest.write_text(json.dumps(fields))
    wiki.repo.commit({ORDERS: "X = 1\n" + SAVE + REST})
    assert wiki.check("--fix") == []
    assert wiki.body() == f"`save` `{ORDERS}:2`"


def test_only_new_findings_of_a_draft_count(wiki, tmp_path):
    wiki.write("`old.py:1`\n")
    draft = shutil.copytree(wiki.folder, tmp_path / "draft", ignore=shutil.ignore_patterns(".git"))
    (draft / "wiki/notes.md").write_text(FRONT + "`new.py:1`\n\n`old.py:1`\n")
    folder = folders.Folder(wiki.folder)
    tip, root = folder.last_processed(), wiki.repo.root
    with Commit(root, tip) as source, Index(state_folder(root), "commit") as index, index.locked():
        index.update(source, ())
        found = [
            check_folder(path, source, index.graph, folder.manifest(), tip)
            for path in (wiki.folder, draft)
        ]
    assert [finding.message for finding in new_findings(*found)] == ["new.py:1 names no file."]


def test_confirming_what_is_not_there_is_an_error(wiki):
    wiki.write("Text\n")
    assert "no page or script 'none'" in str(wiki.run("--confirm", "none").exception)
    assert "holds no citation" in str(wiki.run("--confirm", "notes:4").exception)


@pytest.mark.parametrize(
    ("path", "code", "formatted", "changed"),
    [
        (
            "a.py",
            "def f(a):\n  if a:\n    g('x')\n    return a + 1\n",
            'def f(\n a,\n):\n  """Doc."""\n  if a:  # Why.\n    g("x",)\n    return (a + 1)\n',
            "def f(a):\n  if a:\n    g('x')\n  return a + 1\n",
        ),
        ("a.py", "x = 'a b\\n'", 'x = (\n"a b\\n"\n)', "x = 'a  b\\n'"),
        (
            "a.ts",
            "export const f = a => { return g('x', [a]) }",
            'export const f = (a) => {\n  // Why.\n  return g("x", [\n a,\n]);\n};',
            "export const f = a => { return g('y', [a]) }",
        ),
        (
            "a.go",
            'func (t *T) F() { g("a", 1) }',
            'func (t *T) F() {\n\t// Why.\n\tg(\n"a",\n1,\n)\n}',
            'func (t *T) F() { g("b", 1) }',
        ),
        ("a.txt", "one two", "  one   two\r\n", "one three"),
    ],
)
def test_only_tokens_count(path, code, formatted, changed):
    one, same, other = (
        Code(path, t.encode()).fingerprint(1, 1) for t in (code, formatted, changed)
    )
    assert one == same
    assert one.digest != other.digest


def test_the_stale_hint_can_be_pasted_and_confirming_says_what_it_did(wiki):
    wiki.pinned(f"`save` `{ORDERS}:1`\n")
    wiki.repo.commit({ORDERS: SAVE.replace("strict", "lax") + REST})
    assert "`trimmrog check --confirm wiki/notes.md:4`" in wiki.run().stdout
    done = wiki.run("--confirm", "wiki/notes.md:4")
    assert f"Confirmed: wiki/notes.md:4, which cites {ORDERS}:1" in done.stdout
    assert done.exit_code == 0


def test_a_false_citation_is_not_confirmed(wiki):
    wiki.pinned(f"`Form` `shop/web/forms.py:1`\n\n`save` `{ORDERS}:1`\n")
    wiki.write(wiki.body() + "\n`nope` `Makefile:1`\n")
    wiki.repo.commit({"shop/web/forms.py": "", ORDERS: SAVE.replace("strict", "lax") + REST})
    for place, why in (("notes:4", "is gone"), ("notes:8", "neither defined"), ("notes", "gone")):
        error = str(wiki.run("--confirm", place).exception)
        assert "Nothing was confirmed" in error
        assert why in error
    assert wiki.body().count(MARK) == 2


def test_a_box_of_a_renamed_file_is_told_the_new_path(wiki):
    wiki.script.write_text(SCRIPT)
    for old, new in ((ORDERS, "shop/a.py"), ("shop/a.py", "shop/b.py")):
        (wiki.repo.root / old).unlink()
        wiki.repo.commit({new: SAVE + REST})
    said = wiki.run().stdout
    assert "write 'shop/b.py::save' in code=" in said
    assert "outside=True" not in said


def test_an_image_with_a_script_only_needs_drawing(wiki):
    wiki.script.write_text(SCRIPT)
    wiki.write("![a](../canvas/mine.png)\n![b](../canvas/other.png)\n")
    found = json.loads(wiki.run("--json").stdout)["findings"]
    assert ["trimmrog reflect now" in f["fix"] for f in found] == [True, False]


def test_a_manifest_without_pins_opens(wiki):
    manifest = wiki.folder / "manifest.json"
    fields = json.loads(manifest.read_text())
    del fields["pins"]
    manifest.write_text(json.dumps(fields))
    assert wiki.check() == []
    wiki.pinned(f"`save` `{ORDERS}:1`\n")
    assert "wiki/notes.md" in json.loads(manifest.read_text())["pins"]


CONN = "def connect():\n    return 8080\nWAIT = 30_000\nDAY = 24 * 3600\nMODE = 'fast'\n"


@pytest.mark.parametrize(
    ("sentence", "kind"),
    [
        ("`reconnect` waits (net/conn.py:1).", "symbol"),
        ("Fine. The function `reconnect()` waits, see `net/conn.py:1`.", "symbol"),
        ("It listens on `3000` (net/conn.py:2).", "value"),
        ('The mode is `"slow"` (net/conn.py:5).', "value"),
        ("`connect` waits (net/conn.py:1) on `8080` (net/conn.py:2).", None),
        ("`reconnect` does not exist, only net/conn.py:1.", None),
        ("`reconnect` is an idea. This is the code (net/conn.py:1).", None),
        ("`TimeoutError` comes from it (net/conn.py:1), through `select`.", None),
        ("It waits `30` seconds (net/conn.py:3), and keeps it `86400` (net/conn.py:4).", None),
        ("A port such as `3000` can replace it (net/conn.py:2).", None),
        ("It answers `404` (net/conn.py:1).", None),
    ],
)
def test_the_names_and_values_of_a_cited_sentence_are_held_against_the_code(wiki, sentence, kind):
    wiki.repo.commit({"net/conn.py": CONN})
    wiki.write(f"{sentence}\n")
    assert wiki.check("--fix") == ([(4, kind)] if kind else [])
