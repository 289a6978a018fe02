"""Whether a report comes from this run: a new modification time alone doesn't show it."""

from __future__ import annotations

import contextlib
import functools
import hashlib
import os
import re
import shutil
import zlib
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from validate_core.inputs.text import REPORT_LIMIT

if TYPE_CHECKING:
    from validate_core.inputs.report_file import ReportFile
    from validate_core.jobs.settings import RunSettings
    from validate_core.records.evidence import Evidence

#: What tells one writing of each file from the next: its inode, size, checksum and modification
#: time. No clock is compared with it.
FileStates = Mapping[Path, tuple[int, ...]]

_TIME_OF_RUN = re.compile(r"""=["']\d{4}-\d\d-\d\d|\btimestamp=["'][^"']""")


def file_state(path: Path) -> tuple[int, ...]:
    stat, checksum = path.stat(), 0
    # Safe: a report that can't be opened, or is too large, is refused when it is read.
    with contextlib.suppress(OSError), path.open("rb") as file:
        while stat.st_size <= REPORT_LIMIT and (piece := file.read(1 << 20)):
            checksum = zlib.crc32(piece, checksum)
    return stat.st_ino, stat.st_size, checksum, stat.st_mtime_ns


def maybe_touched(before: FileStates) -> list[Path]:
    """Return the reports that have their old bytes and the times that `touch` leaves.

    Writing a file leaves its access time behind, so a clean linter's report is rarely among these.
    Ask before the reports are read, which moves that time too.
    """
    doubted = []
    for path, old in before.items():
        if path.is_file() and not path.is_symlink():
            stat = path.stat()
            has_new_times = old[-1] != stat.st_mtime_ns <= stat.st_atime_ns
            if has_new_times and file_state(path)[:-1] == old[:-1]:
                doubted.append(path)
    return doubted


@contextlib.contextmanager
def set_aside(paths: Sequence[Path], folder: Path) -> Iterator[dict[Path, tuple[int, ...]]]:
    """Keep `paths` in `folder` while a command shows whether it can write them.

    Those that it doesn't write are put back, and the yielded dict then has their states.
    """
    put_back: dict[Path, tuple[int, ...]] = {}
    kept = {path: folder / f"set-aside-{number}" for number, path in enumerate(paths)}
    try:
        for path, copy in kept.items():
            shutil.move(path, copy)
        yield put_back
    finally:
        for path, copy in kept.items():
            if copy.exists() and not (path.is_file() and path.stat().st_size):
                path.parent.mkdir(parents=True, exist_ok=True)
                shutil.move(copy, path)
                put_back[path] = file_state(path)


class CommittedReports:
    """Finds the file of the repository that a passing test report is a copy of."""

    def __init__(self, settings: RunSettings) -> None:
        self._settings = settings

    def original_of(self, report: ReportFile, evidence: Evidence) -> str | None:
        """Return the committed file that `report` is a copy of, if any.

        Two runs don't begin at the same instant, so a dated twin is not a coincidence.

        An undated one may be, as with the expected output that a tool's own tests keep.
        """
        if not evidence.tests or any(test.failed for test in evidence.tests):
            return None
        own = os.path.relpath(report.path, self._settings.root)
        at_base = None
        if own in self._settings.tree:
            at_base = self._settings.change.base_tree.entries.get(own)
        is_dated = _TIME_OF_RUN.search(report.head)
        if not (at_base or is_dated):
            return None
        name = self._object_id(report.content)
        if at_base and at_base.endswith(name):
            return own
        twins = self._by_object_id.get(name, ()) if is_dated else ()
        return next((path for path in twins if path != own), None)

    def _object_id(self, content: bytes) -> str:
        is_long = len(next(iter(self._by_object_id), "")) > 40
        blob = b"blob %d\0%b" % (len(content), content)
        return hashlib.new("sha256" if is_long else "sha1", blob, usedforsecurity=False).hexdigest()

    @functools.cached_property
    def _by_object_id(self) -> dict[str, list[str]]:
        paths: dict[str, list[str]] = {}
        for path, entry in self._settings.tree.entries.items():
            paths.setdefault(entry.partition(" ")[2], []).append(path)
        return paths
