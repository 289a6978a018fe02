"""Building and testing with Gradle, and checking that each project's tests ran."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

from validate_core.api import (
    Evidence,
    Fault,
    Job,
    Location,
    TestCase,
    is_within,
    join_path,
    programs,
)
from validate_runners.common import building
from validate_runners.common.builds import proof
from validate_runners.common.builds.options import wants_coverage
from validate_runners.java import gradle_scripts, results
from validate_runners.java.filenames import SUFFIXES
from validate_runners.java.gradle import Gradle, Task
from validate_runners.java.sources import (
    class_name,
    contains_tests,
    inheriting_classes,
    is_product,
)

_HINT = "look for a disabled or filtered task, or a missing `useJUnitPlatform()`"
_EMPTY_TASK_HINT = "its task found no classes; set its `testClassesDirs` and `classpath`"


def run(job: Job) -> Evidence:
    gradle = Gradle(job)
    if not gradle.selected:
        return Evidence()
    if job.check.check_class == "build" and (job.check.declared_at or "tests" in job.check.options):
        return building.counted(job, gradle.run(["assemble"]))
    with_coverage = wants_coverage(job)
    found = gradle.run(
        ["validateCheck", *(["validateCoverage"] if with_coverage else [])],
        coverage=with_coverage,
        assemble=building.MEASURE in job.check.provides,
        plugins=["jacoco"] if with_coverage else [],
        skipped_linters=sorted({name for m in gradle.build.modules for name in m.linters}),
        skipped_classes=_skipped_classes(gradle),
    )
    # Failed tests end it with exit 1 too, and are no fault of the build.
    found = replace(building.counted(job, replace(found, exit=0)), exit=found.exit)
    has_no_problems = not (found.faults or found.errors)
    is_complete = has_no_problems and not (found.exit or job.settings.only_tests)
    selected = {module.folder for module in gradle.selected}
    folders = [folder for folder in gradle.folders if gradle.is_whole or folder in selected]
    for folder in folders:
        tasks = [task for task in gradle.tasks if (task.kind, task.folder) == ("tests", folder)]
        by_task = {task: _tests(gradle, task) for task in tasks}
        found = sum(by_task.values(), found)
        if is_complete and not any(part.errors for part in by_task.values()):
            found += _check_against_sources(gradle, folder, by_task)
    if is_complete:
        found += Evidence(errors=tuple(_removed_from_build(gradle)))
    if with_coverage and has_no_problems and not (found.exit or found.errors):
        found += _coverage(gradle)
    return found + Evidence(examined=programs.plural(len(folders), "project") if folders else "")


def _skipped_classes(gradle: Gradle) -> list[str]:
    """Return patterns for the classes not asked for. Exclusions keep the project's own filters."""
    tree, wanted = gradle.job.settings.tree, gradle.job.settings.only_tests
    if not wanted or not all(contains_tests(tree, path) for path in wanted):
        return []
    paths = (path for module in gradle.selected for path in tree.under(module.folder, *SUFFIXES))
    others = {class_name(path) for path in paths if contains_tests(tree, path)}
    others -= {class_name(path) for path in wanted}
    return [f"**/{name}{ending}" for name in sorted(others) for ending in (".class", "$*.class")]


def _tests(gradle: Gradle, task: Task) -> Evidence:
    used = gradle.build.dependency_folders(task.folder)
    found = results.read_tests(gradle.job, task.folder, task.reports, used)
    name = task.path.rpartition(":")[2]
    # One test can't reach the coverage that the build asks of all.
    no_floors = [word for floor in task.floors for word in ("-x", floor)]

    def with_id_and_command(test: TestCase) -> TestCase:
        # Another task may run the same class again, on another JDK or with other settings.
        test = test if name == "test" else replace(test, id=f"{test.id}[{name}]")
        pattern = test.suite + (f".{test.name}" if test.name.isidentifier() else "")
        if not ((test.failed or test.flaky) and results.can_run_alone(gradle.job, test)):
            return test
        return replace(test, reproduce=gradle.command([task.path, "--tests", pattern, *no_floors]))

    tests = tuple(map(with_id_and_command, found.tests or ()))
    if task.interrupted_in is not None:
        running = (t.place for t in reversed(tests) if t.suite == task.interrupted_in)
        where = f" in {task.interrupted_in}" if task.interrupted_in else ""
        message = f"the tests of {task.path} did not run to their end: their JVM exited{where}"
        found += Evidence(errors=(Fault(message, next(running, None)),))
    return replace(found, tests=tests or None)


def _check_against_sources(gradle: Gradle, folder: str, by_task: dict[Task, Evidence]) -> Evidence:
    """Require results from `src/test`, and from each other source set that `check` runs."""
    job, title = gradle.job, _title(folder)
    files = gradle.sources(folder)
    sources = [path for path in files if contains_tests(job.settings.tree, path)]
    all_tests = [test for found in by_task.values() for test in found.tests or ()]
    is_jvm = bool(by_task) or not any(path.endswith(".kt") for path in sources)
    unit_sources = [path for path in sources if is_within(path, join_path(folder, "src/test"))]
    unit_tests = [test for test in all_tests if not test.place or test.place.path in unit_sources]
    errors = proof.no_tests_ran(title, unit_sources if is_jvm else [], unit_tests, _HINT)
    with_results = {test.place.path for test in all_tests if test.place}
    left = [path for path in sources if path not in unit_sources and path not in with_results]
    for task, found in by_task.items():
        if task.enabled and not task.path.endswith(":test"):
            task_title = f"the task {task.path}"
            errors += proof.no_tests_ran(task_title, left, found.tests or (), _EMPTY_TASK_HINT)
    if not (sources or all_tests) and any(map(is_product, files)):
        deleted = proof.deleted_tests(job.settings.change, contains_tests)
        if own := [path for path in deleted if is_within(path, join_path(folder, "src"))]:
            errors.append(proof.all_deleted(title, own, gradle.script(folder).path))
    if errors:
        return Evidence(errors=tuple(errors))
    return proof.files_without_results(
        job, sources, all_tests, inheriting_classes(job.settings.tree, files, all_tests)
    )


def _removed_from_build(gradle: Gradle) -> Iterator[Fault]:
    """Yield a fault for each project that the change took out of the build with its tests."""
    settings = gradle.job.settings
    settings_changed = any("settings" in path for path in settings.change.paths)
    if settings.is_copy or not settings.change.base or not settings_changed:
        return
    built = {*gradle.folders, *(build.folder for build in gradle_scripts.builds(settings.tree))}
    for module in gradle_scripts.build_at(settings.change.base_tree, gradle.build.folder).modules:
        sources = () if module.folder in built else gradle.sources(module.folder)
        if first := next((path for path in sources if contains_tests(settings.tree, path)), None):
            message = f"no test ran in {module.title}: the change took it out of the settings"
            yield Fault(message, Location(first), rule="no-tests-ran")


def _coverage(gradle: Gradle) -> Evidence:
    found = Evidence()
    for task in (task for task in gradle.tasks if task.kind == "coverage"):
        if task.reports:
            found += results.read_coverage(gradle.job, task.folder, task.reports)
        elif any(map(is_product, gradle.sources(task.folder))):
            message = f"JaCoCo measured nothing in {_title(task.folder)}; is its agent disabled?"
            found += Evidence(errors=(Fault(message, gradle.script(task.folder)),))
    return found


def _title(folder: str) -> str:
    return "the root project" if folder == "." else f"the project {folder}"
