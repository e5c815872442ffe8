"""Values that reach a call through parameters, fields and registries, and from libraries."""

from graph_support import check, edges
from trimmrog.graph.resolve import flows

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
