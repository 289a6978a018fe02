import pytest

from tests.runners.lint.checks import cited, only

SARIF = "ruff check --no-cache --select F --output-format sarif ."


@pytest.mark.parametrize(
    "check",
    [{"command": SARIF}, {"command": SARIF + " -o {out}/a.sarif", "reports": ["{out}/a.sarif"]}],
    ids=["standard output", "file"],
)
def test_any_tool_with_a_known_format_blocks_only_on_what_is_new(make_repo, check):
    repo = make_repo({**only("lint", "lint", **check), "app.py": "import os\n"})
    repo.write({"app.py": "import re\nimport os\n"})
    ran = repo.run()
    assert cited(ran.findings) == {("app.py:1", "F401")}
    assert cited(ran.notes) == {("app.py:2", "F401")}


@pytest.mark.parametrize(
    ("command", "status", "said"),
    [
        ("echo fine", "pass", ""),
        ("echo 'a.c: too long'; exit 1", "fail", "a.c: too long"),
        ("no-such-linter", "error", "could not run"),
        (SARIF + " --exit-zero | head -n 4", "error", ""),
        ("echo '<checkstyle><file name=\"a\">'", "error", ""),
        (SARIF + "; exit 2", "error", "exit 2"),
    ],
)
def test_without_a_whole_report_the_exit_code_is_all_there_is(make_repo, command, status, said):
    repo = make_repo({**only("lint", "lint", command=command), "app.py": "x = 1\n"})
    ran = repo.run()
    assert repo.result("it")["status"] == status, ran
    assert said in str(ran.findings)


def test_a_class_that_it_lacks_is_refused(make_repo):
    ran = make_repo(only("lint", "tests")).run()
    assert ran.exit == 2
    assert "validate.yaml:1" in ran.stdout and "use lint, scan or audit" in ran.stdout
