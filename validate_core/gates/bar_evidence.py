"""Which reported measures and tests a bar is about, now that the checks have run."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Sequence

from validate_core.gates.labels import Question, labels_for
from validate_core.gates.measure_names import (
    best_names,
    conflicts,
    name_words,
    names_quantity,
    without_unit,
)
from validate_core.gates.measurements import measurements_of, reported_values, reports_measure
from validate_core.gates.patterns import words_of
from validate_core.gates.providers import requirements_in_force
from validate_core.gates.quantities import dimension, read_value
from validate_core.gates.requirements import Requirement, card_requirements
from validate_core.gates.timing import timed_measure
from validate_core.gates.vocabulary import Vocabulary, Words
from validate_core.records.bar import Binding, BindingRule
from validate_core.records.check import slug
from validate_core.records.measures import COVERAGE_PERCENTAGES, is_label
from validate_core.records.result import Result

#: Counts that the host keeps beside the registered measures.
_BOOKKEEPING = ("branches_total", "branches_covered", "diff_lines_total", "diff_lines_covered")


class ResultIndex:
    """The results of a run, indexed once for all bars."""

    def __init__(
        self,
        results: Sequence[Result],
        at_base: Sequence[Result],
        bindings: Sequence[Binding],
        vocabulary: Vocabulary,
    ) -> None:
        self.at_base = {result.check_id: result for result in at_base}
        #: The checks that answer only for the rows that brought them.
        self.private = {name for binding in bindings for name in binding.private}
        self.vocabulary = vocabulary
        self.results = {result.check_id: result for result in results}
        #: The ids of all bars: a measure that is named for one row answers for no other.
        self.rows = rows = {binding.bar.id for binding in bindings}
        self.by_stem: dict[tuple[str, ...], list[str]] = defaultdict(list)
        self.by_word: dict[str, list[str]] = defaultdict(list)
        for name in _custom_measures(results, vocabulary):
            if slug(name) not in rows:
                self.by_stem[without_unit(name)].append(name)
                for word in _words(name):
                    self.by_word[word].append(name)

    def has(self, name: str) -> bool:
        return any(reported_values(name, result) for result in self.results.values())

    def has_test(self, span: str) -> bool:
        tests = (test for result in self.results.values() for test in result.tests or ())
        return any(span in (test.id, test.name, test.suite) for test in tests)

    def dimensions(self, name: str) -> set[str]:
        measurements = measurements_of(name, list(self.results.values()), self.vocabulary)
        return {dimension(each.unit) for each in measurements}


class BarEvidence:
    """The reported measures, tests and checks that one bar is about."""

    def __init__(self, binding: Binding, index: ResultIndex) -> None:
        self.binding, self.bar, self.index = binding, binding.plain or binding.bar, index
        self.vocabulary = index.vocabulary
        self.answering = [index.results[n] for n in binding.answering if n in index.results]
        self.requirements = requirements_in_force(binding, self.vocabulary)
        self.numbered = [each for each in self.requirements if each.clause.states_number]
        is_card = binding.rule == BindingRule.CARD
        self.from_card = card_requirements(self.bar, self.vocabulary) if is_card else ()
        self._title = _words(self.bar.title)
        self._own = _custom_measures(self.answering, self.vocabulary)
        #: The measures that the row names, by a code span, its card or its title.
        self.named = self._named()
        spans = binding.names if binding.rule not in (BindingRule.CHECK, BindingRule.CARD) else ()
        #: The code spans that name tests.
        self.tests = [
            span for span in (*binding.tests, *filter(index.has_test, spans)) if not index.has(span)
        ]

    @property
    def is_bound(self) -> bool:
        """Return whether the row itself points to something, whatever its words speak of."""
        return bool(
            self.binding.answering
            or self.tests
            or self.named
            or self.binding.rule == BindingRule.CARD
        )

    @property
    def exists(self) -> bool:
        """Return whether anything at all may answer for the row."""
        return self.is_bound or any(
            requirement.exact or self._title_and_clause_measures(requirement)
            for requirement in self.requirements
        )

    def measures_for(self, requirement: Requirement) -> list[str]:
        """Return the names of the measures that `requirement` may be about."""
        if requirement.exact and requirement.measure:
            return [self._overriding_measure(requirement) or requirement.measure]
        names = self._by_words(requirement)
        if not names and (timed := timed_measure(requirement, self.bar.title)):
            return [timed] if timed in self.binding.measures else []
        return (len(names) > 1 and self._in_dimension(names, requirement)) or names

    def printed_for(self, requirement: Requirement, side: int) -> list[tuple[Result, list[str]]]:
        """Return each of the row's commands that printed its number, with the labels."""
        if not requirement.limits or requirement.is_implied:
            return []
        is_alone = sum(not each.asks_success for each in self.numbered) < 2
        is_timed = timed_measure(requirement, self.bar.title) in self.binding.measures
        is_strict = is_timed or not self.needs_value(requirement)
        remarks = " ".join(each.clause.text for each in self.requirements if not each.limits)
        question = Question(requirement, self.binding.bar.title, remarks, is_alone, is_strict, side)
        found = []
        for result in self.answering:
            printed = {name: value for name, value in result.measures.items() if is_label(name)}
            found.append((result, labels_for(question, printed)))
        return [each for each in found if each[1]]

    def measures_of_prose(self) -> list[str]:
        """Return the measures that a row with no number is about."""
        own = best_names(self._own, _words(self.bar.text), self._title)
        return list(dict.fromkeys(self.named + own))

    def needs_value(self, requirement: Requirement) -> bool:
        """Return whether the number itself must be reported, so that a pass is not enough."""
        if self.from_card:
            return requirement in self.from_card
        if not (self.binding.answering or self.tests):
            return True
        if self.binding.resolved and requirement.asks_success:
            return False
        if self._is_enforced(requirement):
            return False
        if timed_measure(requirement, self.bar.title) in self.binding.measures:
            return True
        # "No regressions" is what tests show, and no more than a claim of another command.
        is_tested = all(each.check_class == "tests" for each in self.answering)
        has_size = any(each.quantity.number or each.quantity.unit for each in requirement.limits)
        is_shown = is_tested and not (requirement.exact or has_size)
        is_open = requirement.clause.is_relative and not is_shown
        if self.binding.resolved and (is_open or _is_share(requirement)):
            return True
        if requirement.is_zero or not requirement.clause.states_number:
            counted = requirement.is_zero and not (requirement.is_worded or requirement.exact)
            return self.bar.kind == "metric" and counted
        is_coverage = requirement.measure in COVERAGE_PERCENTAGES
        if self.bar.kind == "metric" or requirement.exact or is_coverage:
            return True
        return (
            requirement.clause.is_formula
            and not self.tests
            and self.binding.rule != BindingRule.CARD
        )

    def _is_enforced(self, requirement: Requirement) -> bool:
        """Return whether the row's command is given this very limit, and fails by it."""
        given = [amount[0].number for each in self.binding.enforced if (amount := read_value(each))]
        numbers = [limit.quantity.number for limit in requirement.limits if not limit.from_base]
        return bool(numbers) and all(number in given for number in numbers)

    def _named(self) -> list[str]:
        title, index = self.binding.bar.title, self.index
        names = list(self.binding.names)
        if self.bar.kind == "metric" or self.binding.rule == BindingRule.MANUAL:
            alike = not index.has(title) and index.by_stem.get(without_unit(title))
            names += alike or [title]
        by_slug = {slug(name): self.vocabulary.registered_name(name) or name for name in names}
        named = []
        for name in by_slug.values():
            if index.has(name) or (name in self.vocabulary.measures and name != title):
                named.append(name)
        return [*named, *filter(index.has, self.binding.tests)]

    def _overriding_measure(self, requirement: Requirement) -> str | None:
        """Return a measure that the row names, which outranks the one that its words mean."""
        if len({other.measure for other in self.requirements if other.exact}) > 1:
            return None
        # `tests=12` from the check of "Tests | all pass" counts tests, not failures.
        own = () if requirement.measure == "tests_failed" else self._own
        names = [n for n in (*self.named, *own) if slug(n) == slug(self.bar.title)]
        names += [name for name in self.named if self._fits(name, requirement)]
        names += [name for name in self._own if _restates(name, requirement, self.vocabulary)]
        return next(iter(names), None)

    def _fits(self, name: str, requirement: Requirement) -> bool:
        vocabulary = self.vocabulary
        if registered := vocabulary.registered_name(name):
            return vocabulary.is_count(registered) == vocabulary.is_count(requirement.measure)
        return not self.from_card and len(self.numbered) <= 1

    def _by_words(self, requirement: Requirement) -> list[str]:
        if requirement in self.from_card and self.binding.names:
            return self.named
        subject = name_words(requirement.clause.words)
        alone = len({name_words(other.clause.words) for other in self._competing(requirement)}) == 1
        if alone and self.named and not self.from_card:
            usable = [name for name in self.named if not conflicts(_words(name), subject)]
            return best_names(usable, subject, self._title) or usable
        candidates = list(
            dict.fromkeys(self.named + self._own + self._title_and_clause_measures(requirement))
        )
        found = []
        for name in best_names(candidates, subject, self._title):
            fits_subject = alone or not subject or _words(name) & subject
            if fits_subject and (name in self.named or not self._is_another_rows(name)):
                found.append(name)
        if found:
            return found
        # The words that kept it from being exact narrow it, and its tool knows nothing of that.
        if (
            requirement.measure
            and not self.binding.resolved
            and any(
                reports_measure(requirement.measure, result, self.vocabulary)
                for result in self.answering
            )
        ):
            return [requirement.measure]
        if self.from_card and requirement not in self.from_card:
            return self._measure_of_card(requirement)
        return self._own_measures_by_unit(requirement) if alone else []

    def _measure_of_card(self, requirement: Requirement) -> list[str]:
        """Return the card's measure if the row states a number of its own for that quantity."""
        kind, subject = _dimensions(requirement) - {""}, name_words(requirement.clause.words)
        alike = [r for r in self.numbered if r not in self.from_card and _dimensions(r) == kind]
        fitting = [name for name in self.named if self.index.dimensions(name) == kind]
        return [
            name for name in fitting if len(alike) == 1 and not conflicts(_words(name), subject)
        ]

    def _competing(self, requirement: Requirement) -> list[Requirement]:
        """Return the requirements that compete for a measure. A "no ..." yields to the others."""
        beside = self.from_card if requirement in self.from_card else self.numbered
        rivals = [other for other in beside if not other.exact]
        return rivals if requirement.is_zero else [other for other in rivals if not other.is_zero]

    def _title_and_clause_measures(self, requirement: Requirement) -> list[str]:
        """Return a metric's measures that join its title and a clause's words: "latency p95"."""
        if self.bar.kind != "metric" or not requirement.limits:
            return []
        subject = name_words(requirement.clause.words)
        sharing = (name for word in sorted(subject) for name in self.index.by_word.get(word, ()))
        return [name for name in sharing if self._title < _words(name) <= self._title | subject]

    def _is_another_rows(self, name: str) -> bool:
        own_ids = (self.bar.id, slug(self.binding.bar.title))
        return slug(name) in self.index.rows and slug(name) not in own_ids

    def _in_dimension(self, names: Sequence[str], requirement: Requirement) -> list[str]:
        """Return the names in the requirement's dimension: a size is no answer for a time."""
        if requirement.clause.is_relative:
            return list(names)
        wanted = {"", *_dimensions(requirement)}
        return [name for name in names if self.index.dimensions(name) <= wanted]

    def _own_measures_by_unit(self, requirement: Requirement) -> list[str]:
        """Return the measures of the row's own checks that may be meant, with no word shared."""
        wanted = name_words(requirement.clause.words) | self._title
        own = [
            n for n in self._own if not (self._is_another_rows(n) or conflicts(_words(n), wanted))
        ]
        if len(self._own) == len(own) == 1:
            is_for_check = slug(own[0]) in map(slug, self.binding.answering)
            if is_for_check or not _words(own[0]) or requirement in self.from_card:
                return own
        if requirement.clause.is_relative:
            return own if len(own) == 1 else []
        if self.bar.kind == "metric" or not requirement.limits or "" in _dimensions(requirement):
            return []
        return [
            name
            for name in self._in_dimension(own, requirement)
            if self.index.dimensions(name) != {""} or names_quantity(name)
        ]


def _is_share(requirement: Requirement) -> bool:
    return "percent" in _dimensions(requirement)


def _dimensions(requirement: Requirement) -> set[str]:
    return {dimension(limit.quantity.unit) for limit in requirement.limits}


def _restates(name: str, requirement: Requirement, vocabulary: Vocabulary) -> bool:
    """Return whether `name` is a check's own word for the registered measure, as `failures` is."""
    words = vocabulary.canonical(words_of(name))
    needed = vocabulary.canonical(requirement.clause.words)
    needed = needed or requirement.meaning & vocabulary.keywords
    if not needed or "pass" in needed:
        return False
    return needed <= words <= requirement.meaning | {"line"}


def _words(name: str) -> Words:
    return name_words(words_of(name))


def _custom_measures(results: Iterable[Result], vocabulary: Vocabulary) -> list[str]:
    """Return the reported measures that are not registered, with one spelling of each."""
    names = {slug(name): name for r in results for name in r.measures if not is_label(name)}
    unregistered = (name for name in names.values() if not vocabulary.registered_name(name))
    return [name for name in unregistered if name not in _BOOKKEEPING]
