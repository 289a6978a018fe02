"""Which diagnostics a change brought."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from validate_core.change.diff import Change
from validate_core.records.evidence import Diagnostic


def mark_new(
    now: Sequence[Diagnostic], before: Sequence[Diagnostic], change: Change
) -> tuple[Diagnostic, ...]:
    """`now`, with `new` false for each that has a match in `before`. Each matches only once."""
    from validate_core.execute.matching import DiagnosticMatcher
    from validate_core.execute.occurrences import occurrences

    seen = occurrences(now, change, is_now=True)
    matching = DiagnosticMatcher(seen, occurrences(before, change, is_now=False), change)
    freed = {(each.rule, each.path) for each in matching.fixed if each.found.tolerated}
    grown = {(each.rule, each.path) for each in matching.brought}
    marked = []
    for each in seen:
        match, allowance = matching.matches.get(each), (each.rule, each.path)
        found = replace(each.found, new=match is None)
        if match is None and found.tolerated and allowance in freed:
            # An allowance doesn't pass from a finding that was fixed to another.
            said = f"{found.message} (It is new, and hidden by the suppression of one now fixed.)"
            found = replace(found, severity="error", message=said)
        elif match and match.found.tolerated and not found.tolerated and allowance not in grown:
            # It has lost its allowance, so the tool now fails, and no other finding says why.
            found = replace(found, new=True)
        marked.append(found)
    return tuple(marked)
