import subprocess
import sys

import pytest

from graph_support import check, edges, graph_of

PROGRAMS = {
    "receivers": """
        class Engine:
            def start(self): ...
        class Car:
            spare: "Engine"
            def __init__(self, engine: Engine | None, size=Engine()):  # -> Engine
                self.engine = engine
                self.built = Engine()  # -> Engine
                size.start()  # -> Engine.start
            @property
            def motor(self):
                return self.engine
            @classmethod
            def make(cls):
                return cls(None)  # -> Car
            def me(self):
                return self
            def drive(self):
                self.engine.start()  # -> Engine.start
                self.built.start()  # -> Engine.start
                self.spare.start()  # -> Engine.start
                self.motor.start()  # -> Engine.start
        class Van(Car):
            def load(self): ...
        Van.make().me().load()  # -> Car.make, Car.me, Van.load
    """,
    "inheritance follows the method resolution order": """
        class A:
            def f(self): ...
        class B(A): ...
        class C(A):
            def f(self):
                super().f()  # -> A.f
        class D(B, C):
            def g(self):
                self.f()  # -> C.f
    """,
    "a library's method is never the project's": """
        import requests
        class Store:
            def get(self): ...
            def raise_if_bad(self): ...
        def f(options: dict, unknown):
            options.get("a")
            {}.get("a")
            unknown.get("a")
            requests.get("a").raise_if_bad()
            unknown.raise_if_bad()  # -> Store.raise_if_bad?
    """,
    "scopes": """
        def f(): ...
        def shadowed(f):
            f()
        class K:
            def f(self):
                f()  # -> f
        def outer():
            def f(): ...
            [f() for f in []]
            return lambda: f()  # -> outer.f
    """,
    "assignments reach in order": """
        class A:
            def f(self): ...
        class B:
            def f(self): ...
        def g(flag):
            x = A()  # -> A
            x.f()  # -> A.f
            x = B()  # -> B
            x.f()  # -> B.f
            if flag:
                x = A()  # -> A
                return
            x.f()  # -> B.f
            try:
                x = A()  # -> A
            except OSError:
                pass
            x.f()  # -> A.f, B.f
    """,
    "narrowing": """
        class A:
            def f(self): ...
        class B:
            def f(self): ...
        def g(x: A | B, y, z):
            if isinstance(x, A):
                x.f()  # -> A.f
            else:
                x.f()  # -> B.f
            if isinstance(y, A) and y.f():  # -> A.f
                pass
            y.f()
            if not isinstance(y.inner, B):
                return
            y.inner.f()  # -> B.f
            match z:
                case A():
                    z.f()  # -> A.f
                case B() as b:
                    b.f()  # -> B.f
    """,
    "containers, generics and callbacks": """
        from typing import Callable, Dict, Generic, List, TypeVar
        T = TypeVar("T")
        class A:
            def f(self): ...
        class Box(Generic[T]):
            def __init__(self, item: T): ...
            def take(self) -> T: ...
            def each(self, action: Callable[[T], None]): ...
        def first[U](items: list[U]) -> U: ...
        def g(items: List[A], named: Dict[str, A], pair: tuple[int, A]):
            for at, item in enumerate(items):
                item.f()  # -> A.f
            for key, value in named.items():
                value.f()  # -> A.f
            named["a"].f()  # -> A.f
            pair[1].f()  # -> A.f
            pair[0].f()
            first(items).f()  # -> first, A.f
            sorted(items, key=lambda a: a.f())  # -> A.f
            box = Box(items[0])  # -> Box
            box.take().f()  # -> Box.take, A.f
            box.each(lambda a: a.f())  # -> Box.each, A.f
    """,
    "with, await, generators and decorators": """
        from contextlib import contextmanager
        class A:
            def f(self): ...
            def __enter__(self):
                return self
        @contextmanager
        def opened():
            yield A()  # -> A
        async def load() -> A: ...
        def traced(function): ...
        @traced  # -> traced
        async def g():
            with opened() as a, A() as b:  # -> opened, A
                a.f()  # -> A.f
                b.f()  # -> A.f
            (await load()).f()  # -> load, A.f
            f"{traced(g)}"  # -> traced
    """,
    "one of several functions is only likely": """
        def a(): ...
        def b(): ...
        handlers = {"a": a, "b": b}
        handlers[key]()  # -> a?, b?
    """,
    "cycles": """
        class A(B):
            def f(self):
                self.x = self.x.f()  # -> A.f?
                return self.f()  # -> A.f
        class B(A): ...
        a = b
        b = a
        a.g()
    """,
    "a syntax error gives what parsed": """
        def f(): ...
        def broken(:
            pass
        def g():
            f()  # -> f
    """,
}


@pytest.mark.parametrize("name", PROGRAMS)
def test_calls(repo, name):
    check(repo, {"m.py": PROGRAMS[name]})


def test_every_form_of_import(repo):
    files = {
        "src/pkg/__init__.py": "from .core import run as start\nfrom .more import *\n"
        "from . import core\n",
        "src/pkg/core.py": "def run(): ...\n",
        "src/pkg/more.py": "__all__ = ['shown']\ndef shown(): ...\ndef hidden(): ...\n",
        "src/pkg/deep/use.py": "from ..core import run\nrun()  # -> run\n",
        "libs/other/pyproject.toml": "",
        "libs/other/src/extra.py": "def help_out(): ...\n",
        "tests/test_it.py": """
            import pkg.core, pkg.core as alias, extra
            from pkg import start, core, shown, hidden
            pkg.core.run()  # -> run
            alias.run()  # -> run
            core.run()  # -> run
            start()  # -> run
            shown()  # -> shown
            hidden()
            extra.help_out()  # -> help_out
        """,
    }
    check(repo, files)


@pytest.mark.parametrize(
    ("init", "winner"),
    [
        ("from .carrier import *\nfrom .conf import *", "conf"),
        ("from .carrier import *\nfrom .conf import other", "conf"),
        ("from .carrier import *\nfrom pkg.conf import other", "conf"),
        ("from .carrier import *\nimport pkg.conf", "conf"),
        ("from .carrier import conf\nfrom .conf import other", "conf"),
        ("from .carrier import *\nfrom .conf import *\nfrom .listed import *", "conf"),
        ("from .conf import *\nfrom .carrier import *", "lib"),
        ("from .carrier import *\nfrom .conf import *\nfrom .carrier import *", "lib"),
        ("from .carrier import *\nfrom .conf import *\nfrom .carrier import conf", "lib"),
        ("from .conf import other\nfrom .carrier import *\nfrom .conf import go", "lib"),
        ("from .carrier import *\nif not conf:\n    from .conf import other", "lib"),
        ("from .carrier import *\nfrom elsewhere.conf import other", "lib"),
        ("from .carrier import *", "lib"),
        ("from .early import conf\nfrom .conf import other", "Early"),
        ("from .early import *\nfrom .conf import other", "Early"),
    ],
)
def test_an_imported_submodule_replaces_an_earlier_name_as_in_python(repo, init, winner):
    target = {"conf": "pkg/conf.py:go", "lib": "lib.py:go", "Early": "Early.go"}[winner]
    files = {
        "lib.py": "def go(): return 'lib'\n",
        "elsewhere/conf.py": "other = 1\n",
        "pkg/__init__.py": f"{init}\ndef inside(): return conf.go()  # -> {target}\n",
        "pkg/carrier.py": "import lib as conf\n",
        "pkg/listed.py": "import lib as conf\n__all__ = []\n",
        "pkg/early.py": "from .conf import Early as conf\n",
        "pkg/conf.py": """
            other = 1
            def go(): return 'conf'
            class Early:
                @staticmethod
                def go(): return 'Early'
            """,
        "main.py": f"import pkg\nprint(pkg.conf.go())  # -> {target}\n",
    }
    check(repo, files)
    ran = subprocess.check_output([sys.executable, "-B", "main.py"], cwd=repo.root, text=True)
    assert ran.strip() == winner


def test_equal_module_names_bind_to_the_nearest(repo):
    files = {}
    for copy in "ab":
        files[f"{copy}/app/__init__.py"] = "def run(): ...\n"
        files[f"{copy}/tests/test_app.py"] = (
            f"import app\napp.run()  # -> {copy}/app/__init__.py:run"
        )
    check(repo, files)


def test_a_package_module_does_not_shadow_the_standard_library(repo):
    files = {"p/__init__.py": "", "p/json.py": "def loads(): ...\n"}
    check(repo, {**files, "p/use.py": "import json\njson.loads()\n"})


def test_calls_do_not_cross_languages(repo):
    check(
        repo, {"a.go": "package a\nfunc only_here() {}\n", "b.py": "only_here()\nx.only_here()\n"}
    )


def test_inheritance_and_overrides_are_links_of_their_own(repo):
    files = {"m.py": "class A:\n  def f(self): ...\nclass B(A):\n  def f(self): ...\n"}
    assert edges(repo, files, "inherits") == {"m.py:B -> m.py:A"}
    assert edges(repo, files, "overrides") == {"m.py:B.f -> m.py:A.f"}


def test_imports_name_files_packages_and_what_is_missing(repo):
    files = {
        "p/__init__.py": "",
        "p/a.py": "import os.path, typing\nfrom . import b\nimport p.no\n",
    }
    with graph_of(repo, {**files, "p/b.py": ""}) as graph:
        found = [(i.module, i.files, i.package) for i in graph.imports("p/a.py")]
    assert found == [
        ("os.path", (), "os"),
        ("typing", (), "typing"),
        (".", ("p/b.py",), ""),
        ("p.no", (), ""),
    ]


def test_outline(repo):
    source = '''
        """Does things.

        At length."""
        @cached
        def run(a: int,
                b=2) -> str:
            """Run it."""
            def inner(): ...
        def _own(): ...
        if __name__ == "__main__":
            mystery.go()
    '''
    with graph_of(repo, {"m.py": source, "__main__.py": ""}) as graph:
        assert graph.outline("__main__.py").entry_points == ("",)
        outline = graph.outline("m.py")
        assert [(u.name, u.line) for u in graph.unresolved("m.py")] == [("cached", 4), ("go", 11)]
    assert (outline.doc, outline.entry_points) == ("Does things.", ("",))
    run = outline.symbols[0]
    assert (run.start, run.line, run.end, run.doc) == (4, 5, 8, "Run it.")
    assert run.signature == "def run(a: int, b=2) -> str"
    assert [(s.name, s.public) for s in outline.symbols] == [
        ("run", True),
        ("run.inner", False),
        ("_own", False),
    ]


def test_a_function_passed_as_a_value_is_referred_to(repo):
    source = """
        def handler(): ...
        class View:
            def get(self): ...
            def routes(self):
                return {"/": self.get, "/x": register(on=handler)}
    """
    assert edges(repo, {"m.py": source}, "reference") == {
        "m.py:View.routes -> m.py:View.get",
        "m.py:View.routes -> m.py:handler",
    }
    assert edges(repo, {}) == set()


def test_a_call_is_unpacked_outside_arguments(repo):
    check(repo, {"a.py": """
        class Row:
            def save(self): ...
        class Game:
            def save(self): ...
        class Table:
            def rows(self) -> list[Row]: ...
        def keys(): ...
        def use(grid, table: Table):
            grid[*keys()]  # -> keys
            both = *keys(), 1  # -> keys
            for row in [*table.rows()]:  # -> Table.rows
                row.save()  # -> Row.save
    """})  # fmt: skip


def test_a_class_pattern_may_have_a_wildcard(repo):
    source = """
        class Card:
            def pay(self): ...
        def run(way):
            match way:
                case Card(_):
                    way.pay()  # -> Card.pay
        """
    check(repo, {"a.py": source})
