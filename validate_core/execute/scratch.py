"""Running a check on another version of the repository, in a scratch copy."""

from __future__ import annotations

import logging
import shutil
import threading
import time
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Literal

from validate_core.change.diff import Change
from validate_core.change.tree import Tree
from validate_core.copies.checkout import Overlay, overlaid
from validate_core.errors import CheckError, InputError
from validate_core.execute.attempt import Attempt
from validate_core.execute.cache_keys import CacheKey
from validate_core.execute.context import RunContext
from validate_core.execute.coverage import with_change
from validate_core.execute.rebuild import Rebuild
from validate_core.execute.status import to_result
from validate_core.host.registry import PLUGIN_FAULTS, describe_fault
from validate_core.jobs.settings import RunSettings
from validate_core.plan.needs import in_running_order, with_needs
from validate_core.records.check import Check
from validate_core.records.evidence import Evidence, Fault
from validate_core.records.finding import Finding, fingerprint
from validate_core.records.result import Result
from validate_core.system.processes import inherited_environment

logger = logging.getLogger(__name__)

#: The `rule` of the error that a trial has when its scratch copy could not be made.
NO_COPY = "no-scratch-copy"


class ScratchRunner:
    """The user's files, index and branches are never touched."""

    def __init__(self, context: RunContext) -> None:
        self._context = context
        self._done: dict[str, Result] = {}
        self._counting = threading.Lock()
        self._trials: dict[str, int] = {}
        self._began_ns = time.time_ns()
        self._overwritten: dict[str, str] = {}

    @property
    def findings(self) -> list[Finding]:
        """One for each check whose run in a copy reached a file of the user's through a link."""
        return [_harm(check_id, path) for check_id, path in self._overwritten.items()]

    @property
    def was_used(self) -> bool:
        return bool(self._done)

    @property
    def is_repeatable(self) -> bool:
        """No trial so far failed a test or gave an error, either of which may be down to chance."""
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
        """The result of `check` on the base or the work tree, with `files` laid over it.

        What it `needs` runs first. Every diagnostic counts as new. `whole` has a scanner look at
        all files, not only the changed ones; coverage is only measured on request.
        """
        context = self._context
        change = context.settings.change
        source = change.base_tree if at == "base" else change.tree
        overlay = files or {}
        entries = overlaid(source, overlay)
        root = context.new_folder() / context.settings.origin.name
        touched = change.paths.union(overlay)
        settings = replace(
            context.settings,
            root=root,
            tree=Tree(
                entries, lambda p: overlay[p] or b"" if p in overlay else source.read_bytes(p)
            ),
            wanted=frozenset(n for n in context.settings.wanted if coverage or not _is_coverage(n)),
            changed=None
            if whole or context.settings.changed is None
            else touched.intersection(entries),
            only_tests=tuple(sorted(only_tests)),
            only_names=tuple(sorted(only_names)),
        )
        asked = (settings.wanted, settings.changed, settings.only_tests, settings.only_names)
        memo = repr((check, sorted(entries.items()), asked))
        if memo not in self._done:
            self._done[memo] = self._try(check, settings, source, overlay, at)
        return self._done[memo]

    def _try(
        self, check: Check, settings: RunSettings, source: Tree, overlay: Overlay, at: str
    ) -> Result:
        context = self._context
        log = self._log(check, at)
        logger.info(
            "%s: wanted in a scratch copy of the %s (files replaced: %s; tests: %s)",
            check.check_id,
            "base" if at == "base" else "work tree",
            ", ".join(sorted(overlay)) or "none",
            ", ".join(settings.only_tests) or "all",
        )
        # The key is asked for before the copy exists, so that a remembered result costs none.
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
        return replace(to_result(check, attempt), raw_log_path=context.session.published(log))

    def _in_copy(
        self,
        check: Check,
        settings: RunSettings,
        source: Tree,
        overlay: Overlay,
        log: Path,
        key: CacheKey | None,
    ) -> Attempt:
        from validate_core.copies import links

        context = self._context
        try:
            settings = self._make(settings, source, overlay)
            rebuild = Rebuild(context, check, settings, log)
        except PLUGIN_FAULTS as error:
            is_ours = isinstance(error, InputError | CheckError | OSError)
            why = str(error) if is_ours else describe_fault(error)
            fault = Fault(f"a scratch copy could not be made: {why}", rule=NO_COPY)
            log.write_text(fault.message + "\n", "utf-8", "backslashreplace")
            return Attempt(Evidence(errors=(fault,), cause="environment"), ended=False)
        # Beside a check that still runs in the work tree, a write there may be that check's.
        is_alone = threading.current_thread() is threading.main_thread()
        shared = links.shared_paths(settings.root, settings.origin) if is_alone else []
        started_ns = time.time_ns()
        for needed in in_running_order(with_needs(check.needs, context.plan.checks)):
            unnarrowed = replace(settings, only_tests=(), only_names=())
            context.attempt(context.job(needed, unnarrowed, log), log, None)
        attempt = rebuild.attempt(key)
        if written := next(links.written_since(shared, started_ns), None):
            self._overwritten[check.check_id] = context.session.repository.display(Path(written))
        return attempt

    def _make(self, settings: RunSettings, source: Tree, overlay: Overlay) -> RunSettings:
        """`site`, once its files are on disk."""
        from validate_core.copies.checkout import lay_over
        from validate_core.copies.making import copy_variables, make_copy

        session, change = self._context.session, settings.change
        commit = session.repository.head if source is change.tree else change.base
        # What comes from the base is left to git, whose filters may have a say in its content.
        stored = {
            p: e for p, e in settings.tree.entries.items() if _is_stored(p, e, source, change)
        }
        written = {path: content for path, content in overlay.items() if path not in stored}
        make_copy(
            session.snapshot,
            stored,
            commit,
            settings.root,
            overlay=written,
            began_ns=self._began_ns,
        )
        tree, runners = (
            Tree.on_disk(settings.root, settings.tree.entries),
            session.host.runners.values(),
        )
        for runner in runners:
            runner.prepare_copy(settings.origin, settings.root, tree)
        # What is to be removed may be an ignored file, which has only just arrived.
        lay_over(settings.root, {path: None for path in written if written[path] is None})
        env = copy_variables(runners, settings.origin, settings.root, tree, inherited_environment())
        return replace(settings, tree=tree, variables=env)

    def _log(self, check: Check, at: str) -> Path:
        with self._counting:
            number = self._trials[check.check_id] = self._trials.get(check.check_id, 0) + 1
        folder = self._context.session.staging / "results" / f"{check.check_id}.files"
        folder.mkdir(parents=True, exist_ok=True)
        return folder / f"copy-{number}-of-{at}.log"


def _is_coverage(measure: str) -> bool:
    return "coverage" in measure or measure.startswith("lines_")


def _is_stored(path: str, entry: str, source: Tree, change: Change) -> bool:
    return entry in (source.entries.get(path), change.base_tree.entries.get(path))


def _harm(check_id: str, path: str) -> Finding:
    return Finding(
        kind="tree-modified",
        id=check_id,
        citation=f"{path} was written while `{check_id}` ran in a scratch copy, which links to it",
        location=path,
        fingerprint=fingerprint("written-through", path),
        advice="It was too large to copy. Restore or reinstall it, unless you wrote it yourself.",
    )
