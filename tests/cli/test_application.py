"""A front end, a back end and its tables, as the commands show them."""

import json

import pytest

from trimmrog.knowledge.changes import compare, records, structure

MODELS = """
    from sqlmodel import Field, SQLModel
    class User(SQLModel, table=True):
        id: int
    class LineItem(SQLModel, table=True):
        id: int
        owner_id: int = Field(foreign_key="user.id")
"""
ROUTES = """
    import os
    import httpx
    from fastapi import APIRouter, Depends
    from server.models import LineItem, User
    router = APIRouter(prefix="/items")
    def signed_in():
        return User()
    def store(title):
        "Keeps it in the basket."
        httpx.post("https://mail.example.com/send", timeout=os.getenv("MAIL_TIMEOUT", "5"))
        return LineItem()
    def tidy(): ...
    @router.post("/", dependencies=[Depends(signed_in)])
    def create_item():
        tidy()
        return store("x")
    @router.get("/{item_id}")
    def read_item(item_id): ...
"""
SHOP = {
    "server/__init__.py": "",
    "server/models.py": MODELS,
    "server/routes.py": ROUTES,
    "server/main.py": """
        from fastapi import FastAPI
        from server.routes import router
        app = FastAPI()
        app.include_router(router, prefix="/api")
        if __name__ == "__main__":
            print(app)
    """,
    "tests/test_items.py": """
        from fastapi.testclient import TestClient
        def test_create(client: TestClient):
            client.post("/api/items/")
    """,
    "web/client.ts": """
        // This file is auto-generated.
        export function createItem() { return fetch("/api/items/", { method: "POST" }); }
    """,
    "web/button.ts": """
        import { createItem } from "./client";
        export function onClick() { createItem(); }
    """,
    "web/page.ts": 'import { onClick } from "./button";\nexport function page() { onClick(); }\n',
}
INLINE = """
    import express from "express";
    const app = express();
    function load() {}
    function save() {}
    app.get("/a/:id", () => {
        load();
    });
    app.put("/a/:id", () => {
        save();
    });
    export const show = () => fetch("/a/1");
"""


@pytest.fixture
def shop(repo):
    repo.commit(SHOP)
    return repo


def lines(repo, *args):
    return repo.run(*args).stdout.splitlines()


def test_entries_and_models_are_listed(shop):
    assert lines(shop, "entries") == [
        "[http]",
        "POST /api/items/ → create_item (server/routes.py:14) [guards: signed_in]"
        " ← 1 caller, 1 test line",
        "GET /api/items/{item_id} → read_item (server/routes.py:18)",
        "[main]",
        "main server/main.py (server/main.py:1)",
    ]
    first = json.loads(shop.run("entries", "--kind", "HTTP", "--json").stdout)["entries"][0]
    assert (first["method"], first["path"], first["line"]) == ("POST", "/api/items/", 13)
    assert [(c["file"], c["line"]) for c in first["callers"]] == [
        ("tests/test_items.py", 3),
        ("web/client.ts", 2),
    ]
    assert lines(shop, "models")[:3] == [
        "LineItem (server/models.py:4), table lineitem",
        "  fields: id, owner_id",
        "  relations: owner_id → User",
    ]


def test_a_repository_with_none_says_what_could_be_seen(repo):
    repo.commit({"a.py": "def f(): ...\n"})
    for command in (["entries"], ["models"], ["find", "nothing"]):
        assert repo.run(*command).stdout.startswith("none found; only ")


def test_a_trace_leads_from_an_entry_to_its_data(shop):
    assert lines(shop, "trace", "POST /api/items") == [
        "POST /api/items/ → create_item (server/routes.py:14)",
        "  → signed_in (server/routes.py:6) [framework] uses User",
        "  → store (server/routes.py:8) uses LineItem, mail.example.com POST /send",
        "… 1 more symbol reached, left out: add --all",
        "[guards]",
        "signed_in (server/routes.py:6)",
        "[models]",
        "User (server/models.py:2), table user",
        "LineItem (server/models.py:4), table lineitem",
        "[services]",
        "mail.example.com: POST /send (server/routes.py:10)",
        "[settings]",
        "MAIL_TIMEOUT (server/routes.py:10)",
        "[callers]",
        "← createItem (web/client.ts:2)",
        "← test_create (tests/test_items.py:3)",
    ]
    report = json.loads(shop.run("trace", "create_item", "--json").stdout)
    assert {step["name"] for step in report["steps"]} >= {"tidy", "store"}


def test_a_trace_follows_a_click_to_the_table(shop):
    way = [
        "onClick (web/button.ts:2)",
        "  → createItem (web/client.ts:2)",
        "    → POST /api/items/ → create_item (server/routes.py:14)",
        "      → store (server/routes.py:8)",
        "        → LineItem (server/models.py:4)",
    ]
    assert lines(shop, "trace", "onClick", "--to", "LineItem") == way
    assert lines(shop, "trace", "web/button.ts", "--to", "lineitem") == way
    assert lines(shop, "trace", "read_item", "--to", "User")[0].startswith("no way found")


@pytest.mark.parametrize("name", ["GET /api/items/{item_id}", "get /api/items/:id", "/api/items/7"])
def test_an_entry_can_be_named_as_a_symbol_can(shop, name):
    heading = "GET /api/items/{item_id} → function read_item (server/routes.py:18)"
    assert [lines(shop, each, name)[0] for each in ("callers", "impact")] == [heading] * 2


def test_an_unknown_or_ambiguous_entry_comes_with_candidates(repo):
    repo.commit({"app.js": INLINE})
    assert "'PUT /a/{id}'" in repo.run("callers", "/a/1", status=1).stderr
    assert "Did you mean:\n  'GET /a/{id}'" in repo.run("trace", "GET /b/{id}", status=1).stderr


def test_unnamed_handlers_of_one_file_are_told_apart(repo):
    repo.commit({"app.js": INLINE})
    assert lines(repo, "callees", "PUT /a/1")[2:] == ["→ save (app.js:4)"]
    assert lines(repo, "callers", "GET /a/1")[2:] == [
        '← show (app.js:11) [framework]  export const show = () => fetch("/a/1");'
    ]
    assert "save" not in repo.run("trace", "show", "--all").stdout
    report = json.loads(repo.run("impact", "save", "--json").stdout)
    assert [entry["name"] for entry in report["entries"]] == ["PUT /a/{id}"]


def test_impact_has_the_entries_the_client_and_the_test(shop):
    report = json.loads(shop.run("impact", "signed_in", "--json").stdout)
    assert [entry["name"] for entry in report["entries"]] == ["POST /api/items/"]
    assert [test["file"] for test in report["tests"]] == ["tests/test_items.py"]
    shop.run("analyze")
    assert "note: called from outside, as POST /api/items/" in shop.read("server/routes.py.impact")
    assert "← createItem (web/client.ts:2) [framework]" in shop.read("server/routes.py.calls")


@pytest.mark.parametrize(
    ("words", "first"),
    [
        ("line items", "model LineItem (server/models.py:4), table lineitem"),
        ("create_item", "function create_item (server/routes.py:14)"),
        ("createItem", "function createItem (web/client.ts:2)"),
        ("post items", "entry POST /api/items/ (server/routes.py:13)"),
        ("mail timeout", "environment MAIL_TIMEOUT (server/routes.py:10), default 5"),
        ("BUTTON", "file web/button.ts"),
    ],
)
def test_find_puts_the_best_definition_first(shop, words, first):
    assert lines(shop, "find", *words.split())[:2] == ["[definitions]", first]


def test_find_sets_mentions_apart(shop):
    shop.write({"web/basket.ts": "export class Basket {}\n"})
    assert lines(shop, "find", "basket", "--kind", "symbol") == [
        "[definitions]",
        "class Basket (web/basket.ts:1)",
        "[mentions]",
        "function store (server/routes.py:8)",
    ]
    assert "letter or a digit" in shop.run("find", "***", status=2).stderr


def test_changes_has_routes_guards_columns_and_settings(shop):
    routes = ROUTES.replace("Depends(signed_in)", "").replace('"5"', '"9"')
    after = {
        "server/routes.py": routes.replace("/{item_id}", "/one/{item_id}"),
        "server/models.py": MODELS + "        title: str\n",
    }
    found = compare.between(shop.root, shop.commit(), shop.commit(after), ())
    rows = [" ".join(line.split()) for line in records.as_text(found).splitlines()]
    assert rows[3:8] == [
        "changed guards POST /api/items/: signed_in → none (server/routes.py:13)",
        "added entry GET /api/items/one/{item_id} (server/routes.py:17)",
        "added column LineItem.title: str (server/models.py:7)",
        "changed setting MAIL_TIMEOUT: 5 → 9 (server/routes.py:10)",
        "removed entry GET /api/items/{item_id} (server/routes.py:17)",
    ]


def test_a_route_alone_is_a_structural_change_unless_the_old_structure_knew_of_none(shop):
    after = {"server/main.py": SHOP["server/main.py"].replace("/api", "/api/v2")}
    assert compare.between(shop.root, shop.commit(), shop.commit(after), ()).application
    part = structure.Part("entry", "GET /", "", "a.py", 1)
    new = structure.Structure("b", {}, application=(part,))
    assert compare.compare(shop.root, structure.Structure("a", {}, application=()), new)
    assert not compare.compare(shop.root, structure.Structure("a", {}), new)


def test_the_overview_leads_from_front_end_to_database(shop, home):
    shop.run("init", "--no-daemon")
    (script,) = home.rglob("diag_overview.py")
    arrows = [line for line in script.read_text().splitlines() if line.startswith("arrow")]
    assert arrows == [
        'arrow("web", "server", label="HTTP", weight=1)',
        'arrow("server", "Database", weight=2)',
    ]
    shop.run("check")
    script.write_text(script.read_text() + 'arrow("web", "Database")\n')
    assert "Nothing in 'web'" in shop.run("check", status=1).stdout


def test_an_entry_is_found_by_its_bare_name(repo):
    server = """
        import { initTRPC } from "@trpc/server";
        const t = initTRPC.create();
        export const app = t.router({ posts: { all: t.procedure.query(() => 1) } });
    """
    urls = """
        from django.urls import path
        def cart(request): ...
        urlpatterns = [path("cart", cart, name="shop.basket")]
    """
    repo.commit({"server.ts": server, "urls.py": urls})
    repo.commit({"settings.py": "ROOT_URLCONF = 'urls'\n"})
    for command in ("callers", "trace", "impact"):
        assert lines(repo, command, "posts.all")[0] == "rpc posts.all (server.ts:3)"
    assert "Did you mean:\n  'rpc posts.all'" in repo.run("callers", "posts.al", status=1).stderr
    assert lines(repo, "callers", "shop.basket")[0] == "ANY /cart → function cart (urls.py:2)"


def test_guards_of_a_handler_that_was_not_found_are_unknown(repo):
    def urls(view):
        source = f"""
            from django.contrib.auth.decorators import login_required
            from django.urls import path
            import elsewhere
            @login_required
            def export(request): ...
            urlpatterns = [path("export", {view})]
            """
        repo.commit({"settings.py": "ROOT_URLCONF = 'urls'", "urls.py": source})

    def changed():
        found = json.loads(repo.run("changes", "HEAD~", "--json").stdout)["application"]
        return [(each["before"], each["after"]) for each in found]

    urls("elsewhere.export")
    urls("export")
    assert changed() == []
    urls("elsewhere.export")
    assert changed() == [("login_required", "unknown (handler not found)")]
    urls("export")
    urls("lambda request: None")
    assert changed() == [("login_required", "")]
