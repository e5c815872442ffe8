"""A chain of `else if` is read to its end, however long it is."""

import pytest

from graph_support import check
from trimmrog.graph.facts.builder import MAX_NESTING

BRACES = "if (x == 0) {", "} else if (x == 1) {", "} else {", "}"
FORMS = {
    "a.c": ("void f(void) {}\nvoid g(int x) {", BRACES, "}", "f"),
    "a.cpp": ("void f() {}\nvoid g(int x) {", BRACES, "}", "f"),
    "A.cs": ("class A {\nvoid f() {}\nvoid g(int x) {", BRACES, "}\n}", "A.f"),
    "A.java": ("class A {\nvoid f() {}\nvoid g(int x) {", BRACES, "}\n}", "A.f"),
    "a.go": ("package a\nfunc f() {}\nfunc g(x int) {", BRACES, "}", "f"),
    "a.kt": ("fun f() {}\nfun g(x: Int) {", BRACES, "}", "f"),
    "a.php": ("<?php\nfunction f() {}\nfunction g() {", BRACES, "}", "f"),
    "a.rb": ("def f; end\ndef g(x)", ("if x", "elsif x", "else", "end"), "end", "f"),
    "lib.rs": ("fn f() {}\nfn g(x: i32) {", BRACES, "}", "f"),
    "a.swift": ("func f() {}\nfunc g(x: Int) {", BRACES, "}", "f"),
    "a.ts": ("function f() {}\nfunction g(x) {", BRACES, "}", "f"),
}


@pytest.mark.parametrize("path", FORMS)
def test_every_arm_of_a_long_chain_is_read(repo, path):
    head, (first, further, last, end), tail, callee = FORMS[path]
    arms = [f"{test}\nf(); # -> {callee}" for test in (first, *[further] * MAX_NESTING, last)]
    text = "\n".join([head, *arms, end, tail, ""])
    check(repo, {path: text if path.endswith(".rb") else text.replace("# ->", "// ->")})
