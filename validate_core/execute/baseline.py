"""Comparing with the base: which diagnostics a change brought, and what a test was called."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from validate_core.change.diff import Change
from validate_core.lazy import lazy_imports
from validate_core.records.evidence import Diagnostic, TestCase

with lazy_imports():
    from validate_core.execute import matching, occurrences


def mark_new(
    now: Sequence[Diagnostic], before: Sequence[Diagnostic], change: Change
) -> tuple[Diagnostic, ...]:
    """Return `now`, with `new` false for each that has its own match in `before`."""
    seen = occurrences.locate(now, change, is_now=True)
    matcher = matching.DiagnosticMatcher(
        seen, occurrences.locate(before, change, is_now=False), change
    )
    freed = {(each.rule, each.path) for each in matcher.unmatched_old if each.found.tolerated}
    grown = {(each.rule, each.path) for each in matcher.unmatched_new}
    marked = []
    for each in seen:
        match, allowance = matcher.matches.get(each), (each.rule, each.path)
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


def id_at_base(test: TestCase, change: Change) -> str:
    """Return the id that `test` had at the base, before its file was renamed."""
    if test.place and (old_path := change.old_path(test.place.path)):
        return test.id.replace(test.place.path, old_path, 1)
    return test.id
