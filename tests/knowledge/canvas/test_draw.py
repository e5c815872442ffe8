import json
import random
import sys
from itertools import combinations, permutations
from xml.etree import ElementTree

import pytest

from trimmrog.errors import TrimmrogError
from trimmrog.knowledge.canvas import graphviz, text
from trimmrog.knowledge.canvas.diagram import Arrow, Box, Diagram, Group
from trimmrog.knowledge.canvas.draw import draw
from trimmrog.knowledge.canvas.layout import lay_out
from trimmrog.knowledge.canvas.scene import trace
from trimmrog.knowledge.canvas.thinning import thin

SHOP = Diagram(
    "Shop",
    boxes=(
        Box("api", detail="3 files", code=("api",), page="the api", group="Server"),
        Box("orders", code=("orders.py",), group="Server"),
        Box("db", label="Postgres", outside=True),
    ),
    arrows=(
        Arrow("api", "orders", weight=9),
        Arrow("orders", "api", weight=1),
        Arrow("orders", "db", label="SQL", runtime="orders.py:4"),
    ),
    groups=(Group("Server"), Group("Unused")),
    omitted=4,
)


@pytest.fixture(scope="module")
def shop():
    return draw([SHOP])[0]


def find(svg, tag):
    return ElementTree.fromstring(svg).findall(f".//{{*}}{tag}")


def one_box(label):
    return Diagram("T", (Box("a", label, code=("a",)),))


def test_the_svg_shows_text_links_and_what_is_left_out(shop):
    words = [element.text for element in find(shop.svg, "text")]
    assert {"Shop", "Server", "api", "3 files", "orders", "Postgres", "SQL"} <= set(words)
    assert "Left out for clarity: 4 of 7 arrows." in " ".join(words)
    assert [a.get("href") for a in find(shop.svg, "a")] == ["../wiki/the%20api.md"]
    assert ["stroke-dasharray" in p.attrib for p in find(shop.svg, "path")] == [False, False, True]


def test_excalidraw_references_go_both_ways(shop):
    elements = {e["id"]: e for e in json.loads(shop.excalidraw)["elements"]}
    labels = {e["containerId"]: e["text"] for e in elements.values() if "containerId" in e}
    pointing, arrows = set(), []
    for e in elements.values():
        if "containerId" in e:
            pointing.add((e["containerId"], e["id"]))
        if e["type"] == "arrow":
            ends = [e[end]["elementId"] for end in ("startBinding", "endBinding")]
            pointing |= {(end, e["id"]) for end in ends}
            arrows.append((*map(labels.get, ends), labels.get(e["id"]), e["strokeStyle"]))
            assert e["points"][0] == [0, 0]
    assert pointing == {(e["id"], b["id"]) for e in elements.values() for b in e["boundElements"]}
    assert arrows == [
        ("api\n3 files", "orders", None, "solid"),
        ("orders", "api\n3 files", None, "solid"),
        ("orders", "Postgres", "SQL", "dashed"),
    ]


def test_the_same_diagram_gives_the_same_bytes_in_any_company(shop, capfd):
    assert draw([Diagram("Empty"), SHOP])[1] == shop
    assert capfd.readouterr() == ("", "")


def test_labels_stay_text():
    odd = '<a>&"]]>\x00\udcff'
    boxes = (
        Box(odd, detail=odd, code=(odd,), page="javascript:x", group=odd),
        Box("b", code=("b",)),
    )
    [picture] = draw([Diagram(odd, boxes, (Arrow(odd, "b", odd),), (Group(odd),))], link="{page}")
    shown = r'<a>&"]]>\x00\udcff'
    assert [element.text for element in find(picture.svg, "text")].count(shown) == 5
    assert [a.get("href") for a in find(picture.svg, "a")] == ["javascript%3Ax"]
    assert shown in [e.get("text") for e in json.loads(picture.excalidraw)["elements"]]


def test_the_png_has_its_text_and_owns_up_to_missing_characters():
    ab, ba, foreign = draw([one_box("ab"), one_box("ba"), one_box("日本")])
    assert ab.png.startswith(b"\x89PNG")
    assert ab.png != ba.png
    assert "日本" in foreign.svg.decode()
    assert text.mark_missing("é日Ж") == "é□Ж"
    height = slice(20, 24)
    assert foreign.png[height] > ab.png[height]  # by the line that explains the mark


def test_text_is_measured_and_wrapped():
    assert text.width("Wi", 2048) == 1933 + 455  # the font's own units
    assert text.wrap("src/query/infiniteObserver", 16, 125, 3) == ("src/query/", "infiniteObserver")
    assert text.wrap("ExactArgs, MinimumNArgs", 16, 160, 3) == ("ExactArgs,", "MinimumNArgs")
    assert text.wrap("MinimumNArgs", 16, 80, 3) == ("Minimum", "NArgs")
    assert text.wrap("W" * 999, 16, 50, 2) == ("WWW", "WW…")


def random_diagram(seed):
    rng = random.Random(seed)
    groups = [f"Group number {n}" for n in range(rng.choice([0, 3]))]
    boxes = tuple(
        Box(f"{n}{'x' * rng.randint(0, 30)}", code=("a",), group=rng.choice(["", *groups]))
        for n in range(rng.choice([1, 5, 12, 25]))
    )
    pairs = [pair for pair in permutations(boxes, 2) if rng.random() < 0.2]
    arrows, omitted = thin(Arrow(a.name, b.name, weight=rng.randint(1, 30)) for a, b in pairs)
    return Diagram("Random", boxes, arrows, tuple(map(Group, groups)), omitted)


def test_nothing_overlaps_and_arrows_run_the_right_way():
    for scene in lay_out([random_diagram(seed) for seed in range(12)]):
        rects = {placed.box.name: placed.rect for placed in scene.boxes}
        titles = [group.title.rect for group in scene.groups]
        for a, b in combinations([*rects.values(), *titles, scene.title.rect], 2):
            apart = a.centre - b.centre
            assert (
                abs(apart.real) * 2 >= a.width + b.width
                or abs(apart.imag) * 2 >= a.height + b.height
            )
        for placed in scene.boxes:
            assert placed.label.width < placed.rect.width
            inside = [g.name for g in scene.groups if g.rect.holds(placed.rect.centre)]
            assert inside == ([placed.box.group] if placed.box.group else [])
        for placed in scene.arrows:
            line = trace(placed)
            assert rects[placed.arrow.source].holds(line[0], 3)
            assert rects[placed.arrow.target].holds(line[-1], 3)
            assert all(0 < p.real < scene.width and 0 < p.imag < scene.height for p in line)
            assert not any(title.holds(p) for title in titles for p in line)
            assert not any(rect.holds(p, -6) for rect in rects.values() for p in line)


def test_a_bad_diagram_is_refused():
    with pytest.raises(TrimmrogError, match="no box is named 'a'"):
        draw([Diagram("T", arrows=(Arrow("a", "b"),))])


def test_missing_pygraphviz_names_the_command_that_installs_it(monkeypatch):
    monkeypatch.setitem(sys.modules, "pygraphviz", None)
    with pytest.raises(TrimmrogError, match="pip install"):
        draw([SHOP])


@pytest.mark.parametrize(
    "body, message",
    [
        ("import os; os.kill(os.getpid(), 9)", "crashed"),
        ("raise ImportError('no libcgraph')", "no libcgraph.*pip install"),
        ("import time; time.sleep(60)", "no layout in"),
    ],
)
def test_a_failing_graphviz_is_an_error_and_no_more(tmp_path, monkeypatch, body, message):
    (tmp_path / "pygraphviz.py").write_text(body)
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    if "sleep" in body:
        monkeypatch.setattr(graphviz, "SECONDS_PER_GRAPH", 0.02)
    with pytest.raises(TrimmrogError, match=message):
        draw([SHOP])


def test_no_code_is_imported_from_the_working_folder(tmp_path, monkeypatch, shop):
    (tmp_path / "pygraphviz.py").write_text("raise SystemExit(1)")
    monkeypatch.chdir(tmp_path)
    assert draw([SHOP]) == [shop]
