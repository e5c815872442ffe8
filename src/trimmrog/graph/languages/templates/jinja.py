"""The templates of Django and of Jinja, which look too much alike to be told apart."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import Final

from trimmrog.graph.languages.templates.page import HELPER, ROUTE, TEMPLATE, Page

MACRO: Final = "<macro>"
"""A note of its name, and of that of its template unless it is this one."""

_TAG = re.compile(
    r"""\{\#(?:(?!\{\#).)*?\#\}
    | \{%[-+]?\s*(comment|raw|verbatim)\b.*?(?:\{%[-+]?\s*end\1\b[^%]*%\}|\Z)
    | \{%[-+]?\s*(?P<word>\w+)(?P<rest>(?:(?!\{%).)*?)-?%\}
    | \{\{(?P<value>(?:(?!\{\{).)*?)\}\}""",
    re.DOTALL | re.VERBOSE,
)
_STRING = re.compile(r""""[^"]*"|'[^']*'""")
_NAME = re.compile(rf"(?P<before>[+~%=(]\s*)?(?P<name>{_STRING.pattern})(?P<after>\s*[+~%|.=])?")
_OPTIONS = re.compile(r"\s(?:with|without|as|import)\s")
_USE = re.compile(
    r"(?:(?P<sort>\||\bis\s+(?:not\s+)?)\s*+)?(?<![\w.])(?P<name>[^\W\d]\w*+)"
    r"(?:\.(?P<member>\w++))?(?P<call>\s*+\()?"
)
_URL_FOR = re.compile(r"""\b(?:url_for|url_path_for|url)\(\s*(?:\w+=)?["']([\w.:-]+)["']\s*[,)]""")
_URL = re.compile(r"""\s+["']([^"']+)["'](?!\|)""")
_ALIAS = re.compile(r"(\w+)(?:\s+as\s+(\w+))?")
_TAKING_TEMPLATES = ("extends", "include", "import", "from")
_WORDS = frozenset(("and", "or", "not", "in", "if", "else", "as", "with", "is"))


def scan(page: Page) -> None:
    tags = list(_TAG.finditer(page.text))
    for tag in tags:
        page.hide(*tag.span())
    reader = _Reader(page, tags)
    for tag in tags:
        if tag["word"]:
            reader.statement(tag["word"], tag["rest"], tag.start("rest"))
        elif tag["value"]:
            reader.expression(tag["value"], tag.start("value"))


class _Reader:
    def __init__(self, page: Page, tags: list[re.Match[str]]) -> None:
        self._page = page
        self._macros = {name: (name, "") for name in _define_macros(page, tags)}
        """By the name that it goes by here, its own and its template's."""
        self._modules: dict[str, str] = {}
        self._libraries: dict[str, list[str]] = {}
        """Each that is loaded, with the names that are taken from it unless all are."""

    def _note(self, at: int, kind: str, *words: str) -> None:
        self._page.note(at, kind, *words, holder=self._page.holder(at))

    def statement(self, word: str, rest: str, at: int) -> None:
        if word == "load":
            names, _, library = " ".join(rest.split()).partition(" from ")
            loaded = {library: names.split()} if library else {name: [] for name in names.split()}
            self._libraries |= loaded
            return
        if word in _TAKING_TEMPLATES:
            self._templates(word, rest, at)
        elif word == "url" and (named := _URL.match(rest)):
            self._route(at + named.start(1), named[1])
        elif word == "filter":
            rest, at = f"|{rest}", at - 1
        elif word == "macro":
            return
        elif not word.startswith("end"):
            self._loaded(at, "tag", word)
        self.expression(rest, at)

    def _templates(self, word: str, rest: str, at: int) -> None:
        """A name that is put together is not known."""
        named, *options = _OPTIONS.split(rest, maxsplit=1)
        for found in _NAME.finditer(named):
            if found["before"] or found["after"]:
                continue
            self._note(at + found.start("name"), TEMPLATE, name := found["name"][1:-1])
            for own, alias in _ALIAS.findall("".join(options)):
                if word == "from":
                    self._macros[alias or own] = own, name
                elif word == "import":
                    self._modules[own] = name

    def expression(self, text: str, at: int) -> None:
        for found in _URL_FOR.finditer(text):
            self._route(at + found.start(), found[1])
        for found in _USE.finditer(_STRING.sub(lambda each: "." * len(each[0]), text)):
            name, member, where = found["name"], found["member"], at + found.start("name")
            if found["sort"] == "|":
                self._loaded(where, "filter", name)
                self._note(where, HELPER, "filter", name, "")
            elif found["sort"]:
                self._note(where, HELPER, "test", name, "")
            elif member and name in self._modules:
                self._note(where, MACRO, member, self._modules[name])
            elif member:
                self._note(where, HELPER, "member", member, name)
            elif name in self._macros and found["call"]:
                self._note(where, MACRO, *self._macros[name])
            elif found["call"] and name not in _WORDS:
                self._note(where, HELPER, "global", name, "")

    def _loaded(self, at: int, sort: str, name: str) -> None:
        for library, names in self._libraries.items():
            if name in names or not names:
                self._note(at, HELPER, sort, name, library)

    def _route(self, at: int, name: str) -> None:
        methods = (method for value, method in self._page.links if value.start <= at < value.end)
        self._note(at, ROUTE, next(methods, ""), name)


def _define_macros(page: Page, tags: list[re.Match[str]]) -> Iterator[str]:
    begun = []
    for tag in tags:
        if tag["word"] == "macro":
            begun.append(tag)
        elif tag["word"] == "endmacro" and begun:
            first = begun.pop()
            if name := re.match(r"\s+(\w+)", first["rest"]):
                page.symbol(
                    "function", name[1], (first.start(), tag.end()), f"macro{first['rest']}"
                )
                yield name[1]
