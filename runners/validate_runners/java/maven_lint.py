"""Checkstyle, PMD and SpotBugs under Maven, with the project's own settings."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

from validate_core.api import Evidence, Fault, Job, Location, programs
from validate_runners.java import maven_log, results
from validate_runners.java.maven import Maven
from validate_runners.java.poms import PLUGINS, Pom
from validate_runners.java.sources import is_product

#: Each plugin's group, and its version for a project that doesn't set it up.
_COORDINATES = {
    "checkstyle": ("org.apache.maven.plugins", "3.6.0"),
    "pmd": ("org.apache.maven.plugins", "3.28.0"),
    "spotbugs": ("com.github.spotbugs", "4.9.8.1"),
}
_REPORTS = {
    "checkstyle": "**/checkstyle*.xml",
    "pmd": "**/pmd.xml",
    "spotbugs": "**/spotbugsXml.xml",
}
#: What Checkstyle's plugin copies beside its report.
_SETTINGS = ("checkstyle-checker.xml", "checkstyle-suppressions.xml", "checkstyle-rules.xml")


def run(job: Job) -> Evidence:
    linter = job.check.options["linter"]
    maven = Maven(job, [_REPORTS[linter]])
    is_configured = any(linter in pom.linters for pom in maven.build.modules)
    by_goal: dict[str, list[Pom]] = defaultdict(list)
    for pom in maven.selected:
        is_linted = linter in pom.linters or not is_configured
        if is_linted and maven.build.files(pom, job.settings.tree, ".java"):
            for goal in _goals(pom, linter):
                by_goal[goal].append(pom)
    found = Evidence(diagnostics=())
    for goal, modules in by_goal.items():
        found += _lint(Maven(job, [_REPORTS[linter]]), linter, goal, modules)
    linted = {pom for modules in by_goal.values() for pom in modules}
    return results.in_repository(job, found) + Evidence(
        examined=programs.plural(len(linted), "module")
    )


def _goals(pom: Pom, linter: str) -> list[str]:
    """Return the linter's goals. Settings are often in an execution, which a goal gets by id."""
    (group, version), plugin = _COORDINATES[linter], PLUGINS[linter]
    if linter not in pom.linters:
        return [f"{group}:{plugin}:{version}:check"]
    goal = f"{group}:{plugin}:check"
    return [f"{goal}@{name}" for name in pom.executions(plugin, "check")] or [goal]


def _lint(maven: Maven, linter: str, goal: str, modules: Sequence[Pom]) -> Evidence:
    job = maven.job
    # A POM may insist that findings fail the build; the modules after them must still be examined.
    flags = [
        "--fail-never",
        f"-D{linter}.failOnViolation=false",
        *maven.skipping_linters(but=linter),
    ]
    outcome = maven.run(["test-compile", goal], flags, modules)
    found = Evidence(exit=outcome.exit) + maven_log.build_failures(job, maven.build, outcome)
    has_no_problems = not (found.faults or found.errors)
    built = maven_log.built_modules(outcome)
    for pom in modules:
        reports = [path for path in maven.written(pom, _REPORTS[linter]) if _is_report(job, path)]
        found += results.read(job, pom.folder, reports)
        has_product = any(map(is_product, maven.build.files(pom, job.settings.tree, ".java")))
        was_built = pom.name in built or not pom.optional
        if has_no_problems and has_product and was_built and not reports:
            message = f"{linter} wrote no XML report for {pom.title}; is it skipped there?"
            found += Evidence(errors=(Fault(message, Location(pom.file)),))
    return found


def _is_report(job: Job, path: Path) -> bool:
    """Return whether `path` is a report, and not settings or a resource of a similar name."""
    parts = path.parts[len(job.settings.root.parts) :]
    if path.name in _SETTINGS or any("classes" in part for part in parts):
        return False
    return b"<module " not in path.read_bytes()
