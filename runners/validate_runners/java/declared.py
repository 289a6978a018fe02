"""A user's own Maven or Gradle command. Its reports are found if it declares none."""

from __future__ import annotations

import glob
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

from validate_core.api import Evidence, Fault, Job, TestCase, folder_of, is_within, join_path
from validate_runners.common.builds import proof
from validate_runners.common.builds.options import wants_coverage
from validate_runners.java import failures, results
from validate_runners.java.filenames import GRADLE_FILES, SUFFIXES
from validate_runners.java.sources import contains_tests, inheriting_classes

_TESTS = ("target/*-reports/TEST-*.xml", "build/test-results/*/TEST-*.xml")
_COVERAGE = ("target/site/jacoco*/jacoco.xml", "build/reports/jacoco/*/*.xml")


def run(job: Job) -> Evidence:
    finds_reports = not job.check.reports and job.check.check_class in ("tests", "coverage")
    stale = _reports(job, _TESTS + _COVERAGE) if finds_reports else {}
    found = job.run_declared()
    if found.exit and job.last and (cited := failures.compile_errors(job, list(job.last.lines()))):
        return Evidence(exit=found.exit, tests=found.tests, faults=tuple(cited))
    if not finds_reports:
        return found
    written = _written(job, _TESTS, stale)
    for folder in _modules(job):
        part = results.read_tests(job, folder, written.get(folder, ()))
        if not found.exit:
            part += _files_without_results(job, folder, part.tests or ())
        found += part
    if wants_coverage(job):
        for folder, reports in _written(job, _COVERAGE, stale).items():
            found += results.read_coverage(job, folder, reports)
    if found.tests is None and not found.exit:
        message = (
            "the command wrote no test report: its tests were skipped or, under Gradle, "
            "up to date. Add `--rerun-tasks`, or name the files under `reports`"
        )
        found += Evidence(errors=(Fault(message),))
    return found


def _files_without_results(job: Job, folder: str, tests: Sequence[TestCase]) -> Evidence:
    tree = job.settings.tree
    paths = tree.under(join_path(folder, "src"), *SUFFIXES)
    sources = [path for path in paths if contains_tests(tree, path)]
    return proof.files_without_results(job, sources, tests, inheriting_classes(tree, paths, tests))


def _modules(job: Job) -> list[str]:
    """Return the modules' folders. A Gradle module need not have a script of its own."""
    tree = job.settings.tree
    folders = {folder_of(path) for path in tree.named("pom.xml", *GRADLE_FILES)}
    folders |= {join_path(".", f"/{p}".rpartition("/src/")[0][1:]) for p in tree.named("*.java")}
    return sorted(folder for folder in folders if is_within(folder, job.check.cwd))


def _reports(job: Job, patterns: tuple[str, ...]) -> dict[tuple[str, Path], tuple[int, ...]]:
    """Return the signature of each existing report, by its module's folder and its path."""
    found = {}
    for folder in _modules(job):
        prefix = glob.escape(str(job.settings.root / folder))
        existing = job.existing([f"{prefix}/{pattern}" for pattern in patterns])
        for path, signature in existing.items():
            found[folder, path] = signature
    return found


def _written(
    job: Job, patterns: tuple[str, ...], stale: dict[tuple[str, Path], tuple[int, ...]]
) -> dict[str, list[Path]]:
    by_folder: dict[str, list[Path]] = defaultdict(list)
    for (folder, path), signature in _reports(job, patterns).items():
        if stale.get((folder, path)) != signature:
            by_folder[folder].append(path)
    return by_folder
