"""The `java` runner. A repository with no build file loads none of the lazy modules."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path

from validate_core.api import (
    Check,
    Evidence,
    Job,
    MissingTool,
    PlanContext,
    Runner,
    Tree,
    lazy_imports,
)
from validate_runners.common import formatting
from validate_runners.common.builds import outputs
from validate_runners.java.filenames import GRADLE_FILES, SUFFIXES

with lazy_imports():
    from validate_runners.common import exit_code
    from validate_runners.common.builds import proof
    from validate_runners.java import (
        declared,
        gradle_lint,
        gradle_tests,
        maven_lint,
        maven_tests,
        planning,
        sources,
        spotless,
        toolchain,
    )


class JavaRunner(Runner):
    name = "java"
    suffixes = SUFFIXES
    options = ("args", "tool", "linter")
    learnings = Path(__file__).with_name("learnings")

    def detect(self, context: PlanContext) -> Iterable[Check]:
        if not context.tree.named("pom.xml", *GRADLE_FILES):
            return ()
        return planning.detect(context)

    def complete(self, check: Check, context: PlanContext) -> Check:
        return planning.complete(check, context)

    def run(self, job: Job) -> Evidence:
        if job.check.command:
            return declared.run(job)
        if gap := formatting.gap(job):
            return gap
        if job.check.tool == "spotless" or "goals" in job.check.options:
            return spotless.run(job)
        is_gradle = job.check.options["tool"] == "gradle"
        if job.check.check_class == "lint":
            linted = gradle_lint.run(job) if is_gradle else maven_lint.run(job)
            is_strict = job.check.tool != "checkstyle"
            return exit_code.as_its_command_ends(job, linted, fails_on_warnings=is_strict)
        found = gradle_tests.run(job) if is_gradle else maven_tests.run(job)
        tree = job.settings.tree
        paths = tree.under(job.check.cwd, *SUFFIXES)
        if found.tests or any(sources.contains_tests(tree, path) for path in paths):
            return found
        return proof.with_tests_required(job, found)

    def cache_key(self, job: Job) -> str | None:
        return toolchain.cache_key(job)

    def missing_tools(self, job: Job) -> Iterable[MissingTool]:
        return toolchain.missing_tools(job)

    def isolate(
        self, origin: Path, copy: Path, tree: Tree, env: Mapping[str, str]
    ) -> Mapping[str, str]:
        """Keep `mvn install` from putting the copy's artifacts in the user's local repository."""
        if not tree.named("pom.xml"):
            return {}
        return {"MAVEN_OPTS": f"{env.get('MAVEN_OPTS', '')} -Dmaven.install.skip=true".strip()}

    def byproducts(self, root: Path) -> Iterator[str]:
        gradle_folders: tuple[str, ...] = ()
        listings = outputs.listings(root)
        for folder, names in listings:
            if "pom.xml" in names:
                yield from outputs.anchored(folder, ["target"])
            if not names.isdisjoint(GRADLE_FILES):
                gradle_folders += (folder,)
                yield from outputs.anchored(folder, ["build", ".gradle", ".kotlin"])
            elif "src" in names and folder.startswith(gradle_folders):
                yield from outputs.anchored(folder, ["build"])
        if any("pom.xml" in names for _, names in listings):
            yield from ("dependency-reduced-pom.xml", ".flattened-pom.xml", "maven-wrapper.jar")
