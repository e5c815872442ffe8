"""The calls that a diagram script is made of. trimmrog writes this file; do not edit it.

    from diagram_lib import arrow, box, diagram, group

    diagram("Checkout")
    group("Server")
    box("api", code="src/api", detail="HTTP handlers", page="api", group="Server")
    box("orders", code=["src/orders.py", "src/cart.py::Cart"], group="Server")
    box("Postgres", outside=True)
    arrow("api", "orders", weight=12)
    arrow("orders", "Postgres", label="SQL", runtime="src/orders.py:40")

A sequence diagram has boxes, left to right, and in place of arrows messages, top to bottom:

    message("Browser", "api", entry="POST /orders")
    message("api", "orders", calls="Cart.total")
    message("orders", "Postgres", model="Order")

An entity diagram has entities and relations:

    entity("Order", code="src/models.py", columns=["id: int", "user_id"])
    entity("User", code="src/models.py")
    relation("Order", "User", field="user_id")

A script holds these calls with literal arguments and nothing else: no variables, loops or
coordinates. Declare a group before its boxes, and a box before its arrows. trimmrog reads the
script without running it, and works out the layout.

`python diag_NAME.py` reports the first mistake, or else prints what the diagram holds. It draws
nothing, and does not look at the repository.
"""

import atexit
import difflib
import re
import sys
from collections.abc import Collection
from typing import Any

__all__ = ["arrow", "box", "diagram", "entity", "group", "message", "relation"]

# Past these a picture cannot be read, and its layout takes many seconds.
MAX_BOXES = 60
MAX_ARROWS = 150
MAX_GROUPS = 20
MAX_COLUMNS = 40
MAX_COUNT = 10**9  # for `weight` and `omitted`


def diagram(title: str, *, omitted: int = 0) -> None:
    """Begin the diagram. `omitted` is how many real arrows it leaves out; the picture says so."""
    _run("diagram", locals())


def group(name: str) -> None:
    """A frame titled `name`, around the boxes that say `group=name`."""
    _run("group", locals())


def box(
    name: str,
    *,
    label: str = "",
    detail: str = "",
    code: str | list[str] | tuple[str, ...] = (),
    outside: bool = False,
    page: str = "",
    group: str = "",
) -> None:
    """A box, which needs either `code` or `outside=True`.

    name     what arrows call it; also its text, unless there is a `label`
    detail   a second, smaller line
    code     the files, folders or "path::Symbol" that it stands for, from the repository's root
    outside  it is not in the repository: a database, a user, a library
    page     the wiki page that it leads to, without ".md"
    group    the group that it lies in
    """
    _run("box", locals())


def arrow(source: str, target: str, *, label: str = "", weight: int = 0, runtime: str = "") -> None:
    """The box `source` calls, imports or inherits from the box `target`.

    label    a word or two beside the arrow
    weight   how many such uses there are; heavier arrows are drawn thicker
    runtime  for a link that only exists at run time, such as a request or a queue: the
             "path:line" where it is made. The arrow is drawn dashed.
    """
    _run("arrow", locals())


def message(
    source: str,
    target: str,
    *,
    calls: str = "",
    entry: str = "",
    model: str = "",
    label: str = "",
    runtime: str = "",
) -> None:
    """The next step of a sequence, from a box to another or to itself. Give at most one of:

    calls    the function, method or type in `target` that `source` calls, also through an interface
    entry    the route, command or job that `source` requests and `target` handles: "GET /orders"
    model    the model that `source` uses

    That is the text on the arrow, unless there is a `label`. `runtime` is as for arrow().
    """
    _run("message", locals())


def entity(
    name: str,
    *,
    label: str = "",
    code: str | list[str] | tuple[str, ...] = (),
    outside: bool = False,
    columns: list[str] | tuple[str, ...] = (),
    omitted: int = 0,
    page: str = "",
    group: str = "",
) -> None:
    """A box for a stored model. Its name or label is the model's or the table's.

    code     the file that defines it, or "path::Symbol"
    columns  each as "name" or "name: type"
    omitted  how many more columns it has

    The rest is as for box().
    """
    _run("entity", locals())


def relation(source: str, target: str, *, field: str = "", many: bool = False) -> None:
    """The entity `source` refers to the entity `target`, which may be itself.

    field    the foreign key or association of `source` that does so
    many     it refers to many of them
    """
    _run("relation", locals())


class Mistake(Exception):
    """What is wrong with one call, and how to mend it."""


class Sketch:
    """The calls of one script so far. trimmrog holds scripts to these same rules."""

    def __init__(self) -> None:
        self.title: str | None = None
        self.groups: list[str] = []
        self.boxes: dict[str, dict[str, Any]] = {}
        self.arrows: list[dict[str, Any]] = []
        self.calls: set[str] = set()

    def add(self, call: str, given: dict[str, Any]) -> None:
        """Take one call with all its arguments, or raise `Mistake`."""
        for key, value in given.items():
            _check_type(key, value)
        calls = self.calls | {call}
        if "message" in calls and calls - {"diagram", "box", "message"}:
            raise Mistake("a sequence has only box() and message(); move the rest to a new script")
        self.calls = calls
        getattr(self, f"_{call}")(given)

    def _diagram(self, given: dict[str, Any]) -> None:
        if self.title is not None:
            raise Mistake("a script has one diagram(); move the second to a script of its own")
        self.title = given["title"]

    def _group(self, given: dict[str, Any]) -> None:
        _check_new("group", given["name"], self.groups)
        _check_room("groups", self.groups, MAX_GROUPS)
        self.groups.append(given["name"])

    def _box(self, given: dict[str, Any]) -> None:
        _check_new("box", given["name"], self.boxes)
        _check_room("boxes", self.boxes, MAX_BOXES)
        # Known from here on, so that one bad box does not make all its arrows mistakes too.
        self.boxes[given["name"]] = given
        if bool(given["code"]) == given["outside"]:
            raise Mistake('a box needs either code="path" or outside=True, and not both')
        for path in code_of(given):
            _check_path("code", path)
        if given["page"]:
            _check_path("page", given["page"])
            if given["page"].lower().endswith(".md"):
                raise Mistake(f"give the page without its ending: page={given['page'][:-3]!r}")
        if given["group"]:
            _check_known("group", given["group"], self.groups)

    def _entity(self, given: dict[str, Any]) -> None:
        self._box(given)
        if len(given["columns"]) > MAX_COLUMNS:
            raise Mistake(f"an entity shows at most {MAX_COLUMNS} columns; count more in omitted=")

    def _arrow(self, given: dict[str, Any]) -> None:
        if given["source"] == given["target"] and given["source"] in self.boxes:
            raise Mistake("an arrow joins two different boxes; remove this one")
        self._join(given)

    def _message(self, given: dict[str, Any]) -> None:
        if sum(bool(given[key]) for key in ("calls", "entry", "model")) > 1:
            raise Mistake("give only one of calls=, entry= and model=; add a message for the other")
        self._join(given)

    def _relation(self, given: dict[str, Any]) -> None:
        for end in (given["source"], given["target"]):
            _check_known("entity", end, [name for name, b in self.boxes.items() if "columns" in b])
        self._join(given)

    def _join(self, given: dict[str, Any]) -> None:
        _check_room("arrows", self.arrows, MAX_ARROWS)
        _check_known("box", given["source"], self.boxes)
        _check_known("box", given["target"], self.boxes)
        if given.get("runtime"):
            if not re.fullmatch(r".+:[1-9][0-9]*(-[1-9][0-9]*)?", given["runtime"]):
                raise Mistake('runtime must cite a line, as in runtime="src/app.py:42"')
            _check_path("runtime", given["runtime"])
        self.arrows.append(given)

    def summary(self) -> str:
        lines = [f"{self.title} (boxes: {len(self.boxes)}, arrows: {len(self.arrows)})"]
        for name, given in self.boxes.items():
            lines.append(f"  {name}: {', '.join(code_of(given)) or 'outside'}")
            lines += [f"    -> {a['target']}" for a in self.arrows if a["source"] == name]
        return "\n".join("".join(c if c.isprintable() else "?" for c in line) for line in lines)


def code_of(given: dict[str, Any]) -> tuple[str, ...]:
    """The `code` argument of a box, which may be one path or several."""
    code = given["code"]
    return (code,) if code and isinstance(code, str) else tuple(code)


def _check_type(key: str, value: object) -> None:
    if key in ("weight", "omitted"):
        if type(value) is not int or not 0 <= value <= MAX_COUNT:
            raise Mistake(f"{key} must be a whole number from 0 to {MAX_COUNT:,}")
    elif key in ("outside", "many"):
        if not isinstance(value, bool):
            raise Mistake(f"{key} must be True or False")
    elif key == "columns":
        if not isinstance(value, list | tuple) or not all(isinstance(v, str) for v in value):
            raise Mistake('columns must be a list of texts, as in columns=["id: int", "name"]')
    elif key == "code" and not isinstance(value, str):
        if not isinstance(value, list | tuple) or not all(isinstance(v, str) for v in value):
            raise Mistake("code must be a path in quotes, or a list of them")
    elif not isinstance(value, str):
        raise Mistake(f"{key} must be text in quotes")


def _check_new(kind: str, name: str, known: Collection[str]) -> None:
    if not name:
        raise Mistake(f"a {kind} needs a name")
    if name in known:
        raise Mistake(f"there is already a {kind} named {name!r}; give this one another name")


def _check_room(kind: str, known: Collection[object], limit: int) -> None:
    if len(known) >= limit:
        raise Mistake(f"a diagram holds at most {limit} {kind}; split it into several scripts")


def _check_known(kind: str, name: str, known: Collection[str]) -> None:
    if name not in known:
        close = difflib.get_close_matches(name[:200], list(known), n=1)
        fix = f"did you mean {close[0]!r}?" if close else f"declare it above with {kind}()"
        raise Mistake(f"no {kind} is named {name!r}; {fix}")


def _check_path(key: str, path: str) -> None:
    if not path or path.startswith("/") or ".." in path.split("/"):
        raise Mistake(f"{key} must be a relative path without '..', not {path!r}")


NO_TITLE = 'begin with diagram("Title")'
_sketch = Sketch()


def _run(call: str, given: dict[str, Any]) -> None:
    try:
        _sketch.add(call, given)
        if _sketch.title is None:
            raise Mistake(NO_TITLE)
    except Mistake as mistake:
        atexit.unregister(_report)
        script = sys._getframe(2)
        sys.exit(f"{script.f_code.co_filename}:{script.f_lineno}: {mistake}")
    if call == "diagram":
        atexit.register(_report)


def _report() -> None:
    if not hasattr(sys, "last_value"):  # which Python sets when a script ends in a traceback
        encoding = sys.stdout.encoding
        print(_sketch.summary().encode(encoding, "backslashreplace").decode(encoding))
