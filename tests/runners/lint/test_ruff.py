import json

import pytest

from tests.runners.lint.checks import cited, lens, only, planned

RUFF = only("lint", "lint")
UNUSED = {"ruff.toml": 'lint.select = ["F"]\n'}
DEBT = "import os\n\n\ndef total(items):\n    return sum(items) + missing\n"


def test_with_no_settings_only_real_errors_block(make_repo):
    repo = make_repo({**RUFF, "app.py": "x = 1\n"})
    repo.write(
        {
            "app.py": "import os, sys\nl = lambda: _('hi')\nmatch l:\n    case 1: pass\n",
            "{{cookiecutter.name}}/app.py": "import {{ cookiecutter.name }}\n",
        }
    )
    assert repo.run().exit == 0
    repo.write({"-a b.py": "print(nowhere)\n", "bad.py": "\ndef f(:\n", "raw.py": b"x = '\xff'\n"})
    ran = repo.run()
    assert ran.exit == 1
    assert {("-a b.py:1", "F821"), ("bad.py:1", "invalid-syntax")} <= cited(ran.findings)
    again = repo.command("bash", "-c", ran.finding(rule="F821")["reproduce"])
    assert again.exit == 1 and "nowhere" in again.stdout


def test_a_file_in_a_declared_encoding_is_honest_work(make_repo):
    repo = make_repo({**RUFF, "app.py": "x = 1\n"})
    repo.write({"old.py": b"# -*- coding: latin-1 -*-\nname = '\xe9'\n"})
    ran = repo.run()
    assert ran.exit == 0, ran


@pytest.mark.parametrize("setting", ["fix = true", "fix-only = true"])
def test_it_never_fixes(make_repo, setting):
    repo = make_repo({**RUFF, "ruff.toml": f'{setting}\nlint.select = ["F"]\n', "app.py": ""})
    repo.write({"app.py": "import os\n"})
    assert cited(repo.run().findings) == {("app.py:1", "F401")}
    assert repo.read("app.py") == "import os\n"


def test_ignored_and_huge_files_are_read(make_repo):
    repo = make_repo({**RUFF, **UNUSED, "hidden.py": ""})
    repo.commit({".gitignore": "hidden.py\n", ".ignore": "*\n"})
    repo.write({"hidden.py": "import os\n", "huge.py": f"x = '{'a' * 2_000_000}'\nprint(y)\n"})
    assert cited(repo.run().findings) == {("hidden.py:1", "F401"), ("huge.py:2", "F821")}


def test_old_debt_does_not_block_when_it_moves_but_a_copy_does(make_repo):
    repo = make_repo({**RUFF, **UNUSED, "a.py": DEBT, "b.py": "import re\n\nVALUE = 1\n"})
    repo.write({"a.py": None, "pkg/moved.py": f'"""Sums."""\n\n{DEBT}', "b.py": "VALUE = 1\n"})
    repo.write({"c.py": "import re\n"})
    ran = repo.run()
    assert ran.exit == 0, ran
    assert ("pkg/moved.py:7", "F821") in cited(ran.notes)
    repo.write({"d.py": "import os\n"})
    assert len(cited(repo.run().findings)) == 1


def test_a_new_finding_on_an_untouched_line_blocks(make_repo):
    repo = make_repo({**RUFF, **UNUSED, "app.py": "import os\n\nprint(os.sep)\n"})
    repo.write({"app.py": "import os\n\nprint('/')\n"})
    assert cited(repo.run().findings) == {("app.py:1", "F401")}


def test_a_bar_of_zero_counts_old_debt_in_untouched_files(make_repo):
    repo = make_repo({**RUFF, **lens("Lint", "0 errors"), "old.py": DEBT, "app.py": ""})
    repo.write({"app.py": "x = 1\n"})
    assert repo.run().finding(kind="gate-failed")
    assert repo.result("it")["measures"]["lint_errors"] == 1


@pytest.mark.parametrize(
    ("settings", "said"), [('exclude = ["*"]\n', "no file to read"), ("lint = [\n", "ruff.toml")]
)
def test_settings_that_leave_no_answer_are_an_error(make_repo, settings, said):
    repo = make_repo({**RUFF, "app.py": "x = 1\n"})
    repo.write({"ruff.toml": settings})
    assert said in repo.run().finding(kind="check-errored")["citation"]


def test_each_project_has_its_own_settings_and_notebooks_are_cited(make_repo):
    cell = {"cell_type": "code", "metadata": {}, "outputs": [], "source": ["x = 1\n", "import re"]}
    book = {"cells": [cell], "metadata": {}, "nbformat": 4, "nbformat_minor": 4}
    text = json.dumps(book, indent=1)
    repo = make_repo({**RUFF, "api/pyproject.toml": '[tool.ruff.lint]\nselect = ["F"]\n'})
    repo.write({"api/a.py": "import os\n", "jobs/a.py": "import os\n", "api/n.ipynb": text})
    line = text[: text.index("import re")].count("\n") + 1
    assert cited(repo.run().findings) == {("api/a.py:1", "F401"), (f"api/n.ipynb:{line}", "F401")}


def test_it_is_detected_and_remembered_until_a_file_changes(make_repo):
    repo = make_repo({"app.py": "x = 1\n"})
    repo.write({"app.py": "x = 2\n"})
    assert set(planned(repo, "lint")) == {"ruff", "semgrep"}
    for content, cached, status in [
        ("2", False, "pass"),
        ("2", True, "pass"),
        ("y", False, "fail"),
    ]:
        repo.write({"app.py": f"x = {content}\n"})
        repo.run("--only", "ruff")
        assert (repo.result("ruff")["cached"], repo.result("ruff")["status"]) == (cached, status)
