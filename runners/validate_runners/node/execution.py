"""Running a package's test script step by step, with our reporter in each test step."""

from __future__ import annotations

import json
import os
from collections.abc import Sequence
from dataclasses import astuple, dataclass, replace
from pathlib import Path

from validate_core.api import (
    CheckError,
    Evidence,
    Fault,
    Job,
    Location,
    ProcessResult,
    installed_tools,
)
from validate_runners.common import exit_code
from validate_runners.common.npm import installed
from validate_runners.common.npm.packages import SUFFIXES, Package
from validate_runners.common.own_checks import outward, tool_uses
from validate_runners.node import (
    coverage,
    coverage_scope,
    focus,
    journal,
    launch,
    omissions,
    sources,
    stacks,
    suites,
    tap,
)
from validate_runners.node.frameworks import OBSERVERS, TAP, FrameworkCommand
from validate_runners.node.scripts import ScriptStep

# With CI set, no framework watches or writes a snapshot that is missing.
_ENV = {"CI": "true", "UPDATE_SNAPSHOT": None, "NODE_TEST_CONTEXT": None}
_MOST_NAMED_FILES = 200


@dataclass(frozen=True)
class FileSelection:
    """The test files to run, by their paths from the root. With nothing set, the whole suite."""

    only: Sequence[str] = ()
    skip: Sequence[str] = ()
    #: The tests that import one of these, where the framework can tell.
    related: Sequence[str] = ()


def run(job: Job, package: Package) -> Evidence:
    tree = job.settings.tree
    if job.check.tool == suites.SETUP:
        return ScriptRun(job, package, suites.setup_steps(tree, package)).run()
    if job.check.tool == suites.CLOSING:
        return ScriptRun(job, package, suites.closing_steps(tree, package)).run()
    steps = _without_own_checks(job, suites.declared_steps(tree, package, job.check))
    tests = [step for step in steps if step.kind == "test"]
    if job.check.command and (job.check.reports or not tests):
        return job.run_declared(env=launch.environment(job, package))
    if not tests and omissions.is_own_command(job, package, steps):
        evidence = ScriptRun(job, package, steps).run() + Evidence(examined=exit_code.EXAMINED)
        return evidence if _is_replay(job) else evidence + omissions.not_named(job, package, steps)
    if not tests:
        return omissions.unknown_runner(job, package)
    for step in tests:
        installed.require(job, package, step.program)
    suite = ScriptRun(job, package, steps)
    evidence = suite.run()
    if suite.is_whole and not (evidence.errors or evidence.faults or _is_replay(job)):
        evidence += omissions.not_run(job, package, steps, suite.files, evidence.tests or ())
    return omissions.without_other_packages(job, package, evidence)


def _without_own_checks(job: Job, steps: Sequence[ScriptStep]) -> list[ScriptStep]:
    """Drop the linters that are checks of their own, where only their new findings block."""
    config = job.settings.config
    if job.check.declared_at or any(check.runner == "lint" for check in config.checks):
        return list(steps)
    tools = (tool for tool in installed_tools().values() if tool.runner == "lint" and tool.package)
    own = {step.text for tool in tools for step in tool_uses.steps_of(job.settings.tree, tool)}
    return [step for step in steps if step.text not in own]


def _is_replay(job: Job) -> bool:
    """Return whether a copy runs only some tests, or holds other files than the change."""
    settings = job.settings
    return settings.is_copy and (
        bool(settings.only_tests) or settings.tree.entries != settings.change.tree.entries
    )


class ScriptRun:
    """One run of a script's steps."""

    def __init__(self, job: Job, package: Package, steps: Sequence[ScriptStep]) -> None:
        self._job = job
        self._package = package
        self._steps = steps
        self._selection = FileSelection(job.settings.only_tests, sorted(job.settings.other_shards))
        self._runs = 0
        #: The test files that were run.
        self.files: set[str] = set()
        self.is_whole = not (self._selection.only or self._selection.skip)

    def run(self) -> Evidence:
        job, found = self._job, Evidence()
        # A replay asks only about tests, so it skips the linters.
        kinds = {"test", "other"} if _is_replay(job) else {"test", "other", "lint"}
        for step in self._steps:
            if step.kind not in kinds:
                continue
            if step.kind != "test":
                part = self._run_other(step)
                found += part
                if part.faults and step.kind == "other":
                    break
            elif job.settings.fail_fast and (early := self._run_likely_failures(step)):
                self.is_whole = False
                found += early
                break
            else:
                found += self._run_tests(step, self._selection, measure=coverage.is_wanted(job))
                if found.errors or found.exit:
                    kinds = {"test"}
        job.reproduce = self._reproduce_command()
        if found.coverage is not None:
            found = coverage_scope.with_unloaded_files(job.settings.tree, self._package, found)
        return replace(found, tests=found.tests and journal.with_unique_ids(found.tests))

    def _reproduce_command(self) -> str | None:
        job, package = self._job, self._package
        script = job.check.options.get("script", "test")
        if job.check.command and len(self._steps) > 1:
            return job.from_root(job.check.command)
        if any(step.script == script and step.kind != "idle" for step in self._steps):
            return job.from_root(" ".join(package.script_command(script)))
        tests = (step for step in self._steps if step.kind == "test")
        return next(
            (launch.reproduce_command(job, package, s.words, s.prelude) for s in tests), None
        )

    def _run_other(self, step: ScriptStep) -> Evidence:
        """Run a step that is no test, and return its fault if it fails."""
        job = self._job
        if not job.check.declared_at and outward.reaches_out(
            job.settings.tree, self._package.folder, step.text, only_publishing=True
        ):
            note = f"`{step.text}` was not run: it may publish or deploy"
            return Evidence(notes=(Fault(note, self._place_of(step)),))
        result = self._start(step, step.text, {})
        # Safe: the script itself goes on where this step fails, and the step is no test.
        if not result.exit or step.may_fail:
            return Evidence()
        output = result.tail(60)
        installed.raise_if_not_installed(job, self._package, output)
        if result.exit == 127:
            install = self._package.install_command
            raise CheckError(f"`{step.text}` could not run; try `{install}`\n{result.tail()}")
        place = next(iter(stacks.frames(job, output)), None) or self._place_of(step)
        headline = f"`{step.text}` failed with exit {result.exit}"
        return Evidence(faults=(Fault(f"{headline}\n{result.tail()}", place),))

    def _run_likely_failures(self, step: ScriptStep) -> Evidence | None:
        """Run the tests that failed last time or reach the change. Return None if all pass."""
        settings = self._job.settings
        failed = {name.partition("::")[0] for name in settings.failed_before}
        files = sorted(p for p in {*failed, *(settings.changed or ())} if p in settings.tree)
        files = [path for path in files if path.endswith((*SUFFIXES, ".vue", ".svelte"))]
        if step.framework in ("jest", "vitest") and not FrameworkCommand.of(step).selects_files:
            selection = replace(self._selection, related=files)
        else:
            known = set(sources.test_sources(settings.tree, self._package))
            files = [path for path in files if path in known and len(known) > 1]
            selection = replace(self._selection, only=files)
        if not 0 < len(files) <= _MOST_NAMED_FILES or step.framework in TAP:
            return None
        early = self._run_tests(step, selection, measure=False)
        note = Fault("only the tests nearest to the change ran, so others may fail too")
        is_failed = any(test.failed for test in early.tests or ())
        return early + Evidence(notes=(note,)) if is_failed else None

    def _run_tests(self, step: ScriptStep, selection: FileSelection, *, measure: bool) -> Evidence:
        job, package = self._job, self._package
        self._runs += 1
        out = job.out / f"run-{self._runs}"
        out.mkdir()
        original = FrameworkCommand.of(step)
        collector = coverage.CoverageCollector(job, package, out, is_on=measure)
        call = collector.instrument(self._narrowed(self._read_only(original), selection))
        env = {"VALIDATE_NODE_PLAN": self._write_plan(out, selection), **collector.env}
        tap_file = out / "tap" if step.framework in TAP else None
        result = self._start(step, " ".join(call.with_reporter()), env, tap_file)
        job.command = " ".join((*original.head, *original.arguments))
        rows = self._read_tap(tap_file, step) if tap_file else journal.read(out / "journal")
        found = journal.evidence(
            job,
            rows,
            lambda file, titles: launch.reproduce_command(
                job, package, original.for_single_test(file, titles), step.prelude
            ),
        )
        self.files |= journal.files_of(job, rows)
        found += Evidence(exit=result.exit, faults=self._focused(step, found))
        has_ended = any(row["kind"] == "end" for row in rows)
        found += self._other_failures(step, found, result, has_ended=has_ended)
        found = focus.refusals_as_faults(job.settings.tree, found)
        if selection.skip:
            kept = (
                t for t in found.tests or () if not (t.place and t.place.path in selection.skip)
            )
            found = replace(found, tests=tuple(kept))
        if has_ended and not found.errors:
            found += collector.read()
        return found

    def _read_only(self, call: FrameworkCommand) -> FrameworkCommand:
        """Switch off the vitest settings that rewrite files, where its version allows."""
        if call.framework != "vitest":
            return call
        job, package = self._job, self._package
        if installed.version(job, package, "vitest") >= (4, 1):
            call = call.with_arguments("--update=none")
        if "autoUpdate" in sources.test_settings(job.settings.tree, package):
            option = "--coverage.thresholds.autoUpdate"
            call = call.without_arguments(valued=[option]).with_arguments(f"{option}=false")
        return call

    def _narrowed(self, call: FrameworkCommand, selection: FileSelection) -> FrameworkCommand:
        """Limit jest or vitest to `selection`. Our observers limit mocha and `node --test`."""
        root = self._job.settings.root
        if call.framework in ("jest", "vitest") and any(astuple(selection)):
            call = call.without_arguments("--passWithNoTests").with_arguments("--passWithNoTests")
        if selection.related:
            call = call.only_related([str(root / path) for path in selection.related])
        if call.framework == "jest" and (selection.only or selection.skip):
            call = call.with_arguments(f"--filter={OBSERVERS / 'jest-filter.cjs'}")
        if call.framework == "vitest":
            if selection.only and not call.selects_files:
                files = launch.quoted(*(root / path for path in selection.only))
                call = replace(call, arguments=(*files, *call.arguments))
            # Other shards' results are dropped in any case; this saves running them.
            literal = [p for p in selection.skip if not set(p) & set("[](){}*?!")]
            for path in literal[:_MOST_NAMED_FILES]:
                call = call.with_arguments(
                    f"--exclude={os.path.relpath(root / path, self._job.cwd)}"
                )
        return call

    def _write_plan(self, out: Path, selection: FileSelection) -> str:
        """Write the instructions for our observers, and return the file's path."""
        root = self._job.settings.root.resolve()
        plan = {
            "journal": str(out / "journal"),
            "only": [str(root / path) for path in selection.only],
            "skip": [str(root / path) for path in selection.skip],
            # Only react-scripts and its like bring a jest that can't be seen, and it is an old one.
            "major": next(iter(installed.version(self._job, self._package, "jest")), 0),
        }
        (out / "plan.json").write_text(json.dumps(plan))
        return str(out / "plan.json")

    def _start(
        self, step: ScriptStep, line: str, env: dict[str, str], stdout: Path | None = None
    ) -> ProcessResult:
        variables = {**_ENV, "npm_lifecycle_event": step.script or "test", **env}
        command = " && ".join((*step.prelude, line))
        # A runner that we don't know may count our observer among the code to cover.
        is_known = any(each.kind == "test" for each in self._steps)
        return launch.run(
            self._job, self._package, command, env=variables, stdout=stdout, is_observed=is_known
        )

    def _read_tap(self, tap_file: Path, step: ScriptStep) -> list[journal.Row]:
        tree = self._job.settings.tree
        text = tap_file.read_text(encoding="utf-8", errors="replace")
        self._job.log(text)
        paths = sources.test_sources(tree, self._package)
        texts = {str(self._job.settings.root / path): tree.read_source(path) for path in paths}
        return tap.rows(text, step.framework, texts)

    def _focused(self, step: ScriptStep, found: Evidence) -> tuple[Fault, ...]:
        """Return a fault for each `.only`, in the frameworks that obey it silently."""
        tests = found.tests or ()
        if step.framework == "jest":
            tests = tuple(test for test in tests if test.outcome == "skipped")
        elif step.framework not in TAP:
            return ()
        return tuple(
            focus.focused(self._job.settings.tree, {t.place.path for t in tests if t.place})
        )

    def _other_failures(
        self, step: ScriptStep, found: Evidence, result: ProcessResult, *, has_ended: bool
    ) -> Evidence:
        """Return what went wrong that no test result shows."""
        job, output = self._job, result.tail(60)
        failures = [test.message for test in found.tests or () if test.failed]
        if failures or result.exit:
            installed.raise_if_not_installed(job, self._package, "\n".join([*failures, output]))
        if found.errors or (has_ended and (failures or found.faults or not result.exit)):
            return Evidence()
        place = next(iter(stacks.frames(job, output)), None)
        if has_ended:
            headline = f"{step.framework} ended with exit {result.exit}, though no test failed"
            place = coverage.first_gap(job, output) or self._place_of(step)
            return Evidence(faults=(Fault(f"{headline}\n{result.tail()}", place),))
        cause = stacks.message(output) if place else result.tail()
        headline = f"{step.framework} stopped before it had run its tests (exit {result.exit})"
        return Evidence(errors=(Fault(f"{headline}\n{cause}", place or self._place_of(step)),))

    def _place_of(self, step: ScriptStep) -> Location | None:
        tree = self._job.settings.tree
        return self._package.place_of(tree, "scripts", step.script) if step.script else None
