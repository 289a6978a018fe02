"""Decides which new suppressions and exclusions block, and which are notes."""

from __future__ import annotations

import logging
import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace

from validate_core.api import Finding, GuardContext, looks_like_test
from validate_plugins.guard.findings import suspect_pattern
from validate_plugins.guard.known_tools import hint_pattern
from validate_plugins.guard.suppressions.added import new_suppressions
from validate_plugins.guard.suppressions.exclusions import Exclusion, new_exclusions
from validate_plugins.guard.suppressions.inline import Suppression
from validate_plugins.guard.suppressions.rescan import Hidden, find_hidden
from validate_plugins.guard.suppressions.silencers import Silencer

logger = logging.getLogger(__name__)

_OUTSIDE_THE_PRODUCT = re.compile(r"(^|/)(docs?|examples?|samples?|scripts|benchmarks?)/")
_MAX_LINES_CITED = 3
_MAX_NOTES_PER_FILE = 5


def findings(context: GuardContext) -> list[Finding]:
    """Return a finding or a note for each new suppression and exclusion."""
    silencers: list[Silencer] = [*new_suppressions(context), *new_exclusions(context)]
    hidden = defaultdict(list)
    to_rescan = [each for each in silencers if _may_block(each, context)]
    if context.scratch and to_rescan:
        for each in find_hidden(to_rescan, context):
            hidden[each.silencer].append(each)
    found, notes_by_file = [], Counter[str]()
    for silencer in silencers:
        logger.debug(
            "guard: %s: %s is a new %s%s, and %s",
            *(silencer.place, silencer.written, _kind(silencer), _rules_named(silencer)),
            "hides a finding" if silencer in hidden else "was not seen to hide a finding",
        )
        if silencer in hidden:
            found.append(_finding_with_evidence(silencer, hidden[silencer]))
        elif context.scratch is None and _switches_off_product_file(silencer):
            citation = f"{silencer.written} switches the tool off for the whole file"
            found.append(_finding(silencer, citation, blocks=True))
        elif not isinstance(silencer, Exclusion) or silencer.is_explicit:
            # Safe: it names one rule, no check obeys it, or a run without it found nothing more.
            notes_by_file[silencer.place.path] += 1
            if notes_by_file[silencer.place.path] <= _MAX_NOTES_PER_FILE:
                citation = f"{silencer.written} is a new {_kind(silencer)}"
                found.append(_finding(silencer, citation, blocks=False))
    return found


def _may_block(silencer: Silencer, context: GuardContext) -> bool:
    """A suppression that names its rules is a note whatever it hides, so it costs no run."""
    if not isinstance(silencer, Suppression) or context.strict:
        return True
    return not silencer.rules or silencer.is_whole_file or silencer.is_for_security


def _switches_off_product_file(silencer: Silencer) -> bool:
    """Return whether it hides all rules in a whole product file, which is seldom honest."""
    if not isinstance(silencer, Suppression) or silencer.rules or not silencer.is_whole_file:
        return False
    path = silencer.place.path
    is_usual = _OUTSIDE_THE_PRODUCT.search(path) or hint_pattern("blanket_files").search(path)
    return not (silencer.is_for_coverage or looks_like_test(path) or is_usual)


def _kind(silencer: Silencer) -> str:
    if silencer.is_for_coverage:
        return "exclusion from coverage"
    if not isinstance(silencer, Suppression):
        return "exclusion"
    if silencer.is_whole_file:
        return "whole-file suppression"
    if silencer.is_for_security:
        return "security suppression"
    return "suppression" if silencer.rules else "blanket suppression"


def _rules_named(silencer: Silencer) -> str:
    rules = silencer.rules if isinstance(silencer, Suppression) else ()
    return f" of {', '.join(rules)}" if rules else ""


def _finding_with_evidence(silencer: Silencer, hidden: Sequence[Hidden]) -> Finding:
    hidden = sorted(hidden, key=lambda each: (not each.blocks, not each.is_known))
    first = hidden[0]
    lines = list(dict.fromkeys(each.description for each in hidden))
    cited = lines[:_MAX_LINES_CITED]
    if len(lines) > _MAX_LINES_CITED:
        cited.append(f"and {len(lines) - _MAX_LINES_CITED} more")
    verb = "hides" if first.is_known else "may hide anything, as no run without it answered:"
    citation = f"{silencer.written} {verb} " + "\n".join(cited)
    # What an exclusion hides is part of what a person accepts.
    if isinstance(silencer, Exclusion) and first.rerun.diagnostics:
        without_line_numbers = sorted({re.sub(r":\d+:", ":", line) for line in lines})
        silencer = replace(silencer, content=(silencer.content, without_line_numbers))
    finding = _finding(silencer, citation, blocks=first.blocks)
    rerun = first.rerun
    return replace(finding, raw_log_path=rerun.raw_log_path, related_checks=(rerun.check_id,))


def _finding(silencer: Silencer, citation: str, *, blocks: bool) -> Finding:
    rule, advice = "exclusion-added", "Take it out, and fix what it hides."
    if silencer.is_for_coverage:
        rule, advice = "coverage-excluded", "Take it out, and test the code."
    elif isinstance(silencer, Suppression):
        rule = "suppression-added"
    return suspect_pattern(
        rule, silencer.place, citation, silencer.content, blocks=blocks, advice=advice
    )
