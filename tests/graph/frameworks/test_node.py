"""Node's events and environment, commander and node-config."""

from framework_support import check_requests, entries, settings


def test_an_event_reaches_the_listeners_of_its_own_emitter(repo):
    source = """
        import { EventEmitter } from "node:events";
        const bus = new EventEmitter(), other = new EventEmitter();
        function paid() {} function done() {}
        bus.on("paid", paid).once("closed", () => {});
        bus.emit("paid"); // => paid
        bus.emit("closed"); // => closed
        other.emit("paid");
        class Job extends EventEmitter {
            finish() { this.emit("done"); } // => done
        }
        class Export extends Job {}
        class Import extends Job { finish() { this.emit("done"); } }
        new Export().on("done", done);
        socket.on("data", done);
    """
    files = {"bus.js": source}
    assert entries(repo, files) == {
        "listener paid -> paid",
        "listener closed -> <inline>",
        "listener done -> done",
    }
    check_requests(repo, files)


def test_commands(repo):
    files = {
        "cli.js": """
            import { Command } from "commander";
            import { build } from "./build.js";
            const program = new Command();
            function add() {}
            program.name("tool").version("1");
            const remote = program.command("remote").description("Remotes");
            remote.command("add <name>").option("-f").action(add);
            program.addCommand(build);
            store.command("no").action(add);
        """,
        "build.js": """
            import { Command } from "commander";
            export const build = new Command("build").action(function run() {});
        """,
    }
    assert entries(repo, files) == {"command tool remote add -> add", "command tool build -> run"}


def test_settings(repo):
    files = {
        "a.ts": """
            import config from "config";
            const port = Number(process.env.PORT) || 3000, key = process.env["KEY"];
            const { HOST = "localhost", USER: user } = process.env;
            const api = import.meta.env.VITE_API ?? "/api";
            process.env.WRITTEN = "1";
            config.get("db.host");
        """,
        "b.js": "function f(process) { return process.env.NOT; } config.get('no');",
    }
    assert settings(repo, files) == {
        "PORT=3000",
        "KEY",
        "HOST=localhost",
        "USER",
        "VITE_API=/api",
        "config db.host",
    }
