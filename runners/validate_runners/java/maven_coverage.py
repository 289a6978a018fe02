"""JaCoCo under Maven: the project's own set-up where it has one, else from the command line."""

from __future__ import annotations

from collections.abc import Sequence

from validate_core.api import Evidence, Fault, Location
from validate_runners.java import maven_log, results
from validate_runners.java.maven import Maven
from validate_runners.java.poms import Pom
from validate_runners.java.sources import is_product

_DATA, _REPORTS = FILES = ("**/*.exec", "**/jacoco*.xml")
_PLUGIN = "jacoco-maven-plugin"
_VERSION = "0.8.14"


def agent_goal(maven: Maven) -> list[str]:
    has_agent = all(
        pom.plugins(_PLUGIN) and pom.executions(_PLUGIN, "prepare-agent")
        for pom in maven.selected
        if _has_product(maven, pom)
    )
    return [] if has_agent else [_goal(maven, "prepare-agent")]


def may_be_configured(maven: Maven) -> bool:
    """Return whether a POM names JaCoCo, or has a parent that we can't read."""
    read = maven.job.settings.tree.read_source
    return any(pom.has_outside_parent or _PLUGIN in read(pom.file) for pom in maven.build.modules)


def measure(maven: Maven, modules: Sequence[Pom], tested: Sequence[Pom]) -> Evidence:
    """Report on the joined data of all modules, so that a module with no tests counts too."""
    job = maven.job
    data = {pom: maven.written(pom, _DATA) for pom in tested}
    shared = []
    for pom in maven.build.modules:
        if not maven.build.is_leaf(pom) and pom not in data:
            shared += maven.written(pom, _DATA)
    if not shared and (without_data := [pom for pom in tested if not data[pom]]):
        return Evidence(errors=tuple(map(_no_agent, without_data)))
    joined = job.out / "jacoco.exec"
    with joined.open("wb") as file:
        for path in (*shared, *(path for paths in data.values() for path in paths)):
            file.write(path.read_bytes())
    command, reproduce = job.command, job.reproduce
    outcome = maven.run([_goal(maven, "report")], [f"-Djacoco.dataFile={joined}"], maven.selected)
    job.command, job.reproduce = command, reproduce
    found = Evidence(exit=outcome.exit) + maven_log.build_failures(job, maven.build, outcome)
    for pom in modules:
        reports = [p for p in maven.written(pom, _REPORTS) if "classes" not in p.parent.name]
        if reports:
            found += results.read_coverage(job, pom.folder, reports)
        elif _has_product(maven, pom) and pom.interpolate("${jacoco.skip}") != "true":
            message = f"JaCoCo wrote no XML report for {pom.title}, so its coverage is unknown"
            found += Evidence(errors=(Fault(message, Location(pom.file)),))
    return found


def _goal(maven: Maven, goal: str) -> str:
    """Return the full name of a JaCoCo goal."""
    # With no version Maven takes the POM's, and two versions of the agent can't run together.
    if may_be_configured(maven):
        return f"org.jacoco:{_PLUGIN}:{goal}"
    return f"org.jacoco:{_PLUGIN}:{_VERSION}:{goal}"


def _has_product(maven: Maven, pom: Pom) -> bool:
    return any(map(is_product, maven.build.files(pom, maven.job.settings.tree)))


def _no_agent(pom: Pom) -> Fault:
    message = (
        f"the tests of {pom.title} ran without JaCoCo's agent, so its coverage is unknown. "
        "An `<argLine>` of Surefire's must begin with `@{argLine}`"
    )
    return Fault(message, Location(pom.file), rule="coverage-not-measured")
