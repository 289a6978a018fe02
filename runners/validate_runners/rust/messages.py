"""What a Cargo build reports: its artifacts, the compiler's diagnostics, and its own errors."""

from __future__ import annotations

import json
import os
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from validate_core.api import (
    CheckError,
    Diagnostic,
    Fault,
    Job,
    Location,
    ProcessResult,
    folder_of,
    join_path,
)
from validate_runners.rust import workspaces

_OUTAGE = re.compile(
    r"spurious network error|[Cc]ould(n't| not) (resolve|connect)|Timeout was reached"
    r"|failed to (download|get successful HTTP response|fetch)|got (5\d\d|429)\b"
)
_MACHINE = re.compile(
    r"linker `.*` not found|No space left|is not installed|target may not be installed"
    r"|requires rustc |is not supported by the following package|no such command"
    r"|rustup could not choose|--offline was specified|offline mode"
    r"|feature `edition\d+` is required|failed to find tool|pkg-config"
)
_LOCK_IS_STALE = re.compile(r"lock file .* --(locked|frozen) was passed")
_POINTER = re.compile(r"(?m)^ *--> (.+?):(\d+):\d+$")
_MAX_QUOTED_LINES = 15


@dataclass(frozen=True)
class Artifact:
    """One compiled target of a package in the repository. Its paths are the tree's."""

    package_id: str
    folder: str
    name: str
    kinds: tuple[str, ...]
    source: str
    features: tuple[str, ...]
    files: tuple[str, ...]
    executable: str | None
    is_test: bool
    has_doc_tests: bool
    #: Cargo took it from an earlier build.
    is_reused: bool


class Build:
    """The messages in a file that `--message-format=json` wrote."""

    def __init__(self, job: Job, report: Path) -> None:
        self._job = job
        self._root = workspaces.root_of(job.settings.tree, job.check.cwd)
        self.artifacts: list[Artifact] = []
        self.is_finished = False
        #: Each diagnostic, with the compiler's own rendering. A file is compiled once per target.
        self.diagnostics: dict[Diagnostic, str] = {}
        for message in _objects(report):
            reason = message.get("reason")
            if reason == "compiler-artifact":
                self.artifacts += self._artifacts(message)
            elif reason == "compiler-message":
                self._add_diagnostic(message["message"])
            elif reason == "build-finished":
                self.is_finished = True

    def faults(self, outcome: ProcessResult) -> tuple[Fault, ...]:
        """Return why the build failed. Raise CheckError if the code is not to blame."""
        errors = {d: text for d, text in self.diagnostics.items() if d.severity == "error"}
        said = _from_first_error(outcome)
        for text in errors.values() or [said]:
            is_cited = any(each.place for each in errors)
            if not is_cited and _OUTAGE.search(text):
                raise CheckError(f"cargo could not get the dependencies\n{text}", cause="service")
            if _MACHINE.search(text) and (not is_cited or "may not be installed" in text):
                raise CheckError(f"cargo can't build on this machine\n{text}")
        if errors:
            return tuple(Fault(_cut(text), d.place, rule=d.rule) for d, text in errors.items())
        if _LOCK_IS_STALE.search(said):
            lock = Location(join_path(self._root, workspaces.LOCK_FILE))
            return (Fault("Cargo.lock is out of date: `cargo check` updates it", lock),)
        return (Fault(_cut(said), self._place_of_error(said), rule="build"),)

    def _place_of_error(self, said: str) -> Location:
        """Cargo points into a manifest from the working folder. A build script panics."""
        if found := _POINTER.search(said) or re.search(r"panicked at (.+?):(\d+):", said):
            place = self._job.places.place(Location(found[1], int(found[2])))
            if place:
                return place
        return Location(join_path(self._root, workspaces.MANIFEST))

    def path(self, printed: str) -> str | None:
        """Return the tree's path for one that is absolute, or from the workspace's root."""
        if os.path.isabs(printed):
            root = os.path.realpath(self._job.settings.root)
            path = os.path.relpath(os.path.realpath(printed), root)
        else:
            path = join_path(self._root, printed)
        return path if path in self._job.settings.tree else None

    def _artifacts(self, message: Mapping[str, Any]) -> Iterator[Artifact]:
        target, package_id = message["target"], message["package_id"]
        if "path+file:" in package_id and (manifest := self.path(message["manifest_path"])):
            yield Artifact(
                package_id,
                folder_of(manifest),
                target["name"],
                tuple(target["kind"]),
                self.path(target["src_path"]) or manifest,
                tuple(message["features"]),
                tuple(message["filenames"]),
                message.get("executable"),
                is_test=message["profile"]["test"],
                has_doc_tests=target.get("doctest", False),
                is_reused=message["fresh"],
            )

    def _add_diagnostic(self, message: Mapping[str, Any]) -> None:
        level, text = message["level"], message["message"]
        is_summary = text.startswith("aborting due to") or text.endswith(" emitted")
        if is_summary or not level.startswith(("error", "warning")):
            return
        primary = (span for span in message["spans"] if span["is_primary"])
        place = next(filter(None, map(self._place, primary)), None)
        rule = (message.get("code") or {}).get("code", "rustc")
        found = Diagnostic(rule, text, place, "warning" if level == "warning" else "error")
        self.diagnostics[found] = message.get("rendered") or text

    def _place(self, span: Mapping[str, Any] | None) -> Location | None:
        """Return a span's place or, inside another crate's macro, where that is used."""
        while span:
            if path := self.path(span["file_name"]):
                return Location(path, span["line_start"])
            span = (span.get("expansion") or {}).get("span")
        return None


def _objects(report: Path) -> Iterator[dict[str, Any]]:
    with report.open(encoding="utf-8", errors="replace") as lines:
        for line in lines:
            # A procedural macro may print anything.
            if line.startswith('{"reason":'):
                try:
                    yield json.loads(line)
                except ValueError as error:
                    raise CheckError(f"cargo's JSON output is broken: {error}") from None


def _from_first_error(outcome: ProcessResult) -> str:
    lines = list(outcome.lines())
    start = next((n for n, line in enumerate(lines) if line.startswith("error")), None)
    return outcome.tail() if start is None else "\n".join(lines[start:][:200])


def _cut(text: str) -> str:
    return "\n".join(text.strip().split("\n")[:_MAX_QUOTED_LINES])
