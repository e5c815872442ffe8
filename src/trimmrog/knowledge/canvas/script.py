"""A diagram as the text of a `diag_*.py` script, and back.

Agents write these scripts, so they are parsed and never run.
"""

import ast
import inspect
import json
import warnings
from collections.abc import Iterable, Iterator, Sequence
from importlib import resources
from typing import Any

from trimmrog.errors import TrimmrogError
from trimmrog.knowledge.canvas import diagram_lib
from trimmrog.knowledge.canvas.diagram import Arrow, Box, Diagram, Entity, Group, Message, Relation
from trimmrog.knowledge.canvas.diagram_lib import Mistake, Sketch

MAX_SCRIPT_BYTES = 512 * 1024
MAX_PROBLEMS_SHOWN = 20
LINE_COLUMNS = 100

_SIGNATURES = {name: inspect.signature(getattr(diagram_lib, name)) for name in diagram_lib.__all__}
_RECORDS: dict[str, type] = {
    "diagram": Diagram,
    "group": Group,
    "box": Box,
    "entity": Entity,
    "arrow": Arrow,
    "relation": Relation,
    "message": Message,
}
_CALLS = {record: call for call, record in _RECORDS.items()}


def _import(calls: Iterable[str] = ()) -> str:
    names = sorted({"arrow", "box", "diagram", "group", *calls})
    return f"from diagram_lib import {', '.join(names)}"


class ScriptError(TrimmrogError):
    """Everything that is wrong with a script, as `problems` of (line, message)."""

    def __init__(self, name: str, problems: Sequence[tuple[int, str]]) -> None:
        self.problems = tuple(problems)
        lines = [f"{name}:{line}: {message}" for line, message in problems[:MAX_PROBLEMS_SHOWN]]
        if len(problems) > len(lines):
            lines.append(f"and {len(problems) - len(lines)} more")
        super().__init__("\n".join(lines))


def library_text() -> str:
    """The `diagram_lib.py` that goes beside the scripts."""
    return resources.files(__package__).joinpath("diagram_lib.py").read_text(encoding="utf-8")


def validate(diagram: Diagram) -> None:
    """Hold a diagram that was built in code to the rules for scripts."""
    sketch = Sketch()
    try:
        for call, given in _calls(diagram):
            sketch.add(call, given)
    except Mistake as mistake:
        raise TrimmrogError(f"diagram {diagram.title!r}: {mistake}") from None


def write_script(diagram: Diagram) -> str:
    """The script that `read_script` turns back into this diagram."""
    validate(diagram)
    imports = _import(call for call, _ in _calls(diagram))
    lines = ["# The calls are explained in diagram_lib.py, beside this file.", imports]
    previous = ""
    for call, given in _calls(diagram):
        if call != previous:
            lines.append("")
        lines.append(_format_call(call, given))
        previous = call
    return "\n".join(lines) + "\n"


def _calls(diagram: Diagram) -> Iterator[tuple[str, dict[str, Any]]]:
    for record in (diagram, *diagram.groups, *diagram.boxes, *diagram.arrows):
        call = _CALLS[type(record)]
        yield call, {key: getattr(record, key) for key in _SIGNATURES[call].parameters}


def _format_call(call: str, given: dict[str, Any]) -> str:
    def arguments(tall: bool) -> Iterator[str]:
        for key, parameter in _SIGNATURES[call].parameters.items():
            if parameter.default is parameter.empty:
                yield _literal(given[key], tall)
            elif value := given[key]:
                is_one_path = key == "code" and len(value) == 1
                yield f"{key}={_literal(value[0] if is_one_path else value, tall)}"

    line = f"{call}({', '.join(arguments(tall=False))})"
    if len(line) <= LINE_COLUMNS:
        return line
    return f"{call}(\n" + "".join(f"    {text},\n" for text in arguments(tall=True)) + ")"


def _literal(value: object, tall: bool) -> str:
    if isinstance(value, tuple):
        items = [_literal(item, tall) for item in value]
        if tall:
            return "[\n" + "".join(f"        {item},\n" for item in items) + "    ]"
        return f"[{', '.join(items)}]"
    if isinstance(value, str) and value.isprintable():
        return json.dumps(value, ensure_ascii=False)  # as repr, but in double quotes
    return repr(value)


def read_script(data: bytes, name: str) -> Diagram:
    """The diagram in a script. Raises `ScriptError`, which calls the script `name`."""
    sketch = Sketch()
    imported: set[str] = set()
    problems: list[tuple[int, str]] = []
    calls: list[tuple[str, dict[str, Any]]] = []
    for statement in _parse(data, name).body:
        try:
            match statement:
                case ast.Expr(ast.Constant(str())):
                    pass
                case ast.ImportFrom("diagram_lib", names, 0):
                    imported |= _imported(names)
                case ast.Expr(ast.Call(ast.Name(call)) as node) if call in _SIGNATURES:
                    if call not in imported:
                        problems.append((node.lineno, f"put `{_import([call])}` at the top"))
                        imported.update(_SIGNATURES)
                    if not calls and not problems and call != "diagram":
                        problems.append((node.lineno, diagram_lib.NO_TITLE))
                    given = _arguments(call, node)
                    sketch.add(call, given)
                    calls.append((call, {**given, "line": node.lineno}))
                case _:
                    raise Mistake(
                        f"a script holds only `{_import(_SIGNATURES)}` and calls of those;"
                        " remove this"
                    )
        except Mistake as mistake:
            problems.append((statement.lineno, str(mistake)))
    if problems or not calls:
        raise ScriptError(name, problems or [(1, diagram_lib.NO_TITLE)])
    records = [_record(call, given) for call, given in calls[1:]]
    return Diagram(
        **calls[0][1],
        groups=tuple(each for each in records if isinstance(each, Group)),
        boxes=tuple(each for each in records if isinstance(each, Box)),
        arrows=tuple(each for each in records if isinstance(each, Arrow)),
    )


def _record(call: str, given: dict[str, Any]) -> object:
    if "code" in given:
        given["code"] = diagram_lib.code_of(given)
    return _RECORDS[call](**{k: tuple(v) if isinstance(v, list) else v for k, v in given.items()})


def syntax_tree(data: bytes) -> ast.Module:
    with warnings.catch_warnings(action="ignore"):  # Such as on "\d" in a label.
        return ast.parse(data)


def _parse(data: bytes, name: str) -> ast.Module:
    if len(data) > MAX_SCRIPT_BYTES:
        problem = f"a script may have {MAX_SCRIPT_BYTES // 1024} KiB; name folders, not every file"
        raise ScriptError(name, [(1, problem)])
    try:
        return syntax_tree(data)
    except (SyntaxError, ValueError) as error:
        line = getattr(error, "lineno", None) or 1
        reason = getattr(error, "msg", error)
        problem = f"{reason}; a script must be valid Python, saved as UTF-8"
    except (RecursionError, MemoryError):
        line, problem = 1, "an expression is nested too deeply; use plain text and lists"
    raise ScriptError(name, [(line, problem)])


def _imported(names: list[ast.alias]) -> set[str]:
    if names[0].name == "*":
        return set(_SIGNATURES)
    if any(alias.asname or alias.name not in _SIGNATURES for alias in names):
        raise Mistake(f"write the import as `{_import(_SIGNATURES)}`")
    return {alias.name for alias in names}


def _arguments(call: str, node: ast.Call) -> dict[str, Any]:
    try:
        positional = [ast.literal_eval(argument) for argument in node.args]
        named = {word.arg or "**": ast.literal_eval(word.value) for word in node.keywords}
    except (ValueError, TypeError, RecursionError):
        raise Mistake("write each argument out, as text, a number, True or a list") from None
    if len(named) < len(node.keywords):
        raise Mistake("an argument is given twice; remove one")
    signature = _SIGNATURES[call]
    try:
        bound = signature.bind(*positional, **named)
    except TypeError as error:
        usage = ", ".join(
            key if parameter.default is parameter.empty else f"{key}="
            for key, parameter in signature.parameters.items()
        )
        raise Mistake(f"{error}; the call is {call}({usage})") from None
    bound.apply_defaults()
    return dict(bound.arguments)
