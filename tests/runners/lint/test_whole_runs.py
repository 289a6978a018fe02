"""Tools that judge a whole project, on the real programs: their numbers, and their verdicts."""

import json

import pytest

from tests.runners.lint.checks import lens
from tests.runners.lint.real_tools import found, with_programs

OLD = '''\
"""Sums."""


def add(a, b):
    """Add."""
    return a + b if b else a
'''
GRADE = """\


def grade(n):
    for step in (1, 2):
        if n > 90 and step:
            return "a"
        if n > 80 or n < 0:
            return "b"
    return "c"
"""
BASE = {"pkg/__init__.py": '"""A package."""\n', "pkg/calc.py": OLD}


def declared(paths="", **args):
    checks = [
        {"check_id": name, "runner": "lint", "options": {"tool": name, "args": its, "paths": paths}}
        for name, its in args.items()
    ]
    for check in checks:
        check["options"] = {key: value for key, value in check["options"].items() if value}
    return {"validate.yaml": json.dumps({"detect": False, "checks": checks})}


def samples(repo, tool, measure):
    result = repo.result(tool)
    assert result["status"] != "error", result["errors"]
    return {
        (each["place"]["path"], each["place"].get("line"), each.get("name"), each["value"])
        for each in result["samples"]
        if each["measure"] == measure
    }


def test_each_function_is_rated_and_a_threshold_fails(make_repo):
    tools = {
        "radon": "--min C",
        "xenon": "--max-absolute A",
        "lizard": "-C 5",
        "complexipy": "--max-complexity-allowed 5",
    }
    repo = with_programs(make_repo(BASE | declared("pkg", **tools)), *tools)
    repo.write({"pkg/calc.py": OLD + GRADE})
    repo.run()
    for tool in tools:
        kind, old, new = ("cognitive", 1, 7) if tool == "complexipy" else ("cyclomatic", 2, 6)
        grade = ("pkg/calc.py", 9, "grade", new)
        assert samples(repo, tool, f"{kind}_complexity") == {("pkg/calc.py", 4, "add", old), grade}
        assert samples(repo, tool, f"new_{kind}_complexity") == {grade}
        fails = tool != "radon"
        assert found(repo, tool) == ({("pkg/calc.py:9", tool)} if fails else set())
        assert repo.result(tool)["exit"] == fails
    assert repo.git("status", "--short") == "M pkg/calc.py"


def test_copies_docstrings_and_unused_things(make_repo):
    tools = {
        "jscpd": "--min-tokens 20 --threshold 10",
        "interrogate": "--fail-under 80",
        "vulture": "",
        "pydocstyle": "--select=D103",
        "deptry": "",
    }
    project = {"pyproject.toml": '[project]\nname = "pkg"\nversion = "1"\ndependencies = []\n'}
    base = BASE | project | {"pkg/calc.py": OLD + GRADE}
    repo = with_programs(make_repo(base | declared("pkg", **tools)), *tools)
    repo.write({"pkg/more.py": f'"""More."""\nimport absent{GRADE}'})
    repo.run()
    assert ("pkg/more.py", 4, "the same as pkg/calc.py:9-15", 7) in samples(
        repo, "jscpd", "duplicated_lines_pct"
    )
    assert repo.result("jscpd")["measures"]["duplicated_lines_pct"] == pytest.approx(100 * 7 / 25)
    assert [rule for _, rule in found(repo, "jscpd")] == ["threshold"]
    measures = repo.result("interrogate")["measures"]
    assert measures["docstring_coverage_pct"] == pytest.approx(100 * 4 / 6)
    assert measures["new_docstring_coverage_pct"] == 50
    measures = repo.result("vulture")["measures"]
    assert (measures["unused_code"], measures["new_unused_code"]) == (4, 2)
    assert found(repo, "pydocstyle") == {("pkg/more.py:4", "D103")}
    assert found(repo, "deptry") == {("pkg/more.py:2", "DEP001")}


def test_a_pipelines_limits_block_once_they_are_missed(make_repo):
    contract = "[importlinter:contract:a]\nname = Layers\ntype = layers\nlayers =\n  pkg.web\n"
    base = BASE | {
        "pkg/web.py": '"""Pages."""\n',
        ".importlinter": f"[importlinter]\nroot_package = pkg\n{contract}  pkg.calc\n",
        "Makefile": "lint:\n\tinterrogate -f 100 pkg\n\txenon -a A -m A pkg\n\tlint-imports\n"
        "check:\n\tradon cc -nb pkg | awk '{ exit 1 }'\n",
    }
    repo = with_programs(make_repo(base), "interrogate", "xenon")
    repo.write({"pkg/calc.py": f"from pkg import web\n{GRADE}"})
    repo.run("--only", "interrogate,xenon,import-linter,radon")
    assert repo.result("radon")["status"] == "fail"
    assert found(repo, "interrogate") == {("Makefile:1", "fail-under")}
    assert found(repo, "xenon") == {("pkg/calc.py", "xenon"), ("Makefile:1", "average")}
    assert found(repo, "import-linter") == {("pkg/calc.py:1", "contract")}


@pytest.mark.slow
def test_pylints_score_decides_where_only_a_bar_asks_for_it(make_repo):
    repo = with_programs(make_repo(BASE | lens("Pylint", "≥ 9/10")), "pylint")
    repo.write({"pkg/calc.py": OLD + GRADE})
    ran = repo.run("--only", "pylint")
    assert repo.result("pylint")["measures"]["pylint_score"] == 8.89
    assert repo.result("pylint")["status"] == "pass"
    assert ["8.89" in f["citation"] for f in ran.findings if f["kind"] == "gate-failed"] == [True]
