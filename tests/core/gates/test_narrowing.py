"""Bars on a folder, on every file, on each function, and against the base."""

import pytest

from tests.core.gates.judging import gates, judged, lines, metrics, outcome, ran, table
from validate_core.bars import bind, evaluate_bars
from validate_core.records.evidence import Diagnostic, Fault, Location, Sample
from validate_core.records.measures import COVERAGE_MEASURES, LINT_MEASURES

COVERAGE = ran(
    "unit",
    provides=COVERAGE_MEASURES,
    coverage=(
        lines("src/pay/fees.py", range(1, 10), [10], changed=frozenset({1})),
        lines("src/pay/tax.py", range(1, 11)),
        lines("src/legacy/old.py", [1, 2], range(3, 11)),
        lines("src/empty.py", []),
    ),
)
LINT = ran(
    "ruff",
    provides=LINT_MEASURES,
    found=tuple(
        Diagnostic("R", "bad", Location("src/legacy/old.py", n), new=False) for n in (1, 2)
    ),
)
FUNCTIONS = ran(
    "complexity",
    provides=("cyclomatic_complexity", "new_cyclomatic_complexity"),
    samples=(
        Sample("cyclomatic_complexity", 14, Location("src/legacy/old.py", 3), "tangle"),
        Sample("cyclomatic_complexity", 4, Location("src/pay/fees.py", 1), "fee"),
        Sample("new_cyclomatic_complexity", 4, Location("src/pay/fees.py", 1), "fee"),
    ),
)

SCOPED = """
Coverage | ≥ 95% in `pay/` | met
Coverage | ≥ 96% in `src/pay/` | failed
Coverage | ≥ 90% in the `pay/` package, ≥ 70% overall | met
Coverage | ≥ 90% in `pay/`, ≥ 71% overall | failed
Coverage | ≥ 50% in `pay/` and `legacy/` | failed
Coverage | ≥ 95% (excluding `legacy/`) | met
Coverage | 100% of `src/pay/tax.py` | met
Coverage | ≥ 90% in `src/**/fe*.py` | met
`pay/` coverage | ≥ 95% | met
Coverage | ≥ 90% in `./pay/` | unmeasured
Coverage | ≥ 90% in `ship/` | unmeasured
Coverage | ≥ 20% in every file | met
Coverage | ≥ 21% per file | failed
Coverage | ≥ 90% in every file in `pay/` | met
Coverage | ≥ 91% in every file in `pay/` | failed
Coverage | ≥ 90% in every changed file | met
Coverage | ≥ 91% in every changed file | failed
Money | `coverage_pct` >= 95 in `pay/` | met
Money | `coverage_pct` >= 21 in every file | failed
Lint | no errors in `pay/` | met
Lint | no errors in `legacy/` | failed
Lint | no errors outside `legacy/` | met
Lint | at most 2 errors per file | met
Lint | at most 1 error per file | failed
Complexity | at most 10 per function | failed
Complexity | at most 10 in new code | met
Complexity | at most 10 in `pay/` | met
Complexity | average ≤ 9 | met
Complexity | average < 9 | failed
"""


@pytest.mark.parametrize(("title", "bar", "expected"), table(SCOPED))
def test_a_bar_is_held_where_it_says(title, bar, expected):
    assert outcome(gates(f"{title} | {bar} |"), COVERAGE, LINT, FUNCTIONS) == expected


def test_a_miss_cites_only_the_places_that_miss():
    rows = gates("Coverage | ≥ 90% in every file |", "Complexity | ≤ 10 |")
    _, (files, functions) = judged(rows, COVERAGE, FUNCTIONS)
    assert files.citation.endswith(
        "1 of 3 files miss it\n  src/legacy/old.py:3: 20% (2 of 10 lines)"
    )
    assert functions.citation.endswith("must be ≤ 10\n  src/legacy/old.py:3: tangle has 14")


def test_a_bare_number_answers_for_no_folder():
    assert (
        outcome(gates("Coverage | ≥ 1% in `pay/` |"), ran("a", {"coverage_pct": 99}))
        == "unmeasured"
    )


def against_base(bars, name, before, now, **settings):
    check, result = ran("bench", {name: now}, **settings)
    at_base = ran("bench", {name: before}, errors=(Fault("broken"),) * (before == "error"))[1]
    (gate,), findings = evaluate_bars(bind(bars, [check]), [result], "tree", [at_base])
    return gate.status, findings


RELATIVE = """
does not decrease | 80 | 80 | met
does not decrease | 80 | 79.99 | failed
must not drop below main | 80 | 79 | failed
no regression | 80 | 81 | met
no worse than the base | 80 | 79 | failed
never goes down | 80 | 79 | failed
ratchets | 80 | 79 | failed
drops by no more than 1% | 80 | 79 | met
must not drop by more than 1 point | 80 | 78.9 | failed
no decrease (tolerance 0.5%) | 80 | 79.5 | met
within 2% of main | 80 | 77.9 | failed
≥ base - 1 | 80 | 79 | met
≥ 85%, and does not decrease | 80 | 84 | failed
does not fall below 70% | 80 | 75 | met
does not decrease | error | 90 | unmeasured
"""


@pytest.mark.parametrize(("bar", "before", "now", "expected"), table(RELATIVE))
def test_a_percentage_against_the_bases(bar, before, now, expected):
    row = gates(f"Coverage | {bar} |")
    status, _ = against_base(row, "coverage_pct", before, now, provides=("coverage_pct",))
    assert status == expected


@pytest.mark.parametrize(
    ("bar", "name", "before", "now", "expected"),
    table("""
    no more than 10% slower than main | load | 2 s | 2200 ms | met
    no more than 10% slower than main | load | 2 s | 2201 ms | failed
    no more than 10% slower than main | load | 100 rps | 89 rps | failed
    no more than 10% slower than main | load | 100 | 150 | unmeasured
    at most 5 kB larger than main | load | 1 MB | 1.006 MB | failed
    ≤ base + 10% | load | 100 | 110 | met
    does not increase | load | 7 | 8 | failed
    no more than 10% slower | slowdown | 50% | 12% | failed
    no regressions | regressions | 3 | 3 | failed
    """),
)
def test_a_reported_value_against_the_bases(bar, name, before, now, expected):
    assert against_base(metrics(f"Load | | {bar} | `bench`"), name, before, now)[0] == expected


def test_a_person_may_accept_only_that_the_base_gave_no_value():
    row = metrics("Load | | does not increase |")
    assert against_base(row, "load", "error", 1)[1][0].acceptable
    assert not against_base(row, "load", 1, 2)[1][0].acceptable
