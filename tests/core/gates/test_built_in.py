"""Rows that plainly speak of a built-in measure, against one project's results."""

import pytest

from tests.core.gates.judging import cases, gates, judged, lines, metrics, old, outcome, ran, table
from validate_core.records.evidence import Fault
from validate_core.records.measures import COVERAGE_MEASURES, LINT_MEASURES, TEST_MEASURES


def project(healthy):
    """All is at its best, or all at its worst."""
    tests = cases(test_a="passed", test_b="passed" if healthy else "failed")
    tests += () if healthy else cases(test_c="skipped")
    covered, missed = (range(1, 101), ()) if healthy else (range(1, 51), range(51, 101))
    branches = ((1, 2 if healthy else 1, 2),)
    coverage = (lines("a.py", covered, missed, branches=branches, changed=frozenset({1, 100})),)
    found = () if healthy else old(*["error", "warning"] * 20)
    score = 100 if healthy else 50
    scores = ("performance_score", "accessibility_score", "best_practices_score", "seo_score")
    scanners = ("type_errors", "security_findings", "vulnerabilities", "sql_violations")
    return [
        ran(
            "pytest",
            tests=tests,
            coverage=coverage,
            check_class="tests",
            provides=TEST_MEASURES + COVERAGE_MEASURES,
        ),
        ran("ruff", found=found, check_class="lint", provides=LINT_MEASURES),
        *(ran(f"scan-{n}", found=found, provides=(n,)) for n in (*scanners, "a11y_errors")),
        ran("lighthouse", dict.fromkeys(scores, score), provides=scores),
        ran("sonar-scan", {"sonar_gate": "OK" if healthy else "ERROR"}, provides=("sonar_gate",)),
        ran("vite", {"bundle_size": 1000 if healthy else 10**7}, provides=("bundle_size",)),
        ran("make", exit=int(not healthy), check_class="build"),
    ]


HEALTHY, SICK = project(True), project(False)

PLAIN = """
Coverage | ≥ 80% |
Coverage | 80% | CI
Coverage | >= 80 | pytest-cov
Test coverage | at least 80% of lines | coverage report
Code coverage | Line coverage must stay above 80% | CI
Unit test coverage | 80% minimum | `pytest --cov`
Coverage | ≥ 80% lines, ≥ 70% branches | JaCoCo
Coverage | line and branch ≥ 80% |
Coverage (%) | ≥ 80 |
Branch coverage | ≥ 70% |
Diff coverage | ≥ 90% |
Coverage | ≥ 90% on changed lines |
Coverage | 100% of new code |
Coverage | ≥ 80% overall, ≥ 90% on new code |
Coverage | Coverage does not fall below 80% |
Coverage | ≥ 80% of the lines are covered by tests |
Coverage | ≥ 80% of lines executed by the test suite |
Maintainability | line coverage ≥ 80% | CI
Testing | ≥ 80% coverage | CI
Testing | All tests pass with at least 80% coverage | CI
Testing | all tests pass and coverage ≥ 80% | CI
Anything | coverage_pct ≥ 80 |
Tests | all pass |
Tests | All passing | pytest
Tests | All tests pass. | CI
Tests | green | CI
Tests | 100% pass |
Tests | 100% passing |
Tests | pass rate 100% |
Tests | 0 failures |
Tests | no failing tests |
Tests | no failures or errors |
Tests | all pass, none skipped |
Tests | 0 skipped |
Tests | at least 2 pass |
Tests | must pass |
Tests | all pass in under 5 minutes |
Security | 0 critical, 0 high | semgrep
Coverage | ≥ 80% (excluding tests) |
Tests | ✅ all pass |
Tests | Every test in the suite passes | `pytest`
Unit tests | all pass | run on every PR
Correctness | the full test suite passes | CI
Correctness | All unit tests pass | pytest
Regression | no existing test breaks | CI
Regressions | existing tests still pass | CI
Test pass rate | 100% |
Failing tests | 0 |
Lint | 0 errors |
Lint | clean | ruff
Lint | passes |
Lint | no errors or warnings |
Lint | 0 errors, ≤ 10 warnings |
Lint | zero violations |
Lint | 0 | ruff
Lint | No lint errors | `ruff check .`
Lint | `ruff check` is clean |
Linting | ESLint reports no problems |
Lint errors | 0 |
Code style | ruff passes with no errors |
Code quality | no linter warnings |
Style | 0 errors | ruff
Static analysis | 0 findings |
Types | 0 errors | mypy
Types | mypy --strict passes |
Type safety | no type errors | tsc
Type checking | clean | mypy
Lint & types | 0 errors |
Security | 0 findings | semgrep
Security | no high or critical findings | SAST scan
Security | 0 high-severity findings | semgrep
Security | no known vulnerabilities | pip-audit
Security | 0 critical vulnerabilities | npm audit
Security scan | clean |
Dependencies | no known CVEs |
Dependencies | no vulnerable packages |
Vulnerabilities | 0 |
Vulnerabilities | none |
SQL | 0 violations | sqlfluff
SQL style | sqlfluff passes |
Accessibility | 0 axe violations |
Accessibility | WCAG 2.1 AA, 0 violations | axe
Accessibility | no serious or critical violations | axe-core
Accessibility | Lighthouse score ≥ 90 |
Accessibility | ≥ 90 | Lighthouse
Performance | Lighthouse performance ≥ 90 |
Lighthouse | all categories ≥ 90 |
SEO score | 90+ |
Sonar | quality gate passes |
SonarQube | Quality Gate = OK |
Sonar quality gate | passed |
Bundle size | < 250 kB |
Build | succeeds |
Release | all tests pass |
Build | all tests pass |
3. Merge gate | no type errors |
Tests | no regressions |
Lint | > 10 warnings |
Coverage | < 80% |
Tests | 2 tests pass |
Lint | any error |
Lint | 0 errors (treat warnings as errors) |
Build | compiles without errors |
"""

NOT_PLAIN = """
Security | only admins see salaries | scan
Security | no secrets in logs | semgrep
Security | no user can read another's orders |
Security | passes the penetration test |
Coverage | good |
Coverage | every endpoint has a test |
Coverage | ≥ 80% of the payment module |
Coverage | ≥ 80% per function |
Coverage | ≥ 80% of functions |
Coverage | must not decrease |
Docs coverage | ≥ 80% |
Type coverage | ≥ 80% |
Mutation score | ≥ 80% |
Tests | every bug fix has a test |
Tests | all pass on Windows |
Tests | all pass, and refunds are idempotent |
E2E tests | all pass |
Load tests | all tests pass |
Lint | no rule is disabled |
Performance | p95 < 200 ms |
Performance | ≥ 90 |
Accessibility | usable with a keyboard |
Accessibility | WCAG 2.1 AA |
Reliability | 0 errors |
Reliability | no failures |
Data | 0 errors | tests
Build | reproducible |
Dependencies | no new dependencies |
Dependencies | no GPL packages |
Tests | |
Windows | all tests pass |
Security | all tests pass |
Mutation | coverage at least 80% |
Types | coverage ≥ 80% |
Docs | no lint errors |
Lint and coverage | 0 errors |
"""


@pytest.mark.parametrize("row", PLAIN.strip().splitlines())
def test_a_plain_row_is_met_by_good_results_and_failed_by_bad(row):
    assert (outcome(gates(row), *HEALTHY), outcome(gates(row), *SICK)) == ("met", "failed")


@pytest.mark.parametrize("row", NOT_PLAIN.strip().splitlines())
def test_a_title_alone_binds_nothing(row):
    assert outcome(gates(row), *HEALTHY) == "unmeasured"


def test_with_no_check_every_plain_row_is_unmeasured():
    found, _ = judged(gates(*PLAIN.strip().splitlines()), ran("other"))
    assert {gate.status for gate in found} == {"unmeasured"}


@pytest.mark.parametrize(
    ("bar", "expected"),
    table("""
    ≥ 80% | failed
    ≥ 79.5% | met
    > 79.5% | failed
    ≥ 79.49% | met
    ≥ 0.8 | unmeasured
    ≥ 80 ms | unmeasured
    """),
)
def test_coverage_is_never_rounded(bar, expected):
    run = ran("unit", coverage=(lines("a.py", range(159), range(159, 200)),))
    assert outcome(gates(f"Coverage | {bar} |"), run) == expected


def test_coverage_is_joined_by_file_and_line_in_any_order():
    unit = ran("unit", coverage=(lines("a.py", [1, 2], [3, 4]), lines("b.py", [], [1])))
    browser = ran("browser", coverage=(lines("a.py", [3], [1, 2, 4]),))
    for runs in ([unit, browser], [browser, unit]):
        (gate,), (finding,) = judged(gates("Coverage | ≥ 80% |"), *runs)
        assert gate.measured == "60% (3 of 5 lines)"
        assert "1 more line must be covered" in finding.citation
        assert "a.py:4: not covered" in finding.citation


def test_percentages_with_no_lines_behind_them_must_each_meet_the_bar():
    low, high = ran("a", {"coverage_pct": 60}), ran("b", {"coverage_pct": 99})
    row = gates("Coverage | ≥ 70% |")
    assert outcome(row, low, high) == outcome(row, high, low) == "failed"


def test_counts_add_up():
    runs = [ran(name, found=old("warning", "warning"), provides=LINT_MEASURES) for name in "ab"]
    assert outcome(gates("Lint | ≤ 3 warnings |"), *runs) == "failed"
    assert outcome(gates("Lint | ≤ 4 warnings |"), *runs) == "met"
    assert outcome(metrics("Lint warnings | 9 | 3 |"), *runs) == "failed"


def test_a_bar_on_new_findings_leaves_old_ones_alone():
    assert outcome(gates("Lint | no new errors |"), *SICK) == "met"


def test_a_bar_on_severe_findings_leaves_warnings_alone():
    scan = ran("scan", found=old("warning"), provides=("security_findings",))
    assert outcome(gates("Security | no high findings |"), scan) == "met"
    assert outcome(gates("Security | no findings |"), scan) == "failed"


def test_one_silent_provider_leaves_the_measure_unmeasured():
    good = ran("api", tests=cases(test_a="passed"), check_class="tests")
    crashed = ran("web", errors=(Fault("crashed"),), check_class="tests")
    for other in (crashed, (crashed[0], None)):
        assert outcome(gates("Tests | all pass |"), good, other) == "unmeasured"


def test_no_failure_among_no_tests_proves_nothing():
    run = ran("unit", {"tests_total": 0, "tests_failed": 0})
    assert outcome(gates("Tests | 0 failures |"), run) == "unmeasured"


def test_a_command_with_no_report_answers_for_its_class_by_its_exit_code():
    row = gates("Tests | all pass |")
    assert outcome(row, ran("unit", check_class="tests")) == "met"
    assert outcome(row, ran("unit", check_class="tests", exit=1)) == "failed"
    assert outcome(gates("Coverage | 80% |"), ran("cov", check_class="coverage")) == "unmeasured"
