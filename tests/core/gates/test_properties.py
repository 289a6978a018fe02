from decimal import Decimal

from hypothesis import given
from hypothesis import strategies as st

from tests.core.gates.judging import gates, judged, metrics, outcome, ran
from validate_core.bars import loosened
from validate_core.execute.labelled_numbers import labelled_numbers
from validate_core.gates.quantities import find_quantities

SPELLINGS = {
    "__lt__": ["< {}", "<{}", "under {}", "less than {}", "below {}"],
    "__le__": ["<= {}", "≤{}", "at most {}", "no more than {}", "{} or less", "must not exceed {}"],
    "__gt__": ["> {}", "more than {}", "above {}"],
    "__ge__": [">= {}", "≥ {}", "at least {}", "no less than {}", "{} or more", "never below {}"],
}
SIZES = [{"ms": 1, "s": 1000, "seconds": 1000}, {"B": 1, "kB": 1000, "MB": 10**6}, {"%": 1}]
PIECES = (
    "< <= ≥ > = - – ± ~ + , ; . ( ) / % $ ` 0 1 2.5 1,000 1,5 1e9 ms s MB rps p95 no not zero and "
    "or to from with for at least under over between baseline tests pass coverage lint errors new"
)
cells = st.lists(st.sampled_from([*PIECES.split(), *" " * 20]), max_size=14).map("".join)
numbers = st.decimals(min_value=Decimal("0.01"), max_value=10**6, places=2)


@given(st.data(), numbers, st.sampled_from([-1, 0, 1]))
def test_every_spelling_compares_exactly_at_its_edge(data, bound, side):
    def pick(choices):
        return data.draw(st.sampled_from(list(choices)))

    method, sizes = pick(SPELLINGS), pick(SIZES)
    unit, other = pick(sizes), pick(sizes)
    value = bound + side * Decimal("1e-9")
    limit = pick(SPELLINGS[method]).format(f"{bound:{pick([',', 'f'])}}{pick(['', ' '])}{unit}")
    target = pick(["{}", "p95 {}", "{} for 5,000 rows", "**{}** (WCAG 2.1)"]).format(limit)
    run = ran("bench", {"thing": f"{value * sizes[unit] / sizes[other]:f} {other}"})
    expected = "met" if getattr(value, method)(bound) else "failed"
    assert outcome(metrics(f"Thing | | {target} |"), run) == expected


@given(cells, cells, cells)
def test_no_row_is_met_without_evidence(baseline, text, value):
    for bars in (gates(f"Tests | {text} |"), metrics(f"Thing | {baseline} | {text} |")):
        assert outcome(bars, ran("other")) == "unmeasured"
        assert loosened(bars[0], bars[0]) is None
        _, findings = judged(bars, ran("tests", {"thing": value}))
        assert all(finding.citation for finding in findings)


@given(st.lists(st.lists(cells, max_size=4).map(" | ".join) | cells, max_size=4))
def test_each_number_that_is_read_from_output_is_one_number(lines):
    for _, number in labelled_numbers(lines):
        assert find_quantities(number)[0].quantity is not None
