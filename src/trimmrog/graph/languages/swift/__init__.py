"""Swift. A module is a space that its files publish their top-level names into."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from typing import ClassVar

import tree_sitter
import tree_sitter_swift

from trimmrog.graph.facts import ImportStatement, Scope
from trimmrog.graph.facts.choices import Extensions, Namesakes, Overloads, Scoping
from trimmrog.graph.facts.language import Module, Project
from trimmrog.graph.facts.node_types import NodeTypes
from trimmrog.graph.languages.one_grammar import OneGrammar
from trimmrog.graph.languages.swift import modules
from trimmrog.graph.languages.swift.declarations import FileReader

_TEST = re.compile(r"(?:^|/)(?:\w*Tests|tests?)/|Tests?\.swift$")
_LIBRARY_METHODS = """
    add append async cancel contains decode encode filter first hash index insert lock map read
    remove resume run send sync unlock update wait write
"""


class Swift(OneGrammar):
    prelude = "swift.prelude"
    node_types = NodeTypes(bodies=("source_file", "class_body"), texts=("raw_string_literal",))
    grammar = tree_sitter.Language(tree_sitter_swift.language())
    reader = FileReader
    operations: ClassVar[Mapping[str, tuple[str, ...]]] = {
        "index": ("subscript",),
        "iterate": ("_element",),
        "loop": ("makeIterator", "next"),
        "step": ("next",),
        "call": ("callAsFunction",),
    }
    adders = frozenset({"append"})
    constructor = "init"
    scoping = Scoping.MEMBERS
    namesakes = Namesakes.METHOD_AND_FIELD
    overloads = Overloads.BY_LABELS
    extensions = Extensions.ANY_TYPE
    library_methods = frozenset(_LIBRARY_METHODS.split())

    find_module = staticmethod(modules.find)
    publishes = staticmethod(modules.keys_of)

    def imported_files(
        self, project: Project, module: Module, statement: ImportStatement
    ) -> Sequence[str]:
        return [path for path, _ in project.published(module.space) if not self.is_test(path)]

    def ambient(self, project: Project, path: str, top: Scope) -> Sequence[Module]:
        return [modules.own(project, path)]

    def choose_files(self, project: Project, viewer: str, paths: Sequence[str]) -> Sequence[str]:
        return modules.closest(viewer, paths)

    def is_test(self, path: str) -> bool:
        return bool(_TEST.search(path))


LANGUAGE = Swift()
