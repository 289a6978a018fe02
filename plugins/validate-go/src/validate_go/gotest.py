"""`go test`, held to the tests that the sources declare."""

from __future__ import annotations

import os
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from validate_core.api import COVERAGE_MEASURES, Evidence, Fault, TestCase, folder_of
from validate_go.cases import cases_of, crash_in
from validate_go.events import EventLog
from validate_go.sources import DeclaredTests
from validate_go.tool import GoCommand, GoPackage, build_faults

_MOST_RERUNS = 10


def run(go: GoCommand) -> Evidence:
    job, packages = go.job, go.packages()
    if isinstance(packages, Evidence):
        return packages
    selected = _selected(go, packages)
    if not selected:
        return Evidence(tests=())
    only_coverage = job.check.check_class == "coverage"
    covering = only_coverage or job.settings.wanted.intersection(COVERAGE_MEASURES)
    profile, events = job.out / "cover.out", EventLog()
    arguments = [f"-coverprofile={profile}", "-coverpkg=./..."] if covering else []
    arguments += ["./..."] if selected == packages else [each.import_path for each in selected]
    exit_code = _test(go, events, arguments)
    command, faults = job.command, build_faults(events.build_output) if exit_code else ()
    parts = [_package_evidence(go, package, events, explained=bool(faults)) for package in selected]
    job.command, job.reproduce = command, go.reproduce("test", "-count=1", "./...")
    tests = tuple(test for part in parts for test in part.tests or ())
    evidence = Evidence(
        exit=exit_code,
        tests=None if only_coverage and not tests else tests,
        faults=faults + tuple(fault for part in parts for fault in part.faults),
        errors=tuple(error for part in parts for error in part.errors),
        notes=tuple(note for part in parts for note in part.notes),
    )
    if covering and (profile.exists() or not exit_code):
        evidence += _coverage(go, packages, profile)
    return evidence


def _selected(go: GoCommand, packages: list[GoPackage]) -> list[GoPackage]:
    settings = go.job.settings
    asked, elsewhere = (
        set(map(folder_of, settings.only_tests)),
        set(map(folder_of, settings.other_shards)),
    )
    wanted = [package for package in packages if package.folder in asked] or packages
    return [package for package in wanted if package.folder not in elsewhere]


def _test(go: GoCommand, events: EventLog, arguments: Sequence[str]) -> int:
    # Go's own cache misses what a test learns from a child process or a service, and its own
    # vet pass would block on old findings. Its timeout comes before ours and names the test.
    ours = ["-json", "-count=1", "-vet=off", f"-timeout={go.job.check.timeout * 0.9:.1f}s"]
    stream = go.job.out / "events.json"
    command = [go.program, "test", *ours, *go.tags, *go.flags, *arguments]
    outcome = go.job.run(command, stdout=stream)
    events.build_output += outcome.lines()
    events.read(stream, go.job)
    return outcome.exit


def _package_evidence(
    go: GoCommand, package: GoPackage, events: EventLog, *, explained: bool
) -> Evidence:
    declared, outputs = DeclaredTests(package, go.job.settings), events.outputs[package.import_path]
    package_output = outputs[""]
    _rerun_missing(go, package, declared, events)
    tests = cases_of(go, package, declared, outputs)
    missing = [name for name in declared.required if name not in outputs]
    if package_output.result == "fail" and not any(test.failed for test in tests):
        if explained and any(line.endswith(" failed]") for line in package_output.lines):
            return Evidence()
        said = "\n".join([*events.build_output[-10:], *package_output.lines[-15:]])
        said, frames = crash_in(package_output.lines) or (said, ())
        place = next(filter(None, map(go.job.places.place, frames)), None)
        fault = Fault(f"{package.import_path} failed outside its tests: {said}", place)
        return Evidence(tests=tuple(tests), faults=(fault,))
    if not missing:
        return Evidence(tests=tuple(tests))
    named = ", ".join(missing[:5]) + (f" and {len(missing) - 5} more" if missing[5:] else "")
    gap = Fault(f"in {package.import_path}, {named} never ran", declared.places[missing[0]])
    if not (
        go.filters_tests or (declared.may_opt_out and package_output.result == "pass" and not tests)
    ):
        return Evidence(tests=tuple(tests), errors=(gap,))
    # Safe: the team's own flags, or an old TestMain, leave them out, and they count as skipped.
    tests += [
        TestCase(f"{package.import_path}.{name}", "skipped", name, place=declared.places[name])
        for name in missing
    ]
    return Evidence(tests=tuple(tests), notes=() if go.filters_tests else (gap,))


def _rerun_missing(
    go: GoCommand, package: GoPackage, declared: DeclaredTests, events: EventLog
) -> None:
    """A panic takes the package's later tests with it, so those are run by themselves."""
    outputs = events.outputs[package.import_path]
    if go.filters_tests:
        return
    known = 1
    for _ in range(_MOST_RERUNS):
        missing = [name for name in declared.required if name not in outputs]
        broke = any(output.result in ("", "fail") for name, output in outputs.items() if name)
        if not (missing and broke and len(outputs) > known):
            return
        known = len(outputs)
        _test(go, events, [f"-run=^({'|'.join(missing[:1000])})$", package.import_path])


def _coverage(go: GoCommand, packages: Sequence[GoPackage], profile: Path) -> Evidence:
    """The profile names files by import path, which need not resemble their folder."""
    if profile.exists():
        folders = {package.import_path: package.folder for package in packages}
        lines = profile.read_text(encoding="utf-8").split("\n")
        for number, line in enumerate(lines):
            import_path, _, rest = line.rpartition("/")
            if import_path in folders:
                lines[number] = os.path.normpath(go.job.settings.root / folders[import_path] / rest)
        profile.write_text("\n".join(lines), encoding="utf-8")
    return replace(go.job.read_reports(profile), coverage_complete=True)
