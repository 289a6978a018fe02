"""The `go` runner. A repository with no `go.mod` loads none of the lazy modules."""

from __future__ import annotations

import os
import shutil
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from pathlib import Path

from validate_core.api import (
    COVERAGE_MEASURES,
    LINT_MEASURES,
    TEST_MEASURES,
    Check,
    Evidence,
    InputError,
    Job,
    MissingTool,
    PlanContext,
    Runner,
    Tree,
    check_id_for,
    folder_of,
    join_path,
    lazy_imports,
)
from validate_runners.common import building
from validate_runners.common.commands import declares_tests

with lazy_imports():
    from validate_runners.common import exit_code
    from validate_runners.common.own_checks import suite_flags
    from validate_runners.go import arguments, build, modules, suite, toolchain, vet


class GoRunner(Runner):
    name = "go"
    # The plugin validate-go registers this name too, and `tags` and `flags` are its options.
    is_fallback = True
    suffixes = (".go",)
    options = ("args", "tags", "flags")
    learnings = Path(__file__).with_name("learnings")

    def detect(self, context: PlanContext) -> Iterator[Check]:
        if context.tree.named("go.mod"):
            for folder, sources in modules.sources_by_module(context.tree).items():
                for check in _checks_of(folder, sources, context):
                    yield self.complete(check, context)

    def complete(self, check: Check, context: PlanContext) -> Check:
        if check.command:
            return replace(check, tool="go-vet" if check.check_class == "lint" else "go-test")
        arguments.Arguments.of(check.options)
        if check.check_class == "lint":
            return replace(check, tool="go-vet", provides=LINT_MEASURES)
        if check.check_class == "build":
            return replace(check, tool="go-build", provides=(building.MEASURE,))
        if check.check_class == "coverage":
            return replace(check, tool="go-test", provides=COVERAGE_MEASURES)
        if check.check_class not in ("tests", "gate"):
            raise InputError("the runner `go` has the classes tests, coverage, build and lint")
        provides = TEST_MEASURES + COVERAGE_MEASURES
        return replace(check, tool="go-test", check_class="tests", provides=provides)

    def run(self, job: Job) -> Evidence:
        if job.check.command:
            return job.run_declared()
        if job.check.check_class == "build":
            return build.run(job)
        if job.check.check_class == "lint":
            return exit_code.as_its_command_ends(job, vet.run(job))
        return suite.run(job)

    def cache_key(self, job: Job) -> str | None:
        return toolchain.cache_key(job)

    def test_files(self, check: Check, tree: Tree) -> Iterable[str]:
        """A package is tested whole, so its first test file stands for it."""
        sources = [] if check.command else modules.sources_by_module(tree).get(check.cwd, [])
        tests = (path for path in reversed(sources) if path.endswith("_test.go"))
        return sorted({folder_of(path): path for path in tests}.values())

    def missing_tools(self, job: Job) -> Iterator[MissingTool]:
        if not job.which(*job.check.tool_bins or ("go",)):
            yield MissingTool("go", toolchain.INSTALL)

    def isolate(
        self, origin: Path, copy: Path, tree: Tree, env: Mapping[str, str]
    ) -> Mapping[str, str]:
        """Keep `go install` from replacing the user's programs, and go from the user's go.work."""
        if not tree.named("go.mod"):
            return {}
        programs = str(copy.with_name(".go-bin"))
        variables = {"GOBIN": programs, "PATH": programs + os.pathsep + env.get("PATH", os.defpath)}
        if (workspace := Path(env.get("GOWORK", ""))).is_relative_to(origin):
            variables["GOWORK"] = str(copy / workspace.relative_to(origin))
        return variables


def _own_flags() -> str:
    """Return a pattern for the flags that decide what is tested. `-race` needs a C compiler."""
    race = "|-race" if shutil.which("cc") and os.environ.get("CGO_ENABLED") != "0" else ""
    return rf"-(tags|timeout|skip)=.+|-short|\./(\S+/)?\.\.\.{race}"


def _breadth(flags: str) -> int:
    return ("./..." in flags.split()) * 2 + ("-short" not in flags)


def _checks_of(folder: str, sources: list[str], context: PlanContext) -> Iterator[Check]:
    tree = context.tree
    if not any(modules.needs_no_tag(tree, path) for path in sources):
        return
    tests = Check(
        check_id_for("go-test", folder),
        check_class="tests",
        cwd=folder,
        reason=f"{join_path(folder, 'go.mod')} is a Go module",
        folders=modules.dependency_folders(tree, folder),
    )
    if any(modules.has_plain_test(tree, path) for path in sources):
        if not declares_tests(context.config, folder, "go"):
            yield suite_flags.with_own_flags(tests, tree, "go test", _own_flags(), _breadth)
    elif not context.wanted.isdisjoint(COVERAGE_MEASURES):
        # Its lines count as uncovered, rather than not at all.
        yield replace(tests, check_class="coverage")
    yield replace(tests, check_id=check_id_for("go-vet", folder), check_class="lint")
    if building.is_wanted(context, folder):
        built = replace(tests, check_id=check_id_for("go-build", folder), check_class="build")
        built = suite_flags.with_own_flags(built, tree, "go test", "-tags=.+", _breadth)
        yield replace(built, reason=building.REASON, origin=None)
