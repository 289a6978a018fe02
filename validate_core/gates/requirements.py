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


class Requirement(NamedTuple):
    """One thing that a bar asks for. With no limit and no measure it is prose."""

    clause: Clause
    #: The built-in measure that it speaks of.
    measure: str | None = None
    #: It speaks of nothing else, so any check's value for that measure answers it.
    exact: bool = False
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


def registered_name(name: str) -> str | None:
    return _BY_SLUG.get(slug(name))


def requirements_of(bar: Bar) -> tuple[Requirement, ...]:
    # A title that only repeats the bar narrows nothing.
    title = "" if bar.title == bar.text else bar.title
    return read_requirements(bar.text, title, bar.baseline, bar.how)


def card_requirements(bar: Bar) -> tuple[Requirement, ...]:
    """What the `threshold` of the bar's card asks of its `measure`."""
    if not (bar.card and bar.card.threshold):
        return ()
    requirements = read_requirements(bar.card.threshold, bar.card.measure or bar.title, "", "")
    if not any(
        requirement.exact or requirement.clause.states_number for requirement in requirements
    ):
        words = words_of(bar.card.threshold)
        if not words or not canonical(words) <= {"pass", "true", "yes"}:
            problem = f'the threshold "{bar.card.threshold}" gives no number to compare with'
            requirements = (Requirement(Clause(bar.card.threshold, (), problem=problem)),)
    return tuple(
        requirement._replace(clause=requirement.clause._replace(is_formula=True))
        for requirement in requirements
    )


@functools.lru_cache(maxsize=4096)
def read_requirements(text: str, title: str, baseline: str, how: str) -> tuple[Requirement, ...]:
    clauses = list(read_target(text, baseline, title))
    hints = [canonical(words_of(how)) & CUES]
    requirements: list[Requirement] = []
    for group in _groups(clauses):
        found = _group_requirements(group, title, hints)
        hints = [
            requirement.meaning & CUES for requirement in found[-1:] if requirement.exact
        ] + hints[-1:]
        requirements += found
    return tuple(requirements)


def _is_zero(limits: Sequence[Limit]) -> bool:
    return any(limit.operator in ("<=", "==") and not limit.quantity.number for limit in limits)


def _has_predicate(clause: Clause) -> bool:
    return clause.states_number or "pass" in canonical(clause.words)


def _groups(clauses: Sequence[Clause]) -> list[list[Clause]]:
    """Each clause that asks for something, with the fragments before it; the last, after it too."""
    groups: list[list[Clause]] = [[]]
    subject: tuple[str, ...] = ()
    for clause in clauses:
        if clause.states_number and not clause.words and not groups[-1]:
            clause = clause._replace(words=subject)
        if _has_predicate(clause):
            groups[-1].append(clause)
            groups.append([])
            subject = clause.words
        elif canonical(clause.words):
            groups[-1].append(clause)
    rest = groups.pop()
    if groups:
        groups[-1] += rest
    return groups or [[clause] for clause in rest]


def _group_requirements(
    group: Sequence[Clause], title: str, hints: Sequence[Words]
) -> list[Requirement]:
    """Fragments qualify the main clause ("line and branch ≥ 80%") or share its predicate."""
    main = next((clause for clause in group if _has_predicate(clause)), group[0])
    whole = main._replace(words=tuple(word for clause in group for word in clause.words))
    if exact := _exact_requirements(whole, title, hints):
        return exact
    requirements = []
    passes = ("pass",) if "pass" in canonical(main.words) else ()
    for clause in group:
        if clause is main:
            requirements += _exact_requirements(main, title, hints) or _inexact_requirements(
                main, title
            )
        else:
            shared = main._replace(text=clause.text, words=clause.words + passes)
            has_subject = canonical(clause.words) & CUES
            requirements += (has_subject and _exact_requirements(shared, "", ())) or [
                Requirement(clause)
            ]
    return requirements


def _ask(clause: Clause) -> Ask:
    if not clause.states_number:
        return Ask("none")
    unit = clause.limits[0].quantity.unit if clause.limits else ""
    return Ask("zero" if _is_zero(clause.limits) else "number", dimension(unit))


def _exact_requirements(clause: Clause, title: str, hints: Sequence[Words]) -> list[Requirement]:
    words, ask = canonical(clause.words), _ask(clause)
    if name := registered_name(" ".join(clause.words)):
        return _requirements(clause, (name,), words, exact=True)
    if (name := registered_name(title)) and ask.limit != "none" and not words:
        return _requirements(clause, (name,), canonical(words_of(title)), exact=True)
    heading = canonical(words_of(re.sub(r"\((%|ms|s|[kKM]i?B)\)", "", title)))
    readings = [words | heading]
    # In "E2E tests | all tests pass" the title narrows the words; in "Release | ..." it doesn't.
    if heading <= KNOWN or not heading & words & CUES:
        readings.append(words)
    if heading <= KNOWN:
        readings += [words | heading | hint for hint in hints]
    for meaning in readings:
        if measures := plain_measures(meaning, ask):
            return _requirements(clause, measures, meaning, exact=True)
    parts = re.split(r"\band\b|[&/+,]", title)
    if len(parts) > 1 and heading <= KNOWN:
        return [
            requirement for part in parts for requirement in _exact_requirements(clause, part, ())
        ]
    return []


def _inexact_requirements(clause: Clause, title: str) -> list[Requirement]:
    meaning = canonical(clause.words + words_of(title))
    measures = mentioned_measures(meaning, _ask(clause)) if clause.states_number else ()
    return _requirements(clause, measures, meaning, exact=False) or [Requirement(clause)]


def _requirements(
    clause: Clause, measures: Sequence[str], meaning: Words, exact: bool
) -> list[Requirement]:
    requirements = []
    for measure in measures:
        implied = clause
        if not clause.states_number and measure != "sonar_gate":
            limit = _AT_LEAST_ONE if measure == "new_tests_failing_on_base" else ZERO
            implied = clause._replace(limits=(limit,))
        requirements.append(Requirement(implied, measure, exact, meaning))
    return requirements
