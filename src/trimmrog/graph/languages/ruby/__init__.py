"""Ruby."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterable, Mapping, Sequence

import tree_sitter
import tree_sitter_ruby

from trimmrog.graph.facts import TOP, Binds, Scope
from trimmrog.graph.facts.choices import Inheritance, Namesakes, Typing
from trimmrog.graph.facts.language import (
    Leeway,
    Module,
    Outside,
    Project,
    folder_of,
    member_key,
    nearest,
)
from trimmrog.graph.facts.node_types import NodeTypes
from trimmrog.graph.languages.one_grammar import OneGrammar
from trimmrog.graph.languages.ruby import constants, library
from trimmrog.graph.languages.ruby.declarations import FileReader
from trimmrog.graph.languages.ruby.prelude import PreludeReader
from trimmrog.graph.model import display_name

_TOP_LEVEL = "ruby"
"""The space of the methods that are defined outside any class."""
_TEST = re.compile(r"(?:^|/)(?:tests?|spec|features)/|_(?:test|spec)\.rb$")
_LOAD_PATH = re.compile(r"(?:^|/)(?:lib|test|spec|app/[^/]+)/$|^$")


class Ruby(OneGrammar):
    prelude = "ruby.prelude"
    grammar = tree_sitter.Language(tree_sitter_ruby.language())
    reader = FileReader
    prelude_reader = PreludeReader
    node_types = NodeTypes(bodies=("program", "module", "block"), texts=("string_content",))
    constructor = "initialize"
    tuple_class = "Array"
    typing = Typing.DUCK
    namesakes = Namesakes.METACLASS
    inheritance = Inheritance.C3
    library_methods = library.COMMON | library.OF_KERNEL | library.OF_OBJECTS | library.OPERATORS
    leeway = Leeway(
        library.OF_KERNEL,
        library.OF_OBJECTS,
        catch_alls=("method_missing", "static method_missing"),
        open_objects=True,
        keywords_as_map=True,
    )

    def find_module(self, project: Project, importer: str, module: str) -> Module | Outside | None:
        if module.startswith(constants.MARK):
            return constants.find(project, module, self.is_test)
        file = module if module.endswith((".rb", ".rake")) else f"{module}.rb"
        if module.startswith("."):
            path = posixpath.normpath(posixpath.join(folder_of(importer), file))
            return Module(path) if project.exists(path) else None
        loadable = [
            path
            for path in project.named(posixpath.basename(file))
            if path.endswith(file) and _LOAD_PATH.search(path.removesuffix(file))
            if path != importer and (self.is_test(importer) or not self.is_test(path))
        ]
        return Module(nearest(importer, loadable)[0]) if loadable else Outside(module.split("/")[0])

    def outside_owner(self, module: str) -> str:
        return module.rpartition("|")[2].rpartition(".")[0]

    def reopened(self, path: str, key: str) -> str:
        name = display_name(key)
        return name if "." in name and not constants.is_named_for(path, name) else ""

    def ambient(self, project: Project, path: str, top: Scope) -> Sequence[Module]:
        return (Module(space=_TOP_LEVEL),)

    def publishes(self, path: str, scopes: Mapping[str, Scope]) -> Iterable[tuple[str, str]]:
        yield from constants.publishes(path, scopes, self.is_test(path))
        for name, bindings in scopes[TOP].names.items():
            if any(binding.kind is Binds.FUNCTION for binding in bindings):
                yield member_key(_TOP_LEVEL, name), TOP

    def openings(self, project: Project, key: str, cls: Scope) -> Sequence[tuple[str, str]]:
        return sorted(
            constants.openings(project, key), key=lambda opening: self.is_test(opening[0])
        )

    def choose_scopes(
        self, project: Project, viewer: str, published: Sequence[tuple[str, str]]
    ) -> Sequence[tuple[str, str]]:
        """A test's top-level methods are for tests, and those of a script or task for others."""
        is_test, is_script = self.is_test(viewer), not viewer.endswith(".rb")
        return [
            (path, key)
            for path, key in published
            if key != TOP
            or ((is_test or not self.is_test(path)) and (is_script or path.endswith(".rb")))
        ]

    def choose_files(self, project: Project, viewer: str, paths: Sequence[str]) -> Sequence[str]:
        return nearest(viewer, paths)[:1]

    def is_test(self, path: str) -> bool:
        return bool(_TEST.search(path))


LANGUAGE = Ruby()
