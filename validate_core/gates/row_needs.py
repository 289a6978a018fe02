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
    """Return the row's title, if a number that its command prints after that is the row's own."""
    requirements = requirements_in_force(binding, vocabulary)
    numbered = [each for each in requirements if each.limits and not each.asks_success]
    if binding.rule != BindingRule.REFERENCE or len(numbered) != 1:
        return []
    (only,) = numbered
    if only.measure is None:
        return [binding.bar.title]
    is_whole = only.exact and not (only.paths or only.each_file)
    return [only.measure] if is_whole and only.measure == "coverage_pct" else []


def timed_checks(binding: Binding) -> list[str]:
    timed = (binding.providers.get(name, ()) for name in ("duration_s", COMMAND_TIME))
    return [name for names in timed for name in names if name in binding.checks]
