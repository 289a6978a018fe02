"""Which of the numbers that a row's own command printed are the ones that it asks about."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from validate_core.gates.patterns import word_set, words_of
from validate_core.gates.quantities import dimension, find_quantities, unit_named
from validate_core.gates.requirements import Requirement
from validate_core.gates.vocabulary import FILLER, HEADINGS, Words, singular
from validate_core.records.evidence import Value
from validate_core.records.measures import COVERAGE_PERCENTAGES

_STEMS = {
    **dict.fromkeys(("average", "avg"), "mean"),
    **dict.fromkeys(("violation", "issue", "problem", "match", "matche"), "finding"),
    **dict.fromkeys(("latency", "duration", "op", "iter", "take", "slower"), "time"),
    **dict.fromkeys(("http", "req", "response", "api", "endpoint"), "request"),
    **dict.fromkeys(("overall", "global"), "total"),
    "med": "median",
    "peak": "max",
    "maximum": "max",
    "failure": "fail",
    "gz": "gzip",
    "branche": "branch",
    "func": "function",
    "stmt": "statement",
    "cov": "coverage",
}
#: They say what kind of number it is, and not of what.
_GENERAL = word_set(
    "time size score rate ratio value total actual metric measure memory throughput speed perf "
    "performance bench benchmark load test mean median max min"
)
_PERCENTILE = re.compile(r"p(?!100)\d\d+")
#: A label with one of these is about the spread, the tool's own work or another run.
_ASIDE = word_set(
    "min max stddev deviation rme iqr outlier change delta baseline previous finish done warm "
    "collect estimat iteration"
)
_SUMS_UP = re.compile(r"\b(all files|total|overall)\b", re.IGNORECASE)
_ID = re.compile(r"\b[A-Z]+(?:-[A-Z]+)*-?\d+\b(?<!P\d\d)")


class Question(NamedTuple):
    """What one requirement asks of a command's output."""

    requirement: Requirement
    title: str
    #: The parts of the bar that have no number.
    remarks: str
    #: The row has no other number, so its title alone says what this one is of.
    is_alone: bool
    #: A pass would do for an answer, so only a label that is plainly the row's may overrule it.
    is_strict: bool
    #: 1 or -1 asks for the nearest percentile above or below the row's, in its place.
    side: int = 0


def stems(text: str) -> Words:
    """Return the words of a label or a row that may tell numbers apart, in one form each."""
    words = words_of(re.sub(r"(?<=[a-z])(?=[A-Z][a-z])", " ", _ID.sub("", text)))
    kept = (
        singular(word)
        for word in words
        if word in ("max", "min") or not (word in FILLER or word.isdecimal() or unit_named(word))
    )
    bare = (re.sub(r"(?<=\w\w)(?:([^sl])\1|(\w))(?:ed|ing)$", r"\1\2", word) for word in kept)
    return frozenset(_STEMS.get(word, word) for word in bare)


def may_answer(label: str, row_words: Words) -> bool:
    """Return whether a label is worth keeping for rows with these words."""
    words = stems(label)
    return bool(words & row_words) or words - _statistics(words) <= _GENERAL


def labels_for(question: Question, printed: Mapping[str, Value]) -> list[str]:
    """Return the labels that fit best. Each of them must meet the requirement."""
    requirement = question.requirement
    if requirement.paths or requirement.each_file or requirement.severe_only:
        return []
    subject = stems(" ".join(requirement.clause.words)) - HEADINGS
    title = stems(question.title) - HEADINGS
    if question.side:
        if not (nearest := _nearest_percentile(subject | title, printed, question.side)):
            return []
        subject, title = subject - _statistics(subject) | {nearest}, title - _statistics(title)
    further = {}
    for name, value in printed.items():
        label = stems(name.rpartition('"')[0])
        is_in_unit = _has_dimension(name, value, requirement, label == title - subject | subject)
        is_alike = is_in_unit and _is_same_statistic(label, subject, title)
        if is_alike and _fits(question, label, subject, title):
            further[name] = label - subject - title - {"mean", "median", "time"}
    shared = {name: len(stems(name) & (subject | title)) for name in further}
    further = {name: own for name, own in further.items() if shared[name] == max(shared.values())}
    # One that says no more than the row does comes before those that add to it.
    totals = [name for name in further if _SUMS_UP.search(name)]
    return totals or [n for n, own in further.items() if not any(o < own for o in further.values())]


def _nearest_percentile(row: Words, labels: Iterable[str], side: int) -> str | None:
    def rank(word: str) -> float:
        return side * float(f"0.{word[1:]}")

    asked = list(filter(_PERCENTILE.fullmatch, row))
    given = (word for label in labels for word in stems(label) if _PERCENTILE.fullmatch(word))
    beyond = (word for word in given if len(asked) == 1 and rank(word) > rank(asked[0]))
    return min(beyond, key=rank, default=None)


def _has_dimension(name: str, value: Value, requirement: Requirement, is_same: bool) -> bool:
    found = next((each.quantity for each in find_quantities(str(value))), None)
    in_label = unit_named(words_of(name)[-1]) if len(words_of(name)) > 1 else ""
    given = dimension((found.unit if found else "") or in_label)
    asked = dimension(requirement.limits[0].quantity.unit)
    if requirement.clause.is_relative and asked in ("", "percent"):
        return given == "time" or "takes" not in requirement.clause.words
    if requirement.measure in COVERAGE_PERCENTAGES:
        return given == "percent"
    return given == asked or (is_same and "" in (given, asked))


def _is_same_statistic(label: Words, subject: Words, title: Words) -> bool:
    asked = _statistics(subject) or _statistics(title)
    given = _statistics(label)
    if (label & _ASIDE) - subject - title:
        return False
    if any(map(_PERCENTILE.fullmatch, asked | given)):
        return asked == given
    return not (asked and given) or asked == given


def _statistics(words: Iterable[str]) -> Words:
    return frozenset(w for w in words if w in ("mean", "median") or _PERCENTILE.fullmatch(w))


def _fits(question: Question, label: Words, subject: Words, title: Words) -> bool:
    requirement = question.requirement
    own, of_clause, of_title = (w - _GENERAL - _statistics(w) for w in (label, subject, title))
    is_within = own <= of_clause | of_title | stems(question.remarks)
    if requirement.exact and requirement.measure:
        name = stems(requirement.measure.replace("_", " "))
        # The command says which tool's it is, and a table of coverage names only its columns.
        needed = name - {"coverage", "test", "lint", "type"} or {"line"}
        is_plain = own <= name | of_clause | of_title | {"finding"}
        return needed <= label and (is_plain or not question.is_strict)
    if requirement.measure:
        # Its other words narrow a measure, and the number for the whole is no answer.
        narrowing = (of_clause | of_title) - stems(requirement.measure.replace("_", " "))
        return bool(narrowing) and narrowing <= own
    if question.is_strict:
        return bool(own) and is_within and of_clause <= own
    if of_clause and of_clause <= own:
        return True
    if of_clause and not question.is_alone:
        return is_within and bool(own & of_clause)
    if own:
        is_of_anything = not (of_clause or of_title) and _shares_kind(label, subject, title)
        return is_within or (bool(of_title) and of_title <= own) or is_of_anything
    is_share = dimension(requirement.limits[0].quantity.unit) == "percent"
    # A total is as likely to be one of coverage.
    return bool(label - {"total"}) and (is_share or _shares_kind(label, subject, title))


def _shares_kind(label: Words, subject: Words, title: Words) -> bool:
    row = subject | title
    is_timing = bool(row & {"bench", "benchmark", "time"})
    return bool(label & row) or (is_timing and bool(label & {"time", "mean", "median"}))
