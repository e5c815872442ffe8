"""The data symbols, references and implicit calls of TypeScript, JavaScript and components."""

from graph_support import check_uses, edges, graph_of, symbols
from trimmrog.graph.facts import Call, Name, Text
from trimmrog.graph.languages.typescript import LANGUAGE


def test_what_is_a_symbol(repo):
    source = """
        export const LIMIT = 5, { low } = range()
        let count = 0
        enum Colour { Red }
        interface Shape { size: { width: number } }
        type Point = Shape & { x: number }
        const ROUTES = Object.freeze({ home: "/", user: { list: "/u" }, count })
        const origin: Point = { x: 0 }
        class Order {
          static rate = 1
          constructor(private id: string, other: string) {}
          get label() { const local = { a: 1 }; return local }
        }
        function f(options: { quiet: boolean }) {}
        for (const each of []) { const inner = 1 }
    """
    assert symbols(repo, {"m.ts": source}) == {
        **dict.fromkeys(["LIMIT", "low", "ROUTES", "origin"], "constant"),
        **dict.fromkeys(["Shape.size", "Shape.size.width", "Point.x"], "property"),
        **dict.fromkeys(["ROUTES.home", "ROUTES.user", "ROUTES.user.list"], "property"),
        **dict.fromkeys(["Order.rate", "Order.id"], "field"),
        **dict.fromkeys(["Colour", "Point"], "type"),
        "count": "variable",
        "Colour.Red": "enum-member",
        "Shape": "interface",
        "Order": "class",
        "Order.constructor": "constructor",
        "Order.label": "method",
        "f": "function",
    }
    with graph_of(repo) as graph:
        assert [s.name for s in graph.outline("m.ts").symbols if s.public] == ["LIMIT", "low"]


def test_reads_writes_imports_and_types(repo):
    check_uses(repo, {
        "m.ts": """
            export const LIMIT = 5
            export let count = 0
            export enum Size { Big }
            export interface Order { total: number; note?: string }
            export const Row = {}
            export type Row = number
            export function bump() { count++ } // -> &count
        """,
        "index.ts": "export { LIMIT as MOST } from './m' // -> &LIMIT",
        "u.ts": """
            import * as m from './m'
            import { MOST } from './index' // -> &LIMIT
            import type { Order } from './m' // -> &Order
            function pay(order: Order, LIMIT: number) { // -> &Order
              order.total += MOST + LIMIT // -> &Order.total, &LIMIT
              const { note } = order // -> &Order.note
              const copy = { note, total: order['total'] } // -> &Order.total
              return [copy.total, copy.note, m.Size.Big] // -> &Size, &Size.Big
            }
            pay( // -> pay
              { total: m.count }, 0) // -> &Order.total, &count
            type A = keyof Order // -> &Order
            type B<T> = T extends m.Size ? 1 : Pick<Order, 'note'> // -> &Size, &Order, &Order.note
        """,
        "v.ts": "import { Row } from './m' // -> &Row",
    })  # fmt: skip
    with graph_of(repo) as graph:
        assert len(graph.outgoing("v.ts")["m.ts"]) == 2


def test_a_discriminant_tells_whose_property_is_meant(repo):
    many = "".join(f"interface T{n} {{ kind: 't{n}'; id: 0 }}\n" for n in range(12))
    check_uses(repo, {"m.ts": many + """
        enum Kind { Cash }
        interface Card { kind: 'card' | 'chip'; id: 1; take(): void }
        interface Cash { kind: Kind.Cash; id: 2; take(): void } // -> &Kind, &Kind.Cash
        type Done = { ok: true; id: 3 }
        type Failed = { ok: false; id: 4 }
        function f(outcome: Done | Failed) { // -> &Done, &Failed
          if (!outcome.ok) // -> &Done.ok, &Failed.ok
            return outcome.id // -> &Failed.id
          outcome.id // -> &Done.id
        }
        function g(pay: Card | T0 | T1) { // -> &Card, &T0, &T1
          switch (pay.kind) { // -> &Card.kind, &T0.kind, &T1.kind
            case 'chip': pay.take(); break // -> Card.take
            case 't0': pay.id // -> &T0.id
            case 't1': pay.id // -> &Card.id, &T0.id, &T1.id
          }
        }
        type Low = T0 | T1 | T2 | T3 | T4 | T5 // -> &T0, &T1, &T2, &T3, &T4, &T5
        type High = T6 | T7 | T8 | T9 | T10 | T11 // -> &T6, &T7, &T8, &T9, &T10, &T11
        const last: Low | High = // -> &Low, &High
          { kind: 't11', id: 0 } // -> &T11.kind, &T11.id
    """})  # fmt: skip


def test_javascript_defines_data_by_assigning_it(repo):
    check_uses(repo, {
        "m.js": """
            exports.LIMIT = 5
            window.theme = 'dark'
            class Cart {
              constructor() {
                this.lines = []
                this.add = this.add.bind(this) // -> &Cart.add
              }
              add() { this.lines = [] } // -> &Cart.lines
            }
            Cart.made = 0 // -> &Cart
            exports.Cart = Cart // -> &Cart
        """,
        "whole.js": "const PORT = 80\nmodule.exports = PORT // -> &PORT",
        "u.js": """
            const { LIMIT, Cart } = require('./m') // -> &LIMIT, &Cart
            const port = require('./whole')
            /**
             * @param {Cart} cart // -> &Cart
             */
            function f(cart) {
              return cart.lines + Cart.made // -> &Cart.lines, &Cart, &Cart.made
                + LIMIT + port + theme // -> &LIMIT, &PORT, &theme
            }
        """,
    })  # fmt: skip


def test_a_static_field_and_its_namesake(repo):
    source = "class Clock {\n static now = 1\n now = 2\n}\nClock.now\nnew Clock().now\n"
    with graph_of(repo, {"m.ts": source}) as graph:
        lines = {key: symbol.line for key, symbol in graph.symbols("m.ts").items()}
        found = {(e.line, lines[e.target]) for e in graph.outgoing("m.ts")["m.ts"]}
    assert found == {(5, 1), (5, 2), (6, 1), (6, 3)}


def test_implicit_calls(repo):
    check_uses(repo, {"m.ts": """
        class Bag {
          get size() { return 1 }
          set size(value) {}
          *[Symbol.iterator]() {}
          [Symbol.dispose]() {}
        }
        function f(bag: Bag) { // -> &Bag
          bag.size // -> ~Bag.size
          for (const each of bag) {} // -> ~Bag.[iterator]
          const all = [...bag] // -> ~Bag.[iterator]
          bag.size = 2 // -> ~Bag.size
        }
    """})  # fmt: skip
    with graph_of(repo) as graph:
        setter = max(graph.outgoing("m.ts")["m.ts"], key=lambda edge: edge.line).target
        assert graph.symbols("m.ts")[setter].signature == "set size(value)"


def test_components_use_their_data(repo):
    check_uses(repo, {
        "List.vue": """
            <template>
              <p v-for="row in rows">{{ row }}</p> // -> &default.data.rows
              <p :title="title" @click="clear" /> // -> &default.props.title, &default.methods.clear
              {{ count }} // -> ~default.computed.count
            </template>
            <script>
            export default {
              props: { title: { type: String } },
              data() { return { rows: [] } },
              computed: { count() {} },
              methods: { clear() { this.rows = [] } }, // -> &default.data.rows
            }
            </script>
        """,
        "store.js": "export const user = writable()",
        "Page.svelte": """
            <script>import { user } from './store'</script> // -> &user
            <p>{$user.name}</p> // -> &user
        """,
        "Tag.tsx": """
            function Tag({ text }: Props) {} // -> &Props, &Props.text
            interface Props { text: string }
            export default () => <Tag text="a" /> // -> Tag, &Props.text
        """,
    })  # fmt: skip


def test_a_use_counts_for_the_definition_or_test_that_holds_it(repo):
    source = """
        function make() {}
        const TABLE = [
          () => make(),
        ]
        @make
        export class Row {
          cell = make()
          @make()
          f() {}
        }
        describe('rows', () => {
          beforeEach(() => make())
          it.each([1])(`has %s`, async function () {
            make()
          })
        })
        pattern.test('no title', () => make())
    """
    holders = {"TABLE", "Row", "Row.cell", "Row.f", '"rows"', '"has %s"', "<module>"}
    assert edges(repo, {"m.ts": source}) == {f"m.ts:{each} -> m.ts:make" for each in holders}


def test_facts_keep_strings_and_decorators():
    source = b"@A('a') export class C { @B(`b`) f(@D() x) {} @E y }"
    scopes = LANGUAGE.extract(source, ".ts").scopes
    assert scopes["C"].decorators == (Call(Name("A"), (Text("String", "a"),)),)
    assert scopes["C.f"].decorators == (Call(Name("B"), (Text("String", "b"),)),)
    assert scopes["C.f"].params[0].decorators == (Call(Name("D")),)
    assert scopes["C"].names["y"][0].decorators == (Name("E"),)


def test_an_alias_rivals_its_namesake_in_a_guess(repo):
    files = {
        "wire.ts": "export type User = Base & { login: string }",
        "page.ts": "interface User { login: string }",
        "main.ts": "export const show = (user: any) => user.login",
    }
    assert edges(repo, files, "reference") == set()
    repo.write({"wire.ts": ""})
    assert "show" in repo.run("callers", "User.login").stdout
