"""The pages of files: what they hold, where their links lead, and when they are made again."""

import re
import subprocess
import sys
from html import unescape
from pathlib import Path

import pytest

from site_support import SHOP, knowledge
from trimmrog.knowledge.site import output, source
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


def test_a_second_build_makes_only_what_changed_and_equals_a_first(repo, tmp_path, monkeypatch):
    def build(folder):
        settings = load_settings(repo.root)
        with snapshot(read_book(repo.root, settings), (), with_source=True) as at:
            files = static_site(at, output.earlier(folder))
        output.write(folder, files)
        return files

    knowledge(repo)
    build(tmp_path / "out")
    made, body = [], source._body
    monkeypatch.setattr(source, "_body", lambda *args: made.append(args[1]) or body(*args))
    for text, expected in (
        ("\n\ndef save(order): pass\n", ["shop/store/orders.py"]),
        ("def keep(order): pass\n", ["shop/store/orders.py", "shop/web/views.py"]),
    ):
        repo.commit({"shop/store/orders.py": text})
        run_cycle(repo.root, load_settings(repo.root))
        made.clear()
        second = build(tmp_path / "out")
        assert made == expected
        assert second == build(tmp_path / f"fresh{len(text)}")
