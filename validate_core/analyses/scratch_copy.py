"""One scratch copy of the work tree, which the analyses edit and run checks in many times."""

from __future__ import annotations

import contextlib
import os
import shutil
import time
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from validate_core.change.tree import Tree
from validate_core.copies.checkout import apply_overlay, overlaid
from validate_core.execute.context import RunContext
from validate_core.execute.copy_maker import CopyMaker
from validate_core.execute.coverage import with_change
from validate_core.execute.rebuild import Rebuild
from validate_core.execute.status import to_result
from validate_core.jobs.job import Job
from validate_core.jobs.settings import RunSettings
from validate_core.records.check import Check
from validate_core.records.result import Result

_SECOND_NS = 1_000_000_000


class ScratchCopy:
    """It is made on first use, which raises CheckError if that fails. Use it from one thread."""

    def __init__(self, context: RunContext, copies: CopyMaker) -> None:
        self._context = context
        self._copies = copies
        self._made: RunSettings | None = None
        self._edits: dict[str, bytes | None] = {}
        self._ever_edited: set[str] = set()
        self._last_write_ns = 0

    @property
    def root(self) -> Path:
        return self._settings().root

    @contextlib.contextmanager
    def edit(self, files: Mapping[str, bytes | None]) -> Iterator[None]:
        """Write `files` into the copy, and restore them when the block ends. None deletes."""
        originals = {path: self._read(path) for path in files}
        outer_edits = self._edits
        self._edits = {**outer_edits, **files}
        self._ever_edited.update(files)
        try:
            self._write(files)
            yield
        finally:
            self._edits = outer_edits
            self._write(originals)

    def run(
        self,
        check: Check,
        *,
        only_tests: Sequence[str] = (),
        only_names: Sequence[str] = (),
        fail_fast: bool = False,
        coverage: bool = False,
    ) -> Result:
        """Return the result of `check` on the copy as it is now. It is never cached."""
        context = self._context
        asked = self._copies.settings(
            context.settings.tree, self._edits, only_tests, only_names, coverage=coverage
        )
        settings = replace(
            self._edited_settings(),
            wanted=asked.wanted,
            changed=asked.changed,
            only_tests=asked.only_tests,
            only_names=asked.only_names,
            fail_fast=fail_fast,
        )
        log = self._copies.new_log(check, "head")
        # The copy may hold output that was built from an edit that has since been undone.
        rebuild = Rebuild(context, check, settings, log, self._ever_edited)
        attempt = self._copies.attempt(check, settings, rebuild, log, key=None)
        evidence = with_change(attempt.evidence, settings.change, check.cwd, settings.wanted)
        result = to_result(check, replace(attempt, evidence=evidence))
        return replace(result, raw_log_path=context.session.published(log))

    def job(self, check: Check) -> Job:
        """Return a job for `check` in the copy, with which to start a process of one's own."""
        log = self._copies.new_log(check, "head")
        return self._context.job(check, self._edited_settings(), log)

    def _settings(self) -> RunSettings:
        if self._made is None:
            tree = self._context.settings.tree
            self._made = self._copies.make(self._copies.settings(tree, {}), tree, {})
            self._last_write_ns = time.time_ns()
        return self._made

    def _edited_settings(self) -> RunSettings:
        settings = self._settings()
        entries = overlaid(settings.tree, self._edits)
        return replace(settings, tree=Tree.on_disk(settings.root, entries))

    def _read(self, path: str) -> bytes | None:
        file = self.root / path
        # A link or `..` could lead into the user's files.
        if file.resolve() != file or not file.is_relative_to(self.root) or file.is_dir():
            raise ValueError(f"`{path}` is not a plain file in the scratch copy")
        return file.read_bytes() if file.exists() else None

    def _write(self, files: Mapping[str, bytes | None]) -> None:
        apply_overlay(self.root, files)
        # Compilers tell versions apart by size and time, and some count only whole seconds.
        self._last_write_ns = max(time.time_ns(), self._last_write_ns + _SECOND_NS)
        for path, content in files.items():
            if content is not None:
                os.utime(self.root / path, ns=(self._last_write_ns, self._last_write_ns))


@contextlib.contextmanager
def scratch_copy(context: RunContext, copies: CopyMaker) -> Iterator[ScratchCopy]:
    """Yield a copy, and delete its files afterwards."""
    copy = ScratchCopy(context, copies)
    try:
        yield copy
    finally:
        if copy._made:
            shutil.rmtree(copy.root.parent, ignore_errors=True)
