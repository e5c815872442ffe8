"""Laravel's Blade."""

from __future__ import annotations

import re

from trimmrog.graph.languages.templates.page import HELPER, TEMPLATE, Page, after_brackets

_PART = re.compile(
    r"""\{\{--.*?(?:--\}\}|\Z) | @verbatim\b.*?(?:@endverbatim|\Z) | @\{\{ | @\{!! | @@\w+
    | (?:<\?php\b|@php\b(?![ \t]*\())(?P<block>.*?)(?:\?>|@endphp|\Z)
    | (?:\{\{|\{!!|<\?=)(?P<echo>(?:(?!\{\{|\{!!|<\?=).)*?)(?:\}\}|!!\}|\?>)
    | \B@(?P<word>\w+)(?P<open>[ \t]*(?=\())?
    | <(?P<sort>x[-:]|livewire:)(?P<component>[\w.:-]+)
      (?P<attributes>(?:[^<>"]|"[^"]*"|(?<=[-=])>)*+)""",
    re.DOTALL | re.VERBOSE,
)
_BOUND = re.compile(r'\s:[\w:.-]+="([^"]*)"')
_STRING = re.compile(r"""\s*(?:'([^']*)'|"([^"$]*)")\s*(?=[,\])]|$)""")
_COMMA = re.compile(r"""'[^']*'|"[^"]*"|[,(\[]""")
_LAST_COMMENT = re.compile(r"""(?:(?<!:)//|#(?!\[))[^\n"']*\Z""")
_STYLES = ("container", "document", "layer", "media", "scope", "supports")
"""The rules of CSS that look like directives."""
_LOOPS = {"for": "for", "foreach": "foreach", "forelse": "foreach"}
_NAMING = {
    **dict.fromkeys(("extends", "include", "includeIf", "includeIsolated", "component"), (0,)),
    **dict.fromkeys(("extendsFirst", "includeFirst", "componentFirst"), (0,)),
    **dict.fromkeys(("includeWhen", "includeUnless"), (1,)),
    "each": (0, 3),
}
"""The directives that take views, and at which positions."""


def scan(page: Page) -> None:
    text, at = page.text, 0
    bound: list[tuple[int, str]] = []
    while part := _PART.search(text, at):
        start, at = part.span()
        while bound and bound[0][0] < start:
            page.run(*bound.pop(0))
        if part["component"]:
            sort = "livewire" if part["sort"] == "livewire:" else "component"
            page.note(start, HELPER, sort, part["component"], "")
            at = part.start("attributes")
            bound += [(b.start(1), f"[{b[1]}];") for b in _BOUND.finditer(text, at, part.end())]
            continue
        if part["word"]:
            at = _directive(page, part)
        elif part["block"]:
            code = _LAST_COMMENT.sub("", part["block"])
            page.run(start, code if code.rstrip().endswith((";", ":", "{")) else f"{code};")
        elif (part["echo"] or "").strip():
            page.run(start, f"echo {part['echo']};")
        page.hide(start, at)
    for each in bound:
        page.run(*each)


def _directive(page: Page, part: re.Match[str]) -> int:
    """Read one, and return where it ends."""
    word, at = part["word"], part.end()
    if word in _STYLES:
        return at
    page.note(at, HELPER, "directive", word, "")
    end = at if part["open"] is None else after_brackets(page.text, at)
    if end == at:
        return at
    inside = page.text[at + 1 : end - 1]
    arguments = _arguments(inside)
    texts = [_literal(each) for each in arguments]
    for position in _NAMING.get(word, ()):
        given = "".join(arguments[position : position + 1]).strip()
        for name in map(_literal, _arguments(given[1:-1]) if given[:1] == "[" else [given]):
            if name:
                page.note(at + inside.index(name), TEMPLATE, name)
    if word == "livewire":
        page.note(at, HELPER, word, texts[0], "")
    if word in _LOOPS:
        page.run(at, f"{_LOOPS[word]} ({inside}) {{}}")
    elif word == "use":
        name = texts[0] or arguments[0]
        page.run(at, f"use {name}{''.join(f' as {alias}' for alias in texts[1:2])};")
    elif word == "inject" and len(texts) == 2 and "\\" in texts[1]:
        name = texts[1].replace("\\\\", "\\").lstrip("\\")
        page.run(at, f"${texts[0]} = new \\{name};")
    else:
        page.run(at, f"[{inside}];")
    return end


def _literal(argument: str) -> str:
    found = _STRING.fullmatch(argument)
    return found[1] or found[2] or "" if found else ""


def _arguments(text: str) -> list[str]:
    found, start, at = list[str](), 0, 0
    while mark := _COMMA.search(text, at):
        at = mark.end()
        if mark[0] == ",":
            found.append(text[start : mark.start()])
            start = at
        elif mark[0] in "([":
            at = max(at, after_brackets(text, mark.start()))
    return [*found, text[start:]]
