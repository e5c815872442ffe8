"""PHP. Names are made absolute where they are written, and found in the files that declare them."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from typing import ClassVar

import tree_sitter
import tree_sitter_php

from trimmrog.graph.facts import ImportStatement
from trimmrog.graph.facts.language import Leeway, Module, Project
from trimmrog.graph.facts.node_types import NodeTypes
from trimmrog.graph.languages.one_grammar import OneGrammar
from trimmrog.graph.languages.php import autoload
from trimmrog.graph.languages.php.declarations import FileReader, PreludeReader
from trimmrog.graph.languages.php.statements import LOOP_METHODS

_LIBRARY_METHODS = """
    __get __invoke __set __toString
    add all close count create current execute expects fetch filter find first format get getBody
    getCode getFile getIterator getLine getMessage getName getPrevious getTimestamp getType getValue
    has jsonSerialize map method offsetGet prepare query read save send set toArray where with write
"""


class Php(OneGrammar):
    prelude = "php.prelude"
    grammar = tree_sitter.Language(tree_sitter_php.language_php())
    reader = FileReader
    prelude_reader = PreludeReader
    node_types = NodeTypes(
        bodies=("program", "const_declaration"),
        texts=("string_content",),
        loose_in=(("formal_parameters", "arrow_function"),),
    )
    operations: ClassVar[Mapping[str, tuple[str, ...]]] = {
        "index": ("offsetget",),
        "iterate": ("_element",),
        "call": ("__invoke",),
        "store": ("offsetset",),
        "has": ("offsetexists",),
        "remove": ("offsetunset",),
        "text": ("__tostring",),
        "clone": ("__clone",),
        "count": ("count",),
        "encode": ("jsonserialize",),
        "read missing": ("__get",),
        "write missing": ("__set",),
        "call missing": ("__call",),
        **{name: (name,) for name in LOOP_METHODS},
    }
    constructor = "__construct"
    leeway = Leeway(
        catch_alls=("__call", "__callstatic", "__get"), open_objects=True, extra_arguments=True
    )
    tuple_class = "_array"
    test_files = re.compile(r"[a-z0-9](?:Test|Cest|Spec)\.php$")
    library_methods = frozenset(_LIBRARY_METHODS.split())

    find_module = staticmethod(autoload.find)
    publishes = staticmethod(autoload.keys_of)

    def imported_files(
        self, project: Project, module: Module, statement: ImportStatement
    ) -> Sequence[str]:
        return autoload.files_of(project, module)

    def outside_package(self, module: str) -> str:
        return "php"

    def outside_owner(self, module: str) -> str:
        if module.endswith(autoload.OR_GLOBAL):
            return ""
        return module.rpartition(" ")[2].replace("\\", ".").rpartition(".")[0]

    def bound_as(self, member: str) -> str:
        # Only properties and constants, which are bound after a `$`, heed letter case.
        return member if member.startswith("$") else member.lower()


LANGUAGE = Php()
