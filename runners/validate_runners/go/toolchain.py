"""The go command in one module: its packages, and why it could not build them."""

from __future__ import annotations

import json
import os
import re
import shlex
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from validate_core.api import CheckError, Evidence, Fault, Job, Location, ProcessResult, join_path
from validate_runners.go import modules
from validate_runners.go.arguments import Arguments

INSTALL = "install Go 1.22 or later from https://go.dev/dl/"
_SETTINGS = (
    *("GOWORK", "GOVERSION", "GOROOT", "GOFLAGS", "GOOS", "GOARCH", "GOAMD64", "GOEXPERIMENT"),
    *("CGO_ENABLED", "CC", "CGO_CFLAGS", "CGO_LDFLAGS"),
)
_COMPILER_ERROR = re.compile(
    r"(?:vet: |go: )?(\S[^:]*?\.(?:go|mod|work|[chs])):(\d+)(?::\d+)?: (.+)"
)
_MACHINE_ERROR = re.compile(
    r"dial tcp|module lookup disabled|requires go >=|toolchain not available|no space left"
    r"|C compiler .* not found|requires cgo|build cache|reading https?://\S+ (?:5\d\d|429)"
)


@dataclass(frozen=True)
class Package:
    """Its paths are from the repository root."""

    import_path: str
    folder: str
    test_files: tuple[str, ...]
    #: The files that build constraints leave out.
    ignored_files: tuple[str, ...]


class GoCommand:
    def __init__(self, job: Job) -> None:
        self.job = job
        self.arguments = Arguments.of(job.check.options)
        self._program = job.find_tool("go", hint=INSTALL)
        stands_alone = modules.is_left_out_of_workspace(job.settings.tree, job.check.cwd)
        self._env = {"GOWORK": "off"} if stands_alone else {}

    def run(self, *words: str, stdout: Path | None = None) -> ProcessResult:
        return self.job.run([self._program, *words], env=self._env, stdout=stdout)

    def reproduce(self, *words: str) -> str:
        """Return a command for a person, who starts at the repository root."""
        variables = "".join(f"{name}={value} " for name, value in self._env.items())
        return self.job.from_root(variables + shlex.join(["go", *words]))

    def packages(self) -> Sequence[Package] | Evidence:
        """Return the packages to check, or the faults that keep them from being listed."""
        listing, asked = self.job.out / "packages.json", self.arguments
        fields = "-json=ImportPath,Dir,TestGoFiles,XTestGoFiles,IgnoredGoFiles"
        outcome = self.run(
            "list", "-e", fields, *asked.build_flags, *asked.packages, stdout=listing
        )
        if outcome.exit:
            if faults := build_faults(outcome.lines()):
                return Evidence(exit=outcome.exit, faults=faults)
            raise CheckError(f"go could not list the packages\n{outcome.tail()}", cause="code")
        lines = listing.read_text(encoding="utf-8", errors="replace").split("\n")
        found = [self._package(listed) for listed in json_objects(lines) if "Dir" in listed]
        if not found:
            named = " ".join(asked.packages)
            raise CheckError(f"go found no package in {named}\n{outcome.tail()}", cause="code")
        return found

    def _package(self, listed: dict[str, Any]) -> Package:
        root = os.path.realpath(self.job.settings.root)
        folder = os.path.relpath(os.path.realpath(listed["Dir"]), root)

        def paths(*fields: str) -> tuple[str, ...]:
            return tuple(join_path(folder, name) for f in fields for name in listed.get(f, ()))

        tests = paths("TestGoFiles", "XTestGoFiles")
        return Package(listed["ImportPath"], folder, tests, paths("IgnoredGoFiles"))


def cache_key(job: Job) -> str | None:
    """Return the toolchain and its settings. go.sum pins the dependencies."""
    program, settings = job.which("go"), job.settings
    if not program or job.check.command or job.check.tool_bins:
        return None
    answer = job.ask([program, "env", *_SETTINGS])
    workspace = answer.stdout.decode(errors="replace").partition("\n")[0]
    is_foreign = workspace not in ("", "off") and not Path(workspace).is_relative_to(settings.root)
    if answer.exit or is_foreign or modules.uses_outside(settings.tree, job.check.cwd):
        return None
    return answer.text.replace(str(settings.root), "")


def json_objects(lines: Iterable[str]) -> Iterator[dict[str, Any]]:
    """Yield the indented objects that `go list` and `go vet` print among other lines."""
    buffer: list[str] = []
    for line in lines:
        if buffer or line == "{":
            buffer.append(line)
        if buffer and line == "}":
            try:
                yield json.loads("".join(buffer))
            except ValueError as error:
                raise CheckError(f"go's JSON output is broken: {error}") from None
            buffer = []
    if buffer:
        raise CheckError("go's JSON output is cut short")


def build_faults(lines: Iterable[str]) -> tuple[Fault, ...]:
    """Return the compiler's errors. Raise CheckError if the machine is at fault, not the code."""
    faults: dict[Fault, None] = {}
    for line in lines:
        raise_if_machine_error(line)
        if found := _COMPILER_ERROR.match(line):
            faults[Fault(found[3], Location(found[1], int(found[2])), rule="build")] = None
    return tuple(faults)


def raise_if_machine_error(message: str) -> None:
    if _MACHINE_ERROR.search(message):
        raise CheckError(message.strip())
