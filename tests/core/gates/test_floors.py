import pytest

from validate_core.api import split_floors
from validate_core.bars import installed_vocabulary
from validate_core.gates.requirements import requirements_of
from validate_core.records.bar import Bar


def floors(text):
    floor, _ = split_floors(Bar("row", "gate", "testability", text, "spine.yaml:1"))
    requirements = requirements_of(floor, installed_vocabulary()) if floor else ()
    assert all(requirement.exact for requirement in requirements)
    return [
        f"{requirement.measure} {limit}"
        for requirement in requirements
        for limit in requirement.limits
    ]


@pytest.mark.parametrize(
    "text",
    [
        "coverage at or above 80%",
        "Every module has an owner; coverage at or above 80%",
        "Line coverage at or above 80% before any merge",
        "CI blocks merges unless coverage is at or above 80%",
        "Unit and integration test coverage at or above 80%",
        "A release needs test coverage of at least 80%",
        "Every pull request keeps line coverage at 80% or more",
        "Line coverage >= 80% on main",
        "Merges are blocked if coverage falls below 80%",
        "No merge with coverage below 80%",
    ],
)
def test_a_floor_is_found_amid_other_words(text):
    assert floors(text) == ["coverage_pct ≥ 80%"]


@pytest.mark.parametrize(
    "text",
    [
        "coverage at or above 80% of the core logic",
        "requirement coverage at least 60%",
        "p95 under 300 ms",
    ],
)
def test_a_number_for_something_else_is_no_floor(text):
    assert floors(text) == []


def test_docstring_coverage_is_no_floor_on_test_coverage():
    assert floors("docstring coverage at or above 80%") == ["docstring_coverage_pct ≥ 80%"]


@pytest.mark.parametrize(
    ("text", "floor"),
    [
        ("Zero lint errors before any merge", "lint_errors ≤ 0"),
        ("No known vulnerabilities at release", "vulnerabilities ≤ 0"),
        ("New code has at least 90% coverage before it ships", "diff_coverage_pct ≥ 90%"),
    ],
)
def test_words_that_say_when_a_floor_applies_do_not_narrow_it(text, floor):
    assert floors(text) == [floor]


def test_a_floor_on_statements_has_its_own_measure():
    assert floors("Statement coverage >= 80% on main") == ["statement_coverage_pct ≥ 80%"]
