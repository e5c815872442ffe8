"""The pages of files: what they hold, where their links lead, and when they are made again."""

import re
import subprocess
import sys
from html import unescape
from pathlib import Path

import pytest

from site_support import SHOP, knowledge
from trimmrog.knowledge.site import output
from trimmrog.knowledge.site.book import read_book
from trimmrog.knowledge.site.snapshot import snapshot
from trimmrog.knowledge.site.static import static_site
from trimmrog.librarian.builtin import run_cycle
from trimmrog.repo.settings import load_settings

LINKS = Path(__file__).parents[3] / "scripts/starlight/links.py"
LIBRARY = "def get(x): pass\n\nclass Box:\n    def __init__(self): pass\n    def get(self): pass\n"


def page_of(site, name):
    (path,) = site.glob(f"source/{name}-??????????.html")
    return path.read_text()


def everything(site):
    return b"".join(path.read_bytes() for path in site.rglob("*") if path.is_file())


def test_a_use_is_linked_where_it_stands_or_else_after_its_line(repo, tmp_path):
    lines = {
        "from lib import get, Box, get as fetch": None,
        "def run(other):": "def run(other):",
        "    get(1)  # get(2)": "    [get>get](1)  # get(2)",
        "    get(other.get)": "    [get>get](other.get)",
        "    get(other.get())": "    get(other.get())[>get]",
        "    fetch('é<')": "    fetch('é<')[>get]",
        "    Box().get()": "    [Box>Box]().[get>Box.get]()",
    }
    repo.commit({"lib.py": LIBRARY, "use.py": "\r\n".join(lines)})
    knowledge(repo)
    repo.run("publish", str(tmp_path / "out"), "--source")
    html = page_of(tmp_path / "out", "use-py").partition('<pre class="source"')[2]
    html = re.sub(r'<a href="[^"#]*#def:([^"]*)"[^>]*>(.*?)</a>', r"[\2&gt;\1]", html)
    shown = unescape(re.sub("<[^>]*>", "", html)).split("\n")
    assert shown[1 : len(lines)] == list(lines.values())[1:]


def test_an_import_links_the_word_that_names_the_file(repo, tmp_path):
    repo.commit({"use.py": "from shop.store import orders\nfrom shop.web.forms import Form\n"})
    knowledge(repo)
    repo.run("publish", str(tmp_path / "out"), "--source")
    html = re.sub("</?span[^>]*>", "", page_of(tmp_path / "out", "use-py"))
    assert 'title="shop/store/orders.py">orders</a>' in html
    assert 'title="shop/web/forms.py">shop.web.forms</a>' in html


@pytest.mark.parametrize("flags", [(), ("--starlight",)])
def test_the_source_is_published_only_when_asked_for(repo, tmp_path, flags):
    hidden = {
        ".env": "A=hush",
        "deploy/site.key": "hush",
        "node_modules/a/b.js": "hush()",
        "a.bin": "hush\0",
    }
    repo.commit({"tests/test_a.py": "x = 'uncited'\n", "shop/secrets.py": "y = 'code'\n"} | hidden)
    knowledge(repo)
    out = tmp_path / "out"
    said = repo.run("publish", str(out), "--source", *flags).stderr
    assert "discloses the whole source" in said
    assert b"uncited" in everything(out)
    assert b"hush" not in everything(out)
    assert "'code'" in page_of(out / "public" if flags else out, "secrets-py")
    assert "discloses" not in repo.run("publish", str(out), *flags).stderr
    assert b"uncited" not in everything(out)
    assert not list(out.rglob("source/*"))


def test_files_of_any_name_have_pages_and_no_link_is_dead(repo):
    names = [
        "index",
        "a b#?%.py",
        "$x/<i>.py",
        "ü/" + "n" * 240,
        "Case.txt",
        "case.txt",
        ".github/a",
    ]
    repo.commit(dict.fromkeys(names, "from shop.web.forms import Form\ndef f(): Form()\n"))
    knowledge(repo)
    repo.run("open", "--no-browser")
    site = repo.root / ".trimmrog/site"
    assert len(list(site.glob("source/*-*.html"))) == len(names) + len(SHOP)
    assert subprocess.run([sys.executable, LINKS, site]).returncode == 0


def test_a_second_build_makes_only_what_changed_and_equals_a_first(repo, tmp_path):
    def build(folder):
        settings = load_settings(repo.root)
        run_cycle(repo.root, settings)
        with snapshot(read_book(repo.root, settings), (), with_source=True) as at:
            files = static_site(at, folder)
        output.write(folder, files)
        made = (re.fullmatch(r"source/(\w+)-py-\w+(.*)", name) for name in files if files[name])
        return {found[1] + found[2] for found in made if found}

    def contents(folder):
        return {p.relative_to(folder): p.read_bytes() for p in folder.rglob("*") if p.is_file()}

    out = tmp_path / "out"
    use = "from lib import Box\ndef run(box: Box):\n    box.get()\n"
    sub = "from lib import Box\nclass Sub(Box):\n    def get(self): pass\n"
    repo.commit({"lib.py": LIBRARY, "use.py": use, "sub.py": sub, "idle.py": "def idle(): pass\n"})
    build(out)
    for number, (change, expected) in enumerate(
        (
            ({"lib.py": f"import os\n{LIBRARY}"}, {"lib.html"}),
            ({"use.py": f"import os\n{use}"}, {"use.html", "lib.html.js", "sub.html.js"}),
            (
                {"lib.py": "class Box: pass\n"},
                {"lib.html", "use.html", "sub.html", "lib.html.js", "sub.html.js"},
            ),
            ({}, set()),
        )
    ):
        if change:
            repo.commit(change)
        assert build(out) == expected
        build(tmp_path / f"fresh{number}")
        assert contents(out) == contents(tmp_path / f"fresh{number}")
    next(out.glob("source/idle*.html")).unlink()
    assert build(out) == {"idle.html"}


def test_documents_are_searched_only_with_the_source(repo, tmp_path):
    repo.commit(
        {"lib.py": LIBRARY, "docs/a.md": "# A\n\n## B\n\nSet QUAGGA.", "secrets.md": "OKAPI"}
    )
    run_cycle(repo.root, load_settings(repo.root))
    for flags in ((), ("--source",)):
        repo.run("publish", str(tmp_path / "out"), *flags)
        searched = (tmp_path / "out/assets/searched.js").read_text()
        assert ("QUAGGA" in searched) == bool(flags)
    assert '"secrets.md","line 1"' not in searched
