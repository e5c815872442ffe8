"""The path that an expression spells, from literals, `__dirname`, `import.meta` and `node:path`."""

from __future__ import annotations

import posixpath
from collections.abc import Iterator, Mapping

from tree_sitter import Node

from trimmrog.graph.languages.syntax import parts, text_of

HERE = "<here>"
"""Begins a path from the file's own folder. Paths are only ever added to: a parent is `/..`."""
MAX_STEPS = 100
"""How many nodes one path may be spelled with, those of its variables and helpers included."""

_FILE = f"{HERE}/_"
_CONSTANTS = {
    "__dirname": HERE,
    "import.meta.dirname": HERE,
    "__filename": _FILE,
    "import.meta.filename": _FILE,
    "import.meta.url": _FILE,
    "path.sep": "/",
}
_SAME = frozenset({"fileURLToPath", "normalize", "normalizePath", "pathToFileURL"})
_WRAPPERS = ("parenthesized_expression", "template_substitution", "as_expression")

Arguments = Mapping[str, str | None]


def path_of(node: Node | None) -> str | None:
    """A path that begins with `HERE`, or as it is written if it begins with a literal."""
    return _Speller().path(node, {})


def specifier_of(node: Node | None) -> str | None:
    """The relative import that means the same as a path from the file's own folder."""
    path = path_of(node) or ""
    if not path.startswith(f"{HERE}/") or path.count(HERE) > 1:
        return None
    path = posixpath.normpath(path.replace(HERE, "."))
    return path if path.partition("/")[0] in (".", "..") else f"./{path}"


def declared(use: Node) -> Node | None:
    """The value of the constant, or the function, that a name means where it is used."""
    name, around = use.text, use.parent
    while around is not None:
        taken = around.child_by_field_name("parameters") or around.child_by_field_name("parameter")
        if taken and name in _names_in(taken):
            return None
        for statement in parts(around) if around.type in ("program", "statement_block") else ():
            statement = statement.child_by_field_name("declaration") or statement
            for each in (statement, *parts(statement)):
                own = each.child_by_field_name("name")
                if own and own.text == name and each.type == "function_declaration":
                    return each
                if own and own.text == name and each.type == "variable_declarator":
                    is_fixed = statement.children[0].type != "let"
                    return each.child_by_field_name("value") if is_fixed else None
        around = around.parent
    return None


def _names_in(node: Node) -> Iterator[bytes | None]:
    pending = [node]
    while pending:
        pending += (each := pending.pop()).named_children
        yield each.text


class _Speller:
    def __init__(self) -> None:
        self._steps = 0

    def path(self, node: Node | None, given: Arguments) -> str | None:
        self._steps += 1
        if node is None or self._steps > MAX_STEPS:
            return None
        inner, text = parts(node), text_of(node)
        if text in _CONSTANTS and node.type != "string_fragment":
            return _CONSTANTS[text]
        match node.type, inner:
            case "identifier" | "shorthand_property_identifier", _:
                return given[text] if text in given else self.path(declared(node), {})
            case "string_fragment", _:
                return text
            case "string" | "template_string", _:
                return self._joined("", inner, given)
            case "binary_expression", _ if node.children[1].type == "+":
                return self._joined("", inner, given)
            case "member_expression", [owner, name] if text_of(name) in ("href", "pathname"):
                return self.path(owner, given)
            case "call_expression" | "new_expression", [callee, arguments]:
                return self._call(callee, parts(arguments), given)
            case kind, [only, *_] if kind in _WRAPPERS:
                return self.path(only, given)
        return None

    def _joined(self, between: str, nodes: list[Node], given: Arguments) -> str | None:
        pieces = [self.path(node, given) for node in nodes]
        return None if None in pieces else between.join(filter(None, pieces))

    def _call(self, callee: Node, arguments: list[Node], given: Arguments) -> str | None:
        helper = declared(callee) if callee.type == "identifier" else None
        if helper and (body := helper.child_by_field_name("body")):
            return self._result(helper, body, [self.path(each, given) for each in arguments])
        name = text_of(callee).rpartition(".")[2]
        if name == "cwd":
            return "."
        if name == "dirname":
            return (path := self._joined("/", arguments, given)) and f"{path}/.."
        if name == "URL" and len(arguments) == 2:
            return self._joined("/../", arguments[::-1], given)
        if text_of(callee) in ("require.resolve", "import.meta.resolve"):
            path = self._joined("/", arguments, given)
            return f"{HERE}/{path}" if path and path.startswith(".") else path
        is_known = name in _SAME or name in ("join", "resolve")
        return self._joined("/", arguments, given) if is_known else None

    def _result(self, function: Node, body: Node, values: list[str | None]) -> str | None:
        """What a helper returns at once, as `dir => path.join(__dirname, dir)` does."""
        lone = function.child_by_field_name("parameter")
        taken = [lone] if lone else parts(function.child_by_field_name("parameters"))
        names = [text_of(each.child_by_field_name("pattern") or each) for each in taken]
        given = dict.fromkeys(names) | dict(zip(names, values, strict=False))
        match body.type, parts(body):
            case "statement_block", [only] if only.type == "return_statement":
                return self.path(next(iter(parts(only)), None), given)
        return self.path(body, given)
