"""The run stage: from the plan to result records, in the plan's order."""

from __future__ import annotations

import logging
import os
import time
from collections.abc import Callable, Sequence
from dataclasses import replace

from validate_core.execute import pool
from validate_core.execute.attempt import Attempt
from validate_core.execute.baseline import mark_new
from validate_core.execute.cache_keys import CacheKey
from validate_core.execute.context import RunContext
from validate_core.execute.coverage import with_change
from validate_core.execute.scratch import ScratchRunner
from validate_core.execute.status import to_result
from validate_core.host.analyses import without_analyses
from validate_core.jobs.settings import RunSettings
from validate_core.listener import Listener
from validate_core.outputs import last_run
from validate_core.plan.needs import in_running_order, with_needs
from validate_core.records.check import Check
from validate_core.records.evidence import Evidence, Fault
from validate_core.records.finding import Finding
from validate_core.records.result import Result
from validate_core.system.state import write_text

logger = logging.getLogger(__name__)


class Executor:
    def __init__(self, context: RunContext, scratch: ScratchRunner, listener: Listener) -> None:
        self._context = context
        self._scratch = scratch
        self._listener = listener
        self._session = context.session
        self._began = time.monotonic()
        self._keys: dict[str, CacheKey | None] = {}
        self._cached: dict[str, Attempt] = {}
        #: What each check that ran gave.
        self.attempts: dict[str, Attempt] = {}
        #: What is known to be wrong with the run itself.
        self.findings: Sequence[Finding] = ()

    def run(self) -> tuple[Result, ...]:
        request, planned = self._session.request, without_analyses(self._context.plan.checks)
        results = pool.run_checks(
            self._in_starting_order(self._choose(planned)),
            self._run,
            self._skip,
            limit=request.max_parallel or max(2, _usable_cores()),
            stop_at=lambda result: request.fail_fast and result.blocks,
        )
        return tuple(results[check.check_id] for check in planned if check.check_id in results)

    def _choose(self, planned: Sequence[Check]) -> Sequence[Check]:
        self._look_up(planned)
        only = self._session.request.only
        return with_needs([*only, *self._cached], planned) if only else planned

    def _settings(self, check: Check) -> RunSettings:
        return self._context.settings

    def _look_up(self, checks: Sequence[Check]) -> None:
        """Find the cache hits. What a running check needs runs too, as it may build its input."""
        cache = self._context.cache
        needed_by: dict[str, str] = {}
        for check in reversed(in_running_order(checks)):
            name, log = check.check_id, self._context.log_path(check)
            job = self._context.job(check, self._settings(check), log)
            key = self._keys[name] = cache.key(job, self._session.snapshot.identity)
            if name in needed_by:
                if key:
                    logger.info("%s: cache not used: `%s` runs and needs it", name, needed_by[name])
            elif attempt := cache.get(key, job, log):
                self._cached[name] = attempt
                continue
            needed_by |= dict.fromkeys(check.needs, name)
        # What one of its needs builds anew may void a result, and then it needs the others too.
        for check in checks:
            if check.check_id in self._cached and self._needs_a_running_check(check):
                for needed in with_needs(check.needs, checks):
                    self._discard_hit(needed, f"`{check.check_id}` may have to run, and needs it")

    def _needs_a_running_check(self, check: Check) -> bool:
        return any(name not in self._cached for name in check.needs)

    def _discard_hit(self, check: Check, reason: str) -> None:
        self._cached.pop(check.check_id, None)
        self._context.cache.discard_hit(check, reason)

    def _in_starting_order(self, checks: Sequence[Check]) -> list[Check]:
        """Return the longest first, or the plan's order if they run singly or have no times."""
        last = last_run.load(self._session.repository)
        if last is None or self._session.request.max_parallel == 1:
            return list(checks)
        sign = 1 if self._session.request.fail_fast else -1
        return sorted(checks, key=lambda check: sign * round(last.durations.get(check.check_id, 0)))

    def _run(self, check: Check) -> Result:
        self._listener.started(check)
        started = time.monotonic()
        attempt = self.attempts[check.check_id] = self._attempt(check)
        evidence = with_change(attempt.evidence, self._context.settings.change, check.cwd)
        result = to_result(check, replace(attempt, evidence=evidence))
        result = replace(result, measures={"duration_s": attempt.duration_s, **result.measures})
        return self._finish(result, check, started)

    def _attempt(self, check: Check) -> Attempt:
        context, log = self._context, self._context.log_path(check)
        may_be_outdated = check.check_id in self._cached and self._needs_a_running_check(check)
        if may_be_outdated and (changed := context.cache.changed_since_hit(check)):
            self._discard_hit(check, f"{changed} was changed by a check that it needs")
        attempt = self._cached.get(check.check_id)
        if attempt is None:
            log.unlink(missing_ok=True)
            job = context.job(check, self._settings(check), log)
            attempt = context.attempt(job, log, self._keys[check.check_id])
            attempt = replace(attempt, attachments=context.keep_attachments(job))
        evidence, base_exit = self._against_base(check, attempt.evidence)
        return replace(attempt, evidence=evidence, base_exit=base_exit)

    def _skip(self, check: Check, unmet: list[Result]) -> Result:
        names = ", ".join(f"`{result.check_id}`" for result in unmet)
        fault = Fault(f"not run: it needs {names}, which did not pass")
        write_text(self._context.log_path(check), fault.message + "\n")
        self._discard_hit(check, "a check that it needs did not pass")
        attempt = Attempt(
            Evidence(errors=(fault,), cause=unmet[0].cause), check.command or "", ended=False
        )
        roots = (name for result in unmet for name in result.blocked_by or [result.check_id])
        result = replace(to_result(check, attempt), blocked_by=tuple(dict.fromkeys(roots)))
        return self._finish(result, check, time.monotonic())

    def _finish(self, result: Result, check: Check, started: float) -> Result:
        result = replace(
            result,
            raw_log_path=self._session.published(self._context.log_path(check)),
            cached=check.check_id in self._cached,
            started_s=round(started - self._began, 3),
            duration_s=round(time.monotonic() - started, 3),
        )
        self._listener.finished(result)
        return result

    def _against_base(self, check: Check, evidence: Evidence) -> tuple[Evidence, int | None]:
        """Return `evidence` with its old diagnostics marked, and the exit code at the base."""
        change, found = self._context.settings.change, evidence.diagnostics
        if not found or change.base is None:
            return evidence, None
        if not change.files:
            return replace(evidence, diagnostics=tuple(replace(d, new=False) for d in found)), None
        before = self._scratch.run(check, at="base")
        notes = evidence.notes
        has_no_answer = before.status == "error" and not before.diagnostics
        if has_no_answer and change.base_tree.under(check.cwd):
            if before.cause == "service":
                return replace(evidence, errors=before.errors, cause="service"), None
            # Safe: no finding is then excused as old.
            notes += (Fault(f"all its findings count as new, since at the base: {before.summary}"),)
        found = mark_new(found, before.diagnostics or (), change)
        return replace(evidence, diagnostics=found, notes=notes), before.exit or None


ExecutorFactory = Callable[[RunContext, ScratchRunner, Listener], Executor]


def _usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
