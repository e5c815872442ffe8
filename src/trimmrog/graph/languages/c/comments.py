"""Doc comments: the comments directly above a definition, or at the head of a file."""

from __future__ import annotations

import re

from tree_sitter import Node

from trimmrog.graph.facts.builder import first_paragraph
from trimmrog.graph.languages.syntax import head_comments, text_of

_MARKS = re.compile(r"^[ \t]*(?://[/!]?|/\*[*!]?|\*(?!/))|\*+/\s*$|[@\\]brief\b", re.MULTILINE)
_FILE_TAG = re.compile(r"[@\\]file\b.*")
_LICENCE = re.compile(r"copyright|licen[sc]e|public domain", re.IGNORECASE)


def _prose(comments: list[Node]) -> str:
    text = "\n".join(text_of(comment) for comment in comments)
    return _FILE_TAG.sub("", _MARKS.sub("", text))


def doc_above(node: Node) -> str:
    while node.parent and node.parent.type in ("template_declaration", "type_definition"):
        node = node.parent
    comments: list[Node] = []
    while (above := node.prev_sibling) and above.type == "comment":
        before = above.prev_sibling
        trails = before is not None and before.end_point[0] == above.start_point[0]
        if trails or above.end_point[0] < node.start_point[0] - 1:
            break
        comments.append(node := above)
    text = _prose(comments[::-1])
    return "" if _LICENCE.search(text) and not node.prev_sibling else first_paragraph(text)


def file_doc(root: Node) -> tuple[str, int]:
    """The first comment that is no licence and belongs to no definition, with its line."""
    for block in head_comments(root):
        text = _prose(block)
        if not _LICENCE.search(text) and (doc := first_paragraph(text)):
            return doc, block[0].start_point[0] + 1
    return "", 0
