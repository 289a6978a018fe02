"""Sonar's quality gate and its own metrics, with their words in bars."""

from __future__ import annotations

from validate_core.api import Measure, Topic, Wording

_RATINGS = ("reliability_rating", "security_rating", "sqale_rating", "security_review_rating")
_COUNTS = ("bugs", "vulnerabilities", "code_smells", "violations", "security_hotspots")
REVIEWED = "security_hotspots_reviewed"
_COUNTS_BY_WORD = {
    "bug": "bugs",
    "vulnerability": "vulnerabilities",
    "smell": "code_smells",
    "hotspot": "security_hotspots",
}
_DUPLICATION = frozenset(("duplication", "duplicated", "duplicate"))
#: These mean Sonar's metric only in a row that names Sonar.
_COMMON = frozenset(("bug", "vulnerability", "finding", "coverage", *_DUPLICATION))


def name_of(metric: str, *, is_new: bool) -> str:
    """Return the measure for one of Sonar's metrics, which has its key in its name."""
    if not is_new:
        return f"sonar_{metric}"
    return "sonar_new_maintainability_rating" if metric == "sqale_rating" else f"sonar_new_{metric}"


def _select(wording: Wording) -> list[str]:
    words = wording.words
    if "sonar" not in words and words & _COMMON:
        return []
    if wording.dimension == "grade":
        metrics = _ratings(words)
    elif wording.dimension == "percent" or wording.limit == "none":
        metrics = _percentages(words, has_number=wording.limit != "none")
    else:
        metrics = [] if wording.dimension else _counts(words, is_zero=wording.limit == "zero")
    scopes = (True, False) if {"new", "overall"} <= words else ("new" in words,)
    return [name_of(metric, is_new=is_new) for is_new in scopes for metric in metrics]


def _ratings(words: frozenset[str]) -> list[str]:
    is_review = bool(words & {"review", "hotspot"})
    named = {
        "reliability_rating": words & {"reliability", "bug"},
        "security_rating": words & {"security", "vulnerability"} and not is_review,
        "sqale_rating": words & {"maintainability", "sqale", "debt", "smell"},
        "security_review_rating": is_review and words & {"security", "hotspot"},
    }
    if words & {"coverage", *_DUPLICATION}:
        return []
    # "Sonar: all ratings A" means the three on its dashboard.
    every = list(_RATINGS[:3]) if "sonar" in words else []
    return [metric for metric, is_named in named.items() if is_named] or every


def _percentages(words: frozenset[str], *, has_number: bool) -> list[str]:
    if "hotspot" in words:
        return [REVIEWED] if words & {"review", "reviewed"} else []
    named = {
        "sqale_debt_ratio": "debt" in words,
        "duplicated_lines_density": words & _DUPLICATION,
        # Sonar's coverage blends lines and branches, so it is not "line coverage".
        "coverage": "coverage" in words and ("line" not in words or "new" in words),
    }
    return [metric for metric, is_named in named.items() if is_named and has_number]


def _counts(words: frozenset[str], *, is_zero: bool) -> list[str]:
    named = [metric for word, metric in _COUNTS_BY_WORD.items() if word in words]
    if "reviewed" in words or words & {"rating", "debt", "coverage", *_DUPLICATION}:
        return []
    if not named and "finding" in words:
        # "No security issues" asks for less than no issues at all.
        kinds = {"reliability": "bugs", "security": "vulnerabilities"}
        kinds["maintainability"] = "code_smells"
        named = [metric for word, metric in kinds.items() if word in words] or ["violations"]
    # A number for several kinds limits their sum, which Sonar doesn't give.
    return named if is_zero or len(named) == 1 else []


_SONAR = Topic(
    "sonar",
    qualifiers="pass new scan",
    synonyms={"sonar": ("sonarqube", "sonarcloud")},
    priority=120,
)
_METRICS = Topic(
    "sonar hotspot smell debt reliability security maintainability",
    qualifiers="new rating rated grade better sqale bug vulnerability finding review reviewed "
    "unreviewed technical tech ratio coverage test line density duplication duplicated duplicate",
    select=_select,
    # After a plugin's default, so that its words take the meanings that other topics give them.
    priority=2000,
)


def _measures(*, is_new: bool) -> list[Measure]:
    def named(*metrics: str) -> list[str]:
        return [name_of(metric, is_new=is_new) for metric in metrics]

    shares = named("sqale_debt_ratio", "duplicated_lines_density")
    return [
        *(Measure(n, unit="grade", direction="lower", topic=_METRICS) for n in named(*_RATINGS)),
        *(Measure(n, kind="count", direction="lower", topic=_METRICS) for n in named(*_COUNTS)),
        *(Measure(n, unit="%", direction="lower", topic=_METRICS) for n in shares),
        *(Measure(n, unit="%", topic=_METRICS) for n in named("coverage")),
        *(Measure(n, unit="%", topic=_METRICS, default_floor=100) for n in named(REVIEWED)),
    ]


MEASURES = (
    Measure("sonar_gate", kind="status", topic=_SONAR),
    *_measures(is_new=False),
    *_measures(is_new=True),
)
