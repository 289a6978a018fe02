"""Which measures a bound row asks for, and which planned checks give them."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from dataclasses import replace

from validate_core.gates.evidence_refs import is_manual, refs_in
from validate_core.gates.patterns import words_of
from validate_core.gates.requirements import (
    Requirement,
    card_requirements,
    counts_some,
    requirements_of,
)
from validate_core.gates.rows.lookup import Interpretation
from validate_core.gates.vocabulary import Vocabulary
from validate_core.records.bar import Bar, Binding, BindingRule, Threshold
from validate_core.records.check import Check
from validate_core.records.measures import BUILD_FAILURES, COMMAND_TIME, PEAK_MEMORY


def requirements_in_force(binding: Binding, vocabulary: Vocabulary) -> tuple[Requirement, ...]:
    """Return the row's requirements, and its card's if the card is what binds it."""
    requirements = requirements_of(binding.plain or binding.bar, vocabulary)
    if binding.rule == BindingRule.MANUAL:
        requirements = tuple(each._replace(measure=None, exact=False) for each in requirements)
    if binding.answering:
        requirements = tuple(_unless_replaced(each, binding, vocabulary) for each in requirements)
    if binding.rule == BindingRule.CARD:
        requirements += card_requirements(binding.bar, vocabulary)
    return requirements


def _unless_replaced(
    requirement: Requirement, binding: Binding, vocabulary: Vocabulary
) -> Requirement:
    """Return it as prose if the row's own check does the work that ours only stands in for."""
    measure = vocabulary.measures.get(requirement.measure or "")
    if measure is None or not (measure.is_fallback or requirement.clause.is_relative):
        return requirement
    if set(binding.answering) & set(binding.providers.get(measure.name, ())):
        return requirement
    # No check has been named for the number, so a pass must not be taken for it.
    clause = (
        requirement.clause._replace(is_formula=True) if binding.resolved else requirement.clause
    )
    return requirement._replace(clause=clause, measure=None, exact=False)


def supplying_checks(binding: Binding) -> set[str]:
    """Return the checks that report one of the row's measures."""
    return {name for names in binding.providers.values() for name in names}


def is_human_card(bar: Bar) -> bool:
    return bar.card is not None and bar.card.owner == "human"


def registered_measures(bar: Bar, vocabulary: Vocabulary) -> list[str]:
    """Return the registered measures that a bar asks for, in words or by name."""
    names = [ref.text for ref in refs_in(bar.how, vocabulary)]
    if bar.card and bar.card.measure:
        names.append(bar.card.measure)
    if bar.kind == "metric":
        names.append(bar.title)
    requirements = requirements_of(bar, vocabulary) + card_requirements(bar, vocabulary)
    measures = [requirement.measure for requirement in requirements if requirement.exact]
    measures += map(vocabulary.registered_name, names)
    return [name for name in dict.fromkeys(measures) if name]


def with_providers(
    binding: Binding,
    timed: Sequence[str],
    checks: Sequence[Check],
    private: Collection[str],
    vocabulary: Vocabulary,
) -> Binding:
    """Return `binding` with its measures, its thresholds, and the checks that it depends on."""
    bar = binding.plain or binding.bar
    if binding.rule == BindingRule.CARD and is_human_card(bar):
        return binding
    measures = list(dict.fromkeys((*registered_measures(bar, vocabulary), *timed)))
    providers = {}
    for name in [*measures, "tests_total"] if binding.tests else measures:
        able = [c.check_id for c in checks if _provides(c, name, bar, vocabulary)]
        if name == "duration_s":
            # A type checker stands for the build only where there is no other.
            typing = {check.check_id for check in checks if "type_errors" in check.provides}
            able = [each for each in able if each not in typing] or able
        if binding.resolved and name in measures:
            ids = [each for each in binding.answering if each in able or name == "duration_s"]
        else:
            ids = [each for each in able if each not in private or each in binding.private] or able
        providers[name] = tuple(ids)
    requirements = requirements_in_force(replace(binding, providers=providers), vocabulary)
    given_up = {each.measure for each in requirements_of(bar, vocabulary)}
    given_up -= {*(each.measure for each in requirements), *binding.names}
    measures = [name for name in measures if name not in given_up]
    providers = {name: ids for name, ids in providers.items() if name not in given_up}
    needed = dict.fromkeys(binding.answering)
    for giving in () if binding.obstacles else providers.values():
        needed |= dict.fromkeys([name for name in giving if name in binding.answering] or giving)
    thresholds = []
    for requirement in requirements:
        for operator, (number, unit), from_base in requirement.limits:
            if not from_base:
                thresholds.append(Threshold(operator, float(number), unit, requirement.measure))
    commands = [check for check in checks if _has_only_exit(check, binding)]
    return replace(
        binding,
        checks=tuple(needed),
        measures=tuple(measures),
        thresholds=tuple(thresholds),
        providers=providers,
        unreported=tuple(check.check_id for check in commands if check.check_id in needed),
        needs_base=any(each.clause.is_relative for each in requirements),
    )


def is_for_a_person(bar: Bar, checks: Sequence[Check], vocabulary: Vocabulary) -> bool:
    """Return whether a row that says "review" is left to one, although its words mean a measure.

    The project's own checks overrule it only where the bar plainly asks for their outcome.
    """

    # A table with no column for the bar gives each row the bar "passes".
    says_pass = bar.text != "passes" and "pass" in vocabulary.canonical(words_of(bar.text))

    def is_plain(each: Requirement) -> bool:
        measure = vocabulary.measures[each.measure or ""]
        if measure.is_fallback or (each.is_implied and not says_pass):
            return False
        is_of_service = not vocabulary.services.isdisjoint(words_of(measure.name))
        return not is_of_service or any(_provides(c, measure.name, bar, vocabulary) for c in checks)

    exact = (each for each in requirements_of(bar, vocabulary) if each.exact)
    return is_manual(bar.how) and not any(map(is_plain, exact))


def _provides(check: Check, name: str, bar: Bar, vocabulary: Vocabulary) -> bool:
    """Return whether `check` is expected to report the measure `name` for `bar`."""
    if name == BUILD_FAILURES:
        builds = check.check_class == "build" and "type_errors" not in check.provides
        return builds or name in check.provides
    if name == "duration_s":
        subject = {"tests": "test", "build": "build"}.get(check.check_class)
        return any(subject in each.meaning for each in requirements_of(bar, vocabulary))
    measures = vocabulary.measures
    given = check.provides or [
        each.name for each in measures.values() if each.check_class == check.check_class
    ]
    measure = measures.get(name)
    needed = (measure and measure.reported_with) or vocabulary.parts(name)[0]
    if vocabulary.kind(needed) == "findings" and needed not in given:
        needed = needed.removeprefix("new_")
    return needed in given


def _has_only_exit(check: Check, binding: Binding) -> bool:
    is_as_written = check.check_id in binding.resolved and check.command and not check.provides
    return bool(is_as_written or check.runner == "command") and not check.reports


def checks_to_succeed(
    binding: Binding, found: Interpretation, vocabulary: Vocabulary
) -> tuple[str, ...]:
    """Return the resolved checks whose exit code counts, and not only what they report."""
    requirements = requirements_in_force(binding, vocabulary)
    # "No errors" of a tool is a count. Of a command it also means that it doesn't fail.
    says_pass = any(
        each.asks_success and (found.commands or each.is_implied or not each.clause.states_number)
        for each in requirements
    )
    is_narrow = any(any(counts_some(each, vocabulary)) or each.paths for each in requirements)
    supplying = supplying_checks(binding)

    def must_succeed(check: Check) -> bool:
        if check.check_id not in supplying:
            has_limit = any(each.limits and not each.asks_success for each in requirements)
            is_counted = is_narrow or (has_limit and not binding.enforced)
            return not (is_counted and "findings_total" in check.provides)
        if check.check_class == "build" and "findings_total" not in check.provides:
            return True
        # A scanner that is only named has no option by which to fail.
        can_fail = bool(found.commands) or check.check_class not in ("scan", "audit")
        is_timed = not {COMMAND_TIME, PEAK_MEMORY}.isdisjoint(check.provides)
        return is_timed or (
            bool((says_pass and can_fail) or found.sets_own_limit) and not is_narrow
        )

    return tuple(check.check_id for check in found.checks if must_succeed(check))
