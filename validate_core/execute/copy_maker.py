"""Making scratch copies for one run, and running a check in one."""

from __future__ import annotations

import threading
import time
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from validate_core.change.diff import Change
from validate_core.change.tree import Tree
from validate_core.copies.checkout import Overlay, apply_overlay, overlaid
from validate_core.errors import CheckError, InputError
from validate_core.execute.attempt import Attempt
from validate_core.execute.cache_keys import CacheKey
from validate_core.execute.context import RunContext
from validate_core.execute.rebuild import Rebuild
from validate_core.host.registry import PLUGIN_FAULTS, describe_fault
from validate_core.jobs.settings import RunSettings
from validate_core.lazy import lazy_imports
from validate_core.plan.needs import in_running_order, with_needs
from validate_core.records.check import Check
from validate_core.records.finding import Finding, fingerprint
from validate_core.system.processes import inherited_environment

with lazy_imports():
    from validate_core.copies import create, links


class NoCopy(CheckError):
    """A scratch copy could not be made."""

    def __init__(self, error: BaseException) -> None:
        is_ours = isinstance(error, InputError | CheckError | OSError)
        why = str(error) if is_ours else describe_fault(error)
        super().__init__(f"a scratch copy could not be made: {why}")


class CopyMaker:
    """The user's files, index and branches are never touched."""

    def __init__(self, context: RunContext) -> None:
        self._context = context
        self._began_ns = time.time_ns()
        self._lock = threading.Lock()
        self._log_counts: dict[str, int] = {}
        self._overwritten: dict[str, str] = {}

    @property
    def findings(self) -> list[Finding]:
        """A finding for each check whose run in a copy wrote a user's file through a link."""
        return [_written_through(check_id, path) for check_id, path in self._overwritten.items()]

    def settings(
        self,
        source: Tree,
        overlay: Overlay,
        only_tests: Sequence[str] = (),
        only_names: Sequence[str] = (),
        *,
        whole: bool = False,
        coverage: bool = False,
    ) -> RunSettings:
        """Return the settings for a copy of `source` with `overlay`, which is not made yet."""
        settings = self._context.settings
        entries = overlaid(source, overlay)

        def read(path: str) -> bytes:
            if path in overlay:
                return overlay[path] or b""
            return source.read_bytes(path)

        changed = None
        if not whole and settings.changed is not None:
            changed = settings.change.paths.union(overlay).intersection(entries)
        return replace(
            settings,
            root=self._context.new_folder() / settings.origin.name,
            tree=Tree(entries, read),
            wanted=frozenset(n for n in settings.wanted if coverage or not _is_coverage(n)),
            changed=changed,
            only_tests=tuple(sorted(only_tests)),
            only_names=tuple(sorted(only_names)),
            # A run in a copy is there to be compared, so it is not cut short.
            fail_fast=False,
            scoped=False,
            other_shards=frozenset(),
        )

    def make(self, settings: RunSettings, source: Tree, overlay: Overlay) -> RunSettings:
        """Write the copy's files, and return its settings. Raise NoCopy if that fails."""
        try:
            return self._make(settings, source, overlay)
        except PLUGIN_FAULTS as error:
            raise NoCopy(error) from None

    def attempt(
        self, check: Check, settings: RunSettings, rebuild: Rebuild, log: Path, key: CacheKey | None
    ) -> Attempt:
        """Run `check` in a copy that has been made, after the checks that it needs."""
        context = self._context
        # Beside a check that still runs in the work tree, a write there may be that check's.
        is_alone = threading.current_thread() is threading.main_thread()
        shared = links.shared_paths(settings.root, settings.origin) if is_alone else []
        started_ns = time.time_ns()
        unnarrowed = replace(settings, only_tests=(), only_names=())
        for needed in in_running_order(with_needs(check.needs, context.plan.checks)):
            context.attempt(context.job(needed, unnarrowed, log), log, None)
        attempt = rebuild.attempt(key)
        if written := next(links.written_since(shared, started_ns), None):
            self._overwritten[check.check_id] = context.session.repository.display(Path(written))
        return attempt

    def new_log(self, check: Check, at: str) -> Path:
        with self._lock:
            number = self._log_counts[check.check_id] = self._log_counts.get(check.check_id, 0) + 1
        folder = self._context.session.staging / "results" / f"{check.check_id}.files"
        folder.mkdir(parents=True, exist_ok=True)
        return folder / f"copy-{number}-of-{at}.log"

    def _make(self, settings: RunSettings, source: Tree, overlay: Overlay) -> RunSettings:
        session, change, root = self._context.session, settings.change, settings.root
        commit = session.repository.head if source is change.tree else change.base
        # What comes from the base is left to git, whose filters may have a say in its content.
        entries = settings.tree.entries
        stored = {p: entry for p, entry in entries.items() if _is_stored(p, entry, source, change)}
        written = {path: content for path, content in overlay.items() if path not in stored}
        create.make_copy(
            session.snapshot, stored, commit, root, overlay=written, began_ns=self._began_ns
        )
        tree, runners = Tree.on_disk(root, entries), session.host.runners.values()
        for runner in runners:
            runner.prepare_copy(settings.origin, root, tree)
        # What is to be removed may be an ignored file, which has only just arrived.
        apply_overlay(root, {path: None for path in written if written[path] is None})
        env = create.copy_variables(runners, settings.origin, root, tree, inherited_environment())
        return replace(settings, tree=tree, variables=env)


def _is_coverage(measure: str) -> bool:
    return "coverage" in measure or measure.startswith("lines_")


def _is_stored(path: str, entry: str, source: Tree, change: Change) -> bool:
    return entry in (source.entries.get(path), change.base_tree.entries.get(path))


def _written_through(check_id: str, path: str) -> Finding:
    return Finding(
        kind="tree-modified",
        id=check_id,
        citation=f"{path} was written while `{check_id}` ran in a scratch copy, which links to it",
        location=path,
        fingerprint=fingerprint("written-through", path),
        advice="It was too large to copy. Restore or reinstall it, unless you wrote it yourself.",
    )
