"""What a bound row needs of the checks that are planned for it."""

from __future__ import annotations

from validate_core.gates.providers import requirements_in_force
from validate_core.gates.requirements import counts_some
from validate_core.gates.vocabulary import Vocabulary
from validate_core.records.bar import Binding, BindingRule
from validate_core.records.measures import COMMAND_TIME


def is_tolerant(binding: Binding, check_id: str, vocabulary: Vocabulary) -> bool:
    """Return whether the row can be met although this check has a new finding."""
    is_ours = all(vocabulary.measures[name].is_fallback for name in binding.measures)
    if check_id in binding.must_succeed or not (is_ours or check_id in binding.resolved):
        return False
    requirements = requirements_in_force(binding, vocabulary)
    return bool(requirements) and all(
        counts_some(each, vocabulary)[1] or each.paths or (each.limits and not each.asks_success)
        for each in requirements
    )


def printed_names(binding: Binding, vocabulary: Vocabulary) -> list[str]:
    """Return the words, in quotes, by which the row's command may print each of its numbers."""
    if binding.rule != BindingRule.REFERENCE:
        return []
    names = []
    for each in requirements_in_force(binding, vocabulary):
        if each.limits and not each.is_implied:
            words = (binding.bar.title, binding.bar.text, each.measure or "")
            names.append(f'"{" ".join(words).strip()}"')
        if each.exact and each.measure == "coverage_pct" and not (each.paths or each.each_file):
            names.append(each.measure)
    return names


def timed_checks(binding: Binding) -> list[str]:
    timed = (binding.providers.get(name, ()) for name in ("duration_s", COMMAND_TIME))
    return [name for names in timed for name in names if name in binding.checks]
