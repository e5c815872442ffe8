"""What stands above an item: doc comments and attributes."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from tree_sitter import Node

from trimmrog.graph.facts.builder import first_paragraph
from trimmrog.graph.languages.rust.conditions import holds
from trimmrog.graph.languages.syntax import text_of

_PATH = re.compile(r'[\[,]\s*path\s*=\s*"([^"]+)"')
_MARGIN = re.compile(r"^[ \t]*\*(?= |$)", re.MULTILINE)


class Item(NamedTuple):
    node: Node
    above: Sequence[Node]
    left_out: bool = False
    """It is in a branch of `cfg_if!` that is not taken."""

    def attributes(self) -> list[str]:
        return [text_of(node) for node in self.above if node.type == "attribute_item"]

    def visibility(self) -> str:
        first = self.node.child(0)
        return text_of(first) if first and first.type == "visibility_modifier" else ""

    def doc(self) -> str:
        return doc_text([node for node in self.above if node.child_by_field_name("outer")])

    def files(self) -> list[tuple[str, bool]]:
        """The files that `#[path]` names, each with whether its `cfg_attr`, if any, holds."""
        return [
            (file, not text.startswith("#[cfg_attr(") or holds(text.partition("(")[2]))
            for text in self.attributes()
            for file in _PATH.findall(text)
        ]

    def is_built(self) -> bool:
        return not self.left_out and all(map(allows, self.attributes()))


def allows(attribute: str) -> bool:
    """Is this anything but a `cfg` that does not hold?"""
    name, _, condition = attribute.lstrip("#![").partition("(")
    return name != "cfg" or holds(condition)


def items_in(parent: Node | None) -> Iterator[Item]:
    above: list[Node] = []
    for child in parent.named_children if parent else ():
        if child.type in ("attribute_item", "line_comment", "block_comment"):
            above.append(child)
        else:
            yield Item(child, above)
            above = []


def doc_text(comments: Sequence[Node]) -> str:
    lines = [text_of(comment.child_by_field_name("doc")).removesuffix("\n") for comment in comments]
    text = _MARGIN.sub("", "\n".join(lines))
    return first_paragraph(re.sub(r"(?m)^ ?#+ (.*)", r"\1\n===", text)) if lines else ""
