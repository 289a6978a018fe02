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
    "worst": "peak",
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
    "performance bench benchmark load test case max min"
)
_PERCENTILE = re.compile(r"p(?!100)\d\d+")
#: A label with one of these is about the spread, the tool's own work or another run.
_ASIDE = word_set(
    "min stddev deviation rme iqr outlier change delta baseline previous before old finish done "
    "warm collect estimat iteration user system scann"
)
_COUNTED = word_set("finding error warn")
_SUMS_UP = re.compile(r"\b(all files|total|overall)\b", re.IGNORECASE)
_OF_EACH = re.compile(r"\b(each|every|any|per)\b", re.IGNORECASE)
_REQUIREMENT_ID = re.compile(r"\b[A-Z]+(?:-[A-Z]+)*-?\d+\b(?<!P\d\d)")


class Question(NamedTuple):
    """What one requirement asks of a command's output."""

    requirement: Requirement
    title: str
    #: The parts of the bar that have no number.
    remarks: str
    #: The row has no other number, so its title alone says what this one is of.
    is_alone: bool
    #: It has another answer, so only a label that is plainly the row's may overrule that.
    is_strict: bool
    #: 1 or -1 asks for the nearest percentile above or below the row's, in its place.
    side: int = 0


def stems(text: str) -> Words:
    """Return the words of a label or a row that may tell numbers apart, in one form each."""
    return frozenset(_in_order(text))


def may_answer(label: str, row_words: Words) -> bool:
    """Return whether a label is worth keeping for rows with these words."""
    words = stems(label)
    return bool(words & row_words) or not _subject(words)


def labels_for(question: Question, printed: Mapping[str, Value]) -> list[str]:
    """Return the labels that fit best. Each of them must meet the requirement."""
    requirement = question.requirement
    if requirement.paths or requirement.each_file or requirement.severe_only:
        return []
    row = _Row(question)
    if question.side and not row.move_percentile(printed, question.side):
        return []
    labels = {name: stems(name.rpartition('"')[0]) for name in printed}
    fitting = {
        name: label
        for name, label in labels.items()
        if row.has_unit_of(name, printed[name], label) and row.has_statistic_of(label)
        if row.is_meant_by(label)
    }
    best = max(map(row.closeness, fitting.values()), default=None)
    closest = {name: label for name, label in fitting.items() if row.closeness(label) == best}
    return row.choice_of(closest)


class _Row:
    """The words of a row, as they are compared with a label's."""

    def __init__(self, question: Question) -> None:
        self.question, self.requirement = question, question.requirement
        self.clause = stems(" ".join(self.requirement.clause.words)) - HEADINGS
        self.title = stems(question.title) - HEADINGS
        self.statistics = _statistics(self.clause) or _statistics(self.title)
        self.dimension = dimension(self.requirement.limits[0].quantity.unit)
        self.is_open = self.requirement.clause.is_relative and self.dimension in ("", "percent")

    @property
    def words(self) -> Words:
        return self.clause | self.title | self.statistics

    def move_percentile(self, labels: Iterable[str], side: int) -> bool:
        def rank(word: str) -> float:
            return side * float(f"0.{word[1:]}")

        asked = list(filter(_PERCENTILE.fullmatch, self.statistics))
        given = (word for label in labels for word in stems(label) if _PERCENTILE.fullmatch(word))
        beyond = [word for word in given if len(asked) == 1 and rank(word) > rank(asked[0])]
        self.statistics = frozenset(sorted(beyond, key=rank)[:1])
        return bool(beyond)

    def has_unit_of(self, name: str, value: Value, label: Words) -> bool:
        found = next((each.quantity for each in find_quantities(str(value))), None)
        in_name = unit_named(words_of(name)[-1]) if len(words_of(name)) > 1 else ""
        given = dimension((found.unit if found else "") or in_name)
        if self.is_open:
            return given == "time" or "takes" not in self.requirement.clause.words
        if self.requirement.measure in COVERAGE_PERCENTAGES:
            return given == "percent"
        return given == self.dimension or (label == self.words and "" in (given, self.dimension))

    def has_statistic_of(self, label: Words) -> bool:
        if (label & _ASIDE) - self.words:
            return False
        is_highest = "max" in label - self.words
        asked, given = self.statistics, _statistics(label | {"peak"} if is_highest else label)
        if any(map(_PERCENTILE.fullmatch, asked | given)) or "peak" in given:
            return asked == given
        return not (asked and given) or asked == given

    def is_meant_by(self, label: Words) -> bool:
        own, of_clause, of_title = map(_subject, (label, self.clause, self.title))
        if self.requirement.measure:
            return self._is_measure(label, of_clause | of_title)
        remarks = stems(self.question.remarks)
        is_within = own <= of_clause | of_title | remarks
        if self.question.is_strict:
            return is_within and (of_clause or of_title) <= own and bool(label & self.words)
        if not own:
            return self._takes_general(label, of_clause)
        if not (of_clause or of_title):
            return self._shares_kind(label) or is_within
        # In "red-flag precision" the last word says what is measured, and the others where.
        text = " ".join(self.requirement.clause.words) if of_clause else self.question.title
        ordered = (*_in_order(text), *_in_order(re.sub(r"\(.*?\)", "", text)))
        head = [word for word in ordered if word in (of_clause or of_title)][-1]
        has_clause = bool(of_clause) and of_clause <= own
        if of_clause and not self.question.is_alone:
            return has_clause or (is_within and head in own)
        has_title = (bool(of_title) and of_title <= own) or own <= remarks
        return has_clause or has_title or (is_within and (head in own or self._shares_kind(label)))

    def closeness(self, label: Words) -> tuple[int, int]:
        return len(_subject(label) & self.words), len(label & self.words)

    def choice_of(self, labels: Mapping[str, Words]) -> list[str]:
        """Return those of some equally close labels that count."""
        if self.dimension == "time" or self.is_open:
            return list(labels)
        totals = [name for name in labels if _SUMS_UP.search(name)]
        further = {name: label - self.words - {"mean", "median"} for name, label in labels.items()}
        plainest = [n for n, own in further.items() if not any(o < own for o in further.values())]
        if self.requirement.exact or self.words & _COUNTED:
            # Counts of parts say nothing of the whole.
            return totals or (plainest if len(plainest) == 1 or self.requirement.is_zero else [])
        return plainest

    def _is_measure(self, label: Words, subject: Words) -> bool:
        name = stems((self.requirement.measure or "").replace("_", " "))
        if not self.requirement.exact:
            # Its other words narrow the measure, and the number for the whole is no answer.
            return bool(subject - name) and subject - name <= label
        # The command says which tool's it is, and a table of coverage names only its columns.
        needed = name - {"coverage", "test", "lint", "type", "score", "lab"} or {"line"}
        if self.dimension == "size" and label & (subject | name | {"total"}):
            needed -= {"bundle", "size"}
        is_plain = _subject(label) <= name | subject | {"finding"}
        return needed <= label and (is_plain or not self.question.is_strict)

    def _takes_general(self, label: Words, of_clause: Words) -> bool:
        """Return whether a label such as "Score" or "p95" is the row's."""
        is_of_each = _OF_EACH.search(self.requirement.clause.text)
        if is_of_each or (of_clause and not self.question.is_alone):
            return False
        # A total is as likely to be one of coverage.
        return bool(label - {"total"}) and (self.dimension == "percent" or self._shares_kind(label))

    def _shares_kind(self, label: Words) -> bool:
        is_timing = bool(self.words & {"bench", "benchmark", "time"})
        general = label - _subject(label)
        return bool(general & self.words or (is_timing and label & {"time", "mean", "median"}))


def _in_order(text: str) -> list[str]:
    words = words_of(re.sub(r"(?<=[a-z])(?=[A-Z][a-z])", " ", _REQUIREMENT_ID.sub("", text)))
    kept = (
        singular(word)
        for word in words
        if word in ("max", "min") or not (word in FILLER or word.isdecimal() or unit_named(word))
    )
    bare = (re.sub(r"(?<=\w\w)(?:([^snl])\1|(\w))(?:ed|ing)$", r"\1\2", word) for word in kept)
    return [_STEMS.get(word, word) for word in bare]


def _subject(words: Words) -> Words:
    return words - _GENERAL - _statistics(words)


def _statistics(words: Iterable[str]) -> Words:
    named = ("mean", "median", "peak")
    return frozenset(word for word in words if word in named or _PERCENTILE.fullmatch(word))
