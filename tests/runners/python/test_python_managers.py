"""Environments that Poetry, Hatch and PDM keep outside the repository."""

import os
from pathlib import Path

import pytest

from tests.runners.python.shop import BROKEN_CART, SHOP, environment, own_environment


@pytest.fixture
def managed(make_repo, tmp_path):
    def make(settings, files=None):
        """A project whose managers are on the PATH, and whose `python3` has no pytest."""
        repo = make_repo(
            SHOP | {"pyproject.toml": SHOP["pyproject.toml"] + settings} | (files or {})
        )
        repo.env |= {
            "PATH": os.pathsep.join([f"{environment('managers')}/bin", repo.env["PATH"]]),
            "HATCH_DATA_DIR": str(tmp_path / "hatch"),
            "POETRY_VIRTUALENVS_PATH": str(tmp_path / "poetry"),
        }
        return repo

    return make


def assert_tests_run_in(repo, prefix):
    repo.write({"shop/cart.py": BROKEN_CART})
    finding = repo.run().finding(id="pytest")
    assert finding["kind"] == "regression-broken"
    assert f"{prefix}/bin/python" in finding["reproduce"]


def test_poetrys_environment_is_used(managed):
    repo = managed("[tool.poetry]\npackage-mode = false\n")
    assert repo.command("poetry", "env", "use", "python3").exit == 0
    prefix = repo.command("poetry", "env", "info", "--path").stdout.strip()
    (packages,) = Path(prefix).glob("lib/*/site-packages")
    (lent,) = environment("plugins").glob("lib/*/site-packages")
    (packages / "lent.pth").write_text(str(lent))
    assert_tests_run_in(repo, prefix)


@pytest.mark.parametrize("name", ["hatch-test", "unit"])
def test_of_hatchs_environments_the_one_with_pytest_is_used(managed, name):
    repo = managed("[tool.hatch.envs.unit]\n")
    default, prefix = (
        Path(repo.command("hatch", "env", "find", each).stdout.splitlines()[-1])
        for each in ("default", name)
    )
    own_environment(repo, str(default), with_pytest=False)
    prefix.symlink_to(environment("new"))
    assert_tests_run_in(repo, prefix)


def test_pdms_choice_is_used(managed):
    repo = managed("", {".gitignore": ".pdm-python\n"})
    repo.write({".pdm-python": f"{environment('new')}/bin/python"})
    assert_tests_run_in(repo, environment("new"))


def test_the_advice_for_a_venv_works_without_pip(make_repo):
    repo = make_repo(SHOP)
    own_environment(repo, with_pytest=False)
    assert "-m ensurepip && .venv/bin/python -m pip install" in repo.validate("doctor").stdout
    repo.write({".venv/pyvenv.cfg": repo.read(".venv/pyvenv.cfg") + "uv = 0.9.0\n"})
    assert "uv pip install --python .venv/bin/python pytest" in repo.validate("doctor").stdout


def test_a_locked_project_with_no_environment_is_told_to_make_it(make_repo, tmp_path):
    repo = make_repo(SHOP | {"uv.lock": "version = 1\n"})
    bare = tmp_path / "system/bin/python3"
    bare.parent.mkdir(parents=True)
    bare.write_text(f'#!/bin/sh\nexec {environment("managers")}/bin/python "$@"\n')
    bare.chmod(0o755)
    repo.env["PATH"] = os.pathsep.join([str(bare.parent), repo.env["PATH"]])
    assert "pytest: uv sync" in repo.validate("doctor").stdout

    repo.write({"uv.lock": None})
    (tmp_path / "system/lib/python3.12").mkdir(parents=True)
    (tmp_path / "system/lib/python3.12/EXTERNALLY-MANAGED").touch()
    assert "pytest: python3 -m venv .venv && " in repo.validate("doctor").stdout
