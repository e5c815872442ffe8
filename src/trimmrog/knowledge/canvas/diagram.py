"""What a diagram says, with no word on where anything is drawn.

`line` is the line of the script that an element was read from, or 0. It takes no part in
comparisons, so a diagram equals itself after a trip through its script.
"""

from dataclasses import dataclass, field

DATABASE = "Database"
"""An outside box of this name stands for wherever the models are stored."""


@dataclass(frozen=True, slots=True)
class Group:
    """A titled frame around the boxes that give its name."""

    name: str
    line: int = field(default=0, compare=False)


@dataclass(frozen=True, slots=True)
class Box:
    """A part of the repository, or something outside it.

    `name` is unique in its diagram and is what arrows refer to; `label` is shown instead if
    given, with `detail` under it. `code` holds files, folders and `path::Symbol`, and is empty
    exactly when the box is `outside`. `page` is a wiki page's name, without `.md`.
    """

    name: str
    label: str = ""
    detail: str = ""
    code: tuple[str, ...] = ()
    outside: bool = False
    page: str = ""
    group: str = ""
    line: int = field(default=0, compare=False)

    @property
    def shown(self) -> str:
        return self.label or self.name


@dataclass(frozen=True, slots=True)
class Arrow:
    """The box named `source` uses the box named `target`.

    `weight` counts the graph's edges behind the arrow, or is 0 if unstated. `runtime` is the
    `path:line` citation of a link that the graph cannot see; such an arrow is dashed.
    """

    source: str
    target: str
    label: str = ""
    weight: int = 0
    runtime: str = ""
    line: int = field(default=0, compare=False)

    @property
    def shown(self) -> str:
        return self.label


@dataclass(frozen=True, slots=True)
class Entity(Box):
    """A stored model. Each of `columns` is `name` or `name: type`; `omitted` counts the others."""

    columns: tuple[str, ...] = ()
    omitted: int = 0


@dataclass(frozen=True, slots=True)
class Relation(Arrow):
    """The model `source` refers to one `target`, or to `many`, by its `field`."""

    field: str = ""
    many: bool = False

    @property
    def shown(self) -> str:
        return f"{self.field} (many)".lstrip() if self.many else self.field


@dataclass(frozen=True, slots=True)
class Message(Arrow):
    """A step of a sequence: it `calls` a symbol, requests an `entry` or uses a `model`."""

    calls: str = ""
    entry: str = ""
    model: str = ""

    @property
    def shown(self) -> str:
        return self.label or self.calls or self.entry or self.model


@dataclass(frozen=True, slots=True)
class Diagram:
    """One picture. `omitted` counts the arrows that were left out to keep it readable."""

    title: str
    boxes: tuple[Box, ...] = ()
    arrows: tuple[Arrow, ...] = ()
    groups: tuple[Group, ...] = ()
    omitted: int = 0
    line: int = field(default=0, compare=False)

    @property
    def is_sequence(self) -> bool:
        return any(isinstance(arrow, Message) for arrow in self.arrows)

    def legend(self) -> list[str]:
        """What its dashes and dots mean, and how much it leaves out."""
        sentences = []
        if any(arrow.runtime for arrow in self.arrows):
            sentences.append("Dashed: linked at run time.")
        if any(box.outside for box in self.boxes):
            sentences.append("Dotted box: outside the repository.")
        if self.omitted:
            total, what = self.omitted + len(self.arrows), "steps" if self.is_sequence else "arrows"
            sentences.append(f"Left out for clarity: {self.omitted:,} of {total:,} {what}.")
        return sentences
