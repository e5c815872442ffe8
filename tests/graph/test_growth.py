"""Four times the code takes about four times the work, counted in lines of ours that run."""

import sys
from contextlib import contextmanager

import pytest

from graph_support import graph_of
from support import Repo
from trimmrog.graph.queries.impact import Impacts
from trimmrog.graph.queries.lookup import target_of
from trimmrog.graph.queries.reach import symbol_reach
from trimmrog.graph.resolve.reads import MAX_DEPTH
from trimmrog.shards import briefs, render

LINEAR = 5
"""A little over 4, where a square would give 16."""

# The start of a function, a reassignment, a new variable, and the end. `@` is a running number.
FUNCTIONS = {
    "a.py": (
        "class A:\n def m(self) -> A: pass\ndef g(x):\n y = A()",
        " if x == @: y = y.m()",
        " y@ = y.m()",
        "",
    ),
    "a.js": (
        "class A { m() { return new A() } }\nfunction g(x) { let y = new A()",
        "if (x == @) y = y.m()",
        "let y@ = y.m()",
        "}",
    ),
    "a.ts": (
        "class A { m(): A {} }\nfunction g(x) { let y: A | null = new A()",
        "if (x == @) y = y.m()",
        "let y@ = y.m()",
        "}",
    ),
    "a.go": (
        "package p\ntype A int\nfunc (A) m() A {}\nfunc g(x int) { y := A(0)",
        "if x == @ { y = y.m() }",
        "y@ := y.m()",
        "}",
    ),
    "A.java": (
        "class A { A m() {} void g(int x) { var y = new A();",
        "if (x == @) y = y.m();",
        "var y@ = y.m();",
        "}}",
    ),
    "a.cs": (
        "class A { A m() {} void g(int x) { var y = new A();",
        "if (x == @) y = y.m();",
        "var y@ = y.m();",
        "}}",
    ),
    "a.kt": (
        "class A {\nfun m(): A = this\n}\nfun g(x: Int) {\nvar y = A()",
        "if (x == @) y = y.m()",
        "val y@ = y.m()",
        "}",
    ),
    "a.swift": (
        "class A { func m() -> A {} }\nfunc g(x: Int) { var y = A()",
        "if x == @ { y = y.m() }",
        "let y@ = y.m()",
        "}",
    ),
    "a.rs": (
        "struct A; impl A { fn m(&self) -> A {} }\nfn g() { let y = A;",
        "if x == @ { y = y.m(); }",
        "let y@ = y.m();",
        "}",
    ),
    "a.cpp": (
        "struct A { A m() {} };\nvoid g(int x) { auto y = A();",
        "if (x == @) y = y.m();",
        "auto y@ = y.m();",
        "}",
    ),
    "a.php": (
        "<?php class A { function m(): A {} }\nfunction g($x) { $y = new A();",
        "if ($x == @) $y = $y->m();",
        "$y@ = $y->m();",
        "}",
    ),
    "a.rb": (
        "class A\ndef m; A.new; end\nend\ndef g(x)\ny = A.new",
        "y = y.m if x == @",
        "y@ = y.m",
        "end",
    ),
}
# A base method, and an implementation that also calls it.
INTERFACES = {
    "a.py": (
        "class I:\n def m(self): pass",
        "class C@(I):\n def m(self): pass\n def u(self, x: I): x.m()",
    ),
    "a.ts": ("interface I { m(): void }", "class C@ implements I { m() {} u(x: I) { x.m() } }"),
    "a.go": (
        "package p\ntype I interface { m() }",
        "type C@ int\nfunc (C@) m() {}\nfunc (C@) u(x I) { x.m() }",
    ),
    "A.java": (
        "interface I { void m(); }",
        "class C@ implements I { void m() {} void u(I x) { x.m(); } }",
    ),
    "a.cs": ("interface I { void m(); }", "class C@ : I { void m() {} void u(I x) { x.m(); } }"),
    "a.kt": (
        "interface I {\nfun m()\n}",
        "class C@ : I {\noverride fun m() {}\nfun u(x: I) { x.m() }\n}",
    ),
    "a.swift": ("protocol I { func m() }", "class C@: I { func m() {}\nfunc u(x: I) { x.m() } }"),
    "a.rs": (
        "trait I { fn m(&self); }",
        "struct C@; impl I for C@ { fn m(&self) {} } fn u@(x: &dyn I) { x.m() }",
    ),
    "a.cpp": (
        "struct I { virtual void m() {} };",
        "struct C@ : I { void m() {} void u(I x) { x.m(); } };",
    ),
    "a.php": (
        "<?php interface I { function m(); }",
        "class C@ implements I { function m() {} function u(I $x) { $x->m(); } }",
    ),
    "a.rb": ("class I\ndef m; end\nend", "class C@ < I\ndef m; end\ndef u; I.new.m; end\nend"),
}


def repeated(line, times):
    return "".join(f"\n{line.replace('@', str(number))}" for number in range(times)) + "\n"


@contextmanager
def counting(work):
    def count(frame, event, arg):
        work[-1] += 1
        return count

    def enter(frame, event, arg):
        return count if frame.f_globals.get("__name__", "").startswith("trimmrog.") else None

    work.append(0)
    before = sys.gettrace()
    sys.settrace(enter)
    try:
        yield
    finally:
        sys.settrace(before)


def growth(tmp_path, name, source, times, ask):
    """By what factor the work of building and asking grows, less what a tiny file takes."""
    work = []
    for turn, size in enumerate((1, 1, times, 4 * times)):  # The first turn loads the language.
        repo = Repo(tmp_path / str(turn))
        with counting(work), graph_of(repo, {name: source(size)}) as graph:
            assert not graph.outline(name).partial
            ask(graph, size)
    _, fixed, small, large = work
    return (large - fixed) / (small - fixed)


@pytest.mark.parametrize("name", FUNCTIONS)
@pytest.mark.parametrize("part", [1, 2], ids=["reassignments", "variables"])
def test_a_long_function(tmp_path, name, part):
    start, line, end = FUNCTIONS[name][0], FUNCTIONS[name][part], FUNCTIONS[name][-1]

    def ask(graph, size):
        calls = [k for k in graph.outgoing(name)[name] if k.kind == "call" and k.target[-1] == "m"]
        assert len(calls) >= min(size, MAX_DEPTH - 10)
        assert len(calls) + len(graph.unresolved(name)) == size

    assert growth(tmp_path, name, lambda n: start + repeated(line, n) + end, 150, ask) < LINEAR


@pytest.mark.parametrize("name", INTERFACES)
def test_calls_through_an_interface_with_many_implementers(tmp_path, name):
    start, line = INTERFACES[name]

    def ask(graph, size):
        text = render.texts(graph, name, limit=10)["calls"]
        assert size == 1 or "more left out" in text
        briefs.brief_row(graph, name, Impacts(graph).of(name))
        [link, *_] = (k for k in graph.outgoing(name)[name] if k.kind == "overrides")
        assert len(graph.callers(name)[link.source]) == size
        symbol_reach(graph, target_of(graph, name, link.target))

    assert growth(tmp_path, name, lambda n: start + repeated(line, n), 60, ask) < LINEAR


@pytest.mark.parametrize("limit", [0, 1, 3, 6, 100])
def test_a_cut_list_of_callers_is_the_start_of_the_whole_and_counts_the_rest(repo, limit):
    files = {
        "I.java": "interface I { void m(); void m(int n); }\ninterface J { void m(); }",
        "C.java": "class C implements I, J { void m() {} void m(int n) {} }\n"
        "class D implements I { void m() {} }",
        "U.java": "class U { void u(I i, J j, C c) {\ni.m(); i.m(1);\nc.m(); j.m();\ni.m(); } }",
    }
    whole = [
        "C ← U.u (U.java:1) [reference]",
        "C.m ← U.u (U.java:2) [via I.m]",
        "C.m ← U.u (U.java:3)",
        "C.m ← U.u (U.java:3) [via J.m]",
        "C.m ← U.u (U.java:4) [via I.m]",
        "D.m ← U.u (U.java:2) [via I.m]",
        "D.m ← U.u (U.java:4) [via I.m]",
    ]
    with graph_of(repo, files) as graph:
        text = render.texts(graph, "C.java", limit=limit)["calls"]
    rest = [f"… {7 - limit} more left out: trimmrog show --all C.java"] * (limit < 7)
    assert text.partition("[callees]")[0].splitlines()[2:] == whole[:limit] + rest


def test_the_files_of_one_folder_are_summed_up_at_once(tmp_path):
    work = []
    for size in (10, 40):
        files = {f"lib/m{number}.py": "" for number in range(size)}
        with graph_of(Repo(tmp_path / str(size)), files) as graph:
            impacts = Impacts(graph)
            assert impacts.by_folder(files) == [("lib/", size)]
            with counting(work):
                impacts.by_folder(files)
    assert work[1] - work[0] <= 3 * 30  # Only turning the paths into a set takes a step for each.
