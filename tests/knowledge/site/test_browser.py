"""The site, clicked through in real Chromium from file://."""

import os
import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from site_support import ATTACK, knowledge

pytestmark = pytest.mark.browser

FLAGS = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-sync"]


@pytest.fixture
def page(repo):
    """The front page. No test may cause an error, run a page's text or leave the site's folder."""
    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    if not chromium:
        (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)("Chromium is not on PATH")
    knowledge(repo)
    repo.run("open", "--no-browser")
    site = (repo.root / ".trimmrog/site").as_uri()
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
    expect(page.get_by_role("option")).to_have_count(1)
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

    page.get_by_role("combobox").fill("save")
    page.keyboard.press("ArrowDown")
    expect(page.get_by_role("option").nth(1)).to_have_attribute("aria-selected", "true")
    page.get_by_role("combobox").fill("no-such-word")
    expect(page.get_by_role("listbox")).to_have_text("Nothing found.")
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
    page.get_by_role("combobox").fill("<script>")
    expect(page.get_by_role("option").first).to_contain_text(ATTACK)
    expect(page.locator("body :is(script, img, image, iframe, style, [onload])")).to_have_count(0)
    schemes = page.locator("a[href]").evaluate_all(
        "links => links.map(link => new URL(link.getAttribute('href'), location).protocol)"
    )
    assert set(schemes) == {"file:", "https:"}
