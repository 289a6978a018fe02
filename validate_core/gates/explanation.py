"""How a bar was understood, in one sentence."""

from __future__ import annotations

from validate_core.gates import scopes
from validate_core.gates.providers import is_human_card, requirements_in_force, supplying_checks
from validate_core.gates.requirements import Requirement, card_requirements
from validate_core.gates.timing import timed_measure
from validate_core.gates.vocabulary import Vocabulary
from validate_core.records.bar import Binding, BindingRule
from validate_core.records.measures import COVERAGE_PERCENTAGES


def explanation(binding: Binding, vocabulary: Vocabulary) -> str:
    """Return the sentence that `validate plan` shows for a binding."""
    said = _evidence(binding, vocabulary)
    return f"advisory: {said}" if binding.bar.advisory else said


def _evidence(binding: Binding, vocabulary: Vocabulary) -> str:
    bar = binding.bar
    if binding.rule == BindingRule.CARD and is_human_card(bar):
        return "a person judges it at launch; it is only listed"
    if binding.rule == BindingRule.MANUAL:
        return "manual: it waits for `validate accept`"
    if binding.obstacles:
        return f"unmeasured: {'; '.join(binding.obstacles)}"
    supplying = supplying_checks(binding)
    decided = [name for name in binding.resolved if name not in binding.must_succeed]
    parts = [f"check `{name}` must pass" for name in binding.answering if name not in decided]
    parts += [f"the findings of `{name}` count" for name in decided if name not in supplying]
    parts += [f"`{name}` must run and pass" for name in binding.tests]
    for requirement in requirements_in_force(binding, vocabulary):
        parts.append(_explain(requirement, binding, vocabulary))
    text = "; ".join(dict.fromkeys(filter(None, parts)))
    if binding.rule is not None:
        return text or f"`{binding.names[0]}` must be measured"
    names = [*binding.names, bar.title] if bar.kind == "metric" else binding.names
    if not names:
        return "bound to nothing, so unmeasured"
    either = " or ".join(f"`{name}`" for name in names)
    unbound = f"bound to nothing, so unmeasured unless a check reports {either}"
    return f"{unbound}: {text}" if text else unbound


def _explain(requirement: Requirement, binding: Binding, vocabulary: Vocabulary) -> str:
    if requirement.clause.problem:
        return requirement.clause.problem
    limits = " and ".join(map(str, requirement.limits))
    measure = requirement.measure if requirement.exact else None
    timed = timed_measure(requirement, (binding.plain or binding.bar).title)
    if measure := timed if timed in binding.measures else measure:
        planned = binding.providers.get(measure, ())
        providers = [name for name in planned if name in binding.checks]
        if binding.resolved and requirement.asks_success:
            is_moot = requirement.is_implied and binding.must_succeed
            if is_moot or not providers:
                return ""
        source = f"from {', '.join(providers)}" if providers else "if a check reports it"
        paths = requirement.paths or (binding.paths if measure in COVERAGE_PERCENTAGES else ())
        scope = scopes.described(paths) + " in every file" * requirement.each_file
        return f"{measure} {limits or 'is OK'}{scope}, {source}"
    is_enforced = (
        requirement.limits and str(requirement.limits[0].quantity.number) in binding.enforced
    )
    if binding.resolved and (requirement.asks_success or is_enforced):
        return ""
    if binding.rule == BindingRule.MEASURE:
        return f'nothing measures "{requirement.clause.text}"'
    if not limits:
        return ""
    is_answered = binding.bar.kind == "gate" and (binding.answering or binding.tests)
    is_from_card = requirement in card_requirements(binding.bar, vocabulary)
    if is_answered and not requirement.measure and not is_from_card:
        if requirement.is_sentence:
            return ""
        if not requirement.clause.is_formula:
            return f"a value, if one is reported, must be {limits}"
    return f"the value reported must be {limits}"
