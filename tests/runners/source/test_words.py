import re

from tests.core.plugins import install
from tests.runners.source.bars import with_bars
from tests.support import PROJECT

ROWS = {
    "Cyclomatic complexity | at most 10 per function": "cyclomatic_complexity",
    "Code complexity | McCabe < 15": "cyclomatic_complexity",
    "Complexity | average ≤ 5": "cyclomatic_complexity",
    "Complexity | ≤ 10 in changed functions": "new_cyclomatic_complexity",
    "Complexity | cyclomatic ≤ 10, cognitive ≤ 15": "cognitive_complexity cyclomatic_complexity",
    "Max function complexity | ≤ 15 (cyclomatic)": "cyclomatic_complexity",
    "Maintainability | cognitive complexity under 15 per method": "cognitive_complexity",
    "Complexity | functions ≤ 50 lines": "function_lines",
    "Method size | < 30 LOC": "function_lines",
    "Functions | no function longer than 60 lines": "function_lines",
    "Lines per function | at most 40": "function_lines",
    "Max lines per file | ≤ 400": "file_lines",
    "File length | no file over 500 lines": "file_lines",
    "Module size | new files under 300 lines of code": "new_file_lines",
    "Nesting | ≤ 3 levels deep": "nesting_depth",
    "Function arguments | max 4": "function_parameters",
    "Code duplication | < 5%": "duplicated_lines_pct",
    "Duplicated lines (%) | 3%": "duplicated_lines_pct",
    "DRY | no copy-pasted code": "duplicated_lines_pct",
    "Dead code | none": "unused_code",
    "Unused code | 0": "unused_code",
    "Hygiene | no unused exports": "unused_code",
    "Documentation coverage | ≥ 90%": "docstring_coverage_pct",
    "Javadoc | 100% of public methods": "docstring_coverage_pct",
    "Documentation | all public APIs documented": "docstring_coverage_pct",
    "Coverage | ≥ 80%": "coverage_pct",
    "Type hint coverage | ≥ 80%": "type_hint_coverage_pct",
    "Typing | Full type hints": "type_hint_coverage_pct",
    "Type Check | Full type coverage, no errors": "type_coverage_pct type_errors",
    "Type safety | zero any types": "explicit_any",
    "Types | no `any` or `@ts-ignore`": "explicit_any ts_ignores",
    "Types | any type error": "type_errors",
    "Types | no `any`": "explicit_any",
    "SATD | zero": "todo_comments",
    "Logging | no console.log in production code": "console_logs",
    "Docs | Docstrings on modules, classes, and public methods": (
        "docstring_coverage_pct module_docstring_coverage_pct"
    ),
    # Each of these is about something else.
    "Line length | ≤ 100 in every file": "",
    "File size | under 500 kB": "",
    "Complexity | ≤ 50 per file": "",
    "Total complexity | ≤ 450": "",
    "Class size | ≤ 300 lines": "",
    "Duplication | at most 6 lines": "",
    "Dead links | none": "",
    "Console | no errors": "",
    "Debug | none": "",
    "TODOs | none without a ticket": "",
    "Type safety | no implicit any": "",
    "Docstrings | Google-style docstrings on all public functions": "",
    "Docstrings | ≥ 80% per module": "",
    "API documentation | 100%": "",
}
PLUGIN = """
from validate_core.api import Measure, hookimpl

@hookimpl
def validate_measures():
    return [Measure("file_lines")]
"""


def test_rows_bind_to_the_measures_that_they_mean(make_repo):
    page = (PROJECT / "docs/runners/source.md").read_text()
    rows = ROWS | dict(re.findall(r"^\| ([^|]+ \| [^|]+) \| `(\w+)` \| `", page, re.MULTILINE))
    repo = make_repo({"app.py": "", **with_bars(*rows)})
    bars = repo.validate("plan", "--json").json["bars"]
    bound = [" ".join(sorted(bar["measures"])) for bar in bars]
    assert len(rows) > len(ROWS)
    assert dict(zip(rows, bound, strict=True)) == rows


def test_radon_is_planned_for_the_maintainability_index_of_python(make_repo):
    lens = with_bars("Maintainability Index | ≥ 20")["quality.md"]
    repo = make_repo({"app.py": "LIMIT = 3\n", "quality.md": lens})
    assert repo.validate("plan", "--json").json["bars"][0]["checks"] == ["radon-mi"]


def test_nothing_is_measured_unless_a_bar_asks(make_repo):
    repo = make_repo({"app.py": "LIMIT = 3\n"})
    checks = repo.validate("plan", "--json").json["checks"]
    assert checks
    assert [check for check in checks if check["runner"] == "source"] == []


def test_a_plugin_may_take_over_the_name_of_a_measure(make_repo):
    repo = make_repo({"app.py": "", **with_bars("Size | `file_lines` <= 9", "Nesting | ≤ 3")})
    install(repo, PLUGIN)
    checks = repo.validate("plan", "--json").json["checks"]
    assert [check["check_id"] for check in checks] == ["complexity"]
