"""The pages of entries, models, settings and flows, and their diagrams, through a whole cycle."""

import re

import pytest
from click.testing import CliRunner

from trimmrog.cli.check import command
from trimmrog.graph.application import Model, Place
from trimmrog.knowledge.canvas import pictures
from trimmrog.knowledge.canvas.script import read_script
from trimmrog.knowledge.wiki.access import accesses_in
from trimmrog.librarian.builtin import run_cycle
from trimmrog.repo.settings import load_settings

SHOP = {
    "shop/__init__.py": "",
    "shop/models.py": """from sqlmodel import Field, SQLModel
class User(SQLModel, table=True):
    id: int
class Order(SQLModel, table=True):
    id: int
    user_id: int = Field(foreign_key="user.id")
""",
    "shop/store.py": """from sqlmodel import select
from shop.models import Order, User
class Store:
    def put(self, session): ...
class SqlStore(Store):
    def put(self, session):
        order = Order()
        session.add(order)
def owner(session):
    return session.exec(select(User))
""",
    "shop/api.py": """import os
from fastapi import Depends, FastAPI
from shop.store import Store, owner
app = FastAPI()
PORT = os.environ.get("PORT", "80|80")
KEY = os.environ.get("API_SECRET", "hunter2hunter2")
def signed_in(): pass
@app.post("/orders", dependencies=[Depends(signed_in)])
def buy(store: Store, session):
    owner(session)
    store.put(session)
""",
    "web/cart.js": 'export function pay() {\n  return fetch("/orders", {method: "POST"})\n}\n',
    "tests/test_api.py": """import os
from shop.api import buy
def test_buy(): buy(os.environ["ONLY_IN_TESTS"], None)
""",
}
SCRIPT = """from diagram_lib import box, diagram, entity, message, relation
diagram("Mine")
"""
LANES = """box("web", code="web")
box("api", code="shop/api.py")
box("store", code="shop/store.py")
box("db", outside=True)
"""
ENTITIES = """entity("User", code="shop/models.py")
entity("Order", code="shop/models.py::Order", columns=["id: int", "user_id"])
"""


class Knowledge:
    def __init__(self, repo):
        self.repo = repo

    def check(self):
        return CliRunner().invoke(command, ["--repo", str(self.repo.root)]).output

    def update(self, files):
        self.repo.commit(files)
        self.folder = run_cycle(self.repo.root, load_settings(self.repo.root)).folder
        assert "No findings" in self.check()
        return {path.stem: path.read_text() for path in (self.folder / "wiki").glob("*.md")}

    def diagrams(self, prefix):
        scripts = sorted((self.folder / "canvas/scripts").glob(f"diag_{prefix}*.py"))
        return [read_script(path.read_bytes(), path.name) for path in scripts]


@pytest.fixture
def knowledge(repo, tmp_path, monkeypatch):
    monkeypatch.setenv("TRIMMROG_KNOWLEDGE_ROOT", str(tmp_path / "knowledge"))
    return Knowledge(repo)


def test_an_application_is_shown_from_its_client_to_its_data(knowledge, monkeypatch):
    pages = knowledge.update(SHOP)
    assert (
        "| `POST /orders` | `buy` `shop/api.py:9` | `signed_in` | `pay` `web/cart.js:1`"
        " | `tests/test_api.py:3` |"
    ) in pages["entry-points"]
    settings = pages["settings-reference"]
    assert r"| `PORT` | `80\|80` | `shop/api.py:5` |" in settings
    assert "API_SECRET" in settings
    assert "hunter2" not in settings
    assert "ONLY_IN_TESTS" not in settings
    assert (
        "User by `user_id`\n- Written by: `SqlStore.put` `shop/store.py:6`" in pages["data-model"]
    )
    assert "Order\n- Queried by: `owner` `shop/store.py:9`" in pages["data-model"]
    assert (
        ", through Store.put\n    - writes the model Order, at `shop/store.py:8`" in pages["flows"]
    )
    (flow,) = knowledge.diagrams("flows")
    assert [(each.source, each.shown) for each in flow.arrows] == [
        ("web/cart.js", "POST /orders"),
        ("shop/api.py", "owner"),
        ("shop/store.py", "reads User"),
        ("shop/api.py", "SqlStore.put"),
        ("shop/store.py", "writes Order"),
    ]
    monkeypatch.setattr(pictures, "_exports", lambda _: pytest.fail("drawn again"))
    moved = knowledge.update({"shop/store.py": "# Orders.\n\n" + SHOP["shop/store.py"]})
    assert "at `shop/store.py:10`" in moved["flows"]


def test_a_persons_page_and_script_keep_names_that_come_to_be_generated(knowledge):
    knowledge.update({"shop/api.py": "def buy(): pass\n"})
    mine = {
        "wiki/data-model.md": '---\ntitle: "Mine"\n---\n\nMy words.\n',
        "canvas/scripts/diag_data_model.py": SCRIPT + 'box("api", code="shop/api.py")\n',
    }
    for name, text in mine.items():
        (knowledge.folder / name).write_text(text)
    knowledge.update(SHOP)
    assert {name: (knowledge.folder / name).read_text() for name in mine} == mine


def test_each_falsehood_in_a_sequence_or_among_entities_is_found(knowledge):
    knowledge.update(SHOP)
    sequence = {
        'message("web", "api", entry="POST /orders")': "",
        'message("db", "api", entry="/orders")': "",
        'message("api", "store", calls="SqlStore.put")': "",
        'message("api", "store", label="asks")': "",
        'message("store", "db", model="Order")': "",
        'message("store", "web", calls="pay", runtime="shop/store.py:8")': "",
        'message("store", "api", entry="POST /orders")': "arrow",
        'message("web", "store", entry="POST /orders")': "arrow",
        'message("web", "api", entry="GET /orders")': "arrow",
        'message("api", "store", calls="put_all")': "arrow",
        'message("api", "api", calls="owner")': "arrow",
        'message("store", "api", label="asks")': "arrow",
        'message("api", "db", model="Order")': "arrow",
    }
    entities = {
        'relation("Order", "User", field="user_id")': "",
        'relation("User", "Order")': "arrow",
        'relation("Order", "User", field="id")': "arrow",
        'relation("Order", "User", many=True)': "arrow",
        'entity("Store", code="shop/store.py")': "box",
        'entity("a", label="User", code="shop/models.py", columns=["name: str"])': "box",
    }
    for start, planted in ((SCRIPT + LANES, sequence), (SCRIPT + ENTITIES, entities)):
        (knowledge.folder / "canvas/scripts/diag_mine.py").write_text(start + "\n".join(planted))
        found = re.findall(r"diag_mine.py:(\d+): (\w+)", knowledge.check())
        lines = enumerate(planted.values(), start.count("\n") + 1)
        assert found == [(str(line), kind) for line, kind in lines if kind]


def test_sixty_models_are_drawn_in_areas_that_fit_a_page(knowledge):
    tables = "CREATE TABLE t0 (id INT);\n" + "".join(
        f"CREATE TABLE t{n} (id INT, a INT REFERENCES t0(id), b INT REFERENCES t{n // 3}(id));\n"
        for n in range(1, 60)
    )
    page = knowledge.update({"schema.sql": tables, "app.py": "def run(): pass\n"})["data-model"]
    diagrams = knowledge.diagrams("data_model")
    full = [box.name for diagram in diagrams for box in diagram.boxes if box.columns]
    assert sorted(full) == sorted(f"t{n}" for n in range(60))
    assert max(len(diagram.boxes) for diagram in diagrams) <= 17
    assert page.count("](../canvas/data-model") == len(diagrams)


def test_a_flow_through_many_files_is_cut_at_whole_calls(knowledge):
    files = {"main.py": "import a0, b0\nif __name__ == '__main__':\n    a0.f()\n    b0.f()\n"}
    for side in "ab":
        for n in range(4):
            onward = "back" if n == 3 else f"{side}{n + 1}"
            files[f"{side}{n}.py"] = f"import {onward}\ndef f(): {onward}.f()\n"
    files["b3.py"] = "import a0\ndef f(): a0.g()\n"
    files["a0.py"] += "def g(): h()\ndef h(): pass\n"
    knowledge.update(files | {"back.py": "def f(): pass\n"})
    (flow,) = (each for each in knowledge.diagrams("flows") if each.title == "main.py")
    assert [each.calls for each in flow.arrows] == ["f"] * 7
    assert flow.omitted == 4


def test_a_library_lists_what_its_front_file_offers(knowledge):
    names = [f"f{n}" for n in range(6)]
    pages = knowledge.update(
        {
            "lib/__init__.py": f"from lib.core import {', '.join(names)}\n__version__ = f0()\n",
            "lib/core.py": "".join(f"def {name}(): pass\n" for name in (*names, "inner")),
            "examples/blog/app.py": "import lib\n",
            "examples/blog/schema.sql": "CREATE TABLE post (id INT);\n",
        }
    )
    assert re.findall(r"\| `(\w+)`", pages["entry-points"]) == names
    assert not {"data-model", "settings-reference"} & pages.keys()


def test_a_flow_follows_the_overload_that_is_called(knowledge):
    source = """public class App {
  public static void main(String[] args) { load("a"); }
  static void load(int a, int b) { fetch(); }
  static void load(String a) { parse(); }
  static void fetch() {}
  static void parse() {}
}
"""
    flows = knowledge.update({"App.java": source})["flows"]
    assert "  - `App.load` `App.java:4`\n    - `App.parse` `App.java:6`\n" in flows
    assert "fetch" not in flows.partition("## `App.java`")[2].partition("##")[0]


@pytest.mark.parametrize(
    ("code", "access"),
    [
        ("Order.objects.filter(a=f(1))\n  .update(b=2)", "writes"),
        ("Order.objects.filter(a=other.update(1))", "reads"),
        ("Order.objects.order_by('created')", "reads"),
        ("o = get_object_or_404(Order, id=1)\no.save()", "writes"),
        ("void f(Order o) { orders.save(o); }", "writes"),
        ("o = Order()\nseen.add(o)\nother.o.save()", None),
        ("o = Order()\nuser.save()", None),
        ('"DELETE FROM `orders` WHERE"', "writes"),
        ('"INSERT INTO orders_log SELECT * FROM orders"', "reads"),
        ("Order.created_at", None),
    ],
)
def test_a_write_is_claimed_only_where_the_code_says_so(code, access):
    found = accesses_in(code, Model("Order", "orders", Place("models.py", "Order")))
    assert next(found, [None])[0] == access
