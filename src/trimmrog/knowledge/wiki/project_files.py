"""Reading the files that describe a project and are not its code, with the line of each value."""

from __future__ import annotations

import io
import json
import posixpath
import re
import tomllib
from collections.abc import Iterator
from functools import cache, cached_property
from typing import Any, NamedTuple
from xml.etree import ElementTree

import yaml

from trimmrog.knowledge.components.survey import is_sample
from trimmrog.knowledge.markdown import writing as md
from trimmrog.repo.sources import Source, WorkTree
from trimmrog.system.redact import is_secret_file, redact

MAX_FILE_BYTES = 500_000
MAX_FILES_OF_A_KIND = 60
# The site shows the lines around a citation, and fewer than these.
NEAR_LINES = 15

ENV_TEMPLATES = r"\.?env(?:\.[\w-]+)?[.-](?:example|sample|template|dist)|(?:example|sample)\.env"
_DOCS = re.compile(r"(?i)^(?:(?:apps|packages)/)?(?:docs?|documentation|docs?[-_]site)/|^website/")
_TOOLS = re.compile(r"(?i)^(?:scripts?|tools|hack|bench|benchmarks?|e2e|\.[^/]+)/")
_COMMENTS = (
    ((".xml", "proj", ".props"), re.compile(r"<!--.*?(?:-->|\Z)", re.S)),
    (("gradle", "kts"), re.compile(r"^[ \t]*(?://[^\n]*|/\*.*?(?:\*/|\Z))", re.S | re.M)),
)


def is_about_docs(path: str) -> bool:
    return bool(_DOCS.match(path))


def is_aside(path: str) -> bool:
    """Say whether a file is in a folder of docs or tools, which can be a project of its own."""
    return is_about_docs(path) or bool(_TOOLS.match(path))


def blank(match: re.Match[str]) -> str:
    return "\n" * match[0].count("\n")


class Value(NamedTuple):
    """A part of a YAML document. Whatever has another shape than is asked for is empty."""

    node: yaml.Node | None = None
    line: int = 1

    @property
    def text(self) -> str:
        return str(self.node.value) if isinstance(self.node, yaml.ScalarNode) else ""

    def fields(self, *, merged: bool = True) -> dict[str, Value]:
        pairs = self.node.value if isinstance(self.node, yaml.MappingNode) else ()
        own = {Value(key).text: Value(value, key.start_mark.line + 1) for key, value in pairs}
        bases = own.pop("<<", Value()).each() if merged else ()
        return {k: v for base in bases for k, v in base.fields(merged=False).items()} | own

    def get(self, key: str) -> Value:
        return self.fields().get(key, Value())

    def each(self) -> list[Value]:
        """The items of a list, or else itself."""
        if isinstance(self.node, yaml.SequenceNode):
            return [Value(item, item.start_mark.line + 1) for item in self.node.value]
        return [self] if self.node else []

    def names(self) -> list[str]:
        """What is given as one word, as a list, or as the keys of a map."""
        return list(self.fields()) or [item.text for item in self.each() if item.text]


class ProjectFiles:
    """A file that does not parse is empty, and is named in `problems`."""

    def __init__(self, source: Source) -> None:
        self._source = source
        self.problems: dict[str, str] = {}
        self.text = cache(self._text)
        self.data = cache(self._data)
        self.yaml = cache(self._yaml)
        self._paths = cache(self._own_paths)
        self.named = cache(self._named)

    def _own_paths(self) -> list[str]:
        own = (path for path in self._source.paths() if not is_sample(path))
        return sorted(own, key=lambda path: (path.count("/"), path))

    def _named(self, pattern: str, limit: int | None = MAX_FILES_OF_A_KIND) -> list[str]:
        """The files whose path ends so, the outermost first. Not those of tests and examples."""
        ending = re.compile(rf"(?:^|/)(?:{pattern})$", re.I)
        return list(filter(ending.search, self._paths()))[:limit]

    def of_product(self, pattern: str) -> list[str]:
        return [path for path in self.named(pattern) if not is_aside(path)]

    @cached_property
    def own(self) -> frozenset[str]:
        return frozenset(self._paths())

    def followed(self, path: str) -> str:
        """The file that a link stands for, as a README often is one. Any other path is itself."""
        entry = self._source.entry(path)
        # A commit gives a link's own text, while the disk would give whatever it points at.
        if entry is None or not entry.symlink or isinstance(self._source, WorkTree):
            return path
        target = self._source.read(path).decode(errors="replace")
        target = posixpath.normpath(posixpath.join(posixpath.dirname(path), target))
        return target if target in self.own else path

    def has(self, path: str) -> bool:
        return self._source.entry(path) is not None

    def _text(self, path: str) -> str:
        return "" if is_secret_file(path) else self._read(path)

    def template_names(self) -> Iterator[tuple[str, str, int]]:
        """The names in templates such as `.env.example`, with file and line. Never their values."""
        row = r"""(?m)^[ \t]*(?:export +)?([A-Z][A-Z\d_]*) *=(?!=) *(?:"[^"]*"|'[^']*')?"""
        for path in self.of_product(ENV_TEMPLATES):
            text = self._read(path)
            for found in re.finditer(row, text):
                yield found[1], path, text.count("\n", 0, found.start()) + 1

    def _read(self, path: str) -> str:
        entry = self._source.entry(path)
        if entry is None or entry.symlink or entry.size > MAX_FILE_BYTES:
            return ""
        return io.TextIOWrapper(io.BytesIO(self._source.read(path)), "utf-8-sig", "replace").read()

    def _data(self, path: str) -> Any:
        text = self.text(path)
        try:
            return json.loads(text) if path.lower().endswith(".json") else tomllib.loads(text)
        except (ValueError, RecursionError) as error:
            if text.strip():
                self._note(path, str(error))
            return None

    def _yaml(self, path: str) -> Value:
        try:
            return Value(next(yaml.compose_all(self.text(path), yaml.SafeLoader), None))
        except (yaml.YAMLError, RecursionError) as error:
            # The error's own text would quote the line, which may hold a secret.
            mark = getattr(error, "problem_mark", None)
            self._note(path, "it is not YAML" + (f" at line {mark.line + 1}" if mark else ""))
            return Value()

    def xml(self, path: str) -> ElementTree.Element:
        try:
            return ElementTree.fromstring(self.text(path).strip() or "<none/>")
        except (ElementTree.ParseError, ValueError) as error:
            self._note(path, str(error))
            return ElementTree.Element("none")

    def _note(self, path: str, why: str) -> None:
        self.problems[path] = f"{path} does not parse, so the wiki lacks it: {why}"

    def table(self, path: str, dotted: str) -> dict[str, Any]:
        """A table of a JSON or TOML file."""
        found = self.data(path)
        for key in filter(None, dotted.split(".")):
            found = found.get(key) if isinstance(found, dict) else None
        return found if isinstance(found, dict) else {}

    def line(self, path: str, dotted: str, key: str) -> int:
        """Where a key of that table stands."""
        text, at = self.text(path), 0
        for step in filter(None, (*dotted.split("."), key)):
            pattern = re.compile(
                rf"""(?:^|[{{,.\[])[ \t]*["']?({re.escape(step)})["']?[ \t]*[=:.\]]""", re.M
            )
            if found := pattern.search(text, at):
                at = found.end(1)
        return text.count("\n", 0, at) + 1

    def matches(self, path: str, pattern: str) -> Iterator[tuple[int, re.Match[str]]]:
        """With the line of each. Comments of XML and Gradle files are passed over."""
        text, line, at = self.text(path), 1, 0
        for endings, comment in _COMMENTS:
            text = comment.sub(blank, text) if path.endswith(endings) else text
        for found in re.finditer(pattern, text, re.M):
            line, at = line + text.count("\n", at, found.start()), found.start()
            yield line, found

    def cite(self, path: str, line: int) -> str:
        """Near what may be a secret, give the line in a form for which no excerpt is shown."""
        if not line or is_secret_file(path):
            return md.code(path) + (f", line {line}" if line else "")
        near = "\n".join(self.text(path).split("\n")[max(line - NEAR_LINES, 0) : line + NEAR_LINES])
        return md.cite(path, line) if redact(near) == near else f"{md.code(path)}, line {line}"
