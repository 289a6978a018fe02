"""report.html in Chromium."""

import shutil
from dataclasses import replace

import pytest

from tests.plugins.reporters.runs import awkward, crowded, run_with, typical, written
from tests.support import TOOLCHAINS
from validate_core.testing import require_tools, unavailable

pytestmark = pytest.mark.slow
AXE = TOOLCHAINS / "browser/node_modules/axe-core/axe.min.js"
FLAGS = ["--disable-background-networking", "--host-resolver-rules=MAP * ~NOTFOUND"]


@pytest.fixture(scope="module")
def browser():
    require_tools("chromium")
    try:
        from playwright.sync_api import sync_playwright
    except ImportError:
        unavailable("playwright is not installed")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"), args=FLAGS)


@pytest.fixture
def show(browser, tmp_path):
    """Opens a run's page, moved away from its other files. It may load and log nothing."""
    page, heard = browser.new_page(viewport={"width": 1100, "height": 800}), []
    page.set_default_timeout(120_000)
    alone = tmp_path / "alone.html"
    page.on("request", lambda asked: asked.url == alone.as_uri() or heard.append(asked.url))
    for event in ("console", "pageerror", "dialog"):
        page.on(event, lambda said: heard.append(said))

    def show(run):
        page.set_content("<h1>Orders</h1><p>No orders yet.")
        clip = {"x": 0, "y": 0, "width": 640, "height": 200}
        if any(result.attachments for result in run.results):
            page.screenshot(path=tmp_path / "out/shots/orders.png", clip=clip)
        written("report.html", run, tmp_path).replace(alone)
        page.goto(alone.as_uri())
        assert heard == []
        return page

    yield show
    page.close()


def texts(page, selector):
    return [" ".join(text.split()) for text in page.locator(selector).all_inner_texts()]


def share(part, track):
    """Where `part` begins and ends, in percent of `track`."""
    inner, outer = part.bounding_box(), track.bounding_box()
    edges = (inner["x"], inner["x"] + inner["width"])
    return pytest.approx([100 * (x - outer["x"]) / outer["width"] for x in edges], abs=0.3)


def fits(page):
    return page.evaluate("document.documentElement.scrollWidth <= innerWidth")


def test_the_page_shows_the_whole_run(show):
    page = show(typical())
    assert texts(page, "h1") == ["fix_required"]
    coverage = page.get_by_role("img", name="coverage is 79.5%, wanted ≥ 80%")
    assert share(coverage.locator(".filled"), coverage) == [0, 79.5]
    assert share(coverage.locator(".allowed"), coverage) == [80, 100]
    types = page.get_by_role("img", name="types is 0, wanted ≤ 0")
    assert share(types.locator(".allowed"), types) == [0, 5]
    assert texts(page, ".source span") == ["2", "3", "4", "7"]
    assert texts(page, ".tiles li") == ["1 fixed", "1 stayed", "4 new"]
    assert "Undefined name `tax`" in texts(page, "#rounds .rows")[0]
    assert texts(page, ".source .cited") == ["4 return subtotal * discount", "7 import os"]
    surface = page.locator("#timeline li", has_text="surface").locator(".track")
    assert share(surface.locator(".filled"), surface) == [46, 100]
    assert "cached" in texts(page, "#timeline li")[-1]
    assert page.locator("#screenshots img").evaluate("image => image.naturalWidth") == 640
    assert "the endpoint is retired" in texts(page, "#accepted")[0]

    page.get_by_label("Filter the findings").fill("CART f401")
    assert texts(page, ".finding:visible h4") == ["shop/cart.py:7"]
    assert texts(page, "output") == ["1 of 5 shown"]
    page.get_by_label("Filter the findings").fill("")
    page.get_by_label("Age", exact=True).select_option("stayed")
    assert texts(page, ".finding:visible h4") == ["shop/cart.py:4"]
    page.get_by_label("Kind").select_option("gate-failed")
    assert texts(page, ".group:visible") == []


def test_axe_finds_nothing_in_light_dark_or_at_phone_width(show, tmp_path):
    if not AXE.exists():
        unavailable("axe-core is not installed: run .ci/toolchains/browser.sh")
    page = show(typical())
    page.evaluate(AXE.read_text())
    backgrounds = set()
    for scheme, width in (("light", 1100), ("dark", 1100), ("light", 360)):
        page.emulate_media(color_scheme=scheme)
        page.set_viewport_size({"width": width, "height": 800})
        found = page.evaluate("axe.run({resultTypes: ['violations']})")
        assert [(v["id"], v["nodes"][0]["html"]) for v in found["violations"]] == []
        assert "color-contrast" in {rule["id"] for rule in found["passes"]}
        assert fits(page)
        backgrounds.add(page.evaluate("getComputedStyle(document.body).backgroundColor"))
        page.screenshot(path=tmp_path / f"{scheme}-{width}.png", full_page=True)
    assert len(backgrounds) == 2


def test_log_text_stays_text(show):
    page = show(awkward())
    assert page.title() == "validate: fix_required"
    assert page.locator("img, body a:not(nav a), main script").count() == 0
    assert "</pre><script>document.title = 'ran'</script>" in texts(page, ".citation")[0]
    page.set_viewport_size({"width": 360, "height": 800})
    assert fits(page)


def test_an_empty_page_and_a_crowded_one(show):
    assert texts(show(run_with()), "h1, h2") == ["validated (no tests ran)"]
    page = show(replace(crowded(1003), previous=()))
    assert page.locator(".finding").count() == 1000
    assert texts(page, ".cut")[0].startswith("Cut to fit: 3 more findings")
