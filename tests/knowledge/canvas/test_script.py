import subprocess
import sys

import pytest

from trimmrog.knowledge.canvas.diagram import Arrow, Box, Diagram, Group
from trimmrog.knowledge.canvas.diagram_lib import MAX_ARROWS, MAX_BOXES
from trimmrog.knowledge.canvas.script import (
    MAX_SCRIPT_BYTES,
    ScriptError,
    library_text,
    read_script,
    write_script,
)

SCRIPT = """\
# The calls are explained in diagram_lib.py, beside this file.
from diagram_lib import arrow, box, diagram, group

diagram("Café", omitted=2)

group("Server")

box("api", detail="3 files", code=["a.py", "b.py::Cart"], page="api", group="Server")
box("db", label="Postgres", outside=True)

arrow("api", "db", label="SQL", weight=3, runtime="a.py:4")
"""
DIAGRAM = Diagram(
    "Café",
    boxes=(
        Box("api", detail="3 files", code=("a.py", "b.py::Cart"), page="api", group="Server"),
        Box("db", label="Postgres", outside=True),
    ),
    arrows=(Arrow("api", "db", "SQL", 3, "a.py:4"),),
    groups=(Group("Server"),),
    omitted=2,
)


def problems(text):
    with pytest.raises(ScriptError) as caught:
        read_script(text.encode(), "diag_x.py")
    return caught.value.problems


def run_by_hand(folder, text):
    (folder / "diagram_lib.py").write_text(library_text(), encoding="utf-8")
    (folder / "diag_x.py").write_text(text, encoding="utf-8")
    command = [sys.executable, "-S", "-X", "utf8", "diag_x.py"]  # -S: trimmrog is out of reach
    return subprocess.run(command, cwd=folder, capture_output=True, encoding="utf-8")


def test_a_diagram_is_written_as_a_short_script():
    assert write_script(DIAGRAM) == SCRIPT


@pytest.mark.parametrize("start, newline", [("", "\n"), ("\ufeff", "\r\n")])
def test_a_script_is_read_with_its_lines(start, newline):
    read = read_script((start + SCRIPT.replace("\n", newline)).encode(), "diag_x.py")
    assert read == DIAGRAM
    assert [e.line for e in (read, *read.groups, *read.boxes, *read.arrows)] == [4, 6, 8, 9, 11]


@pytest.mark.parametrize("odd", ['")\nimport os #', "a\\b'", "\0\x1b\u2028", "\udcff", "語" * 200])
def test_any_text_survives_the_trip(odd):
    diagram = Diagram(odd, (Box(odd, code=(odd, "b"), group=odd),), groups=(Group(odd),))
    assert read_script(write_script(diagram).encode(), "diag_x.py") == diagram


@pytest.mark.parametrize(
    "line, message",
    [
        ("import os", "holds only"),
        ("for n in 'ab': box(n, outside=True)", "holds only"),
        ("from diagram_lib import box as b", "write the import as"),
        ('box("a" + "b", outside=True)', "write each argument out"),
        ('box("c", **{"outside": True})', "the call is box(name, label="),
        ('box("c", outside=True, x=10)', "'x'"),
        ('box("c", code="a", code="b")', "twice"),
        ('box("c")', "either code"),
        ('box("c", code="c", outside=True)', "either code"),
        ('box("c", code=[1])', "a list of them"),
        ('box("c", code="../c")', "relative path"),
        ('box("c", code="c", page="c.MD")', "page='c'"),
        ('box("c", code="c", group="server")', "did you mean 'Server'?"),
        ('box("api", code="c")', "already a box"),
        ('arrow("api", "cache")', "declare it above with box()"),
        ('arrow("api", "api")', "two different boxes"),
        ('arrow("api", "db", weight=-1)', "whole number"),
        ('arrow("api", "db", runtime="a.py")', "cite a line"),
        ('diagram("Again")', "one diagram()"),
        ('box("c"', "valid Python"),
    ],
)
def test_a_mistake_is_named_with_its_line(line, message):
    [(number, said)] = problems(f"{SCRIPT}{line}\n")
    assert number == 12
    assert message in said


def test_all_mistakes_are_reported_and_none_causes_another():
    text = SCRIPT.replace(", outside=True", "") + "x = 1\n"
    assert [line for line, _ in problems(text)] == [9, 12]


def test_a_script_needs_its_import_and_its_title():
    assert "from diagram_lib import" in problems('diagram("A")')[0][1]
    assert problems("") == ((1, 'begin with diagram("Title")'),)
    assert problems('from diagram_lib import *\ngroup("A")') == (
        (2, 'begin with diagram("Title")'),
    )


def test_reading_runs_nothing(tmp_path):
    problems(f"{SCRIPT}box(open({str(tmp_path / 'ran')!r}, 'w').name, outside=True)")
    assert not (tmp_path / "ran").exists()


def test_limits():
    boxes = "".join(f'box("{n}", outside=True)\n' for n in range(MAX_BOXES - 1))
    assert f"at most {MAX_BOXES} boxes" in problems(SCRIPT + boxes)[0][1]
    arrows = 'arrow("api", "db")\n' * MAX_ARROWS
    assert f"at most {MAX_ARROWS} arrows" in problems(SCRIPT + arrows)[0][1]
    assert "512 KiB" in problems(SCRIPT + "#" * MAX_SCRIPT_BYTES)[0][1]
    assert problems(f"{SCRIPT}box({'-' * 100_000}1)")


def test_plain_python_sums_a_script_up(tmp_path):
    result = run_by_hand(tmp_path, SCRIPT)
    assert (result.returncode, result.stdout.splitlines()) == (
        0,
        ["Café (boxes: 2, arrows: 1)", "  api: a.py, b.py::Cart", "    -> db", "  db: outside"],
    )


@pytest.mark.parametrize(
    "line, message",
    [('arrow("api", "dbs")', "diag_x.py:12: no box is named 'dbs'"), ("box()", "TypeError")],
)
def test_plain_python_names_a_mistake(tmp_path, line, message):
    result = run_by_hand(tmp_path, SCRIPT + line)
    assert (result.returncode, result.stdout) == (1, "")
    assert message in result.stderr
