"""What a Go file says of itself, and what is left of a broken one."""

import pytest

from graph_support import edges, graph_of
from trimmrog.graph.languages import load

SOURCE = b"""// Copyright the authors.

//go:build linux

// Command serve answers
// requests.
//
// More.
package main

// Server listens.
type Server[T any] struct{ port int } // Not a doc comment.
type (
    /* Handler answers. */
    Handler interface {
        // Serve does it.
        Serve()
    }
    id = int
)

// Start starts.
//go:noinline
func (s *Server[T]) Start(
    port int,
) error { return nil }

// Far from anything.

func main() {}"""


def test_outline():
    outline = load("go").extract(SOURCE, ".go").outline
    assert (outline.doc, outline.doc_line) == ("Command serve answers requests.", 5)
    assert outline.entry_points == ("main",)
    assert not outline.partial
    assert [(s.name, s.kind, s.line, s.doc, s.public) for s in outline.symbols] == [
        ("Server", "class", 12, "Server listens.", True),
        ("Server.port", "field", 12, "", False),
        ("Handler", "interface", 15, "Handler answers.", True),
        ("Handler.Serve", "method", 17, "Serve does it.", True),
        ("id", "type", 19, "", False),
        ("Server.Start", "method", 24, "Start starts.", True),
        ("main", "function", 30, "", False),
    ]
    assert outline.symbols[0].signature == "type Server[T any] struct"


def test_main_starts_nothing_in_a_library():
    assert not load("go").extract(b"package a\nfunc main() {}", ".go").outline.entry_points


def test_a_file_cut_off_anywhere_is_read():
    for end in range(len(SOURCE)):
        symbols = load("go").extract(SOURCE[:end], ".go").outline.symbols
        assert end < SOURCE.index(b"type (") or symbols[0].name == "Server"


def test_a_syntax_error_leaves_the_rest(repo):
    source = "package a\nfunc f() { g(); x := := 1 }\nfunc g() { f() }\n"
    assert edges(repo, {"a.go": source}) == {"a.go:f -> a.go:g", "a.go:g -> a.go:f"}


@pytest.mark.parametrize(
    ("code", "partial"),
    [
        ("f(\n" * 3000 + "1" + ",\n)" * 3000, True),
        ("func() {\n_ = " * 1000 + "1" + "\n}" * 1000, True),
        ("struct{\na " * 1000 + "int" + "\n}" * 1000 + "{}", True),
        ("x" + ".\ny()" * 3000, True),
        ("1 +\n" * 3000 + "g()", False),
        ("1; " + "if x {\n} else " * 3000 + "{}", False),
    ],
    ids=["brackets", "closures", "types", "chain", "sum", "else-if"],
)
def test_deep_nesting(repo, code, partial):
    files = {"a.go": f"package a\nfunc f() {{ _ = {code} }}\nfunc g() {{ f() }}\n"}
    assert "a.go:g -> a.go:f" in edges(repo, files)
    with graph_of(repo) as graph:
        assert graph.outline("a.go").partial == partial
