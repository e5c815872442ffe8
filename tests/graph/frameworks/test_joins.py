"""What all frameworks share, shown with Express and `fetch`."""

from framework_support import check_requests, entries, services
from graph_support import graph_of

SERVER = """
    import express from "express";
    const app = express();
    app.get("/api/orders", function list() {});
    app.post("/api/orders", () => {});
    app.get("/api/orders/latest", () => {});
    app.get("/api/orders/:id", () => {});
    app.get("/api/files/*rest", () => {});
    app.get("/*all", () => {});
"""


def test_a_path_has_every_prefix_that_its_router_is_mounted_under(repo):
    files = {
        "paths.js": 'export const API = "/api"; export const V1 = `${API}/v1`;',
        "orders.js": """
            import { Router } from "express";
            const items = Router(), orders = Router(), lost = Router();
            export function one() {}
            items.get("/:item", one);
            orders.use("/:id/items", items);
            lost.get("/lost", one);
            export default orders;
        """,
        "app.js": """
            import express from "express";
            import orders from "./orders.js";
            import { V1 } from "./paths.js";
            const app = express();
            for (const base of [V1, "/old"]) app.use(base + "/orders", orders);
            app.use(process.env.BASE, orders);
        """,
    }
    assert entries(repo, files) == {
        "GET /api/v1/orders/{id}/items/{item} -> one",
        "GET /old/orders/{id}/items/{item} -> one",
        "GET {?}/{id}/items/{item} -> one",
        "GET {?}/lost -> one",
    }


def test_a_router_is_followed_into_the_functions_that_get_it(repo):
    files = {
        "routes.js": """
            function ping() {}
            function add(on, path, handler) { on.get(path, handler); }
            module.exports = function (app) { add(app, "/ping", ping); };
            function other(cache) { cache.get("/key", ping); }
            other(new Map());
        """,
        "app.js": 'const app = require("express")(); require("./routes")(app);',
    }
    assert entries(repo, files) == {"GET /ping -> ping"}


def test_middleware_guards_what_is_added_after_it_and_lies_under_its_prefix(repo):
    files = {
        "app.js": """
            import express from "express";
            const app = express(), shop = express.Router();
            function auth() {} function admin() {} function page() {}
            const caught = (handler) => (...args) => handler(...args);
            app.get("/open", page);
            app.use(auth);
            app.use("/admin", admin);
            app.get("/admin/users", caught(page));
            app.get("/administer", page);
            shop.get("/cart", admin, page);
            app.use("/shop", shop);
        """
    }
    assert entries(repo, files) == {
        "GET /open -> page",
        "GET /admin/users -> page [auth, admin, caught]",
        "GET /administer -> page [auth]",
        "GET /shop/cart -> page [auth, admin]",
    }


def test_routers_that_mount_each_other_end(repo):
    files = {
        "app.js": """
            import { Router } from "express";
            const a = Router(), b = Router();
            a.use("/b", b); b.use("/a", a); b.get("/x", () => {});
        """
    }
    assert entries(repo, files) == {"GET {?}/b/x -> <inline>"}


def test_what_a_test_serves_is_no_entry(repo):
    assert entries(repo, {"app.test.js": SERVER}) == set()


def test_a_request_leads_to_the_route_that_fits_best(repo):
    client = """
        const BASE = "http://localhost:3000/api";
        fetch("/api/orders?page=2"); // => GET /api/orders
        fetch(BASE + "/orders", { method: "POST" }); // => POST /api/orders
        fetch("/api/orders/latest"); // => GET /api/orders/latest
        export const one = (id) => fetch(`${BASE}/orders/${id}`); // => GET /api/orders/{id}
        one("latest");
        fetch("/api/files/a/b.txt"); // => GET /api/files/{*rest}
        fetch(`${process.env.API}/orders/5`); // => GET /api/orders/{id}?
        fetch("/api/orders", { method: "DELETE" });
        fetch("/nowhere");
        fetch("https://shop.example.com/api/orders");
        fetch(process.env.URL);
    """
    files = {"server.js": SERVER, "client.js": client}
    check_requests(repo, files)
    assert services(repo, files) == {
        "DELETE /api/orders",
        "GET /nowhere",
        "shop.example.com GET /api/orders",
    }


def test_a_wrapper_s_request_belongs_to_the_line_that_gives_the_url(repo):
    files = {
        "server.js": SERVER,
        "api.ts": """
            async function send(method: string, path: string) {
                return fetch(`/api${path}`, { method });
            }
            export const api = { get: (url) => send("GET", url), post: (url) => send("POST", url) };
            export function request({ url, method = "GET" }) { return fetch(url, { method }); }
        """,
        "page.ts": """
            import { api, request } from "./api";
            api.get("/orders"); // => GET /api/orders
            api.post("/orders"); // => POST /api/orders
            function show(id) { return api.get(`/orders/${id}`); } // => GET /api/orders/{id}
            show(3);
            request({ url: "/api/orders/latest" }); // => GET /api/orders/latest
        """,
    }
    check_requests(repo, files)


def test_a_host_that_most_requests_fit_is_taken_to_serve_the_repository(repo):
    client = """
        const BASE = "https://shop.example.com/api";
        fetch(`${BASE}/orders`); // => GET /api/orders?
        fetch(`${BASE}/orders/latest`); // => GET /api/orders/latest?
        fetch(`${BASE}/orders/5`); // => GET /api/orders/{id}?
    """
    check_requests(repo, {"server.js": SERVER, "client.js": client})


def test_of_two_applications_a_request_means_the_nearer(repo):
    files = {
        "a/server.js": SERVER,
        "a/client.js": 'fetch("/api/orders");',
        "b/server.js": SERVER,
    }
    with graph_of(repo, files) as graph:
        assert graph.dependencies() == {"a/client.js": ("a/server.js",)}


def test_a_base_that_is_unknown_or_a_fallback_is_unknown(repo):
    server = """
        import flask
        app = flask.Flask("a")
        @app.get("/tags")
        def page(): ...
        @app.get("/api/tags/")
        def data(): ...
        """
    client = """
        const base = document.body.dataset.base || ""
        const other = window.base || "/api"
        fetch(`${base}tags/?limit=1`)  // => GET /api/tags/?
        fetch(`${base}/tags`)  // => GET /tags?
        fetch(`${other}/tags/`)  // => GET /api/tags/?
        fetch("/tags/")  // => GET /tags
        """
    check_requests(repo, {"app.py": server, "web.js": client})


def test_a_test_whose_method_is_unknown_is_no_exact_test_of_each(repo):
    server = """
        import flask
        app = flask.Flask("a")
        @app.route("/tags", methods=["GET", "POST"])
        def tags(): ...
        """
    test = """
        from app import app
        def test_it(verb):
            app.test_client().open("/tags", method=verb)  # => GET /tags?, POST /tags?
        """
    check_requests(repo, {"app.py": server, "tests/test_it.py": test})
