"""`cargo test`: the build, then the run, held to the programs that were built."""

from __future__ import annotations

import os
import re
import shlex
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from validate_core.api import (
    COVERAGE_MEASURES,
    Evidence,
    Fault,
    Job,
    Location,
    folder_of,
    is_within,
    join_path,
)
from validate_runners.rust import build_folders, features, harness_log, toolchain, workspaces
from validate_runners.rust.arguments import Arguments
from validate_runners.rust.cases import CaseReader
from validate_runners.rust.coverage import Coverage
from validate_runners.rust.messages import Artifact, Build
from validate_runners.rust.modules import Modules

#: The output is read, so the user's settings must not change its form.
_PLAIN_OUTPUT = {
    "CARGO_TERM_COLOR": "never",
    "CARGO_TERM_QUIET": "false",
    "CARGO_TERM_VERBOSE": "false",
    "RUST_TEST_NOCAPTURE": "0",
}
_NEEDS_NIGHTLY = "E0554"


def run(job: Job) -> Evidence:
    cargo = job.find_tool("cargo", hint=toolchain.INSTALL)
    is_covering = job.check.check_class == "coverage" or not job.settings.wanted.isdisjoint(
        COVERAGE_MEASURES
    )
    arguments = Arguments.of(job.check)
    coverage = Coverage(job) if is_covering else None
    with build_folders.reserved(job, "coverage" if coverage else "") as variables:
        variables |= _PLAIN_OUTPUT
        if coverage:
            variables |= coverage.variables(str(variables["CARGO_TARGET_DIR"]))
        tests = _CargoTest(job, cargo, variables, arguments)
        evidence = tests.run(coverage)
        is_chosen = job.check.declared_at and arguments.selects_features
        is_open = not (evidence.faults or evidence.errors or is_chosen)
        if is_open and (missing := features.missing(job, tests.build, tests.modules)):
            flag = f"--features={','.join(missing)}"
            more = _CargoTest(
                job, cargo, variables, replace(arguments, cargo=(*arguments.cargo, flag))
            )
            with_features = more.run(coverage)
            tests = more if with_features.exit else tests
            evidence = _joined(evidence, with_features, flag)
    job.command = shlex.join(tests.command)
    job.reproduce = job.from_root(job.command)
    may_have_none = job.check.check_class == "coverage" or not job.check.declared_at
    is_idle = not evidence.exit and all(test.outcome == "skipped" for test in evidence.tests or ())
    if may_have_none and is_idle and not workspaces.has_tests(job.settings.tree, job.check.cwd):
        return replace(evidence, tests=None, examined="it compiles, and has no tests")
    return evidence


def _joined(plain: Evidence, with_features: Evidence, flag: str) -> Evidence:
    """Return the evidence of both runs, with one result for each test: the worse."""
    if any(fault.rule == _NEEDS_NIGHTLY for fault in with_features.faults):
        said = f"changed code is only compiled with {flag}, which needs a nightly compiler"
        return plain + Evidence(
            faults=(Fault(said, with_features.faults[0].place, kind="unchecked"),)
        )
    both = plain + with_features
    worst_last = sorted(both.tests or (), key=lambda test: (test.failed, test.outcome == "passed"))
    tests = tuple({test.id: test for test in worst_last}.values())
    return replace(both, tests=tests)


class _CargoTest:
    build: Build

    def __init__(
        self, job: Job, cargo: str, variables: Mapping[str, str | None], arguments: Arguments
    ) -> None:
        self._job = job
        self._cargo = cargo
        self._variables = variables
        self._arguments = arguments
        tree = job.settings.tree
        packages = [] if arguments.selects_packages else workspaces.selection(tree, job.check.cwd)
        self._flags = [
            *packages,
            *toolchain.lock_flags(job, list(arguments.cargo)),
            *arguments.cargo,
        ]
        self._harness = ["--", *arguments.harness] if arguments.harness else []
        self.modules = Modules(tree)
        #: As a person would type it.
        self.command = ["cargo", "test", "--no-fail-fast", *self._flags, *self._harness]

    def run(self, coverage: Coverage | None) -> Evidence:
        targets = self._narrowed_targets()
        if failure := self._build(targets):
            return failure
        programs = [each for each in self.build.artifacts if each.is_test and each.executable]
        evidence = self._test(
            [*targets, *self._harness], [] if "--doc" in self._flags else programs
        )
        if targets and (documented := self._documented_files()):
            names = [os.path.basename(path) for path in documented]
            evidence += self._test(["--doc", "--", *self._arguments.harness, *names], [])
        if coverage and not (evidence.faults or evidence.errors):
            evidence += coverage.measure(self.build, self.modules)
        return evidence

    def _build(self, targets: Sequence[str], *, may_clean: bool = True) -> Evidence | None:
        """Build the tests, and return why that failed, if it did."""
        # Cargo can't build documentation tests without running them.
        flags = ["--lib" if flag == "--doc" else flag for flag in self._flags]
        command = [self._cargo, "test", "--no-run", "--message-format=json", *flags, *targets]
        report = self._job.out / "build.json"
        report.unlink(missing_ok=True)
        outcome = self._job.run(command, env=self._variables, stdout=report)
        self.build = Build(self._job, report)
        if may_clean and (stale := sorted(set(self._stale_packages()))):
            packages = [word for package in stale for word in ("-p", package)]
            clean = [self._cargo, "clean", *self._arguments.profile, *packages]
            if exit_code := self._job.run(clean, env=self._variables).exit:
                said = "the build is older than its sources, and `cargo clean` failed"
                return Evidence(exit=exit_code, errors=(Fault(said),), cause="environment")
            return self._build(targets, may_clean=False)
        if outcome.exit:
            faults = self.build.faults(outcome)
            self._job.log("\n".join(fault.message for fault in faults))
            return Evidence(exit=outcome.exit, faults=faults)
        return None

    def _stale_packages(self) -> Iterator[str]:
        """Yield the packages with a source that Cargo takes for old, as after `mv` or `cp -p`."""
        run = self._job.settings
        for artifact in self.build.artifacts:
            if not (artifact.is_reused and artifact.files and os.path.exists(artifact.files[0])):
                continue
            built = os.stat(artifact.files[0]).st_mtime_ns
            paths = (p for p in run.change.paths if p in run.tree and is_within(p, artifact.folder))
            files = (run.root / path for path in paths if path.endswith(".rs"))
            times = (file.stat() for file in files if file.exists())
            if run.is_copy or any(each.st_mtime_ns < built < each.st_ctime_ns for each in times):
                yield artifact.package_id

    def _test(self, selection: Sequence[str], built: Sequence[Artifact]) -> Evidence:
        command = [self._cargo, "test", "--no-fail-fast", *self._flags, *selection]
        outcome = self._job.run(command, env=self._variables)
        waiting = {os.path.basename(each.executable or ""): each for each in built}
        reader = CaseReader(self._job, self.build, self.modules, self._arguments)
        parts = [
            reader.read(program, None if program.is_doc else waiting.pop(program.name))
            for program in harness_log.programs_in(outcome.lines(), waiting)
        ]
        unrun = (
            Fault(f"the tests of {a.source} were built, and never ran", Location(a.source))
            for a in waiting.values()
        )
        errors = (*(error for part in parts for error in part.errors), *unrun)
        return Evidence(
            exit=outcome.exit,
            tests=tuple(
                sorted(
                    (test for part in parts for test in part.tests or ()), key=lambda test: test.id
                )
            ),
            faults=tuple(fault for part in parts for fault in part.faults),
            errors=errors,
        )

    def _narrowed_targets(self) -> list[str]:
        """Return flags for fewer targets that still hold `only_tests`, or none for all."""
        paths = self._job.settings.only_tests
        if not paths or self._arguments.selects_targets or self._arguments.selects_packages:
            return []
        names = list(map(self._integration_test, paths))
        # Other packages would change the features of dependencies, which would be built again.
        return [f"--test={name}" for name in names] if all(names) else ["--tests"]

    def _integration_test(self, path: str) -> str | None:
        """Return the name of the target that a file is by Cargo's convention alone."""
        tree, package = self._job.settings.tree, folder_of(folder_of(path))
        manifest = tree.read_source(join_path(package, workspaces.MANIFEST))
        found = re.search(r"(?:^|/)tests/([^/]+)\.rs$", path)
        is_plain = manifest and not re.search(r"\[\[test\]\]|autotests", manifest)
        is_built = package == self._job.check.cwd or "--workspace" in self._flags
        is_member = workspaces.root_of(tree, package) == workspaces.root_of(
            tree, self._job.check.cwd
        )
        return found[1] if found and path in tree and is_plain and is_built and is_member else None

    def _documented_files(self) -> list[str]:
        run = self._job.settings
        if not any(each.has_doc_tests for each in self.build.artifacts):
            return []
        return [path for path in run.only_tests if "```" in run.tree.read_source(path)]
