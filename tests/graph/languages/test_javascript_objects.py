"""Objects that get their members at run time, and the wrappers and stores of common libraries."""

from graph_support import check
from trimmrog.graph.languages.typescript import LANGUAGE


def test_a_function_bound_to_this_shares_the_receiver(repo):
    check(repo, {"queue.js": """
        class Queue {
          drain(jobs) {
            later(function () { this.run() }.bind(this)) // -> Queue.run
            jobs.forEach(function () { this.run() }, this) // -> Queue.run
            ;(function () { this.run() }).call(this) // -> Queue.run
            later(function () { this.run() }.bind(jobs))
          }
          run() {}
        }
        class Race { run() {} }
    """})  # fmt: skip


def test_jsdoc_spells_out_objects(repo):
    check(repo, {"main.js": """
        class Db { open() {} }
        class Door { open() {} }
        /**
         * @typedef {Object} House
         * @property {Door} door
         * @property {function(string): void} [ring]
         */
        /**
         * @param {House} house
         * @param {object} [settings]
         * @param {object} settings.stores
         * @param {?Db} settings.stores.main
         */
        function enter(house, { stores }) {
          house.door.open() // -> Door.open
          stores.main.open() // -> Db.open
        }
    """})  # fmt: skip


def test_members_are_assigned_from_inner_functions(repo):
    check(repo, {"main.js": """
        class Pool {
          static get() { return (Pool.only ??= new Pool()) } // -> Pool
          static peek() { return Pool.only }
          take() {}
        }
        class Bus { take() {} }
        const tools = {}
        function install(bus) {
          const own = new Bus() // -> Bus
          tools.ride = function () {
            own.take() // -> Bus.take
            this.park() // -> tools.park
          }
        }
        tools.park = function () { this.bus = new Bus() } // -> Bus
        Pool.peek().take() // -> Pool.peek, Pool.take
        tools.ride() // -> install.tools.ride
        tools.bus.take() // -> Bus.take
    """})  # fmt: skip


def test_modules_are_merged(repo):
    check(repo, {
        "a.js": "exports.add = () => {}",
        "b.js": "module.exports = { cut() {} }",
        "spread.js": "const b = require('./b')\nmodule.exports = { ...require('./a'), ...b }",
        "copied.js": "Object.assign(exports, require('./b'), { own() {} })",
        "main.js": """
            const { add, cut } = require('./spread'), copied = require('./copied')
            add() // -> add
            cut() // -> cut
            copied.cut() // -> cut
            copied.own() // -> own
            copied.add()
        """,
    })  # fmt: skip


def test_mixins_and_prototype_chains(repo):
    check(repo, {
        "verbs.js": "var verbs = module.exports = {}\nverbs.say = function () {}",
        "main.js": """
            var verbs = require('./verbs'), mixin = require('merge-descriptors')
            function make() {
              var bot = function () { bot.say() } // -> verbs.say
              mixin(bot, verbs, false)
              return bot
            }
            make().say() // -> make, verbs.say
            var parent = { hide() {}, show() {} }, child = Object.create(parent), late = {}
            child.hide = function () { this.show() } // -> parent.show
            child.hide() // -> child.hide
            Object.setPrototypeOf(late, child)
            late.show() // -> parent.show
            var plain = {}, both = merge(plain, parent)
            plain.show()
        """,
    })  # fmt: skip


def test_methods_reach_a_prototype_indirectly(repo):
    check(repo, {"main.js": """
        const walking = { walk() {} }
        function Cat() {}
        Object.assign(Cat.prototype, walking, { purr() { this.walk() } }) // -> walking.walk
        function Lion() {}
        const fn = Lion.prototype = Object.create(Cat.prototype, { roar: { value() {} } })
        fn.purr = function () { Cat.prototype.purr.call(this) } // -> Cat.purr
        Lion.walk = function () {}
        Object.defineProperty(fn, 'cub', { get: function () { return new Cat() } }) // -> Cat
        const simba = new Lion() // -> Lion
        simba.purr() // -> Lion.purr
        simba.roar() // -> Lion.roar
        simba.walk() // -> walking.walk
        Lion.walk() // -> Lion.walk
        simba.cub.purr() // -> Cat.purr
    """})  # fmt: skip


def test_a_loop_over_names_defines_a_method_of_each(repo):
    check(repo, {"main.js": """
        const levels = ['low', 'high'], pen = {}, web = {}, some = {}
        for (const level of [...levels, 'top']) pen[level] = function () {}
        require('methods').concat('all').forEach(function (verb) { web[verb] = function () {} })
        unknown.forEach((name) => { some[name] = function () {} })
        pen.top() // -> pen.[level]
        pen[levels[0]]() // -> pen.[level]
        pen.middle()
        web.patch() // -> web.[verb]
        web.all() // -> web.[verb]
        some.thing()
    """})  # fmt: skip


def test_a_class_keeps_the_base_that_its_mixins_are_given(repo):
    check(repo, {"main.ts": """
        class Shape { draw() {} }
        class Card { draw() {} }
        function Moves(Base) { return class Moving extends Base { move() {} } }
        const Fades = (Base) => class extends Base {}
        class Ball extends Fades(Moves(Shape)) {} // -> Fades, Moves
        new Ball().move() // -> Ball, Moves.Moving.move
        new Ball().draw() // -> Ball, Shape.draw
    """})  # fmt: skip


def test_a_returned_array_is_taken_apart_by_position(repo):
    check(repo, {"main.ts": """
        function up() {}
        function down() {}
        async function steps() { return [up, down] as const }
        const [, second] = await steps() // -> steps
        second() // -> down
    """})  # fmt: skip


def test_a_function_called_on_the_spot_gets_its_arguments(repo):
    check(repo, {
        "umd.js": """
            (function (scope, build) {
              if (typeof exports === 'object') module.exports = build()
              else scope.Money = build()
            }(this, function () {
              return { round: function () {} }
            }))
        """,
        "page.js": "Money.round() // -> round",
        "main.js": "require('./umd').round() // -> round",
    })  # fmt: skip


def test_what_is_put_on_the_global_object_is_global(repo):
    check(repo, {
        "one.js": """
            (function (root) {
              root.Shop = root.Shop || {}
              Shop.pay = function () {}
              globalThis['greet'] = () => {}
            })(window)
        """,
        "two.mjs": """
            export function greet() { window.greet() } // -> one.js:greet
            export function inner(window) { window.greet() }
            Shop.pay() // -> pay
            class Page { reloadAll() {} }
            window.frames.reloadAll()
        """,
    })  # fmt: skip


def test_a_receiver_named_like_a_class_is_a_likely_instance(repo):
    check(repo, {
        "parts.js": "export class Invoice { send() {} }\nexport const reply = { send() {} }",
        "fake.test.js": "const wire = { send() {} }",
        "main.js": """
            export function handle(invoice, context, wire) {
              invoice.send() // -> Invoice.send?
              context.reply.send() // -> reply.send?
              wire.send()
              const { reply } = require('library')
              reply.send()
            }
        """,
    })  # fmt: skip


def test_zustand(repo):
    check(repo, {"main.js": """
        import make, { create } from 'zustand'
        import { devtools, persist } from 'zustand/middleware'
        const useA = create()(devtools(persist(() => ({ wipe() {} }), { name: 'a' })))
        const useB = make(() => ({ drop: () => {} }))
        useA((all) => all.wipe)() // -> wipe
        useA.getState().wipe() // -> wipe
        const { drop } = useB()
        drop() // -> drop
    """})  # fmt: skip


def test_components_behind_wrappers(repo):
    check(repo, {
        "List.jsx": """
            const List = () => null
            export default withRouter(connect(null, {})(List))
        """,
        "Map.jsx": "export function Pin() {}\nexport default function Map() {}",
        "App.jsx": """
            import React from 'react'
            import dynamic from 'next/dynamic'
            import Rows from './List'
            const World = React.lazy(async () => await import('./Map'))
            const Marker = dynamic(() => import('./Map').then((all) => all.Pin))
            const a = <Rows /> // -> List
            const b = <World /> // -> Map
            const c = <Marker /> // -> Pin
        """,
    })  # fmt: skip


def test_forms_that_the_grammar_rejects(repo):
    source = """
        export type * from './other'
        interface Box<in out T> {}
        function actual<T>() {}
        const real = actual<typeof import('./other')>() // -> actual
    """
    check(repo, {"main.ts": source})
    assert not LANGUAGE.extract(source.encode(), ".ts").outline.partial


def test_a_constructor_is_exported_where_it_is_declared(repo):
    check(repo, {
        "queue.js": """
            var Queue = exports = module.exports = function () { this.reset() } // -> Queue.reset
            Queue.prototype.reset = function () {}
        """,
        "shapes.js": """
            var Ring = exports.Ring = function () {}, alias
            Ring.prototype.reset = function () {}
            var Dot = alias = function () { this.reset() } // -> Dot.reset
            Dot.prototype.reset = function () {}
        """,
        "main.js": """
            const Line = require('./queue'), { Ring } = require('./shapes')
            const a = new Line() // -> Queue
            a.reset() // -> Queue.reset
            new Ring().reset() // -> Ring, Ring.reset
        """,
    })  # fmt: skip


def test_assigning_proto_inherits(repo):
    check(repo, {"a.js": """
        function Pipe() {}
        Pipe.prototype.close = function () {}
        function Tap() {}
        Tap.prototype.__proto__ = Pipe.prototype
        Tap.prototype.drain = function () { this.close() } // -> Pipe.close
        const tools = { close() {} }
        const kit = {}
        kit.__proto__ = tools
        kit.close() // -> tools.close
    """})  # fmt: skip


def test_a_receivers_name_says_more_than_a_method_nearby(repo):
    check(repo, {
        "mailer.js": "export class Mailer { flushAll() {} }",
        "shop.js": """
            class Shop { flushAll() {} }
            class Entry { isFile() {} }
            function finish(mailer, stat) {
              mailer.flushAll() // -> Mailer.flushAll?
              stat.isFile()
            }
        """,
        "tools.js": "export const tools = { pack() {} }",
        "bag.js": """
            class Bag { pack() {} }
            export function leave(trip) { trip.tools.pack() } // -> tools.pack?
        """,
    })  # fmt: skip
