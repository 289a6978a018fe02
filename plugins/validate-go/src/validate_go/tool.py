"""The go command in one module: its packages, and why it could not build them."""

from __future__ import annotations

import json
import os
import re
import shlex
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

from validate_core.api import CheckError, Evidence, Fault, Job, Location

_COMPILER_ERROR = re.compile(
    r"(?:vet: |go: )?(\S[^:]*?\.(?:go|mod|work|[chs])):(\d+)(?::\d+)?: (.+)"
)
_ENVIRONMENT_ERROR = re.compile(
    r"dial tcp|module lookup disabled|requires go >=|toolchain not available|no space left"
    r"|C compiler .* not found|requires cgo|build cache|reading https?://\S+ (?:5\d\d|429)"
)


@dataclass(frozen=True)
class GoPackage:
    import_path: str
    #: From the repository root.
    folder: str
    #: Those that the build tags let in, from the repository root.
    test_files: tuple[str, ...]


class GoCommand:
    def __init__(self, job: Job, program: str) -> None:
        self.job = job
        self.program = program
        tags = job.check.options.get("tags")
        self.tags = [f"-tags={tags}"] if tags else []
        self.flags = shlex.split(job.check.options.get("flags", ""))
        #: The team's own flags leave some tests out.
        self.filters_tests = any(f.startswith(("-run", "-skip", "-failfast")) for f in self.flags)

    def packages(self) -> list[GoPackage] | Evidence:
        """The module's packages, or why they can't be listed."""
        listing = self.job.out / "packages.json"
        fields = "-json=ImportPath,Dir,TestGoFiles,XTestGoFiles"
        # These change which files are built, so the listing has to know them.
        selecting = [flag for flag in self.flags if flag.startswith(("-race", "-tags=", "-mod="))]
        command = [self.program, "list", "-e", fields, *self.tags, *selecting, "./..."]
        outcome = self.job.run(command, stdout=listing)
        if outcome.exit:
            faults = build_faults(outcome.lines())
            if not faults:
                raise CheckError(f"go could not list the packages\n{outcome.tail()}", cause="code")
            return Evidence(exit=outcome.exit, faults=faults)
        lines = listing.read_text(encoding="utf-8", errors="replace").split("\n")
        found = [self._package(listed) for listed in json_objects(lines) if "Dir" in listed]
        if not found:
            raise CheckError(f"the module has no package\n{outcome.tail()}", cause="code")
        return found

    def reproduce(self, verb: str, *arguments: str) -> str:
        return self.job.from_root(shlex.join(["go", verb, *self.tags, *self.flags, *arguments]))

    def _package(self, listed: dict[str, Any]) -> GoPackage:
        folder = os.path.relpath(
            *map(os.path.realpath, (listed["Dir"], str(self.job.settings.root)))
        )
        names = listed.get("TestGoFiles", []) + listed.get("XTestGoFiles", [])
        paths = tuple(os.path.normpath(f"{folder}/{name}") for name in names)
        return GoPackage(listed["ImportPath"], folder, paths)


def json_objects(lines: Iterable[str]) -> Iterator[dict[str, Any]]:
    """The indented objects that `go list` and `go vet` print, among other lines."""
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
    """The compiler's errors. Raises CheckError if the machine is at fault rather than the code."""
    faults: dict[Fault, None] = {}
    for line in lines:
        if _ENVIRONMENT_ERROR.search(line):
            raise CheckError(line.strip())
        if found := _COMPILER_ERROR.match(line):
            faults[Fault(found[3], Location(found[1], int(found[2])), rule="build")] = None
    return tuple(faults)
