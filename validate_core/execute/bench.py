"""Where attempts are made: with their own folders, their retries and the cache."""

from __future__ import annotations

import itertools
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TypeVar

from validate_core.change.snapshot import Snapshot
from validate_core.execute import cache, retries
from validate_core.execute.attempt import Attempt, attempt
from validate_core.execute.cache_keys import Keys
from validate_core.execute.job import Job
from validate_core.execute.site import Site
from validate_core.records.check import Check
from validate_core.records.finding import Finding
from validate_core.records.run import Plan
from validate_core.session import Session
from validate_core.system.secrets import mask_file

_Record = TypeVar("_Record")


class Bench:
    def __init__(self, session: Session, plan: Plan, previous: Sequence[Finding] = ()) -> None:
        self.session = session
        self.plan = plan
        self._keys = Keys(session.snapshot, plan)
        self._numbers = itertools.count()
        self._to_keep: list[tuple[str, Check, Attempt, Path]] = []
        self._definitions: dict[str, str] = {}
        self._conclusions: dict[str, object] = {}
        change = session.change
        #: The user's work tree.
        self.site = Site(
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
        return self.session.scratch / str(next(self._numbers))

    def job(self, check: Check, site: Site, log: Path) -> Job:
        if site.is_copy:
            # A run in a copy is there to be compared, so it is never cut short.
            site = replace(site, fail_fast=False, scoped=False, other_shards=frozenset())
        folder, readers = self.new_folder(), self.session.host.readers
        snapshot = self.session.snapshot
        return Job(check, site, scratch=folder, log=log, readers=readers, snapshot=snapshot)

    def key(self, job: Job, entries: Mapping[str, str]) -> str | None:
        runner = self.session.host.runners.get(job.check.runner)
        if runner is None or self.session.request.no_cache:
            return None
        key = self._keys.definition(runner, job, entries)
        if key and not job.site.is_copy:
            self._definitions[job.check.check_id] = key
        return key

    def is_cacheable(self, check_id: str) -> bool:
        return check_id in self._definitions

    def recall_conclusion(self, question: str, kind: type[_Record]) -> _Record | None:
        """What `conclude` was given in a run with the very same files, checks and tools."""
        key = self._conclusion_key(self._keys, question)
        return cache.recall_record(key, kind) if key else None

    def conclude(self, question: str, answer: object) -> None:
        self._conclusions[question] = answer

    def _conclusion_key(self, keys: Keys, question: str) -> str | None:
        if self.session.request.no_cache:
            return None
        return keys.whole([question, *sorted(self._definitions.values())])

    def recall(self, key: str | None, check: Check, log: Path) -> Attempt | None:
        full = key and self._keys.full(key, check)
        return cache.recall(full, log) if full else None

    def attempt(self, job: Job, log: Path, key: str | None) -> Attempt:
        runner = self.session.host.runners.get(job.check.runner)
        try:
            made = attempt(runner, job)
            for _ in range(job.check.retries):
                if not retries.worth_retrying(made):
                    break
                again = attempt(runner, self.job(job.check, job.site, log))
                made = retries.after_retry(made, again)
        finally:
            log.touch()
            mask_file(log)
        if key and _is_repeatable(made) and not job.attachments:
            self._to_keep.append((key, job.check, made, log))
        return made

    def remember(self, after: Snapshot) -> None:
        """Keep this run's attempts, now that their inputs are known to have stood still."""
        keys = Keys(after, self.plan)
        for key, check, made, log in self._to_keep:
            stood_still = self._keys.settings(check) <= keys.settings(check)
            if stood_still and (full := keys.full(key, check)):
                cache.keep(full, made, log)
        for question, answer in self._conclusions.items():
            if whole := self._conclusion_key(keys, question):
                cache.keep_record(whole, answer)
        if self._to_keep or self._conclusions:
            cache.prune()


def _is_repeatable(made: Attempt) -> bool:
    """A failed test or command may be down to a service or to chance, so it is always run again."""
    evidence = made.evidence
    failed = any(test.failed or test.flaky for test in evidence.tests or ())
    unexplained = evidence.exit and not evidence.diagnostics
    return not (evidence.errors or evidence.faults or failed or unexplained)
