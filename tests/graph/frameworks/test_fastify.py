"""Fastify."""

from framework_support import check_requests, entries


def test_plugins_prefixes_and_hooks(repo):
    files = {
        "app.js": """
            import Fastify from "fastify";
            import fp from "fastify-plugin";
            import orders from "./orders.js";
            const app = Fastify();
            function traced() {} function ping() {}
            const tracing = fp(async (all) => { all.addHook("onRequest", traced); });
            app.register(tracing, { prefix: "/no" });
            app.get("/ping", { schema: {} }, ping);
            app.register(async (api) => {
                api.register(orders, { prefix: "/orders" });
                api.register(import("./users.js"), { prefix: "/users" });
            }, { prefix: "/api" });
        """,
        "orders.js": """
            function signedIn() {} function owns() {} function list() {} function save() {}
            function more(on) { on.get("/more", { handler: list }); }
            export default async function (server, options) {
                server.addHook("preHandler", signedIn);
                server.addHook("onSend", list);
                server.route({
                    method: ["PUT", "POST"], url: "/:id", onRequest: [owns], handler: save,
                });
                more(server);
                options.get("/no", list);
            }
        """,
        "users.js": 'export default async (app) => { app.get("/me", () => {}); };',
    }
    assert entries(repo, files) == {
        "GET /ping -> ping [traced]",
        "PUT /api/orders/{id} -> save [traced, signedIn, owns]",
        "POST /api/orders/{id} -> save [traced, signedIn, owns]",
        "GET /api/orders/more -> list [traced, signedIn]",
        "GET /api/users/me -> <inline> [traced]",
    }


def test_autoloaded_folders(repo):
    plugin = 'module.exports = async function (app) { app.get("/%s", function show() {}); };'
    files = {
        "app.js": """
            const path = require("node:path"), load = require("@fastify/autoload");
            module.exports = async function (app, options) {
                app.register(load, {
                    dir: path.join(__dirname, "routes"), autoHooks: true, routeParams: true,
                    options: { prefix: "/api" },
                });
            };
        """,
        "routes/root.js": plugin % "home",
        "routes/users/_id/index.js": plugin % "name",
        "routes/users/_id/passed.js": plugin % "over",
        "routes/users/_id/autohooks.js": """
            module.exports = async (app) => { app.addHook("onRequest", function owns() {}); };
        """,
        "other/loose.js": plugin % "loose",
    }
    assert entries(repo, files) == {
        "GET /api/home -> exports.show",
        "GET /api/users/{id}/name -> exports.show [owns]",
    }


def test_typed_plugins_are_found_once_wherever_they_are_registered(repo):
    files = {
        "routes.ts": """
            import { FastifyInstance, FastifyPluginAsync } from "fastify";
            function show() {}
            export async function known(app: FastifyInstance) { app.get("/a", show); }
            export function helper(app: FastifyInstance) { app.get("/b", show); }
            export const lost: FastifyPluginAsync = async (app) => {
                app.withTypeProvider().get("/c", show);
            };
        """,
        "app.ts": """
            import { fastify } from "fastify";
            import { known, helper } from "./routes";
            export const app = fastify();
            app.register(known, { prefix: "/v1" });
            helper(app);
        """,
        "app.test.ts": """
            import { app } from "./app";
            app.inject({ method: "GET", url: "/v1/a" }); // => GET /v1/a
            app.inject().get("/b"); // => GET /b
            app.inject("/a");
        """,
    }
    assert entries(repo, files) == {"GET /v1/a -> show", "GET /b -> show", "GET {?}/c -> show"}
    check_requests(repo, files)
