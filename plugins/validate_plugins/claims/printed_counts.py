"""The test counts and the coverage that a command printed. It names no report to read."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable, Mapping

_OUTCOMES = {
    **dict.fromkeys(("pass", "passed", "passing", "xpassed", "flaky"), "passed"),
    **dict.fromkeys(("fail", "failed", "failing", "failure", "failures"), "failed"),
    **dict.fromkeys(("error", "errors"), "failed"),
    **dict.fromkeys(("skip", "skipped", "pending", "ignored", "todo", "xfailed"), "skipped"),
}
_WORDS = "|".join(_OUTCOMES)
_SUMMARY = re.compile(
    # pytest, Mocha, Playwright; Jest, Vitest, Cargo; the Node test runner; dotnet; Go with -v
    r"\W*\d+ (?:tests? )?(?:passed|passing|failed|failing|skipped|pending|xfailed|xpassed)"
    r"(?:$|[,;.]| in | \(| *=)"
    r"|\s*(?:Tests:?|test result: \w+\.)\s+\d+ (?:passed|failed|skipped|todo)"
    r"|[#ℹ] (?:pass|fail|skipped|todo) \d+$"
    r"|\s*(?:Passed!|Failed!|Test summary:) "
)
# unittest, Maven, RSpec, XCTest, PHPUnit, Gradle: a total, and those in it that didn't pass.
_TOTAL = re.compile(
    r"(?:\[\w+\] )?\s*(?:Ran (?=\d+ tests?)|Tests run: |Executed (?=\d+ test)|OK \((?=\d+ test)"
    r"|Tests: (?=\d+,)|(?=\d+ (?:examples?|tests?(?: completed)?), \d+ fail))(\d+)"
)
_UNITTEST_END = re.compile(r"(?:OK|FAILED) \([a-z ]+=\d")
_GO = re.compile(r"--- (PASS|FAIL|SKIP): ")
_FRACTION = re.compile(r"\W*(?:tests:? )?(\d+) ?(?:/|of) ?(\d+) (?:tests )?passed", re.IGNORECASE)
_NONE_RAN = re.compile(
    r"(?:\[\w+\])?\W*no test(?:s (?:ran|found|to run)| files found| matches | is available in )"
    r"|(?:ok|\?)\s.*\[no test(?:s to run| files)\]$",
    re.IGNORECASE,
)
# Without -v, Go says that a package's tests passed, but not how many.
_GO_PACKAGE = re.compile(r"ok +\t(?!.*\[no tests to run\])")
_SESSION_START = re.compile(r"=+ test session starts =")
# pytest's own last line, or the one that pytest-pretty and pytest-sugar print in its place.
_SESSION_END = re.compile(r"=* ?(?:\d+|no tests)\b.* in \d+\.\d+ ?s|Results \(")
_PERCENT = r"(\d{1,3}(?:\.\d+)?)"
#: From the surest to the loosest.
_COVERAGE = [
    re.compile(pattern, re.IGNORECASE)
    for pattern in (
        rf"^\W*total\b[^%]*?{_PERCENT} ?%",
        rf"^[#ℹ\s]*all files\s*\|\s*{_PERCENT}",
        rf"^\s*lines\.*\s*:\s*{_PERCENT}%",
        rf"\bcoverage[:=]? *{_PERCENT} ?%",
        rf"{_PERCENT}% (?:line )?coverage",
    )
]


def parse_counts(lines: Iterable[str]) -> dict[str, float]:
    """As built-in measures. What was not printed is left out."""
    counts: Counter[str] = Counter()
    percentages: list[list[float]] = [[] for _ in _COVERAGE]
    has_uncounted = False
    for line in (whole[:300].rstrip() for whole in lines):
        counts.update(_counts(line))
        has_uncounted = has_uncounted or bool(_GO_PACKAGE.match(line))
        for pattern, found in zip(_COVERAGE, percentages, strict=True):
            if percent := pattern.search(line):
                # Go gives a figure for each package; other tools end with the whole.
                found[:] = [*(found if "of statements" in line else ()), float(percent[1])]
    measures: dict[str, float] = {}
    if counts and (counts.total() or not has_uncounted):
        measures = {f"tests_{word}": counts[word] for word in ("passed", "failed", "skipped")}
        measures["tests_total"] = counts.total()
    if found := next(filter(None, percentages), []):
        measures["coverage_pct"] = sum(found) / len(found)
    return measures


def contradiction_of_success(printed: Mapping[str, float], *, wants_tests: bool) -> str | None:
    """Why exit 0 is not to be believed."""
    if printed.get("tests_failed"):
        return "exit 0, but it printed that tests failed"
    if wants_tests and printed.get("tests_passed") == 0:
        return "exit 0, but no test ran"
    return None


def ended_early(command: str, lines: Iterable[str]) -> str | None:
    """Return why exit 0 is not to be believed, if a pytest session began and never ended."""
    # Safe: a pipe may filter the summary out, and the command then has only its exit code.
    if "|" in command:
        return None
    is_open = False
    for line in lines:
        if _SESSION_START.match(line):
            is_open = True
        elif _SESSION_END.match(line):
            is_open = False
    return "exit 0, but its tests stopped before their end" if is_open else None


def _counts(line: str) -> dict[str, int]:
    if go := _GO.match(line):
        return {_OUTCOMES[go[1].lower()]: 1}
    if fraction := _FRACTION.match(line):
        return {"passed": int(fraction[1]), "skipped": int(fraction[2]) - int(fraction[1])}
    if _SUMMARY.match(line):
        return _named_counts(line)
    total = _TOTAL.match(line)
    if (total and "Time elapsed" not in line) or _UNITTEST_END.match(line):
        others = _named_counts(line.replace("expected failures", "skipped"))
        others.pop("passed", None)
        return {**others, "passed": int(total[1] if total else 0) - sum(others.values())}
    return {"passed": 0} if _NONE_RAN.match(line) else {}


def _named_counts(line: str) -> dict[str, int]:
    text = line.lower().replace("succeeded", "passed")
    pairs = [(word, n) for n, word in re.findall(rf"(\d+) (?:tests? )?({_WORDS})\b(?!:)", text)]
    counts: Counter[str] = Counter()
    for word, number in pairs or re.findall(rf"\b({_WORDS})[:= ]\s*(\d+)", text):
        counts[_OUTCOMES[word]] += int(number)
    return dict(counts)
