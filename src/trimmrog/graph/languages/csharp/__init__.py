"""C#. A namespace is a space that files publish their types into."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping, Sequence
from typing import ClassVar

import tree_sitter
import tree_sitter_c_sharp

from trimmrog.graph.facts import Facts, Scope
from trimmrog.graph.language import Language, Module, Outside, Project
from trimmrog.graph.languages.csharp import namespaces, projects
from trimmrog.graph.languages.csharp.declarations import FileReader
from trimmrog.graph.languages.csharp.types import ARRAY, CONSTRUCTOR, INDEXER

_GRAMMAR = tree_sitter.Language(tree_sitter_c_sharp.language())
_TEST = re.compile(r"(?:Tests?\.cs$|(?:Tests|\.Test|\.Specs?)/)")
_LIBRARY_METHODS = """
    Append AppendLine Build Cancel Clone Close CompareTo CopyTo Create Dispose DisposeAsync Equals
    Flush FlushAsync Format GetHashCode GetType GetValue Invoke Parse Read ReadAsync ReadLine Reset
    SendAsync SetValue Start Stop ToString TryParse Wait Write WriteAsync WriteLine
"""


class CSharp(Language):
    family = "c#"
    prelude = "csharp.prelude"
    operations: ClassVar[Mapping[str, tuple[str, ...]]] = {
        "index": (INDEXER,),
        "iterate": ("GetEnumerator", "Current"),
        "await": ("Result",),
    }
    constructor = CONSTRUCTOR
    global_types = True
    members_in_scope = True
    overloading = True
    nominal_types = True
    rest_class = ARRAY
    primitives = frozenset(("String", "Boolean", "Char", "Int32", "Int64", "Double"))
    extensions = True
    extension_functions = True
    library_methods = frozenset(_LIBRARY_METHODS.split())

    def parse(self, data: bytes, suffix: str) -> tree_sitter.Tree:
        # The grammar wants a newline after a directive on the last line, which C# does not.
        return tree_sitter.Parser(_GRAMMAR).parse(data + b"\n")

    def extract(self, data: bytes, suffix: str) -> Facts:
        return FileReader(data, _GRAMMAR).read(self.parse(data, suffix).root_node)

    def find_module(self, project: Project, importer: str, module: str) -> Module | Outside | None:
        return namespaces.find(project, importer, module)

    def submodule(self, project: Project, module: Module, name: str) -> Module | None:
        return namespaces.inner(project, module, name)

    def ambient(self, project: Project, path: str, top: Scope) -> Sequence[Module]:
        return namespaces.global_usings(project, path)

    def publishes(self, path: str, scopes: Mapping[str, Scope]) -> Iterable[tuple[str, str]]:
        return namespaces.keys_of(path, scopes)

    def choose_files(self, project: Project, viewer: str, paths: Sequence[str]) -> Sequence[str]:
        return projects.referenced(project, viewer, paths)

    def is_test(self, path: str) -> bool:
        return super().is_test(path) or bool(_TEST.search(path))


LANGUAGE = CSharp()
