"""What Java and Kotlin have in common."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence

from trimmrog.graph.facts import Scope
from trimmrog.graph.facts.choices import Namesakes
from trimmrog.graph.facts.language import Language, Project
from trimmrog.graph.languages.java import packages


class Jvm(Language):
    namesakes = Namesakes.METHOD_AND_FIELD

    def publishes(self, path: str, scopes: Mapping[str, Scope]) -> Iterable[tuple[str, str]]:
        return packages.keys_of(scopes)

    def choose_files(self, project: Project, viewer: str, paths: Sequence[str]) -> Sequence[str]:
        return packages.choose_files(project, viewer, paths)

    def is_test(self, path: str) -> bool:
        return packages.is_test(path)
