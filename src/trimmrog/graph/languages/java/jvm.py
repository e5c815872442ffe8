"""What Java and Kotlin have in common."""

from __future__ import annotations

from collections.abc import Iterable, Mapping

from trimmrog.graph.facts import Scope
from trimmrog.graph.facts.choices import Namesakes
from trimmrog.graph.facts.language import Language, Leeway
from trimmrog.graph.languages.java import packages


class Jvm(Language):
    namesakes = Namesakes.METHOD_AND_FIELD
    leeway = Leeway(
        universal=frozenset(
            {"clone", "compareTo", "copy", "equals", "hashCode", "name", "toString", "valueOf"}
        ),
        generators=frozenset(
            """
            AllArgsConstructor Builder Data Delegate Getter Log Log4j2 NoArgsConstructor
            RequiredArgsConstructor Setter Slf4j SuperBuilder With
            """.split()  # noqa: SIM905
        ),
    )
    accessors = True
    class_literals = frozenset(("Class", "KClass"))

    choose_files = staticmethod(packages.choose_files)
    outside_package = staticmethod(packages.outside_package)
    is_test = staticmethod(packages.is_test)

    def publishes(self, path: str, scopes: Mapping[str, Scope]) -> Iterable[tuple[str, str]]:
        # What a script declares is its own.
        return () if path.lower().endswith(".kts") else packages.keys_of(path, scopes)
