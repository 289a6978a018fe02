"""One run's use of the cache. An entry is used if its key and all that it read are unchanged."""

from __future__ import annotations

import logging
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from validate_core.cache import store
from validate_core.cache.store import CacheMiss, NoEntry
from validate_core.change.snapshot import Snapshot
from validate_core.execute.attempt import Attempt
from validate_core.execute.cache_inputs import PathTest
from validate_core.execute.cache_keys import CacheKey, CacheKeys
from validate_core.jobs.job import Job, label_of
from validate_core.lazy import lazy_imports
from validate_core.masking.secrets import mask, mask_file
from validate_core.reads.footprint import Footprint, joined_answers
from validate_core.reads.ignored import MAX_FILES
from validate_core.reads.machine_state import MachineState, digest
from validate_core.reads.tracker import ReadTracker, TrackedRun
from validate_core.reads.verdict_inputs import VerdictInputs
from validate_core.records.check import Check
from validate_core.records.run import Plan
from validate_core.session import Session

with lazy_imports():
    from validate_core.execute import key_history

logger = logging.getLogger(__name__)
_Record = TypeVar("_Record")


class _Pending(NamedTuple):
    key: CacheKey
    entry: TrackedRun
    attempt: Attempt
    log: Path


class ResultCache:
    """Nothing is written until `close`, once the tree is known not to have changed."""

    def __init__(self, session: Session, plan: Plan, tracker: ReadTracker) -> None:
        self._session = session
        self._tracker = tracker
        self._keys = CacheKeys(tracker.state, plan)
        #: By check, the keys of the runs in the work tree.
        self._check_keys: dict[str, str] = {}
        self._pending: list[_Pending] = []
        self._pending_derived: dict[str, object] = {}
        self._final_state: MachineState | None = None

    def key(self, job: Job, entries: Mapping[str, str]) -> CacheKey | None:
        """Return the key of `job` on the tree `entries`, or None if it isn't cached."""
        runner = self._session.host.runners.get(job.check.runner)
        try:
            if self._session.request.no_cache:
                raise CacheMiss("--no-cache was given")
            if runner is None:
                raise CacheMiss("it has no runner")
            key = self._keys.key(runner, job, entries)
        except CacheMiss as reason:
            logger.info("%s: cache not used: %s", label_of(job), reason)
            return None
        if not job.settings.is_copy:
            self._check_keys[job.check.check_id] = key.digest
        return key

    def has_key(self, check_id: str) -> bool:
        return check_id in self._check_keys

    def input_filter(self, check: Check) -> PathTest:
        """Return the test for the files that `check` depends on."""
        return self._keys.input_filter(check) or bool

    def get(self, key: CacheKey | None, job: Job, log: Path) -> Attempt | None:
        """Return the cached attempt, or None on a miss. Its log is copied to `log`."""
        if key is None:
            return None
        check, state = job.check, self._tracker.state
        reachable = self._tracker.reachable(check, self._keys.input_filter(check))
        footprints = []

        def find_change(stored: Any) -> str | None:
            footprint = Footprint(**stored)
            footprints.append(footprint)
            if not footprint.has_same_ignored(reachable, state):
                return "a file that git ignores, and that it may read,"
            return _changed_read(footprint, state)

        try:
            attempt = store.load(key.digest, Attempt, find_change, log)
        except CacheMiss as miss:
            if logger.isEnabledFor(logging.INFO):
                logger.info("%s: cache miss: %s", label_of(job), self._explain(miss, key, job))
            return None
        logger.info("%s: cache hit: its key and all that it read are unchanged", label_of(job))
        # A team may have named more secrets since.
        mask_file(log)
        if job.settings.is_copy:
            self._tracker.cached_copy_runs += footprints
        else:
            self._tracker.cached[check.check_id] = reachable, footprints[0]
        return attempt

    def put(self, key: CacheKey, entry: TrackedRun, attempt: Attempt, log: Path) -> None:
        """Queue an attempt to be stored, unless it must always be run again."""
        if not _is_repeatable(attempt):
            _log_not_stored(label_of(entry.job), "a failure, a flaky test or an error is run again")
        elif entry.job.attachments:
            _log_not_stored(label_of(entry.job), "it keeps files with the report")
        else:
            self._pending.append(_Pending(key, entry, attempt, log))

    def changed_since_hit(self, check: Check) -> str | None:
        """Return what a cached check read that the checks it needs have since changed."""
        _, footprint = self._tracker.cached[check.check_id]
        return _changed_read(footprint, self._tracker.state_of(self._session.snapshot))

    def discard_hit(self, check: Check, reason: str) -> None:
        """Note that the cached attempt of `check` is not used after all."""
        if self._tracker.cached.pop(check.check_id, None):
            logger.info("%s: cached result dropped: %s", check.check_id, reason)

    def get_derived(self, name: str, kind: type[_Record]) -> _Record | None:
        """Return what `put_derived` stored in a run with the same files, checks and tools."""
        state = self._tracker.state
        key = self._derived_key(name, state)
        if key is None:
            return None
        try:
            return store.load(key, kind, state.first_change)
        except CacheMiss:
            # Safe: the caller works it out again.
            return None

    def put_derived(self, name: str, record: object) -> None:
        """Queue a record that follows from all of this run's results."""
        self._pending_derived[name] = record

    def close(self, after: Snapshot, *, unchanged: bool) -> None:
        """Store what was queued, if the checks left the tree `unchanged`. `after` is it now."""
        if not unchanged:
            for pending in self._pending:
                _log_not_stored(label_of(pending.entry.job), "files changed while the checks ran")
            return
        state = self._state_after(after)
        footprints = [footprint for _, footprint in self._tracker.cached.values()]
        footprints += self._tracker.cached_copy_runs
        is_complete = True
        stored = []
        for pending in self._pending:
            job = pending.entry.job
            if reason := self._tracker.why_not_cached(pending.entry, state):
                is_complete = False
                job.log(mask(f"This result is not cached: {reason}."))
                _log_not_stored(label_of(job), reason)
                continue
            footprint = self._tracker.footprint(pending.entry, state)
            footprints.append(footprint)
            if _save(
                label_of(job), pending.key.digest, pending.attempt, vars(footprint), pending.log
            ):
                stored.append(pending)
        self._save_key_history(stored)
        if is_complete:
            for name, record in self._pending_derived.items():
                if key := self._derived_key(name, state):
                    _save("guard", key, record, joined_answers(footprints))
        if self._pending or self._pending_derived:
            store.prune()

    def verdict_inputs(self, after: Snapshot, tree: str, chosen_base: str | None) -> VerdictInputs:
        """Return what the verdict for `tree` depends on outside that tree."""
        return self._tracker.verdict_inputs(self._state_after(after), tree, chosen_base)

    def _derived_key(self, name: str, state: MachineState) -> str | None:
        ignored = state.ignored.plain
        if self._session.request.no_cache or len(ignored) > MAX_FILES:
            return None
        files = [state.snapshot.digest, state.raw_state(), ignored, state.ignored.built]
        return digest([name, sorted(self._check_keys.values()), files])

    def _state_after(self, after: Snapshot) -> MachineState:
        if after is self._session.snapshot and not self._pending:
            return self._tracker.state
        if self._final_state is None:
            self._final_state = self._tracker.state_of(after)
        return self._final_state

    def _explain(self, miss: CacheMiss, key: CacheKey, job: Job) -> str:
        if job.settings.is_copy or not isinstance(miss, NoEntry):
            return str(miss)
        summary = self._summarize(key, job)
        return key_history.explain_miss(self._session.repository, job.check.check_id, summary)

    def _save_key_history(self, stored: list[_Pending]) -> None:
        summaries = {}
        for pending in stored:
            job = pending.entry.job
            if not job.settings.is_copy:
                summaries[job.check.check_id] = self._summarize(pending.key, job)
        if summaries:
            key_history.save(self._session.repository, summaries)

    def _summarize(self, key: CacheKey, job: Job) -> key_history.KeySummary:
        return key_history.summarize(key, self._session.change, self.input_filter(job.check))


def _changed_read(footprint: Footprint, state: MachineState) -> str | None:
    if footprint.holds(state):
        return None
    changed = state.first_change(footprint.answers) or state.first_change(footprint.guesses)
    return f"{changed}, which it reads,"


def _save(label: str, key: str, record: object, footprint: object, log: Path | None = None) -> bool:
    try:
        store.save(key, record, footprint, log)
    except CacheMiss as reason:
        # Safe: the next run then has a miss.
        _log_not_stored(label, reason)
        return False
    logger.info("%s: result stored in the cache", label)
    return True


def _log_not_stored(label: str, reason: object) -> None:
    logger.info("%s: result not stored in the cache: %s", label, reason)


def _is_repeatable(attempt: Attempt) -> bool:
    """Return whether it may be cached. A failure may be down to chance, so it never is."""
    evidence = attempt.evidence
    has_failed_test = any(test.failed or test.flaky for test in evidence.tests or ())
    has_unexplained_exit = evidence.exit and not evidence.diagnostics
    return not (evidence.errors or evidence.faults or has_failed_test or has_unexplained_exit)
