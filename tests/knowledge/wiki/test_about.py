"""Quoting a project's own words, and keeping them text."""

import pytest

from trimmrog.knowledge.markdown import writing as md
from trimmrog.knowledge.wiki.about import read_metadata, readme
from trimmrog.knowledge.wiki.project_files import ProjectFiles
from trimmrog.repo.sources import WorkTree

SENTENCE = "Shop is a tiny store for the web."
OPENINGS = [
    ("README.md", "# Shop\n[![a b c d](x.svg)](y)\n\nShop is a *tiny* store\nfor the [web](z).", 4),
    ("readme.MD", f"<h1>The shop of all shops</h1>\n<!-- a b\n\nno no no no -->\n{SENTENCE}", 5),
    ("README.md", f'<p align="center"><img src="x"></p>\n\n<p>{SENTENCE}</p>\n', 3),
    ("README.md", f"```\nrun it like this\n\nor else like this\n```\n\n> {SENTENCE}\n", 7),
    ("README.rst", f"====\nShop\n====\n\n.. image:: a b\n   :alt: one two three\n\n{SENTENCE}", 8),
]


@pytest.mark.parametrize(("name", "text", "line"), OPENINGS)
@pytest.mark.parametrize(("mark", "newline"), [("", "\n"), ("\ufeff", "\r\n"), ("", "\r")])
def test_the_first_prose_of_a_readme(repo, name, text, line, mark, newline):
    repo.write({name: (mark + text.replace("\n", newline)).encode()})
    assert readme(ProjectFiles(WorkTree(repo.root)), "")[:3] == (SENTENCE, name, line)


def test_commands_and_description_with_their_lines(repo):
    toml = '[project]\nname = "shop"\ndescription = "Sells"\n[project.scripts]\nshop = "a:b"\n'
    repo.write({"pyproject.toml": toml})
    about = read_metadata(WorkTree(repo.root))
    assert about.description[:3] == ("Sells", "pyproject.toml", 3)
    assert about.commands == (("shop", "a:b", "pyproject.toml", 5),)


@pytest.mark.parametrize("text", ["[project", "project = 3", "[project]\ndescription = 3"])
def test_useless_metadata_is_passed_over(repo, text):
    repo.write({"pyproject.toml": text, "package.json": '{"name": "shop",\n"bin": "cli.js"}'})
    assert read_metadata(WorkTree(repo.root)).commands == (("shop", "cli.js", "package.json", 2),)


@pytest.mark.parametrize(
    ("text", "escaped"),
    [
        ("List<T> &amp; a & b", r"List\<T\> \&amp; a & b"),
        ("![x](y) `z`", r"!\[x\](y) \`z\`"),
        ("# one\n\n:::note", r"\# one \:\:\:note"),
        ("prefix 'Error:' and", "prefix 'Error:' and"),
        ("1. snake_case __bold__", r"1\. snake_case \_\_bold\_\_"),
        ("\x1b[0m\udcff", "\ufffd\\[0m\ufffd"),
    ],
)
def test_text_stays_text(text, escaped):
    assert md.escape(text) == escaped


def test_names_stay_inside_their_span_cell_and_title():
    assert md.table(["A"], [[md.code("a`|b")]]).endswith(r"| `` a`\|b `` |")
    assert md.page('a: "b"\n---') == '---\ntitle: "a: \\"b\\"\ufffd---"\n---\n'


def test_damaged_metadata_is_named(repo):
    repo.write({"package.json": '{"name": "shop",}'})
    [problem] = read_metadata(WorkTree(repo.root)).problems
    assert problem.startswith("package.json does not parse")


@pytest.mark.parametrize(
    "text",
    ["module shop", '\ufeff// Ours\r\nmodule "a.org/b/shop/v2" // x\r\n', "module a.in/shop.v3\n"],
)
def test_a_go_module_is_called_by_its_last_name(repo, text):
    repo.write({"go.mod": text.encode(), "package.json": '{"name": "docs"}'})
    assert read_metadata(WorkTree(repo.root)).name == "shop"
