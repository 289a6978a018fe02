"""Which checks a Go module gets. The modules that run them are imported on first use."""

from __future__ import annotations

import os
import shlex
from collections.abc import Iterable, Mapping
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
    join_path,
    lazy_imports,
)
from validate_go import modules

with lazy_imports():
    from validate_go import gotest, tool, vet

INSTALL = "install Go 1.22 or later from https://go.dev/dl/"
_SETTINGS = (
    *("GOWORK", "GOVERSION", "GOROOT", "GOFLAGS", "GOOS", "GOARCH", "GOAMD64", "GOEXPERIMENT"),
    *("CGO_ENABLED", "CC", "CGO_CFLAGS", "CGO_LDFLAGS"),
)


class GoRunner(Runner):
    name = "go"
    suffixes = (".go",)
    options = ("tags", "flags")
    learnings = Path(__file__).parent / "learnings"

    def detect(self, context: PlanContext) -> Iterable[Check]:
        for folder, sources in modules.find(context.tree).items():
            if not any(modules.needs_no_tag(context.tree, path) for path in sources):
                continue
            reason = f"{join_path(folder, 'go.mod')} is a Go module"
            module = Check(
                "",
                cwd=folder,
                reason=reason,
                folders=modules.dependency_folders(context.tree, folder),
            )
            checks = [replace(module, check_id=check_id_for("go-vet", folder), check_class="lint")]
            test = replace(module, check_id=check_id_for("go-test", folder), check_class="tests")
            tests = (path for path in sources if path.endswith("_test.go"))
            if any(modules.needs_no_tag(context.tree, path) for path in tests):
                checks.insert(0, test)
            elif context.wanted.intersection(COVERAGE_MEASURES):
                # Its lines count as uncovered, rather than not at all.
                checks.insert(0, replace(test, check_class="coverage"))
            yield from (self.complete(check, context) for check in checks)

    def isolate(
        self, origin: Path, copy: Path, tree: Tree, env: Mapping[str, str]
    ) -> Mapping[str, str]:
        """`go install` would replace the user's programs with the copy's."""
        if not tree.named("go.mod"):
            return {}
        programs = str(copy.with_name(".go-bin"))
        return {"GOBIN": programs, "PATH": os.pathsep.join([programs, env.get("PATH", os.defpath)])}

    def complete(self, check: Check, context: PlanContext) -> Check:
        if check.command:
            return replace(check, tool="go-vet" if check.check_class == "lint" else "go-test")
        try:
            shlex.split(check.options.get("flags", ""))
        except ValueError as error:
            raise InputError(f"`flags` can't be split into words: {error}") from None
        if check.check_class == "lint":
            return replace(check, tool="go-vet", provides=LINT_MEASURES)
        if check.check_class == "coverage":
            return replace(check, tool="go-test", provides=COVERAGE_MEASURES)
        if check.check_class not in ("tests", "gate"):
            raise InputError("the runner `go` has the classes tests, coverage and lint")
        provides = TEST_MEASURES + COVERAGE_MEASURES
        return replace(check, tool="go-test", check_class="tests", provides=provides)

    def run(self, job: Job) -> Evidence:
        if job.check.command:
            return job.run_declared()
        go = tool.GoCommand(job, job.find_tool("go", hint=INSTALL))
        return vet.run(go) if job.check.check_class == "lint" else gotest.run(go)

    def cache_key(self, job: Job) -> str | None:
        """go.sum pins the dependencies, so only the toolchain and its settings are left."""
        go = job.which("go")
        if not go or job.check.command or job.check.tool_bins:
            return None
        settings = job.ask([go, "env", *_SETTINGS])
        work = settings.stdout.decode(errors="replace").partition("\n")[0]
        foreign_work = work not in ("", "off") and not Path(work).is_relative_to(
            job.settings.origin
        )
        if settings.exit or foreign_work or modules.uses_outside(job.settings.tree, job.check.cwd):
            return None
        return settings.text

    def test_files(self, check: Check, tree: Tree) -> Iterable[str]:
        """A package is tested whole, so its first test file stands for it."""
        sources = [] if check.command else modules.find(tree).get(check.cwd, [])
        tests = (path for path in reversed(sources) if path.endswith("_test.go"))
        return sorted({path.rpartition("/")[0]: path for path in tests}.values())

    def missing_tools(self, job: Job) -> Iterable[MissingTool]:
        if not job.which(*job.check.tool_bins or ("go",)):
            yield MissingTool("go", INSTALL)
