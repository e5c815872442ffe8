"""Kotlin. It shares its packages with Java, so that each can call the other."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import ClassVar

import tree_sitter

from trimmrog.graph.facts import Scope
from trimmrog.graph.facts.choices import Extensions, Overloads, Scoping
from trimmrog.graph.facts.language import Module, Outside, Project
from trimmrog.graph.facts.node_types import NodeTypes
from trimmrog.graph.languages.java import packages
from trimmrog.graph.languages.java.jvm import Jvm
from trimmrog.graph.languages.kotlin.declarations import CONSTRUCTOR, FileReader
from trimmrog.graph.languages.kotlin.grammar import GRAMMAR, parse
from trimmrog.graph.languages.one_grammar import OneGrammar

_LIBRARY_METHODS = """
    add addAll all any append appendLine apply also associate clear close collect compareTo contains
    containsKey copy count distinct drop emit endsWith equals filter find first firstOrNull flatMap
    flush fold forEach format get getOrElse getValue groupBy hasNext hashCode indexOf invoke isEmpty
    isNotEmpty iterator joinToString last launch let map mapNotNull next orEmpty plus put read
    remove removeAll replace run set sorted split startsWith substring take toInt toList toSet
    toString trim use write
"""


class Kotlin(Jvm, OneGrammar):
    prelude = "kotlin.prelude"
    grammar = GRAMMAR
    reader = FileReader
    node_types = NodeTypes(
        bodies=("source_file", "block", "class_body"),
        texts=("string_content",),
        wrappers=("variable_declaration",),
    )
    operations: ClassVar[Mapping[str, tuple[str, ...]]] = {
        "index": ("get",),
        "iterate": ("iterator", "next"),
        "call": ("<call>", "invoke"),
        "delegate": ("getValue",),
    }
    constructor = CONSTRUCTOR
    scoping = Scoping.RECEIVERS
    overloads = Overloads.BY_ARGUMENTS
    extensions = Extensions.RECEIVER
    library_methods = frozenset(_LIBRARY_METHODS.split())

    imported_files = staticmethod(packages.imported_files)

    def parse(self, data: bytes, suffix: str) -> tree_sitter.Tree:
        return parse(data)

    def find_module(self, project: Project, importer: str, module: str) -> Module | Outside | None:
        return packages.find(project, module)

    def ambient(self, project: Project, path: str, top: Scope) -> Sequence[Module]:
        return [Module(space=packages.space(package)) for package in top.offers or ("",)]


LANGUAGE = Kotlin()
