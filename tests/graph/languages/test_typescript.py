import pytest

from graph_support import check, edges, graph_of
from trimmrog.graph.languages.typescript import LANGUAGE

SERVICE = """
export class Service {
  run() {}
  self(): this { return this }
  static create() { return new Service() } // -> Service
}
export class Other { run() {} }
"""


def check_with_service(repo, source, path="main.ts"):
    check(
        repo, {"service.ts": SERVICE, path: "import {Service, Other} from './service'\n" + source}
    )


def test_every_form_of_import_and_export(repo):
    check(repo, {
        "lib/a.ts": "export function a() {}\nexport default function main() {}",
        "lib/b.ts": "const b = () => {}\nexport { b as bee }\nexport default () => {}",
        "lib/index.ts": "export * from './a'\nexport * as bs from './b.js'\n"
                        "export { default as first } from './a'",
        "old.ts": "function old() {}\nexport = old",
        "main.ts": """
            import nothing, { a as renamed, bs, first } from './lib'
            import * as lib from './lib/index.js'
            import anonymous from './lib/b'
            import old = require('./old')
            renamed() // -> a
            bs.bee() // -> b
            first() // -> main
            lib.a() // -> a
            anonymous() // -> default
            old() // -> old
            nothing()
            async function late() {
              const { a } = await import('./lib/a')
              a() // -> a
              import('./lib/b').then((m) => m.bee()) // -> b
            }
        """,
    })  # fmt: skip


def test_classes(repo):
    check_with_service(repo, """
        interface Job { go(): void }
        function logged(...args: any[]) {}
        abstract class Base<T> implements Job {
          constructor(protected item: T, private other: Other) {}
          go() { this.other.run() } // -> Other.run
          abstract step(): void
        }
        @logged // -> logged
        class Child extends Base<Service> {
          #own = new Other() // -> Other
          late
          handle = () => this.step() // -> Child.step
          constructor(s: Service, o: Other) {
            super(s, o) // -> Base
            this.late = s
          }
          get current() { return this.#own }
          static step() {}
          step() {
            super.go() // -> Base.go
            this.item.run() // -> Service.run
            this.late.run() // -> Service.run
            this.current.run() // -> Other.run
            this.handle() // -> Child.handle
          }
        }
        function start(job: Job) { job.go() } // -> Job.go
    """)  # fmt: skip


def test_a_static_method_and_an_instance_method_of_one_name(repo):
    source = "class A {\nstatic f() {}\nf() {}\n}\nA.f()\nfunction g(a: A) { a.f() }"
    with graph_of(repo, {"a.ts": source}) as graph:
        links = graph.outgoing("a.ts")["a.ts"]
        assert [(x.line, x.target) for x in links if x.kind == "call"] == [(5, "A.f"), (6, "A.f#2")]


@pytest.mark.parametrize(
    ("parameter", "body"),
    [
        ("x: Service[]", "x.filter((s) => s).forEach((s) => s.run())"),
        ("x: Map<string, Service>", "for (const [, s] of x) s.run()"),
        ("x: Set<Service>", "[...x][0].run()"),
        ("x: Promise<Service>", "(await x).run()"),
        ("x: Promise<Other>", "x.then(() => y as Service).then((s) => s.run())"),
        ("x: Record<string, Service>", "Object.values(x).map((s) => s.run())"),
        ("x: Record<string, Service>", "x.anything.run()"),
        ("x: Partial<{ Service: Service }>", "x.Service?.run()"),
        ("{ a: [, s] }: { a: [Other, Service] }", "s.run()"),
        ("x: ReturnType<typeof Service.create>", "x.run()"),
        ("x: { a: Service }['a']", "x.run()"),
        ("x: Service | Other", "if (x instanceof Service) x.run()"),
        ("x: Service | Other", "if (x instanceof Other) return; x.run()"),
        ("x: Service | Other", "if (!(x instanceof Service)) return; later(() => x.run())"),
        ("x: unknown, is: (v: unknown) => v is Service", "is(x) && x.run()"),
        ("x: unknown", "(<Service>x).run()"),
        ("x?: Service", "1 - x!.run()"),
        ("x: Other", "{ const x = y as Service; x.run() }"),
        ("...x: Service[]", "x[0].run.call(null)"),
        ("on: (f: (this: Service) => void) => void", "on(function () { this.run() })"),
        ("use: (o: { each(s: Service): void }) => void", "use({ each: (s) => s.run() })"),
        ("get: <T>() => Promise<T>", "const s = await get<Service>(); s.run()"),
    ],
)
def test_receivers(repo, parameter, body):
    check_with_service(repo, f"async function f({parameter}) {{ {body} }} // -> Service.run")


def test_scopes_overloads_and_namespaces(repo):
    check_with_service(repo, """
        early() // -> early
        function early() {}
        function shadowed(early: () => void) { early() }
        { const go = () => early(); const early = other }
        function pick(x: string): Service
        function pick(x: number): Other
        function pick(x: any): any {}
        pick(1).run() // -> pick, Other.run
        namespace A.B { export function inner() {} }
        A.B.inner() // -> A.B.inner
        const api = { get() { this.put() }, put: () => {}, early } // -> api.put
        const more = { ...api }
        more.get() // -> api.get
        api.early() // -> early
        function* all() { yield Service.create() } // -> Service.create
        for (const s of all()) s.run() // -> all, Service.run
    """)  # fmt: skip


def test_library_methods_are_not_bound_to_namesakes(repo):
    files = {
        "a.ts": """
            import lib from 'lib'
            class Cache { get() {} fetchAll() {} }
            function f(map: Map<string, string>, loose) {
              map.get('a'); lib.fetchAll(); loose.get(); JSON.parse('1')
            }
        """
    }
    check(repo, files)


def test_calls_on_the_platforms_types_are_not_unresolved(repo):
    source = """
        class Brush { drawArc() {} }
        type Inner<T> = T extends Array<infer U> ? U : unknown
        function f(context: CanvasRenderingContext2D, inner: Inner<Brush[]>) {
          context.drawArc(); console.log()
          inner.drawArc() // -> Brush.drawArc?
        }
    """
    check(repo, {"a.ts": source})
    with graph_of(repo) as graph:
        assert graph.unresolved_total() == 0


def test_a_wrapped_function_is_called_by_its_variable(repo):
    source = """
        function debounce(f: any): any {}
        function plain() {}
        const save = debounce(() => {}), again = debounce(plain) // -> debounce
        save() // -> save
        again() // -> plain
    """
    check(repo, {"a.ts": source})


def test_a_lists_members_are_not_its_elements(repo):
    check_with_service(repo, "function f(all: Service[]) { all.unlisted.run() }")


def test_jsx_and_react(repo):
    check_with_service(repo, """
        import React, { createContext, forwardRef, useContext, useState } from 'react'
        const Shared = createContext<Service | null>(null)
        const Button = forwardRef((props, ref) => <button />)
        function List(props: { onPick: (s: Service) => void }) { return null }
        function div() {}
        const Page: React.FC<{ other: Other }> = ({ other }) => {
          const [kept] = useState(() => other)
          kept.run() // -> Other.run
          useContext(Shared)?.run() // -> Service.run
          return <div>
            <Button /> {/* // -> Button
            */}<List onPick={(s) => s.run()}> // -> List, Service.run
            </List>
          </div>
        }
    """, "main.tsx")  # fmt: skip


def test_inheritance_links(repo):
    files = {"a.ts": "interface I { f(): void }\nclass A implements I { f() {} }"}
    assert edges(repo, files, "inherits") == {"a.ts:A -> a.ts:I"}
    assert edges(repo, files, "overrides") == {"a.ts:A.f -> a.ts:I.f"}


@pytest.mark.parametrize("line_end", [b"\n", b" \t\n"])
def test_outline(line_end):
    source = b"""#!/usr/bin/env node
// Copyright someone.

/** Tools for {@link Box}es. */

/**
 * Holds one thing.
 *
 * More.
 */
export class Box<T> {
  /** Opens it. */
  @logged()
  open(wide: boolean): T { function inner() {} }
  private shut() {}
}
// Not for others.
const hidden = () => {}
"""
    outline = LANGUAGE.extract(source.replace(b"\n", line_end), ".ts").outline
    assert (outline.doc, outline.doc_line, outline.entry_points) == ("Tools for Boxes.", 4, ("",))
    assert [(s.name, s.kind, s.start, s.signature, s.doc, s.public) for s in outline.symbols] == [
        ("Box", "class", 11, "export class Box<T>", "Holds one thing.", True),
        ("Box.open", "method", 13, "open(wide: boolean): T", "Opens it.", True),
        ("Box.open.inner", "function", 14, "function inner()", "", False),
        ("Box.shut", "method", 15, "private shut()", "", False),
        ("hidden", "function", 18, "const hidden = () =>", "Not for others.", False),
    ]


@pytest.mark.parametrize(
    "trouble",
    [
        "class { = ) ;",
        "x = " + "[" * 3000 + "]" * 3000,
        "x = " + "{a:" * 3000 + "1" + "}" * 3000,
        "x = " + "() => " * 3000 + "1",
        "x" + ".f(() => 1)" * 3000,
        "let x: " + "{a:" * 3000 + "1" + "}" * 3000,
        "let " + "[" * 3000 + "a" + "]" * 3000 + " = b",
    ],
    ids=["syntax", "arrays", "objects", "lambdas", "chain", "types", "pattern"],
)
def test_a_troubled_file_gives_what_was_read(repo, trouble):
    wrapped = trouble.replace("[", "[\n").replace(":", ":\n").replace("=>", "=>\n")
    files = {"a.ts": f"function f() {{}}\nf()\n{wrapped}\n"}
    assert edges(repo, files) == {"a.ts:<module> -> a.ts:f"}
    with graph_of(repo) as graph:
        assert graph.outline("a.ts").partial


def test_a_type_that_shadows_a_global_is_not_what_new_constructs(repo):
    check(repo, {
        "types.ts": "export interface Request { id: string }",
        "main.ts": """
            import {Request} from './types'
            type Error = {code: string}
            class Made {}
            new Error('x')
            new Request('/')
            new Made() // -> Made
        """,
    })  # fmt: skip
