"""Runs a tool on a copy of its files, if it can't be given a list or would write to them."""

from __future__ import annotations

import re
import shutil
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path

from validate_core.api import Diagnostic, Job, Location
from validate_runners.common.tool_engine.adapter import Batch, Invocation
from validate_runners.tools.adapters.verdicts import OwnVerdict

_WRITES = re.compile(r"""\bfix["']?\s*:\s*true|^\s*write-changes\b""", re.MULTILINE)


class Staged(OwnVerdict):
    """By default, for a tool whose settings can make it fix files, which no option undoes."""

    _stage: Path | None = None

    def files_to_copy(
        self, job: Job, invocation: Invocation, names: Sequence[str]
    ) -> Sequence[str] | None:
        """Return the files that it runs on, or None to run it in the project."""
        tree = job.settings.tree
        texts = map(tree.read_source, filter(self.is_setting, tree.files))
        return list(tree.files) if any(map(_WRITES.search, texts)) else None

    def working_folder(self, job: Job) -> Path:
        return self._stage / job.check.cwd if self._stage else super().working_folder(job)

    def run_batch(self, job: Job, invocation: Invocation, names: Sequence[str]) -> Batch:
        paths = self.files_to_copy(job, invocation, names)
        if paths is None:
            return super().run_batch(job, invocation, names)
        self._stage = stage = job.out.resolve() / "files"
        try:
            _copy(job, paths, stage)
            batch = super().run_batch(job, invocation, names)
        finally:
            self._stage = None
            shutil.rmtree(stage, ignore_errors=True)
        found = tuple(_in_project(each, stage) for each in batch.evidence.diagnostics or ())
        return Batch(replace(batch.evidence, diagnostics=found), batch.read)


def _copy(job: Job, paths: Iterable[str], stage: Path) -> None:
    run, folder = job.settings, Path(job.check.cwd)
    (stage / folder).mkdir(parents=True)
    for path in paths:
        if path in run.tree and (run.root / path).is_file():
            (stage / path).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(run.root / path, stage / path)
    # Its settings may name a plugin.
    for packages in (home / "node_modules" for home in (folder, *folder.parents)):
        if (run.origin / packages).is_dir() and not (stage / packages).exists():
            (stage / packages).symlink_to(run.origin / packages)


def _in_project(found: Diagnostic, stage: Path) -> Diagnostic:
    if not found.place:
        return found
    path = found.place.path.rpartition(f"{stage}/")[2]
    return replace(found, place=Location(path, found.place.line))
