"""What the checks of one run share: their settings, their temporary folders and the cache."""

from __future__ import annotations

import functools
import itertools
import logging
import os
import shutil
from collections.abc import Sequence
from pathlib import Path

from validate_core.change.snapshot import Snapshot
from validate_core.execute import retries
from validate_core.execute.attempt import Attempt, run_attempt
from validate_core.execute.cache_keys import CacheKey
from validate_core.execute.result_cache import ResultCache
from validate_core.jobs.job import Job, label_of
from validate_core.jobs.settings import RunSettings
from validate_core.listener import Listener
from validate_core.masking.secrets import mask_file
from validate_core.reads.tracker import ReadTracker
from validate_core.records.check import Check
from validate_core.records.finding import Finding
from validate_core.records.result import Result
from validate_core.records.run import Plan
from validate_core.session import Session

logger = logging.getLogger(__name__)


class RunContext:
    def __init__(
        self,
        session: Session,
        plan: Plan,
        previous: Sequence[Finding] = (),
        listener: Listener | None = None,
    ) -> None:
        self._listener = listener or Listener()
        self.session = session
        self.plan = plan
        #: The findings of the last report.
        self.previous = previous
        self._tracker = ReadTracker(session, plan)
        self.cache = ResultCache(session, plan, self._tracker)
        #: For a check in the user's work tree.
        self.settings = _work_tree_settings(session, plan, previous)
        self._folder_numbers = itertools.count()

    def new_folder(self) -> Path:
        """Return the path of an unused temporary folder, which is not made yet."""
        return self.session.temp_dir / str(next(self._folder_numbers))

    def log_path(self, check: Check) -> Path:
        """Return the log of `check`'s run in the work tree."""
        return self.session.staging / "results" / f"{check.check_id}.log"

    def job(self, check: Check, settings: RunSettings, log: Path) -> Job:
        return Job(
            check,
            settings,
            temp_dir=self.new_folder(),
            log=log,
            readers=self.session.host.readers,
            snapshot=self.session.snapshot,
            announce=functools.partial(self._listener.working, check),
        )

    def attempt(self, job: Job, log: Path, key: CacheKey | None) -> Attempt:
        """Run `job` with its retries. With a `key`, the attempt is offered to the cache."""
        runner = self.session.host.runners.get(job.check.runner)
        entry = self._tracker.open(job, self.cache.input_filter(job.check) if key else None)
        try:
            attempt = run_attempt(runner, self._tracker.with_trace_file(job))
            for _ in range(job.check.retries):
                if not retries.worth_retrying(attempt):
                    break
                logger.info("%s: failed, and is run again as `retries` asks", label_of(job))
                retry = self._tracker.with_trace_file(self.job(job.check, job.settings, log))
                attempt = retries.after_retry(attempt, run_attempt(runner, retry))
        finally:
            log.touch()
            mask_file(log)
        if key:
            self.cache.put(key, entry, attempt, log)
        if runner and job.settings.is_copy:
            # Its files are about to go.
            self._tracker.sources(entry)
        return attempt

    def files_read(self, check: Check) -> set[str]:
        """Return the absolute paths that `check` was seen to read or start in the work tree."""
        return self._tracker.files_read(check.check_id)

    def keep_attachments(self, job: Job) -> tuple[str, ...]:
        """Copy the files that `job` keeps. Return their paths from the output folder."""
        kept = []
        for path in filter(Path.is_file, job.attachments):
            name = f"results/{job.check.check_id}.files/{path.name}"
            target = self.session.staging / name
            target.parent.mkdir(exist_ok=True)
            shutil.copyfile(path, target)
            kept.append(name)
        return tuple(kept)

    def stopped_early(self, results: Sequence[Result]) -> bool:
        """Return whether `--fail-fast` has cut the run short."""
        return self.session.request.fail_fast and any(result.blocks for result in results)

    def save_verdict_inputs(self, after: Snapshot, tree: str) -> None:
        """Record what the verdict for `tree` depends on outside it, for `validate status`."""
        session = self.session
        if session.workspace.sets_status:
            inputs = self.cache.verdict_inputs(after, tree, session.chosen_base)
            inputs.against(session.change).save(session.repository)


def _work_tree_settings(session: Session, plan: Plan, previous: Sequence[Finding]) -> RunSettings:
    change = session.change
    changed = None
    if not session.whole:
        changed = frozenset(path for path in change.paths if path in change.tree)
    return RunSettings(
        root=session.repository.root,
        tree=change.tree,
        origin=session.repository.root,
        change=change,
        config=session.config,
        wanted=plan.wanted,
        changed=changed,
        fail_fast=session.request.fail_fast,
        failed_before=frozenset(finding.rule for finding in previous if finding.rule),
        # A test that a bar names could be left out.
        scoped=session.scoped and not any(binding.tests for binding in plan.bars),
        no_cache=session.request.no_cache,
        may_install=not (session.request.no_install or os.environ.get("VALIDATE_NO_INSTALL")),
    )
