"""Running a check on another version of the repository, in a scratch copy."""

from __future__ import annotations

import logging
import shutil
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Literal

from validate_core.change.tree import Tree
from validate_core.copies.checkout import Overlay
from validate_core.execute.attempt import Attempt
from validate_core.execute.cache_keys import CacheKey
from validate_core.execute.context import RunContext
from validate_core.execute.copy_maker import CopyMaker, NoCopy
from validate_core.execute.coverage import with_change
from validate_core.execute.rebuild import Rebuild
from validate_core.execute.status import to_result
from validate_core.host.registry import PLUGIN_FAULTS
from validate_core.jobs.settings import RunSettings
from validate_core.records.check import Check
from validate_core.records.evidence import Evidence, Fault
from validate_core.records.result import Result

logger = logging.getLogger(__name__)

#: The `rule` of the error of a run whose scratch copy could not be made.
NO_COPY = "no-scratch-copy"


class ScratchRunner:
    """Makes a new copy for each run, and answers a repeated request with the first result."""

    def __init__(self, context: RunContext) -> None:
        self._context = context
        self._done: dict[str, Result] = {}
        self.copies = CopyMaker(context)

    @property
    def was_used(self) -> bool:
        return bool(self._done)

    @property
    def is_repeatable(self) -> bool:
        """True if no run so far failed a test or gave an error, which may be down to chance."""
        return not any(
            done.status == "error" or done.faults or any(t.failed for t in done.tests or ())
            for done in self._done.values()
        )

    def run(
        self,
        check: Check,
        *,
        at: Literal["base", "head"],
        files: Overlay | None = None,
        only_tests: Sequence[str] = (),
        whole: bool = False,
        coverage: bool = False,
        only_names: Sequence[str] = (),
    ) -> Result:
        """Return the result of `check` on the base or the work tree, with `files` laid over it.

        What it `needs` runs first. Every diagnostic counts as new. `whole` has a scanner look at
        all files, not only the changed ones; coverage is only measured on request.
        """
        change = self._context.settings.change
        source = change.base_tree if at == "base" else change.tree
        overlay = files or {}
        settings = self.copies.settings(
            source, overlay, only_tests, only_names, whole=whole, coverage=coverage
        )
        asked = (settings.wanted, settings.changed, settings.only_tests, settings.only_names)
        request = repr((check, sorted(settings.tree.entries.items()), asked))
        if request not in self._done:
            self._done[request] = self._run(check, settings, source, overlay, at)
        return self._done[request]

    def _run(
        self, check: Check, settings: RunSettings, source: Tree, overlay: Overlay, at: str
    ) -> Result:
        context = self._context
        log = self.copies.new_log(check, at)
        logger.info(
            "%s: wanted in a scratch copy of the %s (files replaced: %s; tests: %s)",
            check.check_id,
            "base" if at == "base" else "work tree",
            ", ".join(sorted(overlay)) or "none",
            ", ".join(settings.only_tests) or "all",
        )
        # The key is asked for before the copy exists, so that a cached result costs none.
        probe = context.job(check, settings, log)
        probe.cwd = settings.origin / check.cwd
        key = context.cache.key(probe, settings.tree.entries)
        attempt = context.cache.get(key, probe, log)
        if attempt is None:
            try:
                attempt = self._in_copy(check, settings, source, overlay, log, key)
            finally:
                shutil.rmtree(settings.root.parent, ignore_errors=True)
        if at == "head":
            attempt = replace(
                attempt, evidence=with_change(attempt.evidence, settings.change, check.cwd)
            )
        published = context.session.published(log)
        return replace(
            to_result(check, attempt), raw_log_path=published, duration_s=attempt.duration_s
        )

    def _in_copy(
        self,
        check: Check,
        settings: RunSettings,
        source: Tree,
        overlay: Overlay,
        log: Path,
        key: CacheKey | None,
    ) -> Attempt:
        try:
            settings = self.copies.make(settings, source, overlay)
            rebuild = Rebuild(self._context, check, settings, log)
        except PLUGIN_FAULTS as error:
            message = str(error if isinstance(error, NoCopy) else NoCopy(error))
            log.write_text(message + "\n", "utf-8", "backslashreplace")
            evidence = Evidence(errors=(Fault(message, rule=NO_COPY),), cause="environment")
            return Attempt(evidence, ended=False)
        return self.copies.attempt(check, settings, rebuild, log, key)
