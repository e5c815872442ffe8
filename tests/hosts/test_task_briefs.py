"""Briefs on the lines that were read, on what a prompt names, and on what was searched for."""

import json
import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest

from hook_support import Chat
from trimmrog.graph.glance.records import Records
from trimmrog.graph.index import as_stored
from trimmrog.graph.queries.calls import Calls
from trimmrog.graph.queries.lookup import target_of
from trimmrog.hosts import refreshing
from trimmrog.hosts.telling import UNWATCHED, UPDATING
from trimmrog.shards.brief_store import BriefStore
from trimmrog.system import locks

CART = """\
import os


class Cart:
    def __init__(self):
        self.items = []

    def add_item(self, item):
        self.items.append(item)

    def save(self): ...


class Box(Cart):
    def save(self): ...


def total(cart):
    return 0
"""
WEB = """\
from flask import Flask
from shop.cart import Cart, total

app = Flask(__name__)


@app.post("/carts/<int:id>")
def fill(id):
    cart = Cart()
    cart.add_item(id)
    cart.save()
    return total(cart)


def other(thing):
    thing.total()
"""
TEST = "from shop.cart import Cart\n\n\ndef test_add():\n    Cart().add_item(1)\n"
ADD = """\
Cart.add_item (shop/cart.py:8): 2 calls in 2 files
  ← fill (shop/web.py:10)
  tests: tests/test_cart.py"""
SUMMARY = "risk: low  direct: 2  transitive: 2\nnearest tests: tests/test_cart.py"


@pytest.fixture
def chat(repo):
    files = {"shop/cart.py": CART, "shop/web.py": WEB, "tests/test_cart.py": TEST}
    repo.commit({**files, "shop/__init__.py": "", "notes.md": "add_item\n"})
    repo.run("analyze")
    with locks.locked(repo.root / ".trimmrog" / refreshing.WAITING):
        yield Chat(repo)


def body(text):
    return text.partition(f"\n{UNWATCHED}\n")[2] or text


def lines(chat, offset, limit, path="shop/cart.py"):
    return chat.tool("Read", file_path=path, offset=offset, limit=limit)


def ask(chat, prompt):
    return chat.fire("UserPromptSubmit", prompt=prompt)


def anew(chat, name):
    return Chat(chat.repo, str(name))


def test_a_read_of_some_lines_is_briefed_on_those_alone(chat):
    heading = "trimmrog brief of shop/cart.py, lines 9-10"
    assert lines(chat, 9, 2) == f"{heading}\n{UNWATCHED}\n{ADD}\n{SUMMARY}"
    assert lines(chat, 8, 3) == ""
    assert body(chat.tool("Bash", command="tail -2 shop/cart.py")) == (
        "total (shop/cart.py:18): 1 call and 1 reference in 1 file\n"
        "  ← fill (shop/web.py:12)\n"
        "  unresolved: 1 more use of this name, which may be its own"
    )
    assert "called from outside, as POST /carts/{id}" in lines(chat, 9, 1, "shop/web.py")


def test_a_file_and_its_lines_do_not_repeat_each_other(chat):
    lines(chat, 9, 2)
    rest = chat.read("shop/cart.py")
    assert "  total ← " in rest
    assert [word for word in ("add_item", "risk:", "nearest") if word in rest] == []
    assert lines(chat, 18, 2) == ""


def test_nothing_is_said_where_there_is_nothing_to_say(chat):
    assert chat.read("tests/test_cart.py") + lines(chat, 4, 2, "tests/test_cart.py") == ""
    assert lines(chat, 1, 3) + lines(chat, 900, 5) + lines(chat, 15, 2, "shop/web.py") == ""


def test_a_limit_that_takes_in_the_file_or_makes_no_sense_gives_its_brief(chat):
    for given in [(1, 2000), (0, None), ("x", [1]), (-3, 1e99), (True, 0)]:
        assert lines(anew(chat, given), *given).startswith("trimmrog brief of shop/cart.py\n")
    assert body(lines(chat, "9", "2")).startswith(ADD)


def test_a_prompt_gets_what_it_names(chat):
    for prompt, start in {
        "Why is add_item slow?": ADD,
        "Look at Cart.add_item.": ADD,
        "cart.add_item(3) fails": ADD,
        "Run shop/cart.py::add_item": ADD,
        "It fails at shop/cart.py:9": ADD,
        "Rename `total`": "total (shop/cart.py:18)",
        "Is total() right?": "total (shop/cart.py:18)",
        "Fix the total function": "total (shop/cart.py:18)",
        "Fix shop.cart.total": "total (shop/cart.py:18)",
        "Split the Cart class": "Cart (shop/cart.py:4): 2 calls and 3 references in 3 files",
        "Tidy @cart.py, please": "shop/cart.py: used by 2 files: shop/web.py, tests/test_cart.py",
        "POST /carts/7 is down": "POST /carts/{id} (shop/web.py:7) → fill (shop/web.py:8)",
        "What does `save` do?": "save is ambiguous, with 2 definitions: Cart.save (shop/cart.py:",
    }.items():
        assert body(ask(anew(chat, prompt), prompt)).startswith(start), prompt


def test_a_route_may_be_named_without_its_prefix(chat):
    chat.repo.write({"shop/web.py": WEB.replace("/carts/", "/api/v1/carts/")})
    chat.repo.run("analyze")
    for prompt in ("POST /carts/7 is down", "See /v1/carts/{n}/"):
        assert body(ask(anew(chat, prompt), prompt)).startswith("POST /api/v1/carts/{id} (")
    assert ask(chat, "See /7, /arts/7, GET /carts/7 and /api/v1") == ""


def test_a_route_that_nothing_requests_names_its_handlers_other_routes(chat):
    web = WEB.replace("@app.post(", '@app.post("/v2/fill/<int:id>")\n@app.post(')
    test = "from shop.web import app\ndef test_a():\n    app.test_client().post('/carts/1')\n"
    chat.repo.write({"shop/web.py": web, "tests/test_web.py": test})
    chat.repo.run("analyze")
    assert ask(chat, "POST /v2/fill/3").endswith("its handler is requested as POST /carts/{id}")


def test_a_prompt_that_speaks_of_a_type_gets_no_function_of_that_name(chat):
    chat.repo.write({"ui/cart.js": "export function Cart() {}\n"})
    chat.repo.run("analyze")
    assert body(ask(chat, "Extend the `Cart` model")).startswith("Cart (shop/cart.py:4)")
    assert body(ask(anew(chat, 2), "Extend `Cart`")).startswith("Cart is ambiguous")


def test_prose_and_other_peoples_names_get_nothing(chat):
    for prompt in [
        "Save the total, then fill the Cart with other items.",
        "Show the total(s) and/or e.g. 3.5",
        "Use numpy.total or requests.save, as in https://example.com/carts/7",
        "GET /carts/7, and `no_such_name`",
        "It printed:\n```\nadd_item\n```",
        "`\ud800_x` a\x00_b /\x00/a " + "a_" * 50_000,
    ]:
        assert ask(chat, prompt) == "", prompt
    assert not (chat.repo.root / ".trimmrog/log").exists()


def test_a_search_gets_the_definition_and_the_true_uses(chat):
    assert body(chat.tool("Grep", pattern=r"\.add_item\(")) == ADD
    assert body(anew(chat, 2).tool("Bash", command="git grep -n add_item tests")) == ADD
    for command in ("grep add_item notes.md", "rg items", "ls | grep total", "rg add_it"):
        assert anew(chat, 3).tool("Bash", command=command) == "", command


def test_a_symbol_is_told_once_however_it_comes_up_and_again_after_compaction(chat):
    assert body(ask(chat, "add_item, or Cart.add_item")) == ADD
    assert ask(chat, "add_item") + chat.tool("Grep", pattern="add_item") + lines(chat, 9, 1) == ""
    chat.fire("SessionStart", source="compact")
    assert body(chat.tool("Grep", pattern="add_item")) == ADD


def test_a_stale_map_says_so_and_the_fresh_answer_follows(chat, repo):
    repo.write({"shop/web.py": f"# Moved\n{WEB}"})
    assert "\nstale: shop/web.py has changed since\n" in ask(chat, "add_item")
    assert ask(chat, "add_item") == ""
    assert "\nstale: the file has changed" in lines(chat, 9, 1, "shop/web.py")
    repo.run("analyze")
    assert body(ask(chat, "add_item")) == ADD.replace(":10", ":11")


def test_an_own_edit_that_the_map_has_not_seen_makes_every_count_stale(chat, repo):
    repo.write({"tests/test_cart.py": f"{TEST}    total(1)\n"})
    chat.edited("tests/test_cart.py")
    assert "\nstale: tests/test_cart.py has changed" in ask(chat, "`total`")


def test_an_unfinished_index_says_so_and_a_damaged_one_leaves_the_files_brief(chat, repo):
    index = repo.root / ".trimmrog/tree.db"
    with closing(sqlite3.connect(index)) as db, db:
        db.execute("INSERT INTO todo VALUES ('settle', '')")
    assert UPDATING in ask(chat, "add_item")
    index.write_bytes(b"rubbish" * 1000)
    assert ask(chat, "`total`") == ""
    assert lines(chat, 18, 2).startswith("trimmrog brief of shop/cart.py\n")


def test_many_symbols_fit_one_brief_and_the_rest_come_later(chat, repo):
    names = [f"{'long_' * 12}{number}" for number in range(30)]
    uses = "from many import *\n" + "".join(f"{name}()\n" for name in names)
    repo.write({"many.py": "".join(f"def {name}(): ...\n" for name in names), "use.py": uses})
    repo.run("analyze")
    first, second = (lines(chat, 1, 25, "many.py") for _ in range(2))
    assert len(first) < 1500
    assert "… more left out" in first
    assert (f"{names[0]} (" in first, f"{names[0]} (" in second) == (True, False)


def test_the_uses_are_those_that_callers_lists(chat, repo):
    with closing(BriefStore(str(repo.root))) as store, as_stored(repo.root) as index:
        records, graph = Records(store.glance()), index.graph
        for path in graph.files:
            assert records.dependents(path) == graph.dependents().get(path, [])
            for key, symbol in graph.symbols(path).items():
                calls = Calls(graph).callers(target_of(graph, path, key))
                sites = records.usage(path, symbol).sites
                assert sorted((source, edge.line) for source, edge in sites) == sorted(
                    (call.source_path, call.edge.line)
                    for call in calls
                    if not call.via or call.via.relation == "interface"
                )


@pytest.mark.parametrize(("prompt", "loads"), [("Go on with no_such_name", 0), ("add_item", 1)])
def test_records_are_decoded_only_for_a_known_name_and_the_engine_never_loads(chat, prompt, loads):
    script = (
        "import sys; from trimmrog.cli.serving import serve\n"
        "serve('hook', []); print(*sys.modules, file=sys.stderr)"
    )
    event = json.dumps(chat.event("UserPromptSubmit", prompt=prompt))
    done = subprocess.run(
        [sys.executable, "-c", script], input=event, capture_output=True, text=True, check=True
    )
    modules = done.stderr.split()
    assert (modules.count("msgspec"), modules.count("trimmrog.graph.index")) == (loads, 0)
