"""Where attempts are made: with their own folders, their retries and the cache."""

from __future__ import annotations

import itertools
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, TypeVar

from validate_core.cache import store
from validate_core.change.snapshot import Snapshot
from validate_core.execute import retries
from validate_core.execute.attempt import Attempt, run_attempt
from validate_core.execute.cache_keys import CacheKeys
from validate_core.jobs.job import Job
from validate_core.jobs.settings import RunSettings
from validate_core.masking.secrets import mask, mask_file
from validate_core.reads.footprint import Footprint, joined_answers
from validate_core.reads.grounds import Grounds
from validate_core.reads.ignored import MOST_FILES
from validate_core.reads.ledger import Entry, Ledger
from validate_core.reads.world import World, digest
from validate_core.records.check import Check
from validate_core.records.finding import Finding
from validate_core.records.run import Plan
from validate_core.session import Session

_Record = TypeVar("_Record")


class RunContext:
    def __init__(self, session: Session, plan: Plan, previous: Sequence[Finding] = ()) -> None:
        self.session = session
        self.plan = plan
        self._ledger = Ledger(session, plan)
        self._keys = CacheKeys(self._ledger.world, plan)
        self._numbers = itertools.count()
        self._to_keep: list[tuple[str, Entry, Attempt, Path]] = []
        self._later: World | None = None
        self._definitions: dict[str, str] = {}
        self._conclusions: dict[str, object] = {}
        change = session.change
        #: The user's work tree.
        self.settings = RunSettings(
            root=session.repository.root,
            tree=change.tree,
            origin=session.repository.root,
            change=change,
            config=session.config,
            wanted=plan.wanted,
            changed=None
            if session.whole
            else frozenset(p for p in change.paths if p in change.tree),
            fail_fast=session.request.fail_fast,
            failed_before=frozenset(f.rule for f in previous if f.rule),
            # A test that a bar names could be left out.
            scoped=session.scoped and not any(binding.tests for binding in plan.bars),
            no_cache=session.request.no_cache,
        )

    def new_folder(self) -> Path:
        return self.session.temp_dir / str(next(self._numbers))

    def job(self, check: Check, settings: RunSettings, log: Path) -> Job:
        if settings.is_copy:
            # A run in a copy is there to be compared, so it is never cut short.
            settings = replace(settings, fail_fast=False, scoped=False, other_shards=frozenset())
        folder, readers = self.new_folder(), self.session.host.readers
        snapshot = self.session.snapshot
        return Job(check, settings, temp_dir=folder, log=log, readers=readers, snapshot=snapshot)

    def key(self, job: Job, entries: Mapping[str, str]) -> str | None:
        runner = self.session.host.runners.get(job.check.runner)
        if runner is None or self.session.request.no_cache:
            return None
        key = self._keys.definition(runner, job, entries)
        if key and not job.settings.is_copy:
            self._definitions[job.check.check_id] = key
        return key

    def is_cacheable(self, check_id: str) -> bool:
        return check_id in self._definitions

    def recall_conclusion(self, question: str, kind: type[_Record]) -> _Record | None:
        """What `conclude` was given in a run with the very same files, checks and tools."""
        world = self._ledger.world
        key = self._conclusion_key(question, world)
        if key is None:
            return None
        return store.recall_record(key, kind, lambda answers: not world.first_change(answers))

    def conclude(self, question: str, answer: object) -> None:
        self._conclusions[question] = answer

    def _conclusion_key(self, question: str, world: World) -> str | None:
        ignored = world.ignored.plain
        if self.session.request.no_cache or len(ignored) > MOST_FILES:
            return None
        definitions = sorted(self._definitions.values())
        files = [world.snapshot.digest, world.raw_state(), ignored, world.ignored.built]
        return digest([question, definitions, files])

    def recall(self, key: str | None, check: Check, log: Path) -> Attempt | None:
        """The cached attempt, if all that it drew on is as it was."""
        if key is None:
            return None
        world, found = self._ledger.world, []
        reach = self._ledger.reach(check, self._keys.input_test(check))

        def holds(stored: Any) -> bool:
            found.append(footprint := Footprint(**stored))
            return footprint.has_same_ignored(reach, world) and footprint.holds(world)

        attempt = store.recall(key, log, holds)
        if attempt:
            # A team may have named more secrets since.
            mask_file(log)
            if key == self._definitions.get(check.check_id):
                self._ledger.recalled[check.check_id] = reach, found[0]
            else:
                self._ledger.recalled_trials += found
        return attempt

    def still_holds(self, check: Check) -> bool:
        """For a recalled check, once the checks that it needs have run."""
        _, footprint = self._ledger.recalled[check.check_id]
        return footprint.holds(self._ledger.world_of(self.session.snapshot))

    def files_read(self, check: Check) -> set[str]:
        return self._ledger.files_read(check.check_id)

    def forget(self, check: Check) -> None:
        """The recalled attempt is not used after all."""
        self._ledger.recalled.pop(check.check_id, None)

    def attempt(self, job: Job, log: Path, key: str | None) -> Attempt:
        runner = self.session.host.runners.get(job.check.runner)
        is_input = (self._keys.input_test(job.check) or bool) if key else None
        entry = self._ledger.open(job, is_input)
        try:
            attempt = run_attempt(runner, self._ledger.watched(job))
            for _ in range(job.check.retries):
                if not retries.worth_retrying(attempt):
                    break
                again = run_attempt(
                    runner, self._ledger.watched(self.job(job.check, job.settings, log))
                )
                attempt = retries.after_retry(attempt, again)
        finally:
            log.touch()
            mask_file(log)
        if key and _is_repeatable(attempt) and not job.attachments:
            self._to_keep.append((key, entry, attempt, log))
        if runner and job.settings.is_copy:
            # Its files are about to go.
            self._ledger.sources(entry)
        return attempt

    def remember(self, after: Snapshot) -> None:
        """Keep this run's attempts, now that the tree is known to have stood still."""
        world, are_all_kept = self._world_after(after), True
        drawn_on = [footprint for _, footprint in self._ledger.recalled.values()]
        drawn_on += self._ledger.recalled_trials
        for key, entry, attempt, log in self._to_keep:
            if why := self._ledger.why_not_cached(entry, world):
                are_all_kept = False
                entry.job.log(mask(f"This result is not cached: {why}."))
            else:
                drawn_on.append(footprint := self._ledger.footprint(entry, world))
                store.keep(key, attempt, vars(footprint), log)
        for question, answer in self._conclusions.items() if are_all_kept else ():
            if whole := self._conclusion_key(question, world):
                store.keep_record(whole, answer, joined_answers(drawn_on))
        if self._to_keep or self._conclusions:
            store.prune()

    def grounds(self, after: Snapshot, tree: str, chosen_base: str | None) -> Grounds:
        """What the verdict for `tree` rests on besides."""
        return self._ledger.grounds(self._world_after(after), tree, chosen_base)

    def _world_after(self, after: Snapshot) -> World:
        if after is self.session.snapshot and not self._to_keep:
            return self._ledger.world
        self._later = self._later or self._ledger.world_of(after)
        return self._later


def _is_repeatable(attempt: Attempt) -> bool:
    """A failed test or command may be down to a service or to chance, so it is always run again."""
    evidence = attempt.evidence
    failed = any(test.failed or test.flaky for test in evidence.tests or ())
    unexplained = evidence.exit and not evidence.diagnostics
    return not (evidence.errors or evidence.faults or failed or unexplained)
