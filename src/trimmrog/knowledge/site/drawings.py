"""Putting an SVG into a page. Anyone may have written it, so only shapes and text are copied."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from html import escape
from xml.etree import ElementTree

from trimmrog.knowledge.canvas.palette import DARK

MAX_DEPTH = 30

_NAMESPACE = "http://www.w3.org/2000/svg"
_ELEMENTS = re.compile("svg|g|a|title|rect|circle|ellipse|line|polyline|polygon|path|text|tspan")
_ATTRIBUTES = re.compile(
    "[cdr]?[xy]|[xy][12]|[dr]|points|width|height|viewBox|transform|opacity|textLength|lengthAdjust"
    "|display|visibility|text-anchor|dominant-baseline|(fill|stroke|font)(-[a-z]+)?"
)
# With no `url(` and no backslash to spell it with, a value cannot name anything to fetch.
_VALUE = re.compile(r"(?!.*(?i:url|src|image))[\w\s#.,%'()+-]*", re.S | re.A)
_PROPERTY = re.compile(
    "opacity|display|visibility|text-anchor|dominant-baseline|(fill|stroke|font).*"
)
_RULE = re.compile(r"(?<![^{}])([^{}]*+)\{((?:[^{}]++|\{[^{}]*+\})*+)\}")
_FOR_A_GRADIENT = "#ccc"
_COLOUR_CLASS = re.compile(r"tm-(fill|stroke)-([a-z]+)-([a-z]+)")


class Drawings:
    """Copies SVGs, and gathers the style rules that turn the canvas's colours dark."""

    def __init__(self) -> None:
        self._dark_rules: dict[str, str] = {}
        self._sheet: list[tuple[str, str]] = []

    def copy(self, data: bytes, link: Callable[[str], str | None]) -> str | None:
        """Return safe markup, or None if this is no SVG. `link` gives each link's new address."""
        try:
            root = ElementTree.fromstring(data)
        except (ElementTree.ParseError, ValueError, LookupError):
            return None
        if root.tag not in ("svg", f"{{{_NAMESPACE}}}svg"):
            return None
        self._sheet = list(_rules(root))
        return self._copy(root, link, 0).replace("<svg", f'<svg xmlns="{_NAMESPACE}"', 1)

    def style(self) -> str:
        # A picture from elsewhere has no dark colours, so it keeps a light ground.
        ground = '.diagram svg:not(:has([class^="tm-"])){background:#fff;color:#000}\n'
        return ground + "".join(sorted(self._dark_rules.values()))

    def _copy(
        self, node: ElementTree.Element, link: Callable[[str], str | None], depth: int
    ) -> str:
        tag = node.tag.removeprefix(f"{{{_NAMESPACE}}}")
        if not _ELEMENTS.fullmatch(tag) or depth > MAX_DEPTH:
            return ""
        # The site's policy forbids styles in a page, so they become attributes.
        selectors = {tag, *(f".{name}" for name in node.get("class", "").split())}
        styles = [style for selector, style in self._sheet if selector in selectors]
        given = node.attrib | dict(_declared(";".join((*styles, node.get("style", "")))))
        given |= {
            k: _FOR_A_GRADIENT for k in ("fill", "stroke") if given.get(k, "").startswith("url(#")
        }
        kept = {k: v for k, v in given.items() if _ATTRIBUTES.fullmatch(k) and _VALUE.fullmatch(v)}
        if classes := [name for name in node.get("class", "").split() if self._is_colour(name)]:
            kept["class"] = " ".join(classes)
        if tag == "a" and (address := link(node.get("href", ""))):
            kept["href"] = address
        inner = escape(node.text or "")
        # HTML parses what is inside a title as HTML again, so that holds text only.
        for child in node if tag != "title" else ():
            inner += self._copy(child, link, depth + 1) + escape(child.tail or "")
        attributes = "".join(f' {name}="{escape(value)}"' for name, value in kept.items())
        return f"<{tag}{attributes}>{inner}</{tag}>"

    def _is_colour(self, name: str) -> bool:
        if name not in self._dark_rules and (found := _COLOUR_CLASS.fullmatch(name)):
            try:
                colour = DARK.colour(found[2], found[3])
            except KeyError:
                return False
            self._dark_rules[name] = f'[data-theme="dark"] .{name}{{{found[1]}:{colour}}}\n'
        return name in self._dark_rules


def _rules(root: ElementTree.Element) -> Iterator[tuple[str, str]]:
    """The selectors of a picture's style sheets with their declarations, classes after tags."""
    sheets = (node.text or "" for node in root.iter() if node.tag.rpartition("}")[2] == "style")
    rules = [
        (selector.strip(), found[2])
        for sheet in sheets
        for found in _RULE.finditer(sheet)
        for selector in found[1].split(",")
    ]
    yield from sorted(rules, key=lambda rule: rule[0].startswith("."))


def _declared(style: str) -> Iterator[tuple[str, str]]:
    for declaration in style.split(";"):
        name, _, value = (part.strip() for part in declaration.partition(":"))
        if value and _PROPERTY.fullmatch(name.lower()):
            yield name.lower(), value.removesuffix("!important").strip().replace('"', "'")
