"""Sequence and entity diagrams, from script to picture."""

import json
from itertools import combinations
from xml.etree import ElementTree

import pytest

from trimmrog.knowledge.canvas.draw import draw
from trimmrog.knowledge.canvas.layout import lay_out
from trimmrog.knowledge.canvas.script import ScriptError, read_script, write_script

START = 'from diagram_lib import *\ndiagram("T")\n'
SEQUENCE = f"""{START}box("User", outside=True)
box("api", code="api.py")
box("store", code="store.py")
message("User", "api", entry="GET /<b>")
message("api", "api", calls="check")
message("api", "store", calls="a_function_with_a_name_that_is_too_long_for_one_line")
message("store", "User", label="mail", runtime="store.py:3")
message("store", "store")
"""
ENTITIES = f"""{START}entity("User", code="m.py", columns=["id: <int>"], omitted=2)
entity("Order", code="m.py")
relation("User", "Order", field="orders", many=True)
relation("User", "User", field="boss")
"""


def read(text):
    return read_script(text.encode(), "diag_t.py")


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        (SEQUENCE, {"GET /<b>", "check", "mail"}),
        (ENTITIES, {"id: <int>", "… 2 more", "orders (many)", "boss"}),
    ],
)
def test_every_format_holds_the_words_and_bound_arrows(text, shown):
    diagram = read(text)
    assert read(write_script(diagram)) == diagram
    (pictures,) = draw([diagram])
    assert pictures.png.startswith(b"\x89PNG")
    assert shown <= {e.text for e in ElementTree.fromstring(pictures.svg).findall(".//{*}text")}
    elements = json.loads(pictures.excalidraw)["elements"]
    assert len({e["id"] for e in elements}) == len(elements)
    assert shown <= {line for e in elements for line in e.get("text", "").splitlines()}
    bound = {(e["id"], b["id"]) for e in elements for b in e["boundElements"]}
    arrows = [e for e in elements if e["type"] == "arrow"]
    assert len(arrows) == len(diagram.arrows)
    for end in ("startBinding", "endBinding"):
        assert {(e[end]["elementId"], e["id"]) for e in arrows} <= bound


def test_messages_run_down_between_their_lanes_and_no_label_crosses_a_lane():
    (scene,) = lay_out([read(SEQUENCE)])
    lanes = {placed.box.name: placed.rect.centre.real for placed in scene.boxes}
    for placed in scene.arrows:
        ends = lanes[placed.arrow.source], lanes[placed.arrow.target]
        assert (placed.curve[0].real, placed.tip.real) == pytest.approx(ends)
        label = placed.label.around(placed.label_centre)
        assert not any(label.x < x < label.x + label.width for x in lanes.values())
    for above, below in combinations(scene.arrows, 2):
        assert above.tip.imag < below.label.around(below.label_centre).y


@pytest.mark.parametrize(
    ("text", "problem"),
    [
        (SEQUENCE + 'arrow("api", "store")', "a sequence has only"),
        (SEQUENCE + 'message("api", "store", calls="a", model="B")', "only one of"),
        (SEQUENCE + 'message("api", "stor")', "did you mean 'store'"),
        (ENTITIES + 'box("b", code="b")\nrelation("User", "b")', "no entity is named 'b'"),
        (ENTITIES + 'entity("b", code="b", columns="id")', "columns must be a list"),
        (ENTITIES + 'relation("User", "Order", many=1)', "many must be True or False"),
    ],
)
def test_a_mistake_names_its_fix(text, problem):
    with pytest.raises(ScriptError, match=problem) as caught:
        read(text)
    assert len(caught.value.problems) == 1
