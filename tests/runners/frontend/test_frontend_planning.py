import pytest

from tests.runners.lint.checks import planned

HELPER = 'export { test, expect } from "@playwright/test";\n'
TEST = 'import { test } from "./helper.js";\ntest("opens", async () => {});\n'


@pytest.mark.parametrize(
    ("tests", "is_planned"),
    [({}, False), ({"e2e/home.spec.js": TEST}, True), ({"e2e/home.js": TEST}, True)],
)
def test_playwright_is_planned_only_where_it_has_a_test(make_repo, tests, is_planned):
    files = {"package.json": "{}", "playwright.config.js": "", "e2e/helper.js": HELPER}
    repo = make_repo(files | tests)
    repo.write({"sum.js": "export const two = 2;\n"})
    assert ("playwright" in planned(repo, "frontend")) == is_planned
