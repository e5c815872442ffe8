"""Scripts, notebooks, and other files that have no usual suffix."""

import json
import shutil

import pytest

from graph_support import check, edges, graph_of
from trimmrog.graph import languages
from trimmrog.graph.index import Index, graph_at
from trimmrog.knowledge.check.tokens import Code
from trimmrog.repo import sources
from trimmrog.repo.settings import Settings
from trimmrog.repo.sources import WorkTree
from trimmrog.repo.state import state_folder
from trimmrog.shards.writer import refresh_shards

LIBRARIES = {"jobs.py": "def sweep(): ...\n", "jobs.js": "exports.sweep = () => {}\n"}
PYTHON = "#!/usr/bin/python3.12 -u\nimport jobs\njobs.sweep()\n"
NODE = "#!/usr/bin/env node\nconst jobs = require('./jobs')\njobs.sweep()\n"


def notebook(*cells, language="python", indent=1):
    listed = [
        cell if isinstance(cell, dict) else {"cell_type": "code", "source": cell.splitlines(True)}
        for cell in cells
    ]
    kernel = {"kernelspec": {"language": language, "name": "k"}}
    return json.dumps({"cells": listed, "metadata": kernel, "nbformat": 4}, indent=indent).encode()


def calls(repo, files, path):
    """A file's calls, each as its target and the text of its line."""
    with graph_of(repo, files) as graph:
        assert not graph.partly_parsed()
        lines = repo.read(path).split("\n")
        found = [e for some in graph.outgoing(path).values() for e in some if e.kind == "call"]
        return sorted((edge.target, lines[edge.line - 1].strip()) for edge in found)


@pytest.mark.parametrize(
    ("opening", "suffix"),
    [
        (b"#!/usr/bin/env python3\r\n", ".py"),
        (b"\xef\xbb\xbf#! /opt/pypy3.10/bin/pypy3 -O\r", ".py"),
        (b"#!/usr/bin/env -S uv run --script\n", ".py"),
        (b"#!/usr/bin/env -S npx tsx\n", ".ts"),
        (b"#!/usr/bin/env bundle exec ruby\n", ".rb"),
        (b"<?php\n", ".php"),
        (b"#!/bin/sh\nexec python3 x\n", ".foreign"),
        (b"#!/opt/python/bin/perl\n", ".foreign"),
        (b"all:\n\t#!/usr/bin/python\n", ""),
        (b"", ""),
    ],
)
def test_a_first_line_tells_the_language_of_a_file_with_no_suffix(opening, suffix):
    assert languages.implied_suffix("v1.2/run", lambda: opening) == suffix
    assert languages.implied_suffix("run.txt", lambda: opening) == ""


def test_scripts_call_their_own_language_and_are_entry_points(repo):
    files = {**LIBRARIES, "tidy": PYTHON, "clean": NODE, "Makefile": "all:\n"}
    assert edges(repo, files) == {
        "tidy:<module> -> jobs.py:sweep",
        "clean:<module> -> jobs.js:sweep",
    }
    with graph_of(repo) as graph:
        assert graph.files["tidy"].language == "python"
        assert graph.outline("tidy").entry_points == ("",)
        assert not graph.skipped()
    with graph_at(repo.root, [], repo.commit()) as (_, graph):
        assert graph.files["clean"].family == "javascript"


def test_a_script_or_notebook_in_another_language_is_named_as_unread(repo):
    files = {
        "A.java": "class A {}",
        "deploy": "#!/bin/bash\n",
        "report": "#!/usr/bin/env groovy\n",
        "plots.ipynb": notebook("f <- 1", language="R"),
    }
    with graph_of(repo, files) as graph:
        assert graph.unread() == dict.fromkeys(["deploy", "plots.ipynb", "report"], "unsupported")
        assert list(graph.unread("jvm")) == ["report"]


def test_a_file_that_is_no_code_is_read_once_and_makes_no_package(repo, monkeypatch):
    monkeypatch.setattr(sources, "SETTLED_AFTER_NS", 0)
    files = {"docker/Dockerfile": "FROM x\n", "a.py": "import docker\n"}
    with graph_of(repo, files) as graph:
        assert graph.imports("a.py")[0].package == "docker"
    with Index(state_folder(repo.root)) as index, index.locked():
        repo.write({"NOTICE": "x"})
        assert index.differences(WorkTree(repo.root), []) == []
        repo.write({"NOTICE": None})
        monkeypatch.delattr(WorkTree, "read")
        assert not index.update(WorkTree(repo.root)).changed


def shards(root):
    found = [path for kind in ("calls", "deps", "impact") for path in root.rglob(f"*.{kind}")]
    return {str(path.relative_to(root)): path.read_text() for path in found}


def test_an_update_equals_a_cold_build_as_a_first_line_comes_and_goes(repo, tmp_path):
    bare = PYTHON.partition("\n")[2]
    steps = [PYTHON, NODE, bare, NODE, "#!/bin/sh\n", PYTHON, "#!/bin/node\n", "#!/bin/ruby\n", ""]
    repo.write({**LIBRARIES, "tidy": bare})
    with Index(state_folder(repo.root)) as index, index.locked():
        refresh_shards(repo.root, index, Settings())
        for number, text in enumerate(steps):
            repo.write({"tidy": text})
            refresh_shards(repo.root, index, Settings(), only={"tidy"})
            cold = tmp_path / f"cold{number}"
            ours = shutil.ignore_patterns(".trimmrog", "*.calls", "*.deps", "*.impact")
            shutil.copytree(repo.root, cold, ignore=ours)
            with Index(state_folder(cold)) as other, other.locked():
                refresh_shards(cold, other, Settings())
            assert shards(repo.root) == shards(cold)
            assert ("tidy:3" in repo.read("jobs.py.calls")) == (text == PYTHON)


@pytest.mark.parametrize("layout", ["beside", "classic"])
def test_their_shards_lie_in_the_mirror_and_are_swept_there(repo, layout):
    files = {"bin/tidy": PYTHON, "Rakefile": "", "a.ipynb": notebook(), "b.kts": "", "c.inl": ""}
    repo.commit(files)
    repo.run("init", "--no-daemon", "--no-hooks", "--layout", layout)
    mirror = repo.root / ".trimmrog/shards"
    assert {name.rpartition(".")[0] for name in shards(mirror)} == set(files)
    assert "calls" not in repo.git("ls-files", "-o", "--exclude=/.trimmrog")
    repo.write({"bin/tidy": None, ".trimmrog/shards.ledger": None, ".trimmrog/tree.db": None})
    repo.run("analyze")
    assert not (mirror / "bin").exists()


def test_a_repository_of_nothing_but_a_script_is_mapped(repo):
    repo.commit({"tool": "#!/usr/bin/env python\ndef main(): ...\nmain()\n"})
    repo.run("analyze")
    assert "tool:3" in repo.run("callers", "main").stdout


def test_a_citation_in_a_script_or_notebook_is_pinned_to_its_definition():
    script = Code("tidy", b"#!/usr/bin/python\ndef f():\n    return 1\n")
    assert script.fingerprint(2, 2).kind == "definition"
    cells = Code("a.ipynb", notebook("def f():\n    return 1\n"))
    line = next(number for number, text in enumerate(cells.lines, 1) if "def f" in text)
    assert cells.fingerprint(line, line).kind == "definition"
    assert Code("a.ipynb", b"{ half\n").fingerprint(1, 1).kind == "words"


def test_a_notebook_has_the_lines_of_its_file(repo):
    picture = {"data": {"image/png": "A" * 1_200_000, "text/plain": ["jobs.sweep()"]}}
    cells = notebook(
        {"cell_type": "markdown", "source": ["jobs.sweep()"]},
        "%load_ext autoreload\n!pip install 'x\nimport jobs\nnames = !ls\njobs.sweep?",
        "%%bash\njobs.sweep() {",
        {"cell_type": "code", "outputs": [picture], "source": ['print("é", jobs.sweep())']},
        "%%time\ndef twice():\n    %time -q jobs.sweep()\n    return (1\n      % 2\n      != 3)",
        {"cell_type": "code", "source": ["twi", "ce()"]},
    )
    assert calls(repo, {**LIBRARIES, "a.ipynb": cells}, "a.ipynb") == [
        ("sweep", '"    %time -q jobs.sweep()\\n",'),
        ("sweep", '"print(\\"\\u00e9\\", jobs.sweep())"'),
        ("twice", '"twi",'),
    ]


def test_a_notebook_may_be_all_on_one_line(repo):
    source = "import jobs\r\nclass A:\r\n    def f(self):\r\n        jobs.sweep()\r\nA().f()"
    files = {**LIBRARIES, "a.ipynb": notebook({"cell_type": "code", "source": source}, indent=None)}
    assert "a.ipynb:A.f -> jobs.py:sweep" in edges(repo, files)
    with graph_of(repo) as graph:
        assert {(s.line, s.end) for s in graph.outline("a.ipynb").symbols} == {(1, 1)}


@pytest.mark.parametrize("text", ['<<<<<<< HEAD\n{"cells": []}', '{"worksheets": []}', "[]"])
def test_a_broken_notebook_is_named_as_unparsed(repo, text):
    repo.commit({"a.ipynb": text, **LIBRARIES})
    assert "unparsed: a.ipynb" in repo.run("analyze").stdout


def test_ruby_files_are_known_by_name(repo):
    files = {
        "lib/gem.rb": "module Gem2\n  def self.files = []\nend\n",
        "gem.gemspec": "Gem2.files # -> Gem2.files\n",
        "ios/Podfile": "Gem2.files # -> Gem2.files\n",
        "README.ru": "Gem2.files\n",
    }
    found = edges(repo, files)
    assert {edge.partition(":")[0] for edge in found} == {"gem.gemspec", "ios/Podfile"}


def test_a_shared_suffix_is_php_only_with_a_tag(repo):
    files = {
        "blog.install": "<?php\nfunction blog_install() { tidy(); } // -> tidy\n",
        "util.inc": "<?php\nfunction tidy() {}\n",
        "row.phtml": "<td><?php tidy(); // -> tidy\n?></td>",
        "boot.inc": "mov ax, tidy()\n",
        "debian/blog.install": "usr/bin\n",
    }
    check(repo, files)
    with graph_of(repo) as graph:
        assert list(graph.files) == ["blog.install", "row.phtml", "util.inc"]
        assert not graph.skipped()


def test_a_kotlin_script_calls_out_and_keeps_its_declarations_to_itself(repo):
    files = {
        "buildSrc/src/main/kotlin/Git.kt": "fun revision() = 1\nfun other() { stamp() }\n",
        "app/build.gradle.kts": """
            fun stamp() = revision() // -> revision
            tasks.register("x") {
                doLast { println(stamp()) } // -> stamp
            }
            """,
        "lib/build.gradle.kts": "stamp()\n",
    }
    check(repo, files)


def test_included_cpp_files_are_read(repo):
    files = {
        "ring.hpp": 'template <class T> struct Ring { void turn(); };\n#include "ring.ipp"\n',
        "bin/version": "#!/usr/bin/env python\n",
        "use.cpp": "#include <version>\n",
        "ring.ipp": """
            inline int wrap(int i) { return i; }
            template <class T> void Ring<T>::turn() { wrap(1); } // -> wrap
            """,
    }
    check(repo, files)
    with graph_of(repo) as graph:
        assert not graph.importers("bin/version")


@pytest.mark.parametrize(
    ("path", "sign"),
    [
        ("api/vendor/x.org/y/y.go", "api/go.mod"),
        ("site/Vendor/acme/A.php", "site/composer.json"),
        ("tool/vendor/six.py", "tool/vendor/six.LICENSE"),
        ("ios/App/vendor/Zip/zip.c", "ios/App/vendor/Zip/COPYING.txt"),
    ],
)
def test_a_deep_vendor_folder_is_skipped_only_on_a_sign(repo, path, sign):
    repo.write({path: "", "LICENSE": "", "web/assets/vendor/a.js": "", "vendor/b.js": ""})
    with Index(state_folder(repo.root)) as index, index.locked():
        index.update(WorkTree(repo.root))
        assert list(index.graph.files) == [path]
        for text, skipped in (("", "vendored"), (None, None)):
            repo.write({sign: text})
            index.update(WorkTree(repo.root), only={sign})
            assert index.graph.skipped().get(path) == skipped
