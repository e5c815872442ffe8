"""Java."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import ClassVar

import tree_sitter
import tree_sitter_java

from trimmrog.graph.facts import ImportStatement
from trimmrog.graph.facts.choices import Overloads, Scoping
from trimmrog.graph.facts.language import PRELUDE, Module, Outside, Project, member_key
from trimmrog.graph.facts.node_types import NodeTypes
from trimmrog.graph.languages.java import mending, packages
from trimmrog.graph.languages.java.declarations import CONSTRUCTOR, FUNCTIONAL, FileReader
from trimmrog.graph.languages.java.jvm import Jvm
from trimmrog.graph.languages.java.types import MEMBERS_OF
from trimmrog.graph.languages.one_grammar import OneGrammar

_LIBRARY_METHODS = "build builder create debug error execute getId getType info start stop warn"
_REJECTED: list[mending.Mend] = [
    (rb"^(import module [\w.]++;)", mending.blank),
    # An annotation before `...`, and in a `case`, a final variable or several patterns.
    (rb"(@\w++) ?\.\.\.", mending.blank),
    (rb"\bcase (final |(?:[\w.]++ _, )++)", mending.blank),
    # A record pattern's qualified name becomes one word, and a late `super(…)` a method's call.
    (rb"\b(?:case|instanceof) ((?:\w++\.)++)\w++\(", lambda name: name.replace(b".", b"_")),
    (rb"[;}]\s*+(super|this)\(", bytes.upper),
]


class Java(Jvm, OneGrammar):
    prelude = "java.prelude"
    node_types = NodeTypes(
        bodies=("program", "block", "class_body", "interface_body", "enum_body"),
        texts=("string_fragment",),
    )
    grammar = tree_sitter.Language(tree_sitter_java.language())
    reader = FileReader
    operations: ClassVar[Mapping[str, tuple[str, ...]]] = {
        "index": ("_element",),
        "iterate": ("iterator", "next"),
        "call": (FUNCTIONAL,),
        "close": ("close",),
        "text": ("toString",),
    }
    constructor = CONSTRUCTOR
    scoping = Scoping.MEMBERS
    overloads = Overloads.NOMINAL
    library_methods = frozenset(_LIBRARY_METHODS.split())

    submodule = staticmethod(packages.file_class)

    def parse(self, data: bytes, suffix: str) -> tree_sitter.Tree:
        return mending.parse(tree_sitter.Parser(self.grammar), data, _REJECTED)[0]

    def find_module(self, project: Project, importer: str, module: str) -> Module | Outside | None:
        name = module.removeprefix(MEMBERS_OF)
        found = packages.find(project, name)
        if isinstance(found, Outside):
            return Module(PRELUDE) if name.startswith("java.") else found
        if name != module:
            return found
        owner, _, last = name.rpartition(".")
        paths = [path for path, _ in project.published(member_key(packages.space(owner), last))]
        return Module(packages.choose_files(project, importer, paths)[0]) if paths else found

    def outside_owner(self, module: str) -> str:
        return module.removeprefix(MEMBERS_OF)

    def imported_files(
        self, project: Project, module: Module, statement: ImportStatement
    ) -> Sequence[str]:
        """A class's file; or of a whole package, the files of the names that are used."""
        if module.path:
            return [module.path]
        keys = [member_key(module.space, name) for name in statement.names]
        used = [at for key in keys for at in project.published(key)]
        return sorted({path for path, _ in used or project.published(module.space)})


LANGUAGE = Java()
