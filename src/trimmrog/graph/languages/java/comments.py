"""Reading Javadoc."""

from __future__ import annotations

import re

from tree_sitter import Node

from trimmrog.graph.facts.builder import first_paragraph
from trimmrog.graph.languages.syntax import text_of

_MARGIN = re.compile(r"^[ \t]*(?:\*+|///)", re.MULTILINE)
_BLOCK_TAGS = re.compile(r"^\s*@\w.*", re.MULTILINE | re.DOTALL)
_INLINE_TAG = re.compile(r"\{@\w+\s*#?([^{}]*)\}|(<p>)|</?(?:a|b|i|p|em|code|strong|tt)\b[^<>]*>")


def javadoc(node: Node) -> tuple[str, int]:
    """The first paragraph of the Javadoc above a declaration, and the line where that begins."""
    text, line, above = "", 0, node.prev_named_sibling
    while above is not None and above.is_extra and above.type != "ERROR":
        comment = text_of(above)
        if comment.startswith("///"):
            text, line = f"{comment}\n{text}", above.start_point[0] + 1
        elif text:
            break
        elif comment.startswith("/**"):
            text, line = comment[3:-2], above.start_point[0] + 1
            break
        above = above.prev_named_sibling
    prose = _BLOCK_TAGS.sub("", _MARGIN.sub("", text))
    doc = first_paragraph(_INLINE_TAG.sub(lambda tag: "\n\n" if tag[2] else tag[1] or "", prose))
    return ("", 0) if doc.lower().startswith(("copyright", "licensed ")) else (doc, line)
