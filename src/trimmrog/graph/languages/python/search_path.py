"""The folders that a file adds to `sys.path`, where it spells them from `__file__` and literals."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from tree_sitter import Node

from trimmrog.graph.facts import TOP, Facts, Kind, Scope
from trimmrog.graph.facts.language import Project, folder_of
from trimmrog.graph.languages.syntax import parts, text_of
from trimmrog.graph.languages.tables import resolved

KEY = "<sys.path>"
"""The scope that `offers` the additions, each after its place in the order and a space."""
MAX_STEPS = 24
"""How deep a path's expression may be, with the variables in it."""

_HERE = "<here>"
"""Stands for the file's own folder. Paths are only ever added to: a parent is `/..`."""
_CHANGE = re.compile(rb"sys\.path(?:\.(?:insert|append|extend)\b|\s*(?:\[|\+?=))|site\.addsitedir")
_SAME = frozenset({"absolute", "abspath", "as_posix", "fspath", "normpath", "realpath", "resolve"})
_JOINS = frozenset({"join", "joinpath", "Path", "PurePath", "str"})
_CONSTANTS = {
    "__file__": f"{_HERE}/_",
    "sys.path[0]": _HERE,
    "os.pardir": "..",
    "os.path.pardir": "..",
    "os.sep": "/",
}


class Added(NamedTuple):
    ahead: tuple[str, ...]
    """Searched before all else."""
    behind: tuple[str, ...]


def record(facts: Facts, data: bytes, root: Node) -> None:
    """Note a file's additions in its facts, in the order in which they are searched."""
    if b"sys.path" not in data and b"addsitedir" not in data:
        return
    paths, reader = list[tuple[int, str]](), _Paths(data, root)
    for count, change in enumerate(_CHANGE.finditer(data), 1):
        node = root.descendant_for_byte_range(change.start(), change.start() + 1)
        for is_ahead, path in reader.added_at(node) if node and node.type == "identifier" else ():
            paths.append((-count if is_ahead else count, path))
    if paths:
        offers = tuple(f"{place} {path}" for place, path in paths)
        facts.scopes[KEY] = Scope(Kind.NAMESPACE, TOP, offers=offers)


def keys_of(path: str, scopes: Mapping[str, Scope]) -> Iterator[tuple[str, str]]:
    """Imports can only ask what is published, so each addition is, in place of a scope's key."""
    entries = scopes[KEY].offers if KEY in scopes else ()
    return ((f"{KEY} {path}", entry) for entry in entries or ())


def added_by(project: Project, path: str) -> Added:
    """A file's additions. The working folder is taken to be the file's own, or else the root."""
    ahead, behind, folder = list[str](), list[str](), folder_of(path)
    entries = [entry.split(" ", 1) for _, entry in project.published(f"{KEY} {path}")]
    for place, written in sorted(entries, key=lambda entry: int(entry[0])):
        starts = [folder] if written.startswith(_HERE) else [folder, ""]
        found = [resolved(start, written.replace(_HERE, ".")) for start in starts]
        (ahead if int(place) < 0 else behind).extend(filter(project.has_folder, found))
    return Added(tuple(ahead), tuple(behind))


class _Paths:
    def __init__(self, data: bytes, root: Node) -> None:
        self._data, self._root = data, root
        self._variables: dict[int, str | None] = {}

    def added_at(self, node: Node) -> Iterator[tuple[bool, str]]:
        """The paths in the call or assignment that begins with a name, and if each goes first."""
        start = node.start_byte
        while node.parent and node.type in ("identifier", "attribute", "subscript"):
            node = node.parent
        method = text_of(node.child_by_field_name("function")).rpartition(".")[2]
        if method in ("addsitedir", "append", "extend", "insert"):
            values = parts(node.child_by_field_name("arguments"))[-1:]
            is_ahead = method == "insert"
        elif node.type.endswith("assignment") and node.start_byte == start:
            values = parts(node)[-1:]
            is_ahead = node.type == "assignment" and not text_of(values[0]).startswith("sys.path")
        else:
            return
        for value in values:
            summands = parts(value) if "sys.path" in map(text_of, parts(value)) else [value]
            for summand in summands:
                for item in parts(summand) if summand.type in ("list", "tuple") else [summand]:
                    path = self._path(item, 0)
                    if path is not None and not path.startswith("/"):
                        yield is_ahead, path

    def _path(self, node: Node | None, depth: int) -> str | None:
        if node is None or depth > MAX_STEPS:
            return None
        inner, text = parts(node), text_of(node)
        if text in _CONSTANTS:
            return _CONSTANTS[text]
        match node.type, inner:
            case "identifier", _:
                return self._variable(node, depth + 1)
            case "string_content", _:
                return text.replace("\\\\", "/")
            case "string", _:
                return self._joined("", inner[1:-1], depth)
            case "parenthesized_expression" | "interpolation", [only]:
                return self._path(only, depth + 1)
            case "binary_operator", _ if node.children[1].type in ("/", "+"):
                return self._joined(node.children[1].type.strip("+"), inner, depth)
            case "attribute", [owner, name] if text_of(name) == "parent":
                return self._above(owner, 1, depth)
            case "subscript", [owner, at] if re.search(r"\.parents\[\d\]$", text):
                return self._above(owner.named_child(0), int(text_of(at)) + 1, depth)
            case "call", [callee, arguments]:
                return self._call(callee, parts(arguments), depth)
        return None

    def _call(self, callee: Node, arguments: list[Node], depth: int) -> str | None:
        name = text_of(callee).rpartition(".")[2]
        if name in ("cwd", "getcwd"):
            return "."
        if name == "dirname" and arguments:
            return self._above(arguments[0], 1, depth)
        if name == "joinpath" or (name in _SAME and not arguments):  # A method of a path.
            arguments = [*parts(callee)[:1], *arguments]
        return self._joined("/", arguments, depth) if name in _SAME | _JOINS else None

    def _joined(self, between: str, nodes: list[Node], depth: int) -> str | None:
        pieces = [self._path(node, depth + 1) for node in nodes]
        return None if None in pieces else between.join(filter(None, pieces))

    def _above(self, node: Node | None, steps: int, depth: int) -> str | None:
        path = self._path(node, depth + 1)
        return None if path is None else (path or ".") + "/.." * steps

    def _variable(self, use: Node, depth: int) -> str | None:
        """What was last assigned to a name above its use."""
        assigned = re.compile(rb"^[ \t]*(%s)\s*[:=]" % re.escape(use.text or b""), re.MULTILINE)
        for found in reversed([*assigned.finditer(self._data, 0, use.start_byte)]):
            name = self._root.descendant_for_byte_range(*found.span(1))
            if name and (whole := name.parent) and whole.type == "assignment":
                if whole.end_byte > use.start_byte:  # `root = dirname(root)`
                    continue
                if whole.id not in self._variables:
                    self._variables[whole.id] = self._path(
                        whole.child_by_field_name("right"), depth
                    )
                return self._variables[whole.id]
        return None
