"""Which build output a check's tests may load, and whether it was built from the sources."""

from __future__ import annotations

import math
import os
import re
from collections.abc import Collection, Iterator, Mapping
from pathlib import Path

from validate_core.change.diff import Change
from validate_core.errors import CheckError
from validate_core.host.interfaces import Runner
from validate_core.host.language_lookup import all_languages
from validate_core.jobs.job import Job
from validate_core.plan.projects import Projects
from validate_core.plan.suite_runs import suite_runs
from validate_core.records.build import BuildOutput
from validate_core.records.result import Result

#: The kind of the finding for tests that could only run on an old build.
STALE_BUILD = "stale-build"
#: How tools say that a file is missing.
_NOT_THERE = re.compile(
    r"(cannot|could not|failed to|unable to) (find|resolve|locate|load)|not.found|ENOENT"
    r"|no such file|no tests?( files?)? (found|ran)",
    re.IGNORECASE,
)


def outputs_for(
    job: Job, runners: Mapping[str, Runner], changed: Collection[str]
) -> list[BuildOutput]:
    runs = suite_runs(job.check, job.settings.tree, runners)
    suffixes = {suffix for run in runs if run.language for suffix in run.language.suffixes}
    is_open = any(run.language is None for run in runs)
    outputs = list(_prebuilt_outputs(job, changed)) if runs else []
    for runner in runners.values():
        if is_open or suffixes.intersection(runner.suffixes):
            try:
                outputs += runner.build_outputs(job, changed)
            except CheckError:
                # Safe: it has no environment to look in, so its tests can't run either.
                continue
    return outputs


def _prebuilt_outputs(job: Job, changed: Collection[str]) -> Iterator[BuildOutput]:
    """Yield the compiled tests that a declared command starts without building them."""
    if not job.check.command or job.check.needs:
        return
    for language in all_languages():
        edited = sorted(path for path in changed if path.endswith(language.suffixes))
        if language.is_native and edited:
            projects = Projects(job.settings.tree, language)
            sources = tuple(path for path in edited if not projects.is_auxiliary(path))
            yield from language.prebuilt_outputs(job, sources)


def is_missing(output: BuildOutput, root: Path) -> bool:
    return not (output.installed or any((root / path).exists() for path in output.paths))


def lacks_files(result: Result) -> bool:
    """Return whether it failed in a way that output which was never built would explain."""
    outcomes = {test.outcome for test in result.tests or ()}
    if result.tests is not None and outcomes <= {"skipped", "expected-failure"}:
        return True
    if any(fault.rule == "no-tests-ran" for fault in result.errors):
        return True
    said = [fault.message for fault in (*result.faults, *result.errors)]
    said += [test.message + test.detail for test in result.tests or () if test.failed]
    return any(map(_NOT_THERE.search, said))


def is_stale(output: BuildOutput, root: Path, *, unless_before: float = math.inf) -> bool:
    """Return whether it was built before a source's last edit, or after `unless_before`.

    A file that was only saved again looks edited. That costs a build, not the verdict.
    """
    built = _build_times(output, root) if output.sources else {}
    newest = max(built.values(), default=-math.inf)
    for source in output.sources:
        if not (root / source).exists():
            # A build seldom removes what it made of a source that is gone.
            if output.command or _stem(source) in built:
                return True
        # An incremental build rewrites only what the edit affects.
        elif not (root / source).stat().st_mtime < built.get(_stem(source), newest) < unless_before:
            return True
    return False


def holds_old_code(output: BuildOutput, root: Path, change: Change) -> bool:
    """Return whether a built file has a line that its source has lost, as an old build may.

    Only asked of what can be built again, where a wrong guess costs no more than that.
    """
    if output.required or not output.command:
        return False
    lost: dict[str, set[str]] = {}
    for source in filter(change.paths.__contains__, output.sources):
        old = map(str.strip, change.base_tree.read_source(source).split("\n"))
        new = change.tree.read_source(source)
        lost.setdefault(_stem(source), set()).update(line for line in old if line not in new)
    for path in output.paths if lost else ():
        for file in _files(root / path):
            if lost.get(_stem(file)) and os.path.isfile(file):
                built = Path(file).read_text(errors="replace").split("\n")
                if not lost[_stem(file)].isdisjoint(map(str.strip, built)):
                    return True
    return False


def _build_times(output: BuildOutput, root: Path) -> dict[str, float]:
    """Return when the output's files were last written, by their names without suffixes."""
    times: dict[str, float] = {}
    for top in output.installed or [root / path for path in output.paths]:
        for file in filter(os.path.exists, _files(top)):
            stem = _stem(file)
            times[stem] = max(times.get(stem, 0), _written_at(os.stat(file)))
    return times


def _written_at(status: os.stat_result) -> float:
    """Return when a file was written. A build that copies it may round its time down."""
    is_rounded = status.st_mtime_ns % 1_000_000_000 == 0
    return min(status.st_ctime, status.st_mtime + 1) if is_rounded else status.st_mtime


def _files(top: Path) -> Iterator[str]:
    if top.is_file():
        yield str(top)
    for folder, _, names in os.walk(top):
        yield from (os.path.join(folder, name) for name in names)


def _stem(path: str) -> str:
    return path.rpartition("/")[2].partition(".")[0]
