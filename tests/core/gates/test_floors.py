import pytest

from validate_core.gates.demands import demands_of
from validate_core.gates.floors import split_floors
from validate_core.records.bar import Bar


def floors(text, unwanted=()):
    floor, _ = split_floors(Bar("row", "gate", "testability", text, "spine.yaml:1"), unwanted)
    demands = demands_of(floor) if floor else ()
    assert all(demand.plain for demand in demands)
    return [f"{demand.measure} {limit}" for demand in demands for limit in demand.limits]


@pytest.mark.parametrize(
    "text",
    [
        "coverage at or above 80%",
        "Every module has an owner; coverage at or above 80%",
        "Line coverage at or above 80% before any merge",
        "CI blocks merges unless coverage is at or above 80%",
        "Unit and integration test coverage at or above 80%",
        "A release needs test coverage of at least 80%",
    ],
)
def test_a_floor_is_found_amid_other_words(text):
    assert floors(text) == ["coverage_pct ≥ 80%"]


@pytest.mark.parametrize(
    "text",
    [
        "coverage at or above 80% of the core logic",
        "docstring coverage at or above 80%",
        "mutation coverage at least 60%",
        "coverage at least 80% in every file",
        "p95 under 300 ms",
    ],
)
def test_a_number_for_something_else_is_no_floor(text):
    assert floors(text) == []


def test_unwanted_measures_are_left_out():
    text = "Lighthouse SEO score at least 90; coverage at least 70%"
    assert floors(text, ["seo_score"]) == ["coverage_pct ≥ 70%"]
