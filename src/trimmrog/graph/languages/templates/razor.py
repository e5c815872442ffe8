"""The views and pages of ASP.NET Core, in which markup and C# nest in each other."""

from __future__ import annotations

import re
from typing import Final

from trimmrog.graph.languages.templates.page import HELPER, ROUTE, TEMPLATE, Page, after_brackets

ACTION: Final = "<action>"
"""A note of a method of HTTP, an action and a controller. Those left out are empty."""
SERVED_AT: Final = "<served at>"
"""A note of the route template after `@page`."""
PAGE: Final = "<page>"
"""A note of a method, a Razor page, its handler and its area."""
LAYOUT: Final = "<layout>"
"""A note of its name, which is empty if there is none or it is computed."""
MAX_NESTING = 60

_IN_MARKUP = re.compile(r"@@|@\*.*?(?:\*@|\Z)|(?:(?<![^\W_])@|@(?=\())|<(/?)([\w:.-]+)|/>|\n", re.S)
_IN_CODE = re.compile(
    r"""//[^\n]*|/\*.*?\*/|@"(?:[^"]|"")*"|"(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)'
    | @\*.*?\*@|[{}]|@:|@(?=[\w(<])|<(?=[a-zA-Z!])""",
    re.DOTALL | re.VERBOSE,
)
_DIRECTIVE = re.compile(
    r"(model|inject|using(?!\s*\()|page|namespace|inherits|implements|attribute"
    r"|addTagHelper|removeTagHelper|tagHelperPrefix)\b(?![.(])([^\n]*)|section\s+\w+"
)
_DECLARING = {"model": "{0} Model;", "inject": "{0};", "using": "using {0}; global using {0};"}
"""In C#. What is global in a view holds only for those that import it."""
_BLOCK = re.compile(r"(?:if|for|foreach|while|switch|using|lock|try|do|await\s+foreach)\b\s*")
_MEMBERS = re.compile(r"(?:functions|code)\s*(?=\{)")
_GOES_ON = re.compile(r"\s*(?:else(?:\s+if)?|catch|finally|while(?=\s*\([^\n]*\);))\b\s*")
_SPACE = re.compile(r"\s*")
_FIRST = re.compile(r"(?:await\s+)?[^\W\d]\w*")
_NEXT = re.compile(r"[?!]?\.[^\W\d]\w*|\??(?=[(\[])")
_VOID = frozenset(
    [
        "area",
        "base",
        "br",
        "col",
        "embed",
        "hr",
        "img",
        "input",
        "link",
        "meta",
        "source",
        "track",
        "wbr",
    ]
)
_PARTIAL = re.compile(r'\bHtml\.(?:Render)?Partial(?:Async)?\(\s*"([^"]+)"\s*[,)]')
_LAYOUT = re.compile(r'(?<![\w.])Layout\s*=(?!=)\s*(?:"([^"]+)"\s*;)?')
_COMPONENT = re.compile(r'\bComponent\.InvokeAsync(?:\(\s*"|<|\(\s*(?:name|type)of\()(\w+)')
_ACTION = re.compile(
    r'\b(Url\.Action\(|Html\.BeginForm\(|Html\.ActionLink\([^,\n]+,)\s*"(\w+)"(?:\s*,\s*"(\w+)")?'
)
_PAGE = re.compile(r'\bUrl\.Page\(\s*"([^"]+)"(?:\s*,\s*"(\w+)")?')
_METHODS = {"Html.ActionLink": "GET"}


def scan(page: Page) -> None:
    _Parser(page).markup(0)
    for element in page.elements:
        at, get = element.start, element.get
        if element.name == "partial":
            page.note(at, TEMPLATE, get("name"))
        elif element.name.startswith("vc:"):
            page.note(at, HELPER, "component", element.name[3:].replace("-", ""), "")
        usual = "POST" if any(name.startswith("asp-") for name in element.attributes) else "GET"
        method = get("method", "formmethod") or {"a": "GET", "form": usual}.get(element.name, "")
        if get("asp-action", "asp-controller"):
            page.note(at, ACTION, method, get("asp-action"), get("asp-controller"))
        elif get("asp-route"):
            page.note(at, ROUTE, method, get("asp-route"))
        elif get("asp-page", "asp-page-handler") or (element.name == "form" and not get("action")):
            page.note(at, PAGE, method, get("asp-page"), get("asp-page-handler"), get("asp-area"))


class _Parser:
    """Each method reads from an offset on, and returns where it stopped."""

    def __init__(self, page: Page) -> None:
        self._page, self._text = page, page.text
        self._depth = 0

    def markup(self, at: int, until: str = "") -> int:
        """Up to the end of the file, of the line (`\\n`), or of the element that begins (`<`)."""
        text, name, opened, in_tag = self._text, "", 0, False
        while found := _IN_MARKUP.search(text, at):
            at, part = found.end(), found[0]
            if part == "@":
                at = self._transition(at)
            elif part[0] == "@":
                self._page.hide(*found.span())
            elif part == until:
                return at
            elif until == "<" and (found[2] or part == "/>"):
                name = name or found[2] or ""
                if found[2] == name:
                    opened += -1 if found[1] else 1
                opened -= part == "/>" and in_tag
                in_tag = found[2] == name and not found[1]
                if not opened or (in_tag and name.lower() in _VOID):
                    return at if part == "/>" else self._rest_of_tag(at)
        return len(text)

    def _rest_of_tag(self, at: int) -> int:
        while found := re.compile(r"(?<![^\W_])@|>").search(self._text, at):
            if found[0] == ">":
                return found.end()
            at = self._transition(found.end())
        return len(self._text)

    def _transition(self, at: int) -> int:
        """What follows an `@`."""
        text = self._text
        self._page.hide(at - 1, at)
        if found := _DIRECTIVE.match(text, at):
            declared = (found[2] or "").strip().rstrip(";")
            if found[1] == "page" and declared:
                self._page.note(at, SERVED_AT, declared.strip('"'))
            self._page.run(at, _DECLARING.get(found[1], "").format(declared))
            self._page.hide(*found.span())
            return found.end()
        if found := _MEMBERS.match(text, at):
            self._page.run(at, "class Page ")
            return self._braces(found.end())
        if text.startswith("{", at):
            return self._braces(at, bare=True)
        if found := _BLOCK.match(text, at):
            return self._statement(found)
        end = after_brackets(text, at) if text.startswith("(", at) else self._implicit(at)
        if end > at:
            self._code(at, end, "_ = {};")
        return end

    def _implicit(self, at: int) -> int:
        found = _FIRST.match(self._text, at)
        while found:
            is_name = found[0] not in ("", "?")
            end = found.end() if is_name else after_brackets(self._text, found.end())
            if not is_name and end == found.end():
                break
            found = _NEXT.match(self._text, at := end)
        return at

    def _statement(self, found: re.Match[str] | None) -> int:
        text, at = self._text, 0
        while found:
            at = found.end()
            at = after_brackets(text, at) if text.startswith("(", at) else at
            self._code(found.start(), at)
            brace = space.end() if (space := _SPACE.match(text, at)) else at
            if not text.startswith("{", brace):
                self._page.run(at, ";")
                break
            found = _GOES_ON.match(text, at := self._braces(brace))
        return at

    def _braces(self, at: int, *, bare: bool = False) -> int:
        """Code, with markup wherever a statement can stand. A `bare` block is no scope."""
        text, start, opened = self._text, at + bare, 0
        if self._depth >= MAX_NESTING:
            return at + 1
        self._depth += 1
        last = at
        while found := _IN_CODE.search(text, at):
            at, part = found.end(), found[0]
            opened += (part == "{") - (part == "}")
            if not opened:
                break
            before = text[last : found.start()].rstrip()
            if part.startswith(("//", "/*")):
                last = at if not before or before[-1] in ";{}" else last
                continue
            is_statement = not before or before[-1] in ";{}:"
            if part.startswith("@*") or (part in ("<", "@", "@:") and is_statement):
                self._code(start, found.start())
                self._page.hide(found.start(), at if part.startswith("@") else 0)
                if part == "@":
                    at = self._transition(at)
                elif text.startswith("<!--", found.start()):
                    at = text.find("-->", at) + 3 if "-->" in text[at:] else len(text)
                elif part in ("<", "@:"):
                    at = self.markup(found.start(), "<") if part == "<" else self.markup(at, "\n")
                start = last = at
            elif part in "{}":
                last = at
        else:
            at = len(text)
        self._code(start, at - bare)
        self._depth -= 1
        return at

    def _code(self, start: int, end: int, form: str = "{}") -> None:
        page = self._page
        page.hide(start, end)
        page.run(start, form.format(code := self._text[start:end]))
        for found in _LAYOUT.finditer(code):
            page.note(start + found.start(), LAYOUT, found[1] or "")
        for found in _PARTIAL.finditer(code):
            page.note(start + found.start(1), TEMPLATE, found[1])
        for found in _COMPONENT.finditer(code):
            name = found[1].removesuffix("ViewComponent").lower()
            page.note(start + found.start(1), HELPER, "component", name, "")
        for found in _ACTION.finditer(code):
            method = _METHODS.get(found[1].partition("(")[0], "")
            page.note(start + found.start(), ACTION, method, found[2], found[3] or "")
        for found in _PAGE.finditer(code):
            page.note(start + found.start(), PAGE, "", found[1], found[2] or "", "")
