"""The names that a computed key runs through, as in `for (const verb of verbs) api[verb] = ...`."""

from __future__ import annotations

import re
from collections.abc import Callable

from tree_sitter import Node

from trimmrog.graph.languages.syntax import parts, text_of
from trimmrog.graph.languages.typescript.reader import first, unwrapped

MAX_STEPS = 8
"""Variables and calls through which a list is followed."""
_HTTP_VERBS = """
    acl bind checkout connect copy delete get head link lock m-search merge mkactivity mkcalendar
    mkcol move notify options patch post propfind proppatch purge put query rebind report search
    source subscribe trace unbind unlink unlock unsubscribe
"""
_ALL_VERBS = re.compile(
    r"""require\(["']methods["']\)|(?:\w+\.)?METHODS\.map\(.*toLowerCase.*""", re.S
)
"""Node's `http.METHODS` in lower case, which is also all that the package `methods` holds."""
_LOOPS = ("forEach", "each")
Initial = Callable[[str], Node | None]
"""Gives what a variable was declared with."""


def names_of(key: Node, initial: Initial) -> list[str]:
    """What a loop's variable holds in turn, as far as the file spells it out."""
    name, around = text_of(key), key.parent
    while around is not None and key.type == "identifier":
        field = around.child_by_field_name
        if around.type == "for_in_statement" and text_of(field("left")) == name:
            return _words(field("right"), initial) if text_of(field("operator")) == "of" else []
        params = [text_of(each) for each in parts(field("parameters"))]
        params = params or [text_of(field("parameter"))]
        if name in params:
            return _words(_looped_over(around), initial) if name == params[0] else []
        around = around.parent
    return []


def _looped_over(callback: Node) -> Node | None:
    """The `list` of `list.forEach(callback)` or `_.each(list, callback)`."""
    arguments = callback.parent
    callee = arguments and arguments.parent and arguments.parent.child_by_field_name("function")
    if not callee or text_of(callee.child_by_field_name("property") or callee) not in _LOOPS:
        return None
    head = parts(arguments)[0]
    return callee.child_by_field_name("object") if head == callback else head


def _words(node: Node | None, initial: Initial, steps: int = 0) -> list[str]:
    if node is None or steps > MAX_STEPS:
        return []
    node = unwrapped(node)
    if node.type == "string":
        return [text_of(node)[1:-1]]
    if node.type == "identifier":
        return _words(initial(text_of(node)), initial, steps + 1)
    if _ALL_VERBS.fullmatch(text_of(node)):
        return _HTTP_VERBS.split()
    inner: list[Node | None] = [*parts(node)] if node.type in ("array", "spread_element") else []
    callee, arguments = node.child_by_field_name("function"), node.child_by_field_name("arguments")
    if callee and arguments:
        owner, method = (callee.child_by_field_name(each) for each in ("object", "property"))
        if text_of(method) == "concat":
            inner = [owner, *parts(arguments)]
        elif text_of(method) == "split" and (mark := text_of(first(arguments))[1:-1]):
            return [word for text in _words(owner, initial, steps + 1) for word in text.split(mark)]
    return list(
        dict.fromkeys([word for part in inner for word in _words(part, initial, steps + 1)])
    )
