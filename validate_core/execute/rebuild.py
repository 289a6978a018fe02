"""A scratch copy never runs tests on output that was built from other sources than its own."""

from __future__ import annotations

import os
import shutil
from collections.abc import Collection, Sequence
from dataclasses import replace
from pathlib import Path

from validate_core.change.tree import folder_of, is_within, join_path
from validate_core.errors import CheckError
from validate_core.execute import builds
from validate_core.execute.attempt import Attempt
from validate_core.execute.cache_keys import CacheKey
from validate_core.execute.context import RunContext
from validate_core.execute.status import to_result
from validate_core.host.language_lookup import all_languages, language_affected_by
from validate_core.jobs.settings import RunSettings
from validate_core.plan.suite_runs import suite_runs
from validate_core.records.build import BuildOutput
from validate_core.records.check import Check
from validate_core.records.evidence import Evidence, Fault, Location


class Rebuild:
    """Removes outdated build output from a copy when it is made, and rebuilds it in `attempt`."""

    def __init__(
        self,
        context: RunContext,
        check: Check,
        settings: RunSettings,
        log: Path,
        once_edited: Collection[str] = (),
    ) -> None:
        self._context = context
        self._check = check
        self._settings = settings
        self._log = log
        here, there = settings.tree.entries, settings.change.tree.entries
        differing = {path for path, _ in here.items() ^ there.items()}.union(once_edited)
        changed = differing | settings.change.paths
        found = builds.outputs_for(
            context.job(check, settings, log), context.session.host.runners, changed
        )
        #: Output that the work tree does without. It is built only if the tests miss it.
        self._unbuilt: list[BuildOutput] = []
        self._outdated: list[BuildOutput] = []
        self._failures: dict[tuple[str, ...], str | None] = {}
        for output in found:
            is_missing = builds.is_missing(output, settings.origin)
            is_other = not differing.isdisjoint(output.sources)
            is_other = is_other or builds.holds_old_code(output, settings.origin, settings.change)
            if is_missing and not output.required:
                if output.command:
                    self._unbuilt.append(output)
            elif is_missing or is_other or builds.is_stale(output, settings.origin):
                self._outdated.append(output)
                self._clear(output)
            else:
                self._copy_from_work_tree(output.paths)
        self._copy_from_work_tree(self._unchanged_bundles(differing, found))
        self._in_order = [each for each in found if each in (*self._outdated, *self._unbuilt)]

    def attempt(self, key: CacheKey | None) -> Attempt:
        """Build, and run the check. Tests that pass without an output don't need it."""
        # Whether a pass on a new build may be cached is only known afterwards.
        attempt = self._after_building(self._outdated, None if self._outdated else key)
        result = to_result(self._check, attempt)
        outputs = self._outdated
        if self._unbuilt and (builds.lacks_files(result) or any(self._failures.values())):
            # A build that failed may have lacked them too.
            self._failures.clear()
            outputs = self._in_order
            attempt = self._after_building(outputs, None)
            result = to_result(self._check, attempt)
        for output in outputs:
            failure = self._failures.get((output.cwd, *output.command))
            is_needed = output.required or result.status != "pass"
            if is_needed and (failure or not self._is_built(output)):
                evidence = Evidence(errors=(stale_fault(output, failure),))
                return replace(
                    attempt, evidence=evidence, reproduce=output.by_hand or attempt.reproduce
                )
        return attempt

    def _after_building(self, outputs: Sequence[BuildOutput], key: CacheKey | None) -> Attempt:
        for output in outputs:
            if output.command and (output.cwd, *output.command) not in self._failures:
                self._failures[output.cwd, *output.command] = self._build(output)
        context = self._context
        return context.attempt(context.job(self._check, self._settings, self._log), self._log, key)

    def _unchanged_bundles(self, differing: set[str], found: Sequence[BuildOutput]) -> list[str]:
        """Return the bundles that a server's tests may read, where their sources are the same."""
        tree = self._settings.tree
        runs = suite_runs(self._check, tree, self._context.session.host.runners)
        own = {run.language for run in runs}
        if not runs or None in own:
            return []
        edited = [path for path in differing if language_affected_by(path) not in own]
        bundles = set()
        for language in all_languages():
            layout = language.layout
            if language in own or not (layout.bundle_folder and layout.manifests):
                continue
            for folder in map(folder_of, tree.named(layout.manifests[0])):
                if not any(is_within(path, folder) for path in edited):
                    bundles.add(join_path(folder, layout.bundle_folder))
        return sorted(bundles - {path for output in found for path in output.paths})

    def _copy_from_work_tree(self, paths: Sequence[str]) -> None:
        """Copy build folders from the work tree, since a scratch copy is made without them."""
        root, origin = self._settings.root, self._settings.origin
        for path in paths:
            is_absent = (origin / path).is_dir() and not os.path.lexists(root / path)
            if is_absent and _is_inside(root / path, root):
                shutil.copytree(origin / path, root / path, symlinks=True)

    def _clear(self, output: BuildOutput) -> None:
        root, tree = self._settings.root, self._settings.tree
        for path in output.paths:
            target = root / path
            if path in tree or tree.under(path) or not _is_inside(target.parent, root):
                continue
            if target.is_dir() and not target.is_symlink():
                shutil.rmtree(target)
            else:
                target.unlink(missing_ok=True)
        # Generated files that were copied along must not look newer than their sources.
        for source in (root / path for path in output.sources):
            if source.is_file() and _is_inside(source, root):
                os.utime(source)

    def _build(self, output: BuildOutput) -> str | None:
        """Run the output's build, and return what went wrong, if anything."""
        job = self._context.job(self._check, self._settings, self._log)
        try:
            process = job.run(output.command, cwd=self._settings.root / output.cwd, env=output.env)
        except CheckError as error:
            return str(error)
        said = f"exit {process.exit}\n{process.tail()}"
        return said if process.exit else None

    def _is_built(self, output: BuildOutput) -> bool:
        """Return whether the output is there, built by us, the check or one that it needs."""
        if output.installed and not output.command:
            return False
        return not output.paths or any(
            (self._settings.root / path).exists() for path in output.paths
        )


def stale_fault(output: BuildOutput, failure: str | None = None) -> Fault:
    name = str(next(iter(output.installed or output.paths), "the output"))
    source = next(iter(output.sources), None)
    lines = [f"{name} was not built from {source or 'the sources'}, so the tests prove nothing"]
    if failure:
        lines.append(f"a build in a scratch copy failed: {failure}")
    lines.append(f"Rebuild it: {output.by_hand}" if output.by_hand else "Rebuild it first.")
    return Fault("\n".join(lines), Location(source) if source else None, kind=builds.STALE_BUILD)


def _is_inside(path: Path, root: Path) -> bool:
    """Return whether `path` is in the copy. A link may lead out, into the user's files."""
    return path.resolve().is_relative_to(root.resolve())
