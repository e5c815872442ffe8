"""The site, clicked through in real Chromium from file://."""

import os
import shutil
import threading
from contextlib import contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest
from playwright.sync_api import expect, sync_playwright

from site_support import ATTACK, TANGLE, knowledge

pytestmark = pytest.mark.browser

FLAGS = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-sync"]


@contextmanager
def browsing(site):
    """The front page. No test may cause an error, run a page's text or leave the site's folder."""
    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    if not chromium:
        (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)("Chromium is not on PATH")
    requests, errors = [], []
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=chromium, args=FLAGS, chromium_sandbox=os.geteuid() != 0
        )
        page = browser.new_page(color_scheme="light")
        page.on("request", lambda request: requests.append(request.url))
        page.on("pageerror", errors.append)
        # What the content security policy blocks is reported here.
        page.on("console", lambda said: said.type == "error" and errors.append(said.text))
        page.goto(f"{site}/index.html")
        yield page
        assert page.evaluate("window.hacked") is None
        browser.close()
    assert errors == []
    assert requests
    assert [url for url in requests if not url.startswith(f"{site}/")] == []


def opened(repo):
    repo.run("open", "--no-browser")
    return browsing((repo.root / ".trimmrog/site").as_uri())


@pytest.fixture
def page(repo):
    knowledge(repo)
    with opened(repo) as page:
        yield page


def search(page, words):
    page.get_by_role("combobox", name="Search").fill(words)
    return page.get_by_role("listbox", name="Results").get_by_role("option")


def go(page, label):
    page.get_by_role("navigation", name="Pages").get_by_role("link", name=label).click()
    page.wait_for_load_state()


def test_a_reader_finds_their_way(page):
    expect(page.locator(".edition")).to_contain_text("the tip of main")
    box = page.locator(".diagram a", has_text="store")
    light = box.locator("rect").evaluate("rect => getComputedStyle(rect).fill")
    page.get_by_label("light and dark").click()
    expect(box.locator("rect")).not_to_have_css("fill", light)
    box.click()
    expect(page.locator("h1")).to_have_text("store")
    expect(page.locator("[aria-current]")).to_have_text("store")
    expect(page.locator("body")).to_have_css("background-color", "rgb(20, 24, 31)")

    page.wait_for_load_state()
    page.keyboard.press("/")
    page.keyboard.type("zebras")
    expect(page.locator(".results a")).to_have_count(1)
    page.keyboard.press("Enter")
    page.wait_for_url("**/guides/buying/index.html#refunds")
    assert page.locator("main img").evaluate("image => image.naturalWidth") > 0
    expect(page.locator(".stale")).to_have_count(1)

    citation = page.get_by_role("button", name="views.py:3-4")
    citation.click()
    expect(page.locator(".cited")).to_have_text(["def buy():", "save(1)"])
    expect(page.locator(".cited .keyword")).to_have_text("def")
    citation.click()
    expect(page.locator(".excerpt")).to_have_count(0)

    search(page, "save")
    page.keyboard.press("ArrowDown")
    expect(page.locator(".results a").nth(1)).to_have_attribute("aria-selected", "true")
    search(page, "no-such-word")
    expect(page.get_by_role("listbox", name="Results")).to_have_text("Nothing found.")
    page.keyboard.press("Escape")

    page.set_viewport_size({"width": 360, "height": 700})
    expect(page.locator("nav.pages")).to_be_hidden()
    page.get_by_role("button", name="Pages").click()
    go(page, "Overview")
    expect(page.locator(".diagram")).to_be_visible()
    assert page.evaluate("document.documentElement.scrollWidth") == 360


def test_hostile_text_stays_text(page):
    go(page, "hacked")
    expect(page.locator("h1")).to_have_text(ATTACK)
    expect(page.locator("main h2")).to_have_text(ATTACK)
    expect(page.locator("main pre")).to_have_text(ATTACK)
    expect(page.locator(".diagram text")).to_have_text("<b>drawn")
    page.get_by_role("button", name="orders.py:2").click()
    expect(page.locator(".cited")).to_contain_text(ATTACK)
    search(page, "<script>")
    expect(page.locator(".results a").first).to_contain_text(ATTACK)
    expect(page.locator("body :is(script, img, image, iframe, style, [onload])")).to_have_count(0)
    schemes = page.locator("a[href]").evaluate_all(
        "links => links.map(link => new URL(link.getAttribute('href'), location).protocol)"
    )
    assert set(schemes) == {"file:", "https:"}


APP = {
    "requirements.txt": "flask\nflask-sqlalchemy\n",
    "shop/web/app.py": """\
from flask import Flask
from flask_sqlalchemy import SQLAlchemy

app = Flask(__name__)
db = SQLAlchemy(app)

class Basket(db.Model):
    __tablename__ = "carts"
    id = db.Column(db.Integer, primary_key=True)

@app.get("/baskets/<id>")
def render_template(id): pass
""",
    "tests/test_orders.py": "def save(): pass\n",
}


def test_search_finds_definitions_first(repo):
    repo.commit(APP)
    knowledge(repo)
    with opened(repo) as page:
        for words, first in {
            "save()": "savefunction · shop/store/orders.py:1",
            "templates": "render_templatefunction · shop/web/app.py:12",
            "GET /baskets": "GET /baskets/{id}entry · shop/web/app.py:11",
            "carts": "Basketmodel, table carts · shop/web/app.py:7",
            "Basket::id": "Basket.idfield · shop/web/app.py:9",
            "readme": "README.mdfile",
            "web/forms.py": "shop/web/forms.pyfile",
        }.items():
            expect(search(page, words).first).to_have_text(first)
        expect(search(page, "py")).to_have_count(12)
        page.get_by_role("button", name="Show more").click()
        expect(page.locator(".results a").nth(12)).to_be_visible()
        search(page, "render_template").first.click()
        expect(page.locator(".row:target [data-aside^=GET]")).to_be_visible()


def follow_the_source(page):
    search(page, "buy").first.click()
    expect(page.locator(".row:target")).to_have_text("def buy():")
    page.locator("#L4").get_by_role("link", name="save").click()
    expect(page.locator("h1")).to_have_text("orders.py")
    expect(page.locator(".edition")).to_contain_text("the tip of main")
    expect(page.locator(":target")).to_have_text("save")
    expect(page.locator("#L2")).to_contain_text(ATTACK)
    page.get_by_role("button", name="save: 2 uses").click()
    page.locator(".callers").get_by_role("link", name="buy").click()
    expect(page.locator(".row:target")).to_have_text("save(1)")
    page.locator(".trail").get_by_role("link", name="web").first.click()
    page.get_by_role("link", name="forms.py").click()
    page.locator("#L1").click(position={"x": 20, "y": 5})
    expect(page.locator(".row:target")).to_have_text("class Form: pass")


def test_uses_lead_to_definitions_and_back(page):
    go(page, "Buying")
    page.get_by_role("heading", name="Refunds").get_by_role("link").click()
    page.wait_for_url("**#refunds")
    page.get_by_role("button", name="stale").click()
    expect(page.locator(".advice code")).to_have_text(
        "trimmrog check --confirm wiki/guides/Buying.md:7"
    )
    page.get_by_role("button", name="views.py:3-4").click()
    page.get_by_role("link", name="Whole file").click()
    expect(page.locator(".row:target")).to_have_text("def buy():")
    go(page, "Overview")
    follow_the_source(page)


def test_a_published_site_works_in_a_sub_folder(repo, tmp_path):
    knowledge(repo)
    repo.run("publish", str(tmp_path / "www/team/shop"), "--source")
    handler = partial(SimpleHTTPRequestHandler, directory=tmp_path / "www")
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever).start()
        try:
            with browsing(f"http://127.0.0.1:{server.server_port}/team/shop") as page:
                page.locator(".diagram a", has_text="store").first.click()
                expect(page.locator("h1")).to_have_text("store")
                follow_the_source(page)
        finally:
            server.shutdown()


def test_a_diagram_zooms_pans_and_shows_all_arrows_of_a_box(repo):
    repo.commit(TANGLE)
    folder = knowledge(repo)
    (folder / "wiki/map.md").write_text("---\ntitle: Map\n---\n\n![](../canvas/overview.svg)\n")
    with opened(repo) as page:
        go(page, "Map")
        page.get_by_label("all arrows").select_option(label="p0")
        expect(page.locator(".ties > div").first.get_by_role("link")).to_have_count(6)
        drawn = page.locator(".diagram g:has(> polygon):not(.faded)").count()
        assert drawn < 12
        expect(page.locator(".added-arrows path")).to_have_count(12 - drawn)

        svg, view = page.locator(".diagram svg"), page.locator(".view")
        start = svg.bounding_box()["width"]
        for _ in range(4):
            page.get_by_label("Zoom in").click()
        assert svg.bounding_box()["width"] > 2 * start
        box = page.locator(".view a", has_text="p3")
        box.hover()
        top, at = view.evaluate("view => view.scrollTop"), box.bounding_box()
        page.mouse.down()
        page.mouse.move(
            at["x"] + at["width"] / 2, at["y"] + at["height"] / 2 + (20 if top else -20)
        )
        page.mouse.up()
        assert view.evaluate("view => view.scrollTop") != top
        expect(page.locator("h1")).to_have_text("Map")
        page.get_by_role("button", name="Fit").click()
        assert svg.bounding_box()["width"] <= view.bounding_box()["width"]


def test_tables_diagrams_and_source_fit_a_phone(repo):
    repo.commit(TANGLE)
    row = "| " + "unbroken_" * 8 + " | b | c | d |\n"
    table = f"| One | Two | Three | Four |\n|-|-|-|-|\n{row}\n| A | B |\n|-|-|\n{row}"
    text = f"---\ntitle: Wide\n---\n\n{table}\n![](../canvas/overview.svg)\n"
    (knowledge(repo) / "wiki/wide.md").write_text(text)
    with opened(repo) as page:
        page.set_viewport_size({"width": 340, "height": 700})
        page.get_by_role("button", name="Pages").click()
        go(page, "Wide")
        overflow = "all => all.map(each => each.scrollWidth - each.clientWidth)"
        assert page.locator("html, .table").evaluate_all(overflow) == [0, 0, 0]
        cell = page.locator("td").nth(3)
        assert cell.evaluate("td => getComputedStyle(td, '::before').content") == '"Four"'
        assert page.locator(".view a text").first.bounding_box()["height"] >= 10
        search(page, "save").first.click()
        page.get_by_role("button", name="save: 2 uses").click()
        assert page.locator("html, .callers").evaluate_all(overflow) == [0, 0]
