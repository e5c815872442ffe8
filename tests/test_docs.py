import re
import shutil
import subprocess
import sys
from pathlib import Path
from urllib.parse import unquote, urlsplit

import pytest
from markdown_it import MarkdownIt

ROOT = Path(__file__).parents[1]
DOCS = sorted((ROOT / "docs").glob("*.md"))
PAGES = [*sorted(ROOT.glob("*.md")), ROOT / "examples/README.md", *DOCS]


def tokens(page):
    return MarkdownIt().enable("table").parse(page.read_text(encoding="utf-8"))


def anchors(page):
    """As GitHub makes them from headings."""
    found = tokens(page)
    titles = [found[at + 1].content for at, t in enumerate(found) if t.type == "heading_open"]
    return {re.sub(r"[^\w\- ]", "", title.lower()).replace(" ", "-") for title in titles}


def links(page):
    inline = (child for token in tokens(page) for child in token.children or ())
    return [link for t in inline if (link := t.attrGet("href") or t.attrGet("src"))]


def broken(page):
    for link in links(page):
        url = urlsplit(link)
        target = page.parent / unquote(url.path) if url.path else page
        if url.scheme:
            continue
        if not target.exists() or (url.fragment and url.fragment not in anchors(target)):
            yield link


def reference(*args):
    command = [sys.executable, ROOT / "scripts/reference", *args]
    return subprocess.run(command, capture_output=True, text=True)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_every_link_resolves(page):
    assert list(broken(page)) == []


def test_a_broken_link_is_noticed(tmp_path):
    page = tmp_path / "a.md"
    page.write_text("# A `b`\n\n[1](#a-b) [2](a.md#c) ![3](d.png) `[4](e.md)`\n")
    assert list(broken(page)) == ["a.md#c", "d.png"]


def test_the_readme_lists_every_page():
    assert {f"docs/{page.name}" for page in DOCS} - {*links(ROOT / "README.md")} == set()


def test_the_files_that_the_architecture_names_exist():
    page = (ROOT / "docs/architecture.md").read_text(encoding="utf-8")
    named = set(re.findall(r"`([\w/]+(?:\.py|/))`", page)) - {"cart.py"}
    paths = [path for top in ("src", "tests") for path in (ROOT / top, *(ROOT / top).rglob("*"))]
    found = [path.as_posix() + "/" * path.is_dir() for path in paths]
    assert named
    assert [name for name in named if not any(path.endswith(f"/{name}") for path in found)] == []


def test_the_generated_pages_match_the_code():
    done = reference("--check")
    assert done.returncode == 0, done.stderr


def test_drift_is_noticed_and_mended(tmp_path):
    for name in ("reference.md", "settings.md"):
        shutil.copy(ROOT / "docs" / name, tmp_path)
    page = tmp_path / "settings.md"
    page.write_bytes(page.read_bytes().replace(b"| `layout` |", b"| `outlay` |", 1))
    done = reference("--check", "--docs", tmp_path)
    assert done.returncode == 1
    assert "scripts/reference" in done.stderr
    assert reference("--docs", tmp_path).returncode == 0
    assert b"outlay" not in page.read_bytes()
