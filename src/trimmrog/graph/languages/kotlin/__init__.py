"""Kotlin. It shares its packages with Java, so that each can call the other."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from typing import ClassVar

import tree_sitter

from trimmrog.graph.facts import Kind, Scope
from trimmrog.graph.facts.choices import Extensions, Overloads, Scoping
from trimmrog.graph.facts.language import PRELUDE, Module, Outside, Project
from trimmrog.graph.facts.node_types import NodeTypes
from trimmrog.graph.languages.java import packages
from trimmrog.graph.languages.java.jvm import Jvm
from trimmrog.graph.languages.kotlin.declarations import CONSTRUCTOR, MODELLED, FileReader
from trimmrog.graph.languages.kotlin.grammar import GRAMMAR, parse
from trimmrog.graph.languages.one_grammar import OneGrammar

_PRIMITIVES = "_Whole Boolean Byte Char Double Float Int Long Short String"
_LIBRARY_METHODS = """
    add addAll all also any append appendLine apply associate clear close collect compareTo contains
    containsKey copy count dec distinct div drop emit endsWith equals filter find first firstOrNull
    flatMap flush fold forEach format get getOrElse getValue groupBy hasNext hashCode inc indexOf
    invoke isEmpty isNotEmpty iterator joinToString last launch let map mapNotNull minus minusAssign
    next not orEmpty plus plusAssign put rangeTo read rem remove removeAll replace run set sorted
    split startsWith substring take times toByte toChar toDouble toFloat toInt toList toLong toSet
    toShort toString trim unaryMinus unaryPlus use write
"""


def _twins_key(key: str, cls: Scope) -> str:
    return f"kotlin twins {''.join(cls.offers or ())} {key}"


class Kotlin(Jvm, OneGrammar):
    prelude = "kotlin.prelude"
    grammar = GRAMMAR
    reader = FileReader
    node_types = NodeTypes(
        bodies=("source_file", "block", "class_body"),
        texts=("string_content",),
        wrappers=("variable_declaration",),
    )
    adders = frozenset({"add", "put"})
    invoker = "invoke"
    operations: ClassVar[Mapping[str, tuple[str, ...]]] = {
        "iterate": ("iterator", "next"),
        "call": ("<call>", "invoke"),
        "delegate": ("getValue",),
        "delegate to": ("setValue",),
        "text": ("toString",),
    }
    constructor = CONSTRUCTOR
    scoping = Scoping.RECEIVERS
    overloads = Overloads.NOMINAL
    extensions = Extensions.RECEIVER
    primitives = frozenset(_PRIMITIVES.split())
    library_methods = frozenset(_LIBRARY_METHODS.split())

    imported_files = staticmethod(packages.imported_files)

    def parse(self, data: bytes, suffix: str) -> tree_sitter.Tree:
        return parse(data)

    def find_module(self, project: Project, importer: str, module: str) -> Module | Outside | None:
        found = packages.find(project, module)
        modelled = isinstance(found, Outside) and f"{module}.".startswith(MODELLED)
        return Module(PRELUDE) if modelled else found

    def publishes(self, path: str, scopes: Mapping[str, Scope]) -> Iterable[tuple[str, str]]:
        yield from super().publishes(path, scopes)
        for key, scope in scopes.items():
            if scope.kind is Kind.CLASS and scope.offers:
                yield _twins_key(key, scope), key

    def openings(self, project: Project, key: str, cls: Scope) -> Sequence[tuple[str, str]]:
        """An `expect` class and its `actual` ones are one type."""
        found = project.published(_twins_key(key, cls)) if cls.offers else ()
        return sorted(found, key=lambda twin: "common" not in twin[0])


LANGUAGE = Kotlin()
