"""Reading XML documentation comments."""

from __future__ import annotations

import html
import re

from trimmrog.graph.facts.builder import first_paragraph

_SUMMARY = re.compile(r"<summary>(.*?)(?:</summary>|\Z)", re.DOTALL)
_REFERENCE = re.compile(r"""<\w+ +(?:cref|name|langword)=["'](?:\w:)?([^"'<>]*)["'] */>""")
_TAG = re.compile(r"</?\w[^<>]*>")


def prose(comment: str) -> str:
    """The summary in a comment, without comment marks and XML."""
    text = re.sub(r"(?m)^[ \t]*(?:/\*+|//+|\*(?!/))|\*/\s*\Z", "", comment)
    if summary := _SUMMARY.search(text):
        text = summary[1]
    return first_paragraph(html.unescape(_TAG.sub("", _REFERENCE.sub(r"\1", text))))
