"""Cleans up after a run that was killed, whose checks could still write this run's reports."""

from __future__ import annotations

import contextlib
import os
import shutil
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from validate_core.errors import InputError
from validate_core.system import processes
from validate_core.system.state import read_record, write_json

SCRATCH_PREFIX = "validate-"


@dataclass(frozen=True)
class _RunInProgress:
    pid: int
    mark: str
    scratch: str


@contextlib.contextmanager
def track_run(pid_file: Path, scratch: Path) -> Iterator[None]:
    """Clean up after the run that left `pid_file`, and keep this run's there until it ends."""
    # Safe: with no such file there is nothing that we can prove ours, so nothing is removed.
    with contextlib.suppress(InputError):
        _clean_up_after(read_record(pid_file, _RunInProgress))
    write_json(pid_file, _RunInProgress(os.getpid(), processes.OUR_MARK, str(scratch)))
    try:
        yield
    finally:
        pid_file.unlink(missing_ok=True)


def _clean_up_after(run: _RunInProgress) -> None:
    try:
        # It may still be running in the repository that this one is a copy of.
        os.kill(run.pid, 0)
    except ProcessLookupError:
        if run.mark.startswith(f"<{run.pid}-"):
            processes.end_marked(run.mark)
        if os.path.basename(run.scratch).startswith(SCRATCH_PREFIX):
            shutil.rmtree(run.scratch, ignore_errors=True)
    except (OSError, OverflowError):
        # Safe: the process may be alive, so its folder stays.
        return
