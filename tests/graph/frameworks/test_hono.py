"""Hono."""

from framework_support import check_requests, entries


def test_routes_mounts_middleware_and_clients(repo):
    files = {
        "books.ts": """
            import { Hono } from "hono";
            function list() {} function add() {} function show() {} function valid() {}
            export const books = new Hono().get("/all", list).post(valid, add)
                .get("/:id{[0-9]+}", show);
        """,
        "app.ts": """
            import { Hono } from "hono";
            import { OpenAPIHono, createRoute } from "@hono/zod-openapi";
            import { books } from "./books";
            function signedIn() {} function exact() {} function purge() {} function tasks() {}
            export const app = new Hono().basePath("/api");
            app.use("/books/*", signedIn);
            app.use("/books", exact);
            app.route("/books", books);
            app.on(["PUT", "DELETE"], "/cache", purge);
            const described = new OpenAPIHono();
            described.openapi(createRoute({ method: "get", path: "/tasks/{id}" }), tasks);
            app.route("/", described);
            new Map().get("/key", purge);
        """,
        "app.test.ts": """
            import { hc } from "hono/client";
            import { app } from "./app";
            app.request("/api/cache", { method: "PUT" }); // => PUT /api/cache
            hc("/api").tasks[":id"].$get(); // => GET /api/tasks/{id}
        """,
    }
    assert entries(repo, files) == {
        "GET /api/books/all -> list [signedIn]",
        "POST /api/books/all -> add [signedIn, valid]",
        "GET /api/books/{id} -> show [signedIn]",
        "PUT /api/cache -> purge",
        "DELETE /api/cache -> purge",
        "GET /api/tasks/{id} -> tasks",
    }
    check_requests(repo, files)


def test_routers_of_one_factory_are_told_apart(repo):
    source = """
        import { Hono } from "hono";
        function router() { return new Hono({ strict: false }); }
        function one() {} function two() {}
        const first = router().get("/x", one), second = router().get("/y", two);
        new Hono().use(async () => { check(); }).route("/a", first).route("/b", second);
    """
    assert entries(repo, {"app.ts": source}) == {
        "GET /a/x -> one [<function>]",
        "GET /b/y -> two [<function>]",
    }
