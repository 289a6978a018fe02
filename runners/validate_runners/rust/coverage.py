"""Line and function coverage, from the compiler's instrumentation and LLVM's tools."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from validate_core.api import (
    CheckError,
    Evidence,
    FileCoverage,
    Job,
    is_within,
    join_coverage,
    syntax,
    write_text,
)
from validate_runners.rust import attributes, toolchain
from validate_runners.rust.messages import Build
from validate_runners.rust.modules import Modules

# RUSTFLAGS would replace the project's own flags, and instrument its dependencies too.
_WRAPPER = '#!/bin/sh\nexec "$@" -C instrument-coverage\n'
_NOT_PRODUCT = re.compile(r"(^|/)((benches|examples|fuzz)/|build\.rs$)")


class Coverage:
    """Making one raises CheckError if LLVM's tools are missing."""

    def __init__(self, job: Job) -> None:
        self._job = job
        self._profiles = job.out / "profiles"
        self._profdata, self._cov = (find_llvm_tool(job, n) for n in ("llvm-profdata", "llvm-cov"))

    def variables(self, build_folder: str) -> dict[str, str]:
        # Cargo builds anew if the wrapper's path changes.
        wrapper = Path(build_folder) / "instrument"
        if not wrapper.exists():
            write_text(wrapper, _WRAPPER)
        wrapper.chmod(0o755)
        profile = self._profiles / "%8m.profraw"
        return {"RUSTC_WORKSPACE_WRAPPER": str(wrapper), "LLVM_PROFILE_FILE": str(profile)}

    def measure(self, build: Build, modules: Modules) -> Evidence:
        job, report = self._job, self._job.out / "coverage.lcov"
        merged, listing = job.out / "merged.profdata", job.out / "profiles.txt"
        profiles = sorted(self._profiles.glob("*.profraw"))
        if not profiles:
            raise CheckError("the tests wrote no coverage profile")
        write_text(listing, "".join(f"{path}\n" for path in profiles))
        self._run([self._profdata, "merge", "-sparse", "-f", str(listing), "-o", str(merged)])
        objects = [f"-object={each.executable}" for each in build.artifacts if each.executable]
        self._run(
            [self._cov, "export", "-format=lcov", f"-instr-profile={merged}", *objects], report
        )
        evidence = job.read_reports(report)
        report.unlink()
        files = join_coverage([self._product_files(evidence, build, modules)])
        return replace(evidence, coverage=files)

    def _run(self, command: list[str], stdout: Path | None = None) -> None:
        outcome = self._job.run(command, stdout=stdout)
        if outcome.exit:
            raise CheckError(f"{Path(command[0]).name} failed\n{outcome.tail()}")

    def _product_files(
        self, report: Evidence, build: Build, modules: Modules
    ) -> Iterator[FileCoverage]:
        tree, changed = self._job.settings.tree, self._job.settings.change.paths
        roots = {each.source for each in build.artifacts}
        files = (file for root in roots for file in modules.files(root))
        for_tests = {path for path, items in files if any(map(attributes.is_only_for_tests, items))}

        def is_product(path: str) -> bool:
            return not (path in for_tests or tree.is_test(path) or _NOT_PRODUCT.search(path))

        for file in report.coverage or ():
            if (path := build.path(file.path) or file.path) in tree and is_product(path):
                tests = _test_lines(modules.parse(path))
                functions = file.functions and tuple(f for f in file.functions if f[0] not in tests)
                covered, missed = file.covered - tests, file.missed - tests
                yield FileCoverage(path, covered, missed, functions=functions)
        # A changed file that is not listed counts as uncovered.
        for path in changed:
            is_ours = path.endswith(".rs") and path in tree and is_within(path, self._job.check.cwd)
            if is_ours and not is_product(path):
                yield FileCoverage(path)


def find_llvm_tool(job: Job, name: str) -> str:
    """Return a tool of the compiler's own LLVM version, as no other reads its profiles."""
    named = job.env.get(name.upper().replace("-", "_"))
    rustc = job.find_tool("rustc", hint=toolchain.INSTALL)
    found = re.search(r"LLVM version: (\d+)", job.ask([rustc, "-vV"]).text)
    version = found[1] if found else ""
    bundled = Path(job.ask([rustc, "--print", "target-libdir"]).text.strip()).parent / "bin" / name
    # `llvm-profdata --version` alone fails in some versions.
    question = ["merge", "--version"] if name == "llvm-profdata" else ["--version"]
    candidates = [named] if named else [str(bundled), f"{name}-{version}", name]
    for program in filter(None, map(job.which, candidates)):
        if f"version {version}." in job.ask([program, *question]).text:
            return program
    raise CheckError(
        f"coverage needs {name} of LLVM {version}, which was not found: "
        "get it with `rustup component add llvm-tools`"
    )


def _test_lines(root: syntax.Node | None) -> frozenset[int]:
    items = attributes.test_items(root) if root else ()
    return frozenset(n for i in items for n in range(syntax.line_of(i), i.end_point[0] + 2))
