"""What stands above an item: doc comments and attributes."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from tree_sitter import Node

from trimmrog.graph.facts.builder import first_paragraph
from trimmrog.graph.languages.syntax import text_of

MAX_CFG_TOKENS = 100
_CFG_TOKEN = re.compile(r'\w+(?:\s*=\s*"[^"]*")?|[()]')
_SETTINGS = """unix test debug_assertions target_os="linux" target_family="unix" target_env="gnu"
    target_arch="x86_64" target_pointer_width="64" target_endian="little" """
_USUAL = frozenset(_SETTINGS.split())
_PATH = re.compile(r'[\[,]\s*path\s*=\s*"([^"]+)"')
_MARGIN = re.compile(r"^[ \t]*\*(?= |$)", re.MULTILINE)


class Item(NamedTuple):
    node: Node
    above: Sequence[Node]

    def attributes(self) -> list[str]:
        return [text_of(node) for node in self.above if node.type == "attribute_item"]

    def doc(self) -> str:
        return doc_text([node for node in self.above if node.child_by_field_name("outer")])

    def files(self) -> list[str]:
        """The files that `#[path]` names; under `cfg_attr` there may be several."""
        return [file for text in self.attributes() for file in _PATH.findall(text)]

    def is_usual(self) -> bool:
        """Is it compiled for tests on 64-bit Linux, with every feature on?"""
        conditions = [text[6:] for text in self.attributes() if text.startswith("#[cfg(")]
        return all(all(_values(iter(_CFG_TOKEN.findall(c)[:MAX_CFG_TOKENS]))) for c in conditions)


def _values(tokens: Iterator[str]) -> list[bool]:
    """The conditions up to the closing bracket."""
    found = []
    for token in tokens:
        if token == ")":
            break
        if token in ("all", "any", "not"):
            inner = _values(tokens)
            found.append(all(inner) if token == "all" else any(inner) == (token == "any"))
        elif token != "(":
            found.append("".join(token.split()) in _USUAL or token.startswith("feature"))
    return found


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
