"""Values that checks report, against the numbers in bars."""

import pytest

from tests.core.gates.judging import gates, judged, metrics, outcome, ran, stated, table

VALUES = """
< 200 ms | 199.999 | met
< 200 ms | 200 | above
≤ 200 ms | 200 ms | met
≤ 200 ms | 200.0000001ms | above
≤ 200 ms | 0.2 s | met
≤ 200 ms | 0.25s | above
≤ 0.3 s | 300 ms | met
≤ 2 s | 1,999 ms | met
≤ 2 s | 2,001 ms | above
≤ 2 s | 1.5e3 ms | met
≤ 2 min | 1m59s | met
≤ 1 h | 61 minutes | above
≤ 1 MB | 999 kB | met
≤ 1 MB | 1 MiB | above
≤ 1 MiB | 1048576 bytes | met
≥ 1,000 rps | 1200 req/s | met
≥ 1,000 rps | 59999 rpm | below
≥ 99.9% | 99.9 % | met
≥ 99.9% | 99.89 | below
> 0 | 0 | below
> 0 | 1 | met
100-200 ms | 99 | below
100-200 ms | 100 | met
100-200 ms | 201 | above
exactly 3 | 3.0 | met
exactly 3 | 4 | above
0 leaks | 0 | met
0 leaks | 2 leaks | above
zero | 1 | above
no errors | 0 | met
no errors | 3 | above
≤ 5 | -1 | met
≤ 200 ms | 3 MB | unmeasured
≤ 200 ms | 50% | unmeasured
≤ 200 ms | 3 parsecs | unmeasured
≤ 200 | 3 s | unmeasured
≤ 200 ms | fast | unmeasured
≤ 200 ms | NaN | unmeasured
≤ 200 ms | nan ms | unmeasured
≤ 200 ms | -inf | unmeasured
≥ 200 ms | Infinity | unmeasured
≤ 200 ms | | unmeasured
≤ 200 ms | null | unmeasured
≤ 200 ms | true | unmeasured
≤ 200 ms | 1,5 | unmeasured
≤ 200 ms | 100-300 | unmeasured
≤ 200 ms | > 100 | unmeasured
≤ 200 ms | 100 ms 300 ms | unmeasured
no errors | yes | unmeasured
≤ 200 ms | 1e999 | above
200 ms | 100 | unmeasured
TBD | 100 | unmeasured
works offline | yes | met
works offline | 0 | met
works offline | No | below
works offline | FALSE | below
works offline | fail | below
works offline | failed: 3 pages | below
works offline | not ok | below
works offline | no (3 pages) | below
works offline | ❌ | unmeasured
works offline | | unmeasured
works offline | NaN | unmeasured
no data is lost | yes | met
no data is lost | false | below
no data is lost | 0 | met
"""

NAMES = """
Latency | p95 < 200 ms, p99 < 500 ms | | latency p95=150; latency p99=400 | met
Latency | p95 < 200 ms, p99 < 500 ms | | p95_latency=150; p99_latency=600 | failed
Latency | p95 < 200 ms, p99 < 500 ms | | latency p95=150 | unmeasured
Latency | p95 < 200 ms, p99 < 500 ms | | latency=150 | unmeasured
Latency | p95 < 200 ms, p99 < 500 ms | `p95`, `p99` | p95=150; p99=400 | met
Latency | p95 < 200 ms | | latency=150 | met
Latency | p95 < 200 ms | | latency p50=150 | unmeasured
Latency | > 10 ms and < 200 ms | | latency=150 | met
P95 latency | < 200 ms | | p95_latency=150 | met
P95 latency | < 200 ms | | p95_latency_ms=150 | met
P95 latency | < 200 ms | | p95_latency_s=0.3 | failed
P95 latency | < 200 ms | | p99 latency=150 | unmeasured
P95 latency (ms) | < 200 | | p95 latency=0.3 s | failed
P95 latency (ms) | < 200 | | p95 latency=150 | met
Search latency | < 200 ms | | latency=150 | unmeasured
Search latency | < 200 ms | `search_ms` | search_ms=150 | met
Search latency | < 200 ms | `search_ms` | other=150 | unmeasured
Search latency | < 200 ms | `bench` | search latency=250 | failed
Search latency | < 200 ms | `bench` | | unmeasured
Search latency | < 200 ms | `bench` | memory=3 MB | unmeasured
Search latency | < 200 ms | manual | search latency=250 | failed
Export time | < 2 s for 5,000 rows | | export time=1.2 s | met
Export time | < 2 s and no rows lost | | export time=1.2 s | unmeasured
Export | < 2 s and < 100 MB | | export=1.2 s | unmeasured
Export | < 2 s and < 100 MB | `time`, `memory` | time=1.2 s; memory=50 MB | met
Export | < 2 s and < 100 MB | `time`, `memory` | time=1.2 s; memory=150 MB | failed
Max latency | < 200 ms | `bench` | min latency=5 | unmeasured
Average latency | < 200 ms | `bench` | mean latency=5; max latency=900 | met
Error count | ≤ 5 | | error_pct=3 | unmeasured
Latency | p95 < 200 ms with error rate under 1% | | latency=5 ms | unmeasured
Latency | p95 < 200 ms with error rate under 1% | `bench` | p95=5 ms; error rate=2% | failed
Coverage | ≥ 80% | | coverage=85 | met
Coverage | ≥ 80% | | coverage=75% | failed
Error rate | < 1% | | error rate=0.5% | met
Größe | ≤ 2 MB | | größe=1 MB | met
"""

BOUND_GATES = """
p95 < 200 ms | p95=150 ms | met
p95 < 200 ms | p95=250 ms | failed
p95 < 200 ms | | unmeasured
p95 < 200 ms | p50=100 ms | unmeasured
p95 < 200 ms | performance=250 | failed
p95 < 200 ms | latency=250 ms | failed
p95 < 200 ms | latency=250 | failed
responds in under 200 ms | p95=250 | failed
responds in under 200 ms | response time=150 | met
responds in under 200 ms | p50=100 ms; p95=250 ms | unmeasured
responds in under 200 ms | peak=50 MB | met
0 leaks | pages=12 | met
0 leaks | leaks=0; pages=12 | met
p95 latency under 200 ms | latency_p95=250 | failed
p95 < 200 ms, p99 < 1 s | p95=150; p99=2 s | failed
p95 < 200 ms, p99 < 1 s | p95=150 | unmeasured
the list opens in under 2 s | | met
the list opens in under 2 s | open time=3 s | failed
the list opens in under 2 s | took=3 s; rows=50 | failed
the list opens in under 2 s | rows=50 | met
only admins see salaries | | met
only admins see salaries | performance=false | failed
0 leaks | | met
0 leaks | leaks=2 | failed
no leaks | leaks=2 | failed
no leaks | leaks=0 | met
no salary is shown to staff | pages=12 | met
WCAG 2.1 AA | | met
locks after 5 failed logins | | met
sessions expire after 30 minutes | | met
passwords have at least 12 characters | | met
retries 3 times | | met
200 ms | performance=100 | unmeasured
"""

KINDS = {
    "met": [],
    "above": ["benchmark-above-ceiling"],
    "below": ["benchmark-below-floor"],
    "unmeasured": ["benchmark-unmeasured"],
}


@pytest.mark.parametrize(("target", "value", "expected"), table(VALUES))
def test_a_value_against_a_target(target, value, expected):
    _, findings = judged(metrics(f"Thing | | {target} |"), ran("bench", {"thing": value}))
    assert [finding.kind for finding in findings] == KINDS[expected]


@pytest.mark.parametrize(("title", "target", "proof", "reported", "expected"), table(NAMES))
def test_a_metric_finds_its_measures(title, target, proof, reported, expected):
    row = metrics(f"{title} | | {target} | {proof}")
    assert outcome(row, ran("bench", stated(reported))) == expected


@pytest.mark.parametrize(("bar", "reported", "expected"), table(BOUND_GATES))
def test_a_gate_is_held_to_what_its_check_reports(bar, reported, expected):
    row = gates(f"Performance | {bar} |")
    assert outcome(row, ran("bench", stated(reported), gates=("Performance",))) == expected


@pytest.mark.parametrize("value", [float("nan"), float("inf")])
def test_a_float_that_is_no_number_is_unmeasured(value):
    assert outcome(metrics("Rate | | ≥ 5 |"), ran("bench", {"rate": value})) == "unmeasured"


def test_a_finding_gives_the_row_the_value_and_the_limit():
    _, (finding,) = judged(metrics("Load | 3 s | 2 s |"), ran("bench", {"load": "2000.4 ms"}))
    assert (finding.id, finding.location) == ("load", "measure.md:5")
    assert "Load is 2.0004 s, and must be ≤ 2 s" in finding.citation
    assert finding.related_checks == ("bench",)


def test_every_check_that_reports_a_metric_must_meet_it():
    slow, fast = ran("a", {"load": 3}), ran("b", {"load": 1})
    row = metrics("Load | | < 2 s |")
    assert outcome(row, slow, fast) == outcome(row, fast, slow) == "failed"


def test_a_target_with_no_number_needs_a_check_that_passed():
    run = ran("probe", {"offline": "yes"}, exit=1)
    assert outcome(metrics("Offline | | works |"), run) != "met"


@pytest.mark.parametrize(
    ("title", "bar", "reported", "expected"),
    table("""
    Lint | 0 errors | errors=3 | failed
    Lint | 0 errors | files=3 | met
    Tests | 0 failures | failures=3 | failed
    Tests | 0 failures | tests=3 | met
    Tests | all pass | passed=3 | met
    Coverage | ≥ 80% | line_coverage=50 | failed
    Coverage | ≥ 80% | line_coverage=90 | met
    Coverage | ≥ 80% | doc_coverage=90 | unmeasured
    """),
)
def test_a_check_may_have_its_own_word_for_a_built_in_measure(title, bar, reported, expected):
    assert outcome(gates(f"{title} | {bar} | `own`"), ran("own", stated(reported))) == expected


def test_a_person_answers_only_for_the_words_that_no_measure_does():
    row = gates("Coverage | ≥ 80%, and the tests are readable | review")
    assert outcome(row, ran("unit", {"coverage_pct": 80})) == "waiting"
    assert outcome(row, ran("unit", {"coverage_pct": 79})) == "failed"
    assert outcome(row, ran("unit")) == "unmeasured"


def test_a_measure_of_one_row_is_not_lent_to_another():
    rows = metrics("Latency | | < 200 ms | `bench`", "Search latency | | < 200 ms | `bench`")
    found, _ = judged(rows, ran("bench", {"latency": 100}))
    assert [gate.status for gate in found] == ["met", "unmeasured"]
