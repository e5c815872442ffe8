"""The supported languages. A language's module, and its grammar, load on first use."""

from __future__ import annotations

import re
from functools import cache
from importlib import import_module
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from trimmrog.graph.facts.language import Language


class _Row(NamedTuple):
    module: str
    """The package here that holds its `LANGUAGE`."""
    family: str
    """Calls bind only within a family."""
    suffixes: str
    manifests: str = ""
    """A pattern for the names of the other files that its imports depend on."""
    entry_file: str = ""
    """The name of a file that is a program by its name alone."""


_NODE = r".*\.jsonc?|pnpm-workspace\.yaml"
_LANGUAGES = {
    "python": _Row("python", "python", ".py .pyi", r"pyproject\.toml|setup\.cfg", "__main__.py"),
    "typescript": _Row("typescript", "javascript", ".ts .tsx .mts .cts", _NODE),
    "javascript": _Row("typescript", "javascript", ".js .jsx .mjs .cjs", _NODE),
    "vue": _Row("typescript", "javascript", ".vue", _NODE),
    "svelte": _Row("typescript", "javascript", ".svelte", _NODE),
    "go": _Row("go", "go", ".go", r"go\.mod|go\.work"),
    "java": _Row("java", "jvm", ".java", r"pom\.xml|build\.gradle(?:\.kts)?"),
    "kotlin": _Row("kotlin", "jvm", ".kt", r"pom\.xml|build\.gradle(?:\.kts)?"),
    "rust": _Row("rust", "rust", ".rs", r"Cargo\.toml"),
    "c": _Row("c", "c", ".c .h"),
    "c++": _Row("c", "c", ".cc .cpp .cxx .hh .hpp .hxx"),
    "c#": _Row("csharp", "c#", ".cs", r"(?i:.*\.csproj)"),
    "swift": _Row("swift", "swift", ".swift", "", "main.swift"),
    "ruby": _Row("ruby", "ruby", ".rb .rake"),
    "php": _Row("php", "php", ".php", r"composer\.json"),
}
_UNSUPPORTED = {
    "python": ".ipynb .pyx .pyw",
    "javascript": ".astro .coffee .gjs .gts .marko .mdx .res",
    "go": ".templ",
    "jvm": ".clj .cljc .groovy .jsp .scala",
    "c": ".c++ .cu .cuh .inl .ino .ipp .m .mm .tpp .zig",
    "c#": ".cshtml .fs .fsx .razor .vb",
    "ruby": ".erb .haml .jbuilder .slim",
    "php": ".phtml",
    "": ".bash .cljs .cr .dart .elm .erl .ex .exs .f90 .gd .hs .jl .lua .ml .nim .pl .pm .ps1 .r"
    " .sh .sol .tcl",
}
"""Source code that is not read, by the family whose code it can call."""

SUFFIXES = {suffix: name for name, row in _LANGUAGES.items() for suffix in row.suffixes.split()}
_FAMILIES = {
    **{suffix: family for family, listed in _UNSUPPORTED.items() for suffix in listed.split()},
    **{suffix: _LANGUAGES[name].family for suffix, name in SUFFIXES.items()},
}
_MANIFEST = re.compile(
    "|".join(dict.fromkeys(filter(None, (r.manifests for r in _LANGUAGES.values()))))
)


def suffix_of(path: str) -> str:
    return path[path.rfind(".") :].lower()


def language_name(path: str) -> str:
    """The language of a source file, or "" for any other file."""
    return SUFFIXES.get(suffix_of(path), "")


def family_of(path: str) -> str:
    """The family whose code a source file can call, be it of a supported kind or not."""
    return "" if is_manifest(path) else _FAMILIES.get(suffix_of(path), "")


def is_manifest(path: str) -> bool:
    return bool(_MANIFEST.fullmatch(path, path.rfind("/") + 1))


def is_listed(path: str) -> bool:
    """Does the index list it, as source code of any kind or as a manifest?"""
    return suffix_of(path) in _FAMILIES or is_manifest(path)


def normalized(path: str, data: bytes) -> bytes:
    """A file as languages read it, however it was saved: UTF-8 with `\\n` and no BOM."""
    data = data.removeprefix(b"\xef\xbb\xbf").replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    return load(name).as_utf8(data) if (name := language_name(path)) else data


def text_of(path: str, data: bytes) -> str:
    return normalized(path, data).decode(errors="replace")


def is_entry_file(path: str) -> bool:
    row = _LANGUAGES.get(language_name(path))
    return row is not None and path.rpartition("/")[2] == row.entry_file


@cache
def load(name: str) -> Language:
    language: Language = import_module(f"{__name__}.{_LANGUAGES[name].module}").LANGUAGE
    return language
