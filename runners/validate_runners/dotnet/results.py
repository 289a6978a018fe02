"""Reading TRX files: which project each is from, and where its tests are written."""

from __future__ import annotations

import functools
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path, PurePosixPath

from validate_core.api import Evidence, InputError, Job, parse_xml
from validate_runners.common.builds.modules import Build
from validate_runners.common.builds.sources import Declarations, with_distinct_ids
from validate_runners.dotnet.filenames import SUFFIXES
from validate_runners.dotnet.projects import Project


def read(
    job: Job, build: Build[Project], reports: Sequence[Path]
) -> Iterator[tuple[Project | None, Evidence]]:
    """Yield each report's project, if it ran anything, and its content."""
    tree = job.settings.tree

    @functools.cache
    def declarations(project: Project) -> Declarations:
        return Declarations(tree, build.files(project, tree, *SUFFIXES))

    for report in reports:
        found = job.read_reports(report, stale={})
        assembly, methods = _definitions(report)
        project = _project_of(job, build, assembly) if assembly else None
        tests = sorted(found.tests or (), key=lambda test: test.id)
        if project and assembly:
            # A test has one result for each framework.
            is_multiple = ";" in project.value("TargetFrameworks").strip(";")
            framework = f"[{assembly.parent.name}]" if is_multiple else ""
            for index, test in enumerate(tests):
                located = declarations(project).locate(test, methods.get(test.id, ""))
                tests[index] = replace(located, id=test.id + framework)
        yield project, replace(found, tests=with_distinct_ids(tests))


def _definitions(report: Path) -> tuple[PurePosixPath | None, dict[str, str]]:
    """Return the assembly that ran, and each test id's method, which a display name hides."""
    try:
        root = parse_xml(report.read_bytes(), report.name)
    except InputError:
        # Safe: the same file has just been read as a report, and gave an error.
        return None, {}
    assembly, methods = None, {}
    for test in root.iter("UnitTest"):
        for method in test.iter("TestMethod"):
            assembly = PurePosixPath(method.get("codeBase") or test.get("storage", ""))
            suite = method.get("className", "").partition(",")[0]
            name = test.get("name", "").removeprefix(f"{suite}.")
            methods[f"{suite}.{name}"] = method.get("name", "").partition("(")[0].rpartition(".")[2]
    return assembly, methods


def _project_of(job: Job, build: Build[Project], assembly: PurePosixPath) -> Project | None:
    """Find an assembly's project by its folder or, if output goes elsewhere, by its name."""
    root = job.settings.root
    near = build.owners(str(assembly.relative_to(root))) if assembly.is_relative_to(root) else ()
    stem = assembly.stem.lower() if assembly.suffix in (".dll", ".exe") else assembly.name.lower()
    named = [project for project in build.modules if project.assembly.lower() == stem]
    alike = [p for p in build.modules if PurePosixPath(p.file).stem in assembly.parts]
    candidates = [project for project in near if project in named] or named or near or alike
    return candidates[0] if candidates else None
