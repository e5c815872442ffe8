"""The ways in which code outside the repository reaches a file: manifests and library bases."""

from __future__ import annotations

from collections.abc import Iterator

from trimmrog.graph.application import Entry
from trimmrog.graph.facts import TOP, Kind
from trimmrog.graph.facts.language import Declared, Module, folder_of, folders_above
from trimmrog.graph.resolve.classes import lineage
from trimmrog.graph.resolve.evaluator import Evaluator
from trimmrog.graph.resolve.mentions import links_to
from trimmrog.graph.resolve.values import UNKNOWN, File, Role, Scope, Value


def declared_in(r: Evaluator, file: File) -> Iterator[tuple[str, Entry]]:
    """What the manifests above a file name in it, each with the file that defines that."""
    key = "entry points", file.language, folder_of(file.path)
    for each in r.workspace.remember(key, lambda: _above(r, file)).get(file.path, ()):
        entry = Entry("manifest", TOP, each.label, each.manifest, each.line)
        if not each.name:
            yield file.path, entry
            continue
        value: Value = Module(file.path)
        for name in each.name.split("."):
            value = r.member(value, name, Role.SYMBOL, file.scope(TOP)) or UNKNOWN
        for link in links_to(r, value):
            yield link.path, Entry(entry.kind, link.key, entry.name, entry.file, entry.line)


def _above(r: Evaluator, file: File) -> dict[str, list[Declared]]:
    found: dict[str, list[Declared]] = {}
    for folder in folders_above(file.path):
        for path, each in _of_folder(r, file, folder):
            found.setdefault(path, []).append(each)
    return found


def _of_folder(r: Evaluator, file: File, folder: str) -> list[tuple[str, Declared]]:
    language, project = file.language, r.workspace

    def placed() -> list[tuple[str, Declared]]:
        named = language.entry_points(project, folder)
        found = [(language.find_module(project, d.manifest, d.module), d) for d in named]
        return [(module.path, each) for module, each in found if type(module) is Module]

    return project.remember(("entry points in", language, folder), placed)


def library_base(r: Evaluator, holder: Scope) -> Entry | None:
    """The library class that a class extends, and that may therefore call its methods."""
    base = lineage(r, holder).outside if holder.kind is Kind.CLASS else None
    name = base and (base.name or base.type_name)
    return Entry("base", holder.key, name) if name else None
