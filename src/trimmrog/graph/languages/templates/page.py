"""What all dialects share: markup with holes in it, the code of those, and the links of HTML."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import cached_property
from typing import Final, NamedTuple

from trimmrog.graph.facts import TOP
from trimmrog.graph.languages.plain import Plain, Sketch

LANGUAGE = Plain()
"""Of the dialects that have no code."""
HOLE: Final = "\0"
"""Stands in the markup for each character that is the dialect's own."""

# The kinds of note, each with its words.
TEMPLATE: Final = "<template>"
"""The name of another."""
PATH: Final = "<path>"
"""A method of HTTP, and a URL from the root."""
ROUTE: Final = "<route>"
"""A method, or none, and a route's name."""
METHOD: Final = "<method>"
"""That by which the URL that this line's code gives is requested."""
HELPER: Final = "<helper>"
"""What sort of thing the application may have registered, its name, and where that is from."""

_ELEMENT = re.compile(
    r"""<!--.*?(?:-->|\Z)|<([a-z][\w:.-]*)((?:[^<>"']|"[^"]*"|'[^']*')*+)""", re.I | re.S
)
_ATTRIBUTE = re.compile(r"""(?<![\w:.@-])([\w:.@-]++)\s*+=\s*+(?:"([^"]*)"|'([^']*)'|([^\s"']+))""")
_OVERRIDE = re.compile(
    r"""(?:@method\s*\(|method_field\(|name=["']_method["']\s+value=)\s*["'](\w+)|</?form\b""", re.I
)
_LINKING = {("a", "href"), ("area", "href"), ("iframe", "src"), ("turbo-frame", "src")}
_HTMX = re.compile(r"(?:data-)?hx-(get|post|put|patch|delete)")
_ROOTED = re.compile(r"~?/(?!/)")


class Value(NamedTuple):
    """An attribute's."""

    text: str
    start: int
    end: int


class Element(NamedTuple):
    name: str
    start: int
    attributes: dict[str, Value]

    def get(self, *names: str) -> str:
        return next((self.attributes[n].text for n in names if n in self.attributes), "")


class Page(Sketch):
    """A dialect goes through it in order, to `hide` its own parts and to `run` its code.

    Only then may it ask for the `elements` that are left.
    """

    def __init__(self, text: str) -> None:
        super().__init__(text)
        self._hidden: list[tuple[int, int]] = []
        self._code: list[str] = []
        self._code_line = 1

    def hide(self, start: int, end: int) -> None:
        self._hidden.append((start, end))

    def run(self, at: int, code: str) -> None:
        """Add code, which is to begin on the line of an offset."""
        self._code.append(added := "\n" * (self.line(at) - self._code_line) + code)
        self._code_line += added.count("\n")

    def code(self) -> str:
        return "".join(self._code)

    @cached_property
    def elements(self) -> list[Element]:
        parts, at = list[str](), 0
        for start, end in sorted(self._hidden):
            if end > at:
                parts += [self.text[at:start], HOLE * (end - max(start, at))]
                at = end
        markup = "".join(parts) + self.text[at:]
        return [
            Element(tag[1].lower(), tag.start(), dict(_attributes(markup, *tag.span(2))))
            for tag in _ELEMENT.finditer(markup)
            if tag[1]
        ]

    @cached_property
    def links(self) -> list[tuple[Value, str]]:
        """Each attribute that a browser sends a request to, with the method."""
        return [
            (value, method)
            for element in self.elements
            for name, value in element.attributes.items()
            if (method := self.method_of(element, name))
        ]

    def method_of(self, element: Element, attribute: str) -> str:
        """That of the request to an attribute's URL. It holds a `HOLE` if it is computed."""
        if verb := _HTMX.fullmatch(attribute):
            return verb[1].upper()
        if attribute == "formaction":
            return element.get("formmethod").upper() or HOLE
        if (element.name, attribute) == ("form", "action"):
            said = _OVERRIDE.search(self.text, element.start + 1)
            return ((said and said[1]) or element.get("th:method", "method") or "GET").upper()
        if (element.name, attribute) in _LINKING:
            return element.get("data-method", "data-turbo-method").upper() or "GET"
        return ""

    def note_path(self, at: int, method: str, url: str) -> None:
        if _ROOTED.match(url):
            self.note(
                at, PATH, method, re.sub(f"{HOLE}+", HOLE, url.lstrip("~")), holder=self.holder(at)
            )

    def note_links(self) -> None:
        for value, method in self.links:
            self.note_path(value.start, method, value.text.rstrip())
            if value.text.lstrip().startswith(HOLE):
                self.note(value.start + value.text.index(HOLE), METHOD, method)

    def holder(self, at: int) -> str:
        """The key of the innermost symbol around an offset."""
        line = self.line(at)
        around = [each for each in self._symbols if each.start <= line <= each.end]
        return max(around, key=lambda each: each.start).key if around else TOP


def _attributes(markup: str, start: int, end: int) -> Iterator[tuple[str, Value]]:
    for found in _ATTRIBUTE.finditer(markup, start, end):
        group = found.lastindex or 0
        yield found[1].lower(), Value(found[group], *found.span(group))


_BRACKETS = re.compile(r""""(?:[^"\\\n]|\\.)*+"|'(?:[^'\\\n]|\\.)*+'|[()\[\]{}]""")
MAX_BRACKETED_CHARS = 20_000
MAX_BRACKET_DEPTH = 30


def after_brackets(text: str, at: int) -> int:
    """The end of the brackets that open at an offset, or that offset if they never close."""
    depth = 0
    for found in _BRACKETS.finditer(text, at, at + MAX_BRACKETED_CHARS):
        depth += (found[0] in "([{") - (found[0] in ")]}")
        if not depth:
            return found.end()
        if depth > MAX_BRACKET_DEPTH:
            break
    return at
