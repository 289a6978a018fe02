import pytest

from tests.runners.python.shop import CART, NO_SCANNERS, SHOP, activate, environment, lens

DISCOUNT = """
    def discount(price):
        if price > 100:
            return 10
        return 0
"""
TEST_DISCOUNT = """
    import subprocess
    import sys

    from shop.discount import discount

    def test_small():
        assert discount(1) == 0

    def test_in_a_child():
        assert subprocess.check_output([sys.executable, "-m", "shop.cli"]) == b"hello\\n"
"""


def lines(repo, check="pytest"):
    files = repo.result(check)["coverage"]
    return {f["path"]: (sorted(f["covered"]), sorted(f["missed"])) for f in files}


@pytest.mark.parametrize("python", ["old", "new", "plugins"])
def test_lines_branches_and_changed_lines(make_repo, python):
    """Only `plugins` has a coverage.py of its own."""
    bars = lens(
        ("Coverage", ">= 50% (lines, functions, statements)"),
        ("Branch coverage", ">= 50% of changed lines"),
        ("Diff coverage", ">= 90%"),
    )
    repo = activate(make_repo(SHOP | {"quality.md": bars, "docs/conf.py": "x = 1\n"}), python)
    installed = sorted(environment(python).glob("lib/*/site-packages/*"))
    repo.write(
        {
            "shop/discount.py": DISCOUNT,
            "shop/cli.py": "print('hello')\n",
            "shop/templates/unimported.py": "a = 1\n\n# comment\nb = 2\n",
            "tests/test_discount.py": TEST_DISCOUNT,
        }
    )
    (found,) = repo.run().findings
    assert (found["kind"], found["id"]) == ("gate-failed", "diff-coverage")
    assert lines(repo) == {
        "shop/__init__.py": ([], []),
        "shop/cart.py": ([1, 2], []),
        "shop/cli.py": ([1], []),
        "shop/discount.py": ([1, 2, 4], [3]),
        "shop/templates/unimported.py": ([], [1, 4]),
    }
    measures = repo.result("pytest")["measures"]
    assert measures["branch_coverage_pct"] == measures["diff_branch_coverage_pct"] == 50
    assert measures["function_coverage_pct"] == 100
    assert measures["statement_coverage_pct"] == measures["coverage_pct"]
    assert (measures["diff_lines_covered"], measures["diff_lines_total"]) == (4, 7)
    assert sorted(environment(python).glob("lib/*/site-packages/*")) == installed


def test_it_is_measured_only_when_asked_and_by_the_projects_settings(make_repo):
    files = {
        ".coveragerc": "[run]\nomit = shop/generated.py\n",
        "shop/generated.py": "a = 1\n",
        "shop/cart.py": CART + "\n\ndef debug():  # pragma: no cover\n    print(1)\n",
    }
    repo = make_repo(SHOP | files)
    assert repo.run().exit == 0
    assert "coverage_pct" not in repo.result("pytest")["measures"]

    check = "  - {check_id: cover, runner: python, class: coverage}\n"
    repo.write({"validate.yaml": NO_SCANNERS + check})
    assert repo.run().exit == 0
    assert lines(repo, "cover") == {"shop/__init__.py": ([], []), "shop/cart.py": ([1, 2], [])}
    assert "tests_total" not in repo.result("cover")["measures"]


def test_the_projects_own_floor_is_not_rounded_up_to(make_repo):
    files = {
        "pytest.ini": "[pytest]\naddopts = --cov=shop --cov-fail-under=67\n",
        "shop/unused.py": "a = 1\n",
    }
    repo = activate(make_repo(SHOP | files), "plugins")
    assert "66.666%, under" in repo.run().finding(id="pytest")["citation"]


def test_a_declared_report_cannot_leave_out_a_file_or_a_project(make_repo):
    check = """\
  - check_id: unit
    runner: python
    class: tests
    command: coverage run -m pytest && coverage xml -o {out}/c.xml
    reports: ["{out}/c.xml"]
"""
    files = {
        "validate.yaml": NO_SCANNERS + check,
        "quality.md": lens(("Coverage", ">= 51%")),
        "shop/unused.py": "a = 1\n",
        "worker/pyproject.toml": "",
        "worker/jobs.py": "a = 1\n",
    }
    repo = activate(make_repo(SHOP | files), "plugins")
    (found,) = repo.run().findings
    assert found["id"] == "coverage"
    assert repo.result("unit")["measures"]["coverage_pct"] == 50
