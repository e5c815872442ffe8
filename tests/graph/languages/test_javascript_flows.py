"""Functions that reach a call through `arguments`, tables, wrappers and guessed receivers."""

from graph_support import check

RUNS = ("call", "value", "implicit")


def test_arguments_holds_what_is_passed(repo):
    check(repo, {"hooks.js": """
        function save() {}
        function send() {}
        function each(first) {
          const all = Array.prototype.slice.call(arguments)
          for (const hook of all) hook() // -> *save?, *send?
          later(() => arguments[1]()) // -> *save?, *send?
          later(function () { arguments[0]() })
        }
        each(save, send) // -> each
    """}, RUNS)  # fmt: skip


def test_call_and_apply_pass_on_all_but_the_receiver(repo):
    check(repo, {"relay.js": """
        function ping() {}
        function pong() {}
        function self() {}
        function second(a, b) {
          a() // -> *ping
          b() // -> *pong
        }
        second.call(self, ping, pong) // -> second
        function all(...hooks) { hooks[0]() } // -> *ping
        function relay() { all.apply(this, arguments) } // -> all
        relay(ping) // -> relay
        function some(...hooks) { hooks[0]() } // -> *pong
        function one(hook) { hook() }
        function spread(...given) { some(...given); one(...given) } // -> some, one
        spread(pong) // -> spread
    """}, RUNS)  # fmt: skip


def test_a_computed_key_may_name_any_property(repo):
    check(repo, {
        "steps.js": "export function build() {}\nexport function ship() {}",
        "main.js": """
            import * as steps from './steps.js'
            const base = { help() {} }
            const commands = { ...base, start() {}, retries: 3 }
            const api = { close() {} }
            for (const verb of ['get', 'put']) api[verb] = function () {}
            export function run(name) {
              commands[name]() // -> *base.help?, *commands.start?
              steps[name]() // -> *build?, *ship?
              api[name]() // -> api.[verb]
            }
        """,
    }, RUNS)  # fmt: skip


def test_calling_a_wrapped_lambda_leads_to_its_variable(repo):
    check(repo, {
        "jobs.js": """
            const timed = (job) => (...args) => job(...args)
            export const sweep = timed(() => 0) // -> timed
            export const other = timed(console.log) // -> timed
            export const best = [sweep].find((job) => job.ready)
        """,
        "main.js": """
            import { sweep, other, best } from './jobs.js'
            sweep() // -> *sweep
            other()
            best()
            later(sweep)
        """,
    }, RUNS)  # fmt: skip


def test_what_follows_from_a_guessed_receiver_is_likely(repo):
    check(repo, {
        "reply.js": """
            export class Reply {
              code(n) { return this }
              choose(ways, fallback) {
                ways.plain() // -> *plain?
                fallback() // -> *refuse?
              }
              finish() {}
            }
            class Race { finish() {} }
        """,
        "page.js": """
            function plain() {}
            function refuse() {}
            export function page(reply) {
              reply.code(200).finish() // -> Reply.code?, Reply.finish?
              reply.choose({ plain }, refuse) // -> Reply.choose?
            }
        """,
    }, RUNS)  # fmt: skip


def test_a_variable_may_hold_what_was_attached_to_a_librarys_object(repo):
    check(repo, {"main.js": """
        import { Socket } from 'net'
        import { session } from 'electron'
        class Session { renew() {} }
        class Link extends Socket {
          greet() {
            const session = this.session
            session.renew() // -> *Session.renew?
          }
        }
        session.renew()
    """}, RUNS)  # fmt: skip


def test_a_method_put_on_an_object_sees_its_others_and_a_prototype_is_not_called(repo):
    check(repo, {"main.js": """
        class Shop { open() {} }
        class Door { open() {} }
        const shop = new Shop() // -> Shop
        shop.reopen = function () { this.open() } // -> Shop.open
        function shared() {}
        const heir = Object.create(shared)
        heir()
    """}, RUNS)  # fmt: skip


def test_an_example_is_no_guess_for_code_outside_the_examples(repo):
    check(repo, {
        "lib/cli.js": "export class Cli { sayBye() {} }",
        "lib/plugin.js": "export const run = (it) => it.sayBye() // -> Cli.sayBye?",
        "lib/other.js": "export const run = (it) => it.showOff()",
        "examples/old/cli.js": "export class Old { sayBye() {} showOff() {} }",
        "examples/old/main.js": "export const run = (it) => it.showOff() // -> Old.showOff?",
    }, RUNS)  # fmt: skip


def test_a_method_that_may_as_well_be_a_librarys_is_likely(repo):
    check(repo, {"main.js": """
        import { EventEmitter } from 'events'
        class Plain extends EventEmitter {}
        class Topic { on() {} }
        const kinds = { plain: Plain, topic: Topic }
        export function listen(kind) {
          const socket = new kinds[kind]() // -> *Plain?, *Topic?
          socket.on('data') // -> *Topic.on?
        }
    """}, RUNS)  # fmt: skip
