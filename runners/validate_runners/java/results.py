"""Reading one module's reports. Java's tools name classes, which two modules may share."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from validate_core.api import Evidence, FileCoverage, Job, TestCase
from validate_runners.common.builds.sources import Declarations, with_distinct_ids
from validate_runners.java.filenames import SUFFIXES
from validate_runners.java.sources import is_abstract, is_product


def read(job: Job, folder: str, reports: Iterable[Path], used: Sequence[str] = ()) -> Evidence:
    """Read `reports`, which this run wrote, and look their paths up in `folder` first."""
    return job.read_reports(*reports, stale={}, folders=[folder, *used])


def read_tests(
    job: Job, folder: str, reports: Sequence[Path], used: Sequence[str] = ()
) -> Evidence:
    if not reports:
        return Evidence()
    found = read(job, folder, reports, used)
    tree = job.settings.tree
    paths = [path for path in tree.under(folder, *SUFFIXES) if not is_product(path)]
    declarations = Declarations(tree, paths)
    tests = [declarations.locate(test) for test in found.tests or ()]
    if not all(test.place for test in tests):
        tests = []
        for report in reports:
            tests += _by_file_name(job, folder, used, report, declarations)
    tests = [_with_unique_id(job, folder, test) for test in tests]
    return replace(found, tests=with_distinct_ids(tests))


def _by_file_name(
    job: Job, folder: str, used: Sequence[str], report: Path, declarations: Declarations
) -> Iterator[TestCase]:
    """Locate tests by their report's file name, for a class that has a display name."""
    for test in read(job, folder, [report], used).tests or ():
        located = declarations.locate(test)
        if not located.place:
            renamed = declarations.locate(replace(test, suite=report.stem.removeprefix("TEST-")))
            located = renamed if renamed.place else located
        yield located


def can_run_alone(job: Job, test: TestCase) -> bool:
    """Return whether a filter can name the test's class. An inherited nested one has no name."""
    return test.place is not None and not is_abstract(job.settings.tree, test.place.path)


def read_coverage(job: Job, folder: str, reports: Sequence[Path]) -> Evidence:
    """Read JaCoCo's reports, less the generated classes that it also lists."""
    found = read(job, folder, reports)
    files = (_resolve_path(job, folder, file) for file in found.coverage or ())
    return replace(found, coverage=tuple(filter(None, files)), coverage_complete=True)


def in_repository(job: Job, found: Evidence) -> Evidence:
    """Drop the diagnostics in generated code, which the author can't fix."""
    # Safe: a path that fits any file of the tree is kept, even if it fits several.
    kept = (
        each
        for each in found.diagnostics or ()
        if each.place is None or job.settings.tree.ending_in(each.place.path)
    )
    return replace(found, diagnostics=tuple(dict.fromkeys(kept)))


def _with_unique_id(job: Job, folder: str, test: TestCase) -> TestCase:
    """Prefix the test's id with its module's folder if several modules have its class."""
    tail = test.suite.partition("$")[0].replace(".", "/")
    same_name = [path for suffix in SUFFIXES for path in job.settings.tree.ending_in(tail + suffix)]
    return replace(test, id=f"{folder}/{test.id}") if len(same_name) > 1 and folder != "." else test


def _resolve_path(job: Job, folder: str, file: FileCoverage) -> FileCoverage | None:
    """Find the covered file in the tree. A Kotlin file need not be in its package's folder."""
    tree = job.settings.tree
    if file.path in tree:
        return file
    candidates = tree.under(folder, "/" + file.path.rpartition("/")[2])
    paths = [path for path in candidates if path.endswith(file.path)] or candidates
    paths = [path for path in paths if is_product(path)] or paths
    if len(paths) > 1:
        # Its lines still count, under the report's own name for it.
        return file
    # Safe: with no source in the tree, it is generated.
    return replace(file, path=paths[0]) if paths else None
