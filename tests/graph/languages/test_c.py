"""C and C++: what calls lead to, and what is said of each definition."""

import pytest

from graph_support import check, edges, graph_of
from trimmrog.graph.languages import load


def outline(text, suffix):
    return load("c").extract(text.encode(), suffix).outline


def test_a_prototype_leads_to_its_definition_and_static_stays_in_its_file(repo):
    files = {
        "include/a.h": "int shared(int n);\nstatic inline int tiny(void) { return 1; }\n",
        "src/a.c": """#include "a.h"
static int own(void) { return 0; }
static int hidden(void) { return 0; }
int shared(int n) { return own(); } // -> src/a.c:own
""",
        "src/b.c": """#include <a.h>
static int own(void);
int run(int (*tiny2)(void), struct ops *ops) {
    shared(tiny()); // -> src/a.c:shared, tiny
    own(); // -> src/b.c:own
    hidden();
    tiny2();
    ops->shared(1);
}
static int own(void) { return 0; }
""",
        "src/c.c": "int apart(int (*shared)(int)) { return tiny() + shared(1); }\n",
    }
    check(repo, files)


def test_macros_and_conditional_code(repo):
    files = {
        "m.h": """#define TWICE(f) (f(), helper()) // -> helper
#define other_name helper
#ifdef _WIN32
#define snprintf(...) 0
#endif
int helper(void);
""",
        "unseen.h": "#define free(p) 0\n",
        "m.c": """#include "m.h"
int helper(void) { return 0; }
int f(void) { return 0; }
#ifdef _WIN32
int wait_for(void) { return f(); } // -> f
#else
int wait_for(void) { return helper(); } // -> helper
#endif
#if 0
int gone(void) { return helper(); }
#endif
void run(void) {
#ifdef FAST
    if (f()) { // -> f
#else
    if (1) {
#endif
        TWICE(run); // -> TWICE
    }
    other_name(); // -> helper
    wait_for(); // -> wait_for
    free(snprintf(gone()));
}
""",
    }
    check(repo, files)
    with graph_of(repo) as graph:
        assert not graph.outline("m.c").partial
        assert "wait_for#2" in {link.target for link in graph.outgoing("m.c")["m.c"]}


def test_a_function_hides_a_type_of_its_name(repo):
    text = "enum code { A };\nstatic enum code code(void) { return A; }\nint f() { code(); }\n"
    with graph_of(repo, {"a.c": text}) as graph:
        calls = [link.target for link in graph.outgoing("a.c")["a.c"] if link.kind == "call"]
    assert calls == ["code#2"]


SHAPES = {
    "shape.h": """namespace geo {
class GEO_API Shape {
 public:
  virtual int area() const = 0;
};
class Square : public Shape {
 public:
  explicit Square(int side = 1);
  int area() const override;
  void grow(int by = 1) LOCKS_EXCLUDED(mutex_);
  void reset();
 private:
  struct Rep;
  Rep* const rep_ GUARDED_BY(mutex_);
};
GEO_API Square* make();
}
""",
    "shape.cc": """#include "shape.h"
namespace geo {
struct Square::Rep { void touch() {} };
Square::Square(int side) { grow(); } // -> shape.cc:geo.Square.grow
int Square::area() const { rep_->touch(); } // -> geo.Square.Rep.touch
void Square::grow(int by) { this->area(); } // -> geo.Square.area
void Square::reset() {}
namespace { void local() {} }
}
geo::Square* geo::make() { return new Square(); } // -> geo.Square.Square
""",
}


def test_namespaces_methods_templates_and_the_standard_library(repo):
    use = """#include "shape.h"
namespace g = geo;
template <class T> struct Box { T& get(); };
template <class T> T& Box<T>::get() {}
void outside() { make(); geo::local(); }
void use(std::unique_ptr<geo::Square> one, std::vector<geo::Shape*> all, int n, lib::Thing thing) {
  g::make()->grow(); // -> geo.make, geo.Square.grow
  one->reset(); // -> geo.Square.reset
  one.reset();
  thing.grow();
  all[0]->area(); // -> geo.Shape.area
  for (auto* each : all) each->area(); // -> geo.Shape.area
  std::map<int, geo::Square> named;
  named.find(1)->second.grow(); // -> geo.Square.grow
  Box<geo::Square> box;
  box.get().area(); // -> Box.get, geo.Square.area
  using namespace geo;
  Square local(n); // -> geo.Square.Square
  auto made = std::make_shared<Square>(2); // -> geo.Square.Square
  [&] { made->grow(); }; // -> geo.Square.grow
}
"""
    check(repo, {**SHAPES, "use.cc": use})
    assert edges(repo, {}, "overrides") == {"shape.cc:geo.Square.area -> shape.h:geo.Shape.area"}


def test_overloads_are_chosen_by_their_prototypes(repo):
    files = {
        "put.h": "struct A {};\nvoid put(int n, int m = 0);\nvoid put(const A& a, int m = 0);\n",
        "number.cc": '#include "put.h"\nvoid put(int n, int m) {}\n',
        "record.cc": '#include "put.h"\nvoid put(const A& a, int m) {}\n',
        "use.cc": """#include "put.h"
void use(A a) {
  put(1); // -> number.cc:put
  put(a); // -> record.cc:put
}
""",
    }
    check(repo, files)


def test_types_and_functions_passed_as_values_are_references(repo):
    files = {
        "a.h": "typedef struct { int n; } item;\nint order(void);\n",
        "a.c": "int order(void) { return 0; }\n",
        "b.c": '#include "a.h"\nvoid sort(item *all) { qsort(all, order); }\n',
    }
    assert edges(repo, files, "reference") == {"b.c:sort -> a.h:item", "b.c:sort -> a.c:order"}
    assert not edges(repo, {})


def test_the_outline():
    text = """// Copyright someone.

/* Counts things. */

/** @brief Adds one. */
API(int) add(int n) { return n; }
static int WINAPI own(void) { return 0; }
int main(void) { return 0; }
"""
    found = outline(text, ".c")
    assert (found.doc, found.entry_points, found.partial) == ("Counts things.", ("main",), False)
    assert [(s.key, s.doc, s.public) for s in found.symbols] == [
        ("add", "Adds one.", True),
        ("own", "", False),
        ("main", "", True),
    ]


def test_a_header_may_be_c_that_is_not_cpp():
    found = outline("static int f(int *new, int class) { return *new + class; }\n", ".h")
    assert ([symbol.key for symbol in found.symbols], found.partial) == (["f"], False)


def test_broken_code_gives_what_parsed():
    found = outline("int whole() { return 1; }\nint broken( {{ ,\n", ".cc")
    assert found.partial
    assert found.symbols[0].key == "whole"


def test_test_files():
    paths = ["db/db_test.cc", "test_ring.c", "tests/a.c", "RingTest.cpp", "latest.c", "db/db.cc"]
    assert [path for path in paths if not load("c").is_test(path)] == ["latest.c", "db/db.cc"]


@pytest.mark.parametrize(
    ("start", "opening", "closing", "end"),
    [
        ("int x = ", "a + ", "", "a;"),
        ("void f() { a", ".b()", "", "; }"),
        ("void f() { A a(", "b(", ")", "); }"),
        ("void f() {", "[] {", "};", "}"),
        ("", "namespace a {", "}", ""),
        ("", "struct a {", "};", ""),
    ],
)
def test_deep_nesting_is_cut_short(repo, start, opening, closing, end):
    text = "\n".join(["void first() {}", start, *[opening] * 900, *[closing] * 900, end])
    with graph_of(repo, {"deep.cc": text}) as graph:
        assert "first" in graph.symbols("deep.cc")
