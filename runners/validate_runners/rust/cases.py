"""From the run of a test program to test cases, each failure with its line."""

from __future__ import annotations

import re
import shlex
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

from validate_core.api import Evidence, Fault, Job, Location, TestCase, join_path, settings
from validate_runners.rust import workspaces
from validate_runners.rust.arguments import Arguments
from validate_runners.rust.harness_log import Program
from validate_runners.rust.messages import Artifact, Build
from validate_runners.rust.modules import Modules

_PANIC = re.compile(r"thread '(.*?)'.* panicked at (?:'.*', )?(.+?):(\d+):\d+:?")
_FRAME = re.compile(r" +(?:at|-->) (.+?):(\d+):\d+")
_OVERFLOW = re.compile(r"thread '(.*?)'.* has overflowed its stack")
_END_OF_MESSAGE = ("stack backtrace:", "note: run with", "error: test failed", "error: aborting")
_DOC_TEST = re.compile(r"(.+?) - (.*?) ?\(line (\d+)\)")
_MAX_MESSAGE_LINES = 20
_TARGET_KINDS = ("test", "bin", "example", "bench")


class CaseReader:
    """Reads the runs of the programs of one build."""

    def __init__(self, job: Job, build: Build, modules: Modules, arguments: Arguments) -> None:
        self._job = job
        self._build = build
        self._modules = modules
        self._arguments = arguments

    def read(self, program: Program, artifact: Artifact | None) -> Evidence:
        if artifact is None:
            tests = tuple(self._doc_tests(program))
        elif not program.results and not self._has_harness(artifact):
            return Evidence(tests=(self._whole_program(program, artifact),))
        else:
            tests = tuple(self._test(program, name, artifact) for name in program.results)
        has_ended = program.announced is not None and program.unfinished <= 0
        if has_ended and (any(test.failed for test in tests) or not program.has_failed):
            return Evidence(tests=tests)
        fault = self._early_end(program, artifact)
        if program.has_failed:
            return Evidence(tests=tests, faults=(fault,))
        return Evidence(tests=tests, errors=(fault,))

    def _test(self, program: Program, test: str, artifact: Artifact) -> TestCase:
        place, name = self._modules.locate(artifact.source, test)
        suite = test.rpartition("::")[0]
        case = TestCase(f"{artifact.source}::{test}", "passed", name, suite=suite, place=place)
        return self._with_outcome(
            case, program, test, [*_target(artifact), "--", "--exact", test], artifact
        )

    def _doc_tests(self, program: Program) -> Iterator[TestCase]:
        """Their names hold a line number, so their ids count an item's examples instead."""
        libraries = (each for each in self._build.artifacts if each.has_doc_tests)
        name = program.name.replace("-", "_")
        library = next((each for each in libraries if each.name.replace("-", "_") == name), None)
        counts = Counter[tuple[str, str]]()
        named = filter(None, map(_DOC_TEST.fullmatch, program.results))
        for found in sorted(named, key=lambda found: int(found[3])):
            printed, item = found[1], found[2] or "the crate"
            in_package = join_path(library.folder, printed) if library else printed
            path = self._build.path(printed) or in_package
            counts[path, item] += 1
            title, place = (
                f"documentation of {item}[{counts[path, item]}]",
                Location(path, int(found[3])),
            )
            case = TestCase(f"{path}::{title}", "passed", title, place=place)
            # The harness splits a filter at its spaces.
            selection = ["--doc", "--", (found[2].split() or [printed])[0]]
            case = self._with_outcome(case, program, found[0], selection, library)
            # An example that is not meant to run is no test.
            if case.outcome != "skipped":
                # The lines of a panic are those of a generated program.
                yield replace(case, frames=tuple(f for f in case.frames if f.path != path))

    def _whole_program(self, program: Program, artifact: Artifact) -> TestCase:
        """A program with `harness = false` is one test, which its exit code decides."""
        name = f"the program {artifact.name}"
        case = TestCase(f"{artifact.source}::main", "passed", name, place=Location(artifact.source))
        if not program.has_failed:
            return case
        return self._failed(case, program.outputs[""], _target(artifact), artifact)

    def _with_outcome(
        self,
        case: TestCase,
        program: Program,
        test: str,
        selection: Sequence[str],
        artifact: Artifact | None,
    ) -> TestCase:
        result = program.results[test]
        if result.startswith("ignored"):
            return replace(case, outcome="skipped", message=result.partition(", ")[2])
        if result == "FAILED":
            return self._failed(case, program.outputs.get(test, []), selection, artifact)
        if program.unfinished > 0 and result != "ok":
            return replace(case, outcome="error", message="the program ended during this test")
        return case

    def _failed(
        self,
        case: TestCase,
        output: Sequence[str],
        selection: Sequence[str],
        artifact: Artifact | None,
    ) -> TestCase:
        message, frames = self._failure(output)
        words = ["cargo", "test", *self._arguments.without_targets]
        if (
            artifact
            and artifact.folder != self._job.check.cwd
            and not self._arguments.selects_packages
        ):
            words += ["-p", str(settings.lookup(self._manifest(artifact), "package", "name"))]
        return replace(
            case,
            outcome="failed",
            message=message,
            detail="\n".join(output).strip(),
            frames=frames,
            reproduce=self._job.from_root(shlex.join([*words, *selection])),
        )

    def _failure(self, output: Sequence[str]) -> tuple[str, tuple[Location, ...]]:
        """Return the message and the stack of the last panic: an earlier one was caught."""
        panics = [(n, found) for n, line in enumerate(output) if (found := _PANIC.fullmatch(line))]
        start, printed = 0, []
        if panics:
            number, panic = panics[-1]
            start, printed = number + panic[0].endswith(":"), [(panic[2], panic[3])]
        lines = output[start:]
        printed += [(found[1], found[2]) for found in map(_FRAME.fullmatch, lines) if found]
        paths = ((self._build.path(file), int(line)) for file, line in printed)
        frames = dict.fromkeys(Location(path, line) for path, line in paths if path)
        end = next((n for n, line in enumerate(lines) if line.startswith(_END_OF_MESSAGE)), None)
        said = "\n".join(lines[:end]).strip().split("\n")
        kept = said[:_MAX_MESSAGE_LINES] if panics else said[-_MAX_MESSAGE_LINES:]
        mismatch = [line for line in lines[end or len(lines) :] if "panic did not contain" in line]
        return "\n".join([*kept, *mismatch]), tuple(frames)

    def _early_end(self, program: Program, artifact: Artifact | None) -> Fault:
        output = program.outputs[""]
        subject = artifact.source if artifact else f"the documentation of {program.name}"
        missing = (program.announced or 0) - len(program.results)
        if program.announced is None:
            said = f"the tests of {subject} did not start"
        elif program.unfinished > 0:
            said = f"the tests of {subject} ended early" + f", with {missing} to go" * (missing > 0)
        else:
            said = f"the program for {subject} failed after its tests"
        place = Location(artifact.source) if artifact else None
        overflow = next(filter(None, map(_OVERFLOW.match, output)), None)
        if artifact and overflow:
            place = self._modules.locate(artifact.source, overflow[1])[0]
        place = next(iter(self._failure(output)[1]), place)
        return Fault("\n".join([said, *filter(None, output[-_MAX_MESSAGE_LINES:])]), place)

    def _has_harness(self, artifact: Artifact) -> bool:
        manifest, kind = self._manifest(artifact), artifact.kinds[0]
        if kind not in _TARGET_KINDS:
            return settings.lookup(manifest, "lib", "harness") is not False
        tables = (each for each in manifest.get(kind, ()) if each.get("name") == artifact.name)
        return all(each.get("harness", True) for each in tables)

    def _manifest(self, artifact: Artifact) -> Mapping[str, Any]:
        return workspaces.manifest_of(self._job.settings.tree, artifact.folder)


def _target(artifact: Artifact) -> list[str]:
    kind = artifact.kinds[0]
    return [f"--{kind}", artifact.name] if kind in _TARGET_KINDS else ["--lib"]
