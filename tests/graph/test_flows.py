"""Values that reach a call through parameters, fields and registries, and from libraries."""

import pytest

from graph_support import check, edges
from trimmrog.graph.index import Index
from trimmrog.graph.index.resolving import Resolve
from trimmrog.graph.resolve import flows
from trimmrog.repo.sources import WorkTree
from trimmrog.repo.state import state_folder

RUNS = ("call", "value", "implicit")


def test_a_function_is_followed_through_arguments_and_keywords(repo):
    files = {
        "lib.py": """
            def apply(first, then=None, *rest):
                first()  # -> *a
                then()  # -> *b
                for each in rest:
                    each()  # -> *c
            def relay(given):
                apply(given)  # -> apply
        """,
        "main.py": """
            import lib
            def a(): ...
            def b(): ...
            def c(): ...
            lib.relay(a)  # -> relay
            lib.apply(None, then=b)  # -> apply
            lib.apply(None, None, c)  # -> apply
        """,
    }
    check(repo, files, RUNS)


def test_instances_reach_untyped_parameters_and_fields(repo):
    source = """
        class Disk:
            def get(self): ...
        class Cloud:
            def get(self): ...
        class Never:
            def get(self): ...
        class Service:
            def __init__(self, backend):
                self.backend = backend
            def load(self):
                self.backend.get()  # -> *Disk.get?, *Cloud.get?
        def show(one):
            one.get()  # -> *Disk.get
        Service(Disk())  # -> Service, Disk
        Service(backend=Cloud())  # -> Service, Cloud
        show(Disk())  # -> show, Disk
    """
    check(repo, {"m.py": source}, RUNS)


def test_registries_hold_what_other_files_put_in_them(repo):
    files = {
        "hooks.py": """
            HOOKS = []
            BY_NAME = {}
            def register(function):
                HOOKS.append(function)
                return function
            def fire(name):
                for hook in HOOKS:
                    hook()  # -> *tidy
                BY_NAME[name]()  # -> *sweep
        """,
        "plugin.py": """
            import hooks
            @hooks.register  # -> register
            def tidy(): ...
            def sweep(): ...
            hooks.BY_NAME["sweep"] = sweep
        """,
    }
    check(repo, files, RUNS)


def test_two_objects_of_one_class_keep_their_contents_apart(repo):
    source = """
        class Shelf:
            def __init__(self):
                self.things = {}
            def put(self, thing):
                self.things[id(thing)] = thing
            def take(self, key=0):
                return self.things[key]
        class Cup:
            def get(self): ...
        class Pen:
            def get(self): ...
        kitchen = Shelf()  # -> Shelf
        office = Shelf()  # -> Shelf
        kitchen.put(Cup())  # -> Shelf.put, Cup
        office.put(Pen())  # -> Shelf.put, Pen
        kitchen.take().get()  # -> Shelf.take, *Cup.get
    """
    check(repo, {"m.py": source}, RUNS)


def test_a_lambda_gets_what_its_taker_calls_it_with(repo):
    source = """
        class Cup:
            def get(self): ...
        def each(visit):
            visit(Cup())  # -> Cup
        each(lambda thing: thing.get())  # -> each, *Cup.get
    """
    check(repo, {"m.py": source}, RUNS)


def test_a_decorated_function_runs_its_wrapper_and_that_runs_it(repo):
    source = """
        def logged(function):
            def wrapper():
                return function()  # -> *work
            return wrapper
        @logged  # -> logged
        def work(): ...
        work()  # -> work, ~logged.wrapper
    """
    check(repo, {"m.py": source}, RUNS)


def test_what_a_test_passes_is_no_part_of_the_product(repo):
    files = {
        "lib.py": "def apply(given):\n    given()\n",
        "tests/test_lib.py": "import lib\ndef fake(): ...\nlib.apply(fake)  # -> apply\n",
    }
    check(repo, files, RUNS)


def test_a_test_follows_what_its_helpers_are_given(repo):
    source = """
        class Cup:
            def get(self): ...
        def twice(act, thing):
            act()  # -> *step
            thing.get()  # -> *Cup.get
        def step(): ...
        twice(step, Cup())  # -> twice, Cup
    """
    check(repo, {"tests/test_it.py": source}, RUNS)


def test_a_parameter_that_gets_too_much_is_not_followed(repo):
    def passing(count):
        calls = "".join(f"def f{n}(): ...\napply(f{n})\n" for n in range(count))
        return edges(repo, {"m.py": "def apply(given):\n    given()\n" + calls}, "value")

    assert len(passing(flows.MAX_CLAIMS)) == flows.MAX_CLAIMS
    assert passing(flows.MAX_CLAIMS + 1) == set()


def test_a_library_that_is_given_our_class_likely_returns_its_instances(repo):
    source = """
        import orm
        class Order(orm.Model):
            def get(self): ...
        Order.objects.filter(paid=True).first().get()  # -> *Order.get?
        orm.find(Order, 1).get()  # -> *Order.get?
        orm.find(1).get()
    """
    check(repo, {"m.py": source}, RUNS)


def test_javascript_follows_values_too(repo):
    source = """
        const listeners = [];
        const byName = {};
        class Bus {
          constructor(sink) { this.sink = sink; }
          send(name) {
            this.sink();  // -> *print
            for (const listener of listeners) listener();  // -> *tidy
            byName[name]();  // -> *sweep
          }
        }
        function on(listener) { listeners.push(listener); }
        function print() {}
        function tidy() {}
        function sweep() {}
        on(tidy);  // -> on
        byName[process.argv[2]] = sweep;
        new Bus(print);  // -> Bus
    """
    check(repo, {"m.js": source}, RUNS)


def test_a_call_of_the_base_reaches_no_override(repo):
    source = """
        class Base:
            def save(self): ...
        class One(Base):
            def save(self):
                super().save()
        class Two(Base):
            def save(self): ...
    """
    repo.commit({"m.py": source})
    assert "One.save" in repo.run("callers", "Base.save").stdout
    assert "One.save" not in repo.run("callers", "Two.save").stdout


def test_go_follows_functions_through_parameters_and_fields(repo):
    source = """
        package m
        type Job struct{ run func() }
        func (j Job) Start() {
            j.run()  // -> *tidy?, *sweep?
        }
        func apply(given func()) {
            given()  // -> *sweep
        }
        func tidy() {}
        func sweep() {}
        func main() {
            apply(sweep)  // -> apply
            job := Job{run: sweep}
            job.run = tidy
        }
    """
    check(repo, {"m.go": source}, RUNS)


def test_go_follows_the_functions_of_a_table(repo):
    source = """
        package m
        type Step func()
        const Fast = "fast"
        var byName = map[string]Step{"slow": tidy, Fast: sweep}
        var steps = []func(){dust}
        var sizes = []int{limit}
        var limit = 3
        func tidy() {}
        func sweep() {}
        func dust() {}
        var last func()
        func finish() {
            last = tidy
            last()  // -> *tidy
        }
        func mop() {}
        func later(step func()) { steps = append(steps, step) }
        func run(name string) {
            later(mop)  // -> later
            byName[name]()  // -> *tidy?, *sweep?
            if step, ok := byName[name]; ok {
                step()  // -> *tidy?, *sweep?
            }
            for _, step := range steps {
                step()  // -> *dust?, *mop?
            }
        }
    """
    check(repo, {"m.go": source}, RUNS)


def test_c_follows_function_pointers(repo):
    files = {
        "ops.h": """
            typedef void (*step)(void);
            struct ops { void (*open)(void); step close; step unset; };
            void each(int, step);
        """,
        "ops.c": """
            #include "ops.h"
            void each(int times, step given) {
                given();  // -> *dust
            }
            void use(struct ops *with) {
                with->open();  // -> *tidy
                (*with->close)();  // -> *sweep
                with->unset();
            }
        """,
        "main.c": """
            #include "ops.h"
            static void tidy(void) {}
            static void sweep(void) {}
            static void dust(void) {}
            static struct ops own = { .open = &tidy };
            static void (*table[])(void) = { tidy, sweep };
            int main(int at) {
                step one = dust;
                own.close = sweep;
                each(2, dust);  // -> each
                one();  // -> *dust
                table[at]();  // -> *tidy?, *sweep?
            }
        """,
    }
    check(repo, files, RUNS)


def test_rust_follows_functions_into_fields(repo):
    source = """
        struct Job { run: fn(), undo: Box<dyn Fn()>, hooks: Vec<fn()> }
        impl Job {
            fn start(&self) {
                (self.run)();  // -> *tidy?, *dust?
                (self.undo)();  // -> *sweep
                for hook in &self.hooks {
                    hook();  // -> *tidy
                }
            }
        }
        fn tidy() {}
        fn sweep() {}
        fn dust() {}
        fn main() {
            let mut job = Job { run: tidy, undo: Box::new(sweep) };  // -> Job
            job.run = dust;
            job.hooks.push(tidy);
        }
    """
    check(repo, {"src/main.rs": source}, RUNS)


def test_react_props_carry_functions(repo):
    files = {
        "dialog.tsx": """
            interface Props { title: string; onSave: (text: string) => void; onClose?: () => void }
            export function Dialog({ onSave, ...props }: Props) {
              onSave("draft");  // -> *Page.save
              props.onClose?.();  // -> *forget
            }
            export const Row = ({ onPick }: { onPick: () => void }) => {
              onPick();  // -> *pick
            };
            export function forget() {}
        """,
        "page.tsx": """
            import { Dialog, Row, forget } from "./dialog";
            function pick() {}
            export function Page(title: string) {
              const save = (text: string) => {};
              <Row onPick={pick} />;  // -> Row
              Dialog({ title, onSave: () => {}, onClose: forget });  // -> Dialog
              return <Dialog title={title} onSave={save} />;  // -> Dialog
            }
        """,
        "plain.jsx": """
            function Button({ onPress }) {
              onPress();  // -> *press
            }
            function press() {}
            const app = <Button onPress={press} />;  // -> Button
        """,
    }
    check(repo, files, RUNS)


def test_kotlin_follows_functions_into_lists(repo):
    source = """
        val hooks = mutableListOf<() -> Unit>()
        fun tidy() {}
        fun main() {
            hooks.add(::tidy)
            for (hook in hooks) hook()  // -> *tidy
            for (hook in hooks) hook.invoke()  // -> *tidy
        }
    """
    check(repo, {"m.kt": source}, RUNS)


def test_swift_follows_functions_through_labels_and_arrays(repo):
    source = """
        var hooks: [() -> Void] = []
        func tidy() {}
        func sweep() {}
        func run(times: Int, then step: () -> Void) {
            step()  // -> *sweep
        }
        func both(_ one: () -> Void, _ other: () -> Void) {
            other()  // -> *tidy
        }
        func main() {
            both(sweep, tidy)  // -> both
            hooks.append(tidy)
            for hook in hooks { hook() }  // -> *tidy
            run(times: 2, then: sweep)  // -> run
            unknown { $0.finish() }
        }
    """
    check(repo, {"m.swift": source}, RUNS)


def test_csharp_follows_methods_through_delegates(repo):
    source = """
        using System;
        class Job {
            Action undo;
            event Action Done;
            static void Dust() {}
            static void Tidy() {}
            static void Sweep() {}
            void Run(Action step) {
                step();  // -> *Job.Tidy
                undo();  // -> *Job.Sweep
            }
            void Main() {
                undo = Sweep;
                this.Done += Dust;
                Done -= Tidy;
                Done?.Invoke();  // -> *Job.Dust
                Run(Tidy);  // -> Job.Run
            }
        }
    """
    check(repo, {"Job.cs": source}, RUNS)


def test_one_method_that_arrives_twice_is_no_guess(repo):
    source = """
        class Disk:
            def get(self): ...
        def show(one):
            one.get()  # -> *Disk.get
        first = Disk()  # -> Disk
        second = Disk()  # -> Disk
        show(first)  # -> show
        show(second)  # -> show
    """
    check(repo, {"m.py": source}, RUNS)


def test_sites_that_only_move_are_not_followed_again(repo, monkeypatch):
    source = "def apply(given):\n    given()  # -> *a\ndef a(): ...\napply(a)  # -> apply\n"
    check(repo, {"m.py": source}, RUNS)
    repo.write({"m.py": "\n\n" + source})
    with monkeypatch.context() as patch, Index(state_folder(repo.root)) as index, index.locked():
        patch.setattr(Resolve, "follow", lambda *_: pytest.fail("followed again"))
        assert index.update(WorkTree(repo.root)).changed == ["m.py"]
    check(repo, {}, RUNS)
    check(repo, {"m.py": source.replace("def a(): ...", "a = 0").replace("# -> *a", "")}, RUNS)
