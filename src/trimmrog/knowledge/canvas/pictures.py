"""Keeping the canvas's exports in step with its scripts, whoever wrote those."""

from __future__ import annotations

from collections.abc import Mapping
from pathlib import PurePosixPath
from typing import NamedTuple

from trimmrog.errors import TrimmrogError
from trimmrog.knowledge.canvas import script
from trimmrog.knowledge.canvas.diagram import Diagram
from trimmrog.knowledge.folder.generated_files import GeneratedFiles, digest
from trimmrog.system.files import read_regular

EXPORTS = ("excalidraw", "svg", "png")
_SCRIPTS = "canvas/scripts"


class Canvas(NamedTuple):
    drawn: list[str]
    """The diagrams that have their exports, though old ones if there was a problem."""
    problems: list[str]


def export_path(name: str, kind: str) -> str:
    return f"canvas/{name}.{kind}"


def diagram_name(script_path: str) -> str:
    return PurePosixPath(script_path).stem.removeprefix("diag_").replace("_", "-")


def draw_script(text: bytes, path: str) -> dict[str, bytes]:
    """One script's exports, by kind."""
    return _exports([script.read_script(text, path)])[0]


def _exports(diagrams: list[Diagram]) -> list[dict[str, bytes]]:
    from trimmrog.knowledge.canvas.draw import draw

    return [pictures._asdict() for pictures in draw(diagrams)]


def add_canvas(files: GeneratedFiles, generated: Mapping[str, Diagram]) -> Canvas:
    """Add the scripts and their exports to a cycle's files, drawing only what changed."""
    files.add(f"{_SCRIPTS}/diagram_lib.py", script.library_text().encode())
    scripts: dict[str, tuple[str, bytes]] = {}
    for name, diagram in generated.items():
        path = f"{_SCRIPTS}/diag_{name.replace('-', '_')}.py"
        scripts[name] = path, script.write_script(diagram).encode()
        files.add(*scripts[name])
    for file in sorted((files.folder / _SCRIPTS).glob("diag_?*.py")):
        path = f"{_SCRIPTS}/{file.name}"
        if files.is_edited(path) and file.is_file() and not file.is_symlink():
            scripts[diagram_name(path)] = path, read_regular(file) or b""

    problems = []
    wanted: dict[str, Diagram] = {}
    for name, (path, text) in scripts.items():
        exports = [export_path(name, kind) for kind in EXPORTS]
        for export in exports:
            files.carry_over(export)
        if not all(files.is_current(export, digest(text)) for export in exports):
            try:
                wanted[name] = script.read_script(text, path)
            except TrimmrogError as error:
                problems.append(str(error))
    try:
        for name, made in zip(wanted, _exports([*wanted.values()]) if wanted else (), strict=True):
            for kind, data in made.items():
                files.add(export_path(name, kind), data, digest(scripts[name][1]))
    except TrimmrogError as error:
        problems.append(f"The pictures were not drawn: {error}")
        wanted = {}
    drawn = [n for n in scripts if n in wanted or (files.folder / export_path(n, "png")).exists()]
    return Canvas(drawn, problems)
