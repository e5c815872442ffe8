"""The supported languages. A language's package, and its grammar, load on first use.

No other shared code names a language: it asks for a trait here, or asks the loaded `Language`.
"""

from __future__ import annotations

import re
import sys
from collections.abc import Callable
from functools import cache
from importlib import import_module
from posixpath import splitext
from typing import TYPE_CHECKING, NamedTuple

from trimmrog.graph.languages import sniffing

if TYPE_CHECKING:
    from trimmrog.graph.facts import Facts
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
    rarer: str = ""
    """Further suffixes, and whole names. Shards never lie beside such files."""
    comment: str = "//"
    preamble: str = ""
    """What must come first in a file of nothing but comments, for it to do nothing."""
    entry_file: str = ""
    """The name of a file that is a program by its name alone."""
    build_script: str = ""
    """The name of a file beside the manifest that only the build runs."""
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
    public_module: str = ""
    """A pattern for the paths, within a package, of the modules that its users may import."""
    export_list: str = ""
    """A pattern for the text in which a module lists the names that it offers."""
    is_code: bool = True
    """Else it is a `Plain` language, whose files call nothing and are no part of a component."""
    is_template: bool = False
    """It is a dialect of `templates`, and no part of a component whatever code it holds."""


_NODE = Traits(
    "typescript",
    "javascript",
    "",
    r".*\.jsonc?|pnpm-workspace\.yaml",
    folder_stem="index",
    export_list=r"(?m)^export (?:(?:type )?\{[^}]*|[\w$ *]+)",
)
_TEMPLATE = Traits("templates.page", "", "", is_code=False, is_template=True)
_BLADE = ".blade.php"
_JVM_BUILDS = r"pom\.xml|build\.gradle(?:\.kts)?"
LANGUAGES = {
    "python": Traits(
        "python",
        "python",
        ".py .pyi",
        r"(?:pyproject|pytest)\.toml|setup\.cfg|(?:\.?pytest|tox)\.ini",
        ".ipynb .pyw .wsgi SConscript SConstruct wscript",
        comment="#",
        entry_file="__main__.py",
        folder_stem="__init__",
        dotted_modules=True,
        public_module=r"(?:[^_/][^/]*/)*(?:[^_/][^/]*|__init__\.py)",
        export_list=r"(?m)^\s*__all__[^=\n]*=\s*[\[(]([^\])]*)",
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
    "kotlin": Traits("kotlin", "jvm", ".kt", _JVM_BUILDS, ".kts", separate_overloads=True),
    "rust": Traits(
        "rust",
        "rust",
        ".rs",
        r"Cargo\.toml",
        build_script="build.rs",
        folder_stem="mod",
        test_modules=frozenset({"tests", "test"}),
    ),
    "c": Traits("c", "c", ".c .h", r"CMakeLists\.txt"),
    "c++": Traits(
        "c", "c", ".cc .cpp .cxx .hh .hpp .hxx", rarer=".c++ .h++ .inl .ipp .tcc .tpp .txx"
    ),
    "c#": Traits(
        "csharp",
        "c#",
        ".cs",
        r"(?i:.*\.csproj)|Directory\.Build\.(?:props|targets)",
        separate_overloads=True,
    ),
    "swift": Traits("swift", "swift", ".swift", entry_file="main.swift", separate_overloads=True),
    "ruby": Traits(
        "ruby",
        "ruby",
        ".rb .rake",
        rarer=".gemspec .thor config.ru Capfile Dangerfile Fastfile Gemfile Guardfile Podfile"
        " Rakefile rakefile Thorfile Vagrantfile",
        comment="#",
    ),
    "php": Traits(
        "php",
        "php",
        ".php",
        r"composer\.json|(?:routes|annotations|attributes)\.yaml",
        rarer=".phtml",
        preamble="<?php\n",
    ),
    # Citations into Blade are pinned to the tokens of PHP, so it keeps that syntax tree.
    "blade": Traits("php", "php", "", rarer=_BLADE, is_template=True),
    "django/jinja": _TEMPLATE._replace(family="jinja", rarer=".djhtml .j2 .jinja .jinja2"),
    "erb": _TEMPLATE._replace(package="ruby", family="ruby", rarer=".erb"),
    "razor": _TEMPLATE._replace(package="csharp", family="c#", rarer=".cshtml"),
    "thymeleaf": _TEMPLATE._replace(family="thymeleaf", rarer=".thymeleaf"),
    "prisma": Traits("schemas.prisma", "prisma", "", rarer=".prisma", is_code=False),
    "proto": Traits("schemas.proto", "proto", "", rarer=".proto", is_code=False),
    "sql": Traits("schemas.sql", "sql", "", rarer=".sql", is_code=False),
}
_NO_LANGUAGE = Traits("", "", "")
_UNSUPPORTED = {
    "python": ".pyx",
    "javascript": ".astro .coffee .gjs .gts .marko .mdx .res",
    "go": ".templ",
    "jvm": ".clj .cljc .groovy .jsp .scala",
    "c": ".cu .cuh .ino .m .mm .zig",
    "c#": ".fs .fsx .razor .vb",
    "ruby": ".haml .jbuilder .slim",
    "": ".bash .cljs .cr .dart .elm .erl .ex .exs .f90 .gd .hs .jl .lua .ml .nim .pl .pm .ps1 .r"
    f" .sh .sol .tcl {sniffing.FOREIGN}",
}
"""Source code that is not read, by the family whose code it can call."""

SUFFIXES = {suffix: name for name, row in LANGUAGES.items() for suffix in row.suffixes.split()}
"""The languages of the usual suffixes."""
_RARER = {mark: name for name, row in LANGUAGES.items() for mark in row.rarer.split()}
_BY_SUFFIX = SUFFIXES | {mark: name for mark, name in _RARER.items() if mark[0] == "."}
_NAMED = {
    mark: LANGUAGES[name].suffixes.split()[0] for mark, name in _RARER.items() if mark[0] != "."
}
FOLDER_STEMS = frozenset(row.folder_stem for row in LANGUAGES.values()) - {""}
DOC_STEMS = frozenset(row.doc_stem for row in LANGUAGES.values()) - {""}
_FAMILIES = {
    **{suffix: family for family, listed in _UNSUPPORTED.items() for suffix in listed.split()},
    **{suffix: LANGUAGES[name].family for suffix, name in _BY_SUFFIX.items()},
}
_LICENCE = re.compile(r"(?:[\w.-]+[.-])?(?:licen[cs]e|copying)(?:-\w+)?(?:\.(?:md|rst|txt))?")
_REQUIREMENTS = re.compile(r"requirements|Gemfile|Pipfile|Package\.swift|setup\.py|\.lock$")
_SCHEMA = re.compile(r"(?i)migrat\w*/|alembic/|schema\.rb$|\.(?:sql|prisma)$")
_STANDARD = r"node:|(?:javax?|kotlin|php|System|std|core|alloc|fs|path|os)(?:$|[./:])"
_MANIFEST = re.compile(
    "|".join(dict.fromkeys(filter(None, (r.manifests for r in LANGUAGES.values()))))
)


def suffix_of(path: str) -> str:
    """In lower case, and "" if there is none. A name such as `Rakefile` stands for its suffix."""
    name = path[path.rfind("/") + 1 :]
    if name.endswith(_BLADE):
        return _BLADE
    return _NAMED.get(name) or (name[name.rfind(".") :].lower() if "." in name else "")


def has_usual_suffix(path: str) -> bool:
    return path[path.rfind(".") :].lower() in SUFFIXES and not path.endswith(_BLADE)


def needs_sniffing(path: str) -> bool:
    """Does only its content tell which language it is in, if any?"""
    return bool(sniffing.sniffer(path, suffix_of(path)))


def implied_suffix(path: str, read: Callable[[], bytes]) -> str:
    """What to add to a path before asking about it here: `.py` for a Python script `manage`."""
    sniff = sniffing.sniffer(path, suffix_of(path))
    return sniff(read()) if sniff else ""


def language_name(path: str) -> str:
    """The language of a source file, or "" for any other file."""
    return _BY_SUFFIX.get(suffix_of(path), "")


def traits_of(path: str) -> Traits:
    return LANGUAGES.get(language_name(path), _NO_LANGUAGE)


def module_path(path: str) -> str:
    """What a dotted name spells: `shop/cart` of `shop/cart.py` or of `shop/cart/__init__.py`."""
    traits, stem = traits_of(path), splitext(path)[0]
    return stem.removesuffix(f"/{traits.folder_stem}") if traits.dotted_modules else stem


def family_of(path: str) -> str:
    """The family whose code a source file can call, be it of a supported kind or not."""
    return _FAMILIES.get(suffix_of(path), "")


def is_manifest(path: str) -> bool:
    return bool(_MANIFEST.fullmatch(path, path.rfind("/") + 1))


def names_libraries(path: str) -> bool:
    return is_manifest(path) or bool(_REQUIREMENTS.search(path))


def is_schema(path: str) -> bool:
    """A schema or a migration, which may rightly name a column that is no more."""
    return bool(_SCHEMA.search(path))


def is_standard(package: str, family: str) -> bool:
    """Does an outside package come with the language?"""
    if family == "python":
        return package in sys.stdlib_module_names
    if family == "go":
        return "." not in package.partition("/")[0]
    return bool(re.match(_STANDARD, package))


def is_licence(path: str) -> bool:
    """A licence file marks the code around it as someone else's."""
    name = path[path.rfind("/") + 1 :].lower()
    return ("licen" in name or "copying" in name) and bool(_LICENCE.fullmatch(name))


def is_listed(path: str) -> bool:
    """Does the index list it, as what may be source code, a manifest or a licence?"""
    suffix = suffix_of(path)
    is_code = suffix in _FAMILIES or sniffing.sniffer(path, suffix) is not None
    return is_code or is_manifest(path) or is_licence(path)


def normalized(path: str, data: bytes) -> bytes:
    """A file as languages read it, however it was saved: UTF-8 with `\\n` and no BOM."""
    data = data.removeprefix(b"\xef\xbb\xbf").replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    name = language_name(path) or language_name(path + implied_suffix(path, lambda: data))
    return load(name).as_utf8(data) if name else data


def text_of(path: str, data: bytes) -> str:
    return normalized(path, data).decode(errors="replace")


def is_entry_file(path: str) -> bool:
    """Is this source file a program by its name? One with no suffix is a script."""
    return not suffix_of(path) or path.rpartition("/")[2] == traits_of(path).entry_file


def extract(path: str, data: bytes) -> Facts:
    """The facts of a source file, from its `normalized` bytes."""
    name = language_name(path)
    if LANGUAGES[name].is_template:
        facts: Facts = import_module(f"{__name__}.templates").read(name, load(name), data)
        return facts
    return load(name).extract(data, suffix_of(path))


@cache
def load(name: str) -> Language:
    language: Language = import_module(f"{__name__}.{LANGUAGES[name].package}").LANGUAGE
    return language
