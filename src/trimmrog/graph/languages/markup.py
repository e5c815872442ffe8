"""Reading the manifests that are XML."""

from __future__ import annotations

import re
from html.entities import name2codepoint
from xml.etree.ElementTree import Element, ParseError, fromstring

from trimmrog.graph.facts.language import Project

_DECLARATION = re.compile(r"\A(\s*)<\?xml\s[^>]*>")
_ENTITY = re.compile(r"&(\w+);")


def loads(text: str) -> Element:
    """The root of a project file, with tags in lower case and free of namespaces.

    Raises ValueError for a broken one.
    """
    if "<!ENTITY" in text:  # A few lines of them can expand to fill the memory.
        raise ValueError("it declares entities")
    # XML allows no blank line above the declaration, which says nothing about decoded text.
    text = _DECLARATION.sub(r"\1", text)
    try:
        root = fromstring(_ENTITY.sub(_numbered, text))
    except ParseError as error:
        raise ValueError(error) from None
    for element in root.iter():
        element.tag = element.tag.rpartition("}")[2].lower()
    if root.tag != "project":
        raise ValueError(f"its outermost element is `{root.tag}`, not `project`")
    return root


def _numbered(entity: re.Match[str]) -> str:
    """Maven knows HTML's entities, and authors' names are often spelled with them."""
    return f"&#{name2codepoint[entity[1]]};" if entity[1] in name2codepoint else entity[0]


def read(project: Project, path: str) -> Element:
    """A project file's root, which is empty if the file is missing or half edited."""

    def parse() -> Element:
        try:
            return loads(project.text(path) or "")
        except ValueError:
            return Element("project")

    return project.remember(("xml", path), parse)
