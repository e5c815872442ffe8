"""Telling a file's language from its content, where its name leaves that open.

Each answer is the suffix that the file would usually have, or "" if it is no source code.
"""

from __future__ import annotations

import re
from collections.abc import Callable

NOTEBOOK = ".ipynb"
FOREIGN = ".foreign"
"""Stands for the suffix of any language that is not read."""
INTERPRETERS = {
    ".py": "python pythonw pypy ipython uv pipx",
    ".js": "node nodejs zx",
    ".ts": "bun deno ts-node tsx",
    ".rb": "ruby jruby",
    ".php": "php php-cgi",
    ".groovy": "groovy",
    ".scala": "scala scala-cli",
}

_RUN_AS = {name: suffix for suffix, names in INTERPRETERS.items() for name in names.split()}
_SHEBANG = re.compile(rb"(?:\xef\xbb\xbf)?\s*(?:#!([^\r\n]*)|<\?php\s)")
_VERSION = re.compile(r"\d[\d.]*[a-z]?$|\.exe$")
_PHP_TAG = re.compile(rb"<\?(?:php\s|=)", re.IGNORECASE)
# Inside a JSON string these quotes would be escaped, so no cell can match.
_KERNEL = re.compile(rb'"kernelspec"\s*:\s*\{[^{}]*"language"\s*:\s*"([^"]+)"')
TEMPLATE_FOLDERS = r"(?:[\w-]+[_-])?templates?|jinja2?"
"""Markup is looked into only below one of these, so that a site of plain pages costs nothing."""
_IN_TEMPLATES = re.compile(rf"(?:^|/)(?:{TEMPLATE_FOLDERS})/")
_MARKUP = frozenset((".htm", ".html", ".txt", ".xml"))
_THYMELEAF = re.compile(rb"\s(?:th:|data-th-|xmlns:th\b|layout:decorate)[\w-]*\s*=")
_JINJA_TAG = re.compile(rb"\{%[-+]?\s*[a-z_]")
_JINJA_VALUE = re.compile(rb"\{\{-?\s*[A-Za-z_]")
_OTHER_BRACES = re.compile(rb"\{\{-?\s*(?:[.#/>$]|end\b|define\b|template\s)|\sng-\w|\*ng[A-Z]")
"""Those of Go, Handlebars, Mustache and Angular."""


def _script(data: bytes) -> str:
    """`#!/usr/bin/env -S npx tsx` names its language in whichever word is known."""
    opening = _SHEBANG.match(data)
    if opening is None:
        return ""
    if opening[1] is None:
        return ".php"
    words = opening[1].decode(errors="replace").lower().split()
    programs = (_VERSION.sub("", word.rpartition("/")[2]) for word in words)
    return next((_RUN_AS[program] for program in programs if program in _RUN_AS), FOREIGN)


def _php(data: bytes) -> str:
    return ".php" if _PHP_TAG.search(data) else ""


def _notebook(data: bytes) -> str:
    kernel = _KERNEL.search(data)
    return NOTEBOOK if kernel is None or b"python" in kernel[1].lower() else FOREIGN


def _template(data: bytes) -> str:
    if _THYMELEAF.search(data):
        return ".thymeleaf"
    has_values = _JINJA_VALUE.search(data) and not _OTHER_BRACES.search(data)
    return ".jinja" if has_values or _JINJA_TAG.search(data) else ""


SNIFFERS: dict[str, Callable[[bytes], str]] = {
    **dict.fromkeys(("", ".cgi", ".fcgi"), _script),
    # Drupal's, and one that C, Pascal and assemblers use too.
    **dict.fromkeys((".engine", ".install", ".module", ".profile", ".theme", ".inc"), _php),
    NOTEBOOK: _notebook,
}
"""By a file's own suffix. An answer depends only on the bytes, which key the cached facts."""


def sniffer(path: str, suffix: str) -> Callable[[bytes], str] | None:
    """What tells the language of a file with this suffix, if its name does not."""
    return _template if suffix in _MARKUP and _IN_TEMPLATES.search(path) else SNIFFERS.get(suffix)
