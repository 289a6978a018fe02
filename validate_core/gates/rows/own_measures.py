"""Rows that name a tool, and ask for a measure that it gives in another mode or not at all."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from validate_core.gates import names
from validate_core.gates.patterns import words_of
from validate_core.gates.requirements import Requirement, requirements_of
from validate_core.gates.rows.lookup import Lookup
from validate_core.gates.vocabulary import Vocabulary
from validate_core.host.interfaces import Resolution
from validate_core.records.check import Check


def name_the_mode(lookup: Lookup) -> None:
    """Complete a title that has only the first word of a measure of the row's tool."""
    row, vocabulary = lookup.row, lookup.vocabulary
    named = names.tools_in(row.how, vocabulary)
    modes = [mode for tool in named for mode in vocabulary.modes_of(tool.name)]
    given = dict.fromkeys(name for mode in modes for name in mode.provides)
    if any(each.exact and each.measure in given for each in lookup.requirements):
        return
    for name in (name for name in given if words_of(name)[:1] == words_of(row.title)):
        tried = replace(row, title=name.replace("_", " "))
        requirements = requirements_of(tried, vocabulary)
        if vocabulary.is_sampled(name) and all(r.exact and r.measure == name for r in requirements):
            lookup.row = tried


def is_left_to_us(each: Requirement, checks: Sequence[Check], vocabulary: Vocabulary) -> bool:
    measure = vocabulary.measures.get(each.measure or "")
    is_ours = each.exact and measure is not None and measure.is_fallback
    return is_ours and not any(each.measure in check.provides for check in checks)


def fill_in(lookup: Lookup) -> None:
    """A linter or a type checker passes over what it isn't set to look for, so we count it too."""
    found, vocabulary = lookup.found, lookup.vocabulary
    if any(check.command or check.check_class == "build" for check in found.checks):
        _stand_by(lookup)
    tools = [check.tool for check in found.checks]
    if not tools or found.enforced or not all(map(vocabulary.holds_own_rules, tools)):
        return
    if any(check.command for check in found.checks):
        return
    checks_types = all(map(vocabulary.checks_types, tools))
    is_strict = all("--strict" in check.options.get("args", "") for check in found.checks)
    requirements = lookup.requirements
    for each in (r for r in requirements if is_left_to_us(r, found.checks, vocabulary)):
        ours = [check for check in lookup.project.checks if each.measure in check.provides]
        is_typed = checks_types and vocabulary.kind(each.measure) == "share"
        is_typed = is_typed and "type" in words_of(each.measure or "")
        is_all = [limit.quantity.number for limit in each.limits] == [100]
        if ours and is_typed and is_strict and is_all and len(requirements) == 1:
            # In its strict mode it refuses a function without types.
            lookup.row = replace(lookup.row, title="", text="passes")
        else:
            lookup.take(Resolution(tuple(c for c in ours if is_typed or c.only_counts)))


def _stand_by(lookup: Lookup) -> None:
    """Measure the source ourselves, in case the row's command prints no number for it."""
    found, vocabulary = lookup.found, lookup.vocabulary
    # Its other words may say which files each number is for, as only the command knows.
    if found.enforced or not found.commands or not all(r.exact for r in lookup.requirements):
        return
    for each in lookup.requirements:
        is_left = is_left_to_us(each, found.checks, vocabulary) and not each.asks_success
        if is_left and vocabulary.is_sampled(each.measure or ""):
            ours = (check for check in lookup.project.checks if each.measure in check.provides)
            lookup.take(Resolution(tuple(ours)))
