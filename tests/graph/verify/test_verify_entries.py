import pytest

from trimmrog.graph.frameworks.joins import JOINS
from verify_support import check, report

BASE = """
    import { initTRPC } from "@trpc/server";
    const t = initTRPC.create();
    export const router = t.router;
    export const open = t.procedure;
    export const shut = t.procedure;
"""
POSTS = """
    import { crud, other } from "library";
    import { open, shut } from "./base";
    export const postRouter = {
      all: open.query(() => 1),
      one: shut.query(() => 1),
    };
"""
ROOT = """
    import { router } from "./base";
    import { postRouter } from "./post";
    export const app = router({ post: postRouter });
"""
CLIENT = """
    import { createTRPCClient } from "@trpc/client";
    const api = createTRPCClient();
    api.post.all.query(); // %s
    api.post.never.query();
"""
FLASK = "from flask import Flask\napp = Flask(__name__)\n"


def lost(found):
    return sorted(entry.name for entry in found.lost)


@pytest.mark.parametrize(
    ("path", "old", "new", "verdict"),
    [
        ("post.ts", "all:", "list:", "broken"),
        ("post.ts", "all: open.query(() => 1),", "", "broken"),
        ("root.ts", "post:", "posts:", "broken"),
        ("root.ts", "post: postRouter", "", "broken"),
        ("post.ts", "all: open.query(() => 1)", "...crud()", "note"),
        ("post.ts", "all: open", "all: other", "note"),
        ("root.ts", "post: postRouter", "post: globalThis.wrap(postRouter)", "note"),
        ("base.ts", "open = t.procedure", "open = globalThis.made", "note"),
        ("post.ts", "() => 1", "() => 2", "fine"),
    ],
)
def test_a_procedure_that_is_gone(repo, path, old, new, verdict):
    files = {"base.ts": BASE, "post.ts": POSTS, "root.ts": ROOT, "client.ts": CLIENT % verdict}
    found = check(repo, files, {path: files[path].replace(old, new)})
    assert ("post.all" in lost(found)) == (verdict != "fine")
    assert all(each.causes == (path,) for each in found.broken + found.notes)


def test_a_prefix_that_changes_in_another_file(repo):
    app = FLASK + "from paths import API\n@app.get(API + '/orders')\ndef orders(): ...\n"
    test = "from app import app\napp.test_client().get('/v1/orders')  # broken\n"
    found = check(repo, {"paths.py": "API = '/v«1→2»'\n", "app.py": app, "test_app.py": test})
    assert lost(found) == ["GET /v1/orders"]


def test_routes_that_are_only_not_read_any_more(repo):
    views = "from app import app, shop\n@app.get('/a')\n@shop.get('/orders')\ndef orders(): ...\n"
    app = FLASK + "import library\nshop = «Flask→library.made»('shop')\n"
    client = "fetch('/orders') // note\n"
    check(repo, {"app.py": app, "views.py": views, "client.js": client})


def test_a_request_that_falls_to_another_route(repo):
    app = """
        from flask import Flask
        app = Flask(__name__)
        @app.get("/api/«tags→labels»/")
        def listed(): ...
        @app.get("/tags")
        def page(): ...
        «@app.get("/users/me")→»
        def me(): ...
        @app.get("/users/<name>")
        def user(name): ...
        @app.get("/«→v2/»carts")
        def carts(): ...
        @app.get("/items/<«id→pk»>")
        def item(**rest): ...
    """
    client = """
        export function load(base) {
          fetch(`${base}tags/`); // note
          fetch("/users/me"); // note
          fetch("/users/ann");
          fetch("/carts"); // note
          fetch(`${base}carts`);
          fetch("/items/1");
        }
    """
    found = check(repo, {"app.py": app, "client.js": client})
    assert found.notes[1].doubt == "GET /users/{name} may serve it now"


def test_a_string_that_is_the_name_of_a_lost_route(repo):
    urls = """
        from django.urls import path
        def view(request): ...
        urlpatterns = [
            path("a", view, name="«cart.show→basket»"),
            path("b", view, name="«home→start»"),
            path("«c→d»", view, name="cart.pay"),
        ]
    """
    pages = """
        from django.urls import reverse
        class Cart:
            view = "cart.show"  # note
            others = ["home", "cart.pay", "cart.shown", "see cart.show"]
            # "cart.show"
        def link():
            return reverse(  # broken
                "cart.show"
            )
    """
    check(repo, {"urls.py": urls, "pages.py": pages, "settings.py": "ROOT_URLCONF = 'urls'\n"})


def test_one_of_two_routes_with_the_same_path(repo):
    app = """
        from fastapi import APIRouter, FastAPI
        app, a, b = FastAPI(), APIRouter(), APIRouter()
        @a.get("/all")
        def one(): ...
        @«b→a».get("/all")
        def two(): ...
        app.include_router(a, prefix="/a")
        app.include_router(b, prefix="/b")
    """
    assert lost(check(repo, {"app.py": app})) == ["GET /b/all"]


def test_the_only_file_of_a_framework(repo):
    app = FLASK + "@app.get('/orders')\ndef orders(): ...\n"
    found = check(repo, {"app.py": app, "other.py": "x = 1\n"}, {"app.py": None})
    assert lost(found) == ["GET /orders"]


def test_nothing_is_joined_for_an_edit_that_leaves_the_routes(repo, monkeypatch):
    files = {"base.ts": BASE, "post.ts": POSTS, "root.ts": ROOT, "client.ts": CLIENT % ""}
    check(repo, files, {"post.ts": "\n\n" + POSTS.replace("() => 1", "() => [() => 2]")})
    joined, join = [], JOINS["entries"]
    monkeypatch.setitem(JOINS, "entries", lambda c, t: joined.extend(c) or join(c, t))
    assert (report(repo).lost, joined) == ([], [])
