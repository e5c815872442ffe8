"""Reading a wiki page."""

import pytest

from trimmrog.knowledge.markdown.links import Target, resolve
from trimmrog.knowledge.markdown.pages import read_page

PAGE = """---
title: "A: b"
---
## The `Run` loop, again!

> `Run` (`a.go:1` (⚠ stale)) and `Stop`
> in pkg/\\_\\_init\\_\\_.py:2-4, _b.py:5_, `my dir/c.py:6`, then [x](../b/).

| a | b |
|---|---|
| `Cell` | conf/site.tmpl:7 |

`pytest d.py:8` ghcr.io/a/b.img:9 12:30 http://h/e.py:1 [f](f.py:1) 127.0.0.1:80

    g.py:1
"""


@pytest.mark.parametrize(
    "saved", [PAGE, "\ufeff" + PAGE, *(PAGE.replace("\n", end) for end in ("\r\n", "\r"))]
)
def test_a_page_is_read_alike_however_it_was_saved(saved):
    page = read_page("a", saved.encode(), {"my dir/c.py"})
    assert (page.title, page.problems) == ("A: b", ())
    assert [(c.line, c.symbol, c.place, c.stale) for c in page.citations] == [
        (6, "Run", "a.go:1", True),
        (7, "Stop", "pkg/__init__.py:2-4", False),
        (7, "", "b.py:5", False),
        (7, "", "my dir/c.py:6", False),
        (11, "", "conf/site.tmpl:7", False),
    ]
    assert page.text[page.citations[0].start : page.citations[0].end] == "a.go:1"
    assert page.anchors == {"_top", "the-run-loop-again"}
    assert page.links[0] == ("../b/", 7, False)


@pytest.mark.parametrize(
    ("origin", "link", "target"),
    [
        ("a", "../b/#c", Target("page", "b", "c")),
        ("a", "../", Target("page", "index")),
        ("index", "b", Target("page", "b")),
        ("a", "./b", Target("page", "b", proper="../b/")),
        ("a", "b.md", Target("page", "b", proper="../b/")),
        ("a", "../deep/my-page/", Target("page", "deep/My Page")),
        ("deep/My Page", "../b.md", Target("page", "b", proper="../../b/")),
        ("a", "../canvas/x.svg", Target("file", "canvas/x.svg")),
        ("a", "../../../secret.txt", Target("dead")),
        ("a", "../.git/config.txt", Target("dead")),
        ("a", "../none/", Target("dead")),
        ("a", "mailto:a@example.com", Target("outside")),
    ],
)
def test_links_resolve(origin, link, target):
    assert resolve(origin, link, ["index", "a", "b", "deep/My Page"]) == target
