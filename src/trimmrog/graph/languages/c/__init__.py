"""C and C++. A namespace is a space that files publish into; includes decide what each sees."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from functools import cache
from importlib import import_module
from typing import ClassVar

import tree_sitter

from trimmrog.graph.facts import Facts, Scope
from trimmrog.graph.facts.choices import Extensions, Overloads, Scoping
from trimmrog.graph.facts.language import Language, Module, Project
from trimmrog.graph.facts.node_types import NodeTypes
from trimmrog.graph.languages.c import linkage
from trimmrog.graph.languages.c.declarations import FileReader
from trimmrog.graph.languages.c.expressions import CONSTRUCTOR
from trimmrog.graph.languages.c.preprocessor import preprocess

_NUMBERS = """
    _int _unsigned _long _unsigned_long _long_long _unsigned_long_long _short _unsigned_short _char
    _signed_char _unsigned_char _bool _float _double _long_double
"""
_LIBRARY_METHODS = """
    c_str close count flush good load lock notify_all notify_one open read store str swap unlock
    wait what write
"""


@cache
def _grammar(is_c: bool) -> tree_sitter.Language:
    module = import_module("tree_sitter_c" if is_c else "tree_sitter_cpp")
    return tree_sitter.Language(module.language())


def _parse(data: bytes, suffix: str) -> tuple[tree_sitter.Tree, bool]:
    """A file's tree, and whether it is C. A `.h` file is C if only that grammar accepts it."""
    tree = tree_sitter.Parser(_grammar(suffix == ".c")).parse(data)
    if suffix == ".h" and tree.root_node.has_error:
        as_c = tree_sitter.Parser(_grammar(True)).parse(data)
        if not as_c.root_node.has_error and not re.search(rb"\b(?:class|namespace) \w+", data):
            return as_c, True
    return tree, suffix == ".c"


class C(Language):
    prelude = "standard.prelude"
    node_types = NodeTypes(
        bodies=("field_declaration_list",), texts=("string_content", "raw_string_literal")
    )
    operations: ClassVar[Mapping[str, tuple[str, ...]]] = {
        "arrow": ("operator->",),
        "iterate": ("begin", "operator*"),
        "call": ("operator()",),
    }
    primitives = frozenset(_NUMBERS.split())
    pointer_classes = ("_void", "_null", "_bool")
    constructor = CONSTRUCTOR
    scoping = Scoping.MEMBERS
    overloads = Overloads.PROTOTYPES
    extensions = Extensions.OWN_TYPES
    test_files = re.compile(r"(?:(?:^|/)test_[^/]*|(?:[_-](?:unit)?tests?|[a-z]Tests?)\.\w+)$")
    library_methods = frozenset(_LIBRARY_METHODS.split())

    find_module = staticmethod(linkage.find)
    submodule = staticmethod(linkage.inner_namespace)
    members = staticmethod(linkage.members)
    publishes = staticmethod(linkage.keys_of)

    def parse(self, data: bytes, suffix: str) -> tree_sitter.Tree:
        return _parse(data, suffix)[0]

    def extract(self, data: bytes, suffix: str) -> Facts:
        source = preprocess(data)
        tree, is_c = _parse(source.code, suffix)
        reader = FileReader(source, _grammar(is_c), is_c)
        facts = reader.read(tree.root_node)
        if self.prelude.endswith(suffix):
            reader.become_prelude()
        return facts

    def ambient(self, project: Project, path: str, top: Scope) -> Sequence[Module]:
        return [Module(space=each) for each in (linkage.GLOBAL, *linkage.opened_in(project, path))]

    def choose_scopes(
        self, project: Project, viewer: str, published: Sequence[tuple[str, str]]
    ) -> Sequence[tuple[str, str]]:
        return linkage.seen_from(project, viewer, published, self.is_test)


LANGUAGE = C()
