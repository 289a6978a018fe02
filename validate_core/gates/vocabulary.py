"""Which built-in measure some words speak of.

Words speak plainly of a measure only if every one of them is known for it. "Coverage of the
payment module" holds a word that we can't honour, so the project's coverage is no answer to it.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable
from typing import NamedTuple

from validate_core.gates.patterns import word_set
from validate_core.records.measures import (
    COVERAGE_MEASURES,
    DIAGNOSTIC_COUNTS,
    LINT_MEASURES,
    TEST_MEASURES,
)

Words = frozenset[str]

SCORES = ("performance_score", "accessibility_score", "best_practices_score", "seo_score")
#: Measures that are worked out from others, and those others.
DERIVED = {
    "tests_passed_pct": ("tests_passed", "tests_failed"),
    "lint_findings": ("lint_errors", "lint_warnings"),
    "new_lint_findings": ("new_lint_errors", "new_lint_warnings"),
}
#: Answered by the exit code of the checks of class `build`.
BUILD = "build_failures"
DIAGNOSTICS = frozenset(
    prefix + name
    for name in (*LINT_MEASURES, *DIAGNOSTIC_COUNTS, "lint_findings")
    for prefix in ("", "new_")
)
COUNTS = DIAGNOSTICS | {*TEST_MEASURES, "new_tests_failing_on_base", BUILD}
BUILT_IN = COUNTS | {
    *COVERAGE_MEASURES,
    *SCORES,
    *DERIVED,
    *("sonar_gate", "bundle_size", "bundle_gzip_size", "duration_s"),
}

_SYNONYMS = {
    "pass": "passes passing passed green succeed succeeds succeeded successful successfully "
    "success ok clean cleanly clear",
    "fail": "fails failing failed failure failures red broken break breaks",
    "finding": "issue issues violation violations problem problems alert alerts offenses offences",
    "test": "testing suite suites pytest jest vitest junit mocha xunit nunit unittest",
    "skip": "skips skipped",
    "flaky": "flake flakes flakiness",
    "coverage": "cov covered cover covers jacoco istanbul coverlet cobertura lcov",
    "line": "statement statements",
    "branch": "branches",
    "new": "newly changed change changes diff patch added modified touched introduced introduces "
    "introduce adds add",
    "overall": "total whole entire global project repo repository codebase wide full",
    "lint": "linter linters linting lints ruff eslint flake8 pylint checkstyle biome clippy",
    "type": "typing typecheck typechecks typechecking typechecker mypy pyright tsc typescript",
    "vulnerability": "vulnerabilities vulnerable vuln vulns cve cves advisory advisories",
    "dependency": "dependencies deps package packages libraries",
    "severe": "high critical serious blocker blocking",
    "accessibility": "a11y",
    "sonar": "sonarqube sonarcloud",
    "gzip": "gzipped gz compressed",
    "build": "builds compile compiles compilation",
    "duration": "time runtime takes finishes completes finish complete",
    "performance": "perf",
    "scan": "scans scanner scanning",
}
_CANONICAL = {word: name for name, words in _SYNONYMS.items() for word in words.split()}
_PHRASES = (
    (re.compile(r"\bstatic (code )?analysis\b"), "lint"),
    (re.compile(r"\b(pip|npm|yarn|pnpm|cargo) audit\b"), "dependency audit"),
    (re.compile(r"\bsqlfluff\b"), "sql lint"),
    (re.compile(r"\b(sast|semgrep|bandit)\b"), "security scan"),
    (re.compile(r"\baxe\b"), "accessibility scan"),
    # A floor for each file is not one for their sum.
    (re.compile(r"\b(each|every|per|any|no)( \w+)? file\b"), "singly"),
    (re.compile(r"\b(pytest cov|coverage py)\b"), "coverage"),
    (re.compile(r"\bexits?( with)?( code| status)? 0\b"), "pass"),
    (re.compile(r"\b(on|in|for) (the |this )?(main|default|feature|pr) branch\b"), ""),
    (re.compile(r"\bbefore (merge|merging|release)\b"), ""),
)
FILLER = word_set(
    "a an the all any every each of in on at to for from by with across and or is are be been has "
    "have must should shall will stay stays remain remains keep kept maintain maintained always it "
    "its there that this our we no not never do does drop fall go reach reaches code source ci pr "
    "commit merge check checks checked checking checker run runs report reports reported reporting "
    "found measured enforced required allowed permitted tolerated count number percent percentage "
    "pct level threshold target minimum maximum min max automated result results status as per "
    "outstanding open remaining unresolved still locally"
)
#: Titles that name a kind of quality and narrow nothing.
_HEADINGS = word_set(
    "quality correctness reliability maintainability testability hygiene health style safety "
    "static regression functional functionality gate stability standard cleanliness"
)


class Ask(NamedTuple):
    """What a clause asks of its subject."""

    #: "none" for no limit, "zero" for a ceiling of 0, else "number".
    limit: str
    #: The dimension of its number.
    dimension: str = ""


class Topic(NamedTuple):
    cues: Words
    others: Words
    measures: Callable[[Words, Ask], tuple[str, ...]]


def canonical(words: Iterable[str]) -> Words:
    """One word for each meaning, less those that carry none."""
    text = " ".join(words)
    for pattern, replacement in _PHRASES:
        text = pattern.sub(replacement, text)
    kept = (word for word in text.split() if word not in FILLER)
    return frozenset(_CANONICAL.get(word) or singular(word) for word in kept)


def singular(word: str) -> str:
    return word[:-1] if len(word) > 3 and word.endswith("s") and word[-2] not in "su" else word


def _coverage(words: Words, ask: Ask) -> tuple[str, ...]:
    if ask.limit != "number" or ask.dimension not in ("", "percent"):
        return ()
    if "new" in words:
        overall = ("coverage_pct",) if "overall" in words else ()
        return () if "branch" in words else ("diff_coverage_pct", *overall)
    if "branch" in words:
        return ("coverage_pct",) * ("line" in words) + ("branch_coverage_pct",)
    return ("coverage_pct",)


def _tests(words: Words, ask: Ask) -> tuple[str, ...]:
    if ask.dimension == "percent":
        return ("tests_passed_pct",) if "pass" in words and not words & {"fail", "skip"} else ()
    if ask.dimension or "rate" in words or (ask.limit == "number" and "new" in words):
        return ()
    if ask.limit == "none":
        return ("tests_failed",) if "pass" in words and not words & {"skip", "flaky"} else ()
    names = {"fail": "failed", "error": "failed", "skip": "skipped", "flaky": "flaky"}
    if named := dict.fromkeys(f"tests_{names[word]}" for word in names if word in words):
        return tuple(named)
    if ask.limit == "zero":
        return ("tests_failed",) if "regression" in words else ()
    return ("tests_passed",) if "pass" in words else ("tests_total",)


def _new_tests(words: Words, ask: Ask) -> tuple[str, ...]:
    fits = {"new", "fail"} <= words and words & {"without", "base", "before"}
    return ("new_tests_failing_on_base",) if fits and ask.limit != "zero" else ()


def _counted(name: str, nouns: str = "") -> Callable[[Words, Ask], tuple[str, ...]]:
    """A count of diagnostics. With `nouns`, one of them must say that a tool's count is meant."""

    def measures(words: Words, ask: Ask) -> tuple[str, ...]:
        if ask.dimension or (ask.limit == "none" and "pass" not in words):
            return ()
        if nouns and not words & word_set(nouns):
            return ()
        return (f"new_{name}" if "new" in words else name,)

    return measures


def _lint(words: Words, ask: Ask) -> tuple[str, ...]:
    names = [f"lint_{word}s" for word in ("error", "warning") if word in words]
    if (len(names) == 2 and ask.limit == "number") or (not names and "finding" in words):
        names = ["lint_findings"]
    return tuple(m for name in names or ["lint_errors"] for m in _counted(name)(words, ask))


def _scores(words: Words, ask: Ask) -> tuple[str, ...]:
    if ask.limit != "number" or ask.dimension not in ("", "percent"):
        return ()
    named = tuple(name for name in SCORES if name.partition("_")[0] in words)
    return named or (SCORES if "lighthouse" in words else ())


def _bundle(words: Words, ask: Ask) -> tuple[str, ...]:
    name = "bundle_gzip_size" if "gzip" in words else "bundle_size"
    return (name,) if ask.dimension == "size" else ()


def _duration(words: Words, ask: Ask) -> tuple[str, ...]:
    return ("duration_s",) if ask.dimension == "time" else ()


def _sonar(words: Words, ask: Ask) -> tuple[str, ...]:
    return ("sonar_gate",) if ask.limit == "none" and "pass" in words else ()


def _build(words: Words, ask: Ask) -> tuple[str, ...]:
    fits = words & {"fail", "error"} if ask.limit == "zero" else "pass" in words
    return (BUILD,) if fits and ask.limit != "number" else ()


def _topic(cues: str, others: str, measures: Callable[[Words, Ask], tuple[str, ...]]) -> Topic:
    return Topic(word_set(cues), word_set(f"{others} overall") | _HEADINGS, measures)


_FOUND = "error warning finding pass new severe severity"
#: The first that fits wins.
TOPICS = (
    _topic("coverage", "test unit line branch new file executable executed exercised", _coverage),
    _topic("test", "new fail without base before fix", _new_tests),
    _topic("test flaky", "unit pass fail error skip rate existing case new", _tests),
    _topic("test build", "unit duration wall clock speed", _duration),
    _topic(
        "sql", f"{_FOUND} lint rule migration", _counted("sql_violations", "finding error lint")
    ),
    _topic("lint", f"{_FOUND} rule file singly", _lint),
    _topic("type", f"{_FOUND} strict mode noemit file singly", _counted("type_errors")),
    _topic(
        "vulnerability dependency",
        f"{_FOUND} security known audit scan third party supply chain",
        _counted("vulnerabilities", "vulnerability audit security"),
    ),
    _topic(
        "security",
        f"{_FOUND} scan lint",
        _counted("security_findings", "finding scan error severe"),
    ),
    _topic("score lighthouse", "performance accessibility best practice seo category", _scores),
    _topic(
        "accessibility",
        f"{_FOUND} wcag 2 1 0 aa core scan page",
        _counted("a11y_errors", "finding error scan"),
    ),
    _topic("sonar", "pass new scan", _sonar),
    _topic("bundle", "size gzip js javascript production performance minified weight", _bundle),
    _topic("build", "pass fail error production release", _build),
)
CUES = frozenset[str]().union(*(topic.cues for topic in TOPICS))
KNOWN = CUES.union(*(topic.others for topic in TOPICS))


def plain_measures(words: Words, ask: Ask) -> tuple[str, ...]:
    """The measures that these words, all of them, speak of."""
    for topic in TOPICS:
        fits = words & topic.cues and words <= topic.cues | topic.others
        if fits and (measures := topic.measures(words, ask)):
            return measures
    return ()


def mentioned_measures(words: Words, ask: Ask) -> tuple[str, ...]:
    """The measures that some of these words speak of. Only a check bound to the row can tell."""
    for topic in TOPICS:
        if (
            words & topic.cues
            and (found := topic.measures(words, ask))
            and topic.measures != _duration
        ):
            return found
    return ()
