"""Finding the reports that a check wrote in this run, and reading them."""

from __future__ import annotations

import glob
import os
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from validate_core.errors import InputError
from validate_core.inputs.report_file import ReportFile
from validate_core.jobs.report_freshness import CommittedReports, FileStates, file_state
from validate_core.jobs.tool_retries import with_tries_folded
from validate_core.records.evidence import Evidence, Fault, Location

if TYPE_CHECKING:
    from validate_core.host.interfaces import Reader
    from validate_core.jobs.job import Job
    from validate_core.jobs.paths import PathResolver

__all__ = ["FileStates", "file_states", "read_all", "read_report"]


def read_report(report: ReportFile, readers: Sequence[Reader]) -> tuple[str, Evidence]:
    """Return the name of the report's format, and its content."""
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


def file_states(cwd: Path, out: Path, patterns: Sequence[str | Path]) -> FileStates:
    found = {}
    for pattern in patterns:
        spelled = glob.escape(str(pattern)) if isinstance(pattern, Path) else pattern
        spelled = spelled.replace("{out}", glob.escape(str(out)))
        for name in sorted(glob.glob(spelled, root_dir=cwd, recursive=True, include_hidden=True)):
            if (path := Path(os.path.normpath(cwd / name))).is_file():
                found[path] = file_state(path)
    return found


def read_all(
    patterns: Sequence[str | Path],
    job: Job,
    readers: Sequence[Reader],
    stale: FileStates,
    places: PathResolver,
) -> Evidence:
    fresh: dict[Path, None] = {}
    errors = []
    for pattern in patterns:
        found = file_states(job.cwd, job.out, [pattern])
        written = [path for path, state in found.items() if stale.get(path) != state]
        fresh |= dict.fromkeys(written)
        if not written:
            why = "is left from before this run" if found else "was not written"
            said = f" (exit {job.last.exit})\n{job.last.tail()}" if job.last else ""
            errors.append(Fault(f"the report {_shown(pattern, job)} {why}{said}".rstrip()))
    parts = [Evidence(errors=tuple(errors))]
    committed = CommittedReports(job.settings)
    for path in fresh:
        try:
            report = ReportFile(path, _shown(path, job))
            evidence = places.resolve(read_report(report, readers)[1])
            if job.check.command and (original := committed.original_of(report, evidence)):
                evidence = Evidence(errors=(_not_from_this_run(report, original),))
        except InputError as error:
            evidence = Evidence(errors=(Fault(str(error)),))
        parts.append(evidence)
    exit_code = job.last.exit if job.last else None
    return with_tries_folded(_total(parts), exit_code, job.settings.tree)


def _not_from_this_run(report: ReportFile, original: str) -> Fault:
    message = (
        f"the report {report.name} is not from this run: it is the committed file {original}, "
        "byte for byte\nThe check must run the tests and write their report, best under `{out}`."
    )
    return Fault(message, Location(original))


def _shown(path: str | Path, job: Job) -> str:
    return str(path).replace(str(job.out), "{out}").removeprefix(f"{job.settings.root}/")


def _total(parts: Sequence[Evidence]) -> Evidence:
    """Return the sum, by halves: adding thousands of reports in turn takes quadratic time."""
    middle = len(parts) // 2
    return _total(parts[:middle]) + _total(parts[middle:]) if middle else parts[0]
