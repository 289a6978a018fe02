import pytest

from tests.runners.frontend.vite_app import bars, findings_of, link_packages, statuses
from tests.runners.surface.products import require_browser

pytestmark = pytest.mark.slow

PAGE = f"""<!doctype html><html lang="en"><title>Shop</title>
<meta name="viewport" content="width=device-width"><h1>Shop</h1><p>{"word " * 300}</p>"""
JUMP = """<script>
new PerformanceObserver(() => setTimeout(() => {
  document.querySelector("h1").style.height = "500px";
}, 600)).observe({ type: "paint", buffered: true });
</script>"""
CONFIG = """
    module.exports = {
      ci: {
        collect: { staticDistDir: "pages", numberOfRuns: 1 },
        assert: { assertions: { "cumulative-layout-shift": ["error", { maxNumericValue: 0.1 }] } },
      },
    };
"""


def site(make_repo, files):
    require_browser()
    repo = make_repo({".gitignore": "node_modules\n", "package.json": "{}"} | files)
    link_packages(repo.root)
    return repo


def test_the_pages_of_a_lighthouserc_are_measured_and_the_one_that_misses_is_cited(make_repo):
    rows = bars(
        "Loading | LCP < 30 s, FCP < 30 s, TTFB < 5 s | Lighthouse CI",
        "Performance | TTI < 30 s, TBT < 30 s, Speed Index < 30 s | Lighthouse",
        "Cumulative Layout Shift | < 0.1 | `lhci autorun`",
        "First Input Delay | < 100 ms | Lighthouse",
        "Budgets | must pass | `lhci autorun`",
    )
    pages = {"pages/index.html": PAGE, "pages/sale.html": PAGE + JUMP}
    repo = site(make_repo, rows | pages | {"lighthouserc.js": CONFIG})

    found = {each["id"]: each["citation"] for each in findings_of(repo, "lighthouse")}

    assert list(statuses(repo).values()) == ["met", "met", "failed", "unmeasured", "failed"]
    assert found["cumulative-layout-shift"].count("the page /") == 1
    assert "the page /sale.html has 0." in found["cumulative-layout-shift"]
    assert "on /sale.html, and must be <= 0.1" in found["budgets"]


def test_a_plain_site_is_served_and_absent_assertions_are_no_pass(make_repo):
    rows = bars("LCP | < 1 ms", "Budgets | must pass | `lhci autorun`")
    repo = site(make_repo, rows | {"public/index.html": PAGE})

    findings_of(repo, "lighthouse")

    assert statuses(repo) == {"lcp": "failed", "budgets": "unmeasured"}
