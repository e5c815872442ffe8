"""Rust. An `impl` block is an extension, and a reference is not told from what it refers to."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from typing import ClassVar

import tree_sitter
import tree_sitter_rust

from trimmrog.graph.facts import ImportStatement
from trimmrog.graph.facts.choices import Extensions, Overloads
from trimmrog.graph.facts.language import Leeway, Module, Project, nearest
from trimmrog.graph.facts.node_types import NodeTypes
from trimmrog.graph.languages.one_grammar import OneGrammar
from trimmrog.graph.languages.rust import crates
from trimmrog.graph.languages.rust.declarations import FileReader
from trimmrog.graph.languages.rust.types import FIELDS, LOOK_ALIKES

_LIBRARY_METHODS = """
    add as_bytes as_str build call close cmp deserialize display div drop eq exists extend
    file_name file_type finish flush fmt from from_iter from_str hash id is_dir is_empty is_file
    is_match kind len load metadata mul name ne new open parent parse partial_cmp path poll push
    read recv send serialize source span start store sub to_string try_from write write_all
"""


class Rust(OneGrammar):
    prelude = "std.prelude"
    node_types = NodeTypes(
        bodies=("source_file", "block", "field_declaration_list"),
        texts=("string_content", "raw_string_literal"),
    )
    grammar = tree_sitter.Language(tree_sitter_rust.language())
    reader = FileReader
    adders = frozenset({"insert", "push", "push_back"})
    operations: ClassVar[Mapping[str, tuple[str, ...]]] = {
        "index": ("index",),
        "loop": ("into_iter", "next", "unwrap"),
        "try": ("unwrap",),
        "error": ("unwrap_err",),
        "await": ("_output",),
        "deref": ("deref",),
    }
    optional_operations = frozenset(("await", "deref"))
    constructor = FIELDS
    look_alikes = LOOK_ALIKES
    tuple_class = "_Tuple"
    overloads = Overloads.BY_ARGUMENTS  # A type may implement `From<A>` and `From<B>`.
    extensions = Extensions.BY_INTERFACE
    leeway = Leeway(receiver_as_argument=True)
    test_files = re.compile(r"(?:^|[/_])tests?\.rs$")
    library_methods = frozenset(_LIBRARY_METHODS.split())

    find_module = staticmethod(crates.find)
    publishes = staticmethod(crates.keys_of)
    sees_private = staticmethod(crates.is_inside)
    choose_scopes = staticmethod(crates.built)

    def imported_files(
        self, project: Project, module: Module, statement: ImportStatement
    ) -> Sequence[str]:
        inner = [crates.child(project, module.path, name) for name in statement.names]
        return list(dict.fromkeys([path or module.path for path in inner or [""]]))

    def outside_package(self, module: str) -> str:
        return "std"

    def choose_files(self, project: Project, viewer: str, paths: Sequence[str]) -> Sequence[str]:
        return [viewer] if viewer in paths else nearest(viewer, paths)[:1]


LANGUAGE = Rust()
