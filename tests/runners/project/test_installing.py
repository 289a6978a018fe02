"""Tools that the project lacks or pins, from the real registries."""

import pytest

from tests.runners.project.calc import CALC, COMMENTED

pytestmark = pytest.mark.slow

BLACK = "repos: [{repo: https://example.com/black, rev: 24.10.0, hooks: [{id: black}]}]\n"
UNFORMATTED = {"calc.py": "def add(a, b):\n    return a   +b\n"}


def test_a_pinned_tool_is_installed_once_into_the_cache_unless_that_is_forbidden(make_repo):
    repo = make_repo(CALC | {".pre-commit-config.yaml": BLACK})
    repo.commit(UNFORMATTED)

    forbidden = repo.run("--no-install").finding(id="black")
    assert "black==24.10.0 is not installed, and --no-install" in forbidden["citation"]

    ran = repo.run()
    assert "installing black==24.10.0" in ran.stderr
    assert ran.finding(id="black")["location"] == "calc.py:2"
    assert not repo.git("status", "--porcelain")

    repo.commit(COMMENTED)
    again = repo.run("--no-install")
    assert again.exit == 0 and "installing" not in again.stderr


def test_a_registry_that_is_down_gives_no_verdict(make_repo):
    repo = make_repo(CALC | {".pre-commit-config.yaml": BLACK})
    repo.commit(COMMENTED)
    repo.env |= {"PIP_INDEX_URL": "http://127.0.0.1:1/simple", "no_proxy": "127.0.0.1"}
    repo.env |= {"UV_NO_CACHE": "1", "UV_HTTP_RETRIES": "0"}
    for name in ("UV_INDEX_URL", "UV_DEFAULT_INDEX"):
        repo.env.pop(name, None)

    ran = repo.run()

    assert ran.exit == 3
    assert "its registry can't be reached" in ran.stdout + ran.stderr


def test_the_pinned_ruff_judges_in_place_of_ours(make_repo):
    config = "repos: [{repo: https://example.com/ruff, rev: v0.6.9, hooks: [{id: ruff}]}]\n"
    settings = {".pre-commit-config.yaml": config, "ruff.toml": 'required-version = "==0.6.9"\n'}
    repo = make_repo(CALC | settings)
    repo.commit({"calc.py": "import os\n" + CALC["calc.py"]})

    finding = repo.run().finding(id="ruff")

    assert (finding["rule"], finding["location"]) == ("F401", "calc.py:1")


def test_mypy_from_the_cache_sees_the_projects_packages_and_its_scope(make_repo):
    files = {"tox.ini": "[testenv:types]\ndeps = mypy==1.11.2\ncommands = mypy calc.py tests\n"}
    repo = make_repo(CALC | files | {".gitignore": ".venv\n"})
    repo.command("python", "-m", "venv", "--without-pip", ".venv")
    (packages,) = repo.root.glob(".venv/lib/*/site-packages")
    repo.write(
        {f"{packages}/rates/__init__.py": "RATE: int = 1\n", f"{packages}/rates/py.typed": ""}
    )
    repo.commit({"tests/values.py": "from rates import RATE\n\nNAME: str = RATE\n"})

    finding = repo.run("--only", "mypy").finding(id="mypy")

    assert (finding["rule"], finding["location"]) == ("assignment", "tests/values.py:3")


def test_a_node_tool_is_installed_outside_the_project(make_repo):
    config = "repos: [{repo: https://example.com/p, rev: v3.1.0, hooks: [{id: prettier}]}]\n"
    repo = make_repo({".pre-commit-config.yaml": config, "a.json": '{ "a": 1 }\n'})
    repo.commit({"a.json": '{"a":    2}\n'})

    assert repo.run().finding(id="prettier")["location"] == "a.json:1"
    assert not (repo.root / "node_modules").exists()
