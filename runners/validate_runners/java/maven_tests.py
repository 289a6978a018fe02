"""Building and testing with Maven, and checking that each module's tests ran."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from validate_core.api import Evidence, Fault, Job, Location, TestCase, programs
from validate_runners.common import building
from validate_runners.common.builds import proof
from validate_runners.common.builds.options import wants_coverage
from validate_runners.java import maven_coverage, maven_log, poms, results
from validate_runners.java.filenames import SUFFIXES
from validate_runners.java.maven import Maven
from validate_runners.java.poms import Pom
from validate_runners.java.sources import (
    class_name,
    contains_tests,
    inheriting_classes,
    is_product,
)

_REPORTS = "**/TEST-*.xml"
#: Copied resources and the builds of the Invoker plugin hold reports of other tests.
_FOREIGN_REPORT_FOLDERS = frozenset(("classes", "test-classes", "target", "junitreports"))
_FAILSAFE = "maven-failsafe-plugin"
_INTEGRATION = re.compile(r"IT[A-Z]\w*|\w*IT|\w*ITCase")
_UNIT_HINT = "look for skipTests, maven.test.skip, or a Surefire too old for the test framework"
_INTEGRATION_HINT = "Failsafe is set up; look for skipITs or skipTests"


def run(job: Job) -> Evidence:
    maven = Maven(job, [_REPORTS, *maven_coverage.FILES])
    if not maven.selected:
        return Evidence()
    with_coverage = wants_coverage(job)
    # `clean`, because Maven keeps a deleted resource, and at times a deleted class.
    goals = ["clean", *(maven_coverage.agent_goal(maven) if with_coverage else ()), "verify"]
    # A failed test must not keep the modules after it from running. The reports tell of it.
    flags = ["--fail-at-end", "-Dmaven.test.failure.ignore=true", *maven.skipping_linters()]
    if job.check.check_class == "build" and (job.check.declared_at or "tests" in job.check.options):
        flags.append("-DskipTests")
    outcome = maven.run(goals, [*flags, *_exclusion_flags(maven)], maven.selected)
    found = Evidence(exit=outcome.exit) + maven_log.build_failures(job, maven.build, outcome)
    found = building.counted(job, found)
    has_no_problems = not (found.faults or found.errors)
    needs_results = has_no_problems and not outcome.exit and job.check.check_class != "build"
    built = maven_log.built_modules(outcome)
    modules = [pom for pom in maven.selected if not pom.optional or pom.name in built]
    tested = []
    for pom in modules:
        unit, integration = _tests(maven, pom)
        found += unit + integration
        if unit.tests or integration.tests:
            tested.append(pom)
        if needs_results:
            found += _check_against_sources(maven, pom, unit.tests or (), integration.tests or ())
    if needs_results:
        for pom in maven.selected:
            if pom not in modules:
                found += _not_built(maven, pom)
    found += Evidence(
        errors=tuple(_removed_from_build(maven)), examined=programs.plural(len(modules), "module")
    )
    if with_coverage and has_no_problems and not found.errors:
        found += maven_coverage.measure(maven, modules, tested)
    return found


def _exclusion_flags(maven: Maven) -> list[str]:
    """Return flags that skip the tests of modules which are only built as dependencies.

    Unlike `-Dtest`, a file of exclusions keeps the project's own choice of tests in force.
    """
    job, build = maven.job, maven.build
    wanted = set(job.settings.only_tests)
    if len(maven.selected) == len(build.modules) and not wanted:
        return []
    flags = ["-Djacoco.skip=true"] if wanted and not wants_coverage(job) else []
    settings = ("failIfNoTests", "excludesFile", "surefire.excludesFile", "failsafe.excludesFile")
    if not build.exact or any(pom.mentions(*settings) for pom in build.modules):
        return flags
    names = {class_name(path) for path in wanted}
    can_narrow = bool(wanted) and wanted <= set(_test_sources(maven, *maven.selected))
    lists: dict[str, list[str]] = {"": []}
    for pom in build.modules:
        patterns = []
        if pom not in maven.selected:
            patterns = ["**/*"]
        elif can_narrow:
            others = {class_name(path) for path in _test_sources(maven, pom)} - names
            patterns = [f"**/{name}.java" for name in sorted(others)]
        lists[pom.name] = [] if pom.name in lists else patterns
    for name, patterns in lists.items():
        (job.out / f"skip-{name}.txt").write_text("".join(f"{each}\n" for each in patterns))
    file = job.out / "skip-${project.artifactId}.txt"
    return [*flags, f"-Dsurefire.excludesFile={file}", f"-Dfailsafe.excludesFile={file}"]


def _tests(maven: Maven, pom: Pom) -> tuple[Evidence, Evidence]:
    """Return the results of Surefire, and those of Failsafe."""
    output = maven.job.settings.root / pom.output
    reports = [
        path
        for path in maven.written(pom, _REPORTS)
        if _FOREIGN_REPORT_FOLDERS.isdisjoint(path.relative_to(output).parts)
    ]
    parts = []
    for is_failsafe in (False, True):
        own = [path for path in reports if ("failsafe" in path.parent.name) == is_failsafe]
        found = results.read_tests(
            maven.job, pom.folder, own, maven.build.dependency_folders(pom.folder)
        )
        tests = (
            _with_reproduce_command(maven, pom, test, is_failsafe) for test in found.tests or ()
        )
        parts.append(replace(found, tests=tuple(tests) or None))
    return parts[0], parts[1]


def _with_reproduce_command(maven: Maven, pom: Pom, test: TestCase, is_failsafe: bool) -> TestCase:
    if not ((test.failed or test.flaky) and results.can_run_alone(maven.job, test)):
        return test
    name = test.suite + (f"#{test.name}" if test.name.isidentifier() else "")
    goals = ["verify", f"-Dit.test={name}"] if is_failsafe else ["test", f"-Dtest={name}"]
    if len(maven.build.modules) > 1:
        prefixes = ["it.", "failsafe."] if is_failsafe else ["surefire."]
        goals += [f"-D{prefix}failIfNoSpecifiedTests=false" for prefix in prefixes]
    # One test can't reach the coverage that the build asks of all, and old lint is not its fault.
    if maven_coverage.may_be_configured(maven):
        goals.append("-Djacoco.skip=true")
    return replace(test, reproduce=maven.command([*goals, *maven.skipping_linters()], [pom]))


def _check_against_sources(
    maven: Maven, pom: Pom, unit: Sequence[TestCase], integration: Sequence[TestCase]
) -> Evidence:
    job, all_tests = maven.job, (*unit, *integration)
    if job.settings.only_tests:
        return Evidence()
    sources = _test_sources(maven, pom)
    integration_sources = [path for path in sources if _INTEGRATION.fullmatch(class_name(path))]
    # Failsafe may be told to run classes of any name.
    run_by_failsafe = {test.place.path for test in integration if test.place}
    unit_sources = [
        path for path in sources if path not in integration_sources and path not in run_by_failsafe
    ]
    errors = proof.no_tests_ran(pom.title, unit_sources, unit, _UNIT_HINT)
    run_by_surefire = {test.place.path for test in unit if test.place}
    if pom.plugins(_FAILSAFE) and run_by_surefire.isdisjoint(integration_sources):
        errors += proof.no_tests_ran(pom.title, integration_sources, integration, _INTEGRATION_HINT)
    tree = job.settings.tree
    if not (sources or all_tests) and any(map(is_product, maven.build.files(pom, tree))):
        deleted = proof.deleted_tests(job.settings.change, contains_tests)
        if own := [path for path in deleted if pom in maven.build.owners(path)]:
            errors.append(proof.all_deleted(pom.title, own, pom.file))
    if errors:
        return Evidence(errors=tuple(errors))
    subclasses = inheriting_classes(tree, _test_folder_files(maven, pom), all_tests)
    return proof.files_without_results(job, sources, all_tests, subclasses)


def _not_built(maven: Maven, pom: Pom) -> Evidence:
    """Report a module whose profile is off. Neither its code nor its tests were checked."""
    job, sources = maven.job, _test_sources(maven, pom)
    files = maven.build.files(pom, job.settings.tree, *SUFFIXES)
    changed = [path for path in files if path in job.settings.change.paths]
    # Safe: a team that declares its Maven checks has chosen their profiles.
    has_other = any(
        check.runner == "java" or "mvn" in (check.command or "")
        for check in job.settings.config.checks
    )
    if not (sources and changed) or job.settings.is_copy or has_other:
        return proof.files_without_results(job, sources, ())
    message = (
        f"{pom.title} changed, but its tests did not run: only a profile that is off builds it\n"
        "Declare the check in validate.yaml, with that profile in its `args`."
    )
    return Evidence(faults=(Fault(message, Location(changed[0]), "module-not-built", "unchecked"),))


def _test_sources(maven: Maven, *modules: Pom) -> list[str]:
    return [
        path
        for path in _test_folder_files(maven, *modules)
        if contains_tests(maven.job.settings.tree, path)
    ]


def _test_folder_files(maven: Maven, *modules: Pom) -> list[str]:
    """Return the sources in the modules' test folders, not those of a project nested there."""
    found = []
    for pom in modules:
        configured = pom.setting("build/testSourceDirectory").removeprefix("./")
        for path in maven.build.files(pom, maven.job.settings.tree, *SUFFIXES):
            if path.removeprefix(f"{pom.folder}/").startswith(("src/test/", f"{configured}/")):
                found.append(path)
    return found


def _removed_from_build(maven: Maven) -> Iterator[Fault]:
    """Yield a fault for each module that the change took out of the build with its tests."""
    settings = maven.job.settings
    xml_changed = any(path.endswith(".xml") for path in settings.change.paths)
    if settings.is_copy or not settings.change.base or not xml_changed:
        return
    built = {
        pom.file for build in (maven.build, *poms.builds(settings.tree)) for pom in build.modules
    }
    for pom in poms.build_at(settings.change.base_tree, maven.build.folder).modules:
        if pom.file in built or pom.file not in settings.tree:
            continue
        if any(contains_tests(settings.tree, path) for path in settings.tree.under(pom.folder)):
            message = f"no test ran in {pom.title}: the change took it out of `<modules>`"
            yield Fault(message, Location(pom.file), rule="no-tests-ran")
