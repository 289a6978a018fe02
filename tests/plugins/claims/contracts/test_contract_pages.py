import pytest

from tests.plugins.claims.contracts.sprints import grade, sprint, statuses
from tests.runners.surface.products import product, require_browser

ROUTES = {
    "/": "<h1>Shop</h1>",
    "/cart": "<h1>Cart</h1>",
    "/noisy": "<h1>Noisy</h1><script>console.error('price is NaN')</script>",
    "/broken": "<h1>Broken</h1><img src=/gone.png>",
}


@pytest.mark.slow
def test_pages_are_opened_and_their_errors_counted(make_repo):
    require_browser()
    criteria = [
        ("The cart at `/cart` loads with no errors", "playwright"),
        ("The first page (/) opens", "playwright"),
        ("The console is quiet", "devtools: /noisy"),
        ("Every picture loads", "Playwright `/broken`"),
        ("The page opens", "playwright"),
    ]
    ran = grade(make_repo(product("web_dashboard", ROUTES) | sprint(*criteria)))

    assert statuses(ran) == ["PASS", "PASS", "FAIL", "FAIL", "FAIL"], ran
    noisy, broken, nameless = ran.json["criteria"][2:]
    assert "price is NaN" in noisy["actual"]
    assert "/gone.png" in broken["actual"]
    assert "Name the page" in nameless["advice"]


@pytest.mark.slow
def test_a_visual_criterion_takes_a_screenshot_and_waits(make_repo):
    require_browser()
    repo = make_repo(product("web_dashboard", ROUTES) | sprint(("`/cart` looks tidy", "visual")))

    ran = grade(repo)

    assert (ran.exit, statuses(ran)) == (3, ["FAIL"]), ran
    waiting = ran.json["criteria"][0]
    assert (repo.root / waiting["where"][0]).read_bytes().startswith(b"\x89PNG")
    assert repo.validate("accept", waiting["fingerprint"], "--reason", "It is tidy").exit == 0
    assert grade(repo).exit == 0


def test_a_page_of_a_product_that_cannot_be_started_fails(make_repo):
    ran = grade(make_repo(sprint(("`/cart` opens", "playwright"), ("It looks tidy", "visual"))))
    assert (ran.exit, statuses(ran)) == (1, ["FAIL", "FAIL"]), ran
    assert "how to start" in ran.json["criteria"][0]["actual"]
    assert "Add to validate.yaml" in ran.json["criteria"][0]["actual"]
