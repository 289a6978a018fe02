import socket

import pytest

from tests.runners.frontend.vite_app import INDEX, MAIN, bars, findings_of, make_app, statuses
from tests.runners.surface.products import bystander, product

pytestmark = pytest.mark.slow

DASHBOARD = {"validate.yaml": "surface:\n  type: web_dashboard\n  must_open: [Orders]\n"}
CONFIG = """
    const url = "http://127.0.0.1:PORT";
    export default {
      testDir: "e2e",
      retries: 1,
      use: {
        baseURL: url,
        screenshot: "only-on-failure",
        launchOptions: { args: ["--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"] },
      },
      webServer: { command: "vite preview --host 127.0.0.1 --port PORT", url },
    };
"""
SPEC = """
    import { test, expect } from "@playwright/test";

    test.describe("orders", () => {
      test("are listed", async ({ page }) => {
        await page.goto("/orders");
        expect(await page.textContent("p")).toBe("3 open");
      });
      test.skip("are exported", () => {});
    });
"""


def with_suite(make_repo, spec, config=CONFIG):
    with socket.create_server(("127.0.0.1", 0)) as spare:
        config = config.replace("PORT", str(spare.getsockname()[1]))
    return make_app(make_repo, {"web/playwright.config.js": config, "web/e2e/shop.spec.js": spec})


def test_playwright_test_passes_a_good_app_and_cites_a_bad_one(make_repo):
    repo = with_suite(make_repo, SPEC, CONFIG.replace("retries: 1", "retries: 0"))
    assert findings_of(repo, "playwright.web") == []
    measures = repo.result("playwright.web")["measures"]
    assert (measures["tests_passed"], measures["tests_skipped"]) == (1, 1)

    repo.write({"web/src/orders.js": 'export const orders = () => "<p>none</p>";\n'})
    [finding] = findings_of(repo, "playwright.web")

    assert finding["location"] == "web/e2e/shop.spec.js:6"
    assert 'Received: "none"' in finding["citation"]
    assert finding["reproduce"] == "cd web && npx playwright test e2e/shop.spec.js:4"
    assert len(repo.result("playwright.web")["attachments"]) == 1


@pytest.mark.parametrize(
    ("tests", "said"),
    [
        ('test.only("a", () => {}); test("b", () => expect(1).toBe(2));', "forbid-only"),
        ('test("a", () => expect("text").toMatchSnapshot());', "snapshot doesn't exist"),
        ('test.skip("a", () => {});', "no test ran"),
        ('test("a", ({}, info) => expect(info.retry).toBe(1));', "is flaky"),
        (None, "No tests found"),
    ],
    ids=["only", "snapshot", "skipped", "flaky", "deleted"],
)
def test_playwright_tests_ways_to_a_false_green_are_closed(make_repo, tests, said):
    header = 'import { test, expect } from "@playwright/test";\n'
    repo = with_suite(make_repo, header + 'test("a", () => {});', "export default { retries: 1 };")
    repo.write({"web/e2e/shop.spec.js": tests and header + tests})

    found = findings_of(repo, "playwright.web")

    assert any(said in each["citation"] for each in found if each["id"] == "playwright.web"), found
    assert not list(repo.root.glob("web/e2e/*-snapshots"))


def test_the_vite_app_is_opened_by_its_own_script_and_an_error_is_cited(make_repo):
    repo = make_app(make_repo, DASHBOARD)
    view = """
        interface Shop {
          all: string;
        }

        export const orders = (shop?: Shop): string => {
          return (shop as Shop).all;
        };
    """
    main = MAIN.replace("orders.js", "orders.ts")
    repo.write({"web/src/main.js": main, "web/src/orders.ts": view})

    [finding] = findings_of(repo, "surface")

    assert (finding["kind"], finding["location"]) == ("surface-failed", "web/src/orders.ts:6")
    assert repo.result("surface")["measures"]["pages_opened"] == 0


def test_axe_blocks_on_what_the_change_brought(make_repo):
    old = {"web/index.html": INDEX.replace("</nav>", '<button style="padding:1em"></button></nav>')}
    config = {"validate.yaml": DASHBOARD["validate.yaml"] + "  target: /\n"}
    repo = make_app(make_repo, old | config | bars("Accessibility | at most 1 axe violation"))
    view = "export const orders = () => `<h1>Orders</h1>\n<input id='find'>`;\n"
    repo.write({"web/src/orders.js": view})

    found = findings_of(repo, "axe.web")

    [finding] = [each for each in found if each["id"] == "axe.web"]
    assert (finding["rule"], finding["location"]) == ("label", "web/src/orders.js:2")
    result = repo.result("axe.web")
    rules = [(each["rule"], each["new"]) for each in result["diagnostics"]]
    assert rules == [("button-name", False), ("label", True)]
    assert result["measures"]["a11y_errors"] == 2


def test_a_level_of_wcag_is_held_to_the_rules_of_its_version(make_repo):
    # Only WCAG 2.2 asks for room around a target.
    tiny = '<button aria-label="b" style="all:unset;display:block;height:8px;width:8px"></button>'
    rows = bars("Accessibility | WCAG 2.1 AA | axe-core", "A11y | WCAG 2.2 AA | axe")
    repo = make_app(
        make_repo, rows | {"web/index.html": INDEX.replace("<main>", tiny * 2 + "<main>")}
    )

    [finding] = findings_of(repo, "axe.web", "axe-wcag21.web")

    assert statuses(repo) == {"accessibility": "met", "a11y": "failed"}
    assert "target-size" in finding["citation"]


def test_axe_does_not_pass_a_page_that_did_not_open(make_repo):
    repo = make_app(make_repo, bars("Accessibility | 0 axe violations"))
    repo.write({"web/src/main.js": "document.body.innerHTML = '';\nwindow.app.start();\n"})

    found = findings_of(repo, "axe.web")

    assert "uncaught script error" in found[0]["citation"]
    assert repo.result("axe.web")["status"] == "error"


def test_lighthouse_scores_are_held_to_the_bar(make_repo):
    with bystander("127.0.0.2") as port:
        page = INDEX.replace("</nav>", f'<img src="http://127.0.0.2:{port}/logo.png"></nav>')
        files = {"web/index.html": page} | bars("Lighthouse accessibility | ≥ 100")
        repo = make_app(make_repo, files)
        [finding] = findings_of(repo, "lighthouse.web")

    result = repo.result("lighthouse.web")
    assert finding["kind"] == "gate-failed"
    assert 50 < result["measures"]["accessibility_score"] < 100
    assert "`[alt]`" in result["notes"][0]["message"]


def test_lighthouse_does_not_score_the_page_behind_a_redirect(make_repo):
    check = {"check_id": "scores", "runner": "frontend", "class": "audit", "cwd": "web"}
    routes = {"/": [302, "/login"], "/login": "<h1>Sign in</h1>"}
    files = product("web_dashboard", routes, checks=[check]) | bars("Lighthouse SEO | ≥ 10")

    found = findings_of(make_app(make_repo, files), "scores")

    assert "/ redirects to /login" in found[0]["citation"]
