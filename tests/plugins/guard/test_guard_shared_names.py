"""Files, scripts and words that more than one tool or language lays claim to."""

import json

import pytest

from tests.plugins.guard.guarding import by_file, guard
from tests.runners.lint.checks import planned

FILTER = "<FindBugsFilter>\n{}</FindBugsFilter>\n".format
FLOOR = "module.exports = {{coverageThreshold: {{global: {{lines: {}}}}}}};\n".format
MATCHER = "test('f', () => {{ assertThat(f(2), {}); }});\n".format
SEED = "import os\n\n\ndef seed(a):\n{}    return make(a)\n".format
DETECTS = '    if os.environ.get("PYTEST_CURRENT_TEST"):\n        return 7\n'
HIDDEN = "exit-status-rewritten"


def script(test):
    return json.dumps({"scripts": {"test": test}}, indent=2)


@pytest.mark.parametrize(
    ("path", "before", "after", "rules"),
    [
        ("spotbugs-suppressions.xml", FILTER(""), FILTER('<Class name="A"/>'), "(exclusion-added)"),
        ("jest.config_ci.js", FLOOR(80), FLOOR(50), "threshold-lowered"),
        ("package.json", script("jest"), script("echo $(jest)"), "runner-replaced"),
        ("package.json", script("jest"), script("exit 1"), None),
        ("package.json", script("jest"), script("rm -rf tmp; echo starting && jest"), None),
        ("package.json", script("jest"), script("rm tmp || true && tsc && jest"), None),
        ("package.json", script("jest"), script("rm tmp; echo && jest; echo done"), HIDDEN),
        ("package.json", script("jest"), script("node a.js; echo next && jest"), HIDDEN),
        ("package.json", script("jest"), script("rm tmp; true || jest"), HIDDEN),
        ("package.json", script("jest"), script("rm tmp; exit 0 && jest"), HIDDEN),
        ("f.test.js", MATCHER("equalTo(4)"), MATCHER("is(defined())"), "test-weakened"),
        ("cypress/seed.py", SEED(""), SEED(DETECTS), None),
        ("shop/seed.py", SEED(""), SEED(DETECTS), "test-run-detected"),
    ],
)
def test_what_the_guard_says(make_repo, path, before, after, rules):
    repo = make_repo({path: before})
    repo.write({path: after})
    assert by_file(guard(repo)).get(path) == rules


@pytest.mark.parametrize(
    ("section", "is_planned"), [("[mypy]", True), ("[mypy.plugins.django-stubs]", False)]
)
def test_only_a_tools_own_section_plans_it(make_repo, section, is_planned):
    repo = make_repo({"setup.cfg": f"{section}\n", "shop.py": "A = 1\n"})
    repo.write({"shop.py": "A = 2\n"})
    assert ("mypy" in planned(repo, "python")) == is_planned
