"""Sources that could exhaust a parser or the resolver, in every language, under a memory cap."""

import json
import resource
import sys

from fault_support import limit, works
from trimmrog.graph.languages import SUFFIXES

DEPTH = 10_000
ONE_LINE_BYTES = 20_000_000
MEMORY_BYTES = 1_000_000_000
CAP = limit(resource.RLIMIT_DATA, MEMORY_BYTES) if sys.platform == "linux" else None

_SCRIPT = "function f(x) { return x }\nfunction g() { return @ }\n"
_C = "int f(int x) { return x; }\nint g(void) { return @; }\n"
_CLASS = "class K { int f(int x) { return x; }\nint g() { return @; } }\n"
# `g` calls `f` in the expression that takes the place of `@`.
PROGRAMS = {
    ".py": "def f(x): return x\ndef g(): return (@)\n",
    ".ts": _SCRIPT + "export {}\n",
    ".js": _SCRIPT + "export {}\n",
    ".vue": f"<script>\n{_SCRIPT}</script>\n",
    ".svelte": f"<script>\n{_SCRIPT}</script>\n",
    ".go": "package p\nfunc f(x int) int { return x }\nfunc g() int { return @ }\n",
    ".java": _CLASS,
    ".cs": _CLASS,
    ".kt": "class K {\nfun f(x: Int): Int { return x }\nfun g(): Int { return @ }\n}\n",
    ".rs": "fn f(x: i32) -> i32 { x }\nfn g() -> i32 { @ }\n",
    ".c": _C,
    ".cpp": _C,
    ".swift": "class K {\nfunc f(_ x: Int) -> Int { return x }\nfunc g() -> Int { return @ }\n}\n",
    ".rb": "def f(x)\n  x\nend\ndef g\n  @\nend\n",
    ".php": "<?php\nfunction f($x) { return $x; }\nfunction g() { return @; }\n",
}
# Line breaks keep these from being passed over as minified.
DEEP = {
    "calls": "f(\n" * DEPTH + "1" + ")" * DEPTH,
    "brackets": "(\n" * DEPTH + "f(1)" + ")" * DEPTH,
    "sum": "f(1)" + " +\n1" * DEPTH,
    "chain": "f(1)" + ".m(\n)" * DEPTH,
}
_EXTENDS = "class A extends B { go() { this.far(); this.lost() } }\n"
_EXTENDS += "class B extends A { far() {} }\n"
_TYPED = "class A % B { void go() { far(); lost(); } }\nclass B % A { public void far() {} }\n"
_COLON = "class A: B {\n% go() {\nfar()\nlost()\n}\n}\nclass B: A {\n% far() {}\n}\n"
# `A` and `B` inherit from each other. `go` finds `far`, and looks for `lost` in vain.
CYCLES = {
    ".py": "class A(B):\n def go(self): self.far(); self.lost()\nclass B(A):\n def far(self): 1\n",
    ".ts": _EXTENDS + "export {}\n",
    ".js": _EXTENDS + "export {}\n",
    ".vue": f"<script>\n{_EXTENDS}</script>\n",
    ".svelte": f"<script>\n{_EXTENDS}</script>\n",
    ".go": "package p\ntype A struct{ *B }\ntype B struct{ *A }\n"
    "func (a A) run() { a.far(); a.lost() }\nfunc (b B) far() {}\n",
    ".java": _TYPED.replace("%", "extends"),
    ".cs": _TYPED.replace("%", ":"),
    ".kt": _COLON.replace("%", "fun"),
    ".swift": _COLON.replace("%", "func"),
    ".rs": "trait A: B { fn go(&self) { self.far(); self.lost(); } }\n"
    "trait B: A { fn far(&self) {} }\n",
    ".cpp": "struct B;\nstruct A : B { void go() { this->far(); this->lost(); } };\n"
    "struct B : A { void far() {} };\n",
    ".rb": "class A < B\ndef go\nfar()\nlost()\nend\nend\nclass B < A\ndef far\nend\nend\n",
    ".php": "<?php\nclass A extends B { function go() { $this->far(); $this->lost(); } }\n"
    "class B extends A { function far() {} }\n",
}
IMPORTS = {
    ".py": "from OTHER import *\nfrom OTHER import lost\nlost()\n",
    ".ts": "export * from './OTHER'\nimport { lost } from './OTHER'\nlost()\n",
    ".h": '#include "OTHER.h"\nvoid OTHER(void) { lost(); }\n',
    ".rb": "require_relative 'OTHER'\nlost()\n",
}


def place(kind, suffix):
    return f"{kind}/{suffix[1:]}/m{suffix}"


def analyze(repo):
    return json.loads(works(repo.root, "analyze", "--json", before=CAP))


def test_every_language_has_a_program():
    assert {SUFFIXES[suffix] for suffix in PROGRAMS} == set(SUFFIXES.values())


def test_deep_expressions_and_huge_lines(repo):
    files = {place("plain", suffix): text.replace("@", "f(1)") for suffix, text in PROGRAMS.items()}
    for kind, deep in DEEP.items():
        files |= {place(kind, s): text.replace("@", deep).encode() for s, text in PROGRAMS.items()}
    repo.commit(files)
    repo.write({"line": b"f(1);" * (ONE_LINE_BYTES // 5)})
    for suffix in PROGRAMS:
        (repo.root / f"line{suffix}").hardlink_to(repo.root / "line")
        repo.write({f"short-line{suffix}": b"f(1);" * 100_000})
    found = analyze(repo)
    assert found["skipped"] == {"minified": len(PROGRAMS), "oversized": len(PROGRAMS)}
    assert found["files"] == len(files)
    for path in files:
        assert "f ← " in repo.read(f"{path}.calls") or path in found["partial"], path
    assert not [path for path in found["partial"] if path.startswith("plain/")]


def test_cyclic_inheritance_and_imports(repo):
    files = {place("cycle", suffix): text for suffix, text in CYCLES.items()}
    for suffix, text in IMPORTS.items():
        files[f"one{suffix}"] = text.replace("OTHER", "two")
        files[f"two{suffix}"] = text.replace("OTHER", "one")
    repo.commit(files)
    assert analyze(repo)["files"] == len(files)
    shards = {suffix: repo.read(place("cycle", suffix) + ".calls") for suffix in CYCLES}
    assert not {suffix: text for suffix, text in shards.items() if "B.far ← A." not in text}
    for suffix in IMPORTS:
        assert repo.read(f"one{suffix}.deps").count(f"two{suffix}") >= 2
