"""What is kept of a doc comment."""

import pytest

from trimmrog.graph.facts.builder import first_paragraph


@pytest.mark.parametrize(
    ("text", "kept"),
    [
        ("\nTagged JSON\n~~~~~~~~~~~\n\nA compact\nform.\n\nMore.", "A compact form."),
        ("  =====\r\n  Title\r\n  =====\r\n\r\n  Prose.", "Prose."),
        ("Title\n-----", "Title"),
        ("Title\n=====\n\nUsage\n-----\nrun()", "Title"),
        ("Keeps a --- b\nand ~~~ too.", "Keeps a --- b and ~~~ too."),
        ("", ""),
    ],
)
def test_the_lines_around_a_title_are_left_out(text, kept):
    assert first_paragraph(text) == kept
