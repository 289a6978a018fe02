"""What a bar asks for, worked out from its own cells alone."""

from __future__ import annotations

import functools
import re
from collections.abc import Sequence
from fractions import Fraction
from typing import NamedTuple

from validate_core.gates.quantities import Quantity, dimension
from validate_core.gates.targets import ZERO, Clause, Limit, read_target, words_of
from validate_core.gates.vocabulary import (
    BUILT_IN,
    CUES,
    DIAGNOSTICS,
    KNOWN,
    Ask,
    Words,
    canonical,
    mentioned_measures,
    plain_measures,
)
from validate_core.records.bar import Bar
from validate_core.records.check import slug

_AT_LEAST_ONE = Limit(">=", Quantity(Fraction(1)))
_BY_SLUG = {slug(name): name for name in BUILT_IN}


class Demand(NamedTuple):
    """One thing that a bar asks for. With no limit and no measure it is prose."""

    clause: Clause
    #: The built-in measure that it speaks of.
    measure: str | None = None
    #: It speaks of nothing else, so any check's value for that measure answers it.
    plain: bool = False
    #: The clause's words and those that it leans on, one for each meaning.
    meaning: Words = frozenset()

    @property
    def limits(self) -> tuple[Limit, ...]:
        return self.clause.limits

    @property
    def is_zero(self) -> bool:
        return _is_zero(self.limits)

    @property
    def is_worded(self) -> bool:
        """Its ceiling of 0 comes from a word such as "no"."""
        return self.is_zero and not any(map(str.isdigit, self.clause.text))

    @property
    def is_sentence(self) -> bool:
        """ "Works without a network" may be answered by yes or no; "no errors" only by a count."""
        return self.is_worded and not self.measure and len(self.clause.text.split()) > 2

    @property
    def severe_only(self) -> bool:
        return self.measure in DIAGNOSTICS and "severe" in self.meaning - {"warning"}


def built_in_named(name: str) -> str | None:
    return _BY_SLUG.get(slug(name))


def demands_of(bar: Bar) -> tuple[Demand, ...]:
    # A title that only repeats the bar narrows nothing.
    title = "" if bar.title == bar.text else bar.title
    return read_demands(bar.text, title, bar.baseline, bar.how)


def card_demands(bar: Bar) -> tuple[Demand, ...]:
    """What the `threshold` of the bar's card asks of its `measure`."""
    if not (bar.card and bar.card.threshold):
        return ()
    demands = read_demands(bar.card.threshold, bar.card.measure or bar.title, "", "")
    if not any(demand.plain or demand.clause.states_number for demand in demands):
        words = words_of(bar.card.threshold)
        if not words or not canonical(words) <= {"pass", "true", "yes"}:
            problem = f'the threshold "{bar.card.threshold}" gives no number to compare with'
            demands = (Demand(Clause(bar.card.threshold, (), problem=problem)),)
    return tuple(demand._replace(clause=demand.clause._replace(terse=True)) for demand in demands)


@functools.lru_cache(maxsize=4096)
def read_demands(text: str, title: str, baseline: str, how: str) -> tuple[Demand, ...]:
    clauses = list(read_target(text, baseline, title))
    hints = [canonical(words_of(how)) & CUES]
    demands: list[Demand] = []
    for group in _groups(clauses):
        found = _understand_group(group, title, hints)
        hints = [demand.meaning & CUES for demand in found[-1:] if demand.plain] + hints[-1:]
        demands += found
    return tuple(demands)


def _is_zero(limits: Sequence[Limit]) -> bool:
    return any(limit.operator in ("<=", "==") and not limit.quantity.number for limit in limits)


def _asks(clause: Clause) -> bool:
    return clause.states_number or "pass" in canonical(clause.words)


def _groups(clauses: Sequence[Clause]) -> list[list[Clause]]:
    """Each clause that asks for something, with the fragments before it; the last, after it too."""
    groups: list[list[Clause]] = [[]]
    subject: tuple[str, ...] = ()
    for clause in clauses:
        if clause.states_number and not clause.words and not groups[-1]:
            clause = clause._replace(words=subject)
        if _asks(clause):
            groups[-1].append(clause)
            groups.append([])
            subject = clause.words
        elif canonical(clause.words):
            groups[-1].append(clause)
    rest = groups.pop()
    if groups:
        groups[-1] += rest
    return groups or [[clause] for clause in rest]


def _understand_group(group: Sequence[Clause], title: str, hints: Sequence[Words]) -> list[Demand]:
    """Fragments qualify the main clause ("line and branch ≥ 80%") or share its predicate."""
    main = next((clause for clause in group if _asks(clause)), group[0])
    whole = main._replace(words=tuple(word for clause in group for word in clause.words))
    if plain := _plain(whole, title, hints):
        return plain
    demands = []
    passes = ("pass",) if "pass" in canonical(main.words) else ()
    for clause in group:
        if clause is main:
            demands += _plain(main, title, hints) or _loose(main, title)
        else:
            shared = main._replace(text=clause.text, words=clause.words + passes)
            has_subject = canonical(clause.words) & CUES
            demands += (has_subject and _plain(shared, "", ())) or [Demand(clause)]
    return demands


def _ask(clause: Clause) -> Ask:
    if not clause.states_number:
        return Ask("none")
    unit = clause.limits[0].quantity.unit if clause.limits else ""
    return Ask("zero" if _is_zero(clause.limits) else "number", dimension(unit))


def _plain(clause: Clause, title: str, hints: Sequence[Words]) -> list[Demand]:
    words, ask = canonical(clause.words), _ask(clause)
    if name := built_in_named(" ".join(clause.words)):
        return _demands(clause, (name,), words, plain=True)
    if (name := built_in_named(title)) and ask.limit != "none" and not words:
        return _demands(clause, (name,), canonical(words_of(title)), plain=True)
    heading = canonical(words_of(re.sub(r"\((%|ms|s|[kKM]i?B)\)", "", title)))
    readings = [words | heading]
    # In "E2E tests | all tests pass" the title narrows the words; in "Release | ..." it doesn't.
    if heading <= KNOWN or not heading & words & CUES:
        readings.append(words)
    if heading <= KNOWN:
        readings += [words | heading | hint for hint in hints]
    for meaning in readings:
        if measures := plain_measures(meaning, ask):
            return _demands(clause, measures, meaning, plain=True)
    parts = re.split(r"\band\b|[&/+,]", title)
    if len(parts) > 1 and heading <= KNOWN:
        return [demand for part in parts for demand in _plain(clause, part, ())]
    return []


def _loose(clause: Clause, title: str) -> list[Demand]:
    meaning = canonical(clause.words + words_of(title))
    measures = mentioned_measures(meaning, _ask(clause)) if clause.states_number else ()
    return _demands(clause, measures, meaning, plain=False) or [Demand(clause)]


def _demands(clause: Clause, measures: Sequence[str], meaning: Words, plain: bool) -> list[Demand]:
    demands = []
    for measure in measures:
        implied = clause
        if not clause.states_number and measure != "sonar_gate":
            limit = _AT_LEAST_ONE if measure == "new_tests_failing_on_base" else ZERO
            implied = clause._replace(limits=(limit,))
        demands.append(Demand(implied, measure, plain, meaning))
    return demands
