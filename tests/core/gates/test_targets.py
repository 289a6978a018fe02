import pytest

from tests.core.gates.judging import table
from validate_core.bars import installed_vocabulary
from validate_core.gates.targets import read_target

STATED = """
< 200 ms | < 200 ms
<200ms | < 200 ms
<= 1.5s | ≤ 1.5 s
=< 5 | ≤ 5
≤ 0.5 % | ≤ 0.5%
≥80% | ≥ 80%
>= 80 percent | ≥ 80%
＞= ８０％ | ≥ 80%
> 99.9% | > 99.9%
= 3 | = 3
fewer than twenty-five | < 25
under one hundred | < 100
one owner for each table |
aim for under 100 ms | < 100 ms
≤ 200 ms, stretch: 100 ms | ≤ 200 ms
now at most 100 ms | ≤ 100 ms
handles up to 5,000 rows in under 2 s | < 2 s
exactly 3 | = 3
at least 1,200 rps | ≥ 1200/s
At least 10k requests per second | ≥ 10000/s
at least 1 000 000 | ≥ 1000000
at most 2 MB | ≤ 2 MB
under 2 seconds | < 2 s
under a second | < 1 s
no more than 5 | ≤ 5
no more than five | ≤ 5
not more than 5% | ≤ 5%
no less than 80% | ≥ 80%
no fewer than 3 | ≥ 3
no slower than 200 ms | ≤ 200 ms
no worse than 200 ms | ?
must not exceed 250 kB | ≤ 250 kB
doesn't exceed 250 kB | ≤ 250 kB
never drops below 80% | ≥ 80%
cannot go over 3 | ≤ 3
build fails if coverage is below 80% | ≥ 80%
less than or equal to 4 | ≤ 4
greater than or equal to 4 | ≥ 4
at or above 80% | ≥ 80%
80% or more | ≥ 80%
80% or higher | ≥ 80%
80% and above | ≥ 80%
90% or better | ≥ 90%
200 ms or less | ≤ 200 ms
200 ms or faster | ≤ 200 ms
80%+ | ≥ 80%
90+ | ≥ 90
max 300 ms | ≤ 300 ms
max. 300 ms | ≤ 300 ms
300 ms max | ≤ 300 ms
min 80% | ≥ 80%
minimum: 80% | ≥ 80%
80% minimum | ≥ 80%
≤ 5 min | ≤ 5 min
5 min max | ≤ 5 min
5 min | ?
within 5 minutes | ≤ 5 min
up to 3 | ≤ 3
< 1 min 30 s | < 90 s
< 1m30s | < 90 s
≤ $0.05 | ≤ 0.05 $
< 1e-3 | < 0.001
< .5 s | < 0.5 s
≥ 10^6 | ≥ 1000000
< 2 × 10⁻³ | < 0.002
≥ 80%¹ | ≥ 80%
≥ 2^20 | ?
< ½ s | ?
≥ 1.5 billion | ≥ 1500000000
≥ -3 | ≥ -3
≥ 4.5/5 | ≥ 4.5/5
≥ 90/100 | ≥ 90%
< 50 µs | < 50 μs
≥ 100 MB/s | ≥ 100 MB/s
100-200 ms | ≥ 100 ms, ≤ 200 ms
100 – 200ms | ≥ 100 ms, ≤ 200 ms
100 to 200 ms | ≥ 100 ms, ≤ 200 ms
500 ms to 2 s | ≥ 0.5 s, ≤ 2 s
between 1 and 5% | ≥ 1%, ≤ 5%
between 1,000 and 2,000 | ≥ 1000, ≤ 2000
1..5 | ≥ 1, ≤ 5
50 ± 5 ms | ≥ 45 ms, ≤ 55 ms
>= 10 and <= 20 | ≥ 10, ≤ 20
> 10, < 20 | > 10, < 20
10 < x < 20 | > 10, < 20
200-100 ms | ?
from 400 ms down to 200 ms | ≤ 200 ms
reduce from 400 ms to 200 ms | ≤ 200 ms
400 ms → 200 ms | ≤ 200 ms
p95 < 200 ms, p99 < 500 ms | < 200 ms, < 500 ms
p95 < 200 ms; error rate ≤ 1% | < 200 ms, ≤ 1%
p95<200ms p99<500ms | < 200 ms, < 500 ms
p50 ≤ 50 ms / p99 ≤ 1 s | ≤ 50 ms, ≤ 1 s
p95 under 200 ms p99 under 500 ms | < 200 ms, < 500 ms
lines 80%, branches 70% | ≥ 80%, ≥ 70%
80% lines / 70% branches | ≥ 80%, ≥ 70%
≥ 80% lines, 70% branches | ≥ 80%, ≥ 70%
80% minimum, 90% target | ≥ 80%
≤ 300 lines (warning), 400 maximum | ≤ 400
HIGH/CRITICAL | ≤ 0
≤ 1.5× baseline | ≤ base + 50%
≤ baseline + 10 ms | ≤ base + 10 ms
0 errors and at most 10 warnings | ≤ 0, ≤ 10
0 errors, < 10 warnings | ≤ 0, < 10
< 2 s for 5,000 rows | < 2 s
5,000 rows export in under 2 s | < 2 s
exports 5,000 rows in 2 s | ≤ 2 s
p95 < 300 ms at 100 rps | < 300 ms
p95 < 300 ms under 50 concurrent users | < 300 ms
p95 < 300 ms with up to 10,000 rows | < 300 ms
p95 < 300 ms (100 rps) | ?
p95 < 300 ms, 50 concurrent users | < 300 ms
p95 < 300 ms over 5 minutes | < 300 ms
< 200 ms with < 1% errors | < 200 ms, < 1%
under 2 s with memory below 100 MB | < 2 s, < 100 MB
under 2 s with files under 10 MB | < 2 s
Chrome < 2 s | < 2 s
95th percentile < 300 ms | < 300 ms
p99.9 < 1 s | < 1 s
95% of requests under 200 ms | < 200 ms
≥ 99.9% over 30 days | ≥ 99.9%
99.9% over 30 days | ≥ 99.9%
99.9% over a 30-day window | ≥ 99.9%
< 1% 5xx | < 1%
HTTP 500 rate < 1% | < 1%
LCP < 2.5 s on 4G | < 2.5 s
≥ 80% (currently 72%) | ≥ 80%
≥ 80% by 2026-03-01 | ≥ 80%
≥ 80% by Q3 2026 | ≥ 80%
contrast ≥ 4.5:1 | ≥ 4.5
WCAG 2.1 AA |
WCAG 2.1 AA, 0 violations | ≤ 0
TLS 1.2 or later |
TLS ≥ 1.2 |
Python 3.11+ |
works on Node 20 |
ISO 27001 and SOC 2 |
OWASP Top 10 |
returns 404 for a missing order |
SHA-256 everywhere |
UTF-8 output |
see `retry(3)` |
`< 200 ms` | < 200 ms
0 leaks | ≤ 0
zero | ≤ 0
Zero data loss | ≤ 0
no errors | ≤ 0
none | ≤ 0
0 | ≤ 0
0% | ≤ 0%
80% | ≥ 80%
100% | ≥ 100%
200 ms | ?
42 | ?
~200 ms | ?
about 200 ms | ?
20% faster | ?
reduce by 20% | ?
+10% | ?
within 10% of baseline | at most 10% worse than the base
within 5% of the previous release | ?
< 1,5 s | ?
< 1.000,5 | ?
< | ?
≤ TBD | ?
TBD | ?
!= 0 | ?
not 0 | ?
< 200 furlongs | < 200
"""

FROM_BASELINE = """
400 ms | 200 ms | ≤ 200 ms
0.4 s | 200 ms | ≤ 200 ms
100 ms | 1 s | ≥ 1 s
400 ms | 200 | ≤ 200 ms
1,000 | 5,000 | ≥ 5000
~12 | 3 | ≤ 3
12 per week | 3 | ≤ 3/wk
5% | 1% | ≤ 1%
5 | 1% | ≤ 1%
60% | 80% | ≥ 80%
80% | 80% | ≥ 80%
n/a | 80% | ≥ 80%
none today | 5 | ?
n/a | 5 | ?
5 | 5 | ?
2 MB | 200 ms | ?
400 ms | < 500 ms | < 500 ms
400 ms (p95, 2025-01-01) | 200 ms | ≤ 200 ms
p95 400 ms, p99 900 ms | p95 200 ms, p99 500 ms | ≤ 200 ms, ≤ 500 ms
400 ms | ≤ baseline | ≤ 400 ms
n/a | ≤ baseline | ?
10-20 | 15 | ?
400 ms | at least 20% faster | ?
400 ms | down by at least 20% | ?
400 ms | 200 ms under 100 rps | ≤ 200 ms
9 | down to 3 | ≤ 3
100 | a total of 500 | ≥ 500
9 | three | ≤ 3
9 | no higher than today | ≤ 9
9 | no regression | ?
10 | supports up to 5,000 users | ≥ 5000
-5 | 0 | ≥ 0
"""


def limits(text, baseline=""):
    clauses = read_target(text, baseline, "", installed_vocabulary().before_version)
    if any(clause.problem for clause in clauses):
        return "?"
    return ", ".join(str(limit) for clause in clauses for limit in clause.limits)


@pytest.mark.parametrize(("text", "expected"), table(STATED))
def test_a_cell_states_its_limits(text, expected):
    assert limits(text) == expected


@pytest.mark.parametrize(("baseline", "text", "expected"), table(FROM_BASELINE))
def test_a_bare_number_takes_its_direction_from_the_baseline(baseline, text, expected):
    assert limits(text, baseline) == expected
