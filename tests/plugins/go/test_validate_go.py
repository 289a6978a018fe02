"""The outside plugin validate-go, installed with pip beside the built-in runner."""

import re
import subprocess

import pytest

from tests.installing import pip_install
from tests.runners.go.projects import CALC, GO_VARIABLES, add, cited, then
from tests.support import PROJECT
from validate_core.testing import require_tools

FOLDER = "plugins/validate-go"
RELEASE = "cd2a1f6"
STORED = "checks: [{check_id: unit, runner: go, options: {tags: extra, flags: -short}}]"


def as_released(folder):
    archive = subprocess.run(["git", "archive", RELEASE, FOLDER], cwd=PROJECT, capture_output=True)
    if archive.returncode:
        pytest.skip(f"this clone lacks the release's commit {RELEASE}")
    subprocess.run(["tar", "-x", "-C", folder], input=archive.stdout, check=True)
    return folder / FOLDER


@pytest.mark.slow
@pytest.mark.parametrize("version", ["released", "current", "uninstalled"])
def test_the_same_settings_work_and_each_test_runs_once(make_repo, tmp_path, version):
    require_tools("go")
    body = 'if testing.Short() && Add(2, 2) != 4 { t.Error("not 4") }'
    tagged = {"z_test.go": "//go:build extra\n" + then("", body)["z_test.go"]}
    repo = make_repo(CALC | tagged | {"validate.yaml": STORED})
    repo.env |= GO_VARIABLES
    if version != "uninstalled":
        source = as_released(tmp_path) if version == "released" else PROJECT / FOLDER
        repo.env["PYTHONPATH"] = str(pip_install(source, tmp_path / "installed"))
    repo.write({"calc.go": add("a*b + 1")})
    assert cited(repo.run()) == {"z_test.go:4": "example.com/calc.TestZ: not 4"}
    results = {path.stem for path in (repo.root / ".validate/results").glob("*.log")}
    assert {name for name in results if name.startswith(("go", "unit"))} == {"unit", "go-vet"}
    unit = repo.result("unit")
    assert sorted(test["name"] for test in unit["tests"]) == ["TestAdd", "TestZ"]
    # Only the built-in runner gives this flag.
    assert ("-fullpath" in unit["command"]) is (version == "uninstalled")


def test_it_imports_only_the_public_api():
    source = "".join(path.read_text() for path in (PROJECT / FOLDER).glob("src/**/*.py"))
    imported = set(re.findall(r"(?:from|import) (validate_(?!go)[\w.]+)", source))
    assert imported == {"validate_core.api"}
