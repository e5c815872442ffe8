"""NestJS, and the injection that it shares with Angular."""

from framework_support import check_requests, entries, settings
from graph_support import check

CATS = """
    import { Controller, Get, Post, UseGuards, Version, applyDecorators } from "@nestjs/common";
    class SignedIn {} class Owner {}
    function Owned() { return applyDecorators(UseGuards(Owner)); }
    class Base { @Get("count") count() {} }
    @UseGuards(SignedIn)
    @Controller("cats")
    export class Cats extends Base {
        @Get() list() {}
        @Post(":id") @Version("2") @Owned() save() {}
        helper() {}
    }
    @Controller()
    export class Health { @Get("health") check() {} }
"""


def test_prefix_versions_and_module_paths(repo):
    files = {
        "src/cats.ts": CATS,
        "src/module.ts": """
            import { Module } from "@nestjs/common";
            import { RouterModule } from "@nestjs/core";
            import { Cats } from "./cats";
            @Module({ controllers: [Cats] }) class CatsModule {}
            const routes = [{ path: "pets", children: [CatsModule] }];
            @Module({ imports: [RouterModule.register(routes)] })
            export class AppModule {}
        """,
        "src/main.ts": """
            import { NestFactory } from "@nestjs/core";
            import { VersioningType } from "@nestjs/common";
            import { AppModule } from "./module";
            async function start() {
                const app = await NestFactory.create(AppModule);
                app.setGlobalPrefix("api", { exclude: ["health"] });
                app.enableVersioning({ type: VersioningType.URI, defaultVersion: "1" });
            }
        """,
    }
    assert entries(repo, files) == {
        "GET /api/v1/pets/cats -> Cats.list [SignedIn]",
        "GET /api/v1/pets/cats/count -> Base.count [SignedIn]",
        "POST /api/v2/pets/cats/{id} -> Cats.save [SignedIn, Owner]",
        "GET /v1/health -> Health.check",
    }


def test_middleware_and_global_guards(repo):
    module = """
        import { MiddlewareConsumer, Module, RequestMethod } from "@nestjs/common";
        import { APP_GUARD } from "@nestjs/core";
        import { Cats } from "./cats";
        class Log {} class Audit {} class Limit {}
        @Module({ providers: [{ provide: APP_GUARD, useClass: Limit }] })
        export class AppModule {
            configure(consumer: MiddlewareConsumer) {
                consumer.apply(Log).exclude("cats/count").forRoutes(Cats);
                consumer.apply(Audit).forRoutes({ path: "cats/:name", method: RequestMethod.POST });
            }
        }
    """
    assert entries(repo, {"cats.ts": CATS, "module.ts": module}) == {
        "GET /cats -> Cats.list [Log, Limit, SignedIn]",
        "GET /cats/count -> Base.count [Limit, SignedIn]",
        "POST /cats/{id} -> Cats.save [Audit, Log, Limit, SignedIn, Owner]",
        "GET /health -> Health.check [Limit]",
    }


def test_jobs_events_and_settings(repo):
    source = """
        import { Cron, Interval } from "@nestjs/schedule";
        import { EventEmitter2, OnEvent } from "@nestjs/event-emitter";
        import { ConfigService } from "@nestjs/config";
        import { Controller, Get } from "routing-controllers";
        export class Tasks {
            constructor(private events: EventEmitter2, private config: ConfigService) {}
            @Cron("0 * * * *") hourly() {
                this.events.emit("order.paid"); // => order.paid
                this.events.emit("order.lost");
            }
            @Interval(500) often() {
                this.config.get("PORT", 80);
                this.config.get("db.host") ?? "db";
            }
            @OnEvent("order.paid") thank() {}
        }
        @Controller("other") class Other { @Get() list() {} }
    """
    files = {"tasks.ts": source}
    assert entries(repo, files) == {
        "job Tasks.hourly -> Tasks.hourly",
        "job Tasks.often -> Tasks.often",
        "listener order.paid -> Tasks.thank",
    }
    assert settings(repo, files) == {"PORT=80", "config db.host=db"}
    check_requests(repo, files)


def test_providers(repo):
    source = """
        import { Inject, Injectable, Module } from "@nestjs/common";
        abstract class Store {}
        @Injectable() class Disk {}
        @Injectable() class Mailer {}
        function connect() {}
        const LIMITS = { most: 1 }, DB = Symbol("db");
        @Injectable()
        class Orders {
            constructor(
                store: Store, // -> @Disk
                mailer: Mailer, // -> @Mailer
                @Inject(DB) db: any, // -> @connect
                @Inject("limits") limits: any, // -> @LIMITS
                @Inject("missing") missing: Mailer,
            ) {}
        }
        class Plain { constructor(mailer: Mailer) {} }
        @Module({ providers: [
            Mailer,
            { provide: Store, useClass: Disk },
            { provide: DB, useFactory: connect, inject: [Mailer] }, // -> @Mailer
            { provide: "limits", useValue: LIMITS },
        ] })
        class AppModule {}
    """
    check(repo, {"app.ts": source}, ("framework",))


def test_angular(repo):
    source = """
        import { Component, Injectable, InjectionToken, inject } from "@angular/core";
        @Injectable({ providedIn: "root" }) class Users {}
        class Loud {}
        const LOG = new InjectionToken("log");
        const NOW = new InjectionToken("now", { factory: () => 1 });
        export const config = { providers: [{ provide: LOG, useClass: Loud }] };
        @Component({})
        class Page {
            users = inject(Users); // -> @Users
            log = inject(LOG); // -> @Loud
            now = inject(NOW); // -> @NOW
        }
    """
    check(repo, {"app.ts": source}, ("framework",))


def test_a_prefix_from_the_configuration_has_its_default(repo):
    files = {
        "cats.ts": CATS,
        "app.config.ts": """
            import { registerAs } from "@nestjs/config";
            export default registerAs("app", () => ({ prefix: process.env.PREFIX || "api" }));
        """,
        "main.ts": """
            import { NestFactory } from "@nestjs/core";
            import { ConfigService } from "@nestjs/config";
            const app = await NestFactory.create(class {});
            app.setGlobalPrefix(app.get(ConfigService).getOrThrow("app.prefix"));
        """,
    }
    assert "GET /api/health -> Health.check" in entries(repo, files)
    assert settings(repo, files) == {"PREFIX=api", "config app.prefix"}
