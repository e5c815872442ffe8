"""Files that are loaded with no import of their own: by a glob, or as a worker."""

from __future__ import annotations

import re
from collections.abc import Iterator

from tree_sitter import Node

from trimmrog.graph.facts import ImportStatement
from trimmrog.graph.languages.syntax import parts, text_of
from trimmrog.graph.languages.typescript.spelled_paths import path_of, specifier_of

_WORDS = (b"import.meta", b"require.", b"Worker(", b"fork(", b"import(`")
_LOADER = re.compile(
    rb"\b(?:import\.meta\.glob\w*|require\.(?:context|resolve)|new (?:URL|Worker)|fork"
    rb"|import(?=\(`))\s*[(<]"
)
_CALLS = ("call_expression", "new_expression")
_CODE = re.compile(r"\.[cm]?[jt]sx?$")
_MAY_END_AS_CODE = re.compile(r"\b(?:[cm]?[jt]?sx?|vue|svelte)\b[^/.]*$|\*\$?$")
"""Tells a glob or regular expression for code from one for pictures, styles or data."""
# A bundler makes a glob of a template that is relative, and has an ending and some name or folder.
_TEMPLATE = re.compile(r"(?!\./\*\.\w+$)\.\.?/.*\*.*\.\w+")


def statements(data: bytes, root: Node) -> Iterator[ImportStatement]:
    """A glob's `names` are what narrows it: `!pattern`, or `/regular expression`."""
    for found in _LOADER.finditer(data) if any(word in data for word in _WORDS) else ():
        call = root.descendant_for_byte_range(*found.span())
        if call and call.type in _CALLS:
            for module, names in _loaded(call):
                ending = names[0] if names and names[0].startswith("/") else module
                if _MAY_END_AS_CODE.search(ending):
                    yield ImportStatement(module, call.start_point[0] + 1, names)


def _loaded(call: Node) -> Iterator[tuple[str, tuple[str, ...]]]:
    callee, given = text_of(parts(call)[0]), parts(call.child_by_field_name("arguments"))
    if not given:
        return
    first = given[0]
    if callee.startswith("import.meta.glob"):
        listed = [*filter(None, map(path_of, parts(first) if first.type == "array" else [first]))]
        left_out = tuple(pattern for pattern in listed if pattern.startswith("!"))
        yield from ((pattern, left_out) for pattern in listed if pattern not in left_out)
    elif callee == "require.context":
        depth = "*" if len(given) > 1 and given[1].type == "false" else "**/*"
        tests = [each.child_by_field_name("pattern") for each in given[2:3]]
        if (folder := path_of(first)) and all(tests):
            yield f"{folder.rstrip('/')}/{depth}", tuple(f"/{text_of(test)}" for test in tests)
    elif callee == "import":
        pieces = (text_of(p) if p.type == "string_fragment" else "*" for p in parts(first))
        if _TEMPLATE.fullmatch(pattern := "".join(pieces)) and not path_of(first):
            yield re.sub(r"\*+", "*", pattern), ()
    elif callee in ("URL", "require.resolve"):
        if (module := specifier_of(call)) and _CODE.search(module):
            yield module, ()
    elif (module := specifier_of(first)) and _CODE.search(module):
        yield module, ()
