"""Go. A package is a space that its files publish their top-level names into."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import ClassVar

import tree_sitter
import tree_sitter_go

from trimmrog.graph.facts import ImportStatement, Scope
from trimmrog.graph.facts.choices import Extensions, Inheritance
from trimmrog.graph.facts.language import Leeway, Module, Project, folder_of
from trimmrog.graph.facts.node_types import NodeTypes
from trimmrog.graph.languages.go import modules, packages
from trimmrog.graph.languages.go.declarations import FileReader
from trimmrog.graph.languages.go.newer_syntax import respelled
from trimmrog.graph.languages.one_grammar import OneGrammar

_LIBRARY_METHODS = """
    Add Bytes Close Context Do Done Err Flush Get Header Len Lock MarshalJSON Name Next Read Reset
    Run Scan ServeHTTP Set String Unlock UnmarshalJSON Unwrap Value Wait Write WriteHeader
    WriteString
"""


class Go(OneGrammar):
    prelude = "prelude.go"
    node_types = NodeTypes(
        bodies=(
            "source_file",
            "block",
            "statement_list",
            "field_declaration_list",
            "interface_type",
            "const_declaration",
            "var_declaration",
            "var_spec_list",
        ),
        texts=("interpreted_string_literal", "raw_string_literal"),
        wrappers=("type_declaration",),
        groups=("statement_list",),
    )
    grammar = tree_sitter.Language(tree_sitter_go.language())
    reader = FileReader
    ending = b"\n"  # After the last declaration.
    operations: ClassVar[Mapping[str, tuple[str, ...]]] = {
        "index": ("_element",),
        "first": ("_first",),
        "second": ("_element",),
    }
    inheritance = Inheritance.EMBEDDING
    extensions = Extensions.OWN_TYPES
    leeway = Leeway(
        frozenset({"any", "clear", "comparable", "max", "min"}),  # The newer ones.
        results_as_arguments=True,
        receiver_as_argument=True,
    )
    library_methods = frozenset(_LIBRARY_METHODS.split())

    find_module = staticmethod(modules.find)
    publishes = staticmethod(packages.keys_of)
    extension_space = staticmethod(folder_of)
    choose_files = staticmethod(packages.built_with)

    def parse(self, data: bytes, suffix: str) -> tree_sitter.Tree:
        tree = super().parse(data, suffix)
        if tree.root_node.has_error:
            other = respelled(data, tree_sitter.Parser(self.grammar))
            return tree if other == data else super().parse(other, suffix)
        return tree

    def submodule(self, project: Project, module: Module, name: str) -> Module | None:
        return modules.named_import(module, name)

    def imported_files(
        self, project: Project, module: Module, statement: ImportStatement
    ) -> Sequence[str]:
        return packages.files_of(project, module)

    def is_standard(self, package: str) -> bool:
        return "." not in package.partition("/")[0]

    def ambient(self, project: Project, path: str, top: Scope) -> Sequence[Module]:
        return packages.seen_from(project, path)

    def is_test(self, path: str) -> bool:
        return packages.is_test_file(path) or "/testdata/" in f"/{path}"


LANGUAGE = Go()
