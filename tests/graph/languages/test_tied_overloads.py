"""An overload that cannot be told from another is a likely target, in every language."""

import pytest

from graph_support import check

SOURCES = {
    "Pen.java": """class Base { void put(int n) {} }
class Pen extends Base {
    void put(int n) {}
    void draw(Base base) {}
    void draw(Pen other) {}
    void use() {
        draw(missing()); // -> Pen.draw#1?
        draw(this); // -> Pen.draw#2
        put(missing()); // -> Pen.put
    }
}
""",
    "pen.cpp": """struct Dot {};
void draw(Dot dot);
void draw(Dot dot) {}
void draw(bool filled) {}
void put(int n);
void put(int n) {}
void use() {
  draw(missing()); // -> draw#1?
  draw(true); // -> draw#2
  put(missing()); // -> put
}
""",
}


@pytest.mark.parametrize("path", SOURCES)
def test_an_unknown_argument_makes_a_choice_of_overload_likely(repo, path):
    check(repo, {path: SOURCES[path]})
