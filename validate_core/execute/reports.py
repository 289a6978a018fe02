"""Finding the reports that a check wrote in this run, and reading them."""

from __future__ import annotations

import glob
import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from validate_core.errors import InputError
from validate_core.inputs.report_file import ReportFile
from validate_core.records.evidence import Evidence, Fault

if TYPE_CHECKING:
    from validate_core.execute.job import Job
    from validate_core.execute.places import Places
    from validate_core.host.interfaces import Reader

#: What tells one writing of each file from the next. No clock is compared with it.
Stamps = Mapping[Path, tuple[int, ...]]


def read_report(report: ReportFile, readers: Sequence[Reader]) -> tuple[str, Evidence]:
    """The name of its format, and its content."""
    for reader in readers:
        try:
            if reader.recognizes(report):
                return reader.name, reader.read(report)
        except InputError:
            raise
        except MemoryError:
            raise InputError("is too large for the memory that is free", report.name) from None
        except (Exception, SystemExit) as error:
            cause = f"the `{reader.name}` reader failed on it: {error!r}"
            raise InputError(cause, report.name) from error
    known = ", ".join(reader.name for reader in readers)
    raise InputError(f"is not a report in a known format ({known})", report.name)


def stamps(cwd: Path, out: Path, patterns: Sequence[str | Path]) -> Stamps:
    found = {}
    for pattern in patterns:
        spelled = glob.escape(str(pattern)) if isinstance(pattern, Path) else pattern
        spelled = spelled.replace("{out}", glob.escape(str(out)))
        for name in sorted(glob.glob(spelled, root_dir=cwd, recursive=True, include_hidden=True)):
            if (path := Path(os.path.normpath(cwd / name))).is_file():
                stat = path.stat()
                found[path] = (stat.st_ino, stat.st_mtime_ns, stat.st_size)
    return found


def read_all(
    patterns: Sequence[str | Path],
    job: Job,
    readers: Sequence[Reader],
    stale: Stamps,
    places: Places,
) -> Evidence:
    fresh: dict[Path, None] = {}
    errors = []
    for pattern in patterns:
        found = stamps(job.cwd, job.out, [pattern])
        written = [path for path, stamp in found.items() if stale.get(path) != stamp]
        fresh |= dict.fromkeys(written)
        if not written:
            why = "is left from before this run" if found else "was not written"
            said = f" (exit {job.last.exit})\n{job.last.tail()}" if job.last else ""
            errors.append(Fault(f"the report {_shown(pattern, job)} {why}{said}".rstrip()))
    parts = [Evidence(errors=tuple(errors))]
    for path in fresh:
        try:
            _, evidence = read_report(ReportFile(path, _shown(path, job)), readers)
            parts.append(places.resolve(evidence))
        except InputError as error:
            parts.append(Evidence(errors=(Fault(str(error)),)))
    return _total(parts)


def _shown(path: str | Path, job: Job) -> str:
    return str(path).replace(str(job.out), "{out}").removeprefix(f"{job.site.root}/")


def _total(parts: Sequence[Evidence]) -> Evidence:
    """By halves, since adding thousands of reports in turn would take quadratic time."""
    middle = len(parts) // 2
    return _total(parts[:middle]) + _total(parts[middle:]) if middle else parts[0]
