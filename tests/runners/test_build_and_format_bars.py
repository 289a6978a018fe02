"""Bars on the build and on formatting, in projects that configure nothing for them."""

import json

import pytest

from tests.runners.lint.checks import cited, lens, lens_of, planned
from tests.runners.lint.real_tools import with_programs
from validate_core.testing import require_tools

BARS = lens_of(("Build", "succeeds"), ("Format", "no diff"))
BUILD, FORMAT = lens("Build", "compiles without errors"), lens("Formatting", "clean")
BACKEND = """
    def build_wheel(wheel_directory, config_settings=None, metadata_directory=None):
        open("left-behind", "w").close()
        raise RuntimeError("no licence file")
"""


def gates(repo):
    return {g["id"]: g for g in json.loads(repo.read(".validate/gates-map.json"))["gates"]}


def statuses(repo):
    return {name: gate["status"] for name, gate in gates(repo).items()}


def old_places(repo, check):
    found = repo.result(check)["diagnostics"]
    return {f"{each['place']['path']}:{each['place']['line']}" for each in found}


def test_plain_python_is_compiled_and_gets_ruffs_style(make_repo):
    files = {"calc.py": "x = 1\ny=2\n", "old.py": "x = 1\nreturn x\n", "tests/bad.py": "x = 1\n"}
    repo = make_repo(files | BARS)
    repo.write({"README.md": "Calc.\n"})
    assert "names no formatter" in planned(repo, "lint")["ruff-format"]["reason"]
    assert ("old.py:2", "syntax") in cited(repo.run().findings)
    assert statuses(repo) == {"build": "failed", "format": "failed"}
    assert old_places(repo, "ruff-format") == {"calc.py:2"}
    repo.write({"calc.py": "x = 1\ny = 2\n", "old.py": None})
    repo.run("--only", "python-build", "--only", "ruff-format")
    assert statuses(repo) == {"build": "met", "format": "met"}


def test_a_packages_wheel_is_built_in_a_copy(make_repo):
    system = "[build-system]\nrequires = []\nbuild-backend = 'backend'\nbackend-path = ['.']\n"
    repo = make_repo({"pyproject.toml": system, "backend.py": BACKEND} | BUILD)
    found = repo.run("--only", "python-build").finding(id="python-build")
    assert (found["location"], "no licence file" in found["citation"]) == ("backend.py:3", True)
    assert not (repo.root / "left-behind").exists()


def test_a_make_target_answers_and_its_old_failure_is_no_excuse(make_repo):
    require_tools("make")
    makefile = "build:\n\t! grep -Hn oops main.c\n\ttouch made\n"
    repo = make_repo(
        {"Makefile": makefile, "main.c": "int b;\noops\n", "a.c": "", "gen.py": ""} | BUILD
    )
    repo.write({"a.c": "int a;\n"})
    assert repo.run().finding(id="make-build")["location"] == "main.c:2"
    repo.write({"main.c": "\n"})
    assert repo.run().exit == 0
    assert gates(repo)["build"]["checks"] == ["make-build"]
    assert not (repo.root / "made").exists()


def test_plain_javascript_is_compiled_and_gets_prettiers_style(make_repo):
    sources = {"a.js": "let a;\nlet a;\n", "b.mjs": 'import "x";\nf(;\n', "c.js": "f( 1 );\n"}
    files = {"package.json": "{   }", "d.js": "export const d = 1;\n", **sources}
    repo = with_programs(make_repo(files | BARS), "prettier")
    found = cited(repo.run("--only", "node-compile", "--only", "prettier").findings)
    assert {place for place, rule in found if rule == "syntax"} == {"a.js:2", "b.mjs:2"}
    assert old_places(repo, "prettier") - {"a.js:2", "b.mjs:2"} == {"c.js:1"}


def test_go_is_built_and_formatted(make_repo):
    require_tools("go")
    main = "package main\n\nfunc  main() {}\n"
    repo = make_repo({"go.mod": "module a\n\ngo 1.19\n", "a.go": main} | BARS)
    only = ("--only", "go-build", "--only", "gofmt")
    repo.run(*only)
    assert statuses(repo) == {"build": "met", "format": "failed"}
    assert old_places(repo, "gofmt") == {"a.go:3"}
    assert not (repo.root / "a").exists()
    repo.write({"a.go": "package main\n\nfunc main() { missing() }\n"})
    assert ("a.go:3", "build") in cited(repo.run(*only).findings)
    assert statuses(repo) == {"build": "failed", "format": "met"}


def test_rust_that_compiles_only_for_its_tests_does_not_build(make_repo):
    require_tools("cargo", "rustfmt")
    crate = '[package]\nname = "a"\nversion = "0.1.0"\nedition = "2021"\n'
    main = "#[cfg(test)]\nfn help() {}\n\nfn main() {\n    help()\n}\n"
    repo = make_repo({"Cargo.toml": crate, "src/main.rs": main} | BARS)
    ran = repo.run("--only", "cargo-build", "--only", "rustfmt")
    assert ran.finding(id="cargo-build")["location"] == "src/main.rs:5"
    assert statuses(repo) == {"build": "failed", "format": "met"}


def package(**fields):
    return {"package.json": json.dumps(fields), "src/a.js": "f();\n"}


@pytest.mark.parametrize(
    ("files", "tool", "reason"),
    [
        ({"a.py": "", "requirements.txt": "black\n"}, "black", "depends on black"),
        ({"a.py": "", "requirements.txt": "yapf\n"}, "ruff-format", "formats with yapf"),
        (package(scripts={"format": "prettier -w src"}), "prettier", "runs `prettier -w src`"),
        (package() | {"biome.json": "{}"}, "biome-format", "biome.json configures it"),
    ],
)
def test_the_formatter_is_the_one_that_the_project_names(make_repo, files, tool, reason):
    checks = planned(make_repo(files | FORMAT), "lint").values()
    (check,) = (each for each in checks if "format_errors" in each["provides"])
    assert check["tool"] == tool and reason in check["reason"]


def test_what_cannot_be_run_leaves_its_bar_unmeasured(make_repo):
    files = package(scripts={"build": "tsc && npm publish"}, devDependencies={"dprint": "1"})
    repo = make_repo(files | {"b/setup.py": "", "b/b.py": ""} | BARS)
    repo.run("--only", "build", "--only", "prettier", "--only", "ruff-format.b")
    assert statuses(repo) == {"build": "unmeasured", "format": "unmeasured"}
    assert "was not run" in repo.result("build")["summary"]
