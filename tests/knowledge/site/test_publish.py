"""`open` and `publish`, as commands."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest
from markdown_it import MarkdownIt

from site_support import GUIDE, SECRET, knowledge
from trimmrog.cli.site import _show
from trimmrog.errors import TrimmrogError
from trimmrog.knowledge.site import output
from trimmrog.knowledge.site.drawings import Drawings

LINKS = Path(__file__).parents[3] / "scripts/starlight/links.py"


@pytest.fixture
def folder(repo):
    return knowledge(repo)


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out"


def contents(folder):
    return {str(p.relative_to(folder)): p.read_bytes() for p in folder.rglob("*") if p.is_file()}


def follow_links(site):
    return subprocess.run([sys.executable, LINKS, site], capture_output=True, text=True)


def test_the_site_is_whole_and_leaks_nothing(repo, folder, out):
    (folder / "canvas/unused.svg").write_bytes((folder / "canvas/overview.svg").read_bytes())
    repo.run("publish", str(out))
    assert follow_links(out).returncode == 0
    files = contents(out)
    for private in (SECRET, str(folder), str(repo.root)):
        assert not any(private.encode() in data for data in files.values())
    assert not [name for name in files if name.startswith("assets/") and name.endswith(".html")]
    assert [b"hacked" in data for name, data in files.items() if name.endswith(".svg")] == [False]
    assert b'href="../store/index.html"' in files["diagrams/index.html"]
    guide = files["guides/buying/index.html"]
    assert b"the commit has no such file" in guide
    assert b"no such line among its 1 line" in guide

    (out / "store/index.html").unlink()
    assert "dead link '../../store/index.html'" in follow_links(out).stdout


def test_a_page_reads_alike_with_a_bom_and_crlf(repo, folder, out):
    repo.run("publish", str(out))
    clean = contents(out)
    (folder / "wiki/guides/Buying.md").write_text(GUIDE, encoding="utf-8-sig", newline="\r\n")
    repo.run("publish", str(out))
    assert contents(out) == clean


def test_the_code_is_that_of_the_commit_shown(repo, folder, out):
    repo.commit({"shop/web/views.py": "\n\ndef newer(): pass\n\n"})
    assert "has moved on by 1 commit" in repo.run("publish", str(out)).stderr
    guide = (out / "guides/buying/index.html").read_text()
    assert "The branch main has moved on by 1 commit." in guide
    assert ">buy<" in guide
    assert "newer" not in guide


def test_pages_without_an_address_of_their_own_are_named(repo, folder, out):
    for name in ("Store!.md", "!!.md"):
        (folder / "wiki" / name).write_text(GUIDE)
    warnings = repo.run("publish", str(out)).stderr
    assert "wiki/Store!.md is left out: it has the same address as wiki/store.md" in warnings
    assert "wiki/!!.md is left out" in warnings
    assert "Keeps the orders" in (out / "store/index.html").read_text()


def test_starlight_gets_no_markup_from_a_page(repo, folder, out):
    repo.run("publish", str(out), "--starlight")
    _, front, body = (out / "src/content/docs/hostile/index.md").read_text().split("---\n", 2)
    (head,) = json.loads(front.partition("head: ")[2])
    assert head["tag"] == "title"
    assert "<" not in head["content"]
    html = MarkdownIt("commonmark", {"html": True}).render(body)
    assert "&lt;script&gt;" in html
    for markup in ("<script", "<img", "<style", 'href="javascript', "\n:::"):
        assert markup not in html


def test_starlight_refuses_a_page_that_astro_would_move(repo, folder, out):
    (folder / "wiki/404.md").write_text(GUIDE)
    assert "wiki/404.md" in repo.run("publish", str(out), "--starlight", status=1).stderr


def test_starlight_can_be_served_from_a_sub_folder(repo, folder, out):
    repo.run("publish", str(out), "--starlight", "--base", "team/shop")
    config = (out / "astro.config.mjs").read_text()
    assert 'base: "/team/shop/"' in config
    assert '"/team/shop/assets/diagrams.js"' in config
    assert (out / "public/.nojekyll").exists()
    refused = repo.run("publish", str(out), "--base", "https://a.example/shop", status=2)
    assert "only the path" in refused.stderr


@pytest.mark.parametrize("own", [None, b"", b"\n"])
def test_jekyll_is_turned_off_unless_it_is_already(repo, folder, out, own):
    if own is not None:
        out.mkdir()
        (out / ".nojekyll").write_bytes(own)
    repo.run("publish", str(out))
    assert (out / ".nojekyll").read_bytes() == (own or b"")


@pytest.mark.parametrize(
    ("inside", "kept"),
    [
        ('<rect fill="red" style="FILL: #fc0; stroke:none;x:9"/>', 'fill="#fc0" stroke="none"'),
        ('<style>.a,.b{fill:red}rect{fill:blue}</style><rect class="b"/>', 'fill="red"'),
        (
            '<style>@media print{.a{fill:red}}.a{opacity:.5}</style><rect class="a"/>',
            'opacity=".5"',
        ),
        ('<rect style="fill:url(#shade)"/>', 'fill="#ccc"'),
        ('<rect style="fill:url(//a.example/b);position:fixed;stroke:red"/>', 'stroke="red"'),
    ],
)
def test_a_picture_keeps_the_colours_of_its_styles(inside, kept):
    assert f"<rect {kept}>" in Drawings().copy(f"<svg>{inside}</svg>".encode(), lambda _: None)


def test_a_picture_gets_the_arrows_of_its_script_however_that_is_spelled(repo, folder, out):
    canvas = folder / "canvas"
    (canvas / "scripts/diag_my_map.py").write_bytes(
        (canvas / "scripts/diag_overview.py").read_bytes()
    )
    (canvas / "my-map.svg").write_bytes((canvas / "overview.svg").read_bytes())
    repo.run("publish", str(out))
    assert "data-arrows" in (out / "diagrams/index.html").read_text()


def test_without_a_wiki_the_fix_is_named(repo, out):
    repo.commit({"a.py": ""})
    assert "trimmrog init" in repo.run("publish", str(out), status=1).stderr
    assert not out.exists()


def test_publishing_again_removes_only_its_own_files(out):
    output.write(out, {"a": b"1", "old/b": b"2", "edited": b"3"})
    (out / "CNAME").write_text("mine")
    (out / "edited").write_text("mine")
    assert output.write(out, {"a": b"4"}) == (1, 1, ["edited"])
    assert sorted(os.listdir(out)) == [output.LEDGER, "CNAME", "a", "edited"]
    assert (out / "a").read_text() == "4"


@pytest.mark.parametrize("obstacle", ["file", "edit", "symlink", "linked folder", "ledger"])
def test_nothing_is_written_if_something_is_in_the_way(out, tmp_path, obstacle):
    output.write(out, {"a": b"1"})
    (tmp_path / "elsewhere").mkdir()
    {
        "file": lambda: (out / "b").write_text("mine"),
        "edit": lambda: (out / "a").write_text("mine"),
        "symlink": lambda: (out / "b").symlink_to(tmp_path / "elsewhere/b"),
        "linked folder": lambda: (out / "c").symlink_to(tmp_path / "elsewhere"),
        "ledger": lambda: (out / output.LEDGER).write_text('{"../x": ["0"]}'),
    }[obstacle]()
    before = contents(tmp_path)
    with pytest.raises(TrimmrogError, match="use an empty folder"):
        output.write(out, {"a": b"2", "b": b"2", "c/d": b"2"})
    assert contents(tmp_path) == before


def test_open_prints_the_path_and_hands_it_to_the_browser(repo, folder, tmp_path, monkeypatch):
    os.mkfifo(tmp_path / "shown")
    browser = tmp_path / "browser"
    browser.write_text(f'#!/bin/sh\necho "$1" > "{tmp_path}/shown"\n')
    browser.chmod(0o755)
    monkeypatch.setenv("BROWSER", str(browser))
    front = Path(repo.run("open").stdout.strip())
    shown = subprocess.run(["cat", tmp_path / "shown"], capture_output=True, timeout=60)
    assert shown.stdout.decode().strip() == front.as_uri()
    assert front.is_file()
    assert not repo.git("status", "--porcelain")


def test_no_text_browser_is_started(tmp_path, monkeypatch):
    monkeypatch.setenv("BROWSER", "/usr/bin/w3m %s:lynx")
    monkeypatch.delenv("DISPLAY", raising=False)
    monkeypatch.delenv("WAYLAND_DISPLAY", raising=False)
    monkeypatch.setattr(sys, "platform", "linux")
    monkeypatch.setattr(subprocess, "Popen", lambda *args, **_: pytest.fail(f"started {args}"))
    _show(tmp_path / "index.html")
