"""The guard's part in a run. Its answer is cached if it found nothing that blocks."""

from __future__ import annotations

import logging
from collections.abc import Sequence
from dataclasses import dataclass

from validate_core.execute.cache_keys import code_version, package_of
from validate_core.execute.context import RunContext
from validate_core.execute.scratch import ScratchRunner
from validate_core.judge.guard_context import GuardContext, apply_rules
from validate_core.records.finding import Finding
from validate_core.records.result import Result

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class _CachedNotes:
    notes: tuple[Finding, ...]


def run_guard(
    context: RunContext, results: Sequence[Result], scratch: ScratchRunner
) -> Sequence[Finding]:
    """Return the findings and notes of all guard rules."""
    session, cache = context.session, context.cache
    if not session.change.files:
        return ()
    name = _cache_name(context, results)
    uncacheable = [result for result in results if not cache.has_key(result.check_id)]
    # Of a command with no report the rules know only that it passed, unless they run it again.
    may_cache = all(result.status == "pass" for result in results) and not any(
        map(_has_report, uncacheable)
    )
    is_as_before = all(result.cached for result in results if cache.has_key(result.check_id))
    if may_cache and is_as_before and (cached := cache.get_derived(name, _CachedNotes)):
        logger.info("guard: cache hit: it has cleared this change, with these results, before")
        return cached.notes
    guard_context = GuardContext(session, context.plan, results, scratch, context.previous)
    findings = apply_rules(session.host.guard_rules, guard_context)
    is_repeatable = scratch.is_repeatable and not (uncacheable and scratch.was_used)
    if may_cache and is_repeatable and not any(finding.blocks for finding in findings):
        cache.put_derived(name, _CachedNotes(tuple(findings)))
    return findings


def _cache_name(context: RunContext, results: Sequence[Result]) -> str:
    session = context.session
    rules = [(rule.name, code_version(package_of(rule))) for rule in session.host.guard_rules]
    settings = (session.change.base, session.config, context.plan.bars, session.request.manifest)
    check_ids = [result.check_id for result in results]
    previous = [finding.fingerprint for finding in context.previous]
    return repr((rules, settings, check_ids, previous))


def _has_report(result: Result) -> bool:
    return any(part is not None for part in (result.tests, result.diagnostics, result.coverage))
