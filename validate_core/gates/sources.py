"""Which reported measures and tests a bar is about, now that the checks have run."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence

from validate_core.gates.binding import demands_in_force
from validate_core.gates.demands import Demand, built_in_named, card_demands
from validate_core.gates.naming import (
    best_names,
    conflicts,
    name_words,
    names_quantity,
    without_unit,
)
from validate_core.gates.observations import has, observe, stated
from validate_core.gates.quantities import dimension
from validate_core.gates.targets import words_of
from validate_core.gates.vocabulary import COUNTS, CUES, Words, canonical
from validate_core.records.bar import Binding
from validate_core.records.check import slug
from validate_core.records.result import Result

#: Counts that the host keeps beside the built-in measures.
_BOOKKEEPING = ("branches_total", "branches_covered", "diff_lines_total", "diff_lines_covered")


class Reported:
    """The results of a run, indexed once for all bars."""

    def __init__(self, results: Sequence[Result], rows: Collection[str]) -> None:
        self.results = {result.check_id: result for result in results}
        #: The ids of all bars: a measure that is named for one row is not lent to another.
        self.rows = rows
        self.by_stem: dict[tuple[str, ...], list[str]] = defaultdict(list)
        self.by_word: dict[str, list[str]] = defaultdict(list)
        for name in _custom_measures(results):
            if slug(name) not in rows:
                self.by_stem[without_unit(name)].append(name)
                for word in _words(name):
                    self.by_word[word].append(name)

    def has(self, name: str) -> bool:
        return any(stated(name, result) for result in self.results.values())

    def has_test(self, span: str) -> bool:
        tests = (test for result in self.results.values() for test in result.tests or ())
        return any(span in (test.id, test.name, test.suite) for test in tests)

    def dimensions(self, name: str) -> set[str]:
        return {dimension(seen.unit) for seen in observe(name, list(self.results.values()))}


class Sources:
    def __init__(self, binding: Binding, reported: Reported) -> None:
        self.binding, self.bar, self.reported = binding, binding.bar, reported
        self.answering = [reported.results[n] for n in binding.answering if n in reported.results]
        self.demands = demands_in_force(binding)
        self.numbered = [demand for demand in self.demands if demand.clause.states_number]
        self.of_card = card_demands(self.bar) if binding.rule == 2 else ()
        self._title = _words(self.bar.title)
        self._own = _custom_measures(self.answering)
        #: The measures that the row names, by a code span, its card or its title.
        self.named = self._named()
        spans = binding.names if binding.rule not in (1, 2) else ()
        #: The code spans that name tests.
        self.tests = [
            span
            for span in (*binding.tests, *filter(reported.has_test, spans))
            if not reported.has(span)
        ]

    @property
    def is_bound(self) -> bool:
        """The row itself points to something, whatever its words speak of."""
        return bool(self.binding.answering or self.tests or self.named or self.binding.rule == 2)

    @property
    def exist(self) -> bool:
        return self.is_bound or any(demand.plain or self._wider(demand) for demand in self.demands)

    def measures_for(self, demand: Demand) -> list[str]:
        if demand.plain and demand.measure:
            return [self._in_place_of(demand) or demand.measure]
        names = self._by_words(demand)
        return (len(names) > 1 and self._in_dimension(names, demand)) or names

    def measures_of_prose(self) -> list[str]:
        """For a row that states no number."""
        own = best_names(self._own, _words(self.bar.text), self._title)
        return list(dict.fromkeys(self.named + own))

    def needs_value(self, demand: Demand) -> bool:
        """Whether a passing check or test is too little: the number itself must be seen."""
        if self.of_card:
            return demand in self.of_card
        if not (self.binding.answering or self.tests):
            return True
        if demand.is_zero or not demand.clause.states_number:
            counted = demand.is_zero and not (demand.is_worded or demand.plain)
            return self.bar.kind == "metric" and counted
        if self.bar.kind == "metric" or demand.plain or "coverage" in (demand.measure or ""):
            return True
        return demand.clause.terse and not self.tests and self.binding.rule != 2

    def _named(self) -> list[str]:
        title, reported = self.bar.title, self.reported
        names = list(self.binding.names)
        if self.bar.kind == "metric" or self.binding.rule == 5:
            alike = not reported.has(title) and reported.by_stem.get(without_unit(title))
            names += alike or [title]
        by_slug = {slug(name): built_in_named(name) or name for name in names}
        return [
            *(n for n in by_slug.values() if reported.has(n) or (built_in_named(n) and n != title)),
            *filter(reported.has, self.binding.tests),
        ]

    def _in_place_of(self, demand: Demand) -> str | None:
        """A measure that the row names outranks the built-in one that its words suggest."""
        if len({other.measure for other in self.demands if other.plain}) > 1:
            return None
        # `tests=12` from the check of "Tests | all pass" counts tests, not failures.
        own = () if demand.measure == "tests_failed" else self._own
        names = [n for n in (*self.named, *own) if slug(n) == slug(self.bar.title)]
        names += [name for name in self.named if self._fits(name, demand)]
        names += [name for name in self._own if _restates(name, demand)]
        return next(iter(names), None)

    def _fits(self, name: str, demand: Demand) -> bool:
        if built_in := built_in_named(name):
            return (built_in in COUNTS) == (demand.measure in COUNTS)
        return not self.of_card and len(self.numbered) <= 1

    def _by_words(self, demand: Demand) -> list[str]:
        if demand in self.of_card and self.binding.names:
            return self.named
        subject = name_words(demand.clause.words)
        alone = len({name_words(other.clause.words) for other in self._rivals(demand)}) == 1
        if alone and self.named and not self.of_card:
            usable = [name for name in self.named if not conflicts(_words(name), subject)]
            return best_names(usable, subject, self._title) or usable
        candidates = list(dict.fromkeys(self.named + self._own + self._wider(demand)))
        found = [
            name
            for name in best_names(candidates, subject, self._title)
            if (alone or not subject or _words(name) & subject)
            and (name in self.named or not self._is_another_rows(name))
        ]
        if found:
            return found
        if demand.measure and any(has(demand.measure, result) for result in self.answering):
            return [demand.measure]
        if self.of_card and demand not in self.of_card:
            return self._measure_of_card(demand)
        return self._whatever_its_name(demand) if alone else []

    def _measure_of_card(self, demand: Demand) -> list[str]:
        """A card's threshold doesn't replace the row's own number for the same quantity."""
        kind, subject = _dimensions(demand) - {""}, name_words(demand.clause.words)
        alike = [d for d in self.numbered if d not in self.of_card and _dimensions(d) == kind]
        fitting = [name for name in self.named if self.reported.dimensions(name) == kind]
        return [
            name for name in fitting if len(alike) == 1 and not conflicts(_words(name), subject)
        ]

    def _rivals(self, demand: Demand) -> list[Demand]:
        """The numbers that want a measure. A "no ..." yields to the others."""
        beside = self.of_card if demand in self.of_card else self.numbered
        rivals = [other for other in beside if not other.plain]
        return rivals if demand.is_zero else [other for other in rivals if not other.is_zero]

    def _wider(self, demand: Demand) -> list[str]:
        """A metric's measures that join its title and a clause's words: "latency p95"."""
        if self.bar.kind != "metric" or not demand.limits:
            return []
        subject = name_words(demand.clause.words)
        sharing = (name for word in sorted(subject) for name in self.reported.by_word.get(word, ()))
        return [name for name in sharing if self._title < _words(name) <= self._title | subject]

    def _is_another_rows(self, name: str) -> bool:
        own_ids = (self.bar.id, slug(self.bar.title))
        return slug(name) in self.reported.rows and slug(name) not in own_ids

    def _in_dimension(self, names: Sequence[str], demand: Demand) -> list[str]:
        """Those that may answer the demand: a size is no answer for a time."""
        wanted = {"", *_dimensions(demand)}
        return [name for name in names if self.reported.dimensions(name) <= wanted]

    def _whatever_its_name(self, demand: Demand) -> list[str]:
        """The measures of the row's own checks that may be meant, though no word is shared."""
        wanted = name_words(demand.clause.words) | self._title
        own = [
            n for n in self._own if not (self._is_another_rows(n) or conflicts(_words(n), wanted))
        ]
        if len(self._own) == len(own) == 1:
            is_for_check = slug(own[0]) in map(slug, self.binding.answering)
            if is_for_check or not _words(own[0]) or demand in self.of_card:
                return own
        if self.bar.kind == "metric" or not demand.limits or "" in _dimensions(demand):
            return []
        return [
            name
            for name in self._in_dimension(own, demand)
            if self.reported.dimensions(name) != {""} or names_quantity(name)
        ]


def _dimensions(demand: Demand) -> set[str]:
    return {dimension(limit.quantity.unit) for limit in demand.limits}


def _restates(name: str, demand: Demand) -> bool:
    """Whether `name` is a check's own word for the built-in measure, such as `failures`."""
    words = canonical(words_of(name))
    needed = canonical(demand.clause.words) or demand.meaning & CUES
    return "pass" not in needed and bool(needed) and needed <= words <= demand.meaning | {"line"}


def _words(name: str) -> Words:
    return name_words(words_of(name))


def _custom_measures(results: Iterable[Result]) -> list[str]:
    names = {slug(name): name for result in results for name in result.measures}
    return [n for n in names.values() if not built_in_named(n) and n not in _BOOKKEEPING]
