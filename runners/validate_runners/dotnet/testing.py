"""Running `dotnet test`, and checking that each test project's tests ran."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from validate_core.api import (
    Evidence,
    Fault,
    Job,
    Location,
    TestCase,
    folder_of,
    is_within,
    programs,
)
from validate_runners.common import building
from validate_runners.common.builds import proof
from validate_runners.common.builds.options import extra_arguments, wants_coverage
from validate_runners.common.builds.sources import types_in
from validate_runners.dotnet import coverage, planning, projects, results, sdk
from validate_runners.dotnet.filenames import SUFFIXES
from validate_runners.dotnet.msbuild import MSBuild, Target, error_evidence, parse_messages
from validate_runners.dotnet.projects import Project, contains_tests

_HINT = "look for a missing or outdated test adapter, a filter, or a solution that doesn't build it"
_BRIDGE = "TestingPlatformDotnetTestSupport"
#: An SDK or a package may set the property, so only MSBuild knows its value.
_MAY_BE_BRIDGED = re.compile(r"MSTest\.Sdk|TUnit|Testing\.?Platform", re.IGNORECASE)
_MAX_FILTER_LENGTH = 30_000


def run(job: Job) -> Evidence:
    msbuild = MSBuild(job)
    found = msbuild.compile() + Evidence(examined=programs.plural(len(msbuild.selected), "project"))
    found = building.counted(job, found)
    if found.exit or found.faults or job.check.check_class == "build":
        return found
    test_projects = planning.test_projects(msbuild.build, job.settings.tree, job.settings.change)
    # Safe: the base had no test project here either, or it has moved to another build. Anything
    # else is an error.
    if not test_projects:
        found += Evidence(errors=tuple(_with_no_test_project(job)))
        return proof.with_tests_required(job, found)
    tested = [project for project in test_projects if project in msbuild.selected]
    with_results: dict[Project | None, list[TestCase]] = {}
    for number, target in enumerate(msbuild.targets(tested)):
        folder = job.out / f"results-{number}"
        outcome = job.run([msbuild.dotnet, *_arguments(msbuild, target, folder)])
        job.reproduce = msbuild.command(
            "test", *_target_arguments(msbuild, msbuild.stable_path(target))
        )
        found += Evidence(exit=outcome.exit)
        reports = sorted(folder.rglob("*.trx"))
        for project, part in results.read(job, msbuild.build, reports):
            tests = [_with_reproduce_command(msbuild, project, test) for test in part.tests or ()]
            with_results.setdefault(project, []).extend(tests)
            found += replace(part, tests=tuple(tests) or None)
        if outcome.exit and not reports:
            fault = Fault(f"dotnet test wrote no results (exit {outcome.exit})\n{outcome.tail()}")
            found += Evidence(errors=(fault,), cause="environment")
    if not (found.errors or job.settings.only_tests):
        for project in tested:
            found += _check_against_sources(msbuild, project, with_results.get(project, ()))
    if wants_coverage(job) and tested and not found.errors:
        found += coverage.measure(msbuild, tested)
    return proof.with_tests_required(job, found) if tested else found


def run_declared(job: Job) -> Evidence:
    """Run a user's command. MSBuild takes properties from the environment, and so writes TRX."""
    finds_reports = not job.check.reports and job.check.check_class in ("tests", "coverage")
    stale = job.existing(["**/*.trx"]) if finds_reports else {}
    trx_variables = {"VSTestLogger": "trx", "VSTestResultsDirectory": str(job.out)}
    found = job.run_declared(
        env={**sdk.environment(job), **(trx_variables if finds_reports else {})}
    )
    if found.exit and job.last:
        diagnostics = parse_messages(job, job.last.lines())
        if errors := [each for each in diagnostics if each.severity == "error" and each.rule]:
            return Evidence(tests=found.tests) + error_evidence(errors, job.last)
    if not finds_reports:
        return found
    now = job.existing(["**/*.trx", "{out}/**/*.trx"])
    reports = [path for path, signature in now.items() if stale.get(path) != signature]
    for _, part in results.read(job, projects.build_at(job.settings.tree, "."), reports):
        found += part
    if wants_coverage(job):
        found += coverage.read(job)
    if not (reports or found.exit):
        message = "the command wrote no TRX file: it ran no test project, or needs `--logger trx`"
        found += Evidence(errors=(Fault(message),))
    return found


def _arguments(msbuild: MSBuild, target: Target, folder: Path) -> list[str]:
    check = msbuild.job.check
    words = [
        "test",
        *_target_arguments(msbuild, target.path),
        "--no-build",
        *extra_arguments(check),
    ]
    own = ["--results-directory", str(folder), *extra_arguments(check, "test_args")]
    with_coverage = wants_coverage(msbuild.job)
    if _uses_testing_platform(msbuild) or any(_is_bridged(msbuild, p) for p in target.projects):
        is_xunit = all("xunit.v3" in project.settings for project in target.projects)
        own = ["--report-xunit-trx" if is_xunit else "--report-trx", *own]
        own += coverage.PLATFORM_ARGUMENTS if with_coverage else ()
        separator = [] if _uses_testing_platform(msbuild) else ["--"]
        return [*words, *separator, *own]
    # With a file name of ours, each project's results would overwrite the last one's.
    words += ["--logger", "trx", *(coverage.arguments(target) if with_coverage else ())]
    return [*words, *_filter_arguments(msbuild), *own]


def _target_arguments(msbuild: MSBuild, path: str) -> list[str]:
    if not _uses_testing_platform(msbuild):
        return [path]
    return ["--project" if path.endswith("proj") else "--solution", path]


def _uses_testing_platform(msbuild: MSBuild) -> bool:
    """Return whether the nearest global.json has `dotnet test` use Microsoft.Testing.Platform."""
    tree, cwd = msbuild.job.settings.tree, msbuild.job.check.cwd
    above = [path for path in tree.named("global.json") if is_within(cwd, folder_of(path))]
    text = tree.read_source(max(above, key=len)) if above else ""
    return bool(re.search(r'"runner"\s*:\s*"Microsoft\.Testing\.Platform"', text, re.IGNORECASE))


def _is_bridged(msbuild: MSBuild, project: Project) -> bool:
    """Return whether `dotnet test` hands the project on to Microsoft.Testing.Platform."""
    if not _MAY_BE_BRIDGED.search(project.settings):
        return False
    job = msbuild.job
    path = str(job.settings.root / project.file)
    question = [msbuild.dotnet, "msbuild", path, f"-getProperty:{_BRIDGE}"]
    answer = job.ask(question, env=sdk.environment(job))
    # Safe: SDKs before 8 can't be asked. A wrong guess leaves no results, which is an error.
    value = project.value(_BRIDGE) if answer.exit else answer.text.strip().rpartition("\n")[2]
    return value.lower() == "true"


def _filter_arguments(msbuild: MSBuild) -> list[str]:
    """Return a filter for the classes in the files asked for, unless the project has its own."""
    job = msbuild.job
    names = [types_in(job.settings.tree.read_source(path)) for path in job.settings.only_tests]
    has_own = "--filter" in job.check.options.get("test_args", "") or any(
        project.value("VSTestTestCaseFilter") for project in msbuild.selected
    )
    wanted = "|".join(sorted({f"FullyQualifiedName~{name}" for some in names for name in some}))
    fits = names and all(names) and not has_own and len(wanted) < _MAX_FILTER_LENGTH
    return ["--filter", wanted] if fits else []


def _with_reproduce_command(msbuild: MSBuild, project: Project | None, test: TestCase) -> TestCase:
    if not (project and test.failed) or _uses_testing_platform(msbuild):
        return test
    name = re.split(r"[(<]", test.suite)[0] + (f".{test.name}" if test.name.isidentifier() else "")
    words = ["test", msbuild.relative_path(project.file), "--filter", f"FullyQualifiedName~{name}"]
    if project.value("CollectCoverage").lower() == "true":
        # One test can't reach coverlet's threshold.
        words.append("-p:CollectCoverage=false")
    return replace(test, reproduce=msbuild.command(*words, *extra_arguments(msbuild.job.check)))


def _check_against_sources(
    msbuild: MSBuild, project: Project, tests: Sequence[TestCase]
) -> Evidence:
    job, title = msbuild.job, f"the project {project.file}"
    files = msbuild.build.files(project, job.settings.tree, *SUFFIXES)
    sources = [path for path in files if contains_tests(job.settings.tree, path)]
    if errors := proof.no_tests_ran(title, sources, tests, _HINT):
        return Evidence(errors=tuple(errors))
    if sources or any(test.outcome != "skipped" for test in tests):
        return proof.files_without_results(job, sources, tests)
    return Evidence(errors=tuple(_with_no_known_tests(msbuild, project, title, files)))


def _with_no_test_project(job: Job) -> Iterator[Fault]:
    """Yield an error, unless the tests moved to a project in another build."""
    change = job.settings.change
    gone = [
        path for path in projects.tested_at_base(change, job.check.cwd) if path not in change.tree
    ]
    if gone:
        yield proof.all_deleted("the build", sorted(gone), min(gone))
    elif job.check.declared_at:
        yield Fault(f"no test ran: `{job.check.cwd}` has no test project", rule="no-tests-ran")


def _with_no_known_tests(
    msbuild: MSBuild, project: Project, title: str, files: Sequence[str]
) -> Iterator[Fault]:
    """Yield an error for a test project with no tests that we can see, unless it is a helper."""
    tree = msbuild.job.settings.tree
    deleted = proof.deleted_tests(msbuild.job.settings.change, contains_tests)
    is_library = any(project.key in other.references for other in msbuild.build.modules)
    if own := [path for path in deleted if project in msbuild.build.owners(path)]:
        yield proof.all_deleted(title, own, project.file)
    elif not is_library and any(types_in(tree.read_source(path)) for path in files):
        yield Fault(f"no test ran in {title}: {_HINT}", Location(project.file), rule="no-tests-ran")
