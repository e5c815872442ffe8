"""Python's data symbols, references and implicit calls."""

from graph_support import check_uses, edges, graph_of, symbols
from trimmrog.graph.facts import Call, Made, Name, Text, any_of
from trimmrog.graph.languages import load

SHOP = """
import enum
from typing import TypeAlias

LIMIT = 5
low, high = 1, 2
Money: TypeAlias = int

class Colour(enum.Enum):
    RED = 1

class Order:
    rate: float = 0.2

    def __init__(self):
        self.total = 0
        self.label = ""

    @property
    def label(self):
        local = 1
"""


def test_what_is_a_symbol(repo):
    assert symbols(repo, {"shop.py": SHOP}) == {
        "LIMIT": "constant",
        "low": "variable",
        "high": "variable",
        "Money": "type",
        "Colour": "class",
        "Colour.RED": "enum-member",
        "Order": "class",
        "Order.rate": "field",
        "Order.total": "field",
        "Order.__init__": "constructor",
        "Order.label": "method",
    }


def test_reads_writes_imports_and_types(repo):
    check_uses(
        repo,
        {
            "m.py": """
LIMIT = 5
count = 0
class Order:
    rate = LIMIT  # -> &LIMIT
    def __init__(self):
        self.total = 0
        self.total = 1  # -> &Order.total
def bump():
    global count
    count = 1  # -> &count
__all__ = ["bump"]  # -> &bump
""",
            "u.py": """
import m
from m import (
    LIMIT as MOST,  # -> &LIMIT
    Order,  # -> &Order
)
def f(order: "list[Order]", LIMIT, other):  # -> &Order
    order[0].total += MOST  # -> &Order.total, &LIMIT
    print(LIMIT, other.total, f"{m.count}")  # -> &count
    def inner():
        return LIMIT
    match other:
        case m.LIMIT:  # -> &LIMIT
            return Order.rate  # -> &Order, &Order.rate
""",
        },
    )


def test_a_keyword_is_a_field_only_where_no_constructor_takes_it(repo):
    source = """
class Row:
    size: int
class Made:
    def __init__(self, size):
        self.size = size
Row(  # -> Row
    size=1,  # -> &Row.size
)
Made(size=1)  # -> Made
"""
    check_uses(repo, {"m.py": source})


def test_only_a_long_name_or_a_telling_receiver_is_guessed_from(repo):
    source = """
class Row:
    size = 0
    due_date = None
def f(thing):
    return thing.size, thing.due_date  # -> &Row.due_date?
def g(row):
    return row.size  # -> &Row.size?
"""
    check_uses(repo, {"m.py": source})
    with graph_of(repo) as graph:
        assert [(path, use.line) for path, use in graph.untyped("python", "size")] == [("m.py", 5)]
        assert graph.unresolved("m.py") == []


def test_implicit_calls(repo):
    source = """
class Broken(Exception): ...
class Bag:
    @property
    def size(self): ...
    @size.setter
    def size(self, value): ...
    def _get(self): ...
    old = property(_get)  # -> &Bag._get
    def __iter__(self): return self
    def __next__(self): ...
    def __enter__(self): ...
    def __exit__(self, *_): ...
    def __add__(self, other): ...
    def __contains__(self, other): ...
    def __setitem__(self, key, value): ...
    def __len__(self): ...
    def __call__(self): ...
def f():
    bag = Bag()  # -> Bag
    bag.size, bag.old  # -> ~Bag.size, &Bag.old, ~Bag._get
    for each in bag: ...  # -> ~Bag.__iter__, ~Bag.__next__
    with bag: ...  # -> ~Bag.__enter__, ~Bag.__exit__
    bag + 1, 1 not in bag, bag - 1  # -> ~Bag.__add__, ~Bag.__contains__
    bag[0] = len(bag)  # -> ~Bag.__setitem__, ~Bag.__len__
    bag()  # -> ~Bag.__call__
    Bag == bag  # -> &Bag
    raise Broken  # -> &Broken, ~Broken
def g(bag: Bag):  # -> &Bag
    bag.size = 1  # -> ~Bag.size
"""
    check_uses(repo, {"m.py": source})
    with graph_of(repo) as graph:
        written = [e.target for e in graph.outgoing("m.py")["m.py"] if e.source == "g"]
        assert graph.symbols("m.py")[written[-1]].line == 6


def test_a_decorated_function_is_called_through_its_wrapper(repo):
    source = """
def timed(function):
    def wrapper(): ...
    return wrapper  # -> &timed.wrapper
@timed  # -> timed
def work(): ...
work()  # -> work, ~timed.wrapper
"""
    check_uses(repo, {"m.py": source})


def test_a_use_counts_for_the_definition_that_holds_it(repo):
    source = """
def make(*_): ...
SIZE = 1
TABLE = {
    "a": lambda: make(),
}
class Row:
    cell = make()
    @make(SIZE)
    def f(self, n=SIZE):
        self.late = make()
make()
"""
    holders = {"TABLE", "Row.cell", "Row.f", "<module>"}
    assert edges(repo, {"m.py": source}) == {f"m.py:{each} -> m.py:make" for each in holders}
    assert edges(repo, {}, "reference") == {"m.py:Row.f -> m.py:SIZE"}


def test_a_subclass_overrides_a_field(repo):
    source = "class A:\n    n = 1\n    def f(self): return self.n\nclass B(A):\n    n = 2\n"
    assert edges(repo, {"m.py": source}, "overrides") == {"m.py:B.n -> m.py:A.n"}
    with graph_of(repo) as graph:
        (reader,) = graph.callers("m.py")["B.n<0>"]
        assert reader.edge.source == "A.f"


def test_facts_keep_strings_keywords_and_decorators():
    facts = load("python").extract(b'@route("/a", name="b")\ndef f(): ...\n', ".py")
    texts = Text("str", "/a"), Text("str", "b")
    assert facts.scopes["f"].decorators == (Call(Name("route"), texts, ("name",)),)


def test_strings_do_not_crowd_other_elements_out():
    many = [Made("list", (Text("str", str(n)),)) for n in range(100)]
    assert any_of([*many, Name("last")]).options == (many[0], Name("last"))


def test_django_settings_are_those_of_the_module_that_the_launcher_names(repo):
    launcher = """
        import os
        # os.environ["DJANGO_SETTINGS_MODULE"] = "old.settings"
        os.environ.setdefault(
            "DJANGO_SETTINGS_MODULE", "conf.local"
        )
    """
    view = "from django.conf import settings\nsettings.LIMIT, settings.KEY, settings.TIME_ZONE\n"
    files = {"conf/base.py": "LIMIT = 1\n", "conf/local.py": "from .base import *\nKEY = 2\n"}
    files |= {"conf/live.py": "KEY = 3\n", "manage.py": launcher, "view.py": view}
    sites = {f"{site}/{path}": text for site in "ab" for path, text in files.items()}
    assert edges(repo, sites, "reference") == {
        f"{site}/view.py:<module> -> {site}/conf/{symbol}"
        for site in "ab"
        for symbol in ("base.py:LIMIT", "local.py:KEY")
    }
    changed = {"a/manage.py": launcher.replace("local", "live")}
    assert "a/view.py:<module> -> a/conf/live.py:KEY" in edges(repo, changed, "reference")
