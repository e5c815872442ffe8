"""What is true of one language is said in its package or in the table, and nowhere else."""

import ast
import re
import subprocess
import sys
from importlib import import_module
from pathlib import Path

import pytest

import trimmrog
from trimmrog.graph import languages
from trimmrog.graph.facts.walker import Walker
from trimmrog.graph.languages import LANGUAGES, SUFFIXES

SOURCE = Path(trimmrog.__file__).parent
PACKAGES = {traits.package for traits in LANGUAGES.values()}
NAMES = {*LANGUAGES, *PACKAGES, *(traits.family for traits in LANGUAGES.values())}
FOLDERS = {"schemas", "templates"}
"""Frameworks that serve several languages."""
ENGINE = ("graph", "shards", "knowledge", "lessons/ties", "librarian/waking.py")
ABOUT_MANIFESTS = ("shards/packaging.py", "knowledge/wiki/about.py")
ABOUT_MANIFESTS += ("knowledge/wiki/requirements.py", "knowledge/wiki/toolchain.py")
ABOUT_OWN_SCRIPTS = ("knowledge/site/source.py", "knowledge/site/static.py")
SUFFIX = re.compile(rf"(?:{'|'.join(map(re.escape, SUFFIXES))})\b")
ABOUT_OTHER_FILES = re.compile(
    r"diag|runtime=|graphviz|trimmrog|site\.js|sections\.js|\.config\.|Next\.js"
)
"""Marks the text that names a file of our own or a product, or is an example in a message."""


def mentions(code):
    """The languages and suffixes that code names, outside its comments and docstrings."""
    found, pending = [], [ast.parse(code)]
    for node in pending:
        if isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant):
            continue
        if isinstance(node, ast.JoinedStr) and ABOUT_OTHER_FILES.search(ast.unparse(node)):
            continue
        pending += ast.iter_child_nodes(node)
        if not isinstance(node, ast.Constant):
            for name in filter(None, (getattr(node, f, "") for f in ("id", "name", "module"))):
                words = set(re.split("[._]", str(name).lower()))
                found += [name] if words & NAMES - {"c"} else []
        elif isinstance(text := node.value, str) and not ABOUT_OTHER_FILES.search(text):
            found += [text] if text in NAMES or SUFFIX.search(text) else []
    return found


@pytest.mark.parametrize(
    "code",
    [
        'name == "python"',
        'path.endswith((".cs",))',
        r're.compile(r".*\.go$")',
        "_RUST_MODULES = 1",
        "from trimmrog.graph.languages.swift import modules",
    ],
)
def test_a_mention_is_noticed(code):
    assert mentions(code)


def test_shared_code_names_no_language():
    table = ("graph/languages/__init__.py", "graph/languages/sniffing.py")
    own = (*table, "graph/frameworks/__init__.py")
    own += tuple(
        f"graph/{part}/{name}/" for part in ("languages", "frameworks") for name in NAMES | FOLDERS
    )
    paths = [path.relative_to(SOURCE).as_posix() for path in SOURCE.rglob("*.py")]
    exempt = ABOUT_MANIFESTS + ABOUT_OWN_SCRIPTS
    assert all((SOURCE / part).exists() for part in (*ENGINE, *exempt))
    shared = [p for p in paths if p.startswith(ENGINE) and not p.startswith(own + exempt)]
    found = {path: mentions((SOURCE / path).read_bytes()) for path in shared}
    assert {path: named for path, named in found.items() if named} == {}


def test_traits_are_known_without_loading_a_grammar():
    code = (
        "import sys, trimmrog.graph.queries.reach, trimmrog.shards.layouts as layouts;"
        f"[layouts.as_comments('a' + suffix, '') for suffix in {list(SUFFIXES)}];"
        "print([name for name in sys.modules if name.startswith('tree_sitter')])"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "[]\n"


@pytest.mark.parametrize("name", [name for name, row in LANGUAGES.items() if row.is_code])
def test_a_language_names_only_node_types_that_its_grammars_have(name):
    """A misspelled method would never be called."""
    language = languages.load(name)
    suffixes = [s for s, other in SUFFIXES.items() if languages.load(other) is language]
    grammars = {language.parse(b"", suffix).language for suffix in suffixes}
    known = {g.node_kind_for_id(kind) for g in grammars for kind in range(g.node_kind_count)}
    assert set(re.findall(r"'(\w+)'", repr(language.node_types))) <= known
    reader = import_module(f"{type(language).__module__}.declarations").FileReader
    handled = set(re.findall(r"\b(?:on|as_type)_(\w+)", " ".join(dir(reader))))
    assert issubclass(reader, Walker) and handled
    assert handled - known == set()
