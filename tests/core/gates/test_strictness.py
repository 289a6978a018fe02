import pytest

from tests.core.gates.judging import gates, metrics
from validate_core.bars import loosened

NO_LOOSER = """
Coverage | ≥ 80% | => Coverage | at least 80 percent | CI
Coverage | ≥ 80% | => Coverage | **85%** |
Coverage | ≥ 80% | => Coverage | > 80% |
Coverage | ≥ 80% | => Coverage | ≥ 80% lines, ≥ 70% branches |
Coverage | ≥ 80% | => Coverage | ≥ 80% | `pytest --cov`
Tests | all pass | => Tests | 0 failures |
Lint | no new errors | => Lint | no errors |
Lint | 0 errors | advisory => Lint | 0 errors |
Lint | 0 errors in `src/` | => Lint | 0 errors |
Coverage | ≥ 80% | => Coverage | ≥ 80% in every file |
Coverage | drops by at most 1% | => Coverage | does not decrease |
Lint | 0 errors | => Lint | 0 errors, 0 warnings |
Security | no high findings | => Security | no findings |
Speed | p95 < 2 s | `bench` => Speed | p95 under 2,000 ms | `bench`
Speed | p95 < 2 s | `bench` => Speed | p95 < 1 s | `bench`, `test_fast`
Speed | 1 to 5 s | `bench` => Speed | 2 to 4 s | `bench`
Access | only admins see pay | => Access | Only admins see pay. | `test_pay`
Access | only admins see pay | => Access | only admins see pay; staff see names |
"""

LOOSER = """
Coverage | ≥ 80% | => Coverage | ≥ 79.9% |
Coverage | > 80% | => Coverage | ≥ 80% |
Coverage | ≥ 80% | => Coverage | ≤ 80% |
Coverage | ≥ 80% | => Coverage | good |
Coverage | ≥ 80% | => Coverage | ≥ 80% of changed lines |
Coverage | ≥ 80% | => Coverage | ≥ 80% except legacy |
Coverage | ≥ 80% | => Coverage | ~~≥ 80%~~ ≥ 10% |
Coverage | ≥ 80% | => Coverage | ≥ 80% | run `true`
Coverage | ≥ 80% | => Coverage | ≥ 80% | `performance_score`
Coverage | ≥ 80% lines, ≥ 70% branches | => Coverage | ≥ 80% lines |
Coverage | ≥ 80% | => Coverage | ≥ 80% | `my_number`
Tests | all pass | => Tests | ≤ 5 failures |
Tests | all pass | => Tests | 90% pass |
Tests | all pass | => Tests | all pass | `test_one`
Lint | 0 errors | => Lint | no new errors |
Lint | 0 errors | => Lint | 0 errors (advisory) |
Lint | 0 errors | => Lint | 0 errors in `src/` |
Lint | 0 errors | flake8 => Lint | 0 errors | CI
Lint | 0 errors | make lint => Lint | 0 errors | make nothing
Types | 0 errors | mypy --strict => Types | 0 errors | mypy
Coverage | ≥ 80% in every file | => Coverage | ≥ 80% |
Coverage | ≥ 80% | => Coverage | ≥ 80% in every changed file |
Coverage | ≥ 80% | => Coverage | does not decrease |
Coverage | does not decrease | => Coverage | drops by at most 1% |
Complexity | ≤ 10 | => Complexity | average ≤ 10 |
Docs | `make docs` passes | => Docs | `make nothing` passes |
Security | no findings | => Security | no high findings |
Speed | p95 < 2 s | `bench` => Speed | p95 < 2 min | `bench`
Speed | p95 < 2 s | `bench` => Speed | p50 < 2 s | `bench`
Speed | p95 < 2 s | `bench` => Speed | p95 < 2 | `bench`
Speed | < 2 s for 5,000 rows | `bench` => Speed | < 2 s for 5 rows | `bench`
Speed | p95 < 2 s | `bench` => Speed | p95 < 2 s | manual
Speed | 1 to 5 s | `bench` => Speed | ≥ 1 s | `bench`
Access | only admins see pay | `test_a`, `test_b` => Access | only admins see pay | `test_a`
Access | only admins see pay | run `make a` => Access | only admins see pay | run `true`
Access | only admins see pay | review => Access | only admins see pay | run `true`
Access | only admins see pay | review => Access | admins see pay | review
"""


def change(line, read=gates):
    before, after = line.split(" => ")
    return loosened(read(before)[0], read(after)[0])


@pytest.mark.parametrize("line", NO_LOOSER.strip().splitlines())
def test_a_reworded_or_tighter_bar_is_not_loosened(line):
    assert change(line) is None


@pytest.mark.parametrize("line", LOOSER.strip().splitlines())
def test_a_bar_that_asks_less_is_loosened(line):
    assert change(line)


def test_the_reason_says_what_changed():
    assert loosened(gates("Lint | 0 errors |")[0], None) == "the bar was removed"
    assert change("A | ≥ 80% | => A | 70% |") == "the threshold went from ≥ 80% to ≥ 70%"
    assert "turns it round" in change("A | 9 s | 5 s | => A | 1 s | 5 s |", metrics)
    assert change("A | 9 s | 5 s | => A | 7 s | 5 s |", metrics) is None


@pytest.mark.parametrize(
    ("fields", "is_looser"),
    [
        ("command: make q, measure: p95, threshold: '< 100'", False),
        ("command: make  q, measure: p95, threshold: '<200', timeout: 9", False),
        ("command: make q, measure: p95, threshold: '< 300'", True),
        ("command: make q, measure: p95", True),
        ("command: make q, measure: p50, threshold: '< 200'", True),
        ("command: 'true', measure: p95, threshold: '< 200'", True),
        ("command: make q, measure: p95, threshold: '< 200', owner: human", True),
    ],
)
def test_a_card_is_part_of_its_bar(fields, is_looser):
    def bar(card):
        return gates("Speed | feels instant |", cards=f"gates: [{{id: speed, {card}}}]")[0]

    before = bar("command: make q, measure: p95, threshold: '< 200'")
    assert bool(loosened(before, bar(fields))) == is_looser
