"""Thymeleaf, all of which is in attributes."""

from __future__ import annotations

import re

from trimmrog.graph.languages.templates.page import HOLE, TEMPLATE, Page, after_brackets

_OURS = re.compile(r"(?:th:|data-th-|layout:|data-layout-)(.+)")
_INCLUDING = ("replace", "insert", "include", "substituteby", "decorate", "decorator")
_FRAGMENT = re.compile(r"~\{\s*'?([\w/.-]+)'?\s*(?:::|\}|\()")
_BARE_FRAGMENT = re.compile(r"\s*([\w/.-]+)\s*(?:::|$)")
_COMPUTED = re.compile(r"__.*?__|[$*#]?\{[^{}]*\}")
_PROTOTYPE = re.compile(r"<!--/\*/|/\*/-->")
"""What stands between these is a comment only to a browser."""


def scan(page: Page) -> None:
    for mark in _PROTOTYPE.finditer(page.text):
        page.hide(*mark.span())
    for element in page.elements:
        for attribute, value in list(element.attributes.items()):
            if not (ours := _OURS.fullmatch(attribute)):
                continue
            element.attributes.pop(ours[1], None)  # It only stands in while the page is designed.
            bare = ours[1] in _INCLUDING and _BARE_FRAGMENT.match(value.text)
            for found in [bare] if bare else _FRAGMENT.finditer(value.text):
                if found[1] != "this":
                    page.note(value.start + found.start(1), TEMPLATE, found[1])
            if method := page.method_of(element, ours[1]):
                for link in re.finditer(r"@\{", value.text):
                    inside = value.text[link.end() : after_brackets(value.text, link.end() - 1) - 1]
                    page.note_path(value.start + link.start(), method, _url(inside))


def _url(text: str) -> str:
    """Of `/a/{id}(id=${a.id})`, `'/a/' + ${a.id}` or `|/a/${a.id}|`."""
    text = _COMPUTED.sub(HOLE, text).partition("(")[0]
    return re.sub(r"['|\s]|\+", "", text)
