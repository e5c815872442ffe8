"""Where build tools, pytest and type checkers are told to find a project's packages."""

from __future__ import annotations

import re
import tomllib
from collections.abc import Iterator
from configparser import ConfigParser, Error
from posixpath import dirname

from trimmrog.graph.facts.language import Declared, Project, joined
from trimmrog.graph.languages.tables import read_table, resolved, strings, table

PROJECT_FILES = ("pyproject.toml", "setup.py", "setup.cfg")

Place = tuple[str, str]
"""A package and its folder. The package "" stands for any that lie in the folder."""

_TOML_FOLDERS = """
    setuptools.packages.find.where hatch.build.sources hatch.build.targets.wheel.sources
    pdm.build.package-dir maturin.python-source uv.build-backend.module-root
    pytest.ini_options.pythonpath pytest.pythonpath pyright.extraPaths basedpyright.extraPaths
    mypy.mypy_path
"""
_TOML_PACKAGES = (
    "hatch.build.packages hatch.build.targets.wheel.packages scikit-build.wheel.packages"
)
_INI_FOLDERS = {
    "pytest.ini": [("pytest", "pythonpath")],
    ".pytest.ini": [("pytest", "pythonpath")],
    "tox.ini": [("pytest", "pythonpath")],
    "setup.cfg": [("tool:pytest", "pythonpath"), ("options.packages.find", "where")],
}
_WORD = re.compile(r"""(?:[^\s,:"'#;])+|[#;].*""")
_PACKAGE_DIR = re.compile(r"^[^#\n]*\bpackage_dir\s*=\s*\{([^}]*)\}", re.MULTILINE)
_PAIR = re.compile(r"""["']([\w.]*)["']\s*:\s*["']([^"']*)["']""")
_ENTRY_POINT = re.compile(r"""(?<![\w.-])([\w.-]+)["']?\s*=\s*["']?([\w.]+):([\w.]+)""")


def entry_points(project: Project, folder: str) -> Iterator[Declared]:
    """Scripts and plugins, which all three files spell `label = module:name`."""
    for manifest in (joined(folder, name) for name in PROJECT_FILES):
        for number, line in enumerate((project.text(manifest) or "").split("\n"), 1):
            for label, module, name in _ENTRY_POINT.findall(line.partition("#")[0]):
                yield Declared(manifest, number, label, module, name)


def loads_ini(text: str) -> dict[str, dict[str, str]]:
    """Raises ValueError for a broken file."""
    parser = ConfigParser(interpolation=None, strict=False, allow_no_value=True)
    try:
        parser.read_string(text)
    except (Error, AttributeError) as error:  # The latter for an indented line after a bare word.
        raise ValueError(" ".join(str(error).split())) from None
    return {name: dict(section) for name, section in parser.items()}


def places(project: Project, folder: str) -> list[Place]:
    """What the settings in a folder say."""

    def collect() -> list[Place]:
        found = (*_toml(project, folder), *_ini(project, folder), *_setup(project, folder))
        return [(package, resolved(folder, path)) for package, path in found]

    return project.remember(("python places", folder), collect)


def _folders(value: object) -> Iterator[Place]:
    """A list of folders, or one string of several."""
    words = _WORD.findall(value) if isinstance(value, str) else strings(value)
    return (("", word) for word in words if not word.startswith(("#", ";")))


def _setting(tools: object, dotted: str) -> object:
    *above, last = dotted.split(".")
    return table(tools, *above).get(last)


def _toml(project: Project, folder: str) -> Iterator[Place]:
    tools = read_table(project, joined(folder, "pyproject.toml"), tomllib.loads).get("tool")
    for package, path in table(tools, "setuptools", "package-dir").items():
        yield from ((package, each) for each in strings(path))
    for name in _TOML_FOLDERS.split():
        value = _setting(tools, name)
        yield from _folders(value)
        for path, renamed in table(value).items():  # Hatch's `sources` can rewrite a prefix.
            yield from ((each.strip("/").replace("/", "."), path) for each in strings(renamed))
    for name in _TOML_PACKAGES.split():
        yield from (("", dirname(path.rstrip("/"))) for path in strings(_setting(tools, name)))
    listed = _setting(tools, "poetry.packages")
    for entry in listed if isinstance(listed, list) else ():
        yield from _folders(strings(table(entry).get("from")))
    own = read_table(project, joined(folder, "pytest.toml"), tomllib.loads)
    yield from _folders(_setting(own, "pytest.pythonpath"))


def _ini(project: Project, folder: str) -> Iterator[Place]:
    for name, keys in _INI_FOLDERS.items():
        sections = read_table(project, joined(folder, name), loads_ini)
        for section, key in keys:
            yield from _folders(table(sections, section).get(key))
        for line in re.split("[\n,]", table(sections, "options").get("package_dir") or ""):
            package, equals, path = line.partition("=")
            if equals:
                yield package.strip(), path.strip()


def _setup(project: Project, folder: str) -> Iterator[Place]:
    """`setup.py` is never run, so only a `package_dir` of literals is seen."""
    for mapping in _PACKAGE_DIR.findall(project.text(joined(folder, "setup.py")) or ""):
        yield from _PAIR.findall(mapping)
