"""C#. A namespace is a space that files publish their types into."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from typing import ClassVar

import tree_sitter
import tree_sitter_c_sharp

from trimmrog.graph.facts import Facts, Scope
from trimmrog.graph.facts.choices import Extensions, Overloads, Scoping
from trimmrog.graph.facts.language import Language, Leeway, Module, Project
from trimmrog.graph.facts.node_types import NodeTypes
from trimmrog.graph.languages.csharp import namespaces, projects
from trimmrog.graph.languages.csharp.branches import alternatives
from trimmrog.graph.languages.csharp.declarations import FileReader
from trimmrog.graph.languages.csharp.directives import without_directives
from trimmrog.graph.languages.csharp.types import ARRAY, CONSTRUCTOR, CONVERSION, INDEXER, ITEMS

_LIBRARY_METHODS = """
    Append AppendLine Build Cancel Clone Close CompareTo CopyTo Create Dispose DisposeAsync Equals
    Flush FlushAsync Format GetHashCode GetType GetValue Invoke Parse Read ReadAsync ReadLine Reset
    SendAsync SetValue Start Stop ToString TryParse Wait Write WriteAsync WriteLine
    GetEnumerator GetFields GetGenericArguments GetInterfaces GetMethod GetMethods GetName
    GetProperties GetProperty IsAssignableFrom Contains EndsWith StartsWith
"""


class CSharp(Language):
    prelude = "csharp.prelude"
    node_types = NodeTypes(
        bodies=("block",),
        texts=("string_content", "raw_string_literal"),
        wrappers=("variable_declaration",),
    )
    grammar = tree_sitter.Language(tree_sitter_c_sharp.language())
    invoker = "Invoke"
    operations: ClassVar[Mapping[str, tuple[str, ...]]] = {
        "index": (INDEXER,),
        "iterate": ("GetEnumerator", "Current"),
        "advance": ("GetEnumerator", "MoveNext"),
        "advance async": ("GetAsyncEnumerator", "MoveNextAsync"),
        "await": ("Result",),
        "convert": (CONVERSION,),
        **{f"part {at}": (name,) for at, name in enumerate(ITEMS)},
    }
    constructor = CONSTRUCTOR
    scoping = Scoping.MEMBERS
    overloads = Overloads.NOMINAL
    extensions = Extensions.FIRST_PARAMETER
    leeway = Leeway(
        universal=frozenset({"Deconstruct", "Equals", "GetHashCode", "GetType", "ToString"}),
        generators=frozenset({"ObservableProperty", "RelayCommand"}),
    )
    rest_class = ARRAY
    class_literals = frozenset({"Type"})
    primitives = frozenset(("String", "Boolean", "Char", "Int32", "Int64", "Double"))
    test_files = re.compile(r"(?:Tests?\.cs$|(?:Tests|\.Test|\.Specs?)/)")
    library_methods = frozenset(_LIBRARY_METHODS.split())

    find_module = staticmethod(namespaces.find)
    submodule = staticmethod(namespaces.inner)
    outside_owner = staticmethod(namespaces.spelled)
    publishes = staticmethod(namespaces.keys_of)
    choose_files = staticmethod(projects.referenced)

    def parse(self, data: bytes, suffix: str) -> tree_sitter.Tree:
        return tree_sitter.Parser(self.grammar).parse(without_directives(data).variant(0))

    def extract(self, data: bytes, suffix: str) -> Facts:
        source = without_directives(data)
        reader = FileReader(code := source.variant(0), self.grammar)
        reader.alternatives = alternatives(source, self.grammar)
        return reader.read(tree_sitter.Parser(self.grammar).parse(code).root_node)

    def ambient(self, project: Project, path: str, top: Scope) -> Sequence[Module]:
        return namespaces.global_usings(project, path)


LANGUAGE = CSharp()
