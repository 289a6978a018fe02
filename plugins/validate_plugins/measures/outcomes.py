"""How many tests ran, passed, failed, were skipped or were flaky."""

from __future__ import annotations

from validate_core.api import Measure, Topic, Wording

_COUNTS_BY_WORD = {
    "fail": "tests_failed",
    "error": "tests_failed",
    "skip": "tests_skipped",
    "flaky": "tests_flaky",
}


def _select_outcomes(wording: Wording) -> list[str]:
    words = wording.words
    if wording.dimension == "percent":
        return ["tests_passed_pct"] if "pass" in words and not words & {"fail", "skip"} else []
    if wording.dimension or "rate" in words or (wording.limit == "number" and "new" in words):
        return []
    if wording.limit == "none":
        return ["tests_failed"] if "pass" in words and not words & {"skip", "flaky"} else []
    if named := [name for word, name in _COUNTS_BY_WORD.items() if word in words]:
        return list(dict.fromkeys(named))
    if wording.limit == "zero":
        return ["tests_failed"] if "regression" in words else []
    return ["tests_passed"] if "pass" in words else ["tests_total"]


def _select_failing_on_base(wording: Wording) -> list[str]:
    fits = {"new", "fail"} <= wording.words and wording.limit != "zero"
    return ["new_tests_failing_on_base"] if fits else []


_FAILING_ON_BASE = Topic(
    "test",
    qualifiers="new fail fix",
    requires="without base before",
    select=_select_failing_on_base,
    priority=20,
)
_OUTCOMES = Topic(
    "test flaky",
    qualifiers="unit pass fail error skip rate existing case new",
    synonyms={
        "test": ("testing", "suite", "suites"),
        "skip": ("skips", "skipped"),
        "flaky": ("flake", "flakes", "flakiness"),
    },
    select=_select_outcomes,
    priority=30,
    headings="build coverage",
)

MEASURES = (
    Measure("tests_total", kind="count", topic=_OUTCOMES, check_class="tests"),
    Measure("tests_passed", kind="count", topic=_OUTCOMES, check_class="tests"),
    *(
        Measure(name, kind="count", direction="lower", topic=_OUTCOMES, check_class="tests")
        for name in ("tests_failed", "tests_skipped", "tests_flaky")
    ),
    Measure("tests_passed_pct", unit="%", topic=_OUTCOMES, parts=("tests_passed", "tests_failed")),
    Measure(
        "new_tests_failing_on_base",
        kind="count",
        topic=_FAILING_ON_BASE,
        reported_with="tests_total",
        default_floor=1,
    ),
)
