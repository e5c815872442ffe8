"""The supported languages. A language's package, and its grammar, load on first use.

No other shared code names a language: it asks for a trait here, or asks the loaded `Language`.
"""

from __future__ import annotations

import re
from functools import cache
from importlib import import_module
from posixpath import splitext
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from trimmrog.graph.facts.language import Language


class Traits(NamedTuple):
    """What is known of a language without loading it."""

    package: str
    """The package here that holds its `LANGUAGE`."""
    family: str
    """Calls bind only within a family."""
    suffixes: str
    manifests: str = ""
    """A pattern for the names of the other files that its imports depend on."""
    comment: str = "//"
    preamble: str = ""
    """What must come first in a file of nothing but comments, for it to do nothing."""
    entry_file: str = ""
    """The name of a file that is a program by its name alone."""
    folder_stem: str = ""
    """The stem of the file that is imported by its folder's name."""
    doc_stem: str = ""
    """The stem of the file that, by custom, describes its folder."""
    dotted_modules: bool = False
    """A module is named by its path with dots, less the `folder_stem`."""
    folder_packages: bool = False
    """A folder is a package, and any file in it may add methods to its types."""
    separate_overloads: bool = False
    """Namesakes have callers of their own. Elsewhere they are stubs or variants of one function."""
    tests_by_name: bool = False
    """Its test runner passes over a file that is not named as a test."""
    test_modules: frozenset[str] = frozenset()
    """The names of the modules that hold tests inside the file that they test."""


_NODE = Traits(
    "typescript", "javascript", "", r".*\.jsonc?|pnpm-workspace\.yaml", folder_stem="index"
)
_JVM_BUILDS = r"pom\.xml|build\.gradle(?:\.kts)?"
LANGUAGES = {
    "python": Traits(
        "python",
        "python",
        ".py .pyi",
        r"pyproject\.toml|setup\.cfg",
        comment="#",
        entry_file="__main__.py",
        folder_stem="__init__",
        dotted_modules=True,
        tests_by_name=True,
    ),
    "typescript": _NODE._replace(suffixes=".ts .tsx .mts .cts"),
    "javascript": _NODE._replace(suffixes=".js .jsx .mjs .cjs"),
    "vue": _NODE._replace(suffixes=".vue"),
    "svelte": _NODE._replace(suffixes=".svelte"),
    "go": Traits(
        "go",
        "go",
        ".go",
        r"go\.mod|go\.work",
        preamble="//go:build ignore\n\npackage ignore\n\n",
        doc_stem="doc",
        folder_packages=True,
        tests_by_name=True,
    ),
    "java": Traits("java", "jvm", ".java", _JVM_BUILDS, separate_overloads=True),
    "kotlin": Traits("kotlin", "jvm", ".kt", _JVM_BUILDS, separate_overloads=True),
    "rust": Traits(
        "rust",
        "rust",
        ".rs",
        r"Cargo\.toml",
        folder_stem="mod",
        test_modules=frozenset({"tests", "test"}),
    ),
    "c": Traits("c", "c", ".c .h"),
    "c++": Traits("c", "c", ".cc .cpp .cxx .hh .hpp .hxx"),
    "c#": Traits("csharp", "c#", ".cs", r"(?i:.*\.csproj)", separate_overloads=True),
    "swift": Traits("swift", "swift", ".swift", entry_file="main.swift", separate_overloads=True),
    "ruby": Traits("ruby", "ruby", ".rb .rake", comment="#"),
    "php": Traits("php", "php", ".php", r"composer\.json", preamble="<?php\n"),
}
_NO_LANGUAGE = Traits("", "", "")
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

SUFFIXES = {suffix: name for name, row in LANGUAGES.items() for suffix in row.suffixes.split()}
FOLDER_STEMS = frozenset(row.folder_stem for row in LANGUAGES.values()) - {""}
DOC_STEMS = frozenset(row.doc_stem for row in LANGUAGES.values()) - {""}
_FAMILIES = {
    **{suffix: family for family, listed in _UNSUPPORTED.items() for suffix in listed.split()},
    **{suffix: LANGUAGES[name].family for suffix, name in SUFFIXES.items()},
}
_MANIFEST = re.compile(
    "|".join(dict.fromkeys(filter(None, (r.manifests for r in LANGUAGES.values()))))
)


def suffix_of(path: str) -> str:
    return path[path.rfind(".") :].lower()


def language_name(path: str) -> str:
    """The language of a source file, or "" for any other file."""
    return SUFFIXES.get(suffix_of(path), "")


def traits_of(path: str) -> Traits:
    return LANGUAGES.get(language_name(path), _NO_LANGUAGE)


def module_path(path: str) -> str:
    """What a dotted name spells: `shop/cart` of `shop/cart.py` or of `shop/cart/__init__.py`."""
    traits, stem = traits_of(path), splitext(path)[0]
    return stem.removesuffix(f"/{traits.folder_stem}") if traits.dotted_modules else stem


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
    return path.rpartition("/")[2] == traits_of(path).entry_file


@cache
def load(name: str) -> Language:
    language: Language = import_module(f"{__name__}.{LANGUAGES[name].package}").LANGUAGE
    return language
