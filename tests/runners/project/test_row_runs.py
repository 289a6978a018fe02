"""Rows that name a command are met only where the command itself would succeed."""

from tests.runners.project.calc import CALC, COMMENTED
from tests.runners.project.rows import lens, statuses


def test_a_command_runs_in_a_copy_and_fails_by_its_exit_or_by_rewriting(make_repo):
    rows = [
        "`make style`",
        "`sed -i 's/a + b/a+b/' calc.py`",
        "`ruff check calc.py | cat`",
        ("Speed", "under 5 ms", '`echo "speed=3 ms" >> "$VALIDATE_MEASURES"`'),
        ("Dependencies", "no high vulnerabilities", "`test -e calc.py`"),
        "`no-such-checker --all`",
    ]
    makefile = "style:\n\t! grep -Hn return calc.py\n"
    repo = make_repo(CALC | {"Makefile": makefile} | lens(rows))
    repo.commit(COMMENTED)

    ran = repo.run()

    assert statuses(repo)[:5] == ["failed", "failed", "met", "met", "met"], ran
    assert statuses(repo)[5] != "met"
    assert "calc.py:3" in ran.finding(id="g0")["citation"]
    assert "calc.py:3" in ran.finding(id="g1")["citation"]
    assert not repo.git("status", "--porcelain")


def test_a_suite_that_the_default_run_leaves_out_is_run(make_repo):
    files = {
        "pytest.ini": "[pytest]\npythonpath = .\naddopts = -m 'not integration'\n"
        "markers =\n  integration: slow\n  smoke: quick\n",
        "tests/test_db.py": "import pytest\nfrom calc import add\n\n\n"
        "@pytest.mark.integration\ndef test_db():\n    assert add(1, 1) == 3\n",
    }
    rows = [
        ("Integration tests", "all pass", "CI"),
        ("Smoke tests", "all pass", "CI"),
        ("Tests", "all pass", "`pytest -q --cov=calc --cov-fail-under=90`"),
        ("More tests", "must pass", "`pytest --cov=more --cov-fail-under=90`"),
    ]
    repo = make_repo(CALC | files | {"more.py": "def one():\n    return 1\n"} | lens(rows))
    repo.commit(COMMENTED)

    ran = repo.run()

    integration, smoke, covered, uncovered = statuses(repo)
    assert (integration, covered, uncovered) == ("failed", "met", "failed"), ran
    assert smoke != "met"
    assert repo.result("pytest")["status"] == "pass"


def test_a_command_that_succeeds_may_still_miss_its_bar(make_repo):
    rows = [
        ("Build", "0 warnings", "`sh build.sh`"),
        ("Build", "0 errors", "`sh build.sh`"),
        ("Format", "zero reformats", "`ruff format --check calc.py ugly.py`"),
        ("Lint", "`old/` is a known gap; `new/` must be clean", "`ruff check .`"),
    ]
    files = {"build.sh": "echo 'calc.py:2:5: warning: unused value'\n", "ugly.py": "x=1\n"}
    files |= {"old/a.py": "import os\n", "new/b.py": "X = 1\n"}
    repo = make_repo(CALC | files | lens(rows))
    repo.commit(COMMENTED)

    ran = repo.run()

    assert statuses(repo) == ["failed", "met", "failed", "met"], ran
    assert "calc.py:2" in ran.finding(id="build")["citation"]
