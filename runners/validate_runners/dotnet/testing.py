"""Running `dotnet test`, and holding each test project to its tests."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from validate_core.api import Evidence, Fault, Job, Location, TestCase, folder_of, is_within
from validate_runners.common.builds import proof
from validate_runners.common.builds.settings import extra_arguments, wants_coverage
from validate_runners.common.builds.sources import types_in
from validate_runners.dotnet import coverage, msbuild, planning, projects, results, sdk
from validate_runners.dotnet.msbuild import MSBuild, Target
from validate_runners.dotnet.projects import Project, holds_tests
from validate_runners.dotnet.runner import SUFFIXES

_HINT = "look for a missing or outdated test adapter, a filter, or a solution that doesn't build it"
_LONGEST_FILTER = 30_000


def run(job: Job) -> Evidence:
    tool = MSBuild(job)
    found = tool.compile() + Evidence(examined=proof.counted(len(tool.own), "project"))
    if found.exit or found.faults or job.check.check_class == "build":
        return found
    every = planning.tested(tool.build, job.settings.tree, job.settings.change)
    # Safe: the base had no test project here either, or it has moved to another build. Anything
    # else is an error.
    if not every:
        return found + Evidence(errors=tuple(_with_no_test_project(job)))
    tested = [project for project in every if project in tool.own]
    heard: dict[Project | None, list[TestCase]] = {}
    for number, target in enumerate(tool.targets(tested)):
        folder = job.out / f"results-{number}"
        outcome = job.run([tool.dotnet, *_arguments(tool, target, folder)])
        job.reproduce = tool.command("test", *_naming(tool, tool.shown(target)))
        found += Evidence(exit=outcome.exit)
        reports = sorted(folder.rglob("*.trx"))
        for project, part in results.read(job, tool.build, reports):
            tests = [_reproducible(tool, project, test) for test in part.tests or ()]
            heard.setdefault(project, []).extend(tests)
            found += replace(part, tests=tuple(tests) or None)
        if outcome.exit and not reports:
            fault = Fault(f"dotnet test wrote no results (exit {outcome.exit})\n{outcome.tail()}")
            found += Evidence(errors=(fault,), cause="environment")
    if not (found.errors or job.settings.only_tests):
        for project in tested:
            found += _held_to_sources(tool, project, heard.get(project, ()))
    if wants_coverage(job) and tested and not found.errors:
        found += coverage.measure(tool, tested)
    return found


def run_declared(job: Job) -> Evidence:
    """A user's own command. MSBuild takes properties from the environment, and so writes TRX."""
    finds_reports = not job.check.reports and job.check.check_class in ("tests", "coverage")
    stale = job.existing(["**/*.trx"]) if finds_reports else {}
    asking = {"VSTestLogger": "trx", "VSTestResultsDirectory": str(job.out)}
    found = job.run_declared(env={**sdk.environment(job), **(asking if finds_reports else {})})
    if found.exit and job.last:
        said = msbuild.messages(job, job.last.lines())
        if errors := [each for each in said if each.severity == "error" and each.rule]:
            return Evidence(tests=found.tests) + msbuild.failed(errors, job.last)
    if not finds_reports:
        return found
    now = job.existing(["**/*.trx", "{out}/**/*.trx"])
    reports = [path for path, stamp in now.items() if stale.get(path) != stamp]
    for _, part in results.read(job, projects.build_at(job.settings.tree, "."), reports):
        found += part
    if wants_coverage(job):
        found += coverage.read(job)
    if not (reports or found.exit):
        message = "the command wrote no TRX file: it ran no test project, or needs `--logger trx`"
        found += Evidence(errors=(Fault(message),))
    return found


def _arguments(tool: MSBuild, target: Target, folder: Path) -> list[str]:
    check = tool.job.check
    words = ["test", *_naming(tool, target.path), "--no-build", *extra_arguments(check)]
    own = ["--results-directory", str(folder), *extra_arguments(check, "test_args")]
    covers = wants_coverage(tool.job)
    is_bridged = any(p.value("TestingPlatformDotnetTestSupport") == "true" for p in target.projects)
    if _is_platform(tool) or is_bridged:
        is_xunit = all("xunit.v3" in project.settings for project in target.projects)
        own = ["--report-xunit-trx" if is_xunit else "--report-trx", *own]
        own += coverage.PLATFORM_ARGUMENTS if covers else ()
        return [*words, *([] if _is_platform(tool) else ["--"]), *own]
    # With a file name of ours, each project's results would overwrite the last one's.
    words += ["--logger", "trx", *(coverage.arguments(target) if covers else ())]
    return [*words, *_selection(tool), *own]


def _naming(tool: MSBuild, path: str) -> list[str]:
    if not _is_platform(tool):
        return [path]
    return ["--project" if path.endswith("proj") else "--solution", path]


def _is_platform(tool: MSBuild) -> bool:
    """Whether the nearest global.json has `dotnet test` use Microsoft.Testing.Platform."""
    tree, cwd = tool.job.settings.tree, tool.job.check.cwd
    above = [path for path in tree.named("global.json") if is_within(cwd, folder_of(path))]
    text = tree.read_source(max(above, key=len)) if above else ""
    return bool(re.search(r'"runner"\s*:\s*"Microsoft\.Testing\.Platform"', text, re.IGNORECASE))


def _selection(tool: MSBuild) -> list[str]:
    """A filter for the classes in the files asked for, unless the project has its own."""
    job = tool.job
    names = [types_in(job.settings.tree.read_source(path)) for path in job.settings.only_tests]
    has_own = "--filter" in job.check.options.get("test_args", "") or any(
        project.value("VSTestTestCaseFilter") for project in tool.own
    )
    wanted = "|".join(sorted({f"FullyQualifiedName~{name}" for some in names for name in some}))
    fits = names and all(names) and not has_own and len(wanted) < _LONGEST_FILTER
    return ["--filter", wanted] if fits else []


def _reproducible(tool: MSBuild, project: Project | None, test: TestCase) -> TestCase:
    if not (project and test.failed) or _is_platform(tool):
        return test
    name = re.split(r"[(<]", test.suite)[0] + (f".{test.name}" if test.name.isidentifier() else "")
    words = ["test", tool.spelled(project.file), "--filter", f"FullyQualifiedName~{name}"]
    if project.value("CollectCoverage").lower() == "true":
        # One test can't reach coverlet's threshold.
        words.append("-p:CollectCoverage=false")
    return replace(test, reproduce=tool.command(*words, *extra_arguments(tool.job.check)))


def _held_to_sources(tool: MSBuild, project: Project, tests: Sequence[TestCase]) -> Evidence:
    job, title = tool.job, f"the project {project.file}"
    files = tool.build.files(project, job.settings.tree, *SUFFIXES)
    sources = [path for path in files if holds_tests(job.settings.tree, path)]
    if errors := proof.silence(title, sources, tests, _HINT):
        return Evidence(errors=tuple(errors))
    if sources or any(test.outcome != "skipped" for test in tests):
        return proof.unheard(job, sources, tests)
    return Evidence(errors=tuple(_with_no_known_tests(tool, project, title, files)))


def _with_no_test_project(job: Job) -> Iterator[Fault]:
    """An error, unless the tests went to a project in another build."""
    change = job.settings.change
    gone = [
        path for path in projects.tested_at_base(change, job.check.cwd) if path not in change.tree
    ]
    if gone:
        yield proof.all_deleted("the build", sorted(gone), min(gone))
    elif job.check.declared_at:
        yield Fault(f"no test ran: `{job.check.cwd}` has no test project", rule="no-tests-ran")


def _with_no_known_tests(
    tool: MSBuild, project: Project, title: str, files: Sequence[str]
) -> Iterator[Fault]:
    """Its framework may be one whose tests we can't see. Helpers for other projects need none."""
    deleted = proof.deleted_tests(tool.job.settings.change, holds_tests)
    is_library = any(project.key in other.references for other in tool.build.modules)
    if own := [path for path in deleted if project in tool.build.owners(path)]:
        yield proof.all_deleted(title, own, project.file)
    elif not is_library and any(
        types_in(tool.job.settings.tree.read_source(path)) for path in files
    ):
        yield Fault(f"no test ran in {title}: {_HINT}", Location(project.file), rule="no-tests-ran")
