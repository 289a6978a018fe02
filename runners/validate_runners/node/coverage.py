"""Coverage of a test step, by the project's own tool where it has one."""

from __future__ import annotations

import re
from dataclasses import replace
from pathlib import Path

from validate_core.api import COVERAGE_MEASURES, Evidence, Fault, Job, Location
from validate_runners.common.npm import installed, packages
from validate_runners.common.npm.packages import SUFFIXES, Package
from validate_runners.node import argv, coverage_scope, launch, sources, v8
from validate_runners.node.frameworks import FrameworkCommand
from validate_runners.node.scripts import COVERAGE_WRAPPERS

VITEST_PROVIDER = "@vitest/coverage-v8"
_REPORTS = {"lcovonly": "lcov.info", "json": "coverage-final.json"}


def is_wanted(job: Job) -> bool:
    has_bar = not job.settings.wanted.isdisjoint(COVERAGE_MEASURES)
    return has_bar or job.check.check_class == "coverage"


def vitest_providers(job: Job, package: Package) -> list[str]:
    names = ("v8", "istanbul")
    return [name for name in names if installed.version(job, package, f"@vitest/coverage-{name}")]


class CoverageCollector:
    """Measures one run into `out`. When it is off, it only keeps reports out of the tree."""

    def __init__(self, job: Job, package: Package, out: Path, *, is_on: bool) -> None:
        self._job = job
        self._package = package
        self._folder = out / "coverage"
        self._is_on = is_on
        # Only the larger report has the statements.
        wants_statements = "statement_coverage_pct" in job.settings.wanted
        self._reporter = "json" if wants_statements else "lcovonly"
        self._missing_package: str | None = None
        self.env: dict[str, str] = {}

    def instrument(self, call: FrameworkCommand) -> FrameworkCommand:
        """Return `call` with the options that send coverage to our folder."""
        if call.framework == "jest":
            return self._jest(call.with_arguments(f"--coverageDirectory={self._folder}"))
        if call.framework == "vitest":
            return self._vitest(call.with_arguments(f"--coverage.reportsDirectory={self._folder}"))
        return self._wrapped(call) if self._is_on else call

    def read(self) -> Evidence:
        if not self._is_on:
            return Evidence()
        if self._missing_package:
            return self._unmeasured(self._missing_package)
        if self.env:
            files = v8.read(self._job, self._folder, self._product())
            return self._unmeasured("c8") if files is None else Evidence(coverage=files)
        report = self._folder / _REPORTS[self._reporter]
        if not report.is_file():
            # Safe: the bar is then unmeasured, or this step's lines count as uncovered.
            return Evidence(notes=(Fault("coverage was not measured: no report was written"),))
        if report.stat().st_size <= len("{}\n"):
            return Evidence(coverage=())
        found = self._job.read_reports(report)
        counted = (replace(file, counts_branches=True) for file in found.coverage or ())
        return replace(found, coverage=found.coverage and tuple(counted))

    def _jest(self, call: FrameworkCommand) -> FrameworkCommand:
        if not self._is_on:
            return call
        call = call.without_arguments("--coverage", "--no-coverage", "--collectCoverage")
        globs = (f"--collectCoverageFrom={glob}" for glob in self._globs(call))
        return call.with_arguments("--coverage", f"--coverageReporters={self._reporter}", *globs)

    def _vitest(self, call: FrameworkCommand) -> FrameworkCommand:
        if not self._is_on:
            return call
        available = vitest_providers(self._job, self._package)
        if not available:
            self._missing_package = VITEST_PROVIDER
            return call
        call = call.without_arguments("--coverage", "--no-coverage", "--coverage.enabled")
        if len(available) == 1:
            call = call.without_arguments(valued=["--coverage.provider"]).with_arguments(
                f"--coverage.provider={available[0]}"
            )
        globs = (f"--coverage.include={glob}" for glob in self._globs(call))
        reporter = f"--coverage.reporter={self._reporter}"
        on = ("--coverage.enabled", reporter, "--coverage.reportOnFailure")
        return call.with_arguments(*on, *globs)

    def _wrapped(self, call: FrameworkCommand) -> FrameworkCommand:
        """Measure with c8 or nyc if the project has one, else with V8's own coverage."""
        head, at = list(call.head), call.wrapper
        if at is None:
            job, package = self._job, self._package
            available = [n for n in COVERAGE_WRAPPERS if packages.local_program(job, package, n)]
            if not available:
                self.env = {"NODE_V8_COVERAGE": str(self._folder)}
                return call
            at = argv.program_index(head)
            head[at:at] = [available[0], *launch.quoted(f"--temp-directory={self._folder}.raw")]
            head.insert(at + 2, "--check-coverage=false")
        rest = argv.without(head[at + 1 :], (), ("--report-dir", "--reports-dir", "-o"))
        ours = launch.quoted(f"--reporter={self._reporter}", f"--report-dir={self._folder}")
        return replace(call, head=(*head[: at + 1], *ours, *rest))

    def _globs(self, call: FrameworkCommand) -> list[str]:
        """Return globs for all product files, or none if the project has said what counts."""
        settings = sources.test_settings(self._job.settings.tree, self._package)
        settings += " ".join(call.arguments)
        # More files would also hold a threshold of the project's to another total.
        if coverage_scope.lists_files(settings) or coverage_scope.has_threshold(settings):
            return []
        endings = ",".join(suffix[1:] for suffix in (*SUFFIXES, ".vue", ".svelte"))
        patterns = set()
        for path in self._product():
            top, _, rest = sources.relative_path(self._package, path).partition("/")
            patterns.add(f"{top}/**/*.{{{endings}}}" if rest else top)
        return sorted(patterns)

    def _product(self) -> list[str]:
        return coverage_scope.product(self._job.settings.tree, self._package)

    def _unmeasured(self, name: str) -> Evidence:
        command = self._job.from_root(self._package.add_command(name))
        message = f"coverage can't be measured without {name}; run `{command}`"
        return Evidence(errors=(Fault(message),), cause="environment")


def first_gap(job: Job, output: str) -> Location | None:
    """Return the first uncovered line in istanbul's table, if a threshold failed the run."""
    if not re.search(r"does not meet .*threshold|threshold for .* not met", output):
        return None
    rows = re.findall(r"^ *(\S+) *(?:\|[ \d.]+){4}\| *(?:\.\.\.\S*?,)?(\d+)", output, re.MULTILINE)
    tree, changed = job.settings.tree, job.settings.change.paths
    places = [Location(path, int(line)) for name, line in rows for path in tree.ending_in(name)]
    return min(places, key=lambda place: place.path not in changed, default=None)
