"""Which suppressions and exclusions block, and which are notes."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from validate_core.api import Finding, GuardContext, looks_like_test
from validate_plugins.guard.findings import suspect_pattern
from validate_plugins.guard.suppressions.exclusions import Exclusion, new_exclusions
from validate_plugins.guard.suppressions.fresh import new_suppressions
from validate_plugins.guard.suppressions.inline import Suppression
from validate_plugins.guard.suppressions.rescan import Hidden, uncover
from validate_plugins.guard.suppressions.suspects import Suspect

_BESIDE_THE_PRODUCT = re.compile(
    r"(^|/)(docs?|examples?|samples?|scripts|benchmarks?)/|(__init__|conf)\.py$|\.(d|config)\.\w+$"
)
_SHOWN = 3
_NOTES_FOR_A_FILE = 5


def findings(context: GuardContext) -> list[Finding]:
    suspects: list[Suspect] = [*new_suppressions(context), *new_exclusions(context)]
    hidden = defaultdict(list)
    if context.scratch and (grave := [each for each in suspects if _may_block(each, context)]):
        for each in uncover(grave, context):
            hidden[each.suspect].append(each)
    found, notes = [], defaultdict[str, int](int)
    for suspect in suspects:
        if suspect in hidden:
            found.append(_on_evidence(suspect, hidden[suspect]))
        elif context.scratch is None and _has_few_honest_causes(suspect):
            said = f"{suspect.written} switches the tool off for the whole file"
            found.append(_finding(suspect, said, blocks=True))
        elif not isinstance(suspect, Exclusion) or suspect.is_plain:
            # Safe: it names one rule, no check obeys it, or a run without it found nothing more.
            notes[suspect.place.path] += 1
            if notes[suspect.place.path] <= _NOTES_FOR_A_FILE:
                said = f"{suspect.written} is a new {_kind(suspect)}"
                found.append(_finding(suspect, said, blocks=False))
    return found


def _may_block(suspect: Suspect, context: GuardContext) -> bool:
    """One named rule is a note whatever it hides, so it costs no run."""
    if not isinstance(suspect, Suppression) or context.strict:
        return True
    return not suspect.rules or suspect.is_whole_file or suspect.is_for_security


def _has_few_honest_causes(suspect: Suspect) -> bool:
    if not isinstance(suspect, Suppression) or suspect.rules or not suspect.is_whole_file:
        return False
    path = suspect.place.path
    return not (
        suspect.is_for_coverage or looks_like_test(path) or _BESIDE_THE_PRODUCT.search(path)
    )


def _kind(suspect: Suspect) -> str:
    if suspect.is_for_coverage:
        return "exclusion from coverage"
    if not isinstance(suspect, Suppression):
        return "exclusion"
    if suspect.is_whole_file:
        return "whole-file suppression"
    if suspect.is_for_security:
        return "security suppression"
    return "suppression" if suspect.rules else "blanket suppression"


def _on_evidence(suspect: Suspect, hidden: Sequence[Hidden]) -> Finding:
    hidden = sorted(hidden, key=lambda each: (not each.matters, not each.is_known))
    lines = list(dict.fromkeys(each.said for each in hidden))
    more = [f"and {len(lines) - _SHOWN} more"] if len(lines) > _SHOWN else []
    verb = "hides" if hidden[0].is_known else "may hide anything, as no run without it answered:"
    said = f"{suspect.written} {verb} " + "\n".join((*lines[:_SHOWN], *more))
    # What an exclusion hides is part of what a person accepts.
    if isinstance(suspect, Exclusion) and hidden[0].trial.diagnostics:
        kinds = sorted({re.sub(r":\d+:", ":", line) for line in lines})
        suspect = replace(suspect, content=(suspect.content, kinds))
    finding = _finding(suspect, said, blocks=hidden[0].matters)
    trial = hidden[0].trial
    return replace(finding, raw_log_path=trial.raw_log_path, related_checks=(trial.check_id,))


def _finding(suspect: Suspect, said: str, *, blocks: bool) -> Finding:
    rule, advice = "exclusion-added", "Take it out, and mend what it hides."
    if suspect.is_for_coverage:
        rule, advice = "coverage-excluded", "Take it out, and test the code."
    elif isinstance(suspect, Suppression):
        rule = "suppression-added"
    return suspect_pattern(rule, suspect.place, said, suspect.content, blocks=blocks, advice=advice)
