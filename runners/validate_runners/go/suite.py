"""`go test`, held to the tests that the sources declare."""

from __future__ import annotations

import json
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from validate_core.api import COVERAGE_MEASURES, Evidence, Fault, Job, Location, TestCase, folder_of
from validate_runners.go import citations, coverage
from validate_runners.go.declared_tests import DeclaredTests
from validate_runners.go.toolchain import GoCommand, Package, build_faults, raise_if_machine_error

_MAX_RERUNS = 10
_MAX_NAMES = 1000
_MAX_NAMED = 5
_MIN_RERUN_SECONDS = 10
#: What `go test` gives a package by itself.
_DEFAULT_TIMEOUT = 600
_LOG_BATCH_BYTES = 200_000


def run(job: Job) -> Evidence:
    go = GoCommand(job)
    packages = go.packages()
    if isinstance(packages, Evidence):
        return packages
    selected = {each: DeclaredTests(each, job.settings) for each in _selected(job, packages)}
    if not selected:
        return Evidence(tests=())
    only_coverage = job.check.check_class == "coverage"
    is_covering = only_coverage or not job.settings.wanted.isdisjoint(COVERAGE_MEASURES)
    profile, names = job.out / "cover.out", _only_names(go, list(selected.values()))
    is_whole = len(selected) == len(packages)
    words = [*(go.arguments.packages if is_whole else (each.import_path for each in selected))]
    words += [f"-coverprofile={profile}", "-coverpkg=./..."] if is_covering else []
    first = _test(go, words, names)
    command = job.command

    by_package: dict[str, list[TestCase]] = {}
    for case in first.tests or ():
        by_package.setdefault(case.suite, []).append(case)
    found = replace(first, tests=(), notes=tuple(_unbuilt_changes(job, packages)))
    for package, declared in selected.items():
        required = [name for name in declared.required if not names or name in names]
        cases = _with_reruns(go, package, by_package.get(package.import_path, []), required)
        found += Evidence(tests=tuple(citations.cited(go, cases, declared)))
        # Safe: a fault or a failure blocks by itself, and explains why tests are missing.
        if not (first.faults or first.errors or any(case.failed for case in cases)):
            found += _gaps(go, package, declared, _missing(required, cases), has_run=bool(cases))

    job.command = command
    job.reproduce = go.reproduce("test", "-count=1", *go.arguments.packages, *go.arguments.flags)
    if is_covering and (profile.exists() or not found.exit):
        found += coverage.read(job, profile)
    return replace(found, tests=None) if only_coverage and not found.tests else found


def _selected(job: Job, packages: Sequence[Package]) -> list[Package]:
    asked = set(map(folder_of, job.settings.only_tests))
    elsewhere = set(map(folder_of, job.settings.other_shards))
    wanted = [package for package in packages if package.folder in asked] or packages
    return [package for package in wanted if package.folder not in elsewhere]


def _only_names(go: GoCommand, declared: Sequence[DeclaredTests]) -> Sequence[str]:
    """Return the test functions to keep to, or none if `-run` can't select what is asked for."""
    names = sorted({name.partition("/")[0] for name in go.job.settings.only_names})
    are_functions = all(any(name in each for each in declared) for name in names)
    is_possible = are_functions and len(names) <= _MAX_NAMES and not go.arguments.filters_tests
    return names if is_possible else ()


def _test(go: GoCommand, words: Sequence[str], names: Sequence[str]) -> Evidence:
    job, stream = go.job, go.job.out / "events.json"
    # Go's own timeout should come before ours, since it names the test and its line.
    seconds = max(job.seconds_left * 0.9, 0.1)
    seconds = seconds if job.check.declared_at else min(seconds, _DEFAULT_TIMEOUT)
    # Go's cache misses what a test learns from a child process or a service, and its own vet
    # pass would block on old findings.
    ours = ("-json", "-fullpath", "-count=1", "-vet=off", f"-timeout={seconds:.1f}s")
    only = [f"-run=^({'|'.join(names)})$"] if names else []
    outcome = go.run("test", *ours, *words, *only, *go.arguments.flags, stdout=stream)
    _log_output(job, stream)
    report = job.read_reports(stream) if stream.stat().st_size else Evidence(tests=())
    # Before Go 1.24 the compiler's errors are not among the events.
    printed = build_faults(outcome.lines()) if outcome.exit else ()
    for fault in report.faults:
        if fault.rule == "build":
            raise_if_machine_error(fault.message)
    reported = (f for f in report.faults if f.place or f.rule != "build" or not printed)
    return replace(report, exit=outcome.exit, faults=(*printed, *reported))


def _log_output(job: Job, stream: Path) -> None:
    """Put in the log what `go test -v` would have printed."""
    with stream.open(encoding="utf-8", errors="replace") as file:
        while lines := file.readlines(_LOG_BATCH_BYTES):
            job.log("".join(map(_output_of, lines)).removesuffix("\n"))


def _output_of(line: str) -> str:
    try:
        return str(json.loads(line).get("Output", ""))
    except (ValueError, AttributeError):
        return line


def _missing(required: Sequence[str], cases: Sequence[TestCase]) -> list[str]:
    reported = {case.name for case in cases}
    return [name for name in required if name not in reported]


def _with_reruns(
    go: GoCommand, package: Package, cases: list[TestCase], required: Sequence[str]
) -> list[TestCase]:
    """Return all the package's cases. A panic takes the later tests with it, so run those again."""
    latest, job = cases, go.job
    stops_early = go.arguments.filters_tests or "-failfast" in go.arguments.flags
    for _ in range(0 if stops_early else _MAX_RERUNS):
        missing = _missing(required, cases)
        has_time = job.seconds_left > max(_MIN_RERUN_SECONDS, job.check.timeout / 5)
        if not (missing and has_time and any(case.failed for case in latest)):
            break
        latest = list(_test(go, [package.import_path], missing[:_MAX_NAMES]).tests or ())
        cases = cases + latest
    return cases


def _gaps(
    go: GoCommand, package: Package, declared: DeclaredTests, missing: list[str], *, has_run: bool
) -> Evidence:
    """Return what to make of declared tests with no result, in a package that passed."""
    if not missing:
        return Evidence()
    more = len(missing) - _MAX_NAMED
    named = ", ".join(missing[:_MAX_NAMED]) + (f" and {more} more" if more > 0 else "")
    gap = Fault(f"in {package.import_path}, {named} never ran", declared.place_of(missing[0]))
    is_filtered = go.arguments.filters_tests
    if not (is_filtered or (declared.may_opt_out and not has_run)):
        return Evidence(errors=(gap,))
    # Safe: the team's own flags, or an old TestMain, leave them out, and they count as skipped.
    suite = package.import_path
    skipped = (TestCase(f"{suite}.{n}", "skipped", n, suite, declared.place_of(n)) for n in missing)
    return Evidence(tests=tuple(skipped), notes=() if is_filtered else (gap,))


def _unbuilt_changes(job: Job, packages: Sequence[Package]) -> Iterator[Fault]:
    message = "its build constraints leave this changed file out here, so it was not compiled"
    for path in (path for package in packages for path in package.ignored_files):
        if path in job.settings.change.paths:
            yield Fault(message, Location(path))
