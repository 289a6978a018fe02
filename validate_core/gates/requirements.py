"""What a bar asks for, worked out from its own cells alone."""

from __future__ import annotations

import functools
import re
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from validate_core.gates import measure_limits, scopes
from validate_core.gates.limits import OPPOSITE, ZERO, Clause, Limit
from validate_core.gates.patterns import word_set, words_of
from validate_core.gates.targets import read_target
from validate_core.gates.vocabulary import HEADINGS, Vocabulary, Words
from validate_core.records.bar import Bar
from validate_core.records.measures import COVERAGE_PERCENTAGES

#: What stands before a title and means nothing: "3.", "QG-2:".
_NUMBERING = re.compile(
    r"^\W*(?:(?:q?g|q|r|c|nfr|dod|ac|gate|step|rule)[-_ ]?)?\d+[a-z]?(?![\w%]|\.\d)", re.IGNORECASE
)
_NO_REGRESSION = re.compile(r"[^1-9]*\bregressions?\b[^1-9]*", re.IGNORECASE)
_UNIT_IN_TITLE = re.compile(r"\((%|ms|s|[kKM]i?B)\)")
#: Alone in "How checked", these don't say what a number is of.
_UNITS_OF_CODE = word_set("line branch statement function method file module singly doc")
#: The words of a bar that says no more than "it finds nothing".
_SUCCESS = word_set(
    "pass fail error warning finding new severe severity medium moderate low exit output 0 rate "
    "left bug defect match matches hit difference vulnerability"
)


class Requirement(NamedTuple):
    """One thing that a bar asks for. With no limit and no measure it is prose."""

    clause: Clause
    #: The registered measure that it speaks of.
    measure: str | None = None
    #: It speaks of nothing else, so any check's value for that measure answers it.
    exact: bool = False
    #: The canonical words of the clause, with those that it takes from the rest of the row.
    meaning: Words = frozenset()
    #: Of a count of findings, it asks only about errors.
    severe_only: bool = False
    #: The folders, files or globs that it is about. "!" leaves one out.
    paths: tuple[str, ...] = ()
    #: It asks only that a tool finds nothing, or that all tests pass: "exit 0", "no errors".
    asks_success: bool = False
    #: Its limit is the measure's default, since it states none: "clean", "must pass".
    is_implied: bool = False

    @property
    def each_file(self) -> bool:
        return "singly" in self.meaning

    @property
    def is_about_mean(self) -> bool:
        return not self.meaning.isdisjoint(("average", "mean", "avg"))

    @property
    def limits(self) -> tuple[Limit, ...]:
        return self.clause.limits

    @property
    def is_zero(self) -> bool:
        return measure_limits.is_zero(self.limits)

    @property
    def is_worded(self) -> bool:
        """Return whether its ceiling of 0 comes from a word such as "no"."""
        return self.is_zero and not any(map(str.isdigit, self.clause.text))

    @property
    def is_sentence(self) -> bool:
        """Return whether yes or no may answer it: "works without a network", not "no errors"."""
        return self.is_worded and not self.measure and len(self.clause.text.split()) > 2


def requirements_of(bar: Bar, vocabulary: Vocabulary) -> tuple[Requirement, ...]:
    """Return what the bar's row asks for."""
    # A title that only repeats the bar narrows nothing.
    title = "" if bar.title == bar.text else bar.title
    return _read_requirements(bar.text, title, bar.baseline, bar.how, vocabulary)


def counts_findings(requirement: Requirement, vocabulary: Vocabulary) -> bool:
    """Return whether its number is one of errors, warnings or the like, and of nothing else."""
    words = vocabulary.canonical(requirement.clause.words)
    return bool(words & {"error", "warning", "finding"}) and words <= _SUCCESS


def counts_some(requirement: Requirement, vocabulary: Vocabulary) -> tuple[bool, bool]:
    """Return whether it asks only about new findings, and whether only about severe ones."""
    words = requirement.clause.words
    is_new = (requirement.measure or "").startswith("new_") or "new" in words
    is_severe = "severe" in vocabulary.canonical(words) and not {"medium", "moderate", "low"} & {
        *words
    }
    return is_new, requirement.severe_only or is_severe


def card_requirements(bar: Bar, vocabulary: Vocabulary) -> tuple[Requirement, ...]:
    """Return what the `threshold` of the bar's card asks of its `measure`."""
    if not (bar.card and bar.card.threshold):
        return ()
    threshold = bar.card.threshold
    requirements = _read_requirements(threshold, bar.card.measure or bar.title, "", "", vocabulary)
    if not any(each.exact or each.clause.states_number for each in requirements):
        words = words_of(threshold)
        if not words or not vocabulary.canonical(words) <= {"pass", "true", "yes"}:
            problem = f'the threshold "{threshold}" gives no number to compare with'
            requirements = (Requirement(Clause(threshold, (), problem=problem)),)
    return tuple(
        each._replace(clause=each.clause._replace(is_formula=True)) for each in requirements
    )


@functools.lru_cache(maxsize=4096)
def _read_requirements(
    text: str, title: str, baseline: str, how: str, vocabulary: Vocabulary
) -> tuple[Requirement, ...]:
    reader = _RequirementReader(vocabulary, scopes.path_spans(f"{title} {text}"))
    clauses = read_target(text, baseline, title, vocabulary.before_version)
    subjects = vocabulary.keywords - _UNITS_OF_CODE
    how_keywords = vocabulary.canonical(words_of(how)) & subjects
    # A service only shows the coverage that it is given. Its other numbers are its own.
    is_coverage = "coverage" in vocabulary.canonical(words_of(f"{title} {text}"))
    if not (is_coverage or "`" in how or vocabulary.tool_pattern.search(how)):
        service = tuple(how_keywords & vocabulary.services)
        clauses = tuple(each._replace(words=each.words + service) for each in clauses)
    # A clause with no subject takes that of the clause before it, or else that of "How checked".
    hints = [how_keywords]
    requirements: list[Requirement] = []
    groups = reader.groups(clauses)
    for group, own_title in zip(groups, _titles_for(groups, title), strict=True):
        found = reader.read_group(group, own_title, hints)
        hints = [how_keywords]
        if found and found[-1].exact:
            hints.insert(0, found[-1].meaning & subjects)
        requirements += found
    meant = frozenset[str]().union(*(each.meaning for each in requirements))
    for part in dict.fromkeys(reader.split_titles):
        if vocabulary.canonical(words_of(part)) & subjects - meant:
            requirements.append(Requirement(Clause(part.strip(), words_of(part))))
    return tuple(each._replace(asks_success=reader.asks_success(each)) for each in requirements)


def _titles_for(groups: Sequence[Sequence[Clause]], title: str) -> list[str]:
    """In "Line / branch coverage | 80% / 70%", each number has its own part of the title."""
    listed = re.fullmatch(r"(.*)\(([^()]*/[^()]*)\)", title)
    parts = (listed[2] if listed else title).split("/")
    if not 1 < len(parts) == len(groups) or any(c.words for each in groups for c in each):
        return [title] * len(groups)
    if listed:
        return [f"{listed[1]} {part}" for part in parts]
    head = " ".join(parts[-1].split()[1:])
    return [*(f"{part} {head}" for part in parts[:-1]), parts[-1]]


class _RequirementReader:
    """Reads requirements from the clauses of a row."""

    def __init__(self, vocabulary: Vocabulary, path_spans: Sequence[str]) -> None:
        self.vocabulary = vocabulary
        self.canonical = vocabulary.canonical
        self.path_spans = path_spans
        #: The parts of a title that names several things, each of which needs a requirement.
        self.split_titles: list[str] = []

    def asks_success(self, requirement: Requirement) -> bool:
        clause = requirement.clause
        words = self.canonical(
            words_of(self.vocabulary.tool_pattern.sub("", " ".join(clause.words)))
        )
        is_all = measure_limits.is_all(clause)
        if requirement.exact:
            is_all = is_all and requirement.measure == "tests_passed_pct"
            return is_all or requirement.is_zero or not clause.states_number
        is_all = is_all and ("pass" in words or not requirement.measure)
        says_so = is_all or requirement.is_zero or ("pass" in words and not clause.states_number)
        return says_so and words <= _SUCCESS

    def groups(self, clauses: Sequence[Clause]) -> list[list[Clause]]:
        """Group each clause that asks for something with the fragments before it.

        Fragments at the end join the last group.
        """
        groups: list[list[Clause]] = [[]]
        subject: tuple[str, ...] = ()
        for clause in clauses:
            if clause.states_number and not clause.words and not groups[-1]:
                clause = clause._replace(words=subject)
            if self._has_predicate(clause):
                groups[-1].append(clause)
                groups.append([])
                subject = clause.words if clause.states_number else ()
            elif self.canonical(clause.words):
                groups[-1].append(clause)
        rest = groups.pop()
        if not groups:
            return [[clause] for clause in rest]
        groups[-1] += rest
        return groups

    def read_group(
        self, group: Sequence[Clause], title: str, hints: Sequence[Words]
    ) -> list[Requirement]:
        """Return a group's requirements.

        Fragments qualify the main clause ("line and branch ≥ 80%") or share its predicate.
        """
        main = next((clause for clause in group if self._has_predicate(clause)), group[0])
        whole = main._replace(words=tuple(word for clause in group for word in clause.words))
        text = "; ".join(clause.text for clause in group)
        if exact := self._exact(whole, title, hints) or self._scoped(whole, text, title, hints):
            return exact
        requirements = []
        predicate = ("pass",) if "pass" in self.canonical(main.words) else ()
        for clause in group:
            if clause is main:
                own = self._exact(main, title, hints) or self._scoped(main, main.text, title, hints)
                requirements += own or self._inexact(main, title)
            elif self.canonical(clause.words) & self.vocabulary.keywords:
                shared = main._replace(text=clause.text, words=clause.words + predicate)
                requirements += self._exact(shared, "", ()) or [Requirement(clause)]
            else:
                requirements.append(Requirement(clause))
        return requirements

    def _has_predicate(self, clause: Clause) -> bool:
        return clause.states_number or "pass" in self.canonical(clause.words)

    def _scoped(
        self, clause: Clause, text: str, title: str, hints: Sequence[Words]
    ) -> list[Requirement]:
        """Return the exact requirements of a clause with paths: one for each that it keeps to."""
        own, titled = (scopes.paths_in(each, self.path_spans) for each in (text, title))
        if not (own or titled):
            return []
        clause = clause._replace(words=scopes.without_paths(clause.words, own))
        title = " ".join(scopes.without_paths(words_of(title), titled))
        found = self._exact(clause, title, hints)
        if not all(self.vocabulary.can_be_narrowed(each.measure or "") for each in found):
            return []
        left_out = tuple(path for path in (*own, *titled) if path.startswith("!"))
        kept = [p for p in own if p not in left_out] or [p for p in titled if p not in left_out]
        scoped = [(path, *left_out) for path in kept] or [left_out]
        return [each._replace(paths=paths) for each in found for paths in scoped]

    def _by_name(self, clause: Clause) -> list[Requirement]:
        """Return the requirement of the exact form: a measure's name, and where it must hold."""
        words = clause.words if "_" in clause.text else ()
        for end in range(len(words), 0, -1):
            name = self.vocabulary.registered_name(" ".join(words[:end]))
            rest = self.canonical(words[end:])
            if name and (
                not rest or (rest == {"singly"} and self.vocabulary.can_be_narrowed(name))
            ):
                meaning = self.canonical(words[:end]) | rest
                return self._for_measures(clause, (name,), meaning, exact=True)
        return []

    def _exact(self, clause: Clause, title: str, hints: Sequence[Words]) -> list[Requirement]:
        """Return a requirement for each measure that all of the clause's words mean."""
        vocabulary, words = self.vocabulary, self.canonical(clause.words)
        if named := self._by_name(clause):
            return named
        if clause.is_relative and _NO_REGRESSION.fullmatch(clause.text):
            # A regression in the tests is a test that fails.
            failing = clause._replace(words=(*clause.words, "regression"), limits=(ZERO,))
            if found := [r for r in self._exact(failing, title, hints) if "test" in r.meaning]:
                return found
        if (name := vocabulary.registered_name(title)) and clause.states_number and not words:
            return self._for_measures(clause, (name,), self.canonical(words_of(title)), exact=True)
        heading = self.canonical(words_of(_NUMBERING.sub("", _UNIT_IN_TITLE.sub("", title))))
        heading -= HEADINGS - vocabulary.keywords
        is_known_heading = heading <= vocabulary.known_words
        # The title narrows the words in "Windows | all tests pass", but not in "Build | ...".
        readings = [(words | heading, frozenset[str]()), (words, heading)]
        readings += [(words | heading | hint, frozenset()) for hint in hints if is_known_heading]
        is_floor = any(each.operator[0] == ">" and not each.from_base for each in clause.limits)
        for meaning, passed_over in readings:
            for wording in measure_limits.wordings(clause, meaning):
                measures = vocabulary.exact_measures(wording, passed_over)
                is_counted = not words.isdisjoint(("error", "warning", "finding"))
                if (
                    is_floor
                    and not is_counted
                    and any(vocabulary.kind(name) == "findings" for name in measures)
                ):
                    # No one asks for at least so many findings: it is the tool's score.
                    scored = replace(wording, words=wording.words | {"score"})
                    measures = vocabulary.exact_measures(scored, passed_over)
                if "test" in words and "coverage" not in words and not wording.dimension:
                    # "Test coverage | 1,500+ tests" counts tests.
                    measures = tuple(name for name in measures if name not in COVERAGE_PERCENTAGES)
                found = self._for_measures(clause, measures, meaning, exact=True)
                if meaning <= words | heading or is_counted:
                    found = [_turned(r) if self._is_backwards(r) else r for r in found]
                if found and not any(self._is_backwards(each) for each in found):
                    return found
        if measure_limits.is_all(clause) and "pass" not in clause.words[-1:]:
            # "Build success | 100%" and "Formatting | 100% compliant" allow no exception.
            passing = clause._replace(words=(*clause.words, "pass"), limits=())
            if found := self._exact(passing, title, ()):
                return found
        titles = re.split(r" and |[&/+,]", title)
        if len(titles) == 1 or not is_known_heading:
            return []
        # In "Dependency and secret scan", the last word is of both.
        head = "".join(titles[-1].split()[-1:])
        parts = {
            t: self._exact(clause, t, ()) or self._exact(clause, f"{t} {head}", ()) for t in titles
        }
        if any(parts.values()):
            self.split_titles += titles
        return [each for found in parts.values() for each in found]

    def _is_backwards(self, requirement: Requirement) -> bool:
        """No one asks for at least so much complexity, or at most so much coverage."""
        name = requirement.measure or ""
        signs = {limit.operator[0] for limit in requirement.limits if not limit.from_base}
        if self.vocabulary.kind(name) == "findings":
            return signs == {">"}
        if self.vocabulary.is_sampled(name) or name in COVERAGE_PERCENTAGES:
            return signs == {">" if self.vocabulary.measures[name].direction == "lower" else "<"}
        return False

    def _inexact(self, clause: Clause, title: str) -> list[Requirement]:
        """Return a requirement for each measure that the clause mentions, or one with none."""
        if not clause.states_number:
            return [Requirement(clause)]
        if clause.bare and not clause.bare.unit and "pass" in self.canonical(clause.words[1:]):
            # "3 targets succeed" is a sentence about all of them.
            clause = Clause(clause.text, clause.words, (Limit(">=", clause.bare),))
        meaning = self.canonical(clause.words + words_of(title))
        measures = self.vocabulary.mentioned_measures(measure_limits.wordings(clause, meaning)[0])
        return self._for_measures(clause, measures, meaning, exact=False) or [Requirement(clause)]

    def _for_measures(
        self, clause: Clause, names: Sequence[str], meaning: Words, exact: bool
    ) -> list[Requirement]:
        requirements = []
        for name in names:
            measure = self.vocabulary.measures[name]
            limits = measure_limits.limits_for(measure, clause)
            limited = clause._replace(limits=limits, problem="" if limits else clause.problem)
            severe_only = measure.kind == "findings" and "severe" in meaning
            requirement = Requirement(limited, name, exact, meaning, severe_only)
            requirements.append(requirement._replace(is_implied=not clause.states_number))
        return requirements


def _turned(requirement: Requirement) -> Requirement:
    """Read "> 10 warnings" and "< 80% coverage" as what fails the bar."""
    if any(limit.operator not in ("<", ">") for limit in requirement.limits):
        return requirement
    limits = tuple(
        limit._replace(operator=OPPOSITE[limit.operator]) for limit in requirement.limits
    )
    return requirement._replace(clause=requirement.clause._replace(limits=limits))
