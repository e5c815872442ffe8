"""Express and Koa's router."""

from framework_support import entries


def test_routes_chains_and_tables_of_mounts(repo):
    files = {
        "orders.js": """
            const router = require("express").Router();
            function signedIn() {} function list() {} function add() {} function drop() {}
            router.route("/").all(signedIn).get(list).post(add);
            router.delete(["/:id", "/old/:id"], [signedIn], drop);
            module.exports = router;
        """,
        "app.js": """
            const express = require("express");
            const orders = require("./orders");
            const app = express();
            function failed(error, request, response, next) {}
            app.use(failed);
            const table = [{ path: "/orders", route: orders }];
            table.forEach((row) => app.use(row.path, row.route));
            app.get("view engine");
        """,
    }
    assert entries(repo, files) == {
        "GET /orders/ -> list [signedIn]",
        "POST /orders/ -> add [signedIn]",
        "DELETE /orders/{id} -> drop [signedIn]",
        "DELETE /orders/old/{id} -> drop [signedIn]",
    }


def test_routers_that_typed_functions_and_classes_make(repo):
    source = """
        import express, { Router, Express } from "express";
        function ping() {}
        function health(): Router {
            const router = Router();
            router.get("/ping", ping);
            return router;
        }
        async function build(): Promise<Express> { return express(); }
        class Users {
            router = Router();
            path = "/users";
            constructor() { this.router.get(`${this.path}/:id`, this.show); }
            show = () => {};
        }
        const app = await build();
        app.use("/health", health());
        app.use("/v1", new Users().router);
    """
    assert entries(repo, {"app.ts": source}) == {
        "GET /health/ping -> ping",
        "GET /v1/users/{id} -> Users.show",
    }


def test_a_function_that_is_given_the_application_mounts_on_it(repo):
    files = {
        "routes.js": """
            const router = require("express").Router();
            function signedIn() {} function ping() {}
            router.get("/ping", ping);
            module.exports = ({ app }) => { app.use(signedIn); app.use(router); };
        """,
        "app.js": 'const app = require("express")(); require("./routes")({ app });',
    }
    assert entries(repo, files) == {"GET /ping -> ping [signedIn]"}


def test_koa(repo):
    source = """
        import Koa from "koa";
        import Router from "@koa/router";
        const app = new Koa(), api = new Router({ prefix: "/api" }), users = new Router();
        function show() {}
        users.prefix("/users");
        users.get("user", "/:id", show);
        api.use("/v1", users.routes(), users.allowedMethods());
        app.use(api.routes());
    """
    assert entries(repo, {"app.js": source}) == {"GET /api/v1/users/{id} -> show"}


def test_a_namesake_serves_nothing(repo):
    source = """
        import "express";
        import { Router } from "director";
        Router().get("/a", () => {});
    """
    assert entries(repo, {"app.js": source}) == set()


def test_controllers_that_an_application_class_is_given(repo):
    source = """
        import express, { Router } from "express";
        interface Part { path: string; router: Router }
        class Handlers { list() {} }
        class Users implements Part {
            path = "/users";
            router = Router();
            handlers = new Handlers();
            constructor() { this.router.get("/all", this.handlers.list.bind(this.handlers)); }
        }
        class App {
            app: express.Application;
            constructor(parts: Part[]) { this.app = express(); this.mount(parts); }
            mount(parts: Part[]) {
                const base = process.env.BASE || "/api";
                parts.forEach((part) => { this.app.use(base + part.path, part.router); });
            }
        }
        new App([new Users()]);
    """
    assert entries(repo, {"app.ts": source}) == {"GET /api/users/all -> Handlers.list"}


def test_middleware_is_named_for_what_it_does_and_none_is_lost(repo):
    files = {
        "auth.js": """
            const { body } = require("express-validator");
            function jwt() {} function loose() {} function admin() {}
            const rules = [body("a").trim().withMessage("m"), body("b").isLength(1), admin];
            module.exports = { jwt, loose, admin, rules };
        """,
        "app.js": """
            const app = require("express")();
            const { param } = require("express-validator");
            const auth = require("./auth");
            const asyncHandler = (fn) => (a, b, next) => fn(a, b, next).catch(next);
            const optional = (fn) => (a, b, next) => next();
            const both = [auth.jwt, auth.admin];
            function show() {}
            app.get("/a", asyncHandler(auth.jwt), asyncHandler(auth.admin), asyncHandler(show));
            app.get("/b", auth.rules, param("id").isInt().withMessage("m"), show);
            app.get("/c", asyncHandler(process.env.OPEN ? auth.loose : auth.jwt), show);
            app.get("/d", optional(auth.jwt), optional(show));
            app.get("/e", ...both, show);
            app.get("/f", auth.missing, auth[process.argv[2]], show);
            app.get("/g", process.env.OPEN ? [] : both, show);
            app.get("/h", asyncHandler(async () => {}), show);
            app.use(asyncHandler(auth.jwt));
            app.get("/i", show);
        """,
    }
    assert entries(repo, files) == {
        "GET /a -> show [auth.jwt, auth.admin]",
        "GET /b -> show [auth.rules, admin, param]",
        "GET /c -> show [auth.loose or auth.jwt]",
        "GET /d -> show [optional(auth.jwt), optional]",
        "GET /e -> show [auth.jwt, auth.admin]",
        "GET /f -> show [auth.missing, <function>]",
        "GET /g -> show [nothing or auth.jwt and auth.admin]",
        "GET /h -> show [<function>]",
        "GET /i -> show [auth.jwt]",
    }
